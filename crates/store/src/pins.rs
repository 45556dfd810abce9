//! Which entries are in use, for every process to see.
//!
//! Each process lists its own in one file that it keeps locked, so a list ends with its process.
//! A lock on each entry would take a descriptor for each of a package's generated tests.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use judge_model::Digest;
use tempfile::NamedTempFile;

const SLOT_BYTES: usize = 16;

pub(super) struct Pins {
    folder: PathBuf,
    /// Locked alone while entries are evicted, so that none is pinned meanwhile.
    gate: File,
    list: NamedTempFile,
    slots: u64,
    free: Vec<u64>,
}

impl Pins {
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        let gate = File::open(folder)?;
        gate.lock_shared()?;
        let list = NamedTempFile::new_in(folder)?;
        list.as_file().lock()?;
        gate.unlock()?;
        Ok(Self { folder: folder.to_owned(), gate, list, slots: 0, free: Vec::new() })
    }

    /// Whether other processes can still find the list.
    pub(super) fn is_listed(&self) -> bool {
        self.list.path().exists()
    }

    /// Lists the same entries in a new file, after the old one was deleted.
    pub(super) fn relist(&mut self) -> io::Result<()> {
        let mut slots = vec![0; self.list.as_file().metadata()?.len() as usize];
        self.list.as_file().read_exact_at(&mut slots, 0)?;
        let Self { gate, list, .. } = Self::open(&self.folder)?;
        list.as_file().write_all_at(&slots, 0)?;
        self.gate = gate;
        self.list = list;
        Ok(())
    }

    /// From now on the entry is not evicted. Returns the slot to release.
    pub(super) fn pin(&mut self, key: Digest) -> io::Result<u64> {
        let slot = self.free.pop().unwrap_or(self.slots);
        self.slots = self.slots.max(slot + 1);
        self.gate.lock_shared()?;
        let written = self.write(slot, key.as_ref());
        if written.is_err() {
            self.free.push(slot);
        }
        self.gate.unlock().and(written).map(|()| slot)
    }

    pub(super) fn release(&mut self, slot: u64) {
        let _ = self.write(slot, &[0; SLOT_BYTES]);
        self.free.push(slot);
    }

    fn write(&self, slot: u64, key: &[u8]) -> io::Result<()> {
        self.list.as_file().write_all_at(key, slot * SLOT_BYTES as u64)
    }

    /// Calls `evict` with the names of all pinned entries, while no more can be pinned.
    pub(super) fn while_fixed(&mut self, evict: impl FnOnce(&HashSet<String>)) -> io::Result<()> {
        self.gate.lock()?;
        let pinned = self.pinned().map(|pinned| evict(&pinned));
        self.gate.unlock().and(pinned)
    }

    fn pinned(&self) -> io::Result<HashSet<String>> {
        let mut pinned = HashSet::new();
        for list in fs::read_dir(&self.folder)? {
            let path = list?.path();
            // A process that ends takes its list along.
            let Ok(bytes) = fs::read(&path) else { continue };
            if is_abandoned(&path) {
                let _ = fs::remove_file(path);
            } else {
                let keys = bytes.as_chunks::<SLOT_BYTES>().0.iter();
                pinned.extend(keys.map(|&key| Digest::from(key).to_string()));
            }
        }
        Ok(pinned)
    }
}

/// Whether no process holds its lock.
fn is_abandoned(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}
