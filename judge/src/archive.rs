//! Unpacks zips into the cache, trusting neither their names nor their headers.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use zip::ZipArchive;
use zip::result::ZipError;

use crate::data::Data;
use crate::digest::Key;
use crate::engine::Engine;
use crate::error::{Error, Explain, Result};
use crate::{source, text};

const KIND: &str = "zips";
const MAX_DEPTH: usize = 64;
const MAX_LINK_BYTES: u64 = 4096;
/// As in the kernel.
const MAX_LINK_HOPS: u32 = 40;
const OUTSIDE: &str = "leads outside the zip";

type Archive = ZipArchive<BufReader<File>>;

/// How much a zip may hold once it is unpacked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub total_mib: u64,
    pub file_mib: u64,
    pub entries: usize,
}

impl Allowance {
    pub const PACKAGE: Self = Self { total_mib: 4096, file_mib: 4096, entries: 250_000 };
}

/// A zip without the entries that could not be unpacked.
pub(crate) struct Unpacked {
    /// The zip's top level, named after the zip, with any wrapping folder still in it.
    pub folder: PathBuf,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Skipped {
    /// As the zip spells it, so not yet safe to print.
    pub name: String,
    /// Completes "the entry …".
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum OnBadEntry {
    Refuse,
    Skip,
}

/// The ICPC format also calls its zips `.kpp`.
pub(crate) fn has_zip_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") || extension.eq_ignore_ascii_case("kpp")
}

/// The folder of a zipped package, named after its wrapping folder or else after the zip.
pub(crate) fn unpack(engine: &Engine, zip: &Path) -> Result<PathBuf> {
    let unpacked = unpack_with(engine, zip, Allowance::PACKAGE, OnBadEntry::Refuse)?;
    Ok(without_wrapping(unpacked.folder))
}

/// Unpacks what it can and lists the rest. Only a zip that is unreadable or
/// too large as a whole is an error.
pub(crate) fn unpack_leniently(engine: &Engine, zip: &Path, room: Allowance) -> Result<Unpacked> {
    unpack_with(engine, zip, room, OnBadEntry::Skip)
}

/// Descends for as long as a folder holds one visible entry, which is a folder.
fn without_wrapping(mut folder: PathBuf) -> PathBuf {
    loop {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut visible =
            entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        match (visible.next(), visible.next()) {
            (Some(only), None) if only.file_type().is_ok_and(|kind| kind.is_dir()) => {
                folder = only.path();
            }
            _ => return folder,
        }
    }
}

fn unpack_with(
    engine: &Engine,
    zip: &Path,
    room: Allowance,
    on_bad: OnBadEntry,
) -> Result<Unpacked> {
    if !fs::metadata(zip).at(zip)?.is_file() {
        return Err(Error::at(zip, "not a regular file"));
    }
    let file = BufReader::new(File::open(zip).at(zip)?);
    let mut archive = ZipArchive::new(file)
        .map_err(|cause| Error::at(zip, format!("not a readable zip ({cause})")))?;
    let mut job = Job { zip, on_bad, skipped: Vec::new() };
    let entries = job.plan(&archive, room)?;

    let name = Path::new(zip.file_stem().unwrap_or_default());
    let name = name.file_name().unwrap_or("zip".as_ref());
    let cache = engine.cache();
    let key = Key::new("zip 1")
        .add(engine.digest(&Data::File(zip.to_owned()))?)
        .add_debug((name, room, on_bad))
        .finish();
    let stored = match cache.get(KIND, key) {
        Some(stored) => stored,
        None => {
            let draft = cache.draft()?;
            let top = draft.path().join("top").join(name);
            fs::create_dir_all(&top).cannot("write to the cache")?;
            job.extract(&mut archive, &entries, &top)?;
            let list = serde_json::to_vec(&job.skipped).cannot("list a zip")?;
            fs::write(draft.path().join("skipped.json"), list).cannot("write to the cache")?;
            cache.publish(draft, KIND, key)?
        }
    };
    let list = fs::read(stored.join("skipped.json")).cannot("read the cache")?;
    Ok(Unpacked {
        folder: stored.join("top").join(name),
        skipped: serde_json::from_slice(&list).cannot("read the cache")?,
    })
}

struct Entry {
    index: usize,
    name: String,
    path: PathBuf,
    size: u64,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Folder,
    File { executable: bool },
    Link,
}

struct Job<'a> {
    zip: &'a Path,
    on_bad: OnBadEntry,
    skipped: Vec<Skipped>,
}

