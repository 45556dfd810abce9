//! Writes the roster back with the marks.

use std::collections::BTreeMap;
use std::path::Path;

use judge_model::{Result, text};

use super::canvas;
use super::roster::{Listed, Roster};
use super::sheet::{Cells, cell, number};
use super::status::State;
use crate::folder::replace;
use crate::results::{Graded, GradedList, total};

pub const GRADEBOOK: &str = "gradebook.csv";

/// Each listed student's work, which is more than one hand-in if a group's is there beside their own.
pub(super) fn work_by_place(entries: &GradedList) -> BTreeMap<usize, Vec<&[Graded]>> {
    let mut by_place = BTreeMap::<_, Vec<_>>::new();
    for own in entries.by_student() {
        for &place in &own[0].submission.places {
            by_place.entry(place).or_default().push(own);
        }
    }
    by_place
}

/// Whether the student's status in Moodle forbids this mark. The teacher's own score always counts.
fn is_withheld(listed: &Listed, own: &[Graded]) -> bool {
    let is_overridden = own.iter().any(|one| one.overridden.is_some());
    match listed.status.as_ref().map(|status| status.state) {
        _ if is_overridden => false,
        Some(State::Reopened) => true,
        Some(State::Unreadable) => total(own) == Some(0.0),
        _ => false,
    }
}

impl Roster {
    /// Each student's new mark, by the sheet's row; and warnings. `full` is the highest total.
    pub(crate) fn marks(
        &self,
        entries: &GradedList,
        full: f64,
    ) -> (BTreeMap<usize, String>, Vec<String>) {
        let (mut marks, mut warnings, mut replaced) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (place, work) in work_by_place(entries) {
            let listed = &self.students[place];
            let (name, old) = (&listed.name, cell(&self.sheet.rows[listed.row].1, self.marks));
            let [own] = work[..] else {
                warnings
                    .push(format!("{name} has several hand-ins, as a group's, and gets no mark"));
                continue;
            };
            let judged = || own.iter().filter(|one| one.overridden.is_none());
            let has_nothing =
                judged().filter(|one| one.submission.program.is_err()).count() == own.len();
            let may_lack_work =
                judged().any(|one| one.submission.is_absent() && !one.submission.doubts.is_empty());
            let old = text::one_line(old, 20);
            let is_kept = old.eq_ignore_ascii_case("EX") || has_nothing && !old.is_empty();
            if is_kept || may_lack_work || is_withheld(listed, own) {
                let kept = format!("{name} keeps the mark {old} in the gradebook");
                warnings.extend((!old.is_empty()).then_some(kept));
            } else if let Some(total) = total(own) {
                let mark = format!("{:.2}", total / full * self.maximum + 0.0);
                if !old.is_empty() && number(&old) != number(&mark) {
                    replaced.push(format!("{name} ({old})"));
                }
                let point = if self.has_decimal_comma { "," } else { "." };
                marks.insert(listed.row, mark.replace('.', point));
            }
        }
        if !replaced.is_empty() {
            let (count, list) = (text::count(replaced.len(), "mark"), replaced.join(", "));
            let list = text::one_line(list, 2000);
            warnings.push(format!("the gradebook changes {count} that the roster had: {list}"));
        }
        (marks, warnings)
    }

    pub(crate) fn write(
        &self,
        out: &Path,
        marks: &BTreeMap<usize, String>,
        excel: bool,
    ) -> Result<()> {
        let (rows, separators) = if self.is_moodle() {
            (self.filled_in(marks), &b",;\t:"[..])
        } else {
            (canvas::import(&self.sheet, self.marks, marks), &b",;"[..])
        };
        replace(&out.join(GRADEBOOK), |file| self.sheet.write(&rows, separators, excel, file))
    }

    /// Moodle passes over an empty grade, and one that was changed there since the export.
    fn filled_in(&self, marks: &BTreeMap<usize, String>) -> Vec<Cells> {
        let mut rows = Vec::from_iter(self.sheet.rows.iter().map(|(_, cells)| cells.clone()));
        for (&row, mark) in marks {
            let cells = &mut rows[row];
            cells.resize(cells.len().max(self.marks + 1), String::new());
            cells[self.marks].clone_from(mark);
        }
        rows.insert(0, self.sheet.header.clone());
        rows
    }

    /// What was written, for the terminal.
    pub(crate) fn summary(&self, marks: usize) -> String {
        let heading = text::one_line(self.sheet.header[self.marks].trim(), 100);
        format!(
            "{marks} of {} in the column `{heading}`, out of {}",
            text::count(self.students.len(), "mark"),
            self.maximum
        )
    }
}
