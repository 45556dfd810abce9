//! Runs a program under limits without root, and reports what it used.
//!
//! ```text
//! caller ── socket ── launcher ── program ── its children
//!           (Cell)    (PID 1 of the namespaces, or a subreaper)
//! ```
//!
//! A [`Cell`] runs one program at a time, and a [`Pool`] lends cells to many. A cell's launcher
//! is the caller's own binary started again: it sets up the costly layers once, forks each run,
//! watches it, and kills everything when the socket closes. The binary must call
//! [`serve_if_launcher`] first thing in `main`.
//!
//! This crate reports facts and knows no verdict.
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod cell;
mod command_line;
mod facts;
pub mod kernel;
mod launcher;
mod layer;
mod needs;
mod pool;
mod request;
mod sandbox;
mod wire;

pub use cell::{Cell, DetachedCell};
pub use command_line::hide_command_line;
pub use facts::{Clock, Event, Exit, FifoUse, Layers, Stillness, Stop, Timestamp, Usage, Wait};
pub use launcher::{can_launch, serve_if_launcher, system_paths};
pub use layer::{Exposure, Layer, Refusal};
pub use pool::{Pool, PooledProgram};
pub use request::{Entry, Launch, Limits, MAX_PAUSE, View};
pub use sandbox::Sandbox;
