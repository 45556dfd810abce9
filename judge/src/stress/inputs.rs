//! Where each run's input comes from. A seed and a run's number decide it, and nothing else.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use judge_testgen::Choices;

use super::arguments::{self, SEED, SIZE};
use super::vary::Variations;
use crate::data::Data;
use crate::engine::{Call, Event, Judging, Program, blocking};
use crate::error::{Error, Result};
use crate::problem::{Generator, Test, TestSettings};
use crate::source::Source;
use crate::text;

/// Sizes rise from the least to the greatest over this many runs, and then start again.
pub(crate) const ROUND: u64 = 256;
const FULL_SIZE: u64 = 100_000;
/// A user's generator usually feeds a brute force.
const USER_SIZE: u64 = 100;
/// An argument from here on bounds the values, and is not how many there are.
const VALUE_BOUND: u64 = 10_000_000;
/// Generators written for other judges read their seed into a 32-bit integer.
const MAX_SEED: u64 = (1 << 31) - 1;

pub(crate) struct Inputs<'a> {
    judging: &'a Judging<'a>,
    makers: Vec<Maker>,
    /// The problem's own tests to try, smallest first.
    tests: Vec<usize>,
    /// The one maker is the user's.
    pub(super) is_users: bool,
    seed: u64,
    sizes: RangeInclusive<u64>,
    /// The greatest size that the reference may yet manage.
    ceiling: AtomicU64,
    /// No size was asked for, so a package's generator also runs with its own.
    unbounded: bool,
}

enum Maker {
    Choices(judge_testgen::Generator),
    Command {
        program: Arc<Program>,
        args: Vec<String>,
        settings: Arc<TestSettings>,
    },
    Variations(Arc<Variations>),
}

/// How to make one input.
#[derive(Clone, Debug)]
pub(super) enum Recipe {
    Test(usize),
    Made {
        maker: usize,
        seed: u64,
        size: u64,
        /// A command's, with `{seed}` still in them.
        args: Vec<String>,
        /// Nobody promised that this gives a legal input.
        is_guess: bool,
    },
}

/// Reads `gen.py` or `"gen.py -n {size} {seed}"`.
pub(crate) fn user_generator(command: &Path, settings: Arc<TestSettings>) -> Result<Generator> {
    let words = command
        .to_str()
        .filter(|_| !command.exists())
        .and_then(shlex::split)
        .unwrap_or_default();
    let (path, mut args) = match words.split_first() {
        Some((path, args)) if !args.is_empty() => (Path::new(path), args.to_vec()),
        _ => (command, Vec::new()),
    };
    if !path.exists()
        && args
            .first()
            .is_some_and(|script| Path::new(script).is_file())
    {
        return Err(Error::at(
            path,
            format!(
                "no such file; name the generator itself, as in --generator {}",
                args[0]
            ),
        ));
    }
    if !arguments::mentions(&args, SEED) {
        args.insert(0, SEED.to_owned());
    }
    Ok(Generator::Command {
        source: Arc::new(Source::read(path)?),
        args,
        settings,
    })
}

impl<'a> Inputs<'a> {
    /// Builds the user's generator, or else the problem's.
    pub async fn new(
        judging: &'a Judging<'a>,
        users: Option<Generator>,
        seed: u64,
        min_size: u64,
        max_size: Option<u64>,
    ) -> Result<Self> {
        let is_users = users.is_some();
        let usual = if is_users { USER_SIZE } else { FULL_SIZE };
        let sizes = min_size..=max_size.unwrap_or(usual).max(min_size);
        let mut inputs = Self {
            judging,
            makers: Vec::new(),
            tests: Vec::new(),
            is_users,
            seed,
            sizes,
            ceiling: u64::MAX.into(),
            unbounded: max_size.is_none(),
        };
        match users {
            Some(generator) => inputs.add(&generator, &mut Vec::new()).await?,
            None => inputs.add_the_problems().await?,
        }
        Ok(inputs)
    }

