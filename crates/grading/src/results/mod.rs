//! Turns the journal's records into a report for each submission.

mod changes;
mod form;
mod identical;
pub(crate) mod overridden;
mod review;
mod uncheckable;

use std::collections::BTreeSet;

use judge_formats::Problem;
use judge_formats::problem::Format;
use judge_languages::CompileError;
use judge_model::scoring::Points;
use judge_model::{Error, Report, Result, SCHEMA, Task, TestResult, Verdict};
use serde::Serialize;
use serde::ser::{Error as _, SerializeSeq};

use self::changes::{Change, Gone, changes, gone, standing};
use self::identical::Identical;
use self::overridden::Overridden;
use self::uncheckable::Uncheckable;
use crate::discover::{Class, HandIn, UngradedFile, list_ungraded};
use crate::journal::{Fact, Provenance};
use crate::work::{Assignment, Job, Work};

/// The score of passing every test of a problem that has no scoring of its own.
const FULL_SCORE: f64 = 100.0;

/// A finished grading. It serializes as `results.json`.
#[derive(Serialize)]
pub struct Results<'a> {
    schema: u32,
    pub problems: Vec<&'a str>,
    /// How many results this run made, and how many it took from the journal.
    pub tests_run: u64,
    pub tests_reused: u64,
    pub changes: Vec<Change>,
    pub gone: Vec<Gone>,
    pub warnings: Vec<String>,
    pub strays: Vec<UngradedFile>,
    pub identical: Vec<Identical>,
    /// What was written to the gradebook.
    #[serde(skip)]
    pub gradebook: Option<String>,
    pub submissions: GradedList,
}

/// Holds only as much evidence as one page shows; the rest stays in the journal.
pub struct GradedList {
    pub all: Vec<Graded>,
    pub(crate) work: Work,
}

pub struct Graded {
    pub submission: HandIn,
    pub report: Report,
    /// Why a person should look at it, if at all.
    pub review: Vec<String>,
    /// One for each test of the problem, or none where the score is not the sum of the tests'.
    pub(crate) points: Vec<Points>,
    /// For the teacher: what a looser match would have passed.
    pub hints: Vec<String>,
    /// The judge's own score, where the teacher gave another.
    pub overridden: Option<Option<f64>>,
    pub(crate) provenance: Provenance,
    pub is_identical: bool,
    job: Option<usize>,
    lower_is_better: bool,
}

impl<'a> Results<'a> {
    pub(crate) async fn gather(
        work: Work,
        problems: &'a [Problem],
        class: Class,
        overrides: &Overridden,
    ) -> Result<Self> {
        let (mut all, uncheckable) = (Vec::new(), Uncheckable::find(&work)?);
        for (submission, assignment) in class.hand_ins.into_iter().zip(&work.assignments) {
            let mut report = report(&work, &submission, assignment, &uncheckable).await?;
            let is_plain = problems[submission.problem].format == Format::Plain;
            let code = || submission.code();
            let hints =
                if is_plain { judge_report::hints::hints(&report, code) } else { Vec::new() };
            let job = assignment.1.as_ref().ok().copied();
            let session = &work.setups[assignment.0].session;
            let fault = form::fault(&session.task, &report);
            if let Some(fault) = &fault {
                fault.advice.clone_into(&mut report.advice);
            }
            judge_report::trim(&mut report, work.assignments.len());
            let review = review::reasons(session, &submission, &report, fault.as_ref());
            all.push(Graded {
                points: points(&session.task, &report),
                hints,
                overridden: None,
                provenance: Provenance::default(),
                is_identical: false,
                lower_is_better: session.task.scoring.as_ref().is_some_and(|rules| rules.minimize),
                review,
                submission,
                report,
                job,
            });
        }
        let tests: usize = all.iter().map(|entry| entry.report.tests.len()).sum();
        let before = work.journal().standings()?;
        overridden::apply(overrides, &before, &mut all);
        Ok(Self {
            schema: SCHEMA,
            problems: problems.iter().map(|problem| &*problem.task.name).collect(),
            identical: identical::find(&mut all),
            gradebook: None,
            tests_run: work.tests_run(),
            tests_reused: (tests as u64).saturating_sub(work.tests_run()),
            changes: changes(&before, &all),
            gone: gone(before, &all),
            warnings: Vec::new(),
            strays: class.strays,
            submissions: GradedList { all, work },
        })
    }

