//! Keeps long work off the runtime's thread.

/// Runs long computation or file work off the runtime's thread.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}

/// Like [`blocking`], but work on only a few bytes is not worth waking a thread for.
pub async fn blocking_if_large<T: Send + 'static>(
    bytes: u64,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if bytes < 256 << 10 { work() } else { blocking(work).await }
}
