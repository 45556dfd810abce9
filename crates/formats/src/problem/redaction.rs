//! What a contestant is told of a report.

use std::collections::HashMap;
use std::sync::Arc;

use judge_model::{Helper, Protocol, Report, Task, TestResult, TestSettings, Verdict};

/// It is the same for every program and test, so it tells no more than the verdict does.
const FLUSH_ADVICE: &str = "your program and the judge waited for each other. End each line with a \
    line break and flush the output before you read, and read only when a reply is due";

/// Removes the jury's messages and adds the tests' hints. Of a secret test it also removes every text
/// and number that a program, a checker or a grader chose after it saw the test: an exit code in a
/// message can carry data too.
pub struct Redaction {
    /// By the test's name. A test that is not here counts as secret.
    tests: HashMap<String, Arc<TestSettings>>,
    writes_to_jury: bool,
    pub shows_secret_tests: bool,
}

impl Redaction {
    pub fn new(task: &Task) -> Self {
        // A testlib checker and a bundled interactor have one message, which is for the contestant too.
        let writes_to_jury = task.referees().any(|Helper { source, protocol }| {
            let files =
                Vec::from_iter(source.files.iter().map(|file| (&*file.path, &*file.contents)));
            *protocol != Protocol::Testlib && judge_problems::builtin_for(&files).is_none()
        });
        let tests = task.tests.iter().map(|test| (test.name.clone(), test.settings.clone()));
        Self { tests: tests.collect(), writes_to_jury, shows_secret_tests: false }
    }

    pub fn of_report(&self, report: &mut Report) {
        report.tests.iter_mut().for_each(|result| self.of_test(result));
        if report.verdict != Verdict::Ce {
            let mut tests = report.tests.iter();
            report.message = match tests.find(|test| test.verdict == report.verdict) {
                Some(test) if test.verdict != Verdict::Ac => {
                    format!("{}: {}", test.name, test.message)
                }
                _ => report.verdict.meaning().to_owned(),
            };
            report.compiler_output.clear();
        }
    }

    pub fn of_test(&self, result: &mut TestResult) {
        let test = self.tests.get(&result.name);
        let is_shown = self.shows_secret_tests || test.is_some_and(|test| test.public);
        if !is_shown || result.verdict == Verdict::Je {
            result.message = match result.verdict {
                Verdict::Ac => String::new(),
                verdict @ Verdict::Ile => format!("{}: {FLUSH_ADVICE}", verdict.meaning()),
                verdict => format!("{} (details are hidden)", verdict.meaning()),
            };
            (result.detail, result.queries) = (None, None);
        } else if self.writes_to_jury && matches!(result.verdict, Verdict::Ac | Verdict::Wa) {
            result.message = result.verdict.meaning().to_owned();
            if let Some(detail) = &mut result.detail {
                detail.checker_message.clear();
            }
        }
        let is_failure = !matches!(result.verdict, Verdict::Ac | Verdict::Je);
        if let Some(test) = test.filter(|test| is_failure && !test.hint.is_empty()) {
            let advice = format!("{}\nHint: {}", result.team_message, test.hint);
            advice.trim_start().clone_into(&mut result.team_message);
        }
    }
}
