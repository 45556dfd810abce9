//! The seccomp deny-list. A denied call fails and does not kill, since runtimes
//! try many things that they can do without.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::LazyLock;

use libc::*;
use rustix::process::Resource;
use seccompiler::SeccompCmpOp::{self, Eq, Gt, Lt, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::{Doing, checked};
use crate::kernel::{LANDLOCK_SIGNALS, LANDLOCK_TRUNCATES};

/// The largest shared anonymous mapping. Its pages can leave every process's
/// resident set and still be held, so the monitor charges each at this size.
pub(super) const MAX_SHARED_MAPPING: u64 = 1 << 20;
/// Stands for the program's own id until it has one.
pub(super) const OWN_PID: u32 = 0x7fff_fff1;

/// The most that a pipe can hold.
pub(super) fn pipe_capacity() -> u64 {
    16 * rustix::param::page_size() as u64
}

/// How many files a program may have open. The launcher can have one more, whose number no program can use.
pub(super) fn max_open_files() -> u64 {
    static MOST: LazyLock<u64> = LazyLock::new(|| {
        let ceiling = rustix::process::getrlimit(Resource::Nofile).maximum;
        (ceiling.unwrap_or(u64::MAX) - 1).min(1024)
    });
    *MOST
}

// The same on every architecture, and newer than the `libc` crate.
const SYS_FCHMODAT2: c_long = 452;
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;
const SYS_OPEN_TREE_ATTR: c_long = 467;
const SYS_FILE_SETATTR: c_long = 469;
const F_SETOWN_EX: u64 = 15;
const FS_IOC_FSSETXATTR: Ioctl = 0x401c_5820;
const SIGNALLING: [c_long; 5] =
    [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
const SCHEDULING: [c_long; 4] =
    [SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr];

pub(super) struct Filters(Vec<BpfProgram>);

impl Filters {
    /// The launcher lives under these too, so they leave it `mount` and `kill`,
    /// which reach nothing outside the namespaces.
    pub(super) fn inside_namespaces() -> io::Result<Self> {
        Ok(Self(vec![always_denied()?.compile(EPERM)?, absent()?.compile(ENOSYS)?]))
    }

    /// These make up for what a Landlock of this version lacks; 0 is none at all.
    pub(super) fn without_namespaces(landlock_version: u32, has_broker: bool) -> io::Result<Self> {
        let mut denied = always_denied()?;
        deny_reaching_the_host(&mut denied)?;
        if landlock_version < LANDLOCK_SIGNALS {
            deny_signalling_others(&mut denied)?;
        }
        if landlock_version < LANDLOCK_TRUNCATES {
            deny_truncating_without_write_access(&mut denied)?;
            if has_broker {
                // If the broker were killed, a listener of the program's own could let the call through.
                let listener = SECCOMP_FILTER_FLAG_NEW_LISTENER;
                denied.when(SYS_seccomp, &[(1, MaskedEq(listener), listener)])?;
            } else {
                denied.all(&[SYS_truncate]);
            }
        }
        Ok(Self(vec![denied.compile(EPERM)?, absent()?.compile(ENOSYS)?, ignored().compile(0)?]))
    }

    /// Keeps the forks of the process that installs these from stopping it, or changing what they inherit.
    pub(super) fn shielding_itself() -> io::Result<Self> {
        let mut denied = Calls::default();
        for call in SIGNALLING.into_iter().chain(SCHEDULING) {
            denied.when(call, &[(0, Eq, OWN_PID.into())])?;
        }
        denied.when(SYS_kill, &[(0, Eq, u32::MAX.into())])?;
        denied.when(SYS_setpriority, &[(1, Eq, OWN_PID.into())])?;
        denied.when(SYS_setpriority, &[(0, Eq, PRIO_USER as u64)])?;
        denied.all(&[SYS_ioprio_set, SYS_migrate_pages, SYS_move_pages]);
        deny_signalling_by_descriptor(&mut denied)?;
        Ok(Self(vec![denied.compile(EPERM)?]))
    }

    /// Each program's bytes in hexadecimal, with [`OWN_PID`] still to be filled in.
    pub(super) fn spelled_out(&self) -> String {
        let step = |step: &seccompiler::sock_filter| {
            let (code, k) = (step.code.to_be(), step.k.to_be());
            format!("{code:04x}{:02x}{:02x}{k:08x}", step.jt, step.jf)
        };
        self.0.iter().map(|program| program.iter().map(step).collect::<String>() + " ").collect()
    }

    /// Confines this process, which then has no more use for the filters.
    pub(super) fn install(&mut self) -> io::Result<()> {
        for program in &mut self.0 {
            for step in program.iter_mut().filter(|step| step.k == OWN_PID) {
                step.k = std::process::id();
            }
            seccompiler::apply_filter(program).map_err(|_| io::Error::last_os_error())?;
        }
        Ok(())
    }
}

/// Makes these calls of this process and its descendants wait for whoever holds the returned listener.
pub(super) fn listen_to(numbers: &[c_long]) -> io::Result<OwnedFd> {
    let mut calls = Calls::default();
    calls.all(numbers);
    // seccompiler does not know the action, so it takes an error's place.
    let mut steps = calls.compile(EPERM)?;
    for step in steps.iter_mut().filter(|step| step.k == SECCOMP_RET_ERRNO | EPERM as u32) {
        step.k = SECCOMP_RET_USER_NOTIF;
    }
    let program = sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr().cast() };
    let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // SAFETY: the steps have the kernel's layout and outlive the call, and the new descriptor has no other owner.
    unsafe {
        let listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program);
        Ok(OwnedFd::from_raw_fd(checked(listener)? as c_int))
    }
}

