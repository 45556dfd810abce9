//! Says which flags would have let a program pass the tests that it failed.

use std::collections::BTreeMap;

use judge_model::code::{self, Syntax};
use judge_model::{Report, SourceFile, text};

/// `code` gives the program's sources.
pub fn hints(report: &Report, code: impl Fn() -> Vec<SourceFile>) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for detail in report.tests.iter().filter_map(|test| test.detail.as_ref()) {
        *counts.entry(&detail.passes_with).or_default() += 1;
    }
    counts.remove("");
    let hint = |(flags, count): (&str, usize)| {
        let passes_over_words = flags.contains("contains") || flags.contains("numbers");
        let prompts = match passes_over_words && code().iter().any(has_prompt) {
            true => "; it prints prompts, which --omit-prompts leaves out",
            false => "",
        };
        format!("{} would pass with {flags}{prompts}", text::count(count, "failed test"))
    };
    counts.into_iter().map(hint).collect()
}

fn has_prompt(file: &SourceFile) -> bool {
    let code = code::uncommented(&file.contents, Syntax::Script);
    let mut calls = code.split("input(").skip(1);
    file.extension() == "py" && calls.any(|rest| !rest.trim_start().starts_with(')'))
}
