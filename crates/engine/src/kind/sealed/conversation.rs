//! One dialogue between the tester and the submission, and who is to blame for how it ended.

use std::time::{Duration, Instant};

use judge_model::decide::Fault;
use judge_model::{Data, Detail, Error, Limits, Result, TestResult, Verdict, text};

use super::log::Log;
use super::order::Order;
use super::stopwatch::Reading;
use super::tester::Tester;
use crate::engine::Engine;
use crate::kind::dialogue::{Side, pipe};
use crate::run::{
    FinishedRun, Invocation, Program, RunLimits, cores, duplicate, memory_file, milliseconds,
};

const LOOK_EVERY: Duration = Duration::from_millis(15);
/// For the sandbox, which knows nothing of tests and steps.
pub(super) const NO_TIME_LIMIT: Duration = Duration::from_secs(24 * 3600);
const TESTERS_OUTPUT_MIB: u64 = 4096;

pub(super) struct Ending {
    /// In test order. There is at least one, unless the problem is at fault.
    pub results: Vec<(usize, TestResult)>,
    /// Whether the submission's file had run to its end.
    pub is_loaded: bool,
    /// What the last result rests on, if that is not the tester's word.
    pub fault: Option<Fault>,
    pub problems_fault: Option<String>,
}

struct Conversation<'a> {
    submission: Side<'a>,
    tester: Tester<'a>,
    limits: &'a Limits,
    log: Log,
    /// When the clocks were last asked for.
    asked: Option<Instant>,
    /// The first readings that surely lie within the current step, and within the current test.
    step_start: Option<Reading>,
    test_start: Option<Reading>,
    /// The submission's CPU time up to the last reading, which is spread over the results so far.
    cpu: Duration,
    cpu_spread: Duration,
    /// The test during which the judge stopped the submission, and why.
    stopped: Option<(usize, Fault)>,
}

pub(super) async fn hold<'a>(
    engine: &'a Engine,
    [submission, tester]: [&'a Program; 2],
    submissions_limits: RunLimits,
    limits: &'a Limits,
    order: &Order,
) -> Result<Ending> {
    let runner = &engine.runner;
    let mut submission_run = Invocation::new(submissions_limits);
    let testers_memory = limits.validation_memory_mib.max(limits.memory_mib);
    let testers_limits = RunLimits::new(NO_TIME_LIMIT, testers_memory, TESTERS_OUTPUT_MIB);
    let ((calls_in, calls_out), (answers_in, answers_out)) = (pipe()?, pipe()?);
    submission_run.stdin = Some(calls_in);
    let log = memory_file()?;
    let descriptors = [order.file().await?, answers_in, calls_out, duplicate(&log)?];

    // On one core a round trip needs no other core to wake.
    let claim = cores::claim();
    let core = claim.as_ref().map(|claim| claim.core);
    let (submission, tester) = tokio::join!(
        runner.launch(submission, submission_run, answers_out, |it| it.core = core),
        Tester::start(runner, tester, testers_limits, core, descriptors)
    );
    let mut conversation = Conversation {
        log: Log::new(Data::Open(log.into())),
        submission: Side::new(submission?),
        tester: tester?,
        limits,
        asked: None,
        step_start: None,
        test_start: None,
        cpu: Duration::ZERO,
        cpu_spread: Duration::ZERO,
        stopped: None,
    };
    conversation.run().await?;
    let ending = conversation.conclude();
    if engine.is_cold {
        conversation.tester.side.kill().await?;
    } else {
        conversation.tester.keep(runner);
    }
    ending
}

