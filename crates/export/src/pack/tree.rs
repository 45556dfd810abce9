//! The files of a pack, before any is written.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use judge_model::links::{Visits, script_for_run_link};
use judge_model::{Data, Error, Explain, Result, SourceFile, Text, ignored_files};
use walkdir::{DirEntry, WalkDir};

use judge_formats::files::boundary::Boundary;
use judge_formats::files::manifest;

const MAX_FILES: usize = 1_000_000;
/// A larger file that is no test is not looked into, and is copied as it is.
const MAX_TEXT_BYTES: u64 = 16 << 20;

/// By path inside the pack.
#[derive(Default)]
pub(super) struct Tree(pub BTreeMap<String, PackFile>);

#[derive(Clone)]
pub(super) struct PackFile {
    pub data: Data,
    pub executable: bool,
}

impl Tree {
    /// The package's own files, with links followed. `out` is where the pack will go.
    pub(super) fn of_package(root: &Path, out: &Path, notes: &mut Vec<String>) -> Result<Self> {
        let boundary = Boundary::of(root)?;
        let root = fs::canonicalize(root).at(root)?;
        let walk = WalkDir::new(&root).follow_links(true).min_depth(1).sort_by_file_name();
        let mut walk = walk.into_iter().filter_entry(|entry| belongs(entry) && entry.path() != out);
        let (mut tree, mut visits) = (Self::default(), Visits::default());
        let name_of = |file: &Path| {
            let path = file.strip_prefix(&root).ok().and_then(Path::to_str).map(str::to_owned);
            path.ok_or("the name is not UTF-8; rename the file").at(file)
        };
        for _ in 0..MAX_FILES {
            let Some(entry) = walk.next() else { return Ok(tree) };
            let path = entry.as_ref().map_or_else(walkdir::Error::path, |entry| Some(entry.path()));
            if let Some((link, script)) = path.zip(path.and_then(script_for_run_link)) {
                let script = PackFile { data: Data::bytes(script), executable: true };
                tree.0.insert(name_of(link)?, script);
                continue;
            }
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let link = error.path().filter(|path| path.is_symlink());
                    let link = link.ok_or_else(|| Error::input(&error))?.display();
                    notes.push(format!("{link}: a broken or circular link; it is left out"));
                    continue;
                }
            };
            let file = entry.path();
            if entry.path_is_symlink()
                && let Err(error) = boundary.check(file)
            {
                notes.push(format!("{error}; it is left out"));
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
            } else if entry.file_type().is_dir() {
                visits.enter(&root, file)?;
            } else if entry.file_type().is_file() {
                let executable = entry.metadata().at(file)?.permissions().mode() & 0o111 != 0;
                let data = Data::File(file.to_owned());
                tree.0.insert(name_of(file)?, PackFile { data, executable });
            }
        }
        Err(Error::at(root, format!("a package may hold at most {MAX_FILES} files")))
    }

    pub(super) fn add(&mut self, path: impl Into<String>, data: Data) {
        self.0.insert(path.into(), PackFile { data, executable: false });
    }

    pub(super) fn add_text(&mut self, path: impl Into<String>, text: &str) {
        self.add(path, Data::bytes(text));
    }

    pub(super) fn add_files(&mut self, folder: &str, files: &[SourceFile]) {
        for SourceFile { path, contents, executable } in files.iter().cloned() {
            let file = PackFile { data: Data::Bytes(contents), executable };
            self.0.insert(format!("{folder}/{path}"), file);
        }
    }

    /// The entries whose paths start so, with the rest of each path.
    pub(super) fn under<'a>(
        &'a self,
        prefix: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a PackFile)> {
        let from_prefix = self.0.range(prefix.to_owned()..);
        from_prefix.map_while(move |(path, entry)| Some((path.strip_prefix(prefix)?, entry)))
    }

    /// The files of tests that repeat an earlier test's, with the path of that earlier file.
    pub(super) fn repeats(&self) -> HashMap<String, String> {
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

impl PackFile {
    /// Writes text clean, and all else as it is. `path` is the entry's place in the pack.
    pub(super) fn write(&self, path: &str, text: Text, to: &mut impl Write) -> Result<()> {
        let is_recoded = matches!(text, Text::SavedIn(_)) && path.starts_with("submissions/");
        let text = match text {
            _ if is_test_data(path) || is_recoded => text,
            Text::Normalized | Text::SavedIn(_) if !is_exact(path) && self.is_text()? => {
                Text::Normalized
            }
            _ => Text::Exact,
        };
        // A newline more in an input could change a verdict.
        if is_test_data(path) && path.ends_with(".in") {
            return text.write_input(&self.data, to).map(drop);
        }
        text.write(&self.data, to).map(drop)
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
    !(is_hidden || ignored_files::is_ignored(&name) || name == manifest::FILE_NAME || is_pack())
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
