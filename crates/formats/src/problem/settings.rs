//! `judge.yaml`: how a person likes to build and run, and which warnings a package silences. Nothing
//! in it is part of a problem, so no command that grades reads more than the warnings.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_model::{Explain, Remedy, Result, text};

use crate::files::boundary::Boundary;
use crate::files::yaml::Yaml;
use crate::problem::Problem;
use crate::problem::marks::is_package;

const FILE_NAME: &str = "judge.yaml";
const KEYS: [&str; 6] =
    ["compile_flags", "include", "language", "time_limit", "memory_limit", "allow_warnings"];

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// By language.
    pub compile_flags: BTreeMap<String, Vec<String>>,
    /// Real paths, in the order in which they are searched.
    pub include: Vec<PathBuf>,
    pub language: Option<String>,
    /// For a folder of tests that states none.
    pub time_limit: Option<Duration>,
    pub memory_limit_mib: Option<u64>,
}

fn read(file: &Path) -> Result<Yaml> {
    let yaml = Yaml::read(file)?;
    yaml.refuse_unknown_keys(&KEYS).map(|()| yaml)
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
        let mut settings = Self {
            language: yaml.get("language").map(|it| it.text().map(str::to_owned)).transpose()?,
            time_limit: yaml.get("time_limit").map(Yaml::seconds).transpose()?,
            memory_limit_mib: yaml.get("memory_limit").map(Yaml::mebibytes).transpose()?,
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
            let at_home = home.zip(name.strip_prefix("~/")).map(|(home, rest)| home.join(rest));
            let real = fs::canonicalize(at_home.unwrap_or_else(|| folder.join(&name)));
            let is_within = |real: &PathBuf| real.starts_with(&folder);
            if home.is_none()
                && (name.starts_with('~') || real.as_ref().is_ok_and(|it| !is_within(it)))
            {
                let error = place.error(format!("`{name}` is outside this file's folder"));
                return Err(error.with_remedy(Remedy::NameIncludeFolder));
            }
            settings.include.push(real.map_err(|error| place.error(format!("{name}: {error}")))?);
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
            time_limit: self.time_limit.or(others.time_limit),
            memory_limit_mib: self.memory_limit_mib.or(others.memory_limit_mib),
        }
    }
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
