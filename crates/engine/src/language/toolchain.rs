//! Finds a language's tools behind shims and symlinks, and what they need to read.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, io};

use futures_util::future::join_all;
use judge_model::{Data, Digest, Key, ignored_files, lock};
use serde::{Deserialize, Serialize};

use super::probe::{self, Output};
use judge_languages::{EXECUTABLE, Language, Languages, shebang};
use judge_store::{Store, file_stamp};

/// The parts of an installation that are shown to programs. The rest of a prefix may be private.
const PARTS: &str = "bin lib lib64 libexec include conf pyvenv.cfg pkg src go.env VERSION build.txt \
    x86_64-conda-linux-gnu aarch64-conda-linux-gnu";
/// What version managers go by, besides `PATH`.
const SELECTING_VARIABLES: [&str; 5] =
    ["PATH", "PYENV_VERSION", "RUSTUP_TOOLCHAIN", "RUSTUP_HOME", "HOME"];
const SELECTING_FILES: [&str; 4] =
    [".rustup/settings.toml", ".pyenv/version", ".tool-versions", ".config/mise/config.toml"];
/// How long a shim may take to say where its tool is.
const LOCATE_TIMEOUT: Duration = Duration::from_secs(10);
/// One that hung is not asked again for this long, so that a class does not wait for it once each.
const REST_AFTER_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    pub tool: PathBuf,
    /// Folders to search for programs, before the system's.
    pub path: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    /// Where packages are installed for it.
    libraries: Vec<PathBuf>,
    /// Changes when the tool is upgraded, or a package is installed.
    pub identity: Digest,
}

/// Finds each language's tools. What it found is checked each time, since a worker outlives an upgrade.
pub struct Toolchains {
    pub(crate) languages: Languages,
    environment: BTreeMap<OsString, OsString>,
    pub(super) store: Store,
    /// By language id. Each is locked during its search, so that a shim is asked once.
    searches: Mutex<BTreeMap<String, Arc<tokio::sync::Mutex<Search>>>>,
}

/// How the last search for a language's tools ended.
#[derive(Default)]
enum Search {
    #[default]
    NotFound,
    Found(Toolchain),
    TimedOut {
        shim: PathBuf,
        at: Instant,
    },
}

impl Toolchains {
    pub(crate) fn new(
        languages: Languages,
        environment: BTreeMap<OsString, OsString>,
        store: &Store,
    ) -> Self {
        Self { languages, environment, store: store.clone(), searches: Mutex::default() }
    }

    /// The ids of the languages that can be built here, `executable` included.
    pub async fn installed(&self) -> Vec<String> {
        let mut ids = vec![EXECUTABLE.to_owned()];
        let languages = self.languages.all();
        let found = join_all(languages.iter().map(|language| self.of(language))).await;
        for (language, toolchain) in languages.iter().zip(found) {
            if toolchain.is_ok() {
                ids.push(language.id.clone());
            }
        }
        ids
    }

    /// The language's tools with those that they need, or else what is missing.
    pub async fn of(&self, language: &Language) -> Result<Toolchain, String> {
        let mut toolchain = self.own_tools(language).await?;
        for needed in &language.needs {
            if let Some(needed) = self.languages.named(needed) {
                toolchain.absorb(&self.own_tools(needed).await?);
            }
        }
        Ok(toolchain)
    }

    async fn own_tools(&self, language: &Language) -> Result<Toolchain, String> {
        let search = lock(&self.searches).entry(language.id.clone()).or_default().clone();
        let mut search = search.lock().await;
        let still_holds = match &*search {
            Search::NotFound => false,
            Search::Found(toolchain) => toolchain.is_current(),
            Search::TimedOut { at, .. } => at.elapsed() < REST_AFTER_TIMEOUT,
        };
        if !still_holds {
            *search = self.find(language).await;
        }
        match &*search {
            Search::Found(toolchain) => Ok(toolchain.clone()),
            Search::NotFound => {
                Err(format!("no {} on PATH; {}", language.tools[0], language.install))
            }
            Search::TimedOut { shim, .. } => Err(format!(
                "{} did not answer within {} s; repair it, or take it off PATH",
                shim.display(),
                LOCATE_TIMEOUT.as_secs()
            )),
        }
    }

