//! Builds the package's own programs, so that one that does not compile is named once.

use futures_util::future::join_all;
use judge_engine::{BuildError, Program, build};
use judge_model::{Error, Result, Source};

use super::{Audit, Finding, Kind};

#[derive(Default)]
pub(super) struct Built {
    pub programs: Vec<Program>,
    /// Whether one of them does not compile.
    pub is_broken: bool,
    /// Why each program that this machine has no tools for cannot be built.
    pub unavailable: Vec<Error>,
}

pub(super) async fn build_all(
    audit: &Audit<'_>,
    sources: impl IntoIterator<Item = &Source>,
) -> Result<Built> {
    let builds =
        sources.into_iter().map(async |source| (source, build(audit.engine, source).await));
    let mut built = Built::default();
    for (source, program) in join_all(builds).await {
        match program {
            Ok(program) => built.programs.push(program),
            Err(BuildError::Compile(error)) => {
                audit.found(Finding::not_compiling(
                    Kind::BrokenProgram,
                    &source.name,
                    error.output,
                ));
                built.is_broken = true;
            }
            Err(BuildError::Unavailable(why)) => built.unavailable.push(why),
            Err(BuildError::Failed(error)) => return Err(error),
        }
    }
    Ok(built)
}
