//! Files in the object store, named by their hash and kept in each worker's cache.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

use async_nats::jetstream::object_store::ObjectStore;
use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};

use super::KEPT_FOR;
use crate::cache::Cache;
use crate::data::Data;
use crate::digest::Digest;
use crate::error::{Error, Explain, Result};

const KIND: &str = "objects";
const FILE: &str = "data";
const STALLED_AFTER: Duration = Duration::from_secs(15);

pub(super) struct Objects(ObjectStore);

impl Objects {
    pub fn new(store: ObjectStore) -> Self {
        Self(store)
    }

    /// Sends the data, unless the server has it and will keep it for long enough.
    pub async fn put(&self, digest: Digest, data: &Data) -> Result<()> {
        let name = digest.to_string();
        let stored = self.0.info(&name).await.ok().filter(|info| !info.deleted);
        let age = stored
            .and_then(|info| info.modified)
            .map(|modified| SystemTime::from(modified).elapsed().unwrap_or_default());
        if age.is_none_or(|age| age > KEPT_FOR / 2) {
            let mut reader = Blocking(data.reader()?);
            let sent = self.0.put(name.as_str(), &mut reader).await;
            sent.cannot("send a file to the NATS server")?;
        }
        Ok(())
    }

    /// The object's file in the cache, fetched only if it is not there yet.
    pub async fn get(&self, cache: &Cache, digest: Digest) -> Result<PathBuf> {
        if let Some(folder) = cache.get(KIND, digest) {
            return Ok(folder.join(FILE));
        }
        let draft = cache.draft()?;
        let mut file = File::create(draft.path().join(FILE)).cannot("write to the cache")?;
        let fetched = self.download(digest, &mut file).await;
        if fetched.cannot("fetch a file from the NATS server")? != digest {
            return Err(Error::judge(format!(
                "the file {digest} on the NATS server is damaged"
            )));
        }
        Ok(cache.publish(draft, KIND, digest)?.join(FILE))
    }

    async fn download(&self, digest: Digest, to: &mut File) -> io::Result<Digest> {
        let object = self.0.get(digest.to_string()).await;
        let mut object = object.map_err(io::Error::other)?;
        let mut hasher = blake3::Hasher::new();
        let mut chunk = vec![0; object.info.size.clamp(1, 128 << 10)];
        loop {
            let count = tokio::time::timeout(STALLED_AFTER, object.read(&mut chunk)).await??;
            if count == 0 {
                return Ok(hasher.finalize().into());
            }
            hasher.update(&chunk[..count]);
            to.write_all(&chunk[..count])?;
        }
    }
}

/// Reads a local file in place: one chunk of it takes less time than a hop to another thread.
struct Blocking(Box<dyn Read + Send>);

impl AsyncRead for Blocking {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let count = self.0.read(buffer.initialize_unfilled());
        Poll::Ready(count.map(|count| buffer.advance(count)))
    }
}
