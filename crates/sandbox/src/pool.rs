//! Keeps cells warm, and lends each to one program after another.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::cell::Idle;
use crate::needs::Needs;
use crate::wire::{self, EntryKind, Load};
use crate::{Cell, Sandbox, View};

/// Past this, starting a cell of its own costs a program less than being copied into others.
const MAX_COPIED_BYTES: u64 = 16 << 20;

/// A sandbox, and its idle cells.
pub struct Pool {
    /// The one unused for longest first. Before `sandbox`, which waits for their launchers.
    idle: Mutex<VecDeque<Idle>>,
    sandbox: Sandbox,
    capacity: usize,
}

/// A program that borrows cells. Its folder must not change while this lives.
pub struct PooledProgram {
    view: View,
    needs: Arc<Needs>,
    /// What its folder holds, unless that is too much to copy.
    entries: Option<Vec<(String, EntryKind)>>,
}

impl PooledProgram {
    /// It shares cells only with programs of the same `kind` that may read the same paths.
    pub fn new(view: View, kind: &[u8]) -> Self {
        let entries = view.program.as_deref().map_or(Some(Vec::new()), small_tree);
        let needs = Needs::of(&view, Some(kind), entries.is_none());
        Self { view, needs: needs.into(), entries }
    }

    fn open_files(&self) -> io::Result<Vec<OwnedFd>> {
        let folder = self.view.program.clone().unwrap_or_default();
        let files = self.entries.iter().flatten().filter(|it| matches!(it.1, EntryKind::File));
        files.map(|(name, _)| Ok(File::open(folder.join(name))?.into())).collect()
    }
}

impl Pool {
    /// Keeps at most `capacity` idle cells.
    pub fn new(mut sandbox: Sandbox, capacity: usize) -> Self {
        let idle = Mutex::new(sandbox.spare.take().into_iter().collect());
        Self { idle, sandbox, capacity }
    }

    /// What the cells come from.
    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// A cell that shows this program, and nothing of any before it.
    pub async fn lend(&self, pooled: &PooledProgram) -> io::Result<Cell> {
        let is_private = self.is_private(&pooled.needs);
        let warm = std::iter::from_fn(|| self.take(&pooled.needs)).find_map(Idle::wake);
        let mut cell = match warm {
            Some(cell) => cell,
            None if is_private => self.sandbox.cell(&pooled.view).await?,
            None => self.sandbox.cell(&View { program: None, ..pooled.view.clone() }).await?,
        };
        let before = cell.lend(pooled.needs.clone());
        if is_private
            || before.as_ref().and_then(|it| it.program.as_ref()) == pooled.needs.program.as_ref()
        {
            return Ok(cell);
        }
        match pooled.entries.clone().filter(|_| self.sandbox.layers().namespaces) {
            Some(entries) => cell.load(Load::Copy(entries), &pooled.open_files()?).await?,
            None => cell.load(Load::InPlace(pooled.view.program.clone()), &[]).await?,
        }
        Ok(cell)
    }

    /// Takes back a lent cell whose run has ended. After an error, drop the cell instead.
    pub fn take_back(&self, cell: Cell) {
        let (cell, mut idle) = (cell.into_idle(), self.idle());
        idle.push_back(cell);
        if idle.len() > self.capacity {
            idle.pop_front();
        }
    }

    /// Without seccomp a program can change its launcher, and so reach whatever runs next.
    fn is_private(&self, needs: &Needs) -> bool {
        let layers = self.sandbox.layers();
        !layers.seccomp || layers.namespaces && needs.is_large
    }

    /// The cell used last among those that hold the program, or else among those that could.
    fn take(&self, wanted: &Needs) -> Option<Idle> {
        let fits = |cell: &Idle| {
            cell.needs().is_some_and(|last| {
                let is_shareable = !self.is_private(last) && !self.is_private(wanted);
                last.can_precede(wanted) && (is_shareable || last.is_same_program(wanted))
            })
        };
        let holds = |cell: &Idle| cell.needs().is_some_and(|last| last.program == wanted.program);
        let mut idle = self.idle();
        let fitting = idle.iter().enumerate().filter(|(_, cell)| fits(cell));
        let (best, _) = fitting.max_by_key(|(_, cell)| holds(cell))?;
        idle.remove(best)
    }

    fn idle(&self) -> MutexGuard<'_, VecDeque<Idle>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn small_tree(folder: &Path) -> Option<Vec<(String, EntryKind)>> {
    let (mut entries, mut bytes) = (Vec::new(), 0);
    for found in walkdir::WalkDir::new(folder).min_depth(1) {
        let found = found.ok()?;
        let file = found.metadata().ok()?;
        let kind = match () {
            _ if file.is_file() => EntryKind::File,
            _ if file.is_dir() => EntryKind::Folder,
            _ => EntryKind::Link(fs::read_link(found.path()).ok()?),
        };
        entries.push((found.path().strip_prefix(folder).ok()?.to_str()?.to_owned(), kind));
        bytes += file.len();
        if bytes > MAX_COPIED_BYTES || entries.len() > wire::MAX_DESCRIPTORS {
            return None;
        }
    }
    Some(entries)
}