    async fn find(&self, language: &Language) -> Search {
        let home = fs::canonicalize(self.variable("HOME")).ok();
        for found in self.on_path(&language.tools) {
            if language.locate.is_empty() {
                let toolchain = Toolchain::around(&found, &[], language, home.as_deref());
                return toolchain.map_or(Search::NotFound, Search::Found);
            }
            let key = self.selection_key(&found, language);
            if let Some(known) = self.store.read("toolchains", key).filter(Toolchain::is_current) {
                return Search::Found(known);
            }
            let paths = match self.output(&found, &language.locate, LOCATE_TIMEOUT).await {
                Ok(output) => Vec::from_iter(output.stdout.lines().map(PathBuf::from)),
                // The next tool on PATH may be another version, which nobody chose.
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    return Search::TimedOut { shim: found, at: Instant::now() };
                }
                Err(_) => continue,
            };
            if let Some((first, more)) = paths.split_first() {
                let within = first.join("bin").join(found.file_name().unwrap_or_default());
                let tool = if first.is_dir() { &within } else { first };
                let Some(toolchain) = Toolchain::around(tool, more, language, home.as_deref())
                else {
                    return Search::NotFound;
                };
                self.store.write("toolchains", key, &toolchain);
                return Search::Found(toolchain);
            }
        }
        Search::NotFound
    }

    fn variable(&self, name: &str) -> &OsStr {
        self.environment.get(OsStr::new(name)).map_or(OsStr::new(""), OsString::as_os_str)
    }

    /// Where the user's C++ compiler looks for headers that are not its own.
    pub fn include_path(&self) -> Vec<PathBuf> {
        let given = ["CPATH", "CPLUS_INCLUDE_PATH"].map(|name| self.variable(name));
        let given = given.into_iter().flat_map(std::env::split_paths);
        let system = ["/usr/local/include", "/usr/include"].map(PathBuf::from);
        given.filter(|folder| folder.as_os_str() != "").chain(system).collect()
    }

    /// A program on `PATH` that belongs to no language.
    pub(crate) fn tool(&self, name: &str) -> Option<Toolchain> {
        let home = fs::canonicalize(self.variable("HOME")).ok();
        let found = self.on_path(&[name.to_owned()]).into_iter().next()?;
        Toolchain::around(&found, &[], &Language::default(), home.as_deref())
    }

    pub(crate) fn on_path(&self, names: &[String]) -> Vec<PathBuf> {
        let usable = |file: &PathBuf| {
            // ccache wants a cache of its own, outside the sandbox.
            let is_wrapper = |real: PathBuf| real.ends_with("ccache") || real.ends_with("sccache");
            file.is_absolute() && is_program(file) && !fs::canonicalize(file).is_ok_and(is_wrapper)
        };
        let folders = || std::env::split_paths(self.variable("PATH"));
        let files = names.iter().flat_map(|name| folders().map(move |folder| folder.join(name)));
        files.filter(usable).collect()
    }

    /// Asked from `/`, so that no file beside a stranger's solution chooses the version.
    pub(super) async fn output(
        &self,
        tool: &Path,
        args: &[String],
        timeout: Duration,
    ) -> io::Result<Output> {
        let mut command = Command::new(tool);
        command.args(args).current_dir("/").env_clear().envs(&self.environment).env("PWD", "/");
        probe::output(command, timeout).await
    }

    fn selection_key(&self, found: &Path, language: &Language) -> Digest {
        let mut key = Key::new("toolchain");
        let files =
            SELECTING_FILES.map(|file| file_stamp(&Path::new(self.variable("HOME")).join(file)));
        for name in SELECTING_VARIABLES {
            key.add(self.variable(name).as_encoded_bytes());
        }
        key.add_value((file_stamp(found), language, files)).finish()
    }
}

impl Toolchain {
    fn is_current(&self) -> bool {
        identity(&self.tool, &self.libraries) == Some(self.identity)
    }

