//! Builds the package's own programs, so that one that does not compile is named once.

use futures_util::future::join_all;

use super::{Audit, Finding, Kind};
use crate::engine::BuildError;
use crate::error::{Error, Result};
use crate::problem::Helper;

/// How many of the input validators can run here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Validators {
    None,
    Some,
    All,
}

pub(super) async fn build_validators(audit: &Audit<'_>) -> Result<Validators> {
    let validators = &audit.problem.input_validators;
    let unbuilt = build(audit, validators).await?;
    let missing = unbuilt.unavailable.len();
    for why in unbuilt.unavailable {
        audit.unchecked(format!("an input validator: {why}"));
    }
    let why_none = if unbuilt.broken {
        "a validator does not compile"
    } else if validators.is_empty() {
        "there is no input validator"
    } else if missing == validators.len() {
        "no validator can run here"
    } else if missing > 0 {
        return Ok(Validators::Some);
    } else {
        return Ok(Validators::All);
    };
    audit.unchecked(format!("the inputs, as {why_none}"));
    Ok(Validators::None)
}

/// Whether the interactor and the checkers compile.
pub(super) async fn build_checkers(audit: &Audit<'_>) -> Result<bool> {
    let problem = audit.problem;
    let unbuilt = build(audit, problem.interactor.iter().chain(&problem.checkers)).await?;
    match unbuilt.unavailable.first() {
        Some(why) => Err(Error::input(why)),
        None => Ok(!unbuilt.broken),
    }
}

#[derive(Default)]
struct Unbuilt {
    broken: bool,
    /// Why each program that this machine has no tools for cannot be built.
    unavailable: Vec<String>,
}

async fn build(audit: &Audit<'_>, helpers: impl IntoIterator<Item = &Helper>) -> Result<Unbuilt> {
    let builds = helpers
        .into_iter()
        .map(async |helper| (&helper.source.name, audit.engine.build(&helper.source).await));
    let mut unbuilt = Unbuilt::default();
    for (name, built) in join_all(builds).await {
        match built {
            Ok(_) => {}
            Err(BuildError::Compile(words)) => {
                audit.found(Finding::not_compiling(Kind::BrokenProgram, name, words));
                unbuilt.broken = true;
            }
            Err(BuildError::Unavailable(why)) => unbuilt.unavailable.push(why),
            Err(BuildError::Failed(error)) => return Err(error),
        }
    }
    Ok(unbuilt)
}
