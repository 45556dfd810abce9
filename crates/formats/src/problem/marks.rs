//! The files by which a folder's format is known.

use std::fs;
use std::path::Path;

use judge_model::{Data, Error, Result, text};
use serde_json::Value;

use crate::problem::Format;

pub(crate) const NOT_A_PROBLEM: &str =
    "not a problem: expected a bundled problem's name, a folder, a zip or a file of unit tests";
pub(crate) const POLYGON: &str = "problem.xml";
pub const GENERATORS: &str = "generators/generators.yaml";
/// Each of these stands for its folder.
pub(crate) const MAIN_FILES: [&str; 5] =
    ["problem.yaml", POLYGON, "problem.json", "task.yaml", "info.toml"];
const ICPC: [&str; 5] =
    ["problem.yaml", "domjudge-problem.ini", "data/secret", "data/sample", GENERATORS];

/// Without what these say, a folder of tests would still be judged, by other rules.
const RULE_FILES: [&str; 5] =
    ["problem.json", "task.yaml", "info.toml", "domjudge-problem.ini", "tests.yaml"];
const HEAD_BYTES: u64 = 1 << 20;

/// Whether the folder is a package in some format, as the members of a contest are.
pub fn is_package(path: &Path) -> bool {
    is_icpc(path) || path.join(POLYGON).exists() || olympiad_format(path).is_some()
}

/// Other tools leave files of these names among plain tests, so each takes a second sign.
pub(crate) fn olympiad_format(folder: &Path) -> Option<Format> {
    let has =
        |marks: &[&str]| marks.iter().any(|mark| fs::symlink_metadata(folder.join(mark)).is_ok());
    let names_task_type =
        || head(&folder.join("problem.json")).is_some_and(|json| json.contains("\"task_type\""));
    if has(&["problem.json"]) && has(&["subtasks.json", "gen/data"]) {
        Some(Format::Tps)
    } else if names_task_type() || damage(folder, "problem.json").is_some() {
        Some(Format::TpsExport)
    } else if has(&["task.yaml", "task.yaml.orig"])
        && has(&["gen/GEN", "gen/cases.gen", "input/input0.txt"])
    {
        Some(Format::Italian)
    } else {
        (has(&["info.toml"]) && has(&["sol/correct.cpp"])).then_some(Format::LibraryChecker)
    }
}

pub(crate) fn is_icpc(folder: &Path) -> bool {
    ICPC.iter().any(|mark| fs::symlink_metadata(folder.join(mark)).is_ok())
}

/// Fails if a file that would mark the folder, or give its rules, is empty or cut short.
pub(crate) fn check_whole(folder: &Path) -> Result<()> {
    RULE_FILES.iter().try_for_each(|name| check_file(folder, name))
}

/// Fails if that file of rules is empty or cut short. It may be missing.
pub(crate) fn check_file(folder: &Path, name: &str) -> Result<()> {
    let Some(damage) = damage(folder, name) else { return Ok(()) };
    let cause = format!("is {damage}; restore it, or delete it if the problem needs none");
    Err(Error::at(folder.join(name), cause))
}

fn damage(folder: &Path, name: &str) -> Option<&'static str> {
    let path = folder.join(name);
    let head = head(&path)?;
    // A power cut can leave zeros where the end of a file was.
    let text = head.trim_end_matches('\0').trim();
    if text.is_empty() {
        return Some("empty");
    }
    let is_whole_json_file = name.ends_with(".json") && path.metadata().ok()?.len() <= HEAD_BYTES;
    let ends_early = || serde_json::from_str::<Value>(text).is_err_and(|error| error.is_eof());
    (is_whole_json_file && ends_early()).then_some("cut short")
}

fn head(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let bytes = Data::File(path.to_owned()).head(HEAD_BYTES).ok()?;
    Some(text::decode(&bytes).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_that_is_cut_anywhere_marks_a_package_and_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let whole = r#"{"name": "Süß \u00e9", "time_limit": -1.5e0, "a": [true, null], "task_type": "Batch"}"#;
        for end in 0..whole.len() {
            for zeros in [0, 9] {
                let cut = [&whole.as_bytes()[..end], &vec![0; zeros]].concat();
                fs::write(folder.path().join("problem.json"), cut).unwrap();
                assert!(is_package(folder.path()) && check_whole(folder.path()).is_err(), "{end}");
            }
        }
        for others in ["{}", "[1]", "// A comment.\n{}"] {
            fs::write(folder.path().join("problem.json"), others).unwrap();
            assert!(!is_package(folder.path()) && check_whole(folder.path()).is_ok(), "{others}");
        }
    }
}
