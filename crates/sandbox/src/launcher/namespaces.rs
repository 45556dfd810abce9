//! The namespaces, and a root that holds only what programs may read.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountFlags, MountPropagationFlags, OpenTreeFlags, UnmountFlags};
use rustix::process::{Pid, Signal, WaitOptions};

use super::identity::{self, NOBODY};
use super::{Doing, PROGRAM_FOLDER, checked, scratch};

/// Returns as PID 1 of fresh namespaces. The original process only waits for it.
pub(super) fn enter() -> io::Result<()> {
    const FLAGS: libc::c_int = libc::CLONE_NEWUSER
        | libc::CLONE_NEWPID
        | libc::CLONE_NEWNS
        | libc::CLONE_NEWNET
        | libc::CLONE_NEWIPC
        | libc::CLONE_NEWUTS;
    let (mut mapped, mut tell_mapped) = io::pipe()?;
    // SAFETY: with no stack this is `fork`, and the process has one thread.
    let pid = checked(unsafe { libc::syscall(libc::SYS_clone, FLAGS | libc::SIGCHLD, 0, 0, 0, 0) });
    let Some(init) = Pid::from_raw(pid.doing("create user namespaces")? as i32) else {
        drop(tell_mapped);
        return mapped.read_exact(&mut [0]);
    };
    let outcome = map_ids(init).and_then(|()| tell_mapped.write_all(&[0]));
    if outcome.is_err() {
        rustix::process::kill_process(init, Signal::KILL)?;
    }
    rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(init), WaitOptions::empty()))?;
    outcome.doing("map user ids into the namespace")?;
    std::process::exit(0)
}

/// Root keeps every id, to reach toolchains in any home, and leaves root later.
/// Anyone else has one id, which appears as `nobody`, so that `execve` drops all capabilities.
fn map_ids(init: Pid) -> io::Result<()> {
    let file = |name: &str| format!("/proc/{}/{name}", init.as_raw_nonzero());
    if identity::can_become(NOBODY) {
        for name in ["uid_map", "gid_map"] {
            let ranges = identity::own_ranges(name);
            let lines: String =
                ranges.iter().map(|(first, count)| format!("{first} {first} {count}\n")).collect();
            fs::write(file(name), lines)?;
        }
        return Ok(());
    }
    fs::write(file("setgroups"), "deny")?;
    fs::write(file("uid_map"), format!("{NOBODY} {} 1", rustix::process::geteuid().as_raw()))?;
    fs::write(file("gid_map"), format!("{NOBODY} {} 1", rustix::process::getegid().as_raw()))
}

/// With no `program`, it returns the only way to write to the empty [`PROGRAM_FOLDER`].
pub(super) fn build_root(
    readable: &[PathBuf],
    program: Option<&Path>,
) -> io::Result<Option<OwnedFd>> {
    // Any folder will do to build on, as the sources are opened before it is covered.
    const STAGE: &str = "/dev";
    const ZERO: &str = "/dev/zero";
    rustix::mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .doing("mount in the namespace")?;
    let open = |path: &Path| rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    let mut paths: Vec<&Path> = readable.iter().map(PathBuf::as_path).collect();
    paths.sort();
    paths.dedup_by(|path, above| path.starts_with(*above));
    let mut sources: Vec<_> =
        paths.into_iter().filter_map(|path| Some((path, open(path).ok()?))).collect();
    // This reads as zeros too, but cannot be mapped.
    if !readable.iter().any(|path| path == Path::new(ZERO)) {
        sources.extend(open(Path::new("/dev/full")).ok().map(|full| (Path::new(ZERO), full)));
    }
    if let Some(program) = program {
        sources.push((
            Path::new(PROGRAM_FOLDER),
            open(program).doing(format_args!("open {}", program.display()))?,
        ));
    }

    rustix::mount::mount("tmpfs", STAGE, "tmpfs", MountFlags::NOSUID, c"mode=755")
        .doing("mount a tmpfs")?;
    rustix::process::chdir(STAGE)?;
    fs::create_dir("etc")?;
    let home = scratch::IN_MEMORY;
    fs::write("etc/passwd", format!("nobody:x:{NOBODY}:{NOBODY}:nobody:{home}:/bin/sh\n"))?;
    fs::write("etc/group", format!("nobody:x:{NOBODY}:\n"))?;
    for (path, source) in &sources {
        let moved =
            path.strip_prefix(scratch::TEMP).map(|rest| Path::new(scratch::HOSTS_TEMP).join(rest));
        expose(moved.as_deref().unwrap_or(path), source)
            .doing(format_args!("bind {}", path.display()))?;
    }
    let writable =
        program.is_none().then(mount_program_folder).transpose().doing("mount a tmpfs")?;
    for folder in [scratch::IN_MEMORY, scratch::TEMP, "/proc"] {
        fs::create_dir(relative(Path::new(folder)))?;
    }
    rustix::mount::mount(
        "proc",
        "proc",
        "proc",
        MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC,
        None,
    )
    .doing("mount /proc")?;
    // These add up what earlier runs used.
    for totals in ["proc/1/stat", "proc/1/task/1/stat"] {
        rustix::mount::mount_bind("dev/null", totals).doing("cover the launcher's totals")?;
    }
    for (name, target) in [
        ("dev/fd", "/proc/self/fd"),
        ("dev/stdin", "/proc/self/fd/0"),
        ("dev/stdout", "/proc/self/fd/1"),
        ("dev/stderr", "/proc/self/fd/2"),
        ("dev/shm", scratch::TEMP),
    ] {
        symlink(target, name)?;
    }

    rustix::process::pivot_root(".", ".").doing("change the root")?;
    rustix::mount::unmount(".", UnmountFlags::DETACH)?;
    rustix::process::chdir("/")?;
    make_all_read_only().doing("make the root read-only").map(|()| writable)
}

/// Returns a second mount of it, which is in no tree and so stays writable.
fn mount_program_folder() -> io::Result<OwnedFd> {
    let folder = relative(Path::new(PROGRAM_FOLDER));
    fs::create_dir(folder)?;
    rustix::mount::mount(
        "tmpfs",
        folder,
        "tmpfs",
        MountFlags::NOSUID | MountFlags::NODEV,
        c"mode=755",
    )?;
    let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    Ok(rustix::mount::open_tree(rustix::fs::CWD, folder, flags)?)
}

fn relative(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}

fn expose(path: &Path, source: &OwnedFd) -> io::Result<()> {
    let target = relative(path);
    // `/bin -> usr/bin` and its kind stay links.
    if let Ok(link) = fs::read_link(path)
        && path.parent() == Some(Path::new("/"))
        && relative(&link).starts_with("usr")
    {
        return symlink(link, target);
    }
    if rustix::fs::FileType::from_raw_mode(rustix::fs::fstat(source)?.st_mode).is_dir() {
        fs::create_dir_all(target)?;
    } else {
        fs::create_dir_all(target.parent().unwrap_or(target))?;
        File::create(target)?;
    }
    Ok(rustix::mount::mount_bind_recursive(
        format!("/proc/self/fd/{}", source.as_raw_fd()),
        target,
    )?)
}

fn make_all_read_only() -> io::Result<()> {
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the path and the attributes outlive the call, and the size is theirs.
    let returned = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            c"/".as_ptr(),
            libc::AT_RECURSIVE,
            &raw const attributes,
            size_of_val(&attributes),
        )
    };
    checked(returned).map(drop)
}
