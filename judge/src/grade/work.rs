//! What has to be judged, and what of it the journal already holds.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use super::discover::{Program, Submission};
use super::journal::{Fact, Journal, Origin};
use super::{Notice, Observer, Settings};
use crate::digest::{Digest, Key};
use crate::engine::{BuildError, Dialogue, Engine, Judging, Plan};
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::report::TestResult;
use crate::source::Source;
use crate::verdict::Verdict;

/// A problem under one time limit.
pub(super) struct Setup<'a> {
    pub judging: Judging<'a>,
    /// Each test's [`Judging::test_key`].
    pub tests: Vec<Digest>,
}

/// A program to judge. Identical submissions share one.
pub(super) struct Task {
    /// Covers the source and all that the problem adds to its build.
    pub key: Digest,
    pub program: Program,
    pub setup: usize,
    source: Digest,
    /// `None` where the compiler is not this machine's, so that results of any count.
    toolchain: Option<String>,
}

/// What became of a submission: its setup, and its task or why it has none.
pub(super) type Assignment = (usize, Result<usize, (Verdict, String)>);

/// What running a task yields, bit by bit.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Finding {
    Test(usize, TestResult),
    Unrun(Verdict, String),
}

pub(super) struct Work<'a> {
    pub engine: &'a Engine,
    pub setups: Vec<Setup<'a>>,
    pub tasks: Vec<Task>,
    /// One for each submission.
    pub assignments: Vec<Assignment>,
    pub observer: Observer<'a>,
    journal: Mutex<Journal>,
    /// Counts of results: missing at the start, settled since, and really run.
    wanted: u64,
    settled: AtomicU64,
    run: AtomicU64,
}

impl<'a> Work<'a> {
    pub async fn plan(
        engine: &'a Engine,
        problems: &'a [Problem],
        submissions: &[Submission],
        settings: &Settings,
        journal: Journal,
        observer: Observer<'a>,
    ) -> Result<Self> {
        let mut work = Self {
            engine,
            setups: Vec::new(),
            tasks: Vec::new(),
            assignments: Vec::new(),
            observer,
            journal: Mutex::new(journal),
            wanted: 0,
            settled: AtomicU64::new(0),
            run: AtomicU64::new(0),
        };
        let mut known = HashMap::new();
        for submission in submissions {
            let program = submission.program.as_ref();
            let factor = program.map_or(1.0, |program| settings.time_factor(&program.language));
            let setup = work.setup(&problems[submission.problem], factor)?;
            let task = match program {
                Ok(program) => work.task(program, setup, settings).await,
                Err(reason) => Err(reason.clone()),
            };
            let task = task.map(|task| {
                *known.entry(work.job_id(&task)).or_insert_with(|| {
                    work.wanted += work.missing(&task).len() as u64;
                    work.tasks.push(task);
                    work.tasks.len() - 1
                })
            });
            work.assignments.push((setup, task));
        }
        work.advance(0);
        Ok(work)
    }

    fn setup(&mut self, problem: &'a Problem, time_factor: f64) -> Result<usize> {
        let mut judging = Judging::new(self.engine, problem);
        judging.limits.time = judging.limits.time.mul_f64(time_factor);
        let known = self.setups.iter().position(|setup| {
            std::ptr::eq(setup.judging.problem, problem) && setup.judging.limits == judging.limits
        });
        if known.is_none() {
            let tests = problem.tests.iter().map(|test| judging.test_key(test));
            let tests = tests.collect::<Result<_>>()?;
            self.setups.push(Setup { judging, tests });
        }
        Ok(known.unwrap_or(self.setups.len() - 1))
    }

    async fn task(
        &self,
        program: &Program,
        setup: usize,
        settings: &Settings,
    ) -> Result<Task, (Verdict, String)> {
        let source = program.read().map_err(|error| (Verdict::Je, error.to_string()))?;
        let source = source.digest();
        let toolchain = match settings.server {
            Some(_) => None,
            None => toolchain(self.engine, &program.language).await,
        };
        Ok(Task {
            key: build_key(&self.setups[setup].judging, source),
            program: program.clone(),
            setup,
            source,
            toolchain,
        })
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        crate::lock(&self.journal)
    }

    /// Names a task together with all its tests, whichever of them are missing.
    pub fn job_id(&self, task: &Task) -> Digest {
        let mut key = Key::new("job");
        key.add(task.key);
        for test in &self.setups[task.setup].tests {
            key.add(test);
        }
        key.finish()
    }

