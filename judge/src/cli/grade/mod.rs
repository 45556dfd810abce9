//! `judge grade`.

mod summary;

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use judge_datasets::is_named_like_one;
use judge_engine::{Engine, Event};
use judge_model::{Error, Result, text};

use super::args::ProblemFlags;
use super::console::Console;
use super::render::{BOLD, DIM, coloured, styled};
use super::worker::AccessFlags;
use super::{Context, Status};
use judge_grading::{CompileFlags, Feedback, Graded, Results, Settings, dataset};

const EXAMPLES: &str = "\
Examples:
  judge grade lonewolf submissions/ --out results
  judge grade hw1/ moodle-download.zip --out results --time-factor python=3
  judge grade test_stats.py class.zip --out results --roster Grades.csv --also late/
  judge grade HumanEval.jsonl.gz samples.jsonl --out results
  judge grade sum/ sort/ submissions/ --out results
  judge grade contest/ submissions/ --out results --nats nats://queue.example.org

Run the same command again to continue after an interruption, or to grade what has changed.
The exit status is 0 whatever the students' verdicts, and 3 if any is a judge error.";
/// How often progress is written to a stderr that is not a terminal.
const LOG_EVERY: Duration = Duration::from_secs(5);
/// Longer lists are cut short; the files hold them whole.
const MAX_LISTED: usize = 100;

const FEEDBACK: super::args::Choices<Feedback> = &[
    (
        "public",
        Feedback::Public,
        "The details of visible tests, and only the outcome of hidden ones",
    ),
    ("full", Feedback::Full, "The details of every test, including hidden tests' data"),
    ("none", Feedback::None, "Write no pages"),
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// One or more assignments: a folder or file of unit tests, a folder of input and answer files, a package, a bundled problem, or a folder of problems. Or a data set's problems in JSONL
    #[arg(value_name = "PROBLEM", required = true, num_args = 1..)]
    problems: Vec<PathBuf>,
    /// A folder or zip: a file or folder for each student, or a download from Moodle, Canvas or Blackboard. Or a data set's samples in JSONL
    submissions: PathBuf,
    /// The folder for the results, the report and the feedback
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Moodle's grading worksheet or Canvas's gradebook export; the marks go into DIR/gradebook.csv
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The roster's column for the marks, if there are several
    #[arg(long, value_name = "HEADING", requires = "roster")]
    grade_column: Option<String>,
    /// Late work, which replaces the same student's earlier work; may be repeated
    #[arg(long, value_name = "DOWNLOAD")]
    also: Vec<PathBuf>,
    /// Multiply the time limit for a language, such as python=3; may be repeated
    #[arg(long, value_name = "LANGUAGE=FACTOR", value_parser = time_factor, value_delimiter = ',')]
    time_factor: Vec<(String, f64)>,
    /// Extra flags for the students' compiler, such as '-Wall -Werror', or 'java=-Xlint' for one language; may be repeated
    #[arg(long, value_name = "[LANGUAGE=]FLAGS", allow_hyphen_values = true)]
    compile_flags: Vec<String>,
    /// What each student's page shows
    #[arg(long, ignore_case = true, default_value = "public", value_parser = super::args::choice(FEEDBACK))]
    feedback: Feedback,
    /// Start the CSV files with a byte-order mark, so that Excel shows accented names correctly
    #[arg(long)]
    excel: bool,
    /// In a data set, stop each sample at its first failing test
    #[arg(long)]
    fail_fast: bool,
    /// In a data set, which pass@k to give [default: 1, 5, 10 and 100, as far as there are enough samples]
    #[arg(long, value_name = "K,...", value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    k: Vec<u64>,
    /// In a data set, take the code out of a model's whole reply
    #[arg(long)]
    extract: bool,
    /// Run everything again, ignoring the results stored in DIR
    #[arg(long)]
    fresh: bool,
    /// Send the work to the workers on this NATS server
    #[arg(long, value_name = "URL")]
    nats: Option<String>,
    #[command(flatten)]
    flags: ProblemFlags,
    #[command(flatten)]
    access: AccessFlags,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let engine = context.engine_for_untrusted().await?;
    let mut warnings = Vec::new();
    if !engine.sandbox().layers().exposures().is_empty() {
        warnings.extend(engine.sandbox_shortfall());
    }
    let warnings = Arc::new(Mutex::new(warnings));
    let engine = engine.with_listener(keep_warnings(Arc::clone(&warnings)));
    let console = &context.console;
    let settings = Settings {
        time_factors: by_language_id(&engine, args.time_factor)?,
        compile_flags: args
            .compile_flags
            .iter()
            .map(|typed| compile_flags(&engine, typed))
            .collect::<Result<_>>()?,
        submissions: args.submissions,
        also: args.also,
        roster: args.roster,
        grade_column: args.grade_column,
        out: args.out,
        feedback: args.feedback,
        excel: args.excel,
        warnings,
        reuse: !args.fresh,
        fail_fast: args.fail_fast,
        server: args.nats.map(|url| args.access.server(url)),
    };
    let overrides = args.flags.overrides()?;
    let logged = |engine: Engine| {
        if std::io::stderr().is_terminal() {
            engine
        } else {
            engine.with_listener(log_progress(console.clone()))
        }
    };
    if args.problems.iter().any(|path| is_named_like_one(path)) {
        let is_for_class = settings.roster.is_some() || !settings.also.is_empty();
        let [problems] = &args.problems[..] else {
            return Err(Error::input("a data set is one file of problems and one of samples"));
        };
        if is_for_class {
            return Err(Error::input("--roster and --also are for a class, not for a data set"));
        }
        if !settings.compile_flags.is_empty() {
            return Err(Error::input("--compile-flags is for a class, not for a data set"));
        }
        let options = dataset::Options { ks: args.k, extracts: args.extract };
        let summary =
            dataset::grade(&logged(engine), problems, overrides, &settings, &options).await?;
        return Ok(summary::print(console, &summary, &settings.out));
    } else if settings.fail_fast {
        return Err(Error::input(
            "--fail-fast is for data sets: a student's score needs every test",
        ));
    } else if args.extract || !args.k.is_empty() {
        return Err(Error::input("--k and --extract are for data sets, not for a class"));
    }
    let problems =
        judge_grading::problems::load(&engine, &args.problems, &overrides, &settings).await?;
    let engine = logged(engine);
    let results = judge_grading::grade(&engine, &problems, &settings).await?;
    console.end_progress();
    console.document(&results);
    print(console, &results, &settings.out);
    let entries = &results.submissions.all;
    match entries.iter().filter(|entry| entry.has_judge_error()).count() {
        0 => Ok(Status::Passed),
        open => {
            let open = text::count(open, "submission");
            console.warn(&format!(
                "a judge error left {open} without a score; fix its cause and grade again"
            ));
            Ok(Status::JudgeError)
        }
    }
}

