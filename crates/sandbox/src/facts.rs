//! What the sandbox reports.

use std::os::fd::OwnedFd;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The layers of containment. Limits and the reaping of leftovers need none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers {
    /// User, PID, mount, network, IPC and UTS namespaces.
    pub namespaces: bool,
    /// Landlock rules on files.
    pub landlock: bool,
    /// A seccomp deny-list.
    pub seccomp: bool,
}

/// News of a running program.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// Sent at every poll while a program in a dialogue sleeps, with its use of any FIFOs.
    Still(Stillness, Option<FifoUse>),
    /// Answers [`Cell::copy_memory`](crate::Cell::copy_memory), with whether the copy is whole.
    MemoryCopied(bool),
    /// Answers [`Cell::ask_clock`](crate::Cell::ask_clock).
    Clock(Clock),
    /// The program and everything that it started are gone. The descriptor is
    /// its working folder, if that was asked for, valid until the next run.
    Ended(Usage, Option<OwnedFd>),
}

/// How a run had spent its time at the last poll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// User and system time.
    pub cpu: Duration,
    /// What counts towards [`Limits::wall`](crate::Limits::wall) besides.
    pub asleep: Duration,
}

/// What a run used, over its whole process tree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// How the first process ended.
    pub exit: Exit,
    /// Why the sandbox killed it, if it did.
    pub stop: Option<Stop>,
    /// User and system time.
    pub cpu: Duration,
    /// From start to the end of the first process.
    pub wall: Duration,
    /// Peak resident memory: exact for one process, sampled for several and for kernel buffers.
    pub memory_kib: u64,
    /// Whether that counts a page once for each process that maps it, as the kernel did not tell their shares.
    pub repeats_shared_pages: bool,
    /// Stdout and stderr where they are files, and what it wrote in its folder and `/tmp`.
    pub output_bytes: u64,
    /// The least room that was seen on the working folder's disk; `None` if the folder is in memory.
    pub free_disk_bytes: Option<u64>,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// This signal killed it.
    Signal(i32),
}

/// Why the sandbox killed a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    /// Over [`Limits::cpu`](crate::Limits::cpu).
    Cpu,
    /// Over [`Limits::wall`](crate::Limits::wall).
    Wall,
    /// Over [`Limits::deadline`](crate::Limits::deadline).
    Deadline,
    /// Over [`Limits::memory_kib`](crate::Limits::memory_kib).
    Memory,
    /// Over [`Limits::output_bytes`](crate::Limits::output_bytes).
    Output,
    /// Over [`Limits::tasks`](crate::Limits::tasks), where the kernel did not refuse it.
    Tasks,
    /// By [`Cell::kill`](crate::Cell::kill).
    Asked,
}

/// Every thread of a program is asleep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stillness {
    /// No thread ran from this moment…
    pub since: Timestamp,
    /// …to this one, which is earlier if only one poll has seen it asleep.
    pub until: Timestamp,
    /// What it waits for.
    pub wait: Wait,
    /// Whether a timer may wake it.
    pub timed: bool,
    /// Whether none of its processes still holds the pipe that was its stdout.
    pub closed_stdout: bool,
}

/// What a sleeping program does with its FIFOs, by their places in
/// [`Launch::fifos`](crate::Launch::fifos).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FifoUse {
    /// Those that it waits for; empty where that cannot be seen, as in `poll`.
    pub awaited: Vec<usize>,
    /// Whether it waits in `open` for the other end.
    pub is_opening: bool,
    /// Those that it is known not to have open.
    pub closed: Vec<usize>,
}

/// What a sleeping program waits for. Of several threads, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Wait {
    /// Neither of its pipes.
    Other,
    /// Something to read on stdin or a FIFO.
    Input,
    /// Room to write on stdout or a FIFO.
    Output,
}

/// A moment on the monotonic clock, comparable between processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(Duration);

impl Timestamp {
    /// The present moment.
    pub fn now() -> Self {
        let now = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
        Self(Duration::new(now.tv_sec as u64, now.tv_nsec as u32))
    }
}
