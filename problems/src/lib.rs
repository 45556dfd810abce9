//! The problem packages that judge ships.
//!
//! Each [`Bundled`] problem yields the files of an ICPC 2025-09 package and the recipes of
//! its secret tests. Its validators and its reference are also compiled in, so it can be
//! judged with no compiler present: see [`builtin_for`] and [`run_builtin`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod builtin;
mod bundled;
mod catalog;
mod fingerprint;
mod package;
mod program;
mod statement;

pub use builtin::{builtin_for, run_builtin};
pub use bundled::Bundled;
pub use catalog::{all, find};
pub use fingerprint::fingerprint;
pub use judge_testgen::TestSpec;
pub use package::PackageFile;
