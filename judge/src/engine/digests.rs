//! Hashes of test files, remembered for as long as a file provably has not changed.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::cache::Cache;
use crate::data::Data;
use crate::digest::{Digest, Key};
use crate::error::{Explain, Result};
use crate::lock;

#[derive(Default)]
pub(super) struct Digests(Mutex<HashMap<PathBuf, Folder>>);

/// Maps a file's stamp to the hash of its bytes.
#[derive(Default)]
struct Folder {
    stored: HashMap<Digest, Digest>,
    /// Only what was asked for is stored again, so that stamps of old versions drop out.
    used: HashMap<Digest, Digest>,
    learnt: bool,
}

impl Digests {
    pub fn of(&self, data: &Data, cache: &Cache) -> Result<Digest> {
        let Data::File(path) = data else {
            return hash(data);
        };
        let metadata = path.metadata().at(path)?;
        let stamp = stamp(&metadata);
        let parent = path.parent().unwrap_or(path);
        let mut folders = lock(&self.0);
        if !folders.contains_key(parent) {
            let stored: Vec<(Digest, Digest)> =
                cache.read("digests", folder_key(parent)).unwrap_or_default();
            folders.insert(
                parent.to_owned(),
                Folder { stored: stored.into_iter().collect(), ..Folder::default() },
            );
        }
        let Some(folder) = folders.get_mut(parent) else {
            return hash(data);
        };
        if let Some(digest) =
            folder.used.get(&stamp).copied().or_else(|| folder.stored.remove(&stamp))
        {
            folder.used.insert(stamp, digest);
            return Ok(digest);
        }
        let is_settled = is_settled(&metadata);
        let digest = hash(data)?;
        if is_settled {
            folder.used.insert(stamp, digest);
            folder.learnt = true;
        }
        Ok(digest)
    }

    pub fn save(&self, cache: &Cache) {
        for (path, folder) in lock(&self.0).iter().filter(|(_, folder)| folder.learnt) {
            cache.write("digests", folder_key(path), &folder.used.iter().collect::<Vec<_>>());
        }
    }
}

fn folder_key(folder: &Path) -> Digest {
    Digest::of(std::path::absolute(folder).unwrap_or_default().as_os_str().as_encoded_bytes())
}

/// The change time is the part that no one can set back.
fn stamp(metadata: &Metadata) -> Digest {
    let times = [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()]
        .map(i64::cast_unsigned);
    let mut key = Key::new("stamp");
    for part in [metadata.dev(), metadata.ino(), metadata.len()].iter().chain(&times) {
        key.add(part.to_le_bytes());
    }
    key.finish()
}

/// Whether a further change would be sure to get another time from the file system's clock.
fn is_settled(metadata: &Metadata) -> bool {
    let tick = Duration::from_millis(if metadata.ctime_nsec() == 0 { 2000 } else { 20 });
    let changed = SystemTime::UNIX_EPOCH
        + Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    changed.elapsed().is_ok_and(|age| age > tick)
}

fn hash(data: &Data) -> Result<Digest> {
    if data.size()? < 4096 {
        return Ok(Digest::of(&data.head(u64::MAX)?));
    }
    Ok(blake3::Hasher::new().update_reader(data.reader()?).at(data.location())?.finalize().into())
}
