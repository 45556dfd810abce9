//! PyPI's `human-eval` and `evalplus` beside `judge`, sample by sample.

use std::process::Command;

use serde_json::{Value, json};

use super::{lines, python_with, results};
use crate::support::{Outcome, Scratch};

/// Each problem comes with its completions.
fn compare(module: &str, harness: &str, work: &[(Value, &[&str])]) {
    let Some(python) = python_with(module) else { return };
    let scratch = Scratch::new();
    let samples = work.iter().flat_map(|(problem, codes)| {
        codes.iter().map(|code| json!({"task_id": problem["task_id"], "completion": code}))
    });
    scratch.write("problems.jsonl", lines(work.iter().map(|(problem, _)| problem.clone())));
    scratch.write("samples.jsonl", lines(samples));
    scratch.judge(&["grade", "problems.jsonl", "samples.jsonl", "--out", "out"]).exits(0);

    let mut official = Command::new(python);
    official
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/official_harness.py"), harness]);
    official.args([scratch.path("problems.jsonl"), scratch.path("samples.jsonl")]);
    // The harnesses count real time, which a loaded machine would use up.
    official.args(["--workers", "1", "--seconds", "60"]);
    let theirs = Outcome::of(&mut official).exits(0).json();
    let (rows, theirs) = (results(&scratch), theirs.as_array().unwrap());
    assert_eq!(rows.len(), theirs.len());
    for (row, theirs) in rows.iter().zip(theirs) {
        let ours = match &row["base_passed"] {
            Value::Null => row["passed"].clone(),
            base => json!([base, row["passed"]]),
        };
        assert_eq!(&ours, theirs, "{row}");
    }
    assert!([true, false].iter().all(|passed| rows.iter().any(|row| row["passed"] == *passed)));
}

#[test]
fn human_eval_agrees() {
    let problem = |id: &str, prompt: &str, entry_point: &str, test: &str| json!({"task_id": id, "prompt": prompt, "entry_point": entry_point, "test": format!("def check(candidate):\n    {test}\n")});
    let mirror =
        "def mirror(s):\n    return s[::-1]\n\n\ndef undo(s):\n    \"\"\"Undoes it.\"\"\"\n";
    let work: [(Value, &[&str]); 4] = [
        (
            problem(
                "helper",
                mirror,
                "undo",
                "assert candidate(mirror('abc')) == 'abc' == undo('cba')",
            ),
            &[
                "    return mirror(s)",
                "    return s",
                "    return list(s)[::-1]",
                "",
                "  (",
                "    return input()",
                "    exit(0)",
            ],
        ),
        (
            problem(
                "in place",
                "def order(a):\n",
                "order",
                "a = [2, 1]; candidate(a); assert a == [1, 2]",
            ),
            &[
                "    a.sort()",
                "    a = sorted(a)",
                "    a.sort()\nif __name__ == '__main__': 1 / 0",
            ],
        ),
        (
            problem("limits", "def f(n):\n", "f", "assert candidate(5000) == 5001"),
            &[
                "    return n + 1.0",
                "    return len(str(10 ** n))",
                "    return 1 + (n and f(n - 1))",
                "    return math.ceil(n + 0.5)",
            ],
        ),
        (
            problem("expression", "", "Sums().upto", "assert list(candidate(n=3)) == [0, 1, 3]"),
            &[
                "class Sums:\n    def upto(self, n):\n        for i in range(n): yield i * (i + 1) // 2",
                "class Sums: pass",
            ],
        ),
    ];
    compare("human_eval", "human_eval", &work);
}

fn with_inputs(id: &str, function: &str, body: &str, [base, plus]: [Value; 2]) -> Value {
    let prompt = format!("def {function}(*a):\n");
    json!({"task_id": id, "prompt": prompt, "entry_point": function, "canonical_solution": body, "contract": "", "base_input": base, "plus_input": plus, "atol": 0})
}

#[test]
fn eval_plus_agrees_on_human_eval_plus() {
    let work: [(Value, &[&str]); 3] = [
        (
            with_inputs(
                "HumanEval/0",
                "size",
                "    return abs(a[0])",
                [json!([[3]]), json!([[0], [-3]])],
            ),
            &[
                "    return max(a[0], -a[0])",
                "    return a[0]",
                "    return 0",
                "    return abs(a[0]) + 1e-9",
            ],
        ),
        (
            with_inputs(
                "HumanEval/1",
                "thirds",
                "    return [x / 3 for x in a]",
                [json!([[3, 6]]), json!([[1], []])],
            ),
            &[
                "    return [round(x / 3, 7) for x in a]",
                "    return [round(x / 3, 4) for x in a]",
                "    return tuple(x / 3 for x in a)",
                "    return [x // 3 for x in a]",
            ],
        ),
        (
            with_inputs(
                "HumanEval/2",
                "long",
                "    return list(range(a[0]))",
                [json!([[2]]), json!([[5000]])],
            ),
            &[
                "    return [*range(a[0])]",
                "    return [*map(float, range(a[0]))]",
                "    return [*range(min(a[0], 4999))]",
            ],
        ),
    ];
    compare("evalplus", "eval_plus", &work);
}

#[test]
fn eval_plus_agrees_on_mbpp_plus() {
    let work: [(Value, &[&str]); 4] = [
        (
            with_inputs(
                "Mbpp/2",
                "similar_elements",
                "    return a[0] + (1,)",
                [json!([[[2]]]), json!([[[3, 2]]])],
            ),
            &[
                "    return (1,) + a[0]",
                "    yield from (1, *a[0])",
                "    return [1] + a[0]",
                "    return 1, 2",
            ],
        ),
        (
            with_inputs(
                "Mbpp/737",
                "check_str",
                "    return __import__('re').match('a', a[0])",
                [json!([["a"]]), json!([["b"], ["ab"]])],
            ),
            &[
                "    return a[0][0] == 'a'",
                "    return __import__('re').search('^a', a[0])",
                "    return 'yes'",
            ],
        ),
        (
            with_inputs(
                "Mbpp/558",
                "digit_distance_nums",
                "    return 77",
                [json!([[1, 2]]), json!([[15, 3]])],
            ),
            &["    return {1: 1, 15: 3}[a[0]]", "    return 77", "    return 1"],
        ),
        (
            with_inputs(
                "Mbpp/615",
                "deep",
                "    return repr(a)",
                [json!([[[[1], [2]]]]), json!([[[]]])],
            ),
            &["    return repr(a).replace('[', '?')", "    return repr(a).replace('(1,)', '?')"],
        ),
    ];
    compare("evalplus", "eval_plus", &work);
}
