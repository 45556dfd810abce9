//! Gives the checker each answer file, and the outputs that the package has for testing it.

use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};
use judge_engine::Memo;
use judge_formats::problem::CaseKind;
use judge_model::{Data, Key, Protocol, Result, Test, TestResult, Verdict};

use super::findings::{MOST_CRASHES, MOST_OF_A_KIND, because};
use super::trial::Trial;
use super::{Audit, Finding, Kind};

#[derive(Default)]
pub(super) struct Answers {
    pub checked: usize,
    pub cases: usize,
    /// The tests whose answer the checker does not accept as an output.
    rejected: Vec<usize>,
    /// What it said of the first of them.
    said: Vec<TestResult>,
}

pub(super) async fn check(audit: &Audit<'_>) -> Result<Answers> {
    let memo = audit.memo("answers");
    let mut answers = Answers { cases: check_cases(audit, &memo).await?, ..Answers::default() };
    // The token comparison finds every file equal to itself.
    if !audit.is_batch() || audit.problem.task.checkers.is_empty() {
        return Ok(answers);
    }
    let mut results = stream::iter(audit.problem.task.tests.iter())
        .map(|test| check_output(audit, &memo, test, &test.answer))
        .buffered(audit.width());
    let mut crashes = 0;
    while let Some(result) = results.next().await {
        if crashes == MOST_CRASHES {
            audit.unchecked("any further answer, as the checker keeps failing on them");
            break;
        }
        let result = result?;
        crashes += usize::from(result.verdict == Verdict::Je);
        if result.verdict != Verdict::Ac {
            answers.rejected.push(answers.checked);
            if answers.said.len() < MOST_OF_A_KIND {
                answers.said.push(result);
            }
        }
        answers.checked += 1;
    }
    Ok(answers)
}

impl Answers {
    /// Reports the answers that were rejected, and returns the tests that are at fault.
    pub(super) fn blame(&self, audit: &Audit<'_>, trials: &[Trial<'_>]) -> BTreeSet<usize> {
        let checker = audit.checker_name();
        if self.are_only_hints(audit, trials) {
            let (rejected, checked) = (self.rejected.len(), self.checked);
            let predicate = format!(
                "does not take {rejected} of {checked} answer files as outputs but accepts solutions there, \
                 so the files are assumed to be hints for it"
            );
            let finding = Finding::that(Kind::AnswersAreNotOutputs, &checker, predicate);
            audit.found(finding.shown_by(self.said[0].clone()));
            return BTreeSet::new();
        }
        for (place, &index) in self.rejected.iter().enumerate() {
            let test = &audit.problem.task.tests[index];
            let file = audit.file_name(&test.answer, &test.name, "ans");
            audit.found(match self.said.get(place) {
                Some(said) => rejection(audit, Kind::WrongAnswerFile, &file, said.clone()),
                None => {
                    Finding::that(Kind::WrongAnswerFile, &file, format!("is rejected by {checker}"))
                }
            });
        }
        self.rejected.iter().copied().collect()
    }

    /// An ICPC answer file may hold whatever helps the checker, such as the best
    /// cost without the way to get it. Then most of them are no valid output.
    fn are_only_hints(&self, audit: &Audit<'_>, trials: &[Trial<'_>]) -> bool {
        let checkers = &audit.problem.task.checkers;
        let is_passed = |&index: &usize| {
            let mut verdicts = trials.iter().map(|trial| trial.verdict_on(index));
            verdicts.any(|verdict| verdict == Some(Verdict::Ac))
        };
        checkers.iter().all(|checker| checker.protocol == Protocol::Icpc)
            && self.rejected.len() * 2 > self.checked
            && self.rejected.iter().any(is_passed)
    }
}

/// Returns how many cases were tried.
async fn check_cases(audit: &Audit<'_>, memo: &Memo) -> Result<usize> {
    let cases = audit.problem.validator_cases.iter();
    let cases = Vec::from_iter(cases.filter_map(|case| match &case.kind {
        CaseKind::InvalidOutput(output) => Some((&case.test, output, Verdict::Wa)),
        CaseKind::ValidOutput(output) => Some((&case.test, output, Verdict::Ac)),
        CaseKind::InvalidInput | CaseKind::ValidInput => None,
    }));
    if !audit.is_batch() && !cases.is_empty() {
        audit.unchecked(
            "the valid and invalid outputs, as only a running solution can be judged here",
        );
        return Ok(0);
    }
    let mut results = stream::iter(&cases)
        .map(async |case| (case, check_output(audit, memo, case.0, case.1).await))
        .buffered(audit.width());
    while let Some((&(test, output, expected), result)) = results.next().await {
        let result = result?;
        let file = audit.file_name(output, &test.name, "out");
        if result.verdict == expected {
            continue;
        }
        audit.found(if result.verdict == Verdict::Ac {
            let accepted = format!("is meant to be wrong, but {} accepts it", audit.checker_name());
            Finding::that(Kind::InvalidOutputAccepted, &file, accepted).on(&test.name)
        } else {
            rejection(audit, Kind::ValidOutputRejected, &file, result)
        });
    }
    Ok(cases.len())
}

fn rejection(audit: &Audit<'_>, kind: Kind, file: &str, result: TestResult) -> Finding {
    let (checker, cause) = (audit.checker_name(), because(&result.message));
    let finding = match result.verdict {
        Verdict::Je => Finding::that(Kind::JudgeError, &checker, format!("fails on {file}{cause}")),
        _ => Finding::that(kind, file, format!("is rejected by {checker}{cause}")),
    };
    finding.shown_by(result)
}

async fn check_output(
    audit: &Audit<'_>,
    memo: &Memo,
    test: &Test,
    output: &Data,
) -> Result<TestResult> {
    let key = Key::new("output")
        .add(audit.jury.session.test_key(test)?)
        .add(audit.engine.store().digest(output)?)
        .finish();
    // Acceptance is stored as `None`, the same for every test.
    let work = async || {
        let result = audit.jury.session.check(test, output).await;
        Ok((result.verdict != Verdict::Ac).then_some(result))
    };
    let is_sure = |said: &Option<TestResult>| !said.as_ref().is_some_and(|result| result.unsure);
    let said = memo.recall_if(key, work, is_sure).await?;
    let mut result = said.unwrap_or_else(|| TestResult::unrun("", Verdict::Ac, String::new()));
    result.name.clone_from(&test.name);
    Ok(result)
}
