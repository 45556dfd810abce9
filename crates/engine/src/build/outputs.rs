//! Finds which of the files handed in for an output-only task belongs to which test.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use judge_languages::{BuildError, resolve};
use judge_model::{Data, Key, Kind, Source, SourceFile, Task, Test, litter, text};
use judge_sandbox::View;
use zip::ZipArchive;

use crate::blocking::blocking;
use crate::engine::Engine;
use crate::run::Program;

/// What reports give as the language of such a submission.
pub const OUTPUTS: &str = "outputs";
const MAX_UNPACKED_MIB: u64 = 256;
const MAX_ENTRIES: usize = 10_000;

pub(crate) fn usual_name(test: &Test) -> String {
    format!("output_{}.txt", text::leaf(&test.name))
}

/// Whether the task takes outputs, and the file is named like one.
pub fn is_output(task: &Task, path: &str) -> bool {
    matches!(task.kind, Kind::OutputOnly { .. }) && !namesakes(task, path).is_empty()
}

/// Whether the task takes outputs, and the submission is not simply a program that makes them.
pub(super) fn are_meant(engine: &Engine, task: &Task, source: &Source) -> bool {
    matches!(task.kind, Kind::OutputOnly { .. })
        && (source.files.iter().any(|file| is_output(task, &file.path))
            || source.language.is_none()
                && resolve(engine.languages(), source, Some(task)).is_err())
}

pub(super) async fn as_program(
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
    let mut room = MAX_UNPACKED_MIB << 20;
    for zip in zips {
        let fault =
            |cause: &dyn std::fmt::Display| text::one_line(format!("{}: {cause}", zip.path), 300);
        let too_large =
            format!("outputs may be at most {MAX_ENTRIES} files and {MAX_UNPACKED_MIB} MiB");
        let mut archive = ZipArchive::new(Cursor::new(&*zip.contents)).map_err(|it| fault(&it))?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).map_err(|it| fault(&it))?;
            let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            if entry.is_dir() || path.split('/').any(litter::is_litter) {
                continue;
            }
            let mut contents = Vec::new();
            entry.by_ref().take(room + 1).read_to_end(&mut contents).map_err(|it| fault(&it))?;
            let left =
                room.checked_sub(contents.len() as u64).filter(|_| files.len() < MAX_ENTRIES);
            room = left.ok_or_else(|| fault(&too_large))?;
            files.push(SourceFile::new(path, contents));
        }
    }
    Ok(files)
}
