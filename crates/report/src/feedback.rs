//! The page that one student gets: the score and each test in plain words, and nothing about others.

use std::io::Write;

use askama::Template;
use judge_model::scoring::Points;
use judge_model::{Report, TestResult, Verdict, text};

use super::evidence::Evidence;
use super::{Case, NO_DETAIL, evidence_shown, policy, score_text};

const STYLE: &str = concat!(include_str!("base.css"), include_str!("feedback.css"));

/// Every text is escaped on the way out. The reports must hold only what the student may see.
#[derive(Template)]
#[template(path = "feedback.html")]
pub struct Feedback<'a> {
    pub student: &'a str,
    pub work: Vec<Work<'a>>,
}

/// One submission for one problem.
pub struct Work<'a> {
    pub report: &'a Report,
    /// Whether it is marked for review, which the student hears of only beside advice.
    pub is_marked: bool,
    pub notes: &'a [String],
    /// The names of the files that were graded.
    pub files: String,
    /// One for each of the report's tests.
    pub tests: Vec<Test<'a>>,
}

pub struct Test<'a> {
    pub result: &'a TestResult,
    /// What the teacher calls it; empty if it has only its name.
    pub title: &'a str,
    pub is_visible: bool,
    pub points: Option<Points>,
    pub case: Option<&'a Case>,
}

/// An error that ends several tests alike, such as a failed import.
struct SharedError<'a> {
    first: &'a TestResult,
    count: usize,
}

struct Line<'a> {
    test: &'a Test<'a>,
    has_shared_error: bool,
    evidence: Option<Evidence<'a>>,
}

impl Feedback<'_> {
    pub fn write(&self, to: &mut impl Write) -> std::io::Result<()> {
        self.write_into(to)
    }

    fn policy(&self) -> String {
        policy(STYLE, None)
    }
}

impl<'a> Work<'a> {
    fn score(&self) -> String {
        score_text(&self.report.score, &self.report.max_score)
    }

    fn summary(&self) -> String {
        let all = self.tests.len();
        let passed = self.tests.iter().filter(|test| test.result.verdict == Verdict::Ac).count();
        match self.report.verdict {
            Verdict::Je => {
                "The grading met a problem that is not your fault. Ask your teacher about it."
                    .into()
            }
            _ if all == 0 && self.files.is_empty() => "There was no program to test.".to_owned(),
            _ if all == 0 => {
                "Your code could not be compiled or started, so no test was run.".into()
            }
            _ if passed == all && all > 1 => format!("Your code passed all {all} tests."),
            _ => format!("Your code passed {passed} of {}.", text::count(all, "test")),
        }
    }

    fn shared_errors(&self) -> Vec<SharedError<'a>> {
        let mut errors: Vec<SharedError<'a>> = Vec::new();
        for test in self.tests.iter().filter(|test| test.is_visible_error()) {
            match errors.iter_mut().find(|error| error.first.message == test.result.message) {
                Some(error) => error.count += 1,
                None => errors.push(SharedError { first: test.result, count: 1 }),
            }
        }
        errors.retain(|error| error.count > 1);
        errors
    }

    /// The visible tests or the hidden ones, those that lost points first.
    fn lines(&self, are_visible: bool) -> Vec<Line<'_>> {
        let (errors, mut lines) = (self.shared_errors(), Vec::new());
        for (test, has_room) in self.tests.iter().zip(evidence_shown(self.report, 1)) {
            if test.is_visible != are_visible {
                continue;
            }
            let has_shared_error = test.is_visible_error()
                && errors.iter().any(|error| error.first.message == test.result.message);
            let evidence = (has_room && are_visible).then(|| Evidence {
                case: test.case,
                detail: test.result.detail.as_deref().unwrap_or(&NO_DETAIL),
                is_own: true,
                shows_stderr: !has_shared_error,
            });
            lines.push(Line { test, has_shared_error, evidence });
        }
        lines.sort_by_key(|line| line.test.is_whole_pass());
        lines
    }

    fn tables(&self) -> [(&'static str, &'static str, Vec<Line<'_>>); 2] {
        let why = "Your teacher keeps the details of these tests hidden.";
        [("Tests", "", self.lines(true)), ("Hidden tests", why, self.lines(false))]
    }
}

impl SharedError<'_> {
    fn stderr(&self) -> &str {
        self.first.detail.as_ref().map_or("", |detail| &detail.stderr)
    }
}

impl Test<'_> {
    fn is_visible_error(&self) -> bool {
        self.is_visible && matches!(self.result.verdict, Verdict::Rte | Verdict::Ce)
    }

    fn has_part_of_points(&self) -> bool {
        self.points.is_some_and(|points| 0.0 < points.earned && points.earned < points.most)
    }

    fn is_whole_pass(&self) -> bool {
        self.result.verdict == Verdict::Ac && self.points.is_none_or(|it| it.earned >= it.most)
    }

    /// A class of the style, and a sign so that colour is never the only one.
    fn look(&self) -> (&'static str, &'static str) {
        match self.result.verdict {
            Verdict::Je => ("open", "?"),
            _ if self.has_part_of_points() => ("part", "½"),
            _ if self.is_whole_pass() => ("pass", "✓"),
            _ => ("fail", "✗"),
        }
    }

    fn outcome(&self) -> &'static str {
        match self.result.verdict {
            _ if self.has_part_of_points() => "Partly right",
            Verdict::Ac if self.is_whole_pass() => "Passed",
            Verdict::Ac => "Earned no points",
            Verdict::Wa => "Gave a wrong answer",
            Verdict::Tle => "Took too long",
            Verdict::Mle => "Used too much memory",
            Verdict::Ole => "Printed too much",
            Verdict::Rte => "Stopped with an error",
            Verdict::Ile => "Waited and did not go on",
            Verdict::Ce => "Could not be compiled with your code",
            _ => "Could not be graded",
        }
    }

    /// A hidden test's message only repeats the outcome, unless it says how to end a wait.
    fn message(&self) -> &str {
        let adds_something = match self.result.verdict {
            Verdict::Ile => true,
            verdict => self.is_visible && self.result.message != verdict.meaning(),
        };
        if adds_something { &self.result.message } else { "" }
    }

    fn points(&self) -> String {
        let text = |points: Points| score_text(&Some(points.earned), &Some(points.most));
        self.points.map(text).unwrap_or_default()
    }
}
