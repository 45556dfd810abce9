//! Looks for an input that a surviving mutant fails, which proves a hole in the pack.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use judge_engine::{Dialogue, Program, Session};
use judge_model::{Result, Test, TestResult, Verdict};

use super::Options;
use super::killing::Subject;
use super::mutant::Mutant;
use super::outcome::{Hole, MutantStatus};
use crate::stress::{self, Bench, Failure, LegalTest, ROUND};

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
    session: Session,
    /// Made once, for all survivors.
    pool: Option<Vec<LegalTest>>,
    pub holes: Vec<Hole>,
}

impl<'a> Prober<'a> {
    pub(super) fn new(bench: &'a Bench<'a>, options: &'a Options) -> Self {
        let problem = bench.jury.problem;
        let margin = problem.timing.time_limit_to_tle.clamp(1.0, 4.0);
        let session = bench.jury.session.with_time_limit(problem.task.limits.time.mul_f64(margin));
        Self { bench, options, session, pool: None, holes: Vec::new() }
    }

    pub(super) async fn probe(
        &mut self,
        subject: &Subject<'_>,
        mutant: &Mutant<'_>,
    ) -> Result<MutantStatus> {
        if self.pool.is_none() {
            self.pool = Some(self.make_pool().await?);
        }
        let built = self.bench.jury.session.build(&mutant.source()).await;
        let program = built.map_err(|error| error.of_helper(&subject.source.name))?;
        for (index, hole) in self.holes.iter().enumerate() {
            if let Some(result) = self.proves(subject, &program, &hole.test).await {
                return Ok(hole_at(index, result));
            }
        }
        let found = match self.search(subject, &program).await {
            Ok(found) => found,
            Err(0) => return Ok(MutantStatus::Survived),
            Err(inputs) => return Ok(MutantStatus::PossiblyEquivalent { inputs }),
        };
        let origin = self.bench.inputs.describe(&found.case.recipe);
        // Without a validator, only what a generator made is surely legal.
        let edit_text = self.bench.is_validated;
        let shrunk = stress::shrink(self.bench, &program, found.clone(), SHRINK_TIME, edit_text);
        let test = shrunk.await?.failure.case.test;
        let (test, result) = match self.proves(subject, &program, &test).await {
            Some(result) => (test, result),
            None => (found.case.test, found.result),
        };
        self.holes.push(Hole { test, origin });
        Ok(hole_at(self.holes.len() - 1, result))
    }

    async fn make_pool(&self) -> Result<Vec<LegalTest>> {
        let (engine, runs) = (&self.session.engine, self.options.stress_runs);
        // However few the runs, they span a whole round and so end at full size.
        let stage = |run: u64| match runs {
            ..ROUND => (run * (ROUND - 1)).checked_div(runs - 1).unwrap_or(ROUND - 1),
            _ => run % ROUND,
        };
        let mut made = stream::iter(0..runs)
            .map(|run| self.bench.fresh_case(run, stage(run)))
            .buffered(2 * engine.jobs());
        let (mut pool, mut seen, mut bytes, mut done) = (Vec::new(), HashSet::new(), 0, 0);
        while let Some(case) = made.try_next().await?.filter(|_| bytes < MAX_POOL_BYTES) {
            done += 1;
            engine.progress("making inputs for the survivors", done, runs);
            let Some(case) = case else { continue };
            if seen.insert(engine.store().digest(&case.test.input)?) {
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
        let (mut running, mut passed) = (tried.buffered(self.session.engine.jobs()), 0);
        while let Some((case, result)) = running.next().await {
            match result {
                Some(result) => return Ok(Failure { case: case.clone(), result }),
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
            let result = self.session.test(mutant, test, Dialogue::Never).await;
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
        let original = self.bench.jury.session.test(&subject.program, test, Dialogue::Never).await;
        if original.verdict != Verdict::Ac {
            let warning = format!(
                "{} itself gets {} on a generated input; `judge stress` can show it",
                subject.source.name, original.verdict
            );
            self.session.engine.warn(&warning);
            return None;
        }
        failure
    }
}

fn hole_at(hole: usize, result: TestResult) -> MutantStatus {
    MutantStatus::Hole { hole, verdict: result.verdict, message: result.message }
}
