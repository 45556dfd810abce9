//! Lays a student's Java sources beside JUnit tests.

use judge_model::{Assignment, SourceFile, code, text};

use super::{Placed, common_folder, without_clashes};
use crate::error::BuildError;
use crate::table::Language;

const RESERVED_FOLDERS: [&str; 3] = ["org/junit/", "org/opentest4j/", "judge/harness/"];

pub(super) fn arrange(
    mut files: Vec<Placed>,
    language: &Language,
    assignment: &Assignment,
) -> Result<Vec<Placed>, BuildError> {
    let top = common_folder(&files, language);
    // What lies in the top folder wins over a namesake further out, and so does the file that is
    // named after its class.
    files.sort_by_cached_key(|Placed { file, .. }| {
        let is_misnamed = text::leaf(&language.path_for(file)) != text::leaf(&file.path);
        (!file.path.starts_with(&top), is_misnamed)
    });
    for Placed { file, .. } in &mut files {
        file.path = file.path.strip_prefix(&top).unwrap_or(&file.path).to_owned();
        file.path = language.path_for(file);
    }
    files.retain(|one| !RESERVED_FOLDERS.iter().any(|start| one.file.path.starts_with(start)));
    let in_package =
        |file: &SourceFile| SourceFile { path: language.path_for(file), ..file.clone() };
    let teachers = Vec::from_iter(assignment.files.iter().map(in_package));
    let mut placed = without_clashes(files, &teachers);
    placed.sort_by_key(|one| !language.owns(&one.file));
    if !placed.first().is_some_and(|one| language.owns(&one.file)) {
        return Err(BuildError::compile(format!("there is no {} file to test", language.name)));
    }
    Ok(placed)
}

pub(super) fn stands_in_junits_way(file: &SourceFile) -> bool {
    let name = text::leaf(&file.path);
    let code = code::bare(&file.contents);
    let words = Vec::from_iter(code.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let words = Vec::from_iter(words.into_iter().filter(|word| !word.is_empty()));
    // In the tests' own package, these would win over JUnit's.
    let is_rival =
        |pair: &[&str]| matches!(pair, ["class" | "interface" | "enum" | "record", "Assertions"]);
    matches!(name, "Test.java" | "module-info.java")
        || code.replace("org.junit.jupiter.", "").contains("org.junit.")
        || name.contains("Test") && code.contains("org.junit.")
        || words.windows(2).any(is_rival)
}

/// Without the lines that the compiler quotes from the task's files, which may be hidden tests.
pub fn without_quotes(words: &str, included: &[SourceFile]) -> String {
    let texts = Vec::from_iter(included.iter().map(|file| text::printable(&file.contents)));
    let is_quoted = |line: &str| texts.iter().any(|text| text.lines().any(|it| it.trim() == line));
    let mut was_quote = false;
    let kept = words.lines().filter(|line| {
        let is_caret = was_quote && line.trim() == "^";
        was_quote = line.trim().len() > 1 && is_quoted(line.trim());
        !was_quote && !is_caret
    });
    Vec::from_iter(kept).join("\n")
}
