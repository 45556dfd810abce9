//! How a grading differs from the one before it.

use std::collections::{HashMap, HashSet};
use std::fmt;

use judge_model::Verdict;
use serde::Serialize;

use super::Graded;
use crate::journal::Standing;

/// A submission whose verdict or score is not what the grading before gave it.
#[derive(Serialize)]
pub struct Change {
    problem: String,
    submission: String,
    student: String,
    old_verdict: Verdict,
    verdict: Verdict,
    old_score: Option<f64>,
    score: Option<f64>,
}

/// A submission that the grading before had, and this one has not.
#[derive(Serialize)]
pub struct Gone {
    problem: String,
    student: String,
    old_verdict: Verdict,
    old_score: Option<f64>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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

impl fmt::Display for Gone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let old = standing(self.old_verdict, &self.old_score);
        write!(f, "{} on {}: was {old}, and is gone from the results", self.student, self.problem)
    }
}

pub(crate) fn standing(verdict: Verdict, score: &Option<f64>) -> String {
    match judge_report::score_text(score, &None) {
        score if score.is_empty() => format!("{verdict}"),
        score => format!("{verdict} ({score})"),
    }
}

pub(crate) fn changes(before: &[Standing], now: &[Graded]) -> Vec<Change> {
    let before = before.iter().map(|old| ((&old.problem, &old.label), old));
    let before: HashMap<_, _> = before.collect();
    let change = |Graded { submission, report, .. }: &Graded| {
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

pub(crate) fn gone(before: Vec<Standing>, now: &[Graded]) -> Vec<Gone> {
    // A student who now has two programs has other labels, but is still there.
    let now = now.iter().flat_map(|Graded { submission, report, .. }| {
        [(&report.problem, &submission.label), (&report.problem, &submission.who)]
    });
    let now: HashSet<_> = now.collect();
    let gone = before.into_iter().filter(|old| !now.contains(&(&old.problem, &old.label)));
    gone.map(|old| Gone {
        problem: old.problem,
        student: old.label,
        old_verdict: old.verdict,
        old_score: old.score,
    })
    .collect()
}
