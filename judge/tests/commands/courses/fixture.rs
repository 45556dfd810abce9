//! The assignments in `tests/courses/`, and what `judge` and their own runners make of them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::support::Scratch;
use crate::support::class::results;

/// Whether each test passed, by its name.
pub(super) type Passes = BTreeMap<String, bool>;

pub(super) fn copy(scratch: &Scratch, assignment: &str, to: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/courses").join(assignment);
    for entry in walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(&folder).unwrap().display();
            scratch.write(&format!("{to}/{path}"), std::fs::read(entry.path()).unwrap());
        }
    }
}

/// The text with a part replaced, which must be there.
pub(super) fn changed(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old} in {text}");
    text.replace(old, new)
}

pub(super) fn passes(report: &Value) -> Passes {
    let pass = |test: &Value| (test["name"].as_str().unwrap().to_owned(), test["verdict"] == "AC");
    report["tests"].as_array().unwrap().iter().map(pass).collect()
}

/// The student's row in `out/results.json`.
pub(super) fn row(scratch: &Scratch, student: &str) -> Value {
    let all = results(scratch, "out");
    let rows = all["submissions"].as_array().unwrap();
    rows.iter().find(|row| row["student"] == student).unwrap().clone()
}
