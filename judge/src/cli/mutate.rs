//! `judge mutate`.

use std::path::PathBuf;
use std::time::Duration;

use judge_formats::Problem;
use judge_formats::jury::Jury;
use judge_formats::problem::Reference;
use judge_model::{Error, Result, SCHEMA, Verdict, text};
use serde::Serialize;

use super::args::{ProblemFlags, seconds};
use super::console::Console;
use super::excerpt::Excerpt;
use super::render::{BOLD, coloured, styled};
use super::stress::InputFlags;
use super::{Context, Status, render};
use judge_authoring::mutate::{Hole, MutantResult, MutantStatus, MutationReport, Options};
use judge_authoring::{mutate, stress};
use judge_formats::plain::save::Saved;

const EXAMPLES: &str = "\
Examples:
  judge mutate portal
  judge mutate path/to/package --out new-tests
  judge mutate clone --solution '*.py' --max-mutants 50 --seed 2
  judge mutate portal --test 'sample/*'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A bundled problem, or a package with an accepted solution
    problem: PathBuf,
    /// Save tests that catch the missed bugs in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Mutate only the accepted solutions that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    solution: Vec<String>,
    /// Use only the tests that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    test: Vec<String>,
    /// Try at most this many mutants, picked at random
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    max_mutants: u32,
    /// The seed for picking mutants and inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many inputs to try on each mutant that passes the tests, from tiny to full size
    #[arg(long, value_name = "N", default_value_t = stress::ROUND, value_parser = clap::value_parser!(u64).range(..=1_000_000))]
    stress_runs: u64,
    /// The most time to spend on each such mutant
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    stress_seconds: Duration,
    #[command(flatten)]
    inputs: InputFlags,
    #[command(flatten)]
    flags: ProblemFlags,
}

#[derive(Serialize)]
struct Document {
    schema: u32,
    problem: String,
    seed: u64,
    solutions: Vec<String>,
    tests: usize,
    possible_mutants: usize,
    /// Those that compile and were judged.
    counted: usize,
    killed: usize,
    killed_share: Option<f64>,
    survived: usize,
    /// The survivors that an input outside the pack catches.
    proven: usize,
    holes: Vec<HoleEntry>,
    mutants: Vec<MutantResult>,
}

#[derive(Serialize)]
struct HoleEntry {
    origin: String,
    input: Excerpt,
    saved: Option<Saved>,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let engine = context.engine().await?;
    let mut problem = args.flags.load(&engine, &args.problem).await?;
    args.inputs.lay_over(&mut problem, &args.flags)?;
    let solutions = args.solutions(&problem)?;
    let options = Options {
        tests: super::run::select(&problem, &args.test)?,
        max_mutants: args.max_mutants as usize,
        seed: args.seed,
        stress_runs: args.stress_runs,
        stress_time: args.stress_seconds,
    };
    args.out.as_deref().map(judge_formats::plain::save::prepare_folder).transpose()?;

    let jury = Jury::new(&engine, &problem);
    let (reference, inputs) =
        tokio::try_join!(args.inputs.reference(&jury), args.inputs.inputs(&jury, args.seed))?;
    if !inputs.has_fresh() && args.stress_runs > 0 {
        context.console.warn(
            "the problem has no generator, so no input can be found for a missed bug; add --generator PROGRAM",
        );
    }
    let bench = args.inputs.bench(&jury, &inputs, reference.as_ref()).await?;
    let outcome = mutate::mutate(&bench, &solutions, &options).await?;
    let document = args.document(&problem, options.tests.len(), outcome)?;
    context.console.end_progress();
    context.console.document(&document);
    document.show(&context.console);
    Ok(if document.proven > 0 { Status::Failed } else { Status::Passed })
}

