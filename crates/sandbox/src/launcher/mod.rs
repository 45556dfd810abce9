//! The launcher: single-threaded and synchronous. Its socket is its stdin.

mod broker;
mod cpu;
mod entries;
mod fifos;
mod fork_server;
mod held;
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

use std::any::Any;
use std::fmt::Display;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use fifos::Fifos;
use fork_server::ForkServer;
use monitor::Monitor;
use reaper::Reaper;
use rustix::process::DumpableBehavior;
use scratch::Scratch;
use spawn::{Confinement, Spawned, Spawner};

use crate::kernel::LANDLOCK_TRUNCATES;
use crate::wire::{self, Failure, Load, Reply, Request, Run, Setup};

/// The `argv[0]` that makes the binary a launcher.
pub(crate) const NAME: &str = "judge-launcher";
pub(crate) const PROGRAM_FOLDER: &str = "/program";

const PREPARE: &str = "prepare the working folder";

static HAS_HOOK: AtomicBool = AtomicBool::new(false);

/// Whether [`serve_if_launcher`] was called. Without it, a launcher would run the caller's `main`.
pub fn can_launch() -> bool {
    HAS_HOOK.load(Ordering::Relaxed)
}

/// Becomes a launcher and never returns, if this process was started as one.
/// Call it before any thread starts.
pub fn serve_if_launcher() {
    if std::env::args_os().next().is_some_and(|name| name == NAME) {
        let socket = rustix::stdio::stdin();
        if let Err(error) = serve(socket) {
            let is_shortage =
                matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::OutOfMemory);
            let failure = Failure { message: error.to_string(), is_shortage };
            let _ = wire::send(socket, &Reply::Failed(failure), &[]);
        }
        std::process::exit(0);
    }
    HAS_HOOK.store(true, Ordering::Relaxed);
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
    let working_folder = launcher.scratch.path().to_owned();
    wire::send(socket, &Reply::Ready { working_folder, has_broker: launcher.has_broker }, &[])?;
    loop {
        match wire::receive(socket, &mut buffer, &mut descriptors)? {
            Request::Run(run) => launcher.run(&run, std::mem::take(&mut descriptors))?,
            Request::Load(load) => {
                launcher.load(load, std::mem::take(&mut descriptors)).doing("load the program")?
            }
            Request::Clear => launcher.scratch.clear().doing(PREPARE)?,
            Request::Hold => {}
            // These may cross the end of their run.
            Request::Kill
            | Request::Interrupt
            | Request::CopyMemory
            | Request::Clock
            | Request::Pause
            | Request::Resume => descriptors.clear(),
        }
    }
}

struct Launcher {
    socket: BorrowedFd<'static>,
    /// Before `scratch`, so that processes die before their folder goes.
    reaper: Reaper,
    scratch: Scratch,
    spawner: Spawner,
    landlock_version: u32,
    has_broker: bool,
    /// What Landlock lets programs read, if it is in force.
    readable: Option<Vec<PathBuf>>,
    /// The program's folder on the host, without namespaces.
    program: Option<PathBuf>,
    /// With them, the way to write to [`PROGRAM_FOLDER`], unless that is one program's for good.
    program_mount: Option<OwnedFd>,
    confinement: Confinement,
    /// Whether the ruleset still admits the last run's FIFOs.
    admits_fifos: bool,
    /// `None` where programs could reach it: without seccomp, or through a writable `/proc`.
    fork_server: Option<ForkServer>,
    /// The most that one socket can hold.
    socket_bytes: u64,
}

impl Launcher {
    fn new(
        socket: BorrowedFd<'static>,
        Setup { layers, landlock_version, view, temp_folder }: Setup,
    ) -> io::Result<Self> {
        // Before Linux 6.4 rustix reads this, and the rest of the auxiliary vector, from `/proc`
        // at its first use. A process that is not dumpable may not open that file.
        rustix::param::page_size();
        procfs::close_inherited_descriptors();
        spawn::lift_soft_limits()?;
        let socket_bytes = held::socket_capacity();
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
        rustix::thread::set_name(c"judge-launcher")?;
        // With huge pages, one byte of a sparse table would cost 2 MiB, on some hosts and not on
        // others. Programs inherit this. `kernel::can_withhold_huge_pages` tells where it fails.
        let _ = rustix::thread::disable_transparent_huge_pages(true);

        let mut readable = system_paths();
        readable.extend(view.readable);
        let mut devices = vec!["/dev/null", "/dev/urandom", "/dev/random"];
        // Opened for writing, it maps shared memory that nothing accounts for.
        devices.extend(layers.landlock.then_some("/dev/zero"));
        readable.extend(devices.into_iter().map(PathBuf::from));
        let mut program_mount = None;
        if layers.namespaces {
            namespaces::enter()?;
            program_mount = namespaces::build_root(&readable, view.program.as_deref())?;
            readable = vec!["/".into()];
        } else {
            readable.push("/proc".into());
        }
        let spawner = Spawner::new(layers)?;
        if layers != crate::Layers::default() {
            identity::leave_root(layers)?;
            rustix::thread::set_no_new_privs(true)?;
            rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        }

        let scratch =
            if layers.namespaces { Scratch::in_memory() } else { Scratch::on_disk(&temp_folder)? };
        let needs_broker = !layers.namespaces
            && layers.seccomp
            && (1..LANDLOCK_TRUNCATES).contains(&landlock_version);
        let has_broker = needs_broker
            && broker::start(landlock_version, scratch.path()).doing("start a process")?;

        let mut confinement = Confinement::default();
        if layers.seccomp && layers.namespaces {
            // Installing a filter costs more than the rest of a run, so runs inherit it.
            seccomp::Filters::inside_namespaces()?.install().doing("install a seccomp filter")?;
        } else if layers.seccomp {
            confinement.filters =
                Some(seccomp::Filters::without_namespaces(landlock_version, has_broker)?);
        }
        Ok(Self {
            socket,
            reaper: Reaper::new(layers.namespaces)?,
            scratch,
            landlock_version,
            has_broker,
            spawner,
            readable: layers.landlock.then_some(readable),
            program: view.program.filter(|_| !layers.namespaces),
            program_mount,
            fork_server: (layers.seccomp && (layers.namespaces || layers.landlock))
                .then(|| ForkServer::new(&confinement)),
            confinement,
            admits_fifos: false,
            socket_bytes,
        })
    }

