//! Starts programs in the sandbox, so many at a time.

mod waiting;

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use judge_model::{Data, Explain, Result, Text};
use judge_sandbox::{Launch, Pool, Sandbox};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::{Semaphore, SemaphorePermit};
use waiting::WaitingRuns;

use super::descriptors::{duplicate, memory_file, private_copy};
use super::finished::FinishedRun;
use super::lease::Lease;
use super::program::{Invocation, Program};
use super::{cores, relay};

pub(crate) struct Runner {
    /// Before `pool`, which waits for their launchers.
    waiting: WaitingRuns,
    pool: Pool,
    pub jobs: usize,
    slots: Semaphore,
}

impl Runner {
    pub(crate) fn new(sandbox: Sandbox, jobs: Option<usize>) -> Self {
        // Each warm sandbox and each file on its way into one takes a descriptor.
        let files = getrlimit(Resource::Nofile);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
        let jobs = jobs.unwrap_or_else(cores::physical).clamp(1, Semaphore::MAX_PERMITS);
        // For each job: a submission's cell, a checker's and an interactor's, in two languages.
        let pool = Pool::new(sandbox, jobs.saturating_mul(6).max(16));
        Self { waiting: WaitingRuns::default(), pool, jobs, slots: Semaphore::new(jobs) }
    }

    pub(crate) fn sandbox(&self) -> &Sandbox {
        self.pool.sandbox()
    }

    /// Never wait for a second slot while holding one.
    pub(crate) async fn slot(&self) -> Option<SemaphorePermit<'_>> {
        self.slots.acquire().await.ok()
    }

    /// Keeps a run that waits on `socket` for more work.
    pub(crate) fn keep_waiting(&self, lease: Lease<'_>, socket: UnixStream, core: Option<usize>) {
        self.waiting.put(lease, socket, core, self.jobs.saturating_mul(2));
    }

    /// One of the runs that were kept, which may have ended since. Only one of this program has its socket.
    pub(crate) fn take_waiting<'a>(
        &'a self,
        program: &'a Program,
        memory_mib: u64,
        core: Option<usize>,
    ) -> Option<(Lease<'a>, Option<UnixStream>)> {
        self.waiting.take(&self.pool, program, memory_mib, core)
    }

    /// Runs a program to its end, with its output in memory. The caller holds a slot.
    pub(crate) async fn run<'a>(
        &'a self,
        program: &'a Program,
        job: Invocation,
    ) -> Result<FinishedRun<'a>> {
        let is_given_stream = job.args.iter().any(|arg| relay::may_name_stream(arg.as_bytes()));
        if program.may_reopen_streams || is_given_stream {
            return Box::pin(self.run_through_pipes(program, job)).await;
        }
        let stdout = memory_file()?;
        let run = self.run_into(program, job, duplicate(&stdout)?).await?;
        Ok(FinishedRun { stdout: Data::Open(Arc::new(stdout)), ..run })
    }

    async fn run_through_pipes<'a>(
        &'a self,
        program: &'a Program,
        mut job: Invocation,
    ) -> Result<FinishedRun<'a>> {
        let (stdout, stderr) = (memory_file()?, memory_file()?);
        let limit = job.limits.output_bytes();
        let (stdout_end, copy_stdout) =
            relay::to(duplicate(&stdout)?.into(), limit).cannot("make a pipe")?;
        let (stderr_end, copy_stderr) =
            relay::to(duplicate(&stderr)?.into(), limit).cannot("make a pipe")?;
        let is_merged = job.merge_stderr;
        let stderr_end = if is_merged {
            drop(stderr_end);
            duplicate(&stdout_end)?
        } else {
            stderr_end
        };
        job.stderr = Some(stderr_end);
        let (run, on_stdout, on_stderr) =
            tokio::join!(self.run_into(program, job, stdout_end), copy_stdout, copy_stderr);
        let mut run = run?;
        run.usage.output_bytes += on_stdout.cannot("read a program's output")?;
        run.usage.output_bytes += on_stderr.cannot("read a program's output")?;
        run.stdout = Data::Open(Arc::new(stdout));
        run.lease.stderr =
            if is_merged { run.stdout.clone() } else { Data::Open(Arc::new(stderr)) };
        Ok(run)
    }

    /// The same with its output going to `stdout`.
    pub(crate) async fn run_into<'a>(
        &'a self,
        program: &'a Program,
        job: Invocation,
        stdout: OwnedFd,
    ) -> Result<FinishedRun<'a>> {
        let mut lease = self.launch(program, job, stdout, |_| {}).await?;
        loop {
            if let judge_sandbox::Event::Ended(usage, folder) = lease.next_event().await? {
                return Ok(FinishedRun::new(lease, usage, folder));
            }
        }
    }

    pub(crate) async fn launch<'a>(
        &'a self,
        program: &'a Program,
        job: Invocation,
        stdout: OwnedFd,
        adjust: impl FnOnce(&mut Launch),
    ) -> Result<Lease<'a>> {
        let mut job = job.with_sources(&program.copies)?;
        let mut cell = self.pool.lend(program.pooled()).await.cannot("start the sandbox")?;
        let (stderr_end, stderr) = match job.stderr.take() {
            Some(pipe) => (pipe, Data::empty()),
            None => {
                let file =
                    if job.merge_stderr { duplicate(&stdout)?.into() } else { memory_file()? };
                (duplicate(&file)?, Data::Open(Arc::new(file)))
            }
        };
        let stdin = match job.stdin.take() {
            Some(stdin) => stdin,
            None => private_copy(&Data::empty(), Text::Exact).await?,
        };
        let limits = job.limits;
        let mut launch = program.launch(&cell, job, [stdin, stdout, stderr_end]);
        adjust(&mut launch);
        cell.start(launch).await.cannot("use the sandbox")?;
        Ok(Lease { program, pool: &self.pool, cell: Some(cell), is_idle: false, limits, stderr })
    }
}
