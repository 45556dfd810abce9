//! Grades the samples of a data set. Each outcome goes into the journal, and only its key stays in memory.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};
use judge_engine::{Backend, Engine, Plan, Session};
use judge_formats::Overrides;
use judge_formats::dataset::{Problems, Sample, Samples, id_text};
use judge_model::{Digest, Error, Explain, Key, Origin, Report, Result, SCHEMA, Verdict, lock};
use serde::Serialize;
use serde_json::Value;

use super::folder::replace;
use super::journal::{Fact, Journal, Outcome};
use super::results::passed;
use crate::settings::Settings;
use judge_queue::Workers;

pub const PROGRESS: &str = "samples";
pub const RESULTS: &str = "results.jsonl";
const KS: [u64; 4] = [1, 5, 10, 100];
const MAX_LISTED_ERRORS: usize = 10;

/// It serializes as `summary.json`.
#[derive(Default, Serialize)]
pub struct Summary {
    schema: u32,
    pub samples: u64,
    pub samples_run: u64,
    pub verdicts: BTreeMap<Verdict, u64>,
    pub problems: usize,
    /// Those with a sample that was judged, which pass@k is the mean over.
    pub problems_judged: usize,
    pub pass_at_k: BTreeMap<u64, f64>,
    pub errors: u64,
    pub first_errors: Vec<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    task_id: &'a Value,
    /// In the file of samples.
    line: Option<u64>,
    passed: bool,
    #[serde(flatten)]
    outcome: &'a Outcome,
}

struct Grading<'a> {
    engine: &'a Engine,
    backend: &'a dyn Backend,
    settings: &'a Settings,
    problems: Mutex<Problems>,
    journal: Mutex<Journal>,
    run: AtomicU64,
}

struct Judged {
    line: u64,
    /// Among the samples of that line.
    place: usize,
    /// As JSON, which takes less room than a `Value`.
    task_id: Box<str>,
    key: Digest,
}

pub async fn grade(
    engine: &Engine,
    problems: &Path,
    overrides: Overrides,
    settings: &Settings,
) -> Result<Summary> {
    let (out, samples) = (&settings.out, &settings.submissions);
    let results = fs::canonicalize(out.join(RESULTS)).ok();
    for input in [problems, samples] {
        input.metadata().at(input)?;
        if results.is_some() && fs::canonicalize(input).ok() == results {
            return Err(Error::at(input, "the results would replace it; choose another --out"));
        }
    }
    fs::create_dir_all(out).at(out)?;
    let journal = Journal::open(out, settings.reuse, settings.min_sandbox(engine))?.into();
    let problems = Problems::open(problems, out, overrides)?.into();
    let samples = Samples::open(samples, out)?;
    let workers = match &settings.server {
        Some(server) => Some(Workers::for_service(server, engine).await?),
        None => None,
    };
    let backend = workers.as_ref().map_or(engine as &dyn Backend, |workers| workers);
    let grading = Grading { engine, backend, settings, problems, journal, run: 0.into() };

    let (mut judged, mut lines_done) = (Vec::new(), 0);
    let placed = samples.by_line().flat_map(|own| own.into_iter().enumerate());
    let started = stream::iter(placed).map(|(place, sample)| grading.settle(place, sample));
    // More than the slots, so that none idles while a program is stored.
    let mut finished = started.buffer_unordered(backend.width() * 4);
    while let Some(one) = finished.try_next().await? {
        lines_done += u64::from(one.place == 0);
        engine.progress(PROGRESS, lines_done, samples.lines() as u64);
        judged.push(one);
    }
    drop(finished);
    judged.sort_unstable_by_key(|one| (one.line, one.place));
    grading.write(&judged)
}

