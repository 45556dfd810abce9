//! Arranges a page's reports for the template.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use askama::Template;
use judge_model::{Report, TestResult, Verdict, text};

use super::evidence::Evidence;
use super::plot::Plot;
use super::{Case, NO_DETAIL, Page, Row, evidence_shown, policy, split_name};

const STYLE: &str = concat!(include_str!("base.css"), include_str!("page.css"));
const SCRIPT: &str = include_str!("page.js");
/// Up to this many results, accepted tests are listed one by one as well.
const LIST_ALL_UP_TO: usize = 2000;
/// The bytes of tests' data and outputs that the rows of a page share.
const CASE_BYTES: usize = 3 << 20;
/// Up to this many rows, the details start unfolded.
const UNFOLD_UP_TO: usize = 3;

#[derive(Template)]
#[template(path = "page.html")]
pub(super) struct Document<'a> {
    page: &'a Page<'a>,
    sections: Vec<Section<'a>>,
    unfolded: bool,
}

/// The rows of one problem.
struct Section<'a> {
    problem: &'a str,
    facts: String,
    tally: BTreeMap<Verdict, usize>,
    columns: Vec<Column<'a>>,
    has_scores: bool,
    has_notes: bool,
    lines: Vec<Line<'a>>,
    plot: Option<Plot>,
}

struct Column<'a> {
    name: &'a str,
    label: String,
    starts_group: bool,
    passed: usize,
    judged: usize,
}

struct Line<'a> {
    id: usize,
    row: &'a Row<'a>,
    report: &'a Report,
    passed: usize,
    slowest_ms: f64,
    memory_kib: u64,
    /// One for each column.
    cells: Vec<Option<&'a TestResult>>,
    listed: Vec<Listed<'a>>,
    /// How many tests have evidence that the page has no room for.
    cut: usize,
}

struct Listed<'a> {
    column: usize,
    test: &'a TestResult,
    evidence: Option<Evidence<'a>>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(page: &'a Page<'a>) -> Self {
        let mut seen = HashSet::new();
        let problems = page.rows.iter().map(|row| &*row.report.problem);
        let sections = problems.filter(|it| seen.insert(*it)).map(|it| Section::new(page, it));
        Self { page, sections: sections.collect(), unfolded: page.rows.len() <= UNFOLD_UP_TO }
    }

    fn policy(&self) -> String {
        policy(STYLE, Some(SCRIPT))
    }

    fn verdicts(&self) -> BTreeSet<Verdict> {
        self.page.rows.iter().map(|row| row.report.verdict).collect()
    }

    fn has_marked_rows(&self) -> bool {
        self.page.rows.iter().any(|row| !row.review.is_empty())
    }
}

impl<'a> Section<'a> {
    fn new(page: &'a Page<'a>, problem: &'a str) -> Self {
        let rows = page.rows.iter().enumerate();
        let rows: Vec<_> = rows.filter(|(_, row)| row.report.problem == problem).collect();
        let reports: Vec<_> = rows.iter().map(|(_, row)| row.report).collect();
        let names = test_order(&reports);
        let places: HashMap<_, _> = names.iter().copied().zip(0..).collect();
        let list_all = page.rows.len() * names.len() <= LIST_ALL_UP_TO;
        let lines: Vec<_> = rows
            .iter()
            .map(|&(id, row)| Line::new(id, row, &places, page.rows.len(), list_all))
            .collect();
        let mut tally = BTreeMap::new();
        for report in &reports {
            *tally.entry(report.verdict).or_insert(0) += 1;
        }
        Self {
            problem,
            facts: facts(&reports),
            tally,
            columns: columns(&names, &lines),
            has_scores: reports.iter().any(|report| report.score.is_some()),
            has_notes: rows.iter().any(|(_, row)| !row.notes.is_empty()),
            plot: Plot::new(&reports, &names, &places),
            lines,
        }
    }
}

