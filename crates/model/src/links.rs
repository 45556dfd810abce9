//! Symlinks in a package or a program: those that multiply folders, and one to a file yet to be built.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::data::Data;
use crate::error::{Error, Explain, Result};
use crate::path::inside;
use crate::text;

const MAX_REVISITS: usize = 1000;

/// Ends a walk that follows links. A few folders that link to each other have billions of paths.
#[derive(Default)]
pub struct Visits {
    seen: HashSet<(u64, u64)>,
    revisits: usize,
}

impl Visits {
    /// Counts a folder of the walk that began at `root`.
    pub fn enter(&mut self, root: &Path, folder: &Path) -> Result<()> {
        let found = fs::metadata(folder).at(folder)?;
        self.revisits += usize::from(!self.seen.insert((found.dev(), found.ino())));
        if self.revisits > MAX_REVISITS {
            let cause =
                format!("its links lead to the same folders more than {MAX_REVISITS} times");
            return Err(Error::at(root, cause));
        }
        Ok(())
    }
}

/// A script to stand for a `run` that links to what the `build` beside it will make.
pub fn script_for_run_link(link: &Path) -> Option<String> {
    if !link.ends_with("run") || !link.with_file_name("build").is_file() {
        return None;
    }
    let target = inside(&fs::read_link(link).ok()?).filter(|target| target != Path::new("run"))?;
    // A binary that an earlier build left may be stale.
    let is_binary = || Data::File(link.to_owned()).head(4).is_ok_and(|head| head == b"\x7fELF");
    let target = text::shell_word(target.to_str()?);
    let script = format!("#!/bin/sh\nexec \"${{0%/*}}\"/{target} \"$@\"\n");
    (!link.exists() || link.is_file() && is_binary()).then_some(script)
}
