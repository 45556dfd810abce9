//! Does the work on this machine.

use futures_util::{StreamExt, TryStreamExt, stream};
use judge_model::{Result, Verdict};

use super::journal::Origin;
use super::work;
use super::work::{Finding, Job, Work};

pub(crate) async fn run(work: &Work) -> Result<()> {
    // One more than the slots, so that none idles between two programs.
    let at_once = work.engine.jobs() + 1;
    let jobs = stream::iter(&work.jobs).map(|job| run_job(work, job));
    jobs.buffer_unordered(at_once).try_collect().await
}

async fn run_job(work: &Work, job: &Job) -> Result<()> {
    let tests = work.missing(job);
    if tests.is_empty() {
        return Ok(());
    }
    let session = &work.setups[job.setup].session;
    session.prepare().await?;
    let origin = Origin::new(&work.engine, job.toolchain.clone().unwrap_or_default());
    let mut stored = Ok(());
    let mut record = |finding| {
        if stored.is_ok() {
            stored = work.record(job, &origin, finding);
        }
    };
    match job.source() {
        Ok(source) => work::judge(session, source, tests, record).await,
        Err(error) => record(Finding::Unrun(Verdict::Je, error.to_string())),
    }
    stored
}
