//! Why a source made no program.

use std::fmt::Display;

use judge_model::{Error, ErrorKind, Source, text};

#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Compile(CompileError),
    /// The language is not installed, not known or not allowed; one line that names the file.
    #[error(transparent)]
    Unavailable(Error),
    #[error(transparent)]
    Failed(#[from] Error),
}

/// Why a source is a CE.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{output}")]
pub struct CompileError {
    /// The cause, in one line.
    pub message: String,
    /// All that the compiler said, with what the judge adds.
    pub output: String,
}

impl CompileError {
    /// Takes the message from the most telling line of a compiler's output.
    pub fn new(output: impl Into<String>) -> Self {
        let output = output.into();
        let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty());
        // The linker's last line says only that it failed.
        let is_unresolved = |line: &&str| {
            line.contains("undefined reference") || line.contains("multiple definition")
        };
        // So does Perl's.
        let is_error = |line: &&str| {
            line.to_lowercase().contains("error") && !line.ends_with("compilation errors.")
        };
        let line = lines()
            .find(is_unresolved)
            .or_else(|| lines().find(is_error))
            .or_else(|| lines().next());
        let message = text::one_line(line.unwrap_or_default().trim_end_matches(':'), 600);
        Self { message, output }
    }

    /// Puts a cause that the judge knows before the compiler's words.
    pub fn explained(self, cause: &str) -> Self {
        let output = format!("judge: error: {cause}\n{}", self.output);
        Self { message: text::one_line(cause, 600), output }
    }

    pub fn with_hint(self, hint: &str) -> Self {
        let output = format!("{}\njudge: {hint}", self.output);
        Self { message: format!("{} ({hint})", self.message), output }
    }
}

impl BuildError {
    pub fn compile(output: impl Into<String>) -> Self {
        Self::Compile(CompileError::new(output))
    }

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
