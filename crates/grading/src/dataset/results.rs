//! Writes `results.jsonl`: each sample's outcome, and then its own fields.

use std::io::{self, Write};
use std::path::Path;

use judge_datasets::{Problems, Samples};
use judge_model::{Result, Verdict};
use serde::Serialize;
use serde_json::Value;

use super::summary::Tally;
use super::{Judged, RESULTS, SampleResult};
use crate::folder::replace;
use crate::journal::{Fact, Journal};

/// A sample's field of one of these names is kept as `sample_NAME`.
const OWN_FIELDS: [&str; 13] = [
    "line",
    "passed",
    "verdict",
    "message",
    "tests_passed",
    "tests_total",
    "cpu_ms",
    "memory_kib",
    "base_passed",
    "sealed",
    "unsure",
    "doubts",
    "failure",
];

#[derive(Serialize)]
struct Row<'a> {
    task_id: Option<&'a Value>,
    /// In the file of samples.
    line: Option<u64>,
    passed: bool,
    #[serde(flatten)]
    outcome: &'a SampleResult,
}

/// `judged` is in the samples' order.
pub(super) fn write(
    out: &Path,
    problems: &Problems,
    samples: &Samples,
    judged: &[Judged],
    journal: &Journal,
) -> Result<Tally> {
    let mut tally = Tally::default();
    replace(&out.join(RESULTS), |file| {
        for (sample, judged) in samples.by_row().flatten().zip(judged) {
            let record = journal.get(judged.key).map_err(io::Error::other)?;
            let Some(Fact::Sample(outcome)) = record.map(|record| record.fact) else {
                return Err(io::Error::other("a result is missing from the journal"));
            };
            let id = sample.id.as_ref().map(|id| &id.value);
            write_row(file, id, Some(sample.line), &outcome, &sample.fields)?;
            tally.add_sample(judged.problem, &outcome);
        }
        for error in &problems.errors {
            let outcome = SampleResult::unrun(Verdict::Je, error.to_string(), None);
            write_row(file, None, None, &outcome, &[])?;
            tally.add_error(&outcome.message);
        }
        Ok(())
    })?;
    Ok(tally)
}

fn write_row(
    file: &mut (impl Write + ?Sized),
    task_id: Option<&Value>,
    line: Option<u64>,
    outcome: &SampleResult,
    fields: &[(String, String)],
) -> io::Result<()> {
    let passed = outcome.verdict == Verdict::Ac;
    let mut row = serde_json::to_string(&Row { task_id, line, passed, outcome })?;
    row.pop();
    for (name, json) in fields.iter().filter(|(name, _)| name != "task_id") {
        let prefix = if OWN_FIELDS.contains(&&**name) { "sample_" } else { "" };
        // In JSON, a line break can only be between values.
        let json = json.replace(['\n', '\r'], " ");
        row += &format!(",{}:{json}", Value::from(format!("{prefix}{name}")));
    }
    writeln!(file, "{row}}}")
}
