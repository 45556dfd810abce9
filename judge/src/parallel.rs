//! Runs many jobs on the engine at once, with progress.

use futures_util::{StreamExt, TryStreamExt, stream};

use crate::engine::{Engine, Event};
use crate::error::Result;

/// The results in the order of the jobs, or the error of the first that fails.
pub(crate) async fn in_parallel<T>(
    engine: &Engine,
    label: &str,
    jobs: impl ExactSizeIterator<Item = impl Future<Output = Result<T>>>,
) -> Result<Vec<T>> {
    let total = jobs.len() as u64;
    // More than there are slots, so that one slow job leaves none of them idle.
    let mut running = stream::iter(jobs).buffered(4 * engine.jobs());
    let mut results = Vec::new();
    while let Some(result) = running.try_next().await? {
        results.push(result);
        let done = results.len() as u64;
        engine.emit(Event::Progress { label, done, total });
    }
    Ok(results)
}
