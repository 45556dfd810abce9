//! What the tests of the `judge` binary share.
// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod browser;
pub mod class;
pub mod cluster;
pub mod disk;
pub mod idioms;
pub mod largest;
pub mod programs;
mod scratch;
pub mod service;

pub use scratch::*;
