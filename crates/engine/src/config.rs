//! All that an engine is told.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use judge_model::{Source, SourceFile};

use crate::event::Event;

/// How an engine works. Start from the default, and set fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// How many programs run at once; `None` is one for each physical core.
    pub jobs: Option<usize>,
    pub sandbox: SandboxMode,
    /// The cache's folder, which processes may share; `None` is a temporary one.
    pub cache: Option<PathBuf>,
    pub cache_max_mib: u64,
    /// A `languages.yaml` that adds to the built-in table.
    pub languages: Option<PathBuf>,
    /// Run Python programs with PyPy.
    pub prefer_pypy: bool,
    /// Start Python and every compiler afresh, and use no class archive or precompiled header.
    pub cold: bool,
    /// A source in the language of the first program. The sandbox that is tried at the start then
    /// shows that language's tools, which spares the program a second one. A wrong guess costs only time.
    pub first_program: Option<Source>,
    /// Toolchains are found on its `PATH`, and their shims are asked with it. No program that is
    /// judged sees it. The default holds only a `PATH` of the system's folders.
    pub environment: BTreeMap<OsString, OsString>,
    /// Hears warnings and progress.
    pub on_event: Arc<dyn Fn(Event) + Send + Sync>,
    /// The id of the program in this binary that has this source, if there is one.
    #[doc(hidden)]
    pub builtin_for: fn(&[SourceFile]) -> Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SandboxMode {
    /// Refuse to start without every layer.
    Require,
    /// Use the layers that this machine allows, and warn of the rest. Refuse to start if programs
    /// could read or write outside their folder, reach the network or hide memory.
    #[default]
    Auto,
    /// Go on with whatever layers there are, and warn of what programs could do.
    Any,
    /// Keep only the limits.
    Off,
}

/// What an engine will be given, which decides what it prepares for programs still to come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Workload {
    /// The process ends after a program or a few, so nothing is left running in the background.
    #[default]
    OneProgram,
    /// One author saves a program again and again.
    Saves,
    /// The programs of many authors, as on a server or in a class.
    ManyPrograms,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            jobs: None,
            sandbox: SandboxMode::default(),
            cache: None,
            cache_max_mib: 4096,
            languages: None,
            prefer_pypy: false,
            cold: false,
            first_program: None,
            environment: [("PATH".into(), "/usr/local/bin:/usr/bin:/bin".into())].into(),
            on_event: Arc::new(drop),
            builtin_for: |_| None,
        }
    }
}
