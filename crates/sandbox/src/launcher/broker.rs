//! Moves and truncates files on programs' behalf, where there are no namespaces and Landlock is too
//! old to allow that in the working folder alone.
//!
//! ```text
//! caller ── broker ── launcher ── program
//! ```
//!
//! A seccomp filter hands these calls to the broker. It opens what a call names, checks that the
//! open file lies in the working folder, and then acts on that descriptor. So a program gains
//! nothing by changing a path or a link meanwhile.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{FileType, Mode, OFlags, RenameFlags};
use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions};

use super::{checked, seccomp};
use crate::kernel::LANDLOCK_MOVES;
use crate::wire;

#[cfg(target_arch = "x86_64")]
const MOVES: &[libc::c_long] = &[libc::SYS_rename, libc::SYS_renameat, libc::SYS_renameat2];
#[cfg(target_arch = "aarch64")]
const MOVES: &[libc::c_long] = &[SYS_RENAMEAT, libc::SYS_renameat2];
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const MOVES: &[libc::c_long] = &[libc::SYS_renameat2];
/// The `libc` crate lacks it for glibc.
#[cfg(target_arch = "aarch64")]
const SYS_RENAMEAT: libc::c_long = 38;

/// Returns in a child, with whether its calls will be served. The original process serves them
/// until the child ends. They will not be if something outside, such as a container's runtime,
/// already listens to this process's calls, since the kernel allows one listener.
pub(super) fn start(landlock_version: u32, folder: &Path) -> io::Result<bool> {
    let (ours, theirs) = wire::socket_pair()?;
    // SAFETY: this process has one thread.
    let Some(launcher) = Pid::from_raw(checked(unsafe { libc::fork() })?) else {
        let mut calls = vec![libc::SYS_truncate];
        if landlock_version < LANDLOCK_MOVES {
            calls.extend(MOVES);
        }
        let Ok(listener) = seccomp::listen_to(&calls) else { return Ok(false) };
        wire::send(&theirs, &true, &[listener.as_fd()])?;
        // It stays open, so that the broker sees this process end.
        std::mem::forget(theirs);
        return Ok(true);
    };
    drop(theirs);
    // As in the launcher, a signal meant for every `judge` process must not end this one.
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGXFSZ] {
        // SAFETY: no handler is involved.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    // The caller must see its socket close when the launcher ends.
    rustix::stdio::dup2_stdin(&ours)?;
    let mut received = Vec::new();
    if wire::receive::<bool>(&ours, &mut [0; 8], &mut received).is_ok()
        && let Some(listener) = received.pop()
    {
        serve(&listener, &ours, folder);
    }
    let _ = rustix::io::retry_on_intr(|| {
        rustix::process::waitpid(Some(launcher), WaitOptions::empty())
    });
    std::process::exit(0)
}

fn serve(listener: &OwnedFd, launcher: &OwnedFd, folder: &Path) {
    loop {
        let mut ready =
            [PollFd::new(listener, PollFlags::IN), PollFd::new(launcher, PollFlags::IN)];
        let polled = rustix::io::retry_on_intr(|| rustix::event::poll(&mut ready, None));
        if polled.is_err() || !ready[1].revents().is_empty() {
            return;
        }
        // There may be none after all, if the program was killed.
        if ready[0].revents().contains(PollFlags::IN)
            && let Some(call) = Call::receive(listener, folder)
        {
            call.serve();
        }
    }
}

struct Call<'a> {
    listener: &'a OwnedFd,
    folder: &'a Path,
    notice: libc::seccomp_notif,
}

