//! Runs that have done one piece of work, and wait on a socket for the next.

use std::os::unix::net::UnixStream;
use std::sync::Mutex;

use judge_model::{Data, Digest, lock};
use judge_sandbox::{DetachedCell, Pool};

use crate::run::lease::Lease;
use crate::run::limits::RunLimits;
use crate::run::program::Program;

#[derive(Default)]
pub(super) struct WaitingRuns(Mutex<Vec<WaitingRun>>);

struct WaitingRun {
    program: Digest,
    cell_kind: Digest,
    limits: RunLimits,
    core: Option<usize>,
    cell: DetachedCell,
    stderr: Data,
    socket: UnixStream,
}

impl WaitingRuns {
    /// Past `capacity`, the run that has waited longest is killed.
    pub(super) fn put(
        &self,
        mut lease: Lease<'_>,
        socket: UnixStream,
        core: Option<usize>,
        capacity: usize,
    ) {
        let Some(cell) = lease.cell.take() else { return };
        let (program, limits, stderr) = (lease.program.digest, lease.limits, lease.stderr.clone());
        let (cell_kind, cell) = (lease.program.cell_kind, cell.detach());
        let mut runs = lock(&self.0);
        runs.push(WaitingRun { program, cell_kind, limits, core, cell, stderr, socket });
        if runs.len() > capacity {
            runs.remove(0);
        }
    }

    /// A run of this program with this much memory, if possible on this core. It may have ended.
    /// Failing that, another run in the same kind of cell, with no socket: it is only good for its cell.
    pub(super) fn take<'a>(
        &self,
        pool: &'a Pool,
        program: &'a Program,
        memory_mib: u64,
        core: Option<usize>,
    ) -> Option<(Lease<'a>, Option<UnixStream>)> {
        let mut runs = lock(&self.0);
        let fits =
            |run: &WaitingRun| run.program == program.digest && run.limits.memory_mib == memory_mib;
        let alike = runs.iter().enumerate().filter(|(_, run)| run.cell_kind == program.cell_kind);
        let (best, run) = alike.max_by_key(|(_, run)| (fits(run), run.core == core))?;
        let is_fit = fits(run);
        let WaitingRun { limits, cell, stderr, socket, .. } = runs.remove(best);
        let cell = Some(cell.attach().ok()?);
        Some((
            Lease { program, pool, cell, is_idle: false, limits, stderr },
            is_fit.then_some(socket),
        ))
    }
}
