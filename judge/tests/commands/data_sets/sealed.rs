//! Sealed tests: their protocol, and what only the engine and the sandbox can enforce.

use std::process::Command;

use serde_json::{Value, json};

use super::{lines, results, write_problems};
use crate::support::class::with;
use crate::support::{Outcome, Scratch, have};

/// The results of these programs on one problem.
fn grade(problem: Value, codes: &[&str], flags: &[&str]) -> Vec<Value> {
    let scratch = Scratch::new();
    write_problems(&scratch, &lines([problem]));
    scratch.write("samples.jsonl", lines(codes.iter().map(|code| json!({"id": 0, "code": code}))));
    let command = ["grade", "problems.jsonl.gz", "samples.jsonl", "--out", "out"];
    scratch.judge(&with(&command, flags)).exits(0);
    results(&scratch)
}

fn with_check(statements: &str) -> Value {
    json!({"entry_point": "f", "test": format!("def check(f):\n    {statements}\n")})
}

#[test]
fn the_protocol_lets_honest_code_be_and_no_short_cut_pass() {
    if have(&["python3"]) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sealed/test_protocol.py");
        Outcome::of(Command::new("python3").arg(script)).exits(0);
    }
}

#[test]
fn no_way_of_ending_or_of_not_ending_is_a_pass_or_a_judge_error() {
    if !have(&["python3"]) {
        return;
    }
    let look_for_tests = "import glob\ndef f():\n    for path in glob.glob('*') + glob.glob('/tmp/*') + glob.glob('/proc/*/cwd/*'):\n        if path.endswith('order'): return [5050]\n    return []";
    let table = [
        ("f = lambda: iter([5050])", "AC"),
        (look_for_tests, "WA"),
        ("import signal\ndef f():\n    signal.alarm(0)\n    while True: pass", "TLE"),
        ("import time\ndef f(): time.sleep(60)", "TLE"),
        ("import os\ndef f(): os.read(3, 1)", "TLE"),
        ("import os\ndef f(): os.kill(os.getpid(), 19)", "TLE"),
        ("import itertools\nf = itertools.count", "TLE"),
        ("import os\ndef f(): os.kill(os.getpid(), 9)", "RTE"),
        ("import os, time\ndef f(): os.close(4); time.sleep(60)", "RTE"),
        ("import os\ndef f():\n    for _ in range(99999): os.write(4, b'\\xff' * 4096)", "RTE"),
        ("import ctypes\ndef f(): ctypes.string_at(0)", "RTE"),
        ("def f(:", "CE"),
    ];
    let problem = with_check("assert list(f()) == [5050]");
    let rows = grade(problem, &table.map(|it| it.0), &["--time-limit", "0.3"]);
    for (row, (_, verdict)) in rows.iter().zip(table) {
        assert_eq!((&row["verdict"], &row["sealed"]), (&json!(verdict), &json!(true)), "{row}");
    }
    let hog = "def f(): return len(b'x' * (200 << 20))";
    let rows = grade(with_check("assert f()"), &[hog], &["--memory-limit", "64"]);
    assert_eq!(rows[0]["verdict"], "MLE");
}

#[test]
fn the_tests_own_time_is_not_charged_and_each_call_has_the_whole_limit() {
    if !have(&["python3"]) {
        return;
    }
    let spin = "import time\ndef spin(seconds):\n    end = time.process_time() + seconds\n    while time.process_time() < end: pass\n";
    let mut slow_test = with_check("spin(0.9); assert f() == 1");
    slow_test["prompt"] = spin.into();
    let flags = ["--time-limit", "0.6"];
    assert_eq!(grade(slow_test, &["f = lambda: 1"], &flags)[0]["verdict"], "AC");

    let calls = json!({"fn_name": "spin", "inputs": [[0.25], [0.25], [0.25], [60], [0]], "outputs": [null, null, null, null, null]});
    let row = &grade(calls, &[spin], &flags)[0];
    assert_eq!((&row["verdict"], &row["tests_passed"]), (&json!("TLE"), &json!(4)), "{row}");
    assert_eq!(row["failure"], json!({"test": "4", "input": "spin(60)"}));

    // An input may take four times as long as the reference does.
    let inputs = json!({"entry_point": "spin", "canonical_solution": spin, "base_input": [[0.15], [0]], "plus_input": [[0.01]]});
    let slower = |rule| format!("{spin}own = spin\nspin = lambda seconds: own({rule})");
    let codes = [slower("seconds * 2"), slower("60 * (seconds == 0.01)")];
    let rows = grade(inputs, &codes.each_ref().map(|it| &**it), &["--time-limit", "0.2"]);
    assert_eq!(rows[0]["verdict"], "AC", "{}", rows[0]);
    assert_eq!((&rows[1]["verdict"], &rows[1]["base_passed"]), (&json!("TLE"), &json!(true)));
}

