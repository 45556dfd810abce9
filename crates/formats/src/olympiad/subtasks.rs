//! CMS's ways to add up a score.

use std::collections::BTreeSet;

use judge_model::scoring::{Aggregation, Group, Scoring, ShareRule, Style};

#[derive(Clone, Debug, Default)]
pub(super) struct Subtask {
    pub name: String,
    pub points: f64,
    pub tests: BTreeSet<usize>,
    pub shares: ShareRule,
}

/// Each subtask earns its points, times a share that comes from those of its tests.
pub(super) fn by_subtask(subtasks: &[Subtask], tests: usize) -> Result<Scoring, String> {
    let mut scoring = Scoring::new(Style::Points, Some(subtasks.iter().map(|it| it.points).sum()));
    let mut unused = BTreeSet::from_iter(0..tests);
    for Subtask { name, points, tests, shares } in subtasks {
        if !(0.0..1e9).contains(points) {
            return Err(format!("the subtask {name} cannot be worth {points} points"));
        } else if tests.is_empty() && *points > 0.0 {
            return Err(format!("the subtask {name} has no tests"));
        } else if !tests.is_empty() {
            let group = Group::new(name, Aggregation::AllOrNothing, Some(*points));
            let group = scoring.add_group(0, Group { shares: *shares, ..group });
            tests.iter().for_each(|&test| scoring.add_test(group, test, Some(*points)));
            unused.retain(|test| !tests.contains(test));
        }
    }
    if !unused.is_empty() {
        let group = scoring.add_group(0, Group::new("in no subtask", Aggregation::Unscored, None));
        unused.into_iter().for_each(|test| scoring.add_test(group, test, Some(0.0)));
    }
    Ok(scoring)
}

/// The tests share the points evenly.
pub(super) fn by_sum(points: f64, tests: usize) -> Scoring {
    let mut scoring = Scoring::new(Style::Points, Some(points));
    (0..tests).for_each(|test| scoring.add_test(0, test, Some(points / tests as f64)));
    scoring
}
