//! Sealed tests: the tests run in one sandbox, and call the submission in another.
//!
//! `judge_sealed/` is the Python of both sides. One dialogue gives many results, and one that ends
//! early is followed by another. Once a test has started, whatever goes wrong is the submission's
//! failure, so that no submission can make itself a judge error.

mod conversation;
mod log;
mod order;
mod programs;
mod stopwatch;
mod tester;

use conversation::{Ending, NO_TIME_LIMIT};
use judge_model::{Data, Digest, Error, Explain, Key, Result, Task, TestResult, Verdict, text};
use judge_sandbox::Entry;
use log::Log;
use order::Order;
pub(crate) use programs::{PACKAGE, build, key_of, language_of, preload_usual_modules};
use tokio::sync::Mutex;

use crate::engine::Engine;
use crate::retry::Tries;
use crate::run::{Invocation, Program, RunLimits};
use crate::schedule::{self, Plan};

const ANSWER_FILE: &str = "answer";
const ORDER_FILE: &str = "order";
const REFERENCE_TIME: std::time::Duration = std::time::Duration::from_secs(300);

pub(crate) async fn judge(
    engine: &Engine,
    task: &Task,
    setup: &str,
    has_reference: bool,
    submission: &Program,
    plan: &Plan,
    show: impl FnMut(usize, &TestResult),
) -> Vec<(usize, TestResult)> {
    let problem = match digest_of(engine, task, setup) {
        Ok(problem) => problem,
        Err(error) => {
            let failed = |index: usize| {
                let name = &task.tests[index].name;
                let result = TestResult::unrun(name, Verdict::Je, error.to_string());
                Box::pin(std::future::ready(result))
            };
            return schedule::in_order(task, plan, 1, failed, show).await;
        }
    };
    let suite = Suite {
        engine,
        task,
        setup,
        has_reference,
        submission,
        tester: programs::tester_for(submission, problem),
        goes_on: plan.all,
        results: Mutex::new(vec![None; task.tests.len()]),
    };
    schedule::in_order(task, plan, 1, |index| Box::pin(suite.result(index)), show).await
}

/// Covers all of the problem that its tester may run as code.
fn digest_of(engine: &Engine, task: &Task, setup: &str) -> Result<Digest> {
    let mut key = Key::new("sealed problem");
    key.add(setup);
    for test in task.tests.iter() {
        key.add(engine.store().digest(&test.input)?);
    }
    Ok(key.finish())
}

/// The results of one submission. Each dialogue starts from all the tests without a result.
struct Suite<'a> {
    engine: &'a Engine,
    task: &'a Task,
    setup: &'a str,
    has_reference: bool,
    submission: &'a Program,
    tester: Program,
    /// Whether the tests after a failure will be asked for too.
    goes_on: bool,
    results: Mutex<Vec<Option<TestResult>>>,
}

impl Suite<'_> {
    async fn result(&self, index: usize) -> TestResult {
        let mut results = self.results.lock().await;
        loop {
            if let Some(result) = &results[index] {
                let mut result = result.clone();
                result.name.clone_from(&self.task.tests[index].name);
                return result;
            }
            if let Err(error) = self.settle_some(&mut results).await {
                let message = text::one_line(error.to_string(), 600);
                settle_all(&mut results, &TestResult::unrun("", Verdict::Je, message));
            }
        }
    }

    /// Gives at least one more test its result.
    async fn settle_some(&self, known: &mut [Option<TestResult>]) -> Result<()> {
        let mut order = Order::new(self.setup);
        let answers = self.answers().await?;
        for (index, (test, answer)) in self.task.tests.iter().zip(answers).enumerate() {
            if known[index].is_none() {
                order.add(index, test, answer, !self.goes_on);
            }
        }
        let Ending { results, is_loaded, problems_fault, .. } = self.converse(&order).await?;
        if results.iter().any(|(_, result)| result.verdict != Verdict::Ac) {
            self.submission.check_cache()?;
        }
        for (index, mut result) in results {
            result.message.extend(self.submission.missing_layer_after(result.verdict));
            // The tests that a reference answers each include those before them.
            let spoils_all = !is_loaded || self.has_reference;
            if result.verdict != Verdict::Ac && spoils_all {
                settle_all(known, &result);
            }
            known[index] = Some(result);
        }
        problems_fault.map_or(Ok(()), |cause| Err(Error::judge(cause)))
    }

    async fn converse(&self, order: &Order) -> Result<Ending> {
        let (runner, limits) = (&self.engine.runner, &self.task.limits);
        let own = RunLimits::new(NO_TIME_LIMIT, limits.memory_mib, limits.output_mib);
        let mut tries = Tries::new(self.submission, own);
        let _slot = runner.slot().await;
        loop {
            let programs = [self.submission, &self.tester];
            let ending =
                conversation::hold(self.engine, programs, tries.limits, limits, order).await?;
            let fault = ending.fault.clone();
            let verdict = ending.results.last().map_or(Verdict::Je, |(_, last)| last.verdict);
            if let Some(ending) = tries.settle(ending, verdict, fault) {
                return Ok(ending);
            }
        }
    }

    /// The tests' own answers, or the records of the reference, which are made once and kept.
    async fn answers(&self) -> Result<Vec<Data>> {
        let tests = &self.task.tests;
        if !self.has_reference {
            return Ok(tests.iter().map(|test| test.answer.clone()).collect());
        }
        let store = self.engine.store();
        let key = Key::new("reference's answers").add(self.tester.digest).finish();
        let make = |folder: std::path::PathBuf| async move {
            let records = self.run_reference().await?;
            std::fs::write(folder.join(ANSWER_FILE), records).cannot("write to the cache")
        };
        let stored = store.get_or_make("answers", key, make).await?;
        let records = order::parts_of(&Data::File(stored.path().join(ANSWER_FILE)).head(u64::MAX)?);
        let is_whole = records.len() == tests.len();
        is_whole
            .then_some(records)
            .ok_or_else(|| Error::judge("the reference's record is cut short"))
    }

    async fn run_reference(&self) -> Result<Vec<u8>> {
        let mut order = Order::new(self.setup);
        for (index, test) in self.task.tests.iter().enumerate() {
            order.add(index, test, Data::empty(), false);
        }
        let limits = RunLimits::new(REFERENCE_TIME, self.task.limits.validation_memory_mib, 1024);
        let mut job = Invocation::new(limits);
        job.entries.push((ORDER_FILE.to_owned(), Entry::File(order.file().await?)));
        job.args = vec!["record".to_owned(), ORDER_FILE.to_owned()];
        let _slot = self.engine.runner.slot().await;
        let run = self.engine.runner.run(&self.tester, job).await?;
        if let Some(fault) = run.fault() {
            return Err(Error::judge(format!("the problem's reference {}", fault.message)));
        }
        let mut log = Log::new(run.lease.stderr.clone());
        log.read()?;
        match log.broken.or(log.crashed) {
            Some(cause) => Err(Error::judge(cause)),
            None => run.stdout.head(u64::MAX),
        }
    }
}

fn settle_all(results: &mut [Option<TestResult>], result: &TestResult) {
    for open in results {
        open.get_or_insert_with(|| result.clone());
    }
}
