//! Starts a program. The child shares the launcher's memory until `execve`, as
//! with `vfork`, so it allocates nothing and reports failure by writing there.

use std::ffi::{CString, c_char, c_int, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions};
use rustix::thread::CpuSet;

use super::seccomp::Filters;
use super::{Doing, checked, procfs};
use crate::wire::Run;
use crate::{Layers, Limits};

const CHILD_STACK: usize = 64 << 10;
const MAX_OPEN_FILES: u64 = 1024;
const EXECUTE: &str = "execute the program";

/// The layers that each child applies to itself.
#[derive(Default)]
pub struct Confinement {
    pub ruleset: Option<OwnedFd>,
    pub filters: Option<Filters>,
}

pub enum Spawned {
    Running(Pid),
    CannotExecute(i32),
}

pub struct Spawner {
    stack: Vec<u8>,
    /// Whether the process limit also counts the user's other processes.
    shares_task_count: bool,
    /// At least as many tasks as count against the limit before a run.
    other_tasks: u64,
    /// Resets this process's peak memory, which `execve` passes on as the child's.
    peak_reset: Option<File>,
    runs: u64,
}

struct Child<'a> {
    executable: CString,
    args: Vec<*const c_char>,
    env: Vec<*const c_char>,
    folder: CString,
    stdio: &'a [OwnedFd; 3],
    rlimits: [(Resource, u64); 6],
    core: Option<usize>,
    confinement: &'a mut Confinement,
    failure: Option<(&'static str, io::Error)>,
}

impl Spawner {
    pub fn new(layers: Layers) -> io::Result<Self> {
        // Ignored signals survive `execve`: SIGPIPE from Rust, others from the user's shell.
        for signal in 1..libc::SIGRTMAX() {
            // SAFETY: restores the default action; no handler is involved.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(Self {
            stack: vec![0; CHILD_STACK],
            shares_task_count: !layers.namespaces,
            other_tasks: 0,
            peak_reset: File::options()
                .write(true)
                .open("/proc/self/clear_refs")
                .ok(),
            runs: 0,
        })
    }

    pub fn spawn(
        &mut self,
        run: &Run,
        stdio: &[OwnedFd; 3],
        folder: &Path,
        confinement: &mut Confinement,
    ) -> io::Result<Spawned> {
        let folder_variables =
            ["HOME", "TMPDIR"].map(|name| format!("{name}={}", folder.display()));
        let args = c_strings(&run.args)?;
        let env = c_strings(run.env.iter().chain(&folder_variables))?;
        let mut child = Child {
            executable: CString::new(&*run.executable)?,
            args: pointers(&args),
            env: pointers(&env),
            folder: CString::new(folder.as_os_str().as_encoded_bytes())?,
            stdio,
            rlimits: rlimits(&run.limits, self.task_limit(run.limits.tasks)?),
            core: run.core,
            confinement,
            failure: None,
        };
        self.shrink();
        // A file that was just written stays busy until every process forked meanwhile has executed.
        for _ in 0..1000 {
            let pid = self
                .clone_into(child_main, (&raw mut child).cast())
                .doing("start a process")?;
            let Some((step, error)) = child.failure.take() else {
                return Ok(Spawned::Running(pid));
            };
            rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
            match error.raw_os_error() {
                Some(libc::ETXTBSY) => std::thread::sleep(Duration::from_millis(2)),
                Some(code) if step == EXECUTE => return Ok(Spawned::CannotExecute(code)),
                _ => return Err(error).doing(step),
            }
        }
        Ok(Spawned::CannotExecute(libc::ETXTBSY))
    }

    /// Keeps this process smaller than any program, whose peak starts from it.
    fn shrink(&mut self) {
        self.runs += 1;
        if let Some(reset) = &mut self.peak_reset
            && (self.runs == 1 || procfs::own_peak_kib() > 1536 && self.runs.is_multiple_of(16))
        {
            procfs::release_own_code();
            let _ = reset.write(b"5");
        }
    }

    /// Where the count is shared, the kernel's limit is only a backstop behind the monitor's.
    fn task_limit(&mut self, tasks: u32) -> io::Result<u64> {
        const STEP: u64 = 64;
        if !self.shares_task_count {
            return Ok(u64::from(tasks) + 1);
        }
        // The user's tasks may be out of sight, outside a container, so ask the kernel how many there are.
        let usual = rustix::process::getrlimit(Resource::Nproc);
        while usual
            .maximum
            .is_none_or(|most| self.other_tasks + STEP < most)
            && self.other_tasks < 1 << 22
        {
            rustix::process::setrlimit(
                Resource::Nproc,
                Rlimit {
                    current: Some(self.other_tasks + STEP),
                    ..usual
                },
            )?;
            if let Ok(pid) = self.clone_into(exit_at_once, std::ptr::null_mut()) {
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
    ) -> io::Result<Pid> {
        let top = self
            .stack
            .as_mut_ptr_range()
            .end
            .map_addr(|address| address & !15);
        // SAFETY: this process is suspended until the child executes or exits,
        // so the stack and the argument are the child's alone meanwhile.
        let pid = checked(unsafe {
            libc::clone(
                main,
                top.cast(),
                libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD,
                argument,
            )
        })?;
        Pid::from_raw(pid).ok_or_else(|| io::ErrorKind::InvalidData.into())
    }
}

fn rlimits(limits: &Limits, tasks: u64) -> [(Resource, u64); 6] {
    [
        (Resource::Stack, limits.stack_kib << 10),
        // One byte more shows that the limit was passed.
        (Resource::Fsize, limits.output_bytes + 1),
        (Resource::Nproc, tasks),
        (Resource::Nofile, MAX_OPEN_FILES),
        // Too small for a file, and the one value that also stops a piped `core_pattern`.
        (Resource::Core, 1),
        // In case the launcher itself is killed.
        (Resource::Cpu, limits.cpu.as_secs() + 10),
    ]
}

extern "C" fn exit_at_once(_: *mut c_void) -> c_int {
    0
}

extern "C" fn child_main(child: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its `Child`, and does not run until this process executes or exits.
    let child = unsafe { &mut *child.cast::<Child<'_>>() };
    child.failure = child.execute().err();
    127
}

impl Child<'_> {
    /// Returns only on failure, with the step that failed.
    fn execute(&mut self) -> Result<(), (&'static str, io::Error)> {
        self.take_surroundings()
            .map_err(|error| ("set up the process", error.into()))?;
        if let Some(ruleset) = &self.confinement.ruleset {
            // SAFETY: takes a descriptor and no pointer.
            checked(unsafe {
                libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
            })
            .map_err(|error| ("enforce Landlock", error))?;
        }
        if let Some(filters) = &mut self.confinement.filters {
            filters
                .install()
                .map_err(|error| ("install a seccomp filter", error))?;
        }
        // SAFETY: a zeroed set is empty; the strings outlive the call, and both lists end in null.
        unsafe {
            libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
            libc::execve(
                self.executable.as_ptr(),
                self.args.as_ptr(),
                self.env.as_ptr(),
            );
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
        for (resource, wanted) in self.rlimits {
            let limit = Some(
                wanted.min(
                    rustix::process::getrlimit(resource)
                        .maximum
                        .unwrap_or(u64::MAX),
                ),
            );
            rustix::process::setrlimit(
                resource,
                Rlimit {
                    current: limit,
                    maximum: limit,
                },
            )?;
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
    texts
        .into_iter()
        .map(|text| CString::new(&**text).doing("pass an argument"))
        .collect()
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings
        .iter()
        .map(|string| string.as_ptr())
        .chain([std::ptr::null()])
        .collect()
}
