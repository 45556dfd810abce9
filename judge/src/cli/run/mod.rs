//! `judge run`.

mod evidence;
mod hints;
mod own_input;
mod print;
mod selection;
mod unanswered;
mod watch;

use std::path::{Path, PathBuf};

use evidence::Evidence;
use judge_engine::{Dialogue, Engine, Plan, Session};
use judge_formats::jury::Jury;
use judge_formats::problem::Format;
use judge_formats::{Package, Problem};
use judge_model::{Error, Kind, Report, Result, Source, Task, TestResult, Verdict, text};
use own_input::try_input;
pub(super) use print::remarks;
use print::{explain, summarise, test_line};
pub(super) use selection::{glob, select};
use serde::Serialize;
use unanswered::Unanswered;

use super::args::{ProblemFlags, path_word};
use super::console::Console;
use super::preferences::{BuildFlags, Preferences, Prepared};
use super::render::{self, DIM, styled};
use super::{Context, Status};
use judge_model::text::shell_line;

const EXAMPLES: &str = "\
Examples:
  judge run lonewolf wolf.cpp
  judge run sol.cpp --watch --compile-flags '-DLOCAL -I ~/library'
  judge run lonewolf wolf.py --test 'secret/007*' --transcript
  judge run portal portal.cpp --sanitize
  judge run portal portal.rs --input mine.txt
  judge run tests/ sol.py --tolerance 1e-6 --time-limit 2
  judge run tests/ sol.cpp --interactor interactor.cpp";
/// Under `--all`, how many failures are shown with their evidence.
const MAX_EXPLAINED: usize = 3;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "judge run [OPTIONS] [PROBLEM] <SOLUTION>")]
pub(super) struct Args {
    // The solution is the last of one or two paths, so the help of `first` is true only when it stands
    // alone. clap's own way to leave out the first of two would take no problem after `--`.
    /// An executable, a source file or a folder of sources; for an output-only task, a folder or zip of outputs
    #[arg(value_name = "SOLUTION")]
    first: PathBuf,
    /// Comes before SOLUTION: a bundled problem, a package's folder or zip, a folder of input and answer files, or unit tests [default: the solution's folder]
    #[arg(value_name = "PROBLEM")]
    second: Option<PathBuf>,
    /// Run every test, even after a failure
    #[arg(long)]
    all: bool,
    /// Run only the tests with this name, in this group or matching this pattern; may be repeated
    #[arg(long, value_name = "GLOB")]
    test: Vec<String>,
    /// Run on this input alone (- for stdin), show the output, and check it against the reference solution's
    #[arg(long, value_name = "FILE", conflicts_with = "test")]
    input: Option<PathBuf>,
    /// Run again at each save of the solution, its headers or the tests
    #[arg(long)]
    watch: bool,
    /// Show stderr of the tests that pass too
    #[arg(long)]
    stderr: bool,
    /// Show each dialogue with the interactor or the manager
    #[arg(long)]
    transcript: bool,
    /// Build C, C++ and Rust with run-time checks (sanitizers), and raise the limits to allow for them
    #[arg(long)]
    sanitize: bool,
    /// The solution's language, as `judge doctor` lists it [default: from the file's extension]
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    /// Also write the report as a web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    build: BuildFlags,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unanswered: Vec<Unanswered>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hints: Vec<String>,
    /// The data of the first tests that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<Evidence>,
}

impl From<Report> for Document {
    fn from(report: Report) -> Self {
        Self {
            report,
            rerun: None,
            unanswered: Vec::new(),
            hints: Vec::new(),
            evidence: Vec::new(),
        }
    }
}

impl Document {
    /// Nothing failed, but nothing could be passed either.
    fn has_no_verdict(&self) -> bool {
        self.report.verdict == Verdict::Ac && self.report.tests.is_empty()
    }
}

/// One reading of the solution and the problem, with what the user asked for.
struct Run<'a> {
    args: &'a Args,
    context: &'a Context,
    jury: Jury<'a>,
    source: Source,
    /// A user who gives flags may have asked for the compiler's warnings.
    shows_warnings: bool,
    /// These three are on by a flag or by the settings.
    runs_all: bool,
    shows_stderr: bool,
    shows_transcript: bool,
}

impl Args {
    fn solution(&self) -> &PathBuf {
        self.second.as_ref().unwrap_or(&self.first)
    }

    fn problem(&self) -> PathBuf {
        match (&self.second, self.first.parent()) {
            (Some(_), _) => self.first.clone(),
            // With a slash, it is never taken for a bundled problem of the same name.
            (None, Some(folder)) if folder != Path::new("") => Path::new(".").join(folder),
            (None, _) => ".".into(),
        }
    }

