//! Watches one run: polls its process tree, and stops it at a limit.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::FileType;
use rustix::process::{Pid, Signal};

use super::cpu::CpuMeter;
use super::fifos::Fifos;
use super::held::Held;
use super::memory;
use super::procfs::{Process, Threads};
use super::reaper::{Reaped, Reaper};
use super::scratch::Scratch;
use super::stillness::Listener;
use crate::wire::{self, Reply, Request, Run};
use crate::{Clock, Exit, Limits, MAX_PAUSE, Stop, Usage, Wait};

const POLL: Duration = Duration::from_millis(10);

pub(super) struct Monitor<'a> {
    limits: Limits,
    needs_exact_peak: bool,
    listener: Option<Listener<'a>>,
    started: Instant,
    last_poll: Instant,
    polls: u64,
    /// Time in which it neither ran, nor could have, nor waited for the other side.
    asleep: Duration,
    cpu: CpuMeter,
    /// As of the last poll.
    clock: Clock,
    socket_bytes: u64,
    /// The last sum over several processes.
    last_sum_kib: u64,
    peak_kib: u64,
    repeats_shared_pages: bool,
    /// For how many polls in a row `/proc` has not shown the first process.
    polls_unseen: u32,
    peak_output: u64,
    least_free_disk: Option<u64>,
}

impl<'a> Monitor<'a> {
    pub(super) fn new(
        run: &'a Run,
        stdio: &[OwnedFd; 3],
        fifos: &'a Fifos<'a>,
        socket_bytes: u64,
    ) -> io::Result<Self> {
        let listener =
            run.dialogue.as_deref().map(|quiet| Listener::new(quiet, stdio, fifos)).transpose()?;
        let started = Instant::now();
        Ok(Self {
            limits: run.limits,
            needs_exact_peak: run.needs_exact_peak,
            listener,
            started,
            last_poll: started,
            polls: 0,
            asleep: Duration::ZERO,
            cpu: CpuMeter::default(),
            clock: Clock::default(),
            socket_bytes,
            last_sum_kib: 0,
            peak_kib: 0,
            repeats_shared_pages: false,
            polls_unseen: 0,
            peak_output: 0,
            least_free_disk: None,
        })
    }

