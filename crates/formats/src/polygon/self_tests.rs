//! The tests of the validator and of the checker.

use std::sync::Arc;

use judge_model::{Data, Result, Test, TestSettings, ValidatorArgs, text};

use super::files::{Files, file_name, numbered};
use super::testset::{group_args, tests};
use super::xml::Element;
use crate::problem::warnings::Warnings;
use crate::problem::{CaseKind, ValidatorCase};

/// Polygon's own tests are typed into a form, and so are far smaller.
const MAX_MENDED_BYTES: u64 = 1 << 20;
const MAX_SELF_TESTS: usize = 1000;
const MAX_TESTSETS: usize = 16;

pub(super) fn read(
    files: &Files<'_>,
    problem: Element<'_>,
    warnings: &mut Warnings,
) -> Vec<ValidatorCase> {
    let is_interactive = problem.first("assets/interactor").is_some();
    let mut cases = Vec::new();
    for (path, is_checkers) in
        [("assets/validators/validator/testset", false), ("assets/checker/testset", true)]
    {
        // Polygon gives each program one.
        for testset in problem.all(path).into_iter().take(MAX_TESTSETS) {
            let listed = listed(files, testset, warnings);
            for test in warnings.if_readable(listed).unwrap_or_default() {
                let case =
                    if is_checkers { test.of_checker(is_interactive) } else { test.of_validator() };
                cases.extend(warnings.if_readable(case));
            }
        }
    }
    cases
}

/// The files of self-tests keep their numbers when one of them is deleted, and the list closes up.
fn listed<'a>(
    files: &'a Files<'a>,
    testset: Element<'a>,
    warnings: &mut Warnings,
) -> Result<Vec<SelfTest<'a>>> {
    let elements = tests(testset)?;
    let count = elements.len();
    if count > MAX_SELF_TESTS {
        return Err(testset.error(format!("more than {MAX_SELF_TESTS} self-tests")));
    }
    let is_there = |&number: &usize| {
        let Some(pattern) = testset.first("input-path-pattern") else { return false };
        numbered(pattern, number).and_then(|path| files.existing(pattern, &path)).is_ok()
    };
    let mut numbers = Vec::from_iter((1..=MAX_SELF_TESTS).filter(is_there).take(count));
    if numbers.len() < count {
        numbers = Vec::from_iter(1..=count);
    } else if numbers.last().is_some_and(|&last| last > count) {
        warnings.warn(
            testset.note("the numbers of the self-tests have a gap; they are taken in order"),
        );
    }
    let test = |(number, element)| SelfTest { files, testset, element, number };
    Ok(numbers.into_iter().zip(elements).map(test).collect())
}

struct SelfTest<'a> {
    files: &'a Files<'a>,
    testset: Element<'a>,
    element: Element<'a>,
    number: usize,
}

impl SelfTest<'_> {
    fn of_validator(&self) -> Result<ValidatorCase> {
        let element = self.element;
        let kind = match &*element.require("verdict")?.to_ascii_lowercase() {
            "valid" => CaseKind::ValidInput,
            "invalid" => CaseKind::InvalidInput,
            other => {
                let cause = format!("expected the verdict valid or invalid, found `{other}`");
                return Err(element.error(cause));
            }
        };
        let args = group_args(element.get("testset"), element.get("group"));
        let settings =
            TestSettings { validator_args: ValidatorArgs::All(args), ..TestSettings::default() };
        let test = Test { settings: settings.into(), ..self.test("validator-tests")? };
        Ok(ValidatorCase { test, kind })
    }

    fn of_checker(&self, is_interactive: bool) -> Result<ValidatorCase> {
        let cannot = |cause: &str| {
            Err(self.element.error(format!("checker test {} cannot be run: {cause}", self.number)))
        };
        let kind = match &*self.element.require("verdict")?.to_ascii_lowercase() {
            _ if is_interactive => return cannot("the problem is interactive"),
            "ok" => CaseKind::ValidOutput,
            "wrong-answer" | "presentation-error" => CaseKind::InvalidOutput,
            other => return cannot(&format!("it expects the verdict `{other}`")),
        };
        let test =
            Test { answer: self.data("answer-path-pattern")?, ..self.test("checker-tests")? };
        Ok(ValidatorCase { test, kind: kind(self.data("output-path-pattern")?) })
    }

    fn test(&self, folder: &str) -> Result<Test> {
        let path = numbered(self.testset.child("input-path-pattern")?, self.number)?;
        Ok(Test {
            name: format!("{folder}/{}", file_name(path.as_ref())),
            input: self.data("input-path-pattern")?,
            answer: Data::empty(),
            settings: Arc::default(),
        })
    }

    /// Without the CRLF of a Windows package, which would make every input invalid, but
    /// otherwise as it is: a missing last newline may be the very point of the test.
    fn data(&self, pattern: &str) -> Result<Data> {
        let pattern = self.testset.child(pattern)?;
        let data = Data::File(self.files.existing(pattern, &numbered(pattern, self.number)?)?);
        if data.size()? > MAX_MENDED_BYTES {
            return Ok(data);
        }
        let bytes = data.head(MAX_MENDED_BYTES)?;
        Ok(match str::from_utf8(text::without_bom(&bytes)) {
            Ok(text) if text.len() < bytes.len() || text.contains("\r\n") => {
                Data::bytes(text.replace("\r\n", "\n"))
            }
            _ => data,
        })
    }
}
