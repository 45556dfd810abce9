//! Files in the object store, named by their hash and kept in each worker's cache.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

use async_nats::jetstream::object_store::{self, ObjectStore};
use async_nats::jetstream::{self, stream::Stream};
use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};

use super::{KEPT_FOR, name};
use crate::cache::Cache;
use crate::data::Data;
use crate::digest::Digest;
use crate::error::{Error, Explain, Result};

const KIND: &str = "objects";
const FILE: &str = "data";
const STALLED_AFTER: Duration = Duration::from_secs(15);

pub(super) struct Objects {
    store: ObjectStore,
    /// The stream behind the store.
    chunks: Stream<()>,
}

impl Objects {
    pub async fn open(jetstream: &jetstream::Context) -> Result<Self, async_nats::Error> {
        let config = object_store::Config {
            bucket: name("objects"),
            max_age: KEPT_FOR,
            ..object_store::Config::default()
        };
        let chunks = jetstream.get_stream_no_info(format!("OBJ_{}", config.bucket)).await?;
        let store = match jetstream.get_object_store(&config.bucket).await {
            Ok(store) => store,
            Err(_) => jetstream.create_object_store(config).await?,
        };
        Ok(Self { store, chunks })
    }

    /// Sends the data, unless the server has it and will keep it for long enough.
    pub async fn put(&self, digest: Digest, data: &Data) -> Result<()> {
        let name = digest.to_string();
        let stored = self.store.info(&name).await.ok().filter(|info| !info.deleted);
        let age = stored
            .and_then(|info| info.modified)
            .map(|modified| SystemTime::from(modified).elapsed().unwrap_or_default());
        if age.is_none_or(|age| age > KEPT_FOR / 2) {
            let mut reader = Blocking(data.reader()?);
            let sent = self.store.put(name.as_str(), &mut reader).await;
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
            return Err(Error::judge(format!("the file {digest} on the NATS server is damaged")));
        }
        Ok(cache.publish(draft, KIND, digest)?.join(FILE))
    }

    async fn download(&self, digest: Digest, to: &mut File) -> io::Result<Digest> {
        let object = self.store.get(digest.to_string()).await;
        let mut object = object.map_err(io::Error::other)?;
        // Most sources are one chunk, and asking for that spares the server a consumer.
        if object.info.chunks == 1 {
            let subject = format!("$O.{}.C.{}", object.info.bucket, object.info.nuid);
            let chunk = self.chunks.direct_get_last_for_subject(subject).await;
            let chunk = chunk.map_err(io::Error::other)?.payload;
            return to.write_all(&chunk).map(|()| Digest::of(&chunk));
        }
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
