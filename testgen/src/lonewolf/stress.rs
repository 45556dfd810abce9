//! Random arrays for stress tests.

use super::{MAX_PAIRS, render};
use crate::Choices;
use crate::values::{MAX_VALUE, Values, count_up_to};

/// A [`Generator`](crate::Generator) of arrays with at most `size` + 1 values.
pub fn generate(choices: &mut Choices, size: u64) -> String {
    let most_pairs = (size / 2).min(MAX_PAIRS);
    let pairs = choices.guided(0..=most_pairs, |choices| count_up_to(choices, most_pairs + 1) - 1);
    let before = choices.guided(0..=pairs, |choices| pairs_before_wolf(choices, pairs));
    let after = pairs - before;

    // The values spread outwards from the wolf, so that it keeps its own value and its
    // neighbours when the shrinker drops pairs.
    let values = choices.unrecorded(Values::any);
    let wolf = choices.guided(1 + before..=MAX_VALUE - after, |choices| values.draw(choices, 1));
    let gaps = choices.unrecorded(|choices| {
        choices.pick(&[Gaps::One, Gaps::Small, Gaps::PowerOfTwo, Gaps::Even])
    });
    let mut distinct = vec![wolf; pairs as usize + 1];
    for index in (0..before as usize).rev() {
        let above = distinct[index + 1];
        distinct[index] = above - gaps.draw(choices, above - 1, index as u64 + 1);
    }
    for index in before as usize + 1..distinct.len() {
        let below = distinct[index - 1];
        distinct[index] = below + gaps.draw(choices, MAX_VALUE - below, pairs + 1 - index as u64);
    }
    render(&distinct, before)
}

fn pairs_before_wolf(choices: &mut Choices, pairs: u64) -> u64 {
    match choices.weighted(&[4, 1, 1, 1]) {
        0 => choices.range(0..=pairs),
        1 => choices.pick(&[0, 0, 1]),
        2 => pairs.saturating_sub(choices.pick(&[0, 0, 1])),
        _ => (1 << choices.range(0..=u64::from(pairs.max(1).ilog2()))) - choices.range(0..=1),
    }
}

/// The differences between neighbouring values.
#[derive(Clone, Copy)]
enum Gaps {
    One,
    Small,
    PowerOfTwo,
    /// Spreads the values over all the room there is.
    Even,
}

impl Gaps {
    /// The next of `remaining` gaps that must together fit in `room`.
    fn draw(self, choices: &mut Choices, room: u64, remaining: u64) -> u64 {
        let share = room / remaining;
        choices.guided(1..=room - (remaining - 1), |choices| match self {
            Gaps::One => 1,
            Gaps::Small => choices.range(1..=3),
            Gaps::PowerOfTwo => 1 << share.ilog2().min(16),
            Gaps::Even => choices.range(1..=2 * share),
        })
    }
}
