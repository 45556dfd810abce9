//! Runs a generator, a grader or the like: a program that is not being judged.

use std::time::Duration;

use super::descriptors::{Form, private_copy};
use super::facts::Allowance;
use super::program::Job;
use super::{Engine, Program};
use crate::data::Data;
use crate::error::Result;
use crate::verdict::Verdict;

pub(crate) struct Call {
    pub args: Vec<String>,
    /// Passed as it is.
    pub stdin: Data,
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
            files: Vec::new(),
            time: Duration::from_secs(60),
            memory_mib: 2048,
            output_mib: 1024,
            collect_files: false,
        }
    }
}

pub(crate) struct Execution {
    /// Unless it exited 0: MLE, OLE, TLE or RTE, and the cause ("exited with code 1").
    pub fault: Option<(Verdict, String)>,
    /// Its exit code, if it ended by itself within its limits.
    pub code: Option<i32>,
    pub stdout: Data,
    /// Escaped and shortened.
    pub stderr: String,
    pub files: Vec<(String, Data)>,
}

impl Engine {
    /// Runs a program once in the sandbox.
    pub(crate) async fn execute(&self, program: &Program, call: Call) -> Result<Execution> {
        let _slot = self.slot().await;
        let mut job = Job {
            args: call.args,
            stdin: Some(private_copy(&call.stdin, Form::AsItIs).await?),
            keep_folder: call.collect_files,
            ..Job::new(Allowance::new(call.time, call.memory_mib, call.output_mib))
        };
        for (path, data) in &call.files {
            job.place(path, data, Form::AsItIs).await?;
        }
        let ran = self.run(program, job).await?;
        Ok(Execution {
            fault: ran.fault().map(|fault| (fault.verdict, fault.message)),
            code: ran.exit_code(),
            stdout: ran.stdout.clone(),
            stderr: ran.stderr(),
            files: ran.files(|_| true)?,
        })
    }
}
