//! Remembers many small results, in one file of the store.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use judge_model::{Digest, Key, Result, lock};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk::Disk;

const KIND: &str = "memos";
/// Entries that a run did not ask for are kept until they outnumber the others by this many.
const SPARE: usize = 10_000;

static THIS_BINARY: LazyLock<Option<Digest>> =
    LazyLock::new(|| file_stamp(Path::new("/proc/self/exe")));

/// Changes when the file does.
pub fn file_stamp(file: &Path) -> Option<Digest> {
    let metadata = file.metadata().ok()?;
    let mut key = Key::new("file");
    key.add(file.as_os_str().as_encoded_bytes());
    Some(key.add_value((metadata.len(), metadata.mtime(), metadata.mtime_nsec())).finish())
}

/// Saves itself when dropped, so that an interrupted run keeps its work.
pub struct Memo {
    disk: Arc<Disk>,
    file: Digest,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    entries: HashMap<Digest, Remembered>,
    /// Most tests give one of a few values, so each is held once, as JSON.
    values: HashSet<Arc<str>>,
    changed: bool,
}

struct Remembered {
    value: Arc<str>,
    used: bool,
    /// An earlier run made it.
    is_old: bool,
}

impl Memo {
    pub(super) fn open(disk: &Arc<Disk>, key: Digest) -> Self {
        // Another build of the judge may find otherwise.
        let file = Key::new("memo").add(key).add_value(*THIS_BINARY).finish();
        let stored: Vec<(Arc<str>, Vec<Digest>)> = disk.read(KIND, file).unwrap_or_default();
        let mut table = Table::default();
        for (value, keys) in stored {
            for key in keys {
                let value = value.clone();
                table.entries.insert(key, Remembered { value, used: false, is_old: true });
            }
            table.values.insert(value);
        }
        Self { disk: disk.clone(), file, table: Mutex::new(table) }
    }

    /// The value for the key, from `work` if it is new.
    pub async fn recall<T: Serialize + DeserializeOwned>(
        &self,
        key: Digest,
        work: impl AsyncFnOnce() -> Result<T>,
    ) -> Result<T> {
        self.recall_if(key, work, |_| true).await
    }

    /// Like `recall`, but forgets a value that another run might not repeat.
    pub async fn recall_if<T: Serialize + DeserializeOwned>(
        &self,
        key: Digest,
        work: impl AsyncFnOnce() -> Result<T>,
        is_sure: impl FnOnce(&T) -> bool,
    ) -> Result<T> {
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        // Boxed, since the futures of runs are large and most calls start none.
        let value = Box::pin(work()).await?;
        if is_sure(&value) {
            self.put(key, &value);
        }
        Ok(value)
    }

    /// Whether the key's value is from an earlier run.
    pub fn is_old(&self, key: Digest) -> bool {
        lock(&self.table).entries.get(&key).is_some_and(|entry| entry.is_old)
    }

    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let mut table = lock(&self.table);
        let entry = table.entries.get_mut(&key)?;
        entry.used = true;
        serde_json::from_str(&entry.value).ok()
    }

    pub fn put(&self, key: Digest, value: &impl Serialize) {
        let Ok(json) = serde_json::to_string(value) else {
            return;
        };
        let mut table = lock(&self.table);
        let value = table.values.get(json.as_str()).cloned();
        let value = value.unwrap_or_else(|| json.into());
        table.values.insert(value.clone());
        table.entries.insert(key, Remembered { value, used: true, is_old: false });
        table.changed = true;
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        let table = lock(&self.table);
        if !table.changed {
            return;
        }
        let used = table.entries.values().filter(|entry| entry.used).count();
        let keep_unused = table.entries.len() <= 2 * used + SPARE;
        let mut keys: HashMap<&str, Vec<Digest>> = HashMap::new();
        for (key, entry) in &table.entries {
            if entry.used || keep_unused {
                keys.entry(&entry.value).or_default().push(*key);
            }
        }
        self.disk.write(KIND, self.file, &Vec::from_iter(keys));
    }
}
