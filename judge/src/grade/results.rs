//! Turns the journal's records into a report for each submission.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use serde::ser::{Error as _, SerializeSeq};

use super::discover::{Stray, Submission};
use super::journal::{Fact, Standing};
use super::work::{Assignment, Task, Work};
use crate::error::{Error, Result};
use crate::html;
use crate::report::{Report, SCHEMA, TestResult};
use crate::verdict::Verdict;

/// The score of passing every test of a problem that has no scoring of its own.
const FULL_SCORE: f64 = 100.0;

/// A finished grading. It serializes as `results.json`.
#[derive(Serialize)]
pub(crate) struct Results<'a> {
    schema: u32,
    pub problems: Vec<&'a str>,
    /// How many results this run made, and how many it took from the journal.
    pub tests_run: u64,
    pub tests_reused: u64,
    pub changes: Vec<Change>,
    pub strays: Vec<Stray>,
    pub submissions: Entries<'a>,
}

/// Holds only as much evidence as one page shows; the rest stays in the journal.
pub(crate) struct Entries<'a> {
    pub all: Vec<Entry>,
    pub(super) work: Work<'a>,
}

pub(crate) struct Entry {
    pub submission: Submission,
    pub report: Report,
    task: Option<usize>,
    lower_is_better: bool,
}

/// A submission whose verdict or score is not what the grading before gave it.
#[derive(Serialize)]
pub(crate) struct Change {
    problem: String,
    submission: String,
    student: String,
    old_verdict: Verdict,
    verdict: Verdict,
    old_score: Option<f64>,
    score: Option<f64>,
}

impl<'a> Results<'a> {
    pub(super) async fn gather(
        work: Work<'a>,
        problems: Vec<&'a str>,
        submissions: Vec<Submission>,
        strays: Vec<Stray>,
    ) -> Result<Self> {
        let mut all = Vec::new();
        for (submission, assignment) in submissions.into_iter().zip(&work.assignments) {
            let mut report = report(&work, &submission, assignment).await?;
            html::trim(&mut report, work.assignments.len());
            let task = assignment.1.as_ref().ok().copied();
            let scoring = &work.setups[assignment.0].judging.problem.scoring;
            all.push(Entry {
                lower_is_better: scoring.as_ref().is_some_and(|scoring| scoring.minimize),
                submission,
                report,
                task,
            });
        }
        let tests: usize = all.iter().map(|entry| entry.report.tests.len()).sum();
        let changes = changes(&work.journal().standings()?, &all);
        Ok(Self {
            schema: SCHEMA,
            problems,
            tests_run: work.tests_run(),
            tests_reused: (tests as u64).saturating_sub(work.tests_run()),
            changes,
            strays,
            submissions: Entries { all, work },
        })
    }
}

impl Entries<'_> {
    pub fn by_student(&self) -> impl Iterator<Item = &[Entry]> {
        self.all.chunk_by(|one, other| one.submission.who == other.submission.who)
    }

    /// An entry's report with all its evidence.
    pub fn whole(&self, entry: &Entry) -> Result<Report> {
        let mut report = entry.report.clone();
        if let Some(task) = entry.task.filter(|_| !report.tests.is_empty()) {
            let (results, _) = stored_tests(&self.work, &self.work.tasks[task])?;
            for (test, (_, stored)) in report.tests.iter_mut().zip(results) {
                test.detail = stored.detail;
            }
        }
        Ok(report)
    }
}

impl Serialize for Entries<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<'a> {
            submission: &'a str,
            student: &'a str,
            id: &'a Option<String>,
            notes: &'a [String],
            passed: usize,
            #[serde(flatten)]
            report: Report,
        }
        let mut list = serializer.serialize_seq(Some(self.all.len()))?;
        for entry in &self.all {
            list.serialize_element(&Whole {
                submission: &entry.submission.path,
                student: &entry.submission.student.name,
                id: &entry.submission.student.id,
                notes: &entry.submission.notes,
                passed: passed(&entry.report),
                report: self.whole(entry).map_err(S::Error::custom)?,
            })?;
        }
        list.end()
    }
}

impl Entry {
    /// Higher for the better of two programs for one problem.
    pub fn merit(&self) -> Option<f64> {
        self.report.score.map(|score| match self.report.verdict {
            _ if !self.lower_is_better => score,
            Verdict::Ac => -score,
            _ => f64::MIN,
        })
    }

