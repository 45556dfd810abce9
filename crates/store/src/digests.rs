//! Hashes of test files, remembered for as long as a file provably has not changed.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use judge_model::{Data, Digest, Explain, Key, Result, lock};

use super::disk::Disk;
use super::memo::Memo;

/// A process that runs for days must not remember every folder that it has seen.
const MAX_FOLDERS: usize = 1024;

/// For each folder, the hashes of its files by their stamps.
#[derive(Default)]
pub(super) struct Digests(Mutex<HashMap<PathBuf, Arc<Memo>>>);

impl Digests {
    pub(super) fn of(&self, data: &Data, disk: &Arc<Disk>) -> Result<Digest> {
        let Data::File(path) = data else {
            return hash(data);
        };
        let metadata = path.metadata().at(path)?;
        let (memo, stamp) = (self.memo(path.parent().unwrap_or(path), disk), stamp(&metadata));
        if let Some(digest) = memo.get(stamp) {
            return Ok(digest);
        }
        let (is_settled, digest) = (is_settled(&metadata), hash(data)?);
        if is_settled {
            memo.put(stamp, &digest);
        }
        Ok(digest)
    }

    fn memo(&self, folder: &Path, disk: &Arc<Disk>) -> Arc<Memo> {
        let mut folders = lock(&self.0);
        if folders.len() > MAX_FOLDERS {
            folders.clear();
        }
        let open = || {
            let whole = std::path::absolute(folder).unwrap_or_default();
            Memo::open(disk, Digest::of(whole.as_os_str().as_encoded_bytes())).into()
        };
        folders.entry(folder.to_owned()).or_insert_with(open).clone()
    }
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
