//! Runs many jobs on the engine at once, with progress.

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, TryStreamExt, stream};
use judge_engine::Engine;
use judge_model::Result;

/// The results in the order of the jobs, or the error of the first that fails.
/// It is boxed, since the compiler cannot see through the jobs' closures that it is `Send`.
pub fn in_parallel<'a, T: Send + 'a>(
    engine: &'a Engine,
    label: &'a str,
    jobs: impl ExactSizeIterator<Item = impl Future<Output = Result<T>> + Send + 'a> + Send + 'a,
) -> BoxFuture<'a, Result<Vec<T>>> {
    let (total, mut done) = (jobs.len() as u64, 0);
    let advance = move |_: &T| {
        done += 1;
        engine.progress(label, done, total);
    };
    // More than there are slots, so that one slow job leaves none of them idle.
    Box::pin(stream::iter(jobs).buffered(4 * engine.jobs()).inspect_ok(advance).try_collect())
}
