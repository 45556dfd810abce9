//! The secret tests of Portal.

use super::script::{MAX_OPERATIONS, Script, Style, opposite};
use crate::pack::Pack;
use crate::values::{MAX_VALUE, Values};
use crate::{Choices, TestSpec};

const BALANCED: Style =
    Style { weights: [3, 5, 3, 1], percent_aimed: 70, percent_entered: 0, values: Values::Uniform };

/// The secret tests, small ones first.
pub fn tests() -> Vec<TestSpec> {
    let mut pack = Pack::default();
    add_rules(&mut pack);
    add_shapes(&mut pack);
    add_random(&mut pack);
    add_full_size(&mut pack);
    pack.finish()
}

fn add_rules(pack: &mut Pack) {
    pack.add_fixed("only-print", "Q = 1: the first cell holds 0.", "1 / 4");
    pack.add_fixed("only-move", "Q = 1: no portal is linked at first.", "1 / 2 0");
    pack.add_fixed("only-create", "Q = 1 with empty output.", "1 / 1 3 1000000000");
    pack.add_fixed(
        "creation-stays",
        "Creating a cell does not move you.",
        "5 / 3 8 / 1 1 9 / 4 / 2 1 / 4",
    );
    pack.add_fixed(
        "refused-then-visited",
        "A refused creation changes neither the link nor the value behind it.",
        "10 / 1 0 5 / 2 0 / 1 1 6 / 2 2 / 1 0 7 / 4 / 2 0 / 4 / 2 1 / 4",
    );
    pack.add_fixed(
        "refused-towards-parent",
        "The portal that leads back is linked too, also when it leads to the first cell.",
        "8 / 3 4 / 1 3 5 / 2 3 / 1 1 6 / 4 / 2 1 / 4 / 2 1",
    );
    pack.add_fixed(
        "zero-is-a-value",
        "A cell that holds 0 exists like any other.",
        "11 / 3 1 / 1 2 0 / 1 2 3 / 2 2 / 4 / 2 0 / 3 0 / 2 2 / 1 0 2 / 2 0 / 4",
    );
    pack.add_fixed(
        "values-persist",
        "Values near 10^9 survive leaving and returning.",
        "12 / 3 999999999 / 1 1 1000000000 / 2 1 / 4 / 3 999999937 / 2 3 / 4 / 3 1000000000 / 4 / 2 1 / 4 / 4",
    );
    pack.add(
        "every-portal",
        "Each portal of the first cell and of its neighbours is tried.",
        |choices| {
            let mut script = Script::new();
            for direction in 0..4 {
                script.go(direction);
                script.create(direction, value(choices));
                for attempt in 0..4 {
                    script.go(direction);
                    script.print();
                    script.go(attempt);
                    script.print();
                    if attempt != opposite(direction) {
                        script.go_back();
                    }
                }
            }
            script.finish()
        },
    );
}

fn add_shapes(pack: &mut Pack) {
    for (label, turn) in [("loop-clockwise", 1), ("loop-anticlockwise", 3)] {
        pack.add(
            label,
            "Three laps of a square, which overlap on a grid, and back.",
            move |choices| there_and_back(choices, (0..12).map(|step| (1 + step * turn) % 4)),
        );
    }
    pack.add(
        "loop-wide",
        "A ring with sides of 40 cells that runs over its start, and back.",
        |choices| there_and_back(choices, (0..170).map(|step| step / 40 % 4)),
    );
    pack.add_fixed(
        "touching-cells",
        "Cells that would touch or coincide on a grid are not linked and keep their own values.",
        "17 / 1 0 1 / 1 1 2 / 2 0 / 1 1 3 / 2 1 / 2 2 / 2 3 / 2 2 / 2 1 / 2 0 / 1 0 4 / 2 0 / 4 / 2 3 / 2 2 / 2 3 / 4",
    );
    pack.add(
        "complete-tree",
        "Every cell down to depth 4 is built, then visited again.",
        |choices| {
            let mut script = Script::new();
            tour(&mut script, choices, 4, None);
            tour(&mut script, choices, 4, None);
            script.finish()
        },
    );
}

fn add_random(pack: &mut Pack) {
    for (label, operations, style) in [
        ("random-short", 40, BALANCED),
        ("random-blind", 500, Style { percent_aimed: 0, ..BALANCED }),
        ("random-equal-values", 1_000, Style { values: Values::Lowest(2), ..BALANCED }),
        ("random-extreme-values", 1_000, Style { values: Values::Extremes, ..BALANCED }),
        ("random-any-values", 3_000, Style { values: Values::Mixed, ..BALANCED }),
        ("random-revisits", 5_000, Style { weights: [30, 60, 1, 15], ..BALANCED }),
    ] {
        pack.add(label, &format!("A random walk of {operations} operations."), move |choices| {
            fill(Script::new(), choices, style, operations)
        });
    }
}

