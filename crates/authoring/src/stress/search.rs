//! Tries inputs on all cores until one fails. Results are taken in the order of the
//! runs, so the number of cores never changes which input is found.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use judge_engine::{Dialogue, Program};
use judge_model::{Digest, Error, Key, Result, Test, Verdict, lock, text};
use serde::Serialize;

use super::bench::{Bench, Failure, LegalTest};
use super::inputs::{Recipe, Unusable};

/// So many equal inputs in a row are no coincidence.
const SAME_RUNS: u64 = 48;
/// After so many repeats in a row, a search for a number of runs takes the generator to be exhausted.
const MOST_REPEATS: u64 = 200;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    /// The inputs that were tried. One that came up again is not counted again.
    pub runs: u64,
    pub repeated_inputs: u64,
    /// Those on which the solution was judged.
    pub distinct_inputs: u64,
    /// Those that could not be made, were invalid or had no answer.
    pub skipped_inputs: u64,
    pub largest_input_bytes: u64,
    pub search_seconds: f64,
    pub runs_per_second: f64,
}

impl Tally {
    /// How many inputs were made.
    fn attempts(&self) -> u64 {
        self.runs + self.repeated_inputs
    }
}

enum Trial {
    Passed { recipe: Recipe, input: Digest, bytes: u64 },
    Failed(Box<Failure>),
    Unusable(Recipe, Unusable),
}

/// Gives up after that many runs or that much time.
pub async fn search(
    bench: &Bench<'_>,
    solution: &Program,
    runs: Option<u64>,
    time: Option<Duration>,
) -> Result<(Tally, Option<Failure>)> {
    let engine = &bench.jury.session.engine;
    let (started, passed) = (Instant::now(), Mutex::default());
    let start_at = |first| {
        let recipes = (first..).map_while(|run| bench.inputs.recipe(run));
        stream::iter(recipes)
            .map(|recipe| try_one(bench, solution, recipe, &passed))
            .buffered(2 * engine.jobs())
    };
    let mut trials = start_at(0);
    let (mut tally, mut found) = (Tally::default(), None);
    let mut first_passed = None;
    let mut repeats_in_a_row = 0;
    let mut is_seeding_checked = false;
    // The run under way when the time is up gets to finish: it may be the timeout that is sought.
    while found.is_none()
        && let Some(trial) = trials.next().await
    {
        let trial = trial?;
        let follows_repeats = repeats_in_a_row > 0;
        if matches!(&trial, Trial::Passed { input, .. } if !lock(&passed).insert(*input)) {
            tally.repeated_inputs += 1;
            repeats_in_a_row += 1;
        } else {
            tally.runs += 1;
            repeats_in_a_row = 0;
        }
        match trial {
            Trial::Passed { .. } if repeats_in_a_row > 0 => {}
            Trial::Passed { recipe, input, bytes } => {
                tally.distinct_inputs += 1;
                tally.largest_input_bytes = tally.largest_input_bytes.max(bytes);
                first_passed.get_or_insert((recipe, input));
            }
            Trial::Failed(failure) => {
                tally.distinct_inputs += 1;
                found = Some(*failure);
            }
            Trial::Unusable(recipe, unusable) => {
                if bench.back_off(&recipe, &unusable) {
                    // The runs under way are larger still.
                    trials = start_at(tally.attempts());
                } else {
                    bench.excuse(&recipe, unusable)?;
                }
                tally.skipped_inputs += 1;
            }
        }
        // Equal inputs and then a new one are what a seed from the clock gives, so say so early.
        if follows_repeats
            && repeats_in_a_row == 0
            && !is_seeding_checked
            && bench.inputs.is_users
            && let Some((recipe, input)) = &first_passed
        {
            // This frees the slots of the runs under way.
            trials = start_at(tally.attempts());
            check_seeding(bench, recipe, *input).await?;
            is_seeding_checked = true;
        }
        tally.search_seconds = started.elapsed().as_secs_f64();
        tally.runs_per_second = tally.runs as f64 / tally.search_seconds.max(1e-6);
        let done = text::count(tally.runs as usize, "run");
        let label = format!("{done}, {:.0} a second", tally.runs_per_second);
        engine.progress(&label, tally.runs, runs.unwrap_or(0));
        let is_late = time.is_some_and(|time| started.elapsed() >= time);
        let is_constant =
            bench.inputs.is_users && tally.distinct_inputs == 1 && tally.attempts() == SAME_RUNS;
        let is_exhausted = time.is_none() && repeats_in_a_row == MOST_REPEATS;
        if is_late || is_constant || is_exhausted || runs == Some(tally.runs) {
            break;
        }
    }
    // The runs still under way hold slots, which nobody would give back.
    drop(trials);
    match &found {
        Some(Failure { case: LegalTest { test, recipe }, .. }) => {
            check_seeding(bench, recipe, input_digest(bench, test)?).await?;
        }
        None => {
            check_variety(bench, &tally, runs)?;
            // By now a generator that seeds itself from the clock has moved on from its first input.
            if let Some((recipe, input)) = first_passed {
                check_seeding(bench, &recipe, input).await?;
            }
            warn_of_untried(bench, &tally);
        }
    }
    Ok((tally, found))
}

