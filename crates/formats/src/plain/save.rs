//! Saves a test beside whatever a folder already holds.

use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use judge_model::{Error, Explain, Result, Test, Text};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Saved {
    pub input: String,
    pub answer: String,
}

/// Fails now, not after a long search, if the folder cannot be written.
pub fn prepare_folder(folder: &Path) -> Result<()> {
    if folder.exists() && !folder.is_dir() {
        return Err(Error::at(folder, "not a folder"));
    }
    fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).at(folder).map(drop)
}

/// Writes `NAME.in` and `NAME.ans`, or `NAME-2` and so on where another test has that name.
pub fn save(folder: &Path, name: &str, test: &Test, text: Text) -> Result<Saved> {
    save_files(folder, name, &text.tidy(&test.input)?, Some(&text.tidy(&test.answer)?))
}

/// The same for a test that may have no answer. One that is there already is not saved again.
pub fn save_files(folder: &Path, name: &str, input: &[u8], answer: Option<&[u8]>) -> Result<Saved> {
    let contents = (input, answer);
    let name: String = name
        .chars()
        .map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' })
        .take(60)
        .collect();
    let mut copy = 0;
    loop {
        copy += 1;
        let stem = if copy == 1 { name.clone() } else { format!("{name}-{copy}") };
        let [input, answer, other] =
            ["in", "ans", "out"].map(|extension| folder.join(format!("{stem}.{extension}")));
        let holds = |path: &PathBuf, wanted: &[u8]| {
            path.metadata().is_ok_and(|found| found.is_file() && found.len() == wanted.len() as u64)
                && fs::read(path).is_ok_and(|found| found == wanted)
        };
        let is_free = [&input, &answer, &other].iter().all(|path| path.symlink_metadata().is_err());
        let answer_it = || contents.1.map_or(Ok(true), |bytes| create(&answer, bytes));
        let is_there = holds(&input, contents.0)
            && (contents.1.is_none_or(|bytes| holds(&answer, bytes))
                || !other.exists() && answer_it()?);
        if is_there || is_free && answer_it()? && create(&input, contents.0)? {
            let [input, answer] = [input, answer].map(|path| path.to_string_lossy().into_owned());
            return Ok(Saved { input, answer });
        }
    }
}

/// Whether the file was ours to make. It appears whole or not at all.
fn create(path: &Path, contents: &[u8]) -> Result<bool> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(fs::Permissions::from_mode(0o666));
    let mut draft = builder.tempfile_in(path.parent().unwrap_or(path)).at(path)?;
    draft.write_all(contents).at(path)?;
    match draft.persist_noclobber(path) {
        Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        result => result.map(|_| true).map_err(|refused| refused.error).at(path),
    }
}
