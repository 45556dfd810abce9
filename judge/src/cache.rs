//! The cache shared by all `judge` processes of a user: folders and files that
//! are named by a hash of what made them and renamed into place when whole.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::digest::Digest;
use crate::error::{Error, Explain, Result};

const DEFAULT_MAX_MIB: u64 = 4096;
/// Names the layout, and keeps `clean` away from anything else in the folder.
const LAYOUT: &str = "judge-cache-1";
const DRAFTS: &str = "drafts";

pub(crate) struct Cache {
    root: PathBuf,
    /// Held shared while in use; trimming needs it alone.
    lock: File,
    written: Mutex<HashSet<PathBuf>>,
    private: Option<TempDir>,
}

impl Cache {
    /// The user's cache, or a private one for this process if `shared` is
    /// false or no folder for it can be written.
    pub fn open(shared: bool) -> Result<Self> {
        if shared {
            if let Some(chosen) = std::env::var_os("JUDGE_CACHE_DIR").filter(|dir| !dir.is_empty())
            {
                return Self::open_at(Path::new(&chosen), None).at(&chosen);
            }
            if let Some(cache) =
                usual_folders().find_map(|folder| Self::open_at(&folder, None).ok())
            {
                return Ok(cache);
            }
        }
        let private = TempDir::with_prefix("judge-").cannot("make a temporary folder")?;
        let folder = private.path().to_owned();
        Self::open_at(&folder, Some(private)).cannot("make a temporary cache")
    }

