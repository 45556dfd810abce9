//! Finds what is wrong with a package or a solution: [`verify`], [`stress`] and [`mutate`].
//!
//! It serves the `judge` command, and may change in any release.
#![forbid(unsafe_code)]

pub mod mutate;
pub mod stress;
pub mod verify;
