//! What is kept of one solution's results.

use judge_formats::problem::{Reference, TimedRun};
use judge_model::{Digest, Report, TestResult, Verdict};
use serde::Serialize;

use super::findings::because;
use super::rules::Breach;

/// A solution that was judged.
pub(super) struct Trial<'a> {
    pub reference: &'a Reference,
    /// `None` if it does not compile.
    pub program: Option<Digest>,
    /// Unless whole reports were asked for, its tests are only the first failures of each kind.
    pub report: Report,
    /// By test; `None` was not run.
    pub cells: Vec<Option<Cell>>,
    pub breaches: Vec<Breach>,
    /// How long it takes when it is given more time, if it must be too slow.
    pub slow_run: Option<SlowRun>,
}

/// One solution on one test, small enough to keep for them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub verdict: Verdict,
    pub cached: bool,
    pub cpu_ms: f32,
}

#[derive(Clone, Serialize)]
pub struct SlowRun {
    #[serde(flatten)]
    pub run: TimedRun,
    /// It was stopped, or tests that may take longer were not run.
    pub at_least: bool,
}

impl Trial<'_> {
    pub(super) fn name(&self) -> &str {
        &self.reference.source.name
    }

    pub(super) fn verdict_on(&self, test: usize) -> Option<Verdict> {
        Some(self.cells.get(test).copied()??.verdict)
    }

    /// The tests that were run, with their results.
    pub(super) fn runs(&self) -> impl Iterator<Item = (usize, Cell)> {
        let cells = self.cells.iter().enumerate();
        cells.filter_map(|(test, cell)| Some((test, (*cell)?)))
    }

    pub(super) fn has_judge_error(&self) -> bool {
        self.report.verdict == Verdict::Je
            || self.runs().any(|(_, cell)| cell.verdict == Verdict::Je)
    }

    pub(super) fn is_as_expected(&self) -> bool {
        let rules = &self.reference.rules;
        if self.report.verdict == Verdict::Ce {
            return rules.is_empty()
                || rules.iter().any(|rule| rule.overall.contains(&Verdict::Ce));
        }
        self.breaches.is_empty() && !self.has_judge_error()
    }

    /// The result on the test, if it was kept, and its cause as the end of a sentence.
    pub(super) fn evidence(&self, test: &str) -> (Option<TestResult>, String) {
        let result = self.report.tests.iter().find(|result| result.name == test);
        (result.cloned(), because(result.map_or("", |result| &result.message)))
    }
}
