//! Ways to a smaller input that go through the generator.

use std::iter;

use judge_testgen::Choices;

use super::{Inputs, MAX_SEED, Maker, Recipe, arguments};

/// The seeds to try for each lower size, and where there is no size to lower.
const SEEDS: usize = 4;
const SEEDS_ALONE: usize = 40;

impl Inputs<'_> {
    /// Recipes with other seeds and lower sizes, the lowest first, and the bytes that an input must stay under.
    pub(in crate::stress) fn smaller(&self, recipe: &Recipe, bytes: u64) -> (Vec<Recipe>, u64) {
        match (recipe, self.makers.first()) {
            (Recipe::Made { maker, seed, size, args, .. }, _) => {
                let mut lowered = match self.makers[*maker] {
                    Maker::Command { .. } => {
                        Vec::from_iter(self.lower_arguments(args).map(|args| (*size, args)))
                    }
                    _ => self.lower_sizes(*size),
                };
                let seeds = if lowered.is_empty() { SEEDS_ALONE } else { SEEDS };
                lowered.push((*size, args.clone()));
                (reseeded(*maker, *seed, lowered, seeds), bytes)
            }
            // Choices shrink so much better than text that a longer input is worth it.
            (Recipe::Test(_), Some(Maker::Choices(_))) => {
                let sizes = self.lower_sizes(bytes.min(2 * self.sizes.end()));
                (reseeded(0, self.seed, sizes, 2 * SEEDS), u64::MAX)
            }
            (Recipe::Test(_), _) => (Vec::new(), bytes),
        }
    }

    fn lower_sizes(&self, size: u64) -> Vec<(u64, Vec<String>)> {
        self.below(size).map(|size| (size, Vec::new())).collect()
    }

    /// All sizes together, and then each alone.
    fn lower_arguments(&self, args: &[String]) -> impl Iterator<Item = Vec<String>> {
        let sizes = arguments::sizes(args);
        let greatest = sizes.iter().map(|(_, value)| *value).max().filter(|_| sizes.len() > 1);
        let together =
            self.below(greatest.unwrap_or(0)).map(|cap| arguments::capped(args, cap, |_, _| true));
        together.chain(sizes.into_iter().flat_map(move |(place, value)| {
            self.below(value)
                .map(move |cap| arguments::capped(args, cap, |other, _| other == place))
        }))
    }

    fn below(&self, size: u64) -> impl Iterator<Item = u64> {
        let rising = iter::successors(Some(*self.sizes.start()), |size| size.checked_mul(2));
        rising.take_while(move |lower| *lower < size)
    }

    /// The generator and the choices behind an input, where those can be shrunk.
    pub(in crate::stress) fn choices(&self, recipe: &Recipe) -> Option<judge_testgen::Shrinker> {
        let &Recipe::Made { maker, seed, size, .. } = recipe else {
            return None;
        };
        let Maker::Choices(generator) = self.makers[maker] else {
            return None;
        };
        let mut choices = Choices::seeded(seed, "");
        generator(&mut choices, size);
        Some(judge_testgen::Shrinker::new(generator, size, choices.recorded().to_vec()))
    }
}

fn reseeded(
    maker: usize,
    seed: u64,
    lowered: Vec<(u64, Vec<String>)>,
    seeds: usize,
) -> Vec<Recipe> {
    let mut choices = Choices::seeded(seed, "smaller");
    let each = lowered.into_iter().flat_map(|lowered| iter::repeat_n(lowered, seeds));
    let mut seed = || choices.range(1..=MAX_SEED);
    each.map(|(size, args)| Recipe::Made { maker, seed: seed(), size, args, is_guess: true })
        .collect()
}
