//! Errors, split by whose fault they are, since that decides the exit status.

use std::fmt::Display;
use std::path::Path;

/// Why a command could not do its job. A rejected solution is not an error.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad usage or an unreadable problem: exit status 2.
    #[error("{0}")]
    Input(String),
    /// The judge, or one of the problem's programs, failed: exit status 3.
    #[error("{0}")]
    Judge(String),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    pub(crate) fn judge(message: impl Display) -> Self {
        Self::Judge(message.to_string())
    }

    /// The same kind of error, in other words.
    pub(crate) fn map(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Input(message) => Self::Input(reword(message)),
            Self::Judge(message) => Self::Judge(reword(message)),
        }
    }

    /// An input error that reads `PATH: cause`.
    pub(crate) fn at(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::Input(format!("{}: {}", path.as_ref().display(), plain(cause)))
    }
}

pub(crate) trait Explain<T> {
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
        self.map_err(|cause| Error::Judge(format!("cannot {action}: {}", plain(cause))))
    }
}

/// Drops the "(os error 2)" that the standard library appends.
fn plain(cause: impl Display) -> String {
    let mut text = cause.to_string();
    if let Some(start) = text.rfind(" (os error ") {
        text.truncate(start);
    }
    text
}
