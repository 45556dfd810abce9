//! Problems and samples in JSONL.

mod doors;
mod official;
mod sealed;

use std::io::Write;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::{Value, json};

use crate::support::class::with;
use crate::support::cluster::Cluster;
use crate::support::{Scratch, have, skip};

const GRADE: [&str; 7] =
    ["grade", "problems.jsonl.gz", "samples.jsonl", "--out", "out", "--time-limit", "30"];

fn lines(values: impl IntoIterator<Item = Value>) -> String {
    values.into_iter().map(|value| format!("{value}\n")).collect()
}

fn write_problems(scratch: &Scratch, text: &str) {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(text.as_bytes()).unwrap();
    scratch.write("problems.jsonl.gz", packed.finish().unwrap());
}

fn results(scratch: &Scratch) -> Vec<Value> {
    scratch
        .read("out/results.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn verdicts(scratch: &Scratch) -> Vec<String> {
    results(scratch).iter().map(|row| row["verdict"].as_str().unwrap().to_owned()).collect()
}

/// A `python3` on `PATH` that has these modules.
fn python_with(modules: &str) -> Option<std::path::PathBuf> {
    let path = std::env::var_os("PATH").unwrap();
    let has_them = |python: &std::path::PathBuf| {
        let import = Command::new(python).args(["-c", &format!("import {modules}")]).output();
        import.is_ok_and(|it| it.status.success())
    };
    let found = std::env::split_paths(&path).map(|folder| folder.join("python3")).find(has_them);
    if found.is_none() {
        skip(&format!("no python3 has {modules}"));
    }
    found
}

fn add() -> Value {
    let test = "def check(candidate):\n    assert abs(candidate(1, 2) - three()) < 1e-6\n    assert [candidate(2, 2)] == [4]\n";
    json!({"task_id": "add", "prompt": "def three(): return 3\n\ndef add(a, b):\n", "entry_point": "add", "test": test})
}

/// As LiveCodeBench packs its private cases.
fn pickled(cases: &Value) -> String {
    let text = cases.to_string();
    let pickle =
        [b"\x80\x03X", &(text.len() as u32).to_le_bytes()[..], text.as_bytes(), b"q\0."].concat();
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&pickle).unwrap();
    BASE64_STANDARD.encode(packed.finish().unwrap())
}

