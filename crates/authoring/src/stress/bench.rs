//! Turns an input into a test that can be trusted, and judges a solution on it.

use std::time::Duration;

use judge_engine::{Dialogue, Program};
use judge_formats::jury::Jury;
use judge_formats::jury::validate::ValidateAs;
use judge_model::{Data, Error, Result, Test, TestResult, Verdict, text};

use super::inputs::{Inputs, Recipe, Unusable};

pub struct Bench<'a> {
    pub jury: &'a Jury<'a>,
    pub inputs: &'a Inputs<'a>,
    /// `None` where a checker or an interactor needs no answer.
    reference: Option<&'a Program>,
    /// How long the reference may take.
    patience: Duration,
    /// Whether a validator tells illegal inputs from legal ones.
    pub is_validated: bool,
}

/// A legal input with its answer.
#[derive(Clone)]
pub struct LegalTest {
    pub test: Test,
    pub recipe: Recipe,
}

#[derive(Clone)]
pub struct Failure {
    pub case: LegalTest,
    pub result: TestResult,
}

impl<'a> Bench<'a> {
    pub async fn new(
        jury: &'a Jury<'a>,
        inputs: &'a Inputs<'a>,
        reference: Option<&'a Program>,
        patience: Duration,
    ) -> Result<Self> {
        jury.session.prepare().await?;
        // A validator that cannot be built here, or that takes anything, guards nothing.
        let junk = jury.problem.extra_test("junk", Data::bytes("\n\x01 ? \x01\n\n"));
        let is_validated = jury.validate(&junk, ValidateAs::default()).await?.refusal.is_some();
        Ok(Self { jury, inputs, reference, patience, is_validated })
    }

    /// A fresh case as large as those at that `stage` of a round, if it turns out legal.
    pub async fn fresh_case(&self, run: u64, stage: u64) -> Result<Option<LegalTest>> {
        let Some(recipe) = self.inputs.fresh(run, stage) else {
            return Ok(None);
        };
        let made = match self.inputs.make(&recipe).await? {
            Ok(test) => self.complete(test).await?,
            unusable => unusable,
        };
        match made {
            Ok(test) => Ok(Some(LegalTest { test, recipe })),
            Err(unusable) if self.back_off(&recipe, &unusable) => Ok(None),
            Err(unusable) => self.excuse(&recipe, unusable).map(|()| None),
        }
    }

    /// Validates the input and gives it an answer.
    pub(super) async fn complete(&self, mut test: Test) -> Result<Result<Test, Unusable>> {
        if let Some(refusal) = self.jury.validate(&test, ValidateAs::default()).await?.refusal {
            let cause = format!("{} says: {}", refusal.validator, refusal.message);
            return Ok(Err(Unusable::Invalid(cause)));
        }
        if let Some(reference) = self.reference {
            test.answer =
                match self.jury.session.answer_within(reference, &test, self.patience).await? {
                    // In memory, so that a case holds no file open.
                    Ok(answer) => Data::bytes(answer.head(u64::MAX)?),
                    Err((verdict, cause)) => return Ok(Err(Unusable::Reference(verdict, cause))),
                };
        }
        Ok(Ok(test))
    }

    /// Before a solution is blamed, the checker or interactor must accept the reference.
    pub(super) async fn vouch(&self, test: &Test) -> Result<(), Unusable> {
        let problem = self.jury.problem;
        let Some(reference) = self.reference else {
            return Ok(());
        };
        let result = if problem.task.interactor().is_some() || problem.task.passes.is_some() {
            self.jury.session.test(reference, test, Dialogue::Never).await
        } else if problem.task.checkers.is_empty() {
            return Ok(());
        } else {
            self.jury.session.check(test, &test.answer).await
        };
        match result.verdict {
            Verdict::Ac => Ok(()),
            verdict => Err(Unusable::Reference(verdict, result.message)),
        }
    }

    /// Lowers the sizes to come if the input was too large for the reference, and says whether it did.
    pub(super) fn back_off(&self, recipe: &Recipe, unusable: &Unusable) -> bool {
        let Unusable::Reference(verdict @ (Verdict::Tle | Verdict::Mle), _) = unusable else {
            return false;
        };
        let Some(size) = self.inputs.stay_below(recipe) else {
            return false;
        };
        let warning =
            format!("the reference gets {verdict} at size {size}, so the search stays below that");
        self.jury.session.engine.warn(&warning);
        true
    }

    /// Skips an input that cannot be used, or ends the search where the user can fix its cause.
    pub(super) fn excuse(&self, recipe: &Recipe, unusable: Unusable) -> Result<()> {
        let origin = self.inputs.describe(recipe);
        // A package may well retry its generator until an input is valid.
        let is_package = !self.inputs.is_users;
        let message = match unusable {
            _ if recipe.is_guess() => return Ok(()),
            Unusable::Generator(_) if is_package => return self.skip("on which a generator fails"),
            Unusable::Invalid(_) if is_package => return self.skip("that give an invalid input"),
            Unusable::Generator(cause) => format!("the generator failed as {origin}: {cause}"),
            Unusable::Invalid(cause) => format!("the input from {origin} is invalid: {cause}"),
            Unusable::Reference(verdict, cause) => {
                let name = self.reference.map_or("", |reference| &reference.name);
                format!("the reference {name} gets {verdict} on the input from {origin}: {cause}")
            }
        };
        Err(Error::judge(text::one_line(message, 600)))
    }

    fn skip(&self, which: &str) -> Result<()> {
        self.jury.session.engine.warn(&format!("seeds {which} are skipped"));
        Ok(())
    }
}
