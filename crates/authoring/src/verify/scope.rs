//! Narrows a verification to some tests, or eases it for a slow machine.

use judge_formats::Problem;
use judge_formats::problem::expectation::{Rule, Share, TimeBound};
use judge_model::scoring::{Aggregation, Group, Scoring};
use judge_model::text;

/// What a verification leaves out.
#[derive(Default)]
pub struct Scope {
    /// Each completes "not checked: …".
    pub(super) left_out: Vec<String>,
    pub(super) has_only_some_tests: bool,
}

impl Scope {
    /// Drops the other tests from the problem, with all that could only be decided with them.
    /// `tests` are rising indices.
    pub fn keep_tests(&mut self, problem: &mut Problem, tests: &[usize]) {
        let total = problem.task.tests.len();
        if tests.len() == total {
            return;
        }
        let kept = tests.iter().map(|&test| problem.task.tests[test].clone());
        problem.task.tests = Vec::from_iter(kept).into();
        if let Some(scoring) = &mut problem.task.scoring {
            // The checker may still accept in part, but nothing adds up.
            *scoring = Scoring::new(scoring.style, None);
            let group =
                scoring.add_group(0, Group::new("chosen tests", Aggregation::Unscored, None));
            for test in 0..tests.len() {
                scoring.add_test(group, test, Some(0.0));
            }
        }
        for solution in &mut problem.solutions {
            solution.rules =
                solution.rules.iter().filter_map(|rule| narrowed(rule, tests)).collect();
        }
        self.has_only_some_tests = true;
        self.left_out.push(format!(
            "{} of {}, and so the scores, the failures that solutions must have, and how strong the tests are",
            total - tests.len(),
            text::count(total, "test"),
        ));
    }

    /// Multiplies a stated time limit. A derived one fits this machine already.
    pub fn stretch_time(&mut self, problem: &mut Problem, factor: f64) {
        if problem.timing.derived || factor == 1.0 {
            return;
        }
        let stated = text::millis(problem.task.limits.time.as_secs_f64() * 1000.0);
        problem.task.limits.time = problem.task.limits.time.mul_f64(factor);
        self.left_out
            .push(format!("the stated time limit of {stated}, which was multiplied by {factor}"));
    }
}

/// What the rule demands of each of these tests by itself, if anything.
fn narrowed(rule: &Rule, tests: &[usize]) -> Option<Rule> {
    let covered = rule
        .tests
        .as_ref()
        .map(|own| Vec::from_iter(own.iter().filter_map(|test| tests.binary_search(test).ok())));
    let share = rule.share.filter(|share| *share == Share::NoPart);
    let says_nothing = rule.permitted.is_empty() && share.is_none();
    // Which subtasks such a solution is for cannot be told from a part of them.
    if says_nothing || rule.may_mean_some_subtasks || covered.as_ref().is_some_and(Vec::is_empty) {
        return None;
    }
    Some(Rule {
        origin: rule.origin.clone(),
        tests: covered,
        permitted: rule.permitted.clone(),
        share,
        time_bound: rule.time_bound.filter(|bound| *bound == TimeBound::Lower),
        ..Rule::default()
    })
}
