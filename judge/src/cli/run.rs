//! `judge run`.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::args::{ProblemFlags, path_word};
use super::console::Console;
use super::render::{self, BOLD, DIM, coloured, styled};
use super::{Context, Status};
use crate::data::Data;
use crate::engine::{BuildError, Dialogue, Engine, Judging, Plan, ValidateAs};
use crate::error::{Error, Explain, Result};
use crate::problem::{Problem, Test};
use crate::report::{Report, TestResult};
use crate::source::Source;
use crate::verdict::Verdict;
use crate::{html, text};

const EXAMPLES: &str = "\
Examples:
  judge run lonewolf wolf.cpp
  judge run lonewolf wolf.py --test 'secret/007*' --transcript
  judge run portal portal.cpp --sanitize
  echo '1 4' | tr ' ' '\\n' | judge run portal portal.rs --input -
  judge run tests/ sol.py --tolerance 1e-6 --time-limit 2
  judge run tests/ sol.cpp --interactor interactor.cpp";
const MAX_STDIN: u64 = 1 << 30;
const MAX_SHOWN_OUTPUT: u64 = 1 << 20;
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
    let (engine, console) = (context.engine().await?, &context.console);
    let source = Source {
        language: args.language.clone(),
        ..Source::read(&args.solution)?
    };
    engine.language_of(&source).map_err(Error::input)?;
    let problem = args.flags.load(&engine, &args.problem).await?;
    if args.transcript && problem.interactor.is_none() {
        console.warn("--transcript shows nothing, since the problem is not interactive");
    }
    let judging = judging(&engine, &problem, &args);
    let dialogue = if args.transcript {
        Dialogue::Whole
    } else {
        Dialogue::OnFailure
    };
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
    let width = selected
        .iter()
        .map(|&index| tests[index].name.chars().count())
        .max()
        .unwrap_or(0)
        .min(48);
    let (total, mut done) = (selected.len() as u64, 0);
    let plan = Plan {
        tests: Some(selected),
        all: args.all,
        reuse: false,
        dialogue,
    };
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

    let failures = || {
        report
            .tests
            .iter()
            .filter(|result| result.verdict != Verdict::Ac)
    };
    let rerun = |result: &TestResult| rerun_command(args, context, &result.name);
    for failure in failures().take(MAX_EXPLAINED) {
        explain(console, failure, !args.transcript);
        console.line(format_args!(
            "  {} {}",
            styled(DIM, "rerun:"),
            text::printable(rerun(failure))
        ));
    }
    Ok(Document {
        rerun: failures().next().map(rerun),
        report,
        stdout: None,
        stderr: None,
    })
}

async fn try_input(
    judging: &Judging<'_>,
    source: &Source,
    input: &Path,
    dialogue: Dialogue,
    console: &Console,
) -> Result<Document> {
    let name = if input == Path::new("-") {
        "stdin".into()
    } else {
        input.to_string_lossy()
    };
    let mut test = valid_test(judging, &name, read_input(input)?).await?;
    let unrun = |verdict, words| Document {
        report: judging.unrun_report(&source.name, verdict, words),
        rerun: None,
        stdout: None,
        stderr: None,
    };
    let program = match judging.build(source).await {
        Ok(program) => program,
        Err(BuildError::Compile(words)) => return Ok(unrun(Verdict::Ce, words)),
        Err(error) => return Err(error.of_helper(&source.name)),
    };
    let is_interactive = judging.problem.interactor.is_some();
    test.answer = answer(judging, &test, input).await?;
    let (mut result, output) = judging
        .test_with_output(
            &program,
            &test,
            if is_interactive {
                Dialogue::Whole
            } else {
                dialogue
            },
        )
        .await;
    console.end_progress();

    let detail = result.detail.clone().unwrap_or_default();
    let mut stdout = text::printable(output.head(MAX_SHOWN_OUTPUT)?);
    if is_interactive {
        stdout = detail
            .dialogue
            .iter()
            .filter_map(|line| line.strip_prefix('>'))
            .map(|line| format!("{line}\n"))
            .collect();
        render::block(
            console,
            "dialogue (< to you, > from you)",
            detail.dialogue.join("\n"),
        );
    } else {
        let cut = output.size()?.saturating_sub(MAX_SHOWN_OUTPUT);
        stdout += &if cut > 0 {
            format!("\n… {cut} more bytes")
        } else {
            String::new()
        };
        render::block(
            console,
            "stdout",
            if stdout.is_empty() {
                "(nothing)"
            } else {
                &stdout
            },
        );
    }
    render::block(console, "stderr", &detail.stderr);
    test_line(console, &result, 0);
    if result.verdict != Verdict::Ac {
        let stderr = result
            .detail
            .as_mut()
            .map(|detail| std::mem::take(&mut detail.stderr));
        explain(console, &result, false);
        result
            .detail
            .iter_mut()
            .zip(stderr)
            .for_each(|(detail, stderr)| detail.stderr = stderr);
    }
    let mut report = judging.unrun_report(&source.name, result.verdict, result.message.clone());
    (report.language, report.tests_total, report.tests) =
        (Some(program.language.clone()), 1, vec![result]);
    Ok(Document {
        report,
        rerun: None,
        stdout: Some(stdout),
        stderr: Some(detail.stderr),
    })
}

