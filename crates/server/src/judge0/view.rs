//! Shows a submission as Judge0 does.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use judge_model::{ExecResult, Verdict, text};
use rustix::process::Signal;
use serde_json::{Map, Value, json};

use super::request::{CANNOT_EXECUTE, Request, bytes_of};

/// In the order of their ids, from 1.
const STATUSES: [&str; 14] = [
    "In Queue",
    "Processing",
    "Accepted",
    "Wrong Answer",
    "Time Limit Exceeded",
    "Compilation Error",
    "Runtime Error (SIGSEGV)",
    "Runtime Error (SIGXFSZ)",
    "Runtime Error (SIGFPE)",
    "Runtime Error (SIGABRT)",
    "Runtime Error (NZEC)",
    "Runtime Error (Other)",
    "Internal Error",
    "Exec Format Error",
];
/// The languages of Judge0's hosted service, whose commands are not in its source.
const HOSTED_IDS: std::ops::RangeInclusive<u32> = 90..=113;
const USUAL_FIELDS: &str = "stdout time memory stderr token compile_output message status";
const OTHER_FIELDS: &str = "source_code language_id stdin expected_output status_id created_at \
    finished_at number_of_runs cpu_time_limit cpu_extra_time wall_time_limit memory_limit \
    stack_limit max_processes_and_or_threads enable_per_process_and_thread_time_limit \
    enable_per_process_and_thread_memory_limit max_file_size exit_code exit_signal wall_time \
    compiler_options command_line_arguments redirect_stderr_to_stdout callback_url \
    additional_files enable_network language";

pub(crate) fn statuses() -> Value {
    (1..=STATUSES.len()).map(status).collect()
}

fn status(id: usize) -> Value {
    json!({"id": id, "description": STATUSES[id - 1]})
}

