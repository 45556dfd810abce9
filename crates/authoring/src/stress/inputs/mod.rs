//! Where each run's input comes from. A seed and a run's number decide it, and nothing else.

mod arguments;
mod make;
mod sizes;
mod smaller;
mod vary;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arguments::{SEED, SIZE};
use judge_engine::{Program, build};
use judge_formats::jury::Jury;
use judge_formats::problem::Generator;
use judge_model::{Data, Error, Result, Source, TestSettings, Verdict};
use judge_testgen::Choices;
pub use sizes::ROUND;
use sizes::size_at;
pub(super) use vary::Variations;

const FULL_SIZE: u64 = 100_000;
/// A user's generator usually feeds a brute force.
const USER_SIZE: u64 = 100;
/// An argument from here on bounds the values, and is not how many there are.
const VALUE_BOUND: u64 = 10_000_000;
/// Generators written for other judges read their seed into a 32-bit integer.
const MAX_SEED: u64 = (1 << 31) - 1;

pub struct Inputs<'a> {
    jury: &'a Jury<'a>,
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
    Command { program: Arc<Program>, args: Vec<String>, settings: Arc<TestSettings> },
    Variations(Arc<Variations>),
}

/// How to make one input.
#[derive(Clone, Debug)]
pub enum Recipe {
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
pub fn user_generator(command: &Path, settings: Arc<TestSettings>) -> Result<Generator> {
    let words =
        command.to_str().filter(|_| !command.exists()).and_then(shlex::split).unwrap_or_default();
    let (path, mut args) = match words.split_first() {
        Some((path, args)) if !args.is_empty() => (Path::new(path), args.to_vec()),
        _ => (command, Vec::new()),
    };
    if !path.exists() && args.first().is_some_and(|script| Path::new(script).is_file()) {
        let hint = format!("name the generator itself, which is {}", args[0]);
        return Err(Error::at(path, format!("no such file; {hint}")));
    }
    if !arguments::mentions(&args, SEED) {
        args.insert(0, SEED.to_owned());
    }
    Ok(Generator::Command { source: Arc::new(Source::read(path)?), args, settings })
}

impl<'a> Inputs<'a> {
    /// Builds the user's generator, or else the problem's.
    pub async fn new(
        jury: &'a Jury<'a>,
        users: Option<Generator>,
        seed: u64,
        min_size: u64,
        max_size: Option<u64>,
    ) -> Result<Self> {
        let is_users = users.is_some();
        if let Some(Generator::Command { args, .. }) = &users
            && !arguments::mentions(args, SIZE)
            && (min_size > 1 || max_size.is_some())
        {
            return Err(Error::input(
                "a minimum or maximum size has no effect without {size} among the generator's arguments; add it",
            ));
        }
        let usual = if is_users { USER_SIZE } else { FULL_SIZE };
        let sizes = min_size..=max_size.unwrap_or(usual).max(min_size);
        let mut inputs = Self {
            jury,
            makers: Vec::new(),
            tests: Vec::new(),
            is_users,
            seed,
            sizes,
            ceiling: u64::MAX.into(),
            unbounded: max_size.is_none(),
        };
        match users {
            Some(generator) => inputs.add(&generator, &mut HashMap::new()).await?,
            None => inputs.add_the_problems().await?,
        }
        Ok(inputs)
    }

    async fn add_the_problems(&mut self) -> Result<()> {
        let problem = self.jury.problem;
        let mut built = HashMap::new();
        for generator in &problem.generators {
            if let Err(error) = self.add(generator, &mut built).await {
                self.jury.session.engine.warn(&format!("a generator is left out: {error}"));
            }
        }
        let sizes = problem.task.tests.iter().map(|test| test.input.size());
        let mut sized: Vec<_> = sizes.collect::<Result<Vec<_>>>()?.into_iter().zip(0..).collect();
        sized.sort_unstable();
        self.tests = sized.into_iter().map(|(_, index)| index).collect();
        if self.makers.is_empty() && !problem.input_validators.is_empty() {
            let tests = self.tests.iter().map(|&index| &problem.task.tests[index]);
            self.makers.extend(Variations::of(tests).map(Arc::new).map(Maker::Variations));
        }
        Ok(())
    }

    async fn add(
        &mut self,
        generator: &Generator,
        built: &mut HashMap<String, Result<Arc<Program>>>,
    ) -> Result<()> {
        let (source, args, settings) = match generator {
            Generator::Bundled(name) => {
                self.makers.extend(
                    judge_problems::find(name).map(|bundled| Maker::Choices(bundled.generator())),
                );
                return Ok(());
            }
            Generator::Command { source, args, settings } => (source, args, settings.clone()),
        };
        if !built.contains_key(&source.name) {
            let program = build(&self.jury.session.engine, source).await;
            let program = program.map(Arc::new).map_err(|error| error.of_helper(&source.name));
            built.insert(source.name.clone(), program);
        }
        let program = built[&source.name].clone()?;
        let mut args = args.clone();
        // testlib seeds itself from all its arguments, so one more gives a fresh input.
        if !arguments::mentions(&args, SEED)
            && source.files.iter().any(|file| file.path.ends_with("testlib.h"))
        {
            args.push(SEED.to_owned());
        }
        self.makers.push(Maker::Command { program, args, settings });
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

    /// How many of the problem's own tests come after that many runs.
    pub(super) fn tests_left(&self, runs: u64) -> usize {
        let done = match self.makers.first() {
            None | Some(Maker::Variations(_)) => runs,
            // A real generator's small inputs shrink best, so it gets a head start and then every other run.
            _ => runs.saturating_sub(ROUND / 2).div_ceil(2),
        };
        self.tests.len().saturating_sub(done as usize)
    }

    /// `None` once nothing is left to try.
    pub(super) fn recipe(&self, run: u64) -> Option<Recipe> {
        match self.tests_left(run) {
            left if left > self.tests_left(run + 1) => {
                Some(Recipe::Test(self.tests[self.tests.len() - left]))
            }
            _ => self.fresh(run, run % ROUND),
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
        Some(Recipe::Made { maker, seed: choices.range(1..=MAX_SEED), size, args, is_guess })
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
}

impl Recipe {
    pub fn is_guess(&self) -> bool {
        matches!(self, Self::Made { is_guess: true, .. })
    }
}

/// Why an input says nothing about the solution.
pub(super) enum Unusable {
    Generator(String),
    Invalid(String),
    Reference(Verdict, String),
}

/// The data as clean text, if it is text and no larger than that.
pub(super) fn text_within(data: &Data, max_bytes: u64) -> Option<String> {
    data.size().ok().filter(|size| *size <= max_bytes)?;
    String::from_utf8(data.read_clean().ok()?).ok()
}
