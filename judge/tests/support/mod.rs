//! What the tests of the `judge` binary share.
// Each test binary uses its own part of this.
#![allow(dead_code)]

pub(crate) mod browser;
pub(crate) mod class;
pub(crate) mod cluster;
pub(crate) mod disk;
pub(crate) mod idioms;
pub(crate) mod largest;
pub(crate) mod programs;
mod scratch;
pub(crate) mod service;

pub(crate) use scratch::*;
