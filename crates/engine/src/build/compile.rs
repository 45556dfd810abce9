//! Runs a compiler in the sandbox, and tells a refused source from a fault of the machine.

use std::fs;
use std::path::{Path, PathBuf};

use judge_languages::BuildError;
use judge_model::decide::Fault;
use judge_model::{Error, Explain, Limits, Result, SourceFile, Verdict, text};
use judge_sandbox::Usage;

use super::recipe::Recipe;
use crate::engine::Engine;
use crate::retry::Tries;
use crate::run::{FinishedRun, Invocation, RunLimits, host, open_to_all};

/// How much of what a compiler prints is kept.
pub(super) const MAX_OUTPUT_BYTES: usize = 16 << 10;
const WRITE: &str = "write to the cache";

/// A compile that succeeded.
#[derive(Default)]
pub(super) struct Compiled {
    /// What the compiler printed.
    pub words: String,
    /// `None` if there was nothing to compile.
    pub usage: Option<Usage>,
}

pub(super) fn run_limits(limits: &Limits) -> RunLimits {
    let limits = RunLimits::new(limits.compilation_time, limits.compilation_memory_mib, 2048);
    RunLimits { tasks: 1024, ..limits }
}

pub(super) fn invocation(files: &[SourceFile], limits: RunLimits) -> Result<Invocation> {
    let mut job = Invocation::new(limits).with_sources(files)?;
    job.keep_folder = true;
    job.merge_stderr = true;
    job.reports_memory = false;
    Ok(job)
}

/// A compiler's output as reports show it.
pub(super) fn words_of(output: &[u8]) -> String {
    text::printable(&output[..output.len().min(MAX_OUTPUT_BYTES)]).trim_end().to_owned()
}

/// Starts the compiler anew, and leaves the sources and what was made of them in the folder.
pub(super) async fn cold(
    engine: &Engine,
    recipe: &Recipe,
    limits: RunLimits,
    folder: PathBuf,
) -> Result<Compiled, BuildError> {
    let _slot = if recipe.compiles() { engine.runner.slot().await } else { None };
    without_slot(engine, recipe, limits, folder).await
}

/// Like [`cold`], but it does not wait for one of the jobs' slots.
pub(super) async fn without_slot(
    engine: &Engine,
    recipe: &Recipe,
    limits: RunLimits,
    folder: PathBuf,
) -> Result<Compiled, BuildError> {
    let files = &recipe.layout.files;
    let Some(compiler) = recipe.compiler() else {
        write_all(&folder, files)?;
        return Ok(Compiled::default());
    };
    let mut tries = Tries::new(&compiler, limits);
    let (run, mut words) = loop {
        let run = engine.runner.run(&compiler, invocation(files, tries.limits)?).await?;
        let words = words_of(&run.stdout.head(MAX_OUTPUT_BYTES as u64)?);
        let is_killed = was_killed(&run, &words, files);
        let fault = run.fault().map(|fault| Fault { is_killed, ..fault });
        let verdict = fault.as_ref().map_or(Verdict::Ac, |fault| fault.verdict);
        if let Some(settled) = tries.settle((run, words), verdict, fault) {
            break settled;
        }
    };
    let Some(fault) = run.fault() else {
        keep(&run, files, &folder)?;
        return Ok(Compiled { words, usage: Some(run.usage) });
    };
    if was_killed(&run, &words, files) {
        let cause = "the compiler was killed twice from outside, as on a machine out of memory";
        return Err(Error::judge(format!("{cause}\n{words}").trim_end()).into());
    }
    let silent_cause = host::silent_cause(&run.lease.limits)
        .filter(|_| fault.verdict == Verdict::Rte && !points_into(&words, files));
    if fault.verdict == Verdict::Je || silent_cause.is_some() {
        let cause = fault.message + &silent_cause.unwrap_or_default();
        return Err(Error::judge(format!("the compiler {cause}\n{words}").trim_end()).into());
    }
    if words.is_empty() || run.exit_code().is_none() {
        words = format!("{words}\nthe compiler {}", fault.message).trim_start().to_owned();
    }
    Err(BuildError::compile(words))
}

/// Copies what the compiler left to the folder.
pub(super) fn keep(run: &FinishedRun<'_>, sources: &[SourceFile], folder: &Path) -> Result<()> {
    run.copy_folder(folder)?;
    // The copy leaves out hidden folders, in which a source may lie too.
    for file in sources.iter().filter(|file| !folder.join(&file.path).exists()) {
        write(folder, &file.path, &file.contents)?;
    }
    Ok(())
}

/// Whether the compiler, or a tool that it reports on, ended by a kill that the judge did not send.
pub(super) fn was_killed(run: &FinishedRun<'_>, words: &str, files: &[SourceFile]) -> bool {
    // What gcc, its linker driver, clang, rustc and Go say.
    const REPORTS: [&str; 5] = [
        "Killed signal terminated program",
        "terminated with signal 9",
        "unable to execute command: Killed",
        "(signal: 9, SIGKILL",
        "signal: killed",
    ];
    let is_quote = |line: &str| line.contains(" | ") || points_into(line, files);
    let is_report = |line: &str| REPORTS.iter().any(|it| line.contains(it)) && !is_quote(line);
    run.was_killed()
        || run.exit_code().is_some_and(|code| code != 0) && words.lines().any(is_report)
}

pub(super) fn points_into(words: &str, files: &[SourceFile]) -> bool {
    files.iter().any(|file| words.contains(&format!("{}:", file.path)))
}

pub(super) fn write_all(folder: &Path, files: &[SourceFile]) -> Result<()> {
    files.iter().try_for_each(|file| write(folder, &file.path, &file.contents))
}

pub(super) fn write(folder: &Path, path: &str, contents: &[u8]) -> Result<()> {
    let file = folder.join(path);
    fs::create_dir_all(file.parent().unwrap_or(folder)).cannot(WRITE)?;
    fs::write(&file, contents).and_then(|()| open_to_all(folder, &file)).cannot(WRITE)
}
