//! Puts the teacher's scores in the place of the tests', and marks those that were given to other work.

use std::collections::HashMap;

use judge_model::{Digest, Key};

use super::Graded;
use crate::journal::{OverrideOrigin, Provenance, Standing};

/// A score that the teacher gives in place of the tests'.
pub(crate) struct Override {
    pub score: f64,
    pub reason: String,
}

/// By who it is for, and the problem.
pub(crate) type Overridden = HashMap<(String, usize), Override>;

/// `before` is how the last grading ended. Each entry is also given what the next one needs to know.
pub(super) fn apply(overrides: &Overridden, before: &[Standing], entries: &mut [Graded]) {
    let mut last = HashMap::new();
    for old in before {
        let student = Some(&old.provenance.student).filter(|it| !it.is_empty());
        last.insert((&*old.problem, &**student.unwrap_or(&old.label)), old);
    }
    let whose = |entry: &Graded| (entry.submission.who.clone(), entry.submission.problem);
    for own in entries.chunk_by_mut(|one, other| whose(one) == whose(other)) {
        let (student, work) = (own[0].submission.who.clone(), digest(own));
        let given = overrides.get(&whose(&own[0]));
        let old = last.get(&(&*own[0].report.problem, &*student)).copied();
        let origin = given.map(|given| origin(given, old, own, &work));
        let is_stale = origin.as_ref().is_some_and(|origin| origin.work != work);
        let provenance = Provenance { student, work, overridden: origin };
        for entry in own {
            entry.provenance = provenance.clone();
            if let Some(given) = given {
                replace_score(entry, given, is_stale);
            }
        }
    }
}

/// A new or edited line is about the work that the last grading showed.
fn origin(given: &Override, old: Option<&Standing>, own: &[Graded], work: &str) -> OverrideOrigin {
    let line = Key::new("override").add_value((given.score, &given.reason)).finish().to_string();
    let known = old.map(|old| &old.provenance).filter(|known| !known.work.is_empty());
    let work = match known {
        Some(Provenance { overridden: Some(origin), .. }) if origin.line == line => &origin.work,
        Some(known) => &known.work,
        None => {
            // With no record of that work, go by the signs that this is other work.
            let is_late = own.iter().any(|entry| entry.submission.is_from_later_download);
            let has_changed = old.is_some_and(|old| old.verdict != own[0].report.verdict);
            if is_late || has_changed { "" } else { work }
        }
    };
    OverrideOrigin { line, work: work.to_owned() }
}

fn replace_score(entry: &mut Graded, given: &Override, is_stale: bool) {
    let own = entry.report.score.replace(given.score);
    entry.overridden = Some(own);
    let own = own.map_or("none".to_owned(), |_| judge_report::score_text(&own, &None));
    let note = format!("the score is overridden (the tests gave {own}): {}", given.reason);
    entry.submission.notes.push(note.trim_end_matches([':', ' ']).to_owned());
    if is_stale {
        let reason = format!(
            "the override of {} may be for earlier work, and the tests give the newer work {own}; \
             delete its line in overrides.csv, or change its score or reason to confirm it",
            given.score
        );
        entry.review.insert(0, reason);
    }
}

/// Of the files' contents alone, since a platform renames them from one download to the next.
fn digest(own: &[Graded]) -> String {
    let programs = own.iter().filter_map(|entry| entry.submission.program.as_ref().ok());
    let files = programs.filter_map(|program| program.read().ok()).flat_map(|it| it.files.clone());
    let mut files = Vec::from_iter(files.map(|file| Digest::of(&file.contents)));
    files.sort_unstable();
    let mut key = Key::new("work");
    for file in files {
        key.add(file);
    }
    key.finish().to_string()
}
