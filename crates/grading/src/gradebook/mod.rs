//! What a teacher brings beside the download: the roster, late work and overridden scores.

mod attendance;
mod canvas;
mod feedback_zip;
pub(crate) mod late;
mod marks;
mod matching;
mod moodle;
mod names;
pub(crate) mod overrides;
mod platforms;
mod roster;
mod sheet;
mod status;

pub use marks::GRADEBOOK;
pub(crate) use roster::Roster;
