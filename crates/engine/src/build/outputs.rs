//! Finds which of the files handed in for an output-only task belongs to which test.

use std::collections::BTreeMap;

use judge_languages::{BuildError, resolve};
use judge_model::{Data, Key, Kind, Source, SourceFile, Task, Test, ignored_files, text};
use judge_sandbox::View;

use crate::engine::Engine;
use crate::run::Program;
use judge_store::archive::{ZipLimits, unpack_in_memory};
use judge_store::blocking;

/// What reports give as the language of such a submission.
pub const OUTPUTS: &str = "outputs";
const ZIP_LIMITS: ZipLimits = ZipLimits { total_mib: 256, file_mib: 256, entries: 10_000 };

pub(crate) fn usual_name(test: &Test) -> String {
    format!("output_{}.txt", text::leaf(&test.name))
}

/// Whether the task takes outputs, and the file is named like one.
pub fn is_output(task: &Task, path: &str) -> bool {
    matches!(task.kind, Kind::OutputOnly { .. }) && !namesakes(task, path).is_empty()
}

/// Whether the task takes outputs, and the submission is not simply a program that makes them.
pub(crate) fn are_meant(engine: &Engine, task: &Task, source: &Source) -> bool {
    matches!(task.kind, Kind::OutputOnly { .. })
        && (source.files.iter().any(|file| is_output(task, &file.path))
            || source.language.is_none()
                && resolve(engine.languages(), source, Some(task)).is_err())
}

pub(crate) async fn as_program(
    engine: &Engine,
    task: &Task,
    source: &Source,
) -> Result<Program, BuildError> {
    let handed_in = source.files.clone();
    let files = blocking(move || unpacked(handed_in)).await.map_err(BuildError::compile)?;
    let refuse = |cause: String| Err(BuildError::compile(text::one_line(cause, 600)));
    let (mut by_test, mut strays) = (BTreeMap::<&str, &SourceFile>::new(), Vec::new());
    for file in &files {
        let path = &file.path;
        let mut tests = namesakes(task, path);
        tests.extend(
            task.tests
                .first()
                .filter(|_| tests.is_empty() && task.tests.len() == 1 && files.len() == 1),
        );
        strays.extend(tests.is_empty().then_some(path.as_str()));
        for test in &tests {
            // A package repeats a test that several groups share.
            if tests.len() > 1 && test.input.head(u64::MAX)? != tests[0].input.head(u64::MAX)? {
                let (one, other) = (&tests[0].name, &test.name);
                return refuse(format!(
                    "{path} may be for {one} or {other}; put it in that folder"
                ));
            }
            if let Some(other) =
                by_test.insert(&test.name, file).filter(|other| other.contents != file.contents)
            {
                return refuse(format!(
                    "{} and {path} are both for test {}",
                    other.path, test.name
                ));
            }
        }
    }
    let example = task.tests.last().map(usual_name).unwrap_or_default();
    if by_test.is_empty() {
        return refuse(format!("no file is named after a test, as {example} would be"));
    } else if !strays.is_empty() {
        let (name, strays) = (&source.name, text::one_line(strays.join(", "), 200));
        engine.warn(&format!("{name}: left out, as not named like {example}: {strays}"));
    }
    let mut key = Key::new(OUTPUTS);
    for (test, file) in &by_test {
        key.add(test).add(&file.contents);
    }
    let mut program = Program::new(&source.name, key.finish(), Vec::new(), View::default());
    let output =
        |(test, file): (&str, &SourceFile)| (test.to_owned(), Data::Bytes(file.contents.clone()));
    program.outputs = Some(by_test.into_iter().map(output).collect());
    OUTPUTS.clone_into(&mut program.language);
    Ok(program)
}

/// The tests that the file is named after: `output_01.txt`, `output1.txt`, `01.out`, `secret/01.ans`.
fn namesakes<'a>(task: &'a Task, path: &str) -> Vec<&'a Test> {
    let whole = text::leaf(path).to_lowercase();
    let strip = |name: &'_ str, suffix| name.strip_suffix(suffix).unwrap_or(name).to_owned();
    let name =
        [".txt", ".out", ".ans"].into_iter().fold(whole, |name, suffix| strip(&name, suffix));
    let short = name.strip_prefix("output").map(|rest| rest.trim_start_matches(['_', '-', '.']));
    let is_it = |test: &&Test| {
        let own = text::leaf(&test.name).to_lowercase();
        let is_own =
            |name: &str| own == name || own.parse::<u64>().is_ok_and(|own| name.parse() == Ok(own));
        is_own(&name) || short.is_some_and(is_own)
    };
    let mut tests = Vec::from_iter(task.tests.iter().filter(is_it));
    let folder = |path: &'_ str| path.rsplit('/').nth(1).map(str::to_lowercase);
    let is_beside = |test: &Test| folder(&test.name) == folder(path);
    let is_exact =
        |test: &Test| text::leaf(&test.name).eq_ignore_ascii_case(short.unwrap_or(&name));
    for is_likelier in
        [&is_beside as &dyn Fn(&Test) -> bool, &is_exact, &|test| !test.settings.public]
    {
        if tests.iter().any(|test| is_likelier(test)) {
            tests.retain(|test| is_likelier(test));
        }
    }
    tests
}

/// The files, with the entries of each zip in its place.
fn unpacked(handed_in: Vec<SourceFile>) -> Result<Vec<SourceFile>, String> {
    let (zips, mut files): (Vec<_>, Vec<_>) =
        handed_in.into_iter().partition(|file| file.extension().eq_ignore_ascii_case("zip"));
    let mut limits = ZIP_LIMITS;
    for zip in zips {
        let unpacked = unpack_in_memory(&zip.contents, limits, ignored_files::is_ignored);
        let unpacked =
            unpacked.map_err(|cause| text::one_line(format!("{}: {cause}", zip.path), 300))?.files;
        // The limits hold for all the zips together.
        let bytes: u64 = unpacked.iter().map(|file| file.contents.len() as u64).sum();
        limits.total_mib = limits.total_mib.saturating_sub(bytes.div_ceil(1 << 20));
        limits.entries -= unpacked.len();
        files.extend(unpacked);
    }
    Ok(files)
}