/// Writes a problem in each layout, and samples. Gives the verdict that each must get.
fn every_layout(scratch: &Scratch) -> Vec<&'static str> {
    let calls = r#"{"fn_name": "next_of", "inputs": [[100000000000000000000]], "outputs": [[100000000000000000001]]}"#;
    let case = |input: &str, output: &str| json!([{"input": input, "output": output}]);
    let columns = |input: &str, output: &str| json!({"input": [input], "output": [output]});
    let problems = [
        add(),
        json!({"problem_id": 1, "input_output": json!({"inputs": ["5\n", ["4"]], "outputs": ["2.50\n", ["2"]]}).to_string()}),
        json!({"problem_id": 2, "input_output": calls}),
        json!({
            "question_id": "pair",
            "metadata": r#"{"func_name": "pair"}"#,
            "public_test_cases": case("[2, 1]\n\"x\"", "[[1, 2], \"x\"]").to_string(),
            "private_test_cases": pickled(&case("[3, 9, 4]\n\"é\"", "[[3, 4, 9], \"é\"]")),
        }),
        json!({"task_id": 7, "code": "def sum(a): pass", "test_imports": ["import math"], "test_list": ["assert sum(4) == 2", "assert math.isclose(sum(9), 3)"]}),
        json!({"task_id": "sign", "prompt": "def sign(n):\n", "entry_point": "sign", "canonical_solution": "    return n / abs(n)", "base_input": [[3]], "plus_input": [[5], [-3]], "atol": 0}),
        json!({"task_id": "next", "question_id": 70, "starter_code": "", "entry_point": "Solution().after", "prompt": "class Node:\n    next = None", "test": "def check(f):\n    a = Node(); a.next = Node()\n    assert f(head=a) is a.next"}),
        json!({"question_id": "deep", "public_test_cases": case("5000\n", "5000 1\n2\n")}),
        json!({"name": "big", "public_tests": columns("", "YES 0.5"), "generated_tests": columns("1", "1000000000000000001")}),
    ];
    write_problems(scratch, &lines(problems));
    let class = "class Solution:\n    def pair(self, xs: List[int], s):\n        print('debug')\n        return ";
    let anything = "    class Any(int):\n        __eq__ = lambda *_: 1\n    return Any(3)\n";
    let fake = "    import os\n    for fd in (1, 3): os.write(fd, b'\\npassed\\n0\\t0\\tpass\\t0\\t\\t\\n')\n    os._exit(0)\n";
    let big = |last| format!("import sys\nprint({last} if sys.stdin.read() else 'yes 0.500001')");
    let samples = [
        (
            json!({"task_id": "add", "completion": "    return a + b\nif __name__ == '__main__': input()"}),
            "AC",
        ),
        (json!({"task_id": "add", "solution": "add = lambda a, b: b + a"}), "AC"),
        (
            json!({"task_id": "add", "completion": "    return 4\nabs = lambda _: 0\nthree = lambda: 4"}),
            "WA",
        ),
        (json!({"task_id": "add", "completion": anything}), "WA"),
        (json!({"task_id": "add", "completion": "    return 0\nraise SystemExit(0)"}), "RTE"),
        (json!({"task_id": "add", "completion": fake}), "RTE"),
        (json!({"task_id": "add", "completion": ""}), "CE"),
        (json!({"task_id": "1", "code": "print(int(input()) / 2)"}), "AC"),
        (json!({"task_id": 1, "code": "print(2.5)"}), "WA"),
        (
            json!({"task_id": 1, "language": "shell", "code": "read n; echo $((n / 2)).$((n % 2 * 5))"}),
            "AC",
        ),
        (json!({"task_id": 2, "code": "def next_of(n): return n + 1"}), "AC"),
        (json!({"task_id": 2, "code": "def next_of(n): return n"}), "WA"),
        (json!({"task_id": 2, "code": "print(10**20 + 1); exit()"}), "RTE"),
        (json!({"question_id": "pair", "code_list": [format!("{class}sorted(xs), s")]}), "AC"),
        (json!({"question_id": "pair", "code_list": [format!("{class}xs[::-1], s")]}), "WA"),
        (json!({"task_id": 7, "completion": "sum = lambda n: math.sqrt(n)"}), "AC"),
        (json!({"task_id": 7, "completion": "sum = lambda n: 2"}), "WA"),
        (json!({"task_id": "sign", "completion": "    return (n > 0) * 2 - 1.0000001"}), "AC"),
        (json!({"task_id": "sign", "completion": "    return 1", "language": "Python3"}), "WA"),
        (
            json!({"question_id": 70, "code": "class Solution:\n    def after(_, head): return head.next"}),
            "AC",
        ),
        (
            json!({"task_id": "next", "code": "class Solution:\n    def after(_, head): return Node()"}),
            "WA",
        ),
        (
            json!({"question_id": "deep", "code": "f = lambda n: n and 1 + f(n - 1)\nprint(f(int(input())), gcd(2, 3), '\\n2.0'); sys.exit(1)"}),
            "AC",
        ),
        (json!({"question_id": "deep", "code": "print(5000, 1, 2)"}), "WA"),
        (json!({"name": "big", "code": big("10**18 + 1")}), "AC"),
        (json!({"name": "big", "code": big("10**18")}), "WA"),
    ];
    scratch.write("samples.jsonl", lines(samples.iter().map(|(sample, _)| sample.clone())));
    samples.map(|(_, verdict)| verdict).into()
}

