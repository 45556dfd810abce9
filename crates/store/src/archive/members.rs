//! A zip's entries, each checked against the limits before a byte of it is unpacked.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use zip::ZipArchive;
use zip::result::ZipError;

use super::{Skipped, ZipLimits};

const MAX_DEPTH: usize = 64;
pub(super) const OUTSIDE: &str = "leads outside the zip";

pub(super) struct Member {
    index: usize,
    pub name: String,
    pub path: PathBuf,
    size: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Folder,
    File { executable: bool },
    Link,
}

pub(super) struct Listing<R> {
    pub archive: ZipArchive<R>,
    pub members: Vec<Member>,
    /// The entries that may not be unpacked.
    pub skipped: Vec<Skipped>,
}

/// Passes over the entries that have an ignored name in their path. An error is the cause.
pub(super) fn list<R: Read + Seek>(
    open: impl Fn() -> io::Result<R>,
    limits: ZipLimits,
    is_ignored: fn(&str) -> bool,
) -> Result<Listing<R>, String> {
    let unreadable = |cause: ZipError| format!("not a readable zip ({cause})");
    let archive =
        ZipArchive::new(open().map_err(|cause| cause.to_string())?).map_err(unreadable)?;
    if archive.len() > limits.entries {
        return Err(format!("a zip may hold at most {} entries", limits.entries));
    }
    let (mut members, mut skipped) = (Vec::new(), Vec::new());
    if archive.has_duplicate_names() {
        let start = archive.central_directory_start();
        let names = open().and_then(|zip| contradicting_names(zip, start, limits.entries));
        for name in names.map_err(|cause| cause.to_string())? {
            if !name.split('/').any(is_ignored) {
                let cause = "is in the zip twice, with different contents".to_owned();
                skipped.push(Skipped { name, cause });
            }
        }
    }
    for index in 0..archive.len() {
        let header = archive.by_index_data(index).map_err(unreadable)?;
        // macOS writes UTF-8 without saying so, and some Windows tools write backslashes.
        let name = match str::from_utf8(header.name_raw()) {
            Ok(name) => name.replace('\\', "/"),
            Err(_) => header.name().map_err(unreadable)?.replace('\\', "/"),
        };
        let kind = match header.unix_mode().unwrap_or(0) {
            _ if name.ends_with('/') || header.is_dir() => Kind::Folder,
            _ if header.is_symlink() => Kind::Link,
            mode => Kind::File { executable: mode & 0o111 != 0 },
        };
        let size = header.size();
        match place(&name, size, header.encrypted(), limits) {
            Ok(path) if path.iter().any(|name| is_ignored(&name.to_string_lossy())) => {}
            Ok(path) => members.push(Member { index, name, path, size, kind }),
            Err(cause) => skipped.push(Skipped { name, cause }),
        }
    }
    let total: u128 = members.iter().map(|member| u128::from(member.size)).sum();
    if total > u128::from(limits.total_mib) << 20 {
        return Err(format!("a zip may unpack to at most {} MiB", limits.total_mib));
    }
    Ok(Listing { archive, members, skipped })
}

impl Member {
    pub(super) fn copy(
        &self,
        archive: &mut ZipArchive<impl Read + Seek>,
        to: &mut impl Write,
    ) -> io::Result<()> {
        // One byte past the declared size is enough to catch a header that lies.
        if io::copy(&mut self.open(archive)?.take(self.size + 1), to)? != self.size {
            return Err(io::Error::other("its size is not what its header says"));
        }
        Ok(())
    }

    pub(super) fn open<'a, R: Read + Seek>(
        &self,
        archive: &'a mut ZipArchive<R>,
    ) -> io::Result<impl Read + use<'a, R>> {
        archive.by_index(self.index).map_err(|error| match error {
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                io::ErrorKind::Unsupported.into()
            }
            other => io::Error::from(other),
        })
    }

    pub(super) fn skipped(&self, cause: impl Into<String>) -> Skipped {
        Skipped { name: self.name.clone(), cause: cause.into() }
    }

    /// Says why it could not be unpacked.
    pub(super) fn failed(&self, error: &io::Error) -> Skipped {
        use io::ErrorKind::*;
        match error.kind() {
            AlreadyExists | NotADirectory | IsADirectory => {
                self.skipped("clashes with another entry")
            }
            InvalidFilename => self.skipped("has too long a name"),
            Unsupported => self.skipped("uses a compression method other than store or deflate"),
            _ => self.skipped(format!("is damaged ({error})")),
        }
    }
}

/// The names that stand for two different files. The library shows only the last of them, so this
/// reads the first headers of the central directory, which is at `start`.
fn contradicting_names(
    mut file: impl Read + Seek,
    start: u64,
    most: usize,
) -> io::Result<Vec<String>> {
    file.seek(SeekFrom::Start(start))?;
    let (mut checksums, mut names, mut header) = (HashMap::new(), Vec::new(), [0; 46]);
    for _ in 0..2 * most {
        if file.read_exact(&mut header).is_err() || !header.starts_with(b"PK\x01\x02") {
            return Ok(names);
        }
        let length = |at: usize| u16::from_le_bytes([header[at], header[at + 1]]);
        let mut name = vec![0; length(28).into()];
        file.read_exact(&mut name)?;
        file.seek_relative(i64::from(length(30)) + i64::from(length(32)))?;
        let (name, crc) = (String::from_utf8_lossy(&name).into_owned(), (length(16), length(18)));
        let differs = checksums.insert(name.clone(), crc).is_some_and(|earlier| earlier != crc);
        if differs {
            names.push(name);
        }
    }
    Err(io::Error::other(format!("a zip may hold at most {most} entries")))
}

/// Where an entry goes, or why it may not.
fn place(name: &str, size: u64, encrypted: bool, limits: ZipLimits) -> Result<PathBuf, String> {
    let has_drive = name.get(1..3) == Some(":/");
    let path = judge_model::inside(Path::new(if name == "/" { "" } else { name }));
    match path.filter(|_| !has_drive) {
        None => Err(OUTSIDE.to_owned()),
        Some(path) if path.components().count() > MAX_DEPTH => {
            Err(format!("lies more than {MAX_DEPTH} folders deep"))
        }
        Some(_) if encrypted => Err("needs a password".to_owned()),
        Some(_) if size > limits.file_mib << 20 => {
            Err(format!("unpacks to more than {} MiB", limits.file_mib))
        }
        Some(path) => Ok(path),
    }
}
