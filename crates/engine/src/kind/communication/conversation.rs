//! Follows a manager and its processes to their ends, and finds the first cause of a failure.

use std::time::Duration;

use futures_util::future::select_all;
use judge_model::decide::{CheckerVerdict, Facts, Fault};
use judge_model::{Data, Result};
use judge_sandbox::{Exit, Stillness, Stop, Timestamp, Usage, Wait};
use rustix::process::Signal;
use tokio::time::{Instant, sleep_until};

use super::channels::Link;
use super::deadlock;
use crate::kind::dialogue::{PipeTasks, Side, Watch};
use crate::kind::pass::{NO_USAGE, Pass, RunContext};
use crate::referee::{CheckerReport, Referee};
use crate::run::FinishedRun;

/// How long processes get to end by themselves, once the manager has rejected them over bare FIFOs.
const GRACE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Clear,
    /// A deadlock that only real FIFOs have.
    StuckInOpen,
    /// Over bare FIFOs, either side may have caused the other's failure.
    InDoubt,
    /// Over bare FIFOs, the manager accepted, and a process died of writing to it after that.
    OnlyWroteLate,
}

struct Process<'a> {
    side: Side<'a>,
    link: Link,
    /// Whether the manager waited for more from it, and was given the end of input.
    has_run_out: bool,
    /// Whether its own fault counts. It does not if the manager had rejected what it read before.
    is_answerable: bool,
}

pub(super) struct Conversation<'a, 'c, 't> {
    context: RunContext<'a>,
    referee: &'a Referee,
    manager: Side<'a>,
    printed: Data,
    processes: Vec<Process<'a>>,
    pipe_tasks: PipeTasks<'c, 't>,
    is_bare: bool,
    watch: Watch,
    /// When a side last ended or was sent the end of input; older stillness proves nothing.
    last_change: Timestamp,
    grace_ends: Option<Instant>,
    report: CheckerReport,
    facts: Facts,
}

impl Process<'_> {
    fn fault(&self) -> Option<Fault> {
        self.side.ended.as_ref()?.fault()
    }

    fn has_broken_pipe(&self) -> bool {
        let run = self.side.ended.as_ref().filter(|_| self.fault().is_some());
        run.is_some_and(|run| {
            run.usage.exit == Exit::Signal(Signal::PIPE.as_raw())
                || run.stderr().contains("Broken pipe")
        })
    }
}

