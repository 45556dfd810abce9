//! `judge verify` on the three bundled problems, with every test and every solution.

use serde_json::Value;

use crate::support::{Scratch, have};

/// These depend on the machine's speed, which no test may.
const TIMING: [&str; 2] = ["time-limit-tight", "time-limit-loose"];

fn is_sound(problem: &str) {
    if !have(&["g++", "rustc", "python3"]) {
        return;
    }
    let found = Scratch::new().judge(&["verify", problem, "--json"]).exits(0).json();
    assert_eq!(found["status"], "sound");
    let list = |name: &str| found[name].as_array().unwrap().iter();
    let is_timing = |warning: &&Value| TIMING.iter().any(|kind| warning["kind"] == *kind);
    let warnings = Vec::from_iter(list("warnings").filter(|warning| !is_timing(warning)));
    assert!(warnings.is_empty(), "{warnings:#?}");
    assert!(list("solutions").len() >= 10);
    for solution in list("solutions") {
        assert_eq!(solution["status"], "expected", "{}", solution["name"]);
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn lonewolf() {
    is_sound("lonewolf");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn portal() {
    is_sound("portal");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn clone() {
    is_sound("clone");
}
