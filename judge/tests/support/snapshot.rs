//! Compares what a test found with a file in the repository.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use libtest_mimic::Failed;
use regex::Regex;

/// What differs from one run or machine to the next, and what stands in its place.
const VARYING: [(&str, &str); 8] = [
    (r"\b\d+(\.\d+)? ms\b|\b\d+\.\d+ s\b", "[time]"),
    (r"\b\d+\.\d+ [KM]iB\b", "[memory]"),
    (r" +(\[time\]|\[memory\])", " $1"),
    (r"[\d,.]+ runs a second", "[rate]"),
    (r#""(cpu_ms|wall_ms|memory_kib)":[\d.]+"#, r#""$1":[number]"#),
    (r#""sandbox":"\w+"(,"sandbox_layers":\[[^\]]*\])?"#, "[sandbox]"),
    (r"(?m)^warning: the sandbox .*\n", ""),
    (r"(?m) +$", ""),
];

pub(crate) fn without_measurements(text: &str) -> String {
    static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        Vec::from(VARYING.map(|(pattern, stand_in)| (Regex::new(pattern).unwrap(), stand_in)))
    });
    let mut text = text.to_owned();
    for (pattern, stand_in) in PATTERNS.iter() {
        text = pattern.replace_all(&text, *stand_in).into_owned();
    }
    text
}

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
