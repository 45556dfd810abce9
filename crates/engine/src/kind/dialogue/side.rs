//! One of the programs of a dialogue.

use std::os::fd::AsFd;

use judge_model::{Data, Explain, Result};
use judge_sandbox::{Clock, Event, FifoUse, Stillness};

use crate::run::{FinishedRun, Lease, Program, memory_file};

const SANDBOX: &str = "use the sandbox";

pub(crate) struct Side<'a> {
    pub program: &'a Program,
    running: Option<Lease<'a>>,
    pub ended: Option<FinishedRun<'a>>,
    /// The latest report that it sleeps, which may be out of date.
    pub still: Option<Stillness>,
    /// What it was doing with its FIFOs at that report.
    pub fifos: FifoUse,
    pub has_fifos: bool,
    is_copy_whole: Option<bool>,
    clock: Option<Clock>,
}

impl<'a> Side<'a> {
    pub(crate) fn new(lease: Lease<'a>) -> Self {
        Self {
            program: lease.program,
            running: Some(lease),
            ended: None,
            still: None,
            fifos: FifoUse::default(),
            has_fifos: false,
            is_copy_whole: None,
            clock: None,
        }
    }

    /// `None` once it has ended.
    pub(crate) fn into_lease(self) -> Option<Lease<'a>> {
        self.running
    }

    /// Waits for news, for ever once it has ended. Returns whether it has just ended.
    pub(crate) async fn update(&mut self) -> Result<bool> {
        let Some(lease) = &mut self.running else {
            return std::future::pending().await;
        };
        match lease.next_event().await? {
            Event::Still(stillness, fifos) => {
                self.still = Some(stillness);
                self.has_fifos = fifos.is_some();
                self.fifos = fifos.unwrap_or_default();
            }
            Event::MemoryCopied(is_whole) => self.is_copy_whole = Some(is_whole),
            Event::Clock(clock) => self.clock = Some(clock),
            Event::Ended(usage, folder) => {
                self.ended =
                    self.running.take().map(|lease| FinishedRun::new(lease, usage, folder));
                self.still = None;
            }
            _ => {}
        }
        Ok(self.ended.is_some())
    }

    pub(crate) async fn kill(&mut self) -> Result<()> {
        if let Some(lease) = &mut self.running {
            lease.cell()?.kill().await.cannot(SANDBOX)?;
            while !self.update().await? {}
        }
        Ok(())
    }

    pub(crate) async fn ask_clock(&mut self) -> Result<()> {
        self.clock = None;
        match &mut self.running {
            Some(lease) => lease.cell()?.ask_clock().await.cannot(SANDBOX),
            None => Ok(()),
        }
    }

    /// The answer to [`ask_clock`](Self::ask_clock), once it has come or the run has ended.
    pub(crate) fn clock(&self) -> Option<Clock> {
        let at_end =
            self.ended.as_ref().map(|run| Clock { cpu: run.usage.cpu, ..Clock::default() });
        at_end.or(self.clock)
    }

    pub(crate) async fn interrupt(&mut self) -> Result<()> {
        match &mut self.running {
            Some(lease) => lease.cell()?.interrupt().await.cannot(SANDBOX),
            None => Ok(()),
        }
    }

    /// The memory that it has written, if all of it can be had.
    pub(crate) async fn memory(&mut self) -> Result<Option<Data>> {
        let Some(lease) = &mut self.running else {
            return Ok(None);
        };
        let file = memory_file()?;
        lease.cell()?.copy_memory(file.as_fd()).await.cannot(SANDBOX)?;
        while self.is_copy_whole.is_none() && !self.update().await? {}
        Ok((self.is_copy_whole == Some(true)).then(|| Data::Open(file.into())))
    }
}
