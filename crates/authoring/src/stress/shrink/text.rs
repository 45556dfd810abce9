//! Shrinks an input as text: runs the passes until none of them helps.

use std::time::Instant;

use super::passes::Resume::{FirstFix, Next, Same};
use super::passes::{self, Edit, Edits, Resume, char_rank};
use crate::stress::shape::{self, Line, Shape, View};

/// Rounds that may go by with the text no shorter: a large number can creep down for ever.
const MAX_STALLS: u32 = 8;

/// Says which inputs still fail.
pub(super) trait Oracle {
    /// The first candidate that fails, with its tag.
    async fn first_failing(
        &mut self,
        candidates: impl Iterator<Item = (usize, String)>,
    ) -> Option<(usize, String)>;
}

pub(super) struct TextShrinker<'a, O> {
    oracle: &'a mut O,
    shape: Shape,
    /// Whether the oracle refuses illegal inputs. If not, edits keep to the samples' invariants.
    validated: bool,
    deadline: Instant,
    best: String,
    lines: Vec<Line>,
}

impl<'a, O: Oracle> TextShrinker<'a, O> {
    /// `samples` are other legal inputs, which show what the numbers mean.
    pub(super) fn new(
        oracle: &'a mut O,
        failing: String,
        samples: &[String],
        validated: bool,
        deadline: Instant,
    ) -> Self {
        let lines = shape::parse(&failing);
        let samples: Vec<_> = samples.iter().map(|sample| shape::parse(sample)).collect();
        let inputs: Vec<_> = samples.iter().chain([&lines]).map(Vec::as_slice).collect();
        Self { oracle, shape: Shape::learn(&inputs), validated, deadline, best: failing, lines }
    }

    pub(super) async fn run(mut self) -> String {
        let (mut shortest, mut stalls) = (usize::MAX, 0);
        while stalls < MAX_STALLS {
            stalls = if self.best.len() < shortest { 0 } else { stalls + 1 };
            shortest = self.best.len();
            let mut helped = self.sweep(passes::rename, Next).await;
            helped |= self.halving(passes::drop_chunks, FirstFix).await;
            helped |= self.halving(passes::contract, Same).await;
            helped |= self.sweep(passes::rename, Next).await;
            helped |= self.halving(passes::flatten, Next).await;
            // Dear passes wait until the cheap ones are stuck.
            if helped {
                continue;
            }
            let blind = self.validated && self.halving(passes::drop_blindly, Same).await;
            if !(blind || self.polish().await) {
                break;
            }
        }
        self.best
    }

    async fn polish(&mut self) -> bool {
        self.sweep(passes::drop_two, Same).await
            || self.sweep(passes::lower_equal, Next).await
                | self.sweep(passes::lower_each, Next).await
                | self.halving(passes::lower_chars, Next).await
            || self.sweep(passes::lower_neighbours, Next).await
            || self.sweep(passes::drop_and_shift, Same).await
            || self.sweep(passes::lower_equal_chars, Next).await
            || self.sweep(passes::merge, Same).await
            || self.sweep(passes::pour, Next).await
    }

    /// Runs a pass on ever smaller chunks.
    async fn halving(
        &mut self,
        pass: for<'v> fn(&'v View<'v>, usize) -> Edits<'v>,
        resume: Resume,
    ) -> bool {
        let mut helped = false;
        let mut chunk = self.best.len().next_power_of_two();
        while chunk > 0 {
            helped |= self.sweep(|view| pass(view, chunk), resume).await;
            chunk = if chunk <= 4 { chunk - 1 } else { chunk / 2 };
        }
        helped
    }

    /// Tries a pass's edits in turn.
    async fn sweep(
        &mut self,
        pass: impl for<'v> Fn(&'v View<'v>) -> Edits<'v>,
        resume: Resume,
    ) -> bool {
        let (mut place, mut helped) = (0, false);
        while Instant::now() < self.deadline {
            let Some(view) = self.shape.view(&self.lines) else {
                // The validator took an edit that the layout forbids, so the layout was wrong.
                self.shape = Shape::learn(&[&self.lines]);
                continue;
            };
            let candidate = |(place, edit): (usize, Edit<'_>)| {
                let lines = edit()?;
                let text = shape::render(&lines);
                let admitted = || {
                    self.shape.view(&lines).is_some_and(|view| self.shape.invariants.admit(&view))
                };
                (is_simpler(text.as_bytes(), self.best.as_bytes())
                    && (self.validated || admitted()))
                .then_some((place, text))
            };
            let edits = pass(&view).enumerate().skip(place);
            let in_time = edits.take_while(|_| Instant::now() < self.deadline);
            let Some((found, text)) =
                self.oracle.first_failing(in_time.filter_map(candidate)).await
            else {
                break;
            };
            place = resume.after(found);
            self.lines = shape::parse(&text);
            (self.best, helped) = (text, true);
        }
        helped
    }
}

/// Shorter, or else earlier in the alphabet. Every step of shrinking descends in this order, so it ends.
pub(super) fn is_simpler(a: &[u8], b: &[u8]) -> bool {
    let ranks = |text| <[u8]>::iter(text).map(|&byte| char_rank(byte.into()));
    a.len().cmp(&b.len()).then_with(|| ranks(a).cmp(ranks(b))).is_lt()
}
