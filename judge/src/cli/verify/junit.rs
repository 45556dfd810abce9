//! The results of `verify` as JUnit XML: a suite for each problem, and a case for each solution and finding.

use std::fs::File;
use std::path::Path;

use judge_model::{Explain, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Member, print};
use judge_authoring::verify::{Finding, RowStatus, Soundness};
use judge_report::xml;

pub(super) fn write(path: &Path, members: &[Member], is_strict: bool) -> Result<()> {
    let mut report = Report::new("judge verify");
    report.add_test_suites(members.iter().map(|member| suite(member, is_strict)));
    report.serialize(File::create(path).at(path)?).at(path)
}

fn suite(member: &Member, is_strict: bool) -> TestSuite {
    let mut suite = TestSuite::new(xml(member.name()));
    let mut add = |name: &str, mut status: TestCaseStatus, message: &str| {
        status.set_message(xml(message));
        let mut case = TestCase::new(xml(name), status);
        case.set_classname(xml(member.name())).set_system_out(xml(message));
        suite.add_test_case(case);
    };
    let failure = || TestCaseStatus::non_success(NonSuccessKind::Failure);
    let status = match member.status() {
        Soundness::Sound => TestCaseStatus::success(),
        Soundness::Unchecked if is_strict => failure(),
        Soundness::Unchecked => TestCaseStatus::skipped(),
        Soundness::Unsound => failure(),
        Soundness::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    add("package", status, &print::conclusion(member));
    let Member::Verified(verification) = member else { return suite };
    for row in &verification.solutions {
        let status = match row.status {
            RowStatus::Expected | RowStatus::NoExpectation => TestCaseStatus::success(),
            RowStatus::Unexpected => failure(),
            RowStatus::Skipped => TestCaseStatus::skipped(),
        };
        add(&row.name, status, &row.message);
    }
    for Finding { kind, culprit, message, .. } in
        verification.faults.iter().chain(&verification.warnings)
    {
        let status =
            if kind.is_fault() || is_strict { failure() } else { TestCaseStatus::success() };
        add(&format!("{kind}: {culprit}"), status, message);
    }
    suite
}
