//! The command line.

mod args;
mod cache;
mod catalog;
mod console;
mod doctor;
mod generate;
mod grade;
mod mutate;
mod new;
mod render;
mod run;
mod stress;
mod verify;
mod worker;

use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use crate::engine::{Engine, SandboxMode, Settings};
use crate::error::{Error, Explain, Result};
use crate::report::SCHEMA;
use crate::verdict::Verdict;
use console::Console;

const EXAMPLES: &str = "\
Examples:
  judge list                              the bundled problems
  judge run lonewolf wolf.cpp             judge a solution
  judge run tests/ sol.py                 on a folder of .in and .ans files
  judge stress portal sol.cpp --out bad   find the smallest failing input
  judge verify my-problem                 check a package
  judge grade my-problem class.zip --out results

Exit status: 0 accepted or sound; 1 rejected, unsound or a failing input found;
2 bad usage or an unreadable problem; 3 judge error.";

/// Judge, generate and verify programming problems
#[derive(Parser)]
#[command(name = "judge", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
struct Global {
    /// Print one JSON document
    #[arg(long, global = true)]
    json: bool,
    /// Programs to run at once [default: the physical cores]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// How much containment to insist on [default: auto; for a worker, require]
    #[arg(long, global = true, value_name = "MODE", ignore_case = true)]
    sandbox: Option<SandboxMode>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
    /// Run Python programs with PyPy
    #[arg(long, global = true)]
    pypy: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a solution
    Run(run::Args),
    /// Write a complete package with its tests
    Gen(generate::Args),
    /// Check a package's inputs, validators and solutions
    Verify(verify::Args),
    /// Search for a failing input and shrink it
    Stress(stress::Args),
    /// Plant mistakes in accepted solutions and list those that the tests miss
    Mutate(mutate::Args),
    /// Grade a folder or zip of submissions
    Grade(grade::Args),
    /// Take grading work from a NATS server
    Worker(worker::Args),
    /// List the bundled problems
    List,
    /// Print a problem's statement and limits
    Show(catalog::ShowArgs),
    /// Start a new package
    New(new::Args),
    /// Show the sandbox layers and languages that this machine offers
    Doctor,
    /// Show or empty the cache
    Cache(cache::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  judge completions bash > ~/.local/share/bash-completion/completions/judge"
    )]
    Completions { shell: clap_complete::Shell },
}

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// Accepted or sound.
    Passed = 0,
    /// Rejected, unsound or a failing input found.
    Failed = 1,
    BadInput = 2,
    JudgeError = 3,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ac => Self::Passed,
            Verdict::Je => Self::JudgeError,
            _ => Self::Failed,
        }
    }
}

impl From<&Error> for Status {
    fn from(error: &Error) -> Self {
        match error {
            Error::Input(_) => Self::BadInput,
            Error::Judge(_) => Self::JudgeError,
        }
    }
}

/// What every command gets.
struct Context {
    console: Console,
    global: Global,
}

impl Context {
    /// Starts the engine, with its events going to the console. Call it once.
    async fn engine(&self) -> Result<Engine> {
        self.engine_with(SandboxMode::Auto).await
    }

    /// Like `engine`, but `--sandbox` defaults to `require`.
    async fn strict_engine(&self) -> Result<Engine> {
        self.engine_with(SandboxMode::Require).await
    }

    async fn engine_with(&self, sandbox: SandboxMode) -> Result<Engine> {
        let Global { jobs, no_cache, pypy, .. } = self.global;
        let settings = Settings {
            jobs: jobs.map(usize::from),
            sandbox: self.global.sandbox.unwrap_or(sandbox),
            no_cache,
            prefer_pypy: pypy,
        };
        let console = self.console.clone();
        Engine::start(settings, move |event| console.event(event)).await
    }
}

/// Runs the `judge` command with this process's arguments.
pub fn main() -> ExitCode {
    crate::serve_if_helper();
    let Cli { command, global } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            if error.use_stderr() && std::env::args_os().any(|arg| arg == "--json") {
                report_error(
                    &Console::new(true),
                    &Error::input(error.to_string().lines().next().unwrap_or_default()),
                );
            }
            error.exit();
        }
    };
    let context = Context { console: Console::new(global.json), global };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().cannot("start");
    let outcome = runtime.and_then(|runtime| {
        let hears_signals = matches!(command, Command::Worker(_));
        let outcome =
            runtime.block_on(until_interrupted(dispatch(command, &context), hears_signals));
        runtime.shutdown_background();
        outcome
    });
    context.console.end_progress();
    let outcome = outcome.and_then(|status| match context.console.stdout_failure() {
        Some(cause) => Err(Error::input(format!("cannot write to stdout: {cause}"))),
        None => Ok(status),
    });
    ExitCode::from(outcome.unwrap_or_else(|error| {
        context.console.error(&error.to_string());
        report_error(&context.console, &error);
        Status::from(&error) as u8
    }))
}

fn report_error(console: &Console, error: &Error) {
    console.document(
        &json!({"schema": SCHEMA, "error": error.to_string(), "status": Status::from(error) as u8}),
    );
}

/// A signal drops the command, which kills its programs and removes its drafts.
/// One that hears signals itself first gets a moment to end in good order.
async fn until_interrupted(
    command: impl Future<Output = Result<Status>>,
    hears_signals: bool,
) -> Result<u8> {
    const MOMENT: Duration = Duration::from_secs(3);
    let mut command = std::pin::pin!(command);
    let status = tokio::select! {
        biased;
        status = interruption() => status,
        status = &mut command => return status.map(|status| status as u8),
    };
    if hears_signals {
        let _ = tokio::time::timeout(MOMENT, command).await;
    }
    status
}

/// Waits for SIGINT or SIGTERM, and gives the exit status that stands for it.
async fn interruption() -> Result<u8> {
    let arrival = |kind: SignalKind| {
        let listener = signal(kind).cannot("listen for signals");
        async move {
            listener?.recv().await;
            Ok(128 + kind.as_raw_value() as u8)
        }
    };
    tokio::select! {
        biased;
        status = arrival(SignalKind::interrupt()) => status,
        status = arrival(SignalKind::terminate()) => status,
    }
}

async fn dispatch(command: Command, context: &Context) -> Result<Status> {
    match command {
        Command::Run(args) => run::main(args, context).await,
        Command::Gen(args) => generate::main(args, context).await,
        Command::Verify(args) => verify::main(args, context).await,
        Command::Stress(args) => stress::main(args, context).await,
        Command::Mutate(args) => mutate::main(args, context).await,
        Command::Grade(args) => grade::main(args, context).await,
        Command::Worker(args) => worker::main(args, context).await,
        Command::List => Ok(catalog::list(&context.console)),
        Command::Show(args) => catalog::show(args, context).await,
        Command::New(args) => new::main(args, context).await,
        Command::Doctor => doctor::main(context).await,
        Command::Cache(args) => cache::main(&args, &context.console),
        Command::Completions { shell } => Ok(completions(shell, &context.console)),
    }
}

fn completions(shell: clap_complete::Shell, console: &Console) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "judge", &mut script);
    let script = String::from_utf8_lossy(&script);
    console.line(script.trim_end());
    console.document(&json!({"schema": SCHEMA, "shell": shell.to_string(), "script": script}));
    Status::Passed
}