impl<'a, 'c, 't> Conversation<'a, 'c, 't> {
    pub(super) fn new(
        context: RunContext<'a>,
        referee: &'a Referee,
        (manager, printed): (Side<'a>, Data),
        processes: impl Iterator<Item = (Side<'a>, Link)>,
        pipe_tasks: PipeTasks<'c, 't>,
        is_bare: bool,
    ) -> Self {
        let process =
            |(side, link)| Process { side, link, has_run_out: false, is_answerable: true };
        Self {
            context,
            referee,
            manager,
            printed,
            processes: processes.map(process).collect(),
            pipe_tasks,
            is_bare,
            watch: Watch::default(),
            last_change: Timestamp::now(),
            grace_ends: None,
            report: CheckerReport::default(),
            facts: Facts::default(),
        }
    }

    pub(super) async fn run(&mut self) -> Result<Ending> {
        let ending = loop {
            let sides = self.processes.iter_mut().map(|process| &mut process.side);
            let mut sides = Vec::from_iter(sides.chain([&mut self.manager]));
            if sides.iter().all(|side| side.ended.is_some()) {
                let accepts = matches!(self.facts.checker, Some(CheckerVerdict::Accept(_)));
                break match self.is_bare && self.processes.iter().any(Process::has_broken_pipe) {
                    false => Ending::Clear,
                    true if accepts => Ending::OnlyWroteLate,
                    true => Ending::InDoubt,
                };
            }
            let updates = select_all(sides.iter_mut().map(|side| Box::pin(side.update())));
            let grace = self.grace_ends;
            let (has_ended, index) = tokio::select! {
                // Bytes on their way through the relay come before any news of stillness.
                biased;
                flooded = self.pipe_tasks.work() => if !flooded? { continue } else {
                    self.facts.fault = Some(self.context.limits.too_much_output());
                    break Ending::Clear;
                },
                (has_ended, index, _) = updates => (has_ended?, index),
                () = async { sleep_until(grace.unwrap_or_else(Instant::now)).await }, if grace.is_some() => break Ending::InDoubt,
            };
            let ending = match has_ended {
                false => self.consider_stillness(),
                true if index == self.processes.len() => self.manager_ended().await?,
                true => self.process_ended(index)?,
            };
            if let Some(ending) = ending {
                break ending;
            }
        };
        self.manager.kill().await?;
        for Process { side, link, .. } in &mut self.processes {
            side.kill().await?;
            for channel in [&mut link.to_manager, &mut link.to_process] {
                channel.pass_on_end();
                channel.drain(u64::MAX, &mut self.pipe_tasks)?;
            }
        }
        if self.pipe_tasks.last_move().is_some() {
            self.pipe_tasks.finish().await?;
        }
        Ok(ending)
    }

    async fn manager_ended(&mut self) -> Result<Option<Ending>> {
        self.last_change = Timestamp::now();
        if let Some(run) = &mut self.manager.ended {
            run.stdout = self.printed.clone();
            self.report = self.referee.read(run)?;
            self.facts.checker.clone_from(&self.report.verdict);
        }
        let accepts = matches!(self.facts.checker, Some(CheckerVerdict::Accept(_)));
        match self.facts.checker {
            _ if accepts || !self.is_bare => {}
            Some(CheckerVerdict::Reject(_)) => self.grace_ends = Some(Instant::now() + GRACE),
            _ => return Ok(Some(Ending::InDoubt)),
        }
        for process in self.processes.iter_mut().filter(|_| !self.is_bare) {
            process.is_answerable = accepts || process.has_run_out;
            if !process.is_answerable {
                process.side.kill().await?;
            }
            process.link.to_process.pass_on_end();
            process
                .link
                .to_manager
                .drain(self.context.limits.output_bytes(), &mut self.pipe_tasks)?;
        }
        Ok(None)
    }

    fn process_ended(&mut self, index: usize) -> Result<Option<Ending>> {
        self.last_change = Timestamp::now();
        let process = &mut self.processes[index];
        process.link.to_process.drain(u64::MAX, &mut self.pipe_tasks)?;
        let stop = process.side.ended.as_ref().and_then(|run| run.usage.stop);
        Ok(match stop {
            _ if !self.is_bare || process.fault().is_none() || process.has_broken_pipe() => None,
            // Its time ran out before the manager had anything against it.
            Some(Stop::Cpu | Stop::Wall | Stop::Deadline) => Some(self.blame(index)),
            _ => Some(Ending::InDoubt),
        })
    }

    fn blame(&mut self, culprit: usize) -> Ending {
        for (index, process) in self.processes.iter_mut().enumerate() {
            process.is_answerable = index == culprit;
        }
        Ending::Clear
    }

    /// The processes that the sleeping manager waits for, or may.
    fn awaited(&self) -> Vec<usize> {
        match &self.manager.fifos.awaited[..] {
            [] => (0..self.processes.len()).collect(),
            fifos => fifos.iter().map(|fifo| fifo / 2).collect(),
        }
    }

    fn fresh(&self, side: &Side<'_>) -> Option<Stillness> {
        let changed = self.pipe_tasks.last_move().unwrap_or(self.last_change).max(self.last_change);
        side.still.filter(|still| still.until > changed)
    }

    fn consider_stillness(&mut self) -> Option<Ending> {
        let (manager, awaited) = (self.fresh(&self.manager), self.awaited());
        if let Some(Stillness { wait: wait @ (Wait::Input | Wait::Output), .. }) = manager {
            let has_ended = |index: &usize| self.processes[*index].side.ended.is_some();
            let ended = Vec::from_iter(awaited.iter().copied().filter(has_ended));
            let (faulty, clean): (Vec<_>, Vec<_>) =
                ended.iter().partition(|&&index| self.processes[index].fault().is_some());
            if wait == Wait::Input && clean.into_iter().any(|index| self.run_out(index)) {
                return None;
            }
            match faulty.first() {
                _ if ended.len() < awaited.len() => {}
                // It has read all that there is and found nothing wrong, so the fault stands.
                Some(&culprit) if !self.is_bare => return Some(self.blame(culprit)),
                _ if self.is_bare => return Some(Ending::InDoubt),
                _ => {}
            }
        }
        let sides = self.processes.iter().map(|process| &process.side);
        let running = sides.filter(|side| side.ended.is_none());
        let waits = |side| self.fresh(side).filter(|still| still.wait != Wait::Other);
        let mut all = running.map(waits).collect::<Option<Vec<_>>>()?;
        if self.manager.ended.is_none() {
            all.push(manager.filter(|still| still.wait != Wait::Other || !still.timed)?);
        }
        self.watch.observe(&all, self.context.limits.wall())?;
        self.end_standstill(manager.map(|still| still.wait), &awaited)
    }

    /// Gives the manager the end of the process's output, unless it has had it.
    fn run_out(&mut self, index: usize) -> bool {
        let process = &mut self.processes[index];
        let is_news = process.link.to_manager.pass_on_end();
        if is_news {
            (process.has_run_out, self.last_change) = (true, Timestamp::now());
        }
        is_news
    }

    /// Nobody can go on. `manager` is what that waits for, unless it has ended.
    fn end_standstill(&mut self, manager: Option<Wait>, awaited: &[usize]) -> Option<Ending> {
        // Whoever waits on a channel that its writer has closed is owed the end of input.
        for index in 0..self.processes.len() {
            let Process { side, link, .. } = &mut self.processes[index];
            let Some(still) = side.still else { continue };
            if still.wait == Wait::Input
                && self.manager.fifos.closed.contains(&(2 * index + 1))
                && link.to_process.pass_on_end()
            {
                self.last_change = Timestamp::now();
                return None;
            }
            let has_closed =
                side.fifos.closed.contains(&1) || !side.has_fifos && still.closed_stdout;
            let is_read = manager == Some(Wait::Input) && awaited.contains(&index);
            if has_closed && is_read && self.run_out(index) {
                return None;
            }
        }
        if let Some(culprit) = self.processes.iter().position(|it| it.fault().is_some()) {
            return Some(self.blame(culprit));
        }
        let name = &self.referee.program.name;
        let sides = Vec::from_iter(self.processes.iter().map(|process| &process.side));
        let is_in_open = sides.iter().copied().chain([&self.manager]).any(|it| it.fifos.is_opening);
        let mut ending = Ending::Clear;
        match manager {
            None if self.is_bare => return Some(Ending::InDoubt),
            Some(Wait::Other) => {
                let cause = format!("the manager {name} hangs: it waits for none of its FIFOs");
                self.facts.checker = Some(CheckerVerdict::Broken(cause));
            }
            _ => {
                let account = deadlock::account(&self.manager, &sides, awaited);
                // The order of opening is the stub's business, where there is one.
                if self.manager.fifos.is_opening && !self.context.task.build.includes.is_empty() {
                    let cause = format!("the stub and {name} are deadlocked: {account}");
                    self.facts.checker = Some(CheckerVerdict::Broken(cause));
                } else {
                    self.facts.deadlock = Some(account);
                }
                ending = if is_in_open { Ending::StuckInOpen } else { ending };
            }
        }
        self.processes.iter_mut().for_each(|process| process.is_answerable = false);
        Some(ending)
    }

    pub(super) fn conclude(mut self) -> Pass {
        let count = self.processes.len();
        let runs = self.processes.iter().filter_map(|process| process.side.ended.as_ref());
        let usage = runs.clone().fold(NO_USAGE, |sum, FinishedRun { usage, .. }| Usage {
            cpu: sum.cpu + usage.cpu,
            wall: sum.wall.max(usage.wall),
            memory_kib: sum.memory_kib.max(usage.memory_kib),
            free_disk_bytes: sum.free_disk_bytes.into_iter().chain(usage.free_disk_bytes).min(),
            ..sum
        });
        let mut stderr = String::new();
        for (index, (process, run)) in self.processes.iter().zip(runs).enumerate() {
            let (said, who) = (run.stderr(), deadlock::name(index, count));
            let fault = run.explained_fault(&said).filter(|_| process.is_answerable);
            if let Some(mut fault) = fault.filter(|_| self.facts.fault.is_none()) {
                fault
                    .message
                    .insert_str(0, &if count > 1 { format!("{who} ") } else { String::new() });
                self.facts.fault = Some(fault);
            }
            if !said.is_empty() {
                stderr += &if count > 1 { format!("{who}:\n{}\n", said.trim_end()) } else { said };
            }
        }
        let of_sum = self.context.limits.fault(&Usage { cpu: usage.cpu, ..NO_USAGE });
        if let Some(mut fault) = of_sum.filter(|_| self.facts.fault.is_none()) {
            fault.message.insert_str(0, if count > 1 { "the processes together " } else { "" });
            self.facts.fault = Some(fault);
        }
        if let Some(index) = self.processes.iter().position(|process| process.has_run_out) {
            let early =
                format!("{} ended while the manager waited for more", deadlock::name(index, count));
            self.facts.checker = match self.facts.checker.take() {
                // IOI's managers take a process that leaves without its stub's farewell for their own failure.
                Some(CheckerVerdict::Broken(_)) if self.report.gives_up => {
                    Some(CheckerVerdict::Reject(early))
                }
                Some(CheckerVerdict::Broken(cause)) => {
                    Some(CheckerVerdict::Broken(format!("{cause}, after {early}")))
                }
                other => other,
            };
        }
        let needs_check = !self.context.referees.checkers.is_empty()
            && matches!(self.facts.checker, Some(CheckerVerdict::Accept(_)));
        let Self { facts, report, printed, .. } = self;
        Pass {
            facts,
            usage,
            report,
            output: printed,
            written: Vec::new(),
            stderr,
            missed_its_turn: false,
            needs_check,
        }
    }
}
