//! Runs many tests at once, with the same results as running them one by one.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::Path;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::build::identity;
use super::{Dialogue, Judging, Program};
use crate::digest::{Digest, Key};
use crate::report::TestResult;
use crate::scoring::Gate;

/// Which tests to run, and how.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    /// Indices into the problem's tests, in order; `None` is all of them.
    pub tests: Option<Vec<usize>>,
    /// Go on after the grade is settled.
    pub all: bool,
    /// Take results from the cache, and store new ones there.
    pub reuse: bool,
    pub dialogue: Dialogue,
}

/// How far the jobs may run ahead of a slow test whose verdict could make their work needless.
const MAX_LEAD: usize = 256;

impl Judging<'_> {
    /// Runs tests in parallel. Results come in test order with their indices, to `on_result` as well.
    pub(crate) async fn tests(
        &self,
        program: &Program,
        plan: &Plan,
        mut on_result: impl FnMut(&TestResult) + Send,
    ) -> Vec<(usize, TestResult)> {
        let tests = &self.problem.tests;
        let mut waiting =
            plan.tests.clone().unwrap_or_else(|| (0..tests.len()).collect()).into_iter();
        let mut memory = plan.reuse.then(|| Memory::open(self, program, plan));
        let mut gate = Gate::new(self.problem);
        let mut started = VecDeque::new();
        let mut finished = BTreeMap::new();
        let mut running = FuturesUnordered::new();
        let mut results = Vec::new();
        loop {
            while let Some(&index) = started.front() {
                let result = finished.remove(&index);
                if plan.all || gate.wants(index) {
                    let Some(result) = result else { break };
                    gate.record(index, &result);
                    on_result(&result);
                    results.push((index, result));
                }
                started.pop_front();
            }
            let has_room = running.len() < self.engine.jobs() && started.len() < MAX_LEAD;
            if let Some(index) =
                has_room.then(|| waiting.find(|&index| plan.all || gate.wants(index))).flatten()
            {
                started.push_back(index);
                let test = &tests[index];
                let key = memory.as_ref().and_then(|_| self.test_key(test).ok());
                match memory
                    .as_mut()
                    .zip(key)
                    .and_then(|(memory, key)| memory.recall(key, &test.name))
                {
                    Some(result) => drop(finished.insert(index, result)),
                    None => running.push(async move {
                        (index, key, self.test(program, test, plan.dialogue).await)
                    }),
                }
                continue;
            }
            if started.is_empty()
                && !waiting.as_slice().iter().any(|&index| plan.all || gate.wants(index))
            {
                break;
            }
            let Some((index, key, result)) = running.next().await else {
                break;
            };
            if let Some((memory, key)) = memory.as_mut().zip(key) {
                memory.learn(key, &result);
            }
            finished.insert(index, result);
        }
        if let Some(memory) = memory {
            memory.save(self);
        }
        results
    }
}

/// One program's cached results on one problem.
struct Memory {
    key: Digest,
    stored: HashMap<Digest, TestResult>,
    fresh: HashMap<Digest, TestResult>,
}

impl Memory {
    fn open(judging: &Judging<'_>, program: &Program, plan: &Plan) -> Self {
        let engine = judging.engine;
        let mut key = Key::new("results");
        key.add(program.digest).add(&judging.problem.name).add(engine.sandbox_level());
        // Another build of the judge may judge otherwise.
        let key = key
            .add_debug((identity(Path::new("/proc/self/exe")), plan.dialogue, judging.limits.time))
            .finish();
        let stored: Vec<(Digest, TestResult)> =
            engine.cache.read("results", key).unwrap_or_default();
        Self { key, stored: stored.into_iter().collect(), fresh: HashMap::new() }
    }

    /// Equal tests share a result, within a run too.
    fn recall(&mut self, test: Digest, name: &str) -> Option<TestResult> {
        let known = self
            .fresh
            .get(&test)
            .cloned()
            .or_else(|| Some(TestResult { cached: true, ..self.stored.get(&test)?.clone() }));
        Some(TestResult { name: name.to_owned(), ..known? })
    }

    fn learn(&mut self, test: Digest, result: &TestResult) {
        if !result.unsure {
            self.fresh.insert(test, result.clone());
        }
    }

    fn save(mut self, judging: &Judging<'_>) {
        if self.fresh.is_empty() {
            return;
        }
        if self.stored.len() > 2 * judging.problem.tests.len() {
            let current: std::collections::HashSet<_> = judging
                .problem
                .tests
                .iter()
                .filter_map(|test| judging.test_key(test).ok())
                .collect();
            self.stored.retain(|test, _| current.contains(test));
        }
        judging.engine.cache.write(
            "results",
            self.key,
            &self.stored.iter().chain(&self.fresh).collect::<Vec<_>>(),
        );
    }
}
