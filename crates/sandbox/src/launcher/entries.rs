//! Fills a folder with what the caller sent.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use crate::wire::EntryKind;

/// `files` holds one for each entry that is a file.
pub(super) fn place(
    folder: &Path,
    entries: &[(String, EntryKind)],
    files: Vec<File>,
) -> io::Result<()> {
    let (mut files, mut links) = (files.into_iter(), Vec::<PathBuf>::new());
    for (name, kind) in entries {
        let path = folder.join(name);
        let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(name).components().all(goes_down)
            || links.iter().any(|it| path.starts_with(it))
        {
            return Err(io::Error::other(format!("{name:?} leads out of the folder")));
        }
        if let Some(parent) = path.parent().filter(|parent| *parent != folder) {
            fs::create_dir_all(parent)?;
        }
        match kind {
            EntryKind::Folder => fs::create_dir_all(&path)?,
            EntryKind::File => copy(&files.next().ok_or(io::ErrorKind::NotFound)?, &path)?,
            EntryKind::Link(target) => {
                symlink(target, &path)?;
                links.push(path);
            }
        }
    }
    Ok(())
}

pub(super) fn remove_all(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        fs::remove_file(&path)
            .or_else(|_| fs::remove_dir(&path))
            .or_else(|_| fs::remove_dir_all(&path))?;
    }
    Ok(())
}

fn copy(from: &File, to: &Path) -> io::Result<()> {
    let metadata = from.metadata()?;
    let mode = 0o644 | (metadata.permissions().mode() & 0o111);
    let to = File::options().write(true).create_new(true).mode(mode).open(to)?;
    let mut offset = 0;
    while offset < metadata.len()
        && rustix::fs::sendfile(&to, from, Some(&mut offset), 1 << 30)? > 0
    {}
    Ok(())
}
