//! A problem's scoring in the terms that both ICPC versions share: a sum of subtasks.

use std::collections::{BTreeSet, HashMap};

use judge_model::scoring::{Aggregation, Group, Item, ScoreMode, Scoring, Style, tidy};
use judge_model::{Error, Helper, Protocol, Result};

use super::{Conversion, is_sample, leaf};
use judge_formats::jury::testlib;
use judge_formats::problem::{Problem, mentions};

pub(super) struct Subtask {
    /// Empty if the secret tests are not grouped.
    pub name: String,
    pub tests: Vec<usize>,
    pub points: f64,
    /// Whether the tests share the points evenly, or else must all pass.
    pub each_test: bool,
    /// What must pass for this subtask to count, directly or not.
    pub needs: BTreeSet<Prerequisite>,
    /// It only repeats tests that others need, as ICPC 2025-09 can require only a pass-fail group.
    pub is_gate: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Prerequisite {
    Samples,
    /// The index of an earlier subtask.
    Subtask(usize),
}

/// Whether a Polygon or CMS checker can give a test a part of its points.
pub(super) fn has_partial_points(problem: &Problem) -> bool {
    let mut helpers = problem.task.referees();
    problem.task.scoring.as_ref().is_some_and(is_polygon)
        && helpers
            .any(|helper| helper.protocol == Protocol::Cms || testlib::gives_points(&helper.source))
}

fn is_polygon(scoring: &Scoring) -> bool {
    matches!(scoring.style, Style::Points | Style::Percent)
}

/// In an order in which each comes after those that it needs.
pub(super) fn of(conversion: &Conversion<'_>, scoring: &Scoring) -> Result<Vec<Subtask>> {
    let mut waiting = if is_polygon(scoring) {
        (0..scoring.groups.len()).collect()
    } else {
        icpc_groups(conversion, scoring)?
    };
    let (problem, groups) = (conversion.problem, &scoring.groups);
    let mut builder = Builder {
        conversion,
        scoring,
        samples: (0..problem.task.tests.len()).filter(|&test| is_sample(problem, test)).collect(),
        requires: (0..groups.len()).map(|index| requires(groups, index)).collect(),
        subtasks: Vec::new(),
        passes: HashMap::new(),
    };
    while !waiting.is_empty() {
        let is_ready =
            |&index: &usize| !builder.requires[index].iter().any(|needed| waiting.contains(needed));
        let next = waiting.iter().position(is_ready).unwrap_or(0);
        builder.add(waiting.remove(next))?;
    }
    Ok(builder.subtasks)
}

/// The groups of `secret`, or `secret` itself, if the problem's score is their plain sum.
fn icpc_groups(conversion: &Conversion<'_>, scoring: &Scoring) -> Result<Vec<usize>> {
    let problem = conversion.problem;
    let gives_scores = |Helper { source, protocol }: &Helper| match protocol {
        Protocol::Icpc => mentions(source, &["score.txt", "score_multiplier"]),
        _ => testlib::gives_points(source),
    };
    if problem.task.referees().any(gives_scores) {
        return Err(conversion.refusal("the way in which this output validator gives scores"));
    }
    if scoring.groups.iter().any(|group| matches!(group.aggregation, Aggregation::Custom(_))) {
        return Err(conversion.refusal("a custom grader"));
    }
    let secret = scoring.groups.iter().position(|group| group.name == "secret");
    let secret = secret.filter(|_| !scoring.minimize && samples_are_worthless(scoring));
    let secret = secret.ok_or_else(|| {
        conversion.refusal("a score that is not that of the secret tests, to be maximised")
    })?;
    let inner = inner_groups(&scoring.groups[secret]);
    match inner.len() {
        0 => Ok(vec![secret]),
        all if all == scoring.groups[secret].items.len() && sums(&scoring.groups[secret]) => {
            Ok(inner)
        }
        _ => Err(conversion.refusal("the way in which the group secret is scored")),
    }
}

fn samples_are_worthless(scoring: &Scoring) -> bool {
    let is_ignored =
        matches!(scoring.groups[0].aggregation, Aggregation::Default(flags) if flags.ignore_sample);
    let mut samples = scoring.groups.iter().filter(|group| group.name == "sample");
    is_ignored
        || samples.all(|group| {
            group.aggregation == Aggregation::Unscored
                || (sums(&scoring.groups[0])
                    && own_tests(group).all(|(_, points)| points == Some(0.0)))
        })
}

fn sums(group: &Group) -> bool {
    match &group.aggregation {
        Aggregation::Default(flags) => flags.score == ScoreMode::Sum,
        Aggregation::Domjudge { mode, .. } => *mode == ScoreMode::Sum,
        other => *other == Aggregation::Sum,
    }
}

fn inner_groups(group: &Group) -> Vec<usize> {
    let inner = group.items.iter().filter_map(|item| match item {
        Item::Group(index) => Some(*index),
        Item::Test { .. } => None,
    });
    inner.collect()
}

pub(super) fn own_tests(group: &Group) -> impl Iterator<Item = (usize, Option<f64>)> {
    group.items.iter().filter_map(|item| match item {
        Item::Test { index, points } => Some((*index, *points)),
        Item::Group(_) => None,
    })
}

struct Builder<'a> {
    conversion: &'a Conversion<'a>,
    scoring: &'a Scoring,
    samples: Vec<usize>,
    requires: Vec<Vec<usize>>,
    subtasks: Vec<Subtask>,
    /// By group, what must pass for the group to have passed.
    passes: HashMap<usize, BTreeSet<Prerequisite>>,
}