    pub fn result_key(&self, task: &Task, test: usize) -> Digest {
        let test = self.setups[task.setup].tests[test];
        Key::new("result").add(task.key).add(test).finish()
    }

    /// The tests without a result; of identical tests, the first.
    pub fn unjudged(&self, task: &Task) -> Vec<usize> {
        let journal = self.journal();
        let mut seen = HashSet::new();
        let lacks = |&test: &usize| {
            let key = self.result_key(task, test);
            !journal.has(key, task.toolchain.as_deref()) && seen.insert(key)
        };
        (0..self.setups[task.setup].tests.len()).filter(lacks).collect()
    }

    /// The tests that are still to run: none if the program is known not to build.
    pub fn missing(&self, task: &Task) -> Vec<usize> {
        let is_unrun = self.journal().has(task.key, task.toolchain.as_deref());
        if is_unrun { Vec::new() } else { self.unjudged(task) }
    }

    /// Stores a finding, unless it answers nothing that is open: work that
    /// was done twice counts once.
    pub fn record(&self, task: &Task, origin: &Origin, finding: Finding) -> Result<()> {
        let (key, fact, settles) = match finding {
            Finding::Test(test, _) if test >= self.setups[task.setup].tests.len() => return Ok(()),
            Finding::Test(test, result) => {
                let key = self.result_key(task, test);
                let is_new = !self.journal().has(key, task.toolchain.as_deref());
                self.run.fetch_add(u64::from(is_new), Ordering::Relaxed);
                (key, Fact::Test(result), u64::from(is_new))
            }
            Finding::Unrun(verdict, words) => {
                let open = self.missing(task).len() as u64;
                (task.key, Fact::Unrun { verdict, words }, open)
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
        (self.observer)(Notice::Progress { done: done.min(self.wanted), total: self.wanted });
    }

    pub fn tests_run(&self) -> u64 {
        self.run.load(Ordering::Relaxed)
    }
}

impl Task {
    /// The source that the key was made from.
    pub fn source(&self) -> Result<Source> {
        let source = self.program.read()?;
        if source.digest() != self.source {
            let path = &self.program.main_file().shown;
            return Err(Error::at(path, "changed during the grading; grade again"));
        }
        Ok(source)
    }
}

fn build_key(judging: &Judging<'_>, source: Digest) -> Digest {
    let limits = &judging.limits;
    let mut key = Key::new("submission");
    key.add(source).add_debug((
        &judging.problem.languages,
        limits.code_kib,
        limits.compilation_time,
        limits.compilation_memory_mib,
    ));
    for (language, files) in &judging.problem.includes {
        key.add(language).add(Source::new("", files.clone()).digest());
    }
    key.finish()
}

/// A hash of the language's tools and flags, unless it is not installed.
async fn toolchain(engine: &Engine, id: &str) -> Option<String> {
    let mut key = Key::new("toolchain");
    if let Some(language) = engine.languages().iter().find(|language| language.id == id) {
        let tools = engine.toolchain(language).await.ok()?;
        key.add(tools.identity).add_debug(language);
    }
    Some(key.finish().to_string())
}

/// What this machine makes results in a language with.
pub(super) async fn origin(engine: &Engine, language: &str) -> Origin {
    Origin {
        toolchain: toolchain(engine, language).await.unwrap_or_default(),
        sandbox: engine.sandbox_level().to_owned(),
    }
}

/// Builds a source and runs it on some tests. Local grading and workers both
/// judge through this, which is why their results agree.
pub(super) async fn judge(
    judging: &Judging<'_>,
    source: &Source,
    tests: Vec<usize>,
    mut found: impl FnMut(Finding) + Send,
) {
    let language = source.language.as_deref().unwrap_or_default();
    let program = match judging.build(source).await {
        Ok(program) => program,
        Err(error) => {
            let is_contestants = match error {
                BuildError::Compile(_) => true,
                // With its compiler at hand, only the problem can have refused the language.
                BuildError::Unavailable(_) => toolchain(judging.engine, language).await.is_some(),
                BuildError::Failed(_) => false,
            };
            let verdict = if is_contestants { Verdict::Ce } else { Verdict::Je };
            return found(Finding::Unrun(verdict, error.to_string()));
        }
    };
    let mut indices = tests.clone().into_iter();
    let plan = Plan { tests: Some(tests), all: true, reuse: false, dialogue: Dialogue::OnFailure };
    let pass_on = |result: &TestResult| {
        if let Some(index) = indices.next() {
            found(Finding::Test(index, result.clone()));
        }
    };
    judging.tests(&program, &plan, pass_on).await;
}
