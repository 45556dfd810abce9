//! The files by which a folder's format is known.

use std::fs;
use std::path::Path;

use judge_model::Data;

use crate::problem::Format;

pub(crate) const NOT_A_PROBLEM: &str =
    "not a problem: expected a bundled name, a folder, a zip or a file of unit tests";
pub(crate) const POLYGON: &str = "problem.xml";
pub const GENERATORS: &str = "generators/generators.yaml";
/// Each of these stands for its folder.
pub(crate) const MAIN_FILES: [&str; 5] =
    ["problem.yaml", POLYGON, "problem.json", "task.yaml", "info.toml"];
const ICPC: [&str; 5] =
    ["problem.yaml", "domjudge-problem.ini", "data/secret", "data/sample", GENERATORS];

/// Whether the folder is a package in some format, as the members of a contest are.
pub fn is_package(path: &Path) -> bool {
    is_icpc(path) || path.join(POLYGON).exists() || olympiad_format(path).is_some()
}

/// Other tools leave files of these names among plain tests, so each takes a second sign.
pub(crate) fn olympiad_format(folder: &Path) -> Option<Format> {
    let has =
        |marks: &[&str]| marks.iter().any(|mark| fs::symlink_metadata(folder.join(mark)).is_ok());
    let names_task_type = || {
        let path = folder.join("problem.json");
        let json = path.is_file().then(|| Data::File(path).head(1 << 20).ok()).flatten();
        json.is_some_and(|json| judge_model::text::decode(&json).contains("\"task_type\""))
    };
    if has(&["problem.json"]) && has(&["subtasks.json", "gen/data"]) {
        Some(Format::Tps)
    } else if names_task_type() {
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
