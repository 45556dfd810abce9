//! Where an output first differs from the answer, with the lines around that place.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// In the solution's output, from 1.
    pub line: u64,
    /// The tokens that differ; `None` is the end of the text.
    pub expected: Option<String>,
    pub found: Option<String>,
    pub expected_context: Vec<ContextLine>,
    pub found_context: Vec<ContextLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContextLine {
    pub number: u64,
    pub text: String,
    /// Whether the difference is on this line.
    pub differs: bool,
}
