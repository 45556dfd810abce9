//! Reports as one HTML page that needs no other file and no network.
//!
//! It serves the `judge` command, and may change in any release.
#![forbid(unsafe_code)]

mod evidence;
pub mod feedback;
pub mod hints;
mod plot;
mod view;

use std::collections::{HashMap, HashSet};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::LazyLock;

use askama::Template;
use askama::filters::{Escaper, Html};
use base64::Engine as _;
use judge_model::{Detail, Explain, Report, Result, TestResult, Verdict, text};
use sha2::{Digest, Sha256};
pub use view::score_text;

/// The bytes of differences, dialogues and stderr that the rows of a page share.
const EVIDENCE_BYTES: usize = 6 << 20;
/// Stands in where a test left no evidence, so that its data is still shown.
static NO_DETAIL: LazyLock<Detail> = LazyLock::new(Detail::default);

/// Every text is escaped on the way out, so any may come from a contestant.
pub struct Page<'a> {
    pub title: String,
    /// The rows of each problem get a section of their own.
    pub rows: Vec<Row<'a>>,
    /// Shown above the results; empty ones are left out.
    pub lists: Vec<List>,
}

pub struct Row<'a> {
    pub name: String,
    pub report: &'a Report,
    /// Short remarks, such as "late" or "expected WA".
    pub notes: Vec<String>,
    /// Why a person should look at it, if at all.
    pub review: &'a [String],
    pub is_identical: bool,
    /// The names of those that were graded.
    pub files: String,
    /// Each file's path and text.
    pub sources: Vec<(String, String)>,
    /// The data of the problem's tests, by name.
    pub cases: Option<&'a HashMap<String, Case>>,
}

/// The start of a test's data.
pub struct Case {
    pub args: String,
    pub input: String,
    pub expected: Option<String>,
    /// Whether `expected` is a regular expression.
    pub is_pattern: bool,
}

impl Case {
    fn bytes(&self) -> usize {
        const MARKUP: usize = 200;
        MARKUP + self.args.len() + self.input.len() + self.expected.as_ref().map_or(0, String::len)
    }
}

/// Remarks that belong to no row, such as warnings.
pub struct List {
    pub heading: String,
    pub items: Vec<String>,
}

impl<'a> Page<'a> {
    pub fn new(title: impl Into<String>, rows: impl IntoIterator<Item = Row<'a>>) -> Self {
        Self { title: title.into(), rows: rows.into_iter().collect(), lists: Vec::new() }
    }

    pub fn list(mut self, heading: impl Into<String>, items: Vec<String>) -> Self {
        if !items.is_empty() {
            let heading = heading.into();
            self.lists.push(List { heading, items });
        }
        self
    }
}

impl<'a> Row<'a> {
    /// A row named after the report's solution.
    pub fn new(report: &'a Report) -> Self {
        Self {
            name: report.solution.clone(),
            report,
            notes: Vec::new(),
            review: &[],
            is_identical: false,
            files: String::new(),
            sources: Vec::new(),
            cases: None,
        }
    }
}

/// What the templates put every text through: it escapes control characters as well as markup.
#[derive(Clone, Copy)]
pub struct Printable;

impl Escaper for Printable {
    fn write_escaped_str<W: std::fmt::Write>(&self, to: W, raw: &str) -> std::fmt::Result {
        Html.write_escaped_str(to, &text::printable(raw))
    }
}

/// Without the characters that XML has no way to write.
pub fn xml(raw: &str) -> String {
    text::printable(raw).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

pub fn write(path: &Path, page: &Page<'_>) -> Result<()> {
    let mut file = BufWriter::new(std::fs::File::create(path).at(path)?);
    render(page, &mut file).and_then(|()| file.flush()).at(path)
}

pub fn render(page: &Page<'_>, to: &mut impl Write) -> std::io::Result<()> {
    view::Document::new(page).write_into(to)
}

/// A Content-Security-Policy that lets a page's own style and script run, and nothing else.
fn policy(style: &str, script: Option<&str>) -> String {
    let hash = |text| base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text));
    let script = script.map(|script| format!("; script-src 'sha256-{}'", hash(script)));
    format!(
        "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-{}'{}",
        hash(style),
        script.unwrap_or_default()
    )
}

/// Empties the evidence that a page of `rows` rows has no room for, to save memory.
pub fn trim(report: &mut Report, rows: usize) {
    let shown = evidence_shown(report, rows);
    for (test, _) in report.tests.iter_mut().zip(shown).filter(|(_, shown)| !shown) {
        test.detail = Some(Box::default());
    }
}

/// Which tests of a report keep their evidence on a page of `rows` rows: the
/// first of each verdict, and others in order while the row's share lasts.
fn evidence_shown(report: &Report, rows: usize) -> Vec<bool> {
    let mut left = EVIDENCE_BYTES / rows.max(1);
    let mut seen = HashSet::from([Verdict::Ac]);
    let shown = |test: &TestResult| {
        let size = evidence_size(test);
        let is_first = seen.insert(test.verdict);
        let was_trimmed = test.detail.as_deref() == Some(&Detail::default());
        let shown = is_first || (size <= left && !was_trimmed);
        left = left.saturating_sub(size);
        shown
    };
    report.tests.iter().map(shown).collect()
}

/// A test's folder and its own name.
fn split_name(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// Roughly what a test's evidence adds to a page, markup included.
fn evidence_size(test: &TestResult) -> usize {
    const PER_TEST: usize = 250;
    const PER_LINE: usize = 40;
    let Some(detail) = &test.detail else { return 0 };
    let context = detail
        .difference
        .iter()
        .flat_map(|both| both.expected_context.iter().chain(&both.found_context));
    let lines = context.map(|line| &line.text).chain(&detail.dialogue);
    let in_lines: usize = lines.map(|line| line.len() + PER_LINE).sum();
    PER_TEST + in_lines + detail.stderr.len() + detail.checker_message.len() + detail.output.len()
}
