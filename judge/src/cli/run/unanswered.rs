//! Inputs that have no answer. Their output is shown, and they can fail but never pass.

use judge_engine::{BuildError, Dialogue};
use judge_formats::jury::Jury;
use judge_model::{Report, Result, Source, Test, Verdict};
use serde::Serialize;

use super::Document;
use super::print::{test_line, unjudged_line};
use crate::cli::console::Console;
use crate::cli::render;

/// In a terminal, more would push the other tests off the screen.
const MAX_SHOWN_LINES: usize = 40;

#[derive(Serialize)]
pub(super) struct Unanswered {
    name: String,
    cpu_ms: f64,
    memory_kib: u64,
    pub stdout: String,
    pub stderr: String,
}

/// The report of a solution that no test has been judged for.
pub(super) fn blank_report(jury: &Jury<'_>, source: &Source) -> Report {
    let mut report = jury.session.unrun_report(&source.name, Verdict::Ac, String::new());
    (report.language, report.tests_total) = (jury.session.language_of(source).ok(), 0);
    report
}

/// A run that crashes or breaks a limit joins the report's tests.
pub(super) async fn run(
    jury: &Jury<'_>,
    source: &Source,
    tests: impl ExactSizeIterator<Item = &Test>,
    document: &mut Document,
    console: &Console,
    width: usize,
) -> Result<()> {
    let is_alone = tests.len() == 1 && document.report.tests.is_empty();
    let program = match tests.len() {
        0 => return Ok(()),
        _ => jury.session.build(source).await,
    };
    let program = match program {
        Ok(program) => program,
        Err(BuildError::Compile(error)) => {
            document.report = jury.session.compile_error_report(&source.name, error);
            return Ok(());
        }
        Err(BuildError::Unavailable(error) | BuildError::Failed(error)) => return Err(error),
    };
    for test in tests {
        let (result, output) = jury.session.test_with_output(&program, test, Dialogue::Never).await;
        console.end_progress();
        // Against no answer, these two say only whether it printed something.
        let has_failed = !matches!(result.verdict, Verdict::Ac | Verdict::Wa);
        if has_failed {
            test_line(console, &result, width)
        } else {
            unjudged_line(console, &result, width)
        }
        let stdout = output.shown()?;
        let most = if is_alone { usize::MAX } else { MAX_SHOWN_LINES };
        let mut head = String::from_iter(stdout.split_inclusive('\n').take(most));
        if head.len() < stdout.len() {
            head += "… --test shows more of it";
        }
        render::block(console, "stdout", if head.is_empty() { "(nothing)" } else { &head });
        let report = &mut document.report;
        if has_failed {
            if report.verdict == Verdict::Ac {
                (report.verdict, report.message) =
                    (result.verdict, format!("{}: {}", result.name, result.message));
            }
            report.tests_total += 1;
            report.tests.push(result);
            continue;
        }
        let stderr = result.detail.unwrap_or_default().stderr;
        render::stderr(console, &stderr);
        let (cpu_ms, memory_kib) = (result.cpu_ms, result.memory_kib);
        document.unanswered.push(Unanswered {
            name: result.name,
            cpu_ms,
            memory_kib,
            stdout,
            stderr,
        });
    }
    Ok(())
}
