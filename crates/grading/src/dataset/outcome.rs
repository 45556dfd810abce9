//! Cuts a report on one sample down to what is kept of it.

use judge_datasets::Entry;
use judge_model::{Data, Kind, Report, Result, TestResult, Verdict, text};

use crate::results::passed;
use crate::sample::{Failure, SampleResult};

impl SampleResult {
    pub fn of(report: Result<Report>, entry: &Entry) -> Self {
        let report = match report {
            Ok(report) => report,
            Err(error) => return Self::unrun(Verdict::Je, error.to_string(), Some(entry)),
        };
        let tests = || report.tests.iter();
        let has_passed_base = tests().next().is_some_and(|test| test.verdict == Verdict::Ac);
        let failed = tests().find(|test| test.verdict != Verdict::Ac);
        Self {
            verdict: report.verdict,
            tests_passed: passed(&report),
            tests_total: report.tests_total,
            cpu_ms: tests().map(|test| test.cpu_ms).fold(0.0, f64::max),
            memory_kib: tests().map(|test| test.memory_kib).max().unwrap_or(0),
            base_passed: entry.has_base_score.then_some(has_passed_base),
            sealed: report.sealed,
            unsure: report.verdict == Verdict::Je || tests().any(|test| test.unsure),
            failure: failed.map(|result| Failure::of(result, entry)),
            doubts: report.doubts,
            message: report.message,
        }
    }

    pub(super) fn unrun(verdict: Verdict, message: String, entry: Option<&Entry>) -> Self {
        Self {
            verdict,
            message,
            tests_passed: 0,
            tests_total: entry.map_or(0, |entry| entry.task.tests.len()),
            cpu_ms: 0.0,
            memory_kib: 0,
            base_passed: entry.filter(|entry| entry.has_base_score).map(|_| false),
            sealed: None,
            unsure: verdict == Verdict::Je,
            doubts: Vec::new(),
            failure: None,
        }
    }
}

impl Failure {
    fn of(result: &TestResult, entry: &Entry) -> Self {
        let detail = result.detail.as_deref().cloned().unwrap_or_default();
        let mut failure = Self {
            test: result.name.clone(),
            input: detail.input,
            expected: detail.expected,
            output: detail.output,
            stderr: detail.stderr,
        };
        let test = entry.task.tests.iter().find(|test| test.name == result.name);
        if let (Some(test), Kind::Batch { .. }) = (test, &entry.task.kind) {
            let start = |data: &Data| data.head(text::EXCERPT_BYTES as u64 + 1).unwrap_or_default();
            failure.input = text::excerpt(&start(&test.input));
            failure.expected = text::excerpt(&start(&test.answer));
        }
        failure
    }
}
