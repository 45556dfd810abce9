//! Runs a package's answer validators, which look at the form of its answer files.

use futures_util::{StreamExt, stream};

use super::findings::because;
use super::memo::Memo;
use super::{Audit, Finding, Kind};
use crate::data::Data;
use crate::digest::Key;
use crate::engine::{BuildError, Call, Program};
use crate::error::Result;
use crate::problem::Test;

const INPUT_FILE: &str = "testcase.in";

pub(super) async fn check(audit: &Audit<'_>) -> Result<()> {
    let validators = &audit.problem.answer_validators;
    // The answer files of other problems are not outputs.
    if validators.is_empty() || !audit.is_batch() {
        return Ok(());
    }
    let memo = Memo::open(audit, "answer format");
    for source in validators {
        match audit.engine.build(source).await {
            Ok(program) => check_with(audit, &memo, &program).await?,
            Err(BuildError::Compile(words)) => {
                let name = &source.name;
                audit.found(Finding::not_compiling(Kind::BrokenProgram, name, words));
            }
            Err(BuildError::Unavailable(why)) => {
                audit.unchecked(format!("an answer validator: {why}"));
            }
            Err(BuildError::Failed(error)) => return Err(error),
        }
    }
    Ok(())
}

async fn check_with(audit: &Audit<'_>, memo: &Memo<'_>, validator: &Program) -> Result<()> {
    let mut refusals = stream::iter(&audit.problem.tests)
        .map(async |test| (test, refusal(audit, memo, validator, test).await))
        .buffered(audit.width());
    while let Some((test, refusal)) = refusals.next().await {
        let Some((said, crashed)) = refusal? else {
            continue;
        };
        let file = audit.file_name(&test.answer, &test.name, "ans");
        let (name, cause) = (&validator.name, because(&said));
        if crashed {
            let crashes = format!("crashes on {file}{cause}");
            audit.found(Finding::that(Kind::ValidatorCrash, name, crashes).on(&test.name));
            break;
        }
        let refused = format!("is refused by {name}{cause}");
        audit.found(Finding::that(Kind::AnswerRefused, &file, refused).on(&test.name));
    }
    Ok(())
}

/// What the validator said against the answer, and whether it crashed.
async fn refusal(
    audit: &Audit<'_>,
    memo: &Memo<'_>,
    validator: &Program,
    test: &Test,
) -> Result<Option<(String, bool)>> {
    let key =
        Key::new("answer format").add(validator.digest).add(audit.judging.test_key(test)?).finish();
    let work = async || {
        let mut call = Call { stdin: Data::bytes(test.answer.read_clean()?), ..Call::default() };
        let is_grammar = validator.language == "ctd";
        if !is_grammar {
            call.args = vec![INPUT_FILE.to_owned()];
            call.files = vec![(INPUT_FILE.to_owned(), test.input.clone())];
        }
        let ran = audit.engine.execute(validator, call).await?;
        let is_valid = ran.code == Some(42) || (is_grammar && ran.code == Some(0));
        let said = match ran.fault {
            Some((_, cause)) if ran.stderr.trim().is_empty() => cause,
            _ => ran.stderr,
        };
        Ok((!is_valid).then_some((said, ran.code.is_none())))
    };
    let is_sure = |refusal: &Option<(String, bool)>| !matches!(refusal, Some((_, true)));
    memo.recall_if(key, work, is_sure).await
}
