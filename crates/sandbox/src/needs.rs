//! What a program needs of a cell.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::View;

/// Replaced whenever a library is installed, while a cell would go on showing the old one.
const LIBRARY_INDEX: &str = "/etc/ld.so.cache";

/// A cell is shared only among programs whose needs agree.
pub(crate) struct Needs {
    /// `None` for the trial of the layers, in which no program runs.
    kind: Option<Vec<u8>>,
    readable: Vec<Option<Stamp>>,
    library_index: Option<Stamp>,
    pub program: Option<Stamp>,
    /// Tells apart programs that have no folder.
    serial: u64,
    pub is_large: bool,
}

impl Needs {
    pub(crate) fn of(view: &View, kind: Option<&[u8]>, is_large: bool) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self {
            kind: kind.map(<[u8]>::to_vec),
            readable: view.readable.iter().map(|path| Stamp::of(path)).collect(),
            library_index: Stamp::of(Path::new(LIBRARY_INDEX)),
            program: view.program.as_deref().and_then(Stamp::of),
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            is_large,
        }
    }

    /// Whether a cell that last met these needs shows the right paths, and has served no other kind.
    pub(crate) fn can_precede(&self, next: &Self) -> bool {
        (self.kind.is_none() || self.kind == next.kind)
            && self.readable == next.readable
            && self.library_index == next.library_index
    }

    pub(crate) fn is_same_program(&self, other: &Self) -> bool {
        self.serial == other.serial || self.program.is_some() && self.program == other.program
    }
}

/// Tells a file from another that has taken its name.
#[derive(PartialEq)]
pub(crate) struct Stamp(PathBuf, u64, i64, i64);

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self(path.to_owned(), file.ino(), file.ctime(), file.ctime_nsec()))
    }
}
