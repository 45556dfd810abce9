//! Judges the candidates of shrinking, and keeps those that fail in the same way.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use futures_util::{Stream, StreamExt, stream};
use judge_engine::{Dialogue, Program, Session};
use judge_model::{Data, Digest, Error, Result, TestResult, Verdict};

use super::text::Oracle;
use crate::stress::bench::{Bench, Failure, LegalTest};

pub(super) struct Trials<'a> {
    pub bench: &'a Bench<'a>,
    pub deadline: Instant,
    solution: &'a Program,
    /// With the time limit for candidates.
    session: Session,
    /// The last failure that the problem's own time limit stands behind.
    pub sure: Step,
    /// Later ones, under a shorter limit.
    guesses: Vec<Step>,
    rejected: HashSet<Digest>,
    pub attempts: u64,
    pub error: Option<Error>,
}

pub(super) struct Step {
    pub failure: Failure,
    /// No generator made it just so.
    pub edited: bool,
}

enum Attempt<T> {
    Fails(T, Box<Failure>),
    Rejected(Option<Digest>),
}

impl<'a> Trials<'a> {
    pub(super) fn new(
        bench: &'a Bench<'a>,
        solution: &'a Program,
        failure: Failure,
        deadline: Instant,
    ) -> Self {
        let sure = Step { failure, edited: false };
        Self {
            bench,
            deadline,
            solution,
            session: bench.jury.session.clone(),
            sure,
            guesses: Vec::new(),
            rejected: HashSet::new(),
            attempts: 0,
            error: None,
        }
    }

    pub(super) fn set_time_limit(&mut self, limit: Duration, deadline: Instant) {
        (self.session, self.deadline) = (self.session.with_time_limit(limit), deadline);
    }

    pub(super) fn best(&self) -> &Step {
        self.guesses.last().unwrap_or(&self.sure)
    }

    pub(super) fn is_late(&self) -> bool {
        Instant::now() >= self.deadline || self.error.is_some()
    }

    /// Keeps the last guess that fails under the real limit, and says whether that was the very last.
    pub(super) async fn confirm(&mut self, deadline: Instant) -> bool {
        let (total, mut guesses) = (self.guesses.len(), std::mem::take(&mut self.guesses));
        while let Some(mut step) = guesses.pop().filter(|_| Instant::now() < deadline) {
            let result = self
                .bench
                .jury
                .session
                .test(self.solution, &step.failure.case.test, Dialogue::Never)
                .await;
            if is_alike(&result, &self.sure.failure.result) {
                step.failure.result = result;
                self.sure = step;
                return guesses.len() + 1 == total;
            }
            guesses.truncate(guesses.len() / 2);
        }
        total == 0
    }

    /// Looks for a shorter failing input from the same generator.
    pub(super) async fn regenerate(&mut self) -> bool {
        let best = &self.best().failure.case;
        let (recipes, bytes) =
            self.bench.inputs.smaller(&best.recipe, best.test.input.size().unwrap_or(0));
        let this = &*self;
        let attempts = stream::iter(recipes).map(|recipe| async move {
            match this.bench.inputs.make(&recipe).await? {
                Ok(test) if test.input.size()? < bytes => {
                    this.attempt((), LegalTest { test, recipe }).await
                }
                _ => Ok(Attempt::Rejected(None)),
            }
        });
        let outcome = this.first(attempts).await;
        self.record(outcome, false).is_some()
    }

    async fn attempt<T>(&self, tag: T, case: LegalTest) -> Result<Attempt<T>> {
        let input = self.session.engine.store().digest(&case.test.input)?;
        if self.rejected.contains(&input) {
            return Ok(Attempt::Rejected(None));
        }
        if let Ok(test) = self.bench.complete(case.test).await? {
            let result = self.session.test(self.solution, &test, Dialogue::Never).await;
            if is_alike(&result, &self.sure.failure.result) && self.bench.vouch(&test).await.is_ok()
            {
                let case = LegalTest { test, ..case };
                return Ok(Attempt::Fails(tag, Box::new(Failure { case, result })));
            }
        }
        Ok(Attempt::Rejected(Some(input)))
    }

    /// The attempts up to the first that fails, in order, however many run at once.
    async fn first<T>(
        &self,
        attempts: impl Stream<Item = impl Future<Output = Result<Attempt<T>>>>,
    ) -> Vec<Result<Attempt<T>>> {
        let mut running = std::pin::pin!(attempts.buffered(self.session.engine.jobs()));
        let mut done = Vec::new();
        while !self.is_late()
            && matches!(done.last(), None | Some(Ok(Attempt::Rejected(_))))
            && let Ok(Some(attempt)) =
                tokio::time::timeout_at(self.deadline.into(), running.next()).await
        {
            done.push(attempt);
        }
        done
    }

    fn record<T>(&mut self, attempts: Vec<Result<Attempt<T>>>, edited: bool) -> Option<T> {
        for attempt in attempts {
            match attempt {
                Err(error) => self.error = Some(error),
                Ok(Attempt::Rejected(input)) => {
                    self.attempts += u64::from(input.is_some());
                    self.rejected.extend(input);
                }
                Ok(Attempt::Fails(tag, failure)) => {
                    self.keep(Step { failure: *failure, edited });
                    return Some(tag);
                }
            }
        }
        None
    }

    fn keep(&mut self, step: Step) {
        self.attempts += 1;
        let label =
            format!("shrinking: {} bytes", step.failure.case.test.input.size().unwrap_or(0));
        self.session.engine.progress(&label, 0, 0);
        if self.session.task.limits.time < self.bench.jury.session.task.limits.time {
            self.guesses.push(step);
        } else {
            self.sure = step;
        }
    }
}

impl Oracle for Trials<'_> {
    async fn first_failing(
        &mut self,
        candidates: impl Iterator<Item = (usize, String)>,
    ) -> Option<(usize, String)> {
        let best = &self.best().failure.case;
        let attempts = stream::iter(candidates).map(|(tag, text)| {
            let test = best.test.with_input(Data::bytes(&text));
            self.attempt((tag, text), LegalTest { test, recipe: best.recipe.clone() })
        });
        let outcome = self.first(attempts).await;
        self.record(outcome, true)
    }
}

/// The same verdict; for a crash, also the same cause, whatever numbers it names.
fn is_alike(a: &TestResult, b: &TestResult) -> bool {
    let cause = |result: &TestResult| result.message.replace(|c: char| c.is_ascii_digit(), "");
    a.verdict == b.verdict && (a.verdict != Verdict::Rte || cause(a) == cause(b))
}
