//! Reaps a run's processes, which recovers their usage, and kills the leftovers.

use std::collections::HashSet;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::procfs::{self, Process, Threads};
use super::{Doing, checked};
use crate::Exit;

pub(super) struct Reaper {
    /// Readable when a child has ended.
    signals: OwnedFd,
    is_init: bool,
    /// The fork server, which belongs to no run.
    pub spared: Option<Pid>,
}

/// The usage of the processes reaped so far.
pub(super) struct Reaped {
    first: Pid,
    /// That of the first process.
    pub exit: Option<Exit>,
    pub cpu: Duration,
    pub page_faults: u64,
    pub peak_kib: u64,
}

impl Reaped {
    pub(super) fn new(first: Pid) -> Self {
        Self { first, exit: None, cpu: Duration::ZERO, page_faults: 0, peak_kib: 0 }
    }

    /// Reaps every child that has ended, or waits for all. Returns whether any remain.
    fn collect(&mut self, wait: bool, spared: &mut Option<Pid>) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: `rusage` is plain data, and both pointers are to live locals.
            let (pid, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (
                    libc::wait4(
                        -1,
                        &mut status,
                        libc::__WALL | if wait { 0 } else { libc::WNOHANG },
                        &mut usage,
                    ),
                    usage,
                )
            };
            if pid <= 0 {
                return pid == 0;
            }
            if spared.take_if(|spared| spared.as_raw_pid() == pid).is_some() {
                continue;
            }
            for time in [usage.ru_utime, usage.ru_stime] {
                self.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            }
            self.page_faults += usage.ru_minflt as u64;
            self.peak_kib = self.peak_kib.max(usage.ru_maxrss as u64);
            if pid == self.first.as_raw_nonzero().get() && self.exit.is_none() {
                self.exit = Some(if libc::WIFEXITED(status) {
                    Exit::Code(libc::WEXITSTATUS(status))
                } else {
                    Exit::Signal(libc::WTERMSIG(status))
                });
            }
        }
    }
}

impl Reaper {
    pub(super) fn new(is_init: bool) -> io::Result<Self> {
        if !is_init {
            rustix::process::set_child_subreaper(Some(rustix::process::getpid()))
                .doing("adopt the orphans of programs")?;
        }
        // SAFETY: the set is initialised before use, and the new descriptor has no other owner.
        let signals = unsafe {
            let mut set = std::mem::zeroed();
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, libc::SIGCHLD);
            let signals =
                checked(libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK))?;
            // A signal meant for every `judge` process must not end this one before it has cleaned up.
            for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGPIPE, libc::SIGXFSZ]
            {
                libc::sigaddset(&mut set, signal);
            }
            libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
            OwnedFd::from_raw_fd(signals)
        };
        Ok(Self { signals, is_init, spared: None })
    }

    pub(super) fn signals(&self) -> BorrowedFd<'_> {
        self.signals.as_fd()
    }

    /// Reaps what has ended, and returns whether anything still runs.
    pub(super) fn collect(&mut self, reaped: &mut Reaped) -> bool {
        let _ = rustix::io::read(&self.signals, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        reaped.collect(false, &mut self.spared)
            && (self.spared.is_none() || !self.children().is_empty())
    }

    /// Every process of the run.
    pub(super) fn processes(&self, threads: Threads) -> Vec<Process> {
        // In a PID namespace, `/proc` lists only the launcher, the fork server and the run.
        let list = || {
            let mut pids = procfs::numbers_in("/proc");
            pids.retain(|&pid| pid != 1 && Pid::from_raw(pid as i32) != self.spared);
            pids
        };
        procfs::with_descendants(self.children(), threads, self.is_init.then_some(&list))
    }

    fn children(&self) -> Vec<u32> {
        let mut children = procfs::children(std::process::id());
        children.retain(|&pid| Pid::from_raw(pid as i32) != self.spared);
        children
    }

    pub(super) fn kill_all(&mut self, reaped: &mut Reaped) {
        if self.is_init && self.spared.is_none() {
            // SAFETY: takes no pointer. From PID 1, -1 is all else in the namespace.
            unsafe { libc::kill(-1, libc::SIGKILL) };
        } else {
            kill_generations(|| self.children());
        }
        reaped.collect(self.spared.is_none(), &mut self.spared);
    }

    /// Kills the fork server too.
    pub(super) fn kill_everything(&mut self) {
        self.spared = None;
        self.kill_all(&mut Reaped::new(Pid::INIT));
    }
}

impl Drop for Reaper {
    fn drop(&mut self) {
        self.kill_everything();
    }
}

/// Kills only unreaped children, whose ids cannot have been reused; their orphans
/// become children in turn. The dead keep their slots meanwhile, which starves a fork bomb.
fn kill_generations(children: impl Fn() -> Vec<u32>) {
    let mut dead = HashSet::new();
    loop {
        let alive: Vec<Pid> = children()
            .into_iter()
            .filter(|&pid| dead.insert(pid))
            .filter_map(|pid| Pid::from_raw(pid as i32))
            .collect();
        if alive.is_empty() {
            return;
        }
        for &pid in &alive {
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
        for &pid in &alive {
            let _ = rustix::process::waitid(
                WaitId::Pid(pid),
                WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
            );
        }
    }
}
