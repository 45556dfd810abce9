//! Turns the results of tests into the verdict and score of a solution.

mod model;

pub(crate) use model::*;

use crate::engine::Judging;
use crate::error::Result;
use crate::problem::Problem;
use crate::report::{GroupResult, TestResult};
use crate::verdict::Verdict;

#[derive(Clone, Debug)]
pub(crate) struct Grade {
    pub verdict: Verdict,
    /// Why the verdict is not AC.
    pub message: String,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    pub groups: Vec<GroupResult>,
}

/// Knows which tests can still change the grade.
pub(crate) struct Gate<'a> {
    problem: &'a Problem,
    first_failure: Option<usize>,
}

impl<'a> Gate<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            problem,
            first_failure: None,
        }
    }

    /// Takes results in test order; tests may be missing.
    pub fn record(&mut self, index: usize, result: &TestResult) {
        if result.verdict != Verdict::Ac {
            self.first_failure.get_or_insert(index);
        }
    }

    /// Whether a later test is needed. Once false for a test, it stays false.
    pub fn wants(&self, index: usize) -> bool {
        self.first_failure.is_none_or(|failure| index < failure)
    }
}

/// Grades results that come in test order with their tests' indices. Results
/// that the [`Gate`] would have skipped change nothing.
pub(crate) async fn grade(
    _judging: &Judging<'_>,
    results: &[(usize, TestResult)],
) -> Result<Grade> {
    let failure = results
        .iter()
        .map(|(_, result)| result)
        .find(|result| result.verdict != Verdict::Ac);
    Ok(Grade {
        verdict: failure.map_or(Verdict::Ac, |result| result.verdict),
        message: failure.map_or_else(String::new, |result| {
            format!("{}: {}", result.name, result.message)
        }),
        score: None,
        max_score: None,
        groups: Vec::new(),
    })
}
