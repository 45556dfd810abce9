//! Moodle's grading worksheet and Canvas's gradebook export: who is in the class, and where marks go.

use std::collections::HashSet;
use std::path::Path;

use judge_model::{Error, Result, Text, text};

use super::sheet::{Sheet, cell, column, number};

const HEADERS: &str = "Moodle's `Identifier` and `Grade`, or Canvas's `Student` and `ID`";
/// Columns by which a student's file may be named.
const OTHER_NAMES: [&str; 7] = [
    "Email address",
    "Email",
    "Username",
    "ID number",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
];

pub(crate) struct Roster {
    pub(super) sheet: Sheet,
    pub(super) is_moodle: bool,
    /// The column for the marks.
    pub(super) marks: usize,
    pub(super) maximum: f64,
    pub(super) has_decimal_comma: bool,
    pub(super) students: Vec<Listed>,
}

pub(super) struct Listed {
    /// An index into the sheet's rows.
    pub row: usize,
    pub name: String,
    pub id: String,
    pub other_names: Vec<String>,
    pub group: String,
    /// Moodle says that there is work.
    pub has_submitted: bool,
}

/// The number in `Participant 123`, in any language.
fn participant(identifier: &str) -> Option<&str> {
    let word = identifier.trim_end_matches(|c: char| c.is_ascii_digit());
    Some(&identifier[word.len()..]).filter(|id| !id.is_empty() && !word.is_empty())
}

fn is_canvas(header: &[String]) -> bool {
    column(header, &["Student", "LastName"]).is_some() && column(header, &["ID"]).is_some()
}

fn is_moodle(header: &[String], below: &[String]) -> bool {
    const FEWEST_COLUMNS: usize = 6;
    let is_translated = header.len() >= FEWEST_COLUMNS
        && header.iter().take(FEWEST_COLUMNS).all(|cell| !cell.trim().is_empty())
        && participant(cell(below, 0)).is_some();
    is_translated || ["Identifier", "Grade"].iter().all(|name| column(header, &[name]).is_some())
}

impl Roster {
    pub(crate) fn read(
        path: &Path,
        saved_as: Text,
        heading: Option<&str>,
        problems: &[&str],
    ) -> Result<Self> {
        let is_header = |row: &[String], below: &[String]| is_canvas(row) || is_moodle(row, below);
        let sheet = Sheet::read(path, saved_as, is_header, HEADERS)?;
        let is_moodle = !is_canvas(&sheet.header);
        let mut students = students(&sheet, is_moodle)?;
        let (marks, maximum) = if is_moodle {
            moodle_column(&sheet, heading)?
        } else {
            canvas_column(&sheet, heading, problems)?
        };
        if is_moodle && sheet.column(&["Status"]).is_none() {
            // In any language, the first date after the highest mark is that of the submission.
            let is_date = |row: usize, at| cell(&sheet.rows[row].1, at).contains(char::is_numeric);
            let mut later = marks + 2..sheet.header.len();
            let dates = later.find(|&at| students.iter().any(|it| is_date(it.row, Some(at))));
            students.iter_mut().for_each(|it| it.has_submitted = is_date(it.row, dates));
        }
        let has_decimal_comma = maximum.rfind(',') > maximum.rfind('.');
        let maximum = number(maximum).filter(|most| *most > 0.0).ok_or_else(|| {
            let heading = text::one_line(&sheet.header[marks], 100);
            Error::at(
                path,
                format!("the highest mark for `{heading}` is `{}`, not a number; a scale cannot be filled in", text::one_line(maximum, 40)),
            )
        })?;
        Ok(Self { sheet, is_moodle, marks, maximum, has_decimal_comma, students })
    }
}