impl<'a> Line<'a> {
    fn new(
        id: usize,
        row: &'a Row<'a>,
        places: &HashMap<&str, usize>,
        rows: usize,
        list_all: bool,
    ) -> Self {
        let report = row.report;
        let mut line = Self {
            id,
            row,
            report,
            passed: 0,
            slowest_ms: 0.0,
            memory_kib: 0,
            cells: vec![None; places.len()],
            listed: Vec::new(),
            cut: 0,
        };
        let mut room = Some(CASE_BYTES / rows.max(1));
        for (test, shown) in report.tests.iter().zip(evidence_shown(report, rows)) {
            let column = places[test.name.as_str()];
            line.cells[column] = Some(test);
            line.passed += usize::from(test.verdict == Verdict::Ac);
            line.slowest_ms = line.slowest_ms.max(test.cpu_ms);
            line.memory_kib = line.memory_kib.max(test.memory_kib);
            line.cut += usize::from(!shown);
            if list_all || test.verdict != Verdict::Ac {
                let case = row.cases.and_then(|cases| cases.get(&test.name));
                let case = case.filter(|_| test.verdict != Verdict::Ac && room.is_some());
                room = room.and_then(|room| room.checked_sub(case.map_or(0, Case::bytes)));
                let detail = test.detail.as_deref().unwrap_or(&NO_DETAIL);
                let evidence = Evidence { case, detail, is_own: false, shows_stderr: true };
                line.listed.push(Listed { column, test, evidence: shown.then_some(evidence) });
            }
        }
        line.listed.sort_by_key(|listed| listed.test.verdict == Verdict::Ac);
        line
    }
}

/// The names of all tests that any report has, in an order that agrees with each.
fn test_order<'a>(reports: &[&'a Report]) -> Vec<&'a str> {
    let mut longest_first = reports.to_vec();
    longest_first.sort_by_key(|report| std::cmp::Reverse(report.tests.len()));
    let mut order = Vec::new();
    let mut known = HashSet::new();
    for report in longest_first {
        for (index, test) in report.tests.iter().enumerate() {
            if known.insert(test.name.as_str()) {
                let before = index.checked_sub(1).map(|index| &report.tests[index].name);
                let place = before.and_then(|before| order.iter().rposition(|name| name == before));
                order.insert(place.map_or(0, |place| place + 1), test.name.as_str());
            }
        }
    }
    order
}

fn columns<'a>(names: &[&'a str], lines: &[Line<'_>]) -> Vec<Column<'a>> {
    let column = |(index, &name): (usize, &&'a str)| {
        let results = || lines.iter().filter_map(|line| line.cells[index]);
        Column {
            name,
            label: label(name),
            starts_group: index == 0 || split_name(names[index - 1]).0 != split_name(name).0,
            passed: results().filter(|test| test.verdict == Verdict::Ac).count(),
            judged: results().count(),
        }
    };
    names.iter().enumerate().map(column).collect()
}

/// A test's own name, with its folder if it is only a short number.
fn label(name: &str) -> String {
    const ROOM: usize = 14;
    let shown =
        if split_name(name).1.len() <= 2 && name.len() <= ROOM { name } else { split_name(name).1 };
    text::one_line(shown, ROOM)
}

fn facts(reports: &[&Report]) -> String {
    let limits = || reports.iter().map(|report| report.time_limit_ms);
    let (low, high) = (limits().fold(f64::MAX, f64::min), limits().fold(0.0, f64::max));
    let time = if low < high {
        format!("{} to {}", text::millis(low), text::millis(high))
    } else {
        text::millis(high)
    };
    let tests = reports.iter().map(|report| report.tests_total).max();
    let memory = reports.iter().map(|report| report.memory_limit_mib).max();
    let sandboxes = BTreeSet::from_iter(reports.iter().map(|report| &*report.sandbox));
    format!(
        "{} · {} · time limit {time} · memory limit {} MiB · sandbox {}",
        text::count(reports.len(), "submission"),
        text::count(tests.unwrap_or(0), "test"),
        memory.unwrap_or(0),
        Vec::from_iter(sandboxes).join(", "),
    )
}

/// What a cell of the grid shows, so that colour is never the only sign.
fn letter(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "",
        other => &other.code()[..1],
    }
}

/// "87.5 / 100", or nothing without a score.
pub fn score_text(score: &Option<f64>, most: &Option<f64>) -> String {
    let short = |number: &f64| (number * 100.0).round() / 100.0 + 0.0;
    match (score, most) {
        (Some(score), Some(most)) => format!("{} / {}", short(score), short(most)),
        (Some(score), None) => short(score).to_string(),
        (None, _) => String::new(),
    }
}
