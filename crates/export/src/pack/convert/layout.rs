//! Decides where in `data/` each test goes, and how each folder is scored.

use std::collections::{BTreeMap, BTreeSet};

use judge_model::scoring::{Group, Style, tidy};
use judge_model::{Kind, Result};

use super::config::Config;
use super::subtasks::{Prerequisite, Subtask, has_partial_points, own_tests};
use super::{Conversion, is_sample, safe_name, subtasks};
use judge_formats::Problem;

/// Ends the name of the legacy subgroup that repeats the tests which a group requires.
pub(super) const REQUIRED_TESTS: &str = "/1-required";

#[derive(Default)]
pub(super) struct Layout {
    pub cases: Vec<PackedTest>,
    /// The scoring keys, by folder under `data/`.
    pub scores: BTreeMap<String, Config>,
    pub subtasks: Vec<Subtask>,
}

/// A test in one place; it may have several.
pub(super) struct PackedTest {
    /// The index among the problem's tests.
    pub test: usize,
    /// `sample`, `secret` or a group.
    pub group: String,
    /// Under `data/`, without an extension.
    pub path: String,
    /// What the adapter needs to turn a checker's points into a score.
    pub score_args: Vec<String>,
}

impl Layout {
    pub(super) fn of(conversion: &mut Conversion<'_>) -> Result<Self> {
        let problem = conversion.problem;
        let mut planner = Planner {
            problem,
            is_legacy: conversion.is_legacy(),
            out_of: points_out_of(problem),
            layout: Self::default(),
        };
        let (samples, secret): (Vec<_>, Vec<_>) =
            (0..problem.task.tests.len()).partition(|&test| is_sample(problem, test));
        planner.place("sample", &samples, 0.0);
        let Some(scoring) = &problem.task.scoring else {
            planner.place_unscored(if secret.is_empty() { &samples } else { &secret });
            return Ok(planner.layout);
        };
        let subtasks = subtasks::of(conversion, scoring)?;
        if planner.is_legacy {
            planner.place_legacy(&subtasks, &samples);
            conversion.lacks(
                "a rejected solution with a score",
                "one that passes some group is AC with that score",
            );
        } else {
            planner.place_current(&subtasks);
            if subtasks.iter().any(|subtask| subtask.points.fract() != 0.0) {
                conversion.lacks(
                    "a group worth a fraction of a point",
                    "other tools may refuse its max_score",
                );
            }
            if scoring.style == Style::Legacy {
                conversion.lacks(
                    "an accepted solution that fails tests",
                    "it keeps its score, and gets its first failure as its verdict",
                );
            }
        }
        planner.layout.subtasks = subtasks;
        Ok(planner.layout)
    }
}

/// By test, the checker's points that earn it in full; empty if the checker gives none.
fn points_out_of(problem: &Problem) -> BTreeMap<usize, f64> {
    let full = |style, group: &Group, points: Option<f64>| match (style, points) {
        (Style::Percent, _) => 100.0,
        (_, Some(points)) if points > 0.0 => points,
        _ => group.max_score.unwrap_or(0.0),
    };
    let Some(scoring) = problem.task.scoring.as_ref().filter(|_| has_partial_points(problem))
    else {
        return BTreeMap::new();
    };
    let tests = scoring.groups.iter().flat_map(|group| {
        own_tests(group).map(|(test, points)| (test, full(scoring.style, group, points)))
    });
    tests.collect()
}

struct Planner<'a> {
    problem: &'a Problem,
    is_legacy: bool,
    out_of: BTreeMap<usize, f64>,
    layout: Layout,
}

