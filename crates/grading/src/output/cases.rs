//! The start of the failed tests' data, as the pages show it.

use std::collections::{HashMap, HashSet};

use judge_formats::Problem;
use judge_model::compare::Comparison;
use judge_model::{Data, Kind, Result, Task, Test, Verdict, text};
use judge_report::Case;

use crate::results::Graded;

/// For each problem, the tests that somebody failed, by name.
pub(super) fn of_failed_tests(
    problems: &[Problem],
    entries: &[Graded],
) -> Result<Vec<HashMap<String, Case>>> {
    let mut failed = HashSet::new();
    for entry in entries {
        let tests = entry.report.tests.iter().filter(|test| test.verdict != Verdict::Ac);
        failed.extend(tests.map(|test| (entry.submission.problem, &*test.name)));
    }
    let mut all = Vec::new();
    for (index, Problem { task, .. }) in problems.iter().enumerate() {
        let mut cases = HashMap::new();
        for test in task.tests.iter() {
            if has_data(task) && failed.contains(&(index, &*test.name)) {
                cases.insert(test.name.clone(), case(task, test)?);
            }
        }
        all.push(cases);
    }
    Ok(all)
}

/// Where the tests are code, an input only tells the harness what to run.
fn has_data(task: &Task) -> bool {
    !matches!(task.kind, Kind::Unit { .. } | Kind::Sealed { .. })
}

/// An interactor's input, or that of the first of several passes, is not what the program reads.
pub(super) fn is_read_by_program(task: &Task) -> bool {
    matches!(task.kind, Kind::Batch { .. }) && task.passes.is_none()
}

fn case(task: &Task, test: &Test) -> Result<Case> {
    let start = |data: &Data| -> Result<String> {
        let head = Data::bytes(data.head(4 * text::EXCERPT_BYTES as u64)?);
        Ok(text::excerpt(&task.text.read(&head)?))
    };
    // A checker's answer need not be what the program should print.
    let has_expected = is_read_by_program(task) && task.checkers.is_empty();
    Ok(Case {
        args: text::shell_line(&test.settings.args),
        input: start(&test.input)?,
        expected: has_expected.then(|| start(&test.answer)).transpose()?,
        is_pattern: Comparison::from_args(&test.settings.checker_args)
            .is_ok_and(|it| it.is_pattern()),
    })
}
