//! Derives the time limit of a package that states none, from its own solutions.

use std::time::Duration;

use judge_engine::{BuildError, Engine, Plan, Session};
use judge_model::{Result, TestResult, Verdict};
use tokio::sync::Notify;

use crate::problem::expectation::TimeBound;
use crate::problem::{Problem, Reference, TimedRun, Timing};

/// A solution that needs longer than this is taken to be misfiled.
const GENEROUS: Duration = Duration::from_secs(30);

/// Sets the least multiple of the resolution that leaves the slowest solution its margin.
pub(crate) async fn derive(engine: &Engine, problem: &mut Problem) -> Result<()> {
    let session = Session::new(engine, problem.task.clone()).with_time_limit(GENEROUS);
    let mut slowest = None;
    for solution in &problem.solutions {
        let tests = bounding_tests(solution, problem.task.tests.len());
        if !tests.is_empty() {
            let measured = slowest_run(&session, solution, tests).await?;
            slowest = [slowest, measured].into_iter().flatten().max_by(by_time);
        }
    }
    let Some(slowest) = slowest else {
        let limit = problem.task.limits.time;
        let warning = format!(
            "{} states no time limit, and none of its solutions can set one here; using {limit:?}",
            problem.task.name
        );
        engine.warn(&warning);
        return Ok(());
    };
    problem.task.limits.time = with_margin(slowest.cpu_ms, problem.timing);
    problem.time_limit_set_by = Some(slowest);
    Ok(())
}

fn by_time(one: &TimedRun, other: &TimedRun) -> std::cmp::Ordering {
    one.cpu_ms.total_cmp(&other.cpu_ms)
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
async fn slowest_run(
    session: &Session,
    solution: &Reference,
    tests: Vec<usize>,
) -> Result<Option<TimedRun>> {
    let program = match session.build(&solution.source).await {
        Ok(program) => program,
        Err(BuildError::Failed(error)) => return Err(error),
        Err(_) => return Ok(None),
    };
    let label = &format!("timing {} for the time limit", program.name);
    let (total, mut done, too_slow) = (tests.len() as u64, 0, Notify::new());
    let plan = Plan { tests: Some(tests), all: true, reuse: true, ..Plan::default() };
    let show = |_, result: &TestResult| {
        done += 1;
        session.engine.progress(label, done, total);
        if is_too_slow(result) {
            too_slow.notify_one();
        }
    };
    // Each further test might take as long.
    let results = tokio::select! {
        results = session.tests(&program, &plan, show) => results,
        () = too_slow.notified() => Vec::new(),
    };
    let runs = results.iter().map(|(_, result)| TimedRun {
        solution: solution.source.name.clone(),
        test: result.name.clone(),
        cpu_ms: result.cpu_ms,
    });
    let slowest = runs.max_by(by_time);
    Ok(slowest.filter(|_| !results.iter().any(|(_, result)| is_too_slow(result))))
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
