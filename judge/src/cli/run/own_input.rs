//! `judge run --input`: one input of the user's own.

use std::path::Path;

use judge_engine::{BuildError, Dialogue};
use judge_formats::jury::Jury;
use judge_model::{Data, Result, Source, Test, Verdict};

use super::print::{explain, test_line};
use super::{Document, unanswered};
use crate::cli::add::answer_beside;
use crate::cli::args::read_input;
use crate::cli::console::Console;
use crate::cli::render;

pub(super) async fn try_input(
    jury: &Jury<'_>,
    source: &Source,
    input: &Path,
    console: &Console,
) -> Result<Document> {
    let name = if input == Path::new("-") { "stdin".into() } else { input.to_string_lossy() };
    let mut test =
        jury.typed_test(jury.problem.extra_test(&name, read_input(input).await?)).await?;
    let program = match jury.session.build(source).await {
        Ok(program) => program,
        Err(BuildError::Compile(error)) => {
            return Ok(jury.session.compile_error_report(&source.name, error).into());
        }
        Err(error) => return Err(error.of_helper(&source.name)),
    };
    let is_interactive = jury.problem.task.interactor().is_some();
    let Some(answer) = answer(jury, &test, input).await? else {
        let mut document = Document::from(unanswered::blank_report(jury, source));
        unanswered::run(jury, source, [&test].into_iter(), &mut document, console, 0).await?;
        document.report.tests.iter().for_each(|failure| explain(console, failure, None, false));
        (document.report.stdout, document.report.stderr) =
            document.unanswered.first().map(|run| (run.stdout.clone(), run.stderr.clone())).unzip();
        return Ok(document);
    };
    test.answer = answer;
    let (result, output) = jury.session.test_with_output(&program, &test, Dialogue::Whole).await;
    console.end_progress();

    let detail = result.detail.clone().unwrap_or_default();
    let stdout;
    if is_interactive {
        let printed = detail.dialogue.iter().filter_map(|line| line.strip_prefix('>'));
        stdout = printed.map(|line| format!("{line}\n")).collect();
        render::block(console, "dialogue (< to you, > from you)", detail.dialogue.join("\n"));
    } else {
        stdout = output.shown()?;
        render::block(console, "stdout", if stdout.is_empty() { "(nothing)" } else { &stdout });
    }
    render::stderr(console, &detail.stderr);
    test_line(console, &result, 0);
    if result.verdict != Verdict::Ac {
        // The dialogue and stderr are on show already.
        let mut rest = result.clone();
        if let Some(detail) = &mut rest.detail {
            detail.stderr.clear();
        }
        explain(console, &rest, None, false);
    }
    let mut report =
        jury.session.unrun_report(&source.name, result.verdict, result.message.clone());
    (report.language, report.tests_total, report.tests) =
        (Some(program.language.clone()), 1, vec![result]);
    report.stdout = Some(stdout);
    report.stderr = Some(detail.stderr);
    Ok(report.into())
}

/// From the reference, or where the problem has none, from a file beside the input.
async fn answer(jury: &Jury<'_>, test: &Test, input: &Path) -> Result<Option<Data>> {
    let problem = jury.problem;
    if !problem.accepted().is_empty() {
        let trusted = Jury::new(&jury.session.engine, problem);
        return trusted.session.answer(&trusted.reference().await?, test).await.map(Some);
    }
    if let Some(file) = answer_beside(input) {
        jury.session.engine.warn(&format!("using {} as the answer", file.display()));
        return Ok(Some(Data::File(file)));
    }
    // A checker or an interactor may need none.
    Ok(problem.task.referees().next().map(|_| Data::empty()))
}
