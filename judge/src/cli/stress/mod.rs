//! `judge stress`.

mod summary;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::excerpt::Excerpt;
use judge_engine::{BuildError, Dialogue, Engine, Program, Session};
use judge_formats::jury::Jury;
use judge_formats::plain::described::{self, StressPrograms};
use judge_formats::problem::Format;
use judge_formats::problem::marks::is_package;
use judge_formats::{Overrides, Problem};
use judge_model::{Data, Error, Explain, Result, SCHEMA, Source, Verdict};
use summary::{Finding, Summary};

use super::args::{ProblemFlags, path_word, seconds};
use super::preferences::{BuildFlags, Preferences};
use super::{Context, Status};
use judge_authoring::stress::{self, Bench, Failure, Inputs, Shrunk, Stop, Tally};

const EXAMPLES: &str = "\
Examples:
  judge stress portal sol.cpp --out found
  judge stress path/to/package sol.py --seconds 60 --seed 7
  judge stress --generator gen.py --reference brute.cpp sol.cpp
  judge stress --generator 'gen.py -n {size} --seed {seed}' --reference brute.py sol.cpp";

const USUAL_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_missing_positional = true)]
pub(super) struct Args {
    /// A bundled problem, a package or a folder of tests; not needed with --generator, or with a tests.yaml in the solution's folder
    problem: Option<PathBuf>,
    /// A source file or an executable
    solution: PathBuf,
    /// Save the failing input here, as NAME.in and NAME.ans
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Give up after this many inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Give up after this long [default: 10, unless --runs is given]
    #[arg(long, value_parser = seconds)]
    seconds: Option<Duration>,
    /// The seed, to repeat an earlier search [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Shrink for at most this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "8")]
    shrink_seconds: Duration,
    /// Show the first failing input as it is
    #[arg(long, conflicts_with = "shrink_seconds")]
    no_shrink: bool,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    inputs: InputFlags,
    #[command(flatten)]
    flags: ProblemFlags,
}

// Where fresh inputs and their answers come from; `mutate` has these too.
#[derive(clap::Args)]
#[command(next_help_heading = "Inputs and answers")]
pub(super) struct InputFlags {
    /// A program that prints an input, given a seed as its first argument; or 'PROGRAM ARGS' with {seed} and {size} among the arguments
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<PathBuf>,
    /// A correct solution, such as a brute force [default: the problem's accepted solution]
    #[arg(long, value_name = "PROGRAM")]
    reference: Option<PathBuf>,
    /// A program that exits with 42 if the input on its stdin is valid, or with 0 under testlib's protocol
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<PathBuf>,
    /// The smallest size of input to generate
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    min_size: u64,
    /// The largest size of input to generate [default: the problem's full size, or 100 for {size}]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    max_size: Option<u64>,
}

impl InputFlags {
    /// Lays the user's validator over the problem's own.
    pub(super) fn lay_over(&self, problem: &mut Problem, flags: &ProblemFlags) -> Result<()> {
        if self.max_size.is_some_and(|most| most < self.min_size) {
            return Err(Error::input("--max-size is less than --min-size"));
        }
        let validator = self.validator.as_deref().map(|path| flags.helper(path)).transpose()?;
        problem.input_validators.extend(validator);
        Ok(())
    }

    pub(super) async fn inputs<'a>(&self, jury: &'a Jury<'a>, seed: u64) -> Result<Inputs<'a>> {
        let settings = || jury.problem.extra_test("", Data::empty()).settings;
        let generator =
            self.generator.as_deref().map(|command| stress::user_generator(command, settings()));
        Inputs::new(jury, generator.transpose()?, seed, self.min_size, self.max_size).await
    }

    pub(super) async fn bench<'a>(
        &self,
        jury: &'a Jury<'a>,
        inputs: &'a Inputs<'a>,
        reference: Option<&'a Program>,
    ) -> Result<Bench<'a>> {
        // The user's reference is a brute force as a rule, and waiting for it eats the search's time.
        let patience = jury.session.task.limits.time.max(Duration::from_secs(1))
            * if self.reference.is_some() { 1 } else { 10 };
        Bench::new(jury, inputs, reference, patience).await
    }

    /// The user's reference, or else the problem's, if it has one.
    pub(super) async fn reference(&self, jury: &Jury<'_>) -> Result<Option<Program>> {
        let Some(path) = &self.reference else {
            let has_one = !jury.problem.accepted().is_empty();
            return if has_one { jury.reference().await.map(Some) } else { Ok(None) };
        };
        let source = Source::read(path)?;
        jury.session.build(&source).await.map(Some).map_err(|error| error.of_helper(&source.name))
    }
}

