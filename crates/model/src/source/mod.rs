//! A program as its author wrote it: a few files, held in memory.

mod imports;

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::digest::{Digest, Key};
use crate::error::{Error, ErrorKind, Explain, Result};
use crate::links::{Visits, script_for_run_link};
use crate::path::check_paths;
use crate::{code, ignored_files};

const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 2000;
const HEADER_EXTENSIONS: [&str; 8] = ["h", "hh", "hpp", "hxx", "h++", "tpp", "ipp", "inl"];
/// Other code that a contestant's library is kept in, and that `#include "…"` can name.
const INCLUDED_EXTENSIONS: [&str; 8] = ["c", "cc", "cp", "cpp", "cxx", "c++", "inc", "tcc"];

/// A program to be judged. The task adds its own files and rules when it is built.
pub type Submission = Source;

/// The files of a program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// What reports call it: `wolf.cpp`, `accepted/wolf.cpp`.
    pub name: String,
    pub files: Vec<SourceFile>,
    /// An id or alias from the language table; `None` goes by the file names.
    pub language: Option<String>,
    /// The main file or class, where the files leave a doubt.
    pub entry: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceFile {
    /// Relative to the program's folder, without `..`.
    pub path: String,
    #[serde(with = "crate::data::as_base64")]
    pub contents: Arc<[u8]>,
    pub executable: bool,
}

impl SourceFile {
    pub fn new(path: impl Into<String>, contents: impl AsRef<[u8]>) -> Self {
        Self { path: path.into(), contents: contents.as_ref().into(), executable: false }
    }

    /// Reads `file`, to be called `path` inside the program.
    pub fn read(file: &Path, path: impl Into<String>) -> Result<Self> {
        let metadata = fs::metadata(file).at(file)?;
        if !metadata.is_file() {
            return Err(Error::at(file, "not a regular file"));
        }
        if metadata.len() > MAX_BYTES {
            return Err(too_large(file));
        }
        let contents = fs::read(file).at(file)?;
        let executable = metadata.permissions().mode() & 0o111 != 0;
        Ok(Self { path: path.into(), contents: contents.into(), executable })
    }

    /// Whether one's path is the other's, or lies within it.
    #[doc(hidden)]
    pub fn clashes_with(&self, other: &Self) -> bool {
        Path::new(&other.path).starts_with(&self.path)
            || Path::new(&self.path).starts_with(&other.path)
    }

    /// Whether the file on disk is a header or other C or C++ code, and so no test or answer.
    #[doc(hidden)]
    pub fn is_includable_at(file: &Path) -> bool {
        passes_for_header(file) || has_extension(file, &INCLUDED_EXTENSIONS)
    }

    /// Whether every compiler may have a header of this name.
    #[doc(hidden)]
    pub fn may_be_system_header(name: &str) -> bool {
        !name.contains(['.', '/'])
            || ["bits/", "ext/", "sys/"].iter().any(|folder| name.starts_with(folder))
            || Path::new("/usr/include").join(name).exists()
    }

    /// The extension without its dot, as written.
    pub fn extension(&self) -> &str {
        Path::new(&self.path).extension().and_then(|text| text.to_str()).unwrap_or("")
    }
}

impl Source {
    pub fn new(name: impl Into<String>, files: Vec<SourceFile>) -> Self {
        Self { name: name.into(), files, language: None, entry: None }
    }

    /// A program of one file, whose name tells its language.
    pub fn file(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self::new(name, vec![SourceFile::new(name, contents)])
    }

    /// Reads a folder (without its hidden files), or one file with the headers and modules
    /// that it includes or imports from its own folder or below. Symlinks are followed.
    pub fn read(path: &Path) -> Result<Self> {
        let mut source = Self::read_with(path, SourceFile::is_includable_at)?;
        if !path.is_dir() {
            let top = path.parent().unwrap_or(Path::new("."));
            source.add_imports(top).map_err(|error| error.blame(ErrorKind::BadSubmission))?;
        }
        Ok(source)
    }

    /// For a package's programs, whose neighbours are other programs: a `random.py` among them
    /// must not hide the library's. Headers still come along.
    #[doc(hidden)]
    pub fn read_without_imports(path: &Path) -> Result<Self> {
        Self::read_with(path, passes_for_header)
    }