/// Stray blanks and empty lines, as people type them, are dropped if the validators object.
async fn valid_test(judging: &Judging<'_>, name: &str, input: Data) -> Result<Test> {
    let mut test = judging.problem.extra_test(name, input);
    let Some(refusal) = judging
        .validate(&test, ValidateAs::default())
        .await?
        .refusal
    else {
        return Ok(test);
    };
    let text = test.input.read_clean()?;
    let lines = String::from_utf8_lossy(&text);
    let lines = lines
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
    test.input = Data::bytes(lines.filter(|line| line != "\n").collect::<String>());
    match judging
        .validate(&test, ValidateAs::default())
        .await?
        .refusal
    {
        None => Ok(test),
        Some(_) => Err(Error::at(
            name,
            format!(
                "not a valid input: {}",
                text::one_line(&refusal.message, 300)
            ),
        )),
    }
}

/// From the reference, or where the problem has none, from a file beside the input.
async fn answer(judging: &Judging<'_>, test: &Test, input: &Path) -> Result<Data> {
    let problem = judging.problem;
    if !problem.accepted().is_empty() {
        let trusted = Judging::new(judging.engine, problem);
        return trusted.answer(&trusted.reference().await?, test).await;
    }
    match ["ans", "out"]
        .map(|extension| input.with_extension(extension))
        .into_iter()
        .find(|file| file != input && file.is_file())
    {
        Some(file) => Ok(Data::File(file)),
        None if problem.interactor.is_some() || !problem.checkers.is_empty() => Ok(Data::empty()),
        None => Err(Error::at(
            input,
            format!(
                "{} has no accepted solution to compare with, and no .ans file lies beside this input",
                problem.name
            ),
        )),
    }
}

fn read_input(input: &Path) -> Result<Data> {
    let reader: Box<dyn Read> = match input.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ if input.metadata().at(input)?.is_file() => return Ok(Data::File(input.to_owned())),
        _ => Box::new(std::fs::File::open(input).at(input)?),
    };
    let mut bytes = Vec::new();
    if reader
        .take(MAX_STDIN + 1)
        .read_to_end(&mut bytes)
        .at(input)? as u64
        > MAX_STDIN
    {
        return Err(Error::at(
            input,
            "an input from a pipe may have at most 1 GiB",
        ));
    }
    Ok(Data::bytes(bytes))
}

/// A pattern may name a whole test or group, or leave out leading groups and the `.in`.
pub(super) fn select(problem: &Problem, patterns: &[String]) -> Result<Vec<usize>> {
    let names = || {
        problem
            .tests
            .iter()
            .map(|test| test.name.as_str())
            .enumerate()
    };
    let mut selected: Vec<usize> = if patterns.is_empty() {
        (0..problem.tests.len()).collect()
    } else {
        Vec::new()
    };
    for pattern in patterns {
        let before = selected.len();
        selected.extend(
            names()
                .filter(|(_, name)| name == pattern)
                .map(|(index, _)| index),
        );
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
        (
            "--sandbox",
            context
                .global
                .sandbox
                .map(|mode| format!("{mode:?}").to_lowercase()),
        ),
    ];
    words.extend(
        options
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
            .flatten(),
    );
    words.extend(
        [
            ("--sanitize", args.sanitize),
            ("--pypy", context.global.pypy),
        ]
        .iter()
        .filter(|(_, set)| *set)
        .map(|(flag, _)| (*flag).to_owned()),
    );
    words
        .iter()
        .map(|word| text::shell_word(word))
        .collect::<Vec<_>>()
        .join(" ")
}