impl<'a> Call<'a> {
    fn receive(listener: &'a OwnedFd, folder: &'a Path) -> Option<Self> {
        // SAFETY: the notice is plain data, which the kernel wants zeroed and then fills.
        unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            let request = libc::SECCOMP_IOCTL_NOTIF_RECV;
            checked(libc::ioctl(listener.as_raw_fd(), request, &raw mut notice)).ok()?;
            Some(Self { listener, folder, notice })
        }
    }

    fn serve(&self) {
        let mut answer =
            libc::seccomp_notif_resp { id: self.notice.id, val: 0, error: 0, flags: 0 };
        let outcome = if libc::c_long::from(self.notice.data.nr) == libc::SYS_truncate {
            self.truncate()
        } else {
            self.rename()
        };
        if let Err(errno) = outcome {
            answer.error = -errno.raw_os_error();
        }
        // SAFETY: the kernel only reads the answer.
        unsafe {
            libc::ioctl(self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer)
        };
    }

    fn truncate(&self) -> Result<(), Errno> {
        let [path, length, ..] = self.notice.data.args;
        let file = self.open_inside(&self.path(libc::AT_FDCWD, path)?)?;
        // Opening a FIFO would wait for its other end.
        if FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode) == FileType::Fifo {
            return Err(Errno::INVAL);
        }
        let file = rustix::fs::open(link_to(&file), OFlags::WRONLY, Mode::empty())?;
        self.is_still_waiting()?;
        rustix::fs::ftruncate(file, length)
    }

    fn rename(&self) -> Result<(), Errno> {
        let [from_folder, from, to_folder, to, flags] =
            match (self.notice.data.nr.into(), self.notice.data.args) {
                #[cfg(target_arch = "x86_64")]
                (libc::SYS_rename, [from, to, ..]) => {
                    [libc::AT_FDCWD as u64, from, libc::AT_FDCWD as u64, to, 0]
                }
                (libc::SYS_renameat2, [a, b, c, d, flags, _]) => [a, b, c, d, flags],
                (_, [a, b, c, d, ..]) => [a, b, c, d, 0],
            };
        let flags = RenameFlags::from_bits_retain(flags as u32);
        if !(RenameFlags::NOREPLACE | RenameFlags::EXCHANGE).contains(flags) {
            return Err(Errno::INVAL);
        }
        let (from_folder, from) = self.entry(from_folder as i32, from)?;
        let (to_folder, to) = self.entry(to_folder as i32, to)?;
        self.is_still_waiting()?;
        rustix::fs::renameat_with(from_folder, from, to_folder, to, flags)
    }

    /// The folder that holds what a path names, and the name in it.
    fn entry(&self, folder: i32, address: u64) -> Result<(OwnedFd, OsString), Errno> {
        let path = self.path(folder, address)?;
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        Ok((self.open_inside(parent)?, name.to_owned()))
    }

    /// The path at this address, made absolute from the program's descriptor of a folder.
    fn path(&self, folder: i32, address: u64) -> Result<PathBuf, Errno> {
        let process = PathBuf::from(format!("/proc/{}", self.notice.pid));
        let mut bytes = [0; libc::PATH_MAX as usize];
        let read = File::open(process.join("mem")).and_then(|it| it.read_at(&mut bytes, address));
        let bytes = &bytes[..read.map_err(|_| Errno::ACCESS)?];
        let end = bytes.iter().position(|&byte| byte == 0).ok_or(Errno::NAMETOOLONG)?;
        if end == 0 {
            return Err(Errno::NOENT);
        }
        let base = match folder {
            libc::AT_FDCWD => process.join("cwd"),
            _ => process.join(format!("fd/{folder}")),
        };
        Ok(base.join(OsStr::from_bytes(&bytes[..end])))
    }

    fn open_inside(&self, path: &Path) -> Result<OwnedFd, Errno> {
        let file = rustix::fs::open(path, OFlags::PATH, Mode::empty())?;
        let is_inside = fs::read_link(link_to(&file)).is_ok_and(|it| it.starts_with(self.folder));
        if is_inside { Ok(file) } else { Err(Errno::ACCESS) }
    }

    /// If it is, what was opened is its own run's, and not the next one's.
    fn is_still_waiting(&self) -> Result<(), Errno> {
        let request = libc::SECCOMP_IOCTL_NOTIF_ID_VALID;
        // SAFETY: the kernel only reads the id.
        let returned =
            unsafe { libc::ioctl(self.listener.as_raw_fd(), request, &raw const self.notice.id) };
        if returned == 0 { Ok(()) } else { Err(Errno::INTR) }
    }
}

fn link_to(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}