impl Job<'_> {
    /// Checks all that the headers say before a byte is unpacked.
    fn plan(&mut self, archive: &Archive, room: Allowance) -> Result<Vec<Entry>> {
        if archive.len() > room.entries {
            let cause = format!("a zip may hold at most {} entries", room.entries);
            return Err(Error::at(self.zip, cause));
        }
        let mut entries = Vec::new();
        for index in 0..archive.len() {
            let header = archive.by_index_data(index).at(self.zip)?;
            // macOS writes UTF-8 without saying so, and some Windows tools write backslashes.
            let name = match str::from_utf8(header.name_raw()) {
                Ok(name) => name.replace('\\', "/"),
                Err(_) => header.name().at(self.zip)?.replace('\\', "/"),
            };
            let kind = match header.unix_mode().unwrap_or(0) {
                _ if name.ends_with('/') || header.is_dir() => Kind::Folder,
                _ if header.is_symlink() => Kind::Link,
                mode => Kind::File { executable: mode & 0o111 != 0 },
            };
            let size = header.size();
            match place(&name, size, header.encrypted(), room) {
                Ok(path) if is_litter(&path) => {}
                Ok(path) => entries.push(Entry { index, name, path, size, kind }),
                Err(cause) => self.reject(&name, cause)?,
            }
        }
        let total: u128 = entries.iter().map(|entry| u128::from(entry.size)).sum();
        if total > u128::from(room.total_mib) << 20 {
            let cause = format!("a zip may unpack to at most {} MiB", room.total_mib);
            return Err(Error::at(self.zip, cause));
        }
        Ok(entries)
    }

    /// Links come last, after every folder, so that nothing is written through one.
    fn extract(&mut self, archive: &mut Archive, entries: &[Entry], top: &Path) -> Result<()> {
        let mut links = Vec::new();
        for entry in entries {
            match write_entry(archive, entry, top) {
                Ok(target) => links.extend(target.map(|target| (entry, target))),
                Err(error) => self.fail(entry, &error)?,
            }
        }
        let mut made = Vec::new();
        for (entry, target) in links {
            match symlink(target, top.join(&entry.path)) {
                Ok(()) => made.push(entry),
                Err(error) => self.fail(entry, &error)?,
            }
        }
        made.retain(|entry| resolve(top, PathBuf::new(), &entry.path, &mut 0).is_none());
        for entry in made {
            fs::remove_file(top.join(&entry.path)).cannot("write to the cache")?;
            self.reject(&entry.name, format!("is a link that {OUTSIDE}, or in a circle"))?;
        }
        Ok(())
    }

    fn fail(&mut self, entry: &Entry, error: &io::Error) -> Result<()> {
        use io::ErrorKind::*;
        let cause = match error.kind() {
            StorageFull | QuotaExceeded => return Err(error).cannot("write to the cache"),
            AlreadyExists | NotADirectory | IsADirectory => "clashes with another entry".to_owned(),
            InvalidFilename => "has too long a name".to_owned(),
            Unsupported => "is packed by another method than store or deflate".to_owned(),
            _ => format!("is damaged ({error})"),
        };
        self.reject(&entry.name, cause)
    }

    fn reject(&mut self, name: &str, cause: String) -> Result<()> {
        if self.on_bad == OnBadEntry::Refuse {
            let name = text::one_line(name, 120);
            return Err(Error::at(self.zip, format!("the entry {name} {cause}")));
        }
        let name = name.to_owned();
        self.skipped.push(Skipped { name, cause });
        Ok(())
    }
}

/// Where an entry goes, or why it may not.
fn place(name: &str, size: u64, encrypted: bool, room: Allowance) -> Result<PathBuf, String> {
    let has_drive = name.get(1..3) == Some(":/");
    let path = source::inside(Path::new(if name == "/" { "" } else { name }));
    match path.filter(|_| !has_drive) {
        None => Err(OUTSIDE.to_owned()),
        Some(path) if path.components().count() > MAX_DEPTH => {
            Err(format!("lies more than {MAX_DEPTH} folders deep"))
        }
        Some(_) if encrypted => Err("needs a password".to_owned()),
        Some(_) if size > room.file_mib << 20 => {
            Err(format!("unpacks to more than {} MiB", room.file_mib))
        }
        Some(path) => Ok(path),
    }
}

/// What Finder and Explorer add to a zip unasked.
fn is_litter(path: &Path) -> bool {
    path.iter().any(|name| {
        matches!(name.to_str(), Some("__MACOSX" | ".DS_Store" | "Thumbs.db"))
            || name.as_encoded_bytes().starts_with(b"._")
    })
}

/// Writes a folder or a file; of a link, only returns the target.
fn write_entry(archive: &mut Archive, entry: &Entry, top: &Path) -> io::Result<Option<String>> {
    let path = top.join(&entry.path);
    if entry.kind == Kind::Folder {
        return fs::create_dir_all(path).map(|()| None);
    }
    fs::create_dir_all(path.parent().unwrap_or(top))?;
    let contents = archive.by_index(entry.index).map_err(|error| match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            io::ErrorKind::Unsupported.into()
        }
        other => io::Error::from(other),
    })?;
    let Kind::File { executable } = entry.kind else {
        return io::read_to_string(contents.take(MAX_LINK_BYTES)).map(Some);
    };
    let mut file = File::options()
        .write(true)
        .create_new(true)
        .mode(if executable { 0o755 } else { 0o644 })
        .open(&path)?;
    // One byte past the declared size is enough to catch a header that lies.
    let copied = io::copy(&mut contents.take(entry.size + 1), &mut file);
    if !copied.as_ref().is_ok_and(|&size| size == entry.size) {
        fs::remove_file(&path)?;
        copied?;
        return Err(io::Error::other("its size is not what its header says"));
    }
    Ok(None)
}

/// Follows `path` from the folder `at` as the kernel would, unless any step
/// leaves `top`. Unlike `canonicalize`, it also judges a link to nothing.
fn resolve(top: &Path, mut at: PathBuf, path: &Path, hops: &mut u32) -> Option<PathBuf> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if at.pop() => {}
            Component::Normal(name) => match fs::read_link(top.join(&at).join(name)) {
                Ok(_) if *hops == MAX_LINK_HOPS => return None,
                Ok(target) => {
                    *hops += 1;
                    at = resolve(top, at, &target, hops)?;
                }
                Err(error) if error.kind() == io::ErrorKind::InvalidFilename => return None,
                Err(_) => at.push(name),
            },
            _ => return None,
        }
    }
    Some(at)
}
