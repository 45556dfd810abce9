//! Runs many tests at once, with the same results as running them one by one.

use std::collections::{BTreeMap, VecDeque};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use judge_model::scoring::Gate;
use judge_model::{Task, TestResult};
use serde::{Deserialize, Serialize};

/// Which tests to run, and how.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// Indices into the task's tests, in order; `None` is all of them.
    pub tests: Option<Vec<usize>>,
    /// Go on after the verdict and the score are settled.
    pub all: bool,
    /// Take results from the cache, and store new ones there.
    pub reuse: bool,
    pub dialogue: Dialogue,
    /// Keep up to a mebibyte of each test's output, and its stderr, whatever its verdict.
    #[serde(default)]
    pub keeps_output: bool,
}

/// How much of an interactive test's dialogue to record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialogue {
    #[default]
    Never,
    /// The last exchanges of a failing test, from a second run.
    OnFailure,
    Whole,
}

/// How far the jobs may run ahead of a slow test whose verdict could make their work needless.
const MAX_LEAD: usize = 256;

/// Judges up to `jobs` tests at once. Results come in test order with their indices, to `show` as well.
pub(crate) async fn in_order<F: Future<Output = TestResult>>(
    task: &Task,
    plan: &Plan,
    jobs: usize,
    judge: impl Fn(usize) -> F,
    mut show: impl FnMut(usize, &TestResult),
) -> Vec<(usize, TestResult)> {
    let mut waiting =
        plan.tests.clone().unwrap_or_else(|| (0..task.tests.len()).collect()).into_iter();
    let mut gate = Gate::new(task.scoring.as_ref(), task.tests.len());
    let (mut started, mut finished) = (VecDeque::new(), BTreeMap::new());
    let (mut running, mut results) = (FuturesUnordered::new(), Vec::new());
    loop {
        while let Some(&index) = started.front() {
            let result = finished.remove(&index);
            if plan.all || gate.wants(index) {
                let Some(result) = result else { break };
                gate.record(index, &result);
                show(index, &result);
                results.push((index, result));
            }
            started.pop_front();
        }
        let is_wanted = |index: &usize| plan.all || gate.wants(*index);
        while running.len() < jobs
            && started.len() < MAX_LEAD
            && let Some(index) = waiting.find(is_wanted)
        {
            started.push_back(index);
            let test = judge(index);
            running.push(async move { (index, test.await) });
        }
        if started.is_empty() && !waiting.as_slice().iter().any(is_wanted) {
            return results;
        }
        finished.extend(running.next().await);
    }
}

#[cfg(test)]
mod tests;
