//! Turns an input into a test that can be trusted, and judges a solution on it.

use std::time::Duration;

use super::inputs::{Inputs, Recipe};
use crate::data::Data;
use crate::engine::{Dialogue, Event, Judging, Program, ValidateAs};
use crate::error::{Error, Result};
use crate::problem::Test;
use crate::report::TestResult;
use crate::text;
use crate::verdict::Verdict;

pub(crate) struct Bench<'a> {
    pub judging: &'a Judging<'a>,
    pub inputs: &'a Inputs<'a>,
    /// `None` where a checker or an interactor needs no answer.
    reference: Option<&'a Program>,
    /// How long the reference may take.
    patience: Duration,
    is_validated: bool,
}

/// A legal input with its answer.
#[derive(Clone)]
pub(crate) struct Case {
    pub test: Test,
    pub(super) recipe: Recipe,
}

#[derive(Clone)]
pub(crate) struct Failure {
    pub case: Case,
    pub result: TestResult,
}

/// Why an input says nothing about the solution.
pub(super) enum Unusable {
    Generator(String),
    Invalid(String),
    Reference(Verdict, String),
}

impl<'a> Bench<'a> {
    pub async fn new(
        judging: &'a Judging<'a>,
        inputs: &'a Inputs<'a>,
        reference: Option<&'a Program>,
        patience: Duration,
    ) -> Result<Self> {
        judging.prepare().await?;
        // A validator that cannot be built here, or that takes anything, guards nothing.
        let junk = judging.problem.extra_test("junk", Data::bytes("\n\x01 ? \x01\n\n"));
        let is_validated = judging.validate(&junk, ValidateAs::default()).await?.refusal.is_some();
        Ok(Self { judging, inputs, reference, patience, is_validated })
    }

    pub fn is_validated(&self) -> bool {
        self.is_validated
    }

    pub fn origin(&self, case: &Case) -> String {
        self.inputs.describe(&case.recipe)
    }

    /// A fresh case as large as those at that `stage` of a round, if it turns out legal.
    pub async fn fresh_case(&self, run: u64, stage: u64) -> Result<Option<Case>> {
        let Some(recipe) = self.inputs.fresh(run, stage) else {
            return Ok(None);
        };
        let made = match self.inputs.make(&recipe).await? {
            Ok(test) => self.complete(test).await?,
            Err(cause) => Err(Unusable::Generator(cause)),
        };
        match made {
            Ok(test) => Ok(Some(Case { test, recipe })),
            Err(unusable) if self.back_off(&recipe, &unusable) => Ok(None),
            Err(unusable) => self.excuse(&recipe, unusable).map(|()| None),
        }
    }

    /// Validates the input and gives it an answer.
    pub(super) async fn complete(&self, mut test: Test) -> Result<Result<Test, Unusable>> {
        if let Some(refusal) = self.judging.validate(&test, ValidateAs::default()).await?.refusal {
            return Ok(Err(Unusable::Invalid(format!(
                "{} says: {}",
                refusal.validator, refusal.message
            ))));
        }
        if let Some(reference) = self.reference {
            test.answer = match self.judging.answer_within(reference, &test, self.patience).await? {
                // In memory, so that a case holds no file open.
                Ok(answer) => Data::bytes(answer.head(u64::MAX)?),
                Err((verdict, cause)) => return Ok(Err(Unusable::Reference(verdict, cause))),
            };
        }
        Ok(Ok(test))
    }

    /// Before a solution is blamed, the checker or interactor must accept the reference.
    pub(super) async fn vouch(&self, test: &Test) -> Result<(), Unusable> {
        let problem = self.judging.problem;
        let Some(reference) = self.reference else {
            return Ok(());
        };
        let (verdict, message) = if problem.interactor.is_some() || problem.passes.is_some() {
            let result = self.judging.test(reference, test, Dialogue::Never).await;
            (result.verdict, result.message)
        } else if problem.checkers.is_empty() {
            return Ok(());
        } else {
            let checked = self.judging.check(test, &test.answer).await;
            (checked.verdict, checked.message)
        };
        match verdict {
            Verdict::Ac => Ok(()),
            _ => Err(Unusable::Reference(verdict, message)),
        }
    }

    /// Whether the reference passes where a solution failed.
    pub async fn is_fair(&self, test: &Test) -> bool {
        self.vouch(test).await.is_ok()
    }

    /// Lowers the sizes to come if the input was too large for the reference, and says whether it did.
    pub(super) fn back_off(&self, recipe: &Recipe, unusable: &Unusable) -> bool {
        let Unusable::Reference(verdict @ (Verdict::Tle | Verdict::Mle), _) = unusable else {
            return false;
        };
        let Some(size) = self.inputs.stay_below(recipe) else {
            return false;
        };
        let warning = format!(
            "the reference gets {verdict} at size {size}, so the search stays below that; see --max-size"
        );
        self.judging.engine.emit(Event::Warning(&warning));
        true
    }

    /// Skips an input that cannot be used, or ends the search where the user can mend its cause.
    pub(super) fn excuse(&self, recipe: &Recipe, unusable: Unusable) -> Result<()> {
        let origin = self.inputs.describe(recipe);
        let (kind, message) = match unusable {
            _ if recipe.is_guess() => return Ok(()),
            Unusable::Generator(cause) => {
                ("on which a generator fails", format!("the generator failed as {origin}: {cause}"))
            }
            Unusable::Invalid(cause) => (
                "that give an invalid input",
                format!("the input from {origin} is invalid: {cause}"),
            ),
            Unusable::Reference(verdict, cause) => {
                let name = self.reference.map_or("", |reference| &reference.name);
                (
                    "",
                    format!(
                        "the reference {name} gets {verdict} on the input from {origin}: {cause}"
                    ),
                )
            }
        };
        // A package may well retry its generator until an input is valid.
        if self.inputs.is_users || kind.is_empty() {
            return Err(Error::judge(text::one_line(message, 600)));
        }
        self.judging.engine.emit(Event::Warning(&format!("seeds {kind} are skipped")));
        Ok(())
    }
}

/// The data as clean text, if it is text and no larger than that.
pub(super) fn text_within(data: &Data, max_bytes: u64) -> Option<String> {
    data.size().ok().filter(|size| *size <= max_bytes)?;
    String::from_utf8(data.read_clean().ok()?).ok()
}