fn time_factor(text: &str) -> Result<(String, f64), String> {
    let parsed = text.split_once(['=', ':']).and_then(|(language, factor)| {
        let factor = factor.trim().trim_end_matches(['x', 'X']).parse().ok()?;
        (0.1..=100.0).contains(&factor).then(|| (language.trim().to_owned(), factor))
    });
    parsed.ok_or_else(|| {
        "expected a language and a factor from 0.1 to 100, such as python=2.5".into()
    })
}

fn by_language_id(engine: &Engine, factors: Vec<(String, f64)>) -> Result<Vec<(String, f64)>> {
    let by_id = |(name, factor): (String, f64)| match engine.languages().id_for(&name) {
        Some(id) => Ok((id, factor)),
        None => Err(Error::input(format!(
            "--time-factor: no language is called {name}; `judge doctor` lists them"
        ))),
    };
    factors.into_iter().map(by_id).collect()
}

/// `-DN=3` names no language, since a flag starts with a dash.
fn compile_flags(engine: &Engine, typed: &str) -> Result<CompileFlags> {
    let refuse = |cause: String| Error::input(format!("--compile-flags: {cause}"));
    let (mut language, mut flags) = (None, typed.trim());
    if let Some((name, rest)) = flags.split_once('=').filter(|_| !flags.starts_with('-')) {
        let named = engine.languages().named(name.trim()).ok_or_else(|| {
            refuse(format!("no language is called {name}; `judge doctor` lists them"))
        })?;
        if !named.takes_flags() {
            return Err(refuse(format!("{} takes no compiler flags", named.name)));
        }
        (language, flags) = (Some(named.id.clone()), rest);
    }
    let words = text::shell_words(flags).ok_or_else(|| refuse("a quote is not closed".into()))?;
    Ok(CompileFlags { language, words })
}

