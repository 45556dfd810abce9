//! Judging through NATS JetStream.
//!
//! ```text
//! grade --> object store (tests and sources, by hash) --> worker
//!       --> jobs.ROUTE.GRADING.JOB (a work queue)     -->
//!       <-- results.GRADING (a stream)                <--
//!       --> call (who takes ROUTE? wakes them too)    -->
//! ```
//!
//! `grade` sends a job again if it leaves the queue without results, and keeps
//! the first result for each key. So a crash can repeat work, but can neither
//! lose nor double a result. `serve` uses the same queue, but is answered directly (`remote`).

mod dispatch;
mod job;
mod link;
mod message;
mod objects;
mod order;
mod pieces;
mod remote;
mod roster;
mod route;
mod server;
mod streams;
mod worker;

use std::time::Duration;

pub(crate) use dispatch::dispatch;
use judge_model::Digest;
use link::Queue;
pub use remote::Workers;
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
