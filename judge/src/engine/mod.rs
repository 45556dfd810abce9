//! Builds programs, runs them in the sandbox and judges them. It never prints.
//!
//! Every future here waits for one of `jobs` slots by itself, so callers may
//! poll many at once, and dropping one kills what it started. One that is no
//! longer polled keeps its slot, so drop a half-read stream of them before
//! waiting for anything else. The runtime has one thread: put long computation
//! in [`blocking`].

mod attempt;
mod build;
mod check;
mod compare;
mod cores;
mod crash;
mod decide;
mod descriptors;
mod digests;
mod execute;
mod facts;
mod interactive;
mod judging;
mod program;
mod ran;
mod schedule;
mod validate;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use judge_sandbox::{Layers, Sandbox};
use rustix::process::{Resource, Rlimit};
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};

pub(crate) use attempt::Dialogue;
pub(crate) use build::{BUILTIN, BuildError, EXECUTABLE};
pub(crate) use execute::{Call, Execution};
pub(crate) use judging::Judging;
pub(crate) use program::Program;
pub(crate) use schedule::Plan;
pub(crate) use validate::{Bound, Refusal, ValidateAs};

use crate::cache::Cache;
use crate::data::Data;
use crate::digest::Digest;
use crate::error::{Error, Result};
use build::{Languages, Toolchain};
use digests::Digests;

/// Work that many may ask for at once, and that is done once.
type Shared<K, V> = Mutex<HashMap<K, Arc<OnceCell<Option<V>>>>>;

pub(crate) struct Engine {
    jobs: usize,
    slots: Semaphore,
    sandbox: Sandbox,
    languages: Languages,
    toolchains: Shared<String, Toolchain>,
    headers: Shared<Digest, PathBuf>,
    digests: Digests,
    cache: Cache,
    on_event: Box<dyn Fn(Event<'_>) + Send + Sync>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    /// `None` is one for each physical core.
    pub jobs: Option<usize>,
    pub sandbox: SandboxMode,
    pub no_cache: bool,
    pub prefer_pypy: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum SandboxMode {
    /// Refuse to run without every layer
    Require,
    /// Use the layers that this machine allows, and warn of the rest
    #[default]
    Auto,
    /// Keep only the limits: for programs that you trust
    Off,
}

pub(crate) enum Event<'a> {
    /// Shown once, however often it is sent.
    Warning(&'a str),
    /// A `total` of 0 means that the end is not known.
    Progress { label: &'a str, done: u64, total: u64 },
}

/// Runs long computation or file work off the runtime's thread.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}

/// Like [`blocking`], but work on only a few bytes is not worth waking a thread for.
async fn blocking_if_large<T: Send + 'static>(
    bytes: u64,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if bytes < 256 << 10 { work() } else { blocking(work).await }
}

impl Engine {
    pub(crate) async fn start(
        settings: Settings,
        on_event: impl Fn(Event<'_>) + Send + Sync + 'static,
    ) -> Result<Self> {
        // Each warm sandbox and each file on its way into one takes a descriptor.
        let files = rustix::process::getrlimit(Resource::Nofile);
        let _ = rustix::process::setrlimit(
            Resource::Nofile,
            Rlimit { current: files.maximum, ..files },
        );
        let jobs = settings.jobs.unwrap_or_else(cores::physical).max(1);
        let engine = Self {
            jobs,
            slots: Semaphore::new(jobs),
            languages: Languages::load(settings.prefer_pypy)?,
            cache: Cache::open(!settings.no_cache)?,
            sandbox: match settings.sandbox {
                SandboxMode::Off => Sandbox::unconfined(),
                _ => Sandbox::strongest().await,
            },
            toolchains: Shared::default(),
            headers: Shared::default(),
            digests: Digests::default(),
            on_event: Box::new(on_event),
        };
        if !engine.sandbox.refusals().is_empty() {
            let (level, refusals) = (engine.sandbox_level(), engine.sandbox.refusals().join("; "));
            let shortfall = format!(
                "the sandbox level is `{level}` on this machine ({refusals}); see `judge doctor`"
            );
            match settings.sandbox {
                SandboxMode::Require => {
                    return Err(Error::Input(format!(
                        "the full sandbox is required, but {shortfall}, or pass --sandbox auto"
                    )));
                }
                _ => engine.warn(&shortfall),
            }
        }
        Ok(engine)
    }

    pub(crate) fn jobs(&self) -> usize {
        self.jobs
    }

    /// Under `--no-cache` this is a private, empty cache.
    pub(crate) fn cache(&self) -> &Cache {
        &self.cache
    }

    /// `full`, `partial` or `none`.
    pub(crate) fn sandbox_level(&self) -> &'static str {
        match self.sandbox_layers().iter().filter(|(_, in_force)| *in_force).count() {
            0 => "none",
            3 => "full",
            _ => "partial",
        }
    }

    /// Each layer's name, and whether it is in force.
    pub(crate) fn sandbox_layers(&self) -> [(&'static str, bool); 3] {
        let Layers { namespaces, landlock, seccomp } = self.sandbox.layers();
        [("namespaces", namespaces), ("landlock", landlock), ("seccomp", seccomp)]
    }

    pub(crate) fn sandbox_refusals(&self) -> &[String] {
        self.sandbox.refusals()
    }

    pub(crate) fn emit(&self, event: Event<'_>) {
        (self.on_event)(event);
    }

    pub(crate) fn warn(&self, message: &str) {
        self.emit(Event::Warning(message));
    }

    /// The hash of the data's bytes; that of an unchanged file is remembered between runs.
    pub(crate) fn digest(&self, data: &Data) -> Result<Digest> {
        self.digests.of(data, &self.cache)
    }

    /// Never wait for a second slot while holding one.
    async fn slot(&self) -> Option<SemaphorePermit<'_>> {
        self.slots.acquire().await.ok()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.digests.save(&self.cache);
    }
}
