//! Unpacks zips into the cache, trusting neither their names nor their headers.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use judge_engine::Store;
use judge_model::{Data, Error, Explain, Key, Result, litter, text};
use serde::{Deserialize, Serialize};
use zip::ZipArchive;
use zip::result::ZipError;

const KIND: &str = "zips";
const MAX_DEPTH: usize = 64;
const MAX_LINK_BYTES: u64 = 4096;
/// As in the kernel.
const MAX_LINK_HOPS: u32 = 40;
const OUTSIDE: &str = "leads outside the zip";

type Archive = ZipArchive<BufReader<File>>;

/// How much a zip may hold once it is unpacked.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ZipLimits {
    pub total_mib: u64,
    pub file_mib: u64,
    pub entries: usize,
}

impl ZipLimits {
    pub const PACKAGE: Self = Self { total_mib: 4096, file_mib: 4096, entries: 250_000 };
}

/// A zip without the entries that could not be unpacked.
pub struct Unpacked {
    /// The zip's top level, named after the zip, with any wrapping folder still in it.
    pub folder: PathBuf,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skipped {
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
pub fn has_zip_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") || extension.eq_ignore_ascii_case("kpp")
}

/// The folder of a zipped package, named after its wrapping folder or else after the zip.
pub fn unpack(store: &Store, zip: &Path) -> Result<PathBuf> {
    let unpacked = unpack_with(store, zip, ZipLimits::PACKAGE, OnBadEntry::Refuse)?;
    Ok(without_wrapping(unpacked.folder))
}

/// Unpacks what it can and lists the rest. Only a zip that is unreadable or
/// too large as a whole is an error.
pub fn unpack_leniently(store: &Store, zip: &Path, limits: ZipLimits) -> Result<Unpacked> {
    unpack_with(store, zip, limits, OnBadEntry::Skip)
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
    store: &Store,
    zip: &Path,
    limits: ZipLimits,
    on_bad: OnBadEntry,
) -> Result<Unpacked> {
    if !fs::metadata(zip).at(zip)?.is_file() {
        return Err(Error::at(zip, "not a regular file"));
    }
    let file = BufReader::new(File::open(zip).at(zip)?);
    let mut archive = ZipArchive::new(file)
        .map_err(|cause| Error::at(zip, format!("not a readable zip ({cause})")))?;
    let mut unpacking = Unpacking { zip, on_bad, skipped: Vec::new() };
    let entries = unpacking.plan(&archive, limits)?;

    let name = Path::new(zip.file_stem().unwrap_or_default());
    let name = name.file_name().unwrap_or("zip".as_ref());
    let mut key = Key::new("zip");
    key.add(store.digest(&Data::File(zip.to_owned()))?).add(name.as_encoded_bytes());
    let key = key.add_value((limits, on_bad == OnBadEntry::Skip)).finish();
    let stored = store.keep(store.get_or_make_now(KIND, key, |draft| {
        let top = draft.join("top").join(name);
        fs::create_dir_all(&top).cannot("write to the cache")?;
        unpacking.extract(&mut archive, &entries, &top)?;
        let list = serde_json::to_vec(&unpacking.skipped).cannot("list a zip")?;
        fs::write(draft.join("skipped.json"), list).cannot("write to the cache")
    })?);
    let list = fs::read(stored.join("skipped.json")).cannot("read the cache")?;
    Ok(Unpacked {
        folder: stored.join("top").join(name),
        skipped: serde_json::from_slice(&list).cannot("read the cache")?,
    })
}

struct Member {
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

struct Unpacking<'a> {
    zip: &'a Path,
    on_bad: OnBadEntry,
    skipped: Vec<Skipped>,
}

impl Unpacking<'_> {
    /// Checks all that the headers say before a byte is unpacked.
    fn plan(&mut self, archive: &Archive, limits: ZipLimits) -> Result<Vec<Member>> {
        if archive.len() > limits.entries {
            let cause = format!("a zip may hold at most {} entries", limits.entries);
            return Err(Error::at(self.zip, cause));
        }
        if archive.has_duplicate_names() {
            let start = archive.central_directory_start();
            for name in contradicting_names(self.zip, start, limits.entries).at(self.zip)? {
                self.reject(&name, "is in the zip twice, with different contents".to_owned())?;
            }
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
            match place(&name, size, header.encrypted(), limits) {
                Ok(path) if path.iter().any(|name| litter::is_litter(&name.to_string_lossy())) => {}
                Ok(path) => entries.push(Member { index, name, path, size, kind }),
                Err(cause) => self.reject(&name, cause)?,
            }
        }
        let total: u128 = entries.iter().map(|entry| u128::from(entry.size)).sum();
        if total > u128::from(limits.total_mib) << 20 {
            let cause = format!("a zip may unpack to at most {} MiB", limits.total_mib);
            return Err(Error::at(self.zip, cause));
        }
        Ok(entries)
    }

    /// Links come last, after every folder, so that nothing is written through one.
    fn extract(&mut self, archive: &mut Archive, entries: &[Member], top: &Path) -> Result<()> {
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

    fn fail(&mut self, entry: &Member, error: &io::Error) -> Result<()> {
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

/// The names that stand for two different files. The library shows only the last of them, so this
/// reads the first headers of the central directory, which is at `start`.
fn contradicting_names(zip: &Path, start: u64, most: usize) -> io::Result<Vec<String>> {
    let mut file = BufReader::new(File::open(zip)?);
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
        names.extend((differs && !name.split('/').any(litter::is_litter)).then_some(name));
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

/// Writes a folder or a file; of a link, only returns the target.
fn write_entry(archive: &mut Archive, entry: &Member, top: &Path) -> io::Result<Option<String>> {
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
