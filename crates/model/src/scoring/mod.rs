//! How tests are grouped, and how their results become a verdict and a score.

mod gate;
mod model;
mod outcome;
mod points;
mod tally;
#[cfg(test)]
mod tests;

pub use model::*;
#[doc(hidden)]
pub use points::Points;
#[doc(hidden)]
pub use {gate::Gate, outcome::tidy, tally::grade};
