//! Seeded test generators with shrinking.
//!
//! A [`Generator`] turns [`Choices`] into a valid input. The [`Shrinker`] edits the
//! choices and never the text, so it needs no validator and knows no problem.
//!
//! ```
//! use judge_testgen::{Choices, Shrinker};
//!
//! fn numbers(choices: &mut Choices, size: u64) -> String {
//!     let mut text = String::new();
//!     choices.repeat(1..=size, size, |choices| text += &format!("{}\n", choices.range(0..=999)));
//!     text
//! }
//! let fails = |input: &str| input.lines().any(|number| number.len() == 3);
//!
//! let mut choices = Choices::seeded(0, "example");
//! assert!(fails(&numbers(&mut choices, 50)));
//! let mut shrinker = Shrinker::new(numbers, 50, choices.recorded().to_vec());
//! while let Some(input) = shrinker.candidate() {
//!     shrinker.report(fails(&input));
//! }
//! assert_eq!(shrinker.best(), "100\n");
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod choices;
pub mod clone;
pub mod lonewolf;
mod pack;
pub mod portal;
mod shrink;
mod text;
mod values;

pub use choices::Choices;
pub use pack::TestSpec;
pub use shrink::Shrinker;

/// Makes a valid input of at most about `size` elements or operations, for any `size`
/// from 1 to 100,000 and any choices whatever.
pub type Generator = fn(&mut Choices, size: u64) -> String;

/// The sources of the generators, for fingerprinting what they write.
#[doc(hidden)]
pub const SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
