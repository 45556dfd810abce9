//! Errors, by whose fault they are.

use std::fmt::Display;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// Why a job could not be done. A rejected solution is not an error.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    remedy: Option<Remedy>,
    /// The kernel refused to start a program's file.
    #[serde(skip)]
    cannot_execute: bool,
}

/// What the user can do about an error. The outermost layer words it, since it knows its own flags.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Remedy {
    AddTests,
    AddHiddenInput,
    AddAnswerOrReferee,
    NameInteractor,
    NameIncludeFolder,
    ChooseAnotherDestination,
    KeepFormatVersion,
    UseCurrentFormat,
    UsePypy,
    ChooseAnotherResultsFolder,
    NameGradeColumn,
    NameEncoding,
    ChooseAnotherStore,
    LogInToQueue,
    CheckQueueTls,
    RaiseQueueStorage,
    LowerQueueStorage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A task or package cannot be read, or makes no sense.
    BadProblem,
    /// It cannot be read, is in no known language, or is in one that the task does not allow.
    BadSubmission,
    /// A compiler or interpreter is not installed here.
    MissingToolchain,
    /// The configuration is wrong, or this machine cannot meet it.
    BadConfig,
    /// This machine's sandbox would not keep programs in.
    OpenSandbox,
    /// The judge, or one of the problem's programs, failed.
    JudgeFault,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

#[doc(hidden)]
impl Error {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), remedy: None, cannot_execute: false }
    }

    pub fn with_remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }

    pub fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::BadProblem, message)
    }

    pub fn judge(message: impl Display) -> Self {
        Self::new(ErrorKind::JudgeFault, message)
    }

    /// An input error that reads `PATH: cause`.
    pub fn at(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::input(format!("{}: {}", path.as_ref().display(), plain(cause)))
    }

    /// An input error that reads `PATH:LINE: cause`.
    #[doc(hidden)]
    pub fn at_line(path: &Path, line: impl Display, cause: impl Display) -> Self {
        Self::input(format!("{}:{line}: {cause}", path.display()))
    }

    /// The judge's error when the kernel refuses to start a program's file.
    pub fn of_execution(program: &str, cause: std::io::Error) -> Self {
        let message = format!("cannot execute {program}: {}", plain(cause));
        Self { cannot_execute: true, ..Self::judge(message) }
    }

    pub fn cannot_execute(&self) -> bool {
        self.cannot_execute
    }

    /// The same kind of error, in other words.
    pub fn map(self, reword: impl FnOnce(String) -> String) -> Self {
        Self { message: reword(self.message), ..self }
    }

    /// Says whose the bad input is, which the code that read it could not know.
    pub fn blame(self, kind: ErrorKind) -> Self {
        match self.kind {
            ErrorKind::BadProblem | ErrorKind::BadSubmission => Self { kind, ..self },
            _ => self,
        }
    }
}

pub trait Explain<T> {
    /// Blames a file that the user named.
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
    /// Blames the judge, as `cannot ACTION: cause`.
    fn cannot(self, action: &str) -> Result<T>;
}

impl<T, E: Display> Explain<T> for std::result::Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::at(path, cause))
    }

    fn cannot(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error::judge(format!("cannot {action}: {}", plain(cause))))
    }
}

/// Drops the "(os error 2)" that the standard library appends, and says what makes a file too large.
fn plain(cause: impl Display) -> String {
    let mut text = cause.to_string();
    if let Some(start) = text.rfind(" (os error ") {
        text.truncate(start);
    }
    if text.ends_with("File too large") {
        text += " for this machine (see ulimit -f)";
    }
    text
}
