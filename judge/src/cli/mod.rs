//! The command line.

mod add;
mod args;
mod bundle;
mod cache;
mod console;
mod doctor;
mod excerpt;
mod exec;
mod generate;
mod grade;
mod interrupt;
mod list;
mod listen;
mod mutate;
mod new;
mod pipe;
mod play;
mod preferences;
mod remedy;
mod render;
mod run;
mod serve;
mod show;
mod stress;
mod verify;
mod worker;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use console::Console;
use judge_engine::{Config, Engine, SandboxMode};
use judge_model::{Error, ErrorKind, Explain, Result, SCHEMA, Source, Verdict};
use serde_json::json;

use crate::environment;

const EXAMPLES: &str = "\
Examples:
  judge list                              list the bundled problems
  judge run lonewolf wolf.cpp             judge a solution
  judge run tests/ sol.py                 judge it on a folder of .in and .ans files
  judge run sol.cpp --watch               judge each save on the tests in its folder
  judge stress portal sol.cpp --out bad   find the smallest failing input
  judge verify my-problem                 check a package
  judge grade my-problem class.zip --out results

Exit status:
  0  the solution was accepted, or the package is sound
  1  it was rejected, the package has a fault, or a failing input was found
  2  bad usage, or a problem that cannot be read
  3  judge error";

const SANDBOX_MODES: args::Choices<SandboxMode> = &[
    ("require", SandboxMode::Require, "Refuse to start unless the full sandbox is available"),
    (
        "auto",
        SandboxMode::Auto,
        "Use the best sandbox available; grade, serve and worker refuse one that programs could escape",
    ),
    ("any", SandboxMode::Any, "Use the best sandbox available, however weak"),
    ("off", SandboxMode::Off, "Enforce only the limits, for programs that you trust"),
];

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
#[command(next_help_heading = "Global options")]
struct Global {
    /// Print the result as one JSON document
    #[arg(long, global = true)]
    json: bool,
    /// How many programs to run at once [default: the number of physical cores]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// How strong the sandbox must be [default: auto]
    #[arg(long, global = true, value_name = "MODE", ignore_case = true, value_parser = args::choice(SANDBOX_MODES))]
    sandbox: Option<SandboxMode>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
    /// Run Python programs with PyPy
    #[arg(long, global = true)]
    pypy: bool,
    /// Start interpreters, the JVM and compilers from scratch each time, which is slower
    #[arg(long, global = true)]
    cold: bool,
}

#[derive(Subcommand)]
// Only the chosen command's flags are set up, which saves most of a millisecond.
#[command(defer = true)]
enum Command {
    /// Judge a solution
    Run(run::Args),
    /// Compile a program and run it once in the sandbox, on your stdin
    Exec(exec::Args),
    /// Receive sample tests from the Competitive Companion browser extension
    Listen(listen::Args),
    /// Add a test to a folder
    Add(add::Args),
    /// Inline your own headers into a C or C++ source, to submit it as one file
    Bundle(bundle::Args),
    /// Play an interactive problem by hand
    Play(play::Args),
    /// Generate a problem's tests and export it as an ICPC package
    Gen(generate::Args),
    /// Check a package's tests, validators, solutions and time limit
    Verify(verify::Args),
    /// Search for a failing input and shrink it
    Stress(stress::Args),
    /// Plant bugs in accepted solutions and list those that the tests miss
    Mutate(mutate::Args),
    /// Grade a class's submissions, or a model's samples on a data set
    Grade(grade::Args),
    /// Judge submissions that `grade` and `serve` queue on a NATS server
    Worker(worker::Args),
    /// Start an HTTP server with a web page, a REST API and Judge0's API
    Serve(serve::Args),
    /// The child of the Python module
    #[command(hide = true)]
    Pipe(pipe::Args),
    /// List the bundled problems
    List,
    /// Print a problem's statement, limits and samples, or write them as HTML
    Show(show::Args),
    /// Create a problem package from a template
    New(new::Args),
    /// Show the sandbox layers, limits and languages that this machine offers
    Doctor,
    /// Show or empty the cache
    Cache(cache::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  judge completions bash > ~/.local/share/bash-completion/completions/judge"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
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
        if error.kind() == ErrorKind::JudgeFault { Self::JudgeError } else { Self::BadInput }
    }
}

/// What every command gets.
struct Context {
    console: Console,
    global: Global,
}

impl Context {
    /// Starts the engine for the user's own programs, with its events going to the console. Call it once.
    async fn engine(&self) -> Result<Engine> {
        self.start_for_own_programs(self.engine_config()).await
    }

    /// The same for a command that starts with this program.
    async fn engine_for(&self, program: &Path, language: Option<&String>) -> Result<Engine> {
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let mut config = self.engine_config();
        config.first_program =
            Some(Source { language: language.cloned(), ..Source::file(&name, "") });
        self.start_for_own_programs(config).await
    }

    async fn start_for_own_programs(&self, mut config: Config) -> Result<Engine> {
        if config.sandbox == SandboxMode::Auto {
            config.sandbox = SandboxMode::Any;
        }
        start_engine_for_one_program(config).await
    }