impl Conversation<'_> {
    async fn run(&mut self) -> Result<()> {
        let mut next_look = tokio::time::Instant::now() + LOOK_EVERY;
        while !self.tester.is_done() {
            tokio::select! {
                news = self.tester.update() => news?,
                ended = self.submission.update() => drop(ended?),
                () = tokio::time::sleep_until(next_look) => {
                    self.look().await?;
                    next_look = tokio::time::Instant::now() + LOOK_EVERY;
                }
            }
        }
        self.submission.kill().await?;
        // The next dialogue must not take this one's reading of the clock.
        while self.asked.is_some() && self.tester.side.clock().is_none() {
            self.tester.side.update().await?;
        }
        self.read_log().map(drop)
    }

    /// The clocks are asked between two readings of the log. If those agree, the step lasted throughout.
    async fn look(&mut self) -> Result<()> {
        let clocks = self.submission.clock().zip(self.tester.side.clock());
        if self.asked.is_some() && clocks.is_none() {
            return Ok(());
        }
        self.cpu = clocks.map_or(self.cpu, |(submission, _)| submission.cpu);
        let is_same_step = self.read_log()?;
        if is_same_step && let Some(((submission, tester), asked)) = clocks.zip(self.asked) {
            self.check_time(Reading { submission, tester, asked, answered: Instant::now() })
                .await?;
        }
        self.asked = Some(Instant::now());
        self.submission.ask_clock().await?;
        self.tester.side.ask_clock().await
    }

    /// Says whether the step is still the same.
    fn read_log(&mut self) -> Result<bool> {
        let (step, test, known) = (self.log.step, self.log.current, self.log.results.len());
        self.log.read()?;
        if let Some((_, first)) = self.log.results.get_mut(known) {
            first.cpu_ms = milliseconds(self.cpu.saturating_sub(self.cpu_spread));
            self.cpu_spread = self.cpu;
        }
        if self.log.current != test {
            self.test_start = None;
        }
        if self.log.step != step {
            self.step_start = None;
        }
        Ok(self.log.step == step)
    }

    async fn check_time(&mut self, now: Reading) -> Result<()> {
        let (own, testers) = (self.limits.time, self.limits.validation_time);
        let step_start = self.step_start.get_or_insert(now);
        let step_limit = own.max(self.log.least_step_time);
        let in_step = now.fault_since(step_start, step_limit, self.log.step_work, testers);
        let test_start = self.test_start.get_or_insert(now);
        let (total_time, work) = (self.log.total_time, self.log.test_work);
        let in_test = || now.fault_since(test_start, total_time?.max(own), work, testers);
        match (self.log.current, &self.stopped) {
            // The tester now says what it had asked for, and ends.
            (Some(test), None) => {
                if let Some(fault) = in_step.or_else(in_test) {
                    self.stopped = Some((test, fault));
                    self.submission.kill().await?;
                }
            }
            // The tester is not waiting for the submission, so it is held to its own limit.
            _ => {
                if now.fault_since(step_start, testers, Duration::ZERO, testers).is_some() {
                    self.tester.side.kill().await?;
                }
            }
        }
        Ok(())
    }

    fn conclude(&mut self) -> Result<Ending> {
        let Some(submission) = &self.submission.ended else {
            return Err(Error::judge("the submission's side of the dialogue did not end"));
        };
        let tester = self.tester.side.ended.as_ref();
        let mut results = std::mem::take(&mut self.log.results);
        let mut problems_fault = self.log.broken.take();
        let loss = self.log.loss.take();
        let input =
            loss.as_ref().map(|loss| text::excerpt(loss.input.as_bytes())).unwrap_or_default();
        let own_fault = submission.fault();
        let is_over_limit = |fault: &Fault| matches!(fault.verdict, Verdict::Mle | Verdict::Ole);
        let blamed = match (self.stopped.take(), self.log.current) {
            _ if problems_fault.is_some() => None,
            (Some(stopped), _) => Some(stopped),
            (None, Some(test)) => Some((
                test,
                match loss {
                    Some(loss) if !loss.cause.is_empty() => Fault::new(Verdict::Rte, loss.cause),
                    Some(_) => own_fault
                        .unwrap_or_else(|| Fault::new(Verdict::Rte, "exited without a result")),
                    None => testers_fault(tester),
                },
            )),
            (None, None) => results.last().map(|last| last.0).zip(own_fault.filter(is_over_limit)),
        };
        let fault = blamed.as_ref().map(|(_, fault)| fault.clone());
        if let Some((test, fault)) = blamed {
            let mut result = TestResult::unrun("", fault.verdict, fault.message);
            result.unsure |= fault.is_killed || fault.is_starved;
            result.detail =
                (!input.is_empty()).then(|| Box::new(Detail { input, ..Detail::default() }));
            results.retain(|(own, _)| *own < test);
            results.push((test, result));
        }
        if results.is_empty() && problems_fault.is_none() {
            let cause = self.log.crashed.take().or_else(|| Some(tester?.fault()?.message));
            let stderr = tester.map(FinishedRun::stderr).unwrap_or_default();
            let cause = text::with_last_words(&cause.unwrap_or("no result".into()), &stderr);
            problems_fault = Some(format!("the problem's tests did not start: {cause}"));
        }
        let spread: f64 = results.iter().map(|(_, result)| result.cpu_ms).sum();
        if let Some((_, last)) = results.last_mut() {
            last.cpu_ms += (milliseconds(submission.usage.cpu) - spread).max(0.0);
        }
        for (_, result) in &mut results {
            result.wall_ms = result.cpu_ms;
            result.memory_kib = submission.usage.memory_kib;
        }
        Ok(Ending { results, is_loaded: self.log.is_loaded, fault, problems_fault })
    }
}

/// The tester died during a test, on what the submission gave it.
fn testers_fault(tester: Option<&FinishedRun<'_>>) -> Fault {
    let fault =
        tester.and_then(FinishedRun::fault).unwrap_or_else(|| Fault::new(Verdict::Rte, "ended"));
    Fault {
        message: format!("on what it returned, the tests' own process {}", fault.message),
        ..fault
    }
}
