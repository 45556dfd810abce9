//! Runs the teacher's own commands, and reads the results from the JUnit XML that they write.

use judge_languages::unit::junit_xml::{ReportedCase, reported_cases};
use judge_languages::{BuildError, Layout};
use judge_model::decide::Fault;
use judge_model::{
    Advice, Assignment, Check, Digest, Error, Explain, Key, Result, Source, SourceFile, Task, Test,
    Verdict, text,
};
use serde::{Deserialize, Serialize};

use super::protocol::{Answer, Ending};
use crate::build::from_layout;
use crate::engine::Engine;
use crate::run::{FinishedRun, Invocation, Program, RunLimits};

/// The folder of the assignment's files, which keeps them apart from the two scripts.
const FILES: &str = "work";
const MAX_REPORT_BYTES: u64 = 64 << 20;

/// An assignment's `setup` for a command.
#[derive(Serialize, Deserialize)]
pub struct CommandSetup {
    /// For the shell, like `command`. It runs under the compiler's limits, and its failure is a CE.
    pub build: Option<String>,
    pub command: String,
    /// The name of the one test, if the command writes no XML and its exit status is the result.
    pub only_test: Option<String>,
}

impl CommandSetup {
    fn of(assignment: &Assignment) -> Result<Self> {
        serde_json::from_str(&assignment.setup).cannot("read the assignment's set-up")
    }
}