pub(super) async fn main(mut args: Args, context: &Context) -> Result<Status> {
    args.recall_programs()?;
    if args.problem.is_none() && args.inputs.generator.is_none() {
        return Err(Error::input(
            "give a problem and a solution, or --generator, --reference and a solution; `generator` and `reference` in tests.yaml save typing them again",
        ));
    }
    let engine = context.engine().await?;
    let preferences = args.build.read(&engine, &context.console, args.problem.as_deref())?;
    let prepared = preferences.source(&engine, &args.solution, None)?;
    let source = &prepared.source;
    let problem = args.problem(&engine, &preferences).await?;
    let jury = Jury::new(&engine, &problem);
    let builder = Session::new(&engine, preferences.task(&problem, &prepared));
    let reference = async {
        let Some(path) = &args.inputs.reference else { return args.inputs.reference(&jury).await };
        let prepared = preferences.source(&engine, path, None)?;
        let (builder, source) =
            (Session::new(&engine, preferences.task(&problem, &prepared)), prepared.source);
        builder.build(&source).await.map(Some).map_err(|error| error.of_helper(&source.name))
    };
    // Short enough to type again.
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000);
    let mut summary = Summary {
        schema: SCHEMA,
        problem: problem.task.name.clone(),
        solution: source.name.clone(),
        seed,
        verdict: Verdict::Ac,
        tally: Tally::default(),
        compiler_output: String::new(),
        failure: None,
    };

    let (solution, reference, inputs) =
        tokio::join!(builder.build(source), reference, args.inputs.inputs(&jury, seed));
    let (reference, mut inputs) = (reference?, inputs?);
    let solution = match solution {
        Ok(program) => program,
        Err(BuildError::Compile(error)) => {
            (summary.verdict, summary.compiler_output) = (Verdict::Ce, error.output);
            return Ok(summary.show(&context.console));
        }
        Err(BuildError::Unavailable(error) | BuildError::Failed(error)) => return Err(error),
    };
    let can_answer = reference.is_some() || args.needs_no_answer(&problem);
    match (can_answer, &args.inputs.generator) {
        (false, Some(_)) => return Err(Error::input("there is no solution to compare with; add --reference PROGRAM, or a --checker that needs no answer")),
        (false, None) => {
            context.console.warn("the problem has no accepted solution, so only its own tests are tried and none is shrunk; add --reference PROGRAM");
            inputs.forget_fresh();
        }
        (true, None) if !inputs.has_fresh() => context.console.warn("the problem has no generator, so only its own tests are tried; add --generator PROGRAM"),
        _ => {}
    }
    args.out.as_deref().map(judge_formats::plain::save::prepare_folder).transpose()?;

    let bench = args.inputs.bench(&jury, &inputs, reference.as_ref()).await?;
    let time = args.seconds.or(args.runs.is_none().then_some(USUAL_TIME));
    let (tally, found) = stress::search(&bench, &solution, args.runs, time).await?;
    summary.tally = tally;
    let Some(found) = found else {
        return Ok(summary.show(&context.console));
    };
    summary.announce(&context.console, &found, &bench.inputs.describe(&found.case.recipe));
    let finding = args.study(&bench, &solution, found, can_answer && !args.no_shrink).await?;
    (summary.verdict, summary.failure) = (finding.result.verdict, Some(finding));
    Ok(summary.show(&context.console))
}

impl Args {
    /// Takes what the flags leave open from `tests.yaml`: the problem's, or else the one beside the solution.
    fn recall_programs(&mut self) -> Result<()> {
        let beside = Path::new(".").join(self.solution.parent().unwrap_or(Path::new("")));
        let folder = self.problem.clone().unwrap_or(beside.components().collect());
        if !folder.is_dir() || is_package(&folder) {
            return Ok(());
        }
        let Some(programs) = StressPrograms::read(&folder)? else { return Ok(()) };
        let inputs = &mut self.inputs;
        inputs.generator = inputs.generator.take().or(programs.generator);
        inputs.reference = inputs.reference.take().or(programs.reference);
        inputs.validator = inputs.validator.take().or(programs.validator);
        self.problem = Some(folder);
        Ok(())
    }

