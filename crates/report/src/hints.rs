//! Says which flags would have let a program pass the tests that it failed.

use std::collections::BTreeMap;

use judge_model::code::{self, Syntax};
use judge_model::compare::Leniency;
use judge_model::{Match, Report, SourceFile, text};

/// `code` gives the program's sources.
pub fn hints(report: &Report, code: impl Fn() -> Vec<SourceFile>) -> Vec<String> {
    let mut counts = BTreeMap::<Leniency, usize>::new();
    for leniency in report.tests.iter().filter_map(|test| test.detail.as_ref()?.passes_with) {
        *counts.entry(leniency).or_default() += 1;
    }
    let mut hints = Vec::new();
    for (leniency, count) in counts {
        let mut hint = format!("{} would pass with {leniency}", text::count(count, "failed test"));
        let passes_over_words = matches!(leniency.matching, Some(Match::Contains | Match::Numbers));
        if passes_over_words && code().iter().any(has_prompt) {
            hint += "; it prints prompts, which --omit-prompts leaves out";
        }
        hints.push(hint);
    }
    hints
}

fn has_prompt(file: &SourceFile) -> bool {
    let code = code::uncommented(&file.contents, Syntax::Script);
    let mut calls = code.split("input(").skip(1);
    file.extension() == "py" && calls.any(|rest| !rest.trim_start().starts_with(')'))
}
