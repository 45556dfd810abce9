//! `judge play`.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use judge_engine::{Session, blocking};
use judge_formats::{Overrides, Purpose};
use judge_model::{Error, Explain, Kind, Result, SCHEMA, text};
use serde_json::json;

use super::args::ProblemFlags;
use super::console::Console;
use super::render::coloured;
use super::{Context, Status, run};

const EXAMPLES: &str = "\
Examples:
  judge play lonewolf
  judge play guess --test secret/3
  judge play tests --interactor interactor.cpp";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A bundled problem, a package's folder or zip, or a folder of inputs
    problem: PathBuf,
    /// The test to play [default: the first]
    #[arg(long, value_name = "NAME")]
    test: Option<String>,
    #[command(flatten)]
    flags: ProblemFlags,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let (engine, console) = (context.engine().await?, &context.console);
    let purpose = Purpose { skips_time_limit: true, allows_unanswered: true, ..Purpose::default() };
    let overrides = Overrides { purpose, ..args.flags.overrides()? };
    let problem = judge_formats::load(&engine, &args.problem, &overrides).await?;
    if !matches!(problem.task.kind, Kind::Interactive(_)) || problem.task.passes.is_some() {
        let kind =
            if problem.task.passes.is_some() { "multi-pass" } else { problem.task.kind.name() };
        let cause =
            format!("only a problem with an interactor can be played, and this problem is {kind}");
        return Err(Error::at(&args.problem, cause));
    }
    let test = &problem.task.tests[run::select(&problem, args.test.as_slice())?[0]];
    let session = Session::new(&engine, problem.task.clone());
    session.prepare().await?;
    console.end_progress();
    if io::stdin().is_terminal() {
        console.note(&format!(
            "you are the solution on {}; press Ctrl-D to end your output",
            test.name
        ));
    }

    // Through pipes, so that the interactor never holds the terminal.
    let ((stdin, mut typed), (said, stdout)) =
        (io::pipe().cannot("make a pipe")?, io::pipe().cannot("make a pipe")?);
    std::thread::Builder::new()
        .spawn(move || io::copy(&mut io::stdin(), &mut typed))
        .cannot("read stdin")?;
    let shown = console.clone();
    let (result, ()) = tokio::join!(
        session.play(test, stdin.into(), stdout.into()),
        blocking(move || show(said, &shown))
    );
    let result = result?;

    let (verdict, message) = (result.verdict, text::printable(&result.message));
    let heading = coloured(verdict, format_args!("{verdict} ({})", verdict.meaning()));
    let remarks = [message, run::remarks(&result)];
    let remarks = Vec::from_iter(remarks.into_iter().filter(|it| !it.is_empty())).join(", ");
    console.line(format_args!("{heading}{}{remarks}", if remarks.is_empty() { "" } else { ": " }));
    console.document(
        &json!({"schema": SCHEMA, "problem": problem.task.name, "verdict": verdict, "test": result}),
    );
    Ok(verdict.into())
}

/// Under `--json`, stdout is kept for the document.
fn show(mut said: impl Read, console: &Console) {
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = said.read(&mut buffer) {
        if console.json {
            console.relay(&[], &buffer[..length])
        } else {
            console.relay(&buffer[..length], &[])
        }
    }
}
