//! The languages, and the tools that this machine has for them.

mod installed;
mod probe;
mod toolchain;

pub use installed::InstalledLanguage;
pub(crate) use judge_languages::{Buffer, KnownCompiler, Language, Warmth, interpreter, shebang};
pub use judge_languages::{EXECUTABLE, Languages};
pub(crate) use toolchain::Toolchains;
pub(crate) use toolchain::{Toolchain, is_program};
