//! Finds what the host allows, and starts launchers.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::cell::Idle;
use crate::kernel::{LANDLOCK_MOVES, LANDLOCK_SIGNALS, LANDLOCK_TRUNCATES};
use crate::needs::Needs;
use crate::wire::{self, Failure, Setup};
use crate::{Cell, Launch, Layer, Layers, Limits, Refusal, View, kernel, launcher};

/// Makes cells. Drop them before it, and no launcher outlives it.
pub struct Sandbox {
    layers: Layers,
    refusals: Vec<Refusal>,
    has_broker: bool,
    launchers: Mutex<Vec<Child>>,
    /// The cell in which the layers were tried, where nothing has run.
    pub(crate) spare: Option<Idle>,
}

impl Sandbox {
    /// Limits and measurements, but no containment.
    pub fn unconfined() -> Self {
        Self {
            layers: Layers::default(),
            refusals: Vec::new(),
            has_broker: false,
            launchers: Mutex::default(),
            spare: None,
        }
    }

    /// Every layer that this host allows. Each is tried with the whole set-up,
    /// since some hosts hand out a namespace and then refuse to mount in it.
    ///
    /// A layer is left out only if the host refuses it. Any other failure is an error: a launcher
    /// that dies, a shortage of processes, or a step that fails without the layer too.
    ///
    /// The cell of the trial shows `readable`, and a [`Pool`](crate::Pool) lends it to the first
    /// program that needs just those paths.
    pub async fn strongest(readable: Vec<PathBuf>) -> io::Result<Self> {
        let mut sandbox = Self::unconfined();
        let mut layers = useful(Layers::from_iter(Layer::ALL));
        let cell = match sandbox.probe(layers, readable).await {
            Err(error) if is_refusal(&error) => {
                layers = useful(sandbox.allowed_layers().await?);
                sandbox.probe(layers, Vec::new()).await?
            }
            probed => probed?,
        };
        sandbox.layers = layers;
        sandbox.has_broker = cell.has_broker();
        sandbox.spare = Some(cell.into_idle());
        Ok(sandbox)
    }

    /// The layers in force.
    pub fn layers(&self) -> Layers {
        self.layers
    }

    /// Why each missing layer is missing.
    pub fn refusals(&self) -> &[Refusal] {
        &self.refusals
    }

    /// Whether a program can move its files from one folder to another.
    pub fn allows_moving_files(&self) -> bool {
        !self.layers.landlock || self.has_broker || self.landlock_version() >= LANDLOCK_MOVES
    }

    /// Whether a program can truncate its files by name, and not only through a descriptor.
    pub fn allows_truncating_by_name(&self) -> bool {
        let Layers { namespaces, seccomp, .. } = self.layers;
        namespaces || !seccomp || self.has_broker || self.landlock_version() >= LANDLOCK_TRUNCATES
    }

    /// Whether a program can signal its children.
    pub fn allows_signalling_children(&self) -> bool {
        let Layers { namespaces, seccomp, .. } = self.layers;
        namespaces || !seccomp || self.landlock_version() >= LANDLOCK_SIGNALS
    }

    /// That of the Landlock in force, or 0.
    fn landlock_version(&self) -> u32 {
        if self.layers.landlock { kernel::landlock_version() } else { 0 }
    }

    /// Starts a launcher, which takes a few milliseconds.
    pub async fn cell(&self, view: &View) -> io::Result<Cell> {
        self.cell_with(self.layers, view).await
    }

    /// Tries each layer by itself, and notes the refusals.
    async fn allowed_layers(&mut self) -> io::Result<Layers> {
        let mut allowed = Vec::new();
        for layer in Layer::ALL {
            // Landlock and seccomp are tried in the namespaces, if any, as they will be used.
            let namespaces = allowed.iter().copied().filter(|&it| it == Layer::Namespaces);
            match self.probe(namespaces.chain([layer]).collect(), Vec::new()).await {
                Ok(_) => allowed.push(layer),
                Err(error) if is_refusal(&error) => {
                    self.refusals.push(Refusal { layer, cause: error.to_string() })
                }
                Err(error) => return Err(error),
            }
        }
        Ok(allowed.into_iter().collect())
    }

    /// Goes through every step of a run; only the last, `execve`, must fail.
    async fn probe(&self, layers: Layers, readable: Vec<PathBuf>) -> io::Result<Cell> {
        let view = View { program: None, readable };
        let needs = Needs::of(&view, None, false);
        let mut cell = self.cell_with(layers, &view).await?;
        cell.lend(needs.into());
        let null = || File::open("/dev/null").map(OwnedFd::from);
        let time = Duration::from_secs(1);
        let limits = Limits {
            cpu: time,
            wall: time,
            deadline: time,
            memory_kib: 8192,
            stack_kib: 8192,
            output_bytes: 0,
            tasks: 1,
        };
        let launch = Launch {
            executable: "missing".to_owned(),
            args: vec!["missing".to_owned()],
            env: Vec::new(),
            stdio: [null()?, null()?, null()?],
            entries: Vec::new(),
            limits,
            core: None,
            dialogue: None,
            keep_folder: false,
            fifos: Vec::new(),
            may_fork: false,
            needs_exact_peak: false,
        };
        match cell.run(launch).await {
            Err(error) if error.raw_os_error() == Some(libc::ENOENT) => Ok(cell),
            Err(error) => Err(error),
            Ok((usage, _)) => {
                Err(io::Error::other(format!("a process died in set-up: {:?}", usage.exit)))
            }
        }
    }

    async fn cell_with(&self, layers: Layers, view: &View) -> io::Result<Cell> {
        if !launcher::can_launch() {
            return Err(io::Error::other("`main` did not call `serve_if_launcher`"));
        }
        let (ours, theirs) = wire::socket_pair()?;
        // In a group of its own, Ctrl-C cannot end it before it has cleaned up.
        let child = Command::new("/proc/self/exe")
            .arg0(launcher::NAME)
            .env_clear()
            .stdin(theirs)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        {
            let mut launchers = self.launchers.lock().unwrap_or_else(PoisonError::into_inner);
            launchers.retain_mut(|launcher| matches!(launcher.try_wait(), Ok(None)));
            launchers.push(child);
        }
        let setup = Setup {
            layers,
            landlock_version: if layers.landlock { kernel::landlock_version() } else { 0 },
            view: view.clone(),
            temp_folder: std::env::temp_dir(),
        };
        Cell::set_up(ours, &setup).await
    }
}

/// Landlock's first version forbids every move between folders, and confines no file that the
/// namespaces do not. So it is used only without them.
fn useful(layers: Layers) -> Layers {
    let is_superfluous = layers.namespaces && kernel::landlock_version() == 1;
    Layers { landlock: layers.landlock && !is_superfluous, ..layers }
}

fn is_refusal(error: &io::Error) -> bool {
    let failure = error.get_ref().and_then(|cause| cause.downcast_ref::<Failure>());
    failure.is_some_and(|failure| !failure.is_shortage)
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.spare = None;
        let launchers = self.launchers.get_mut().unwrap_or_else(PoisonError::into_inner);
        // Bounded, since a cell that is still open keeps its launcher alive.
        for _ in 0..4000 {
            launchers.retain_mut(|launcher| matches!(launcher.try_wait(), Ok(None)));
            if launchers.is_empty() {
                break;
            }
            std::thread::sleep(Duration::from_micros(250));
        }
    }
}
