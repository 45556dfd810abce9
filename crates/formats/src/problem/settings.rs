//! `judge.yaml`: how a person likes to build and run, and which warnings a package silences. Nothing
//! in it is part of a problem, so no command that grades reads more than the warnings.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use judge_model::{Explain, Remedy, Result, text};

use crate::files::boundary::Boundary;
use crate::files::yaml::Yaml;
use crate::problem::Problem;
use crate::problem::marks::is_package;
use crate::problem::rules::{PROGRAM_KEYS, Rules};

const FILE_NAME: &str = "judge.yaml";
const KEYS: [&str; 6] =
    ["compile_flags", "include", "crates", "language", "template", "allow_warnings"];
const SWITCHES: [&str; 5] = ["all", "stderr", "transcript", "sanitize", "pypy"];

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// By language.
    pub compile_flags: BTreeMap<String, Vec<String>>,
    /// Real paths, in the order in which they are searched.
    pub include: Vec<PathBuf>,
    pub language: Option<String>,
    /// For a folder of tests that states none.
    pub rules: Rules,
    pub switches: Switches,
    /// A Cargo project whose dependencies Rust solutions may use.
    pub crates: Option<PathBuf>,
    /// What a new problem's source starts as.
    pub template: Option<PathBuf>,
}

/// How a contestant likes to run. `None` leaves the choice to another file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Switches {
    pub all: Option<bool>,
    pub stderr: Option<bool>,
    pub transcript: Option<bool>,
    pub sanitize: Option<bool>,
    pub pypy: Option<bool>,
}

impl Switches {
    fn read(yaml: &Yaml) -> Result<Self> {
        let [all, stderr, transcript, sanitize, pypy] =
            SWITCHES.map(|key| yaml.get(key).map(Yaml::flag).transpose());
        Ok(Self {
            all: all?,
            stderr: stderr?,
            transcript: transcript?,
            sanitize: sanitize?,
            pypy: pypy?,
        })
    }

    fn over(self, others: Self) -> Self {
        Self {
            all: self.all.or(others.all),
            stderr: self.stderr.or(others.stderr),
            transcript: self.transcript.or(others.transcript),
            sanitize: self.sanitize.or(others.sanitize),
            pypy: self.pypy.or(others.pypy),
        }
    }
}

fn read(file: &Path) -> Result<Yaml> {
    let yaml = Yaml::read(file)?;
    if let Some((key, value)) = PROGRAM_KEYS.iter().find_map(|key| Some((key, yaml.entry(key)?))) {
        return Err(value
            .error(format!("`{key}` belongs to one problem; put it in that folder's tests.yaml")));
    }
    yaml.refuse_unknown_keys(&[&KEYS[..], &SWITCHES, &Rules::KEYS].concat()).map(|()| yaml)
}

/// The file in this folder or the nearest above it, unless it is a package's or another user's.
pub fn nearest_file(folder: &Path) -> Option<PathBuf> {
    let is_own = |file: &Path| {
        let user = rustix::process::geteuid().as_raw();
        file.symlink_metadata().is_ok_and(|found| found.is_file() && found.uid() == user)
    };
    let above_packages =
        folder.ancestors().filter(|it| is_package(it)).last().map_or(Some(folder), Path::parent);
    above_packages?.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| is_own(file))
}

impl Settings {
    /// The user's own file may name any folder, with `~` for `home`. A folder's file may have come
    /// with a download, and has no `home`: it may name only what lies within its folder.
    pub fn read(file: &Path, home: Option<&Path>) -> Result<Self> {
        let yaml = read(file)?;
        let folder = fs::canonicalize(file.parent().unwrap_or(file)).at(file)?;
        let locate = |name: &str, place: &Yaml| {
            let path =
                folder.join(home.map_or_else(|| name.into(), |home| expand_home(name, home)));
            let real = fs::canonicalize(path);
            let is_outside =
                name.starts_with('~') || real.as_ref().is_ok_and(|it| !it.starts_with(&folder));
            if home.is_none() && is_outside {
                let error = place.error(format!("`{name}` is outside this file's folder"));
                return Err(error.with_remedy(Remedy::NameIncludeFolder));
            }
            real.map_err(|error| place.error(format!("{name}: {error}")))
        };
        let mut settings = Self {
            language: yaml.get("language").map(|it| it.text().map(str::to_owned)).transpose()?,
            rules: Rules::read(&yaml)?,
            switches: Switches::read(&yaml)?,
            crates: yaml.get("crates").map(|it| locate(it.text()?, it)).transpose()?,
            template: yaml.get("template").map(|it| locate(it.text()?, it)).transpose()?,
            ..Self::default()
        };
        let mut named = Vec::new();
        for item in yaml.get("include").map_or(&[][..], Yaml::items) {
            named.push((item.text()?.to_owned(), item));
        }
        let by_language = match yaml.get("compile_flags") {
            Some(map) if map.is_map() => {
                map.entries()?.iter().map(|(id, it)| (&**id, it)).collect()
            }
            Some(flags) => vec![("c", flags), ("cpp", flags)],
            None => Vec::new(),
        };
        for (language, value) in by_language {
            let words = text::shell_words(&value.texts()?.join(" "));
            let (flags, folders) =
                split_flags(words.ok_or_else(|| value.error("a quote is not closed"))?);
            named.extend(folders.into_iter().map(|name| (name, value)));
            settings.compile_flags.insert(language.to_owned(), flags);
        }
        for (name, place) in named {
            settings.include.push(locate(&name, place)?);
        }
        Ok(settings)
    }

    /// These settings, with `others` for what they leave open. Flags and folders add up.
    pub fn over(mut self, mut others: Self) -> Self {
        for (language, flags) in self.compile_flags {
            others.compile_flags.entry(language).or_default().extend(flags);
        }
        self.include.extend(others.include);
        Self {
            compile_flags: others.compile_flags,
            include: self.include,
            language: self.language.or(others.language),
            rules: self.rules.over(others.rules),
            switches: self.switches.over(others.switches),
            crates: self.crates.or(others.crates),
            template: self.template.or(others.template),
        }
    }
}

/// The path with `home` for a leading `~`, which no shell expands within quotes.
pub fn expand_home(path: &str, home: &Path) -> PathBuf {
    Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| home.join(rest))
}

/// The flags that name no include folder, and the folders that the others name, in the compiler's order.
pub fn split_flags(words: Vec<String>) -> (Vec<String>, Vec<String>) {
    let (mut flags, mut folders, mut words) =
        (Vec::new(), [Vec::new(), Vec::new()], words.into_iter());
    while let Some(word) = words.next() {
        let mut kinds = ["-I", "-isystem"].iter().zip(&mut folders);
        match kinds.find_map(|(flag, folders)| Some((word.strip_prefix(flag)?, folders))) {
            Some(("", folders)) => folders.extend(words.next()),
            Some((folder, folders)) => folders.push(folder.to_owned()),
            None => flags.push(word),
        }
    }
    (flags, folders.concat())
}

/// Each entry as `parse` reads it, whose error is the cause.
pub fn silenced_warnings<T>(
    problem: &Problem,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>> {
    let path = problem.root.join(FILE_NAME);
    if path.symlink_metadata().is_err() {
        return Ok(Vec::new());
    }
    Boundary::of(&problem.root)?.check(&path)?;
    let yaml = read(&path)?;
    let entries = yaml.get("allow_warnings").map_or(&[][..], Yaml::items);
    entries.iter().map(|it| parse(it.text()?.trim()).map_err(|cause| it.error(cause))).collect()
}
