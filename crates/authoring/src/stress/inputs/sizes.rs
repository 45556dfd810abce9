//! How large each run's input is.

use std::ops::RangeInclusive;

/// Sizes rise from the least to the greatest over this many runs, and then start again.
pub const ROUND: u64 = 256;

/// Most of a round is spent on sizes that run fast and read well; its last runs are full size.
pub(super) fn size_at(stage: u64, sizes: &RangeInclusive<u64>) -> u64 {
    const SMALL_STAGES: u64 = 176;
    const MIDDLE_STAGES: u64 = 68;
    const FULL_STAGES: u64 = 8;
    let (least, most) = (*sizes.start(), *sizes.end());
    let small = (least + 32).min(most);
    let middle = (most / 50).max(small);
    let between = |from: u64, to: u64, step: u64, steps: u64| {
        (from as f64 * (to as f64 / from as f64).powf(step as f64 / steps as f64)) as u64
    };
    let large_stages = ROUND - SMALL_STAGES - MIDDLE_STAGES - FULL_STAGES;
    let size = match stage {
        ..SMALL_STAGES => least + (small - least + 1) * stage / SMALL_STAGES,
        _ if stage < SMALL_STAGES + MIDDLE_STAGES => {
            between(small, middle, stage - SMALL_STAGES, MIDDLE_STAGES)
        }
        _ if stage < ROUND - FULL_STAGES => {
            between(middle, most, stage + 1 - SMALL_STAGES - MIDDLE_STAGES, large_stages + 1)
        }
        _ => most,
    };
    size.clamp(least, most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_rises_from_the_least_size_to_the_greatest() {
        for sizes in [1..=1, 1..=8, 2..=100, 1..=100_000, 500..=510] {
            let round: Vec<_> = (0..ROUND).map(|stage| size_at(stage, &sizes)).collect();
            assert!(round.is_sorted(), "{round:?}");
            assert_eq!(round[0]..=round[round.len() - 1], sizes);
        }
    }
}
