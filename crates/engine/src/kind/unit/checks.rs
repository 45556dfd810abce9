//! Repeats the Python tests that earned points, with the submission in a sandbox of its own.
//!
//! The first run decides, since only there does an honest student get exactly what the framework
//! gives. But the submission shared that process, and may have forged the result.

use std::collections::HashMap;
use std::time::Duration;

use judge_model::{Assignment, Award, Check, Error, Result, TestResult, Text, Verdict, text};

use super::protocol::{Answer, Cause, Ending, Order};
use super::python;
use super::suite::Suite;
use crate::engine::Engine;
use crate::kind::dialogue::{Side, pipe};
use crate::kind::pass::RunContext;
use crate::run::{Invocation, RunLimits, cores};

/// After so many runs have died, the tests that are left stay unconfirmed.
const MAX_DEATHS: usize = 2;
const ORDER_FILE: &str = ".judge-order";

pub(super) struct Checks<'a> {
    engine: &'a Engine,
    context: RunContext<'a>,
    assignment: &'a Assignment,
    /// By test; `None` if its run died.
    endings: HashMap<usize, Option<Ending>>,
    deaths: usize,
    /// Whether a test has gone another way than at first, and so may have left other state behind.
    has_diverged: bool,
}

impl<'a> Checks<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        context: RunContext<'a>,
        assignment: &'a Assignment,
    ) -> Self {
        Self {
            engine,
            context,
            assignment,
            endings: HashMap::new(),
            deaths: 0,
            has_diverged: false,
        }
    }

    /// Call it in test order. `first` is the run that gave the result.
    pub(super) async fn apply(&mut self, index: usize, result: &mut TestResult, first: &Suite) {
        let is_checkable = !self.assignment.uncheckable.contains(&index);
        if !self.assignment.framework.is_python() || !has_earned(result) {
            result.check = result.check.filter(|_| is_checkable);
            return;
        }
        while !self.endings.contains_key(&index) {
            if let Err(error) = self.run(first).await {
                *result = TestResult::unrun("", Verdict::Je, text::printable(error.to_string()));
                return;
            }
        }
        match &self.endings[&index] {
            Some(sealed) => {
                let has_timed_out =
                    first.results.iter().flatten().any(|it| it.verdict == Verdict::Tle);
                let is_like_first = !first.has_restarted
                    && !has_timed_out
                    && !self.has_diverged
                    && self.deaths == 0;
                compare(result, sealed, is_checkable, is_like_first);
            }
            None => result.check = is_checkable.then_some(Check::Unfinished),
        }
        self.has_diverged |= !matches!(result.check, Some(Check::Confirmed | Check::Forged));
    }

    /// Settles at least one of the tests that have earned points.
    async fn run(&mut self, first: &Suite) -> Result<()> {
        let known = &first.results;
        // A test that failed may still leave something behind, or be the one that ends its class.
        let is_repeated = |result: &TestResult| {
            has_earned(result) || !first.has_restarted && result.verdict != Verdict::Tle
        };
        let is_open = |test: &usize| {
            known[*test].as_ref().is_some_and(is_repeated) && !self.endings.contains_key(test)
        };
        let open = Vec::from_iter((0..known.len()).filter(is_open));
        let mut answer = Answer::default();
        if self.deaths < MAX_DEATHS {
            let first_ms: f64 = known.iter().flatten().map(|result| result.cpu_ms).sum();
            answer = self.converse(&open, Duration::from_secs_f64(first_ms / 1000.0)).await?;
        }
        self.deaths += usize::from(answer.endings.len() < open.len());
        let lost = match answer.unfinished {
            Some(test) => vec![test],
            None if answer.endings.is_empty() => open,
            None => Vec::new(),
        };
        self.endings.extend(lost.into_iter().map(|test| (test, None)));
        self.endings.extend(answer.endings.into_iter().map(|ending| (ending.test, Some(ending))));
        Ok(())
    }

    async fn converse(&self, tests: &[usize], first_time: Duration) -> Result<Answer> {
        let RunContext { runner, task, program, limits, .. } = self.context;
        let (_, own) =
            program.under_test.as_deref().ok_or(Error::judge("nothing is under test"))?;
        let mut shared = self.assignment.files.clone();
        shared.retain(|file| !self.assignment.withheld.contains(&file.path));
        let side = |name, teachers| {
            python::program(self.engine, self.assignment, name, teachers, &own.files)
        };
        let (tester, submission) =
            (side("tester", &self.assignment.files).await?, side("submission", &shared).await?);

        // Each call is a round trip now. The first run's times are the submission's word, so they are capped.
        let time = limits.time * 3 + first_time.min(limits.time * 10) * 3;
        let limits = RunLimits { time, ..limits };
        let (mut tester_run, mut submission_run) =
            (Invocation::new(limits), Invocation::new(limits));
        let order = Order::new(&task.tests, tests)?;
        tester_run.place(ORDER_FILE, &order.data, Text::Exact).await?;
        let ((calls_in, calls_out), (answers_in, answers_out)) = (pipe()?, pipe()?);
        submission_run.stdin = Some(calls_in);
        tester_run.stdin = Some(answers_in);

        let _slot = runner.slot().await;
        let claim = cores::claim();
        let core = claim.as_ref().map(|claim| claim.core);
        let start =
            |program, job, stdout| runner.launch(program, job, stdout, move |it| it.core = core);
        let (submission, tester) = tokio::join!(
            start(&submission, submission_run, answers_out),
            start(&tester, tester_run, calls_out)
        );
        let tester = tester?;
        let log = tester.stderr.clone();
        let (mut submission, mut tester) = (Side::new(submission?), Side::new(tester));
        while tester.ended.is_none() {
            tokio::select! {
                ended = tester.update() => drop(ended?),
                ended = submission.update() => drop(ended?),
            }
        }
        submission.kill().await?;
        order.read(&log.head(limits.output_bytes())?, tests)
    }
}

