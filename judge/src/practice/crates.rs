//! Copies the compiled crates that a Rust solution uses into it, as `library` does with headers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use judge_model::code::{Lexer, TokenKind};
use judge_model::{Error, Explain, Result, Source, SourceFile, text};
use serde::Deserialize;

/// Where the crates lie in the program.
const FOLDER: &str = "crates";
const MANIFEST: &str = "Cargo.toml";
/// A library, and a procedural macro.
const EXTENSIONS: [&str; 2] = ["rlib", "so"];

/// Compiled crates on this machine.
#[derive(Default)]
pub(crate) struct Crates {
    /// By the name that a source calls them.
    direct: BTreeMap<String, PathBuf>,
    /// Those that the direct ones may need in turn.
    others: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Crates {
    /// Takes `--extern NAME=FILE` and the folders of `-L` out of rustc's flags.
    pub(crate) fn take_from(
        &mut self,
        flags: &mut Vec<String>,
        expand: impl Fn(&str) -> PathBuf,
    ) -> Result<()> {
        let mut words = std::mem::take(flags).into_iter();
        let (mut bare_names, mut found) = (Vec::new(), Vec::new());
        while let Some(word) = words.next() {
            let mut value_of = |flag| match word.strip_prefix(flag)? {
                "" => words.next(),
                joined => Some(joined.trim_start_matches('=').to_owned()),
            };
            if let Some(value) = value_of("--extern") {
                match value.split_once('=') {
                    Some((name, file)) => {
                        let file = expand(file).canonicalize().at(file)?;
                        self.others.extend(libraries_in(file.parent().unwrap_or(&file)));
                        self.direct.insert(name.to_owned(), file);
                    }
                    None => bare_names.push(value),
                }
            } else if let Some(value) = value_of("-L") {
                let folder = value.split_once('=').map_or(&*value, |(_kind, folder)| folder);
                found.extend(libraries_in(&expand(folder).canonicalize().at(folder)?));
            } else {
                flags.push(word);
            }
        }
        for name in bare_names {
            match newest(found.iter().filter(|file| name_of(file).0 == name)) {
                Some(file) => drop(self.direct.insert(name, file)),
                None => flags.extend(["--extern".to_owned(), name]),
            }
        }
        self.others.extend(found);
        Ok(())
    }

    /// Adds the project's dependencies that the source names. Only if `may_build` is Cargo run, since
    /// it runs their build scripts outside the sandbox.
    pub(crate) fn add_project(
        &mut self,
        folder: &Path,
        source: &Source,
        may_build: bool,
    ) -> Result<()> {
        let project = Project::read(folder)?;
        let words = words_of(source);
        let mut wanted = project.dependencies();
        wanted.retain(|it| words.contains(&it.name) && !self.direct.contains_key(&it.name));
        if wanted.is_empty() {
            return Ok(());
        }
        let built = if may_build { project.build(&wanted)? } else { project.already_built() };
        for dependency in &wanted {
            let is_it = |file: &&PathBuf| project.is_build_of(file, dependency);
            let is_debug = |file: &PathBuf| file.iter().any(|part| part == "debug");
            let optimised = newest(built.iter().filter(is_it).filter(|file| !is_debug(file)));
            let Some(file) = optimised.clone().or_else(|| newest(built.iter().filter(is_it)))
            else {
                self.warnings.push(format!(
                    "the crate {} is not built; run `cargo build --release` in {}, or pass --crates with that folder",
                    dependency.name,
                    folder.display()
                ));
                continue;
            };
            if optimised.is_none() {
                self.warnings.push(format!(
                    "the crate {} is built without optimisation, which is slow; run `cargo build --release`",
                    dependency.name
                ));
            }
            self.direct.insert(dependency.name.clone(), file);
        }
        self.others.extend(built);
        Ok(())
    }

    /// The files whose change may change the program.
    pub(crate) fn places(&self) -> impl Iterator<Item = PathBuf> {
        self.direct.values().cloned()
    }

    /// Copies in the crates that the source names, with all that they need. Returns rustc's flags.
    pub(crate) fn attach(&self, source: &mut Source) -> Result<Vec<String>> {
        let words = words_of(source);
        let place =
            |file: &Path| format!("{FOLDER}/{}", file.file_name().unwrap_or_default().display());
        let (mut flags, mut waiting) = (Vec::new(), Vec::new());
        for (name, file) in self.direct.iter().filter(|(name, _)| words.contains(*name)) {
            flags.extend(["--extern".to_owned(), format!("{name}={}", place(file))]);
            waiting.push(file);
        }
        while let Some(file) = waiting.pop() {
            if source.files.iter().any(|known| known.path == place(file)) {
                continue;
            }
            let library = SourceFile { executable: false, ..SourceFile::read(file, place(file))? };
            // A library's metadata spells out the name and the hash of each crate that it needs.
            let holds =
                |word: &str| memchr::memmem::find(&library.contents, word.as_bytes()).is_some();
            let is_needed = |other: &&PathBuf| match name_of(other) {
                (_, Some(hash)) => holds(hash),
                (name, None) => holds(name),
            };
            if library.extension() == "rlib" {
                waiting.extend(self.others.iter().filter(is_needed));
            }
            source.files.push(library);
            source.check()?;
        }
        if !flags.is_empty() {
            flags.extend(["-L".to_owned(), format!("dependency={FOLDER}")]);
        }
        Ok(flags)
    }
}

/// The folder of the Cargo project that the source lies in.
pub(crate) fn project_around(source: &Path) -> Option<PathBuf> {
    let source = source.canonicalize().ok()?;
    source.ancestors().find(|folder| folder.join(MANIFEST).is_file()).map(Path::to_owned)
}

fn words_of(source: &Source) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for file in source.files.iter().filter(|file| file.extension() == "rs") {
        let code = text::decode(&file.contents);
        let tokens = Lexer::c().tokens(&code).filter(|token| token.kind == TokenKind::Word);
        words.extend(tokens.flat_map(|token| token.text.split('.')).map(str::to_owned));
    }
    words
}

