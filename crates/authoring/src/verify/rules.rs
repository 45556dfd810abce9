//! Holds a solution's results against what its package expects.

use std::collections::BTreeSet;

use judge_formats::problem::expectation::{Rule, ScoreRule, Share};
use judge_model::{Award, Report, TestResult, Verdict};

use super::findings::listed;

/// A way in which a solution is not what a rule says.
#[derive(Debug, PartialEq)]
pub(super) struct Breach {
    pub clause: Clause,
    /// The failures behind it. Were they all the tests' fault, the solution would be blameless.
    pub tests: Vec<usize>,
    /// What the solution does, unless the verdict on one of `tests` says it.
    pub found: Option<String>,
    /// Such as "the folder accepted permits only AC".
    pub expected: String,
}

/// The part of a rule that is broken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Clause {
    Permitted,
    Required,
    Overall,
    NotBest,
    Score,
    Message,
}

pub(super) fn covers(rule: &Rule, test: usize) -> bool {
    let tests = rule.tests.as_ref();
    tests.is_none_or(|tests| tests.binary_search(&test).is_ok())
}

pub(super) fn permits(rule: &Rule, test: usize, verdict: Verdict) -> bool {
    rule.permitted.is_empty() || rule.permitted.contains(&verdict) || !covers(rule, test)
}

/// Whether the rule can be decided without the tests that the grade does not need.
pub(super) fn needs_only_grade(rule: &Rule) -> bool {
    rule.permitted.is_empty()
        && rule.required.is_empty()
        && rule.message.is_none()
        && rule.share.is_none()
}

/// The tests, out of `total`, that have not been run and could still decide a rule.
pub(super) fn still_needed(
    rules: &[Rule],
    results: &[(usize, TestResult)],
    total: usize,
) -> Vec<usize> {
    let is_open = |rule: &&Rule| {
        let mine = || covered(rule, results).map(|(_, result)| result);
        restricts(rule)
            || !has_required(rule, mine())
            || !has_message(rule, mine())
            || !has_share(rule, mine())
    };
    let open = Vec::from_iter(rules.iter().filter(is_open));
    let was_run = |test: usize| results.binary_search_by_key(&test, |run| run.0).is_ok();
    (0..total)
        .filter(|&test| open.iter().any(|rule| covers(rule, test)) && !was_run(test))
        .collect()
}

/// `report.tests` are the results on the tests at `indices`.
pub(super) fn breaches(rule: &Rule, report: &Report, indices: &[usize]) -> Vec<Breach> {
    let results = || indices.iter().copied().zip(&report.tests);
    let mine = || results().filter_map(|(test, result)| covers(rule, test).then_some(result));
    let failures = || results().filter(|(_, result)| result.verdict != Verdict::Ac);
    let mut breaches = Vec::new();
    let mut breach = |clause, tests: Vec<usize>, found: Option<String>, expected: String| {
        let expected = format!("{} {expected}", rule.origin);
        breaches.push(Breach { clause, tests, found, expected });
    };

    let forbidden = results().filter(|(test, result)| !permits(rule, *test, result.verdict));
    let forbidden = Vec::from_iter(forbidden.map(|(test, _)| test));
    if !forbidden.is_empty() {
        let expected = format!("permits only {}", named(&rule.permitted, "and"));
        breach(Clause::Permitted, forbidden, None, expected);
    }
    if !has_required(rule, mine()) {
        let got = Vec::from_iter(BTreeSet::from_iter(mine().map(|result| result.verdict)));
        let found = match (&got[..], &rule.tests) {
            ([], _) => "has no test to run".to_owned(),
            ([Verdict::Ac], None) => "passes every test".to_owned(),
            _ => format!("gets only {}", listed(got, "and")),
        };
        let expected = format!("requires {} on some test", named(&rule.required, "or"));
        breach(Clause::Required, Vec::new(), Some(found), expected);
    }
    if !rule.overall.is_empty() && !rule.overall.contains(&report.verdict) {
        let causes = failures().filter(|(_, result)| result.verdict == report.verdict);
        let causes = Vec::from_iter(causes.map(|(test, _)| test));
        let found = causes.is_empty().then(|| format!("gets {}", report.verdict));
        breach(Clause::Overall, causes, found, format!("expects {}", named(&rule.overall, "or")));
    }
    if let Some((found, expected, is_low)) =
        rule.score.as_ref().and_then(|rule| misscored(rule, report))
    {
        let causes = failures().filter(|_| is_low).map(|(test, _)| test);
        let is_best = matches!(rule.score, Some(ScoreRule::NotBest(_)));
        let clause = if is_best { Clause::NotBest } else { Clause::Score };
        breach(clause, causes.collect(), Some(found), expected);
    }
    if !has_share(rule, mine()) {
        let (found, expected) = match mine().find_map(|result| Some((part(result)?, &result.name)))
        {
            Some((share, test)) => {
                (format!("earns only {}% on {test}", points(share * 100.0)), "expects full points")
            }
            None if rule.share == Some(Share::SomePart) => (
                "earns all or nothing on every test".to_owned(),
                "expects a part of the points on some test",
            ),
            None => ("earns full points".to_owned(), "expects less on some test"),
        };
        breach(Clause::Score, Vec::new(), Some(found), expected.to_owned());
    }
    if let Some(message) = rule.message.as_ref().filter(|_| !has_message(rule, mine())) {
        let found = format!("never makes the checker say {message:?}");
        breach(Clause::Message, Vec::new(), Some(found), "expects that".to_owned());
    }
    breaches
}

