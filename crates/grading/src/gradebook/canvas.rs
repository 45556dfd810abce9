//! Canvas's gradebook export, and the part of it that is safe to import again.

use std::collections::BTreeMap;

use judge_model::{Error, Result, text};

use super::roster::{Listed, Platform, Roster, which_column};
use super::sheet::{Cells, Sheet, cell, column};

/// The columns that say who a row is about. The importer wants them first, and `Section` last of them.
const STUDENT_COLUMNS: [&str; 9] = [
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
];

pub(super) fn is_header(header: &[String]) -> bool {
    column(header, &["Student", "LastName"]).is_some() && column(header, &["ID"]).is_some()
}

pub(super) fn read(sheet: Sheet, heading: Option<&str>, problems: &[&str]) -> Result<Roster> {
    let possible = points_possible(&sheet)
        .ok_or_else(|| Error::at(&sheet.path, "has no row `Points Possible`"))?;
    let marks = marks_column(&sheet, possible, heading, problems)?;
    let maximum = cell(possible, marks).to_owned();
    let [ids, last_names, groups] = ["ID", "LastName", "Group"].map(|it| sheet.column(&[it]));
    let names = sheet.column(&["Student", "FirstName"]);
    let mut students = Vec::new();
    for (row, (_, cells)) in sheet.rows.iter().enumerate() {
        // A column with an empty cell comes back from pandas as `101.0`.
        let id = cell(cells, ids);
        let id = id.strip_suffix(".0").unwrap_or(id);
        // The rows of the possible points and of the posting policy have none.
        if !id.is_empty() {
            let name = format!("{} {}", cell(cells, names), cell(cells, last_names));
            let name = if name.trim().is_empty() { id } else { &name };
            let group = cell(cells, groups).to_owned();
            students.push(Listed { group, ..Listed::new(&sheet, row, name, id) });
        }
    }
    Roster::new(sheet, Platform::Canvas, students, marks, &maximum)
}

fn points_possible(sheet: &Sheet) -> Option<&Cells> {
    let mut rows = sheet.rows.iter().map(|(_, cells)| cells);
    rows.find(|cells| cells.iter().any(|it| text::alike(it, "Points Possible")))
}

/// An assignment's heading is `Title (id)`. So is that of a total for a period such as `2027`.
fn marks_column(
    sheet: &Sheet,
    possible: &[String],
    heading: Option<&str>,
    problems: &[&str],
) -> Result<usize> {
    let title = |at: usize| {
        let (title, id) = sheet.header[at].trim().strip_suffix(')')?.rsplit_once('(')?;
        let is_assignment = id.parse::<u64>().is_ok() && !is_total(title, cell(possible, at));
        is_assignment.then_some(title)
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
        [only] => Ok(only),
        _ if all.is_empty() => {
            Err(Error::at(&sheet.path, "has no assignment's column, such as `Lab 1 (123)`"))
        }
        _ => Err(which_column(sheet, all.into_iter())),
    }
}

/// The importer knows a total by these words, wherever they stand in the heading.
fn is_total(title: &str, possible: &str) -> bool {
    let is_named = |kind: &str| {
        ["Score", "Points", "Grade"].iter().any(|word| title.contains(&format!("{kind} {word}")))
    };
    text::alike(possible, "read only") || ["Current", "Final", "Override"].into_iter().any(is_named)
}

/// The header and the rows to import. Canvas takes every cell for the truth, an empty one too, so
/// they hold only the new marks: any other cell would undo what was entered since the export.
pub(super) fn import(sheet: &Sheet, column: usize, marks: &BTreeMap<usize, String>) -> Vec<Cells> {
    let kept = Vec::from_iter(STUDENT_COLUMNS.iter().filter_map(|name| sheet.column(&[name])));
    let row = |cells: &Cells, last: &str| {
        let start = kept.iter().map(|&at| cells.get(at).cloned().unwrap_or_default());
        Cells::from_iter(start.chain([last.to_owned()]))
    };
    let top = [&sheet.header].into_iter().chain(points_possible(sheet));
    let top = top.map(|cells| row(cells, cell(cells, column)));
    top.chain(marks.iter().map(|(&at, mark)| row(&sheet.rows[at].1, mark))).collect()
}
