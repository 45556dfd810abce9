//! The table of solutions and tests, which fits 80 columns however many tests there are.

use std::collections::BTreeSet;
use std::ops::Range;

use judge_model::{Verdict, text};

use crate::cli::render::{BOLD, DIM, coloured, styled};
use judge_authoring::verify::{Cell, Row, RowStatus, Verification, group_of};

pub(super) const WIDTH: usize = 80;
const WIDEST_NAME: usize = 26;

pub(super) fn lines(verification: &Verification) -> Vec<String> {
    let rows = &verification.solutions;
    if rows.is_empty() {
        return Vec::new();
    }
    let names = rows.iter().map(|row| short_name(row).chars().count());
    let scores = rows.iter().filter_map(|row| row.score).map(|points| score(points).len());
    let mut layout = Layout {
        name: names.max().unwrap_or(0).max("solution".len()),
        score: scores.max().map(|width| width.max("score".len())),
        limit_ms: verification.time_limit_ms,
        strip: Strip::default(),
    };
    let heading = layout.heading();
    layout.strip = Strip::new(&verification.tests, WIDTH.saturating_sub(heading.len()));

    let mut lines = vec![styled(DIM, heading + "tests")];
    for alike in rows.chunk_by(|a, b| group_of(&a.name) == group_of(&b.name)) {
        let folder = group_of(&alike[0].name);
        if !folder.is_empty() {
            lines.push(styled(BOLD, text::one_line(folder, WIDTH - 2) + "/"));
        }
        lines.extend(alike.iter().map(|row| layout.row(row)));
    }
    let legend = legend(rows, &layout.strip);
    lines.extend(legend.into_iter().map(|line| styled(DIM, line)));
    lines
}

struct Layout {
    name: usize,
    score: Option<usize>,
    limit_ms: f64,
    strip: Strip,
}

impl Layout {
    /// Everything before the tests.
    fn heading(&self) -> String {
        let (name, score) = (self.name, self.score_cell("score"));
        format!("  {:name$} {:3}{score} {:>7} {:>5}  ", "solution", "", "slowest", "limit")
    }

    fn score_cell(&self, text: &str) -> String {
        self.score.map_or_else(String::new, |width| format!(" {text:>width$}"))
    }

    fn row(&self, row: &Row) -> String {
        let mark = match row.status {
            RowStatus::Unexpected => coloured(Verdict::Wa, '!'),
            RowStatus::NoExpectation => "?".to_owned(),
            RowStatus::Expected | RowStatus::Skipped => " ".to_owned(),
        };
        let start = format!("{mark} {:width$}", short_name(row), width = self.name);
        let Some(verdict) = row.verdict else {
            return format!("{start} {}", styled(DIM, "skipped"));
        };
        let Some(slowest) = row.slowest_ms else {
            return format!("{start} {}", coloured(verdict, verdict));
        };
        format!(
            "{start} {}{} {:>7} {:>4.0}%{} {}",
            coloured(verdict, format_args!("{verdict:3}")),
            self.score_cell(&row.score.map(score).unwrap_or_default()),
            text::millis(slowest),
            (slowest / self.limit_ms * 100.0).min(999.0),
            if row.cached { '*' } else { ' ' },
            self.strip.draw(&row.tests.cells),
        )
    }
}

/// The file's name, shortened in the middle so that its extension stays.
pub(super) fn short_name(row: &Row) -> String {
    const TAIL: usize = 9;
    let name = text::leaf(&row.name);
    let name = Vec::from_iter(text::one_line(name, 1000).chars());
    if name.len() <= WIDEST_NAME {
        return String::from_iter(name);
    }
    let (head, tail) = (&name[..WIDEST_NAME - TAIL - 1], &name[name.len() - TAIL..]);
    String::from_iter(head.iter().chain(&['…']).chain(tail))
}

pub(super) fn score(points: f64) -> String {
    match points.abs() {
        ..1e6 => ((points * 100.0).round() / 100.0).to_string(),
        _ => format!("{points:.2e}"),
    }
}

/// Which tests each mark of a row stands for.
#[derive(Debug, Default)]
struct Strip {
    /// Runs of tests that are set apart by a blank, with the names of their groups.
    sections: Vec<(String, Range<usize>)>,
    tests_per_mark: usize,
}

