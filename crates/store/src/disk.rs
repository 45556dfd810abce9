//! The store's folder: entries are renamed into place when whole, and evicted when unused.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use judge_model::{Digest, Error, Explain, Result, lock};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::pins::Pins;
use super::seal::{self, FILES};

/// Names the layout, and keeps eviction away from anything else in the folder.
const LAYOUT: &str = "judge-cache-2";
const DRAFTS: &str = "drafts";
const PINS: &str = "pins";
/// A file with a byte for each unit that any process has written since the last eviction,
/// so that most writes need not measure the whole store.
const TALLY: &str = "tally";
const WRITE: &str = "write to the cache";
/// A maker that takes longer may be a stopped process, so those who wait make their own.
const PATIENCE: Duration = Duration::from_secs(120);
const TALLY_UNIT: u64 = 4096;

pub(super) struct Disk {
    pub root: PathBuf,
    pub max_bytes: u64,
    /// The last eviction had to spare too much that was in use.
    is_overfull: AtomicBool,
    pins: Mutex<Pins>,
    pub temporary: Option<TempDir>,
}

/// An entry, which no process evicts while this lives.
pub struct Stored {
    disk: Arc<Disk>,
    path: PathBuf,
    slot: u64,
}

pub(super) enum Claim {
    Made(Stored),
    Ours(Draft),
    Busy,
}

/// The folder in which an entry is being made. Its lock is the claim to make it.
pub(super) struct Draft {
    path: PathBuf,
    entry: Option<Stored>,
    _lock: File,
}

impl Disk {
    pub(super) fn open(folder: Option<&Path>, max_bytes: u64) -> Result<Self> {
        if let Some(folder) = folder {
            return Self::open_at(folder, max_bytes, None).at(folder);
        }
        let temporary = TempDir::with_prefix("judge-").cannot("make a temporary folder")?;
        let folder = temporary.path().to_owned();
        Self::open_at(&folder, max_bytes, Some(temporary)).cannot("make a temporary cache")
    }

    fn open_at(folder: &Path, max_bytes: u64, temporary: Option<TempDir>) -> io::Result<Self> {
        make_folders(&folder.join(LAYOUT))?;
        let root = fs::canonicalize(folder.join(LAYOUT))?;
        Ok(Self {
            pins: Pins::open(&root.join(PINS))?.into(),
            is_overfull: false.into(),
            root,
            max_bytes,
            temporary,
        })
    }

    /// Makes the store's folders again, if they were deleted while it was open.
    pub(super) fn restore(&self) -> Result<()> {
        let mut pins = lock(&self.pins);
        if !pins.is_listed() || !self.root.join(DRAFTS).exists() {
            make_folders(&self.root).and_then(|()| pins.relist()).cannot(WRITE)?;
        }
        Ok(())
    }

    /// Fails if the file lies in an entry, and is no longer what was made.
    pub(super) fn check(&self, file: &Path) -> Result<()> {
        let Ok(within) = file.strip_prefix(&self.root) else { return Ok(()) };
        let entry = self.root.join(PathBuf::from_iter(within.components().take(2)));
        if seal::is_file_whole(&entry, file) { Ok(()) } else { Err(damaged(file)) }
    }

