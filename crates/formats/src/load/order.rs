//! Puts the samples before the hidden tests, so that a solution's first failure is one that its
//! author may look at.

use judge_model::Kind;
use judge_model::scoring::{Aggregation, Group, Item};

use crate::problem::Problem;

/// The order within the samples, and within the hidden tests, stays as it is.
pub(super) fn put_samples_first(problem: &mut Problem) {
    let task = &problem.task;
    // The ICPC format starts with `sample/` itself. A unit test may count on those before it.
    if problem.is_icpc() || matches!(task.kind, Kind::Unit { .. }) {
        return;
    }
    let mut order = Vec::from_iter(0..task.tests.len());
    order.sort_by_key(|&index| !task.tests[index].settings.public);
    let mut groups = task.scoring.iter().flat_map(|scoring| &scoring.groups);
    if order.is_sorted() || groups.any(scores_by_order) {
        return;
    }
    let mut places = vec![0; order.len()];
    for (place, &index) in order.iter().enumerate() {
        places[index] = place;
    }
    problem.task.tests =
        Vec::from_iter(order.iter().map(|&index| task.tests[index].clone())).into();

    let rules = problem.solutions.iter_mut().flat_map(|solution| &mut solution.rules);
    for indices in rules.filter_map(|rule| rule.tests.as_mut()).chain([&mut problem.unanswered]) {
        *indices = indices.iter().map(|&index| places[index]).collect();
        indices.sort_unstable();
    }
    for group in problem.task.scoring.iter_mut().flat_map(|scoring| &mut scoring.groups) {
        for item in &mut group.items {
            if let Item::Test { index, .. } = item {
                *index = places[*index];
            }
        }
        group.items.sort_by_key(|item| match *item {
            Item::Test { index, .. } => index,
            Item::Group(_) => usize::MAX,
        });
    }
}

/// Whether it keeps the points that were earned before its first failure.
fn scores_by_order(group: &Group) -> bool {
    group.stops_at_failure
        && !matches!(group.aggregation, Aggregation::AllOrNothing | Aggregation::Min)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use judge_model::scoring::Scoring;
    use judge_model::{Data, Source, Task, Test, TestSettings};

    use super::*;
    use crate::problem::Reference;
    use crate::problem::expectation::Rule;

    /// A name in capitals is a sample's.
    fn problem(names: &[&str]) -> Problem {
        let tests = names.iter().map(|name| Test {
            settings: Arc::new(TestSettings {
                public: *name == name.to_uppercase(),
                ..TestSettings::default()
            }),
            ..Test::new(*name, Data::empty(), Data::empty())
        });
        Problem { task: Task::new("p", tests.collect()), ..Problem::default() }
    }

    fn names(problem: &Problem) -> Vec<&str> {
        problem.task.tests.iter().map(|test| &*test.name).collect()
    }

    #[test]
    fn points_and_expectations_move_with_their_tests() {
        let mut problem = problem(&["a", "B", "c", "D"]);
        problem.task.scoring = Some(Scoring::weighted(&[1.0, 2.0, 3.0, 4.0]));
        problem.unanswered = vec![2];
        let rules = vec![Rule { tests: Some(vec![0, 3]), ..Rule::default() }];
        problem.solutions.push(Reference {
            source: Source::file("a.c", ""),
            rules,
            is_model: true,
        });
        put_samples_first(&mut problem);

        assert_eq!(names(&problem), ["B", "D", "a", "c"]);
        problem.task.check().unwrap();
        assert_eq!(problem.unanswered, [3]);
        assert_eq!(problem.solutions[0].rules[0].tests, Some(vec![1, 2]));
        let items = &problem.task.scoring.unwrap().groups[0].items;
        assert_eq!(*items, Scoring::weighted(&[2.0, 4.0, 1.0, 3.0]).groups[0].items);
    }

    #[test]
    fn an_order_that_decides_the_score_stays() {
        let mut problem = problem(&["a", "B"]);
        let scoring = problem.task.scoring.insert(Scoring::weighted(&[1.0, 2.0]));
        scoring.groups[0].stops_at_failure = true;
        put_samples_first(&mut problem);
        assert_eq!(names(&problem), ["a", "B"]);
    }
}
