//! What a process tree holds that shows in no resident set and in no folder.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::{fs, io};

use super::procfs::{self, Process};
use super::seccomp::{MAX_SHARED_MAPPING, pipe_capacity};

/// A few pipes, sockets and shared mappings are common, and nearly empty.
const FREE_OF_CHARGE: u64 = 4 << 20;

/// The most that a socket can hold: a send may start while its buffer is not quite full.
pub(super) fn socket_capacity() -> u64 {
    let size = procfs::read("/proc/sys/net/core/wmem_default");
    2 * size.and_then(|size| size.trim().parse().ok()).unwrap_or(208 << 10)
}

/// Bytes, by inode. The kernel does not tell how full a buffer is, so each counts as full.
#[derive(Default)]
pub(super) struct Held {
    buffers: HashMap<(u64, u64), u64>,
    /// Files of a working folder on disk that are open and have no name.
    unlinked: HashMap<u64, u64>,
}

impl Held {
    pub(super) fn in_descriptors(
        processes: &[Process],
        socket_bytes: u64,
        disk: Option<&Path>,
    ) -> Self {
        let mut held = Self::default();
        for process in processes {
            let entries = fs::read_dir(process.path("fd"));
            if entries.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::PermissionDenied) {
                held.buffers.insert((0, process.pid.into()), hidden_count(process) * socket_bytes);
            }
            for link in entries.into_iter().flatten().flatten().map(|entry| entry.path()) {
                let Ok(file) = fs::metadata(&link) else { continue };
                let is_in = |folder| fs::read_link(&link).is_ok_and(|it| it.starts_with(folder));
                if file.file_type().is_socket() {
                    held.buffers.insert((file.dev(), file.ino()), socket_bytes);
                } else if file.file_type().is_fifo() {
                    held.buffers.insert((file.dev(), file.ino()), pipe_capacity());
                } else if file.is_file() && file.nlink() == 0 && disk.is_some_and(is_in) {
                    held.unlinked.insert(file.ino(), file.len());
                }
            }
        }
        held
    }

    pub(super) fn buffers_kib(&self) -> u64 {
        self.buffers.values().sum::<u64>().saturating_sub(FREE_OF_CHARGE) / 1024
    }

    pub(super) fn unlinked_bytes(&self) -> u64 {
        self.unlinked.values().sum()
    }

    /// Looks at the mappings, which takes longer. Returns the most KiB that shared anonymous ones can
    /// hold, and the number of unlinked files that only a mapping keeps, whose sizes cannot be seen.
    pub(super) fn in_mappings(&self, processes: &[Process], disk: Option<&Path>) -> (u64, u64) {
        let (mut shared, mut files) = (HashMap::new(), HashSet::new());
        for maps in processes.iter().filter_map(|process| procfs::read(&process.path("maps"))) {
            for (inode, size, path) in maps.lines().filter_map(deleted_mapping) {
                if path == Path::new("/dev/zero") {
                    shared.insert(inode, size.max(MAX_SHARED_MAPPING));
                } else if disk.is_some_and(|folder| path.starts_with(folder)) {
                    files.insert(inode);
                }
            }
        }
        let unseen = files.iter().filter(|inode| !self.unlinked.contains_key(inode)).count();
        (shared.values().sum::<u64>().saturating_sub(FREE_OF_CHARGE) / 1024, unseen as u64)
    }
}

/// The inode, the size mapped and the former path.
fn deleted_mapping(line: &str) -> Option<(u64, u64, &Path)> {
    let mut fields = line.strip_suffix(" (deleted)")?.splitn(6, ' ');
    let (start, end) = procfs::address_range(fields.next()?)?;
    let inode = fields.nth(3)?.parse().ok()?;
    Some((inode, (end - start) as u64, Path::new(fields.next()?.trim_start())))
}

/// How far a process that hides its descriptors has grown their table. One that is exiting hides them too.
fn hidden_count(process: &Process) -> u64 {
    const FIRST_TABLE: u64 = 64;
    let status = procfs::read(&process.path("status")).filter(|status| status.contains("VmRSS:"));
    let size = status.and_then(|status| procfs::field(&status, "FDSize:")?.parse::<u64>().ok());
    size.unwrap_or(0).saturating_sub(FIRST_TABLE)
}
