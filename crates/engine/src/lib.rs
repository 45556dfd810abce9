//! Builds programs, runs them in a sandbox that needs no root, and judges them.
//!
//! An [`Engine`] starts from a [`Config`]. A [`Session`] holds one [`Task`], and judges any number
//! of [`Submission`]s on it. Each [`Judgement`] is a stream of [`Event`]s that ends in the report.
//!
//! ```no_run
//! use judge_engine::{Config, Data, Engine, Plan, Session, Submission, Task, Test};
//!
//! #[tokio::main(flavor = "current_thread")]
//! async fn judge() -> judge_engine::Result<()> {
//!     let engine = Engine::start(Config::default()).await?;
//!     let tests = vec![Test::new("1", Data::bytes("1 2\n"), Data::bytes("3\n"))];
//!     let session = Session::new(&engine, Task::new("sum", tests));
//!     let submission = Submission::file("sum.sh", "read a b; echo $((a + b))");
//!     println!("{}", session.judge(submission, Plan::default()).report().await?.verdict);
//!     Ok(())
//! }
//!
//! fn main() -> judge_engine::Result<()> {
//!     judge_engine::serve_if_helper();
//!     judge()
//! }
//! ```
//!
//! It needs a tokio runtime with I/O and time enabled. It never prints, and reads no environment
//! variable but `TMPDIR`. What these docs do not show serves the other `judge` crates, and may
//! change in any release.
#![forbid(unsafe_code)]

// Every future here waits for one of the `jobs` slots by itself, so callers may poll many at once,
// and dropping one kills what it started. One that is no longer polled keeps its slot, so drop a
// half-read stream of them before waiting for anything else. The runtime may have one thread: put
// long computation in `blocking`.

mod attempt;
mod backend;
mod build;
mod config;
mod containment;
mod encoding;
mod engine;
mod event;
mod exec;
mod execute;
mod grader;
mod kind;
mod language;
mod referee;
mod retry;
mod run;
mod schedule;
mod session;

pub use backend::Backend;
pub use config::{Config, SandboxMode};
pub use engine::Engine;
pub use event::{Event, Judgement};
pub use judge_model::*;
pub use language::InstalledLanguage;
pub use schedule::{Dialogue, Plan};
pub use session::Session;
#[doc(hidden)]
pub use {
    build::{
        BUILTIN, BuildError, CompileError, build, installed_tool,
        outputs::{OUTPUTS, is_output},
    },
    containment::{MinSandbox, remedy, risk},
    execute::{Call, Execution, execute},
    judge_languages::unit::junit_xml::reported_cases,
    judge_sandbox::{Layer, hide_command_line, kernel},
    judge_store::{Memo, Store, Stored, archive, blocking},
    kind::unit::command::{CommandRun, CommandSetup, study_command},
    kind::unit::junit::{JunitSetup, study_junit_tests},
    kind::unit::python::study_python_tests,
    language::{EXECUTABLE, Languages},
    run::{Program, host::host_limits},
};

/// Takes over and never returns if this process was started as a sandbox's launcher, which is the
/// same binary started again. Call it first thing in `main`; [`Engine::start`] fails otherwise.
pub fn serve_if_helper() {
    judge_sandbox::serve_if_launcher();
}
