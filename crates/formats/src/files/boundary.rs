//! How far a package's symlinks may lead: to its contest folder or git repository.

use std::fs;
use std::path::{Path, PathBuf};

use judge_model::links::script_for_run_link;
use judge_model::{Error, Explain, Result, Source};

#[derive(Clone, Debug)]
pub struct Boundary {
    package: PathBuf,
    outer: PathBuf,
}

impl Boundary {
    pub fn of(package: &Path) -> Result<Self> {
        let package = fs::canonicalize(package).at(package)?;
        let mut around = package.ancestors().skip(1).take_while(|folder| !is_common(folder));
        let contest = around.clone().next();
        let repository = around.find(|folder| folder.join(".git").exists());
        let outer = repository.or(contest).unwrap_or(&package).to_owned();
        Ok(Self { package, outer })
    }

    /// Refuses a path that leads too far or nowhere, and otherwise gives its real place.
    pub fn check(&self, path: &Path) -> Result<PathBuf> {
        let real = fs::canonicalize(path).map_err(|error| match fs::read_link(path) {
            Ok(target) => Error::at(path, format!("a broken link to {}", target.display())),
            Err(_) => Error::at(path, error),
        })?;
        // Hidden files beside a package are settings and keys, never shared headers.
        let is_visible =
            |rest: &Path| rest.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
        if real.starts_with(&self.package) || real.strip_prefix(&self.outer).is_ok_and(is_visible) {
            return Ok(real);
        }
        let cause = format!(
            "a link leads to {}, outside the visible files of the package's contest folder or git repository",
            real.display()
        );
        Err(Error::at(path, cause))
    }

    /// Like [`Source::read_without_imports`], checking every file. A linked file also brings
    /// the headers that lie beside its target.
    pub fn read_source(&self, path: &Path) -> Result<Source> {
        let real = self.check(path)?;
        let mut source = Source::read_without_imports(path)?;
        let is_folder = real.is_dir();
        let folder = if is_folder { path } else { path.parent().unwrap_or(path) };
        for file in source.files.iter().map(|file| folder.join(&file.path)) {
            if script_for_run_link(&file).is_none() {
                self.check(&file)?;
            }
        }
        if !is_folder && path.is_symlink() {
            for header in self.read_source(&real)?.files.into_iter().skip(1) {
                if source.files.iter().all(|file| file.path != header.path) {
                    source.files.push(header);
                }
            }
        }
        Ok(source)
    }
}

/// Whether the folder holds too much else to be a contest's.
fn is_common(folder: &Path) -> bool {
    let home = std::env::var_os("HOME").and_then(|home| fs::canonicalize(home).ok());
    folder.parent().is_none()
        || folder == Path::new("/tmp")
        || folder == std::env::temp_dir()
        || home.is_some_and(|home| home.starts_with(folder))
}
