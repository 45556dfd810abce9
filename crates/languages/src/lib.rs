//! What is particular to each language, and which of a submission's files are the program.
//!
//! Nothing here starts a process. It serves the other `judge` crates, and may change in any release.
#![forbid(unsafe_code)]

pub mod crash;
mod driver;
mod error;
pub mod jvm;
mod resolve;
mod table;

pub use driver::{Driver, EXPLANATION};
pub use error::BuildError;
pub use resolve::{Layout, Outline, Programs, Survey, bypassed_drivers, unit};
pub use table::{
    Buffer, EXECUTABLE, Language, Languages, Warmth, has_scripts, interpreter, shebang,
};