impl Args {
    fn solutions<'a>(&self, problem: &'a Problem) -> Result<Vec<&'a Reference>> {
        let mut accepted = problem.accepted();
        if accepted.is_empty() {
            return Err(Error::at(&self.problem, "nothing to mutate: it has no accepted solution"));
        }
        let mut globs = Vec::new();
        for pattern in &self.solution {
            let glob = super::run::glob("--solution", pattern, pattern)?;
            if !accepted.iter().any(|solution| glob.is_match(&solution.source.name)) {
                let one = &accepted[0].source.name;
                let cause =
                    format!("no accepted solution matches `{pattern}`; try one such as {one}");
                return Err(Error::input(cause));
            }
            globs.push(glob);
        }
        let is_chosen = |name| globs.is_empty() || globs.iter().any(|glob| glob.is_match(name));
        accepted.retain(|solution| is_chosen(&solution.source.name));
        Ok(accepted)
    }

    fn document(
        &self,
        problem: &Problem,
        tests: usize,
        outcome: MutationReport,
    ) -> Result<Document> {
        let count = |wanted: fn(&MutantStatus) -> bool| {
            outcome.mutants.iter().filter(|mutant| wanted(&mutant.status)).count()
        };
        let killed = count(|status| matches!(status, MutantStatus::Killed { .. }));
        let proven = count(|status| matches!(status, MutantStatus::Hole { .. }));
        let survived = proven
            + count(|status| {
                matches!(status, MutantStatus::Survived | MutantStatus::PossiblyEquivalent { .. })
            });
        let counted = killed + survived;
        let entry = |(index, Hole { test, origin }): (usize, Hole)| {
            let name = format!("hole-{:02}", index + 1);
            let saved = self.out.as_deref().map(|folder| {
                judge_formats::plain::save::save(folder, &name, &test, problem.task.text)
            });
            Ok(HoleEntry { origin, input: Excerpt::of(&test.input)?, saved: saved.transpose()? })
        };
        Ok(Document {
            schema: SCHEMA,
            problem: problem.task.name.clone(),
            seed: self.seed,
            solutions: outcome.solutions,
            tests,
            possible_mutants: outcome.possible,
            counted,
            killed,
            killed_share: (counted > 0).then(|| killed as f64 / counted as f64),
            survived,
            proven,
            holes: outcome.holes.into_iter().enumerate().map(entry).collect::<Result<_>>()?,
            mutants: outcome.mutants,
        })
    }
}

impl Document {
    fn show(&self, console: &Console) {
        for mutant in &self.mutants {
            let (label, verdict) = match &mutant.status {
                MutantStatus::Survived => ("survived".to_owned(), Verdict::Tle),
                MutantStatus::PossiblyEquivalent { inputs } => (
                    format!("possibly equivalent (passed {})", text::count(*inputs, "more input")),
                    Verdict::Tle,
                ),
                MutantStatus::JudgeError { test, message } => {
                    (text::printable(format!("not counted, JE on {test}: {message}")), Verdict::Je)
                }
                _ => continue,
            };
            show_mutant(console, coloured(verdict, label), mutant);
        }
        for (index, hole) in self.holes.iter().enumerate() {
            let (number, origin) = (index + 1, text::printable(&hole.origin));
            let heading = coloured(Verdict::Wa, format_args!("Hole {number}"));
            console.line(format_args!("{heading}: this test is missing (from {origin})"));
            hole.input.show(console, "input");
            if let Some(Saved { input, answer }) = &hole.saved {
                console.line(text::printable(format!("  saved as {input} and {answer}")));
            }
            console.line("");
            for mutant in &self.mutants {
                if let MutantStatus::Hole { hole, verdict, .. } = mutant.status
                    && hole == index
                {
                    let label = format!("{} on hole {number}", coloured(verdict, verdict));
                    show_mutant(console, label, mutant);
                }
            }
        }
        self.show_totals(console);
    }

    fn show_totals(&self, console: &Console) {
        let (tried, solutions) =
            (self.mutants.len(), text::count(self.solutions.len(), "solution"));
        console.line(format_args!("Tried {tried} of the {} of {solutions}; left out {} for not compiling or changing nothing.", text::count(self.possible_mutants, "mutant"), tried - self.counted));
        let share =
            self.killed_share.map_or(String::new(), |share| format!(" ({:.1}%)", share * 100.0));
        let tests = text::count(self.tests, "test");
        let killed = format!("{tests} killed {} of {}{share}.", self.killed, self.counted);
        let survivors = text::count(self.proven, "survivor");
        let missing = text::count(self.holes.len(), "missing test");
        let holes = match self.proven {
            0 => coloured(Verdict::Ac, "No hole is proven."),
            _ => coloured(Verdict::Wa, format_args!("{survivors} proven wrong, by {missing}.")),
        };
        console.line(format_args!("{} {holes}", styled(BOLD, killed)));
        if self.holes.iter().any(|hole| hole.saved.is_none()) {
            console.line("Add --out DIR to save the missing tests.");
        }
    }
}

fn show_mutant(console: &Console, label: String, mutant: &MutantResult) {
    let MutantResult { solution, file, line, .. } = mutant;
    let in_folder = if solution.ends_with(file) { String::new() } else { format!("/{file}") };
    let place = text::printable(format!("{solution}{in_folder}:{line}"));
    console.line(format_args!("{}  {label}", styled(BOLD, place)));
    render::block(console, &mutant.summary, &mutant.diff);
    console.line("");
}
