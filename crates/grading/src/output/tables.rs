//! The CSV files, in which no cell can run as a formula.

use std::io;
use std::io::Write;

use judge_formats::Problem;
use judge_model::Verdict;

use crate::results::{Graded, Results, best_score, passed, total};

const COLUMNS: [&str; 15] = [
    "submission",
    "student",
    "id",
    "problem",
    "verdict",
    "score",
    "max_score",
    "passed",
    "tests",
    "language",
    "cpu_ms",
    "memory_kib",
    "notes",
    "message",
    "review",
];

pub(super) fn results(entries: &[Graded], to: &mut impl Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(to);
    table.write_record(COLUMNS)?;
    for Graded { submission, report, review, .. } in entries {
        let tests = || report.tests.iter();
        table.write_record([
            text(&submission.path),
            text(&submission.student.name),
            text(submission.student.id.as_deref().unwrap_or_default()),
            text(&report.problem),
            report.verdict.to_string(),
            number(report.score),
            number(report.max_score),
            passed(report).to_string(),
            report.tests_total.to_string(),
            text(report.language.as_deref().unwrap_or_default()),
            number(tests().map(|test| test.cpu_ms).reduce(f64::max)),
            number(tests().map(|test| test.memory_kib as f64).reduce(f64::max)),
            text(&submission.notes.join("; ")),
            text(&report.message),
            text(&review.join("; ")),
        ])?;
    }
    table.flush()
}

/// A row for each student, with the best score on each problem.
pub(super) fn totals(results: &Results<'_>, to: &mut impl Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(to);
    let problems = results.problems.iter().copied();
    table.write_record(["student"].into_iter().chain(problems).chain(["total"]).map(text))?;
    for own in results.submissions.by_student() {
        let scores = (0..results.problems.len()).map(|problem| best_score(own, problem));
        let numbers = scores.chain([total(own)]).map(number);
        table.write_record([text(&own[0].submission.who)].into_iter().chain(numbers))?;
    }
    table.flush()
}

/// A row for each submission and a column for each test. With several problems, a row fills only
/// the columns of its own.
pub(super) fn tests(
    entries: &[Graded],
    problems: &[Problem],
    to: &mut impl Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(to);
    let mut header = Vec::from(["student", "id", "problem", "score"].map(str::to_owned));
    for Problem { task, .. } in problems {
        let prefix = if problems.len() > 1 { format!("{}/", task.name) } else { String::new() };
        header.extend(task.tests.iter().map(|test| text(&format!("{prefix}{}", test.name))));
    }
    table.write_record(header)?;
    for entry in entries {
        let Graded { submission, report, .. } = entry;
        let mut row = vec![
            text(&submission.label),
            text(submission.student.id.as_deref().unwrap_or_default()),
            text(&report.problem),
            number(report.score),
        ];
        for (index, problem) in problems.iter().enumerate() {
            let is_own = index == submission.problem;
            let cell = |test| if is_own { test_cell(entry, test) } else { String::new() };
            row.extend((0..problem.task.tests.len()).map(cell));
        }
        table.write_record(row)?;
    }
    table.flush()
}

/// The test's points, or its verdict where it has none of its own.
fn test_cell(entry: &Graded, test: usize) -> String {
    let verdict = entry.report.tests.get(test).map_or(entry.report.verdict, |it| it.verdict);
    match entry.points.get(test) {
        Some(points) if verdict != Verdict::Je => number(Some(points.earned)),
        _ => verdict.to_string(),
    }
}

fn number(value: Option<f64>) -> String {
    // Adding zero turns -0, the sum of nothing, into 0.
    value.map_or_else(String::new, |value| ((value * 1e6).round() / 1e6 + 0.0).to_string())
}

/// Puts `'` before what a spreadsheet would take for a formula, also after a
/// semicolon, where many locales start a new cell.
fn text(cell: &str) -> String {
    let defuse = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    let cell = judge_model::text::one_line(cell, 2000);
    cell.split(';').map(defuse).collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn formulas_become_text() {
        assert_eq!(text("=1+1"), "'=1+1");
        assert_eq!(text(" @SUM(A1)"), "' @SUM(A1)");
        assert_eq!(text("a;-2"), "a;'-2");
        assert_eq!(text("\t=1"), "\\t=1");
        assert_eq!(text("a-b=c"), "a-b=c");
    }
}
