//! What the journal keeps of one sample of a data set.

use judge_model::Verdict;
use serde::{Deserialize, Serialize};

/// How one sample of a data set did. Its JSON is part of the journal's format.
#[derive(Debug, Serialize, Deserialize)]
pub struct SampleResult {
    pub verdict: Verdict,
    pub message: String,
    pub tests_passed: usize,
    pub tests_total: usize,
    pub cpu_ms: f64,
    pub memory_kib: u64,
    /// Where the base tests have a score of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_passed: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sealed: Option<bool>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// The evidence on the first test that failed.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub test: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub expected: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
}
