//! Who is in the class and where their marks go, from Moodle's worksheet or Canvas's export.

use std::collections::HashSet;

use judge_model::{Error, Remedy, Result, text};

use super::sheet::{Sheet, cell, number};
use super::status::Status;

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
    pub(super) platform: Platform,
    /// The column for the marks.
    pub(super) marks: usize,
    pub(super) maximum: f64,
    pub(super) has_decimal_comma: bool,
    pub(super) students: Vec<Listed>,
}

pub(super) enum Platform {
    Canvas,
    Moodle {
        /// What a download calls every student under blind marking, such as `Participant`.
        blind_name: String,
        /// Whether students hand in as groups.
        is_for_groups: bool,
    },
}

pub(super) struct Listed {
    /// An index into the sheet's rows.
    pub row: usize,
    pub name: String,
    pub id: String,
    pub other_names: Vec<String>,
    pub has_address: bool,
    pub group: String,
    /// Canvas's export has none.
    pub status: Option<Status>,
    /// The id under which Moodle's download has their work: their group's or their own.
    pub download_id: Option<String>,
}

impl Listed {
    pub(super) fn new(sheet: &Sheet, row: usize, name: &str, id: &str) -> Self {
        let cells = &sheet.rows[row].1;
        let addresses = cells.iter().filter_map(|cell| Some(cell.trim().split_once('@')?.0));
        let others = OTHER_NAMES.iter().map(|name| cell(cells, sheet.column(&[name])));
        Self {
            row,
            name: text::one_line(Vec::from_iter(name.split_whitespace()).join(" "), 200),
            id: text::one_line(id, 40),
            has_address: addresses.clone().next().is_some(),
            other_names: others.chain(addresses).map(str::to_owned).collect(),
            group: String::new(),
            status: None,
            download_id: None,
        }
    }
}

impl Roster {
    /// `maximum` is the cell with the highest mark.
    pub(super) fn new(
        sheet: Sheet,
        platform: Platform,
        students: Vec<Listed>,
        marks: usize,
        maximum: &str,
    ) -> Result<Self> {
        if students.is_empty() {
            return Err(Error::at(&sheet.path, "lists no student"));
        }
        let mut seen = HashSet::new();
        if let Some(second) = students.iter().find(|it| !seen.insert(&it.id)) {
            let line = sheet.rows[second.row].0;
            return Err(sheet.error(line, format!("the id {} is listed twice", second.id)));
        }
        let has_decimal_comma = maximum.rfind(',') > maximum.rfind('.');
        let heading = text::one_line(sheet.header[marks].trim(), 100);
        let cause = match number(maximum) {
            Some(maximum) if maximum > 0.0 => {
                return Ok(Self { sheet, platform, marks, maximum, has_decimal_comma, students });
            }
            None if !maximum.is_empty() => format!(
                "the highest mark for `{heading}` is `{}`, not a number; a scale cannot be filled in",
                text::one_line(maximum, 40)
            ),
            _ => format!(
                "`{heading}` is worth 0 points, so every mark would be 0; give the assignment its \
                 points and export the table again"
            ),
        };
        Err(Error::at(&sheet.path, cause))
    }

    pub(super) fn is_moodle(&self) -> bool {
        matches!(self.platform, Platform::Moodle { .. })
    }

    pub(super) fn is_for_groups(&self) -> bool {
        matches!(self.platform, Platform::Moodle { is_for_groups: true, .. })
    }
}

pub(super) fn which_column(sheet: &Sheet, among: impl Iterator<Item = usize>) -> Error {
    let headings = Vec::from_iter(among.map(|at| format!("`{}`", sheet.header[at].trim())));
    let headings = text::one_line(headings.join(", "), 1000);
    Error::at(&sheet.path, format!("the column for the marks could be any of {headings}"))
        .with_remedy(Remedy::NameGradeColumn)
}
