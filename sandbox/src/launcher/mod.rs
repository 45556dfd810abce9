//! The launcher: single-threaded and synchronous. Its socket is its stdin.

mod identity;
mod landlock;
mod memory;
mod monitor;
mod namespaces;
mod procfs;
mod reaper;
mod scratch;
mod seccomp;
mod spawn;
mod stillness;

use std::fmt::Display;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::process::{DumpableBehavior, Resource, Rlimit};

use crate::wire::{self, Reply, Request, Run, Setup};
use monitor::Monitor;
use reaper::Reaper;
use scratch::Scratch;
use spawn::{Confinement, Spawned, Spawner};

/// The `argv[0]` that makes the binary a launcher.
pub const NAME: &str = "judge-launcher";
pub const PROGRAM_FOLDER: &str = "/program";

/// Becomes a launcher and never returns, if this process was started as one.
/// Call it before any thread starts.
pub fn serve_if_launcher() {
    if std::env::args_os().next().is_some_and(|name| name == NAME) {
        let socket = rustix::stdio::stdin();
        if let Err(error) = serve(socket) {
            let _ = wire::send(socket, &Reply::Failed(error.to_string()), &[]);
        }
        std::process::exit(0);
    }
}

/// What every confined program may read. Not all of `/usr`, since containers
/// often keep a project, and so its tests, in `/usr/src` or `/usr/local`.
pub fn system_paths() -> Vec<PathBuf> {
    const FIXED: &str = "/bin /sbin /lib /lib32 /lib64 /libx32 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 \
        /usr/libexec /usr/include /usr/share /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec \
        /usr/local/include /nix/store /gnu/store /etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d \
        /etc/ssl/openssl.cnf /etc/crypto-policies /etc/pki/tls/openssl.cnf";
    const RUNTIME_SETTINGS: [&str; 4] = ["java", "python", "pypy", "ld-musl"];
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten().filter(|entry| {
        RUNTIME_SETTINGS
            .iter()
            .any(|prefix| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()))
    });
    FIXED.split_whitespace().map(PathBuf::from).chain(settings.map(|entry| entry.path())).collect()
}

fn serve(socket: BorrowedFd<'static>) -> io::Result<()> {
    let mut buffer = vec![0; wire::MAX_REQUEST];
    let mut descriptors = Vec::new();
    let setup = wire::receive(socket, &mut buffer, &mut descriptors)?;
    let mut launcher = Launcher::new(socket, setup)?;
    wire::send(socket, &Reply::Ready { working_folder: launcher.scratch.path().to_owned() }, &[])?;
    loop {
        match wire::receive(socket, &mut buffer, &mut descriptors)? {
            Request::Run(run) => launcher.run(&run, std::mem::take(&mut descriptors))?,
            Request::Hold => {}
            // These may cross the end of their run.
            Request::Kill | Request::Interrupt | Request::CopyMemory => descriptors.clear(),
        }
    }
}

struct Launcher {
    socket: BorrowedFd<'static>,
    /// Before `scratch`, so that processes die before their folder goes.
    reaper: Reaper,
    scratch: Scratch,
    spawner: Spawner,
    /// What Landlock lets programs read, if it is in force.
    readable: Option<Vec<PathBuf>>,
    confinement: Confinement,
}

impl Launcher {
    fn new(
        socket: BorrowedFd<'static>,
        Setup { layers, view, temp_folder }: Setup,
    ) -> io::Result<Self> {
        procfs::close_inherited_descriptors();
        let files = rustix::process::getrlimit(Resource::Nofile);
        rustix::process::setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files })?;
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
        rustix::thread::set_name(c"judge-launcher")?;

        let mut readable = system_paths();
        readable.extend(view.readable);
        let mut devices = vec!["/dev/null", "/dev/urandom", "/dev/random"];
        // Opened for writing, it maps shared memory that nothing accounts for.
        devices.extend(layers.landlock.then_some("/dev/zero"));
        readable.extend(devices.into_iter().map(PathBuf::from));
        if layers.namespaces {
            namespaces::enter()?;
            namespaces::build_root(&readable, view.program.as_deref())?;
            readable = vec!["/".into()];
        } else {
            readable.extend(view.program);
            readable.push("/proc".into());
        }
        let spawner = Spawner::new(layers)?;
        if layers != crate::Layers::default() {
            identity::leave_root(layers)?;
            rustix::thread::set_no_new_privs(true)?;
            rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        }

        let mut confinement = Confinement::default();
        if layers.seccomp && layers.namespaces {
            // Installing a filter costs more than the rest of a run, so runs inherit it.
            seccomp::Filters::inside_namespaces()?.install().doing("install a seccomp filter")?;
        } else if layers.seccomp {
            let signals_scoped = layers.landlock && landlock::scopes_signals();
            confinement.filters = Some(seccomp::Filters::without_namespaces(signals_scoped)?);
        }
        Ok(Self {
            socket,
            reaper: Reaper::new(layers.namespaces)?,
            scratch: if layers.namespaces {
                Scratch::in_memory()
            } else {
                Scratch::on_disk(&temp_folder)?
            },
            spawner,
            readable: layers.landlock.then_some(readable),
            confinement,
        })
    }

    fn run(&mut self, run: &Run, mut descriptors: Vec<OwnedFd>) -> io::Result<()> {
        let stdio = descriptors.split_off(descriptors.len().saturating_sub(3));
        let stdio: [OwnedFd; 3] =
            stdio.try_into().map_err(|_| io::Error::other("a run needs three streams"))?;
        let renewed = self.scratch.prepare(run, descriptors).doing("prepare the working folder")?;
        if let (true, Some(readable)) = (renewed, &self.readable) {
            self.confinement.ruleset = Some(landlock::ruleset(readable, self.scratch.path())?);
        }
        let monitor = Monitor::new(run, &stdio)?;
        let child =
            match self.spawner.spawn(run, &stdio, self.scratch.path(), &mut self.confinement)? {
                Spawned::Running(child) => child,
                Spawned::CannotExecute(code) => {
                    return wire::send(self.socket, &Reply::CannotExecute(code), &[]);
                }
            };
        let usage = monitor.watch(child, stdio, self.socket, &mut self.reaper, &self.scratch)?;
        let folder = run.keep_folder.then(|| self.scratch.open()).transpose()?;
        wire::send(self.socket, &Reply::Ended(usage), folder.as_ref().map(AsFd::as_fd).as_slice())
    }
}

trait Doing<T> {
    /// Names the step that failed, as `cannot STEP: cause`.
    fn doing(self, step: impl Display) -> io::Result<T>;
}

impl<T, E: Display> Doing<T> for Result<T, E> {
    fn doing(self, step: impl Display) -> io::Result<T> {
        self.map_err(|cause| io::Error::other(format!("cannot {step}: {cause}")))
    }
}

/// Turns the C convention of -1 and `errno` into a result.
fn checked<T: PartialOrd + Default>(returned: T) -> io::Result<T> {
    if returned < T::default() { Err(io::Error::last_os_error()) } else { Ok(returned) }
}