fn always_denied() -> io::Result<Calls> {
    let mut calls = Calls::default();
    // The network, loopback and Unix sockets. A connected pair can reach nothing, unless it is for datagrams.
    calls.all(&[SYS_socket, SYS_connect, SYS_bind]);
    calls.when(SYS_socketpair, &[(1, MaskedEq(0b10), 0b10)])?;
    calls.when(SYS_socketpair, &[(0, Ne, AF_UNIX as u64)])?;
    // Other processes' memory, descriptors and limits.
    calls.all(&[
        SYS_ptrace,
        SYS_process_vm_readv,
        SYS_process_vm_writev,
        SYS_process_madvise,
        SYS_pidfd_getfd,
        SYS_kcmp,
    ]);
    calls.when(SYS_prlimit64, &[(0, Ne, 0)])?;
    // Memory that no resident set shows.
    calls.all(&[SYS_shmget, SYS_shmat, SYS_msgget, SYS_semget, SYS_mq_open, SYS_vmsplice]);
    let shared_anonymous = (MAP_SHARED | MAP_ANONYMOUS) as u64;
    calls.when(
        SYS_mmap,
        &[(3, MaskedEq(shared_anonymous), shared_anonymous), (1, Gt, MAX_SHARED_MAPPING)],
    )?;
    calls.when(
        SYS_fallocate,
        &[(1, MaskedEq(FALLOC_FL_KEEP_SIZE as u64), FALLOC_FL_KEEP_SIZE as u64)],
    )?;
    // Buffers larger than the monitor takes them to be.
    calls.when(SYS_setsockopt, &[(1, Eq, SOL_SOCKET as u64), (2, Eq, SO_SNDBUF as u64)])?;
    calls.when(SYS_fcntl, &[(1, Eq, F_SETPIPE_SZ as u64), (2, Gt, pipe_capacity())])?;
    // Descriptors that it cannot see: in flight, in one thread's own table, or in a hidden process.
    calls.when(SYS_sendmsg, &[(0, Lt, max_open_files())])?;
    calls.all(&[SYS_sendmmsg]);
    calls.when(
        SYS_clone,
        &[(0, MaskedEq((CLONE_THREAD | CLONE_FILES) as u64), CLONE_THREAD as u64)],
    )?;
    let unshare = u64::from(CLOSE_RANGE_UNSHARE);
    calls.when(SYS_close_range, &[(2, MaskedEq(unshare), unshare)])?;
    calls.when(SYS_prctl, &[(0, Eq, PR_SET_DUMPABLE as u64), (1, Eq, 0)])?;
    // New namespaces, which bring capabilities.
    calls.all(&[SYS_unshare, SYS_setns, SYS_chroot, SYS_pivot_root]);
    calls.when(SYS_clone, &[(0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER as u64)])?;
    calls.all(&[
        SYS_fsopen,
        SYS_fspick,
        SYS_fsmount,
        SYS_move_mount,
        SYS_open_tree,
        SYS_OPEN_TREE_ATTR,
        SYS_mount_setattr,
    ]);
    // The user's keyrings, files by handle, and watching the user's files.
    calls.all(&[
        SYS_keyctl,
        SYS_add_key,
        SYS_request_key,
        SYS_open_by_handle_at,
        SYS_fanotify_init,
        SYS_inotify_add_watch,
    ]);
    // Large parts of the kernel that no solution needs, and stalling the disks.
    calls.all(&[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog, SYS_sync, SYS_syncfs]);
    // Attributes would outlast a run on a reused folder, and Landlock does not cover them.
    calls.all(&[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_SETXATTRAT, SYS_FILE_SETATTR]);
    calls.all(&[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, SYS_REMOVEXATTRAT]);
    // Typing on a terminal, and changing a file's flags.
    for request in [TIOCSTI, FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR] {
        calls.when(SYS_ioctl, &[(1, Eq, (request as u32).into())])?;
    }
    Ok(calls)
}

