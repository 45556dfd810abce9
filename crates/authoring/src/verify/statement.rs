//! Warns of what contestants would miss: a statement, a sample or an image.

use judge_export::statement::{self, LostImage, Text};
use judge_model::{Kind as TaskKind, Result};

use super::{Audit, Finding, Kind};

pub(super) fn check(audit: &Audit<'_>) -> Result<()> {
    let problem = audit.problem;
    let text = Text::of(problem, None).ok().flatten();
    for (image, why) in text.map(|text| text.render(problem, 0).lost_images).unwrap_or_default() {
        if matches!(why, LostImage::Missing | LostImage::Remote) {
            let message = format!("the statement's image {image} {why}");
            audit.found(Finding::new(Kind::MissingImage, &image, message));
        }
    }
    // Other formats are often published without their statements.
    if !problem.is_icpc() {
        return Ok(());
    }
    if problem.statement.is_none() && !has_other_statement(audit) {
        let message = "there is no statement, such as statement/problem.en.md";
        audit.found(Finding::new(Kind::MissingStatement, "statement", message));
    }
    let is_output_only = matches!(problem.task.kind, TaskKind::OutputOnly { .. });
    if !is_output_only && statement::samples(problem)?.is_empty() {
        let wanted = if problem.task.interactor().is_some() { "1.interaction" } else { "1.in" };
        let message = format!("the statement has no sample to show, such as data/sample/{wanted}");
        audit.found(Finding::new(Kind::MissingSample, "data/sample", message));
    }
    Ok(())
}

/// A PDF, or the page or text that DOMjudge takes.
fn has_other_statement(audit: &Audit<'_>) -> bool {
    let folders = ["statement", "problem_statement", ""].map(|name| audit.problem.root.join(name));
    let mut entries = folders.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    entries.any(|entry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        name.starts_with("problem.")
            && [".pdf", ".html", ".txt"].iter().any(|end| name.ends_with(end))
    })
}
