//! The SQLite file. One thread writes to it, and another reads, so that no read waits for a sync
//! or fails with a write.

mod migrate;
mod packages;
mod queries;

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use judge_model::{Error, Explain, Remedy, Result, lock};
pub(crate) use queries::{Callback, Listing};
use rusqlite::Connection;
use tokio::sync::oneshot;

const MAX_GROUP: usize = 256;
/// A failed write counts against the store's health for this long, unless a later one succeeds.
const FAILURE_LASTS: Duration = Duration::from_secs(5);

type Read = Box<dyn FnOnce(&Connection) + Send>;
/// Runs within a transaction. What it returns is told how the commit went.
type Write = Box<dyn FnOnce(&Connection) -> Reply + Send>;
type Reply = Box<dyn FnOnce(&Result<()>)>;

pub(crate) struct Store {
    path: PathBuf,
    reads: mpsc::Sender<Read>,
    writes: mpsc::Sender<Write>,
    last_failure: Mutex<Option<(Instant, Error)>>,
    max_bytes: i64,
    _lock: File,
}

impl Store {
    pub(crate) fn open(folder: &Path, max_mib: u64) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder).at(folder)?;
        sync_parents(folder);
        let lock = File::create(folder.join("lock")).at(folder)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::at(folder, "another `judge serve` is using it")
                .with_remedy(Remedy::ChooseAnotherStore),
            TryLockError::Error(error) => Error::at(folder, error),
        })?;
        let path = folder.join("judge.db");
        let writer = connect(&path)?;
        migrate::migrate(&writer, &path)?;
        let settings = "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608;";
        writer.execute_batch(settings).at(&path)?;
        let reader = connect(&path)?;
        Ok(Self {
            path,
            reads: start_thread("store-reader", move |reads: mpsc::Receiver<Read>| {
                for read in reads {
                    read(&reader);
                }
            })?,
            writes: start_thread("store-writer", move |writes| commit_in_groups(&writer, &writes))?,
            last_failure: Mutex::default(),
            max_bytes: i64::try_from(max_mib.saturating_mul(1 << 20)).unwrap_or(i64::MAX),
            _lock: lock,
        })
    }

    /// Fails if the file is gone or cannot be read, or if it has just refused a write.
    pub(crate) async fn check(&self) -> Result<()> {
        self.path.metadata().cannot("find the store")?;
        self.used_bytes().await?;
        match &*lock(&self.last_failure) {
            Some((at, error)) if at.elapsed() < FAILURE_LASTS => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// The work sees every write that has returned.
    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        let read = move |database: &Connection| {
            let value = database.unchecked_transaction().and_then(|snapshot| work(&snapshot));
            let _ = sender.send(value.cannot("read the store"));
        };
        self.reads.send(Box::new(read)).cannot("reach the store")?;
        answer.await.cannot("reach the store")?
    }

    /// The work is done wholly or not at all, and is synced by the time this returns.
    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        let write = move |database: &Connection| -> Reply {
            let value = run(database, "SAVEPOINT call").and_then(|()| {
                let value = work(database).cannot("write to the store");
                if value.is_err() {
                    let _ = run(database, "ROLLBACK TO call");
                }
                let released = run(database, "RELEASE call");
                value.and_then(|value| released.map(|()| value))
            });
            Box::new(|commit| drop(sender.send(value.and_then(|it| commit.clone().map(|()| it)))))
        };
        self.writes.send(Box::new(write)).cannot("reach the store")?;
        let written = answer.await.cannot("reach the store")?;
        *lock(&self.last_failure) = written.as_ref().err().map(|it| (Instant::now(), it.clone()));
        written
    }
}

/// SQLite syncs the folder of its files, but a new folder is found only through those above it.
fn sync_parents(folder: &Path) {
    let whole = std::path::absolute(folder).unwrap_or_default();
    for parent in whole.ancestors().skip(1) {
        // One that cannot be opened is not one that was just made.
        let _ = File::open(parent).and_then(|parent| parent.sync_all());
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let database = Connection::open(path).at(path)?;
    // With FULL, a commit returns only when it would survive a power cut.
    database.execute_batch("PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;").at(path)?;
    database.set_prepared_statement_cache_capacity(32);
    Ok(database)
}

fn start_thread<T: Send + 'static>(
    name: &str,
    serve: impl FnOnce(mpsc::Receiver<T>) + Send + 'static,
) -> Result<mpsc::Sender<T>> {
    let (sender, inbox) = mpsc::channel();
    let thread = std::thread::Builder::new().name(name.into());
    thread.spawn(move || serve(inbox)).cannot("start the store")?;
    Ok(sender)
}

/// Writes that came in during one commit share the next, and so its sync.
fn commit_in_groups(database: &Connection, inbox: &mpsc::Receiver<Write>) {
    while let Ok(first) = inbox.recv() {
        let mut replies = Vec::new();
        // Taking the write lock now makes SQLite wait for an operator's own write, not fail.
        let has_begun = run(database, "BEGIN IMMEDIATE").is_ok();
        for write in [first].into_iter().chain(inbox.try_iter()).take(MAX_GROUP) {
            replies.push(write(database));
            // A full disk rolls the whole transaction back.
            if database.is_autocommit() {
                break;
            }
        }
        let commit = if has_begun { run(database, "COMMIT") } else { Ok(()) };
        if commit.is_err() {
            let _ = run(database, "ROLLBACK");
        }
        replies.into_iter().for_each(|reply| reply(&commit));
    }
}

fn run(database: &Connection, sql: &str) -> Result<()> {
    let done = database.prepare_cached(sql).and_then(|mut statement| statement.execute([]));
    done.map(drop).cannot("write to the store")
}
