//! Problems and samples as evaluations of models hold them: rows of JSON.
//!
//! It serves the `judge` command, and may change in any release.
#![forbid(unsafe_code)]

mod description;
mod entry;
mod extract;
mod ids;
pub mod json;
mod layouts;
mod problems;
mod request;
mod rows;
mod samples;

use std::path::Path;

pub use description::Description;
pub use entry::{Code, Entry, Form};
pub use ids::Id;
pub use problems::Problems;
pub use request::{Request, Wanted};
pub use samples::{Sample, SampleError, Samples};

pub fn is_named_like_one(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz");
    !path.is_dir() && [".jsonl", ".ndjson", ".json"].iter().any(|end| name.ends_with(end))
}
