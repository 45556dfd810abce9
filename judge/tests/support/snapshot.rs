//! Compares what a test found with a file in the repository.

use std::path::Path;
use std::{env, fs};

use libtest_mimic::Failed;

/// Fails with the difference, or under `JUDGE_UPDATE_SNAPSHOTS` writes the file.
pub(crate) fn compare(file: &Path, found: &str) -> Result<(), Failed> {
    if env::var_os("JUDGE_UPDATE_SNAPSHOTS").is_some() {
        return Ok(fs::write(file, found)?);
    }
    let expected = fs::read_to_string(file)?;
    if found == expected {
        return Ok(());
    }
    let diff = similar::TextDiff::from_lines(expected.as_str(), found);
    let diff = diff.unified_diff().header(&file.to_string_lossy(), "this run").to_string();
    let test = env!("CARGO_CRATE_NAME");
    let update = format!("JUDGE_UPDATE_SNAPSHOTS=1 cargo test --workspace --test {test}");
    Err(format!("{diff}\nIf the change is intended, update the file with:\n    {update}").into())
}
