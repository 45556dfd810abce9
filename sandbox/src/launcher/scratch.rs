//! The working folder: the only place where a program can write, and empty at each start.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, UnmountFlags};
use tempfile::TempDir;

use super::Doing;
use crate::wire::{EntryKind, Run};

pub const IN_MEMORY: &str = "/scratch";
const MAX_FILES: u64 = 16_384;
const PAGE: u64 = 4096;

pub struct Scratch {
    path: PathBuf,
    backing: Backing,
    /// What the entries took before the program started.
    placed_bytes: u64,
}

enum Backing {
    /// A tmpfs of this size, once mounted.
    Memory(Option<u64>),
    /// A folder on the host, capped by polling.
    Disk(#[expect(dead_code, reason = "removed when dropped")] TempDir),
}

impl Scratch {
    pub fn in_memory() -> Self {
        Self { path: IN_MEMORY.into(), backing: Backing::Memory(None), placed_bytes: 0 }
    }

    pub fn on_disk(temp_folder: &Path) -> io::Result<Self> {
        let private = |folder: &Path| {
            tempfile::Builder::new()
                .prefix("judge-run-")
                .permissions(fs::Permissions::from_mode(0o700))
                .tempdir_in(folder)
        };
        let parent = private(temp_folder)
            .or_else(|_| private(Path::new("/tmp")))
            .doing("make a working folder")?;
        Ok(Self {
            path: parent.path().join("scratch"),
            backing: Backing::Disk(parent),
            placed_bytes: 0,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn open(&self) -> io::Result<OwnedFd> {
        fs::set_permissions(&self.path, fs::Permissions::from_mode(0o700))?;
        Ok(File::open(&self.path)?.into())
    }

    /// Empties the folder and places the entries. Returns whether it is a new folder.
    pub fn prepare(&mut self, run: &Run, files: Vec<OwnedFd>) -> io::Result<bool> {
        let files: Vec<File> = files.into_iter().map(File::from).collect();
        let mut needed = run.limits.output_bytes + 64 * PAGE;
        for file in &files {
            needed += file.metadata()?.len() + PAGE;
        }
        let renewed = self.renew(needed.next_multiple_of(1 << 20))?;
        let mut files = files.into_iter();
        for (name, kind) in &run.entries {
            let path = self.path.join(name);
            if let Some(parent) = path.parent().filter(|parent| *parent != self.path) {
                fs::create_dir_all(parent)?;
            }
            match kind {
                EntryKind::Folder => fs::create_dir_all(&path)?,
                EntryKind::Link(target) => symlink(target, &path)?,
                EntryKind::File => copy(&files.next().ok_or(io::ErrorKind::NotFound)?, &path)?,
            }
        }
        self.placed_bytes = if run.entries.is_empty() { 0 } else { self.used_bytes() };
        Ok(renewed)
    }

    /// What the program has added.
    pub fn written_bytes(&self) -> u64 {
        self.used_bytes().saturating_sub(self.placed_bytes)
    }

    fn used_bytes(&self) -> u64 {
        if let Backing::Disk(_) = self.backing {
            return tree_size(&self.path, &mut 0).unwrap_or(u64::MAX / 2);
        }
        rustix::fs::statvfs(&self.path)
            .map_or(0, |usage| (usage.f_blocks - usage.f_bfree) * usage.f_frsize)
    }

    fn renew(&mut self, size: u64) -> io::Result<bool> {
        let Backing::Memory(mounted) = &mut self.backing else {
            remove_tree(&self.path);
            return fs::create_dir(&self.path).map(|()| true);
        };
        // Unmounting waits for the whole kernel, so a tmpfs that can be emptied is kept.
        if *mounted == Some(size) && empty(&self.path).is_ok_and(|emptied| emptied) {
            return Ok(false);
        }
        if mounted.take().is_some() {
            rustix::mount::unmount(&self.path, UnmountFlags::DETACH)?;
        }
        let options = CString::new(format!("size={size},nr_inodes={MAX_FILES},mode=700"))?;
        rustix::mount::mount(
            "tmpfs",
            &self.path,
            "tmpfs",
            MountFlags::NOSUID | MountFlags::NODEV,
            &*options,
        )?;
        *mounted = Some(size);
        Ok(true)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Backing::Disk(_) = self.backing {
            remove_tree(&self.path);
        }
    }
}

fn copy(from: &File, to: &Path) -> io::Result<()> {
    let metadata = from.metadata()?;
    let mode = 0o644 | (metadata.permissions().mode() & 0o111);
    let to = File::options().write(true).create_new(true).mode(mode).open(to)?;
    let mut offset = 0;
    while offset < metadata.len()
        && rustix::fs::sendfile(&to, from, Some(&mut offset), 1 << 30)? > 0
    {}
    Ok(())
}

/// Leaves a tmpfs as if just mounted, if that is quick. Returns whether it did.
fn empty(root: &Path) -> io::Result<bool> {
    const QUICK: u64 = 64;
    let files = || rustix::fs::statvfs(root).map(|usage| usage.f_files - usage.f_ffree - 1);
    match files()? {
        0 => {}
        QUICK.. => return Ok(false),
        _ => {
            for entry in fs::read_dir(root)? {
                let path = entry?.path();
                fs::remove_file(&path)
                    .or_else(|_| fs::remove_dir(&path))
                    .or_else(|_| fs::remove_dir_all(&path))?;
            }
        }
    }
    // Even the folder's mode and times could carry a message to the next run.
    let now = rustix::fs::Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW };
    let times = rustix::fs::Timestamps { last_access: now, last_modification: now };
    rustix::fs::utimensat(rustix::fs::CWD, root, &times, rustix::fs::AtFlags::empty())?;
    fs::set_permissions(root, fs::Permissions::from_mode(0o700))?;
    Ok(true)
}

/// `None` if there are too many files to count, or a folder that hides its files.
fn tree_size(folder: &Path, files: &mut u64) -> Option<u64> {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) => {
            return matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
                .then_some(0);
        }
    };
    let mut size = 0;
    for entry in entries.flatten() {
        *files += 1;
        if *files > MAX_FILES {
            return None;
        }
        let Ok(metadata) = entry.metadata() else {
            continue;
        };
        size += if metadata.is_dir() {
            tree_size(&entry.path(), files)?
        } else {
            metadata.len().next_multiple_of(PAGE)
        };
    }
    Some(size)
}

/// Also removes folders that the program made unreadable.
fn remove_tree(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok()
        || fs::set_permissions(folder, fs::Permissions::from_mode(0o700)).is_err()
    {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_tree(&entry.path());
        }
    }
    let _ = fs::remove_dir_all(folder);
}
