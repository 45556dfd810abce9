//! Writes a problem for others to read: as a [`pack`] for other judges, and its [`statement`] as HTML.
//!
//! It serves the `judge` command, and may change in any release.
#![forbid(unsafe_code)]

pub mod pack;
pub mod statement;
