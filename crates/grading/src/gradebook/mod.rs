//! What a teacher brings beside the download: the roster, late work and overridden scores.

pub(crate) mod late;
mod marks;
mod matching;
mod names;
pub(crate) mod overrides;
mod roster;
mod sheet;

pub use marks::GRADEBOOK;
pub(crate) use roster::Roster;
