//! Judging from a program that is not the `judge` binary, and the same verdict through every door.

mod doors;
mod embedding;
mod fixtures;
mod olympiad;
mod readers;
#[path = "../support/mod.rs"]
mod support;
mod teaching;
mod warm;

use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    if std::env::var_os(embedding::FORGET_HOOK).is_some() {
        return embedding::start_without_hook();
    }
    judge::serve_if_helper();
    // `judge::config` takes its cache from the environment, which must not be the user's.
    if std::env::var_os("JUDGE_TEST_CACHE_IS_SET").is_none() {
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(std::env::args_os().skip(1)).env("JUDGE_TEST_CACHE_IS_SET", "");
        again.env("JUDGE_CACHE_DIR", support::cache_of_this_build()).env("JUDGE_LANGUAGES", "");
        return if again.status().unwrap().success() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        };
    }
    let fixtures = fixtures::all().into_iter();
    let doors = fixtures.map(|fixture| {
        trial(&format!("doors::{}", fixture.name), move || doors::agree_on(&fixture))
    });
    let doors = doors.chain([trial("doors::sealed", doors::agree_on_sealed_tests)]);
    let tables = [embedding::TESTS, readers::TESTS, warm::TESTS].concat();
    let embedding = tables.into_iter().map(|(name, test)| trial(name, test));
    let conclusion = libtest_mimic::run(&Arguments::from_args(), embedding.chain(doors).collect());
    doors::stop_queue();
    conclusion.exit_code()
}

fn trial(name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}
