//! Finds students who handed in the same code, whatever they called the files.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use judge_model::{Digest, Key, text};
use serde::Serialize;

use super::Graded;

#[derive(Serialize)]
pub struct Identical {
    problem: String,
    students: BTreeSet<String>,
}

impl fmt::Display for Identical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let students = Vec::from_iter(self.students.iter().map(String::as_str)).join(", ");
        write!(f, "on {}: {}", self.problem, text::one_line(students, 2000))
    }
}

/// Also marks the entries.
pub(crate) fn find(entries: &mut [Graded]) -> Vec<Identical> {
    let mut by_code = HashMap::<_, Vec<usize>>::new();
    for (index, Graded { submission, .. }) in entries.iter().enumerate() {
        let code = submission.code();
        let mut files = Vec::from_iter(code.iter().filter_map(|file| digest(&file.contents)));
        files.sort_unstable();
        if !files.is_empty() {
            by_code.entry((submission.problem, files)).or_default().push(index);
        }
    }
    let (mut groups, mut found) = (Vec::from_iter(by_code.into_values()), Vec::new());
    groups.sort_unstable();
    for group in groups {
        let students =
            BTreeSet::from_iter(group.iter().map(|&at| entries[at].submission.who.clone()));
        if students.len() > 1 {
            group.iter().for_each(|&at| entries[at].is_identical = true);
            found.push(Identical { problem: entries[group[0]].report.problem.clone(), students });
        }
    }
    found
}

/// Blind to empty lines and to how lines end. An empty file has none.
fn digest(contents: &[u8]) -> Option<Digest> {
    let (code, mut key) = (text::decode(contents), Key::new("code"));
    for line in code.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        key.add(line);
    }
    (!code.trim().is_empty()).then(|| key.finish())
}
