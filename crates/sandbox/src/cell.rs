//! The caller's side of one launcher.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::net::RecvFlags;
use serde::Serialize;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::launcher::PROGRAM_FOLDER;
use crate::needs::Needs;
use crate::wire::{self, EntryKind, Load, Reply, Request, Run, Setup};
use crate::{Entry, Event, Launch, Usage};

/// A warm sandbox that runs one program at a time. Dropping it kills the run.
/// After an error, drop it.
pub struct Cell {
    socket: AsyncFd<OwnedFd>,
    state: State,
}

/// A cell between two loans, which belongs to no runtime.
pub(crate) struct Idle {
    socket: OwnedFd,
    state: State,
}

/// A cell whose run goes on while no one waits for its events. It belongs to no runtime.
pub struct DetachedCell(Idle);

impl DetachedCell {
    /// The events that have come meanwhile are still to be read.
    pub fn attach(self) -> io::Result<Cell> {
        self.0.register()
    }
}

struct State {
    buffer: Vec<u8>,
    program_folder: PathBuf,
    working_folder: PathBuf,
    /// Whether the launcher still holds the last run's working folder.
    keeps_folder: bool,
    /// Those of its last loan.
    needs: Option<Arc<Needs>>,
    has_broker: bool,
}

impl Idle {
    pub(crate) fn needs(&self) -> Option<&Needs> {
        self.state.needs.as_deref()
    }

    /// `None` if its launcher has ended or failed meanwhile.
    pub(crate) fn wake(self) -> Option<Cell> {
        let news = rustix::net::recv(&self.socket, &mut [0], RecvFlags::empty());
        (news == Err(rustix::io::Errno::AGAIN)).then(|| self.register().ok())?
    }

    fn register(self) -> io::Result<Cell> {
        // SAFETY: an `OwnedFd` keeps one descriptor open for as long as it lives.
        let socket = unsafe { AsyncFd::register_with_interest(self.socket, Interest::READABLE) }?;
        Ok(Cell { socket, state: self.state })
    }
}