    fn open_at(folder: &Path, private: Option<TempDir>) -> std::io::Result<Self> {
        let root = folder.join(LAYOUT);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(root.join(DRAFTS))?;
        let root = fs::canonicalize(root)?;
        // Whoever can write here decides which programs run.
        if root.metadata()?.uid() != rustix::process::geteuid().as_raw() {
            return Err(std::io::Error::other("the cache belongs to another user"));
        }
        let lock = File::options().create(true).append(true).open(root.join("lock"))?;
        lock.lock_shared()?;
        Ok(Self { root, lock, written: Mutex::default(), private })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether what is stored outlives this process.
    pub fn is_shared(&self) -> bool {
        self.private.is_none()
    }

    /// The finished entry, if there is one. It stays until this process ends.
    pub fn get(&self, kind: &str, key: Digest) -> Option<PathBuf> {
        let path = self.path(kind, key);
        let entry = File::open(&path).ok()?;
        // The time of last use decides what is trimmed; a minute is fine enough.
        let now = SystemTime::now();
        let used = entry.metadata().and_then(|metadata| metadata.modified()).ok()?;
        if now.duration_since(used).is_ok_and(|age| age > Duration::from_secs(60)) {
            let _ = entry.set_modified(now);
        }
        Some(path)
    }

    /// An empty folder to fill and then [`publish`](Self::publish); removed if dropped.
    pub fn draft(&self) -> Result<TempDir> {
        TempDir::new_in(self.root.join(DRAFTS)).cannot("write to the cache")
    }

    /// Makes the draft the entry for `key`. If another process was first, its entry stands.
    pub fn publish(&self, draft: TempDir, kind: &str, key: Digest) -> Result<PathBuf> {
        let path = self.prepare(kind, key)?;
        match fs::rename(draft.path(), &path) {
            Ok(()) => drop(draft.keep()),
            Err(_) if path.is_dir() => {}
            Err(error) => return Err(error).cannot("write to the cache"),
        }
        Ok(path)
    }

    /// A stored value; one that is missing or damaged is `None`.
    pub fn read<T: DeserializeOwned>(&self, kind: &str, key: Digest) -> Option<T> {
        serde_json::from_slice(&fs::read(self.get(kind, key)?).ok()?).ok()
    }

    /// Stores a value in place of any before it. Failing only costs time later.
    pub fn write<T: Serialize>(&self, kind: &str, key: Digest, value: &T) {
        let store = || -> Option<File> {
            let mut draft = tempfile::NamedTempFile::new_in(self.root.join(DRAFTS)).ok()?;
            draft.write_all(&serde_json::to_vec(value).ok()?).ok()?;
            draft.persist(self.prepare(kind, key).ok()?).ok()
        };
        store();
    }

    /// Removes every entry, and returns the bytes freed.
    pub fn clean(&self) -> Result<u64> {
        if self.lock.try_lock().is_err() {
            return Err(Error::input(
                "the cache is in use by another judge process; try again when it ends",
            ));
        }
        Ok(self.trim_to(0))
    }

    pub fn size(&self) -> u64 {
        disk_usage(&self.root)
    }

    pub fn max_size() -> u64 {
        let chosen =
            std::env::var("JUDGE_CACHE_MAX_MIB").ok().and_then(|mib| mib.trim().parse().ok());
        chosen.unwrap_or(DEFAULT_MAX_MIB).saturating_mul(1 << 20)
    }

    fn path(&self, kind: &str, key: Digest) -> PathBuf {
        self.root.join(kind).join(key.to_string())
    }

    fn prepare(&self, kind: &str, key: Digest) -> Result<PathBuf> {
        fs::create_dir_all(self.root.join(kind)).cannot("write to the cache")?;
        let path = self.path(kind, key);
        crate::lock(&self.written).insert(path.clone());
        Ok(path)
    }

    /// Removes stale drafts, then the entries unused for longest. Needs the lock alone.
    fn trim_to(&self, max_bytes: u64) -> u64 {
        let children = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = children(self.root.clone())
            .flat_map(|kind| children(kind.path()))
            .map(|entry| {
                let is_entry = !entry.path().starts_with(self.root.join(DRAFTS));
                let used = entry.metadata().and_then(|metadata| metadata.modified()).ok();
                (is_entry, used, disk_usage(&entry.path()), entry.path())
            })
            .collect();
        entries.sort();
        let total: u64 = entries.iter().map(|entry| entry.2).sum();
        let mut freed = 0;
        for (is_entry, _, size, path) in entries {
            if is_entry && max_bytes > 0 && total - freed <= max_bytes {
                break;
            }
            // Moved away first, so that a crash leaves no half of an entry.
            if let Ok(bin) = self.draft() {
                freed += fs::rename(&path, bin.path().join("old")).map_or(0, |()| size);
            }
        }
        let _ = self.lock.set_len(0);
        freed
    }
}

impl Drop for Cache {
    /// The lock file's length counts the bytes written since the last trim, in
    /// units of 64 KiB, so that most runs need not measure the whole cache.
    fn drop(&mut self) {
        const UNIT: u64 = 64 << 10;
        let written: u64 = crate::lock(&self.written).iter().map(|path| disk_usage(path)).sum();
        let _ = self.lock.write_all(&vec![0; written.div_ceil(UNIT) as usize]);
        let since_trim = self.lock.metadata().map_or(0, |metadata| metadata.len()) * UNIT;
        let slack = Self::max_size() / 8;
        if since_trim > slack && self.lock.try_lock().is_ok() {
            self.trim_to(Self::max_size() - slack);
        }
    }
}

fn usual_folders() -> impl Iterator<Item = PathBuf> {
    let absolute =
        |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let uid = rustix::process::geteuid().as_raw();
    let shared = std::env::temp_dir().join(format!("judge-{uid}"));
    let in_temp = std::iter::once(shared).filter(move |folder| {
        let _ = fs::DirBuilder::new().mode(0o700).create(folder);
        fs::symlink_metadata(folder)
            .is_ok_and(|metadata| metadata.is_dir() && metadata.uid() == uid)
    });
    [
        absolute("XDG_CACHE_HOME"),
        absolute("HOME").filter(|home| home.is_dir()).map(|home| home.join(".cache")),
    ]
    .into_iter()
    .flatten()
    .map(|folder| folder.join("judge"))
    .chain(in_temp)
}

fn disk_usage(path: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(path).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.blocks() * 512).sum()
}
