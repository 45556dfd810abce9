//! Moodle's grading worksheet, whose headings are in the teacher's language but in a fixed order:
//! the identifier, the name and address unless marking is blind, the status, perhaps the group and
//! the marker, the grade and the maximum grade.

use std::collections::HashSet;

use judge_model::Result;

use super::roster::{Listed, Platform, Roster, which_column};
use super::sheet::{Sheet, cell, column, number};
use super::status::{State, Status};

const GROUP: [&str; 9] =
    ["Group", "Gruppe", "Groupe", "Grupo", "Gruppo", "Groep", "Grupp", "Grup", "Grupė"];

pub(super) fn is_header(header: &[String], below: &[String]) -> bool {
    const FEWEST_COLUMNS: usize = 6;
    let is_translated = header.len() >= FEWEST_COLUMNS
        && header.iter().take(FEWEST_COLUMNS).all(|cell| !cell.trim().is_empty())
        && split_identifier(cell(below, 0)).is_some();
    is_translated || ["Identifier", "Grade"].iter().all(|name| column(header, &[name]).is_some())
}

/// The word and the number in `Participant 123`, in any language.
fn split_identifier(identifier: &str) -> Option<(&str, &str)> {
    let word = identifier.trim_end_matches(|c: char| c.is_ascii_digit());
    let id = &identifier[word.len()..];
    (!id.is_empty() && !word.is_empty()).then_some((word, id))
}

pub(super) fn read(sheet: Sheet, heading: Option<&str>) -> Result<Roster> {
    let marks = marks_column(&sheet, heading)?;
    let (ids, status) = (sheet.column(&["Identifier"]), status_column(&sheet));
    let names = match ids {
        Some(_) => sheet.column(&["Full name"]),
        None => translated_names(&sheet, status, marks),
    };
    let named_groups = sheet.column(&GROUP);
    let groups = match status {
        Some(_) => named_groups,
        None => named_groups.or(possible_groups(&sheet, names, marks)),
    };
    let (mut students, mut blind_name) = (Vec::new(), String::new());
    for (row, (line, cells)) in sheet.rows.iter().enumerate() {
        let identifier = cell(cells, ids.unwrap_or(0));
        let (word, id) = split_identifier(identifier)
            .ok_or_else(|| sheet.error(*line, "its identifier is not like `Participant 123`"))?;
        word.clone_into(&mut blind_name);
        let name = Some(cell(cells, names)).filter(|name| !name.is_empty());
        students.push(Listed {
            group: cell(cells, groups).to_owned(),
            status: Some(Status::read(cell(cells, status))),
            ..Listed::new(&sheet, row, name.unwrap_or(identifier), id)
        });
    }
    let maximum = sheet.column(&["Maximum grade"]).unwrap_or(marks + 1);
    let maximum = cell(&sheet.rows[0].1, maximum).to_owned();
    let platform = Platform::Moodle { blind_name, is_for_groups: named_groups.is_some() };
    Roster::new(sheet, platform, students, marks, &maximum)
}

fn cells(sheet: &Sheet, at: usize) -> impl Iterator<Item = &str> {
    sheet.rows.iter().map(move |(_, cells)| cell(cells, at))
}

fn status_column(sheet: &Sheet) -> Option<usize> {
    let is_status = |cell: &str| Status::read(cell).state != State::Unreadable;
    let by_cells = || (1..sheet.header.len()).find(|&at| cells(sheet, at).any(is_status));
    sheet.column(&["Status"]).or_else(by_cells)
}

/// The second column has the names, unless it is the status, as under blind marking.
fn translated_names(sheet: &Sheet, status: Option<usize>, marks: usize) -> Option<usize> {
    let has_names = match status {
        Some(status) => status > 1,
        None => {
            marks > 2 && HashSet::<&str>::from_iter(cells(sheet, 1)).len() * 2 > sheet.rows.len()
        }
    };
    has_names.then_some(1)
}

/// In an unknown language, the column before the grade has groups, statuses or markers. Only a
/// group has work under its name, unless a marker is a student too.
fn possible_groups(sheet: &Sheet, names: Option<usize>, marks: usize) -> Option<usize> {
    let at =
        marks.checked_sub(1).filter(|&at| at > 1 && sheet.column(&["Identifier"]).is_none())?;
    let students = HashSet::<&str>::from_iter(names.into_iter().flat_map(|at| cells(sheet, at)));
    cells(sheet, at).all(|cell| !students.contains(cell)).then_some(at)
}

/// The highest mark follows the mark, and is the last column with one number in every row.
fn marks_column(sheet: &Sheet, heading: Option<&str>) -> Result<usize> {
    let first = &sheet.rows[0].1;
    let is_highest = |&at: &usize| {
        cells(sheet, at).all(|it| it == cell(first, at)) && number(cell(first, at)).is_some()
    };
    let translated = || (2..sheet.header.len()).rfind(is_highest).map(|highest| highest - 1);
    let marks = match heading {
        Some(heading) => sheet.column(&[heading]),
        None => sheet.column(&["Grade"]).or_else(translated),
    };
    marks.ok_or_else(|| which_column(sheet, 0..sheet.header.len()))
}
