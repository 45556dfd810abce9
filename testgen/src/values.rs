//! Distributions of the values up to 10^9 that all three problems hold.

use crate::Choices;

pub(crate) const MAX_VALUE: u64 = 1_000_000_000;

/// How values are spread between a problem's least value and [`MAX_VALUE`].
#[derive(Clone, Copy)]
pub(crate) enum Values {
    /// The least few, so that most are duplicates.
    Lowest(u64),
    /// The greatest few, which a `float` cannot tell apart.
    Highest(u64),
    Uniform,
    /// The two least and the two greatest.
    Extremes,
    /// Powers of two and their neighbours, where value domains get cut.
    NearPowersOfTwo,
    /// Every bit length is equally likely.
    AnyMagnitude,
    /// Each value comes from one of the others.
    Mixed,
}

impl Values {
    const PLAIN: [Values; 7] = [
        Values::Lowest(3),
        Values::Lowest(20),
        Values::Highest(5),
        Values::Uniform,
        Values::Extremes,
        Values::NearPowersOfTwo,
        Values::AnyMagnitude,
    ];

    pub(crate) fn any(choices: &mut Choices) -> Self {
        let plain = choices.pick(&Self::PLAIN);
        choices.pick(&[plain, plain, plain, Values::Uniform, Values::Mixed])
    }

    pub(crate) fn draw(self, choices: &mut Choices, least: u64) -> u64 {
        match self {
            Values::Lowest(count) => least + choices.range(0..=count - 1),
            Values::Highest(count) => MAX_VALUE - choices.range(0..=count - 1),
            Values::Uniform => choices.range(least..=MAX_VALUE),
            Values::Extremes => choices.pick(&[least, least + 1, MAX_VALUE - 1, MAX_VALUE]),
            Values::NearPowersOfTwo => (1 << choices.range(1..=29)) + choices.range(0..=2) - 1,
            Values::AnyMagnitude => {
                let shift = choices.range(0..=29);
                choices.range(least..=MAX_VALUE >> shift)
            }
            Values::Mixed => choices.pick(&Self::PLAIN).draw(choices, least),
        }
    }
}

/// A count from 1 to `size`: often `size` itself, so that limits are reached.
pub(crate) fn count_up_to(choices: &mut Choices, size: u64) -> u64 {
    let least = choices.pick(&[1, size.div_ceil(2), size]);
    choices.range(least..=size)
}
