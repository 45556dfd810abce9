//! Remembers what a check found for some content, in one cache file per problem and check.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Audit;
use crate::cache::Cache;
use crate::digest::{Digest, Key};
use crate::error::Result;
use crate::lock;

const KIND: &str = "verify";
/// Entries that a run did not ask for are kept until they outnumber the others by this many.
const SPARE: usize = 10_000;

/// Saves itself when dropped, so that an interrupted run keeps its work.
pub(super) struct Memo<'a> {
    cache: &'a Cache,
    file: Digest,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    entries: HashMap<Digest, Entry>,
    /// Most tests give one of a few values, so each is held once, as JSON.
    values: HashSet<Arc<str>>,
    changed: bool,
}

struct Entry {
    value: Arc<str>,
    used: bool,
}

impl<'a> Memo<'a> {
    pub fn open(audit: &Audit<'a>, check: &str) -> Self {
        let cache = audit.engine.cache();
        let file = Key::new(check).add(env!("CARGO_PKG_VERSION")).add(&audit.problem.name).finish();
        let stored: Vec<(Arc<str>, Vec<Digest>)> = cache.read(KIND, file).unwrap_or_default();
        let mut table = Table::default();
        for (value, keys) in stored {
            for key in keys {
                let value = value.clone();
                table.entries.insert(key, Entry { value, used: false });
            }
            table.values.insert(value);
        }
        Self { cache, file, table: Mutex::new(table) }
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

    fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let mut table = lock(&self.table);
        let entry = table.entries.get_mut(&key)?;
        entry.used = true;
        serde_json::from_str(&entry.value).ok()
    }

    fn put(&self, key: Digest, value: &impl Serialize) {
        let Ok(json) = serde_json::to_string(value) else {
            return;
        };
        let mut table = lock(&self.table);
        let value = table.values.get(json.as_str()).cloned();
        let value = value.unwrap_or_else(|| json.into());
        table.values.insert(value.clone());
        table.entries.insert(key, Entry { value, used: true });
        table.changed = true;
    }
}

impl Drop for Memo<'_> {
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
        self.cache.write(KIND, self.file, &Vec::from_iter(keys));
    }
}
