//! Unpacks a zip into the cache.

use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use judge_model::{Data, Error, Explain, Key, Result, ignored_files};
use zip::ZipArchive;

use super::members::{self, Kind, Listing, Member, OUTSIDE};
use super::{Skipped, ZipLimits};
use crate::Store;

const KIND: &str = "zips";
const MAX_LINK_BYTES: u64 = 4096;
/// As in the kernel.
const MAX_LINK_HOPS: u32 = 40;

type Archive = ZipArchive<BufReader<File>>;

/// A zip without the entries that could not be unpacked.
pub struct Unpacked {
    /// The zip's top level, named after the zip, with any wrapping folder still in it.
    pub folder: PathBuf,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum OnBadEntry {
    Refuse,
    Skip,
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
    let open = || File::open(zip).map(BufReader::new);
    let Listing { mut archive, members: entries, skipped } =
        members::list(open, limits, ignored_files::is_ignored).at(zip)?;
    let mut unpacking = Unpacking { zip, on_bad, skipped: Vec::new() };
    for entry in skipped {
        unpacking.reject(entry)?;
    }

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

struct Unpacking<'a> {
    zip: &'a Path,
    on_bad: OnBadEntry,
    skipped: Vec<Skipped>,
}

impl Unpacking<'_> {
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
            self.reject(entry.skipped(format!("is a link that {OUTSIDE}, or is circular")))?;
        }
        Ok(())
    }

    fn fail(&mut self, entry: &Member, error: &io::Error) -> Result<()> {
        if matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) {
            return Err(error).cannot("write to the cache");
        }
        self.reject(entry.failed(error))
    }

    fn reject(&mut self, entry: Skipped) -> Result<()> {
        if self.on_bad == OnBadEntry::Refuse {
            return Err(Error::at(self.zip, entry.refusal()));
        }
        self.skipped.push(entry);
        Ok(())
    }
}

/// Writes a folder or a file; of a link, only returns the target.
fn write_entry(archive: &mut Archive, entry: &Member, top: &Path) -> io::Result<Option<String>> {
    let path = top.join(&entry.path);
    if entry.kind == Kind::Folder {
        return fs::create_dir_all(path).map(|()| None);
    }
    fs::create_dir_all(path.parent().unwrap_or(top))?;
    let Kind::File { executable } = entry.kind else {
        return io::read_to_string(entry.open(archive)?.take(MAX_LINK_BYTES)).map(Some);
    };
    let mut file = File::options()
        .write(true)
        .create_new(true)
        .mode(if executable { 0o755 } else { 0o644 })
        .open(&path)?;
    if let Err(error) = entry.copy(archive, &mut file) {
        fs::remove_file(&path)?;
        return Err(error);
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