    /// Whether the verdict, or any one test, is a judge error.
    pub fn has_judge_error(&self) -> bool {
        has_judge_error(&self.report)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let standing = |verdict, score| match html::score_text(score, &None) {
            score if score.is_empty() => format!("{verdict}"),
            score => format!("{verdict} ({score})"),
        };
        write!(
            f,
            "{} on {}: {} -> {}",
            self.student,
            self.problem,
            standing(self.old_verdict, &self.old_score),
            standing(self.verdict, &self.score)
        )
    }
}

pub(super) fn passed(report: &Report) -> usize {
    let tests = report.tests.iter();
    tests.filter(|test| test.verdict == Verdict::Ac).count()
}

fn has_judge_error(report: &Report) -> bool {
    report.verdict == Verdict::Je || report.tests.iter().any(|test| test.verdict == Verdict::Je)
}

async fn report(
    work: &Work<'_>,
    submission: &Submission,
    (setup, task): &Assignment,
) -> Result<Report> {
    let judging = &work.setups[*setup].judging;
    let name = &submission.path;
    let mut report = match task.as_ref().map(|&task| &work.tasks[task]) {
        Ok(task) if work.unjudged(task).is_empty() => {
            let (results, sandbox) = stored_tests(work, task)?;
            let (language, total) = (&task.program.language, results.len());
            let mut report = judging.report(name, language, results, total).await;
            if sandbox != report.sandbox {
                (report.sandbox, report.sandbox_layers) = (sandbox, Vec::new());
            }
            report
        }
        Ok(task) => match work.journal().get(task.key)?.map(|record| record.fact) {
            Some(Fact::Unrun { verdict, words }) => judging.unrun_report(name, verdict, words),
            _ => return Err(missing_result()),
        },
        Err((verdict, why)) => {
            Report { message: why.clone(), ..judging.unrun_report(name, *verdict, String::new()) }
        }
    };
    let program = submission.program.as_ref().ok();
    report.language = program.map(|program| program.language.clone());
    if let Some(scoring) = &judging.problem.scoring {
        report.max_score = report.max_score.or(scoring.max_score());
    } else {
        let share = passed(&report) as f64 / judging.problem.tests.len().max(1) as f64;
        report.score = Some((share * FULL_SCORE * 100.0).round() / 100.0);
        report.max_score = Some(FULL_SCORE);
    }
    // A judge error is never counted against the student, so the score stays open.
    report.score = Some(report.score.unwrap_or(0.0)).filter(|_| !has_judge_error(&report));
    Ok(report)
}

/// A task's results in test order, and the weakest sandbox that any was made in.
fn stored_tests(work: &Work<'_>, task: &Task) -> Result<(Vec<(usize, TestResult)>, String)> {
    let mut results = Vec::new();
    let mut weakest = "full".to_owned();
    for (index, test) in work.setups[task.setup].judging.problem.tests.iter().enumerate() {
        let record = work.journal().get(work.result_key(task, index))?;
        let record = record.ok_or_else(missing_result)?;
        let Fact::Test(mut result) = record.fact else {
            return Err(missing_result());
        };
        if weakest == "full" || record.origin.sandbox == "none" {
            weakest = record.origin.sandbox;
        }
        // A renamed test keeps its results.
        result.name.clone_from(&test.name);
        results.push((index, result));
    }
    Ok((results, weakest))
}

fn missing_result() -> Error {
    Error::judge("a result is missing from the journal; grade again")
}

fn changes(before: &[Standing], now: &[Entry]) -> Vec<Change> {
    let before = before.iter().map(|old| ((&old.problem, &old.label), old));
    let before: HashMap<_, _> = before.collect();
    let change = |Entry { submission, report, .. }: &Entry| {
        let old = before.get(&(&report.problem, &submission.label))?;
        ((old.verdict, old.score) != (report.verdict, report.score)).then(|| Change {
            problem: report.problem.clone(),
            submission: submission.path.clone(),
            student: submission.label.clone(),
            old_verdict: old.verdict,
            verdict: report.verdict,
            old_score: old.score,
            score: report.score,
        })
    };
    now.iter().filter_map(change).collect()
}
