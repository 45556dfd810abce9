use std::cell::Cell;

use futures_util::FutureExt;
use judge_model::scoring::*;
use judge_model::{Data, Report, Test, Verdict};
use proptest::prelude::*;

use super::*;

/// A group: which earlier one holds it and which it requires, its rule, and its tests' verdicts and durations.
type GroupPlan = (prop::sample::Index, Option<prop::sample::Index>, u8, bool, Vec<(Verdict, u8)>);

fn groups() -> impl Strategy<Value = Vec<GroupPlan>> {
    use Verdict::*;
    let test = (prop::sample::select(&[Ac, Ac, Ac, Ac, Ac, Ac, Ac, Wa, Tle, Rte][..]), 0..6_u8);
    let group = (
        any::<prop::sample::Index>(),
        prop::option::of(any::<prop::sample::Index>()),
        any::<u8>(),
        any::<bool>(),
        prop::collection::vec(test, 1..4),
    );
    prop::collection::vec(group, 1..7)
}

/// A task as the loaders make them, with the verdict and duration of each test.
fn task(style: Option<Style>, groups: &[GroupPlan]) -> (Task, Vec<(Verdict, u8)>) {
    let (mut scoring, mut runs) = (Scoring::new(style.unwrap_or(Style::Strict), None), Vec::new());
    let mut open = vec![0];
    for (depth, required, rule, stops, tests) in groups {
        open.truncate(1 + depth.index(open.len()));
        let flags = GraderFlags {
            verdict: [VerdictMode::WorstError, VerdictMode::FirstError, VerdictMode::AlwaysAccept]
                [usize::from(rule % 3)],
            score: [ScoreMode::Sum, ScoreMode::Average, ScoreMode::Min, ScoreMode::Max]
                [usize::from(rule / 3 % 4)],
            accept_if_any_accepted: rule / 12 % 4 == 0,
            ignore_sample: false,
        };
        let modern = [Aggregation::AllOrNothing, Aggregation::Sum, Aggregation::Min];
        let is_legacy = style == Some(Style::Legacy);
        let aggregation = if is_legacy {
            Aggregation::Default(flags)
        } else {
            modern[usize::from(rule % 3)].clone()
        };
        let most = (aggregation == Aggregation::AllOrNothing).then_some(1000.0);
        let mut group = Group::new(format!("g{}", scoring.groups.len()), aggregation, most);
        group.stops_at_failure |= is_legacy && *stops;
        let closed =
            Vec::from_iter((0..scoring.groups.len()).filter(|id| !open.contains(id) && !is_legacy));
        group
            .requires
            .extend(required.filter(|_| !closed.is_empty()).map(|which| which.get(&closed)));
        let id = scoring.add_group(open[open.len() - 1], group);
        open.push(id);
        // As in an olympiad's subtasks, some earlier tests count here too.
        let shared = (0..runs.len()).filter(|test| {
            style == Some(Style::Points) && *stops && (usize::from(*rule) + test) % 3 == 0
        });
        shared.for_each(|test| scoring.add_test(id, test, Some(1.0)));
        for test in tests {
            scoring.add_test(id, runs.len(), Some(f64::from(test.1) + 1.0));
            runs.push(*test);
        }
    }
    let mut task = Task::new("t", vec![Test::new("", Data::empty(), Data::empty()); runs.len()]);
    task.scoring = style.map(|_| scoring);
    (task, runs)
}

/// The report, and the most tests that ran at once.
fn judge(task: &Task, runs: &[(Verdict, u8)], all: bool, jobs: usize) -> (Report, usize) {
    let (running, most) = (&Cell::new(0), &Cell::new(0));
    let run = |index: usize| async move {
        running.set(running.get() + 1);
        most.set(most.get().max(running.get()));
        for _ in 0..runs[index].1 {
            tokio::task::yield_now().await;
        }
        running.set(running.get() - 1);
        TestResult::unrun(&index.to_string(), runs[index].0, String::new())
    };
    let (plan, mut shown) = (Plan { all, ..Plan::default() }, Vec::new());
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let results = runtime.block_on(in_order(task, &plan, jobs, run, |index, _| shown.push(index)));
    assert!(shown.is_sorted() && shown.iter().eq(results.iter().map(|(index, _)| index)));
    let mut report = Report::new("", "", Verdict::Je);
    grade(&mut report, task.scoring.as_ref(), results, |_, _| async { unreachable!() })
        .now_or_never()
        .unwrap();
    (report, most.get())
}

#[test]
fn a_failure_ends_the_run_but_never_overtakes_a_slower_test() {
    let runs = [(Verdict::Ac, 9), (Verdict::Tle, 5), (Verdict::Wa, 0), (Verdict::Ac, 0)];
    let task = Task::new("t", vec![Test::new("", Data::empty(), Data::empty()); 4]);
    let (report, most) = judge(&task, &runs, false, 3);
    assert_eq!((report.verdict, report.tests.len(), most), (Verdict::Tle, 2, 3));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn neither_stopping_early_nor_more_jobs_change_a_verdict_or_a_score(
        style in prop::sample::select(&[None, Some(Style::Legacy), Some(Style::Strict), Some(Style::Points)][..]),
        groups in groups(),
        jobs in 2..6_usize,
    ) {
        let (task, runs) = task(style, &groups);
        task.check().unwrap();
        let [(whole, _), (alone, _), (parallel, most)] =
            [(true, 1), (false, 1), (false, jobs)].map(|(all, jobs)| judge(&task, &runs, all, jobs));
        prop_assert_eq!(whole.tests.len(), runs.len());
        prop_assert_eq!(whole.score.is_some(), style.is_some());
        prop_assert_eq!((whole.verdict, whole.score, &whole.groups), (alone.verdict, alone.score, &alone.groups));
        prop_assert_eq!(serde_json::to_value(alone).unwrap(), serde_json::to_value(parallel).unwrap());
        prop_assert!(most <= jobs);
    }
}
