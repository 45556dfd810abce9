//! Looks for an input that a surviving mutant fails, which proves a hole in the pack.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::Options;
use super::killing::Subject;
use super::mutant::Mutant;
use super::outcome::{Fate, Hole};
use crate::engine::{Dialogue, Event, Judging, Program};
use crate::error::Result;
use crate::problem::Test;
use crate::report::TestResult;
use crate::stress::{self, Bench, Case, Failure, ROUND};
use crate::verdict::Verdict;

const SHRINK_TIME: Duration = Duration::from_secs(2);
/// No more inputs are made once those in memory are this large.
const MAX_POOL_BYTES: u64 = 512 << 20;
const LARGEST: usize = 6;
/// A mutant that reads stray memory may fail by chance; a proof must repeat.
const CONFIRMATIONS: usize = 3;

pub(super) struct Prober<'a> {
    bench: &'a Bench<'a>,
    options: &'a Options,
    /// With the margin by which a timeout must miss the limit to count as one.
    judging: Judging<'a>,
    /// Made once, for all survivors.
    pool: Option<Vec<Case>>,
    holes: Vec<Hole>,
}

impl<'a> Prober<'a> {
    pub fn new(bench: &'a Bench<'a>, options: &'a Options) -> Self {
        let problem = bench.judging.problem;
        let mut judging = Judging::new(bench.judging.engine, problem);
        judging.limits.time =
            judging.limits.time.mul_f64(problem.timing.time_limit_to_tle.clamp(1.0, 4.0));
        Self { bench, options, judging, pool: None, holes: Vec::new() }
    }

    pub fn into_holes(self) -> Vec<Hole> {
        self.holes
    }

    pub async fn probe(&mut self, subject: &Subject<'_>, mutant: &Mutant<'_>) -> Result<Fate> {
        if self.pool.is_none() {
            self.pool = Some(self.make_pool().await?);
        }
        let program = self
            .bench
            .judging
            .build(&mutant.source())
            .await
            .map_err(|error| error.of_helper(&subject.source.name))?;
        for (index, hole) in self.holes.iter().enumerate() {
            if let Some(result) = self.proves(subject, &program, &hole.test).await {
                return Ok(hole_at(index, result));
            }
        }
        let found = match self.search(subject, &program).await {
            Ok(found) => found,
            Err(0) => return Ok(Fate::Survived),
            Err(inputs) => return Ok(Fate::PossiblyEquivalent { inputs }),
        };
        let origin = self.bench.origin(&found.case);
        let (test, result) = self.smallest(subject, &program, found).await?;
        self.holes.push(Hole { test, origin });
        Ok(hole_at(self.holes.len() - 1, result))
    }

    async fn make_pool(&self) -> Result<Vec<Case>> {
        let (engine, runs) = (self.judging.engine, self.options.stress_runs);
        // However few the runs, they span a whole round and so end at full size.
        let stage = |run: u64| {
            if runs < ROUND {
                (run * (ROUND - 1)).checked_div(runs - 1).unwrap_or(ROUND - 1)
            } else {
                run % ROUND
            }
        };
        let mut made = stream::iter(0..runs)
            .map(|run| self.bench.fresh_case(run, stage(run)))
            .buffered(2 * engine.jobs());
        let (mut pool, mut seen, mut bytes, mut done) = (Vec::new(), HashSet::new(), 0, 0);
        while let Some(case) = made.try_next().await?.filter(|_| bytes < MAX_POOL_BYTES) {
            done += 1;
            engine.emit(Event::Progress {
                label: "making inputs for the survivors",
                done,
                total: runs,
            });
            let Some(case) = case else { continue };
            if seen.insert(engine.digest(&case.test.input)?) {
                let size = case.test.input.size()?;
                bytes += size + case.test.answer.size()?;
                pool.push((size, case));
            }
        }
        pool.sort_by_key(|(size, _)| *size);
        Ok(pool.into_iter().map(|(_, case)| case).collect())
    }

    /// The first input that proves a hole, or else how many the mutant passed.
    async fn search(&self, subject: &Subject<'_>, mutant: &Program) -> Result<Failure, usize> {
        let started = Instant::now();
        let pool = self.pool.as_deref().unwrap_or_default();
        // Array sizes and narrow types fail only on the largest, so those run even when the time is up.
        let (smaller, largest) = pool.split_at(pool.len().saturating_sub(LARGEST));
        let in_time = smaller
            .iter()
            .take_while(|_| started.elapsed() < self.options.stress_time)
            .chain(largest);
        let tried = stream::iter(in_time)
            .map(|case| async move { (case, self.proves(subject, mutant, &case.test).await) });
        let (mut running, mut passed) = (tried.buffered(self.judging.engine.jobs()), 0);
        while let Some((case, result)) = running.next().await {
            match result {
                Some(result) => {
                    return Ok(Failure { case: case.clone(), result });
                }
                None => passed += 1,
            }
        }
        Err(passed)
    }

    /// The mutant's failure, if it repeats and the solution as it was has none.
    async fn proves(
        &self,
        subject: &Subject<'_>,
        mutant: &Program,
        test: &Test,
    ) -> Option<TestResult> {
        let mut failure = None;
        for _ in 0..CONFIRMATIONS {
            let result = self.judging.test(mutant, test, Dialogue::Never).await;
            if result.unsure {
                return None;
            }
            match failure.insert(result).verdict {
                Verdict::Ac | Verdict::Je => return None,
                // The margin does for a timeout what repeating does for the rest.
                Verdict::Tle => break,
                _ => {}
            }
        }
        let original = self.bench.judging.test(&subject.program, test, Dialogue::Never).await;
        if original.verdict != Verdict::Ac {
            let warning = format!(
                "{} itself gets {} on a generated input; `judge stress` can show it",
                subject.source.name, original.verdict
            );
            self.judging.engine.emit(Event::Warning(&warning));
            return None;
        }
        failure
    }

    async fn smallest(
        &self,
        subject: &Subject<'_>,
        mutant: &Program,
        found: Failure,
    ) -> Result<(Test, TestResult)> {
        // Without a validator, only what a generator made is surely legal.
        let shrunk = stress::shrink(
            self.bench,
            mutant,
            found.clone(),
            SHRINK_TIME,
            self.bench.is_validated(),
        )
        .await?;
        let test = shrunk.failure.case.test;
        Ok(match self.proves(subject, mutant, &test).await {
            Some(result) => (test, result),
            None => (found.case.test, found.result),
        })
    }
}

fn hole_at(hole: usize, result: TestResult) -> Fate {
    Fate::Hole { hole, verdict: result.verdict, message: result.message }
}
