//! Reads the files of a package, never past its boundary, and collects warnings.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use judge_engine::Engine;
use judge_model::{Data, Error, Explain, Result, ignored_files, text};

use crate::files::boundary::Boundary;
use crate::files::yaml;
use crate::files::yaml::Yaml;
use crate::problem::overrides::Overrides;

pub struct Reader {
    pub engine: Engine,
    pub root: PathBuf,
    pub boundary: Boundary,
    warnings: Mutex<Vec<String>>,
    /// The caller shows all warnings, so alerts need no event.
    quiet: bool,
    needs_all_parts: bool,
}

impl Reader {
    pub fn new(engine: &Engine, root: &Path, overrides: &Overrides) -> Result<Self> {
        let (engine, boundary) = (engine.clone(), Boundary::of(root)?);
        let (quiet, needs_all_parts) =
            (overrides.purpose.shows_warnings, overrides.purpose.needs_all_parts);
        let (root, warnings) = (root.to_owned(), Mutex::default());
        Ok(Self { engine, root, boundary, warnings, quiet, needs_all_parts })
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
            let yaml = Yaml::read(&path)?;
            self.alert_all(yaml.repeated_keys());
            return Ok(Some(yaml));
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

    /// Notes a harmless departure from the format, which `verify` shows.
    pub fn warn(&self, warning: impl AsRef<str>) {
        let warning = self.shorten(warning.as_ref());
        judge_model::lock(&self.warnings).push(warning);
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

    /// A part that no command needs: an error in it is a warning.
    pub fn if_readable<T>(&self, part: Result<T>) -> Option<T> {
        part.map_err(|error| self.warn(format!("{error}; it is left out"))).ok()
    }

    /// A part that judging does not need: an error in it stops only the callers that need all parts.
    pub fn unless_needed<T>(&self, part: Result<T>) -> Result<Option<T>> {
        match part {
            Err(error) if !self.needs_all_parts => {
                self.alert(format!("{error}; it is left out"));
                Ok(None)
            }
            part => part.map(Some),
        }
    }

    /// Shows the warning now, unless the caller will, and gives it as shown.
    pub fn announce(&self, warning: &str) -> String {
        let warning = self.shorten(warning);
        if !self.quiet {
            self.engine.warn(&warning);
        }
        warning
    }

    fn shorten(&self, warning: &str) -> String {
        text::one_line(warning.replace(&format!("{}/", self.root.display()), ""), 500)
    }

    pub fn take_warnings(&self) -> Vec<String> {
        const MOST: usize = 100;
        let mut warnings = std::mem::take(&mut *judge_model::lock(&self.warnings));
        if warnings.len() > MOST {
            let more = warnings.drain(MOST..).count();
            warnings.push(format!("and {more} more"));
        }
        warnings
    }
}

/// Whether a file or folder is part of the package, and no leftover of a tool.
pub(super) fn counts(name: &str) -> bool {
    !(name.starts_with(['-', '#']) || ignored_files::is_hidden_or_ignored(name))
}

/// Refuses `Problem.yml` for `problem.yaml`, whose settings would otherwise be lost without a word.
pub(super) fn refuse_misspelling(folder: &Path, found: &str, meant: &str) -> Result<()> {
    if found != meant && found.to_ascii_lowercase().replace(".yml", ".yaml") == meant {
        return Err(Error::at(folder.join(found), format!("the file must be named {meant}")));
    }
    Ok(())
}