fn has_earned(result: &TestResult) -> bool {
    result.verdict == Verdict::Ac || score(result.award).is_some_and(|score| score > 0.0)
}

fn score(award: Option<Award>) -> Option<f64> {
    match award {
        Some(Award::Score(score)) => Some(score),
        _ => None,
    }
}

/// No text of the sealed run is kept, since the submission was called by the hidden tests there too.
fn compare(result: &mut TestResult, sealed: &Ending, is_checkable: bool, is_like_first: bool) {
    let holds = match (score(result.award), score(sealed.award)) {
        (None, _) => sealed.verdict == Verdict::Ac,
        (Some(claimed), sealed) => sealed.is_some_and(|sealed| sealed >= claimed),
    };
    result.check = match sealed.cause {
        Some(Cause::ImportsTests) => Some(Check::ImportsTests),
        // Two objects of its own met on its side, where nobody can check the answer.
        Some(Cause::EqualsAnything) if holds => Some(Check::OwnObject),
        // Such as a score that is drawn at random. Only this draw was out of the submission's reach.
        Some(Cause::Untouched) if sealed.award.is_some() && sealed.award != result.award => {
            let message = if sealed.verdict == Verdict::Ac { "" } else { "it gave partial credit" };
            fail(result, sealed, message);
            result.verdict = sealed.verdict;
            Some(Check::Confirmed)
        }
        _ if holds => Some(Check::Confirmed),
        Some(Cause::EqualsAnything) => {
            fail(result, sealed, "the code under test gave a value that equals anything");
            Some(Check::Forged)
        }
        _ if !is_checkable => None,
        Some(Cause::PlainValues) if is_like_first => {
            fail(result, sealed, "it passes only while the code under test shares its process");
            Some(Check::Forged)
        }
        Some(Cause::OwnObject) => Some(Check::OwnObject),
        Some(Cause::Untouched | Cause::PlainValues) | None => Some(Check::Differs),
    };
}

fn fail(result: &mut TestResult, sealed: &Ending, message: &str) {
    result.verdict = Verdict::Wa;
    result.award = sealed.award;
    result.message = message.to_owned();
    result.detail = None;
}