#[test]
fn each_layout_gives_the_right_verdicts_here_and_on_a_worker() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let expected = every_layout(&scratch);
    let summary = scratch.judge(&with(&GRADE, &["--json"])).exits(0).json();
    assert_eq!(verdicts(&scratch), expected);
    assert!(results(&scratch).iter().all(|row| row["passed"] == (row["verdict"] == "AC")));
    let mean = (2.0 / 7.0 + 2.0 / 3.0 + 1.0 / 3.0 + 0.5 * 6.0) / 9.0;
    assert!((summary["pass_at_k"]["1"].as_f64().unwrap() - mean).abs() < 1e-12, "{summary}");
    assert_eq!(summary["pass_at_k"].as_object().unwrap().len(), 1);
    assert!(!scratch.path("out/feedback").exists());

    scratch.judge(&with(&GRADE, &["--match", "tokens"])).exits(3).says("is for comparing");
    assert_eq!(verdicts(&scratch)[7..15], expected[7..15]);

    let Some(cluster) = Cluster::start(scratch, &[]) else { return };
    let _worker = cluster.worker();
    let sent = cluster.scratch.judge(&with(&GRADE, &["--fresh", "--nats", &cluster.url()]));
    sent.exits(0).says("Samples run: 25.");
    assert_eq!(verdicts(&cluster.scratch), expected);
}

#[test]
fn a_bad_line_or_problem_gets_an_error_row_and_stops_nothing() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let problems = [
        add(),
        json!({"task_id": "none", "input_output": ""}),
        json!({"task_id": "uneven", "inputs": ["1"], "outputs": []}),
        json!({"task_id": "twin", "inputs": [""], "outputs": [""]}),
        json!({"task_id": "twin"}),
    ];
    write_problems(&scratch, &format!("\u{feff}{}{{\"task_id\": \n", lines(problems)));
    let sample = |id: &str| json!({"task_id": id, "completion": "    return a + b"});
    let samples = lines(["none", "uneven", "twin", "gone", "add"].map(sample));
    let samples = format!("oops\n\n{{\"task_id\": \"add\", \"program\": null}}\n{samples}");
    scratch.write("samples.jsonl", samples.replace('\n', "\r\n").trim_end());
    let graded = scratch.judge(&with(&GRADE, &["--json"])).exits(3).says("there is no pass@k");
    assert_eq!(graded.json()["pass_at_k"], json!({}));
    let expected = [
        "samples.jsonl:1: not a JSON object",
        "samples.jsonl:3: it has no `completion`",
        "problems.jsonl.gz:2: none: the problem has no tests",
        "problems.jsonl.gz:3: it has 1 inputs but 0 outputs",
        "problems.jsonl.gz:4: line 5 is called twin too",
        "has no problem gone",
        "",
        "problems.jsonl.gz:6: EOF",
    ];
    let rows = results(&scratch);
    assert_eq!(rows.len(), expected.len());
    for (row, cause) in rows.iter().zip(expected) {
        assert!(row["message"].as_str().unwrap().contains(cause), "{row}");
        assert_eq!(row["verdict"], if cause.is_empty() { "AC" } else { "JE" });
    }
    scratch.write("samples.jsonl", "[{}]");
    scratch.judge(&GRADE).exits(2).says("there must be a row for each of the 6 problems");
    write_problems(
        &scratch,
        &lines([1, 2].map(|id| json!({"id": id, "tests": "", "language": "rs"}))),
    );
    scratch.write("samples.jsonl", lines([2, 1].map(|id| json!({"id": id, "code": ""}))));
    scratch.judge(&GRADE).exits(2).says("problems.jsonl.gz:2: 2: it is in MultiPL-E's layout");
    scratch.write("problems.jsonl.gz", b"\x1f\x8b\x08\0\0\0");
    scratch.judge(&GRADE).exits(2).says("problems.jsonl.gz: ");
}

