//! JUnit XML: a suite for each submission and a case for each test.

use std::io;
use std::io::Write;
use std::time::Duration;

use judge_model::Verdict;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::results::Graded;
use judge_report::xml;

pub(super) fn write(entries: &[Graded], to: &mut impl Write) -> io::Result<()> {
    let mut report = Report::new("judge grade");
    report.add_test_suites(entries.iter().map(suite));
    report.serialize(to).map_err(io::Error::other)
}

fn suite(Graded { submission, report, .. }: &Graded) -> TestSuite {
    let name = format!("{}/{}", report.problem, submission.label);
    let mut suite = TestSuite::new(xml(&name));
    let mut add = |case: &str, status, cpu_ms: f64| {
        let mut case = TestCase::new(xml(case), status);
        let time = Duration::try_from_secs_f64(cpu_ms / 1000.0).unwrap_or_default();
        case.set_classname(xml(&name)).set_time(time);
        suite.add_test_case(case);
    };
    if report.tests.is_empty() {
        let mut status = status(report.verdict, &report.message);
        status.set_description(xml(&report.compiler_output));
        add("build", status, 0.0);
    }
    for test in &report.tests {
        add(&test.name, status(test.verdict, &test.message), test.cpu_ms);
    }
    suite
}

fn status(verdict: Verdict, message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(match verdict {
        Verdict::Ac => return TestCaseStatus::success(),
        Verdict::Je => NonSuccessKind::Error,
        _ => NonSuccessKind::Failure,
    });
    status.set_type(verdict.code()).set_message(xml(message));
    status
}
