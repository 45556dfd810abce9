//! The unit tests that nobody can pass sealed. Without a teacher's solution, only the class shows them.

use std::collections::BTreeSet;

use judge_model::{Check, Kind, Result, TestResult, Verdict, text};

use super::stored_tests;
use crate::work::Work;

/// By setup and test.
pub(super) struct Uncheckable(BTreeSet<(usize, usize)>);

impl Uncheckable {
    /// Warns of those that it finds, and of a test that ends in one error for everybody.
    pub(super) fn find(work: &Work) -> Result<Self> {
        let mut found = BTreeSet::new();
        for (setup, task) in work.setups.iter().map(|it| &it.session.task).enumerate() {
            if !matches!(task.kind, Kind::Unit(_)) {
                continue;
            }
            let (mut checks, mut programs) = (vec![Vec::new(); task.tests.len()], 0);
            let mut errors = vec![Vec::new(); task.tests.len()];
            for job in &work.jobs {
                if job.setup == setup && work.unjudged(job).is_empty() {
                    programs += 1;
                    for (test, result) in stored_tests(work, job)?.0 {
                        checks[test].extend(result.check);
                        errors[test]
                            .extend((result.verdict == Verdict::Rte).then_some(result.message));
                    }
                }
            }
            let is_everyones = |errors: &Vec<String>| {
                programs > 1 && errors.len() == programs && errors.iter().all(|it| *it == errors[0])
            };
            if let Some(test) = errors.iter().position(is_everyones) {
                let (name, error) = (&task.tests[test].name, &errors[test][0]);
                work.engine.warn(&format!(
                    "every submission gets the same error on {name}, so the fault may be the test's: {error}"
                ));
            }
            let is_uncheckable = |test: &usize| lies_in_test(&checks[*test], programs);
            let tests = Vec::from_iter((0..checks.len()).filter(is_uncheckable));
            if !tests.is_empty() {
                let names = Vec::from_iter(tests.iter().map(|&test| &*task.tests[test].name));
                work.engine.warn(&format!(
                    "a forged pass could go unnoticed in {} that nobody passes apart from the code under test: {}",
                    text::count(names.len(), "test"),
                    text::one_line(names.join(", "), 200)
                ));
            }
            found.extend(tests.into_iter().map(|test| (setup, test)));
        }
        Ok(Self(found))
    }

    /// Takes the doubt off their passes.
    pub(super) fn clear(&self, setup: usize, results: &mut [(usize, TestResult)]) {
        for (test, result) in results {
            if self.0.contains(&(setup, *test)) {
                result.check = None;
            }
        }
    }
}

/// Whether most of the different programs pass, and each is unconfirmed for one reason.
fn lies_in_test(checks: &[Check], programs: usize) -> bool {
    let [first @ (Check::OwnObject | Check::Differs | Check::Unfinished), _, ..] = checks else {
        return false;
    };
    checks.len() * 2 > programs && checks.iter().all(|check| check == first)
}

#[cfg(test)]
mod tests {
    use Check::{Confirmed, Differs, Forged, ImportsTests, OwnObject};

    use super::*;

    #[test]
    fn a_few_students_cannot_make_a_test_uncheckable() {
        assert!(lies_in_test(&[Differs, Differs], 3));
        for checks in [
            &[Differs][..],
            &[Differs, OwnObject],
            &[Differs, Differs, Confirmed],
            &[Differs, Differs, Forged],
            &[ImportsTests, ImportsTests],
        ] {
            assert!(!lies_in_test(checks, checks.len()), "{checks:?}");
        }
        assert!(!lies_in_test(&[Differs, Differs], 4));
    }
}
