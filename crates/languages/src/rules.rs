//! What a task demands of a submission, whatever it is written in, and which files it adds.

use std::collections::HashSet;
use std::path::Path;

use judge_model::code::Lexer;
use judge_model::{ErrorKind, Source, SourceFile, Task, is_header, text};

use crate::error::BuildError;
use crate::outline::Outline;
use crate::table::Languages;
use crate::table::{EXECUTABLE, Language};

const DRIVER_NAMES: [&str; 3] = ["grader", "driver", "stub"];

pub(crate) fn allows(task: &Task, language: Option<&Language>) -> bool {
    let allowed = &task.build.languages;
    allowed.is_empty() || allowed.iter().any(|code| is_code_of(code, language))
}

impl Languages {
    /// Whether the task takes programs in the language of this id.
    pub fn admits(&self, task: &Task, id: &str) -> bool {
        let language = self.all().iter().find(|language| language.id == id);
        language.is_some() && admit(self, task, &Source::new("", Vec::new()), language).is_ok()
    }
}

/// The files that the task adds to a program in the language.
pub(crate) fn included<'a>(task: &'a Task, language: Option<&Language>) -> &'a [SourceFile] {
    let includes = &task.build.includes;
    let own = includes.iter().find(|(code, _)| is_code_of(code, language)).map(|(_, files)| files);
    own.or_else(|| includes.get("default")).map_or(&[], Vec::as_slice)
}

/// The task's files for the language, if it may be used.
pub(crate) fn admit<'a>(
    languages: &Languages,
    task: &'a Task,
    source: &Source,
    language: Option<&Language>,
) -> Result<&'a [SourceFile], BuildError> {
    let refuse = |cause| Err(BuildError::unavailable(ErrorKind::BadSubmission, source, cause));
    let name = language.map_or("a script or an executable", |language| &language.name);
    if !allows(task, language) {
        let allowed = task.build.languages.join(", ");
        return refuse(format!("the problem does not allow {name}, only {allowed}"));
    }
    if !task.build.flags.is_empty() && !language.is_some_and(Language::takes_flags) {
        return refuse(format!("{name} takes no compiler flags"));
    }
    let codes = bypassed_drivers(languages, task, language).join(", ");
    if !codes.is_empty() && (language.is_none() || task.build.needs_driver) {
        return refuse(format!("the problem's driver cannot be built into {name}; use {codes}"));
    }
    Ok(included(task, language))
}

/// The task's words for the language's compiler.
pub(crate) fn flags(task: &Task, language: Option<&Language>) -> Vec<String> {
    let own = task.build.flags_by_language.iter().filter(|(code, _)| is_code_of(code, language));
    own.flat_map(|(_, flags)| flags).chain(&task.build.flags).cloned().collect()
}

/// The codes of the languages that have a driver, if the task has no files for this one.
pub(crate) fn bypassed_drivers<'a>(
    languages: &Languages,
    task: &'a Task,
    language: Option<&Language>,
) -> Vec<&'a str> {
    let includes = &task.build.includes;
    if includes.keys().any(|code| is_code_of(code, language)) {
        return Vec::new();
    }
    let has_driver = |(code, files): &(&String, &Vec<SourceFile>)| {
        let language = languages.named(code);
        language.is_some_and(|language| driver(language, files, &[]).is_some())
    };
    includes.iter().filter(has_driver).map(|(code, _)| code.as_str()).collect()
}

fn is_code_of(code: &str, language: Option<&Language>) -> bool {
    language.map_or(code == EXECUTABLE, |language| language.is_called(code))
}

/// The included file at which the program starts, if any does. The others are libraries.
pub(crate) fn driver(
    language: &Language,
    included: &[SourceFile],
    own: &[SourceFile],
) -> Option<Outline> {
    let outlines = included.iter().filter(|file| language.owns(file));
    let outlines = outlines.map(|file| Outline::in_language(language, &file.path, &file.contents));
    let rank = |file: &Outline| {
        let stem = file.stem().to_lowercase();
        let calls_submission =
            own.iter().any(|own| file.mentions(text::stem(text::leaf(&own.path))));
        // A library's `main` only tries the library, unless it would be linked in.
        let starts = language.conventions().links_all_files
            || calls_submission
            || stem.contains("test")
            || stem.contains("run");
        let signs = [
            stem == "__main__",
            stem == "main",
            DRIVER_NAMES.contains(&&*stem) && file.can_start(false),
            file.has_main && starts,
        ];
        Some((signs.iter().position(|&sign| sign)?, file.folder().components().count()))
    };
    let ranked = outlines.filter_map(|file| Some((rank(&file)?, file)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, file)| file)
}

/// Drops what would stand in the way of the task's own files, and holds the rest to its size limit.
/// `code` is the paths of the program's parts.
pub(crate) fn fit(
    task: &Task,
    syntax: &Lexer,
    files: &mut Vec<SourceFile>,
    code: &[&str],
) -> Result<(), BuildError> {
    // An old `output.txt` must not pass for this run's.
    let outputs = task.tests.iter().flat_map(|test| &test.settings.outputs);
    let taken = HashSet::<&str>::from_iter(
        outputs.map(|(path, _)| text::leaf(path)).chain(task.io_files()),
    );
    files.retain(|file| code.contains(&&*file.path) || !taken.contains(text::leaf(&file.path)));
    let Some(limit) = task.limits.code_kib else { return Ok(()) };
    let kib = |files: &[SourceFile]| {
        files.iter().map(|file| file.contents.len() as u64).sum::<u64>().div_ceil(1024)
    };
    // A report that lies beside the program is no reason to refuse it.
    if kib(files) > limit && !code.is_empty() {
        let is_part =
            |file: &SourceFile| code.contains(&&*file.path) || is_header(Path::new(&file.path));
        let uncommented = |file: &SourceFile| syntax.uncommented(&file.contents);
        let whole: String = files.iter().filter(|file| is_part(file)).map(uncommented).collect();
        files.retain(|file| is_part(file) || whole.contains(text::leaf(&file.path)));
    }
    match kib(files) {
        kib if kib > limit => Err(BuildError::compile(format!(
            "the source has {kib} KiB, over the limit of {limit} KiB"
        ))),
        _ => Ok(()),
    }
}
