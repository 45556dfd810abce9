//! FIFOs that several cells share.
//!
//! No folder can be shown to two cells once they are set up. So the program inherits a descriptor
//! that only names the FIFO, and finds a link to it: opening that opens the FIFO itself.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::io::FdFlags;

/// `PIPEFS_MAGIC` in statfs(2).
const PIPE_FILE_SYSTEM: rustix::fs::FsWord = 0x5049_5045;

/// A device and an inode.
pub(super) type FileId = (u64, u64);

pub(super) struct Fifos<'a>(Vec<Fifo<'a>>);

struct Fifo<'a> {
    name: &'a str,
    handle: OwnedFd,
    id: FileId,
}

impl<'a> Fifos<'a> {
    /// Takes one of the last descriptors for each name.
    pub(super) fn take(names: &'a [String], descriptors: &mut Vec<OwnedFd>) -> io::Result<Self> {
        let handles = descriptors.split_off(descriptors.len().saturating_sub(names.len()));
        let fifo = |(name, handle): (&'a String, OwnedFd)| {
            if name.contains('/') {
                return Err(io::Error::other(format!("{name:?} is no name for a FIFO")));
            }
            rustix::io::fcntl_setfd(&handle, FdFlags::empty())?;
            Ok(Fifo { name, id: id_of(&handle)?, handle })
        };
        names.iter().zip(handles).map(fifo).collect::<io::Result<_>>().map(Self)
    }

    pub(super) fn link_into(&self, folder: &Path) -> io::Result<()> {
        for fifo in &self.0 {
            symlink(format!("/proc/self/fd/{}", fifo.handle.as_raw_fd()), folder.join(fifo.name))?;
        }
        Ok(())
    }

    /// Those that Landlock must admit. It has no rules for a pipe that never had a name.
    pub(super) fn named(&self) -> Vec<BorrowedFd<'_>> {
        let is_pipe = |handle: &BorrowedFd<'_>| {
            rustix::fs::fstatfs(handle).is_ok_and(|system| system.f_type == PIPE_FILE_SYSTEM)
        };
        self.0.iter().map(|fifo| fifo.handle.as_fd()).filter(|handle| !is_pipe(handle)).collect()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = FileId> {
        self.0.iter().map(|fifo| fifo.id)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn at_path(&self, path: &[u8]) -> Option<usize> {
        let leaf = path.rsplit(|&byte| byte == b'/').next()?;
        self.0.iter().position(|fifo| fifo.name.as_bytes() == leaf)
    }

    /// Whether the descriptor is one of those that only name a FIFO.
    pub(super) fn is_handle(&self, descriptor: RawFd) -> bool {
        self.0.iter().any(|fifo| fifo.handle.as_raw_fd() == descriptor)
    }
}

pub(super) fn id_of(file: &OwnedFd) -> io::Result<FileId> {
    let stat = rustix::fs::fstat(file)?;
    Ok((stat.st_dev, stat.st_ino))
}
