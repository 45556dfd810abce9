//! Runs a package's answer validators, which look at the form of its answer files.

use futures_util::{StreamExt, stream};
use judge_engine::{Call, Memo, Program, execute};
use judge_formats::jury::testlib;
use judge_formats::jury::validate::Refusal;
use judge_model::{Key, Protocol, Result, Test};

use super::{Audit, Finding, Kind, programs};

const INPUT_FILE: &str = "testcase.in";

pub(super) async fn check(audit: &Audit<'_>) -> Result<()> {
    let validators = &audit.problem.answer_validators;
    // The answer files of other problems are not outputs.
    if validators.is_empty() || !audit.is_batch() {
        return Ok(());
    }
    let memo = audit.memo("answer format");
    let built = programs::build_all(audit, validators).await?;
    for why in &built.unavailable {
        audit.unchecked(format!("an answer validator: {why}"));
    }
    for validator in &built.programs {
        let mut refusals = stream::iter(audit.problem.task.tests.iter())
            .map(async |test| (test, refusal(audit, &memo, validator, test).await))
            .buffered(audit.width());
        while let Some((test, refusal)) = refusals.next().await {
            let Some((message, crashed)) = refusal? else { continue };
            let refusal = Refusal { validator: validator.name.clone(), message, crashed };
            let file = audit.file_name(&test.answer, &test.name, "ans");
            audit.found(Finding::refused(Kind::AnswerRefused, &file, &refusal).on(&test.name));
            if crashed {
                break;
            }
        }
    }
    Ok(())
}

/// What the validator said against the answer, and whether it crashed.
async fn refusal(
    audit: &Audit<'_>,
    memo: &Memo,
    validator: &Program,
    test: &Test,
) -> Result<Option<(String, bool)>> {
    let key = Key::new("answer format")
        .add(validator.digest)
        .add(audit.jury.session.test_key(test)?)
        .finish();
    let work = async || {
        let mut call = Call {
            stdin: test.answer.clone(),
            stdin_as: audit.problem.task.text,
            ..Call::default()
        };
        let is_grammar = validator.language == "ctd";
        if !is_grammar {
            call.args = vec![INPUT_FILE.to_owned()];
            call.files = vec![(INPUT_FILE.to_owned(), test.input.clone())];
        }
        let ran = execute(audit.engine, validator, call).await?;
        let mut sources = audit.problem.answer_validators.iter();
        let is_testlibs =
            sources.any(|it| it.name == validator.name && testlib::protocol(it) != Protocol::Icpc);
        let is_valid = ran.code == Some(42) || ((is_grammar || is_testlibs) && ran.code == Some(0));
        let crashed = ran.has_crashed();
        let said = match ran.fault {
            Some((_, cause)) if ran.stderr.trim().is_empty() => cause,
            _ => ran.stderr,
        };
        Ok((!is_valid).then_some((said, crashed)))
    };
    let is_sure = |refusal: &Option<(String, bool)>| !matches!(refusal, Some((_, true)));
    memo.recall_if(key, work, is_sure).await
}
