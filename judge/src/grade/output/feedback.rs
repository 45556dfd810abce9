//! A page for each student that shows nobody else's work.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::error::{Explain, Result};
use crate::grade::results::{Entries, Entry};
use crate::html::{self, Page};
use crate::problem::Problem;
use crate::report::Report;
use crate::verdict::Verdict;

const MAX_NAME_CHARS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Feedback {
    /// Of secret tests, only the verdict, time and memory
    Public,
    /// Everything, the secret tests' data included
    Full,
    /// No pages
    None,
}

/// Returns the name of each entry's page, and removes the pages of earlier
/// gradings that nobody has now.
pub(super) fn write(
    folder: &Path,
    entries: &Entries<'_>,
    problems: &[Problem],
    feedback: Feedback,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut taken = HashSet::new();
    for own in entries.by_student() {
        let mut name = String::new();
        if feedback != Feedback::None {
            name = file_name(&own[0].submission.who, &mut taken);
            fs::create_dir_all(folder).at(folder)?;
            write_page(&folder.join(&name), entries, own, problems, feedback)?;
        }
        names.extend(std::iter::repeat_n(name, own.len()));
    }
    let current: HashSet<_> = names.iter().collect();
    for old in entries.work.journal().standings()? {
        if !current.contains(&old.feedback) && !old.feedback.contains('/') {
            let _ = fs::remove_file(folder.join(old.feedback));
        }
    }
    Ok(names)
}

fn write_page(
    path: &Path,
    entries: &Entries<'_>,
    own: &[Entry],
    problems: &[Problem],
    feedback: Feedback,
) -> Result<()> {
    let mut reports = Vec::new();
    for entry in own {
        let mut report = entries.whole(entry)?;
        if feedback == Feedback::Public {
            hide_secrets(&mut report, &problems[entry.submission.problem]);
        }
        reports.push(report);
    }
    let rows = own.iter().zip(&reports);
    let rows = rows.map(|(entry, report)| super::row(entry, report));
    let page = Page::new(format!("Feedback for {}", own[0].submission.who), rows);
    super::replace(path, |file| html::render(&page, file))
}

/// Removes every text and number that a program, a checker or a grader chose
/// after it saw a secret test: an exit code in a message can carry data too.
fn hide_secrets(report: &mut Report, problem: &Problem) {
    for (result, test) in report.tests.iter_mut().zip(&problem.tests) {
        if !test.settings.public || result.verdict == Verdict::Je {
            result.message = match result.verdict {
                Verdict::Ac => String::new(),
                verdict => format!("{} (details are hidden)", verdict.meaning()),
            };
            (result.detail, result.queries) = (None, None);
        }
    }
    if report.verdict != Verdict::Ce {
        let mut tests = report.tests.iter();
        report.message = match tests.find(|test| test.verdict == report.verdict) {
            Some(test) if test.verdict != Verdict::Ac => format!("{}: {}", test.name, test.message),
            _ => report.verdict.meaning().to_owned(),
        };
        report.compiler_output.clear();
    }
}

/// A name that any file system takes, and that differs from the others in more than case.
fn file_name(who: &str, taken: &mut HashSet<String>) -> String {
    let safe = |c: char| {
        if c.is_alphanumeric() || c == '-' { c } else { '_' }
    };
    let base: String = who.chars().take(MAX_NAME_CHARS).map(safe).collect();
    let base = base.trim_matches(['_', '-']);
    let base = if base.is_empty() { "student" } else { base };
    let mut name = format!("{base}.html");
    let mut number = 1;
    while !taken.insert(name.to_lowercase()) {
        number += 1;
        name = format!("{base}~{number}.html");
    }
    name
}
