//! Finds the runs that bound the time limit, and warns where it is too close to one.

use std::cmp::Reverse;

use judge_engine::{Dialogue, Memo, Program};
use judge_formats::problem::expectation::{Rule, TimeBound};
use judge_formats::problem::{Format, TimedRun};
use judge_model::{Key, Result, Verdict, text};
use serde::Serialize;

use super::rules::{Breach, Clause};
use super::trial::{SlowRun, Trial};
use super::{Audit, Finding, Kind, rules};

/// A slow solution is given this many times what it should need, to show how wide the gap is.
const REACH: f64 = 2.0;

#[derive(Serialize)]
pub struct TimeBounds {
    /// The longest run that must fit in the limit.
    pub lower: Option<TimedRun>,
    /// The longest run of the fastest solution that must not.
    pub upper: Option<SlowRun>,
    pub ac_to_time_limit: f64,
    pub time_limit_to_tle: f64,
    /// The ends of the range of limits that keep both margins.
    pub least_ms: Option<f64>,
    pub most_ms: Option<f64>,
    /// The same range in steps of the package's resolution, where one lies in it.
    pub suggested_ms: Option<(f64, Option<f64>)>,
    /// What would make a derived limit the same on every machine.
    pub pin: Option<Pin>,
}

#[derive(Serialize)]
pub struct Pin {
    pub file: &'static str,
    pub line: String,
}

impl TimeBounds {
    pub(super) fn of(audit: &Audit<'_>, trials: &[Trial<'_>]) -> Self {
        let (problem, timing) = (audit.problem, audit.problem.timing);
        let trials = trials.iter().filter(|trial| trial.is_as_expected());
        let must_fit = trials.clone().filter_map(|trial| slowest_that_must_fit(audit, trial));
        let measured = must_fit.max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms));
        let lower = problem.time_limit_set_by.clone().or(measured);
        let slow = trials.filter_map(|trial| trial.slow_run.clone());
        let upper = slow.min_by(|a, b| a.run.cpu_ms.total_cmp(&b.run.cpu_ms));
        let seconds = problem.task.limits.time.as_secs_f64();
        let least_ms = lower.as_ref().map(|run| (run.cpu_ms * timing.ac_to_time_limit).ceil());
        let most_ms = upper.as_ref().map(|it| (it.run.cpu_ms / timing.time_limit_to_tle).floor());
        let step_ms = timing.resolution.as_secs_f64() * 1000.0;
        Self {
            suggested_ms: least_ms.and_then(|least| in_steps(least, most_ms, step_ms)),
            least_ms,
            most_ms,
            lower,
            upper,
            ac_to_time_limit: timing.ac_to_time_limit,
            time_limit_to_tle: timing.time_limit_to_tle,
            pin: timing.derived.then(|| match problem.format {
                Format::IcpcLegacy => Pin { file: ".timelimit", line: seconds.to_string() },
                _ => Pin { file: "problem.yaml", line: format!("time_limit: {seconds}") },
            }),
        }
    }
}

/// The range in whole steps, or else as it is; `None` if it is empty.
fn in_steps(least: f64, most: Option<f64>, step: f64) -> Option<(f64, Option<f64>)> {
    let stepped =
        ((least / step).ceil().max(1.0) * step, most.map(|it| (it / step).floor() * step));
    [stepped, (least, most)].into_iter().find(|(least, most)| most.is_none_or(|it| *least <= it))
}

pub(super) fn check(audit: &Audit<'_>, trial: &Trial<'_>) {
    if !trial.is_as_expected() {
        return;
    }
    let (timing, limit_ms) =
        (audit.problem.timing, audit.problem.task.limits.time.as_secs_f64() * 1000.0);
    let limit = text::millis(limit_ms);
    let warn = |kind, run: &TimedRun, takes: &str, should: String| {
        let predicate = format!("{takes} {} on {}; {should}", text::millis(run.cpu_ms), run.test);
        audit.found(Finding::that(kind, trial.name(), predicate).on(&run.test));
    };
    let margin = timing.ac_to_time_limit;
    // A derived limit has this margin by construction, and a second measurement only adds noise.
    let is_close = |run: &TimedRun| !timing.derived && run.cpu_ms * margin > limit_ms;
    if let Some(run) = slowest_that_must_fit(audit, trial).filter(is_close) {
        let should = format!("the time limit of {limit} should be at least {margin} times that");
        warn(Kind::TimeLimitTight, &run, "takes", should);
    }
    let margin = timing.time_limit_to_tle;
    let is_close = |slow: &&SlowRun| !slow.at_least && slow.run.cpu_ms < limit_ms * margin;
    if let Some(slow) = trial.slow_run.as_ref().filter(is_close) {
        let should = format!("it should take {margin} times the time limit of {limit}");
        warn(Kind::TimeLimitLoose, &slow.run, "takes at most", should);
    }
}