    fn load(&mut self, load: Load, files: Vec<OwnedFd>) -> io::Result<()> {
        match (load, &self.program_mount) {
            (Load::InPlace(folder), _) => self.program = folder,
            (Load::Copy(entries), Some(mount)) => {
                let folder = PathBuf::from(format!("/proc/self/fd/{}", mount.as_raw_fd()));
                entries::remove_all(&folder)?;
                entries::place(&folder, &entries, files.into_iter().map(File::from).collect())?;
            }
            (Load::Copy(_), None) => return Err(io::Error::other("the cell is another's")),
        }
        Ok(())
    }

    fn run(&mut self, run: &Run, mut descriptors: Vec<OwnedFd>) -> io::Result<()> {
        let stdio = descriptors.split_off(descriptors.len().saturating_sub(3));
        let stdio: [OwnedFd; 3] =
            stdio.try_into().map_err(|_| io::Error::other("a run needs three streams"))?;
        let fifos = Fifos::take(&run.fifos, &mut descriptors)?;
        self.scratch.clear().doing(PREPARE)?;
        let mut server = self.fork_server.as_mut().filter(|_| ForkServer::can_serve(run));
        match &mut server {
            Some(server) => server.warm_up(run, self.scratch.path(), &mut self.reaper),
            // Only its own forks are kept from reaching it.
            None if self.reaper.spared.is_some() => self.reaper.kill_everything(),
            None => {}
        }
        let files = descriptors.into_iter().map(File::from).collect();
        let renewed = self.scratch.prepare(run, files).doing(PREPARE)?;
        fifos.link_into(self.scratch.path()).doing(PREPARE)?;
        let named = fifos.named();
        let had_fifos = std::mem::replace(&mut self.admits_fifos, !named.is_empty());
        if let Some(readable) = &self.readable
            && (renewed || had_fifos || self.admits_fifos)
        {
            let (readable, writable) =
                (readable.iter().chain(&self.program), self.scratch.writable());
            self.confinement.ruleset =
                Some(landlock::ruleset(self.landlock_version, readable, &writable, &named)?);
        }
        let rlimits = self.spawner.rlimits(&run.limits, self.reaper.spared.is_some().into())?;
        let monitor = Monitor::new(run, &stdio, &fifos, self.socket_bytes)?;
        let (folder, confinement) = (self.scratch.path(), &mut self.confinement);
        let child = match server
            .and_then(|it| it.fork(run, &stdio, rlimits, confinement, &mut self.reaper))
        {
            Some(child) => child,
            None => match self.spawner.spawn(run, &stdio, folder, rlimits, confinement)? {
                Spawned::Running(child) => child,
                Spawned::CannotExecute(code) => {
                    return wire::send(self.socket, &Reply::CannotExecute(code), &[]);
                }
            },
        };
        let usage = monitor.watch(child, stdio, self.socket, &mut self.reaper, &self.scratch)?;
        if run.keep_folder {
            let socket = spawn::for_sending(self.socket)?;
            return wire::send(socket, &Reply::Ended(usage), &[self.scratch.open()?.as_fd()]);
        }
        wire::send(self.socket, &Reply::Ended(usage), &[])?;
        // Now, while the caller is busy with the result.
        self.scratch.clear().doing(PREPARE)
    }
}

trait Doing<T> {
    /// Names the step that failed, as `cannot STEP: cause`.
    fn doing(self, step: impl Display) -> io::Result<T>;
}

impl<T, E: Display + Any> Doing<T> for Result<T, E> {
    fn doing(self, step: impl Display) -> io::Result<T> {
        self.map_err(|cause| io::Error::new(kind_of(&cause), format!("cannot {step}: {cause}")))
    }
}

fn kind_of(error: &dyn Any) -> io::ErrorKind {
    if let Some(error) = error.downcast_ref::<io::Error>() {
        return error.kind();
    }
    error.downcast_ref::<rustix::io::Errno>().map_or(io::ErrorKind::Other, |errno| errno.kind())
}

/// Turns the C convention of -1 and `errno` into a result.
fn checked<T: PartialOrd + Default>(returned: T) -> io::Result<T> {
    if returned < T::default() { Err(io::Error::last_os_error()) } else { Ok(returned) }
}
