//! What is particular to each language, and which of a submission's files are the program.
//!
//! Nothing here starts a process. It serves the other `judge` crates, and may change in any release.
#![forbid(unsafe_code)]

mod conventions;
pub mod crash;
mod driver;
mod error;
pub mod jvm;
mod layout;
mod outline;
mod resolve;
mod rules;
mod table;
pub mod unit;

pub use conventions::Conventions;
pub use driver::Driver;
pub use error::{BuildError, CompileError};
pub use layout::Layout;
pub use outline::Outline;
pub use resolve::{Doubt, Project, resolve};
pub use table::{
    Buffer, EXECUTABLE, KnownCompiler, Language, Languages, QuickStart, Warmth, interpreter,
    shebang,
};
