//! A page for each student that shows nobody else's work.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use judge_formats::Problem;
use judge_formats::problem::redaction::Redaction;
use judge_model::{Data, Error, Explain, Kind, Report, Result, Test, TestResult, Verdict, text};

use crate::folder::replace;
use crate::results::{Graded, GradedList};
use crate::settings::Feedback;
use judge_model::text::shell_line;
use judge_report::{Case, Page, Row};

const MAX_NAME_CHARS: usize = 50;
const MAX_CASES: usize = 100;

/// Returns the name of each entry's page, and removes the pages of earlier
/// gradings that nobody has now.
pub(super) fn write(
    folder: &Path,
    entries: &GradedList,
    problems: &[Problem],
    feedback: Feedback,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut taken = HashSet::new();
    for own in entries.by_student() {
        let mut name = String::new();
        if feedback != Feedback::None {
            name = file_stem(&own[0].submission.who, &mut taken) + ".html";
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
    entries: &GradedList,
    own: &[Graded],
    problems: &[Problem],
    feedback: Feedback,
) -> Result<()> {
    let mut reports = Vec::new();
    for entry in own {
        let (mut report, problem) = (entries.whole(entry)?, &problems[entry.submission.problem]);
        let mut redaction = Redaction::new(&problem.task);
        redaction.shows_secret_tests = feedback == Feedback::Full;
        redaction.of_report(&mut report);
        report.tests.iter_mut().for_each(add_advice);
        reports.push(report);
    }
    let rows = own.iter().zip(&reports);
    let rows = rows.map(|(entry, report)| {
        let cases = failed_cases(&problems[entry.submission.problem], report, feedback)?;
        Ok(Row { cases, ..super::row(entry, report) })
    });
    let title = format!("Feedback for {}", own[0].submission.who);
    let page = Page { is_feedback: true, ..Page::new(title, rows.collect::<Result<Vec<_>>>()?) };
    replace(path, |file| judge_report::render(&page, file))
}

/// The data of the failed tests that the student may see, by name.
fn failed_cases(
    problem: &Problem,
    report: &Report,
    feedback: Feedback,
) -> Result<HashMap<String, Case>> {
    let is_failure = |result: &&TestResult| !matches!(result.verdict, Verdict::Ac | Verdict::Je);
    let failed =
        HashSet::<&str>::from_iter(report.tests.iter().filter(is_failure).map(|it| &*it.name));
    // An interactor's input and a checker's answer are not what the program reads and prints.
    let is_batch = matches!(problem.task.kind, Kind::Batch { .. }) && problem.task.passes.is_none();
    let is_shown = |test: &&Test| {
        is_batch
            && failed.contains(&*test.name)
            && (test.settings.public || feedback == Feedback::Full)
    };
    let start = |data: &Data| {
        let head = Data::bytes(data.head(4 * text::EXCERPT_BYTES as u64)?);
        Ok::<_, Error>(text::excerpt(&problem.task.text.read(&head)?))
    };
    let case = |test: &Test| {
        let args = shell_line(&test.settings.args);
        let expected = problem.task.checkers.is_empty().then(|| start(&test.answer)).transpose()?;
        Ok((test.name.clone(), Case { args, input: start(&test.input)?, expected }))
    };
    problem.task.tests.iter().filter(is_shown).take(MAX_CASES).map(case).collect()
}

/// A page shows what the problem's author wrote for the student after the checker's words.
fn add_advice(result: &mut TestResult) {
    if !result.team_message.is_empty() {
        let words = &mut result.detail.get_or_insert_default().checker_message;
        *words = format!("{words}\n{}", result.team_message).trim_start().to_owned();
    }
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