/// Warns if the user's generator makes another input from the same recipe.
async fn check_seeding(bench: &Bench<'_>, recipe: &Recipe, input: Digest) -> Result<()> {
    if bench.inputs.is_users
        && let Ok(again) = bench.inputs.make(recipe).await?
        && input_digest(bench, &again)? != input
    {
        bench.jury.session.engine.warn(
            "the generator prints different inputs for the same seed, so this search cannot be repeated, and a seed from \
             the clock gives many equal inputs; seed it from its first argument, or from {seed}",
        );
    }
    Ok(())
}

fn input_digest(bench: &Bench<'_>, test: &Test) -> Result<Digest> {
    let input = bench.jury.session.engine.store().digest(&test.input)?;
    Ok(Key::new("input").add(input).add_value(&test.settings.args).finish())
}

fn warn_of_untried(bench: &Bench<'_>, tally: &Tally) {
    let untried = bench.inputs.tests_left(tally.attempts());
    if untried > 0 {
        let warning = format!(
            "the search ended before {untried} of the problem's own tests; `judge run` tries them all"
        );
        bench.jury.session.engine.warn(&warning);
    }
}

/// A search that tried next to nothing must not pass for one that found nothing.
fn check_variety(bench: &Bench<'_>, tally: &Tally, runs: Option<u64>) -> Result<()> {
    // Whoever asks for only a few runs may be trying a generator of one input.
    let wanted = runs.unwrap_or(u64::MAX).min(tally.attempts());
    match tally.distinct_inputs {
        0 => Err(Error::judge(format!(
            "none of the {} could be used",
            text::count(tally.runs as usize, "input")
        ))),
        1 if bench.inputs.is_users && wanted >= SAME_RUNS / 6 => Err(Error::input(format!(
            "the generator printed the same input {} times, so it ignores its seed; it must seed itself from its first argument, or from {{seed}}",
            tally.attempts()
        ))),
        _ => Ok(()),
    }
}

async fn try_one(
    bench: &Bench<'_>,
    solution: &Program,
    recipe: Recipe,
    passed: &Mutex<HashSet<Digest>>,
) -> Result<Trial> {
    let mut test = match bench.inputs.make(&recipe).await? {
        Ok(test) => test,
        Err(unusable) => return Ok(Trial::Unusable(recipe, unusable)),
    };
    let input = input_digest(bench, &test)?;
    let pass = Trial::Passed { recipe: recipe.clone(), input, bytes: test.input.size()? };
    if lock(passed).contains(&input) {
        return Ok(pass);
    }
    let is_fresh = !matches!(recipe, Recipe::Test(_));
    if is_fresh {
        test = match bench.complete(test).await? {
            Ok(test) => test,
            Err(unusable) => return Ok(Trial::Unusable(recipe, unusable)),
        };
    }
    let result = bench.jury.session.test(solution, &test, Dialogue::Never).await;
    if result.verdict == Verdict::Ac {
        return Ok(pass);
    }
    if is_fresh && let Err(unusable) = bench.vouch(&test).await {
        return Ok(Trial::Unusable(recipe, unusable));
    }
    if result.verdict == Verdict::Je {
        let origin = bench.inputs.describe(&recipe);
        return Err(Error::judge(format!("on the input from {origin}: {}", result.message)));
    }
    Ok(Trial::Failed(Box::new(Failure { case: LegalTest { test, recipe }, result })))
}
