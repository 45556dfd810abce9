//! Randomness that can be recorded, edited and replayed.

use std::ops::{Range, RangeInclusive};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// A generator's only source of randomness.
///
/// Each choice is recorded as the number that it came to. Any list of numbers replays:
/// one that is out of range is clamped, and past the end every choice is the least
/// allowed. Write generators so that a smaller choice gives a simpler input.
pub struct Choices {
    source: Source,
    recording: bool,
    recorded: Vec<u64>,
    layout: Layout,
}

enum Source {
    Random(Box<ChaCha8Rng>),
    Replay(std::vec::IntoIter<u64>),
}

/// What a replay learns about the recorded choices, for the shrinker.
#[derive(Default)]
pub(crate) struct Layout {
    /// The least and greatest value allowed for each choice.
    pub(crate) bounds: Vec<(u64, u64)>,
    /// For each call of [`Choices::repeat`], the choices of each item.
    pub(crate) lists: Vec<Vec<Range<usize>>>,
}

impl Choices {
    /// Random choices that `seed` and `name` fix for good, on every machine.
    pub fn seeded(seed: u64, name: &str) -> Self {
        let key = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(name).finalize();
        Self::new(Source::Random(Box::new(ChaCha8Rng::from_seed(key.into()))))
    }

    /// Makes the given choices again.
    pub fn replay(choices: Vec<u64>) -> Self {
        Self::new(Source::Replay(choices.into_iter()))
    }

    fn new(source: Source) -> Self {
        Choices { source, recording: true, recorded: Vec::new(), layout: Layout::default() }
    }

    /// The choices made so far.
    pub fn recorded(&self) -> &[u64] {
        &self.recorded
    }

    pub(crate) fn into_parts(self) -> (Vec<u64>, Layout) {
        (self.recorded, self.layout)
    }

    /// A uniform number in `bounds`. Panics if they are empty.
    pub fn range(&mut self, bounds: RangeInclusive<u64>) -> u64 {
        let (min, max) = bounds.into_inner();
        assert!(min <= max, "cannot choose from {min}..={max}");
        let value = match &mut self.source {
            // Scaling a word is biased by at most span / 2^64, which no test can notice.
            Source::Random(words) => {
                let span = u128::from(max - min) + 1;
                min + ((u128::from(words.next_u64()) * span) >> 64) as u64
            }
            Source::Replay(_) if !self.recording => min,
            Source::Replay(choices) => {
                self.layout.bounds.push((min, max));
                choices.next().unwrap_or(min).clamp(min, max)
            }
        };
        self.record(value)
    }

    /// One of `options`, of which the first is the simplest. Panics if there are none.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        assert!(!options.is_empty(), "cannot pick from nothing");
        options[self.range(0..=options.len() as u64 - 1) as usize]
    }

    /// True `times` in `out_of`. False is the simpler.
    pub fn chance(&mut self, times: u64, out_of: u64) -> bool {
        self.range(1..=out_of) > out_of.saturating_sub(times)
    }

    /// An index into `weights`, each as likely as its weight. Panics if all are zero.
    pub fn weighted(&mut self, weights: &[u64]) -> usize {
        let ticket = self.range(1..=weights.iter().sum());
        let mut total = 0;
        weights
            .iter()
            .take_while(|&&weight| {
                total += weight;
                total < ticket
            })
            .count()
    }

    /// Shuffles `items`. The simplest order is the given one.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for next in 1..items.len() {
            let other = self.range(next as u64 - 1..=items.len() as u64 - 1);
            items.swap(next - 1, other as usize);
        }
    }

    /// A number in `bounds`, distributed as `suggest` likes but recorded as one choice.
    ///
    /// A replay does not call `suggest`. So a style can shape random inputs freely, while
    /// the shrinker sees and lowers the very number that appears in the text.
    pub fn guided(
        &mut self,
        bounds: RangeInclusive<u64>,
        suggest: impl FnOnce(&mut Self) -> u64,
    ) -> u64 {
        if self.is_replay() {
            return self.range(bounds);
        }
        let value = self.unrecorded(suggest).clamp(*bounds.start(), *bounds.end());
        self.record(value)
    }

    /// Makes choices that are not recorded, and that are all the simplest in a replay.
    ///
    /// Use the result only to suggest: in [`guided`](Self::guided), or as the wanted count
    /// of [`repeat`](Self::repeat). Any other use makes the replay differ.
    pub fn unrecorded<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> T {
        let was_recording = std::mem::replace(&mut self.recording, false);
        let result = draw(self);
        self.recording = was_recording;
        result
    }

    /// Calls `item` a number of times within `allowed`: `wanted` times, unless replaying.
    ///
    /// The count is recorded as a flag before each item, so deleting an item's block of
    /// choices deletes just that item.
    pub fn repeat(
        &mut self,
        allowed: RangeInclusive<u64>,
        wanted: u64,
        mut item: impl FnMut(&mut Self),
    ) {
        let (min, max) = allowed.into_inner();
        let keeps_layout = self.recording && self.is_replay();
        let mut items = Vec::new();
        for done in 0.. {
            let start = self.recorded.len();
            let flag = u64::from(done < min)..=u64::from(done < max.max(min));
            if self.guided(flag, |_| u64::from(done < wanted)) == 0 {
                break;
            }
            item(self);
            if keeps_layout {
                items.push(start..self.recorded.len());
            }
        }
        if keeps_layout {
            self.layout.lists.push(items);
        }
    }

    fn is_replay(&self) -> bool {
        matches!(self.source, Source::Replay(_))
    }

    fn record(&mut self, value: u64) -> u64 {
        if self.recording {
            self.recorded.push(value);
        }
        value
    }
}