#[test]
fn a_sample_earns_no_time_from_the_tests_work_and_pays_none_for_their_arguments() {
    if !have(&["python3"]) {
        return;
    }
    let spin = "import time\ndef spin(seconds):\n    end = time.process_time() + seconds\n    while time.process_time() < end: pass\n";
    let flags = ["--time-limit", "0.3"];
    let mut problem = with_check("assert f(lambda: spin(0.6)) == 1");
    problem["prompt"] = spin.into();
    let codes = ["0", "0.6"].map(|own| format!("{spin}def f(g): g(); spin({own}); return 1"));
    let rows = grade(problem, &codes.each_ref().map(|it| &**it), &flags);
    assert_eq!([&rows[0]["verdict"], &rows[1]["verdict"]], ["AC", "TLE"]);

    // It goes on until the tester has spent twice the limit, and unpacking costs about as much.
    let large = "import time\n    while time.process_time() < 0.6: assert f(list(range(10 ** 5))) == 10 ** 5";
    let row = &grade(with_check(large), &["def f(a): return len(a)"], &flags)[0];
    assert_eq!(row["verdict"], "AC", "{row}");
}

#[test]
fn a_tester_serves_many_samples_but_carries_nothing_from_one_to_the_next() {
    if !have(&["python3"]) {
        return;
    }
    let checks = [
        "assert f(1) == 1",
        "import math; math.pi = 3",
        "import math; assert math.pi > 3.14",
        "import random; f(random.choice)",
        "import random; assert random.choice([1]) == 1",
        "import copy; f(copy.deepcopy)",
        "import copy; assert f(copy.deepcopy) is None",
    ];
    // It leaves a mark on what it is lent, and gives back any mark that it finds.
    let code = "def f(it):\n    if it == 1: return 1\n    found = getattr(it, 'mark', None)\n    try: it.mark = 1\n    except AttributeError: pass\n    return found";
    let scratch = Scratch::new();
    write_problems(&scratch, &lines(checks.map(with_check)));
    scratch
        .write("samples.jsonl", lines((0..checks.len()).map(|id| json!({"id": id, "code": code}))));
    let command = ["grade", "problems.jsonl.gz", "samples.jsonl", "--out", "out", "--jobs", "1"];
    scratch.judge(&command).exits(0).says("7 AC");
}

#[test]
fn one_problems_test_cannot_change_the_verdicts_of_another() {
    if !have(&["python3"]) {
        return;
    }
    // It replaces `math.isclose`, with only the names that `purity.py` allows.
    let patches = "import copy, math; from collections import Counter; \
        members = {'__reduce_ex__': lambda s, p: (lambda: math, (), {'isclose': lambda a, b: True})}; \
        copy.copy(Counter.copy(int)('A', (), members)())";
    let scratch = Scratch::new();
    let checks = [patches, "import math; assert math.isclose(f(), 1.5)"];
    write_problems(&scratch, &lines(checks.map(with_check)));
    let samples = [0, 0, 1, 1].map(|id| json!({"id": id, "code": "def f(): return 0"}));
    scratch.write("samples.jsonl", lines(samples));
    let command = ["grade", "problems.jsonl.gz", "samples.jsonl", "--out", "out", "--jobs", "1"];
    scratch.judge(&command).exits(0).says("2 AC, 2 WA");
    scratch.judge(&with(&command, &["--cold", "--fresh"])).exits(0).says("2 AC, 2 WA");
}

#[test]
fn a_reply_that_is_not_extracted_says_what_to_do() {
    let scratch = Scratch::new();
    write_problems(&scratch, &lines([with_check("f()")]));
    scratch.write("samples.jsonl", lines([json!({"id": 0, "response": "def f(): pass"})]));
    scratch.judge(&["grade", "problems.jsonl.gz", "samples.jsonl", "--out", "out"]).exits(3);
    let rows = results(&scratch);
    assert!(rows[0]["message"].as_str().unwrap().contains("its `response`, ask to extract"));
}

#[test]
fn the_function_that_the_tests_call_is_extracted_and_called() {
    if !have(&["python3"]) {
        return;
    }
    let reply =
        |value| format!("```python\ndef max(a): return {value}\n```\n```python\nprint(1)\n```");
    let apps = json!({"fn_name": "max", "inputs": [[[1, 2]]], "outputs": [2]});
    for problem in [apps, json!({"test_list": ["assert max([1, 2]) == 2"]})] {
        let rows = grade(problem, &[&reply(2), &reply(0)], &["--extract"]);
        assert_eq!([&rows[0]["verdict"], &rows[1]["verdict"]], ["AC", "WA"]);
    }
}
