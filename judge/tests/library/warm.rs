//! A fork of a warm Python behaves as a cold start does, and a shortened build as a plain one.

mod builds;

use std::time::Duration;

use judge::engine::{Config, Data, Engine, ExecRequest, ExecResult, SourceFile, Submission};

use crate::block_on;
use crate::support::{Scratch, have};

pub(crate) const TESTS: &[(&str, fn())] = &[
    ("warm::each_program_ends_as_it_does_cold", each_program_ends_as_it_does_cold),
    ("warm::forks_share_a_hash_seed_but_no_randomness", forks_share_a_hash_seed_but_no_randomness),
    ("warm::standard_header_changes_nothing", builds::standard_header_changes_nothing),
    ("warm::prelude_changes_nothing", builds::prelude_changes_nothing),
    ("warm::library_is_precompiled_in_the_background", builds::library_in_the_background),
    ("warm::javac_answers_as_it_does_cold", builds::javac_answers_as_it_does_cold),
    ("warm::kotlinc_answers_as_it_does_cold", builds::kotlinc_answers_as_it_does_cold),
    ("warm::go_shares_its_library_read_only", builds::go_shares_its_library_read_only),
];

async fn engines() -> Option<[Engine; 2]> {
    let start = async |cold| {
        let mut config = Config::default();
        (config.cold, config.environment) = (cold, std::env::vars_os().collect());
        Engine::start(config).await.unwrap()
    };
    let can_run = have(&["python3"]) && Scratch::new().has_full_sandbox();
    if can_run { Some([start(false).await, start(true).await]) } else { None }
}

/// `files` is `main.py`, and then any others, each after a line `--- NAME`.
async fn exec(engine: &Engine, files: &str) -> ExecResult {
    let files = format!("main.py\n{files}");
    let files = files.split("--- ").filter_map(|file| file.split_once('\n'));
    let files = files.map(|(name, text)| SourceFile::new(name, text)).collect();
    let mut request = ExecRequest::new(Submission::new("s", files));
    (request.limits.time, request.limits.memory_mib) = (Duration::from_secs(60), 256);
    (request.stdin, request.args) = (Data::bytes("12\r\né\n"), vec!["-x".into(), "é f".into()]);
    engine.exec(request).await.unwrap()
}

fn each_program_ends_as_it_does_cold() {
    let programs = Vec::from_iter(include_str!("../idioms/starts.txt").split("\n=== ").skip(1));
    assert!(programs.len() > 30);
    let seen = |it: ExecResult| {
        let [stdout, stderr] =
            [it.stdout, it.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (it.verdict.to_string(), it.exit_code, it.signal, it.compiler_output, stdout, stderr)
    };
    block_on(async {
        let Some([warm, cold]) = engines().await else { return };
        let is_plain = |it: &&&str| {
            it.starts_with("AC") && !it.contains("\n--- ") && !it.contains("\nif __name__")
        };
        let exiting =
            Vec::from_iter(programs.iter().filter(is_plain).map(|it| format!("{it}\nexit()")));
        for program in programs.iter().copied().chain(exiting.iter().map(String::as_str)) {
            let (title, files) = program.split_once('\n').unwrap();
            let (mut warm, mut cold) =
                (seen(exec(&warm, files).await), seen(exec(&cold, files).await));
            if title.starts_with("MLE") {
                // It may end before a poll has seen its size.
                (warm.1, warm.2, cold.1, cold.2) = Default::default();
            }
            assert_eq!(warm, cold, "{program}");
            assert!(title.starts_with(&warm.0), "{title}: {warm:?}");
        }
    });
}

fn forks_share_a_hash_seed_but_no_randomness() {
    block_on(async {
        let Some([warm, cold]) = engines().await else { return };
        let repeats = async |engine, program| {
            let [first, second] = [exec(engine, program).await, exec(engine, program).await];
            assert!(!first.stdout.is_empty(), "{first:?}");
            first.stdout == second.stdout
        };
        assert!(repeats(&warm, "print(hash('a'))").await);
        assert!(!repeats(&cold, "print(hash('a'))").await);
        assert!(!repeats(&warm, "import random; print(random.getrandbits(64))").await);
    });
}
