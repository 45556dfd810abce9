//! One run of a program with no problem: what is asked, and what came of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::data::{Data, as_base64};
use crate::error::{Error, ErrorKind, Result};
use crate::normalize::Text;
use crate::path::check_paths;
use crate::source::Source;
use crate::task::{Limits, check_words};
use crate::verdict::Verdict;

const MAX_FILES: usize = 2000;

/// A program, and all that it is given. Start from [`ExecRequest::new`], and set fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExecRequest {
    pub source: Source,
    /// More words for the compiler.
    pub flags: Vec<String>,
    pub args: Vec<String>,
    /// The program gets these very bytes.
    pub stdin: Data,
    /// For the working folder, by relative path. What the compiler needs belongs in `source`.
    pub files: Vec<(String, Data)>,
    pub limits: Limits,
    /// By default, twice the CPU time and a second.
    pub wall: Option<Duration>,
    /// By default, and at most, the memory limit.
    pub stack_kib: Option<u64>,
    /// Processes and threads together; by default, 256.
    pub processes: Option<u32>,
    /// Send stderr to stdout.
    pub merge_stderr: bool,
    /// Stdout must have these lines, but for blanks at their ends and empty lines at its own.
    pub expected: Option<Data>,
    /// How the source and the expected output are read.
    pub text: Text,
    /// Build and run it as Judge0 does under this language id: with its flags, from the first file
    /// alone, and in a working folder that holds the program. Without a language, the first file
    /// is an executable, or else the Bash script `run`, which may have a `compile` beside it.
    #[serde(default)]
    pub judge0_id: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExecResult {
    /// AC for a clean exit with the expected output, if there is one.
    pub verdict: Verdict,
    /// Why the verdict is not AC, in one line.
    pub message: String,
    pub language: String,
    /// Errors or warnings, escaped and shortened.
    pub compiler_output: String,
    /// The bytes as they were written, up to the output limit.
    #[serde(with = "as_base64")]
    pub stdout: Vec<u8>,
    #[serde(with = "as_base64")]
    pub stderr: Vec<u8>,
    /// `None` if it was killed, or never ran.
    pub exit_code: Option<i32>,
    /// What killed it: 9 if it was stopped at a limit.
    pub signal: Option<i32>,
    /// The kernel refused to start the program's file. The verdict is then JE.
    #[serde(default)]
    pub cannot_execute: bool,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
}

impl ExecRequest {
    /// With no input, under the default limits.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            flags: Vec::new(),
            args: Vec::new(),
            stdin: Data::empty(),
            files: Vec::new(),
            limits: Limits::default(),
            wall: None,
            stack_kib: None,
            processes: None,
            merge_stderr: false,
            expected: None,
            text: Text::default(),
            judge0_id: None,
        }
    }

    /// Refuses what no machine could run.
    pub fn check(&self) -> Result<()> {
        self.faults().map_err(|error| error.blame(ErrorKind::BadSubmission))
    }

    fn faults(&self) -> Result<()> {
        let (name, Limits { time, memory_mib, output_mib, .. }) = (&self.source.name, self.limits);
        self.source.check()?;
        check_words(name, "compiler flags", &self.flags)?;
        check_words(name, "arguments", &self.args)?;
        if self.files.len() > MAX_FILES {
            return Err(Error::at(name, format!("it may be given at most {MAX_FILES} files")));
        }
        check_paths(name, self.files.iter().map(|(path, _)| &**path))?;
        let sizes =
            [Some(memory_mib), Some(output_mib), self.stack_kib, self.processes.map(u64::from)];
        if sizes.contains(&Some(0)) || [Some(time), self.wall].contains(&Some(Duration::ZERO)) {
            return Err(Error::at(name, "every limit must be above zero"));
        }
        Ok(())
    }
}

impl ExecResult {
    /// A result that no run stands behind, such as a judge error.
    pub fn unrun(verdict: Verdict, message: String) -> Self {
        Self {
            verdict,
            message,
            language: String::new(),
            compiler_output: String::new(),
            stdout: Vec::new(),
            stderr: Vec::new(),
            exit_code: None,
            signal: None,
            cannot_execute: false,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
        }
    }
}
