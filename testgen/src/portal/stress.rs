//! Random walks for stress tests.

use super::script::{MAX_OPERATIONS, Script, Style};
use crate::Choices;
use crate::values::{Values, count_up_to};

/// A [`Generator`](crate::Generator) of at most `size` operations.
pub fn generate(choices: &mut Choices, size: u64) -> String {
    let size = size.clamp(1, MAX_OPERATIONS);
    let (style, count) =
        choices.unrecorded(|choices| match size > MAX_OPERATIONS / 2 && choices.chance(1, 2) {
            true => (building_style(choices), size),
            false => (any_style(choices), count_up_to(choices, size)),
        });
    let mut script = Script::new();
    choices.repeat(1..=size, count, |choices| script.random_operation(choices, style));
    script.finish()
}

fn any_style(choices: &mut Choices) -> Style {
    Style {
        weights: choices.pick(&[
            [1, 1, 1, 1],
            [2, 4, 3, 1],
            [1, 3, 3, 0],
            [3, 6, 1, 2],
            [1, 3, 8, 1],
        ]),
        percent_aimed: choices.pick(&[0, 60, 90, 100]),
        percent_entered: 0,
        values: Values::any(choices),
    }
}

/// Makes enough cells to overflow an array or a narrow index, which a random walk seldom does.
fn building_style(choices: &mut Choices) -> Style {
    Style {
        weights: [1, 0, 30, 0],
        percent_aimed: 100,
        percent_entered: choices.pick(&[1, 1, 90]),
        values: Values::any(choices),
    }
}
