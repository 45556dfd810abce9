//! Judge, generate and verify programming problems.
//!
//! [`main`] is the `judge` command. To judge from a program of your own, start an [`engine`] from a
//! [`config`] and read packages with [`formats`]. Both are also crates of their own.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod cli;
mod environment;
mod practice;

pub use cli::{command_line, main};
pub use environment::{config, serve_if_helper};
pub use judge_engine as engine;
pub use judge_formats as formats;