fn is_library(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("lib")
        && file.extension().is_some_and(|it| EXTENSIONS.iter().any(|own| it == *own))
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files = Vec::from_iter(entries.map(|entry| entry.path()).filter(|it| is_library(it)));
    files.sort();
    files
}

/// The crate's name and Cargo's hash, from `libNAME-HASH.rlib`.
fn name_of(library: &Path) -> (&str, Option<&str>) {
    let stem = library.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let stem = stem.strip_prefix("lib").unwrap_or(stem);
    stem.split_once('-').map_or((stem, None), |(name, hash)| (name, Some(hash)))
}

fn newest<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Option<PathBuf> {
    files.max_by_key(|file| file.metadata().and_then(|it| it.modified()).ok()).cloned()
}

struct Project {
    folder: PathBuf,
    manifest: Manifest,
    lock: Lock,
}

#[derive(Deserialize)]
struct Manifest {
    package: Option<Package>,
    #[serde(default)]
    dependencies: BTreeMap<String, toml::Value>,
}

#[derive(Default, Deserialize)]
struct Lock {
    package: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    /// Each is a name, and a version too where the project has several.
    #[serde(default)]
    dependencies: Vec<String>,
}

struct Dependency {
    /// What a source calls it.
    name: String,
    package: String,
    /// Known only where the project has several.
    version: Option<String>,
    is_renamed: bool,
}