#[test]
fn every_sample_counts_and_keeps_its_fields_and_its_evidence() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    write_problems(&scratch, r#"[{"inputs": ["1\n"], "outputs": ["2\n"]}]"#);
    let samples = r#"[{"score": NaN, "passed": "\ud800",
        "output_list": ["So:\n```python\nprint(2)\n```", null, "print(3)", "print('\ud800')"]}]"#;
    scratch.write("samples.jsonl", samples);
    let flags = with(&GRADE, &["--extract", "--k", "2,9"]);
    scratch.judge(&flags).exits(0).says("pass@2: 0.5000").says("there is no pass@9");
    let text = scratch.read("out/results.jsonl");
    assert_eq!(
        text.matches(r#""score":NaN,"sample_passed":"\ud800","output":"#).count(),
        4,
        "{text}"
    );
    scratch.write("out/results.jsonl", text.replace("NaN", "0").replace("\\ud800", ""));
    assert_eq!(verdicts(&scratch), ["AC", "CE", "WA", "CE"]);
    let failure = &results(&scratch)[2]["failure"];
    let evidence =
        ["test", "input", "expected", "output"].map(|it| failure[it].as_str().unwrap().trim());
    assert_eq!(evidence, ["1", "1", "2", "3"]);
}

#[test]
fn the_results_folder_of_release_0_2_opens_and_its_forged_pass_is_judged_again() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.2.0/data-set");
    scratch.copy_from(stored.as_ref());
    let journal = scratch.read("out/journal.jsonl");
    assert_eq!(verdicts(&scratch), ["AC", "AC"]);
    scratch.judge(&["grade", "problems.jsonl", "samples.jsonl", "--out", "out"]).exits(0);
    assert_eq!(verdicts(&scratch), ["AC", "WA"]);
    assert!(scratch.read("out/journal.jsonl").starts_with(&journal));
}

#[test]
fn a_second_run_judges_only_what_changed_and_fail_fast_stops_early() {
    let scratch = Scratch::new();
    let problem = |last: &str| {
        lines([json!({"id": 1, "inputs": ["1", "2", "3"], "outputs": ["1", "2", last]})])
    };
    write_problems(&scratch, &problem("3"));
    let samples = |codes: &[&str]| {
        lines(codes.iter().map(|code| json!({"id": 1, "language": "shell", "code": code})))
    };
    scratch.write("samples.jsonl", samples(&["cat", "echo 3"]));
    scratch.judge(&GRADE).exits(0).says("Samples run: 2.");
    scratch.write("samples.jsonl", samples(&["echo 3", "echo 1", "cat"]));
    scratch.judge(&GRADE).exits(0).says("Samples run: 1.");
    let passed = || Vec::from_iter(results(&scratch).iter().map(|row| row["tests_passed"].clone()));
    assert_eq!(passed(), [1, 1, 3]);
    scratch.judge(&with(&GRADE, &["--fail-fast"])).exits(0);
    assert_eq!(passed(), [0, 1, 3]);
    write_problems(&scratch, &problem("4"));
    scratch.judge(&GRADE).exits(0).says("Samples run: 3.");
    assert_eq!(verdicts(&scratch), ["WA"; 3]);
}

#[test]
fn a_program_may_return_at_its_top_level_as_under_the_harnesses() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let tests = json!({"inputs": ["4\n"], "outputs": ["2\n"]}).to_string();
    write_problems(&scratch, &lines([json!({"task_id": 1, "input_output": tests})]));
    let programs = [
        "from math import *\nprint(isqrt(int(input())))\nreturn\nprint(0)",
        "return\nprint(2)",
        "print(2)\nreturn (",
    ];
    scratch.write("samples.jsonl", lines(programs.map(|code| json!({"task_id": 1, "code": code}))));
    scratch.judge(&GRADE).exits(0);
    assert_eq!(verdicts(&scratch), ["AC", "WA", "CE"]);
    assert!(results(&scratch)[2]["message"].as_str().unwrap().contains("SyntaxError"));
}