/// A slow partial solution may pass under a limit derived on this machine, and not under its authors'.
pub(super) fn saved_by_derived_limit(audit: &Audit<'_>, trial: &Trial<'_>) -> Option<Finding> {
    /// Below this share of the limit, time is not what was meant to stop it.
    const SLOW: f64 = 0.2;
    let problem = audit.problem;
    let (test, cell) = trial.runs().max_by(|a, b| a.1.cpu_ms.total_cmp(&b.1.cpu_ms))?;
    let (ms, limit_ms) = (f64::from(cell.cpu_ms), problem.task.limits.time.as_secs_f64() * 1000.0);
    let is_saved = problem.timing.derived
        && matches!(trial.breaches[..], [Breach { clause: Clause::NotBest, .. }])
        && trial.runs().all(|(_, cell)| cell.verdict == Verdict::Ac)
        && ms > SLOW * limit_ms;
    let predicate = format!(
        "is marked as partial but gets the best score, taking {} of the derived limit of {}; state a time limit",
        text::millis(ms),
        text::millis(limit_ms)
    );
    is_saved.then(|| {
        Finding::that(Kind::TimeLimitLoose, trial.name(), predicate)
            .on(&problem.task.tests[test].name)
    })
}

fn bounding<'a>(trial: &Trial<'a>, bound: TimeBound) -> impl Iterator<Item = &'a Rule> + use<'a> {
    let rules = trial.reference.rules.iter();
    rules.filter(move |rule| rule.time_bound == Some(bound))
}

fn timed(audit: &Audit<'_>, trial: &Trial<'_>, test: usize, cpu_ms: f64) -> TimedRun {
    let (solution, test) = (trial.name().to_owned(), audit.problem.task.tests[test].name.clone());
    TimedRun { solution, test, cpu_ms: (cpu_ms * 1000.0).round() / 1000.0 }
}

fn slowest_that_must_fit(audit: &Audit<'_>, trial: &Trial<'_>) -> Option<TimedRun> {
    let must_fit = |test| bounding(trial, TimeBound::Lower).any(|rule| rules::covers(rule, test));
    let runs = trial.runs().filter(|(test, _)| must_fit(*test));
    let (test, cell) = runs.max_by(|a, b| a.1.cpu_ms.total_cmp(&b.1.cpu_ms))?;
    Some(timed(audit, trial, test, cell.cpu_ms.into()))
}

/// Runs a solution that must be too slow with a longer limit, until a test shows that it is so by
/// the margin. Of several rules, the one whose tests take it least long counts.
pub(super) async fn slow_run(
    audit: &Audit<'_>,
    memo: &Memo,
    trial: &Trial<'_>,
    program: &Program,
) -> Result<Option<SlowRun>> {
    let problem = audit.problem;
    if !trial.is_as_expected() {
        return Ok(None);
    }
    let enough =
        problem.task.limits.time.mul_f64(problem.timing.time_limit_to_tle.clamp(1.0, 100.0));
    let enough_ms = enough.as_secs_f64() * 1000.0;
    let patient = audit.jury.session.with_time_limit(enough.mul_f64(REACH));
    let mut by_rule = Vec::new();
    'rules: for rule in bounding(trial, TimeBound::Upper) {
        let (candidates, mut slowest) = (likeliest_slow(audit, trial, rule), None::<SlowRun>);
        for &index in &candidates {
            let test = &problem.task.tests[index];
            let key =
                Key::new("slow run").add(program.digest).add(patient.test_key(test)?).finish();
            let work = async || {
                let result = patient.test(program, test, Dialogue::Never).await;
                Ok((result.verdict, result.cpu_ms))
            };
            let (verdict, ms) = memo.recall_if(key, work, |run| run.0 != Verdict::Je).await?;
            let (ms, at_least) = match verdict {
                Verdict::Ile | Verdict::Je => continue 'rules,
                Verdict::Tle => (enough_ms * REACH, true),
                _ => (ms, ms >= enough_ms && Some(&index) != candidates.last()),
            };
            let run = SlowRun { run: timed(audit, trial, index, ms), at_least };
            slowest = slowest.filter(|slow| slow.run.cpu_ms >= ms).or(Some(run));
            if ms >= enough_ms {
                break;
            }
        }
        by_rule.extend(slowest);
    }
    Ok(by_rule.into_iter().min_by(|a, b| a.run.cpu_ms.total_cmp(&b.run.cpu_ms)))
}

/// The rule's tests that got TLE and then those not run, the largest of each first.
fn likeliest_slow(audit: &Audit<'_>, trial: &Trial<'_>, rule: &Rule) -> Vec<usize> {
    let tests = &audit.problem.task.tests;
    let covered = || (0..tests.len()).filter(|&test| rules::covers(rule, test));
    let got = |verdict| covered().any(|test| trial.verdict_on(test) == Some(verdict));
    // No limit is long enough for a deadlock.
    if got(Verdict::Ile) || !got(Verdict::Tle) {
        return Vec::new();
    }
    let may_be_slow = |&test: &usize| matches!(trial.verdict_on(test), None | Some(Verdict::Tle));
    let mut candidates = Vec::from_iter(covered().filter(may_be_slow));
    candidates.sort_by_cached_key(|&test| {
        let size = tests[test].input.size().unwrap_or(0);
        (trial.verdict_on(test).is_none(), Reverse(size))
    });
    candidates
}

#[cfg(test)]
mod tests {
    use super::in_steps;

    #[test]
    fn the_suggestion_lies_within_the_bounds() {
        assert_eq!(in_steps(120.0, Some(2600.0), 1000.0), Some((1000.0, Some(2000.0))));
        assert_eq!(in_steps(1200.0, Some(1900.0), 1000.0), Some((1200.0, Some(1900.0))));
        assert_eq!(in_steps(0.0, None, 500.0), Some((500.0, None)));
        assert_eq!(in_steps(1200.0, Some(1100.0), 1000.0), None);
    }
}
