//! The SQLite file, and the one thread that uses it.

mod queries;

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::mpsc;

use judge_model::{Error, Explain, Result};
pub(crate) use queries::{Callback, Listing};
use rusqlite::Connection;
use tokio::sync::oneshot;

const VERSION: i64 = 1;
const MAX_GROUP: usize = 64;

/// Runs within a transaction. What it returns is told how the commit went.
type Call = Box<dyn FnOnce(&Connection) -> Reply + Send>;
type Reply = Box<dyn FnOnce(&Result<()>)>;

pub(crate) struct Store {
    calls: mpsc::Sender<Call>,
    max_bytes: i64,
    _lock: File,
}

impl Store {
    pub fn open(folder: &Path, max_mib: u64) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder).at(folder)?;
        let lock = File::create(folder.join("lock")).at(folder)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Error::at(folder, "another `judge serve` is using it; choose another --data")
            }
            TryLockError::Error(error) => Error::at(folder, error),
        })?;
        let database = connect(&folder.join("judge.db"))?;
        let (calls, inbox) = mpsc::channel();
        let thread = std::thread::Builder::new().name("store".into());
        thread.spawn(move || commit_in_groups(&database, &inbox)).cannot("start the store")?;
        let max_bytes = i64::try_from(max_mib.saturating_mul(1 << 20)).unwrap_or(i64::MAX);
        Ok(Self { calls, max_bytes, _lock: lock })
    }

    /// The work is done wholly or not at all, and is committed by the time this returns.
    async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        let call = move |database: &Connection| -> Reply {
            let value = run(database, "SAVEPOINT call").and_then(|()| {
                let value = work(database).cannot("use the store");
                if value.is_err() {
                    let _ = run(database, "ROLLBACK TO call");
                }
                let released = run(database, "RELEASE call");
                value.and_then(|value| released.map(|()| value))
            });
            Box::new(|commit| drop(sender.send(value.and_then(|it| commit.clone().map(|()| it)))))
        };
        self.calls.send(Box::new(call)).cannot("reach the store")?;
        answer.await.cannot("reach the store")?
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let database = Connection::open(path).at(path)?;
    match database.pragma_query_value(None, "user_version", |row| row.get(0)).at(path)? {
        0 => {
            let schema = concat!("BEGIN;", include_str!("schema.sql"), "COMMIT;");
            database.execute_batch(schema).at(path)?;
        }
        VERSION => {}
        other => {
            let cause = format!("its format is version {other}, and this judge reads {VERSION}");
            return Err(Error::at(path, cause));
        }
    }
    // A commit is then written at once, which survives a kill, and synced with the next checkpoint.
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        PRAGMA journal_size_limit = 8388608; PRAGMA temp_store = MEMORY;";
    database.execute_batch(settings).at(path)?;
    database.set_prepared_statement_cache_capacity(32);
    Ok(database)
}

/// Calls that came in during one commit share the next.
fn commit_in_groups(database: &Connection, inbox: &mpsc::Receiver<Call>) {
    while let Ok(first) = inbox.recv() {
        let mut replies = Vec::new();
        // Taking the write lock now makes SQLite wait for an operator's own write, not fail.
        let has_begun = run(database, "BEGIN IMMEDIATE").is_ok();
        for call in [first].into_iter().chain(inbox.try_iter()).take(MAX_GROUP) {
            replies.push(call(database));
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
