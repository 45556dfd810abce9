//! The files of a pack, before any is written.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::manifest;
use crate::data::Data;
use crate::error::{Error, Explain, Result};
use crate::formats::boundary::Boundary;
use crate::source::SourceFile;

const MAX_FILES: usize = 1_000_000;
/// A larger file that is no test is not looked into, and is copied as it is.
const MAX_TEXT_BYTES: u64 = 16 << 20;

/// By path inside the pack.
#[derive(Default)]
pub(super) struct Tree(pub BTreeMap<String, Entry>);

#[derive(Clone)]
pub(super) struct Entry {
    pub data: Data,
    pub executable: bool,
}

impl Tree {
    /// The package's own files, with links followed. `out` is where the pack will go.
    pub fn of_package(root: &Path, out: &Path, notes: &mut Vec<String>) -> Result<Self> {
        let boundary = Boundary::of(root)?;
        let root = fs::canonicalize(root).at(root)?;
        let walk = WalkDir::new(&root).follow_links(true).min_depth(1).sort_by_file_name();
        let mut walk = walk.into_iter().filter_entry(|entry| belongs(entry) && entry.path() != out);
        let mut tree = Self::default();
        for _ in 0..MAX_FILES {
            match walk.next() {
                None => return Ok(tree),
                Some(Ok(entry)) => {
                    match entry.path_is_symlink().then(|| boundary.check(entry.path())) {
                        Some(Err(error)) => {
                            notes.push(format!("{error}; it is left out"));
                            if entry.file_type().is_dir() {
                                walk.skip_current_dir();
                            }
                        }
                        _ => tree.add_found(&root, &entry)?,
                    }
                }
                Some(Err(error)) => match error.path().filter(|path| path.is_symlink()) {
                    Some(link) => notes.push(format!(
                        "{}: a broken or circular link; it is left out",
                        link.display()
                    )),
                    None => return Err(Error::input(error)),
                },
            }
        }
        Err(Error::at(root, format!("a package may hold at most {MAX_FILES} files")))
    }

    fn add_found(&mut self, root: &Path, entry: &DirEntry) -> Result<()> {
        let file = entry.path();
        if entry.file_type().is_file() {
            let path = file.strip_prefix(root).ok().and_then(Path::to_str);
            let path =
                path.ok_or_else(|| Error::at(file, "the name is not UTF-8; rename the file"))?;
            let executable = entry.metadata().at(file)?.permissions().mode() & 0o111 != 0;
            let data = Data::File(file.to_owned());
            self.0.insert(path.to_owned(), Entry { data, executable });
        }
        Ok(())
    }

    pub fn add(&mut self, path: impl Into<String>, data: Data) {
        let executable = false;
        self.0.insert(path.into(), Entry { data, executable });
    }

    pub fn add_text(&mut self, path: impl Into<String>, text: &str) {
        self.add(path, Data::bytes(text));
    }

    pub fn add_program_file(&mut self, folder: &str, file: &SourceFile) {
        let entry = Entry { data: Data::Bytes(file.contents.clone()), executable: file.executable };
        self.0.insert(format!("{folder}/{}", file.path), entry);
    }

    /// The entries whose paths start so, with the rest of each path.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a Entry)> {
        let from_prefix = self.0.range(prefix.to_owned()..);
        from_prefix.map_while(move |(path, entry)| Some((path.strip_prefix(prefix)?, entry)))
    }

    /// The files of tests that repeat an earlier test's, with the path of that earlier file.
    pub fn repeats(&self) -> HashMap<String, String> {
        let real = |path: &str| match &self.0.get(path)?.data {
            Data::File(file) => fs::canonicalize(file).ok(),
            _ => None,
        };
        let mut first_use = HashMap::<(PathBuf, PathBuf), &str>::new();
        let mut repeats = HashMap::new();
        let inputs = self.0.keys().filter(|path| is_test_data(path));
        for test in inputs.filter_map(|path| path.strip_suffix(".in")) {
            let Some(files) = real(&format!("{test}.in")).zip(real(&format!("{test}.ans"))) else {
                continue;
            };
            let first = *first_use.entry(files).or_insert(test);
            if first != test {
                repeats.extend(
                    ["in", "ans"].map(|end| (format!("{test}.{end}"), format!("{first}.{end}"))),
                );
            }
        }
        repeats
    }
}

impl Entry {
    /// Writes text clean, and all else as it is. `path` is the entry's place in the pack.
    pub fn write(&self, path: &str, to: &mut impl Write) -> Result<()> {
        if is_test_data(path) || (!is_exact(path) && self.is_text()?) {
            return self.data.write_clean(to).map(drop);
        }
        io::copy(&mut self.data.reader()?, to).map(drop).at(self.data.location())
    }

    fn is_text(&self) -> Result<bool> {
        if self.data.size()? > MAX_TEXT_BYTES {
            return Ok(false);
        }
        let bytes = self.data.head(MAX_TEXT_BYTES)?;
        // A PDF may be all ASCII, and still counts its own bytes.
        Ok(str::from_utf8(&bytes)
            .is_ok_and(|text| !text.contains('\0') && !text.starts_with("%PDF")))
    }
}

/// Leaves out hidden files, Python's leftovers, and packs that were written inside the package.
fn belongs(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_pack = || entry.file_type().is_dir() && entry.path().join(manifest::FILE_NAME).exists();
    let is_input_file = entry.path().to_string_lossy().contains(".files/");
    let is_hidden = name.starts_with('.') && name != ".timelimit" && !is_input_file;
    !(is_hidden || name == "__pycache__" || name == manifest::FILE_NAME || is_pack())
}

fn is_test_data(path: &str) -> bool {
    let is_judged = path.starts_with("data/sample/") || path.starts_with("data/secret/");
    is_judged && (path.ends_with(".in") || path.ends_with(".ans")) && !is_exact(path)
}

/// Whether the file's flaws may be its point: it tests a validator, or a solution opens it.
fn is_exact(path: &str) -> bool {
    let Some((folder, rest)) = path.strip_prefix("data/").and_then(|rest| rest.split_once('/'))
    else {
        return false;
    };
    let is_judged = matches!(folder, "sample" | "secret");
    rest.contains(".files/") || !(is_judged || rest.ends_with(".yaml"))
}