pub(crate) struct Fields(Vec<&'static str>);

impl Default for Fields {
    fn default() -> Self {
        Self(USUAL_FIELDS.split(' ').collect())
    }
}

impl Fields {
    /// From names with commas between them, or `*`.
    pub(crate) fn parse(list: &str) -> Result<Self, String> {
        let asked = Vec::from_iter(list.split(',').filter(|name| !name.is_empty()));
        let known = || USUAL_FIELDS.split(' ').chain(OTHER_FIELDS.split(' '));
        let is_unknown = |name: &&str| *name != "*" && !known().any(|known| known == *name);
        let unknown = Vec::from_iter(asked.iter().copied().filter(is_unknown));
        if !unknown.is_empty() {
            return Err(format!("invalid fields: [{}]", text::one_line(unknown.join(", "), 500)));
        }
        let is_asked = |name: &&str| asked.contains(name) || asked.contains(&"*");
        Ok(if asked.is_empty() {
            Self::default()
        } else {
            Self(known().filter(is_asked).collect())
        })
    }
}

pub(crate) struct View {
    pub token: String,
    pub request: Box<Request>,
    pub result: Option<ExecResult>,
    pub has_started: bool,
    pub created_at: String,
    pub finished_at: Option<String>,
}

impl View {
    /// `None` if a field needs Base64.
    pub(crate) fn render(&self, fields: &Fields, is_base64: bool) -> Option<Value> {
        let field = |name: &&str| Some((name.to_string(), self.field(name, is_base64)?));
        fields.0.iter().map(field).collect::<Option<Map<_, _>>>().map(Value::Object)
    }

    /// Its id and its name.
    pub(crate) fn status(&self) -> (usize, &'static str) {
        (self.status_id(), STATUSES[self.status_id() - 1])
    }

    fn status_id(&self) -> usize {
        let Some(result) = &self.result else {
            return if self.has_started { 2 } else { 1 };
        };
        match result.verdict {
            Verdict::Ac => 3,
            Verdict::Wa => 4,
            Verdict::Tle | Verdict::Ile => 5,
            Verdict::Ce => 6,
            Verdict::Rte | Verdict::Mle | Verdict::Ole => 11,
            _ => 13,
        }
    }

    fn field(&self, name: &str, is_base64: bool) -> Option<Value> {
        let (request, result) = (&self.request, self.result.as_ref());
        let run = result.filter(|result| !matches!(result.verdict, Verdict::Ce | Verdict::Je));
        let encoded = |bytes: Option<&[u8]>, is_base64: bool| match bytes {
            Some(bytes) if is_base64 => Some(BASE64_STANDARD.encode(bytes).into()),
            Some(bytes) => str::from_utf8(bytes).ok().map(Value::from),
            None => Some(Value::Null),
        };
        let sent = |data| encoded(bytes_of(data), is_base64);
        let printed = |bytes: Option<&[u8]>| encoded(bytes.filter(|it| !it.is_empty()), is_base64);
        let is_cut = run.is_some_and(|run| run.verdict == Verdict::Ole || run.signal.is_some());
        let stream = |bytes: Option<&[u8]>| {
            printed(if is_cut && !is_base64 { bytes.map(whole_characters) } else { bytes })
        };
        // Judge0 writes its decimals as strings.
        let decimal = |number: f64| format!("{number:?}");
        let seconds = |ms: f64| decimal(ms.round() / 1000.0);
        Some(match name {
            "source_code" => sent(&request.source_code)?,
            "stdin" => sent(&request.stdin)?,
            "expected_output" => sent(&request.expected_output)?,
            "additional_files" => encoded(bytes_of(&request.additional_files), true)?,
            "stdout" => stream(run.map(|run| &*run.stdout))?,
            "stderr" => stream(run.map(|run| &*run.stderr))?,
            "compile_output" => printed(result.map(|it| compile_output(it).as_bytes()))?,
            "message" => {
                let message = result.and_then(|it| message(it, request.language.id));
                printed(message.as_ref().map(String::as_bytes))?
            }
            "time" => run.map(|run| seconds(run.cpu_ms)).into(),
            "wall_time" => run.map(|run| seconds(run.wall_ms)).into(),
            "memory" => run.map(|run| run.memory_kib).into(),
            "exit_code" => run.map(exit_code).into(),
            "exit_signal" => Value::Null,
            "token" => json!(self.token),
            "status" => status(self.status_id()),
            "status_id" => self.status_id().into(),
            "language_id" => request.language.id.into(),
            "language" => json!({"id": request.language.id, "name": request.language.name}),
            "created_at" => json!(self.created_at),
            "finished_at" => json!(self.finished_at),
            "compiler_options" => json!(request.compiler_options),
            "command_line_arguments" => json!(request.command_line_arguments),
            "redirect_stderr_to_stdout" => request.redirect_stderr_to_stdout.into(),
            "callback_url" => json!(request.callback_url),
            "enable_per_process_and_thread_time_limit" => request.per_process_time_limit.into(),
            "enable_per_process_and_thread_memory_limit" => request.per_process_memory_limit.into(),
            "enable_network" => false.into(),
            limit => match json!(request.limits)[limit].take() {
                time if time.is_f64() => time.as_f64().map(decimal).into(),
                count => count,
            },
        })
    }
}

/// Without the start of a character at its end.
fn whole_characters(bytes: &[u8]) -> &[u8] {
    let cut = str::from_utf8(bytes).err().filter(|error| error.error_len().is_none());
    cut.map_or(bytes, |error| &bytes[..error.valid_up_to()])
}

fn compile_output(result: &ExecResult) -> &str {
    let is_unexplained = result.verdict == Verdict::Ce && result.compiler_output.is_empty();
    if is_unexplained { &result.message } else { &result.compiler_output }
}

/// Judge0 starts each program from a shell, which exits with 128 more than the signal that ended it.
fn exit_code(run: &ExecResult) -> i32 {
    let signal = match run.verdict {
        Verdict::Mle => Some(Signal::KILL.as_raw()),
        Verdict::Ole => Some(Signal::XFSZ.as_raw()),
        Verdict::Rte => run.signal,
        _ => return 0,
    };
    // A file that could not be started was once stored with neither.
    signal.map(|signal| 128 + signal).or(run.exit_code).unwrap_or(CANNOT_EXECUTE)
}

/// Judge0's words, which clients look for, and then the cause if the exit code does not tell it.
fn message(result: &ExecResult, language_id: u32) -> Option<String> {
    let exited = format!("Exited with error status {}", exit_code(result));
    match result.verdict {
        Verdict::Ce if HOSTED_IDS.contains(&language_id) => Some(format!(
            "Judge0's source does not give the compiler flags of language {language_id}, so its compiler's defaults were assumed"
        )),
        Verdict::Ac | Verdict::Wa | Verdict::Ce => None,
        Verdict::Tle | Verdict::Ile => Some("Time limit exceeded".to_owned()),
        Verdict::Rte if result.signal.is_none() && !result.cannot_execute => Some(exited),
        Verdict::Rte | Verdict::Mle | Verdict::Ole => Some(format!("{exited}: {}", result.message)),
        _ => Some(result.message.clone()),
    }
}
