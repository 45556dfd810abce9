//! The pipes between the two programs. They run straight from one to the
//! other, and through a relay only while the dialogue is recorded.

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::Mutex;

use judge_model::{Explain, Result};
use judge_sandbox::Timestamp;
use tokio::net::unix::pipe::Receiver;

use crate::kind::dialogue::{PIPES, PipeTasks, Relay, Speaker, pipe, read, receiver};
use crate::run::duplicate;

pub(super) struct Ends {
    pub stdin: OwnedFd,
    pub stdout: OwnedFd,
}

pub(super) struct Wiring<'a, 't> {
    /// Spare reading ends, so that neither program dies of SIGPIPE.
    solution_input: OwnedFd,
    interactor_input: OwnedFd,
    /// Where the solution's own output arrives, if that is not the interactor's input.
    solution_output: Option<OwnedFd>,
    /// While this is open, the interactor sees no end of input.
    withheld: Option<OwnedFd>,
    pipe_tasks: PipeTasks<'a, 't>,
}

impl<'a, 't> Wiring<'a, 't> {
    /// Also returns the solution's ends and the interactor's.
    pub(super) fn new(relay: Option<&'a Mutex<Relay<'t>>>) -> Result<(Self, [Ends; 2])> {
        let (solution_input, mut interactor_stdout) = pipe()?;
        let (interactor_input, withheld) = pipe()?;
        let mut solution_stdout = duplicate(&withheld)?;
        let mut solution_output = None;
        let mut pipe_tasks = PipeTasks::new(relay);
        if relay.is_some() {
            for (speaker, stdout) in [
                (Speaker::INTERACTOR, &mut interactor_stdout),
                (Speaker::SOLUTION, &mut solution_stdout),
            ] {
                let (from, own_stdout) = pipe()?;
                solution_output = Some(duplicate(&from)?);
                pipe_tasks.forward(&from, std::mem::replace(stdout, own_stdout), speaker)?;
            }
        }
        let solution = Ends { stdin: duplicate(&solution_input)?, stdout: solution_stdout };
        let interactor = Ends { stdin: duplicate(&interactor_input)?, stdout: interactor_stdout };
        let wiring = Self {
            solution_input,
            interactor_input,
            solution_output,
            withheld: Some(withheld),
            pipe_tasks,
        };
        Ok((wiring, [solution, interactor]))
    }

    /// Does the pipe_tasks until one ends; with none it waits for ever.
    pub(super) async fn work(&mut self) -> Result<bool> {
        self.pipe_tasks.work().await
    }

    /// Records what is still on its way, once both programs have ended.
    pub(super) async fn finish(&mut self) -> Result<()> {
        if self.pipe_tasks.is_recording() {
            self.close_interactor_input();
            self.drain_interactor()?;
            self.drain_solution(u64::MAX)?;
            self.pipe_tasks.finish().await?;
        }
        Ok(())
    }

    pub(super) fn last_move(&self) -> Option<Timestamp> {
        self.pipe_tasks.last_move()
    }

    pub(super) fn close_interactor_input(&mut self) {
        self.withheld = None;
    }

    /// Discards what the interactor writes. Only once the solution has ended, as it makes the pipe non-blocking.
    pub(super) fn drain_interactor(&mut self) -> Result<()> {
        self.pipe_tasks.discard(&self.solution_input, u64::MAX)
    }

    /// Discards what the solution writes, up to `limit` bytes. Only once the interactor has ended.
    pub(super) fn drain_solution(&mut self, limit: u64) -> Result<()> {
        self.pipe_tasks.discard(&self.interactor_input, limit)
    }

    /// A writing end that keeps the solution from seeing the end of its input.
    pub(super) fn hold_solution_input(&self) -> Result<File> {
        File::options()
            .write(true)
            .open(format!("/proc/self/fd/{}", self.solution_input.as_raw_fd()))
            .cannot(PIPES)
    }

    /// Stops the relay, which ends the solution's input, and listens to the solution directly.
    pub(super) fn last_words(&mut self) -> Result<Listener> {
        self.pipe_tasks.clear();
        Ok(Listener(receiver(self.solution_output.as_ref().unwrap_or(&self.interactor_input))?))
    }
}

pub(super) struct Listener(Receiver);

impl Listener {
    /// Appends some bytes; at the end of the output it waits for ever.
    pub(super) async fn read(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let mut chunk = [0; 1024];
        match read(&self.0, &mut chunk).await.cannot(PIPES)? {
            0 => std::future::pending().await,
            count => bytes.extend_from_slice(&chunk[..count]),
        }
        Ok(())
    }

    pub(super) fn read_ready(&mut self, bytes: &mut Vec<u8>) {
        let mut chunk = [0; 1024];
        let count = rustix::io::read(&self.0, &mut chunk).unwrap_or(0);
        bytes.extend_from_slice(&chunk[..count]);
    }
}
