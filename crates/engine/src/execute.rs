//! Runs a generator, a grader or the like: a program that is not being judged.

use std::time::Duration;

use judge_model::{Data, Error, Result, Text, Verdict};

use crate::engine::Engine;
use crate::retry::Tries;
use crate::run::{Invocation, Program, RunLimits, private_lines};

pub struct Call {
    pub args: Vec<String>,
    pub stdin: Data,
    pub stdin_as: Text,
    /// Placed in the working folder, as they are.
    pub files: Vec<(String, Data)>,
    pub time: Duration,
    pub memory_mib: u64,
    pub output_mib: u64,
    /// Whether to bring back the files of the working folder.
    pub collect_files: bool,
}

impl Default for Call {
    fn default() -> Self {
        Self {
            args: Vec::new(),
            stdin: Data::empty(),
            stdin_as: Text::Exact,
            files: Vec::new(),
            time: Duration::from_secs(60),
            memory_mib: 2048,
            output_mib: 1024,
            collect_files: false,
        }
    }
}

pub struct Execution {
    /// Unless it exited 0: MLE, OLE, TLE or RTE, and the cause ("exited with code 1").
    pub fault: Option<(Verdict, String)>,
    /// Its exit code, if it ended by itself within its limits.
    pub code: Option<i32>,
    pub stdout: Data,
    /// Escaped and shortened.
    pub stderr: String,
    pub files: Vec<(String, Data)>,
}

impl Execution {
    /// Whether it died of a signal or a limit. C's `assert` is how many validators refuse.
    pub fn has_crashed(&self) -> bool {
        let asserted = matches!(self.fault, Some((Verdict::Rte, _)))
            && ["Assertion `", "Assertion failed"].iter().any(|sign| self.stderr.contains(sign));
        self.code.is_none() && !asserted
    }
}

impl Call {
    pub(crate) async fn invocation(&self) -> Result<Invocation> {
        let mut job = Invocation {
            args: self.args.clone(),
            stdin: Some(private_lines(&self.stdin, self.stdin_as).await?),
            keep_folder: self.collect_files,
            ..Invocation::new(RunLimits::new(self.time, self.memory_mib, self.output_mib))
        };
        for (path, data) in &self.files {
            job.place(path, data, Text::Exact).await?;
        }
        Ok(job)
    }
}

/// Runs a program once in the sandbox.
pub async fn execute(engine: &Engine, program: &Program, call: Call) -> Result<Execution> {
    let _slot = engine.runner.slot().await;
    let limits = RunLimits::new(call.time, call.memory_mib, call.output_mib);
    let mut tries = Tries::new(program, limits);
    let run = loop {
        let job = Invocation { limits: tries.limits, ..call.invocation().await? };
        let run = engine.runner.run(program, job).await?;
        let fault = run.fault();
        let verdict = fault.as_ref().map_or(Verdict::Ac, |fault| fault.verdict);
        if let Some(run) = tries.settle(run, verdict, fault) {
            break run;
        }
    };
    let fault = run.fault();
    // The machine's fault, which must not be kept as the program's.
    if let Some(fault) = fault.as_ref().filter(|fault| fault.verdict == Verdict::Je) {
        return Err(Error::judge(format!("{} {}", program.name, fault.message)));
    }
    Ok(Execution {
        fault: fault.map(|fault| (fault.verdict, fault.message)),
        code: run.exit_code(),
        stdout: run.stdout.clone(),
        stderr: run.stderr(),
        files: run.files(|_| true)?,
    })
}
