//! The tests, the stress generator and the input validator of Portal.

mod pack;
mod script;
mod stress;
#[path = "../../validators/portal.rs"]
pub mod validator;

pub use pack::tests;
pub use stress::generate;

/// The source of [`validator`].
pub const VALIDATOR_SOURCE: &str = include_str!("../../validators/portal.rs");