    async fn add_the_problems(&mut self) -> Result<()> {
        let problem = self.judging.problem;
        let mut built = Vec::new();
        for generator in &problem.generators {
            if let Err(error) = self.add(generator, &mut built).await {
                self.judging
                    .engine
                    .emit(Event::Warning(&format!("a generator is left out: {error}")));
            }
        }
        let sizes = problem.tests.iter().map(|test| test.input.size());
        let mut sized: Vec<_> = sizes
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .zip(0..)
            .collect();
        sized.sort_unstable();
        self.tests = sized.into_iter().map(|(_, index)| index).collect();
        if self.makers.is_empty() && !problem.input_validators.is_empty() {
            let tests = self.tests.iter().map(|&index| &problem.tests[index]);
            self.makers
                .extend(Variations::of(tests).map(Arc::new).map(Maker::Variations));
        }
        Ok(())
    }

    async fn add(
        &mut self,
        generator: &Generator,
        built: &mut Vec<(Arc<Source>, Result<Arc<Program>>)>,
    ) -> Result<()> {
        let (source, args, settings) = match generator {
            Generator::Bundled(name) => {
                self.makers.extend(
                    judge_problems::find(name).map(|bundled| Maker::Choices(bundled.generator())),
                );
                return Ok(());
            }
            Generator::Command {
                source,
                args,
                settings,
            } => (source, args, settings.clone()),
        };
        let program = match built.iter().find(|(known, _)| known.name == source.name) {
            Some((_, program)) => program.clone(),
            None => {
                let program = self.judging.engine.build(source).await;
                let program = program
                    .map(Arc::new)
                    .map_err(|error| error.of_helper(&source.name));
                built.push((source.clone(), program.clone()));
                program
            }
        }?;
        let mut args = args.clone();
        // testlib seeds itself from all its arguments, so one more gives a fresh input.
        if !arguments::mentions(&args, SEED)
            && source
                .files
                .iter()
                .any(|file| file.path.ends_with("testlib.h"))
        {
            args.push(SEED.to_owned());
        }
        self.makers.push(Maker::Command {
            program,
            args,
            settings,
        });
        Ok(())
    }

    /// Whether there are inputs beyond the problem's own tests.
    pub fn has_fresh(&self) -> bool {
        !self.makers.is_empty()
    }

    /// Keeps to the problem's own tests, whose answers are known.
    pub fn forget_fresh(&mut self) {
        self.makers.clear();
    }

    /// `None` once nothing is left to try.
    pub(super) fn recipe(&self, run: u64) -> Option<Recipe> {
        // A real generator's small inputs shrink best, so they get a head start on the tests.
        let test = match self.makers.first() {
            None | Some(Maker::Variations(_)) => Some(run),
            _ => run
                .checked_sub(ROUND / 2)
                .filter(|later| later % 2 == 0)
                .map(|later| later / 2),
        };
        match test.and_then(|test| self.tests.get(test as usize)) {
            Some(&index) => Some(Recipe::Test(index)),
            None => self.fresh(run, run % ROUND),
        }
    }

    /// A fresh input, as large as those at that `stage` of a round.
    pub(super) fn fresh(&self, run: u64, stage: u64) -> Option<Recipe> {
        let mut choices = Choices::seeded(self.seed, &format!("run {run}"));
        let maker = choices.range(0..=self.makers.len().checked_sub(1)? as u64) as usize;
        let most = self.ceiling.load(Ordering::Relaxed).min(*self.sizes.end());
        let size = size_at(stage, &(*self.sizes.start()..=most));
        let (args, is_guess) = match &self.makers[maker] {
            Maker::Choices(_) => (Vec::new(), false),
            Maker::Variations(_) => (Vec::new(), true),
            Maker::Command { args, .. } if self.is_users => {
                (arguments::filled(args, SIZE, size), false)
            }
            Maker::Command { args, .. } if self.unbounded && size == *self.sizes.end() => {
                (args.clone(), false)
            }
            Maker::Command { args, .. } => {
                let small_values = choices.chance(1, 2);
                let capped =
                    arguments::capped(args, size, |_, value| small_values || value < VALUE_BOUND);
                let is_guess = capped != *args;
                (capped, is_guess)
            }
        };
        Some(Recipe::Made {
            maker,
            seed: choices.range(1..=MAX_SEED),
            size,
            args,
            is_guess,
        })
    }

