//! What has to be judged, and what of it the journal already holds.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use judge_engine::{Engine, MinSandbox, Session};
use judge_languages::CompileError;
use judge_model::{
    Digest, Error, ErrorKind, Key, Kind, Origin, Result, Submission, Task, TestResult, Verdict,
};

use super::discover::{HandIn, Program};
use super::journal::{Fact, Journal};
use crate::settings::Settings;

/// The label of the progress in tests.
pub const PROGRESS: &str = "tests";

/// A problem under one time limit.
pub(crate) struct Setup {
    problem: usize,
    pub session: Session,
    /// Each test's [`Session::test_key`].
    pub tests: Vec<Digest>,
}

/// A program to judge. Identical submissions share one.
pub(crate) struct Job {
    /// Covers the source and all that the problem adds to its build.
    pub key: Digest,
    program: Program,
    pub language: String,
    pub setup: usize,
    source: Digest,
    /// See [`Settings::toolchain`].
    pub toolchain: Option<String>,
}

/// What became of a submission: its setup, and its job or why it has none.
pub(crate) type Assignment = (usize, Result<usize, (Verdict, String)>);

/// What running a job yields, bit by bit.
pub(crate) enum Finding {
    Test(usize, TestResult),
    Unrun(Verdict, String),
    CompileError(CompileError),
}

pub(crate) struct Work {
    pub engine: Engine,
    pub setups: Vec<Setup>,
    pub jobs: Vec<Job>,
    /// One for each submission.
    pub assignments: Vec<Assignment>,
    journal: Mutex<Journal>,
    min_sandbox: MinSandbox,
    /// Counts of results: missing at the start, settled since, and really run.
    wanted: u64,
    settled: AtomicU64,
    run: AtomicU64,
}

impl Work {
    pub(crate) async fn plan(
        engine: &Engine,
        tasks: Vec<Task>,
        submissions: &[HandIn],
        settings: &Settings,
        journal: Journal,
    ) -> Result<Self> {
        let mut work = Self {
            engine: engine.clone(),
            setups: Vec::new(),
            jobs: Vec::new(),
            assignments: Vec::new(),
            journal: Mutex::new(journal),
            min_sandbox: settings.min_sandbox(engine),
            wanted: 0,
            settled: AtomicU64::new(0),
            run: AtomicU64::new(0),
        };
        let mut known = HashMap::new();
        let sessions = Vec::from_iter(tasks.into_iter().map(|task| Session::new(engine, task)));
        for HandIn { problem, program, .. } in submissions {
            let read = program.clone().and_then(|program| {
                let source = program.read().map_err(|error| (Verdict::Je, error.to_string()))?;
                let language = sessions[*problem].language_of(&source).map_err(unrun)?;
                Ok((program, source, language))
            });
            let factor = read.as_ref().map_or(1.0, |(.., language)| settings.time_factor(language));
            let setup = work.setup(*problem, &sessions[*problem], factor)?;
            let job = match read {
                Ok((program, source, language)) => {
                    let session = &work.setups[setup].session;
                    let toolchain = settings.toolchain(session, &source).await;
                    let (task, source) = (&session.task, source.digest());
                    let mut key = Key::new("submission");
                    key.add(source).add_value((&task.build, task.limits, task.text));
                    // It is built with the tests, and the key of each covers all their files.
                    if matches!(task.kind, Kind::Unit(_)) {
                        key.add_value(work.setups[setup].tests.first());
                    }
                    let key = key.finish();
                    Ok(Job { key, program, language, setup, source, toolchain })
                }
                Err(reason) => Err(reason),
            };
            let job = job.map(|job| {
                *known.entry(work.job_id(&job)).or_insert_with(|| {
                    work.wanted += work.missing(&job).len() as u64;
                    work.jobs.push(job);
                    work.jobs.len() - 1
                })
            });
            work.assignments.push((setup, job));
        }
        work.advance(0);
        Ok(work)
    }

    fn setup(&mut self, problem: usize, session: &Session, time_factor: f64) -> Result<usize> {
        let time = session.task.limits.time.mul_f64(time_factor);
        let is_it =
            |setup: &Setup| (setup.problem, setup.session.task.limits.time) == (problem, time);
        if let Some(known) = self.setups.iter().position(is_it) {
            return Ok(known);
        }
        let session = session.with_time_limit(time);
        let tests =
            session.task.tests.iter().map(|test| session.test_key(test)).collect::<Result<_>>()?;
        self.setups.push(Setup { problem, session, tests });
        Ok(self.setups.len() - 1)
    }

