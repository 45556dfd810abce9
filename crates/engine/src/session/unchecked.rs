//! Leaves a script's syntax check until it is needed, so that one that works starts only once.
//!
//! A script with a syntax error fails every test. So the check runs only if the first test fails,
//! and no result is shown before it has passed.

use judge_model::{Submission, TestResult, Verdict};
use tokio::sync::mpsc;

use super::Session;
use crate::build::BuildError;
use crate::run::Program;
use crate::schedule::Plan;

impl Session {
    /// The same session, whose builds may leave out the check. Their programs are then `is_unchecked`.
    pub(crate) fn skipping_syntax_check(&self) -> Self {
        let mut session = self.clone();
        // Anywhere else, a test might pass although the script never started.
        session.engine.skips_syntax_check = self.task.fails_every_crash() && !self.engine.is_cold;
        session
    }

    /// Like `tests`, but it fails with the compile error of a script that was not checked.
    pub(super) async fn tests_or_syntax_error(
        &self,
        submission: &Submission,
        program: &Program,
        plan: &Plan,
        mut show: impl FnMut(usize, &TestResult),
    ) -> Result<Vec<(usize, TestResult)>, BuildError> {
        let (sender, mut results) = mpsc::unbounded_channel();
        let send = move |index, result: &TestResult| drop(sender.send((index, result.clone())));
        let run_tests = async { Ok(self.tests(program, plan, send).await) };
        let check_and_show = async {
            let mut next = results.recv().await;
            let has_passed = next.as_ref().is_some_and(|(_, first)| first.verdict == Verdict::Ac);
            if program.is_unchecked && !has_passed {
                Box::pin(self.build_quietly(submission)).await?;
            }
            while let Some((index, result)) = next {
                show(index, &result);
                next = results.recv().await;
            }
            Ok(())
        };
        tokio::try_join!(run_tests, check_and_show).map(|(results, ())| results)
    }
}
