//! Writes the results folder.

mod cases;
pub(crate) mod feedback;
mod junit;
pub(crate) mod sources;
mod tables;

use std::collections::HashMap;
use std::io::Write;

use judge_formats::Problem;
use judge_model::{Result, SourceFile, text};

use super::folder::{REPORT, RESULTS, replace};
use super::gradebook::Roster;
use super::journal::Standing;
use super::results::{Graded, Results};
use super::settings::Settings;
use judge_report::{Case, Page, Row};

/// The bytes of source code that the report's rows share, and the most for one row.
const SOURCE_BYTES: usize = 4 << 20;
const MAX_SOURCE_BYTES: usize = 64 << 10;
const MAX_FILES_NAMED: usize = 30;

pub(crate) fn write(
    results: &Results<'_>,
    problems: &[Problem],
    roster: Option<&Roster>,
    settings: &Settings,
) -> Result<()> {
    let (out, entries) = (&settings.out, &results.submissions.all);
    let mark = if settings.excel { "\u{feff}" } else { "" };
    replace(&out.join(RESULTS), |file| {
        serde_json::to_writer(&mut *file, results)?;
        writeln!(file)
    })?;
    replace(&out.join("results.csv"), |file| {
        write!(file, "{mark}").and_then(|()| tables::results(entries, file))
    })?;
    replace(&out.join("totals.csv"), |file| {
        write!(file, "{mark}").and_then(|()| tables::totals(results, file))
    })?;
    replace(&out.join("tests.csv"), |file| {
        write!(file, "{mark}").and_then(|()| tables::tests(entries, problems, file))
    })?;
    replace(&out.join("junit.xml"), |file| junit::write(entries, file))?;
    let cases = cases::of_failed_tests(problems, entries)?;
    replace(&out.join(REPORT), |file| judge_report::render(&page(results, &cases), file))?;
    let pages = feedback::write(
        &out.join("feedback"),
        &results.submissions,
        problems,
        &cases,
        settings.feedback,
    )?;
    if let Some(roster) = roster {
        let whose = entries.iter().map(|entry| &*entry.submission.who);
        let pages =
            whose.zip(pages.iter().map(String::as_str)).filter(|(_, page)| !page.is_empty());
        roster.write_feedback(out, &results.submissions, &pages.collect())?;
    }
    let standing = |(entry, feedback): (&Graded, String)| Standing {
        problem: entry.report.problem.clone(),
        label: entry.submission.label.clone(),
        verdict: entry.report.verdict,
        score: entry.report.score,
        feedback,
        provenance: entry.provenance.clone(),
    };
    // Last, so that a run that is killed before here lists its changes again.
    let standings = entries.iter().zip(pages).map(standing).collect();
    results.submissions.work.journal().set_standings(standings)
}

fn page<'a>(results: &'a Results<'_>, cases: &'a [HashMap<String, Case>]) -> Page<'a> {
    let mut entries: Vec<_> = results.submissions.all.iter().collect();
    entries.sort_by_key(|entry| (entry.submission.problem, entry.review.is_empty()));
    let room = (SOURCE_BYTES / entries.len().max(1)).min(MAX_SOURCE_BYTES);
    let rows = entries.into_iter().map(|entry| Row {
        name: entry.submission.label.clone(),
        report: &entry.report,
        notes: [&entry.submission.notes[..], &entry.hints].concat(),
        review: &entry.review,
        is_identical: entry.is_identical,
        files: files(entry),
        sources: sources(entry, room),
        cases: Some(&cases[entry.submission.problem]),
    });
    let page = Page::new(format!("Results: {}", results.problems.join(", ")), rows);
    let page = page.list("Warnings", results.warnings.clone());
    results.lists().into_iter().rfold(page, |page, (heading, items)| page.list(heading, items))
}

/// Each file's path and text, as far as there is room.
fn sources(entry: &Graded, mut room: usize) -> Vec<(String, String)> {
    let code = entry.submission.code().into_iter();
    let shown = |file: SourceFile| {
        let whole = text::decode(&file.contents).replace("\r\n", "\n");
        let end =
            (0..=room.min(whole.len())).rfind(|&end| whole.is_char_boundary(end)).unwrap_or(0);
        room -= end;
        let rest = if end < whole.len() { "\n… (the whole file is in sources/)" } else { "" };
        (file.path, format!("{}{rest}", &whole[..end]))
    };
    code.take(MAX_FILES_NAMED).map(shown).collect()
}

/// The names of the files that were graded.
fn files(entry: &Graded) -> String {
    let Ok(program) = &entry.submission.program else { return String::new() };
    let named = Vec::from_iter(program.paths().take(MAX_FILES_NAMED)).join(", ");
    match program.paths().count().saturating_sub(MAX_FILES_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
