//! Warns of a tolerance under which plainly wrong numbers pass.

use judge_model::compare::Comparison;
use judge_model::{Task, text};

/// How many answers are searched for whole numbers, and how much of each.
const TESTS_SEEN: usize = 200;
const BYTES_SEEN: u64 = 16 << 10;

pub(crate) fn warning(task: &Task) -> Option<String> {
    let compared = task.tests.iter().filter(|_| task.referees().next().is_none());
    let tolerant = compared.filter_map(|test| {
        let comparison = Comparison::from_args(&test.settings.checker_args).ok()?;
        (comparison.tolerance() > 0.0).then_some((test, comparison))
    });
    let tolerant = Vec::from_iter(tolerant);
    if let Some((test, wide)) = tolerant.iter().find(|(_, it)| it.tolerance() >= 1.0) {
        let (name, tolerance) = (text::one_line(&test.name, 200), wide.tolerance());
        return Some(format!(
            "the tolerance on {name} is {tolerance}, so numbers that are far off pass; six digits would be 1e-6"
        ));
    }
    let step = tolerant.len().div_ceil(TESTS_SEEN).max(1);
    tolerant.iter().step_by(step).find_map(|(test, comparison)| {
        let mut answer = test.answer.head(BYTES_SEEN).ok()?;
        if answer.len() as u64 == BYTES_SEEN {
            // The last number may have lost its fraction.
            answer.truncate(answer.iter().rposition(u8::is_ascii_whitespace)?);
        }
        let number = text::one_line(comparison.loose_whole_number(text::without_bom(&answer))?, 40);
        let (name, tolerance) = (text::one_line(&test.name, 200), comparison.tolerance());
        Some(format!(
            "the tolerance of {tolerance:e} lets a wrong whole number pass for {number} on {name}"
        ))
    })
}
