//! A task: all of a problem that decides a verdict.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::assignment::Assignment;
use crate::data::Data;
use crate::digest::{Digest, Key};
use crate::error::{Error, Result};
use crate::normalize::Text;
use crate::path::check_paths;
use crate::scoring::Scoring;
use crate::source::{Source, SourceFile};

/// All that decides a verdict, besides the submission. It is also what a worker is sent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// The problem's short name.
    pub name: String,
    pub kind: Kind,
    /// All must accept. With none and no interactor, tokens are compared as
    /// the test's `checker_args` say.
    pub checkers: Vec<Helper>,
    /// The most passes of a multi-pass problem.
    pub passes: Option<u32>,
    pub limits: Limits,
    pub build: BuildRules,
    pub text: Text,
    /// Whether the output of a program that ends by itself is judged, whatever its exit status.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignores_exit_status: bool,
    /// Whether a batch task's named files replace stdin and stdout, and do not only stand beside them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_only_files: bool,
    /// Whether the checkers and the interactor find the submitted files in their working folder.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shows_submission: bool,
    /// Whether a program that never gets its share of a core has TLE in place of JE. It can bring
    /// that about itself, by lowering its priority, and a model's sample must not escape its score.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blames_starved_program: bool,
    /// In judging order. Shared, so that a copy of the task under other limits costs little.
    pub tests: Arc<Vec<Test>>,
    /// `None` on a pass-fail problem.
    pub scoring: Option<Scoring>,
    /// What the package expects checkers to say. A long message is cut, but keeps these.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expected_messages: Vec<String>,
    /// Keeps the files that the tests name from being evicted.
    #[doc(hidden)]
    #[serde(skip)]
    pub keeps: Option<Arc<dyn Any + Send + Sync>>,
}

/// How a submission meets a test.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It reads the input and writes an output, which may be files beside stdin and stdout.
    Batch { input_file: Option<String>, output_file: Option<String> },
    /// It talks to this interactor. With testlib's protocol, the checkers then read the interactor's output file.
    Interactive(Helper),
    /// Copies of it talk to a manager, each over two FIFOs of its own. With checkers, these judge
    /// what the manager prints.
    Communication {
        manager: Helper,
        processes: usize,
        /// Whether a process is given the FIFOs' paths, or has them as stdin and stdout.
        opens_fifos: bool,
    },
    /// It runs twice, with `0` or `1` and the path of a file that passes from the first run to the
    /// second. The first reads the input, and the second prints the output.
    TwoSteps,
    /// It is the outputs themselves, in files named after the tests. A program runs as in a batch task.
    OutputOnly { input_file: Option<String>, output_file: Option<String> },
    /// A framework runs all the tests in the submission's own process, and reports on each. A test's
    /// input tells the framework's harness what to run.
    Unit(Arc<Assignment>),
    /// The tests run in a sandbox of their own, and call the submission, which is one Python file.
    Sealed {
        /// The way of testing and what the tests have in common, as JSON for the engine's `kind/sealed/`.
        setup: String,
        /// Whether the answers come from a reference solution in the setup.
        has_reference: bool,
    },
}

impl Kind {
    /// The most processes of a communication task.
    pub const MAX_PROCESSES: usize = 64;

    #[doc(hidden)]
    pub const OUTPUT_ONLY: Self = Self::OutputOnly { input_file: None, output_file: None };

    /// What `judge show` and the service call it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Batch { .. } => "batch",
            Self::Interactive(_) => "interactive",
            Self::Communication { .. } => "communication",
            Self::TwoSteps => "two-steps",
            Self::OutputOnly { .. } => "output-only",
            Self::Unit { .. } => "unit-tests",
            Self::Sealed { .. } => "sealed-tests",
        }
    }
}

impl Default for Kind {
    fn default() -> Self {
        Self::Batch { input_file: None, output_file: None }
    }
}

