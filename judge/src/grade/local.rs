//! Does the work on this machine.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::work::{self, Finding, Task, Work};
use crate::error::Result;
use crate::verdict::Verdict;

pub(super) async fn run(work: &Work<'_>) -> Result<()> {
    // One more than the slots, so that none idles between two programs.
    let at_once = work.engine.jobs() + 1;
    let tasks = stream::iter(&work.tasks).map(|task| run_task(work, task));
    tasks.buffer_unordered(at_once).try_collect().await
}

async fn run_task(work: &Work<'_>, task: &Task) -> Result<()> {
    let tests = work.missing(task);
    if tests.is_empty() {
        return Ok(());
    }
    let judging = &work.setups[task.setup].judging;
    judging.prepare().await?;
    let origin = work::origin(work.engine, &task.program.language).await;
    let mut stored = Ok(());
    let mut record = |finding| {
        if stored.is_ok() {
            stored = work.record(task, &origin, finding);
        }
    };
    match task.source() {
        Ok(source) => work::judge(judging, &source, tests, record).await,
        Err(error) => record(Finding::Unrun(Verdict::Je, error.to_string())),
    }
    stored
}