    /// The same for other people's programs, which by default the sandbox must keep in.
    async fn engine_for_untrusted(&self) -> Result<Engine> {
        start_engine(self.engine_config()).await
    }

    fn engine_config(&self) -> Config {
        let Global { jobs, no_cache, pypy, cold, .. } = self.global;
        let mut config =
            if no_cache { environment::without_cache() } else { environment::config() };
        (config.jobs, config.prefer_pypy, config.cold) = (jobs.map(usize::from), pypy, cold);
        if let Some(chosen) =
            environment::chosen_cache().filter(|it| !no_cache && config.cache.as_ref() != Some(it))
        {
            let used = config
                .cache
                .as_ref()
                .map_or("a temporary folder".into(), |it| it.to_string_lossy());
            self.console.warn(&format!(
                "JUDGE_CACHE_DIR: {} cannot be written, or is not yours; using {used}",
                chosen.display()
            ));
        }
        config.sandbox = self.global.sandbox.unwrap_or_default();
        let console = self.console.clone();
        config.on_event = Arc::new(move |event| console.event(event));
        config
    }
}

/// Starts the engine of a command that judges many people's programs.
async fn start_engine(config: Config) -> Result<Engine> {
    Ok(start_engine_for_one_program(config).await?.for_many_programs())
}

async fn start_engine_for_one_program(config: Config) -> Result<Engine> {
    let is_off = config.sandbox == SandboxMode::Off;
    let engine = Engine::start(config).await.map_err(|error| match error.kind() {
        ErrorKind::OpenSandbox => error.map(|cause| {
            format!("{cause} If you trust the programs, pass --sandbox any to run them anyway.")
        }),
        _ => error,
    })?;
    if !is_off && !engine.sandbox().layers().namespaces {
        hide_arguments();
    }
    Ok(engine)
}

/// Without namespaces a program can read any command line, and ours may hold a password.
/// `ps` goes on showing `judge` and the command.
fn hide_arguments() {
    judge_engine::hide_command_line(2);
}

/// The commands and flags of `judge`, from which its completions and its reference are generated.
pub fn command_line() -> clap::Command {
    let mut command = Cli::command();
    command.build();
    command
}

/// Runs the `judge` command with this process's arguments.
pub fn main() -> ExitCode {
    environment::serve_if_helper();
    run_command()
}

/// Its stack frame is large, and a launcher would carry that into every fork.
#[inline(never)]
fn run_command() -> ExitCode {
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
        let outcome = match command {
            // A signal drains it, for as long as its flags say.
            Command::Serve(_) => runtime.block_on(dispatch(command, &context)).map(|it| it as u8),
            _ => runtime
                .block_on(interrupt::until_interrupted(dispatch(command, &context), hears_signals)),
        };
        runtime.shutdown_background();
        outcome
    });
    context.console.end_progress();
    let outcome = outcome.and_then(|status| match context.console.stdout_failure() {
        Some(cause) => Err(Error::input(format!("cannot write to stdout: {cause}"))),
        None => Ok(status),
    });
    ExitCode::from(outcome.unwrap_or_else(|error| {
        context.console.error(&remedy::with_advice(&error));
        report_error(&context.console, &error);
        Status::from(&error) as u8
    }))
}

fn report_error(console: &Console, error: &Error) {
    console.document(
        &json!({"schema": SCHEMA, "error": remedy::with_advice(error), "status": Status::from(error) as u8}),
    );
}

async fn dispatch(command: Command, context: &Context) -> Result<Status> {
    match command {
        Command::Run(args) => run::main(args, context).await,
        Command::Exec(args) => exec::main(args, context).await,
        Command::Listen(args) => listen::main(args, &context.console).await,
        Command::Add(args) => add::main(args, &context.console).await,
        Command::Bundle(args) => bundle::main(args, context).await,
        Command::Play(args) => play::main(args, context).await,
        Command::Gen(args) => generate::main(args, context).await,
        Command::Verify(args) => verify::main(args, context).await,
        Command::Stress(args) => stress::main(args, context).await,
        Command::Mutate(args) => mutate::main(args, context).await,
        Command::Grade(args) => grade::main(args, context).await,
        Command::Worker(args) => worker::main(args, context).await,
        Command::Serve(args) => serve::main(args, context).await,
        Command::Pipe(args) => pipe::main(args, context).await,
        Command::List => Ok(list::main(&context.console)),
        Command::Show(args) => show::main(args, context).await,
        Command::New(args) => new::main(args, context).await,
        Command::Doctor => doctor::main(context).await,
        Command::Cache(args) => cache::main(&args, &context.console),
        Command::Completions { shell } => Ok(completions(shell, &context.console)),
    }
}

fn completions(shell: clap_complete::Shell, console: &Console) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command_line(), "judge", &mut script);
    let script = String::from_utf8_lossy(&script);
    console.line(script.trim_end());
    console.document(&json!({"schema": SCHEMA, "shell": shell.to_string(), "script": script}));
    Status::Passed
}
