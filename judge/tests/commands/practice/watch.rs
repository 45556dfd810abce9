//! `judge run --watch`.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::{Running, sum};

fn names(report: &Value) -> Vec<&str> {
    report["tests"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|test| test["name"].as_str().unwrap())
        .collect()
}

#[test]
fn each_save_is_judged_with_the_last_failure_first() {
    let scratch = sum();
    let source = "#include <stdio.h>\n#include <op>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a OP b); }";
    scratch.write("2.in", "3 3\n").write("2.ans", "6\n").write("sol.c", source);
    scratch.write(".lib/other.h", "");
    let watch = Running::start(&scratch, &["run", "sol.c", "--watch", "--compile-flags=-I.lib"]);
    watch.until(|report| report["verdict"] == "CE");
    scratch.write(".lib/op", "#define OP |\n");
    assert_eq!(names(&watch.until(|report| report["verdict"] == "WA")), ["1", "2"]);
    // As an editor saves.
    scratch.write(".draft", "#define OP ^\n");
    std::fs::rename(scratch.path(".draft"), scratch.path(".lib/op")).unwrap();
    assert_eq!(watch.until(|report| names(report) == ["2"])["verdict"], "WA");
    scratch.write(".lib/op", "#define OP +\n");
    watch.until(|report| report["verdict"] == "AC");
    scratch.write("more/3.ans", "0\n").write("more/3.in", "1 1\n");
    watch.until(|report| report["verdict"] == "WA" && names(report).contains(&"more/3"));
    scratch.write("tests.yaml", "time_limit: soon\n");
    watch.until(|report| report["status"] == 2);
    scratch.write("tests.yaml", "time_limit: 7\n");
    watch.until(|report| report["time_limit_ms"] == 7000.0);
}

#[test]
fn a_save_cancels_the_run() {
    let scratch = sum();
    scratch.write("sol.sh", "echo 0");
    // Without a sandbox, the program can tell the test that it has started.
    let args = ["run", "sol.sh", "--watch", "--time-limit", "600", "--sandbox", "off"];
    let watch = Running::start(&scratch, &args);
    watch.until(|report| report["verdict"] == "WA");
    // It outlasts the patience of `until`, and then ends by itself.
    let sign = scratch.path("started");
    scratch.write("sol.sh", format!(": > '{}'; sleep 200; echo 0", sign.display()));
    let deadline = Instant::now() + Duration::from_secs(120);
    while !sign.exists() {
        assert!(Instant::now() < deadline, "the slow version never started");
        std::thread::sleep(Duration::from_millis(10));
    }
    scratch.write("sol.sh", "echo 3");
    watch.until(|report| report["verdict"] == "AC");
}

#[test]
fn a_solution_that_is_not_there_yet_is_waited_for() {
    let scratch = sum();
    let watch = Running::start(&scratch, &["run", "sol.sh", "--watch"]);
    watch.until(|document| document["waiting_for"] == "sol.sh");
    scratch.write("sol.sh", "echo 3");
    watch.until(|report| report["verdict"] == "AC");
}
