//! The input, the answer and the output of a test that failed.

use judge_engine::Dialogue;
use judge_formats::jury::Jury;
use judge_model::{ContextLine, Data, Kind, Result, Source, Test, TestResult, Verdict, text};
use serde::Serialize;

use crate::cli::console::Console;
use crate::cli::excerpt::Excerpt;
use crate::cli::render;

#[derive(Serialize)]
pub(super) struct Evidence {
    test: String,
    input: Excerpt,
    /// `None` where nothing is compared with it.
    expected: Option<Excerpt>,
    /// `None` where the solution talks to another program.
    output: Option<Excerpt>,
    /// The output goes on, but only its start was kept.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    output_is_cut: bool,
    /// The result's difference is one between `expected` and `output`, and not in a file.
    #[serde(skip)]
    compares_output: bool,
    #[serde(skip)]
    is_interactive: bool,
}

impl Evidence {
    /// `None` if the test's data says nothing of the failure.
    pub(super) async fn of(
        jury: &Jury<'_>,
        source: &Source,
        test: &Test,
        failure: &TestResult,
    ) -> Result<Option<Self>> {
        let task = &jury.session.task;
        if failure.verdict == Verdict::Je || matches!(task.kind, Kind::Unit { .. }) {
            return Ok(None);
        }
        let is_interactive = task.interactor().is_some();
        let mut evidence = Self {
            test: test.name.clone(),
            input: Excerpt::of_test_data(&test.input, task.text)?,
            expected: None,
            output: None,
            output_is_cut: false,
            compares_output: test.settings.outputs.is_empty(),
            is_interactive,
        };
        if is_interactive {
            return Ok(Some(evidence));
        }
        if test.answer.size()? > 0 || failure.verdict == Verdict::Wa && task.checkers.is_empty() {
            evidence.expected = Some(Excerpt::of_test_data(&test.answer, task.text)?);
        }
        let kept = failure.detail.as_ref().map_or("", |detail| &detail.output);
        let is_batch = matches!(task.kind, Kind::Batch { .. });
        let mut output = Data::bytes(kept);
        if !is_batch || kept.len() >= text::EXCERPT_BYTES {
            match output_again(jury, source, test, failure).await {
                Some(again) if !is_batch || starts_alike(&again, kept) => output = again,
                _ if is_batch => evidence.output_is_cut = true,
                _ => return Ok(Some(evidence)),
            }
        }
        evidence.output = Some(Excerpt::of(&output)?);
        Ok(Some(evidence))
    }

    /// Prints it, and takes the difference out of the result if that is then on show.
    pub(super) fn show(&self, console: &Console, failure: &mut TestResult) {
        let heading = if self.is_interactive { "the interactor's input" } else { "input" };
        self.input.show(console, heading);
        let detail = failure.detail.as_mut().filter(|_| self.compares_output);
        let difference = detail.and_then(|detail| detail.difference.take());
        let difference = difference.as_ref();
        if let Some(expected) = &self.expected {
            show_side(console, "expected", expected, difference.map(|it| &*it.expected_context));
        }
        let context = difference.map(|it| &*it.found_context);
        match (&self.output, context) {
            (Some(_), Some(lines)) if self.output_is_cut => {
                render::block(console, "your output", render::context(lines) + "\n… cut");
            }
            (Some(output), _) if self.output_is_cut => {
                output.show_numbered(console, "the start of your output", None);
            }
            (Some(output), _) => show_side(console, "your output", output, context),
            (None, Some(lines)) => render::block(console, "your output", render::context(lines)),
            (None, None) => {}
        }
    }
}

/// A text that is too large is shown around its first difference.
fn show_side(console: &Console, heading: &str, text: &Excerpt, context: Option<&[ContextLine]>) {
    match context {
        Some(lines) if !text.fits() => {
            render::block(
                console,
                heading,
                format!("{}\n{}", render::context(lines), text.cut_note()),
            );
        }
        _ => {
            let differing = context.unwrap_or_default().iter().find(|line| line.differs);
            text.show_numbered(console, heading, differing.map(|line| line.number));
        }
    }
}

/// A result keeps only the start of an output, so the rest takes a second run that fails alike.
async fn output_again(
    jury: &Jury<'_>,
    source: &Source,
    test: &Test,
    failure: &TestResult,
) -> Option<Data> {
    // It would keep the user waiting for the whole limit once more.
    if matches!(failure.verdict, Verdict::Tle | Verdict::Ile) {
        return None;
    }
    let program = jury.session.build(source).await.ok()?;
    let (again, output) = jury.session.test_with_output(&program, test, Dialogue::Never).await;
    (again.verdict == failure.verdict).then_some(output)
}

fn starts_alike(output: &Data, kept: &str) -> bool {
    output.head(text::EXCERPT_BYTES as u64 + 1).is_ok_and(|head| text::excerpt(&head) == kept)
}
