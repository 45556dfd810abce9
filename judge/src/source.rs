//! A program as its author wrote it: a few files, held in memory.

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::digest::{Digest, Key};
use crate::error::{Error, Explain, Result};

const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 2000;
const HEADER_EXTENSIONS: [&str; 6] = ["h", "hh", "hpp", "hxx", "h++", "tpp"];

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// What reports call it: `wolf.cpp`, `accepted/wolf.cpp`.
    pub name: String,
    pub files: Vec<SourceFile>,
    /// An id or alias from the language table; `None` goes by the file names.
    pub language: Option<String>,
    /// The main file or class, where the files leave a doubt.
    pub entry: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    /// Relative to the program's folder, without `..`.
    pub path: String,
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
        let mut contents = Vec::new();
        fs::File::open(file).and_then(|mut open| open.read_to_end(&mut contents)).at(file)?;
        let executable = metadata.permissions().mode() & 0o111 != 0;
        Ok(Self { path: path.into(), contents: contents.into(), executable })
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

    /// Reads a folder (without its hidden files), or one file with the headers
    /// that it includes from its own folder or below. Symlinks are followed.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        if fs::metadata(path).at(path)?.is_dir() {
            return Ok(Self::new(name, read_folder(path)?));
        }
        let mut source = Self::new(&name, vec![SourceFile::read(path, &name)?]);
        source.add_local_headers(path.parent().unwrap_or(Path::new(".")))?;
        Ok(source)
    }

    /// Adds the file, in place of any with the same path.
    pub fn overwrite(&mut self, file: SourceFile) {
        match self.files.iter_mut().find(|old| old.path == file.path) {
            Some(old) => *old = file,
            None => self.files.push(file),
        }
    }

    /// Covers everything but the name.
    pub fn digest(&self) -> Digest {
        let mut key = Key::new("source");
        key.add_debug((&self.language, &self.entry));
        for file in &self.files {
            key.add(&file.path).add(&file.contents).add([u8::from(file.executable)]);
        }
        key.finish()
    }

    /// Only headers travel with a source, so an `#include` never brings in an answer file.
    fn add_local_headers(&mut self, folder: &Path) -> Result<()> {
        let mut next = 0;
        while let Some(file) = self.files.get(next).cloned() {
            next += 1;
            let beside = Path::new(&file.path).parent().unwrap_or(Path::new(""));
            for included in quoted_includes(&file.contents) {
                let Some(relative) = inside(&beside.join(included)) else {
                    continue;
                };
                let path = relative.to_string_lossy();
                let real = fs::canonicalize(folder.join(&relative));
                let known = self.files.iter().any(|file| file.path == path);
                if !known && real.is_ok_and(|real| real.is_file() && is_header(&real)) {
                    self.files.push(SourceFile::read(&folder.join(&relative), path)?);
                }
            }
            check_size(folder, &self.files)?;
        }
        Ok(())
    }
}

fn read_folder(folder: &Path) -> Result<Vec<SourceFile>> {
    let visible = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || name == "__pycache__" || name == "__MACOSX")
    };
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(visible) {
        let entry = entry.at(folder)?;
        if entry.file_type().is_file() {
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

pub(crate) fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|found| {
        HEADER_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known))
    })
}

fn quoted_includes(contents: &[u8]) -> impl Iterator<Item = &str> {
    let text = contents.strip_prefix(crate::data::BOM).unwrap_or(contents);
    text.split(|&byte| byte == b'\n').filter_map(|line| {
        let directive = line.trim_ascii_start().strip_prefix(b"#")?.trim_ascii_start();
        let quoted = directive.strip_prefix(b"include")?.trim_ascii_start().strip_prefix(b"\"")?;
        str::from_utf8(&quoted[..memchr::memchr(b'"', quoted)?]).ok()
    })
}

/// The path without `.` and `..`, unless it is absolute or climbs out.
pub(crate) fn inside(path: &Path) -> Option<PathBuf> {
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