fn layout(assignment: &Assignment, tests: &[SourceFile], own: &[SourceFile]) -> Result<Layout> {
    let CommandSetup { build, command, .. } = CommandSetup::of(assignment)?;
    let script = |name, lines: String| SourceFile {
        executable: true,
        // A script gets the toolchains that it names, and a Makefile's are not seen.
        ..SourceFile::new(name, format!("#!/bin/sh\n: gcc g++\n{lines}\n"))
    };
    // `make` goes by dates: the submission is newer than all that the teacher has, and nothing that was built is stale.
    let mut dates = "find . -exec touch -h -t 200001010000 {} +".to_owned();
    let mut files = Vec::new();
    if let Some(build) = build {
        let newer = String::from_iter(own.iter().map(|it| format!(" {}", quoted(&it.path))));
        files.push(script(
            "build",
            format!("cd {FILES} && {dates} && touch --{newer} || exit\n{build}"),
        ));
    } else {
        dates.extend(own.iter().map(|file| format!(" && touch -- {}", quoted(&file.path))));
    }
    let copy = format!("cp -RP \"${{0%/*}}/{FILES}\" . && chmod -R u+w {FILES} && cd {FILES}");
    files.push(script("run", format!("{copy} && {dates} || exit\nexec >&2\n{command}")));
    let placed =
        |file: &SourceFile| SourceFile { path: format!("{FILES}/{}", file.path), ..file.clone() };
    files.extend(tests.iter().chain(own).map(placed));
    Ok(Layout { files, main: "run".to_owned(), is_submission: true, ..Layout::default() })
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// `own` is the submission's files, and `tests` the teacher's.
pub(super) async fn build(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    own: &[SourceFile],
    tests: &[SourceFile],
) -> Result<Program, BuildError> {
    if !task.build.flags.is_empty() {
        let cause = "its own commands build the tests, so compiler flags belong in those";
        return Err(Error::at(&task.name, cause).into());
    }
    let layout = layout(assignment, tests, own)?;
    let source = Source::new("the tests", layout.files.clone());
    let mut program = from_layout(engine, &source, layout, &task.limits, false).await?;
    (program.links, program.copies) = (Vec::new(), Vec::new());
    Ok(program)
}

/// A compiler quotes the lines that it reads, so its words must come from a build without the hidden tests.
pub(super) async fn visible_build_error(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    own: &[SourceFile],
) -> BuildError {
    let Some(files) = &assignment.visible_files else {
        return BuildError::compile("the build failed (its messages could show a hidden test)");
    };
    match build(engine, task, assignment, own, files).await {
        Ok(_) => BuildError::compile(
            "the visible tests build with this submission, but the hidden ones do not",
        ),
        Err(error) => error,
    }
}

pub(super) async fn key_of(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
) -> Option<Digest> {
    let layout = layout(assignment, &[], &[]).ok()?;
    crate::build::key_of(engine, task, &Source::new("", layout.files.clone()), layout).await
}

/// What a run of the command has come to.
#[derive(Serialize, Deserialize)]
pub struct CommandRun {
    pub cases: Vec<ReportedCase>,
    /// Unless the command exited with 0: the verdict, and the cause ("exited with code 1").
    pub fault: Option<(Verdict, String)>,
    pub printed: String,
}

impl CommandRun {
    fn of(run: &FinishedRun<'_>, assignment: &Assignment) -> Result<Self> {
        let (fault, printed) = (run.fault(), run.stderr());
        let fault = fault.map(|Fault { verdict, message, .. }| (verdict, message));
        if let Some((Verdict::Je, cause)) = &fault {
            return Err(Error::judge(format!("the tests' command {cause}")));
        }
        let mut cases = Vec::new();
        if let Some(name) = CommandSetup::of(assignment)?.only_test {
            let (verdict, message) = match &fault {
                None => (Verdict::Ac, String::new()),
                Some((Verdict::Rte, cause)) => (Verdict::Wa, format!("the command {cause}")),
                Some((verdict, cause)) => (*verdict, format!("the command {cause}")),
            };
            let (ms, detail) = (run.usage.cpu.as_secs_f64() * 1000.0, printed.clone());
            cases.push(ReportedCase { name, verdict, is_skipped: false, ms, message, detail });
        } else {
            for (_, report) in run.files(|path| path.ends_with(".xml"))? {
                cases.extend(reported_cases(&report.head(MAX_REPORT_BYTES)?).unwrap_or_default());
            }
        }
        Ok(Self { cases, fault, printed })
    }

    /// The case that decides the test. Catch2 reports a failure outside a section under the name of the case around it.
    fn case_of(&self, name: &str, listed: &[&str]) -> Option<&ReportedCase> {
        let own = || self.cases.iter().filter(move |case| case.name == name);
        let around = self.cases.iter().filter(|case| is_section_of(name, &case.name));
        let mut around =
            around.filter(|case| own().next().is_none() || !listed.contains(&&*case.name));
        let has_failed = |case: &&ReportedCase| case.verdict != Verdict::Ac;
        own().find(has_failed).or_else(|| around.find(has_failed)).or_else(|| own().next())
    }

    /// Such as a leak that a sanitizer finds after the last test.
    fn has_unplaced_failure(&self, listed: &[&str]) -> bool {
        let mut failed =
            self.cases.iter().filter(|it| it.verdict != Verdict::Ac && !it.is_skipped).peekable();
        if failed.peek().is_none() {
            return self.fault.is_some();
        }
        failed.any(|case| {
            !listed.iter().any(|name| *name == case.name || is_section_of(name, &case.name))
        })
    }
}

fn is_section_of(name: &str, case: &str) -> bool {
    name.strip_prefix(case).is_some_and(|rest| rest.starts_with('/'))
}

/// An ending for each of the tests that were asked for. A test's input is its name in the report.
pub(super) fn answer(
    run: &FinishedRun<'_>,
    assignment: &Assignment,
    tests: &[Test],
    asked: &[usize],
) -> Result<Answer> {
    let ran = CommandRun::of(run, assignment)?;
    let name_of = |test: &Test| Ok(text::decode(&test.input.head(u64::MAX)?).into_owned());
    let names = tests.iter().map(name_of).collect::<Result<Vec<_>>>()?;
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let own = run.program().under_test.as_deref().map_or(&[][..], |(_, own)| &own.files);
    let check = if own.iter().any(names_the_framework) {
        Some(Check::NamesFramework)
    } else {
        ran.has_unplaced_failure(&names).then_some(Check::UnplacedFailure)
    };
    let ending = |&test: &usize| {
        let Some(case) = ran.case_of(names[test], &names) else {
            let early = (Verdict::Rte, "exited".to_owned());
            let (verdict, cause) = ran.fault.clone().unwrap_or(early);
            let message = format!("the command {cause}, and wrote no result for this test");
            let advice = Some(Advice::NoResult);
            return Ending {
                message,
                detail: ran.printed.clone(),
                advice,
                ..Ending::new(test, verdict)
            };
        };
        let mut ending = Ending::new(test, case.verdict);
        ending.cpu_ms = case.ms;
        if case.verdict == Verdict::Ac {
            ending.check = check;
        } else {
            (ending.message, ending.detail) = (case.message.clone(), case.detail.clone());
            ending.advice = case.is_skipped.then_some(Advice::Skipped);
        }
        ending
    };
    Ok(Answer { endings: asked.iter().map(ending).collect(), unfinished: None })
}

/// The plain signs of a submission that writes the report itself, or redefines the assertions.
fn names_the_framework(file: &SourceFile) -> bool {
    const WORDS: [&str; 6] =
        ["<testsuite", "<testcase", "testing::", "Catch::", "GTEST_", "/proc/"];
    const MACROS: [&str; 6] = ["REQUIRE", "CHECK", "EXPECT_", "ASSERT_", "TEST", "INTERNAL_CATCH"];
    let code = text::decode(&file.contents);
    let redefines = |line: &str| {
        let mut words = line.trim_start().strip_prefix('#')?.split_whitespace();
        let (directive, name) = (words.next()?, words.next()?);
        let is_assertion = MACROS.iter().any(|start| name.starts_with(start));
        (is_assertion && (directive == "undef" || directive == "define" && name.contains('(')))
            .then_some(())
    };
    WORDS.iter().any(|word| code.contains(word))
        || code.lines().any(|line| redefines(line).is_some())
}

/// Builds and runs `own` with these of the teacher's files, to see which tests there are. Gives
/// what the build said if it failed. A run that has reported tests is kept in the cache.
pub async fn study_command(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    own: &[SourceFile],
    tests: &[SourceFile],
) -> Result<Result<CommandRun, String>> {
    let program = match build(engine, task, assignment, own, tests).await {
        Ok(program) => program,
        Err(BuildError::Compile(error)) => return Ok(Err(error.output)),
        Err(BuildError::Unavailable(error) | BuildError::Failed(error)) => return Err(error),
    };
    let key = Key::new("command run").add(program.digest).add_value(task.limits).finish();
    if let Some(ran) = engine.store().read("command-runs", key) {
        return Ok(Ok(ran));
    }
    let limits = RunLimits::new(task.limits.time, task.limits.memory_mib, task.limits.output_mib);
    let _slot = engine.runner.slot().await;
    let job = Invocation { keep_folder: true, ..Invocation::new(limits) };
    let ran = CommandRun::of(&engine.runner.run(&program, job).await?, assignment)?;
    if !ran.cases.is_empty() && ran.fault.as_ref().is_none_or(|fault| fault.0 == Verdict::Rte) {
        engine.store().write("command-runs", key, &ran);
    }
    Ok(Ok(ran))
}
