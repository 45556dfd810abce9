//! `judge run`.

mod own_input;
mod print;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::args::{ProblemFlags, path_word};
use super::render::{DIM, styled};
use super::{Context, Status};
use crate::engine::{Dialogue, Engine, Judging, Plan};
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::report::{Report, TestResult};
use crate::source::Source;
use crate::verdict::Verdict;
use crate::{html, text};
use own_input::try_input;
use print::{explain, summarise, test_line};

const EXAMPLES: &str = "\
Examples:
  judge run lonewolf wolf.cpp
  judge run lonewolf wolf.py --test 'secret/007*' --transcript
  judge run portal portal.cpp --sanitize
  judge run portal portal.rs --input mine.txt
  judge run tests/ sol.py --tolerance 1e-6 --time-limit 2
  judge run tests/ sol.cpp --interactor interactor.cpp";
/// Under `--all`, how many failures are shown with their evidence.
const MAX_EXPLAINED: usize = 3;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A bundled name, a package's folder or zip, or a folder of input and answer files
    problem: PathBuf,
    /// An executable, a source file, or a folder of sources
    solution: PathBuf,
    /// Go on after a failing test
    #[arg(long)]
    all: bool,
    /// Only the tests with this name, in this group or matching this pattern; may be repeated
    #[arg(long, value_name = "GLOB")]
    test: Vec<String>,
    /// Try this input (- for stdin) against the reference, and show what the solution prints
    #[arg(long, value_name = "FILE", conflicts_with = "test")]
    input: Option<PathBuf>,
    /// Show each dialogue with the interactor
    #[arg(long)]
    transcript: bool,
    /// Build C, C++ and Rust with run-time checks, and ease the limits to match
    #[arg(long)]
    sanitize: bool,
    /// The solution's language, where its extension does not tell; `judge doctor` lists them
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    /// Also write the report as a web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    flags: ProblemFlags,
}

#[derive(Serialize)]
struct Document {
    #[serde(flatten)]
    report: Report,
    /// The command that reruns the first failing test alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun: Option<String>,
    /// What the solution printed, under `--input`.
    #[serde(skip_serializing_if = "Option::is_none")]
    stdout: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<String>,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let is_bundled = args.solution.to_str().and_then(judge_problems::find).is_some();
    if is_bundled && !args.solution.exists() && args.problem.is_file() {
        return Err(Error::input("the problem comes first: judge run PROBLEM SOLUTION"));
    }
    let (engine, console) = (context.engine().await?, &context.console);
    let mut source = Source { language: args.language.clone(), ..Source::read(&args.solution)? };
    engine.language_of(&source).map_err(Error::input)?;
    let problem = args.flags.load(&engine, &args.problem).await?;
    if let Some(own) = problem.solution_at(&args.solution) {
        source = Source {
            name: source.name,
            language: source.language.or(own.language.clone()),
            ..own.clone()
        };
    }
    if args.transcript && problem.interactor.is_none() {
        console.warn("--transcript shows nothing, since the problem is not interactive");
    }
    let judging = judging(&engine, &problem, &args);
    let dialogue = if args.transcript { Dialogue::Whole } else { Dialogue::OnFailure };
    let document = match &args.input {
        Some(input) => try_input(&judging, &source, input, dialogue, console).await?,
        None => judge_tests(&judging, &source, &args, dialogue, context).await?,
    };
    console.end_progress();
    summarise(console, &document.report);
    if let Some(path) = &args.html {
        let report = &document.report;
        let title = format!("{} on {}", report.solution, report.problem);
        html::write(path, &html::Page::new(title, [html::Row::new(report)]))?;
    }
    console.document(&document);
    Ok(document.report.verdict.into())
}

fn judging<'a>(engine: &'a Engine, problem: &'a Problem, args: &Args) -> Judging<'a> {
    let mut judging = Judging::new(engine, problem);
    if args.sanitize {
        judging.sanitize = true;
        judging.limits.time *= 10;
        judging.limits.memory_mib = judging.limits.memory_mib * 4 + 512;
    }
    judging
}