/// The groups that this one requires, as does `secret`, or that judging would stop at before it.
fn requires(groups: &[Group], index: usize) -> Vec<usize> {
    let mut required = groups[index].requires.clone();
    let is_parent = |parent: &&Group| parent.items.contains(&Item::Group(index));
    if let Some(parent) = groups.iter().find(is_parent) {
        required.extend(&parent.requires);
        let earlier = inner_groups(parent).into_iter().take_while(|&sibling| sibling != index);
        required.extend(earlier.filter(|_| parent.stops_at_failure && parent.name == "secret"));
    }
    required
}

impl Builder<'_> {
    fn add(&mut self, index: usize) -> Result<()> {
        let group = &self.scoring.groups[index];
        let tests: Vec<_> = own_tests(group).map(|(test, _)| test).collect();
        // The one group that can be required without being added is an ICPC package's `sample`.
        let of_samples = BTreeSet::from([Prerequisite::Samples]);
        let passes_of = |needed| self.passes.get(needed).unwrap_or(&of_samples);
        let mut needs: BTreeSet<_> =
            self.requires[index].iter().flat_map(passes_of).copied().collect();
        let is_worthless = needs.is_empty() && group.max_score == Some(0.0);
        if is_worthless && !tests.is_empty() && tests == self.samples {
            self.passes.insert(index, of_samples);
            return Ok(());
        }

        let name = match &*group.name {
            "secret" if !is_polygon(self.scoring) => "",
            "" => "tests",
            name => leaf(name),
        };
        let subtask = |name: String, tests, points: f64, each_test, is_gate| Subtask {
            name,
            tests,
            points: tidy(points),
            each_test,
            needs: needs.clone(),
            is_gate,
        };
        let is_pass_fail = if let Some(points) = self.points_for_all(group)? {
            self.subtasks.push(subtask(name.to_owned(), tests.clone(), points, false, false));
            points == 0.0 || !has_partial_points(self.conversion.problem)
        } else {
            let parts = self.by_worth(group)?;
            let is_split = parts.len() > 1;
            for (each, tests) in parts {
                let suffix = if is_split { format!("-worth-{each}") } else { String::new() };
                let points = each * tests.len() as f64;
                self.subtasks.push(subtask(format!("{name}{suffix}"), tests, points, true, false));
            }
            false
        };
        if self.requires.iter().any(|needed| needed.contains(&index)) {
            if !is_pass_fail {
                self.subtasks.push(subtask(format!("{name}-passed"), tests, 0.0, false, true));
            }
            needs.insert(Prerequisite::Subtask(self.subtasks.len() - 1));
            self.passes.insert(index, needs);
        }
        Ok(())
    }

    /// What the group earns if all its tests pass; `None` if each earns its own points.
    fn points_for_all(&self, group: &Group) -> Result<Option<f64>> {
        let is_flat = is_polygon(self.scoring) || inner_groups(group).is_empty();
        let least = || {
            own_tests(group).try_fold(f64::INFINITY, |least, (_, points)| Some(least.min(points?)))
        };
        let points = match &group.aggregation {
            _ if !is_flat || group.reject_score != 0.0 || !group.shares.is_least() => None,
            Aggregation::Domjudge { accept_score, .. } => Some(*accept_score),
            _ if sums(group) && !group.stops_at_failure => return Ok(None),
            Aggregation::AllOrNothing => group.max_score,
            Aggregation::Unscored => Some(0.0),
            Aggregation::Min => least(),
            Aggregation::Default(flags) if flags.score == ScoreMode::Min => least(),
            _ => None,
        };
        let points = points.filter(|points| points.is_finite() && *points >= 0.0);
        points.map(Some).ok_or_else(|| self.unlike(group))
    }

    /// The tests by the points that each is worth. Samples that are worth none need no subtask.
    fn by_worth(&self, group: &Group) -> Result<Vec<(f64, Vec<usize>)>> {
        let mut parts: Vec<(f64, Vec<usize>)> = Vec::new();
        for (test, points) in own_tests(group) {
            let points =
                points.filter(|points| *points >= 0.0).ok_or_else(|| self.unlike(group))?;
            match parts.iter_mut().find(|(each, _)| *each == points) {
                _ if points == 0.0 && self.samples.contains(&test) => {}
                Some((_, tests)) => tests.push(test),
                None => parts.push((points, vec![test])),
            }
        }
        Ok(parts)
    }

    fn unlike(&self, group: &Group) -> Error {
        self.conversion.refusal(format_args!("the way in which the group {} is scored", group.name))
    }
}
