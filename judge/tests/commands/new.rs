//! `judge new`, and the way from its package to a verified zip.

use serde_json::json;

use crate::support::Scratch;

fn starts_sound_and_packs(flags: &[&str], solutions: usize) {
    if !crate::support::have(&["python3", "g++"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch
        .judge(&[&["new", "contest/first"], flags].concat())
        .exits(0)
        .says("judge verify ./contest/first");
    scratch.write("contest/testlib.h", crate::testlib::HEADER);
    // No time may matter on a busy machine.
    scratch.write("contest/first/judge.yaml", "allow_warnings: [time-limit-tight]");
    scratch.judge(&["gen", "contest/first", "--out", "first.zip"]).exits(0);
    for package in ["contest/first", "first.zip"] {
        let document = scratch.judge(&["verify", package, "--json"]).exits(0).json();
        assert_eq!(document["status"], "sound");
        assert_eq!(document["warnings"], json!([]));
        assert_eq!(document["not_checked"], json!([]));
        assert_eq!(document["checked"]["validator_cases"], 3);
        assert_eq!(document["checked"]["solutions"], solutions);
        assert_eq!(document["checked"]["testing_tool_runs"] == 1, flags.contains(&"--interactive"));
        assert_eq!(document["subtasks"][1]["max_score"] == 70.0, flags.contains(&"--subtasks"));
    }
}

#[test]
fn a_new_problem_verifies_and_packs() {
    starts_sound_and_packs(&[], 3);
}

#[test]
fn a_new_interactive_problem_verifies_and_packs() {
    starts_sound_and_packs(&["--interactive"], 3);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn a_new_scored_problem_with_testlib_verifies_and_packs() {
    starts_sound_and_packs(&["--subtasks", "--testlib"], 4);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn a_new_scored_interactive_problem_with_testlib_verifies_and_packs() {
    starts_sound_and_packs(&["--interactive", "--subtasks", "--testlib"], 3);
}

#[test]
fn each_problem_gets_its_own_uuid() {
    let scratch = Scratch::new();
    let [first, second] = ["a", "b"].map(|name| {
        let document = scratch.judge(&["new", name, "--json"]).exits(0).json();
        assert_eq!(document["files"][0], "problem.yaml");
        let metadata = scratch.read(&format!("{name}/problem.yaml"));
        metadata.lines().find_map(|line| line.strip_prefix("uuid: ")).unwrap().to_owned()
    });
    assert_eq!(Vec::from_iter(first.split('-').map(str::len)), [8, 4, 4, 4, 12]);
    assert_ne!(first, second);
}

#[test]
fn nothing_is_overwritten() {
    let scratch = Scratch::new();
    scratch.write("folder/problem.yaml", "mine").write("file", "mine");
    for name in ["folder", "file"] {
        scratch.judge(&["new", name]).exits(2).says("already exists");
    }
    assert_eq!([scratch.read("folder/problem.yaml"), scratch.read("file")], ["mine"; 2]);
    assert!(!scratch.path("folder/data").exists());
}

#[test]
fn names_that_the_format_forbids_are_refused() {
    let scratch = Scratch::new();
    for name in ["Two Sum", "two-sum", "twosum.zip", "é", ".", "..", "contest/Two"] {
        scratch.judge(&["new", name]).exits(2).says("lower-case letters");
    }
    scratch.judge(&["new", "Two_Sum"]).says("try twosum");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}
