//! Derives the time limit of a package that states none, from its own solutions.

use std::time::Duration;

use tokio::sync::Notify;

use crate::digest::{Digest, Key};
use crate::engine::{BuildError, Engine, Event, Judging, Plan, Program};
use crate::error::Result;
use crate::problem::expectation::TimeBound;
use crate::problem::{Problem, Reference, Timing};
use crate::report::TestResult;
use crate::verdict::Verdict;

const CACHE_KIND: &str = "timings";
/// A solution that needs longer than this is taken to be misfiled.
const GENEROUS: Duration = Duration::from_secs(30);

/// The least multiple of the resolution that leaves the slowest solution its margin.
pub(super) async fn derive(engine: &Engine, problem: &Problem) -> Result<Duration> {
    let mut judging = Judging::new(engine, problem);
    judging.limits.time = GENEROUS;
    let test_keys: Vec<_> =
        problem.tests.iter().map(|test| judging.test_key(test)).collect::<Result<_>>()?;
    let mut slowest = None;
    for solution in &problem.solutions {
        let tests = bounding_tests(solution, problem.tests.len());
        if !tests.is_empty() {
            let measured = slowest_ms(&judging, solution, tests, &test_keys).await?;
            slowest = [slowest, measured].into_iter().flatten().reduce(f64::max);
        }
    }
    let Some(slowest) = slowest else {
        let limit = problem.limits.time;
        let warning = format!(
            "{} states no time limit, and none of its solutions can set one here; using {limit:?}",
            problem.name
        );
        engine.emit(Event::Warning(&warning));
        return Ok(limit);
    };
    Ok(with_margin(slowest, problem.timing))
}

fn with_margin(slowest_ms: f64, timing: Timing) -> Duration {
    let steps = slowest_ms / 1000.0 * timing.ac_to_time_limit / timing.resolution.as_secs_f64();
    timing.resolution * (steps.ceil() as u32).max(1)
}

/// The tests on which the solution must fit in the limit.
fn bounding_tests(solution: &Reference, total: usize) -> Vec<usize> {
    let rules = solution.rules.iter().filter(|rule| rule.time_bound == Some(TimeBound::Lower));
    let mut tests: Vec<_> =
        rules.flat_map(|rule| rule.tests.clone().unwrap_or_else(|| (0..total).collect())).collect();
    tests.sort_unstable();
    tests.dedup();
    tests
}

/// `None` if the solution cannot be built here, or does not end.
async fn slowest_ms(
    judging: &Judging<'_>,
    solution: &Reference,
    tests: Vec<usize>,
    test_keys: &[Digest],
) -> Result<Option<f64>> {
    let (engine, source) = (judging.engine, &solution.source);
    let program = match judging.build(source).await {
        Ok(program) => program,
        Err(BuildError::Failed(error)) => return Err(error),
        Err(_) => return Ok(None),
    };
    let mut key = Key::new(CACHE_KIND);
    tests.iter().fold(key.add(program.digest), |key, &index| key.add(test_keys[index]));
    if let Some(known) = engine.cache().read(CACHE_KIND, key.finish()) {
        return Ok(known);
    }
    let results = run_until_too_slow(judging, &program, tests).await;
    let slowest = results.iter().map(|result| result.cpu_ms).reduce(f64::max);
    let slowest = slowest.filter(|_| !results.iter().any(is_too_slow));
    if results.iter().all(|result| !result.unsure) {
        engine.cache().write(CACHE_KIND, key.finish(), &slowest);
    }
    Ok(slowest)
}

/// All results, or none if a test is too slow: each further one might take as long.
async fn run_until_too_slow(
    judging: &Judging<'_>,
    program: &Program,
    tests: Vec<usize>,
) -> Vec<TestResult> {
    let label = &format!("timing {} for the time limit", program.name);
    let (total, mut done) = (tests.len() as u64, 0);
    let too_slow = Notify::new();
    let plan = Plan { tests: Some(tests), all: true, reuse: true, ..Plan::default() };
    let on_result = |result: &TestResult| {
        done += 1;
        judging.engine.emit(Event::Progress { label, done, total });
        if is_too_slow(result) {
            too_slow.notify_one();
        }
    };
    tokio::select! {
        results = judging.tests(program, &plan, on_result) => results.into_iter().map(|(_, result)| result).collect(),
        () = too_slow.notified() => Vec::new(),
    }
}

fn is_too_slow(result: &TestResult) -> bool {
    result.verdict == Verdict::Tle && !result.unsure
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_least_multiple_with_the_margin() {
        let timing = Timing { resolution: Duration::from_millis(500), ..Timing::default() };
        let limits = [0.0, 250.0, 251.0, 1400.0].map(|ms| with_margin(ms, timing).as_millis());
        assert_eq!(limits, [500, 500, 1000, 3000]);
    }
}
