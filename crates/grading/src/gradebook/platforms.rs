//! Tells Moodle's worksheet from Canvas's export by its header.

use std::path::Path;

use judge_model::{Error, Result, Text};

use super::roster::Roster;
use super::sheet::Sheet;
use super::{canvas, moodle};

const HEADERS: &str = "Moodle's `Identifier` and `Grade`, or Canvas's `Student` and `ID`";

impl Roster {
    pub(crate) fn read(
        path: &Path,
        saved_as: Text,
        heading: Option<&str>,
        problems: &[&str],
    ) -> Result<Self> {
        let is_header = |row: &[String], below: &[String]| {
            canvas::is_header(row) || moodle::is_header(row, below)
        };
        let sheet = Sheet::read(path, saved_as, is_header, HEADERS)?;
        if sheet.rows.is_empty() {
            Err(Error::at(path, "lists no student"))
        } else if canvas::is_header(&sheet.header) {
            canvas::read(sheet, heading, problems)
        } else {
            moodle::read(sheet, heading)
        }
    }
}
