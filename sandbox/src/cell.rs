//! The caller's side: finding what the host allows, and talking to launchers.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rustix::net::{AddressFamily, SocketFlags, SocketType};
use serde::Serialize;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::launcher::{self, PROGRAM_FOLDER};
use crate::wire::{self, EntryKind, Reply, Request, Run, Setup};
use crate::{Entry, Event, Launch, Layers, Limits, Usage, View};

/// Makes cells. Drop them before it, and no launcher outlives it.
pub struct Sandbox {
    layers: Layers,
    refusals: Vec<String>,
    launchers: Mutex<Vec<Child>>,
}

impl Sandbox {
    /// Limits and measurements, but no containment.
    pub fn unconfined() -> Self {
        Self { layers: Layers::default(), refusals: Vec::new(), launchers: Mutex::default() }
    }

    /// Every layer that this host allows. Each is tried with the whole set-up,
    /// since some hosts hand out a namespace and then refuse to mount in it.
    pub async fn strongest() -> Self {
        let all = Layers { namespaces: true, landlock: true, seccomp: true };
        let mut sandbox = Self::unconfined();
        if sandbox.probe(all).await.is_ok() {
            sandbox.layers = all;
            return sandbox;
        }
        let none = Layers::default();
        sandbox.layers = Layers {
            namespaces: sandbox.allows("namespaces", Layers { namespaces: true, ..none }).await,
            landlock: sandbox.allows("Landlock", Layers { landlock: true, ..none }).await,
            seccomp: sandbox.allows("seccomp", Layers { seccomp: true, ..none }).await,
        };
        sandbox
    }

    /// The layers in force.
    pub fn layers(&self) -> Layers {
        self.layers
    }

    /// Why each missing layer is missing.
    pub fn refusals(&self) -> &[String] {
        &self.refusals
    }

    /// Starts a launcher, which takes a few milliseconds.
    pub async fn cell(&self, view: &View) -> io::Result<Cell> {
        self.cell_with(self.layers, view).await
    }

    async fn allows(&mut self, name: &str, layer: Layers) -> bool {
        let refusal = self.probe(layer).await.err();
        self.refusals.extend(refusal.as_ref().map(|error| format!("{name}: {error}")));
        refusal.is_none()
    }

    /// Goes through every step of a run; only the last, `execve`, must fail.
    async fn probe(&self, layers: Layers) -> io::Result<()> {
        let mut cell = self.cell_with(layers, &View::default()).await?;
        let null = || File::open("/dev/null").map(OwnedFd::from);
        let time = Duration::from_secs(1);
        let limits = Limits {
            cpu: time,
            wall: time,
            deadline: time,
            memory_kib: 8192,
            stack_kib: 8192,
            output_bytes: 0,
            tasks: 1,
        };
        let launch = Launch {
            executable: "missing".to_owned(),
            args: vec!["missing".to_owned()],
            env: Vec::new(),
            stdio: [null()?, null()?, null()?],
            entries: Vec::new(),
            limits,
            core: None,
            dialogue: None,
            keep_folder: false,
        };
        match cell.run(launch).await {
            Err(error) if error.raw_os_error() != Some(libc::ENOENT) => Err(error),
            _ => Ok(()),
        }
    }

    async fn cell_with(&self, layers: Layers, view: &View) -> io::Result<Cell> {
        let (ours, theirs) = rustix::net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        // In a group of its own, Ctrl-C cannot end it before it has cleaned up.
        let child = Command::new("/proc/self/exe")
            .arg0(launcher::NAME)
            .env_clear()
            .stdin(theirs)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        {
            let mut launchers = self.launchers.lock().unwrap_or_else(PoisonError::into_inner);
            launchers.retain_mut(|launcher| matches!(launcher.try_wait(), Ok(None)));
            launchers.push(child);
        }
        rustix::io::ioctl_fionbio(&ours, true)?;
        // SAFETY: an `OwnedFd` keeps one descriptor open for as long as it lives.
        let socket = unsafe { AsyncFd::register_with_interest(ours, Interest::READABLE) }?;
        let mut cell = Cell {
            socket,
            buffer: vec![0; wire::MAX_REPLY],
            program_folder: match &view.program {
                Some(folder) if !layers.namespaces => folder.clone(),
                _ => PROGRAM_FOLDER.into(),
            },
            working_folder: PathBuf::new(),
        };
        cell.send(&Setup { layers, view: view.clone(), temp_folder: std::env::temp_dir() }, &[])
            .await?;
        match cell.receive().await? {
            (Reply::Ready { working_folder }, _) => Ok(Cell { working_folder, ..cell }),
            _ => Err(out_of_turn()),
        }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let launchers = self.launchers.get_mut().unwrap_or_else(PoisonError::into_inner);
        // Bounded, since a cell that is still open keeps its launcher alive.
        for _ in 0..4000 {
            launchers.retain_mut(|launcher| matches!(launcher.try_wait(), Ok(None)));
            if launchers.is_empty() {
                break;
            }
            std::thread::sleep(Duration::from_micros(250));
        }
    }
}

/// A warm sandbox that runs one program at a time. Dropping it kills the run.
/// After an error, drop it.
pub struct Cell {
    socket: AsyncFd<OwnedFd>,
    buffer: Vec<u8>,
    program_folder: PathBuf,
    working_folder: PathBuf,
}

impl Cell {
    /// Where programs see [`View::program`].
    pub fn program_folder(&self) -> &Path {
        &self.program_folder
    }

    /// Where programs see their working folder.
    pub fn working_folder(&self) -> &Path {
        &self.working_folder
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
        let Launch { executable, args, env, stdio, entries, limits, core, dialogue, keep_folder } =
            launch;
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
        let descriptors: Vec<_> = owned.iter().chain(&stdio).map(AsFd::as_fd).collect();
        let mut packets = descriptors.chunks(wire::MAX_DESCRIPTORS);
        let last = packets.next_back().unwrap_or_default();
        for packet in packets {
            self.send(&Request::Hold, packet).await?;
        }
        let run = Run { executable, args, env, entries, limits, core, dialogue, keep_folder };
        self.send(&Request::Run(Box::new(run)), last).await
    }

    /// Waits for news. It is safe to cancel. Only an error from `execve` has a
    /// [`raw_os_error`](io::Error::raw_os_error).
    pub async fn next_event(&mut self) -> io::Result<Event> {
        match self.receive().await? {
            (Reply::Still(stillness), _) => Ok(Event::Still(stillness)),
            (Reply::MemoryCopied(is_whole), _) => Ok(Event::MemoryCopied(is_whole)),
            (Reply::Ended(usage), folder) => Ok(Event::Ended(usage, folder)),
            (Reply::CannotExecute(code), _) => Err(io::Error::from_raw_os_error(code)),
            _ => Err(out_of_turn()),
        }
    }

    /// Kills the run, unless it has just ended. [`Event::Ended`] follows either way.
    pub async fn kill(&mut self) -> io::Result<()> {
        self.send(&Request::Kill, &[]).await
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
        let read = |socket: &OwnedFd| wire::receive(socket, &mut self.buffer, &mut descriptors);
        match self.socket.async_io(Interest::READABLE, read).await.map_err(io::Error::other)? {
            Reply::Failed(message) => Err(io::Error::other(message)),
            reply => Ok((reply, descriptors.pop())),
        }
    }
}

fn out_of_turn() -> io::Error {
    io::Error::other("the sandbox's launcher answered out of turn")
}
