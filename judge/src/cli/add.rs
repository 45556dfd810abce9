//! `judge add`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use judge_model::{Error, Result, SCHEMA, Text, text};
use serde_json::json;

use super::Status;
use super::args::read_input;
use super::console::Console;
use judge_formats::plain::save::{Saved, prepare_folder, save_files};

const EXAMPLES: &str = "\
Examples:
  judge add                              type or paste an input, and then its answer
  python3 large.py | judge add           an input without an answer: `run` shows the output
  judge add --input found/wa.in          what `stress --out found` saved, with its answer
  echo 1 2 | judge add tests --answer 3";

/// The most that a terminal passes on of one line.
const TERMINAL_LINE: usize = 4095;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The folder of tests
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Take the input from this file, and the answer from the .ans or .out file beside it
    #[arg(long, value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// The expected output, as text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    answer: Option<String>,
    /// The test's name; a number is added if the name is taken
    #[arg(long, default_value = "mine")]
    name: String,
}

/// The `.ans` or `.out` file that goes with an input.
pub(super) fn answer_beside(input: &Path) -> Option<PathBuf> {
    let beside = ["ans", "out"].map(|extension| input.with_extension(extension));
    beside.into_iter().find(|file| input != Path::new("-") && file != input && file.is_file())
}

pub(super) async fn main(args: Args, console: &Console) -> Result<Status> {
    if judge_formats::problem::marks::is_package(&args.folder) {
        let cause = "this is a package; name the folder of tests within it, such as data/secret";
        return Err(Error::at(&args.folder, cause));
    }
    let is_typed = args.input == Path::new("-") && std::io::stdin().is_terminal();
    let read = async |file: &Path, prompt: &str| {
        if is_typed {
            console.note(prompt);
        }
        Text::Normalized.tidy(&read_input(file).await?)
    };
    let input = read(&args.input, "type the input, and then Ctrl-D on a new line").await?;
    if input.is_empty() {
        return Err(Error::input("the input is empty, so no test was added"));
    }
    if is_typed && input.split(|byte| *byte == b'\n').any(|line| line.len() >= TERMINAL_LINE) {
        return Err(Error::input(
            "the terminal may have cut a long line short; use --input FILE or a pipe",
        ));
    }
    let answer = match (args.answer, answer_beside(&args.input)) {
        (Some(answer), _) => Some(format!("{answer}\n").into_bytes()),
        (None, Some(file)) => Some(read(&file, "").await?),
        (None, None) if is_typed => {
            let prompt =
                "type the answer, or nothing if you do not know it, and then Ctrl-D on a new line";
            Some(read(&args.input, prompt).await?).filter(|answer| !answer.is_empty())
        }
        (None, None) => None,
    };
    prepare_folder(&args.folder)?;
    let name = if args.name.is_empty() { "mine" } else { &args.name };
    let Saved { input, answer: file } = save_files(&args.folder, name, &input, answer.as_deref())?;
    let answer = answer.map(|_| file);
    let rest = answer.as_ref().map_or(", with no answer".to_owned(), |file| format!(" and {file}"));
    console.line(text::printable(format!("added {input}{rest}")));
    console.document(&json!({"schema": SCHEMA, "input": input, "answer": answer}));
    Ok(Status::Passed)
}