impl Grading<'_> {
    async fn settle(&self, place: usize, sample: Sample) -> Result<Judged> {
        let Sample { line, task_id, code } = sample;
        let key = match code.and_then(|code| Ok((lock(&self.problems).get(&task_id)?, code))) {
            Ok((problem, code)) => {
                let mut session = Session::new(self.engine, problem.task.clone());
                let submission = code.submission(&problem);
                let factor =
                    session.language_of(&submission).map(|it| self.settings.time_factor(&it));
                let factor = factor.unwrap_or(1.0);
                if factor != 1.0 {
                    session = session.with_time_limit(problem.task.limits.time.mul_f64(factor));
                }
                let mut key = Key::new("sample");
                key.add(problem.digest).add(submission.digest());
                let key = key.add_value((factor, self.settings.fail_fast)).finish();
                let toolchain = self.settings.toolchain(&session, &submission).await;
                if !lock(&self.journal).has(key, toolchain.as_deref()) {
                    let plan = Plan { all: !self.settings.fail_fast, ..Plan::default() };
                    let report = self.backend.judge(&session, submission, plan).report().await;
                    self.run.fetch_add(1, Ordering::Relaxed);
                    self.store(key, toolchain, report)?;
                }
                key
            }
            Err(error) => {
                let key = Key::new("bad sample").add(error.to_string()).finish();
                self.store(key, None, Err(error))?;
                key
            }
        };
        Ok(Judged { line, place, task_id: task_id.to_string().into(), key })
    }

    fn store(&self, key: Digest, toolchain: Option<String>, report: Result<Report>) -> Result<()> {
        let mut origin = Origin { toolchain: toolchain.unwrap_or_default(), ..Origin::default() };
        if let Ok(report) = &report {
            origin.sandbox.clone_from(&report.sandbox);
            origin.layers.clone_from(&report.sandbox_layers);
        }
        lock(&self.journal).put(key, &origin, Fact::Sample(outcome(report)))
    }

    fn write(&self, judged: &[Judged]) -> Result<Summary> {
        let (out, problems, mut journal) =
            (&self.settings.out, lock(&self.problems), lock(&self.journal));
        journal.sync()?;
        let mut summary =
            Summary { schema: SCHEMA, problems: problems.count(), ..Summary::default() };
        (summary.samples, summary.samples_run) =
            (judged.len() as u64, self.run.load(Ordering::Relaxed));
        let mut tallies = HashMap::<String, (u64, u64)>::new();
        replace(&out.join(RESULTS), |file| {
            let mut write = |task_id: &Value, line: Option<u64>, outcome: Outcome| {
                let passed = outcome.verdict == Verdict::Ac;
                serde_json::to_writer(
                    &mut *file,
                    &Row { task_id, line, passed, outcome: &outcome },
                )?;
                *summary.verdicts.entry(outcome.verdict).or_default() += u64::from(line.is_some());
                if outcome.verdict != Verdict::Je {
                    let (samples, right) = tallies.entry(id_text(task_id)).or_default();
                    (*samples, *right) = (*samples + 1, *right + u64::from(passed));
                } else {
                    summary.errors += 1;
                    let listed = &mut summary.first_errors;
                    if listed.len() < MAX_LISTED_ERRORS && !listed.contains(&outcome.message) {
                        listed.push(outcome.message);
                    }
                }
                writeln!(file)
            };
            for Judged { line, task_id, key, .. } in judged {
                let record = journal.get(*key).map_err(std::io::Error::other)?;
                let Some(Fact::Sample(outcome)) = record.map(|record| record.fact) else {
                    return Err(std::io::Error::other("a result is missing from the journal"));
                };
                write(&serde_json::from_str(task_id)?, Some(*line), outcome)?;
            }
            let mut errors = problems.errors.iter();
            errors.try_for_each(|error| write(&Value::Null, None, outcome(Err(error.clone()))))
        })?;
        summary.verdicts.retain(|_, count| *count > 0);
        summary.problems_judged = tallies.len();
        // In a fixed order, so that the sum is the same to the last digit.
        let mut tallies = Vec::from_iter(tallies.into_values());
        tallies.sort_unstable();
        for k in KS.into_iter().filter(|&k| tallies.first().is_some_and(|fewest| fewest.0 >= k)) {
            let sum: f64 = tallies.iter().map(|&(samples, right)| pass_at(k, samples, right)).sum();
            summary.pass_at_k.insert(k, sum / tallies.len() as f64);
        }
        replace(&out.join("summary.json"), |file| {
            serde_json::to_writer(&mut *file, &summary)?;
            writeln!(file)
        })?;
        Ok(summary)
    }
}

fn outcome(report: Result<Report>) -> Outcome {
    let report = report.unwrap_or_else(|error| {
        let mut report = Report::new("", "", Verdict::Je);
        report.message = error.to_string();
        report
    });
    let tests = || report.tests.iter();
    Outcome {
        verdict: report.verdict,
        tests_passed: passed(&report),
        tests_total: report.tests_total,
        cpu_ms: tests().map(|test| test.cpu_ms).fold(0.0, f64::max),
        memory_kib: tests().map(|test| test.memory_kib).max().unwrap_or(0),
        unsure: report.verdict == Verdict::Je || tests().any(|test| test.unsure),
        message: report.message,
    }
}

/// The chance that `k` of the samples, drawn without putting back, hold a right one.
fn pass_at(k: u64, samples: u64, right: u64) -> f64 {
    let misses = (0..k)
        .map(|drawn| (samples - right).saturating_sub(drawn) as f64 / (samples - drawn) as f64);
    1.0 - misses.product::<f64>()
}

#[cfg(test)]
mod tests {
    #[test]
    fn pass_at_k_is_the_share_of_all_draws_that_hold_a_right_sample() {
        for (k, right) in (1..=6).flat_map(|k| (0..=6).map(move |right| (k, right))) {
            let draws = Vec::from_iter((0_u32..64).filter(|draw| draw.count_ones() == k));
            let hits = draws.iter().filter(|draw| *draw & ((1 << right) - 1) != 0).count();
            let expected = hits as f64 / draws.len() as f64;
            assert!((super::pass_at(k.into(), 6, right) - expected).abs() < 1e-12, "{k} {right}");
        }
    }
}