fn test_line(console: &Console, result: &TestResult, width: usize) {
    if console.json {
        return;
    }
    let remark = match result.queries {
        _ if result.verdict != Verdict::Ac => text::one_line(&result.message, 100),
        Some(1) => "1 query".to_owned(),
        Some(queries) => format!("{queries} queries"),
        None => String::new(),
    };
    let (verdict, name) = (
        coloured(result.verdict, format_args!("{:3}", result.verdict)),
        text::one_line(&result.name, 200),
    );
    let line = format!(
        "{verdict}  {name:width$}  {:>8}  {:>10}  {remark}",
        text::millis(result.cpu_ms),
        text::kibibytes(result.memory_kib)
    );
    console.line(line.trim_end());
}

fn explain(console: &Console, failure: &TestResult, with_dialogue: bool) {
    let heading = format!(
        "{} on {}",
        failure.verdict,
        text::one_line(&failure.name, 200)
    );
    console.line(format_args!(
        "\n{}: {}",
        coloured(failure.verdict, heading),
        text::printable(&failure.message)
    ));
    let mut failure = failure.clone();
    if let Some(detail) = failure.detail.as_mut().filter(|_| !with_dialogue) {
        detail.dialogue.clear();
    }
    render::evidence(console, &failure);
}

fn summarise(console: &Console, report: &Report) {
    if !report.compiler_output.is_empty() {
        console.line(text::printable(&report.compiler_output));
    }
    console.line("");
    let points = |score: Option<f64>, most: Option<f64>| {
        let number = |value: f64| (value * 1e6).round() / 1e6 + 0.0;
        Some(format!(
            "{}{}",
            number(score?),
            most.map(|most| format!(" of {}", number(most)))
                .unwrap_or_default()
        ))
    };
    for group in &report.groups {
        let verdict = group.verdict.map_or_else(
            || styled(DIM, "-  "),
            |verdict| coloured(verdict, format_args!("{verdict:3}")),
        );
        let line = format!(
            "{verdict}  {}  {}",
            text::one_line(&group.name, 200),
            points(group.score, group.max_score).unwrap_or_default()
        );
        console.line(line.trim_end());
    }
    let mut facts = Vec::from_iter(
        points(report.score, report.max_score)
            .map(|points| styled(BOLD, format_args!("score {points}"))),
    );
    if let Some(slowest) = report
        .tests
        .iter()
        .map(|result| result.cpu_ms)
        .reduce(f64::max)
    {
        let passed = report
            .tests
            .iter()
            .filter(|result| result.verdict == Verdict::Ac)
            .count();
        let unrun = report.tests_total.saturating_sub(report.tests.len());
        facts.push(format!(
            "{passed} of {} passed",
            text::count(report.tests_total, "test")
        ));
        facts.extend((unrun > 0).then(|| format!("{unrun} not run")));
        facts.push(format!(
            "slowest {} of {}",
            text::millis(slowest),
            text::millis(report.time_limit_ms)
        ));
        let memory = report
            .tests
            .iter()
            .map(|result| result.memory_kib)
            .max()
            .unwrap_or(0);
        facts.push(format!(
            "peak {} of {} MiB",
            text::kibibytes(memory),
            report.memory_limit_mib
        ));
    }
    let is_explained = report
        .tests
        .iter()
        .any(|result| result.verdict == report.verdict);
    facts.extend(
        (!is_explained && !report.message.is_empty()).then(|| text::printable(&report.message)),
    );
    let verdict = coloured(
        report.verdict,
        format_args!("{} ({})", report.verdict, report.verdict.meaning()),
    );
    console.line(format_args!("{verdict}: {}", facts.join(", ")));
}
