//! Runs the input validators on the tests, and on the cases that test the validators.

mod corruption;

use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};
use judge_engine::Memo;
use judge_formats::jury::validate::{Bound, Refusal, ValidateAs};
use judge_formats::problem::{CaseKind, ValidatorCase};
use judge_model::{Key, Result, Test};

use super::bounds::Reached;
use super::findings::{MOST_CRASHES, because};
use super::programs::{Built, build_all};
use super::{Audit, Finding, Kind};

#[derive(Default)]
pub(super) struct Inputs {
    pub validated: usize,
    pub cases: usize,
    /// The tests whose input is not valid.
    pub refused: BTreeSet<usize>,
    crashes: usize,
}

pub(super) async fn check(audit: &Audit<'_>) -> Result<Inputs> {
    let helpers = &audit.problem.input_validators;
    let Built { programs, is_broken, unavailable } =
        build_all(audit, helpers.iter().map(|helper| &helper.source)).await?;
    for why in &unavailable {
        audit.unchecked(format!("an input validator: {why}"));
    }
    if is_broken || programs.is_empty() {
        audit.unchecked(match helpers.len() {
            _ if is_broken => "the inputs, as a validator does not compile",
            0 => "the inputs, as there is no input validator",
            _ => "the inputs, as no validator can run here",
        });
        audit.advance(audit.problem.task.tests.len());
        return Ok(Inputs::default());
    }
    let validator =
        Validator { audit, memo: audit.memo("inputs"), complete: unavailable.is_empty() };
    let mut inputs = validator.check_tests().await?;
    if inputs.crashes == MOST_CRASHES {
        audit.unchecked("any further input, as a validator keeps crashing");
        return Ok(inputs);
    }
    inputs.cases = validator.check_cases().await?;
    if validator.complete {
        corruption::probe(audit, &validator, &inputs.refused).await?;
    }
    Ok(inputs)
}

/// All the input validators that run here, as one.
pub(super) struct Validator<'a> {
    audit: &'a Audit<'a>,
    memo: Memo,
    /// If one is missing, what the others accept may be for it to refuse.
    complete: bool,
}

impl Validator<'_> {
    /// Validates an input that is meant to be invalid, byte for byte as it is.
    pub(super) async fn refusal_of_raw(&self, test: &Test) -> Result<Option<Refusal>> {
        let how = ValidateAs { raw: true, with_bounds: false };
        Ok(self.validate(test, how).await?.0)
    }

    async fn validate(
        &self,
        test: &Test,
        how: ValidateAs,
    ) -> Result<(Option<Refusal>, Vec<Bound>)> {
        let jury = &self.audit.jury;
        let key = Key::new("validation")
            .add(jury.validation_key(test).await?)
            .add([u8::from(how.raw), u8::from(how.with_bounds)])
            .finish();
        let work = async || {
            let validation = jury.validate(test, how).await?;
            Ok((validation.refusal, validation.bounds))
        };
        // A crash on a real test may be a limit that a busy machine tripped.
        let is_sure = |(refusal, _): &(Option<Refusal>, _)| {
            how.raw || !refusal.as_ref().is_some_and(|refusal| refusal.crashed)
        };
        self.memo.recall_if(key, work, is_sure).await
    }

    async fn check_tests(&self) -> Result<Inputs> {
        let audit = self.audit;
        let how = ValidateAs { raw: false, with_bounds: true };
        let mut validations = stream::iter(audit.problem.task.tests.iter().enumerate())
            .map(async |(index, test)| (index, test, self.validate(test, how).await))
            .buffered(audit.width());
        let mut inputs = Inputs::default();
        let mut reached = Reached::new(audit);
        let mut refusers = BTreeSet::new();
        while inputs.crashes < MOST_CRASHES
            && let Some((index, test, validation)) = validations.next().await
        {
            audit.advance(1);
            inputs.validated += 1;
            let (refusal, bounds) = validation?;
            reached.add(index, &bounds);
            let Some(refusal) = refusal else { continue };
            audit.found(self.refused(Kind::InvalidInput, test, &refusal));
            if refusal.crashed {
                inputs.crashes += 1;
            } else {
                inputs.refused.insert(index);
                refusers.insert(refusal.validator);
            }
        }
        let refuses_all = inputs.validated > 1 && inputs.refused.len() == inputs.validated;
        match refusers.first() {
            // A test that did not pass may be the one that reaches a bound.
            None if inputs.crashes == 0 => reached.report(audit),
            Some(validator) if refuses_all && refusers.len() == 1 => {
                let predicate = "refuses every input, so the validator itself may be wrong";
                audit.found(Finding::that(Kind::AllInputsRefused, validator, predicate));
                inputs.refused.clear();
            }
            _ => {}
        }
        Ok(inputs)
    }

    /// Returns how many cases for the input validators were tried.
    async fn check_cases(&self) -> Result<usize> {
        let cases = &self.audit.problem.validator_cases;
        let mut findings =
            stream::iter(cases).map(|case| self.check_case(case)).buffered(self.audit.width());
        while let Some(finding) = findings.next().await {
            if let Some(finding) = finding? {
                self.audit.found(finding);
            }
        }
        let is_input = |case: &&ValidatorCase| {
            matches!(case.kind, CaseKind::InvalidInput | CaseKind::ValidInput)
        };
        Ok(cases.iter().filter(is_input).count())
    }

    async fn check_case(&self, case: &ValidatorCase) -> Result<Option<Finding>> {
        let test = &case.test;
        if !matches!(case.kind, CaseKind::InvalidInput) {
            let (refusal, _) = self.validate(test, ValidateAs::default()).await?;
            return Ok(refusal.map(|refusal| self.refused(Kind::ValidInputRefused, test, &refusal)));
        }
        let file = self.audit.file_name(&test.input, &test.name, "in");
        let finding = match self.refusal_of_raw(test).await? {
            Some(refusal) if refusal.crashed => Finding::that(
                Kind::SpoiledInputCrash,
                &refusal.validator,
                format_args!("crashes on {file}{}", because(&refusal.message)),
            ),
            Some(_) => return Ok(None),
            None if self.complete => Finding::that(
                Kind::InvalidInputAccepted,
                &file,
                "is meant to be invalid, but no input validator refuses it",
            ),
            None => {
                let why = "which only a validator that cannot run here might refuse";
                self.audit.unchecked(format!("{file}, {why}"));
                return Ok(None);
            }
        };
        Ok(Some(finding.on(&test.name)))
    }

    fn refused(&self, kind: Kind, test: &Test, refusal: &Refusal) -> Finding {
        let file = self.audit.file_name(&test.input, &test.name, "in");
        let output = if refusal.message.contains('\n') { &refusal.message } else { "" };
        Finding {
            output: output.to_owned(),
            ..Finding::refused(kind, &file, refusal).on(&test.name)
        }
    }
}
