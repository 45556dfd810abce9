//! What every kind of task is given for one pass, and what it gives back.

use std::time::Duration;

use judge_model::decide::Facts;
use judge_model::{Data, Result, Task, Test, Text, Verdict};
use judge_sandbox::{Exit, Usage};

use crate::referee::{CheckerReport, Referees};
use crate::run::{FinishedRun, Invocation, Program, RunLimits, Runner};

#[derive(Clone, Copy)]
pub(crate) struct RunContext<'a> {
    pub runner: &'a Runner,
    pub task: &'a Task,
    pub referees: &'a Referees,
    pub program: &'a Program,
    pub limits: RunLimits,
}

/// One run of the submission, and what the referees made of it.
pub(crate) struct Pass {
    pub facts: Facts,
    pub usage: Usage,
    pub report: CheckerReport,
    pub output: Data,
    /// Those of the test's output files that it wrote.
    pub written: Vec<(String, Data)>,
    pub stderr: String,
    /// Whether the checkers have yet to judge the output.
    pub needs_check: bool,
    /// Whether it waited for input on its own turn, and no missing flush is known to explain that.
    pub missed_its_turn: bool,
}

pub(super) const NO_USAGE: Usage = Usage {
    exit: Exit::Code(0),
    stop: None,
    cpu: Duration::ZERO,
    wall: Duration::ZERO,
    memory_kib: 0,
    output_bytes: 0,
    free_disk_bytes: None,
    repeats_shared_pages: false,
};

impl Pass {
    /// Of a run whose stdout is for the checkers.
    pub(super) fn of_run(run: &FinishedRun<'_>) -> Self {
        let stderr = run.stderr();
        Self {
            facts: Facts { fault: run.explained_fault(&stderr), ..Facts::default() },
            usage: run.usage,
            stderr,
            ..Self::of_output(run.stdout.clone())
        }
    }

    /// Whether all that is wrong so far is the code that it exited with.
    pub(crate) fn has_only_exit_status(&self) -> bool {
        matches!((self.usage.stop, self.usage.exit), (None, Exit::Code(1..)))
            && self.facts.fault.as_ref().is_some_and(|fault| fault.verdict == Verdict::Rte)
    }

    pub(super) fn of_output(output: Data) -> Self {
        Self {
            facts: Facts::default(),
            usage: NO_USAGE,
            report: CheckerReport::default(),
            output,
            written: Vec::new(),
            stderr: String::new(),
            needs_check: true,
            missed_its_turn: false,
        }
    }
}

impl RunContext<'_> {
    /// The submission's arguments and files for the test.
    pub(super) async fn invocation(&self, test: &Test) -> Result<Invocation> {
        let mut job =
            Invocation { args: test.settings.args.clone(), ..Invocation::new(self.limits) };
        for (path, data) in &test.settings.files {
            job.place(path, data, Text::Exact).await?;
        }
        Ok(job)
    }
}
