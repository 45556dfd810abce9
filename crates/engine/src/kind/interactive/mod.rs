//! Runs a solution against an interactor, and finds the first cause of what went wrong.
//!
//! The judge holds the pipe into the interactor open, so the interactor sees
//! the end of its input only when the judge passes it on. Whatever it says
//! before that is about what the solution printed, whichever of the two ends first.

mod deadlock;
mod unflushed;
mod wiring;

use std::sync::Mutex;

use deadlock::Deadlock;
pub(crate) use deadlock::add_to_advice;
use judge_model::decide::{CheckerVerdict, Facts};
use judge_model::{Data, Error, Protocol, Result, Verdict};
use judge_sandbox::{Stop, Timestamp, Wait};
use unflushed::Unflushed;
use wiring::Wiring;

use super::dialogue::{Relay, Side, Transcript, Watch};
use super::pass::{Pass, RunContext};
use crate::referee::{CheckerReport, PassInput, Referee};
use crate::run::{FinishedRun, Program, RunLimits, cores};

pub(super) async fn run<'p>(
    context: RunContext<'p>,
    input: &PassInput<'_>,
    transcript: Option<&mut Transcript>,
) -> Result<Pass> {
    let RunContext { runner, referees, program, limits, .. } = context;
    let interactor = referees.interactor.as_ref().ok_or_else(|| Error::judge("no interactor"))?;
    let mut interactor_run = interactor.invocation(input).await?;
    let mut solution_run = context.invocation(input.test).await?;
    solution_run.limits.patience = interactor_run.limits.time;
    interactor_run.limits.patience = solution_run.limits.wall() * 2;
    let relay = transcript.map(|transcript| Mutex::new(Relay::new(transcript)));
    let (wiring, [solution_ends, interactor_ends]) = Wiring::new(relay.as_ref())?;
    (solution_run.stdin, interactor_run.stdin) =
        (Some(solution_ends.stdin), Some(interactor_ends.stdin));

    // On one core a round trip needs no other core to wake, and costs a seventh as much.
    let claim = cores::claim();
    let start = |program: &'p Program, job, stdout| {
        runner.launch(program, job, stdout, |launch| {
            launch.core = claim.as_ref().map(|claim| claim.core);
            launch.dialogue = Some(program.runtime.quiet_threads.clone());
        })
    };
    let (solution, referee) = tokio::join!(
        start(program, solution_run, solution_ends.stdout),
        start(&interactor.program, interactor_run, interactor_ends.stdout)
    );
    let mut interaction = Interaction {
        solution: Side::new(solution?),
        interactor: Side::new(referee?),
        referee: interactor,
        wiring,
        limits,
        watch: Watch::default(),
        last_change: Timestamp::now(),
        report: CheckerReport::default(),
        facts: Facts { checker_came_first: true, ..Facts::default() },
        missed_its_turn: false,
    };
    interaction.run().await?;
    let mut pass = interaction.conclude()?;
    pass.needs_check = interactor.protocol == Protocol::Testlib
        && !referees.checkers.is_empty()
        && matches!(pass.facts.checker, Some(CheckerVerdict::Accept(_)));
    Ok(pass)
}

struct Interaction<'a, 't> {
    solution: Side<'a>,
    interactor: Side<'a>,
    referee: &'a Referee,
    wiring: Wiring<'a, 't>,
    limits: RunLimits,
    watch: Watch,
    /// When a side last ended or was sent the end of input; older stillness proves nothing.
    last_change: Timestamp,
    report: CheckerReport,
    facts: Facts,
    missed_its_turn: bool,
}

impl Interaction<'_, '_> {
    async fn run(&mut self) -> Result<()> {
        while self.solution.ended.is_none() || self.interactor.ended.is_none() {
            tokio::select! {
                // Bytes on their way through the relay come before any news of stillness.
                biased;
                flooded = self.wiring.work() => if flooded? {
                    self.solution.kill().await?;
                    self.facts.fault = Some(self.limits.too_much_output());
                },
                ended = self.interactor.update() => if ended? { self.interactor_ended().await? } else { self.consider_stillness().await? },
                ended = self.solution.update() => if ended? { self.solution_ended()? } else { self.consider_stillness().await? },
            }
        }
        self.wiring.finish().await
    }