/// What was scored, what was expected, and whether failed tests can explain the gap.
fn misscored(rule: &ScoreRule, report: &Report) -> Option<(String, String, bool)> {
    match *rule {
        ScoreRule::NotBest(best) => {
            let score = report.score.filter(|&score| is_close(score, best))?;
            let expected = "expects less than the best score".to_owned();
            Some((format!("scores {}", points(score)), expected, false))
        }
        ScoreRule::Between { ref group, low, high } => {
            let (score, place) = match group {
                None => (report.score, String::new()),
                Some(name) => {
                    let group = report.groups.iter().find(|group| group.name == *name);
                    (group.and_then(|group| group.score), format!(" on {name}"))
                }
            };
            // A group that was skipped earns nothing.
            let score = score.unwrap_or(0.0);
            if (low..=high).contains(&score) || is_close(score, low) || is_close(score, high) {
                return None;
            }
            let expected = if low == high {
                format!("expects {}", points(low))
            } else {
                format!("expects {} to {}", points(low), points(high))
            };
            Some((format!("scores {}{place}", points(score)), expected, score < low))
        }
    }
}

pub(super) fn is_close(score: f64, other: f64) -> bool {
    (score - other).abs() <= 1e-6 * other.abs().clamp(1.0, f64::MAX)
}

pub(super) fn points(score: f64) -> f64 {
    (score * 1e6).round() / 1e6
}

fn covered<'a>(
    rule: &Rule,
    results: &'a [(usize, TestResult)],
) -> impl Iterator<Item = &'a (usize, TestResult)> {
    results.iter().filter(|(test, _)| covers(rule, *test))
}

/// Whether some verdict that a solution can earn on a test is not permitted.
fn restricts(rule: &Rule) -> bool {
    let earned = [Verdict::Ac, Verdict::Wa, Verdict::Tle, Verdict::Rte];
    !rule.permitted.is_empty() && !earned.iter().all(|verdict| rule.permitted.contains(verdict))
}

fn has_required<'a>(rule: &Rule, mut results: impl Iterator<Item = &'a TestResult>) -> bool {
    rule.required.is_empty() || results.any(|result| rule.required.contains(&result.verdict))
}

/// The share of its points that the test earns, if it is accepted only in part.
fn part(result: &TestResult) -> Option<f64> {
    match result.award {
        Some(Award::Multiplier(share)) if result.verdict == Verdict::Ac && share < 1.0 => {
            Some(share)
        }
        _ => None,
    }
}

fn has_share<'a>(rule: &Rule, mut results: impl Iterator<Item = &'a TestResult>) -> bool {
    match rule.share {
        None => true,
        Some(Share::NoPart) => results.all(|result| part(result).is_none()),
        Some(Share::SomePart) => results.any(|result| part(result).is_some()),
        Some(Share::NotAll) => {
            results.any(|result| part(result).is_some() || result.verdict != Verdict::Ac)
        }
    }
}

fn has_message<'a>(rule: &Rule, mut results: impl Iterator<Item = &'a TestResult>) -> bool {
    let message = rule.message.as_deref();
    message.is_none_or(|message| results.any(|result| result.checker_message().contains(message)))
}

/// Leaves out the verdicts that the package counts as another in the list.
fn named(verdicts: &[Verdict], conjunction: &str) -> String {
    let is_its_own =
        |verdict: &&Verdict| verdict.icpc() == **verdict || !verdicts.contains(&verdict.icpc());
    listed(verdicts.iter().filter(is_its_own), conjunction)
}

#[cfg(test)]
mod tests {
    use Verdict::{Ac, Mle, Rte, Wa};

    use super::*;

    fn results(verdicts: &[(usize, Verdict)]) -> Vec<(usize, TestResult)> {
        let result = |&(test, verdict): &(usize, Verdict)| {
            (test, TestResult::unrun("t", verdict, String::new()))
        };
        verdicts.iter().map(result).collect()
    }

    #[test]
    fn only_open_rules_ask_for_more_tests() {
        let so_far = results(&[(0, Ac), (1, Wa)]);
        let needed = |rule: Rule| still_needed(&[rule], &so_far, 5);
        let none = Rule::default;
        assert_eq!(needed(Rule { overall: vec![Wa], ..none() }), [0; 0]);
        assert_eq!(needed(Rule { required: vec![Wa], ..none() }), [0; 0]);
        assert_eq!(needed(Rule { required: vec![Rte], ..none() }), [2, 3, 4]);
        let tests = Some(vec![1, 3]);
        assert_eq!(needed(Rule { permitted: vec![Ac], tests, ..none() }), [3]);
    }

    #[test]
    fn verdicts_that_count_as_one_are_named_once() {
        assert_eq!(named(&[Ac, Rte, Mle], "and"), "AC and RTE");
        assert_eq!(named(&[Mle], "or"), "MLE");
    }
}
