//! Builds programs, runs them in the sandbox and judges them. It never prints.
//!
//! Every future here waits for one of `jobs` slots by itself, so callers may
//! poll many at once, and dropping one kills what it started. The runtime has
//! one thread: put long computation in [`blocking`].
#![allow(unused_variables)]

use std::time::Duration;

use crate::cache::Cache;
use crate::data::Data;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::problem::{Limits, Problem, Test};
use crate::report::{Award, Detail, Report, TestResult};
use crate::source::Source;
use crate::verdict::Verdict;

pub(crate) struct Engine {}

pub(crate) enum Event<'a> {
    /// Shown once, however often it is sent.
    Warning(&'a str),
    /// A `total` of 0 means that the end is not known.
    Progress {
        label: &'a str,
        done: u64,
        total: u64,
    },
}

/// Runs long computation or file work off the runtime's thread.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    todo!()
}

impl Engine {
    pub fn jobs(&self) -> usize {
        todo!()
    }
    /// Under `--no-cache` this is a private, empty cache.
    pub fn cache(&self) -> &Cache {
        todo!()
    }
    /// `full`, `partial` or `none`.
    pub fn sandbox_level(&self) -> &'static str {
        todo!()
    }
    pub fn emit(&self, event: Event<'_>) {
        todo!()
    }
    /// The hash of the data's bytes; that of an unchanged file is remembered between runs.
    pub fn digest(&self, data: &Data) -> Result<Digest> {
        todo!()
    }
    /// The id of the source's language (`c`, `cpp`, `rust`, `python`, `pypy`, `java`,
    /// `javascript`, `go`, `kotlin`, `shell`, or `executable`), installed or not.
    pub fn language_of(&self, source: &Source) -> Result<String, BuildError> {
        todo!()
    }
    /// The id for a language's id, ICPC code or other alias, in any case.
    pub fn language_id(&self, name: &str) -> Option<String> {
        todo!()
    }
    /// The ids of the languages that can be built here, `executable` included.
    pub async fn installed_languages(&self) -> Vec<String> {
        todo!()
    }
    /// Builds one of the problem's own programs, or takes it from the cache. Knows
    /// `build` and `run` scripts, executables, built-in programs and `.ctd` files.
    pub async fn build(&self, source: &Source) -> Result<Program, BuildError> {
        todo!()
    }
    /// Runs a program once in the sandbox.
    pub async fn execute(&self, program: &Program, call: Call) -> Result<Execution> {
        todo!()
    }
}

