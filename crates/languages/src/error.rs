//! Why a source made no program.

use std::fmt::Display;

use judge_model::{Error, ErrorKind, Source};

#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    /// The compiler's words.
    #[error("{0}")]
    Compile(String),
    /// The language is not installed, not known or not allowed; one line that names the file.
    #[error(transparent)]
    Unavailable(Error),
    #[error(transparent)]
    Failed(#[from] Error),
}

impl BuildError {
    pub fn unavailable(kind: ErrorKind, source: &Source, cause: impl Display) -> Self {
        Self::Unavailable(Error::new(kind, format!("{}: {cause}", source.name)))
    }

    /// For one of the problem's own programs, whose failure is never the contestant's.
    pub fn of_helper(self, name: &str) -> Error {
        match self {
            Self::Compile(words) => Error::judge(format!("{name} does not compile:\n{words}")),
            Self::Unavailable(error) => error.blame(ErrorKind::BadProblem),
            Self::Failed(error) => error,
        }
    }
}
