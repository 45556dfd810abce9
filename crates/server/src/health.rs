//! Whether a submission that came now would be stored and judged.

use std::sync::Arc;

use judge_engine::blocking;
use judge_model::{Error, Explain, Result};

use crate::disks;
use crate::service::Service;

/// Anyone may read the error, so it names no path and no problem.
pub(crate) async fn check(service: &Arc<Service>) -> Result<()> {
    service.store.check().await?;
    let own = service.clone();
    blocking(move || {
        disks::probe(&own.config.data).cannot("write to the store's folder")?;
        disks::check_judging(&own.engine)
    })
    .await?;
    // Once there is room, one that was stalled only waits for its turn.
    let is_low = disks::is_low(&service.engine) || disks::is_low_at(&service.config.data);
    if is_low && service.live.borrow().values().any(|progress| progress.borrow().is_stalled) {
        return Err(Error::judge("submissions are waiting for room on a disk; see the log"));
    }
    if !service.catalog.broken().is_empty() {
        return Err(Error::judge("a problem was damaged and cannot be loaded again; see the log"));
    }
    Ok(())
}
