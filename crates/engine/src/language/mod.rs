//! The languages, and the tools that this machine has for them.

mod installed;
mod probe;
mod table;
mod toolchain;

pub use installed::InstalledLanguage;
pub(crate) use table::{Buffer, Language, Warmth, has_scripts, interpreter, shebang};
pub use table::{EXECUTABLE, Languages};
pub use toolchain::Toolchains;
pub(crate) use toolchain::{Toolchain, is_program};
