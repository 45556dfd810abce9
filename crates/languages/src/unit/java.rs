//! Lays a student's Java sources beside JUnit tests.

use judge_model::{Assignment, SourceFile, code, text};

use super::{Placed, common_folder, without_clashes};
use crate::error::BuildError;
use crate::table::Language;

pub(super) fn arrange(
    mut files: Vec<Placed>,
    language: &Language,
    assignment: &Assignment,
) -> Result<Vec<Placed>, BuildError> {
    let code_top = common_folder(&files, language);
    let top = project_folder(&code_top).to_owned();
    // The file that is named after its class wins over a namesake, and so does one in `src/`.
    files.sort_by_cached_key(|Placed { file, .. }| {
        let is_misnamed = text::leaf(&language.path_for(file)) != text::leaf(&file.path);
        (!file.path.starts_with(&top), is_misnamed, !file.path.starts_with(&format!("{top}src/")))
    });
    for Placed { file, .. } in &mut files {
        file.path = file.path.strip_prefix(&top).unwrap_or(&file.path).to_owned();
        file.path = language.path_for(file);
    }
    // A resource is found by its name in any of several folders.
    let is_teachers_data = |file: &SourceFile| {
        let name = text::leaf(&file.path);
        name.starts_with("judge-") || assignment.files.iter().any(|it| text::leaf(&it.path) == name)
    };
    files.retain(|one| language.owns(&one.file) || !is_teachers_data(&one.file));
    let in_package =
        |file: &SourceFile| SourceFile { path: language.path_for(file), ..file.clone() };
    let teachers = assignment.files.iter().map(in_package);
    let teachers = teachers.filter(|file| !assignment.student_files.contains(&file.path));
    let mut placed = without_clashes(files, &Vec::from_iter(teachers));
    placed.sort_by_key(|one| !language.owns(&one.file));
    if !placed.first().is_some_and(|one| language.owns(&one.file)) {
        return Err(BuildError::compile(format!("there is no {} file to test", language.name)));
    }
    Ok(placed)
}

/// The folder that data is found from: the one around `src/`, if the code lies in that.
fn project_folder(code_folder: &str) -> &str {
    let end = format!("/{code_folder}").rfind("/src/");
    &code_folder[..end.unwrap_or(code_folder.len())]
}

/// A student's own tests and module are left out. A class with a test inside it may still be the work itself.
pub(super) fn stands_in_junits_way(file: &SourceFile) -> bool {
    let name = text::leaf(&file.path);
    let code = code::bare(&file.contents);
    let uses_junit = code.contains("org.junit.") || code.contains("junit.framework.");
    let is_in_test_folder = format!("/{}", file.path).contains("/src/test/");
    name == "module-info.java" || is_in_test_folder || uses_junit && name.contains("Test")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_is_found_from_the_folder_around_src() {
        for (code, project) in [
            ("", ""),
            ("lab/", "lab/"),
            ("src/", ""),
            ("lab/src/main/java/a/", "lab/"),
            ("mysrc/a/", "mysrc/a/"),
        ] {
            assert_eq!(project_folder(code), project);
        }
    }
}
