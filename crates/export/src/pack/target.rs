//! The place where a pack goes: checked first, filled last, and never at the cost of a user's file.

use std::fs::File;
use std::io::BufReader;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use judge_model::{Error, Explain, Remedy, Result};
use rustix::fs::{Access, CWD, RenameFlags, access, renameat_with};
use tempfile::TempDir;
use zip::ZipArchive;

use judge_formats::files::archive::has_zip_extension;
use judge_formats::files::manifest;
use judge_formats::files::manifest::{
    Change, DRAFT_PREFIX, Difference, FILE_NAME, Hashes, Manifest,
};

pub struct Target {
    /// As the user typed it.
    pub(super) shown: PathBuf,
    /// Absolute, with links resolved.
    pub(super) path: PathBuf,
    /// Beside the target, or inside a folder that cannot itself be replaced.
    draft: TempDir,
}

impl Target {
    /// Makes sure that a pack can be written there, and that nothing would be lost.
    pub fn claim(out: &Path) -> Result<Self> {
        let unwritable = |cause: io::Error| Error::at(out, format!("cannot be written: {cause}"));
        let absolute = std::path::absolute(out).map_err(unwritable)?;
        let existing = absolute.ancestors().find(|path| path.symlink_metadata().is_ok());
        let existing = existing.unwrap_or(&absolute);
        let real = fs::canonicalize(existing).map_err(unwritable)?;
        let rest = absolute.strip_prefix(existing).at(out)?;
        if rest.iter().any(|name| name == "..") {
            return Err(unwritable(io::ErrorKind::NotFound.into()));
        }
        let path: PathBuf = real.components().chain(rest.components()).collect();
        refuse_to_lose(&path, out)?;
        let check =
            |path: &Path| access(path, Access::WRITE_OK).map_err(|errno| unwritable(errno.into()));
        if path == real {
            check(&path)?;
        }

        let beside = real.parent().filter(|_| path == real && !is_anchored(&real));
        // The error of `tempfile` would name the draft, so its cause is asked for first.
        let folder = beside.unwrap_or(&real);
        check(&folder.join("."))?;
        let draft =
            TempDir::with_prefix_in(DRAFT_PREFIX, folder).map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => io::Error::other("no folder can be made there"),
                kind => kind.into(),
            });
        Ok(Self { shown: out.to_owned(), path, draft: draft.map_err(unwritable)? })
    }

    /// Refuses a place where the pack would become part of its own source, or replace it with less.
    pub fn keep_apart_from(&self, root: &Path, is_converted: bool) -> Result<()> {
        const READ_BY_LOADERS: [&str; 9] = [
            "answer_validators",
            "data",
            "generators",
            "graders",
            "include",
            "input_validators",
            "output_validator",
            "output_validators",
            "submissions",
        ];
        let Some(inside) =
            root.canonicalize().ok().and_then(|root| self.path.strip_prefix(root).ok())
        else {
            return Ok(());
        };
        let cause = match inside.iter().next().and_then(|first| first.to_str()) {
            None if is_converted => "converting a package would replace it".to_owned(),
            Some(first) if READ_BY_LOADERS.contains(&first) => {
                format!("the pack would become part of the package's {first}/")
            }
            _ => return Ok(()),
        };
        Err(Error::at(&self.shown, format!("{cause}; choose another place")))
    }

    /// Where to write the pack, which [`install`](Self::install) then puts in place.
    pub fn draft(&self) -> PathBuf {
        self.draft.path().join("new")
    }

    pub fn install(self) -> Result<()> {
        // Generating takes a while, in which the user may have saved something there.
        refuse_to_lose(&self.path, &self.shown)?;
        let moved = if self.draft.path().starts_with(&self.path) {
            self.replace_contents()
        } else if self.path.is_dir() {
            self.replace_folder()
        } else {
            fs::create_dir_all(self.path.parent().unwrap_or(&self.path))
                .and_then(|()| fs::rename(self.draft(), &self.path))
        };
        moved.at(&self.shown)
    }

    fn replace_folder(&self) -> io::Result<()> {
        fs::set_permissions(self.draft(), self.path.metadata()?.permissions())?;
        if renameat_with(CWD, self.draft(), CWD, &self.path, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
        // Not every file system can exchange two names at once.
        let old = self.draft.path().join("old");
        fs::rename(&self.path, &old)?;
        fs::rename(self.draft(), &self.path).inspect_err(|_| drop(fs::rename(old, &self.path)))
    }

    /// At every step the folder holds only files that its manifest lists, so a later run accepts it.
    fn replace_contents(&self) -> io::Result<()> {
        let old = self.draft.path().join("old");
        fs::create_dir(&old)?;
        move_children(&self.path, &old)?;
        fs::rename(self.draft().join(FILE_NAME), self.path.join(FILE_NAME))?;
        move_children(&self.draft(), &self.path)
    }
}

