//! The judge's own work on the pipes of a dialogue: recording what passes, and emptying them.

use std::io;
use std::os::fd::OwnedFd;
use std::pin::Pin;
use std::sync::Mutex;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use judge_model::{Explain, Result, lock};
use judge_sandbox::Timestamp;
use tokio::net::unix::pipe::{Receiver, Sender};

use super::transcript::{Speaker, Transcript};
use crate::run::duplicate;

const CHUNK: usize = 16 << 10;
pub(crate) const PIPES: &str = "use a pipe";

pub(crate) struct Relay<'t> {
    transcript: &'t mut Transcript,
    last_move: Timestamp,
}

impl<'t> Relay<'t> {
    pub(crate) fn new(transcript: &'t mut Transcript) -> Self {
        Self { transcript, last_move: Timestamp::now() }
    }
}

/// Background work on the pipes; it yields whether the solution has flooded them.
type PipeTask<'a> = Pin<Box<dyn Future<Output = io::Result<bool>> + Send + 'a>>;

pub(crate) struct PipeTasks<'a, 't> {
    relay: Option<&'a Mutex<Relay<'t>>>,
    running: FuturesUnordered<PipeTask<'a>>,
}

impl<'a, 't> PipeTasks<'a, 't> {
    pub(crate) fn new(relay: Option<&'a Mutex<Relay<'t>>>) -> Self {
        Self { relay, running: FuturesUnordered::new() }
    }

    /// Passes on and records what comes, if there is a relay.
    pub(crate) fn forward(&mut self, from: &OwnedFd, to: OwnedFd, speaker: Speaker) -> Result<()> {
        if let Some(relay) = self.relay {
            let to = Sender::from_owned_fd_unchecked(nonblocking(to)?).cannot(PIPES)?;
            self.running.push(Box::pin(forward(receiver(from)?, to, speaker, relay)));
        }
        Ok(())
    }

    /// Reads and drops up to `limit` bytes. It makes that end non-blocking.
    pub(crate) fn discard(&mut self, from: &OwnedFd, limit: u64) -> Result<()> {
        self.running.push(Box::pin(discard(receiver(from)?, limit)));
        Ok(())
    }

    /// Works until a task ends, and says whether by a flood. With none it waits for ever.
    pub(crate) async fn work(&mut self) -> Result<bool> {
        match self.running.next().await {
            Some(flooded) => flooded.cannot(PIPES),
            None => std::future::pending().await,
        }
    }

    pub(crate) async fn finish(&mut self) -> Result<()> {
        while let Some(task) = self.running.next().await {
            task.cannot(PIPES)?;
        }
        Ok(())
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.relay.is_some() && !self.running.is_empty()
    }

    pub(crate) fn last_move(&self) -> Option<Timestamp> {
        self.relay.map(|relay| lock(relay).last_move)
    }

    pub(crate) fn clear(&mut self) {
        self.running.clear();
    }
}

/// Open to all, so that a program that has left root can still reach it as `/dev/stdin`.
pub(crate) fn pipe() -> Result<(OwnedFd, OwnedFd)> {
    let (reader, writer) =
        rustix::pipe::pipe_with(rustix::pipe::PipeFlags::CLOEXEC).cannot(PIPES)?;
    // gVisor refuses this. Only opening the pipe again by name depends on it.
    let _ = rustix::fs::fchmod(&reader, rustix::fs::Mode::from_raw_mode(0o666));
    Ok((reader, writer))
}

fn nonblocking(end: OwnedFd) -> Result<OwnedFd> {
    rustix::io::ioctl_fionbio(&end, true).cannot(PIPES)?;
    Ok(end)
}

pub(crate) fn receiver(end: &OwnedFd) -> Result<Receiver> {
    Receiver::from_owned_fd_unchecked(nonblocking(duplicate(end)?)?).cannot(PIPES)
}

pub(crate) async fn read(from: &Receiver, chunk: &mut [u8]) -> io::Result<usize> {
    loop {
        // A pipe that is never empty must not keep the rest of the judge from running.
        tokio::task::coop::consume_budget().await;
        from.readable().await?;
        match from.try_read(chunk) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            read => return read,
        }
    }
}

async fn forward(
    from: Receiver,
    to: Sender,
    speaker: Speaker,
    relay: &Mutex<Relay<'_>>,
) -> io::Result<bool> {
    let mut chunk = vec![0; CHUNK];
    loop {
        let count = read(&from, &mut chunk).await?;
        lock(relay).transcript.record(speaker, &chunk[..count]);
        let mut rest = &chunk[..count];
        while !rest.is_empty() {
            to.writable().await?;
            match to.try_write(rest) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                written => rest = &rest[written?..],
            }
            lock(relay).last_move = Timestamp::now();
        }
        if count == 0 {
            drop(to);
            lock(relay).last_move = Timestamp::now();
            return Ok(false);
        }
    }
}

async fn discard(from: Receiver, limit: u64) -> io::Result<bool> {
    let mut chunk = vec![0; CHUNK];
    let mut total = 0;
    loop {
        match read(&from, &mut chunk).await? {
            0 => return Ok(false),
            count => total += count as u64,
        }
        if total > limit {
            return Ok(true);
        }
    }
}
