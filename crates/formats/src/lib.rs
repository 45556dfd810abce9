//! Reads and prepares problem packages: ICPC's, Polygon's, olympiad tasks, plain folders
//! and the bundled ones.
//!
//! [`read`] runs nothing. [`Package::prepare`] then generates missing tests and derives the time
//! limit, and gives a [`Problem`], whose task a session can judge. [`load`] does both.
//! The names at the top of the crate are stable. Its modules serve the other `judge` crates, and may
//! change in any release.
#![forbid(unsafe_code)]

pub mod files;
pub mod harness;
pub mod icpc;
pub mod jury;
pub mod load;
mod olympiad;
pub mod plain;
pub mod polygon;
pub mod problem;
mod unit;

pub use load::{Package, load, read};
pub use problem::Problem;
pub use problem::overrides::{Overrides, Purpose};
pub use problem::rules::Rules;