    pub(crate) fn journal(&self) -> MutexGuard<'_, Journal> {
        judge_model::lock(&self.journal)
    }

    /// Names a job together with all its tests, whichever of them are missing.
    fn job_id(&self, job: &Job) -> Digest {
        let mut key = Key::new("job");
        key.add(job.key);
        for test in &self.setups[job.setup].tests {
            key.add(test);
        }
        key.finish()
    }

    pub(crate) fn result_key(&self, job: &Job, test: usize) -> Digest {
        let test = self.setups[job.setup].tests[test];
        Key::new("result").add(job.key).add(test).finish()
    }

    /// The tests without a result; of identical tests, the first.
    pub(crate) fn unjudged(&self, job: &Job) -> Vec<usize> {
        let journal = self.journal();
        let mut seen = HashSet::new();
        let lacks = |&test: &usize| {
            let key = self.result_key(job, test);
            !journal.has(key, job.toolchain.as_deref()) && seen.insert(key)
        };
        (0..self.setups[job.setup].tests.len()).filter(lacks).collect()
    }

    /// The tests that are still to run: none if the program is known not to build.
    pub(crate) fn missing(&self, job: &Job) -> Vec<usize> {
        let is_unrun = self.journal().has(job.key, job.toolchain.as_deref());
        if is_unrun { Vec::new() } else { self.unjudged(job) }
    }

    /// Stores a finding, unless it answers nothing that is open: work that
    /// was done twice counts once.
    pub(crate) fn record(&self, job: &Job, origin: &Origin, finding: Finding) -> Result<()> {
        let is_admitted = self.min_sandbox.admits(&origin.sandbox, &origin.layers);
        let finding = match finding {
            Finding::Test(..) if !is_admitted => {
                let cause = format!(
                    "a worker judged it at the sandbox level `{}`, which is too weak for this \
                     grading; give the worker a stronger sandbox, and grade again",
                    origin.sandbox
                );
                Finding::Unrun(Verdict::Je, cause)
            }
            finding => finding,
        };
        let (key, fact, settles) = match finding {
            Finding::Test(test, _) if test >= self.setups[job.setup].tests.len() => return Ok(()),
            Finding::Test(test, result) => {
                let key = self.result_key(job, test);
                let is_new = !self.journal().has(key, job.toolchain.as_deref());
                self.run.fetch_add(u64::from(is_new), Ordering::Relaxed);
                (key, Fact::Test(result), u64::from(is_new))
            }
            Finding::Unrun(verdict, words) => {
                let open = self.missing(job).len() as u64;
                (job.key, Fact::Unrun { verdict, words, message: None }, open)
            }
            Finding::CompileError(CompileError { message, output }) => {
                let open = self.missing(job).len() as u64;
                let message = Some(message);
                (job.key, Fact::Unrun { verdict: Verdict::Ce, words: output, message }, open)
            }
        };
        if settles > 0 {
            self.journal().put(key, origin, fact)?;
            self.advance(settles);
        }
        Ok(())
    }

    fn advance(&self, settled: u64) {
        let done = self.settled.fetch_add(settled, Ordering::Relaxed) + settled;
        self.engine.progress(PROGRESS, done.min(self.wanted), self.wanted);
    }

    pub(crate) fn tests_run(&self) -> u64 {
        self.run.load(Ordering::Relaxed)
    }
}

impl Job {
    /// The source that the key was made from.
    pub(crate) fn source(&self) -> Result<Submission> {
        let source = self.program.read()?;
        if source.digest() != self.source {
            let path = &self.program.main_file().shown;
            return Err(Error::at(path, "changed during the grading; grade again"));
        }
        Ok(source)
    }
}

/// What could be nobody's program is a CE. Anything else is not the student's fault.
pub(crate) fn unrun(error: Error) -> (Verdict, String) {
    let is_students = error.kind() == ErrorKind::BadSubmission;
    (if is_students { Verdict::Ce } else { Verdict::Je }, error.to_string())
}
