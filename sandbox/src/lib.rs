//! Runs a program under limits without root, and reports what it used.
//!
//! ```text
//! caller ── socket ── launcher ── program ── its children
//!           (Cell)    (PID 1 of the namespaces, or a subreaper)
//! ```
//!
//! A [`Cell`] belongs to one program. Its launcher is the caller's own binary
//! started again: it sets up the costly layers once, forks each run, watches
//! it, and kills everything when the socket closes. The binary must call
//! [`serve_if_launcher`] first thing in `main`.
//!
//! This crate reports facts and knows no verdict.
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod cell;
mod facts;
mod launcher;
mod request;
mod wire;

pub use cell::{Cell, Sandbox};
pub use facts::{Event, Exit, Layers, Stillness, Stop, Timestamp, Usage, Wait};
pub use launcher::{serve_if_launcher, system_paths};
pub use request::{Entry, Launch, Limits, View};
