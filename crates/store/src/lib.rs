//! The cache, which any number of processes may share. Its entries are named by a hash of what made them.
#![forbid(unsafe_code)]

pub mod archive;
mod blocking;
mod digests;
mod disk;
mod memo;
mod pins;
mod seal;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use blocking::{blocking, blocking_if_large};
use digests::Digests;
pub use disk::Stored;
use disk::{Claim, Disk};
use judge_model::{Data, Digest, Error, Result, Test, lock};
pub use memo::Memo;
pub use memo::file_stamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// How often to look whether another maker of the same entry is done.
const LOOK_EVERY: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub struct Store {
    disk: Arc<Disk>,
    digests: Arc<Digests>,
    kept: Arc<Mutex<Vec<Stored>>>,
}

impl Store {
    /// With no folder, a temporary one.
    pub fn open(folder: Option<&Path>, max_mib: u64) -> Result<Self> {
        let disk = Disk::open(folder, max_mib.saturating_mul(1 << 20))?.into();
        Ok(Self { disk, digests: Arc::default(), kept: Arc::default() })
    }

    /// The entry's folder, which `make` fills if it is new. Of all who ask at once, in any
    /// process, one makes it while the others wait. If that one fails, the next tries.
    pub async fn get_or_make<E: From<Error>, F: Future<Output = Result<(), E>>>(
        &self,
        kind: &str,
        key: Digest,
        make: impl FnOnce(PathBuf) -> F,
    ) -> Result<Stored, E> {
        let asked = Instant::now();
        let draft = loop {
            match self.disk.claim(kind, key, asked)? {
                Claim::Made(stored) => return Ok(stored),
                Claim::Ours(draft) => break draft,
                Claim::Busy => tokio::time::sleep(LOOK_EVERY).await,
            }
        };
        // Boxed, since making takes a large future and most calls make nothing.
        Box::pin(make(draft.files())).await?;
        Ok(blocking_if_large(disk::usage(&draft.files()), move || draft.publish()).await?)
    }

    /// The entry's folder, if it has been made.
    pub fn find(&self, kind: &str, key: Digest) -> Option<Stored> {
        match self.disk.claim(kind, key, Instant::now()) {
            Ok(Claim::Made(stored)) => Some(stored),
            _ => None,
        }
    }

    /// Like [`get_or_make`](Self::get_or_make), for a kind of entry that no future makes.
    pub fn get_or_make_now(
        &self,
        kind: &str,
        key: Digest,
        make: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Stored> {
        let asked = Instant::now();
        loop {
            match self.disk.claim(kind, key, asked)? {
                Claim::Made(stored) => return Ok(stored),
                Claim::Ours(draft) => return make(&draft.files()).and_then(|()| draft.publish()),
                Claim::Busy => std::thread::sleep(LOOK_EVERY),
            }
        }
    }

    /// The entry's folder, which now stays for as long as this handle or a clone of it does.
    pub fn keep(&self, stored: Stored) -> PathBuf {
        let path = stored.path().to_owned();
        lock(&self.kept).push(stored);
        path
    }

    /// What [`keep`](Self::keep) holds, to make it last longer.
    pub fn kept(&self) -> Arc<Mutex<Vec<Stored>>> {
        self.kept.clone()
    }

    pub fn scoped(&self) -> Self {
        Self { kept: Arc::default(), ..self.clone() }
    }

    /// Small results that are read and written together, under this key.
    pub fn memo(&self, key: Digest) -> Memo {
        Memo::open(&self.disk, key)
    }

    pub fn read<T: DeserializeOwned>(&self, kind: &str, key: Digest) -> Option<T> {
        self.disk.read(kind, key)
    }

    pub fn write(&self, kind: &str, key: Digest, value: &impl Serialize) {
        self.disk.write(kind, key, value);
    }

    /// The hash of the data's bytes; that of an unchanged file is remembered between runs.
    pub fn digest(&self, data: &Data) -> Result<Digest> {
        self.digests.of(data, &self.disk)
    }

    /// Fails if one of the test's files is the store's, and was changed or deleted since it was made.
    pub fn check_test(&self, test: &Test) -> Result<()> {
        let others = test.settings.files.iter().chain(&test.settings.outputs).map(|(_, data)| data);
        for data in [&test.input, &test.answer].into_iter().chain(others) {
            if let Data::File(path) = data {
                self.disk.check(path)?;
            }
        }
        Ok(())
    }

    /// Makes the store's folders again, if they were deleted while it was open.
    pub fn restore(&self) -> Result<()> {
        self.disk.restore()
    }

    pub fn root(&self) -> &Path {
        &self.disk.root
    }

    /// Whether what is stored outlives this process.
    pub fn is_shared(&self) -> bool {
        self.disk.temporary.is_none()
    }

    pub fn max_mib(&self) -> u64 {
        self.disk.max_bytes >> 20
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        disk::usage(self.root())
    }

    /// Evicts what was spared while it was in use, if the store is over its cap.
    pub fn tidy(&self) {
        self.disk.tidy();
    }

    /// Removes every entry that is not in use, and returns the bytes freed.
    pub fn clean(&self) -> u64 {
        self.disk.evict_to(0)
    }
}
