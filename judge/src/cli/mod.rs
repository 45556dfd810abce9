//! The command line.

mod args;
mod console;
mod generate;
mod grade;
mod mutate;
mod new;
mod render;
mod stress;
mod verify;
mod worker;

use std::process::ExitCode;

use crate::engine::Engine;
use crate::error::Result;
use crate::verdict::Verdict;
use console::Console;

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// Accepted or sound.
    Passed = 0,
    /// Rejected, unsound or a failing input found.
    Failed = 1,
    BadInput = 2,
    JudgeError = 3,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ac => Self::Passed,
            Verdict::Je => Self::JudgeError,
            _ => Self::Failed,
        }
    }
}

/// What every command gets: the global flags `--json`, `--jobs`, `--sandbox`,
/// `--no-cache` and `--pypy` are already applied.
struct Context {
    console: Console,
}

impl Context {
    /// Starts the engine, with its events going to the console. Call it once.
    async fn engine(&self) -> Result<Engine> {
        todo!()
    }
    /// Like `engine`, but `--sandbox` defaults to `require`.
    async fn strict_engine(&self) -> Result<Engine> {
        todo!()
    }
}

/// Runs the `judge` command with this process's arguments.
pub fn main() -> ExitCode {
    todo!()
}