    fn read_with(path: &Path, can_include: fn(&Path) -> bool) -> Result<Self> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        let files = if path.is_dir() {
            read_folder(path)
        } else {
            read_with_includes(path, &name, can_include)
        };
        Ok(Self::new(name, files.map_err(|error| error.blame(ErrorKind::BadSubmission))?))
    }

    fn add_imports(&mut self, top: &Path) -> Result<()> {
        let main = self.files[0].clone();
        // An included source may have a `main` of its own, to test it with.
        let is_source =
            |file: &SourceFile| has_extension(Path::new(&file.path), &INCLUDED_EXTENSIONS);
        if self.files[1..].iter().any(is_source) {
            self.entry = Some(main.path.clone());
        }
        let mut known: HashSet<String> = self.files.iter().map(|file| file.path.clone()).collect();
        let mut unsearched = vec![main.clone()];
        while let Some(file) = unsearched.pop() {
            for path in imports::imported_by(&file, &main, top) {
                if known.insert(path.clone()) {
                    let module = SourceFile::read(&top.join(&path), path)?;
                    self.files.push(module.clone());
                    unsearched.push(module);
                    check_size(top, &self.files)?;
                    self.entry = Some(main.path.clone());
                }
            }
        }
        Ok(())
    }

    /// Refuses a program that is too large, or whose files would not lie side by side in one folder.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        check_size(Path::new(&self.name), &self.files)?;
        check_paths(&self.name, self.files.iter().map(|file| &*file.path))
    }

    /// Adds the file, in place of any with the same path.
    pub fn overwrite(&mut self, file: SourceFile) {
        match self.files.iter_mut().find(|old| old.path == file.path) {
            Some(old) => *old = file,
            None => self.files.push(file),
        }
    }

    /// Covers everything but the name.
    #[doc(hidden)]
    pub fn digest(&self) -> Digest {
        let mut key = Key::new("source");
        key.add_value((&self.language, &self.entry));
        for file in &self.files {
            key.add(&file.path).add(&file.contents).add([u8::from(file.executable)]);
        }
        key.finish()
    }
}

/// Only code travels with a source, so an `#include` never brings in an answer file.
fn read_with_includes(
    main: &Path,
    name: &str,
    can_include: fn(&Path) -> bool,
) -> Result<Vec<SourceFile>> {
    let folder = main.parent().unwrap_or(Path::new("."));
    let (mut files, mut next) = (vec![SourceFile::read(main, name)?], 0);
    while let Some(file) = files.get(next).cloned() {
        next += 1;
        let includes = code::includes(&file.contents).into_iter();
        // A file that happens to lie beside a source must not hide `<math.h>` or `<queue>`.
        let includes =
            includes.filter(|it| it.is_quoted || !SourceFile::may_be_system_header(&it.name));
        for path in includes.flat_map(|it| it.places(&file.path)) {
            let real = fs::canonicalize(folder.join(&path));
            let known = files.iter().any(|file| file.path == path);
            if !known && real.is_ok_and(|real| real.is_file() && can_include(&real)) {
                files.push(SourceFile::read(&folder.join(&path), path)?);
            }
        }
        check_size(folder, &files)?;
    }
    Ok(files)
}

/// A library's header may have no extension, and so may a test, which has no directive in it.
fn passes_for_header(file: &Path) -> bool {
    let has_directive = |head: Vec<u8>| {
        let signs = ["#include", "#pragma once", "#ifndef", "#define"];
        signs.iter().any(|sign| memchr::memmem::find(&head, sign.as_bytes()).is_some())
    };
    let head = || Data::File(file.to_owned()).head(1 << 16);
    is_header(file)
        || file.extension().is_none()
            && head().is_ok_and(|it| !it.contains(&0) && has_directive(it))
}

fn read_folder(folder: &Path) -> Result<Vec<SourceFile>> {
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !ignored_files::is_hidden_or_ignored(&entry.file_name().to_string_lossy())
    };
    let run = folder.join("run");
    let script = script_for_run_link(&run);
    let (mut files, mut visits) = (Vec::new(), Visits::default());
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(visible) {
        let path = entry.as_ref().map_or_else(walkdir::Error::path, |entry| Some(entry.path()));
        if let Some(script) = script.as_ref().filter(|_| path == Some(&run)) {
            files.push(SourceFile { executable: true, ..SourceFile::new("run", script) });
            continue;
        }
        let entry = entry.at(folder)?;
        if entry.file_type().is_dir() {
            visits.enter(folder, entry.path())?;
        } else if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(folder).at(folder)?;
            files.push(SourceFile::read(entry.path(), relative.to_string_lossy())?);
            check_size(folder, &files)?;
        }
    }
    Ok(files)
}

fn check_size(path: &Path, files: &[SourceFile]) -> Result<()> {
    let bytes: u64 = files.iter().map(|file| file.contents.len() as u64).sum();
    if files.len() > MAX_FILES || bytes > MAX_BYTES {
        return Err(too_large(path));
    }
    Ok(())
}

fn too_large(path: &Path) -> Error {
    Error::at(
        path,
        format!("a program may have at most {MAX_FILES} files and {} MiB", MAX_BYTES >> 20),
    )
}

pub fn is_header(path: &Path) -> bool {
    has_extension(path, &HEADER_EXTENSIONS)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