fn students(sheet: &Sheet, is_moodle: bool) -> Result<Vec<Listed>> {
    let ids = sheet.column(if is_moodle { &["Identifier"] } else { &["ID"] });
    // A translated worksheet has the names second, unless marking is blind.
    let second = HashSet::<&str>::from_iter(sheet.rows.iter().map(|(_, cells)| cell(cells, 1)));
    let translated = (ids.is_none() && second.len() * 2 > sheet.rows.len()).then_some(1);
    let names = sheet.column(&["Full name", "Student", "FirstName"]).or(translated);
    let (last_names, groups) = (sheet.column(&["LastName"]), sheet.column(&["Group"]));
    let status = sheet.column(&["Status"]);
    let others = Vec::from_iter(OTHER_NAMES.iter().filter_map(|name| sheet.column(&[name])));
    let (mut students, mut seen) = (Vec::new(), HashSet::new());
    for (row, (line, cells)) in sheet.rows.iter().enumerate() {
        let identifier = cell(cells, ids.unwrap_or(0));
        let id = match is_moodle {
            true => participant(identifier).ok_or_else(|| {
                sheet.error(*line, "its identifier is not like `Participant 123`")
            })?,
            // Such as the row of the possible points.
            false if identifier.is_empty() => continue,
            false => identifier,
        };
        if !seen.insert(id) {
            return Err(
                sheet.error(*line, format!("the id {} is listed twice", text::one_line(id, 40)))
            );
        }
        let name = format!("{} {}", cell(cells, names), cell(cells, last_names));
        let name = Vec::from_iter(name.split_whitespace()).join(" ");
        let addresses = cells.iter().filter_map(|cell| Some(cell.trim().split_once('@')?.0));
        let other_names = others.iter().map(|&at| cell(cells, at)).chain(addresses);
        students.push(Listed {
            row,
            name: text::one_line(if name.is_empty() { identifier } else { &name }, 200),
            id: text::one_line(id, 40),
            other_names: other_names.map(str::to_owned).collect(),
            group: cell(cells, groups).to_owned(),
            has_submitted: is_moodle && cell(cells, status).starts_with("Submitted"),
        });
    }
    if students.is_empty() { Err(Error::at(&sheet.path, "lists no student")) } else { Ok(students) }
}

/// The highest mark follows the mark, and is the last column with one number in every row.
fn moodle_column<'a>(sheet: &'a Sheet, heading: Option<&str>) -> Result<(usize, &'a str)> {
    let first = &sheet.rows[0].1;
    let is_highest = |&at: &usize| {
        let is_same = sheet.rows.iter().all(|(_, cells)| cell(cells, at) == cell(first, at));
        is_same && number(cell(first, at)).is_some()
    };
    let translated = || (2..sheet.header.len()).rfind(is_highest).map(|highest| highest - 1);
    let marks = match heading {
        Some(heading) => sheet.column(&[heading]),
        None => sheet.column(&["Grade"]).or_else(translated),
    };
    let marks = marks.ok_or_else(|| which_column(sheet, 0..sheet.header.len()))?;
    Ok((marks, cell(first, sheet.column(&["Maximum grade"]).unwrap_or(marks + 1))))
}

/// An assignment's heading is `Title (id)`.
fn canvas_column<'a>(
    sheet: &'a Sheet,
    heading: Option<&str>,
    problems: &[&str],
) -> Result<(usize, &'a str)> {
    let mut rows = sheet.rows.iter().map(|(_, cells)| cells);
    let possible =
        rows.find(|cells| cells.iter().take(2).any(|it| text::alike(it, "Points Possible")));
    let possible =
        possible.ok_or_else(|| Error::at(&sheet.path, "has no row `Points Possible`"))?;
    let title = |at: usize| {
        let (title, id) = sheet.header[at].trim().strip_suffix(')')?.rsplit_once('(')?;
        id.parse::<u64>().ok().map(|_| title)
    };
    let all = Vec::from_iter((0..sheet.header.len()).filter(|&at| title(at).is_some()));
    let is_meant = |&at: &usize| match (heading, problems) {
        (Some(name), _) | (None, &[name]) if all.len() > 1 || heading.is_some() => {
            text::alike(&sheet.header[at], name)
                || title(at).is_some_and(|it| text::alike(it, name))
        }
        _ => all.len() == 1,
    };
    match Vec::from_iter(all.iter().copied().filter(is_meant))[..] {
        [only] => Ok((only, cell(possible, only))),
        _ if all.is_empty() => {
            Err(Error::at(&sheet.path, "has no assignment's column, such as `Lab 1 (123)`"))
        }
        _ => Err(which_column(sheet, all.into_iter())),
    }
}

fn which_column(sheet: &Sheet, among: impl Iterator<Item = usize>) -> Error {
    let headings = Vec::from_iter(among.map(|at| format!("`{}`", sheet.header[at].trim())));
    let headings = text::one_line(headings.join(", "), 1000);
    Error::at(&sheet.path, format!("name the column for the marks with --grade-column: {headings}"))
}
