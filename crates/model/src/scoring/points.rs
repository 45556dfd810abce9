//! What each test earned, on a problem whose score is just the sum of that.

use super::model::{Aggregation, Item, ScoreMode, Scoring};
use super::outcome::{Outcome, tidy};
use crate::report::TestResult;

/// One test's part of a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Points {
    pub earned: f64,
    pub most: f64,
}

impl Scoring {
    /// In test order. `results` has every test's, or none where the submission did not run.
    /// `None` if the tests' own points do not add up to `score` and to the highest score.
    #[doc(hidden)]
    pub fn points_by_test(&self, results: &[TestResult], score: f64) -> Option<Vec<Points>> {
        let mut all = Vec::new();
        for group in &self.groups {
            for item in &group.items {
                let Item::Test { index, points } = *item else { continue };
                if all.len() <= index {
                    all.resize(index + 1, Points { earned: 0.0, most: 0.0 });
                }
                if adds_up(&group.aggregation) {
                    let outcome = |result| Outcome::of_test(self.style, group, points, result);
                    all[index].earned += results.get(index).map_or(0.0, |it| outcome(it).score);
                    all[index].most += points?;
                }
            }
        }
        let is_sum = |part: fn(&Points) -> f64, whole: f64| {
            (tidy(all.iter().map(part).sum()) - whole).abs() < 1e-6
        };
        let is_whole = is_sum(|it| it.earned, score) && is_sum(|it| it.most, self.max_score()?);
        is_whole.then_some(all)
    }
}

fn adds_up(aggregation: &Aggregation) -> bool {
    match aggregation {
        Aggregation::Default(flags) => flags.score == ScoreMode::Sum,
        other => *other == Aggregation::Sum,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Award;
    use crate::scoring::{Group, Style};
    use crate::verdict::Verdict;

    #[test]
    fn tests_have_points_only_where_these_add_up_to_the_score() {
        let mut results = [Verdict::Ac, Verdict::Wa, Verdict::Ac]
            .map(|verdict| TestResult::unrun("", verdict, String::new()));
        results[0].award = Some(Award::Multiplier(0.25));
        let points = Scoring::weighted(&[2.0, 3.0, 0.0]).points_by_test(&results, 0.5).unwrap();
        let pairs = Vec::from_iter(points.iter().map(|it| (it.earned, it.most)));
        assert_eq!(pairs, [(0.5, 2.0), (0.0, 3.0), (0.0, 0.0)]);

        let mut subtasks = Scoring::new(Style::Points, Some(3.0));
        let group = subtasks.add_group(0, Group::new("all", Aggregation::AllOrNothing, Some(3.0)));
        (0..3).for_each(|index| subtasks.add_test(group, index, Some(1.0)));
        assert_eq!(subtasks.points_by_test(&results, 0.0), None);
    }
}
