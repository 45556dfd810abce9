//! The layouts whose tests are Python code: HumanEval, LeetCodeDataset and MBPP.

use judge_model::{Data, Task, Test, text};
use serde_json::json;

use super::{Layout, Prompt, Way, seal};
use crate::json::{Object, Parsed};

/// That of a row with a `test`, which must define `check`.
pub(super) fn layout_of_check(row: &Object<'_>) -> Parsed<Layout> {
    refuse_other_language(row)?;
    let test = row.text("test")?;
    let defines_check = |line: &str| {
        let rest = line.strip_prefix("def check").or_else(|| line.strip_prefix("check"));
        rest.is_some_and(|rest| rest.trim_start().starts_with(['(', '=']))
    };
    if test.contains("TestCase):") {
        return Err("its `test` is a suite for unittest, as in BigCodeBench, which cannot be run apart from the sample".to_owned());
    }
    if !test.lines().any(defines_check) {
        return Err("its `test` does not define `check`, as HumanEval's does".to_owned());
    }
    if !row.has("entry_point") {
        return Err("it has a `test` but no `entry_point`".to_owned());
    }
    let is_leet_code = row.text("entry_point")?.contains("().")
        && ["starter_code", "input_output", "meta"].iter().any(|name| row.has(name));
    Ok(if is_leet_code { Layout::LeetCode } else { Layout::HumanEval })
}

pub(super) fn refuse_other_language(row: &Object<'_>) -> Parsed<()> {
    let language = row.text("language")?;
    if language.is_empty() || language.to_lowercase().starts_with("py") {
        return Ok(());
    }
    let language = text::one_line(language, 40);
    Err(format!("its tests are in {language}, and tests that are code can be run only in Python"))
}

/// One test, which calls `check` with the entry point.
pub(super) fn check(row: &Object<'_>, task: &mut Task, is_preamble: bool) -> Parsed<Prompt> {
    let (prompt, entry_point) = (row.text("prompt")?, row.text("entry_point")?);
    let entry_point = entry_point.trim();
    seal(task, Way::Code, json!({"prompt": prompt, "entry_point": entry_point}));
    task.tests_mut().push(test("check", &row.text("test")?));
    let defined_name = entry_point.split(['(', '.']).next().unwrap_or_default().to_owned();
    Ok(Prompt { text: prompt, defined_name, is_preamble, ..Prompt::default() })
}

/// A test for each of MBPP's assertions. With MBPP+'s `test`, they are `base` and that is `plus`.
pub(super) fn assertions(row: &Object<'_>, task: &mut Task) -> Parsed<Prompt> {
    let before = [row.texts("test_imports")?.join("\n"), row.text("test_setup_code")?].join("\n");
    let (assertions, reference) = (row.texts("test_list")?, row.text("code")?);
    let mut setup = json!({"reference": reference, "before": before});
    let mut called_names = Vec::new();
    // Only the assertions then tell which function is asked for.
    if reference.trim().is_empty() {
        setup["assertions"] = json!(assertions);
        called_names = assertions.first().map(|it| called_in(it)).unwrap_or_default();
    }
    seal(task, Way::Code, setup);
    *task.tests_mut() = if row.has("test") {
        vec![test("base", &assertions.join("\n")), test("plus", &row.text("test")?)]
    } else {
        assertions.iter().zip(1..).map(|(code, number)| test(&format!("{number}"), code)).collect()
    };
    let names = reference.lines().filter_map(|line| line.strip_prefix("def ")?.split('(').next());
    let is_tested = |name: &&str| assertions.iter().any(|it| it.contains(&format!("{name}(")));
    let defined_name = names.map(str::trim).find(is_tested).unwrap_or_default().to_owned();
    Ok(Prompt { defined_name, called_names, ..Prompt::default() })
}

/// The words that stand before an opening bracket.
fn called_in(code: &str) -> Vec<String> {
    let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let heads = code.split_inclusive('(').filter_map(|part| part.strip_suffix('('));
    heads.filter_map(|head| head.trim_end().rsplit(is_apart).next()).map(str::to_owned).collect()
}

fn test(name: &str, code: &str) -> Test {
    Test::new(name, Data::bytes(code), Data::empty())
}
