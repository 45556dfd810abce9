//! Judge, generate and verify programming problems.
//!
//! [`main`] is the `judge` command, and [`Judge`] judges files as `judge run` does. For sources
//! and tests in memory, events, cancelling and kinds of error, start an [`engine`] from a
//! [`config`] and read packages with [`formats`]. Both are also crates of their own.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod api;
mod cli;
mod environment;
mod practice;

pub use api::{Error, Judge};
pub use cli::main;
pub use environment::{config, serve_if_helper};
pub use judge_engine as engine;
pub use judge_formats as formats;
pub use judge_model::{Report, TestResult, Verdict};
