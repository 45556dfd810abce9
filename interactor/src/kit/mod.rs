//! Readers and the ICPC exit protocol, for interactors and input validators.
//!
//! Exported packages build this folder as a crate of its own, so it keeps to `std`
//! and to what editions 2018 and 2021 accept.

mod dialogue;
mod input;
mod integer;
mod protocol;
mod quote;
mod tokens;

pub use self::dialogue::Dialogue;
pub use self::input::{Input, Invalid};
pub use self::protocol::{interact, validate_input};
pub use self::tokens::{Failure, Tokens};