    pub(super) fn claim(
        self: &Arc<Self>,
        kind: &str,
        key: Digest,
        asked: Instant,
    ) -> Result<Claim> {
        self.restore()?;
        let slot = lock(&self.pins).pin(key).cannot(WRITE)?;
        let place = self.path(kind, key);
        let entry = Stored { disk: self.clone(), path: place.join(FILES), slot };
        if open_for_use(&place).is_some() && seal::is_whole(&place) {
            return Ok(Claim::Made(entry));
        }
        let round = asked.elapsed().as_secs() / PATIENCE.as_secs();
        let path = self.root.join(DRAFTS).join(format!("{kind}-{key}-{round}"));
        let is_new = match fs::DirBuilder::new().create(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => false,
            made => made.map(|()| true).cannot(WRITE)?,
        };
        // Its maker may have moved or removed it between any two of these steps.
        let identity = |of: io::Result<fs::Metadata>| of.ok().map(|metadata| metadata.ino());
        let is_ours = |folder: &File| {
            folder.try_lock().is_ok() && identity(folder.metadata()) == identity(path.metadata())
        };
        let folder = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.cannot(WRITE)?).filter(is_ours),
        };
        let Some(folder) = folder else { return Ok(Claim::Busy) };
        let draft = Draft { path, entry: Some(entry), _lock: folder };
        // One that a killed maker left is dropped, and claimed afresh.
        if !is_new || seal::is_whole(&place) || draft.files().exists() {
            return Ok(Claim::Busy);
        }
        fs::create_dir(draft.files()).cannot(WRITE)?;
        Ok(Claim::Ours(draft))
    }

    /// A stored value; one that is missing or damaged is `None`.
    pub(super) fn read<T: DeserializeOwned>(&self, kind: &str, key: Digest) -> Option<T> {
        self.restore().ok()?;
        serde_json::from_str(&io::read_to_string(open_for_use(&self.path(kind, key))?).ok()?).ok()
    }

    /// Stores a value in place of any before it. Failing only costs time later.
    pub(super) fn write(&self, kind: &str, key: Digest, value: &impl Serialize) {
        let store = || -> io::Result<()> {
            let mut draft = tempfile::NamedTempFile::new_in(self.root.join(DRAFTS))?;
            draft.as_file().lock()?;
            draft.write_all(&serde_json::to_vec(value)?)?;
            self.put(draft.path(), &self.path(kind, key)).map(|()| draft.disable_cleanup(true))
        };
        let _ = store();
    }

    fn path(&self, kind: &str, key: Digest) -> PathBuf {
        self.root.join(kind).join(key.to_string())
    }

    fn put(&self, draft: &Path, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::rename(draft, path)?;
        let mut tally = File::options().create(true).append(true).open(self.root.join(TALLY))?;
        let _ = tally.write_all(&vec![0; usage(path).div_ceil(TALLY_UNIT) as usize]);
        if tally.metadata()?.len() * TALLY_UNIT > self.max_bytes / 8 {
            self.evict_to(self.max_bytes / 8 * 7);
        }
        Ok(())
    }

    pub(super) fn tidy(&self) {
        if self.is_overfull.load(Ordering::Relaxed) {
            self.evict_to(self.max_bytes / 8 * 7);
        }
    }

    /// Removes abandoned drafts, and then the entries unused for longest. Returns the bytes freed.
    pub(super) fn evict_to(&self, max_bytes: u64) -> u64 {
        let _ = File::create(self.root.join(TALLY));
        let drafts = self.root.join(DRAFTS);
        let mut doomed = Vec::new();
        let kinds = children(&self.root).filter(|kind| !kind.ends_with(PINS) && *kind != drafts);
        let measure =
            |path: PathBuf| (path.metadata().and_then(|it| it.modified()).ok(), usage(&path), path);
        let mut entries = Vec::from_iter(kinds.flat_map(|kind| children(&kind)).map(measure));
        entries.sort();
        let mut left: u64 = entries.iter().map(|(_, size, _)| size).sum();
        let Ok(bin) = TempDir::new_in(&drafts) else { return 0 };
        let Ok(held) = File::open(bin.path()) else { return 0 };
        let _ = held.lock();
        let _ = lock(&self.pins).while_fixed(|pinned| {
            for (_, size, path) in entries {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if (left > max_bytes || max_bytes == 0) && !pinned.contains(&*name) {
                    left -= size;
                    doomed.push(path);
                }
            }
            // Moved away whole, so that a crash leaves no half of an entry.
            for (number, path) in doomed.into_iter().chain(children(&drafts)).enumerate() {
                let claimed = File::open(&path).ok().filter(|file| file.try_lock().is_ok());
                if claimed.is_some() || !path.starts_with(&drafts) {
                    let _ = fs::rename(path, bin.path().join(number.to_string()));
                }
            }
        });
        self.is_overfull.store(left > max_bytes && max_bytes > 0, Ordering::Relaxed);
        children(bin.path()).map(|path| usage(&path)).sum()
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        self.tidy();
    }
}

impl Stored {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if its files were changed or deleted since it was made.
    pub fn check(&self) -> Result<()> {
        let is_whole = self.path.parent().is_some_and(seal::is_whole);
        if is_whole { Ok(()) } else { Err(damaged(&self.path)) }
    }
}

impl Drop for Stored {
    fn drop(&mut self) {
        lock(&self.disk.pins).release(self.slot);
    }
}

impl Draft {
    pub(super) fn files(&self) -> PathBuf {
        self.path.join(FILES)
    }

    pub(super) fn publish(mut self) -> Result<Stored> {
        seal::write(&self.path).cannot(WRITE)?;
        let entry = self.entry.take().ok_or("it is published already").cannot(WRITE)?;
        let place = entry.path.parent().unwrap_or(&entry.path);
        if place.exists() && !seal::is_whole(place) {
            let _ = fs::remove_dir_all(place);
        }
        match entry.disk.put(&self.path, place) {
            // A maker that tired of waiting may have been first.
            Err(error) if !seal::is_whole(place) => Err(error).cannot(WRITE),
            _ => Ok(entry),
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if self.entry.is_some() {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

fn make_folders(root: &Path) -> io::Result<()> {
    for part in [DRAFTS, PINS] {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(root.join(part))?;
    }
    // Whoever can write here decides which programs run.
    if root.metadata()?.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other("the cache belongs to another user"));
    }
    Ok(())
}

fn damaged(path: &Path) -> Error {
    Error::judge(format!(
        "a file in the cache was changed or deleted while in use ({}); judge again",
        path.display()
    ))
}

/// The time of last use decides what is evicted; a minute is fine enough.
fn open_for_use(path: &Path) -> Option<File> {
    let entry = File::open(path).ok()?;
    let used = entry.metadata().and_then(|metadata| metadata.modified()).ok()?;
    if used.elapsed().is_ok_and(|age| age > Duration::from_secs(60)) {
        let _ = entry.set_modified(SystemTime::now());
    }
    Some(entry)
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(super) fn usage(path: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(path).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.blocks() * 512).sum()
}
