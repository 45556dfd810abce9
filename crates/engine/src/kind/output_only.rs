//! A submission that is the outputs themselves.

use std::collections::BTreeMap;

use judge_model::decide::{CheckerVerdict, Facts};
use judge_model::{Data, Result, Test, Text};

use super::pass::Pass;
use crate::build::outputs;

pub(super) fn look_up(outputs: &BTreeMap<String, Data>, test: &Test, text: Text) -> Result<Pass> {
    if let Some(output) = outputs.get(&test.name) {
        return Ok(Pass::of_output(Data::bytes(text.read(output)?)));
    }
    let cause = format!("no output was handed in, such as {}", outputs::usual_name(test));
    let facts = Facts { checker: Some(CheckerVerdict::Reject(cause)), ..Facts::default() };
    Ok(Pass { facts, needs_check: false, ..Pass::of_output(Data::empty()) })
}
