//! An assignment whose tests are code, and what its results tell beyond their verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::source::SourceFile;

/// A teacher's unit tests, which a framework runs in one folder with the submission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assignment {
    pub framework: Framework,
    /// Tests, helpers and data. They win over a student's files of the same paths.
    pub files: Vec<SourceFile>,
    /// The paths of those that hold tests.
    pub test_files: Vec<String>,
    /// The paths at which the tests expect what students hand in.
    pub student_files: Vec<String>,
    /// The files with nothing of the hidden tests in them, for the run that gives a student's
    /// evidence. Where tests are hidden and this is `None`, a student gets no evidence.
    pub visible_files: Option<Vec<SourceFile>>,
    /// The paths of the teacher's files that the submission does not get when a pass is checked.
    pub withheld: Vec<String>,
    /// The indices of the tests whose passes cannot be checked even for the teacher's solution.
    pub uncheckable: Vec<usize>,
    /// JSON that only the framework's harness reads.
    pub setup: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Framework {
    Pytest,
    Unittest,
    Junit,
    /// Any other, which the teacher's own command runs.
    Command,
}

impl Assignment {
    pub fn new(framework: Framework, files: Vec<SourceFile>, test_files: Vec<String>) -> Self {
        Self {
            framework,
            files,
            test_files,
            student_files: Vec::new(),
            visible_files: None,
            withheld: Vec::new(),
            uncheckable: Vec::new(),
            setup: String::new(),
        }
    }
}

impl Framework {
    pub fn is_python(self) -> bool {
        matches!(self, Self::Pytest | Self::Unittest)
    }
}

/// What came of running a passed unit test again, with the submission in a sandbox of its own.
///
/// Like [`Advice`], it holds no text of a program's, and so may be told of a hidden test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Confirmed,
    /// It failed, and nothing but a forgery explains the first pass. The test has failed.
    Forged,
    /// It failed after the submission had given it one of its own objects.
    OwnObject,
    /// The submission imports a module that belongs to the tests.
    ImportsTests,
    /// It failed for another reason.
    Differs,
    /// It was stopped, or crashed.
    Unfinished,
    /// Java and commands have no second run, and these are what their one run notices.
    Reflects,
    TakesLibraryName,
    SkippedCases,
    NamesFramework,
    UnplacedFailure,
}

impl Check {
    /// Why a person should look at the result, if at all.
    pub fn cause(self) -> Option<&'static str> {
        Some(match self {
            Self::Confirmed => return None,
            Self::Forged => "the pass was forged, and does not count",
            Self::OwnObject => {
                "the pass rests on how an object of the submission's compares, and is not confirmed"
            }
            Self::ImportsTests => "the submission imports or changes a module of the tests",
            Self::Reflects => {
                "the submission uses reflection, a process or the test framework, with which it could change the tests"
            }
            Self::TakesLibraryName => {
                "the tests use a class of the submission's in the place of the JDK's of that name"
            }
            Self::SkippedCases => "some cases of the test were skipped",
            Self::NamesFramework => {
                "the submission names parts of the test framework or of its report"
            }
            Self::UnplacedFailure => "the command reports a failure that belongs to no test",
            Self::Differs => {
                "the pass is not confirmed, as the test fails with the submission in a process of its own"
            }
            Self::Unfinished => {
                "the pass is not confirmed, as the test does not finish with the submission in a process of its own"
            }
        })
    }
}

/// A cause of a failed unit test that lies in the submission's form, and not in its logic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    ReadsInputOnImport,
    ExitsOnImport,
    FailsOnImport,
    MissingFile,
    MissingName,
    Skipped,
    NoResult,
}

impl Advice {
    /// Whether it is also the mark of work that is merely unfinished.
    pub fn is_usual(self) -> bool {
        matches!(self, Self::MissingFile | Self::MissingName)
    }

    /// For the teacher.
    pub fn cause(self) -> &'static str {
        match self {
            Self::ReadsInputOnImport => "the submission reads input as soon as it is imported",
            Self::ExitsOnImport => "the submission exits as soon as it is imported",
            Self::FailsOnImport => "the submission fails as soon as it is imported",
            Self::MissingFile => "a file that the tests need was not handed in under its name",
            Self::MissingName => "the submission lacks a name that the tests use",
            Self::NoResult => "the command wrote no result, so one fault may have cost many tests",
            Self::Skipped => "the test was skipped while it ran, and earned nothing",
        }
    }
}

/// For the student.
impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const GUARD: &str = "Move the code that is outside your functions under \
            `if __name__ == \"__main__\":`, so that the tests can import your file.";
        match self {
            Self::ReadsInputOnImport => {
                write!(f, "Your file asks for input as soon as it is imported. {GUARD}")
            }
            Self::ExitsOnImport => write!(f, "Your file exits as soon as it is imported. {GUARD}"),
            Self::FailsOnImport => f.write_str(
                "Your file fails as soon as it is imported, before a test can call it. \
                 Run it by itself, and fix the error that it shows.",
            ),
            Self::MissingFile => f.write_str(
                "A file that the tests need is missing. Hand in each file under the name that \
                 the assignment gives it.",
            ),
            Self::MissingName => f.write_str(
                "The tests use a name that your code does not define. Check the spelling of your \
                 functions and classes against the assignment.",
            ),
            Self::NoResult => f.write_str(
                "Your code crashed, passed a limit or did not compile before the tests had \
                 written their results. Fix that first, since it also costs tests that would pass.",
            ),
            Self::Skipped => f.write_str("A test was skipped while it ran, so it earned nothing."),
        }
    }
}
