//! Paths that must stay inside a folder.

use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};

/// The path without `.` and `..`, unless it is absolute or climbs out.
pub fn inside(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}

/// Each path must be plain and relative, and none may be another or lie within it.
pub(crate) fn check_paths<'a>(owner: &str, paths: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut paths = Vec::from_iter(paths);
    paths.sort_by_key(|path| Path::new(*path));
    let is_odd = |path: &&&str| {
        path.contains('\0') || path.split('/').any(|part| matches!(part, "" | "." | ".."))
    };
    let clash = paths.windows(2).find(|pair| Path::new(pair[1]).starts_with(pair[0]));
    match (paths.iter().find(is_odd), clash) {
        (Some(odd), _) => Err(Error::at(owner, format!("{odd:?} is not a path inside its folder"))),
        (_, Some(pair)) => Err(Error::at(owner, format!("two files have the path {:?}", pair[0]))),
        _ => Ok(()),
    }
}
