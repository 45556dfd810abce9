//! What release 0.1.0 wrote must go on working. Never edit these fixtures.

use std::path::Path;

use serde_json::Value;

use crate::support::Scratch;
use crate::support::class::{GRADE, results};

fn fixture(name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .copy_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0.1.0").join(name));
    scratch
}

#[test]
fn an_old_journal_is_graded_again_and_says_what_changed() {
    let scratch = fixture("grading");
    let before = scratch.read("out/journal.jsonl");
    scratch.write("class/bo.sh", "read a b; echo $((a + b))\n");
    scratch.judge(&GRADE).exits(0).says("bo on sum: WA (50) -> AC (100)");
    let results = results(&scratch, "out");
    assert_eq!(results["changes"].as_array().unwrap().len(), 1);
    assert_eq!((&results["tests_run"], &results["tests_reused"]), (&4.into(), &0.into()));
    assert!(scratch.read("out/journal.jsonl").starts_with(&before));
}

#[test]
fn an_old_pack_is_judged_checked_and_replaced() {
    let scratch = fixture("pack");
    scratch.write("sum.sh", "read a b; echo $((a + b))\n");
    scratch.judge(&["run", "sum", "sum.sh"]).exits(0).says("2 of 2 tests passed");
    let verified = scratch.judge(&["verify", "sum", "--json"]).json();
    let warnings = verified["warnings"].as_array().unwrap();
    let findings = verified["faults"].as_array().unwrap().iter().chain(warnings);
    assert!(!findings.map(Value::to_string).any(|it| it.contains("changed-pack")), "{verified:#}");
    scratch.write("tests/1.in", "1 1\n").write("tests/1.ans", "2\n");
    let edited = fixture("pack");
    edited.write("sum/data/secret/01.in", "0 0\n");
    edited.judge(&["verify", "sum", "--json"]).says("changed-pack");
    scratch.judge(&["gen", "tests", "--out", "sum"]).exits(0);
}
