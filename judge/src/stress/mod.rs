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

pub(crate) use bench::{Bench, Case, Failure};
pub(crate) use inputs::{Inputs, ROUND, user_generator};
pub(crate) use save::{Saved, prepare_folder, save};
pub(crate) use search::{Budget, Tally, search};
pub(crate) use shrink::{Shrunk, Stop, shrink};