    /// What the terminal and the report list beside the rows, each under its heading.
    pub fn lists(&self) -> [(&'static str, Vec<String>); 6] {
        let marked = self.submissions.all.iter().filter(|entry| !entry.review.is_empty());
        let marked = marked.map(|Graded { submission, report, review, .. }| {
            let standing = standing(report.verdict, &report.score);
            format!("{} on {}, {standing}: {}", submission.label, report.problem, review.join("; "))
        });
        let hints =
            self.submissions.all.iter().flat_map(|Graded { submission, report, hints, .. }| {
                hints
                    .iter()
                    .map(|hint| format!("{} on {}: {hint}", submission.label, report.problem))
            });
        [
            ("Not graded", list_ungraded(&self.strays)),
            (
                "Changed since the last grading",
                self.changes.iter().map(ToString::to_string).collect(),
            ),
            ("Gone since the last grading", self.gone.iter().map(ToString::to_string).collect()),
            ("Identical submissions", self.identical.iter().map(ToString::to_string).collect()),
            ("A looser match would pass", hints.collect()),
            ("Marked for review", marked.collect()),
        ]
    }
}

impl GradedList {
    pub fn by_student(&self) -> impl Iterator<Item = &[Graded]> {
        self.all.chunk_by(|one, other| one.submission.who == other.submission.who)
    }

    /// An entry's report with all its evidence.
    pub fn whole(&self, entry: &Graded) -> Result<Report> {
        let mut report = entry.report.clone();
        if let Some(job) = entry.job.filter(|_| !report.tests.is_empty()) {
            let (results, _) = stored_tests(&self.work, &self.work.jobs[job])?;
            for (test, (_, stored)) in report.tests.iter_mut().zip(results) {
                test.detail = stored.detail;
            }
        }
        Ok(report)
    }
}

impl Serialize for GradedList {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<'a> {
            submission: &'a str,
            student: &'a str,
            id: &'a Option<String>,
            notes: &'a [String],
            review: &'a [String],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            hints: &'a [String],
            #[serde(skip_serializing_if = "Option::is_none")]
            score_of_tests: Option<Option<f64>>,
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
                review: &entry.review,
                hints: &entry.hints,
                score_of_tests: entry.overridden,
                passed: passed(&entry.report),
                report: self.whole(entry).map_err(S::Error::custom)?,
            })?;
        }
        list.end()
    }
}

impl Graded {
    /// Higher for the better of two programs for one problem.
    pub fn merit(&self) -> Option<f64> {
        self.report.score.map(|score| match self.report.verdict {
            _ if !self.lower_is_better => score,
            Verdict::Ac => -score,
            _ => f64::MIN,
        })
    }

    /// Whether a judge error leaves the score open.
    pub fn has_judge_error(&self) -> bool {
        self.overridden.is_none() && has_judge_error(&self.report)
    }
}

pub(crate) fn highest_score(problem: &Problem) -> Option<f64> {
    match &problem.task.scoring {
        Some(scoring) => scoring.max_score().filter(|_| !scoring.minimize),
        None => Some(FULL_SCORE),
    }
}

/// Among one student's entries.
pub(crate) fn best_score(own: &[Graded], problem: usize) -> Option<f64> {
    let entries = own.iter().filter(|entry| entry.submission.problem == problem);
    let scored = entries.filter_map(|entry| Some((entry.merit()?, entry.report.score?)));
    scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, score)| score)
}