    async fn load(
        &self,
        engine: &Engine,
        console: &Console,
        preferences: &Preferences,
        source: &Source,
    ) -> Result<Problem> {
        let path = self.problem();
        let mut overrides = preferences.under(self.flags.rules()?);
        overrides.solution = Some(self.solution().clone());
        // Before any test is generated for it.
        if let Err(unknown) = Session::new(engine, Task::default()).language_of(source) {
            let mut overrides = overrides.clone();
            overrides.purpose.shows_warnings = true;
            let described =
                judge_formats::read(engine, &path, &overrides).and_then(Package::describe);
            if !described.is_ok_and(|problem| matches!(problem.task.kind, Kind::OutputOnly { .. }))
            {
                return Err(unknown);
            }
        }
        overrides.purpose.allows_no_tests = self.input.is_some();
        let problem = judge_formats::load(engine, &path, &overrides).await?;
        for note in &problem.notes {
            console.note(note);
        }
        Ok(problem)
    }
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let is_bundled = args.solution().to_str().and_then(judge_problems::find).is_some();
    if is_bundled && !args.solution().exists() && (args.second.is_none() || args.first.is_file()) {
        return Err(Error::input(
            "the problem comes first, and then the solution: judge run PROBLEM SOLUTION",
        ));
    }
    if args.second.is_none() && args.first.is_dir() {
        return Err(Error::input(
            "name the problem and then the solution: judge run PROBLEM SOLUTION",
        ));
    }
    let engine = context.engine_for(args.solution(), args.language.as_ref()).await?;
    if args.watch {
        return watch::main(&args, context, &engine).await;
    }
    let preferences = args.build.read(&engine, &context.console, Some(&args.problem()))?;
    let prepared = preferences.source(&engine, args.solution(), args.language.as_ref())?;
    let problem = args.load(&engine, &context.console, &preferences, &prepared.source).await?;
    let run = Run::new(&args, context, &engine, &problem, &preferences, prepared);
    run.conclude(&run.whole().await?)
}

impl<'a> Run<'a> {
    fn new(
        args: &'a Args,
        context: &'a Context,
        engine: &Engine,
        problem: &'a Problem,
        preferences: &Preferences,
        prepared: Prepared,
    ) -> Self {
        if args.transcript && problem.task.interactor().is_none() {
            context
                .console
                .warn("--transcript shows nothing, since the problem is not interactive");
        }
        let mut task = preferences.task(problem, &prepared);
        let source = prepared.source;
        let switches = preferences.switches();
        let shows_stderr = args.stderr || switches.stderr == Some(true);
        // The setting is for every language, and must not ease the limits of one that has no checks.
        let has_checks =
            engine.languages().of(&source).ok().flatten().is_some_and(|it| !it.sanitize.is_empty());
        if args.sanitize || switches.sanitize == Some(true) && has_checks {
            task.build.sanitize = true;
            task.limits.time *= 10;
            task.limits.memory_mib = task.limits.memory_mib * 4 + 512;
        }
        let mut jury = Jury::new(engine, problem);
        jury.session = Session::new(engine, task);
        jury.session.keeps_stderr = shows_stderr;
        let listed = problem.as_listed(args.solution(), source.clone());
        // One of the package's own solutions may use the library too.
        let source = if listed.files.len() < source.files.len() { source } else { listed };
        Self {
            args,
            context,
            jury,
            source,
            shows_warnings: preferences.has_flags(),
            runs_all: args.all || switches.all == Some(true),
            shows_stderr,
            shows_transcript: args.transcript || switches.transcript == Some(true),
        }
    }

    async fn whole(&self) -> Result<Document> {
        let (jury, console) = (&self.jury, &self.context.console);
        let document = match &self.args.input {
            Some(input) => try_input(jury, &self.source, input, console).await?,
            None => self.judge(select(jury.problem, &self.args.test)?).await?,
        };
        let was_built = !matches!(document.report.verdict, Verdict::Ce | Verdict::Je);
        if self.shows_warnings
            && was_built
            && let Ok(program) = jury.session.build(&self.source).await
        {
            jury.session.compiler_warnings(&program).lines().for_each(|line| console.note(line));
        }
        Ok(document)
    }

