//! Inputs without an answer, `judge add`, files in place of stdin, and hints.

use serde_json::json;

use super::sum;
use crate::support::Outcome;

const SUM: &str = "read a b; echo thinking >&2; [ $a = 0 ] && exit 9; echo $((a + b))";

#[test]
fn an_input_without_an_answer_is_shown_and_never_passed() {
    let scratch = sum();
    scratch.write("s.sh", SUM).write("2.in", "20 22\n");
    scratch
        .judge(&["run", "s.sh"])
        .exits(0)
        .says("stdout:\n    42\n")
        .says("1 of 1 test passed, 1 more without");
    for only in [["--test", "2"], ["--input", "2.in"]] {
        let report =
            scratch.judge(&[&["run", "s.sh", "--json"], &only[..]].concat()).exits(1).json();
        assert_eq!([&report["verdict"], &report["tests"]], [&json!(null), &json!([])]);
        assert_eq!(report["unanswered"][0]["stdout"], "42\n");
    }
    scratch
        .write("silent.sh", "true")
        .judge(&["run", "silent.sh", "--test", "2"])
        .exits(1)
        .says("no verdict");
    scratch.write("3.in", "0 0\n").judge(&["run", "s.sh"]).exits(1).says("RTE on 3");
    scratch.write("class/ann.sh", SUM);
    for command in [&["grade", ".", "class", "--out", "out"][..], &["gen", ".", "--out", "pack"]] {
        scratch.judge(command).exits(2).says("no answer file");
    }
}

#[test]
fn stderr_of_a_passing_test_is_shown_on_request() {
    let scratch = sum();
    assert!(
        !scratch.write("s.sh", SUM).judge(&["run", "s.sh"]).exits(0).stdout.contains("thinking")
    );
    scratch.judge(&["run", "s.sh", "--stderr"]).exits(0).says("stderr:\n    thinking");
}

#[test]
fn add_saves_a_test_once_and_overwrites_none() {
    let scratch = sum();
    scratch.write(".found/wa.in", "5 5\r\n").write(".found/wa.ans", "10").write(".typed", "7 7");
    let typed = |more: &[&str]| {
        let stdin = std::fs::File::open(scratch.path(".typed")).unwrap();
        Outcome::of(scratch.command(&[&["add"], more].concat()).stdin(stdin)).exits(0)
    };
    typed(&[]).says("mine.in, with no answer");
    typed(&["--answer", "14"]).says("mine.ans");
    for _ in 0..2 {
        scratch.judge(&["add", "--input", ".found/wa.in"]).exits(0).says("mine-2.in");
    }
    let saved = ["mine.in", "mine.ans", "mine-2.in", "mine-2.ans"].map(|name| scratch.read(name));
    assert_eq!(saved, ["7 7\n", "14\n", "5 5\n", "10\n"]);
    scratch.judge(&["add"]).exits(2).says("the input is empty");
}

#[test]
fn a_hint_names_the_flags_that_would_pass() {
    let scratch = sum();
    scratch.write("files.sh", "read a b <'sum.in'; echo $((a + b)) >'sum.out'");
    scratch
        .judge(&["run", "files.sh"])
        .exits(1)
        .says("try --input-file sum.in --output-file sum.out");
    scratch
        .judge(&["run", "files.sh", "--input-file", "sum.in", "--output-file", "sum.out"])
        .exits(0);
    scratch
        .judge(&["run", "files.sh", "--input-file", "../sum.in"])
        .exits(2)
        .says("not the name of a file");

    scratch.write("near.sh", "echo 3.0000002").write("far.sh", "echo 3.1");
    scratch.judge(&["run", "near.sh"]).exits(1).says("test 1 would pass with --tolerance 1e-6");
    assert_eq!(scratch.judge(&["run", "far.sh", "--json"]).exits(1).json()["hints"], json!(null));
    scratch
        .write("tests.yaml", "tolerence: 1e-6\n")
        .judge(&["run", "near.sh"])
        .exits(2)
        .says("did you mean `tolerance`?");
    scratch.write("tests.yaml", "tolerance: 1e-6\n").judge(&["run", "near.sh"]).exits(0);
}

#[test]
fn stress_adds_the_first_test_of_a_folder() {
    let scratch = crate::support::Scratch::new();
    scratch
        .write("s.sh", "echo 0")
        .write("gen.sh", "echo 1 2")
        .write("slow.sh", SUM)
        .write("loose.in", "4 4\n");
    scratch
        .judge(&[
            "stress",
            ".",
            "s.sh",
            "--generator",
            "gen.sh",
            "--reference",
            "slow.sh",
            "--out",
            ".",
            "--no-shrink",
            "--runs",
            "5",
        ])
        .exits(1);
    scratch.judge(&["run", "s.sh"]).exits(1).says("WA");
}