impl Project {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        let manifest = toml::from_str(&fs::read_to_string(&path).at(&path)?).at(&path)?;
        // A workspace keeps it at its top.
        let lock = folder.ancestors().find_map(|it| fs::read_to_string(it.join("Cargo.lock")).ok());
        let lock = lock.and_then(|lock| toml::from_str(&lock).ok()).unwrap_or_default();
        Ok(Self { folder: folder.to_owned(), manifest, lock })
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let own_name = self.manifest.package.as_ref().map(|package| &package.name);
        let locked = self.lock.package.iter().find(|package| Some(&package.name) == own_name);
        let dependency = |(key, value): (&String, &toml::Value)| {
            let renamed = value.get("package").and_then(toml::Value::as_str);
            let package = renamed.unwrap_or(key).to_owned();
            let mut lines = locked.into_iter().flat_map(|locked| &locked.dependencies);
            let version = lines
                .find_map(|line| line.strip_prefix(&package)?.strip_prefix(' ')?.split(' ').next());
            // The one crate of AtCoder's whose library is not named after its package.
            let name = if key == "ac-library-rs" {
                "ac_library".to_owned()
            } else {
                key.replace('-', "_")
            };
            Dependency {
                name,
                version: version.map(str::to_owned),
                package,
                is_renamed: renamed.is_some(),
            }
        };
        self.manifest.dependencies.iter().map(dependency).collect()
    }

    fn is_build_of(&self, file: &Path, dependency: &Dependency) -> bool {
        let Dependency { name, package, version, is_renamed } = dependency;
        let library = if *is_renamed { &package.replace('-', "_") } else { name };
        let (found, hash) = name_of(file);
        // Beside each library, rustc lists the sources that it was made from.
        let sources = || {
            let listing = file.with_file_name(format!("{found}-{}.d", hash.unwrap_or_default()));
            fs::read_to_string(listing).unwrap_or_default()
        };
        // `cargo vendor` leaves the version out of the newest one's folder.
        let is_version = |version: &String| {
            let sources = sources();
            sources.contains(&format!("/{package}-{version}/"))
                || sources.contains(&format!("/{package}/"))
                    && !self.has_folder_for(package, version)
        };
        found == library && version.as_ref().is_none_or(is_version)
    }

    fn has_folder_for(&self, package: &str, version: &str) -> bool {
        self.folder.join(format!("vendor/{package}-{version}")).exists()
    }

    fn already_built(&self) -> Vec<PathBuf> {
        let chosen = std::env::var_os("CARGO_TARGET_DIR").map(PathBuf::from);
        let near = self.folder.ancestors().map(|folder| folder.join("target"));
        let mut built = chosen.into_iter().chain(near).map(|target| {
            ["release/deps", "debug/deps"].map(|deps| libraries_in(&target.join(deps))).concat()
        });
        built.find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// Has Cargo build these from what is vendored or was fetched before, and gives all the libraries.
    fn build(&self, wanted: &[Dependency]) -> Result<Vec<PathBuf>> {
        #[derive(Deserialize)]
        struct Artifact {
            filenames: Vec<PathBuf>,
        }
        let mut cargo = Command::new("cargo");
        cargo.args([
            "build",
            "--release",
            "--offline",
            "--quiet",
            "--message-format=json-render-diagnostics",
        ]);
        for Dependency { package, version, .. } in wanted {
            let version = version.as_ref().map(|version| format!("@{version}")).unwrap_or_default();
            cargo.arg(format!("--package={package}{version}"));
        }
        // Else rustup would fetch a toolchain that the project asks for.
        cargo.env("RUSTUP_AUTO_INSTALL", "0").current_dir(&self.folder).stdin(Stdio::null());
        let output = cargo.output().at("cargo")?;
        if !output.status.success() {
            let said = text::excerpt(output.stderr.trim_ascii());
            let cause = format!(
                "cargo cannot build the crates without the network; run `cargo fetch` or `cargo vendor` there:\n{said}"
            );
            return Err(Error::at(&self.folder, cause));
        }
        let lines = output.stdout.split(|byte| *byte == b'\n');
        let artifacts = lines.filter_map(|line| serde_json::from_slice::<Artifact>(line).ok());
        Ok(artifacts
            .flat_map(|artifact| with_hash(artifact.filenames))
            .filter(|it| is_library(it))
            .collect())
    }
}

/// Cargo names a library that was asked for by its copy without the hash, which other crates do not
/// look for. Its metadata file has the hash.
fn with_hash(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let metadata = files.iter().find(|file| file.extension().is_some_and(|it| it == "rmeta"));
    match metadata.map(|file| file.with_extension("rlib")).filter(|file| file.is_file()) {
        Some(library) => vec![library],
        None => files,
    }
}
