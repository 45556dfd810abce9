//! Warns where the tests only just tell a wrong solution from a right one.

use judge_model::{Result, Verdict};

use super::trial::Trial;
use super::{Audit, Finding, Kind};

pub(super) fn check(audit: &Audit<'_>, trial: &Trial<'_>) -> Result<()> {
    if trial.is_as_expected()
        && let Some(test) = only_failure(audit, trial)?
    {
        let test = &audit.problem.task.tests[test].name;
        let only = format!("is caught only by {test}");
        audit.found(Finding::that(Kind::CaughtByOneTest, trial.name(), only).on(test));
    }
    Ok(())
}

/// The one test that fails the solution, of several that were all run. Copies count as one.
fn only_failure(audit: &Audit<'_>, trial: &Trial<'_>) -> Result<Option<usize>> {
    let tests = &audit.problem.task.tests;
    if tests.len() < 2 || trial.cells.contains(&None) || trial.reference.rules.is_empty() {
        return Ok(None);
    }
    let mut failures = trial.runs().filter(|(_, cell)| cell.verdict != Verdict::Ac);
    let Some((first, _)) = failures.next() else {
        return Ok(None);
    };
    let key = audit.jury.session.test_key(&tests[first])?;
    for (other, _) in failures {
        if audit.jury.session.test_key(&tests[other])? != key {
            return Ok(None);
        }
    }
    Ok(Some(first))
}
