//! The verdict and score of one test or group, and the rules that combine them.

use super::model::{Aggregation, GraderFlags, Group, ScoreMode, Style, VerdictMode};
use crate::error::Result;
use crate::report::{Award, TestResult};
use crate::verdict::Verdict;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Outcome {
    pub verdict: Verdict,
    /// Why the verdict is not AC.
    pub message: String,
    pub score: f64,
    /// The least part of its points that a test earned.
    pub share: f64,
    /// Whether the score is a checker's or a scored group's, which is all that DOMjudge adds up.
    pub is_awarded: bool,
}

impl Outcome {
    pub(super) fn accepted(score: f64) -> Self {
        Self { verdict: Verdict::Ac, message: String::new(), score, share: 1.0, is_awarded: false }
    }

    pub(super) fn failed(verdict: Verdict, message: String) -> Self {
        Self { verdict, message, score: 0.0, share: 0.0, is_awarded: false }
    }

    pub(super) fn of_failed_test(result: &TestResult) -> Self {
        Self::failed(result.verdict, format!("{}: {}", result.name, result.message))
    }

    pub(super) fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Ac
    }

    /// The verdict of `cause`, or else AC, with this score.
    pub(super) fn caused_by(cause: Option<&Self>, score: f64) -> Self {
        cause.map_or_else(|| Self::accepted(score), |cause| Self { score, ..cause.clone() })
    }

    pub(super) fn of_test(
        style: Style,
        group: &Group,
        points: Option<f64>,
        result: &TestResult,
    ) -> Self {
        let earned = match result.verdict {
            _ if group.aggregation == Aggregation::Unscored => Ok(0.0),
            Verdict::Ac => earned(style, group, points, result.award),
            Verdict::Wa if style == Style::Domjudge => earned(style, group, points, result.award),
            _ if style == Style::PartialCredit && result.award.is_some() => {
                earned(style, group, points, result.award)
            }
            Verdict::Wa if style == Style::Strict && result.award.is_some() => {
                Err("the output validator wrote a score for an output that it rejected".to_owned())
            }
            _ => Ok(group.reject_score),
        };
        match earned {
            Err(cause) => Self::failed(Verdict::Je, format!("{}: {cause}", result.name)),
            Ok(score) if result.verdict != Verdict::Ac => {
                Self { score, ..Self::of_failed_test(result) }
            }
            Ok(score) => {
                Self { share: share(style, group, points, result.award), ..Self::accepted(score) }
            }
        }
    }
}

/// What an accepted test scores, or how its checker broke the rules.
fn earned(
    style: Style,
    group: &Group,
    points: Option<f64>,
    award: Option<Award>,
) -> Result<f64, String> {
    use Award::{Multiplier, Score};
    let is_icpc = matches!(style, Style::Strict | Style::Draft);
    let wrote = |what: String| Err(format!("the output validator wrote {what}"));
    let all_or_nothing = group.aggregation == Aggregation::AllOrNothing;
    match (award, points) {
        (Some(_), _) if is_icpc && all_or_nothing => wrote(
            "a score in a pass-fail group; set the group's score aggregation to `min` or `sum`"
                .to_owned(),
        ),
        (None, None) if is_icpc && !all_or_nothing => {
            wrote("no score.txt in an unbounded group".to_owned())
        }
        (None, points) => Ok(points.unwrap_or(0.0)),
        (Some(Multiplier(_)), None) => {
            wrote("score_multiplier.txt in an unbounded group".to_owned())
        }
        (Some(Multiplier(part)), Some(points)) if (0.0..=1.0).contains(&part) => Ok(part * points),
        (Some(Multiplier(part)), _) => wrote(format!("the multiplier {part}, outside 0 to 1")),
        (Some(Score(score)), _) if !score.is_finite() || (is_icpc && score < 0.0) => {
            wrote(format!("the score {score}"))
        }
        (Some(Score(score)), Some(points)) => match style {
            Style::Draft => earned(style, group, Some(points), Some(Multiplier(score))),
            Style::Strict if exceeds(score, points) => {
                wrote(format!("the score {score}, above the test's maximum of {}", tidy(points)))
            }
            Style::Strict => Ok(score.min(points)),
            Style::Percent => Ok(score / 100.0 * points),
            Style::Legacy | Style::Points | Style::Domjudge | Style::PartialCredit => Ok(score),
        },
        (Some(Score(score)), None) => Ok(score),
    }
}