    async fn interactor_ended(&mut self) -> Result<()> {
        if let Some(run) = &self.interactor.ended {
            self.report = self.referee.read(run)?;
            self.facts.checker.clone_from(&self.report.verdict);
        }
        self.last_change = Timestamp::now();
        // After an acceptance, or once it has closed its stdout, the solution may still earn a fault of its own.
        if self.facts.checker_came_first
            && !matches!(self.facts.checker, Some(CheckerVerdict::Accept(_)))
        {
            return self.solution.kill().await;
        }
        if self.solution.ended.is_none() {
            self.wiring.drain_solution(self.limits.output_bytes())?;
        }
        Ok(())
    }

    fn solution_ended(&mut self) -> Result<()> {
        self.last_change = Timestamp::now();
        if self.interactor.ended.is_none() {
            self.wiring.drain_interactor()?;
            // With no fault to blame, there is no reason to keep the interactor waiting.
            if self.solution.ended.as_ref().is_some_and(|run| run.fault().is_none()) {
                self.pass_on_end_of_input();
            }
        }
        Ok(())
    }

    fn pass_on_end_of_input(&mut self) {
        self.wiring.close_interactor_input();
        self.facts.checker_came_first = false;
        self.last_change = Timestamp::now();
    }

    async fn consider_stillness(&mut self) -> Result<()> {
        let changed =
            self.wiring.last_move().map_or(self.last_change, |moved| moved.max(self.last_change));
        let fresh = |side: &Side<'_>| side.still.filter(|still| still.until > changed);
        let (solution, interactor) = (fresh(&self.solution), fresh(&self.interactor));
        if self.solution.ended.is_some() {
            return match interactor {
                // It has read all that there is and found nothing wrong, so the solution's fault stands.
                Some(still) if still.wait == Wait::Input && self.facts.checker_came_first => {
                    self.interactor.kill().await
                }
                Some(still)
                    if still.wait == Wait::Other && !still.timed && still.since <= still.until =>
                {
                    self.interactor_hangs().await
                }
                _ => Ok(()),
            };
        }
        let (Some(solution), Some(interactor)) = (solution, interactor) else {
            return Ok(());
        };
        if solution.closed_stdout && interactor.wait == Wait::Input && self.facts.checker_came_first
        {
            self.pass_on_end_of_input();
            return Ok(());
        }
        match Deadlock::seen(&mut self.watch, solution, interactor, self.limits.wall()) {
            None => Ok(()),
            Some(Deadlock::InteractorHangs) => self.interactor_hangs().await,
            Some(deadlock) => self.explain_deadlock(deadlock).await,
        }
    }

    async fn interactor_hangs(&mut self) -> Result<()> {
        self.interactor.kill().await?;
        self.solution.kill().await?;
        self.facts.checker = Some(CheckerVerdict::Broken(format!(
            "the interactor {} hangs: it waits for something other than the solution",
            self.referee.program.name
        )));
        self.report.stderr =
            self.interactor.ended.as_ref().map(FinishedRun::stderr).unwrap_or_default();
        Ok(())
    }

    async fn explain_deadlock(&mut self, deadlock: Deadlock) -> Result<()> {
        let unflushed = match deadlock {
            Deadlock::BothWrite => Unflushed::Unknown,
            _ => {
                unflushed::find(&mut self.solution, &mut self.interactor, &mut self.wiring).await?
            }
        };
        self.interactor.kill().await?;
        self.solution.kill().await?;
        self.missed_its_turn = deadlock != Deadlock::BothWrite
            && matches!(unflushed, Unflushed::Nothing | Unflushed::Unknown);
        self.facts.deadlock = Some(deadlock::advice(deadlock, &unflushed, self.solution.program));
        Ok(())
    }

    fn conclude(mut self) -> Result<Pass> {
        let run =
            self.solution.ended.as_ref().ok_or_else(|| Error::judge("the solution did not end"))?;
        // What it wrote once the judge had closed its input says nothing about the deadlock.
        let stderr = if self.facts.deadlock.is_some() { String::new() } else { run.stderr() };
        self.facts.fault = self.facts.fault.or_else(|| run.explained_fault(&stderr));
        let is_rejected = matches!(self.facts.checker, Some(CheckerVerdict::Reject(_)));
        // It was still running when it was rejected, and already over its time.
        if is_rejected
            && run.usage.stop == Some(Stop::Asked)
            && self.facts.fault.as_ref().is_some_and(|fault| fault.verdict == Verdict::Tle)
        {
            self.facts.checker_came_first = false;
        }
        let output = self.report.output.take().unwrap_or_else(Data::empty);
        let (facts, usage, report) = (self.facts, run.usage, self.report);
        Ok(Pass {
            facts,
            usage,
            report,
            output,
            written: Vec::new(),
            stderr,
            needs_check: false,
            missed_its_turn: self.missed_its_turn,
        })
    }
}
