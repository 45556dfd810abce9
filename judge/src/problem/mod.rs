//! A problem, whatever format it came from. Its tests exist by the time it is loaded.

pub(crate) mod expectation;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::data::Data;
use crate::scoring::Scoring;
use crate::source::{Source, SourceFile};
use expectation::Rule;

#[derive(Clone, Debug, Default)]
pub(crate) struct Problem {
    /// The short name: the bundled name or the folder's.
    pub name: String,
    pub title: Option<String>,
    pub format: Format,
    /// The package's folder; in the cache for a zip or a bundled problem. Never written to.
    pub root: PathBuf,
    /// The statement as text, for `judge show`.
    pub statement: Option<Data>,
    pub limits: Limits,
    pub timing: Timing,
    /// Talks to the solution. With the testlib protocol, `checkers` then read its output file.
    pub interactor: Option<Helper>,
    /// All must accept. With none and no interactor, tokens are compared as
    /// the test's `checker_args` say.
    pub checkers: Vec<Helper>,
    /// The most passes of a multi-pass problem.
    pub passes: Option<u32>,
    /// The files that solutions read and write in place of stdin and stdout.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// In judging order.
    pub tests: Vec<Test>,
    /// `None` on a pass-fail problem.
    pub scoring: Option<Scoring>,
    pub input_validators: Vec<Helper>,
    /// A BAPCtools extension: each gets an answer on stdin and the input's path, and exits with 42.
    pub answer_validators: Vec<Source>,
    /// Cases that test the validators, not the solutions.
    pub validator_cases: Vec<ValidatorCase>,
    pub solutions: Vec<Reference>,
    /// Files laid over every solution, by ICPC language code or `default`.
    pub includes: BTreeMap<String, Vec<SourceFile>>,
    /// The ICPC codes of the languages allowed; empty allows all.
    pub languages: Vec<String>,
    /// Where `stress` gets fresh inputs.
    pub generators: Vec<Generator>,
    /// What generators made that `root` lacks, by path from `root`: `data/secret/1.in`.
    pub generated: Vec<(String, Data)>,
    /// Harmless ways in which the package strays from its format; `verify` shows them.
    pub warnings: Vec<String>,
    /// A sentence for each generator that gave different files in two runs.
    pub unsteady_generators: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    IcpcLegacy,
    IcpcDraft,
    Icpc2025,
    Polygon,
    #[default]
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Limits {
    /// CPU time for one test, or one pass.
    pub time: Duration,
    pub memory_mib: u64,
    /// Stdout, stderr and files together.
    pub output_mib: u64,
    pub code_kib: Option<u64>,
    pub compilation_time: Duration,
    pub compilation_memory_mib: u64,
    /// For checkers and interactors.
    pub validation_time: Duration,
    pub validation_memory_mib: u64,
    pub validation_output_mib: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory_mib: 2048,
            output_mib: 8,
            code_kib: None,
            compilation_time: Duration::from_secs(60),
            compilation_memory_mib: 2048,
            validation_time: Duration::from_secs(20),
            validation_memory_mib: 2048,
            validation_output_mib: 8,
        }
    }
}

/// The margins that the time limit should keep from the reference solutions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    pub ac_to_time_limit: f64,
    pub time_limit_to_tle: f64,
    pub resolution: Duration,
    /// Whether the limit was worked out from the reference solutions.
    pub derived: bool,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            ac_to_time_limit: 2.0,
            time_limit_to_tle: 1.5,
            resolution: Duration::from_secs(1),
            derived: false,
        }
    }
}

/// A checker, an interactor or an input validator.
#[derive(Clone, Debug)]
pub(crate) struct Helper {
    pub source: Source,
    pub protocol: Protocol,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
pub(crate) enum Protocol {
    /// Exit 42 accepts and 43 rejects
    Icpc,
    /// Exit 0 accepts, 1 and 2 reject
    Testlib,
}

/// The engine mends CRLF, a BOM and a missing last newline as it reads the data.
#[derive(Clone, Debug)]
pub(crate) struct Test {
    /// Such as `secret/group1/03-large`.
    pub name: String,
    pub input: Data,
    pub answer: Data,
    /// Shared between the tests of a group.
    pub settings: Arc<TestSettings>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TestSettings {
    /// Whether contestants may see the test's data.
    pub public: bool,
    /// The solution's arguments.
    pub args: Vec<String>,
    /// Files for the solution's working folder, by relative path.
    pub files: Vec<(String, Data)>,
    /// For the checkers, the interactor or the token comparison.
    pub checker_args: Vec<String>,
    pub validator_args: ValidatorArgs,
}

#[derive(Clone, Debug)]
pub(crate) enum ValidatorArgs {
    All(Vec<String>),
    /// By the validator's `Source::name`, with or without its extension.
    ByName(BTreeMap<String, Vec<String>>),
}

impl Default for ValidatorArgs {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ValidatorCase {
    pub test: Test,
    pub kind: CaseKind,
}

#[derive(Clone, Debug)]
pub(crate) enum CaseKind {
    InvalidInput,
    ValidInput,
    InvalidOutput(Data),
    ValidOutput(Data),
}

/// A solution that comes with the package.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    /// Named by its place in the package: `wrong_answer/grid.cpp`.
    pub source: Source,
    /// All of them must hold.
    pub rules: Vec<Rule>,
    /// The one that the authors trust most.
    pub is_model: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Generator {
    /// A bundled problem's generator, whose random choices can be shrunk.
    Bundled(&'static str),
    /// A package's program with the arguments of one of its tests. `{seed}` in
    /// an argument stands for a seed; a testlib generator has none and seeds
    /// itself from all its arguments. The input is what it prints, or the file
    /// `testcase.in` if it writes that.
    Command { source: Arc<Source>, args: Vec<String>, settings: Arc<TestSettings> },
}

impl Problem {
    /// The solutions that must pass every test, the model solution first.
    pub fn accepted(&self) -> Vec<&Reference> {
        let accepted = |solution: &&Reference| solution.rules.iter().any(Rule::demands_acceptance);
        let mut solutions: Vec<_> = self.solutions.iter().filter(accepted).collect();
        solutions.sort_by_key(|solution| !solution.is_model);
        solutions
    }

    /// The package's own solution at this path, with its constants, language and entry point.
    pub fn solution_at(&self, path: &Path) -> Option<&Source> {
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let path = folder.canonicalize().ok()?.join(path.file_name()?);
        let name = path.strip_prefix(self.root.join("submissions")).ok()?;
        let mut sources = self.solutions.iter().map(|solution| &solution.source);
        sources.find(|source| name == Path::new(&source.name))
    }

    /// A test on an input from elsewhere, with the settings of the last test,
    /// whose group is usually the least restricted.
    pub fn extra_test(&self, name: &str, input: Data) -> Test {
        let last = self.tests.last().map(|test| test.settings.clone());
        Test {
            name: name.to_owned(),
            input,
            answer: Data::empty(),
            settings: last.unwrap_or_default(),
        }
    }
}
