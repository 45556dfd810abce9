//! Whether the folders that the server writes to have room.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use judge_engine::Engine;
use judge_model::{Explain, Result};

/// A folder that cannot take a file of this size is full.
const PROBE_BYTES: usize = 64 << 10;
/// With less than this, an ordinary build or run can fail for want of room.
const LOW_BYTES: u64 = 16 << 20;

/// Fails if the cache or the working folders cannot be written to. A deleted cache is made again.
pub(crate) fn check_judging(engine: &Engine) -> Result<()> {
    engine.store().restore()?;
    probe(engine.store().root()).cannot("write to the cache")?;
    match temp_folder(engine) {
        Some(folder) => probe(&folder).cannot("write to the temporary folder"),
        None => Ok(()),
    }
}

/// Whether the cache or the working folders have little room.
pub(crate) fn is_low(engine: &Engine) -> bool {
    is_low_at(engine.store().root()) || temp_folder(engine).as_deref().is_some_and(is_low_at)
}

pub(crate) fn is_low_at(folder: &Path) -> bool {
    let disk = rustix::fs::statvfs(folder);
    disk.is_ok_and(|it| it.f_blocks > 0 && it.f_bavail.saturating_mul(it.f_frsize) < LOW_BYTES)
}

/// A real write meets quotas and read-only mounts too.
pub(crate) fn probe(folder: &Path) -> io::Result<()> {
    tempfile::tempfile_in(folder)?.write_all(&[1; PROBE_BYTES])
}

/// Where the sandbox makes working folders, unless it has them in memory.
fn temp_folder(engine: &Engine) -> Option<PathBuf> {
    if engine.sandbox_layers().contains(&("namespaces", true)) {
        return None;
    }
    let chosen = std::env::temp_dir();
    let is_writable = rustix::fs::access(&chosen, rustix::fs::Access::WRITE_OK).is_ok();
    Some(if is_writable { chosen } else { "/tmp".into() })
}
