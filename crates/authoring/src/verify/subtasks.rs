//! A scoring problem's subtasks, and whether its maximum can be earned.

use judge_formats::Problem;
use judge_model::scoring::{Aggregation, Item, Scoring};
use judge_model::{Kind as TaskKind, Verdict};
use serde::Serialize;

use super::rules::{is_close, points};
use super::trial::Trial;
use super::{Audit, Finding, Kind};

#[derive(Clone, Serialize)]
pub struct Subtask {
    pub name: String,
    pub max_score: Option<f64>,
    #[serde(skip)]
    pub tests: Vec<usize>,
}

/// The groups that earn points, at the first level that has several.
pub(super) fn of(problem: &Problem) -> Vec<Subtask> {
    let Some(scoring) = &problem.task.scoring else { return Vec::new() };
    let earning_within = |parent: usize| {
        let inner = scoring.groups[parent].items.iter().filter_map(|item| match *item {
            Item::Group(id) => Some(id),
            Item::Test { .. } => None,
        });
        Vec::from_iter(inner.filter(|&id| {
            let group = &scoring.groups[id];
            let is_worthless =
                group.aggregation == Aggregation::Unscored || group.max_score == Some(0.0);
            !is_worthless && group.name != "sample"
        }))
    };
    let mut level = earning_within(0);
    while let [only] = level[..] {
        level = earning_within(only);
    }
    let subtask = |id: usize| Subtask {
        name: scoring.groups[id].name.clone(),
        max_score: scoring.groups[id].max_score,
        tests: tests_of(scoring, id),
    };
    level.into_iter().map(subtask).collect()
}

fn tests_of(scoring: &Scoring, group: usize) -> Vec<usize> {
    let tests = scoring.groups[group].items.iter().flat_map(|item| match *item {
        Item::Test { index, .. } => vec![index],
        Item::Group(inner) => tests_of(scoring, inner),
    });
    tests.collect()
}

/// Speaks only when every accepted solution was run and passed, as any other fault explains it.
pub(super) fn check_maximum(audit: &Audit<'_>, trials: &[Trial<'_>]) {
    let problem = audit.problem;
    // The best outputs of an output-only task are often unknown.
    let scoring = problem
        .task
        .scoring
        .as_ref()
        .filter(|_| !matches!(problem.task.kind, TaskKind::OutputOnly { .. }));
    let Some(best) = scoring.and_then(Scoring::best_score) else { return };
    let passed = |name: &str| {
        let has_passed =
            |trial: &Trial| trial.report.verdict == Verdict::Ac && trial.is_as_expected();
        trials.iter().any(|trial| trial.name() == name && has_passed(trial))
    };
    let accepted = problem.accepted();
    if accepted.is_empty() || !accepted.iter().all(|solution| passed(&solution.source.name)) {
        return;
    }
    let scores = trials.iter().filter_map(|trial| Some((trial.name(), trial.report.score?)));
    let nearest = scores.min_by(|a, b| (a.1 - best).abs().total_cmp(&(b.1 - best).abs()));
    if let Some((name, score)) = nearest.filter(|(_, score)| !is_close(*score, best)) {
        let (best, score) = (points(best), points(score));
        let message =
            format!("no solution earns the maximum of {best}: the best, {name}, scores {score}");
        audit.found(Finding::new(Kind::MaximumNotEarned, name, message));
    }
}