impl Strip {
    /// Sets the groups apart at the deepest level that leaves them room.
    fn new(tests: &[String], width: usize) -> Self {
        let width = width.max(1);
        let deepest = tests.iter().map(|test| test.matches('/').count()).max();
        let sections = (0..=deepest.unwrap_or(0))
            .rev()
            .map(|depth| sections(tests, depth))
            .find(|sections| sections.len() * 2 <= width + 1)
            .unwrap_or_default();
        let fits = |per_mark: usize| {
            let marks = sections.iter().map(|(_, tests)| tests.len().div_ceil(per_mark) + 1);
            marks.sum::<usize>() <= width + 1
        };
        let least = tests.len().div_ceil(width).max(1);
        let tests_per_mark = (least..tests.len()).find(|&per_mark| fits(per_mark));
        Self { tests_per_mark: tests_per_mark.unwrap_or(tests.len().max(1)), sections }
    }

    fn draw(&self, cells: &[Option<Cell>]) -> String {
        let section = |(_, tests): &(String, Range<usize>)| {
            let marks = cells[tests.clone()].chunks(self.tests_per_mark).map(shown_verdict);
            String::from_iter(marks.map(|verdict| match verdict {
                Some(verdict) => coloured(verdict, mark(verdict)),
                None => styled(DIM, '-'),
            }))
        };
        Vec::from_iter(self.sections.iter().map(section)).join(" ")
    }
}

/// Splits the tests where the first `depth` folders of their names change.
fn sections(tests: &[String], depth: usize) -> Vec<(String, Range<usize>)> {
    let mut sections: Vec<(String, Range<usize>)> = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        let ends = test.match_indices('/').take(depth);
        let group = &test[..ends.last().map_or(0, |(end, _)| end)];
        match sections.last_mut() {
            Some((last, tests)) if last == group => tests.end = index + 1,
            _ => sections.push((group.to_owned(), index..index + 1)),
        }
    }
    sections
}

/// The first failure, or else AC if any test was run.
fn shown_verdict(cells: &[Option<Cell>]) -> Option<Verdict> {
    let mut verdicts = cells.iter().flatten().map(|cell| cell.verdict);
    let failure = verdicts.clone().find(|verdict| *verdict != Verdict::Ac);
    failure.or(verdicts.next())
}

fn mark(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => ".",
        other => &other.code()[..1],
    }
}

fn legend(rows: &[Row], strip: &Strip) -> Vec<String> {
    let cells = || rows.iter().flat_map(|row| &row.tests.cells);
    let verdicts = BTreeSet::from_iter(cells().flatten().map(|cell| cell.verdict));
    if verdicts.is_empty() {
        return Vec::new();
    }
    let any = |status| rows.iter().any(|row| row.status == status);
    let signs = [
        (cells().any(Option::is_none), "- not run"),
        (rows.iter().any(|row| row.cached), "* cached"),
        (any(RowStatus::Unexpected), "! not as expected"),
        (any(RowStatus::NoExpectation), "? nothing expected"),
    ];
    let signs = signs.into_iter().filter(|sign| sign.0).map(|sign| sign.1.to_owned());
    let marks = verdicts.into_iter().map(|verdict| format!("{} {verdict}", mark(verdict)));
    let mut lines = vec![String::new()];
    lines.extend(wrapped(marks.chain(signs), "   ", "  "));
    if strip.sections.len() > 1 {
        let groups = strip.sections.iter().enumerate().map(|(place, (name, tests))| {
            let label = if place == 0 { "groups: " } else { "" };
            format!("{label}{} ({})", text::one_line(name, 50), tests.len())
        });
        lines.extend(wrapped(groups, "  ", "  "));
    }
    if strip.tests_per_mark > 1 {
        let most = strip.tests_per_mark;
        lines.push(format!("  a mark shows the first failure among up to {most} tests"));
    }
    lines
}

pub(super) fn wrapped(items: impl Iterator<Item = String>, gap: &str, indent: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + gap.len() + item.len() <= WIDTH => {
                *line += &(gap.to_owned() + &item)
            }
            _ => lines.push(format!("{indent}{item}")),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn the_strip_fits_and_hides_no_failure(
            groups in prop::collection::vec(1..60_usize, 1..30),
            width in 10..50_usize,
            failing: prop::sample::Index,
        ) {
            let tests = groups.iter().enumerate().flat_map(|(group, &size)| {
                (0..size).map(move |test| format!("secret/{group}/{test}"))
            });
            let tests = Vec::from_iter(tests);
            let cell = |verdict| Some(Cell { verdict, cached: false, cpu_ms: 0.0 });
            let mut cells = vec![cell(Verdict::Ac); tests.len()];
            cells[failing.index(tests.len())] = cell(Verdict::Wa);
            let drawn = Strip::new(&tests, width).draw(&cells);
            let drawn = anstream::adapter::strip_str(&drawn).to_string();
            prop_assert!(drawn.len() <= width, "{}", drawn);
            prop_assert_eq!(drawn.matches('W').count(), 1);
        }
    }
}
