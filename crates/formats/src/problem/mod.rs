//! A problem, whatever format it came from. Its tests exist by the time it is loaded.

pub mod expectation;
pub mod marks;
pub(crate) mod overrides;
pub mod redaction;
pub mod rules;
pub mod settings;
pub(crate) mod warnings;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_model::{Data, Helper, Source, Task, Test, TestSettings, text};

use self::expectation::Rule;
use crate::files::boundary::Boundary;

/// A task, with all else that its package holds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Problem {
    pub task: Task,
    pub title: Option<String>,
    pub format: Format,
    /// The package's folder; in the cache for a zip or a bundled problem. Never written to.
    pub root: PathBuf,
    /// The statement as text, for `judge show`.
    pub statement: Option<Data>,
    /// The tests that have no answer, and so cannot be judged, where the overrides allow those.
    pub unanswered: Vec<usize>,
    pub timing: Timing,
    /// The run from which the time limit was derived.
    pub time_limit_set_by: Option<TimedRun>,
    /// Run as `TOOL -f INPUT SOLUTION...`, it plays the interactor for contestants.
    pub testing_tool: Option<Source>,
    pub input_validators: Vec<Helper>,
    /// A BAPCtools extension: each gets an answer on stdin and the input's path, and exits with 42.
    pub answer_validators: Vec<Source>,
    /// Cases that test the validators, not the solutions.
    pub validator_cases: Vec<ValidatorCase>,
    pub solutions: Vec<Reference>,
    /// Where `stress` gets fresh inputs.
    pub generators: Vec<Generator>,
    /// What generators made that `root` lacks, by path from `root`: `data/secret/1.in`.
    pub generated: Vec<(String, Data)>,
    /// Harmless ways in which the package departs from its format; `verify` shows them.
    pub warnings: Vec<String>,
    /// The modules that unit tests import and that are taken for the students', only since they are absent.
    pub assumed_files: Vec<String>,
    /// Choices that were made in reading it, which the user may want to know.
    pub notes: Vec<String>,
    /// For an input from elsewhere, where the problem has no test to take settings from.
    pub default_settings: Arc<TestSettings>,
    /// A sentence for each generator that gave different files in two runs.
    pub unsteady_generators: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    IcpcLegacy,
    IcpcDraft,
    Icpc2025,
    Polygon,
    /// A repository of the IOI's Task Preparation System.
    Tps,
    /// What TPS exports for CMS.
    TpsExport,
    /// CMS's and task-maker's `task.yaml`.
    Italian,
    LibraryChecker,
    /// A file or a folder of unit tests.
    UnitTests,
    #[default]
    Plain,
}

/// The margins that the time limit should keep from the reference solutions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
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

/// How long a solution takes on a test.
#[derive(Clone, Debug, serde::Serialize)]
pub struct TimedRun {
    pub solution: String,
    pub test: String,
    pub cpu_ms: f64,
}

#[derive(Clone, Debug)]
pub struct ValidatorCase {
    pub test: Test,
    pub kind: CaseKind,
}

#[derive(Clone, Debug)]
pub enum CaseKind {
    InvalidInput,
    ValidInput,
    InvalidOutput(Data),
    ValidOutput(Data),
}

/// A solution that comes with the package.
#[derive(Clone, Debug)]
pub struct Reference {
    /// Named by its place in the package: `wrong_answer/grid.cpp`.
    pub source: Source,
    /// All of them must hold.
    pub rules: Vec<Rule>,
    /// The one that the authors trust most.
    pub is_model: bool,
}

#[derive(Clone, Debug)]
pub enum Generator {
    /// A bundled problem's generator, whose random choices can be shrunk.
    Bundled(&'static str),
    /// A package's program with the arguments of one of its tests. `{seed}` in
    /// an argument stands for a seed; a testlib generator has none and seeds
    /// itself from all its arguments. The input is what it prints, or the file
    /// `testcase.in` if it writes that.
    Command { source: Arc<Source>, args: Vec<String>, settings: Arc<TestSettings> },
}

#[doc(hidden)]
impl Problem {
    pub fn is_icpc(&self) -> bool {
        matches!(self.format, Format::IcpcLegacy | Format::IcpcDraft | Format::Icpc2025)
    }

    /// The solutions that must pass every test, the model solution first.
    pub fn accepted(&self) -> Vec<&Reference> {
        let accepted = |solution: &&Reference| solution.rules.iter().any(Rule::demands_acceptance);
        let mut solutions: Vec<_> = self.solutions.iter().filter(accepted).collect();
        solutions.sort_by_key(|solution| !solution.is_model);
        solutions
    }

    /// A source that was read from this path. If it is one of the package's own solutions, it
    /// gets that one's constants, language and entry point.
    pub fn as_listed(&self, path: &Path, read: Source) -> Source {
        let Some(own) = self.solution_at(path) else { return read };
        Source { name: read.name, language: read.language.or(own.language.clone()), ..own.clone() }
    }

    /// A file of an ICPC package by its path from `data/`, be it there or generated.
    pub fn data_file(&self, name: &str) -> Option<Data> {
        let path = format!("data/{name}");
        let on_disk = self.root.join(&path);
        if on_disk.is_file() && Boundary::of(&self.root).is_ok_and(|it| it.check(&on_disk).is_ok())
        {
            return Some(Data::File(on_disk));
        }
        self.generated.iter().find(|(made, _)| *made == path).map(|(_, data)| data.clone())
    }

    fn solution_at(&self, path: &Path) -> Option<&Source> {
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let path = folder.canonicalize().ok()?.join(path.file_name()?);
        let top = if self.is_icpc() { "submissions" } else { "" };
        let name = path.strip_prefix(self.root.join(top)).ok()?;
        let mut sources = self.solutions.iter().map(|solution| &solution.source);
        sources.find(|source| name == Path::new(&source.name))
    }

    /// A test on an input from elsewhere, with the settings of the last test,
    /// whose group is usually the least restricted.
    pub fn extra_test(&self, name: &str, input: Data) -> Test {
        match self.task.tests.last() {
            Some(last) => Test { name: name.to_owned(), ..last.with_input(input) },
            None => Test {
                settings: self.default_settings.clone(),
                ..Test::new(name, input, Data::empty())
            },
        }
    }
}

/// Whether the program, apart from testlib itself, has one of the words in it.
pub fn mentions(source: &Source, words: &[&str]) -> bool {
    let mut files = source.files.iter().filter(|file| text::leaf(&file.path) != "testlib.h");
    files.any(|file| {
        words.iter().any(|word| memchr::memmem::find(&file.contents, word.as_bytes()).is_some())
    })
}
