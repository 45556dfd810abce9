//! The secret tests of Lone Wolf.
//!
//! A wolf's index is the number of pairs before it, so its position is twice that plus one.

use super::{MAX_PAIRS, render};
use crate::pack::Pack;
use crate::values::MAX_VALUE;
use crate::{Choices, TestSpec};

/// The secret tests, small ones first.
pub fn tests() -> Vec<TestSpec> {
    let mut pack = Pack::default();
    add_small(&mut pack);
    add_scan_limits(&mut pack);
    add_value_patterns(&mut pack);
    add_powers_of_two(&mut pack);
    add_ends(&mut pack);
    add_deepest(&mut pack);
    add_slowest_scans(&mut pack);
    add_random(&mut pack);
    pack.finish()
}

fn add_small(pack: &mut Pack) {
    pack.add_fixed("single-least", "N = 1 with the value 1.", "1 / 1");
    pack.add_fixed("single-greatest", "N = 1 with the value 10^9.", "1 / 1000000000");
    for pairs in 1..=6 {
        for wolf in 0..=pairs {
            let (length, position) = (2 * pairs + 1, 2 * wolf + 1);
            pack.add(
                &format!("n{length}-wolf-at-{position}"),
                &format!(
                    "N = {length}, the wolf at {position}; values so small that XORs coincide."
                ),
                move |choices| {
                    // The fixed last value keeps these apart from the sample for every seed.
                    let mut distinct = ascending(choices, pairs, 14);
                    distinct.push(15);
                    render(&distinct, wolf)
                },
            );
        }
    }
}

/// The shortest arrays on which a scan of values or of pairs runs out of queries.
fn add_scan_limits(pack: &mut Pack) {
    for (pairs, wolf) in [(10, 0), (10, 10), (20, 0), (20, 20)] {
        let (length, position) = (2 * pairs + 1, 2 * wolf + 1);
        pack.add(
            &format!("n{length}-wolf-at-{position}"),
            &format!("N = {length}, the wolf at {position}: just too long for a scan."),
            move |choices| render(&ascending(choices, pairs + 1, MAX_VALUE), wolf),
        );
    }
}

fn add_value_patterns(pack: &mut Pack) {
    pack.add_fixed("wolf-is-least", "The wolf is 1, beside 10^9.", "3 / 1 1000000000 1000000000");
    pack.add_fixed("wolf-is-greatest", "The wolf is 10^9, beside 1.", "3 / 1 1 1000000000");
    pack.add_fixed("xor-of-neighbours", "The wolf is the XOR of its neighbours.", "5 / 1 1 2 3 3");
    pack.add_fixed(
        "xor-above-limit",
        "Some replies are 2^30 - 1, which is more than any value.",
        "7 / 73741823 73741823 536870911 536870911 536870912 1000000000 1000000000",
    );
    pack.add("xor-mirror", "Each value after the wolf is the wolf XOR a value before it.", |_| {
        render(&(1..128).collect::<Vec<_>>(), 63)
    });
    pack.add("one-bit-each", "Every value is a power of two.", |choices| {
        render(&(0..30).map(|bit| 1 << bit).collect::<Vec<_>>(), choices.range(17..=28))
    });
    pack.add("low-bits-zero", "The low 16 bits of every value are zero.", |choices| {
        render(&progression(1 << 16, 1 << 16, 2_000), choices.range(1..=1_999))
    });
    pack.add("low-bits-equal", "All values agree in their low 20 bits.", |choices| {
        render(&progression(0xABCDE, 1 << 20, 900), choices.range(500..=899))
    });
    pack.add("high-bits-equal", "Consecutive values that end at 10^9.", |choices| {
        render(&progression(MAX_VALUE - 1_000, 1, 1_000), choices.range(1..=999))
    });
}

fn add_powers_of_two(pack: &mut Pack) {
    for exponent in 4..=16 {
        let power: u64 = 1 << exponent;
        // The lengths fall on both sides of a power of two as well.
        for (side, position, pairs) in
            [("before", power - 1, power - 1), ("after", power + 1, power)]
        {
            let pairs = pairs.min(MAX_PAIRS);
            pack.add(
                &format!("wolf-{side}-{power}"),
                &format!("N = {}, the wolf at {position}.", 2 * pairs + 1),
                move |choices| render(&dense(choices, pairs), position / 2),
            );
        }
    }
}

