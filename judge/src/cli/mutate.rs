//! `judge mutate`.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::args::{ProblemFlags, seconds};
use super::console::Console;
use super::render::{self, BOLD, coloured, styled};
use super::stress::{Excerpt, InputFlags};
use super::{Context, Status};
use crate::engine::Judging;
use crate::error::{Error, Result};
use crate::mutate::{self, Fate, Hole, MutantResult, Options, Outcome};
use crate::problem::{Problem, Reference};
use crate::report::SCHEMA;
use crate::stress::{self, Saved};
use crate::text;
use crate::verdict::Verdict;

const EXAMPLES: &str = "\
Examples:
  judge mutate portal
  judge mutate path/to/package --out new-tests
  judge mutate clone --solution '*.py' --max-mutants 50 --seed 2
  judge mutate portal --test 'sample/*'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A bundled name, or a package with an accepted solution
    problem: PathBuf,
    /// Save the tests that close the holes here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Mutate only the accepted solutions that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    solution: Vec<String>,
    /// Count only the tests that match as the pack; may be repeated
    #[arg(long, value_name = "GLOB")]
    test: Vec<String>,
    /// Try at most this many, picked at random
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    max_mutants: u32,
    /// Picks the mutants and the inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Inputs to try on each survivor, from tiny to full size; 0 tries none
    #[arg(long, value_name = "N", default_value_t = stress::ROUND, value_parser = clap::value_parser!(u64).range(..=1_000_000))]
    stress_runs: u64,
    /// The most time for each survivor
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
    args.out.as_deref().map(stress::prepare_folder).transpose()?;

    let judging = Judging::new(&engine, &problem);
    let (reference, inputs) =
        tokio::try_join!(args.inputs.reference(&judging), args.inputs.inputs(&judging, args.seed))?;
    if !inputs.has_fresh() && args.stress_runs > 0 {
        context.console.warn(
            "the problem has no generator, so no hole can be proven; add --generator PROGRAM",
        );
    }
    let bench = args.inputs.bench(&judging, &inputs, reference.as_ref()).await?;
    let outcome = mutate::mutate(&bench, &solutions, &options).await?;
    let document = args.document(&problem, options.tests.len(), outcome)?;
    context.console.end_progress();
    context.console.document(&document);
    document.show(&context.console);
    Ok(if document.proven > 0 { Status::Failed } else { Status::Passed })
}

impl Args {
    fn solutions<'a>(&self, problem: &'a Problem) -> Result<Vec<&'a Reference>> {
        let accepted = problem.accepted();
        if accepted.is_empty() {
            return Err(Error::at(&self.problem, "nothing to mutate: it has no accepted solution"));
        }
        let mut chosen = vec![self.solution.is_empty(); accepted.len()];
        for pattern in &self.solution {
            let glob = globset::Glob::new(&format!("**/{pattern}"));
            let glob = glob
                .map_err(|error| Error::input(format!("--solution {pattern}: {}", error.kind())))?
                .compile_matcher();
            let matches: Vec<_> = (0..accepted.len())
                .filter(|&index| glob.is_match(&accepted[index].source.name))
                .collect();
            if matches.is_empty() {
                return Err(Error::input(format!(
                    "no accepted solution matches `{pattern}`; one is {}",
                    accepted[0].source.name
                )));
            }
            matches.into_iter().for_each(|index| chosen[index] = true);
        }
        Ok(accepted
            .into_iter()
            .zip(chosen)
            .filter(|(_, chosen)| *chosen)
            .map(|(solution, _)| solution)
            .collect())
    }

    fn document(&self, problem: &Problem, tests: usize, outcome: Outcome) -> Result<Document> {
        let count = |wanted: fn(&Fate) -> bool| {
            outcome.mutants.iter().filter(|mutant| wanted(&mutant.fate)).count()
        };
        let killed = count(|fate| matches!(fate, Fate::Killed { .. }));
        let proven = count(|fate| matches!(fate, Fate::Hole { .. }));
        let survived =
            proven + count(|fate| matches!(fate, Fate::Survived | Fate::PossiblyEquivalent { .. }));
        let counted = killed + survived;
        let entry = |(index, Hole { test, origin }): (usize, Hole)| {
            let saved = self
                .out
                .as_deref()
                .map(|folder| stress::save(folder, &format!("hole-{:02}", index + 1), &test));
            Ok(HoleEntry { origin, input: Excerpt::of(&test.input)?, saved: saved.transpose()? })
        };
        Ok(Document {
            schema: SCHEMA,
            problem: problem.name.clone(),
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
            let (label, verdict) = match &mutant.fate {
                Fate::Survived => ("survived".to_owned(), Verdict::Tle),
                Fate::PossiblyEquivalent { inputs } => (
                    format!("possibly equivalent (passed {})", text::count(*inputs, "more input")),
                    Verdict::Tle,
                ),
                Fate::JudgeError { test, message } => {
                    (text::printable(format!("not counted, JE on {test}: {message}")), Verdict::Je)
                }
                _ => continue,
            };
            show_mutant(console, coloured(verdict, label), mutant);
        }
        for (index, hole) in self.holes.iter().enumerate() {
            console.line(format_args!(
                "{}: this test is missing (from {})",
                coloured(Verdict::Wa, format_args!("Hole {}", index + 1)),
                text::printable(&hole.origin)
            ));
            hole.input.show(console, "input");
            if let Some(saved) = &hole.saved {
                console.line(text::printable(format!(
                    "  saved as {} and {}",
                    saved.input, saved.answer
                )));
            }
            console.line("");
            for mutant in &self.mutants {
                match mutant.fate {
                    Fate::Hole { hole, verdict, .. } if hole == index => show_mutant(
                        console,
                        format!("{} on hole {}", coloured(verdict, verdict), index + 1),
                        mutant,
                    ),
                    _ => {}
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
        let killed = format!(
            "{} killed {} of {}{share}.",
            text::count(self.tests, "test"),
            self.killed,
            self.counted
        );
        let holes = match self.proven {
            0 => coloured(Verdict::Ac, "No hole is proven."),
            proven => coloured(
                Verdict::Wa,
                format_args!(
                    "{} proven wrong, by {}.",
                    text::count(proven, "survivor"),
                    text::count(self.holes.len(), "missing test")
                ),
            ),
        };
        console.line(format_args!("{} {holes}", styled(BOLD, killed)));
        if self.holes.iter().any(|hole| hole.saved.is_none()) {
            console.line("Add --out DIR to save the missing tests.");
        }
    }
}

fn show_mutant(console: &Console, label: String, mutant: &MutantResult) {
    let in_folder = if mutant.solution.ends_with(&mutant.file) {
        String::new()
    } else {
        format!("/{}", mutant.file)
    };
    let place = text::printable(format!("{}{in_folder}:{}", mutant.solution, mutant.line));
    console.line(format_args!("{}  {label}", styled(BOLD, place)));
    render::block(console, &mutant.summary, &mutant.diff);
    console.line("");
}
