//! Judges what the journal lacks, here or on workers. The scoring is left to `results`.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use judge_engine::{Backend, Dialogue, Event, Plan};
use judge_languages::CompileError;
use judge_model::{ErrorKind, Result, Verdict};

use super::work::{Finding, Job, Work, unrun};
use judge_queue::{Server, Workers};

const CLEARING_TIME: Duration = Duration::from_secs(10);

pub(crate) async fn here(work: &Work) -> Result<()> {
    let open = work.jobs.iter().filter(|job| !work.missing(job).is_empty());
    for setup in BTreeSet::from_iter(open.map(|job| job.setup)) {
        work.setups[setup].session.prepare().await?;
    }
    all_jobs(work, &work.engine).await
}

pub(crate) async fn on_workers(work: &Work, server: &Server, reuse: bool) -> Result<()> {
    let grading = work.journal().identity();
    let workers = Workers::for_grading(server, &work.engine, grading).await?;
    if !reuse {
        workers.clear().await?;
    }
    all_jobs(work, &workers).await?;
    work.journal().sync()?;
    // Every result is safe here, and the server drops what is left in time.
    let _ = tokio::time::timeout(CLEARING_TIME, workers.clear()).await;
    Ok(())
}

async fn all_jobs(work: &Work, backend: &dyn Backend) -> Result<()> {
    // One more than the slots, so that none idles between two programs.
    let at_once = backend.width() + 1;
    let jobs = stream::iter(&work.jobs).map(|job| one_job(work, backend, job));
    jobs.buffer_unordered(at_once).try_collect().await
}

async fn one_job(work: &Work, backend: &dyn Backend, job: &Job) -> Result<()> {
    let tests = work.missing(job);
    let Some(&last) = tests.last() else { return Ok(()) };
    let mut origin = work.engine.origin(job.toolchain.clone().unwrap_or_default());
    let source = match job.source() {
        Ok(source) => source,
        Err(error) => {
            return work.record(job, &origin, Finding::Unrun(Verdict::Je, error.to_string()));
        }
    };
    let plan =
        Plan { tests: Some(tests), all: true, dialogue: Dialogue::OnFailure, ..Plan::default() };
    let mut judgement = backend.judge(&work.setups[job.setup].session, source, plan);
    let (verdict, words) = loop {
        match judgement.next().await {
            Some(Event::Origin(of_worker)) => origin = of_worker,
            Some(Event::Test(test, result)) => {
                work.record(job, &origin, Finding::Test(test, result))?;
                if test == last {
                    return Ok(());
                }
            }
            Some(Event::Done(Ok(report))) if report.verdict == Verdict::Ce => {
                let error =
                    CompileError { message: report.message, output: report.compiler_output };
                return work.record(job, &origin, Finding::CompileError(error));
            }
            Some(Event::Done(Ok(report))) if report.compiler_output.is_empty() => {
                break (report.verdict, report.message);
            }
            Some(Event::Done(Ok(report))) => break (report.verdict, report.compiler_output),
            // Such as a queue without room, which would fail every other job too.
            Some(Event::Done(Err(error))) if error.kind() == ErrorKind::BadConfig => {
                return Err(error);
            }
            Some(Event::Done(Err(error))) => break unrun(error),
            Some(_) => {}
            None => break (Verdict::Je, "the judgement ended without a report".to_owned()),
        }
    };
    work.record(job, &origin, Finding::Unrun(verdict, words))
}
