//! What judging a solution found. These types are the JSON that `run` prints.
//!
//! Text from programs is already escaped for terminals and bounded in size.

use serde::{Deserialize, Serialize};

use crate::assignment::{Advice, Check};
use crate::compare::{Difference, Leniency};
use crate::verdict::Verdict;

/// The `schema` field of every JSON document.
pub const SCHEMA: u32 = 1;

/// One solution on one problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout.
    pub schema: u32,
    /// The problem's short name.
    pub problem: String,
    /// The solution's file name.
    pub solution: String,
    /// That of the first failing test, or what the package's grading says.
    pub verdict: Verdict,
    /// The score, on a scoring problem.
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    /// Why the verdict is not AC, in one line.
    pub message: String,
    pub language: Option<String>,
    /// `full`, `partial` or `none`.
    pub sandbox: String,
    pub sandbox_layers: Vec<String>,
    /// Where the tests are code: whether the submission had no way to see or change them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sealed: Option<bool>,
    pub time_limit_ms: f64,
    pub memory_limit_mib: u64,
    /// What the compiler said, when the verdict is CE.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub compiler_output: String,
    /// A sentence for each guess that could have changed the verdict.
    #[serde(default)]
    pub doubts: Vec<String>,
    /// For the student: how to fix a submission that fails unit tests for its form.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub advice: String,
    /// How many tests were selected; `tests` holds those that were judged.
    pub tests_total: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    /// In test order.
    pub tests: Vec<TestResult>,
    /// What the solution printed on an input of the user's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stdout: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
}

/// One solution on one test.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestResult {
    /// Such as `secret/007`.
    pub name: String,
    /// The verdict on this test.
    pub verdict: Verdict,
    /// User and system time of the whole process tree.
    pub cpu_ms: f64,
    /// From start to exit.
    pub wall_ms: f64,
    /// Peak resident memory of the whole process tree.
    pub memory_kib: u64,
    /// The cause, in one line.
    pub message: String,
    /// The validator's `teammessage.txt`, for the contestant. What else it says, in `message`
    /// and `detail`, is for the jury.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub team_message: String,
    /// What the interactor counted, where it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queries: Option<u64>,
    /// What the checker awarded, before the problem's scoring.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub award: Option<Award>,
    /// Taken from an earlier run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// Another run might differ (JE, a starved or narrowly late run, a library that is not
    /// installed): never store it for reuse.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
    /// The test failed, and its input or answer is not UTF-8.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub not_utf8: bool,
    /// On a unit test that earned points in the submission's own process.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Award {
    /// From `score.txt`, testlib's `points`, or a unit test that sets its own score.
    Score(f64),
    /// From `score_multiplier.txt`, or testlib's `_pc`.
    Multiplier(f64),
}

/// The evidence behind a verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// Lines that start with `<` (to the solution) or `>` (from it).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogue: Vec<String>,
    /// How many earlier lines of the dialogue are left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub dialogue_skipped: u64,
    /// The solution's stderr; on JE, that of the program at fault.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// The checker's whole message, where `message` does not hold it all.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub checker_message: String,
    /// The call that a sealed test made, and the value that it expected.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub expected: String,
    /// The start of what a batch solution printed, or the value that a function returned.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// A looser match, with which the test would have passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passes_with: Option<Leniency>,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    /// Such as `secret/group1`.
    pub name: String,
    /// `None` if none of it was run.
    pub verdict: Option<Verdict>,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
}

impl Report {
    /// A report with nothing in it yet.
    #[doc(hidden)]
    pub fn new(problem: &str, solution: &str, verdict: Verdict) -> Self {
        Self {
            schema: SCHEMA,
            problem: problem.to_owned(),
            solution: solution.to_owned(),
            verdict,
            score: None,
            max_score: None,
            message: String::new(),
            language: None,
            sandbox: String::new(),
            sandbox_layers: Vec::new(),
            sealed: None,
            time_limit_ms: 0.0,
            memory_limit_mib: 0,
            compiler_output: String::new(),
            doubts: Vec::new(),
            advice: String::new(),
            tests_total: 0,
            groups: Vec::new(),
            tests: Vec::new(),
            stdout: None,
            stderr: None,
        }
    }
}

#[doc(hidden)]
impl TestResult {
    /// A result that no run stands behind, such as a judge error.
    pub fn unrun(name: &str, verdict: Verdict, message: String) -> Self {
        Self {
            name: name.to_owned(),
            verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            message,
            team_message: String::new(),
            queries: None,
            award: None,
            cached: false,
            unsure: verdict == Verdict::Je,
            not_utf8: false,
            check: None,
            advice: None,
            detail: None,
        }
    }

    /// Everything that the checker or interactor said.
    pub fn checker_message(&self) -> &str {
        match &self.detail {
            Some(detail) if !detail.checker_message.is_empty() => &detail.checker_message,
            _ => &self.message,
        }
    }
}
