//! The results folder: the names of its main files, and how a file is put there.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use judge_model::{Explain, Result};

pub const REPORT: &str = "report.html";
pub(crate) const RESULTS: &str = "results.json";

/// Puts a file in place whole. The draft has a fixed name, so kills leave no pile of them.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    let draft = path.with_file_name(".draft");
    let mut file = BufWriter::new(File::create(&draft).at(path)?);
    write(&mut file).and_then(|()| file.flush()).and_then(|()| fs::rename(&draft, path)).at(path)
}