impl Cell {
    pub(crate) async fn set_up(socket: OwnedFd, setup: &Setup) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&socket, true)?;
        let state = State {
            buffer: vec![0; wire::MAX_REPLY],
            program_folder: match &setup.view.program {
                Some(folder) if !setup.layers.namespaces => folder.clone(),
                _ => PROGRAM_FOLDER.into(),
            },
            working_folder: PathBuf::new(),
            keeps_folder: false,
            needs: None,
            has_broker: false,
        };
        let mut cell = Idle { socket, state }.register()?;
        cell.send(setup, &[]).await?;
        let (Reply::Ready { working_folder, has_broker }, _) = cell.receive().await? else {
            return Err(out_of_turn());
        };
        cell.state.working_folder = working_folder;
        cell.state.has_broker = has_broker;
        Ok(cell)
    }

    pub(crate) fn has_broker(&self) -> bool {
        self.state.has_broker
    }

    /// Lets the run go on unwatched.
    pub fn detach(self) -> DetachedCell {
        DetachedCell(Idle { socket: self.socket.into_inner(), state: self.state })
    }

    pub(crate) fn into_idle(mut self) -> Idle {
        if std::mem::take(&mut self.state.keeps_folder) {
            // If this fails, the next run clears it.
            let _ = wire::send(&self.socket, &Request::Clear, &[]);
        }
        Idle { socket: self.socket.into_inner(), state: self.state }
    }

    pub(crate) async fn load(&mut self, load: Load, files: &[OwnedFd]) -> io::Result<()> {
        if let Load::InPlace(folder) = &load {
            self.state.program_folder = folder.clone().unwrap_or(PROGRAM_FOLDER.into());
        }
        self.send(&Request::Load(load), &Vec::from_iter(files.iter().map(AsFd::as_fd))).await
    }

    /// Notes the needs of the program that it is lent to, and returns those of the one before.
    pub(crate) fn lend(&mut self, needs: Arc<Needs>) -> Option<Arc<Needs>> {
        self.state.needs.replace(needs)
    }

    /// Where programs see [`View::program`](crate::View::program).
    pub fn program_folder(&self) -> &Path {
        &self.state.program_folder
    }

    /// Where programs see their working folder.
    pub fn working_folder(&self) -> &Path {
        &self.state.working_folder
    }

    /// Runs to the end; see [`Event::Ended`].
    pub async fn run(&mut self, launch: Launch) -> io::Result<(Usage, Option<OwnedFd>)> {
        self.start(launch).await?;
        loop {
            if let Event::Ended(usage, folder) = self.next_event().await? {
                return Ok((usage, folder));
            }
        }
    }

    /// Starts a run. Read its events to the end before starting another.
    pub async fn start(&mut self, launch: Launch) -> io::Result<()> {
        let Launch {
            executable,
            args,
            env,
            stdio,
            entries,
            fifos,
            limits,
            core,
            dialogue,
            keep_folder,
            may_fork,
            needs_exact_peak,
        } = launch;
        let mut owned = Vec::new();
        let mut kind_of = |entry| match entry {
            Entry::File(file) => {
                owned.push(file);
                EntryKind::File
            }
            Entry::Folder => EntryKind::Folder,
            Entry::Link(target) => EntryKind::Link(target),
        };
        let entries = entries.into_iter().map(|(path, entry)| (path, kind_of(entry))).collect();
        let (fifos, shared): (Vec<_>, Vec<_>) = fifos.into_iter().unzip();
        let descriptors: Vec<_> =
            owned.iter().chain(&shared).chain(&stdio).map(AsFd::as_fd).collect();
        let mut packets = descriptors.chunks(wire::MAX_DESCRIPTORS);
        let last = packets.next_back().unwrap_or_default();
        for packet in packets {
            self.send(&Request::Hold, packet).await?;
        }
        self.state.keeps_folder = keep_folder;
        let run = Run {
            executable,
            args,
            env,
            entries,
            fifos,
            limits,
            core,
            dialogue,
            keep_folder,
            may_fork,
            needs_exact_peak,
        };
        self.send(&Request::Run(Box::new(run)), last).await
    }

    /// Waits for news. It is safe to cancel. Only an error from `execve` has a
    /// [`raw_os_error`](io::Error::raw_os_error).
    pub async fn next_event(&mut self) -> io::Result<Event> {
        match self.receive().await? {
            (Reply::Still(stillness, fifos), _) => Ok(Event::Still(stillness, fifos)),
            (Reply::MemoryCopied(is_whole), _) => Ok(Event::MemoryCopied(is_whole)),
            (Reply::Clock(clock), _) => Ok(Event::Clock(clock)),
            (Reply::Ended(usage), folder) => Ok(Event::Ended(usage, folder)),
            (Reply::CannotExecute(code), _) => Err(io::Error::from_raw_os_error(code)),
            _ => Err(out_of_turn()),
        }
    }

    /// Kills the run, unless it has just ended. [`Event::Ended`] follows either way.
    pub async fn kill(&mut self) -> io::Result<()> {
        self.send(&Request::Kill, &[]).await
    }

    /// [`Event::Clock`] follows, unless the run ends first.
    pub async fn ask_clock(&mut self) -> io::Result<()> {
        self.send(&Request::Clock, &[]).await
    }

    /// Stops the first process and its group, and the watch over them, so that the run costs no CPU
    /// time until [`resume`](Self::resume). [`Event::Clock`] follows, or else [`Event::Ended`] if it
    /// has passed a limit. A process that has left the group goes on unwatched, so this is for trusted programs.
    pub async fn pause(&mut self) -> io::Result<()> {
        self.send(&Request::Pause, &[]).await
    }

    /// Lets a paused run go on. The pause counts towards none of its limits.
    pub async fn resume(&mut self) -> io::Result<()> {
        self.send(&Request::Resume, &[]).await
    }

    /// Sends SIGINT to the first process.
    pub async fn interrupt(&mut self) -> io::Result<()> {
        self.send(&Request::Interrupt, &[]).await
    }

    /// Has the memory that the program wrote copied to a file, up to 32 MiB.
    /// [`Event::MemoryCopied`] follows, unless the run ends first.
    pub async fn copy_memory(&mut self, to: BorrowedFd<'_>) -> io::Result<()> {
        self.send(&Request::CopyMemory, &[to]).await
    }

    async fn send(
        &self,
        message: &impl Serialize,
        descriptors: &[BorrowedFd<'_>],
    ) -> io::Result<()> {
        loop {
            match wire::send(&self.socket, message, descriptors) {
                // So rare that it is not worth being woken for every packet that the launcher reads.
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    tokio::time::sleep(Duration::from_millis(1)).await
                }
                sent => return sent.map_err(io::Error::other),
            }
        }
    }

    async fn receive(&mut self) -> io::Result<(Reply, Option<OwnedFd>)> {
        let mut descriptors = Vec::new();
        let read =
            |socket: &OwnedFd| wire::receive(socket, &mut self.state.buffer, &mut descriptors);
        match self.socket.async_io(Interest::READABLE, read).await.map_err(io::Error::other)? {
            Reply::Failed(failure) => Err(io::Error::other(failure)),
            reply => Ok((reply, descriptors.pop())),
        }
    }
}

fn out_of_turn() -> io::Error {
    io::Error::other("the sandbox's launcher answered out of turn")
}
