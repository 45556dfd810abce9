//! Files in the object store, named by their hash and kept in each worker's cache.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

use async_nats::jetstream;
use async_nats::jetstream::object_store::ObjectStore;
use async_nats::jetstream::stream::Stream;
use futures_util::{StreamExt, TryStreamExt, stream};
use judge_engine::{Store, Stored};
use judge_model::{Data, Digest, Error, ErrorKind, Explain, Remedy, Result, Task};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};

use crate::KEPT_FOR;
use crate::streams::bucket;

const KIND: &str = "objects";
const FILE: &str = "data";
/// How the server refuses what is past a stream's, an account's or its own limit.
const FULL: [&str; 3] =
    ["maximum bytes exceeded", "resource limits exceeded", "insufficient resources"];
const AT_ONCE: usize = 8;
const STALLED_AFTER: Duration = Duration::from_secs(15);

pub(crate) struct Objects {
    store: ObjectStore,
    /// The stream behind the store.
    chunks: Stream<()>,
    /// The most that one message may hold.
    room: usize,
}

impl Objects {
    pub(crate) async fn open(jetstream: &jetstream::Context, room: usize) -> Result<Self> {
        const ACTION: &str = "open the object store";
        let chunks = jetstream.get_stream_no_info(format!("OBJ_{}", bucket())).await;
        let store = jetstream.get_object_store(bucket()).await.cannot(ACTION)?;
        Ok(Self { store, chunks: chunks.cannot(ACTION)?, room })
    }

    /// Sends the value as JSON, and gives its name.
    pub(crate) async fn put_value(&self, value: &impl Serialize) -> Result<Digest> {
        let json = serde_json::to_vec(value).cannot("encode a job")?;
        let digest = Digest::of(&json);
        self.put(digest, &Data::bytes(json)).await.map(|()| digest)
    }

    async fn get_value<T: DeserializeOwned>(&self, store: &Store, digest: Digest) -> Result<T> {
        let stored = self.get(store, digest).await?;
        let path = stored.path().join(FILE);
        serde_json::from_slice(&std::fs::read(&path).at(&path)?).at(path)
    }

    /// Reads an object past the cache, for the one job that needs it.
    pub(crate) async fn read(&self, digest: Digest) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.download(digest, &mut bytes).await.map(|()| bytes)
    }

    /// What this misses expires in time.
    pub(crate) async fn remove(&self, digest: Digest) {
        let _ = self.store.delete(digest.to_string()).await;
    }

    /// Sends each test's data by itself, so that a changed test costs only its own bytes.
    pub(crate) async fn put_task(&self, store: &Store, mut task: Task) -> Result<Digest> {
        let mut files = BTreeMap::new();
        for data in task.data_mut() {
            let digest = store.digest(data)?;
            files.insert(digest, std::mem::replace(data, Data::Absent(digest)));
        }
        let put = |(digest, data)| async move { self.put(digest, &data).await };
        stream::iter(files).map(put).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        self.put_value(&task).await
    }

    /// The task's files stay in the cache for as long as it lives.
    pub(crate) async fn get_task(&self, store: &Store, digest: Digest) -> Result<Task> {
        let mut task: Task = self.get_value(store, digest).await?;
        let fetch = async |data: &mut Data| {
            let Data::Absent(digest) = *data else { return Ok(None) };
            let stored = self.get(store, digest).await?;
            *data = Data::File(stored.path().join(FILE));
            Ok::<_, Error>(Some(stored))
        };
        let fetches = stream::iter(task.data_mut()).map(fetch).buffer_unordered(AT_ONCE);
        task.keeps = Some(std::sync::Arc::new(fetches.try_collect::<Vec<_>>().await?));
        Ok(task)
    }

    /// Whether the server has it, and will keep it for long enough.
    pub(crate) async fn has(&self, digest: Digest) -> bool {
        let stored = self.store.info(digest.to_string()).await.ok().filter(|info| !info.deleted);
        let age = stored
            .and_then(|info| info.modified)
            .map(|modified| SystemTime::from(modified).elapsed().unwrap_or_default());
        age.is_some_and(|age| age <= KEPT_FOR / 2)
    }

    async fn put(&self, digest: Digest, data: &Data) -> Result<()> {
        if self.has(digest).await {
            return Ok(());
        }
        let mut reader = Chunks { file: data.reader()?, most: self.room };
        match self.store.put(digest.to_string().as_str(), &mut reader).await {
            Err(error) if FULL.iter().any(|sign| error.to_string().contains(sign)) => {
                let cause = format!(
                    "the NATS server has no room for more tests and sources in the stream OBJ_{}",
                    bucket()
                );
                Err(Error::new(ErrorKind::BadConfig, cause).with_remedy(Remedy::RaiseQueueStorage))
            }
            sent => sent.map(drop).cannot("send a file to the NATS server"),
        }
    }

    /// The object's entry in the cache, fetched only if it is not there yet.
    async fn get(&self, store: &Store, digest: Digest) -> Result<Stored> {
        let fetch = |folder: PathBuf| async move {
            let mut file = File::create(folder.join(FILE)).cannot("write to the cache")?;
            self.download(digest, &mut file).await
        };
        store.get_or_make(KIND, digest, fetch).await
    }

    async fn download(&self, digest: Digest, to: &mut impl Write) -> Result<()> {
        if self.copy(digest, to).await.cannot("fetch a file from the NATS server")? == digest {
            Ok(())
        } else {
            Err(Error::judge(format!("the file {digest} on the NATS server is damaged")))
        }
    }

    async fn copy(&self, digest: Digest, to: &mut impl Write) -> io::Result<Digest> {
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
struct Chunks {
    file: Box<dyn Read + Send>,
    /// Each read becomes one message.
    most: usize,
}

impl AsyncRead for Chunks {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let most = self.most.min(buffer.remaining());
        let count = self.file.read(buffer.initialize_unfilled_to(most));
        Poll::Ready(count.map(|count| buffer.advance(count)))
    }
}
