//! What a student is told of a visible test comes from a process that holds no hidden test.

use judge_languages::BuildError;
use judge_model::{Assignment, TestResult, Verdict};

use super::suite::Suite;
use crate::engine::Engine;
use crate::kind::pass::RunContext;
use crate::run::Program;

pub(super) struct Evidence<'a> {
    engine: &'a Engine,
    context: RunContext<'a>,
    assignment: &'a Assignment,
    has_hidden_tests: bool,
    /// The visible tests alone, once one of them has failed; `Err` if they cannot run so.
    alone: Option<Result<(Program, Suite), ()>>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        context: RunContext<'a>,
        assignment: &'a Assignment,
    ) -> Self {
        let has_hidden_tests = context.task.tests.iter().any(|test| !test.settings.public);
        Self { engine, context, assignment, has_hidden_tests, alone: None }
    }

    /// Replaces all the text of a visible test's result. `known` is what the run of all tests has given.
    pub(super) async fn replace(
        &mut self,
        index: usize,
        result: &mut TestResult,
        known: &[Option<TestResult>],
    ) {
        let is_visible = self.context.task.tests[index].settings.public;
        if !self.has_hidden_tests || !is_visible || result.verdict == Verdict::Je {
            return;
        }
        result.detail = None;
        if result.verdict == Verdict::Ac {
            result.message.clear();
            return;
        }
        let meaning = result.verdict.meaning();
        if is_over_limit(result) {
            result.message = meaning.to_owned();
            return;
        }
        match self.run_alone(index, known).await {
            Some(own) if own.verdict == result.verdict => {
                (result.message, result.detail) = (own.message, own.detail);
            }
            Some(_) => {
                result.message = format!("{meaning}, but not when the hidden tests are left out");
            }
            None => result.message = format!("{meaning} (details could show a hidden test)"),
        }
    }

    async fn run_alone(
        &mut self,
        index: usize,
        known: &[Option<TestResult>],
    ) -> Option<TestResult> {
        if self.alone.is_none() {
            self.alone = Some(self.prepare(known).await.map_err(drop));
        }
        let (program, suite) = self.alone.as_mut()?.as_mut().ok()?;
        Some(suite.result(RunContext { program, ..self.context }, index).await)
    }

    async fn prepare(&self, known: &[Option<TestResult>]) -> Result<(Program, Suite), BuildError> {
        let RunContext { task, program, .. } = self.context;
        let files = self.assignment.visible_files.as_deref();
        let Some((files, (_, own))) = files.zip(program.under_test.as_deref()) else {
            return Err(BuildError::compile("the visible tests cannot run alone"));
        };
        let program = super::build_with(self.engine, task, self.assignment, own, files).await?;
        let is_wanted = |&test: &usize| {
            task.tests[test].settings.public && !known[test].as_ref().is_some_and(is_over_limit)
        };
        let tests = Vec::from_iter((0..task.tests.len()).filter(is_wanted));
        let suite = Suite::new(RunContext { program: &program, ..self.context }, tests);
        Ok((program, suite))
    }
}

/// Such a test is costly to repeat, and its verdict says all.
fn is_over_limit(result: &TestResult) -> bool {
    matches!(result.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole)
}
