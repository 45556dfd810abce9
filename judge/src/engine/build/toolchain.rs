//! Finds a language's tools behind shims and symlinks, and what they need to read.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::language::{Language, shebang};
use crate::cache::Cache;
use crate::data::Data;
use crate::digest::{Digest, Key};
use crate::engine::blocking;

/// The parts of an installation that are shown to programs. The rest of a prefix may be private.
const PARTS: &str = "bin lib lib64 libexec include conf pyvenv.cfg pkg src go.env VERSION build.txt \
    x86_64-conda-linux-gnu aarch64-conda-linux-gnu";
/// What version managers go by, besides `PATH`.
const SELECTING_VARIABLES: [&str; 5] =
    ["PATH", "PYENV_VERSION", "RUSTUP_TOOLCHAIN", "RUSTUP_HOME", "HOME"];
const SELECTING_FILES: [&str; 4] =
    [".rustup/settings.toml", ".pyenv/version", ".tool-versions", ".config/mise/config.toml"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Toolchain {
    pub tool: PathBuf,
    /// Folders to search for programs, before the system's.
    pub path: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    /// Changes when the tool is upgraded.
    pub identity: Digest,
}

impl Toolchain {
    pub async fn find(language: &Language, cache: &Cache) -> Option<Self> {
        for found in language.tools.iter().flat_map(|name| on_path(name)) {
            if language.locate.is_empty() {
                return Self::around(&found, &[], language);
            }
            let key = selection_key(&found, language);
            let remembered = cache.read::<Self>("toolchains", key);
            if let Some(toolchain) =
                remembered.filter(|toolchain| identity(&toolchain.tool) == Some(toolchain.identity))
            {
                return Some(toolchain);
            }
            let (shim, args) = (found.clone(), language.locate.clone());
            if let Some(paths) = blocking(move || ask(&shim, &args)).await
                && let Some((first, prefixes)) = paths.split_first()
            {
                let tool = if first.is_dir() {
                    first.join("bin").join(found.file_name()?)
                } else {
                    first.clone()
                };
                let toolchain = Self::around(&tool, prefixes, language)?;
                cache.write("toolchains", key, &toolchain);
                return Some(toolchain);
            }
        }
        None
    }

    fn around(found: &Path, prefixes: &[PathBuf], language: &Language) -> Option<Self> {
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
            readable.extend(prefix_of(program).into_iter().flat_map(parts));
        }
        readable.extend(prefixes.iter().flat_map(|prefix| parts(prefix)));
        let system = judge_sandbox::system_paths();
        readable
            .retain(|path| path.exists() && !system.iter().any(|known| path.starts_with(known)));
        readable.sort();
        readable.dedup();
        Some(Self {
            path: vec![tool.parent()?.to_owned()],
            readable,
            identity: identity(&tool)?,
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
            identity: Digest::of(b""),
        }
    }

    pub fn search_path(&self) -> Vec<PathBuf> {
        let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
        // A system folder early in the list would hide the other toolchains' programs.
        self.path.iter().filter(|folder| !system.contains(folder)).chain(&system).cloned().collect()
    }
}

fn on_path(name: &str) -> Vec<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let usable = |file: &PathBuf| {
        // ccache wants a cache of its own, outside the sandbox.
        let is_wrapper = fs::canonicalize(file)
            .is_ok_and(|real| real.ends_with("ccache") || real.ends_with("sccache"));
        file.is_absolute() && is_program(file) && !is_wrapper
    };
    std::env::split_paths(&folders).map(|folder| folder.join(name)).filter(usable).collect()
}

pub(super) fn is_program(file: &Path) -> bool {
    file.metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

/// Asked from `/`, so that no file beside a stranger's solution chooses the version.
fn ask(shim: &Path, args: &[String]) -> Option<Vec<PathBuf>> {
    let output = Command::new(shim)
        .args(args)
        .current_dir("/")
        .env("PWD", "/")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let paths = String::from_utf8(output.stdout).ok()?.lines().map(PathBuf::from).collect();
    output.status.success().then_some(paths)
}

fn selection_key(found: &Path, language: &Language) -> Digest {
    let mut key = Key::new("toolchain");
    key.add_debug((found, identity(found), language, SELECTING_VARIABLES.map(std::env::var_os)));
    let home = PathBuf::from(std::env::var_os("HOME").unwrap_or_default());
    key.add_debug(SELECTING_FILES.map(|file| identity(&home.join(file)))).finish()
}

pub(crate) fn identity(file: &Path) -> Option<Digest> {
    let metadata = file.metadata().ok()?;
    Some(
        Key::new("file")
            .add_debug((file, metadata.len(), metadata.mtime(), metadata.mtime_nsec()))
            .finish(),
    )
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

fn parts(prefix: &Path) -> Vec<PathBuf> {
    let home = std::env::var_os("HOME").and_then(|home| fs::canonicalize(home).ok());
    let is_shared = ["/", "/usr", "/usr/local"].iter().any(|shared| prefix == Path::new(shared));
    if is_shared || home.is_some_and(|home| home.starts_with(prefix)) {
        return Vec::new();
    }
    // Only Go needs `src`, where people also keep their own work.
    let wanted = |part: &&str| *part != "src" || prefix.join("VERSION").exists();
    PARTS.split_whitespace().filter(wanted).map(|part| prefix.join(part)).collect()
}