    pub(super) fn watch(
        mut self,
        first: Pid,
        stdio: [OwnedFd; 3],
        socket: BorrowedFd<'_>,
        reaper: &mut Reaper,
        scratch: &Scratch,
    ) -> io::Result<Usage> {
        // Pipes are closed here, so that end of input depends on the program alone.
        let is_file = |stream: &OwnedFd| {
            rustix::fs::fstat(stream)
                .is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode).is_file())
        };
        let outputs: Vec<OwnedFd> = stdio.into_iter().skip(1).filter(is_file).collect();
        let output_bytes = || {
            let sizes = outputs.iter().filter_map(|output| rustix::fs::fstat(output).ok());
            sizes.map(|stat| stat.st_size as u64).sum::<u64>() + scratch.written_bytes()
        };
        let mut reaped = Reaped::new(first);
        let (mut stop, mut any_left) = (None, true);
        while stop.is_none() && reaped.exit.is_none() {
            let mut ready = [
                PollFd::new(&socket, PollFlags::IN),
                PollFd::from_borrowed_fd(reaper.signals(), PollFlags::IN),
            ];
            let timeout = Timespec::try_from(POLL.saturating_sub(self.last_poll.elapsed()))
                .unwrap_or_default();
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut ready, Some(&timeout)))?;
            let asked = !ready[0].revents().is_empty();
            any_left = reaper.collect(&mut reaped);
            if reaped.exit.is_some() {
                break;
            }
            let mut next = Next::GoOn;
            if asked {
                next = serve_request(socket, first, reaper, self.clock)?;
            }
            if next == Next::Stop {
                stop = Some(Stop::Asked);
            } else if next == Next::Pause || !asked && self.last_poll.elapsed() >= POLL {
                let processes = reaper.processes(self.threads_to_read());
                self.check_seen(first, &processes)?;
                self.measure(&processes, scratch, output_bytes);
                self.measure_disk(scratch);
                stop = self.poll(&processes, &reaped, socket)?;
            }
            if next == Next::Pause && stop.is_none() {
                stop = self.pause(first, socket)?;
            }
        }
        let wall = self.started.elapsed();
        self.measure_disk(scratch);
        if any_left {
            reaper.kill_all(&mut reaped);
        }
        let exit = reaped.exit.ok_or_else(|| io::Error::other("the program was lost"))?;
        Ok(Usage {
            exit,
            // It may have ended by itself just before the kill; the figures still show any excess.
            stop: stop.filter(|&stop| {
                exit == Exit::Signal(libc::SIGKILL) || matches!(stop, Stop::Tasks | Stop::Wall)
            }),
            cpu: self.cpu.total(&reaped),
            wall,
            memory_kib: reaped.peak_kib.max(self.peak_kib),
            repeats_shared_pages: self.repeats_shared_pages,
            output_bytes: output_bytes().max(self.peak_output),
            free_disk_bytes: self.least_free_disk,
        })
    }

    /// Only a dialogue asks what each thread waits for.
    fn threads_to_read(&self) -> Threads {
        if self.listener.is_some() { Threads::All } else { Threads::UntilOneRuns }
    }

    /// Keeps the run stopped until the caller resumes it. Any other request, or none, ends it.
    fn pause(&mut self, first: Pid, socket: BorrowedFd<'_>) -> io::Result<Option<Stop>> {
        rustix::process::kill_process_group(first, Signal::STOP)?;
        wire::send(socket, &Reply::Clock(self.clock), &[])?;
        let (mut ready, timeout) =
            ([PollFd::new(&socket, PollFlags::IN)], Timespec::try_from(MAX_PAUSE).ok());
        let count =
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut ready, timeout.as_ref()))?;
        if count == 0 || !matches!(receive(socket)?.0, Request::Resume) {
            return Ok(Some(Stop::Asked));
        }
        rustix::process::kill_process_group(first, Signal::CONT)?;
        self.started += self.last_poll.elapsed();
        self.last_poll = Instant::now();
        Ok(None)
    }

    fn measure_disk(&mut self, scratch: &Scratch) {
        self.least_free_disk =
            self.least_free_disk.into_iter().chain(scratch.free_disk_bytes()).min();
    }

    fn poll(
        &mut self,
        processes: &[Process],
        reaped: &Reaped,
        socket: BorrowedFd<'_>,
    ) -> io::Result<Option<Stop>> {
        // Capped, so that a stall of the whole machine is not billed as sleep.
        let interval =
            std::mem::replace(&mut self.last_poll, Instant::now()).elapsed().min(POLL * 10);
        let cpu = self.cpu.poll(processes, reaped, interval);

        let threads = || processes.iter().flat_map(|process| &process.threads);
        let heard = self.listener.as_mut().and_then(|listener| listener.listen(processes));
        let stillness = heard.as_ref().map(|(stillness, _)| *stillness);
        if let Some((stillness, fifos)) = heard {
            wire::send(socket, &Reply::Still(stillness, fifos), &[])?;
        }
        let is_asleep = match self.listener {
            Some(_) => stillness.is_some_and(|stillness| stillness.wait == Wait::Other),
            None => threads().all(|thread| !matches!(thread.state, b'R' | b'D')),
        };
        if is_asleep {
            self.asleep += interval;
        }

        self.clock = Clock { cpu, asleep: self.asleep };

        let limits = &self.limits;
        let tasks: usize = processes.iter().map(|process| process.thread_ids.len()).sum();
        let passed = [
            (Stop::Memory, self.peak_kib.max(reaped.peak_kib) > limits.memory_kib),
            (Stop::Output, self.peak_output > limits.output_bytes),
            (Stop::Cpu, cpu > limits.cpu),
            (Stop::Tasks, tasks > limits.tasks as usize),
            (Stop::Wall, cpu + self.asleep > limits.wall),
            (Stop::Deadline, self.started.elapsed() > limits.deadline),
        ];
        Ok(passed.into_iter().find_map(|(stop, passed)| passed.then_some(stop)))
    }

    /// A program that `/proc` hides, as it can under `hidepid`, would seem to use nothing.
    fn check_seen(&mut self, first: Pid, processes: &[Process]) -> io::Result<()> {
        const MAX_POLLS_UNSEEN: u32 = 50;
        let is_seen = processes.iter().any(|process| process.pid as i32 == first.as_raw_pid());
        self.polls_unseen = if is_seen { 0 } else { self.polls_unseen + 1 };
        if self.polls_unseen > MAX_POLLS_UNSEEN {
            return Err(io::Error::other("cannot measure the program, since /proc hides it"));
        }
        Ok(())
    }

    /// Updates the peaks of memory and output. `written` is what the streams and the folders show.
    fn measure(&mut self, processes: &[Process], scratch: &Scratch, written: impl Fn() -> u64) {
        let held = Held::in_descriptors(processes, self.socket_bytes, scratch.disk_folder());
        self.polls += 1;
        let (shared_kib, mapped_files) = if self.polls.is_multiple_of(4) {
            held.in_mappings(processes, scratch.disk_folder())
        } else {
            (0, 0)
        };
        // The kernel caps each file at the limit, so one such file is let pass.
        let unseen = mapped_files.saturating_sub(1).saturating_mul(self.limits.output_bytes + 1);
        // Asked last, so that a file that loses its name meanwhile does not count twice.
        let written = written() + held.unlinked_bytes();
        self.peak_output = self.peak_output.max(unseen.saturating_add(written));

        let buffers_kib = held.buffers_kib();
        let resident = || processes.iter().map(|process| process.resident_kib);
        let largest = resident().max().unwrap_or(0);
        // Resident sets count a page once for each process that shares it, so they only bound the sum.
        let bound = resident().sum::<u64>() + buffers_kib;
        // Reading the shares walks every page table. Below the limit, they only refine a figure.
        let could_matter = self.needs_exact_peak || bound > self.limits.memory_kib;
        let may_be_peak = processes.len() > 1 && bound > self.peak_kib && could_matter;
        let (mut sum, mut is_exact) = (0, true);
        if may_be_peak {
            for process in processes {
                let share = process.proportional_kib();
                sum += share.unwrap_or(process.resident_kib);
                is_exact &= share.is_some();
            }
        }
        // It must last for two polls: during a `vfork` or an exit, one reading can count memory twice.
        let lasting = sum.min(std::mem::replace(&mut self.last_sum_kib, sum));
        self.repeats_shared_pages |= !is_exact && lasting > largest.max(self.peak_kib);
        self.peak_kib = self.peak_kib.max(largest.max(lasting).max(shared_kib) + buffers_kib);
    }
}

/// What a request leaves for the watch to do.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    GoOn,
    Pause,
    Stop,
}

/// Serves a request that arrives during a run.
fn serve_request(
    socket: BorrowedFd<'_>,
    first: Pid,
    reaper: &Reaper,
    clock: Clock,
) -> io::Result<Next> {
    match receive(socket)? {
        (Request::Interrupt, _) => rustix::process::kill_process(first, Signal::INT)?,
        (Request::CopyMemory, Some(file)) => {
            let is_whole = memory::copy(&reaper.processes(Threads::All), file.into()).is_ok();
            wire::send(socket, &Reply::MemoryCopied(is_whole), &[])?;
        }
        (Request::Clock, _) => wire::send(socket, &Reply::Clock(clock), &[])?,
        (Request::Pause, _) => return Ok(Next::Pause),
        _ => return Ok(Next::Stop),
    }
    Ok(Next::GoOn)
}

fn receive(socket: BorrowedFd<'_>) -> io::Result<(Request, Option<OwnedFd>)> {
    let mut descriptors = Vec::new();
    let request = wire::receive(socket, &mut [0; 16], &mut descriptors)?;
    Ok((request, descriptors.pop()))
}
