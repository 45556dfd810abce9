//! A submission that has been accepted, and how it is run.

use std::time::Duration;

use judge_engine::blocking;
use judge_model::{
    Data, Error, ErrorKind, ExecRequest, ExecResult, Result, Source, SourceFile, Text, Verdict,
};
use serde::{Deserialize, Serialize};

use super::files::{find_scripts, unzip};
use super::offer::{BINARY, Language, Limits, PLAIN_TEXT};
use super::{options, toolchains};
use crate::input;
use judge_engine::Backend;

/// Its JSON is part of the store's format. All its data lies in memory.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(super) language: Language,
    pub(super) source_code: Option<Data>,
    pub(super) stdin: Option<Data>,
    pub(super) expected_output: Option<Data>,
    pub(super) additional_files: Option<Data>,
    pub(super) compiler_options: Option<String>,
    pub(super) command_line_arguments: Option<String>,
    pub(super) limits: Limits,
    pub(super) redirect_stderr_to_stdout: bool,
    /// These two are only shown again: the limits always hold for all processes together.
    #[serde(default)]
    pub(super) per_process_time_limit: bool,
    #[serde(default)]
    pub(super) per_process_memory_limit: bool,
    pub callback_url: Option<String>,
}

/// Judge0 bounds each file, and the sandbox all of them together, so it has room for this many.
const FULL_FILES: u64 = 8;
/// What a shell exits with when the kernel refuses a file.
pub(super) const CANNOT_EXECUTE: i32 = 126;

/// A field's name, and what is wrong with it.
pub(super) type Fault = (&'static str, String);

pub(super) fn bytes_of(data: &Option<Data>) -> Option<&[u8]> {
    match data {
        Some(Data::Bytes(bytes)) => Some(bytes),
        _ => None,
    }
}

impl Request {
    pub(crate) fn size(&self) -> usize {
        let all = [&self.source_code, &self.stdin, &self.expected_output, &self.additional_files];
        all.into_iter().filter_map(bytes_of).map(<[u8]>::len).sum()
    }

    pub(super) fn to_exec(&self) -> Result<ExecRequest, Fault> {
        let words = |field, text: &Option<String>| {
            options::words(text.as_deref()).map_err(|cause| (field, cause.to_owned()))
        };
        let source = self.source().map_err(|cause| ("additional_files", cause))?;
        let (mut exec, limits) = (ExecRequest::new(source), self.limits);
        exec.judge0_id = Some(self.language.id);
        let flags = words("compiler_options", &self.compiler_options)?;
        exec.flags = options::with_files(flags, &exec.source.files);
        exec.args = words("command_line_arguments", &self.command_line_arguments)?;
        exec.stdin = self.stdin.clone().unwrap_or_else(Data::empty);
        exec.expected = self.expected_output.clone();
        exec.text = Text::Exact;
        exec.merge_stderr = self.redirect_stderr_to_stdout;
        // To Judge0's sandbox, 0 is no limit.
        let time = if limits.cpu_time_limit > 0.0 {
            limits.cpu_time_limit
        } else {
            limits.wall_time_limit
        };
        exec.limits.time = Duration::from_secs_f64(time.max(0.001));
        exec.limits.memory_mib = limits.memory_limit.div_ceil(1024);
        exec.limits.output_mib = (limits.max_file_size * FULL_FILES).div_ceil(1024).max(1);
        exec.limits.compilation_time = Duration::from_secs(30);
        exec.wall = Some(Duration::from_secs_f64(limits.wall_time_limit));
        exec.stack_kib = Some(limits.stack_limit).filter(|&kib| kib > 0);
        exec.processes = Some(limits.max_processes_and_or_threads as u32);
        Ok(exec)
    }

    fn source(&self) -> Result<Source, String> {
        let mut files = bytes_of(&self.additional_files).map_or(Ok(Vec::new()), unzip)?;
        input::check_lengths(&files)?;
        match &self.language.source_file {
            Some(name) => {
                let main = SourceFile::new(name, bytes_of(&self.source_code).unwrap_or_default());
                files.retain(|file| file.path != *name);
                files.insert(0, SourceFile { executable: self.language.id == BINARY, ..main });
            }
            None => find_scripts(&mut files)?,
        }
        if let Some(script) = self.run_script() {
            files.retain(|file| file.path != "run");
            files.insert(0, SourceFile { executable: true, ..SourceFile::new("run", script) });
        }
        toolchains::redirect(&mut files);
        let name = self.language.source_file.as_deref().unwrap_or("the zip");
        let language = Some(self.language.ours.clone());
        let source = Source { language, ..Source::new(name, files) };
        source.check().map_err(|error| error.to_string())?;
        Ok(source)
    }

    /// For a source that only a shell can start.
    fn run_script(&self) -> Option<&'static str> {
        let is_elf = bytes_of(&self.source_code).is_some_and(|it| it.starts_with(b"\x7fELF"));
        match self.language.id {
            PLAIN_TEXT => Some("cat text.txt \"$@\""),
            BINARY if !is_elf => Some("./a.out \"$@\""),
            _ => None,
        }
    }

    /// Several runs give their mean time and memory, and end at the first that fails.
    pub(crate) async fn run(self, backend: &dyn Backend) -> Result<ExecResult> {
        let (limits, is_binary) = (self.limits, self.language.id == BINARY);
        let exec = match self.additional_files {
            Some(_) => blocking(move || self.to_exec()).await,
            None => self.to_exec(),
        };
        let exec = exec.map_err(|(field, cause)| Error::judge(format!("{field} {cause}")))?;
        let (mut runs, mut cpu_ms, mut memory_kib) = (0, 0.0, 0);
        loop {
            let mut result = match backend.exec(exec.clone()).await {
                Err(error) if error.kind() == ErrorKind::BadSubmission => {
                    ExecResult::unrun(Verdict::Ce, error.to_string())
                }
                result => result?,
            };
            // The kernel refused the client's own file, which is no fault of the judge.
            if is_binary && result.cannot_execute {
                (result.verdict, result.exit_code) = (Verdict::Rte, Some(CANNOT_EXECUTE));
            }
            hold_to(&limits, &mut result);
            (runs, cpu_ms, memory_kib) =
                (runs + 1, cpu_ms + result.cpu_ms, memory_kib + result.memory_kib);
            if runs >= limits.number_of_runs || result.verdict != Verdict::Ac {
                (result.cpu_ms, result.memory_kib) = (cpu_ms / runs as f64, memory_kib / runs);
                return Ok(result);
            }
        }
    }
}

/// The engine's limits are whole mebibytes, and Judge0's are finer.
fn hold_to(limits: &Limits, result: &mut ExecResult) {
    let (memory, output) = (limits.memory_limit, limits.max_file_size);
    let most = (output << 10) as usize;
    if result.memory_kib > memory {
        let cause =
            format!("used {} KiB of memory, over the limit of {memory} KiB", result.memory_kib);
        (result.verdict, result.message) = (Verdict::Mle, cause);
    } else if result.stdout.len().max(result.stderr.len()) > most {
        (result.verdict, result.message) =
            (Verdict::Ole, format!("printed more than {output} KiB"));
    }
    result.stdout.truncate(most);
    result.stderr.truncate(most);
}
