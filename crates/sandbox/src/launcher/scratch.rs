//! The working folder and `/tmp`: the only places where a program can write, and empty at each start.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, UnmountFlags};
use tempfile::TempDir;

use super::{Doing, entries};
use crate::wire::Run;

pub(super) const IN_MEMORY: &str = "/scratch";
pub(super) const TEMP: &str = "/tmp";
/// Holds what programs may read of the host's `/tmp`, as deep as it was, so that relative links still work.
pub(super) const HOSTS_TEMP: &str = "/.tmp";
const MAX_FILES: u64 = 16_384;
const FIRST_SIZE: u64 = 1 << 20;
const MOUNT_FLAGS: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

pub(super) struct Scratch {
    path: PathBuf,
    backing: Backing,
    /// What the entries took before the program started.
    placed_bytes: u64,
    is_clear: bool,
    /// Whether a folder was replaced since the last run.
    is_new: bool,
}

enum Backing {
    /// A tmpfs for the working folder and one for [`TEMP`], with their sizes once mounted.
    /// `linked` is the names in [`HOSTS_TEMP`].
    Memory { sizes: [Option<u64>; 2], linked: Vec<OsString> },
    /// A folder on the host, capped by polling.
    Disk(#[expect(dead_code, reason = "removed when dropped")] TempDir),
}

impl Scratch {
    pub(super) fn in_memory() -> Self {
        let shown = fs::read_dir(HOSTS_TEMP).into_iter().flatten().flatten();
        let linked = shown.map(|entry| entry.file_name()).collect();
        let backing = Backing::Memory { sizes: [None; 2], linked };
        Self { path: IN_MEMORY.into(), backing, placed_bytes: 0, is_clear: false, is_new: true }
    }

    pub(super) fn on_disk(temp_folder: &Path) -> io::Result<Self> {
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
            // As `/proc` spells it.
            path: parent.path().canonicalize()?.join("scratch"),
            backing: Backing::Disk(parent),
            placed_bytes: 0,
            is_clear: false,
            is_new: true,
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn writable(&self) -> Vec<&Path> {
        [self.path()]
            .into_iter()
            .chain(self.disk_folder().is_none().then_some(Path::new(TEMP)))
            .collect()
    }

    /// The working folder, if it is on disk. Its size then leaves out files that have lost their names.
    pub(super) fn disk_folder(&self) -> Option<&Path> {
        matches!(self.backing, Backing::Disk(_)).then_some(&self.path)
    }

    pub(super) fn open(&self) -> io::Result<OwnedFd> {
        fs::set_permissions(&self.path, fs::Permissions::from_mode(0o700))?;
        Ok(File::open(&self.path)?.into())
    }

    pub(super) fn clear(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.is_clear, true) {
            return Ok(());
        }
        let Backing::Memory { sizes, linked } = &mut self.backing else {
            remove_tree(&self.path);
            self.is_new = true;
            return fs::create_dir(&self.path);
        };
        for (path, size) in [IN_MEMORY, TEMP].into_iter().zip(sizes) {
            self.is_new |= renew_tmpfs(Path::new(path), size)?;
        }
        let link = |name| symlink(Path::new(HOSTS_TEMP).join(name), Path::new(TEMP).join(name));
        linked.iter().try_for_each(link)
    }

    /// Empties the folder and places the entries. Returns whether a folder is new.
    pub(super) fn prepare(&mut self, run: &Run, files: Vec<File>) -> io::Result<bool> {
        self.clear()?;
        self.is_clear = false;
        let room = run.limits.output_bytes + 64 * page();
        let mut needed = room;
        for file in &files {
            needed += file.metadata()?.len() + page();
        }
        if let Backing::Memory { sizes, .. } = &mut self.backing {
            for ((path, wanted), size) in [(IN_MEMORY, needed), (TEMP, room)].into_iter().zip(sizes)
            {
                let wanted = wanted.next_multiple_of(FIRST_SIZE);
                if size.replace(wanted) != Some(wanted) {
                    rustix::mount::mount_remount(path, MOUNT_FLAGS, format!("size={wanted}"))?;
                }
            }
        }
        entries::place(&self.path, &run.entries, files)?;
        self.placed_bytes = if run.entries.is_empty() { 0 } else { self.used_bytes() };
        Ok(std::mem::take(&mut self.is_new))
    }

    /// What the program has added.
    pub(super) fn written_bytes(&self) -> u64 {
        self.used_bytes().saturating_sub(self.placed_bytes)
    }

    /// The room left on the working folder's disk, if it is on one that tells.
    pub(super) fn free_disk_bytes(&self) -> Option<u64> {
        let disk = rustix::fs::statvfs(self.disk_folder()?).ok().filter(|it| it.f_blocks > 0)?;
        let is_out_of_inodes = disk.f_files > 0 && disk.f_favail == 0;
        Some(if is_out_of_inodes { 0 } else { disk.f_bavail.saturating_mul(disk.f_frsize) })
    }

    fn used_bytes(&self) -> u64 {
        if let Backing::Disk(_) = self.backing {
            return tree_size(&self.path, &mut 0).unwrap_or(u64::MAX / 2);
        }
        let usages = [IN_MEMORY, TEMP].into_iter().flat_map(rustix::fs::statvfs);
        usages.map(|usage| (usage.f_blocks - usage.f_bfree) * usage.f_frsize).sum()
    }
}

/// Returns whether it mounted a new one.
fn renew_tmpfs(path: &Path, size: &mut Option<u64>) -> io::Result<bool> {
    // Unmounting waits for the whole kernel, so a tmpfs that can be emptied is kept.
    if size.is_some() && empty(path).is_ok_and(|emptied| emptied) {
        return Ok(false);
    }
    if size.replace(FIRST_SIZE).is_some() {
        rustix::mount::unmount(path, UnmountFlags::DETACH)?;
    }
    let options = CString::new(format!("size={FIRST_SIZE},nr_inodes={MAX_FILES},mode=700"))?;
    rustix::mount::mount("tmpfs", path, "tmpfs", MOUNT_FLAGS, &*options)?;
    Ok(true)
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Backing::Disk(_) = self.backing {
            remove_tree(&self.path);
        }
    }
}

/// Leaves a tmpfs as if just mounted, if that is quick. Returns whether it did.
fn empty(root: &Path) -> io::Result<bool> {
    const QUICK: u64 = 64;
    let files = || rustix::fs::statvfs(root).map(|usage| usage.f_files - usage.f_ffree - 1);
    match files()? {
        0 => {}
        QUICK.. => return Ok(false),
        _ => entries::remove_all(root)?,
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
            metadata.len().next_multiple_of(page())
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

fn page() -> u64 {
    rustix::param::page_size() as u64
}
