//! Runs the package's solutions, and keeps only what the other checks need of their results.

use std::collections::{BTreeMap, HashMap};

use futures_util::{StreamExt, TryStreamExt, stream};
use judge_engine::{BuildError, Dialogue, Memo, Plan, Program};
use judge_formats::problem::Reference;
use judge_model::{GroupResult, Report, Result, TestResult, Verdict};

use super::findings::{MOST_OF_A_KIND, listed};
use super::summary::Trials;
use super::timing;
use super::trial::Trial;
use super::{Audit, Cell, Finding, Kind, Row, rules};

/// Solutions run side by side while they hold no more than this many whole results.
const RESULTS_IN_MEMORY: usize = 20_000;

pub(super) async fn run_all<'a>(
    audit: &Audit<'a>,
    solutions: &[&'a Reference],
) -> Result<Trials<'a>> {
    let memo = audit.memo("slow runs");
    let at_once =
        (RESULTS_IN_MEMORY / audit.problem.task.tests.len().max(1)).clamp(1, audit.width());
    let mut running = stream::iter(solutions.iter().enumerate())
        .map(async |(place, solution)| Result::<_>::Ok((place, run(audit, &memo, solution).await?)))
        .buffer_unordered(at_once);
    let (mut outcomes, mut told) = (BTreeMap::new(), 0);
    while let Some((place, outcome)) = running.try_next().await? {
        outcomes.insert(place, outcome);
        while let Some(outcome) = outcomes.get(&told) {
            if let Ok(trial) = outcome {
                (audit.options.on_solution)(&Row::brief(trial));
            }
            told += 1;
        }
    }
    let mut trials = Trials::default();
    for (place, outcome) in outcomes {
        match outcome {
            Ok(trial) => trials.judged.push(trial),
            Err(message) => {
                let name = solutions[place].source.name.clone();
                trials.skipped.push(Row { name, message, ..Row::default() });
            }
        }
    }
    Ok(trials)
}

/// The inner error says why the solution is skipped.
async fn run<'a>(
    audit: &Audit<'a>,
    memo: &Memo,
    reference: &'a Reference,
) -> Result<Result<Trial<'a>, String>> {
    let source = &reference.source;
    let built = audit.jury.session.build(source).await;
    if built.is_err() {
        audit.advance(audit.problem.task.tests.len());
    }
    Ok(match built {
        Ok(program) => {
            let mut trial = judge(audit, reference, &program).await;
            trial.slow_run = timing::slow_run(audit, memo, &trial, &program).await?;
            Ok(trial)
        }
        Err(BuildError::Compile(error)) => Ok(Trial {
            reference,
            program: None,
            report: audit.jury.session.compile_error_report(&source.name, error),
            cells: vec![None; audit.problem.task.tests.len()],
            breaches: Vec::new(),
            slow_run: None,
        }),
        Err(BuildError::Unavailable(why)) => Err(why.to_string()),
        Err(BuildError::Failed(error)) => return Err(error),
    })
}

async fn judge<'a>(audit: &Audit<'a>, reference: &'a Reference, program: &Program) -> Trial<'a> {
    let total = audit.problem.task.tests.len();
    let results = run_tests(audit, reference, program).await;
    audit.advance(total.saturating_sub(results.len()));
    let mut cells = vec![None; total];
    let mut indices = Vec::with_capacity(results.len());
    for &(test, TestResult { verdict, cached, cpu_ms, .. }) in &results {
        cells[test] = Some(Cell { verdict, cached, cpu_ms: cpu_ms as f32 });
        indices.push(test);
    }
    let name = &reference.source.name;
    let mut report = audit.jury.session.report(name, &program.language, results, total).await;
    let breaches_of = |report: &Report| {
        Vec::from_iter(
            reference.rules.iter().flat_map(|rule| rules::breaches(rule, report, &indices)),
        )
    };
    let mut breaches = breaches_of(&report);
    let flooded = report.tests.iter().find(|result| result.verdict == Verdict::Ole);
    if let Some(flooded) = flooded.filter(|_| !breaches.is_empty())
        && breaches_of(&with_floods_as_slow(report.clone())).is_empty()
    {
        let predicate = format!(
            "reaches the output limit on {} before the time limit; that counts as its TLE",
            flooded.name
        );
        audit.found(Finding::that(Kind::OutputLimitFirst, name, predicate).on(&flooded.name));
        breaches.clear();
    }
    if !breaches.is_empty()
        && reference.rules.iter().all(|rule| rule.may_mean_some_subtasks)
        && let Some(earned) = whole_subtasks(&report)
    {
        let predicate = format!(
            "earns only {earned} in full; an export drops the `except` of solutions.json, so that may be what its authors meant"
        );
        audit.found(Finding::that(Kind::OnlySomeSubtasks, name, predicate));
        breaches.clear();
    }
    if !audit.options.whole_reports {
        keep_first_failures(&mut report.tests);
    }
    Trial { reference, program: Some(program.digest), report, cells, breaches, slow_run: None }
}

/// The names of the subtasks that are worth something and were earned in full, if there are any.
fn whole_subtasks(report: &Report) -> Option<String> {
    let is_whole = |group: &&GroupResult| {
        group
            .score
            .zip(group.max_score)
            .is_some_and(|(score, most)| most > 0.0 && rules::is_close(score, most))
    };
    let names = Vec::from_iter(report.groups.iter().filter(is_whole).map(|group| &group.name));
    (!names.is_empty()).then(|| listed(names, "and"))
}

/// Other judges measure the output only after the run, so an endless printer gets TLE there.
fn with_floods_as_slow(mut report: Report) -> Report {
    let verdicts = report.tests.iter_mut().map(|result| &mut result.verdict);
    for verdict in verdicts.chain([&mut report.verdict]).filter(|it| **it == Verdict::Ole) {
        *verdict = Verdict::Tle;
    }
    report
}

/// Runs what the grade needs, and then what the rules and the warnings need besides.
async fn run_tests(
    audit: &Audit<'_>,
    reference: &Reference,
    program: &Program,
) -> Vec<(usize, TestResult)> {
    let (rules, total) = (&reference.rules, audit.problem.task.tests.len());
    // One for both plans, or a test that the first ran ahead would pass for cached in the second.
    let stored = audit.jury.session.stored_results(program, Dialogue::Never);
    let run = async |tests, all| {
        let plan = Plan { tests, all, ..Plan::default() };
        audit.jury.session.tests_with(Some(&stored), program, &plan, |_, _| audit.advance(1)).await
    };
    let only_grade = !rules.is_empty() && rules.iter().all(rules::needs_only_grade);
    let mut results = run(None, false).await;
    let (rest, all) = match results.last() {
        // A checker that hangs would cost its whole limit on every test.
        Some((_, result)) if result.verdict == Verdict::Je => return results,
        // Even for the grade alone, on to a second failure: a pack with only one is weak.
        Some((last, _)) if audit.problem.task.scoring.is_none() => {
            (Vec::from_iter(last + 1..total), !only_grade)
        }
        _ => (rules::still_needed(rules, &results, total), true),
    };
    if !rest.is_empty() {
        results.extend(run(Some(rest), all).await);
        results.sort_by_key(|(test, _)| *test);
    }
    results
}

fn keep_first_failures(results: &mut Vec<TestResult>) {
    let mut kept: HashMap<Verdict, usize> = HashMap::new();
    results.retain(|result| {
        let kept = kept.entry(result.verdict).or_default();
        *kept += 1;
        result.verdict != Verdict::Ac && *kept <= MOST_OF_A_KIND
    });
    results.shrink_to_fit();
}
