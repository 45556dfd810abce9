//! The tests of the validator and of the checker.

use std::sync::Arc;

use super::files::{Files, file_name, numbered};
use super::testset::{tests, validator_args};
use super::xml::Element;
use crate::data::{BOM, Data};
use crate::error::Result;
use crate::problem::{CaseKind, Test, TestSettings, ValidatorCase};

/// Polygon's own tests are typed into a form, and so are far smaller.
const MAX_MENDED_BYTES: u64 = 1 << 20;

pub(super) fn read(
    files: &Files<'_>,
    problem: Element<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<ValidatorCase>> {
    let mut cases = Vec::new();
    for testset in problem.all("assets/validators/validator/testset") {
        for (number, test) in (1..).zip(tests(testset)?) {
            let kind = match &*test.require("verdict")?.to_ascii_lowercase() {
                "valid" => CaseKind::ValidInput,
                "invalid" => CaseKind::InvalidInput,
                other => {
                    return Err(test
                        .error(format!("expected the verdict valid or invalid, found `{other}`")));
                }
            };
            let mut case = Case { files, testset, number }.test("validator-tests")?;
            case.settings = Arc::new(TestSettings {
                validator_args: validator_args(test.get("testset"), test.get("group")),
                ..TestSettings::default()
            });
            cases.push(ValidatorCase { test: case, kind });
        }
    }
    let is_interactive = problem.first("assets/interactor").is_some();
    for testset in problem.all("assets/checker/testset") {
        for (number, test) in (1..).zip(tests(testset)?) {
            let verdict = test.require("verdict")?.to_ascii_lowercase();
            let kind = match &*verdict {
                "ok" if !is_interactive => CaseKind::ValidOutput,
                "wrong-answer" | "presentation-error" if !is_interactive => CaseKind::InvalidOutput,
                _ => {
                    let cause = match is_interactive {
                        true => "the problem is interactive".to_owned(),
                        false => format!("it expects the verdict `{verdict}`"),
                    };
                    warnings.push(test.note(format!("checker test {number} is not run: {cause}")));
                    continue;
                }
            };
            let case = Case { files, testset, number };
            cases.push(ValidatorCase {
                kind: kind(case.data("output-path-pattern")?),
                test: Test {
                    answer: case.data("answer-path-pattern")?,
                    ..case.test("checker-tests")?
                },
            });
        }
    }
    Ok(cases)
}

struct Case<'a> {
    files: &'a Files<'a>,
    testset: Element<'a>,
    number: usize,
}

impl Case<'_> {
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
        Ok(match str::from_utf8(bytes.strip_prefix(BOM).unwrap_or(&bytes)) {
            Ok(text) if text.len() < bytes.len() || text.contains("\r\n") => {
                Data::bytes(text.replace("\r\n", "\n"))
            }
            _ => data,
        })
    }
}
