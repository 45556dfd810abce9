//! Judging over HTTP: Judge0's API, an API for whole problems, and a page that uses it.
//!
//! ```text
//! listen -> routes/guard -> routes -> queue -> backend
//!                              |        |
//!                              +-> store <- callbacks
//! ```
//!
//! The store is the truth: a submission is acknowledged once it is there, and whoever waits for it
//! reads its result from there. It serves the `judge` command, and may change in any release.
#![forbid(unsafe_code)]

mod callbacks;
mod catalog;
mod config;
mod disks;
mod health;
mod input;
mod judge0;
mod listen;
mod monitor;
mod own_input;
mod queue;
mod record;
mod routes;
mod rows;
mod server;
mod service;
mod shares;
mod store;
mod submitted;
mod summary;
mod turns;
mod work;

pub use config::Config;
pub use listen::Acceptor;
pub use monitor::log;
pub use server::Server;