/// What a task asks of the build of a submission, and adds to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BuildRules {
    /// The ICPC codes of the languages allowed; empty allows all.
    pub languages: Vec<String>,
    /// Files laid over every submission, a driver among them, by ICPC language code or `default`.
    pub includes: BTreeMap<String, Vec<SourceFile>>,
    /// If some languages have a driver among their files, the others are refused.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_driver: bool,
    /// Build with run-time checks.
    pub sanitize: bool,
    /// More words for the submission's compiler. A language that takes none is refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// The same for one language, by its code.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub flags_by_language: BTreeMap<String, Vec<String>>,
    /// The name under which a driver in Python or Pascal imports the submission.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    /// A script that is run in the place of a Python submission, with its main file's path as the first argument.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python_harness: Option<SourceFile>,
    /// Whether that script, given `--check` and the path, checks the syntax in place of Python.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub harness_checks_syntax: bool,
    /// Whether warm Python has the usual modules imported already, since the harness imports them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub preloads_python: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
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

/// A checker, an interactor, a manager or an input validator.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Helper {
    pub source: Source,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Protocol {
    /// Exit 42 accepts and 43 rejects.
    Icpc,
    /// Exit 0 accepts, 1 and 2 reject.
    Testlib,
    /// It exits with 0, and prints the share of the points that the output earns.
    Cms,
}

