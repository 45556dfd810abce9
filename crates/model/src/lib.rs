//! Plain, serialisable data and pure rules. Nothing here starts a process.
//!
//! A [`Task`] and a [`Submission`] are all that decides a verdict, and a [`Report`] holds it.
//! What these docs do not show serves the other `judge` crates, and may change in any release.
#![forbid(unsafe_code)]

mod assignment;
#[doc(hidden)]
pub mod code;
#[doc(hidden)]
pub mod compare;
mod data;
#[doc(hidden)]
pub mod decide;
mod digest;
mod error;
mod exec;
#[doc(hidden)]
pub mod ignored_files;
#[doc(hidden)]
pub mod links;
mod normalize;
mod origin;
mod path;
mod report;
pub mod scoring;
mod source;
mod task;
#[doc(hidden)]
pub mod testlib;
#[doc(hidden)]
pub mod text;
mod verdict;

pub use assignment::{Advice, Assignment, Check, Framework};
pub use compare::{ContextLine, Difference, Match};
pub use data::Data;
pub use error::{Error, ErrorKind, Result};
pub use exec::{ExecRequest, ExecResult};
pub use normalize::Text;
pub use origin::Origin;
pub use report::{Award, Detail, GroupResult, Report, TestResult};
pub use source::{Source, SourceFile, Submission};
pub use task::{
    BuildRules, Helper, Kind, Limits, Protocol, Task, Test, TestSettings, ValidatorArgs,
};
pub use verdict::Verdict;
#[doc(hidden)]
pub use {
    digest::{Digest, Key},
    error::{Explain, Remedy},
    normalize::Flaws,
    path::inside,
    report::SCHEMA,
    source::is_header,
};

/// Locks a mutex whose data stays valid even if a holder panicked.
#[doc(hidden)]
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
