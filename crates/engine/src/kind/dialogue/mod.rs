//! What interactive and communication tasks share: programs that run side by side and talk.

mod pipes;
mod side;
mod transcript;
mod watch;

pub(super) use pipes::{PIPES, PipeTasks, Relay, pipe, read, receiver};
pub(super) use side::Side;
pub(super) use transcript::Speaker;
pub(crate) use transcript::Transcript;
pub(super) use watch::{Stuck, Watch};
