//! Reads the files of a package, never past its boundary, and collects warnings.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::config::Config;
use crate::data::Data;
use crate::engine::{Engine, Event};
use crate::error::{Error, Explain, Result};
use crate::formats::boundary::Boundary;
use crate::formats::yaml::{self, Yaml};
use crate::source::Source;
use crate::text;

pub(crate) struct Package<'a> {
    pub engine: &'a Engine,
    pub root: &'a Path,
    pub boundary: Boundary,
    pub config: Config,
    warnings: Mutex<Vec<String>>,
    /// The caller shows all warnings, so alerts need no event.
    quiet: bool,
}

impl<'a> Package<'a> {
    pub fn open(engine: &'a Engine, root: &'a Path, quiet: bool) -> Result<Self> {
        let mut package = Self {
            engine,
            root,
            boundary: Boundary::of(root)?,
            config: Config::default(),
            warnings: Mutex::default(),
            quiet,
        };
        package.config = Config::read(&package)?;
        Ok(package)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// The path, if anything is there.
    pub fn find(&self, relative: &str) -> Result<Option<PathBuf>> {
        let path = self.path(relative);
        if fs::symlink_metadata(&path).is_err() {
            return Ok(None);
        }
        self.boundary.check(&path)?;
        Ok(Some(path))
    }

    pub fn text(&self, relative: &str) -> Result<Option<String>> {
        let read = |path: PathBuf| yaml::read_text(&Data::File(path.clone()), &path);
        self.find(relative)?.map(read).transpose()
    }

    pub fn yaml(&self, relative: &str) -> Result<Option<Yaml>> {
        if let Some(path) = self.find(relative)? {
            return Yaml::read(&path).map(Some);
        }
        let (folder, name) = relative.rsplit_once('/').unwrap_or(("", relative));
        for found in self.names(folder)? {
            refuse_misspelling(&self.path(folder), &found, name)?;
        }
        Ok(None)
    }

    /// The names in a folder that count, sorted; none if there is no such folder.
    pub fn names(&self, relative: &str) -> Result<Vec<String>> {
        let Some(folder) = self.find(relative)?.filter(|path| path.is_dir()) else {
            return Ok(Vec::new());
        };
        let mut names = Vec::new();
        for entry in fs::read_dir(&folder).at(&folder)? {
            names.push(entry.at(&folder)?.file_name().to_string_lossy().into_owned());
        }
        names.retain(|name| counts(name));
        names.sort();
        Ok(names)
    }

    /// One of the package's programs, with the constants filled in.
    pub fn program(&self, relative: &str) -> Result<Source> {
        let source = self.boundary.read_source(&self.path(relative))?;
        self.config.constants.expand_source(source)
    }

    /// Notes a harmless stray, which `verify` shows.
    pub fn warn(&self, warning: impl AsRef<str>) {
        let warning = self.shorten(warning.as_ref());
        crate::lock(&self.warnings).push(warning);
    }

    pub fn warn_all(&self, warnings: Vec<String>) {
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    /// Warns in every command, of what may change a verdict.
    pub fn alert(&self, warning: impl AsRef<str>) {
        self.announce(warning.as_ref());
        self.warn(warning);
    }

    pub fn alert_all(&self, warnings: Vec<String>) {
        warnings.into_iter().for_each(|warning| self.alert(warning));
    }

    /// Shows the warning now, unless the caller will, and gives it as shown.
    pub fn announce(&self, warning: &str) -> String {
        let warning = self.shorten(warning);
        if !self.quiet {
            self.engine.emit(Event::Warning(&warning));
        }
        warning
    }

    fn shorten(&self, warning: &str) -> String {
        text::one_line(warning.replace(&format!("{}/", self.root.display()), ""), 500)
    }

    pub fn take_warnings(&self) -> Vec<String> {
        const MOST: usize = 100;
        let mut warnings = std::mem::take(&mut *crate::lock(&self.warnings));
        if warnings.len() > MOST {
            let more = warnings.drain(MOST..).count();
            warnings.push(format!("and {more} more"));
        }
        warnings
    }
}

/// Whether a file or folder is part of the package, and no leftover of a tool.
pub(super) fn counts(name: &str) -> bool {
    !(name.starts_with(['.', '-', '#'])
        || name.ends_with('~')
        || matches!(name, "__pycache__" | "__MACOSX"))
}

/// Refuses `Problem.yml` for `problem.yaml`, whose settings would otherwise be lost without a word.
pub(super) fn refuse_misspelling(folder: &Path, found: &str, meant: &str) -> Result<()> {
    if found != meant && found.to_ascii_lowercase().replace(".yml", ".yaml") == meant {
        return Err(Error::at(folder.join(found), format!("the file must be named {meant}")));
    }
    Ok(())
}
