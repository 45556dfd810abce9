//! The names under `data/`, with generated files laid among them. No test is read.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use judge_model::links::Visits;
use judge_model::{Data, Error, Explain, Result};

use super::package::Package;
use super::reader::counts;
use crate::files::yaml::Yaml;
use crate::problem::Format;

const MAX_DEPTH: usize = 32;
const MAX_ENTRIES: usize = 2_000_000;

#[derive(Debug, Default)]
pub(crate) struct Folder {
    /// Where it is, or would be.
    pub path: PathBuf,
    pub folders: BTreeMap<String, Folder>,
    on_disk: BTreeSet<Box<str>>,
    generated: BTreeMap<String, Data>,
    /// The part of `generators.yaml` that a generated file was written from.
    origins: BTreeMap<String, Yaml>,
}

impl Folder {
    pub(super) fn of_data(package: &Package) -> Result<Self> {
        let mut scan = Scan { package, entries: 0, visits: Visits::default() };
        match package.reader.find("data")? {
            Some(data) => scan.folder(data, 0),
            None => Ok(Self { path: package.reader.path("data"), ..Self::default() }),
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.on_disk.contains(name) || self.generated.contains_key(name)
    }

    pub(super) fn file(&self, name: &str) -> Option<Data> {
        if !self.on_disk.contains(name) {
            return self.generated.get(name).cloned();
        }
        // Sized exactly, since a package may hold 100,000 of these.
        let mut path = PathBuf::with_capacity(self.path.as_os_str().len() + 1 + name.len());
        path.extend([&self.path, Path::new(name)]);
        Some(Data::File(path))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let on_disk = self.on_disk.iter().map(|name| &**name);
        on_disk.chain(self.generated.keys().map(String::as_str))
    }

    /// A file by its path from here.
    pub(super) fn find(&self, relative: &str) -> Option<Data> {
        match relative.split_once('/') {
            Some((folder, rest)) => self.folders.get(folder)?.find(rest),
            None => self.file(relative),
        }
    }

    /// Adds a generated file by its path from here, unless there is one already.
    pub(super) fn offer(&mut self, relative: &str, data: Data) {
        if let Some((name, rest)) = relative.split_once('/') {
            let new = || Self { path: self.path.join(name), ..Self::default() };
            self.folders.entry(name.to_owned()).or_insert_with(new).offer(rest, data);
        } else if !self.has(relative) {
            self.generated.insert(relative.to_owned(), data);
        }
    }

    /// Says what the generated file at this path from here was written from.
    pub(super) fn set_origin(&mut self, relative: &str, origin: &Yaml) {
        if let Some((name, rest)) = relative.split_once('/') {
            if let Some(folder) = self.folders.get_mut(name) {
                folder.set_origin(rest, origin);
            }
        } else if self.generated.contains_key(relative) {
            self.origins.insert(relative.to_owned(), origin.clone());
        }
    }

    pub(super) fn origin(&self, name: &str) -> Option<&Yaml> {
        self.origins.get(name)
    }

    /// Every file here and below, by its path after `prefix`.
    pub(super) fn all_files(&self, prefix: &str) -> Vec<(String, Data)> {
        let own =
            self.names().filter_map(|name| Some((format!("{prefix}{name}"), self.file(name)?)));
        let below = self
            .folders
            .iter()
            .flat_map(|(name, folder)| folder.all_files(&format!("{prefix}{name}/")));
        own.chain(below).collect()
    }

    /// Like [`all_files`](Self::all_files), but only those that are not on disk.
    pub(super) fn generated_files(&self, prefix: &str) -> Vec<(String, Data)> {
        let own =
            self.generated.iter().map(|(name, data)| (format!("{prefix}{name}"), data.clone()));
        let below = self
            .folders
            .iter()
            .flat_map(|(name, folder)| folder.generated_files(&format!("{prefix}{name}/")));
        own.chain(below).collect()
    }
}

struct Scan<'a> {
    package: &'a Package,
    entries: usize,
    visits: Visits,
}

impl Scan<'_> {
    fn folder(&mut self, path: PathBuf, depth: usize) -> Result<Folder> {
        if depth > MAX_DEPTH {
            return Err(Error::at(path, format!("folders are nested more than {MAX_DEPTH} deep")));
        }
        self.visits.enter(&self.package.reader.path("data"), &path)?;
        let (mut files, mut folders) = (Vec::new(), BTreeMap::new());
        for entry in fs::read_dir(&path).at(&path)? {
            let entry = entry.at(&path)?;
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(Error::at(path, format!("data/ holds more than {MAX_ENTRIES} files")));
            }
            let Some(name) = self.name(&entry) else {
                continue;
            };
            match self.kind(&entry, &path, &name)? {
                None => {}
                Some(kind) if kind.is_dir() => {
                    drop(folders.insert(name, self.folder(entry.path(), depth + 1)?))
                }
                Some(kind) if kind.is_file() => files.push(name.into_boxed_str()),
                _ if is_test_file(&name) => {
                    return Err(Error::at(entry.path(), "not a regular file"));
                }
                _ => {}
            }
        }
        Ok(Folder { path, folders, on_disk: files.into_iter().collect(), ..Folder::default() })
    }

    /// The entry's name, if the format counts it.
    fn name(&self, entry: &DirEntry) -> Option<String> {
        let is_legal = |c: char| match self.package.config.format {
            Format::Icpc2025 => c.is_ascii_alphanumeric() || "_.-".contains(c),
            _ => !c.is_control(),
        };
        match entry.file_name().into_string() {
            Ok(name) if !counts(&name) => None,
            Ok(name) if name.chars().all(is_legal) => Some(name),
            _ => {
                let path = entry.path();
                if path.is_dir() || path.extension().is_some_and(|extension| extension == "in") {
                    let cause =
                        "ignored, since a name may hold only ASCII letters, digits and `_.-`";
                    self.package.reader.alert(format!("{}: {cause}", path.display()));
                }
                None
            }
        }
    }

    /// What the entry leads to; `None` for a broken link that nothing needs.
    fn kind(&self, entry: &DirEntry, folder: &Path, name: &str) -> Result<Option<fs::FileType>> {
        let kind = entry.file_type().at(folder)?;
        if !kind.is_symlink() {
            return Ok(Some(kind));
        }
        let link = entry.path();
        let is_self_test =
            link.strip_prefix(self.package.reader.path("data")).is_ok_and(|inside| {
                ["invalid_", "valid_"].iter().any(|top| inside.to_string_lossy().starts_with(top))
            });
        if (is_self_test || name.contains('.') && !is_test_file(name)) && !link.exists() {
            self.package.reader.warn(format!("{}: a broken link", link.display()));
            return Ok(None);
        }
        let real = self.package.reader.boundary.check(&link)?;
        let kind = real.metadata().at(&link)?.file_type();
        if kind.is_dir()
            && folder
                .ancestors()
                .any(|above| fs::canonicalize(above).is_ok_and(|above| above == real))
        {
            return Err(Error::at(link, "a link to a folder that holds it"));
        }
        Ok(Some(kind))
    }
}

fn is_test_file(name: &str) -> bool {
    [".in", ".ans", ".out", ".yaml", ".files"].iter().any(|end| name.ends_with(end))
}
