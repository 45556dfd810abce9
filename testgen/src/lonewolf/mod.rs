//! The tests, the stress generator and the input validator of Lone Wolf.

mod pack;
mod stress;
#[path = "../../validators/lonewolf.rs"]
pub mod validator;

pub use pack::tests;
pub use stress::generate;

/// The source of [`validator`].
pub const VALIDATOR_SOURCE: &str = include_str!("../../validators/lonewolf.rs");

/// The most pairs that an array can hold beside the wolf.
const MAX_PAIRS: u64 = 49_999;

/// The test in which every one of the ascending `distinct` values occurs twice, but for
/// the one at index `wolf`.
fn render(distinct: &[u64], wolf: u64) -> String {
    let mut array: Vec<u64> = distinct.iter().flat_map(|&value| [value, value]).collect();
    array.remove(2 * wolf as usize);
    crate::text::counted_line(&array)
}
