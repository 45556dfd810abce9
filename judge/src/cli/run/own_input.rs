//! `judge run --input`: one input of the user's own.

use std::io::Read;
use std::path::Path;

use super::Document;
use super::print::{explain, test_line};
use crate::cli::console::Console;
use crate::cli::render;
use crate::data::Data;
use crate::engine::{BuildError, Dialogue, Judging, ValidateAs, blocking};
use crate::error::{Error, Explain, Result};
use crate::problem::Test;
use crate::source::Source;
use crate::text;
use crate::verdict::Verdict;

const MAX_STDIN: u64 = 1 << 30;
const MAX_SHOWN_OUTPUT: u64 = 1 << 20;

pub(super) async fn try_input(
    judging: &Judging<'_>,
    source: &Source,
    input: &Path,
    dialogue: Dialogue,
    console: &Console,
) -> Result<Document> {
    let name = if input == Path::new("-") { "stdin".into() } else { input.to_string_lossy() };
    let mut test = valid_test(judging, &name, read_input(input).await?).await?;
    let unrun = |verdict, words| Document {
        report: judging.unrun_report(&source.name, verdict, words),
        rerun: None,
        stdout: None,
        stderr: None,
    };
    let program = match judging.build(source).await {
        Ok(program) => program,
        Err(BuildError::Compile(words)) => return Ok(unrun(Verdict::Ce, words)),
        Err(error) => return Err(error.of_helper(&source.name)),
    };
    let is_interactive = judging.problem.interactor.is_some();
    test.answer = answer(judging, &test, input).await?;
    let (mut result, output) = judging
        .test_with_output(&program, &test, if is_interactive { Dialogue::Whole } else { dialogue })
        .await;
    console.end_progress();

    let detail = result.detail.clone().unwrap_or_default();
    let mut stdout;
    if is_interactive {
        stdout = detail
            .dialogue
            .iter()
            .filter_map(|line| line.strip_prefix('>'))
            .map(|line| format!("{line}\n"))
            .collect();
        render::block(console, "dialogue (< to you, > from you)", detail.dialogue.join("\n"));
    } else {
        stdout = text::printable(output.head(MAX_SHOWN_OUTPUT)?);
        let cut = output.size()?.saturating_sub(MAX_SHOWN_OUTPUT);
        stdout += &if cut > 0 { format!("\n… {cut} more bytes") } else { String::new() };
        render::block(console, "stdout", if stdout.is_empty() { "(nothing)" } else { &stdout });
    }
    render::block(console, "stderr", &detail.stderr);
    test_line(console, &result, 0);
    if result.verdict != Verdict::Ac {
        let stderr = result.detail.as_mut().map(|detail| std::mem::take(&mut detail.stderr));
        explain(console, &result, false);
        result.detail.iter_mut().zip(stderr).for_each(|(detail, stderr)| detail.stderr = stderr);
    }
    let mut report = judging.unrun_report(&source.name, result.verdict, result.message.clone());
    (report.language, report.tests_total, report.tests) =
        (Some(program.language.clone()), 1, vec![result]);
    Ok(Document { report, rerun: None, stdout: Some(stdout), stderr: Some(detail.stderr) })
}

/// Stray blanks and empty lines, as people type them, are dropped if the validators object.
async fn valid_test(judging: &Judging<'_>, name: &str, input: Data) -> Result<Test> {
    let mut test = judging.problem.extra_test(name, input);
    let Some(refusal) = judging.validate(&test, ValidateAs::default()).await?.refusal else {
        return Ok(test);
    };
    let text = test.input.read_clean()?;
    let lines = String::from_utf8_lossy(&text);
    let lines =
        lines.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
    test.input = Data::bytes(lines.filter(|line| line != "\n").collect::<String>());
    match judging.validate(&test, ValidateAs::default()).await?.refusal {
        None => Ok(test),
        Some(_) => Err(Error::at(
            name,
            format!("not a valid input: {}", text::one_line(&refusal.message, 300)),
        )),
    }
}

/// From the reference, or where the problem has none, from a file beside the input.
async fn answer(judging: &Judging<'_>, test: &Test, input: &Path) -> Result<Data> {
    let problem = judging.problem;
    if !problem.accepted().is_empty() {
        let trusted = Judging::new(judging.engine, problem);
        return trusted.answer(&trusted.reference().await?, test).await;
    }
    match ["ans", "out"]
        .map(|extension| input.with_extension(extension))
        .into_iter()
        .find(|file| file != input && file.is_file())
    {
        Some(file) => Ok(Data::File(file)),
        None if problem.interactor.is_some() || !problem.checkers.is_empty() => Ok(Data::empty()),
        None => Err(Error::at(
            input,
            format!(
                "{} has no accepted solution to compare with, and no .ans file lies beside this input",
                problem.name
            ),
        )),
    }
}

async fn read_input(input: &Path) -> Result<Data> {
    let reader: Box<dyn Read + Send> = match input.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ if input.metadata().at(input)?.is_file() => return Ok(Data::File(input.to_owned())),
        _ => Box::new(std::fs::File::open(input).at(input)?),
    };
    // Off the runtime's thread, so that Ctrl-C works while the user types.
    let read = move || {
        let mut bytes = Vec::new();
        reader.take(MAX_STDIN + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    match blocking(read).await.at(input)? {
        bytes if bytes.len() as u64 > MAX_STDIN => {
            Err(Error::at(input, "an input from a pipe may have at most 1 GiB"))
        }
        bytes => Ok(Data::bytes(bytes)),
    }
}