async fn judge_tests(
    judging: &Judging<'_>,
    source: &Source,
    args: &Args,
    dialogue: Dialogue,
    context: &Context,
) -> Result<Document> {
    let (tests, console) = (&judging.problem.tests, &context.console);
    let selected = select(judging.problem, &args.test)?;
    let width =
        selected.iter().map(|&index| tests[index].name.chars().count()).max().unwrap_or(0).min(48);
    let (total, mut done) = (selected.len() as u64, 0);
    let plan = Plan { tests: Some(selected), all: args.all, reuse: false, dialogue };
    let on_result = |result: &TestResult| {
        done += 1;
        console.progress(&source.name, done, total);
        test_line(console, result, width);
        if let Some(detail) = result.detail.as_ref().filter(|_| args.transcript) {
            detail.dialogue.iter().for_each(|line| console.line(line));
        }
    };
    let report = judging.solution_with(source, &plan, on_result).await?;
    console.end_progress();

    let failures = || report.tests.iter().filter(|result| result.verdict != Verdict::Ac);
    let rerun = |result: &TestResult| rerun_command(args, context, &result.name);
    for failure in failures().take(MAX_EXPLAINED) {
        explain(console, failure, !args.transcript);
        console.line(format_args!(
            "  {} {}",
            styled(DIM, "rerun:"),
            text::printable(rerun(failure))
        ));
    }
    Ok(Document { rerun: failures().next().map(rerun), report, stdout: None, stderr: None })
}

/// A pattern may name a whole test or group, or leave out leading groups and the `.in`.
pub(super) fn select(problem: &Problem, patterns: &[String]) -> Result<Vec<usize>> {
    let names = || problem.tests.iter().map(|test| test.name.as_str()).enumerate();
    let mut selected: Vec<usize> =
        if patterns.is_empty() { (0..problem.tests.len()).collect() } else { Vec::new() };
    for pattern in patterns {
        let before = selected.len();
        selected.extend(names().filter(|(_, name)| name == pattern).map(|(index, _)| index));
        if selected.len() == before {
            let short = pattern.trim_end_matches('/');
            let short = short.strip_suffix(".in").unwrap_or(short);
            let glob = globset::Glob::new(&format!("**/{short}"));
            let glob = glob
                .map_err(|error| Error::Input(format!("--test {pattern}: {}", error.kind())))?
                .compile_matcher();
            selected.extend(
                names()
                    .filter(|(_, name)| Path::new(name).ancestors().any(|path| glob.is_match(path)))
                    .map(|(index, _)| index),
            );
        }
        if selected.len() == before {
            let hint = text::nearest(pattern, names().map(|(_, name)| name))
                .map(|name| format!("; did you mean `{name}`?"));
            return Err(Error::Input(format!(
                "no test of {} matches `{pattern}`{}",
                problem.name,
                hint.unwrap_or_default()
            )));
        }
    }
    if selected.is_empty() {
        return Err(Error::at(&problem.root, "the problem has no tests"));
    }
    selected.sort_unstable();
    selected.dedup();
    Ok(selected)
}

/// This command with its limits and checkers, narrowed to one test.
fn rerun_command(args: &Args, context: &Context, test: &str) -> String {
    let mut words = vec![
        "judge".to_owned(),
        "run".to_owned(),
        path_word(&args.problem),
        path_word(&args.solution),
    ];
    words.extend(if test.starts_with('-') {
        vec![format!("--test={test}")]
    } else {
        vec!["--test".to_owned(), test.to_owned()]
    });
    words.extend(args.flags.words());
    let options = [
        ("--language", args.language.clone()),
        ("--sandbox", context.global.sandbox.map(|mode| format!("{mode:?}").to_lowercase())),
    ];
    words.extend(
        options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten(),
    );
    words.extend(
        [("--sanitize", args.sanitize), ("--pypy", context.global.pypy)]
            .iter()
            .filter(|(_, set)| *set)
            .map(|(flag, _)| (*flag).to_owned()),
    );
    words.iter().map(|word| text::shell_word(word)).collect::<Vec<_>>().join(" ")
}