    /// Keeps later inputs smaller than this one and returns its size, unless that cannot be done.
    pub(super) fn stay_below(&self, recipe: &Recipe) -> Option<u64> {
        let &Recipe::Made { maker, size, .. } = recipe else {
            return None;
        };
        let has_size = match &self.makers[maker] {
            Maker::Command { args, .. } if self.is_users => arguments::mentions(args, SIZE),
            Maker::Command { args, .. } => !arguments::sizes(args).is_empty(),
            Maker::Choices(_) | Maker::Variations(_) => true,
        };
        // On a tiny input the reference is stuck, not slow.
        let lower =
            Some(size * 2 / 3).filter(|lower| has_size && *lower >= *self.sizes.start() + 3)?;
        self.ceiling.fetch_min(lower, Ordering::Relaxed);
        Some(size)
    }

    /// Like `recipe`, with other seeds and lower sizes, the lowest first.
    pub(super) fn smaller(&self, recipe: &Recipe) -> Vec<Recipe> {
        const SEEDS: usize = 4;
        const SEEDS_ALONE: usize = 40;
        let Recipe::Made {
            maker,
            seed,
            size,
            args,
            ..
        } = recipe
        else {
            return Vec::new();
        };
        let mut lowered = Vec::new();
        if !matches!(self.makers[*maker], Maker::Command { .. }) {
            lowered.extend(self.below(*size).map(|size| (size, Vec::new())));
        }
        let sizes = arguments::sizes(args);
        if let [_, _, ..] = sizes[..] {
            let greatest = sizes.iter().map(|(_, value)| *value).max().unwrap_or(0);
            lowered.extend(
                self.below(greatest)
                    .map(|cap| (*size, arguments::capped(args, cap, |_, _| true))),
            );
        }
        for (place, value) in sizes {
            lowered.extend(self.below(value).map(|cap| {
                (
                    *size,
                    arguments::capped(args, cap, |other, _| other == place),
                )
            }));
        }
        let seeds = if lowered.is_empty() {
            SEEDS_ALONE
        } else {
            SEEDS
        };
        lowered.push((*size, args.clone()));
        let mut choices = Choices::seeded(*seed, "smaller");
        let each = lowered
            .into_iter()
            .flat_map(|lowered| std::iter::repeat_n(lowered, seeds));
        each.map(|(size, args)| Recipe::Made {
            maker: *maker,
            seed: choices.range(1..=MAX_SEED),
            size,
            args,
            is_guess: true,
        })
        .collect()
    }

    fn below(&self, size: u64) -> impl Iterator<Item = u64> {
        let rising = std::iter::successors(Some(*self.sizes.start()), |size| size.checked_mul(2));
        rising.take_while(move |lower| *lower < size)
    }

    /// The generator and the choices behind an input, where those can be shrunk.
    pub(super) fn choices(&self, recipe: &Recipe) -> Option<judge_testgen::Shrinker> {
        let &Recipe::Made {
            maker, seed, size, ..
        } = recipe
        else {
            return None;
        };
        let Maker::Choices(generator) = self.makers[maker] else {
            return None;
        };
        let mut choices = Choices::seeded(seed, "");
        generator(&mut choices, size);
        Some(judge_testgen::Shrinker::new(
            generator,
            size,
            choices.recorded().to_vec(),
        ))
    }

    pub(super) fn describe(&self, recipe: &Recipe) -> String {
        match recipe {
            Recipe::Test(index) => format!("the test {}", self.judging.problem.tests[*index].name),
            Recipe::Made {
                maker,
                seed,
                size,
                args,
                ..
            } => match &self.makers[*maker] {
                Maker::Choices(_) => format!("the generator at size {size}"),
                Maker::Variations(variations) => {
                    format!("a variation of the test {}", variations.base(*seed).name)
                }
                Maker::Command { program, .. } => {
                    let args = arguments::filled(args, SEED, *seed);
                    let words = [&program.name]
                        .into_iter()
                        .chain(&args)
                        .map(|word| text::shell_word(word));
                    format!("`{}`", text::one_line(Vec::from_iter(words).join(" "), 200))
                }
            },
        }
    }

