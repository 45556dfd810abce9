//! Searches for an input on which a solution fails, and makes it small.
//!
//! [`Inputs`] says how each run's input is made, the [`Bench`] turns that into a
//! test and judges it, [`search`] stops at the first failure and [`shrink`] reduces it.

mod bench;
mod inputs;
mod save;
mod search;
mod shape;
mod shrink;

pub(crate) use bench::{Bench, Failure, LegalTest};
pub(crate) use inputs::{Inputs, ROUND, user_generator};
pub(crate) use save::{Saved, prepare_folder, save, save_files};
pub(crate) use search::{Tally, search};
pub(crate) use shrink::{Shrunk, Stop, shrink};