/// Calls that look missing, so that libraries fall back on older ones.
fn absent() -> io::Result<Calls> {
    let mut calls = Calls::default();
    // A filter cannot see their flags.
    calls.all(&[SYS_clone3, SYS_openat2]);
    // Its requests bypass seccomp.
    calls.all(&[SYS_io_uring_setup]);
    // Files in memory that nothing caps.
    calls.all(&[SYS_memfd_create, SYS_memfd_secret]);
    Ok(calls)
}

/// Landlock does not cover these. Linkers and `cp` need them to succeed, so they do, with no effect.
fn ignored() -> Calls {
    let mut calls = Calls::default();
    calls.all(&[SYS_fchmod, SYS_fchmodat, SYS_FCHMODAT2, SYS_fchown, SYS_fchownat, SYS_utimensat]);
    #[cfg(target_arch = "x86_64")]
    calls.all(&[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]);
    calls
}

fn deny_reaching_the_host(calls: &mut Calls) -> io::Result<()> {
    calls.all(&[SYS_mount, SYS_umount2, SYS_ioprio_set, SYS_migrate_pages, SYS_move_pages]);
    // The user's IPC objects, whose ids can be guessed.
    calls.all(&[
        SYS_shmctl,
        SYS_msgctl,
        SYS_msgsnd,
        SYS_msgrcv,
        SYS_semctl,
        SYS_semop,
        SYS_semtimedop,
        SYS_mq_unlink,
    ]);
    // Slowing the judge or the interactor down.
    for call in SCHEDULING {
        calls.when(call, &[(0, Ne, 0)])?;
    }
    calls.when(SYS_setpriority, &[(0, Ne, PRIO_PROCESS as u64)])?;
    calls.when(SYS_setpriority, &[(1, Ne, 0)])?;
    Ok(())
}

fn deny_truncating_without_write_access(calls: &mut Calls) -> io::Result<()> {
    // With both bits of the mode set a file is open for neither, and Landlock checks nothing.
    for mode in [O_RDONLY, O_ACCMODE] {
        let (mask, flags) = (MaskedEq((O_TRUNC | O_ACCMODE) as u64), (O_TRUNC | mode) as u64);
        calls.when(SYS_openat, &[(2, mask.clone(), flags)])?;
        #[cfg(target_arch = "x86_64")]
        calls.when(SYS_open, &[(1, mask, flags)])?;
    }
    Ok(())
}

fn deny_signalling_others(calls: &mut Calls) -> io::Result<()> {
    for call in SIGNALLING {
        calls.when(call, &[(0, Ne, OWN_PID.into())])?;
    }
    deny_signalling_by_descriptor(calls)
}

fn deny_signalling_by_descriptor(calls: &mut Calls) -> io::Result<()> {
    calls.all(&[SYS_pidfd_send_signal]);
    // SIGIO can be aimed at any process.
    const FIOSETOWN: u64 = 0x8901;
    const SIOCSPGRP: u64 = 0x8902;
    for (call, request) in [
        (SYS_fcntl, F_SETOWN as u64),
        (SYS_fcntl, F_SETOWN_EX),
        (SYS_ioctl, FIOSETOWN),
        (SYS_ioctl, SIOCSPGRP),
    ] {
        calls.when(call, &[(1, Eq, request)])?;
    }
    Ok(())
}

#[derive(Default)]
struct Calls(BTreeMap<i64, Vec<SeccompRule>>);

impl Calls {
    fn all(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    /// Matches the call when all of these hold of its arguments.
    fn when(&mut self, call: c_long, conditions: &[(u8, SeccompCmpOp, u64)]) -> io::Result<()> {
        let condition = |(argument, test, value): &(u8, SeccompCmpOp, u64)| {
            // Only sizes are 64 bits; the kernel ignores the top half of the rest.
            let width = if *test == Gt { SeccompCmpArgLen::Qword } else { SeccompCmpArgLen::Dword };
            SeccompCondition::new(*argument, width, test.clone(), *value)
        };
        let rule =
            conditions.iter().map(condition).collect::<Result<_, _>>().and_then(SeccompRule::new);
        self.0.entry(call).or_default().push(rule.doing("build a seccomp rule")?);
        Ok(())
    }

    fn compile(self, errno: c_int) -> io::Result<BpfProgram> {
        let filter = std::env::consts::ARCH
            .try_into()
            .and_then(|arch| {
                SeccompFilter::new(
                    self.0,
                    SeccompAction::Allow,
                    SeccompAction::Errno(errno as u32),
                    arch,
                )
            })
            .and_then(BpfProgram::try_from);
        Ok([refuse_x32().to_vec(), filter.doing("build a seccomp filter")?].concat())
    }
}

/// The x32 calls share x86-64's architecture tag under other numbers, which would slip past the list.
fn refuse_x32() -> [seccompiler::sock_filter; 3] {
    const X32_CALLS: u32 = 0x4000_0000;
    let step = |code: u32, jf, k| seccompiler::sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, 1, X32_CALLS),
        step(BPF_RET | BPF_K, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
    ]
}
