//! A run that is under way.

use judge_model::{Data, Error, Explain, Result};
use judge_sandbox::{Cell, Pool};

use super::limits::RunLimits;
use super::program::Program;

/// A cell on loan from the pool. It goes back only after a run has ended in it.
pub(crate) struct Lease<'a> {
    pub program: &'a Program,
    pub(super) pool: &'a Pool,
    pub(super) cell: Option<Cell>,
    pub(super) is_idle: bool,
    pub limits: RunLimits,
    pub stderr: Data,
}

impl Lease<'_> {
    pub(crate) fn cell(&mut self) -> Result<&mut Cell> {
        self.cell.as_mut().ok_or_else(|| Error::judge("the sandbox is gone"))
    }

    pub(crate) async fn next_event(&mut self) -> Result<judge_sandbox::Event> {
        let name = &self.program.name;
        self.cell()?.next_event().await.or_else(|error| match error.raw_os_error() {
            Some(_) => Err(Error::of_execution(name, error)),
            None => Err(error).cannot(&format!("run {name} in the sandbox")),
        })
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(cell) = self.cell.take().filter(|_| self.is_idle) {
            self.pool.take_back(cell);
        }
    }
}
