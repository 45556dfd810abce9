//! An interactor that talks to a person.

use std::os::fd::OwnedFd;
use std::time::Duration;

use judge_model::decide::CheckerVerdict;
use judge_model::{Data, Error, Result};

use crate::referee::{CheckerReport, PassInput, Referees};
use crate::run::Runner;

const PATIENCE: Duration = Duration::from_secs(7 * 24 * 3600);

pub(crate) async fn play(
    runner: &Runner,
    referees: &Referees,
    input: &PassInput<'_>,
    [stdin, stdout]: [OwnedFd; 2],
) -> Result<CheckerReport> {
    let interactor = referees.interactor.as_ref().ok_or_else(|| Error::judge("no interactor"))?;
    let mut job = interactor.invocation(input).await?;
    (job.stdin, job.limits.own_wall) = (Some(stdin), Some(PATIENCE));
    let _slot = runner.slot().await;
    let mut report = interactor.read(&runner.run_into(&interactor.program, job, stdout).await?)?;
    if referees.checkers.is_empty() || !matches!(report.verdict, Some(CheckerVerdict::Accept(_))) {
        return Ok(report);
    }
    let checked = referees
        .check(runner, input, &report.output.take().unwrap_or_else(Data::empty), &[])
        .await?;
    Ok(CheckerReport { award: checked.award.or(report.award), ..checked })
}