fn add_full_size(pack: &mut Pack) {
    pack.add("deepest-chain", "A straight chain as deep as Q allows.", |choices| {
        let mut script = Script::new();
        while script.operations() + 2 < MAX_OPERATIONS {
            script.extend(1, value(choices));
        }
        script.go_back();
        script.print();
        script.finish()
    });
    pack.add("chain-and-back", "A winding chain, walked back to the first cell.", |choices| {
        let mut script = Script::new();
        script.set(value(choices));
        for _ in 0..32_000 {
            script.extend(script.portal(choices, false), value(choices));
        }
        while script.depth() > 0 {
            script.go_back();
            if script.depth().is_multiple_of(10) {
                script.print();
            }
        }
        fill(script, choices, BALANCED, MAX_OPERATIONS)
    });
    pack.add("busy-far-away", "A deep chain, then a long walk at its far end.", |choices| {
        let mut script = Script::new();
        for _ in 0..25_000 {
            script.extend(script.portal(choices, false), value(choices));
        }
        fill(script, choices, Style { weights: [2, 8, 1, 1], ..BALANCED }, MAX_OPERATIONS)
    });
    pack.add("most-cells", "As many cells as Q allows, and a visit to the last.", |choices| {
        let mut script = comb(choices, MAX_OPERATIONS - 3);
        script.extend(script.portal(choices, false), value(choices));
        script.print();
        script.finish()
    });
    pack.add(
        "many-cells-revisited",
        "Over 2^16 cells, the last thousands of them visited again.",
        |choices| {
            let mut script = comb(choices, 90_001);
            while script.operations() + 4 < MAX_OPERATIONS {
                script.go_back();
                script.print();
            }
            fill(script, choices, BALANCED, MAX_OPERATIONS)
        },
    );
    pack.add("bushy-tree", "Every cell down to depth 8, then a walk among them.", |choices| {
        let mut script = Script::new();
        tour(&mut script, choices, 8, None);
        fill(script, choices, BALANCED, MAX_OPERATIONS)
    });
    pack.add("longest-output", "Every operation but the first prints 10^9.", |_| {
        let mut script = Script::new();
        script.set(MAX_VALUE);
        (1..MAX_OPERATIONS).for_each(|_| script.print());
        script.finish()
    });
    pack.add("longest-input", "Only creations of 10^9, all but four of them refused.", |choices| {
        let mut script = Script::new();
        (0..MAX_OPERATIONS).for_each(|_| script.create(choices.range(0..=3), MAX_VALUE));
        script.finish()
    });
    pack.add("all-invalid", "Each of the 100,000 operations prints Invalid.", |choices| {
        let mut script = Script::new();
        (0..MAX_OPERATIONS).for_each(|_| script.go(choices.range(0..=3)));
        script.finish()
    });
    pack.add("random-longest", "A random walk of 100,000 operations.", |choices| {
        fill(Script::new(), choices, BALANCED, MAX_OPERATIONS)
    });
}

fn value(choices: &mut Choices) -> u64 {
    Values::Uniform.draw(choices, 0)
}

/// Walks at random until there are `operations`, of which the last prints.
fn fill(mut script: Script, choices: &mut Choices, style: Style, operations: u64) -> String {
    while script.operations() + 1 < operations {
        script.random_operation(choices, style);
    }
    script.print();
    script.finish()
}

fn there_and_back(choices: &mut Choices, directions: impl Iterator<Item = u64>) -> String {
    let mut script = Script::new();
    for direction in directions {
        script.go(direction);
        script.extend(direction, value(choices));
        script.print();
    }
    while script.depth() > 0 {
        script.go_back();
        script.print();
    }
    script.finish()
}

/// Builds or revisits every cell within `depth` steps, and prints each on leaving it.
fn tour(script: &mut Script, choices: &mut Choices, depth: u64, way_back: Option<u64>) {
    let mut directions = [0, 1, 2, 3];
    choices.shuffle(&mut directions);
    for direction in directions {
        if depth > 0 && Some(direction) != way_back {
            script.extend(direction, value(choices));
            tour(script, choices, depth - 1, Some(opposite(direction)));
            script.go_back();
        }
    }
    script.print();
}

/// Links every portal of a cell before moving on, which makes the most cells per operation.
fn comb(choices: &mut Choices, operations: u64) -> Script {
    let mut script = Script::new();
    let mut newest = 0;
    while script.operations() < operations {
        // The last operation moves, so that the script ends on a cell with free portals.
        let is_full = (0..4).all(|direction| script.is_linked(direction));
        if is_full || script.operations() + 1 == operations {
            script.go(newest);
        } else {
            newest = script.portal(choices, false);
            script.create(newest, value(choices));
        }
    }
    script
}