/// Polygon puts a whole group's points on any of its tests, so a test worth
/// nothing is measured against the group.
fn share(style: Style, group: &Group, points: Option<f64>, award: Option<Award>) -> f64 {
    let worth = [points, group.max_score].into_iter().flatten().find(|&worth| worth > 0.0);
    match (style, award, worth) {
        (Style::Percent, Some(Award::Score(percent)), _) => percent / 100.0,
        (Style::Points, Some(Award::Score(score)), Some(worth)) => score / worth,
        (Style::Points | Style::Percent, Some(Award::Multiplier(part)), _) => part,
        _ => 1.0,
    }
    .clamp(0.0, 1.0)
}

/// Allows for a score that was printed with six decimals.
pub(super) fn exceeds(score: f64, most: f64) -> bool {
    score > most + 1e-6 * most.abs().max(1.0)
}

/// Drops the noise of adding fractions, so that three thirds of 100 are 100.
pub fn tidy(score: f64) -> f64 {
    // Adding zero turns -0 into 0.
    format!("{score:.10e}").parse().ok().filter(|_| score.abs() < 1e5).unwrap_or(score) + 0.0
}

pub(super) fn first_failure(items: &[Outcome]) -> Option<&Outcome> {
    items.iter().find(|item| !item.is_accepted())
}

pub(super) fn all_or_nothing(group: &Group, items: &[Outcome]) -> Outcome {
    let share = group.shares.combine(items.iter().map(|item| item.share));
    let failure = first_failure(items);
    let most = group.max_score.filter(|_| failure.is_none()).unwrap_or(0.0);
    Outcome::caused_by(failure, most * share)
}

pub(super) fn combine(mode: ScoreMode, items: &[Outcome]) -> f64 {
    mode.combine(items.iter().map(|item| item.score).collect())
}

pub(super) fn domjudge(mode: ScoreMode, accept_score: f64, items: &[Outcome]) -> Outcome {
    let awarded = Vec::from_iter(items.iter().filter(|item| item.is_awarded).cloned());
    let failure = first_failure(items);
    let score = match failure {
        None if awarded.is_empty() => accept_score,
        _ => combine(mode, &awarded),
    };
    Outcome::caused_by(failure, score)
}

pub(super) fn default_grader(flags: GraderFlags, mut items: &[Outcome]) -> Outcome {
    const WORST_FIRST: [Verdict; 6] =
        [Verdict::Rte, Verdict::Mle, Verdict::Tle, Verdict::Ile, Verdict::Ole, Verdict::Wa];
    if flags.ignore_sample {
        items = &items[items.len().saturating_sub(1)..];
    }
    let cause = match flags.verdict {
        _ if flags.accept_if_any_accepted && items.iter().any(Outcome::is_accepted) => None,
        VerdictMode::AlwaysAccept => None,
        VerdictMode::FirstError => first_failure(items),
        VerdictMode::WorstError => {
            WORST_FIRST.iter().find_map(|&worst| items.iter().find(|item| item.verdict == worst))
        }
    };
    Outcome::caused_by(cause, combine(flags.score, items))
}

/// The grader knows four verdicts; the item that it agrees with says more.
pub(super) fn custom_grader(
    group: &Group,
    answer: Result<(Verdict, f64)>,
    items: &[Outcome],
) -> Outcome {
    let failed = |verdict, cause| Outcome::failed(verdict, format!("{}: {cause}", group.title()));
    match answer {
        Err(error) => failed(Verdict::Je, error.to_string()),
        Ok((Verdict::Ac, score)) => Outcome::accepted(score),
        Ok((verdict, score)) => {
            let own = failed(verdict, format!("the grader says {verdict}"));
            let cause = items.iter().find(|item| item.verdict.icpc() == verdict.icpc());
            Outcome::caused_by(cause.or(Some(&own)), score)
        }
    }
}