    /// The test, whose answer is only there if it is one of the problem's; or why the generator failed.
    pub(super) async fn make(&self, recipe: &Recipe) -> Result<Result<Test, String>> {
        let problem = self.judging.problem;
        let (maker, seed, size, args, is_guess) = match recipe {
            Recipe::Test(index) => return Ok(Ok(problem.tests[*index].clone())),
            Recipe::Made {
                maker,
                seed,
                size,
                args,
                is_guess,
            } => (*maker, *seed, *size, args, *is_guess),
        };
        let test = |input| problem.extra_test("stress", input);
        Ok(match &self.makers[maker] {
            &Maker::Choices(generator) => Ok(test(
                blocking(move || Data::bytes(generator(&mut Choices::seeded(seed, ""), size)))
                    .await,
            )),
            Maker::Variations(variations) => {
                let (variations, settings) =
                    (variations.clone(), variations.base(seed).settings.clone());
                Ok(Test {
                    settings,
                    ..test(blocking(move || Data::bytes(variations.vary(seed, size))).await)
                })
            }
            Maker::Command {
                program, settings, ..
            } => {
                // With sizes that it was not meant for, a generator may look for ever for what is not there.
                let time = Duration::from_secs(if is_guess { 2 } else { 30 });
                let call = Call {
                    args: arguments::filled(args, SEED, seed),
                    time,
                    output_mib: 256,
                    collect_files: !self.is_users,
                    ..Call::default()
                };
                let input = self.run(program, call).await?;
                input.map(|input| Test {
                    settings: settings.clone(),
                    ..test(input)
                })
            }
        })
    }

    async fn run(&self, generator: &Program, call: Call) -> Result<Result<Data, String>> {
        let run = self.judging.engine.execute(generator, call).await?;
        if let Some((_, cause)) = run.fault {
            let last_words = run.stderr.lines().rfind(|line| !line.trim().is_empty());
            return Ok(Err(format!(
                "it {cause}{}",
                last_words.map_or(String::new(), |words| format!(": {words}"))
            )));
        }
        let written = run
            .files
            .into_iter()
            .find(|(name, _)| name == "testcase.in");
        let input = written.map_or(run.stdout, |(_, data)| data).read_clean()?;
        Ok(if input.is_empty() {
            Err("it printed nothing".to_owned())
        } else {
            Ok(Data::bytes(input))
        })
    }

    /// Small legal inputs, from which to learn what an input's numbers mean.
    pub(super) async fn samples(&self) -> Vec<String> {
        const COUNT: u64 = 24;
        const MAX_BYTES: u64 = 32 << 10;
        let own = self
            .tests
            .iter()
            .take(COUNT as usize)
            .map(|&index| Recipe::Test(index));
        let generated = (0..COUNT).filter_map(|run| self.fresh(run, run * ROUND / 2 / COUNT));
        let recipes: Vec<_> = own
            .chain(
                generated
                    .filter(|recipe| self.is_users || self.tests.is_empty() && !recipe.is_guess()),
            )
            .collect();
        let made =
            futures_util::future::join_all(recipes.iter().map(|recipe| self.make(recipe))).await;
        let inputs = made.into_iter().flatten().flatten().map(|test| test.input);
        inputs
            .filter_map(|input| super::bench::text_within(&input, MAX_BYTES))
            .collect()
    }
}

impl Recipe {
    pub fn is_guess(&self) -> bool {
        matches!(self, Self::Made { is_guess: true, .. })
    }
}

/// Most of a round is spent on sizes that run fast and read well; its last runs are full size.
fn size_at(stage: u64, sizes: &RangeInclusive<u64>) -> u64 {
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
        _ if stage < ROUND - FULL_STAGES => between(
            middle,
            most,
            stage + 1 - SMALL_STAGES - MIDDLE_STAGES,
            large_stages + 1,
        ),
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
