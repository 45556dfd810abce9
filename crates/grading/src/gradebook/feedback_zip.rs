//! The students' pages as a zip that Moodle hands out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;

use judge_model::{Result, text};
use zip::write::SimpleFileOptions;

use super::marks::work_by_place;
use super::roster::Roster;
use crate::folder::replace;
use crate::results::GradedList;

const FILE: &str = "feedback.zip";

impl Roster {
    /// Whose page goes under which id. Moodle looks up a group's by the group's id, where a
    /// student's own could be that of another group.
    fn recipients<'a>(&'a self, entries: &'a GradedList) -> BTreeSet<(Option<&'a str>, &'a str)> {
        let mut recipients = BTreeSet::new();
        for (place, work) in work_by_place(entries) {
            let (listed, [own]) = (&self.students[place], &work[..]) else { continue };
            if own.iter().any(|one| !one.submission.is_absent() || one.overridden.is_some()) {
                let id = if self.is_for_groups() {
                    listed.download_id.as_deref()
                } else {
                    Some(&*listed.id)
                };
                recipients.insert((id, &*own[0].submission.who));
            }
        }
        recipients
    }

    /// A warning about the pages that have no id to go under.
    pub(crate) fn undeliverable_feedback(&self, entries: &GradedList) -> Option<String> {
        let lacking = self.recipients(entries).into_iter().filter(|(id, _)| id.is_none());
        let names = Vec::from_iter(lacking.map(|(_, who)| who)).join(", ");
        (!names.is_empty()).then(|| {
            let names = text::one_line(names, 1000);
            format!(
                "{FILE} has no page for {names}, as the download gives no group's id for them; \
                 hand out their pages in feedback/ yourself"
            )
        })
    }

    /// `pages` has the name of each student's page in `feedback/`, by who they are.
    pub(crate) fn write_feedback(
        &self,
        out: &Path,
        entries: &GradedList,
        pages: &BTreeMap<&str, &str>,
    ) -> Result<()> {
        let path = out.join(FILE);
        if !self.is_moodle() || pages.is_empty() {
            let _ = fs::remove_file(path);
            return Ok(());
        }
        replace(&path, |file| {
            let mut zip = zip::ZipWriter::new(file);
            for (id, who) in self.recipients(entries) {
                let (Some(id), Some(page)) = (id, pages.get(who)) else { continue };
                zip.start_file(entry_name(who, id), SimpleFileOptions::default())?;
                io::copy(&mut File::open(out.join("feedback").join(page))?, &mut zip)?;
            }
            Ok(zip.finish().map(drop)?)
        })
    }
}

/// Moodle splits the name at underscores, and passes over one that starts with a dot.
fn entry_name(who: &str, id: &str) -> String {
    let name = who.strip_suffix(&format!(" ({id})")).unwrap_or(who);
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    let name = String::from_iter(Vec::from_iter(words).join(" ").chars().take(50));
    format!("{name}_{id}_assignsubmission_file_feedback.html")
}
