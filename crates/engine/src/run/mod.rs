//! Runs a built program under limits, and says what it used. It knows no task.

pub(crate) mod cores;
mod descriptors;
mod disk_space;
mod finished;
pub(crate) mod host;
mod layers;
mod lease;
mod limits;
mod program;
mod relay;
mod resident;
mod runner;

pub(crate) use descriptors::{duplicate, memory_file, private_copy, private_lines};
pub(crate) use disk_space::blame_full_disk;
pub(crate) use finished::{FinishedRun, open_to_all};
pub(crate) use judge_languages::crash::lacks_library;
pub(crate) use layers::missing_layer;
pub(crate) use lease::Lease;
pub(crate) use limits::{RunLimits, milliseconds};
pub use program::Program;
pub(crate) use program::{Invocation, literal};
pub(crate) use relay::may_reopen_streams;
pub(crate) use resident::{Resident, Residents};
pub(crate) use runner::Runner;
