//! Runs the commands of each `cases/NAME/snapshot.txt` in a copy of that folder, and compares their
//! exit status, stdout and stderr with the snapshot. `JUDGE_UPDATE_SNAPSHOTS=1` rewrites it instead.
//!
//! A line that starts with `$ ` is a shell command, and one that starts with `# ` is a comment.
//! `# needs: gcc python3` skips the case where one of those is not installed.

#[path = "support/scratch.rs"]
mod scratch;
#[path = "support/snapshot.rs"]
mod snapshot;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use scratch::{Outcome, Scratch, have};

const SNAPSHOT: &str = "snapshot.txt";

fn main() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut folders: Vec<PathBuf> =
        fs::read_dir(cases).unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    let mut trials = Vec::new();
    for folder in folders {
        let name = folder.file_name().unwrap().to_string_lossy().into_owned();
        trials.push(Trial::test(name, move || check(&folder)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn check(folder: &Path) -> Result<(), Failed> {
    let expected = fs::read_to_string(folder.join(SNAPSHOT))?;
    let needs = expected.lines().filter_map(|line| line.strip_prefix("# needs: "));
    if !have(&Vec::from_iter(needs.flat_map(str::split_whitespace))) {
        return Ok(());
    }
    let scratch = Scratch::with_own_cache();
    scratch.copy_from(folder);
    fs::remove_file(scratch.path(SNAPSHOT))?;

    let mut found = String::new();
    for line in expected.lines() {
        if line.starts_with("# ") {
            found += &format!("{line}\n");
        } else if let Some(command) = line.strip_prefix("$ ") {
            let outcome = Outcome::of(&mut scratch.shell(command));
            found += &format!("{line}\n{}\n", transcript(&outcome, &scratch));
        }
    }
    snapshot::compare(&folder.join(SNAPSHOT), &format!("{}\n", found.trim_end()))
}

/// Each line is marked with its stream, so that no output can be taken for a command.
fn transcript(outcome: &Outcome, scratch: &Scratch) -> String {
    let mut transcript = String::new();
    for (mark, stream) in [('|', &outcome.stdout), ('!', &outcome.stderr)] {
        let text = stream.replace(scratch.path("").to_str().unwrap(), "./");
        for line in snapshot::without_measurements(&text).lines() {
            transcript += format!("{mark} {line}").trim_end();
            transcript.push('\n');
        }
    }
    transcript + &format!("exit {}\n", outcome.code)
}