/// Its input and answer are read as the task's [`Text`] says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    /// Such as `secret/group1/03-large`.
    pub name: String,
    pub input: Data,
    pub answer: Data,
    /// Shared between the tests of a group.
    pub settings: Arc<TestSettings>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestSettings {
    /// Whether contestants may see the test's data.
    pub public: bool,
    /// What the test is about, from its docstring or display name; empty if contestants get none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// For a contestant who fails the test; empty if there is none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hint: String,
    /// The solution's arguments.
    pub args: Vec<String>,
    /// Files for the solution's working folder, by relative path.
    pub files: Vec<(String, Data)>,
    /// Files that the solution must write, by relative path, each with its answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<(String, Data)>,
    /// For the checkers, an ICPC interactor or the token comparison.
    pub checker_args: Vec<String>,
    pub validator_args: ValidatorArgs,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ValidatorArgs {
    All(Vec<String>),
    /// By the validator's `Source::name`, with or without its extension.
    ByName(BTreeMap<String, Vec<String>>),
    /// Only these run, each by its `Source::name`; one may run with several lists of arguments.
    Calls(Vec<(String, Vec<String>)>),
}

impl Default for ValidatorArgs {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Test {
    pub fn new(name: impl Into<String>, input: Data, answer: Data) -> Self {
        Self { name: name.into(), input, answer, settings: Arc::default() }
    }

    /// The same test on another input, for which neither its answer nor its output files hold.
    #[doc(hidden)]
    pub fn with_input(&self, input: Data) -> Self {
        let mut test = Self { input, answer: Data::empty(), ..self.clone() };
        if !test.settings.outputs.is_empty() {
            Arc::make_mut(&mut test.settings).outputs.clear();
        }
        test
    }
}

impl Task {
    /// A pass-fail batch task that compares tokens, under the default limits.
    pub fn new(name: impl Into<String>, tests: Vec<Test>) -> Self {
        Self { name: name.into(), tests: tests.into(), ..Self::default() }
    }

    /// The program that submissions talk to: the interactor or the manager.
    pub fn interactor(&self) -> Option<&Helper> {
        match &self.kind {
            Kind::Interactive(helper) | Kind::Communication { manager: helper, .. } => Some(helper),
            _ => None,
        }
    }
}

#[doc(hidden)]
impl Task {
    /// Whether a program that exits with an error is sure to get RTE for it.
    pub fn fails_every_crash(&self) -> bool {
        matches!(self.kind, Kind::Batch { .. }) && !self.ignores_exit_status
    }

    /// The interactor and the checkers.
    pub fn referees(&self) -> impl Iterator<Item = &Helper> {
        self.interactor().into_iter().chain(&self.checkers)
    }

    /// The files that submissions read and write beside stdin and stdout.
    pub fn io_files(&self) -> Vec<&str> {
        match &self.kind {
            Kind::Batch { input_file, output_file }
            | Kind::OutputOnly { input_file, output_file } => {
                input_file.iter().chain(output_file).map(String::as_str).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn tests_mut(&mut self) -> &mut Vec<Test> {
        Arc::make_mut(&mut self.tests)
    }

    /// The data of every test.
    pub fn data_mut(&mut self) -> impl Iterator<Item = &mut Data> {
        self.tests_mut().iter_mut().flat_map(|Test { input, answer, settings, .. }| {
            let has_own = !settings.files.is_empty() || !settings.outputs.is_empty();
            let own = has_own.then(|| Arc::make_mut(settings)).into_iter();
            let own = own.flat_map(|own| own.files.iter_mut().chain(&mut own.outputs));
            [input, answer].into_iter().chain(own.map(|(_, data)| data))
        })
    }

    /// Covers how a run is judged, and nothing that only adds up its results.
    pub fn rules_digest(&self) -> Digest {
        let mut key = Key::new("rules");
        key.add(env!("CARGO_PKG_VERSION")).add_value((&self.kind, &self.checkers));
        for message in &self.expected_messages {
            key.add(message);
        }
        key.add_value(self.ignores_exit_status);
        if self.shows_submission {
            key.add("submission shown");
        }
        if self.uses_only_files {
            key.add("only files");
        }
        key.add_value((self.passes, self.limits, self.text, self.scoring.is_some())).finish()
    }

    /// Refuses what no loader would make: a task may come from another program or machine.
    pub fn check(&self) -> Result<()> {
        if self.tests.is_empty() {
            return Err(Error::at(&self.name, "the problem has no tests"));
        }
        for flags in self.build.flags_by_language.values().chain([&self.build.flags]) {
            check_words(&self.name, "compiler flags", flags)?;
        }
        if let Kind::Communication { processes, .. } = self.kind
            && !(1..=Kind::MAX_PROCESSES).contains(&processes)
        {
            let cause = format!("a manager talks to 1 to {} processes", Kind::MAX_PROCESSES);
            return Err(Error::at(&self.name, cause));
        }
        for name in self.io_files().into_iter().chain(self.build.module.as_deref()) {
            check_paths(&self.name, [name].into_iter())?;
        }
        if let Kind::Unit(assignment) = &self.kind {
            for files in assignment.visible_files.iter().chain([&assignment.files]) {
                check_paths(&self.name, files.iter().map(|file| &*file.path))?;
            }
            check_paths(&self.name, assignment.student_files.iter().map(String::as_str))?;
        }
        for test in self.tests.iter() {
            for files in [&test.settings.files, &test.settings.outputs] {
                check_paths(&test.name, files.iter().map(|(path, _)| &**path))?;
            }
            let is_compared = matches!(self.kind, Kind::Batch { .. }) && self.checkers.is_empty();
            if !test.settings.outputs.is_empty() && !is_compared {
                let cause = "output files can be checked only in a batch task without a checker";
                return Err(Error::at(&test.name, cause));
            }
        }
        match &self.scoring {
            Some(scoring) if !scoring.is_tree_over(self.tests.len()) => {
                Err(Error::at(&self.name, "its groups are not a tree that holds each test"))
            }
            _ => Ok(()),
        }
    }
}

/// Refuses words that would not fit in a command.
pub(crate) fn check_words(owner: &str, what: &str, words: &[String]) -> Result<()> {
    const MAX_WORDS: usize = 1000;
    const MAX_WORD_BYTES: usize = 16 << 10;
    if words.len() > MAX_WORDS || words.iter().map(String::len).sum::<usize>() > MAX_WORD_BYTES {
        let kib = MAX_WORD_BYTES >> 10;
        return Err(Error::at(
            owner,
            format!("the {what} are over {MAX_WORDS} words or {kib} KiB"),
        ));
    }
    if words.iter().any(|word| word.contains('\0')) {
        Err(Error::at(owner, format!("the {what} hold a NUL")))
    } else {
        Ok(())
    }
}
