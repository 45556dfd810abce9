//! The tester's process, which serves one problem's dialogues while none leaves a trace in it.
//!
//! Its stdin is a socket. For each dialogue it is sent the core to run on, as eight bytes of text,
//! and four descriptors: the order, the submission's answers, the calls to it, and the log. After
//! the dialogue it either ends, or sends one byte and waits. `judge_sealed/tester.py` decides which.

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use judge_model::{Explain, Result};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};

use crate::kind::dialogue::Side;
use crate::run::{Invocation, Lease, Program, RunLimits, Runner, memory_file};

const TALK: &str = "talk to the tests' process";

pub(super) struct Tester<'a> {
    pub side: Side<'a>,
    /// `None` once the tester has closed its end.
    socket: Option<tokio::net::UnixStream>,
    core: Option<usize>,
    is_waiting: bool,
}

impl<'a> Tester<'a> {
    /// Hands the dialogue to a tester that waits, or else to a new one.
    pub(super) async fn start(
        runner: &'a Runner,
        program: &'a Program,
        limits: RunLimits,
        core: Option<usize>,
        descriptors: [OwnedFd; 4],
    ) -> Result<Self> {
        while let Some((lease, socket)) = runner.take_waiting(program, limits.memory_mib, core) {
            let Some(socket) = socket else {
                // It has run another problem's code. A new process takes its cell.
                let _ = Side::new(lease).kill().await;
                break;
            };
            if send(&socket, core, &descriptors).is_ok() {
                return Self::new(lease, socket, core);
            }
            // It has tired of waiting. Its cell goes back to the pool, unless that has failed too.
            let _ = Side::new(lease).kill().await;
        }
        let (socket, theirs) = UnixStream::pair().cannot(TALK)?;
        send(&socket, core, &descriptors).cannot(TALK)?;
        let args = vec!["serve".to_owned()];
        let job = Invocation { args, stdin: Some(theirs.into()), ..Invocation::new(limits) };
        let lease = runner.launch(program, job, memory_file()?.into(), |it| it.core = core).await?;
        Self::new(lease, socket, core)
    }

    fn new(lease: Lease<'a>, socket: UnixStream, core: Option<usize>) -> Result<Self> {
        socket.set_nonblocking(true).cannot(TALK)?;
        let socket = Some(tokio::net::UnixStream::from_std(socket).cannot(TALK)?);
        Ok(Self { side: Side::new(lease), socket, core, is_waiting: false })
    }

    /// Whether its part in the dialogue is over.
    pub(super) fn is_done(&self) -> bool {
        self.is_waiting || self.side.ended.is_some()
    }

    /// Waits for news. It is safe to cancel.
    pub(super) async fn update(&mut self) -> Result<()> {
        let Some(socket) = &self.socket else { return self.side.update().await.map(drop) };
        tokio::select! {
            news = self.side.update() => return news.map(drop),
            ready = socket.readable() => ready.cannot(TALK)?,
        }
        match socket.try_read(&mut [0]) {
            Ok(1) => self.is_waiting = true,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => self.socket = None,
        }
        Ok(())
    }

    /// Keeps it for another dialogue, if it waits for one.
    pub(super) fn keep(self, runner: &Runner) {
        if self.is_waiting
            && let Some(Ok(socket)) = self.socket.map(tokio::net::UnixStream::into_std)
            && let Some(lease) = self.side.into_lease()
        {
            runner.keep_waiting(lease, socket, self.core);
        }
    }
}

fn send(socket: &UnixStream, core: Option<usize>, descriptors: &[OwnedFd; 4]) -> io::Result<()> {
    let text = format!("{:8}", core.map(|core| core.to_string()).unwrap_or_default());
    let descriptors = descriptors.each_ref().map(AsFd::as_fd);
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&descriptors));
    let message = [IoSlice::new(text.as_bytes())];
    rustix::net::sendmsg(socket, &message, &mut attached, SendFlags::NOSIGNAL)?;
    Ok(())
}
