//! Follows a recipe: runs a generator, or takes a test.

use std::time::Duration;

use judge_testgen::Choices;

use super::arguments::{self, SEED};
use super::{Inputs, Maker, ROUND, Recipe};
use crate::data::Data;
use crate::engine::{Call, Program, blocking};
use crate::error::Result;
use crate::problem::Test;
use crate::stress::bench::text_within;
use crate::text;

impl Inputs<'_> {
    pub(in crate::stress) fn describe(&self, recipe: &Recipe) -> String {
        match recipe {
            Recipe::Test(index) => format!("the test {}", self.judging.problem.tests[*index].name),
            Recipe::Made { maker, seed, size, args, .. } => match &self.makers[*maker] {
                Maker::Choices(_) => format!("the generator at size {size}"),
                Maker::Variations(variations) => {
                    format!("a variation of the test {}", variations.base(*seed).name)
                }
                Maker::Command { program, .. } => {
                    let args = arguments::filled(args, SEED, *seed);
                    let words =
                        [&program.name].into_iter().chain(&args).map(|word| text::shell_word(word));
                    format!("`{}`", text::one_line(Vec::from_iter(words).join(" "), 200))
                }
            },
        }
    }

    /// The test, whose answer is only there if it is one of the problem's; or why the generator failed.
    pub(in crate::stress) async fn make(&self, recipe: &Recipe) -> Result<Result<Test, String>> {
        let problem = self.judging.problem;
        let (maker, seed, size, args, is_guess) = match recipe {
            Recipe::Test(index) => return Ok(Ok(problem.tests[*index].clone())),
            Recipe::Made { maker, seed, size, args, is_guess } => {
                (*maker, *seed, *size, args, *is_guess)
            }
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
                let input = self.run(program, call).await?;
                input.map(|input| Test { settings: settings.clone(), ..test(input) })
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
        let written = run.files.into_iter().find(|(name, _)| name == "testcase.in");
        let input = written.map_or(run.stdout, |(_, data)| data).read_clean()?;
        Ok(if input.is_empty() {
            Err("it printed nothing".to_owned())
        } else {
            Ok(Data::bytes(input))
        })
    }

    /// Small legal inputs, from which to learn what an input's numbers mean.
    pub(in crate::stress) async fn samples(&self) -> Vec<String> {
        const COUNT: u64 = 24;
        const MAX_BYTES: u64 = 32 << 10;
        let own = self.tests.iter().take(COUNT as usize).map(|&index| Recipe::Test(index));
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
        inputs.filter_map(|input| text_within(&input, MAX_BYTES)).collect()
    }
}
