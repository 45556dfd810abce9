//! Starts a program.
//!
//! The kernel counts what a process held before `execve` towards its peak. So a child whose peak
//! is reported gets a copy of the launcher's memory, which holds none of the launcher's code. Any
//! other child shares that memory, as after `vfork`, which is faster.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use rustix::mm::{MapFlags, ProtFlags};
use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions};
use rustix::thread::CpuSet;

use super::seccomp::{Filters, max_open_files};
use super::{Doing, checked};
use crate::wire::Run;
use crate::{Layers, Limits};

const CHILD_STACK: usize = 64 << 10;
/// Far more than a launcher holds, which therefore cannot put a child over such a limit.
const ROOMY_KIB: u64 = 64 << 10;
const LIMITED: [Resource; 6] = [
    Resource::Stack,
    Resource::Fsize,
    Resource::Nproc,
    Resource::Nofile,
    Resource::Core,
    Resource::Cpu,
];
const STEPS: [&str; 3] = ["set up the process", "enforce Landlock", "install a seccomp filter"];
const EXECUTE: usize = STEPS.len();

pub(super) type Rlimits = [(Resource, Rlimit); 6];

/// The layers that each child applies to itself.
#[derive(Default)]
pub(super) struct Confinement {
    pub ruleset: Option<OwnedFd>,
    pub filters: Option<Filters>,
}

pub(super) enum Spawned {
    Running(Pid),
    CannotExecute(i32),
}

pub(super) struct Spawner {
    stack: Vec<u8>,
    /// Whether the process limit also counts the user's other processes.
    shares_task_count: bool,
    /// At least as many tasks as count against the limit before a run.
    other_tasks: u64,
    /// The host's hard limits on [`LIMITED`].
    ceilings: [u64; 6],
    failure: &'static Failure,
}

struct Child<'a> {
    executable: CString,
    args: Vec<*const c_char>,
    env: Vec<*const c_char>,
    folder: CString,
    stdio: &'a [OwnedFd; 3],
    rlimits: Rlimits,
    core: Option<usize>,
    confinement: &'a mut Confinement,
    failure: &'static Failure,
}

/// Memory shared with the child, for a step's index and its error number.
/// A pipe would do, at several more system calls a run.
type Failure = [AtomicI32; 2];

