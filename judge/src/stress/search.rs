//! Tries inputs on all cores until one fails. Results are taken in the order of the
//! runs, so the number of cores never changes which input is found.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};

use super::bench::{Bench, Case, Failure, Unusable};
use super::inputs::Recipe;
use crate::digest::{Digest, Key};
use crate::engine::{Dialogue, Event, Program};
use crate::error::{Error, Result};
use crate::verdict::Verdict;
use crate::{lock, text};

/// So many equal inputs in a row are no coincidence.
const SAME_RUNS: u64 = 48;

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub runs: Option<u64>,
    pub time: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub runs: u64,
    /// Distinct inputs on which the solution was judged.
    pub judged: u64,
    /// Inputs that could not be made, were invalid or had no answer.
    pub skipped: u64,
    pub largest_bytes: u64,
    pub elapsed: Duration,
}

impl Tally {
    pub fn rate(&self) -> f64 {
        self.runs as f64 / self.elapsed.as_secs_f64().max(1e-6)
    }
}

enum Trial {
    Passed { input: Digest, bytes: u64 },
    Failed(Box<Failure>),
    Unusable(Recipe, Unusable),
}

pub(crate) async fn search(
    bench: &Bench<'_>,
    solution: &Program,
    budget: Budget,
) -> Result<(Tally, Option<Failure>)> {
    let engine = bench.judging.engine;
    let (started, passed) = (Instant::now(), Mutex::default());
    let start_at = |first| {
        let recipes =
            (first..budget.runs.unwrap_or(u64::MAX)).map_while(|run| bench.inputs.recipe(run));
        stream::iter(recipes)
            .map(|recipe| try_one(bench, solution, recipe, &passed))
            .buffered(2 * engine.jobs())
    };
    let mut trials = start_at(0);
    let (mut tally, mut found) = (Tally::default(), None);
    // The run under way when the time is up gets to finish: it may be the timeout that is sought.
    while found.is_none()
        && let Some(trial) = trials.next().await
    {
        tally.runs += 1;
        match trial? {
            Trial::Passed { input, bytes } => {
                tally.judged += u64::from(lock(&passed).insert(input));
                tally.largest_bytes = tally.largest_bytes.max(bytes);
            }
            Trial::Failed(failure) => (tally.judged, found) = (tally.judged + 1, Some(*failure)),
            Trial::Unusable(recipe, unusable) => {
                if bench.back_off(&recipe, &unusable) {
                    // The runs under way are larger still.
                    trials = start_at(tally.runs);
                } else {
                    bench.excuse(&recipe, unusable)?;
                }
                tally.skipped += 1;
            }
        }
        tally.elapsed = started.elapsed();
        let label =
            format!("{}, {:.0} a second", text::count(tally.runs as usize, "run"), tally.rate());
        engine.emit(Event::Progress {
            label: &label,
            done: tally.runs,
            total: budget.runs.unwrap_or(0),
        });
        let is_late = budget.time.is_some_and(|time| tally.elapsed >= time);
        if is_late || bench.inputs.is_users && tally.judged == 1 && tally.runs == SAME_RUNS {
            break;
        }
    }
    // The runs still under way hold slots, which nobody would give back.
    drop(trials);
    tally.elapsed = started.elapsed();
    match &found {
        Some(failure) => check_seeding(bench, &failure.case).await?,
        None => {
            check_variety(bench, &tally)?;
            warn_of_untried(bench, &tally);
        }
    }
    Ok((tally, found))
}

async fn check_seeding(bench: &Bench<'_>, case: &Case) -> Result<()> {
    let engine = bench.judging.engine;
    if bench.inputs.is_users
        && let Ok(again) = bench.inputs.make(&case.recipe).await?
        && engine.digest(&again.input)? != engine.digest(&case.test.input)?
    {
        engine.emit(Event::Warning(
            "the generator does not follow its seed, so --seed cannot repeat this search",
        ));
    }
    Ok(())
}

fn warn_of_untried(bench: &Bench<'_>, tally: &Tally) {
    let untried = bench.inputs.tests_left(tally.runs);
    if untried > 0 {
        let warning = format!(
            "the search ended before {untried} of the problem's own tests; `judge run` tries them all"
        );
        bench.judging.engine.emit(Event::Warning(&warning));
    }
}

/// A search that tried next to nothing must not pass for one that found nothing.
fn check_variety(bench: &Bench<'_>, tally: &Tally) -> Result<()> {
    match tally.judged {
        0 => Err(Error::judge(format!(
            "none of the {} could be used",
            text::count(tally.runs as usize, "input")
        ))),
        1 if bench.inputs.is_users && tally.runs >= SAME_RUNS / 6 => Err(Error::input(format!(
            "the generator printed the same input {} times; it must seed itself from its first argument, or from {{seed}}",
            tally.runs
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
        Err(cause) => return Ok(Trial::Unusable(recipe, Unusable::Generator(cause))),
    };
    let input = Key::new("input")
        .add(bench.judging.engine.digest(&test.input)?)
        .add_debug(&test.settings.args)
        .finish();
    let pass = Trial::Passed { input, bytes: test.input.size()? };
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
    let result = bench.judging.test(solution, &test, Dialogue::Never).await;
    if result.verdict == Verdict::Ac {
        return Ok(pass);
    }
    if is_fresh && let Err(unusable) = bench.vouch(&test).await {
        return Ok(Trial::Unusable(recipe, unusable));
    }
    if result.verdict == Verdict::Je {
        return Err(Error::judge(format!(
            "on the input from {}: {}",
            bench.inputs.describe(&recipe),
            result.message
        )));
    }
    Ok(Trial::Failed(Box::new(Failure { case: Case { test, recipe }, result })))
}
