//! Grades the samples of a data set. Each outcome goes into the journal, and only its key stays in memory.

mod outcome;
mod results;
mod summary;

use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};
use judge_datasets::{Code, Entry, Problems, Sample, SampleError, Samples};
use judge_engine::{Backend, Engine, Plan, Session};
use judge_formats::Overrides;
use judge_model::{Digest, Error, Explain, Key, Origin, Remedy, Result, Verdict, lock};
use judge_queue::Workers;
pub use summary::Summary;

use crate::journal::{Fact, Journal};
pub use crate::sample::SampleResult;
use crate::settings::Settings;

pub const PROGRESS: &str = "samples";
pub const RESULTS: &str = "results.jsonl";

pub struct Options {
    /// Which pass@k to give; if empty, the usual ones.
    pub ks: Vec<u64>,
    /// Whether the samples are whole replies, with the code in them.
    pub extracts: bool,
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
    /// Among all the samples.
    place: usize,
    /// The place of its problem, if that was found.
    problem: Option<usize>,
    key: Digest,
}

pub async fn grade(
    engine: &Engine,
    problems: &Path,
    overrides: Overrides,
    settings: &Settings,
    options: &Options,
) -> Result<Summary> {
    let (out, samples) = (&settings.out, &settings.submissions);
    let results = fs::canonicalize(out.join(RESULTS)).ok();
    for input in [problems, samples] {
        input.metadata().at(input)?;
        if results.is_some() && fs::canonicalize(input).ok() == results {
            let error = Error::at(input, "the results would replace it");
            return Err(error.with_remedy(Remedy::ChooseAnotherResultsFolder));
        }
    }
    fs::create_dir_all(out).at(out)?;
    let journal = Journal::open(out, settings.reuse, settings.min_sandbox(engine))?.into();
    let problems = Problems::open(problems, out, overrides)?;
    let samples = Samples::open(samples, out, problems.rows(), options.extracts)?;
    for place in samples.ids().flatten().filter_map(|id| problems.find(&id).ok()) {
        problems.check_layout(place)?;
    }
    let workers = match &settings.server {
        Some(server) => Some(Workers::for_service(server, engine).await?),
        None => None,
    };
    let backend = workers.as_ref().map_or(engine as &dyn Backend, |workers| workers);
    let problems = problems.into();
    let grading = Grading { engine, backend, settings, problems, journal, run: 0.into() };

    let mut judged = Vec::new();
    let rows =
        samples.by_row().zip(1..).flat_map(|(own, row)| own.into_iter().map(move |it| (row, it)));
    let started = stream::iter(rows.enumerate()).map(|(place, (row, sample))| {
        engine.progress(PROGRESS, row, samples.rows() as u64);
        grading.settle(place, sample)
    });
    // More than the slots, so that none idles while a program is stored.
    let mut finished = started.buffer_unordered(backend.width() * 4);
    while let Some(one) = finished.try_next().await? {
        judged.push(one);
    }
    drop(finished);
    judged.sort_unstable_by_key(|one| one.place);

    let (problems, mut journal) = (lock(&grading.problems), lock(&grading.journal));
    journal.sync()?;
    let tally = results::write(out, &problems, &samples, &judged, &journal)?;
    let summary = tally.into_summary(&problems, grading.run.load(Ordering::Relaxed), &options.ks);
    summary.write(out)?;
    Ok(summary)
}

impl Grading<'_> {
    async fn settle(&self, place: usize, Sample { id, code, .. }: Sample) -> Result<Judged> {
        let found = id.map(|id| lock(&self.problems).find(&id));
        let problem = found.clone().and_then(Result::ok);
        let entry = found.map(|place| lock(&self.problems).get(place?));
        let key = match (code, entry) {
            (Err(SampleError::Unclear(error)), _) | (_, Some(Err(error))) => {
                self.store_unrun(SampleResult::unrun(Verdict::Je, error.to_string(), None))?
            }
            (Err(SampleError::Unreadable(cause)), Some(Ok(entry))) => {
                self.store_unrun(SampleResult::unrun(Verdict::Ce, cause, Some(&entry)))?
            }
            (Ok(code), Some(Ok(entry))) => self.judge(&entry, &code).await?,
            (_, None) => return Err(Error::judge("a sample without an id was read")),
        };
        Ok(Judged { place, problem, key })
    }

    async fn judge(&self, entry: &Entry, code: &Code) -> Result<Digest> {
        let mut session = Session::new(self.engine, entry.task.clone());
        let submission = entry.submission(code);
        let factor = session.language_of(&submission).map(|it| self.settings.time_factor(&it));
        let factor = factor.unwrap_or(1.0);
        if factor != 1.0 {
            session = session.with_time_limit(entry.task.limits.time.mul_f64(factor));
        }
        let mut key = Key::new("sample");
        key.add(entry.digest).add(submission.digest());
        let key = key.add_value((factor, self.settings.fail_fast)).finish();
        let toolchain = self.settings.toolchain(&session, &submission).await;
        if lock(&self.journal).has(key, toolchain.as_deref()) {
            return Ok(key);
        }
        let plan = Plan { all: !self.settings.fail_fast, ..Plan::default() };
        let report = self.backend.judge(&session, submission, plan).report().await;
        self.run.fetch_add(1, Ordering::Relaxed);
        let mut origin = Origin { toolchain: toolchain.unwrap_or_default(), ..Origin::default() };
        if let Ok(report) = &report {
            origin.sandbox.clone_from(&report.sandbox);
            origin.layers.clone_from(&report.sandbox_layers);
        }
        let outcome = SampleResult::of(report, entry);
        lock(&self.journal).put(key, &origin, Fact::Sample(outcome.into()))?;
        Ok(key)
    }

    fn store_unrun(&self, outcome: SampleResult) -> Result<Digest> {
        let key = Key::new("unrun sample").add_value(&outcome).finish();
        lock(&self.journal).put(key, &Origin::default(), Fact::Sample(outcome.into()))?;
        Ok(key)
    }
}
