//! Runs the package's solutions, and keeps only what the other checks need of their results.

use std::collections::HashMap;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::findings::MOST_OF_A_KIND;
use super::memo::Memo;
use super::rules::{self, Breach};
use super::{Audit, Cell, strength};
use crate::digest::Digest;
use crate::engine::{BuildError, Plan, Program};
use crate::error::Result;
use crate::problem::Reference;
use crate::report::{Report, TestResult};
use crate::verdict::Verdict;

/// Solutions run side by side while they hold no more than this many whole results.
const RESULTS_IN_MEMORY: usize = 20_000;

/// A solution that was judged.
pub(super) struct Trial<'a> {
    pub reference: &'a Reference,
    /// `None` if it does not compile.
    pub program: Option<Digest>,
    /// Unless whole reports were asked for, its tests are only the first failures of each kind.
    pub report: Report,
    /// By test; `None` was not run.
    pub cells: Vec<Option<Cell>>,
    pub breaches: Vec<Breach>,
    /// Its longest run, if it must be too slow and is not so by the margin.
    pub barely_slow: Option<(usize, f64)>,
}

#[derive(Default)]
pub(super) struct Trials<'a> {
    pub judged: Vec<Trial<'a>>,
    /// The solutions that cannot be built here, and why.
    pub skipped: Vec<(&'a Reference, String)>,
}

impl Trial<'_> {
    pub fn name(&self) -> &str {
        &self.reference.source.name
    }

    pub fn verdict_on(&self, test: usize) -> Option<Verdict> {
        Some(self.cells.get(test).copied()??.verdict)
    }

    /// The tests that were run, with their results.
    pub fn runs(&self) -> impl Iterator<Item = (usize, Cell)> {
        let cells = self.cells.iter().enumerate();
        cells.filter_map(|(test, cell)| Some((test, (*cell)?)))
    }

    pub fn has_judge_error(&self) -> bool {
        self.report.verdict == Verdict::Je
            || self.runs().any(|(_, cell)| cell.verdict == Verdict::Je)
    }

    pub fn is_as_expected(&self) -> bool {
        let rules = &self.reference.rules;
        if self.report.verdict == Verdict::Ce {
            return rules.is_empty()
                || rules.iter().any(|rule| rule.overall.contains(&Verdict::Ce));
        }
        self.breaches.is_empty() && !self.has_judge_error()
    }

    pub fn evidence(&self, test: &str) -> Option<&TestResult> {
        self.report.tests.iter().find(|result| result.name == test)
    }
}

pub(super) async fn run_all<'a>(
    audit: &Audit<'a>,
    solutions: &[&'a Reference],
) -> Result<Trials<'a>> {
    let memo = Memo::open(audit, "slow runs");
    let at_once = (RESULTS_IN_MEMORY / audit.problem.tests.len().max(1)).clamp(1, audit.width());
    let mut outcomes: Vec<_> = stream::iter(solutions.iter().enumerate())
        .map(async |(place, solution)| Result::<_>::Ok((place, run(audit, &memo, solution).await?)))
        .buffer_unordered(at_once)
        .try_collect()
        .await?;
    outcomes.sort_by_key(|(place, _)| *place);
    let mut trials = Trials::default();
    for (place, outcome) in outcomes {
        match outcome {
            Ok(trial) => trials.judged.push(trial),
            Err(why) => trials.skipped.push((solutions[place], why)),
        }
    }
    Ok(trials)
}

/// The inner error says why the solution is skipped.
async fn run<'a>(
    audit: &Audit<'a>,
    memo: &Memo<'_>,
    reference: &'a Reference,
) -> Result<Result<Trial<'a>, String>> {
    let source = &reference.source;
    let built = audit.judging.build(source).await;
    if built.is_err() {
        audit.advance(audit.problem.tests.len());
    }
    Ok(match built {
        Ok(program) => {
            let mut trial = judge(audit, reference, &program).await;
            trial.barely_slow = strength::barely_slow(audit, memo, &trial, &program).await?;
            Ok(trial)
        }
        Err(BuildError::Compile(words)) => Ok(Trial {
            reference,
            program: None,
            report: audit.judging.unrun_report(&source.name, Verdict::Ce, words),
            cells: vec![None; audit.problem.tests.len()],
            breaches: Vec::new(),
            barely_slow: None,
        }),
        Err(BuildError::Unavailable(why)) => Err(why),
        Err(BuildError::Failed(error)) => return Err(error),
    })
}

async fn judge<'a>(audit: &Audit<'a>, reference: &'a Reference, program: &Program) -> Trial<'a> {
    let total = audit.problem.tests.len();
    let results = run_tests(audit, reference, program).await;
    audit.advance(total.saturating_sub(results.len()));
    let mut cells = vec![None; total];
    let mut indices = Vec::with_capacity(results.len());
    for (test, result) in &results {
        cells[*test] = Some(Cell::of(result));
        indices.push(*test);
    }
    let name = &reference.source.name;
    let mut report = audit.judging.report(name, &program.language, results, total).await;
    let breaches = reference.rules.iter();
    let breaches = breaches.flat_map(|rule| rules::breaches(rule, &report, &indices)).collect();
    if !audit.whole_reports {
        keep_first_failures(&mut report.tests);
    }
    Trial { reference, program: Some(program.digest), report, cells, breaches, barely_slow: None }
}

/// Runs what the grade needs, and then what the rules and the warnings need besides.
async fn run_tests(
    audit: &Audit<'_>,
    reference: &Reference,
    program: &Program,
) -> Vec<(usize, TestResult)> {
    let (rules, total) = (&reference.rules, audit.problem.tests.len());
    let run = async |tests, all| {
        let plan = Plan { tests, all, reuse: true, ..Plan::default() };
        audit.judging.tests(program, &plan, |_| audit.advance(1)).await
    };
    let only_grade = !rules.is_empty() && rules.iter().all(rules::needs_only_grade);
    let mut results = run(None, false).await;
    let (rest, all) = match results.last() {
        // A checker that hangs would cost its whole limit on every test.
        Some((_, result)) if result.verdict == Verdict::Je => return results,
        // Even for the grade alone, on to a second failure: a pack with only one is weak.
        Some((last, _)) if audit.problem.scoring.is_none() => {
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