    fn around(
        found: &Path,
        prefixes: &[PathBuf],
        language: &Language,
        home: Option<&Path>,
    ) -> Option<Self> {
        let hops = symlink_hops(found);
        // A tool's name can select its mode, as with clang++, and Python finds a virtual environment by its own path.
        let name = found.file_name()?.to_string_lossy();
        let keeps_name = |hop: &&PathBuf| {
            hop.file_name().is_some_and(|other| other.to_string_lossy().contains(&*name))
        };
        let in_environment =
            prefix_of(found).is_some_and(|prefix| prefix.join("pyvenv.cfg").exists());
        let first =
            hops.iter().rposition(|hop| keeps_name(&hop)).filter(|_| !in_environment).unwrap_or(0);
        let tool = hops.get(first)?.clone();

        let head = Data::File(tool.clone()).head(256).unwrap_or_default();
        let interpreter =
            shebang(&head).and_then(|words| Some(symlink_hops(Path::new(words.first()?))));
        let mut readable = language.readable.clone();
        for program in hops[first..].iter().chain(interpreter.iter().flatten()) {
            readable.push(program.clone());
            readable.extend(prefix_of(program).into_iter().flat_map(|prefix| parts(prefix, home)));
        }
        readable.extend(prefixes.iter().flat_map(|prefix| parts(prefix, home)));
        let system = judge_sandbox::system_paths();
        readable
            .retain(|path| path.exists() && !system.iter().any(|known| path.starts_with(known)));
        readable.sort();
        readable.dedup();
        let libraries = [prefixes, &language.readable].concat();
        Some(Self {
            path: vec![tool.parent()?.to_owned()],
            readable,
            identity: identity(&tool, &libraries)?,
            libraries,
            tool,
        })
    }

    /// Makes another toolchain's programs available to this one's.
    pub fn absorb(&mut self, other: &Self) {
        self.path.extend_from_slice(&other.path);
        self.readable.extend_from_slice(&other.readable);
        self.identity = Key::new("toolchains").add(self.identity).add(other.identity).finish();
    }

    /// No tools but the system's.
    pub fn bare() -> Self {
        Self {
            tool: PathBuf::new(),
            path: Vec::new(),
            readable: Vec::new(),
            libraries: Vec::new(),
            identity: Digest::of(b""),
        }
    }

    pub fn search_path(&self) -> Vec<PathBuf> {
        let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
        // A system folder early in the list would hide the other toolchains' programs.
        self.path.iter().filter(|folder| !system.contains(folder)).chain(&system).cloned().collect()
    }
}

pub(crate) fn is_program(file: &Path) -> bool {
    file.metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

/// Covers the tool, and whatever lies right in its library folders.
fn identity(tool: &Path, libraries: &[PathBuf]) -> Option<Digest> {
    let mut stamps = Vec::new();
    for library in libraries {
        let Ok(entries) = fs::read_dir(library) else {
            stamps.extend(file_stamp(library));
            continue;
        };
        for entry in entries.flatten() {
            let name = entry.file_name();
            stamps.extend(match entry.file_type() {
                _ if ignored_files::is_ignored(&name.to_string_lossy()) => None,
                // Running a package adds to its folder, so only a folder's name counts.
                Ok(kind) if kind.is_dir() => Some(Digest::of(name.as_encoded_bytes())),
                _ => file_stamp(&entry.path()),
            });
        }
    }
    stamps.sort_unstable();
    let mut key = Key::new("tools");
    for stamp in [file_stamp(tool)?].into_iter().chain(stamps) {
        key.add(stamp);
    }
    Some(key.finish())
}

/// The file and each link's target in turn, all with real folders.
fn symlink_hops(file: &Path) -> Vec<PathBuf> {
    let with_real_folder =
        |file: &Path| Some(fs::canonicalize(file.parent()?).ok()?.join(file.file_name()?));
    let next = |hop: &PathBuf| with_real_folder(&hop.parent()?.join(fs::read_link(hop).ok()?));
    std::iter::successors(with_real_folder(file), next).take(16).collect()
}

fn prefix_of(program: &Path) -> Option<&Path> {
    program.parent().filter(|folder| folder.ends_with("bin"))?.parent()
}

fn parts(prefix: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let is_shared = ["/", "/usr", "/usr/local"].iter().any(|shared| prefix == Path::new(shared));
    if is_shared || home.is_some_and(|home| home.starts_with(prefix)) {
        return Vec::new();
    }
    // Only Go needs `src`, where people also keep their own work.
    let wanted = |part: &&str| *part != "src" || prefix.join("VERSION").exists();
    PARTS.split_whitespace().filter(wanted).map(|part| prefix.join(part)).collect()
}
