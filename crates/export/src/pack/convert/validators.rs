//! Writes the input validators, and the checker or interactor.

use judge_model::{Helper, Protocol, Result};

use super::{Conversion, leaf, safe_name, stem};
use crate::pack::{adapter, copy};
use judge_formats::jury::testlib;

pub(super) fn write(conversion: &mut Conversion<'_>) -> Result<()> {
    let problem = conversion.problem;
    for validator in &problem.input_validators {
        let source = match validator.protocol {
            Protocol::Icpc => validator.source.clone(),
            Protocol::Testlib | Protocol::Cms => {
                adapter::input_validator(&conversion.jury.session.engine, &validator.source)?
            }
        };
        conversion.add_program("input_validators", &source);
    }

    for validator in problem.answer_validators.iter().filter(|it| it.files.len() > 1) {
        let whole = match testlib::protocol(validator) {
            Protocol::Icpc => validator.clone(),
            _ => adapter::input_validator(&conversion.jury.session.engine, validator)?,
        };
        copy::replace(
            &mut conversion.tree,
            &format!("answer_validators/{}", validator.name),
            &whole,
        );
    }

    let helpers: Vec<_> = problem.task.referees().collect();
    let is_adaptable = |helper: &&Helper| {
        helper.protocol != Protocol::Icpc && helper.protocol == helpers[0].protocol
    };
    let sources = if helpers.is_empty() {
        Vec::new()
    } else if helpers.iter().all(is_adaptable) && problem.task.checkers.len() <= 1 {
        vec![adapter::output_validator(&conversion.jury.session.engine, problem)?]
    } else if helpers.len() == 1 || (conversion.is_legacy() && problem.task.interactor().is_none())
    {
        helpers.iter().map(|helper| helper.source.clone()).collect()
    } else {
        return Err(conversion.refusal("several output validators"));
    };
    for source in sources {
        let folder = if conversion.is_legacy() {
            format!("output_validators/{}", safe_name(stem(leaf(&source.name))))
        } else {
            "output_validator".to_owned()
        };
        conversion.tree.add_files(&folder, &source.files);
    }
    Ok(())
}