    async fn problem(&self, engine: &Engine, preferences: &Preferences) -> Result<Problem> {
        let mut overrides = preferences.under(self.flags.rules()?);
        overrides.solution = Some(self.solution.clone());
        overrides.purpose.allows_no_tests = self.inputs.generator.is_some();
        let mut problem = match &self.problem {
            Some(path) => judge_formats::load(engine, path, &overrides).await?,
            None => Self::without_package(engine, &overrides).await?,
        };
        for test in std::mem::take(&mut problem.unanswered).into_iter().rev() {
            problem.task.tests_mut().remove(test);
        }
        if problem.task.tests.is_empty() && overrides.purpose.allows_no_tests {
            // A task needs a test, but this one is never run.
            problem.task.tests = vec![problem.extra_test("blank", Data::bytes("\n"))].into();
        } else if problem.task.tests.is_empty() {
            return Err(Error::at(&problem.root, "none of its inputs has an answer"));
        }
        self.inputs.lay_over(&mut problem, &self.flags)?;
        Ok(problem)
    }

    /// A folder of one blank test that is never run, so that the rules are
    /// those by which `judge run` will judge the saved tests.
    async fn without_package(engine: &Engine, overrides: &Overrides) -> Result<Problem> {
        let folder = tempfile::tempdir().cannot("make a temporary folder")?;
        for name in ["blank.in", "blank.ans"] {
            std::fs::write(folder.path().join(name), "\n").cannot("write a temporary file")?;
        }
        let mut problem = judge_formats::load(engine, folder.path(), overrides).await?;
        problem.task.name.clear();
        Ok(problem)
    }

    /// A package's checker may read the answer file, but the user knows whether their own does.
    fn needs_no_answer(&self, problem: &Problem) -> bool {
        self.flags.checker.is_some()
            || problem.format == Format::Plain && !problem.task.checkers.is_empty()
            || problem.task.interactor().is_some() && problem.task.checkers.is_empty()
    }

    /// Shrinks the failure, runs it again for the evidence, and saves it.
    async fn study(
        &self,
        bench: &Bench<'_>,
        solution: &Program,
        found: Failure,
        shrink: bool,
    ) -> Result<Finding> {
        let started = Instant::now();
        let Shrunk { failure, attempts, stop, may_be_illegal } = if shrink {
            stress::shrink(bench, solution, found.clone(), self.shrink_seconds, true).await?
        } else {
            Shrunk {
                failure: found.clone(),
                attempts: 0,
                stop: Stop::NotShrunk,
                may_be_illegal: false,
            }
        };
        let shrink_seconds = started.elapsed().as_secs_f64();
        let (test, original) = (&failure.case.test, &found.case.test);
        let (again, output) =
            bench.jury.session.test_with_output(solution, test, Dialogue::OnFailure).await;
        let repeats = again.verdict == failure.result.verdict;
        let is_batch = bench.jury.problem.task.interactor().is_none();

        let stem = self.solution.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{stem}-{}", found.result.verdict.code().to_lowercase());
        let (folder, text) = (self.out.as_deref(), bench.jury.session.task.text);
        let save = |name: &str, test| {
            folder.map(|folder| judge_formats::plain::save::save(folder, name, test, text))
        };
        let saved = save(&name, test).transpose()?;
        let saved_original = may_be_illegal.then(|| save(&format!("{name}-original"), original));
        Ok(Finding {
            origin: bench.inputs.describe(&found.case.recipe),
            input: Excerpt::of(&test.input)?,
            expected: Excerpt::of(&test.answer)?,
            output: (is_batch && repeats).then(|| Excerpt::of(&output)).transpose()?,
            result: if repeats { again } else { failure.result },
            repeats,
            shrinking: stop,
            shrink_attempts: attempts,
            shrink_seconds,
            may_be_illegal,
            original_input: Excerpt::of(&original.input)?,
            rerun: folder
                .zip(saved.as_ref())
                .map(|(folder, saved)| self.rerun(folder, &saved.input)),
            saved,
            saved_original: saved_original.flatten().transpose()?,
        })
    }

    /// The command that judges the saved test again.
    fn rerun(&self, folder: &Path, input: &str) -> String {
        // The folder of saved tests would not have the checker and the limits of `tests.yaml`.
        let has_own_rules = |problem: &Path| problem.join(described::FILE_NAME).exists();
        let (solution, input) = (path_word(&self.solution), path_word(input.as_ref()));
        let target = match self
            .problem
            .as_deref()
            .filter(|problem| self.inputs.reference.is_none() || has_own_rules(problem))
        {
            Some(problem) => vec![path_word(problem), solution, "--input".to_owned(), input],
            None => vec![path_word(folder), solution],
        };
        format!(
            "judge run {}",
            judge_model::text::shell_line([target, self.flags.words()].concat())
        )
    }
}