/// Moves all but the manifest and drafts.
fn move_children(from: &Path, to: &Path) -> io::Result<()> {
    for child in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let name = child.file_name();
        if name != FILE_NAME && !is_draft(&child) {
            fs::rename(child.path(), to.join(name))?;
        }
    }
    Ok(())
}

fn is_draft(entry: &fs::DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)
}

/// Whether the folder must stay where it is: a shell is in it, it is mounted, or its parent is locked.
fn is_anchored(path: &Path) -> bool {
    let parent = path.parent().unwrap_or(path);
    let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
    path.is_dir()
        && (std::env::current_dir().is_ok_and(|current| current == path)
            || device(path) != device(parent)
            || access(parent, Access::WRITE_OK).is_err())
}

/// Passes only nothing, an empty folder, or a pack as it was written, which can be written again.
fn refuse_to_lose(path: &Path, shown: &Path) -> Result<()> {
    let differences = match (has_zip_extension(shown), path.metadata()) {
        (_, Err(_)) => return Ok(()),
        (false, Ok(metadata)) if metadata.is_dir() => folder_differences(path, shown)?,
        (true, Ok(metadata)) if metadata.is_file() && metadata.len() == 0 => return Ok(()),
        (true, Ok(metadata)) if metadata.is_file() => zip_differences(path),
        _ => None,
    };
    let Some(mut differences) = differences else {
        let error = Error::at(shown, "exists and is not a pack that `judge gen` wrote");
        return Err(error.with_remedy(Remedy::ChooseAnotherDestination));
    };
    differences.retain(|difference| difference.change != Change::Removed);
    if differences.is_empty() {
        return Ok(());
    }
    let summary = manifest::summary(&differences);
    let cause = format!("replacing this pack would lose your work ({summary})");
    Err(Error::at(shown, cause).with_remedy(Remedy::ChooseAnotherDestination))
}

/// `None` if the folder is not a pack.
fn folder_differences(path: &Path, shown: &Path) -> Result<Option<Vec<Difference>>> {
    if let Some(manifest) = Manifest::read(path)? {
        return manifest.compare_folder(path).map(Some);
    }
    let is_empty =
        fs::read_dir(path).at(shown)?.all(|entry| entry.is_ok_and(|entry| is_draft(&entry)));
    Ok(is_empty.then(Vec::new))
}

/// `None` if the file is not a pack.
fn zip_differences(path: &Path) -> Option<Vec<Difference>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?;
    let manifest = Manifest::parse(archive.by_name(FILE_NAME).ok()?, path).ok()?;
    let mut found = Hashes::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).ok()?;
        let name = entry.name().ok()?.into_owned();
        if manifest.sha256.contains_key(&name) {
            found.insert(name, manifest::sha256(entry).ok()?);
        } else if !entry.is_dir() {
            found.insert(name, String::new());
        }
    }
    Some(manifest.compare(&found))
}
