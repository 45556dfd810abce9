//! A page for each student that shows nobody else's work.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use judge_formats::Problem;
use judge_formats::problem::redaction::Redaction;
use judge_model::{Explain, Report, Result, Task, Verdict};
use judge_report::Case;
use judge_report::feedback::{self, Test, Work};

use super::cases::is_read_by_program;
use crate::folder::replace;
use crate::results::{Graded, GradedList};
use crate::settings::Feedback;

const MAX_NAME_CHARS: usize = 50;
const MAX_CASES: usize = 100;

/// A warning if the pages would show nothing of any test.
pub(crate) fn lack_of_visible_tests(task: &Task, feedback: Feedback) -> Option<String> {
    let is_all_hidden = !task.tests.iter().any(|test| test.settings.public);
    (feedback == Feedback::Public && is_all_hidden).then(|| {
        format!(
            "no test of {} is visible, so students will not see why a test failed; make some \
             visible, or choose the feedback level `full`",
            task.name
        )
    })
}

/// Returns the name of each entry's page, and removes the pages of earlier
/// gradings that nobody has now.
pub(super) fn write(
    folder: &Path,
    entries: &GradedList,
    problems: &[Problem],
    cases: &[HashMap<String, Case>],
    feedback: Feedback,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut taken = HashSet::new();
    for own in entries.by_student() {
        let mut name = String::new();
        if feedback != Feedback::None {
            name = file_stem(&own[0].submission.who, &mut taken) + ".html";
            fs::create_dir_all(folder).at(folder)?;
            write_page(&folder.join(&name), entries, own, problems, cases, feedback)?;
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
    entries: &GradedList,
    own: &[Graded],
    problems: &[Problem],
    cases: &[HashMap<String, Case>],
    feedback: Feedback,
) -> Result<()> {
    let mut reports = Vec::new();
    for entry in own {
        let (mut report, problem) = (entries.whole(entry)?, &problems[entry.submission.problem]);
        let mut redaction = Redaction::new(&problem.task);
        redaction.shows_secret_tests = feedback == Feedback::Full;
        redaction.of_report(&mut report);
        reports.push(report);
    }
    let work = own.iter().zip(&reports).map(|(entry, report)| {
        let problem = entry.submission.problem;
        Work {
            report,
            is_marked: !entry.review.is_empty(),
            notes: &entry.submission.notes,
            files: super::files(entry),
            tests: tests(entry, report, &problems[problem].task, &cases[problem], feedback),
        }
    });
    let page = feedback::Feedback { student: &own[0].submission.who, work: work.collect() };
    replace(path, |file| page.write(file))
}

/// `report` is the entry's, as the student may see it.
fn tests<'a>(
    entry: &Graded,
    report: &'a Report,
    task: &'a Task,
    cases: &'a HashMap<String, Case>,
    feedback: Feedback,
) -> Vec<Test<'a>> {
    let (mut tests, mut cases_shown) = (Vec::new(), 0);
    for (index, (result, test)) in report.tests.iter().zip(task.tests.iter()).enumerate() {
        let is_visible = test.settings.public || feedback == Feedback::Full;
        let has_failed = !matches!(result.verdict, Verdict::Ac | Verdict::Je);
        let mut case = None;
        if is_visible && has_failed && is_read_by_program(task) && cases_shown < MAX_CASES {
            case = cases.get(&test.name);
            cases_shown += 1;
        }
        let points = entry.points.get(index).copied();
        tests.push(Test { result, title: &test.settings.title, is_visible, points, case });
    }
    tests
}

/// A name that any file system takes, and that differs from the others in more than case.
pub(super) fn file_stem(who: &str, taken: &mut HashSet<String>) -> String {
    let safe = |c: char| {
        if c.is_alphanumeric() || c == '-' { c } else { '_' }
    };
    let base: String = who.chars().take(MAX_NAME_CHARS).map(safe).collect();
    let base = base.trim_matches(['_', '-']);
    let base = if base.is_empty() { "student" } else { base };
    let mut name = base.to_owned();
    let mut number = 1;
    while !taken.insert(name.to_lowercase()) {
        number += 1;
        name = format!("{base}~{number}");
    }
    name
}
