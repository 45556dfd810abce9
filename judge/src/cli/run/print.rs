//! What `judge run` prints.

use judge_model::scoring::tidy;
use judge_model::{Award, Report, TestResult, Verdict, text};

use super::evidence::Evidence;
use crate::cli::console::Console;
use crate::cli::render;
use crate::cli::render::{BOLD, DIM, coloured, styled};

/// The queries and the points.
pub(crate) fn remarks(result: &TestResult) -> String {
    let queries = result.queries.map(|queries| match queries {
        1 => "1 query".to_owned(),
        _ => format!("{queries} queries"),
    });
    let award = result.award.map(|award| match award {
        Award::Score(points) => format!("points: {}", tidy(points)),
        Award::Multiplier(share) => format!("points: {}%", tidy(share * 100.0)),
    });
    Vec::from_iter(queries.into_iter().chain(award)).join(", ")
}

pub(super) fn test_line(console: &Console, result: &TestResult, width: usize) {
    if console.json {
        return;
    }
    let remark = match result.verdict {
        Verdict::Ac => remarks(result),
        _ => render::with_colours(&text::one_line(&result.message, 100)),
    };
    line(
        console,
        &coloured(result.verdict, format_args!("{:3}", result.verdict)),
        result,
        width,
        &remark,
    );
}

pub(super) fn unjudged_line(console: &Console, result: &TestResult, width: usize) {
    line(console, &styled(BOLD, "?  "), result, width, "no answer to compare with");
}

fn line(console: &Console, mark: &str, result: &TestResult, width: usize, remark: &str) {
    let name = text::one_line(&result.name, 200);
    let (time, memory) = (text::millis(result.cpu_ms), text::kibibytes(result.memory_kib));
    console.line(format!("{mark}  {name:width$}  {time:>8}  {memory:>10}  {remark}").trim_end());
}

pub(super) fn explain(
    console: &Console,
    failure: &TestResult,
    evidence: Option<&Evidence>,
    with_dialogue: bool,
) {
    let heading = format!("{} on {}", failure.verdict, text::one_line(&failure.name, 200));
    let heading = coloured(failure.verdict, heading);
    console.line(format_args!(
        "\n{heading}: {}",
        render::with_colours(&text::printable(&failure.message))
    ));
    let mut failure = failure.clone();
    if let Some(detail) = failure.detail.as_mut().filter(|_| !with_dialogue) {
        detail.dialogue.clear();
    }
    if let Some(evidence) = evidence {
        evidence.show(console, &mut failure);
    }
    render::evidence(console, &failure);
}

pub(super) fn summarise(console: &Console, report: &Report, unanswered: usize) {
    if !report.compiler_output.is_empty() {
        console.line(text::printable(&report.compiler_output));
    }
    console.line("");
    let points = |score: Option<f64>, most: Option<f64>| {
        let number = |value: f64| (value * 1e6).round() / 1e6 + 0.0;
        let most = most.map(|most| format!(" of {}", number(most))).unwrap_or_default();
        Some(format!("{}{most}", number(score?)))
    };
    for group in &report.groups {
        let verdict = group.verdict.map_or_else(
            || styled(DIM, "-  "),
            |verdict| coloured(verdict, format_args!("{verdict:3}")),
        );
        let name = text::one_line(&group.name, 200);
        let points = points(group.score, group.max_score).unwrap_or_default();
        console.line(format!("{verdict}  {name}  {points}").trim_end());
    }
    let score = points(report.score, report.max_score);
    let mut facts = Vec::from_iter(score.map(|score| styled(BOLD, format_args!("score {score}"))));
    if let Some(slowest) = report.tests.iter().map(|result| result.cpu_ms).reduce(f64::max) {
        let passed = report.tests.iter().filter(|result| result.verdict == Verdict::Ac).count();
        let unrun = report.tests_total.saturating_sub(report.tests.len());
        facts.push(format!("{passed} of {} passed", text::count(report.tests_total, "test")));
        facts.extend((unrun > 0).then(|| format!("{unrun} not run")));
        facts.extend((unanswered > 0).then(|| format!("{unanswered} more without an answer")));
        let limit = text::millis(report.time_limit_ms);
        facts.push(format!("slowest {} of {limit}", text::millis(slowest)));
        let memory = report.tests.iter().map(|result| result.memory_kib).max().unwrap_or(0);
        facts.push(format!("peak {} of {} MiB", text::kibibytes(memory), report.memory_limit_mib));
    }
    let is_explained = report.tests.iter().any(|result| result.verdict == report.verdict);
    facts.extend(
        (!is_explained && !report.message.is_empty()).then(|| text::printable(&report.message)),
    );
    let verdict =
        coloured(report.verdict, format_args!("{} ({})", report.verdict, report.verdict.meaning()));
    console.line(format_args!("{verdict}: {}", facts.join(", ")));
}
