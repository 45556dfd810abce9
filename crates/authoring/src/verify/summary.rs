//! What verifying a problem found. These types are the JSON that `verify` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use judge_model::{GroupResult, Report, SCHEMA, Verdict, lock};
use serde::{Serialize, Serializer};

use super::trial::{Cell, Trial};
use super::{Audit, Finding, Kind, Subtask, TimeBounds};

#[derive(Serialize)]
pub struct Verification {
    pub schema: u32,
    pub problem: String,
    pub status: Soundness,
    pub sandbox: &'static str,
    pub time_limit_ms: f64,
    pub time_limit_derived: bool,
    pub time_bounds: TimeBounds,
    pub memory_limit_mib: u64,
    pub checked: Checked,
    pub not_checked: BTreeSet<String>,
    pub faults: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// How many findings of each kind are left out of the two lists.
    pub omitted: BTreeMap<Kind, usize>,
    /// How many warnings the package silences.
    pub silenced: usize,
    pub tests: Arc<[String]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subtasks: Vec<Subtask>,
    pub solutions: Vec<Row>,
}

#[derive(Default)]
pub(super) struct Trials<'a> {
    pub judged: Vec<Trial<'a>>,
    /// The solutions that cannot be built here.
    pub skipped: Vec<Row>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Soundness {
    Sound,
    /// No fault was found, since nothing could be checked.
    Unchecked,
    Unsound,
    /// The package could not be read, or the judge failed.
    Error,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Checked {
    pub inputs: usize,
    pub validator_cases: usize,
    pub answers: usize,
    pub solutions: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub testing_tool_runs: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// One solution.
#[derive(Default, Serialize)]
pub struct Row {
    pub name: String,
    pub status: RowStatus,
    pub verdict: Option<Verdict>,
    /// Why it was skipped, or why the verdict is not AC.
    pub message: String,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    pub slowest_ms: Option<f64>,
    /// Whether every result is from an earlier run.
    pub cached: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    pub tests: Cells,
    /// Only where whole reports were asked for.
    #[serde(skip)]
    pub report: Option<Report>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowStatus {
    Expected,
    Unexpected,
    /// The package says nothing of how it should do.
    NoExpectation,
    #[default]
    Skipped,
}

/// By test; `None` was not run.
#[derive(Default)]
pub struct Cells {
    names: Arc<[String]>,
    pub cells: Vec<Option<Cell>>,
}

impl Serialize for Cells {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Named<'a> {
            name: &'a str,
            verdict: Verdict,
            cpu_ms: f32,
            cached: bool,
        }
        serializer.collect_seq(self.names.iter().zip(&self.cells).filter_map(|(name, cell)| {
            let Cell { verdict, cached, cpu_ms } = (*cell)?;
            Some(Named { name, verdict, cpu_ms, cached })
        }))
    }
}

impl Verification {
    pub(super) fn new(audit: &Audit<'_>, checked: Checked, trials: Trials<'_>) -> Self {
        let problem = audit.problem;
        let findings = std::mem::take(&mut *lock(&audit.findings));
        let all = findings.by_kind.into_values().flatten();
        let (faults, warnings): (Vec<_>, _) = all.partition(|finding| finding.kind.is_fault());
        let tests: Arc<[String]> =
            problem.task.tests.iter().map(|test| test.name.clone()).collect();
        let time_bounds = TimeBounds::of(audit, &trials.judged);
        let judged = trials
            .judged
            .into_iter()
            .map(|trial| Row::judged(trial, &tests, audit.options.whole_reports));
        let mut solutions = Vec::from_iter(judged.chain(trials.skipped));
        solutions.sort_by(|a, b| a.name.cmp(&b.name));
        let status = if !faults.is_empty() {
            Soundness::Unsound
        } else if checked == Checked::default() {
            Soundness::Unchecked
        } else {
            Soundness::Sound
        };
        Self {
            schema: SCHEMA,
            problem: problem.task.name.clone(),
            status,
            sandbox: audit.engine.sandbox_level(),
            time_limit_ms: problem.task.limits.time.as_secs_f64() * 1000.0,
            time_limit_derived: problem.timing.derived,
            time_bounds,
            memory_limit_mib: problem.task.limits.memory_mib,
            checked,
            not_checked: findings.unchecked,
            faults,
            warnings,
            omitted: findings.omitted,
            silenced: findings.silenced,
            tests,
            subtasks: audit.subtasks.clone(),
            solutions,
        }
    }
}

impl Row {
    /// A row with only the solution's name and how it did.
    pub(super) fn brief(trial: &Trial<'_>) -> Self {
        let status = if !trial.is_as_expected() {
            RowStatus::Unexpected
        } else if trial.reference.rules.is_empty() {
            RowStatus::NoExpectation
        } else {
            RowStatus::Expected
        };
        Self {
            name: trial.name().to_owned(),
            status,
            verdict: Some(trial.report.verdict),
            ..Self::default()
        }
    }

    fn judged(trial: Trial<'_>, names: &Arc<[String]>, keep_report: bool) -> Self {
        let status = Self::brief(&trial).status;
        let slowest = trial.runs().map(|(_, cell)| cell.cpu_ms).reduce(f32::max);
        let report = &trial.report;
        Self {
            name: trial.name().to_owned(),
            status,
            verdict: Some(report.verdict),
            message: report.message.clone(),
            score: report.score,
            max_score: report.max_score,
            slowest_ms: slowest.map(|ms| (f64::from(ms) * 1000.0).round() / 1000.0),
            cached: slowest.is_some() && trial.runs().all(|(_, cell)| cell.cached),
            groups: report.groups.clone(),
            tests: Cells { names: names.clone(), cells: trial.cells },
            report: keep_report.then_some(trial.report),
        }
    }
}
