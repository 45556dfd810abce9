//! The two channels between the manager and each process.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::Mutex;

use judge_model::{Explain, Result};
use rustix::fs::{CWD, FileType, Mode, OFlags};

use crate::kind::dialogue::{PIPES, PipeTasks, Relay, Speaker, pipe};

const MAKE: &str = "make a FIFO in the temporary folder";

/// One direction. The ends only name it, and are the same unless a relay lies between them.
pub(super) struct Channel {
    pub writing_end: OwnedFd,
    pub reading_end: OwnedFd,
    /// While this is open, the reader sees no end of input.
    withheld: Option<OwnedFd>,
    /// Keeps the writer from dying of SIGPIPE.
    spare_reader: Option<OwnedFd>,
}

pub(super) struct Link {
    pub to_manager: Channel,
    pub to_process: Channel,
}

impl Link {
    /// FIFOs of which the judge holds no end, so that all is as under CMS.
    pub(super) fn bare(processes: usize) -> Result<Vec<Self>> {
        // In memory, making and removing a FIFO costs a fraction of what it does on a disk.
        let fifo = || {
            let fifo = Channel::bare(Path::new("/dev/shm"));
            fifo.or_else(|_| Channel::bare(&tempfile::env::temp_dir())).cannot(MAKE)
        };
        (0..processes).map(|_| Ok(Self { to_manager: fifo()?, to_process: fifo()? })).collect()
    }

    /// Pipes, whose ends of input come only when the judge passes them on.
    pub(super) fn held<'a, 't>(
        processes: usize,
        relay: Option<&'a Mutex<Relay<'t>>>,
        pipe_tasks: &mut PipeTasks<'a, 't>,
    ) -> Result<Vec<Self>> {
        let mut channel = |is_solution, process| {
            let speaker = Speaker::over_fifo(is_solution, (processes > 1).then_some(process));
            Channel::held(relay.map(|_| speaker), pipe_tasks)
        };
        let link = |process| {
            Ok(Self { to_manager: channel(true, process)?, to_process: channel(false, process)? })
        };
        (0..processes).map(link).collect()
    }
}

impl Channel {
    fn bare(folder: &Path) -> io::Result<Self> {
        let make =
            |path: &Path| Ok(rustix::fs::mknodat(CWD, path, FileType::Fifo, Mode::empty(), 0)?);
        let name = tempfile::Builder::new().prefix("judge-fifo-").make_in(folder, make)?;
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let writing_end = rustix::fs::open(name.path(), flags, Mode::empty())?;
        name.close()?;
        // A sandbox that has left root must be able to open it. Without a name, nobody else can.
        rustix::fs::chmod(path_of(&writing_end), Mode::from_raw_mode(0o666))?;
        let reading_end = writing_end.try_clone()?;
        Ok(Self { writing_end, reading_end, withheld: None, spare_reader: None })
    }

    fn held(recorded: Option<Speaker>, pipe_tasks: &mut PipeTasks<'_, '_>) -> Result<Self> {
        let (mut reader, writer) = pipe()?;
        if let Some(speaker) = recorded {
            let (far_reader, far_writer) = pipe()?;
            pipe_tasks.forward(&std::mem::replace(&mut reader, far_reader), far_writer, speaker)?;
        }
        Ok(Self {
            writing_end: reopen(&writer, OFlags::PATH)?,
            reading_end: reopen(&reader, OFlags::PATH)?,
            withheld: Some(writer),
            spare_reader: Some(reader),
        })
    }

    /// Returns whether it was withheld until now.
    pub(super) fn pass_on_end(&mut self) -> bool {
        self.withheld.take().is_some()
    }

    /// Drops what is written from now on, as its reader has ended.
    pub(super) fn drain(&mut self, limit: u64, pipe_tasks: &mut PipeTasks<'_, '_>) -> Result<()> {
        self.spare_reader.take().map_or(Ok(()), |reader| pipe_tasks.discard(&reader, limit))
    }
}

pub(super) fn reopen(end: &OwnedFd, access: OFlags) -> Result<OwnedFd> {
    rustix::fs::open(path_of(end), access | OFlags::CLOEXEC, Mode::empty()).cannot(PIPES)
}

fn path_of(descriptor: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", descriptor.as_raw_fd())
}