/// The sum of one student's best scores. It stays open while a judge error leaves one of them open.
pub(crate) fn total(own: &[Graded]) -> Option<f64> {
    let problems = BTreeSet::from_iter(own.iter().map(|entry| entry.submission.problem));
    let scores = problems.into_iter().filter_map(|problem| best_score(own, problem));
    (!own.iter().any(Graded::has_judge_error)).then(|| scores.sum())
}

pub(crate) fn passed(report: &Report) -> usize {
    let tests = report.tests.iter();
    tests.filter(|test| test.verdict == Verdict::Ac).count()
}

fn points(task: &Task, report: &Report) -> Vec<Points> {
    if let Some(scoring) = &task.scoring {
        let points = report.score.and_then(|score| scoring.points_by_test(&report.tests, score));
        return points.unwrap_or_default();
    }
    let most = FULL_SCORE / task.tests.len().max(1) as f64;
    let of_test = |index: usize| {
        let has_passed = report.tests.get(index).is_some_and(|test| test.verdict == Verdict::Ac);
        Points { earned: if has_passed { most } else { 0.0 }, most }
    };
    (0..task.tests.len()).map(of_test).collect()
}

fn has_judge_error(report: &Report) -> bool {
    report.verdict == Verdict::Je || report.tests.iter().any(|test| test.verdict == Verdict::Je)
}

async fn report(
    work: &Work,
    submission: &HandIn,
    (setup, job): &Assignment,
    uncheckable: &Uncheckable,
) -> Result<Report> {
    let session = &work.setups[*setup].session;
    let name = &submission.path;
    let mut report = match job.as_ref().map(|&job| &work.jobs[job]) {
        Ok(job) if work.unjudged(job).is_empty() => {
            let (mut results, sandbox) = stored_tests(work, job)?;
            uncheckable.clear(*setup, &mut results);
            let (language, total) = (&job.language, results.len());
            let mut report = session.report(name, language, results, total).await;
            if sandbox != report.sandbox {
                (report.sandbox, report.sandbox_layers) = (sandbox, Vec::new());
            }
            report
        }
        Ok(job) => match work.journal().get(job.key)?.map(|record| record.fact) {
            Some(Fact::Unrun { verdict: Verdict::Ce, words, message }) => {
                let mut error = CompileError::new(words);
                error.message = message.unwrap_or(error.message);
                session.compile_error_report(name, error)
            }
            Some(Fact::Unrun { verdict, words, .. }) => session.unrun_report(name, verdict, words),
            _ => return Err(missing_result()),
        },
        Err((verdict, why)) => {
            let mut report = session.unrun_report(name, *verdict, String::new());
            report.message.clone_from(why);
            report
        }
    };
    report.language = job.as_ref().ok().map(|&job| work.jobs[job].language.clone());
    if let Ok(Ok(source)) = submission.program.as_ref().map(|program| program.read()) {
        session.add_doubts(&mut report, &source);
    }
    if let Some(scoring) = &session.task.scoring {
        report.max_score = report.max_score.or(scoring.max_score());
    } else {
        let share = passed(&report) as f64 / session.task.tests.len().max(1) as f64;
        report.score = Some((share * FULL_SCORE * 100.0).round() / 100.0);
        report.max_score = Some(FULL_SCORE);
    }
    // A judge error is never counted against the student, so the score stays open.
    report.score = Some(report.score.unwrap_or(0.0)).filter(|_| !has_judge_error(&report));
    Ok(report)
}

/// A job's results in test order, and the weakest sandbox that any was made in.
fn stored_tests(work: &Work, job: &Job) -> Result<(Vec<(usize, TestResult)>, String)> {
    let mut results = Vec::new();
    let mut weakest = "full".to_owned();
    for (index, test) in work.setups[job.setup].session.task.tests.iter().enumerate() {
        let record = work.journal().get(work.result_key(job, index))?;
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
