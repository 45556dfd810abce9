//! Keeps a CPython running in the cell, and has it fork for each run; see `fork_server.py`.
//!
//! The server is woken by a socket of the run's own, which only the fork reads. There the order
//! waits: the limits, the core, the seccomp filters and the command line, with NULs between, and
//! beside it the standard streams and any Landlock ruleset. The fork answers with its id.

use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::net::RecvFlags;
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::process::{Pid, Resource, Rlimit};

use super::reaper::Reaper;
use super::seccomp::{Filters, OWN_PID};
use super::spawn::{self, Confinement, Rlimits};
use crate::wire::{self, Run};

/// The kernel leaves room for the stack at `execve`, so the server gets as much as any run.
const STACK: u64 = 2 << 30;
const MAX_ORDER: usize = 64 << 10;
/// How the built-in syntax check starts. A fork does not end as `-c` does, so other code starts cold.
const SYNTAX_CHECK: &str = "# judge's syntax check\n";
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct ForkServer {
    /// The interpreter and the environment that it was last started with.
    started_as: Option<(String, Vec<String>)>,
    control: Option<OwnedFd>,
    /// One that ends before its first fork is not started again.
    has_forked: bool,
    /// Without namespaces, each fork's own filters keep it from every other process.
    needs_shield: bool,
    filters: String,
}

impl ForkServer {
    pub(super) fn new(confinement: &Confinement) -> Self {
        let filters = confinement.filters.as_ref().map(Filters::spelled_out);
        Self {
            started_as: None,
            control: None,
            has_forked: false,
            needs_shield: filters.is_none(),
            filters: filters.unwrap_or_default(),
        }
    }

    pub(super) fn can_serve(run: &Run) -> bool {
        let is_known = match &*Vec::from_iter(run.args.iter().map(String::as_str)) {
            [_, "-I", "-c", code, _] => code.starts_with(SYNTAX_CHECK),
            [_, script, ..] if script.starts_with('/') => {
                // The working folder's files are not yet in place.
                let script = Path::new(script);
                script.is_file() || run.entries.iter().any(|(path, _)| script.ends_with(path))
            }
            _ => false,
        };
        let size = run.args.iter().map(|word| word.len() + 1).sum::<usize>();
        run.may_fork
            && is_known
            && size < MAX_ORDER / 2
            && !run.args.iter().any(|word| word.contains('\0'))
            && run.limits.stack_kib <= STACK >> 10
    }

    /// Starts the run's interpreter, if need be. The folder must be empty, since Python looks for modules in `HOME`.
    pub(super) fn warm_up(&mut self, run: &Run, folder: &Path, reaper: &mut Reaper) {
        let wanted = (run.executable.clone(), spawn::environment(run, folder));
        let has_ended = self.has_forked && reaper.spared.is_none();
        if has_ended || self.started_as.as_ref() != Some(&wanted) {
            reaper.kill_everything();
            self.control = self.start(&wanted.0, &wanted.1, reaper).ok();
            (self.started_as, self.has_forked) = (Some(wanted), false);
            if self.control.is_none() {
                reaper.kill_everything();
            }
        }
    }

    /// `None` if the run must start cold.
    pub(super) fn fork(
        &mut self,
        run: &Run,
        stdio: &[OwnedFd; 3],
        rlimits: Rlimits,
        confinement: &Confinement,
        reaper: &mut Reaper,
    ) -> Option<Pid> {
        let control = self.control.take()?;
        let limit = |(resource, limit): (Resource, Rlimit)| {
            let [soft, hard] =
                [limit.current, limit.maximum].map(|it| it.map_or(-1, |it| it as i64));
            format!("{} {soft} {hard} ", resource as u32)
        };
        let core = run.core.map_or(String::new(), |core| core.to_string());
        let settings = [rlimits.map(limit).concat(), core, self.filters.clone()];
        let order = [&settings[..], &run.args].concat().join("\0");
        let attached = Vec::from_iter(stdio.iter().chain(&confinement.ruleset).map(AsFd::as_fd));
        let ask = || {
            let (ours, theirs) = wire::socket_pair()?;
            wire::send_bytes(spawn::for_sending(&ours)?, order.as_bytes(), &attached)?;
            wire::send_bytes(spawn::for_sending(&control)?, b"f", &[theirs.as_fd()])?;
            drop(theirs);
            answer(&ours)
        };
        let pid = ask().ok().and_then(|answer| Pid::from_raw(answer.parse().ok()?));
        match pid {
            Some(_) => (self.control, self.has_forked) = (Some(control), true),
            None => reaper.kill_everything(),
        }
        pid
    }

    fn start(&self, python: &str, env: &[String], reaper: &mut Reaper) -> io::Result<OwnedFd> {
        let (ours, theirs) = wire::socket_pair()?;
        let mut shield = self.needs_shield.then(Filters::shielding_itself).transpose()?;
        let most = spawn::ceiling(Resource::Stack);
        let confine = move || {
            let stack = Rlimit { current: Some(STACK.min(most)), maximum: Some(most) };
            rustix::process::setrlimit(Resource::Stack, stack)?;
            // SAFETY: a zeroed set is empty.
            unsafe {
                libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut())
            };
            shield.as_mut().map_or(Ok(()), Filters::install)
        };
        let mut command = Command::new(python);
        let numbers =
            [libc::SYS_clone, libc::SYS_landlock_restrict_self, MAX_ORDER as _, OWN_PID.into()];
        command.arg("-").args(numbers.map(|number| number.to_string())).current_dir("/");
        command.env_clear().envs(env.iter().filter_map(|variable| variable.split_once('=')));
        // Anything that it prints as it starts belongs in each run's output, and so rules it out.
        command.stdin(Stdio::piped()).stdout(theirs.try_clone()?).stderr(theirs);
        // SAFETY: this process has one thread, so the child may do as it likes.
        let mut server = unsafe { command.pre_exec(confine) }.spawn()?;
        drop(command);
        reaper.spared = Pid::from_raw(server.id() as i32);
        if let Some(mut script) = server.stdin.take() {
            script.write_all(include_bytes!("fork_server.py"))?;
        }
        if answer(&ours)? == "ready" { Ok(ours) } else { Err(io::ErrorKind::Unsupported.into()) }
    }
}

fn answer(socket: &OwnedFd) -> io::Result<String> {
    let mut bytes = [0; 16];
    set_socket_timeout(socket, Timeout::Recv, Some(PATIENCE))?;
    let (size, _) =
        rustix::io::retry_on_intr(|| rustix::net::recv(socket, &mut bytes, RecvFlags::empty()))?;
    Ok(String::from_utf8_lossy(&bytes[..size]).into_owned())
}