    async fn judge(&self, selected: Vec<usize>) -> Result<Document> {
        let Self { args, context, jury, source, .. } = self;
        let (tests, console) = (&jury.problem.task.tests, &context.console);
        let width = selected
            .iter()
            .map(|&index| tests[index].name.chars().count())
            .max()
            .unwrap_or(0)
            .min(48);
        let (loose, selected): (Vec<_>, Vec<_>) = selected
            .into_iter()
            .partition(|test| jury.problem.unanswered.binary_search(test).is_ok());
        let (total, mut done) = (selected.len() as u64, 0);
        let dialogue = if self.shows_transcript { Dialogue::Whole } else { Dialogue::OnFailure };
        let plan = Plan { tests: Some(selected), all: self.runs_all, dialogue, ..Plan::default() };
        let on_result = |_, result: TestResult| {
            done += 1;
            console.progress(&source.name, done, total);
            test_line(console, &result, width);
            let detail = result.detail.unwrap_or_default();
            if self.shows_transcript {
                detail.dialogue.iter().for_each(|line| console.line(line));
            }
            if result.verdict == Verdict::Ac && self.shows_stderr {
                render::stderr(console, &detail.stderr);
            }
        };
        let mut document = Document::from(match total {
            0 => unanswered::blank_report(jury, source),
            _ => jury.session.judge(source.clone(), plan).follow(on_result).await?,
        });
        for doubt in &document.report.doubts {
            jury.session.engine.warn(&format!("{}: {doubt}", source.name));
        }
        let verdict = document.report.verdict;
        if verdict == Verdict::Ac || self.runs_all && verdict != Verdict::Ce {
            let loose = loose.iter().map(|&test| &tests[test]);
            unanswered::run(jury, source, loose, &mut document, console, width).await?;
        }
        console.end_progress();

        let failures =
            || document.report.tests.iter().filter(|result| result.verdict != Verdict::Ac);
        let rerun = |result: &TestResult| rerun_command(args, context, &result.name);
        let mut evidence = Vec::new();
        for failure in failures().take(MAX_EXPLAINED) {
            let found = match tests.iter().find(|test| test.name == failure.name) {
                Some(test) => Evidence::of(jury, source, test, failure).await?,
                None => None,
            };
            explain(console, failure, found.as_ref(), !self.shows_transcript);
            evidence.extend(found);
            let command = text::printable(rerun(failure));
            console.line(format_args!("  {} {command}", styled(DIM, "rerun:")));
        }
        let (rerun, mut hints) = (failures().next().map(rerun), Vec::new());
        if let Some(failure) = failures().next()
            && let Some(test) = tests.iter().find(|test| test.name == failure.name)
        {
            hints = hints::of(jury, source, test, failure).await;
            if jury.problem.format == Format::Plain && hints.is_empty() {
                hints = judge_report::hints::hints(&document.report, || source.files.clone());
            }
        }
        hints.extend(hints::on_encoding(jury, source, &document.report));
        hints.iter().for_each(|hint| console.warn(hint));
        Ok(Document { rerun, hints, evidence, ..document })
    }

    fn conclude(&self, document: &Document) -> Result<Status> {
        let (console, report) = (&self.context.console, &document.report);
        console.end_progress();
        if document.has_no_verdict() {
            console.line("\nno verdict: there is no answer to compare the output with");
            let mut json = serde_json::json!(document);
            json["verdict"].take();
            console.document(&json);
            return Ok(Status::Failed);
        }
        summarise(console, report, document.unanswered.len());
        if let Some(path) = &self.args.html {
            let title = format!("{} on {}", report.solution, report.problem);
            judge_report::write(
                path,
                &judge_report::Page::new(title, [judge_report::Row::new(report)]),
            )?;
        }
        console.document(document);
        Ok(report.verdict.into())
    }
}

/// This command with its limits and checkers, narrowed to one test.
fn rerun_command(args: &Args, context: &Context, test: &str) -> String {
    let (problem, solution) = (path_word(&args.problem()), path_word(args.solution()));
    let (joined, flags) =
        (format!("--test={test}"), [args.flags.words(), args.build.words()].concat());
    let sandbox = context.global.sandbox.map(|mode| format!("{mode:?}").to_lowercase());
    let mut words = vec!["judge", "run", &problem, &solution];
    words.extend(if test.starts_with('-') { vec![&*joined] } else { vec!["--test", test] });
    words.extend(flags.iter().map(String::as_str));
    words.extend(args.language.iter().flat_map(|language| ["--language", language]));
    words.extend(sandbox.iter().flat_map(|mode| ["--sandbox", mode]));
    words.extend(args.sanitize.then_some("--sanitize"));
    words.extend(context.global.pypy.then_some("--pypy"));
    words.extend(context.global.cold.then_some("--cold"));
    shell_line(words)
}