/// A program that is ready to run. Keep it for many runs: it holds warm sandboxes.
pub(crate) struct Program {
    pub name: String,
    pub language: String,
    /// Covers the source, the compiler and the flags.
    pub digest: Digest,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum BuildError {
    /// The compiler's words.
    #[error("{0}")]
    Compile(String),
    /// The language is not installed, not known or not allowed; one line that names the file.
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Failed(#[from] Error),
}

impl BuildError {
    /// For one of the problem's own programs, whose failure is never the contestant's.
    pub fn of_helper(self, name: &str) -> Error {
        todo!()
    }
}

/// One run of a generator, grader or the like.
pub(crate) struct Call {
    pub args: Vec<String>,
    /// Passed as it is.
    pub stdin: Data,
    /// Placed in the working folder, as they are.
    pub files: Vec<(String, Data)>,
    pub time: Duration,
    pub memory_mib: u64,
    pub output_mib: u64,
    /// Whether to bring back the files of the working folder.
    pub collect_files: bool,
}

impl Default for Call {
    /// No input, 60 s, 2 GiB of memory and 1 GiB of output.
    fn default() -> Self {
        todo!()
    }
}

pub(crate) struct Execution {
    /// The exit code, if it ended by itself within its limits.
    pub code: Option<i32>,
    /// Unless it exited 0: MLE, OLE, TLE or RTE, and the cause ("exited with code 1").
    pub fault: Option<(Verdict, String)>,
    pub stdout: Data,
    /// Escaped and shortened.
    pub stderr: String,
    pub files: Vec<(String, Data)>,
}

/// Judges programs on one problem. Its checkers and validators are built when first needed.
pub(crate) struct Judging<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    /// The problem's, until the caller changes them.
    pub limits: Limits,
    /// Build solutions with run-time checks.
    pub sanitize: bool,
}

/// Which tests to run, and how.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    /// Indices into the problem's tests, in order; `None` is all of them.
    pub tests: Option<Vec<usize>>,
    /// Go on after the grade is settled.
    pub all: bool,
    /// Take results from the cache, and store new ones there.
    pub reuse: bool,
    pub dialogue: Dialogue,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialogue {
    #[default]
    Never,
    /// The last exchanges of a failing test, from a second run.
    OnFailure,
    Whole,
}

/// What the checkers say of an output: AC, WA or JE.
pub(crate) struct Checked {
    pub verdict: Verdict,
    pub message: String,
    pub award: Option<Award>,
    pub detail: Detail,
}

/// What the input validators say of an input.
pub(crate) struct Validation {
    /// The first validator that refused it, and why.
    pub refusal: Option<Refusal>,
    /// By variable, where a validator reports them and they were asked for.
    pub bounds: Vec<Bound>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Refusal {
    pub validator: String,
    pub message: String,
    /// It died of a signal or a limit, and did not exit.
    pub crashed: bool,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Bound {
    pub variable: String,
    pub min_hit: bool,
    pub max_hit: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ValidateAs {
    /// Do not mend CRLF, a BOM or the last newline: for inputs that are meant to be invalid.
    pub raw: bool,
    pub with_bounds: bool,
}

impl<'a> Judging<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Self {
        todo!()
    }
    /// Builds a solution, with the problem's included files and within its limits.
    pub async fn build(&self, source: &Source) -> Result<Program, BuildError> {
        todo!()
    }
    /// Builds, runs and grades. CE and JE are verdicts; a missing language is an input error.
    pub async fn solution(&self, source: &Source, plan: &Plan) -> Result<Report> {
        todo!()
    }
    /// Runs tests in parallel. Results come in test order with their indices, to `on_result` as well.
    pub async fn tests(
        &self,
        program: &Program,
        plan: &Plan,
        on_result: impl FnMut(&TestResult) + Send,
    ) -> Vec<(usize, TestResult)> {
        todo!()
    }
    /// Judges one test, which need not be one of the problem's.
    pub async fn test(&self, program: &Program, test: &Test, dialogue: Dialogue) -> TestResult {
        todo!()
    }
    /// Like `test`, with what a batch solution printed, or a testlib interactor's output file.
    pub async fn test_with_output(
        &self,
        program: &Program,
        test: &Test,
        dialogue: Dialogue,
    ) -> (TestResult, Data) {
        todo!()
    }
    /// Grades results, which may come from elsewhere. `total` is how many tests were selected.
    pub async fn report(
        &self,
        solution: &str,
        language: &str,
        results: Vec<(usize, TestResult)>,
        total: usize,
    ) -> Report {
        todo!()
    }
    /// The report of a solution that never ran: CE with the compiler's words, or JE with the cause.
    pub fn unrun_report(&self, solution: &str, verdict: Verdict, words: String) -> Report {
        todo!()
    }
    /// Covers all that decides a test's result but the solution: data, arguments, checkers and limits.
    pub fn test_key(&self, test: &Test) -> Result<Digest> {
        todo!()
    }
    /// The first accepted solution that can be built here.
    pub async fn reference(&self) -> Result<Program> {
        todo!()
    }
    /// The answer file for a test, from a trusted solution with generous limits: its
    /// output, a testlib interactor's output file, or empty on an ICPC interactive or multi-pass problem.
    pub async fn answer(&self, reference: &Program, test: &Test) -> Result<Data> {
        todo!()
    }
    /// Runs the checkers of a problem that is not interactive on a given output.
    pub async fn check(&self, test: &Test, output: &Data) -> Checked {
        todo!()
    }
    /// Runs every input validator that can be built here; the rest get a warning.
    pub async fn validate(&self, test: &Test, how: ValidateAs) -> Result<Validation> {
        todo!()
    }
    /// Covers the validators that can be built here, and the test's input and arguments.
    pub async fn validation_key(&self, test: &Test) -> Result<Digest> {
        todo!()
    }
}