impl Planner<'_> {
    /// Puts the tests in the group, where each is worth `worth`.
    fn place(&mut self, group: &str, tests: &[usize], worth: f64) {
        for &test in tests {
            let mut score_args = Vec::new();
            if let Some(out_of) = self.out_of.get(&test).filter(|_| worth > 0.0 || self.is_legacy) {
                // No worth and no scale are needed where nothing can be earned.
                score_args.push(format!("out-of={}", if worth > 0.0 { *out_of } else { 0.0 }));
                score_args.extend(self.is_legacy.then(|| format!("worth={worth}")));
            }
            self.layout.cases.push(PackedTest {
                test,
                path: format!("{group}/{}", self.name_in(group, test)),
                group: group.to_owned(),
                score_args,
            });
        }
    }

    /// An ICPC test keeps its name where it can; any other is numbered, to keep its order.
    fn name_in(&self, group: &str, test: usize) -> String {
        let name = &self.problem.task.tests[test].name;
        if self.problem.is_icpc() {
            let kept = name.strip_prefix(group).and_then(|rest| rest.strip_prefix('/'));
            // A legacy folder is a group with a score of its own.
            let is_flat = self.is_legacy && self.problem.task.scoring.is_some();
            let flatten = |rest: &str| if is_flat { safe_name(rest) } else { rest.to_owned() };
            return kept.map_or_else(|| safe_name(name), flatten);
        }
        let number = numbered(test, self.problem.task.tests.len().max(10));
        if matches!(self.problem.task.kind, Kind::OutputOnly { .. }) {
            // Contestants name their outputs after it.
            safe_name(name)
        } else if name.parse() == Ok(test + 1) {
            number
        } else {
            format!("{number}-{}", safe_name(name))
        }
    }

    /// The legacy version has settings only by folder, so Polygon's groups become folders.
    fn place_unscored(&mut self, secret: &[usize]) {
        let settings =
            |test: &usize| format!("{:?}", self.problem.task.tests[*test].settings.validator_args);
        let runs: Vec<_> = secret.chunk_by(|a, b| settings(a) == settings(b)).collect();
        if !self.is_legacy || self.problem.is_icpc() || runs.len() == 1 {
            return self.place("secret", secret, 0.0);
        }
        for (index, run) in runs.iter().enumerate() {
            self.place(&format!("secret/part{}", numbered(index, runs.len())), run, 0.0);
        }
    }

    fn folders(&self, subtasks: &[Subtask]) -> Vec<String> {
        let is_in_order = subtasks.is_sorted_by(|a, b| a.name < b.name);
        let keeps_names = self.problem.is_icpc() && is_in_order;
        let folder = |(index, subtask): (usize, &Subtask)| match &*subtask.name {
            "" => "secret".to_owned(),
            name if keeps_names => format!("secret/{name}"),
            name => format!("secret/{}-{}", numbered(index, subtasks.len()), safe_name(name)),
        };
        subtasks.iter().enumerate().map(folder).collect()
    }

    fn place_current(&mut self, subtasks: &[Subtask]) {
        let folders = self.folders(subtasks);
        // A pass-fail group cannot take a checker's points.
        let is_partial = !self.out_of.is_empty();
        let mut secret = Config::default();
        secret.set_number("max_score", total(subtasks)).set("score_aggregation", "sum");
        self.layout.scores.insert("secret".to_owned(), secret);
        for (subtask, folder) in subtasks.iter().zip(&folders) {
            let aggregation = if subtask.each_test {
                "sum"
            } else if is_partial && subtask.points > 0.0 {
                "min"
            } else {
                "pass-fail"
            };
            let mut config = Config::default();
            config.set_number("max_score", subtask.points).set("score_aggregation", aggregation);
            let name = |need: &Prerequisite| match need {
                Prerequisite::Samples => "sample",
                Prerequisite::Subtask(index) => &folders[*index],
            };
            if !subtask.needs.is_empty() {
                config.set("require_pass", Vec::from_iter(subtask.needs.iter().map(name)));
            }
            self.layout.scores.insert(folder.clone(), config);
            self.place(folder, &subtask.tests, subtask.points);
        }
    }

    /// A group that needs others gets their tests in a first subgroup, at which judging stops.
    fn place_legacy(&mut self, subtasks: &[Subtask], samples: &[usize]) {
        let any_passes = "first_error accept_if_any_accepted";
        self.grade("", "continue", "ignore_sample", 0.0, total(subtasks));
        self.grade("secret", "continue", any_passes, 0.0, total(subtasks));
        if !samples.is_empty() {
            self.grade("sample", "continue", "first_error", 0.0, 0.0);
        }
        for (subtask, mut folder) in
            subtasks.iter().zip(self.folders(subtasks)).filter(|(subtask, _)| !subtask.is_gate)
        {
            let tests_of = |need: &Prerequisite| match need {
                Prerequisite::Samples => samples,
                Prerequisite::Subtask(index) => &subtasks[*index].tests,
            };
            let required = Vec::from_iter(
                subtask.needs.iter().flat_map(tests_of).copied().collect::<BTreeSet<_>>(),
            );
            if !required.is_empty() {
                self.grade(&folder, "break", "first_error", 0.0, subtask.points);
                let first = format!("{folder}{REQUIRED_TESTS}");
                self.grade(&first, "break", "first_error", 0.0, 0.0);
                self.place(&first, &required, 0.0);
                folder.push_str("/2-own");
            }
            let (worth, on_reject, flags) = if subtask.each_test {
                (tidy(subtask.points / subtask.tests.len() as f64), "continue", any_passes)
            } else {
                (subtask.points, "break", "first_error min")
            };
            self.grade(&folder, on_reject, flags, worth, subtask.points);
            self.place(&folder, &subtask.tests, worth);
        }
    }

    /// Sets every key, as a legacy group inherits those that it lacks.
    fn grade(&mut self, folder: &str, on_reject: &str, flags: &str, worth: f64, most: f64) {
        let mut config = Config::default();
        config
            .set("on_reject", on_reject)
            .set("grader_flags", flags)
            .set_number("accept_score", worth)
            .set("range", format!("0 {most}"));
        self.layout.scores.insert(folder.to_owned(), config);
    }
}

fn total(subtasks: &[Subtask]) -> f64 {
    tidy(subtasks.iter().map(|subtask| subtask.points).sum())
}

/// The position counted from 1, padded so that the positions of `count` items sort as text.
fn numbered(index: usize, count: usize) -> String {
    let width = count.to_string().len();
    format!("{:0width$}", index + 1)
}
