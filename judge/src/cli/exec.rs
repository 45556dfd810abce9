//! `judge exec`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_engine::Session;
use judge_model::{
    Data, Error, ExecRequest, ExecResult, Result, SCHEMA, Source, Task, Text, Verdict, text,
};
use serde_json::json;

use super::args::{encoding, mebibytes, read_input, seconds};
use super::console::Console;
use super::{Context, Status};

const EXAMPLES: &str = "\
Examples:
  echo 1 2 | judge exec sum.cpp
  judge exec sum.cpp --compile-flags '-Wall -DLOCAL' --expected 1.ans < 1.in
  judge exec count.py --file words.txt --json -- words.txt < /dev/null";
const QUIET_WAIT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An executable, a source file, or a folder of sources
    source: PathBuf,
    /// The program's arguments; put `--` before any that starts with a dash
    args: Vec<String>,
    /// The language, as `judge doctor` lists it [default: from the file's extension]
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    /// Extra flags for the compiler, quoted as in a shell
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    compile_flags: Option<String>,
    /// Put a copy of this file in the working folder; may be repeated
    #[arg(long, value_name = "FILE")]
    file: Vec<PathBuf>,
    /// Compare stdout with this file, line by line
    #[arg(long, value_name = "FILE")]
    expected: Option<PathBuf>,
    /// The CPU time limit, such as 1, 1.5, 2s or 500ms
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10")]
    time_limit: Duration,
    /// The limit on resident memory, such as 256, 256M or 1G
    #[arg(long, value_name = "MIB", value_parser = mebibytes, default_value = "2048")]
    memory_limit: u64,
    /// The limit on stdout, stderr and written files together
    #[arg(long, value_name = "MIB", value_parser = mebibytes, default_value = "64")]
    output_limit: u64,
    /// The encoding of the source and the expected output, if they have no byte-order mark [default: UTF-8]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<String>,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let engine = context.engine_for(&args.source, args.language.as_ref()).await?;
    let console = &context.console;
    let mut request = request(args).await?;
    // Before anything is typed for it.
    Session::new(&engine, Task::default()).language_of(&request.source)?;
    request.stdin = stdin(console).await?;
    let result = engine.exec(request).await?;
    if !console.json {
        show(console, &result);
    }
    console.document(&json!({
        "schema": SCHEMA,
        "verdict": result.verdict,
        "message": result.message,
        "language": result.language,
        "sandbox": engine.sandbox_level(),
        "compiler_output": result.compiler_output,
        "stdout": String::from_utf8_lossy(&result.stdout),
        "stderr": String::from_utf8_lossy(&result.stderr),
        "exit_code": result.exit_code,
        "signal": result.signal,
        "cpu_ms": result.cpu_ms,
        "wall_ms": result.wall_ms,
        "memory_kib": result.memory_kib,
    }));
    Ok(result.verdict.into())
}

/// A pipe that somebody merely left open would look like a hang.
async fn stdin(console: &Console) -> Result<Data> {
    let mut input = std::pin::pin!(read_input(Path::new("-")));
    if std::io::stdin().is_terminal() {
        console.note("type the program's input, and end it with Ctrl-D");
    } else if let Ok(input) = tokio::time::timeout(QUIET_WAIT, &mut input).await {
        return input;
    } else {
        console.note("waiting for the end of stdin; add `< /dev/null` if there is no input");
    }
    input.await
}

async fn request(args: Args) -> Result<ExecRequest> {
    if args.file.iter().chain(&args.expected).any(|file| file == Path::new("-")) {
        return Err(Error::input("--file and --expected need a file: stdin goes to the program"));
    }
    let source = Source { language: args.language, ..Source::read(&args.source)? };
    let mut request = ExecRequest::new(source);
    request.args = args.args;
    request.flags = text::shell_words(args.compile_flags.as_deref().unwrap_or_default())
        .ok_or_else(|| Error::input("--compile-flags: a quote is not closed"))?;
    for file in &args.file {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        request.files.push((name, read_input(file).await?));
    }
    if let Some(file) = &args.expected {
        request.expected = Some(read_input(file).await?);
    }
    request.limits.time = args.time_limit;
    (request.limits.memory_mib, request.limits.output_mib) = (args.memory_limit, args.output_limit);
    request.text = args.encoding.as_deref().and_then(Text::saved_in).unwrap_or_default();
    request.check().map(|()| request)
}

/// Stdout is the program's alone.
fn show(console: &Console, result: &ExecResult) {
    let ExecResult { verdict, message, compiler_output, .. } = result;
    if !compiler_output.is_empty() {
        console.note(compiler_output);
    }
    console.relay(&result.stdout, &result.stderr);
    let mut line = format!("{verdict} ({})", verdict.meaning());
    if !matches!(verdict, Verdict::Ac | Verdict::Ce) {
        line += &format!(": {message}");
    }
    if result.exit_code.or(result.signal).is_some() {
        line +=
            &format!("  [{}, {}]", text::millis(result.cpu_ms), text::kibibytes(result.memory_kib));
    }
    let is_shared = result.stderr.is_empty() && stdout_is_stderr();
    let last = if is_shared { &result.stdout } else { &result.stderr };
    let is_mid_line = last.last().is_some_and(|&byte| byte != b'\n');
    let starts = if is_mid_line && !std::io::stderr().is_terminal() { "\n" } else { "" };
    console.note(&format!("{starts}{line}"));
}

/// As after `2>&1`.
fn stdout_is_stderr() -> bool {
    let [stdout, stderr] =
        [rustix::fs::fstat(std::io::stdout()), rustix::fs::fstat(std::io::stderr())]
            .map(|stat| stat.ok().map(|stat| (stat.st_dev, stat.st_ino)));
    stdout == stderr
}
