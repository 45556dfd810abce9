//! Grading through NATS JetStream.
//!
//! ```text
//! grade --> object store (tests and sources, by hash) --> worker
//!       --> jobs.ROUTE.GRADING.JOB (a work queue)     -->
//!       <-- results.GRADING (a stream)                <--
//!       --> call (who takes ROUTE? wakes them too)    -->
//! ```
//!
//! A route is the submission's language, followed by any others that the
//! problem's checkers and interactor need: `python`, or `python + cpp`.
//!
//! `grade` sends a job again if it leaves the queue without results, and keeps
//! the first result for each key. So a crash can repeat work, but can neither
//! lose nor double a result.

mod dispatch;
mod job;
mod objects;
mod server;
mod wire;
mod worker;

use std::time::Duration;

use async_nats::jetstream;
use async_nats::jetstream::stream::{self, RetentionPolicy, Stream};

pub(super) use dispatch::dispatch;
pub(crate) use server::Server;
pub(crate) use worker::serve;

use crate::digest::Digest;
use crate::error::{Explain, Result};
use objects::Objects;

/// How long the server keeps what nobody came for.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// How often in a row a server that is up may fail before that is an error.
const MAX_FAILURES: u32 = 5;
const ROUTE_SEPARATOR: &str = " + ";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Names carry the version, so that only the same judge makes a grading's results.
fn name(part: &str) -> String {
    format!("judge_{}_{part}", token(VERSION))
}

fn subject(rest: &str) -> String {
    format!("judge.{}.{rest}", token(VERSION))
}

fn call_subject() -> String {
    subject("call")
}

fn replies_subject(grading: Digest) -> String {
    subject(&format!("results.{grading}"))
}

/// A text, such as a user's own language id, as one part of a subject or name.
fn token(text: &str) -> String {
    let safe = |byte: u8| match byte {
        b'.' => "-".to_owned(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("_{byte:02x}"),
    };
    text.bytes().map(safe).collect()
}

/// What `grade` and workers share on a server. Whoever comes first creates it.
struct Queue {
    jetstream: jetstream::Context,
    jobs: Stream,
    results: Stream,
    objects: Objects,
}

impl Queue {
    async fn open(client: &async_nats::Client) -> Result<Self> {
        const ACTION: &str = "set up the queue";
        let jetstream = jetstream::new(client.clone());
        let config = |part: &str, retention| stream::Config {
            name: name(part),
            subjects: vec![subject(&format!("{part}.>"))],
            retention,
            max_age: KEPT_FOR,
            ..stream::Config::default()
        };
        let jobs = jetstream.get_or_create_stream(config("jobs", RetentionPolicy::WorkQueue));
        let jobs = jobs.await.cannot(ACTION)?;
        let results = jetstream.get_or_create_stream(config("results", RetentionPolicy::Limits));
        let results = results.await.cannot(ACTION)?;
        let objects = Objects::open(&jetstream).await.cannot(ACTION)?;
        Ok(Self { jetstream, jobs, results, objects })
    }
}

fn is_connected(client: &async_nats::Client) -> bool {
    client.connection_state() == async_nats::connection::State::Connected
}

/// Tries until it works. An outage is waited out, however long it lasts.
async fn persist<T>(
    client: &async_nats::Client,
    mut attempt: impl AsyncFnMut() -> Result<T>,
) -> Result<T> {
    let mut failures = 0;
    loop {
        let connects = || client.statistics().connects.load(std::sync::atomic::Ordering::Relaxed);
        let before = connects();
        let error = match attempt().await {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        failures += u32::from(is_connected(client) && connects() == before);
        if failures == MAX_FAILURES || matches!(error, crate::error::Error::Input(_)) {
            return Err(error);
        }
        tokio::time::sleep(RETRY_AFTER).await;
        while !is_connected(client) {
            tokio::time::sleep(RETRY_AFTER / 10).await;
        }
    }
}
