use futures_util::FutureExt;

use super::*;
use crate::Verdict::{self, Ac, Je, Rte, Tle, Wa};
use crate::{Award, Error, Report, TestResult};

/// Groups of two tests, in which each test is worth half of the group.
fn scoring(style: Style, groups: &[(Aggregation, f64)]) -> Scoring {
    let mut scoring = Scoring::new(style, Some(groups.iter().map(|group| group.1).sum()));
    for (number, (aggregation, worth)) in groups.iter().enumerate() {
        let id = scoring
            .add_group(0, Group::new(format!("g{number}"), aggregation.clone(), Some(*worth)));
        (0..2).for_each(|test| scoring.add_test(id, 2 * number + test, Some(worth / 2.0)));
    }
    scoring
}

fn graded(scoring: &Scoring, verdicts: &[Verdict], award: Option<Award>) -> (Verdict, Option<f64>) {
    let result = |&verdict| TestResult { award, ..TestResult::unrun("t", verdict, String::new()) };
    let grader = |args: Vec<String>, input: String| async move {
        let passed = input.matches("AC").count() as f64;
        args.first().map(|_| (Ac, passed)).ok_or_else(|| Error::judge("broken"))
    };
    let (mut report, results) = (Report::new("", "", Je), verdicts.iter().map(result).enumerate());
    grade(&mut report, Some(scoring), results.collect(), grader).now_or_never().unwrap();
    (report.verdict, report.score)
}

#[test]
fn each_aggregation_adds_up_in_its_own_way() {
    let groups =
        [(Aggregation::AllOrNothing, 10.0), (Aggregation::Sum, 30.0), (Aggregation::Min, 60.0)];
    let scoring = scoring(Style::Strict, &groups);
    assert_eq!(graded(&scoring, &[Ac; 6], None), (Ac, Some(70.0)));
    assert_eq!(graded(&scoring, &[Ac, Tle, Wa, Ac, Ac, Wa], None), (Tle, Some(15.0)));
    assert_eq!(graded(&scoring, &[Ac, Ac, Ac], None), (Ac, None));
    assert_eq!(graded(&scoring, &[Ac, Ac, Wa, Je, Ac, Ac], None), (Je, None));
}

#[test]
fn a_failed_requirement_costs_its_dependents() {
    let mut scoring = scoring(Style::Points, &[(Aggregation::Sum, 40.0), (Aggregation::Sum, 60.0)]);
    scoring.groups[2].requires = vec![1];
    assert_eq!(graded(&scoring, &[Rte, Ac, Ac, Ac], None), (Rte, Some(20.0)));
    let mut gate = Gate::new(Some(&scoring), 4);
    gate.record(0, &TestResult::unrun("t", Rte, String::new()));
    assert_eq!([1, 2, 3].map(|test| gate.wants(test)), [true, false, false]);
}

#[test]
fn a_checkers_score_means_what_the_style_says() {
    let earned = |style, score| {
        graded(&scoring(style, &[(Aggregation::Sum, 10.0)]), &[Ac, Ac], Some(Award::Score(score)))
    };
    assert_eq!(earned(Style::Points, 0.5), (Ac, Some(1.0)));
    assert_eq!(earned(Style::Draft, 0.5), (Ac, Some(5.0)));
    assert_eq!(earned(Style::Percent, 20.0), (Ac, Some(2.0)));
    assert_eq!(earned(Style::Strict, 6.0), (Je, None));
}

#[test]
fn a_packages_grader_decides_or_is_blamed() {
    let with = |args: &[&str]| {
        scoring(
            Style::Legacy,
            &[(Aggregation::Custom(args.iter().map(|arg| arg.to_string()).collect()), 9.0)],
        )
    };
    assert_eq!(graded(&with(&["works"]), &[Wa, Ac], None), (Ac, Some(1.0)));
    assert_eq!(graded(&with(&[]), &[Ac, Ac], None), (Je, None));
}

#[test]
fn only_a_tree_over_all_tests_is_sound() {
    let sound = scoring(Style::Strict, &[(Aggregation::Sum, 1.0)]);
    assert_eq!([1, 2, 3].map(|tests| sound.is_tree_over(tests)), [false, true, false]);
    let spoilers: [fn(&mut Scoring); 4] = [
        |scoring| scoring.groups.clear(),
        |scoring| scoring.groups[1].items.push(Item::Group(0)),
        |scoring| scoring.groups[0].items.push(Item::Group(2)),
        |scoring| scoring.groups[1].requires.push(2),
    ];
    for spoil in spoilers {
        let mut spoiled = sound.clone();
        spoil(&mut spoiled);
        assert!(!spoiled.is_tree_over(2));
    }
}
