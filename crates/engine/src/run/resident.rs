//! Programs that stay in their sandboxes between jobs, such as a warm compiler.

use std::collections::VecDeque;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use judge_model::{Data, Digest, Error, Explain, Result, lock};
use judge_sandbox::{Cell, Event, MAX_PAUSE};
use tokio::io::BufReader;
use tokio::net::unix::pipe;

use super::limits::RunLimits;
use super::program::{Invocation, Program};
use super::runner::Runner;

const PIPE: &str = "make a pipe";

/// A running program that takes jobs over its stdin and stdout. Dropping it kills it.
pub(crate) struct Resident {
    cell: Cell,
    pub input: pipe::Sender,
    pub output: BufReader<pipe::Receiver>,
    stderr: Data,
    /// How much it had written to stderr when it was ready for its first job.
    first_stderr_bytes: u64,
    pub pauses: u32,
    paused_at: Instant,
}

/// The paused residents, each under the key of the jobs that it can take.
pub(crate) struct Residents {
    /// The one unused for longest first.
    paused: Mutex<VecDeque<(Digest, Resident)>>,
    capacity: usize,
    failures: Mutex<Vec<Digest>>,
}

impl Resident {
    /// The limits hold for its whole life, but for its pauses.
    pub(crate) async fn start(
        runner: &Runner,
        program: &Program,
        limits: RunLimits,
    ) -> Result<Self> {
        let (input, stdin) = pipe::pipe().cannot(PIPE)?;
        let (stdout, output) = pipe::pipe().cannot(PIPE)?;
        let mut job = Invocation::new(limits);
        job.reports_memory = false;
        job.stdin = Some(stdin.into_blocking_fd().cannot(PIPE)?);
        let stdout = stdout.into_blocking_fd().cannot(PIPE)?;
        let mut lease = runner.launch(program, job, stdout, |_| {}).await?;
        Ok(Self {
            cell: lease.cell.take().ok_or_else(|| Error::judge("the sandbox is gone"))?,
            input,
            output: BufReader::new(output),
            stderr: lease.stderr.clone(),
            first_stderr_bytes: 0,
            pauses: 0,
            paused_at: Instant::now(),
        })
    }

    /// Notes that it is ready for its first job.
    pub(crate) fn mark_start(&mut self) {
        self.first_stderr_bytes = self.stderr.size().unwrap_or(0);
    }

    /// What it wrote to stderr while it started, or `None` if it has written more since.
    pub(crate) fn first_stderr(&self) -> Option<Vec<u8>> {
        let bytes = self.stderr.head(self.first_stderr_bytes + 1).ok()?;
        (bytes.len() as u64 == self.first_stderr_bytes).then_some(bytes)
    }

    /// Gives the CPU time that it has used so far. Fails if it has ended, or has passed a limit.
    pub(crate) async fn pause(&mut self) -> io::Result<Duration> {
        self.cell.pause().await?;
        let Event::Clock(clock) = self.cell.next_event().await? else {
            return Err(io::Error::other("it has ended"));
        };
        self.pauses += 1;
        self.paused_at = Instant::now();
        Ok(clock.cpu)
    }
}

impl Residents {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { paused: Mutex::default(), capacity, failures: Mutex::default() }
    }

    /// The one with this key that was used last, running again.
    pub(crate) async fn take(&self, key: Digest) -> Option<Resident> {
        let (_, mut resident) = {
            let mut paused = lock(&self.paused);
            // The sandbox ends a run that stays paused for too long.
            paused.retain(|(_, resident)| resident.paused_at.elapsed() < MAX_PAUSE / 10 * 9);
            let index = paused.iter().rposition(|(own, _)| *own == key)?;
            paused.remove(index)?
        };
        resident.cell.resume().await.ok()?;
        Some(resident)
    }

    /// Keeps one that is paused.
    pub(crate) fn put(&self, key: Digest, resident: Resident) {
        let mut paused = lock(&self.paused);
        paused.push_back((key, resident));
        if paused.len() > self.capacity {
            paused.pop_front();
        }
    }

    /// Notes that a program with this key did not get ready, so that no job waits for it again.
    pub(crate) fn note_failure(&self, key: Digest) {
        lock(&self.failures).push(key);
    }

    pub(crate) fn has_failed(&self, key: Digest) -> bool {
        lock(&self.failures).contains(&key)
    }
}
