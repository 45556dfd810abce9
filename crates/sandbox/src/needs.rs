//! What a program needs of a cell.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A cell is shared only among programs whose needs agree.
pub(crate) struct Needs {
    pub kind: Vec<u8>,
    pub readable: Vec<Option<Stamp>>,
    pub library_index: Option<Stamp>,
    pub program: Option<Stamp>,
    /// Tells apart programs that have no folder.
    pub serial: u64,
    pub is_large: bool,
}

/// Tells a file from another that has taken its name.
#[derive(PartialEq)]
pub(crate) struct Stamp(PathBuf, u64, i64, i64);

impl Stamp {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self(path.to_owned(), file.ino(), file.ctime(), file.ctime_nsec()))
    }
}
