//! Random lines and operations for stress tests.

use super::script::{MAX_OPERATIONS, Ranges, Ranks, Script, Style};
use crate::Choices;
use crate::values::{MAX_VALUE, Values, count_up_to};

/// A [`Generator`](crate::Generator) of at most `size` values and `size` operations.
pub fn generate(choices: &mut Choices, size: u64) -> String {
    let size = size.clamp(1, MAX_OPERATIONS);
    let style = choices.unrecorded(any_style);
    let (length, count) = choices.unrecorded(|choices| {
        // A short line is soon emptied.
        let longest = choices.pick(&[size, size, size.min(3)]);
        (count_up_to(choices, longest), count_up_to(choices, size))
    });
    let mut start = Vec::new();
    choices.repeat(1..=size, length, |choices| {
        start.push(choices.guided(1..=MAX_VALUE, |choices| style.values.draw(choices, 1)));
    });
    let mut script = Script::new(&start);
    choices.repeat(1..=size, count, |choices| script.random_operation(choices, style));
    script.finish()
}

fn any_style(choices: &mut Choices) -> Style {
    let plain = choices.pick(&Ranges::PLAIN);
    Style {
        weights: choices.pick(&[
            [1, 1, 1],
            [1, 1, 1],
            [4, 1, 1],
            [1, 3, 3],
            [2, 3, 1],
            [2, 1, 4],
            [1, 0, 20],
            [1, 0, 0],
        ]),
        values: Values::any(choices),
        ranges: choices.pick(&[plain, Ranges::Mixed]),
        ranks: choices.pick(&[Ranks::Uniform, Ranks::Mixed, Ranks::Ends, Ranks::Middle]),
    }
}
