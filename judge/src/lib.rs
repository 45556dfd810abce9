//! Judge, generate and verify programming problems.
#![forbid(unsafe_code)]
#![allow(dead_code)]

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

pub use cli::main;

/// Locks a mutex whose data stays valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
