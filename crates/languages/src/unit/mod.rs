//! Which files and libraries lie beside an assignment's tests, and what their reports say.

mod command;
pub mod jars;
mod java;
pub mod junit_xml;
mod python;

use std::sync::LazyLock;

use judge_model::{
    Assignment, Error, Framework, Kind, Source, SourceFile, Task, ignored_files, text,
};
pub use python::provides;

use crate::error::BuildError;
use crate::table::{Language, Languages};

/// The tests decide the language, whatever else was handed in.
pub fn language<'a>(languages: &'a Languages, task: &Task) -> Result<&'a Language, Error> {
    if let Kind::Unit(assignment) = &task.kind
        && assignment.framework == Framework::Command
    {
        // It only labels the report, since the teacher's command does the building.
        static ANY: LazyLock<Language> = LazyLock::new(Language::of_executables);
        let mut wanted = assignment.student_files.iter().map(|path| SourceFile::new(path, ""));
        let known = wanted.find_map(|file| languages.all().iter().find(|it| it.owns(&file)));
        return Ok(known.unwrap_or(&ANY));
    }
    let named = task.build.languages.first().and_then(|code| languages.named(code));
    named.ok_or_else(|| Error::at(&task.name, "its unit tests are in no known language"))
}

/// One of the submission's files, where the tests must find it.
pub(crate) struct Placed {
    /// Its path in the submission.
    pub origin: String,
    pub file: SourceFile,
}

/// The submission's files as the tests must find them, with the main one first. None of them is at
/// the path of one of the teacher's.
pub(crate) fn arrange(
    source: &Source,
    language: &Language,
    assignment: &Assignment,
) -> Result<Vec<Placed>, BuildError> {
    let mut files = Vec::new();
    for file in source.files.iter().filter(|file| !has_no_say(file)) {
        let path = language.respelled(file);
        files.push(Placed { origin: file.path.clone(), file: SourceFile { path, ..file.clone() } });
    }
    files.sort_by_key(|Placed { file, .. }| (!language.owns(file), file.path.matches('/').count()));
    if assignment.framework.is_python() {
        python::arrange(files, language, assignment, source.entry.as_deref())
    } else if assignment.framework == Framework::Command {
        command::arrange(&files, assignment)
    } else {
        java::arrange(files, language, assignment)
    }
}

/// Settings and plug-ins of the frameworks, what was built elsewhere, and the student's own tests.
pub(crate) fn has_no_say(file: &SourceFile) -> bool {
    let is_built = |part: &str| {
        ignored_files::is_tool_folder(part)
            || ignored_files::is_hidden_or_ignored(part)
            || part == "META-INF"
    };
    matches!(text::leaf(&file.path), "conftest.py" | "junit-platform.properties")
        || file.path.split('/').any(is_built)
        || matches!(file.extension(), "class" | "jar" | "pyc")
        || file.extension() == "java" && java::stands_in_junits_way(file)
}

/// The folders on the way to a file, each with a slash after it, from the empty one inwards.
fn folders(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(end, _)| &path[..=end]))
}

/// The innermost folder that holds all the code.
fn common_folder(files: &[Placed], language: &Language) -> String {
    let code = || files.iter().filter(|one| language.owns(&one.file)).map(|one| &*one.file.path);
    let holds_all = |top: &&str| code().all(|path| path.starts_with(top));
    code().next().and_then(|first| folders(first).rfind(holds_all)).unwrap_or_default().to_owned()
}

/// Keeps the first file of each path, unless one of the teacher's is in its way.
fn without_clashes(files: Vec<Placed>, teachers: &[SourceFile]) -> Vec<Placed> {
    let mut placed: Vec<Placed> = Vec::new();
    for one in files {
        let mut taken = placed.iter().map(|other| &other.file).chain(teachers);
        if !taken.any(|other| one.file.clashes_with(other)) {
            placed.push(one);
        }
    }
    placed
}
