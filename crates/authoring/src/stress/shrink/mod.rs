//! Shrinks a failing input: first the generator's sizes, then its choices, then the text.

mod passes;
#[cfg(test)]
mod tests;
mod text;
mod trials;

use std::iter;
use std::time::{Duration, Instant};

use judge_engine::Program;
use judge_model::{Result, Verdict};
use serde::Serialize;
use text::{Oracle, TextShrinker};
use trials::{Step, Trials};

use super::bench::{Bench, Failure};
use super::inputs::text_within;

const MAX_TEXT_BYTES: u64 = 16 << 20;
/// An input this small that times out has sent the solution into an endless loop, as a rule.
const LOOP_BYTES: u64 = 4 << 10;
const LOOP_TIME: Duration = Duration::from_millis(100);

pub struct Shrunk {
    pub failure: Failure,
    pub attempts: u64,
    pub stop: Stop,
    /// The input was edited as text, and no validator has seen it.
    pub may_be_illegal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// No edit that was tried still fails.
    Minimal,
    OutOfTime,
    /// Shrinking was turned off, or nothing could say what a smaller input's answer is.
    NotShrunk,
}

/// The result always failed with the same verdict, under the problem's own limits.
/// `edit_text` allows inputs that no generator made.
pub async fn shrink(
    bench: &Bench<'_>,
    solution: &Program,
    found: Failure,
    time: Duration,
    edit_text: bool,
) -> Result<Shrunk> {
    let deadline = Instant::now() + time;
    let limit = bench.jury.session.task.limits.time;
    let is_late = found.result.verdict == Verdict::Tle;
    let may_loop = is_late && found.case.test.input.size()? <= LOOP_BYTES && limit > 2 * LOOP_TIME;
    let mut trials = Trials::new(bench, solution, found.clone(), deadline);
    let mut settled = false;
    if may_loop {
        // Each failing attempt costs the whole limit, so guess with a short one and check afterwards.
        trials.set_time_limit(LOOP_TIME.max(limit / 20), deadline - time / 2);
        reduce(&mut trials, edit_text).await?;
        let finished = !trials.is_late();
        settled = trials.confirm(deadline).await && finished;
    }
    if !settled {
        // With a margin, or the result would be a coin toss at the very limit.
        trials.set_time_limit(if is_late { limit.mul_f64(1.25) } else { limit }, deadline);
        reduce(&mut trials, edit_text).await?;
    }
    let stop = if settled || !trials.is_late() { Stop::Minimal } else { Stop::OutOfTime };
    let Trials { sure: Step { mut failure, mut edited }, attempts, .. } = trials;
    if failure.case.test.input.size()? > found.case.test.input.size()? {
        (failure, edited) = (found, false);
    }
    Ok(Shrunk { failure, attempts, stop, may_be_illegal: edited && !bench.is_validated })
}

async fn reduce(trials: &mut Trials<'_>, edit_text: bool) -> Result<()> {
    let (bench, deadline) = (trials.bench, trials.deadline);
    if !trials.best().edited {
        // Luck with another seed must leave time for the methodical steps.
        trials.deadline =
            deadline - deadline.saturating_duration_since(Instant::now()).mul_f64(0.7);
        while trials.regenerate().await {}
        trials.deadline = deadline;
        if let Some(mut shrinker) = bench.inputs.choices(&trials.best().failure.case.recipe) {
            while let Some(candidate) = shrinker.candidate().filter(|_| !trials.is_late()) {
                shrinker.report(trials.first_failing(iter::once((0, candidate))).await.is_some());
            }
        }
    }
    if let Some(text) = text_within(&trials.best().failure.case.test.input, MAX_TEXT_BYTES)
        .filter(|_| edit_text && !trials.is_late())
    {
        let samples = bench.inputs.samples().await;
        TextShrinker::new(trials, text, &samples, bench.is_validated, deadline).run().await;
    }
    trials.error.take().map_or(Ok(()), Err)
}
