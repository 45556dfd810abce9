//! The table of solutions and subtasks, in as many blocks as 80 columns need.

use judge_model::{Verdict, text};

use super::table::{WIDTH, score, short_name};
use crate::cli::render::{DIM, coloured, styled};
use judge_authoring::verify::{Row, Subtask, Verification};

const COLUMN: usize = 14;

pub(super) fn lines(verification: &Verification) -> Vec<String> {
    let rows = Vec::from_iter(verification.solutions.iter().filter(|row| !row.groups.is_empty()));
    let Some(widest) = rows.iter().map(|row| short_name(row).chars().count()).max() else {
        return Vec::new();
    };
    let width = widest.max("subtask".len());
    let mut lines = Vec::new();
    for block in verification.subtasks.chunks((WIDTH - 2 - width) / (COLUMN + 1)) {
        let line = |name: &str, cell: &dyn Fn(&Subtask) -> String| {
            let cells =
                String::from_iter(block.iter().map(|subtask| format!(" {}", cell(subtask))));
            format!("  {name:width$}{cells}")
        };
        let name =
            |it: &Subtask| format!("{:>COLUMN$}", text::one_line(text::leaf(&it.name), COLUMN - 1));
        let worth =
            |it: &Subtask| format!("{:>COLUMN$}", it.max_score.map(score).unwrap_or_default());
        lines.extend((!lines.is_empty()).then(String::new));
        lines.extend([line("subtask", &name), line("worth", &worth)].map(|it| styled(DIM, it)));
        lines.extend(rows.iter().map(|row| line(&short_name(row), &|subtask| cell(row, subtask))));
    }
    lines
}

/// The longest run, or else why it failed, and the points.
fn cell(row: &Row, subtask: &Subtask) -> String {
    let group = row.groups.iter().find(|group| group.name == subtask.name);
    let Some((verdict, points)) = group.and_then(|it| Some((it.verdict?, it.score.unwrap_or(0.0))))
    else {
        return styled(DIM, format_args!("{:>COLUMN$}", "-"));
    };
    let runs = subtask.tests.iter().filter_map(|&test| row.tests.cells[test]);
    let how = match runs.map(|cell| cell.cpu_ms).reduce(f32::max) {
        Some(slowest) if verdict == Verdict::Ac => text::millis(slowest.into()),
        _ => verdict.to_string(),
    };
    coloured(verdict, format_args!("{:>COLUMN$}", format!("{how} {:>4}", score(points))))
}
