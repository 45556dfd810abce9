//! Follows a recipe: runs a generator, or takes a test.

use std::time::Duration;

use judge_engine::{Call, blocking, execute};
use judge_model::{Data, Result, Test, text};
use judge_testgen::Choices;

use super::arguments::SEED;
use super::{Inputs, Maker, ROUND, Recipe, Unusable, arguments, text_within};
use judge_model::text::shell_line;

impl Inputs<'_> {
    pub fn describe(&self, recipe: &Recipe) -> String {
        match recipe {
            Recipe::Test(index) => {
                format!("the test {}", self.jury.problem.task.tests[*index].name)
            }
            Recipe::Made { maker, seed, size, args, .. } => match &self.makers[*maker] {
                Maker::Choices(_) => format!("the generator at size {size}"),
                Maker::Variations(variations) => {
                    format!("a variation of the test {}", variations.base(*seed).name)
                }
                Maker::Command { program, .. } => {
                    let args = arguments::filled(args, SEED, *seed);
                    let line = shell_line([&program.name].into_iter().chain(&args));
                    format!("`{}`", text::one_line(line, 200))
                }
            },
        }
    }

    /// The test, whose answer is only there if it is one of the problem's; or why the generator failed.
    pub(in crate::stress) async fn make(&self, recipe: &Recipe) -> Result<Result<Test, Unusable>> {
        let problem = self.jury.problem;
        let (maker, seed, size, args, is_guess) = match *recipe {
            Recipe::Test(index) => return Ok(Ok(problem.task.tests[index].clone())),
            Recipe::Made { maker, seed, size, ref args, is_guess } => {
                (maker, seed, size, args, is_guess)
            }
        };
        let mut test = problem.extra_test("stress", Data::empty());
        test.input = match &self.makers[maker] {
            &Maker::Choices(generator) => {
                blocking(move || Data::bytes(generator(&mut Choices::seeded(seed, ""), size))).await
            }
            Maker::Variations(variations) => {
                let variations = variations.clone();
                test.settings = variations.base(seed).with_input(Data::empty()).settings;
                blocking(move || Data::bytes(variations.vary(seed, size))).await
            }
            Maker::Command { program, settings, .. } => {
                // With sizes that it was not meant for, a generator may look for ever for what is not there.
                let time = Duration::from_secs(if is_guess { 2 } else { 30 });
                let call = Call {
                    args: arguments::filled(args, SEED, seed),
                    time,
                    output_mib: 256,
                    collect_files: !self.is_users,
                    ..Call::default()
                };
                let run = execute(&self.jury.session.engine, program, call).await?;
                if let Some((_, cause)) = run.fault {
                    let last_words = run.stderr.lines().rfind(|line| !line.trim().is_empty());
                    let words = last_words.map_or(String::new(), |words| format!(": {words}"));
                    return Ok(Err(Unusable::Generator(format!("it {cause}{words}"))));
                }
                let written = run.files.into_iter().find(|(name, _)| name == "testcase.in");
                let input =
                    problem.task.text.tidy(&written.map_or(run.stdout, |(_, data)| data))?;
                if input.is_empty() {
                    return Ok(Err(Unusable::Generator("it printed nothing".to_owned())));
                }
                test.settings = settings.clone();
                Data::bytes(input)
            }
        };
        Ok(Ok(test))
    }

    /// Small legal inputs, from which to learn what an input's numbers mean.
    pub(in crate::stress) async fn samples(&self) -> Vec<String> {
        const COUNT: u64 = 24;
        const MAX_BYTES: u64 = 32 << 10;
        let own = self.tests.iter().take(COUNT as usize).map(|&index| Recipe::Test(index));
        let generated = (0..COUNT).filter_map(|run| self.fresh(run, run * ROUND / 2 / COUNT));
        let is_legal =
            |recipe: &Recipe| self.is_users || self.tests.is_empty() && !recipe.is_guess();
        let recipes = Vec::from_iter(own.chain(generated.filter(is_legal)));
        let made =
            futures_util::future::join_all(recipes.iter().map(|recipe| self.make(recipe))).await;
        let inputs = made.into_iter().flatten().flatten().map(|test| test.input);
        inputs.filter_map(|input| text_within(&input, MAX_BYTES)).collect()
    }
}
