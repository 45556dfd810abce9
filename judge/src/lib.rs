//! Judge, generate and verify programming problems.
//!
//! [`main`] is the `judge` command, and [`Judge`] judges from another program.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod api;
mod archive;
mod cache;
mod cli;
mod data;
mod digest;
mod engine;
mod error;
mod formats;
mod grade;
mod html;
mod mutate;
mod pack;
mod parallel;
mod problem;
mod report;
mod scoring;
mod source;
mod stress;
mod text;
mod verdict;
mod verify;

pub use api::Judge;
pub use cli::main;
pub use error::Error;
pub use report::{Report, TestResult};
pub use verdict::Verdict;

/// Takes over and never returns if this process was started as a sandbox
/// launcher or as a built-in program. Call it first thing in `main`.
pub fn serve_if_helper() {
    judge_sandbox::serve_if_launcher();
    let name = std::env::args_os().next().unwrap_or_default();
    if let Some(id) = name.to_str().and_then(|name| name.strip_prefix(engine::BUILTIN)) {
        let code = judge_problems::run_builtin(id);
        // `ExitCode` does not give up its number.
        let number = (0..=u8::MAX).find(|&number| code == Some(number.into()));
        std::process::exit(number.map_or(127, i32::from));
    }
}

/// Locks a mutex whose data stays valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
