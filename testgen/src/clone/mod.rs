//! The tests, the stress generator and the input validator of Clone.

mod pack;
mod script;
mod stress;
#[path = "../../validators/clone.rs"]
pub mod validator;

pub use pack::tests;
pub use stress::generate;

/// The source of [`validator`].
pub const VALIDATOR_SOURCE: &str = include_str!("../../validators/clone.rs");
