//! What the results of unit tests give a teacher to look at, and a student to fix.

use judge_languages::Doubt;
use judge_model::{Advice, Check, Report, TestResult};

/// One for each cause, with the tests that have it.
pub(crate) fn doubts(report: &Report) -> Vec<Doubt> {
    // A few missing functions are unfinished work. Most of them missing may be a slip in a name.
    let lacks_most =
        report.tests.iter().filter(|test| test.advice.is_some()).count() * 2 > report.tests.len();
    let cause_of = |test: &TestResult| {
        let advice = test.advice.filter(|advice| lacks_most || !advice.is_usual());
        test.check.and_then(Check::cause).or(advice.map(Advice::cause))
    };
    let mut causes: Vec<(&'static str, Vec<String>)> = Vec::new();
    for test in &report.tests {
        let Some(cause) = cause_of(test) else { continue };
        match causes.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, names)) => names.push(test.name.clone()),
            None => causes.push((cause, vec![test.name.clone()])),
        }
    }
    causes.into_iter().map(|(cause, names)| Doubt::Tests { names, cause }).collect()
}

pub(crate) fn advice(report: &Report) -> String {
    let all = report.tests.iter().filter_map(|test| test.advice);
    all.min_by_key(|advice| advice.is_usual()).map(|it| it.to_string()).unwrap_or_default()
}