fn add_ends(pack: &mut Pack) {
    pack.add("wolf-first", "N = 99,999, the wolf first and equal to 1.", |_| {
        render(&progression(1, 1, MAX_PAIRS), 0)
    });
    pack.add("wolf-last", "N = 99,999, the wolf last and equal to 10^9.", |_| {
        render(&progression(MAX_VALUE - MAX_PAIRS, 1, MAX_PAIRS), MAX_PAIRS)
    });
    for (label, wolf) in [
        ("wolf-after-one-pair", 1),
        ("wolf-before-one-pair", MAX_PAIRS - 1),
        ("wolf-left-of-middle", MAX_PAIRS / 2),
        ("wolf-right-of-middle", MAX_PAIRS / 2 + 1),
    ] {
        pack.add(label, &format!("N = 99,999, the wolf at {}.", 2 * wolf + 1), move |choices| {
            render(&dense(choices, MAX_PAIRS), wolf)
        });
    }
}

/// A search that wastes a few queries passes wherever its own bisection happens to be
/// short, so each common bisection gets wolves on its longest paths.
fn add_deepest(pack: &mut Pack) {
    for (unit, stride) in [("pairs", 1), ("positions", 2)] {
        for (rounding, round_up) in [("down", false), ("up", true)] {
            // Searches that finish with a scan are slowest at one end of the last range.
            for (side, is_left) in [("left", true), ("right", false)] {
                pack.add(
                    &format!("deepest-{unit}-{rounding}-{side}"),
                    &format!(
                        "N = 99,999; a deepest wolf for halving the {unit} and rounding {rounding}."
                    ),
                    move |choices| {
                        let wolf = deepest_wolf(choices, stride, round_up, is_left);
                        render(&dense(choices, MAX_PAIRS), wolf)
                    },
                );
            }
        }
    }
}

/// A wolf that takes the most halvings to find, and whose last few all go the same way.
fn deepest_wolf(choices: &mut Choices, stride: u64, round_up: bool, is_left: bool) -> u64 {
    let start = choices.range(100..=MAX_PAIRS - 2_100);
    let cost = |&wolf: &u64| {
        let target = wolf * stride;
        let (mut low, mut high) = (0, MAX_PAIRS * stride);
        let (mut halvings, mut last_turns_alike) = (0, 0);
        while low < high {
            let first_of_right = (low + high + 2 - u64::from(round_up)) / 2;
            let goes_left = target < first_of_right;
            (low, high) =
                if goes_left { (low, first_of_right - 1) } else { (first_of_right, high) };
            halvings += 1;
            last_turns_alike = if goes_left == is_left { last_turns_alike + 1 } else { 0 };
        }
        (halvings, last_turns_alike)
    };
    (start..start + 2_000).max_by_key(cost).unwrap_or(start)
}

/// A search that halves down to a few values and then scans them is at its worst for as
/// few as one wolf in sixty. These positions were picked greedily, until each such search
/// met its worst case; `tests/lonewolf_searches.rs` checks that they still do.
fn add_slowest_scans(pack: &mut Pack) {
    for position in [11, 13, 25, 53, 143, 187, 397, 2_061, 2_483, 4_379, 83_397] {
        pack.add(
            &format!("slow-scan-at-{position}"),
            &format!(
                "N = 99,999, the wolf at {position}: a worst case for halving and then scanning."
            ),
            move |choices| render(&dense(choices, MAX_PAIRS), position / 2),
        );
    }
}

fn add_random(pack: &mut Pack) {
    for (label, least_pairs, most_pairs) in [
        ("random-tens", 10, 49),
        ("random-hundreds", 50, 499),
        ("random-thousands", 500, 4_999),
        ("random-large", 40_000, MAX_PAIRS - 1),
        ("random-longest-a", MAX_PAIRS, MAX_PAIRS),
        ("random-longest-b", MAX_PAIRS, MAX_PAIRS),
    ] {
        pack.add(label, "Random values up to 10^9, the wolf anywhere.", move |choices| {
            let pairs = choices.range(least_pairs..=most_pairs);
            render(&ascending(choices, pairs + 1, MAX_VALUE), choices.range(0..=pairs))
        });
    }
}

/// `count` distinct random values from 1 to `max`.
fn ascending(choices: &mut Choices, count: u64, max: u64) -> Vec<u64> {
    let mut values: Vec<u64> = (0..count).map(|_| choices.range(1..=max - count + 1)).collect();
    values.sort_unstable();
    values.iter().zip(0..).map(|(value, index)| value + index).collect()
}

/// Short values, which keep small the files of tests that are about positions.
fn dense(choices: &mut Choices, pairs: u64) -> Vec<u64> {
    let mut value = 1;
    (0..=pairs)
        .map(|_| {
            value += choices.range(1..=2);
            value
        })
        .collect()
}

fn progression(first: u64, step: u64, pairs: u64) -> Vec<u64> {
    (0..=pairs).map(|index| first + index * step).collect()
}
