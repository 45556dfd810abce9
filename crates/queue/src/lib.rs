//! Judging through NATS JetStream.
//!
//! ```text
//! sender --> object store (tasks and their files, by hash) --> worker
//!        --> jobs.ROUTE.SENDER.JOB (a work queue)          -->
//!        <-- results.SENDER.JOB (a stream)                 <--
//!        <-- replied.SENDER.JOB (there is more to read)    <--
//!        --> call (who takes ROUTE? wakes them too)        -->
//! ```
//!
//! A worker finishes a job only once its replies are stored. The sender queues a job again if it
//! leaves the queue without its last reply, and keeps the first result of each test. So a crash can
//! repeat work, but can neither lose nor double a result.
//!
//! It serves the `judge` command, and may change in any release.
#![forbid(unsafe_code)]

mod capacity;
mod job;
mod link;
mod message;
mod objects;
mod pieces;
mod replies;
mod route;
mod sender;
mod server;
mod streams;
mod worker;

use std::time::Duration;

use link::Queue;
pub use sender::Workers;
pub use server::Server;
pub use worker::serve;

/// How long the server keeps what nobody came for.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const RETRY_AFTER: Duration = Duration::from_secs(1);
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Names carry the version, so that only the same judge makes a grading's results.
fn name(part: &str) -> String {
    format!("judge_{}_{part}", token(VERSION))
}

fn subject(rest: &str) -> String {
    format!("judge.{}.{rest}", token(VERSION))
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
