//! The handle to everything that judgements share.

use std::path::PathBuf;
use std::sync::Arc;

use judge_model::{Error, ErrorKind, Explain, Result, Source, SourceFile};
use judge_sandbox::{Layer, Sandbox};
use tokio::sync::Semaphore;

use crate::config::{Config, SandboxMode, Workload};
use crate::containment::{self, MinSandbox};
use crate::event::Event;
use crate::language::{InstalledLanguage, Languages, Toolchains};
use crate::run::{Residents, Runner};
use judge_store::Store;

/// The sandbox, the cache, the languages and the job slots. Clones share them.
#[derive(Clone)]
pub struct Engine {
    // Before the runner, since their sandboxes must close first.
    pub(crate) residents: Arc<Residents>,
    pub(crate) runner: Arc<Runner>,
    pub(crate) workload: Workload,
    pub(crate) is_cold: bool,
    /// Whether the caller of a build will check a script's syntax later, if the script fails.
    pub(crate) skips_syntax_check: bool,
    /// Lets one build at a time run in the background.
    pub(crate) background: Arc<Semaphore>,
    sandbox_mode: SandboxMode,
    toolchains: Arc<Toolchains>,
    store: Store,
    #[doc(hidden)]
    pub builtin_for: fn(&[SourceFile]) -> Option<&'static str>,
    on_event: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Engine {
    /// Opens the cache and finds out what the host allows. It raises the process's soft limit on open files.
    pub async fn start(config: Config) -> Result<Self> {
        let unmet = |cause: String| Error::new(ErrorKind::BadConfig, cause);
        if !judge_sandbox::can_launch() {
            return Err(unmet("`main` must call `serve_if_helper` before anything else".into()));
        }
        let of_config = |error: Error| error.blame(ErrorKind::BadConfig);
        let store =
            Store::open(config.cache.as_deref(), config.cache_max_mib).map_err(of_config)?;
        let languages =
            Languages::load(config.languages.as_deref(), config.prefer_pypy, config.cold);
        let toolchains = Toolchains::new(languages.map_err(of_config)?, config.environment, &store);
        let sandbox = if config.sandbox == SandboxMode::Off {
            Sandbox::unconfined()
        } else {
            let readable = readable_for(&toolchains, config.first_program.as_ref()).await;
            Sandbox::strongest(readable.unwrap_or_default()).await.cannot("start the sandbox")?
        };
        containment::check(&sandbox, config.sandbox)?;
        let runner = Runner::new(sandbox, config.jobs);
        let engine = Self {
            // For each job, a compiler for Java and one for Kotlin.
            residents: Residents::new(runner.jobs.saturating_mul(2)).into(),
            runner: runner.into(),
            workload: Workload::default(),
            is_cold: config.cold,
            skips_syntax_check: false,
            background: Semaphore::new(1).into(),
            sandbox_mode: config.sandbox,
            toolchains: toolchains.into(),
            store,
            builtin_for: config.builtin_for,
            on_event: config.on_event,
        };
        if let Some(shortfall) = engine.sandbox_shortfall() {
            engine.warn(&shortfall);
        }
        Ok(engine)
    }

    /// The same engine, for a server or a class. It keeps the JVM's compilers running, and precompiles
    /// in the background the C++ headers that several programs have asked for.
    pub fn for_many_programs(&self) -> Self {
        Self { workload: Workload::ManyPrograms, ..self.clone() }
    }

    /// Like [`for_many_programs`](Self::for_many_programs), for one author who saves a program again
    /// and again. A header is precompiled as soon as one program asks for it.
    pub fn for_saves(&self) -> Self {
        Self { workload: Workload::Saves, ..self.clone() }
    }

    /// How many programs run at once.
    pub fn jobs(&self) -> usize {
        self.runner.jobs
    }

    /// The languages that can be built here. Each tool is asked for its version once.
    pub async fn installed_languages(&self) -> Vec<InstalledLanguage> {
        self.toolchains.describe().await
    }

    /// `full`, `partial` or `none`.
    pub fn sandbox_level(&self) -> &'static str {
        containment::level(self.sandbox())
    }
}

/// What a sandbox must show of the tools of the source's language.
async fn readable_for(toolchains: &Toolchains, source: Option<&Source>) -> Option<Vec<PathBuf>> {
    let language = toolchains.languages.of(source?).ok()??;
    Some(toolchains.of(language).await.ok()?.readable)
}

#[doc(hidden)]
impl Engine {
    pub fn sandbox(&self) -> &Sandbox {
        self.runner.sandbox()
    }

    /// Each layer's name, and whether it is in force.
    pub fn sandbox_layers(&self) -> [(&'static str, bool); 3] {
        Layer::ALL.map(|layer| (layer.id(), self.sandbox().layers().has(layer)))
    }

    /// The warning about the layers that the host refused.
    pub fn sandbox_shortfall(&self) -> Option<String> {
        containment::shortfall(self.sandbox())
    }

    /// Which stored results are as good as those that this engine would make.
    pub fn min_sandbox(&self) -> MinSandbox {
        match self.sandbox_level() {
            "full" => MinSandbox::Full,
            _ => MinSandbox::Layers(self.sandbox().layers()),
        }
    }

    /// The same where workers run the programs. Their layers are not known beforehand, so the mode decides.
    pub fn min_sandbox_of_workers(&self) -> MinSandbox {
        match self.sandbox_mode {
            SandboxMode::Require => MinSandbox::Full,
            SandboxMode::Auto => MinSandbox::Contained,
            SandboxMode::Any | SandboxMode::Off => MinSandbox::default(),
        }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn languages(&self) -> &Languages {
        &self.toolchains.languages
    }

    pub fn toolchains(&self) -> &Toolchains {
        &self.toolchains
    }

    /// The same engine, with a list of its own for [`Store::keep`].
    pub fn scoped(&self) -> Self {
        Self { store: self.store.scoped(), ..self.clone() }
    }

    /// The same engine, whose events also go to `listener`.
    pub fn with_listener(&self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        let first = self.on_event.clone();
        let both = move |event: Event| {
            first(event.clone());
            listener(event);
        };
        Self { on_event: Arc::new(both), ..self.clone() }
    }

    pub fn warn(&self, message: &str) {
        (self.on_event)(Event::Warning(message.to_owned()));
    }

    pub fn note(&self, line: &str) {
        (self.on_event)(Event::Note(line.to_owned()));
    }

    pub fn progress(&self, label: &str, done: u64, total: u64) {
        (self.on_event)(Event::Progress { label: label.to_owned(), done, total });
    }
}
