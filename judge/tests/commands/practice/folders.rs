//! Which tests a contestant's folder has for a solution, and what the folder remembers.

use serde_json::{Value, json};

use super::sum;
use crate::support::Scratch;

const ADDER: &str = "print(sum(map(int, input().split())))\n";
/// Accepts any two numbers with the right sum, by exiting with 0.
const CHECKER: &str = "import sys\nread = lambda at: sum(map(int, open(sys.argv[at]).read().split()))\n\
    sys.exit(0 if read(1) == read(2) else 1)\n";

fn names(report: &Value) -> Value {
    report["tests"].as_array().unwrap().iter().map(|test| test["name"].clone()).collect()
}

#[test]
fn a_contests_folder_gives_each_source_its_own_tests_and_those_of_cph() {
    let scratch = Scratch::new();
    scratch.write("A.py", "print(0)").write("A_input0.txt", "1 2\n").write("A_output0.txt", "0\n");
    scratch.write("B.py", ADDER).write("B_input0.txt", "1 2\n").write("B_output0.txt", "3\n");
    scratch.write("input.txt", "1 1\n").write("output.txt", "stale\n");
    let saved = json!({"timeLimit": 7000, "tests": [{"id": 1, "input": "2 2", "output": "4"}]});
    scratch.write(".cph/.B.py_0123456789abcdef0123456789abcdef.prob", saved.to_string());
    let report = scratch.judge(&["run", "B.py", "--json"]).exits(0).says("left out: 1 test").json();
    assert_eq!(names(&report), json!(["B_0", "cph-1"]));
    assert_eq!(report["time_limit_ms"], 7000.0);
    assert_eq!(names(&scratch.judge(&["run", "A.py", "--json"]).exits(0).json()), json!(["A_0"]));
    scratch.write("C.py", ADDER);
    scratch.judge(&["run", "C.py"]).exits(2).says("no tests for this solution").says("judge add");
}

#[test]
fn a_folder_remembers_its_programs() {
    let scratch = sum();
    scratch.write("sol.py", "print(sum(map(int, input().split())) % 7, 0)\n");
    scratch.write("check.py", CHECKER).write("tests.yaml", "checker: check.py\n");
    scratch.judge(&["run", "sol.py"]).exits(3).says("protocol `testlib`");
    scratch.write("gen.py", "import sys\nprint(int(sys.argv[2]) % 50, sys.argv[1])\n");
    let programs =
        "checker: check.py\nprotocol: testlib\ngenerator: gen.py 3 {seed}\nreference: brute.py\n";
    scratch.write("brute.py", ADDER).write("tests.yaml", programs);
    scratch.judge(&["run", "sol.py"]).exits(0);
    scratch.judge(&["stress", "sol.py", "--seed=1", "--no-shrink"]).exits(1).says("the checker");
    scratch.write("tests.yaml", "checker: gone.py\n");
    scratch.judge(&["run", "sol.py"]).exits(2).says("tests.yaml:1: there is no program `gone.py`");
}

#[test]
fn a_misspelt_key_is_refused_by_name() {
    let scratch = sum();
    scratch.write("sol.py", ADDER).write("tests.yaml", "time_limt: 1\n");
    scratch
        .judge(&["run", "sol.py"])
        .exits(2)
        .says("`time_limt` is not allowed; did you mean `time_limit`?");
}

#[test]
fn an_interactive_problem_without_tests_asks_for_the_hidden_input() {
    let scratch = Scratch::new();
    scratch.write("sol.py", ADDER).write("tests.yaml", "interactive: true\n");
    scratch
        .judge(&["run", "sol.py"])
        .exits(2)
        .says("interactive and has no tests")
        .says("judge add");
}

#[test]
fn the_settings_take_the_everyday_switches() {
    let scratch = sum();
    scratch.write("0.in", "0 0\n").write("0.ans", "9\n");
    scratch.write("sol.sh", "echo trace >&2; echo 3.0000001");
    scratch.write("judge.yaml", "all: true\nstderr: true\nsanitize: true\ntolerance: 1e-6\n");
    let report = scratch.judge(&["run", "sol.sh", "--json"]).exits(1).json();
    assert_eq!(report["tests"][1]["verdict"], "AC");
    assert_eq!(report["tests"][1]["detail"]["stderr"], "trace\n");
    assert_eq!(report["time_limit_ms"], 2000.0, "a shell script has no checks to make room for");
    scratch.write("judge.yaml", "checker: check.py\n");
    scratch.judge(&["run", "sol.sh"]).exits(2).says("put it in that folder's tests.yaml");
}

#[test]
fn a_problem_that_demands_files_fails_a_solution_that_uses_stdin() {
    let scratch = sum();
    let files = "input_file: milk.in\noutput_file: milk.out\n";
    scratch.write("piped.sh", "read a b; echo $((a + b))").write("tests.yaml", files);
    scratch.write("filed.sh", "read a b < milk.in; echo $((a + b)) > milk.out");
    scratch.write("half.sh", "read a b < milk.in; echo $((a + b))");
    scratch.judge(&["run", "piped.sh"]).exits(0).says("files_only: true");
    scratch.write("tests.yaml", format!("{files}files_only: true\n"));
    for wrong in ["piped.sh", "half.sh"] {
        scratch
            .judge(&["run", wrong])
            .exits(1)
            .says("takes milk.in and milk.out in place of stdin");
    }
    scratch.judge(&["run", "filed.sh"]).exits(0);
}
