//! Writes Clone operations while following the line's length, so that each is legal.

use crate::Choices;
use crate::text::{counted_line, push_line};
use crate::values::{MAX_VALUE, Values};

pub(super) const MAX_START_LENGTH: u64 = 100_000;
pub(super) const MAX_OPERATIONS: u64 = 100_000;

/// Which ranges queries ask about.
#[derive(Clone, Copy)]
pub(super) enum Ranges {
    Uniform,
    /// Nearly the whole line, yet seldom the same range twice.
    Wide,
    /// At most four values.
    Narrow,
    /// Ends at the last value, where appends and removals act.
    Suffix,
    Whole,
    Mixed,
}

impl Ranges {
    pub(super) const PLAIN: [Ranges; 5] =
        [Ranges::Uniform, Ranges::Wide, Ranges::Narrow, Ranges::Suffix, Ranges::Whole];

    fn draw(self, choices: &mut Choices, length: u64) -> (u64, u64) {
        let anywhere = choices.range(1..=length);
        match self {
            Ranges::Uniform => {
                let other = choices.range(1..=length);
                (anywhere.min(other), anywhere.max(other))
            }
            Ranges::Wide => {
                (1 + choices.range(0..=length / 20), length - choices.range(0..=length / 20))
            }
            Ranges::Narrow => (anywhere, length.min(anywhere + choices.range(0..=3))),
            Ranges::Suffix => {
                (anywhere.max(length.saturating_sub(choices.pick(&[2, 30, length]))), length)
            }
            Ranges::Whole => (1, length),
            Ranges::Mixed => choices.pick(&Self::PLAIN).draw(choices, length),
        }
    }
}

/// Which K queries ask for.
#[derive(Clone, Copy)]
pub(super) enum Ranks {
    Uniform,
    /// The largest or the smallest value.
    Ends,
    /// Far from both ends, so that a heap from either is slow.
    Middle,
    Mixed,
}

impl Ranks {
    fn draw(self, choices: &mut Choices, width: u64) -> u64 {
        match self {
            Ranks::Uniform => choices.range(1..=width),
            Ranks::Ends => choices.pick(&[1, width]),
            Ranks::Middle => choices.range(width.div_ceil(3)..=(2 * width).div_ceil(3)),
            Ranks::Mixed => {
                choices.pick(&[Ranks::Uniform, Ranks::Uniform, Ranks::Ends]).draw(choices, width)
            }
        }
    }
}

/// How random operations behave.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// How likely a query, a removal and an append are.
    pub(super) weights: [u64; 3],
    pub(super) values: Values,
    pub(super) ranges: Ranges,
    pub(super) ranks: Ranks,
}

pub(super) struct Script {
    start: String,
    text: String,
    operations: u64,
    length: u64,
}

impl Script {
    pub(super) fn new(start: &[u64]) -> Self {
        Script {
            start: counted_line(start),
            text: String::new(),
            operations: 0,
            length: start.len() as u64,
        }
    }

    pub(super) fn operations(&self) -> u64 {
        self.operations
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn append(&mut self, value: u64) {
        self.write(&[1, value]);
        self.length += 1;
    }

    pub(super) fn remove(&mut self) {
        self.write(&[2]);
        self.length -= 1;
    }

    pub(super) fn query(&mut self, left: u64, right: u64, rank: u64) {
        self.write(&[3, left, right, rank]);
    }

    pub(super) fn random_query(&mut self, choices: &mut Choices, ranges: Ranges, ranks: Ranks) {
        let suggested = choices.unrecorded(|choices| ranges.draw(choices, self.length));
        let left = choices.guided(1..=self.length, |_| suggested.0);
        let right = choices.guided(left..=self.length, |_| suggested.1);
        let width = right - left + 1;
        let rank = choices.guided(1..=width, |choices| ranks.draw(choices, width));
        self.query(left, right, rank);
    }

    /// Adds a random operation. Each takes four choices, so that changing its kind does
    /// not shift the choices of those that follow.
    pub(super) fn random_operation(&mut self, choices: &mut Choices, style: Style) {
        let least_kind = if self.length == 0 { 2 } else { 0 };
        let unused_choices = match choices
            .guided(least_kind..=2, |choices| choices.weighted(&style.weights) as u64)
        {
            0 => {
                self.random_query(choices, style.ranges, style.ranks);
                0
            }
            1 => {
                self.remove();
                3
            }
            _ => {
                self.append(choices.guided(1..=MAX_VALUE, |choices| style.values.draw(choices, 1)));
                2
            }
        };
        for _ in 0..unused_choices {
            choices.guided(0..=0, |_| 0);
        }
    }

    pub(super) fn finish(self) -> String {
        format!("{}{}\n{}", self.start, self.operations, self.text)
    }

    fn write(&mut self, line: &[u64]) {
        push_line(&mut self.text, line);
        self.operations += 1;
    }
}
