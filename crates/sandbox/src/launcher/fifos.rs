//! FIFOs that several cells share.
//!
//! No folder can be shown to two cells once they are set up. So the program inherits a descriptor
//! that only names the FIFO, and finds a link to it: opening that opens the FIFO itself.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::io::FdFlags;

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

    /// Returns the paths that Landlock must admit: it has no rules for a pipe without a name.
    pub(super) fn link_into(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut named = Vec::new();
        for fifo in &self.0 {
            let target = PathBuf::from(format!("/proc/self/fd/{}", fifo.handle.as_raw_fd()));
            symlink(&target, folder.join(fifo.name))?;
            named.extend(target.read_link()?.is_absolute().then_some(target));
        }
        Ok(named)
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
