//! Writes the roster back with the marks, and Moodle's zip of feedback files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use judge_model::{Result, text};
use zip::write::SimpleFileOptions;

use super::roster::Roster;
use super::sheet::{cell, number};
use crate::folder::replace;
use crate::results::{Graded, GradedList, total};

pub const GRADEBOOK: &str = "gradebook.csv";
const FEEDBACK_ZIP: &str = "feedback.zip";

/// Each listed student's work, which is more than one hand-in if a group's is there beside their own.
fn work_by_place(entries: &GradedList) -> BTreeMap<usize, Vec<&[Graded]>> {
    let mut by_place = BTreeMap::<_, Vec<_>>::new();
    for own in entries.by_student() {
        for &place in &own[0].submission.places {
            by_place.entry(place).or_default().push(own);
        }
    }
    by_place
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
            if old.eq_ignore_ascii_case("EX") || may_lack_work || has_nothing && !old.is_empty() {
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
        let mut rows = Vec::from_iter(self.sheet.rows.iter().map(|(_, cells)| cells.clone()));
        for (&row, mark) in marks {
            let cells = &mut rows[row];
            cells.resize(cells.len().max(self.marks + 1), String::new());
            cells[self.marks].clone_from(mark);
        }
        replace(&out.join(GRADEBOOK), |file| self.sheet.write(&rows, excel, file))
    }

    /// `pages` has the name of each student's page in `feedback/`, by who they are.
    pub(crate) fn write_feedback(
        &self,
        out: &Path,
        entries: &GradedList,
        pages: &BTreeMap<&str, &str>,
    ) -> Result<()> {
        let path = out.join(FEEDBACK_ZIP);
        if !self.is_moodle || pages.is_empty() {
            let _ = fs::remove_file(path);
            return Ok(());
        }
        replace(&path, |file| {
            let mut zip = zip::ZipWriter::new(file);
            for (place, work) in work_by_place(entries) {
                let (listed, [own]) = (&self.students[place], &work[..]) else { continue };
                let has_work =
                    own.iter().any(|one| !one.submission.is_absent() || one.overridden.is_some());
                let Some(page) = pages.get(&*own[0].submission.who).filter(|_| has_work) else {
                    continue;
                };
                // Moodle splits the name at underscores, and passes over one that starts with a dot.
                let words =
                    listed.name.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
                let name = String::from_iter(Vec::from_iter(words).join(" ").chars().take(50));
                let entry = format!("{name}_{}_assignsubmission_file_feedback.html", listed.id);
                zip.start_file(entry, SimpleFileOptions::default())?;
                io::copy(&mut File::open(out.join("feedback").join(page))?, &mut zip)?;
            }
            Ok(zip.finish().map(drop)?)
        })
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
