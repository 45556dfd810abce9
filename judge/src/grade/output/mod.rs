//! Writes the results folder.

mod feedback;
mod junit;
mod tables;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(crate) use feedback::Feedback;

use super::journal::Standing;
use super::results::{Entry, Results};
use crate::error::{Explain, Result};
use crate::html::{self, Page, Row};
use crate::problem::Problem;
use crate::report::Report;

pub(crate) const REPORT: &str = "report.html";
pub(super) const RESULTS: &str = "results.json";

pub(super) fn write(
    out: &Path,
    results: &Results<'_>,
    problems: &[Problem],
    feedback: Feedback,
) -> Result<()> {
    let entries = &results.submissions.all;
    replace(&out.join(RESULTS), |file| {
        serde_json::to_writer(&mut *file, results)?;
        writeln!(file)
    })?;
    replace(&out.join("results.csv"), |file| tables::results(entries, file))?;
    replace(&out.join("totals.csv"), |file| tables::totals(results, file))?;
    replace(&out.join("junit.xml"), |file| junit::write(entries, file))?;
    replace(&out.join(REPORT), |file| html::render(&page(results), file))?;
    let pages = feedback::write(&out.join("feedback"), &results.submissions, problems, feedback)?;
    let standing = |(entry, feedback): (&Entry, String)| Standing {
        problem: entry.report.problem.clone(),
        label: entry.submission.label.clone(),
        verdict: entry.report.verdict,
        score: entry.report.score,
        feedback,
    };
    // Last, so that a run that is killed before here lists its changes again.
    let standings = entries.iter().zip(pages).map(standing).collect();
    results.submissions.work.journal().set_standings(standings)
}

fn page<'a>(results: &'a Results<'_>) -> Page<'a> {
    let mut entries: Vec<_> = results.submissions.all.iter().collect();
    entries.sort_by_key(|entry| entry.submission.problem);
    let rows = entries.into_iter().map(|entry| row(entry, &entry.report));
    let strays = results.strays.iter().map(ToString::to_string);
    let changes = results.changes.iter().map(ToString::to_string);
    Page::new(format!("Results: {}", results.problems.join(", ")), rows)
        .list("Changed since the last grading", changes.collect())
        .list("Not graded", strays.collect())
}

fn row<'a>(entry: &Entry, report: &'a Report) -> Row<'a> {
    Row { name: entry.submission.label.clone(), report, notes: entry.submission.notes.clone() }
}

/// Puts a file in place whole. The draft has a fixed name, so kills leave no pile of them.
fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let draft = path.with_file_name(".draft");
    let mut file = BufWriter::new(File::create(&draft).at(path)?);
    write(&mut file).and_then(|()| file.flush()).and_then(|()| fs::rename(&draft, path)).at(path)
}