impl Spawner {
    pub(super) fn new(layers: Layers) -> io::Result<Self> {
        // Ignored signals survive `execve`: SIGPIPE from Rust, others from the user's shell.
        for signal in 1..libc::SIGRTMAX() {
            // SAFETY: restores the default action; no handler is involved.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        // SAFETY: a fresh mapping is zeroed, which suits atomics, and is never unmapped.
        let failure = unsafe {
            let access = ProtFlags::READ | ProtFlags::WRITE;
            &*rustix::mm::mmap_anonymous(
                std::ptr::null_mut(),
                size_of::<Failure>(),
                access,
                MapFlags::SHARED,
            )?
            .cast()
        };
        Ok(Self {
            stack: vec![0; CHILD_STACK],
            shares_task_count: !layers.namespaces,
            other_tasks: 0,
            ceilings: LIMITED.map(ceiling),
            failure,
        })
    }

    pub(super) fn spawn(
        &mut self,
        run: &Run,
        stdio: &[OwnedFd; 3],
        folder: &Path,
        rlimits: Rlimits,
        confinement: &mut Confinement,
    ) -> io::Result<Spawned> {
        let args = c_strings(&run.args)?;
        let env = c_strings(&environment(run, folder))?;
        // A child writes its own id into the filters.
        let shares_memory = !run.needs_exact_peak
            && run.limits.memory_kib >= ROOMY_KIB
            && confinement.filters.is_none();
        let mut child = Child {
            executable: CString::new(&*run.executable)?,
            args: pointers(&args),
            env: pointers(&env),
            folder: CString::new(folder.as_os_str().as_encoded_bytes())?,
            stdio,
            rlimits,
            core: run.core,
            confinement,
            failure: self.failure,
        };
        // A file that was just written stays busy until every process forked meanwhile has executed.
        for _ in 0..1000 {
            let pid = self
                .clone_into(child_main, (&raw mut child).cast(), shares_memory)
                .doing("start a process")?;
            let [step, code] = self.failure.each_ref().map(|part| part.swap(0, Ordering::SeqCst));
            if code == 0 {
                return Ok(Spawned::Running(pid));
            }
            rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
            match STEPS.get(step as usize) {
                Some(step) => return Err(io::Error::from_raw_os_error(code)).doing(step),
                None if code == libc::ETXTBSY => std::thread::sleep(Duration::from_millis(2)),
                None => return Ok(Spawned::CannotExecute(code)),
            }
        }
        Ok(Spawned::CannotExecute(libc::ETXTBSY))
    }

    /// `residents` is how many processes stay in the cell, besides the launcher.
    pub(super) fn rlimits(&mut self, limits: &Limits, residents: u64) -> io::Result<Rlimits> {
        let tasks = self.task_limit(limits.tasks)? + residents;
        let wanted = |resource| match resource {
            Resource::Stack => limits.stack_kib << 10,
            // One byte more shows that the limit was passed.
            Resource::Fsize => limits.output_bytes + 1,
            Resource::Nproc => tasks,
            Resource::Nofile => max_open_files(),
            // In case the launcher itself is killed.
            Resource::Cpu => limits.cpu.as_secs() + 10,
            // Too small for a core file, and the one value that also stops a piped `core_pattern`.
            _ => 1,
        };
        Ok(std::array::from_fn(|index| {
            let (resource, ceiling) = (LIMITED[index], self.ceilings[index]);
            let soft = wanted(resource).min(ceiling);
            // A program may raise its stack, of which the part in use is resident memory.
            let hard = if resource == Resource::Stack { ceiling } else { soft };
            (resource, Rlimit { current: Some(soft), maximum: Some(hard) })
        }))
    }

    /// Where the count is shared, the kernel's limit is only a backstop behind the monitor's.
    fn task_limit(&mut self, tasks: u32) -> io::Result<u64> {
        const STEP: u64 = 64;
        if !self.shares_task_count {
            return Ok(u64::from(tasks) + 1);
        }
        // The user's tasks may be out of sight, outside a container, so ask the kernel how many there are.
        let usual = rustix::process::getrlimit(Resource::Nproc);
        while usual.maximum.is_none_or(|most| self.other_tasks + STEP < most)
            && self.other_tasks < 1 << 22
        {
            rustix::process::setrlimit(
                Resource::Nproc,
                Rlimit { current: Some(self.other_tasks + STEP), ..usual },
            )?;
            if let Ok(pid) = self.clone_into(exit_at_once, std::ptr::null_mut(), true) {
                rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
                break;
            }
            self.other_tasks += STEP;
        }
        rustix::process::setrlimit(Resource::Nproc, usual)?;
        Ok(self.other_tasks + STEP + 2 * u64::from(tasks))
    }

    fn clone_into(
        &mut self,
        main: extern "C" fn(*mut c_void) -> c_int,
        argument: *mut c_void,
        shares_memory: bool,
    ) -> io::Result<Pid> {
        let top = self.stack.as_mut_ptr_range().end.map_addr(|address| address & !15);
        let flags = libc::CLONE_VFORK | if shares_memory { libc::CLONE_VM } else { 0 };
        // SAFETY: this process has one thread and no signal handler, and waits in the call until the
        // child executes or exits. Meanwhile the child alone uses the stack and the argument.
        let pid =
            checked(unsafe { libc::clone(main, top.cast(), flags | libc::SIGCHLD, argument) })?;
        Pid::from_raw(pid).ok_or_else(|| io::ErrorKind::InvalidData.into())
    }
}

pub(super) fn environment(run: &Run, folder: &Path) -> Vec<String> {
    let is_unset = |start: &&str| !run.env.iter().any(|entry| entry.starts_with(start));
    let unset = ["HOME=", "TMPDIR="].into_iter().filter(is_unset);
    let folder_variables = unset.map(|start| format!("{start}{}", folder.display()));
    run.env.iter().cloned().chain(folder_variables).collect()
}

pub(super) fn ceiling(resource: Resource) -> u64 {
    rustix::process::getrlimit(resource).maximum.unwrap_or(u64::MAX)
}

/// The filter lets descriptors be sent only through a number that programs cannot have.
pub(super) fn for_sending(socket: impl AsFd) -> io::Result<OwnedFd> {
    Ok(rustix::io::fcntl_dupfd_cloexec(socket, max_open_files() as i32)?)
}

/// The soft limits of the user's shell are not meant for programs.
pub(super) fn lift_soft_limits() -> io::Result<()> {
    for resource in LIMITED.into_iter().chain([Resource::As, Resource::Data]) {
        let limit = rustix::process::getrlimit(resource);
        if limit.current != limit.maximum && resource != Resource::Core {
            rustix::process::setrlimit(resource, Rlimit { current: limit.maximum, ..limit })?;
        }
    }
    Ok(())
}

extern "C" fn exit_at_once(_: *mut c_void) -> c_int {
    0
}

extern "C" fn child_main(child: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its `Child`, which nothing else uses meanwhile.
    let child = unsafe { &mut *child.cast::<Child<'_>>() };
    if let Err((step, error)) = child.execute() {
        child.failure[0].store(step as i32, Ordering::SeqCst);
        child.failure[1].store(error.raw_os_error().unwrap_or(libc::EINVAL), Ordering::SeqCst);
    }
    127
}

impl Child<'_> {
    /// `fork_server.py` takes the same steps. Returns only on failure, with the index of the step that failed.
    fn execute(&mut self) -> Result<(), (usize, io::Error)> {
        self.take_surroundings().map_err(|error| (0, error.into()))?;
        if let Some(ruleset) = &self.confinement.ruleset {
            // SAFETY: takes a descriptor and no pointer.
            checked(unsafe {
                libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
            })
            .map_err(|error| (1, error))?;
        }
        if let Some(filters) = &mut self.confinement.filters {
            filters.install().map_err(|error| (2, error))?;
        }
        // SAFETY: a zeroed set is empty; the strings outlive the call, and both lists end in null.
        unsafe {
            libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
            libc::execve(self.executable.as_ptr(), self.args.as_ptr(), self.env.as_ptr());
        }
        Err((EXECUTE, io::Error::last_os_error()))
    }

    fn take_surroundings(&self) -> rustix::io::Result<()> {
        // Its own group, or `kill(0, …)` would reach the launcher.
        rustix::process::setpgid(None, None)?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        rustix::stdio::dup2_stdin(&self.stdio[0])?;
        rustix::stdio::dup2_stdout(&self.stdio[1])?;
        rustix::stdio::dup2_stderr(&self.stdio[2])?;
        rustix::process::chdir(&*self.folder)?;
        for (resource, limit) in self.rlimits {
            rustix::process::setrlimit(resource, limit)?;
        }
        if let Some(core) = self.core {
            let mut cores = CpuSet::new();
            cores.set(core);
            // The core may have been taken away since; that costs only speed.
            let _ = rustix::thread::sched_setaffinity(None, &cores);
        }
        Ok(())
    }
}

fn c_strings<'a>(texts: impl IntoIterator<Item = &'a String>) -> io::Result<Vec<CString>> {
    texts.into_iter().map(|text| CString::new(&**text).doing("pass an argument")).collect()
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}