fn keep_warnings(kept: Arc<Mutex<Vec<String>>>) -> impl Fn(Event) + Send + Sync {
    move |event| {
        let Event::Warning(warning) = event else { return };
        let mut kept = judge_model::lock(&kept);
        if !kept.contains(&warning) {
            kept.push(warning);
        }
    }
}

/// Where there is no bar, a line now and then.
fn log_progress(console: Console) -> impl Fn(Event) + Send + Sync {
    // The pace is taken from the first results on: a wait for workers says nothing of it.
    let (first, logged) = (OnceLock::new(), Mutex::new(Instant::now()));
    move |event| {
        let Event::Progress { label, done: done @ 1.., total } = event else { return };
        if label != judge_grading::PROGRESS && label != dataset::PROGRESS {
            return;
        }
        let (since, before) = *first.get_or_init(|| (Instant::now(), done));
        let mut logged = judge_model::lock(&logged);
        if logged.elapsed().min(since.elapsed()) >= LOG_EVERY && done > before {
            *logged = Instant::now();
            let left = since.elapsed().mul_f64((total - done) as f64 / (done - before) as f64);
            console
                .note(&format!("{done}/{total} {label}, {} left", indicatif::HumanDuration(left)));
        }
    }
}

fn print(console: &Console, results: &Results<'_>, out: &Path) {
    let entries = &results.submissions.all;
    for (index, problem) in results.problems.iter().enumerate() {
        console.line(styled(BOLD, text::printable(problem)));
        let own = entries.iter().filter(|entry| entry.submission.problem == index);
        print_entries(console, &own.collect::<Vec<_>>());
    }
    for (heading, items) in results.lists() {
        print_list(console, heading, items);
    }

    let mut tally = BTreeMap::new();
    for entry in entries {
        *tally.entry(entry.report.verdict).or_insert(0) += 1;
    }
    let tally = tally.into_iter();
    let tally: Vec<_> =
        tally.map(|(verdict, count)| format!("{count} {}", coloured(verdict, verdict))).collect();
    let marked = match entries.iter().filter(|entry| !entry.review.is_empty()).count() {
        0 => String::new(),
        count => format!(" {}", styled(BOLD, format_args!("{count} marked for review."))),
    };
    console.line(format_args!(
        "\n{}: {}.{marked} Tests run: {}, reused: {}.\nReport: {}",
        text::count(entries.len(), "submission"),
        tally.join(", "),
        results.tests_run,
        results.tests_reused,
        text::printable(out.join(judge_grading::REPORT).as_os_str().as_encoded_bytes()),
    ));
    if let Some(marks) = &results.gradebook {
        let path =
            text::printable(out.join(judge_grading::GRADEBOOK).as_os_str().as_encoded_bytes());
        console.line(format_args!("Gradebook: {path}, with {marks}"));
    }
}

fn print_entries(console: &Console, entries: &[&Graded]) {
    let label = |entry: &Graded| shortened(&entry.submission.label);
    let width = entries.iter().map(|entry| label(entry).chars().count()).max();
    let width = width.unwrap_or(0);
    for entry in entries {
        let report = &entry.report;
        let line = format!(
            "  {:width$}  {}  {:>11}{}",
            label(entry),
            coloured(report.verdict, format_args!("{:3}", report.verdict)),
            judge_report::score_text(&report.score, &report.max_score),
            if entry.review.is_empty() { String::new() } else { styled(BOLD, "  review") },
        );
        match text::one_line(&report.message, 100) {
            message if message.is_empty() => console.line(line),
            message => console.line(format_args!("{line}  {}", styled(DIM, message))),
        }
    }
}

/// Keeps both ends, as the student's name comes first and the file's last.
fn shortened(label: &str) -> String {
    const HALF: usize = 25;
    let chars = Vec::from_iter(text::one_line(label, usize::MAX).chars());
    if chars.len() > 2 * HALF {
        chars[..HALF].iter().chain(&['…']).chain(&chars[chars.len() - HALF..]).collect()
    } else {
        String::from_iter(chars)
    }
}

fn print_list(console: &Console, heading: &str, items: Vec<String>) {
    if !items.is_empty() {
        console.line(format_args!("\n{}", styled(BOLD, heading)));
    }
    for item in items.iter().take(MAX_LISTED) {
        console.line(format_args!("  {}", text::one_line(item, 400)));
    }
    if items.len() > MAX_LISTED {
        console.line(format_args!("  and {} more, in the report", items.len() - MAX_LISTED));
    }
}
