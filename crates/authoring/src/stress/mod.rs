//! Searches for an input on which a solution fails, and makes it small.
//!
//! [`Inputs`] says how each run's input is made, the [`Bench`] turns that into a
//! test and judges it, [`search`] stops at the first failure and [`shrink`] reduces it.

mod bench;
mod inputs;
mod search;
mod shape;
mod shrink;

pub use bench::{Bench, Failure, LegalTest};
pub use inputs::{Inputs, ROUND, user_generator};
pub use search::{Tally, search};
pub use shrink::{Shrunk, Stop, shrink};
