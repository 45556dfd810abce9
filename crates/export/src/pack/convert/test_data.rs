//! Writes `data/`: the tests, their settings, and the cases that test the validators.

use std::collections::BTreeMap;

use judge_model::{Result, Test, TestSettings, ValidatorArgs, text};

use serde_json::json;

use super::config::Config;
use super::layout::{Layout, PackedTest, REQUIRED_TESTS};
use super::{Conversion, leaf, safe_name};
use judge_formats::files::yaml::{Yaml, read_text};
use judge_formats::jury::validate::ValidateAs;
use judge_formats::problem::{CaseKind, Problem};

/// A key of a test's own YAML, and the extension of the legacy file that holds the same.
const ANNOTATIONS: [(&str, &str); 2] = [("description", "desc"), ("hint", "hint")];
const SHOWN_FILES: [&str; 5] = ["interaction", "png", "jpg", "jpeg", "svg"];
const CURRENT_FILES: [&str; 5] =
    ["out", "in.statement", "ans.statement", "in.download", "ans.download"];

pub(super) async fn write(conversion: &mut Conversion<'_>, layout: &Layout) -> Result<()> {
    let mut folders = layout.scores.clone();
    for case in &layout.cases {
        let test = &conversion.problem.task.tests[case.test];
        conversion.tree.add(format!("data/{}.in", case.path), test.input.clone());
        conversion.tree.add(format!("data/{}.ans", case.path), test.answer.clone());
        copy_siblings(conversion, test, &case.path);
    }
    // A dialogue may be shown without a test behind it.
    for (name, entry) in
        conversion.original.under("data/sample/").filter(|(name, _)| name.ends_with(".interaction"))
    {
        conversion.tree.0.insert(format!("data/sample/{name}"), entry.clone());
    }
    let file_name = if conversion.is_legacy() {
        legacy_settings(conversion, layout, &mut folders)?;
        "testdata.yaml"
    } else {
        current_settings(conversion, layout, &mut folders)?;
        "test_group.yaml"
    };
    for (folder, config) in &folders {
        conversion.add_config(format!("data/{folder}/{file_name}").replace("//", "/"), config)?;
    }
    validator_cases(conversion).await
}

fn copy_siblings(conversion: &mut Conversion<'_>, test: &Test, path: &str) {
    let original = conversion.original;
    for (extension, entry) in original.under(&format!("data/{}.", test.name)) {
        let is_current = CURRENT_FILES.contains(&extension);
        if is_current && conversion.is_legacy() {
            conversion.lacks(format_args!(".{extension} files"), "they are left out");
        } else if is_current || SHOWN_FILES.contains(&extension) {
            conversion.tree.0.insert(format!("data/{path}.{extension}"), entry.clone());
        }
    }
}

/// The test's description and hint, wherever its version keeps them, by key and extension.
fn annotations(
    conversion: &Conversion<'_>,
    test: &Test,
) -> Result<Vec<(&'static str, &'static str, String)>> {
    let read = |extension: &str| {
        let entry = conversion.original.0.get(&format!("data/{}.{extension}", test.name));
        entry.map(|entry| read_text(&entry.data, entry.data.location())).transpose()
    };
    let yaml = Yaml::parse(&read("yaml")?.unwrap_or_default(), test.name.as_ref())?;
    let mut found = Vec::new();
    for (key, extension) in ANNOTATIONS {
        let in_yaml = yaml.get(key).and_then(|value| value.text().ok()).map(str::to_owned);
        found.extend(
            in_yaml.or(read(extension)?).map(|text| (key, extension, text.trim_end().to_owned())),
        );
    }
    Ok(found)
}

fn checker_args(problem: &Problem, case: &PackedTest) -> Vec<String> {
    [&problem.task.tests[case.test].settings.checker_args[..], &case.score_args].concat()
}

/// Every key, so that two tests' settings can be compared key by key.
fn current_keys(settings: &TestSettings, checker_args: &[String]) -> Config {
    let mut config = Config::default();
    config.set("args", &settings.args);
    let validator_args = match &settings.validator_args {
        ValidatorArgs::All(args) => json!(args),
        ValidatorArgs::ByName(by_name) => json!(by_name),
        ValidatorArgs::Calls(_) => json!([]),
    };
    config.set("input_validator_args", validator_args);
    config.set("output_validator_args", checker_args);
    config
}

/// The keys of `own` that `inherited` lacks.
fn beyond(own: &Config, inherited: &Config) -> Config {
    let mut rest = own.clone();
    rest.0.retain(|key, value| inherited.0.get(key) != Some(value));
    rest
}

/// A group takes the settings of its first test, and a test that differs gets a file of its own.
fn current_settings(
    conversion: &mut Conversion<'_>,
    layout: &Layout,
    folders: &mut BTreeMap<String, Config>,
) -> Result<()> {
    let problem = conversion.problem;
    let keys = |case: &PackedTest| {
        current_keys(&problem.task.tests[case.test].settings, &checker_args(problem, case))
    };
    let defaults = current_keys(&TestSettings::default(), &[]);
    for cases in layout.cases.chunk_by(|a, b| a.group == b.group) {
        let shared = keys(&cases[0]);
        let folder = folders.entry(cases[0].group.clone()).or_default();
        folder.0.extend(beyond(&shared, &defaults).0);
        for case in cases {
            let test = &problem.task.tests[case.test];
            let mut own = beyond(&keys(case), &shared);
            for (key, _, text) in annotations(conversion, test)? {
                own.set(key, text);
            }
            if problem.is_icpc() && test.settings.public && case.group != "sample" {
                own.set("full_feedback", true);
            }
            conversion.add_config(format!("data/{}.yaml", case.path), &own)?;
            for (name, data) in &test.settings.files {
                conversion.tree.add(format!("data/{}.files/{name}", case.path), data.clone());
            }
        }
    }
    Ok(())
}

/// The checker's arguments if every test has the same; the legacy version keeps those in `problem.yaml`.
pub(super) fn shared_checker_args(problem: &Problem) -> Option<&[String]> {
    let mut all = problem.task.tests.iter().map(|test| &test.settings.checker_args);
    let first = all.next()?;
    (all.all(|args| args == first) && as_flags(first).is_some()).then_some(first)
}

/// One text, unless an argument would not survive being split at blanks.
pub(super) fn as_flags(args: &[String]) -> Option<String> {
    let is_word = |arg: &String| !arg.is_empty() && !arg.contains(char::is_whitespace);
    args.iter().all(is_word).then(|| args.join(" "))
}

fn legacy_settings(
    conversion: &mut Conversion<'_>,
    layout: &Layout,
    folders: &mut BTreeMap<String, Config>,
) -> Result<()> {
    let problem = conversion.problem;
    let is_shared = shared_checker_args(problem).is_some();
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for case in &layout.cases {
        let test = &problem.task.tests[case.test];
        if !test.settings.args.is_empty() || !test.settings.files.is_empty() {
            return Err(conversion.refusal(format_args!(
                "the arguments or files that {} gives a solution",
                test.name
            )));
        }
        for (_, extension, text) in annotations(conversion, test)? {
            conversion.tree.add_text(format!("data/{}.{extension}", case.path), &text);
        }
        let folder = case.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        by_folder.entry(folder).or_default().push(case);
    }
    // Once a folder has flags, those after it spell out even empty ones, lest they inherit.
    let mut spelled_out = [false; 2];
    for (folder, cases) in by_folder {
        let for_checker = same(cases.iter().map(|case| {
            if is_shared {
                as_flags(&case.score_args)
            } else {
                as_flags(&checker_args(problem, case))
            }
        }));
        let unlike = || conversion.refusal(format_args!("the checker's arguments in {folder}"));
        let for_checker = for_checker.ok_or_else(unlike)?;
        let flags = [
            ("input_validator_flags", validator_flags(conversion, folder, &cases)),
            ("output_validator_flags", for_checker),
        ];
        for ((key, flags), is_spelled_out) in flags.into_iter().zip(&mut spelled_out) {
            *is_spelled_out |= !flags.is_empty();
            if *is_spelled_out {
                folders.entry(folder.to_owned()).or_default().set(key, flags);
            }
        }
    }
    Ok(())
}

fn validator_flags(conversion: &mut Conversion<'_>, folder: &str, cases: &[&PackedTest]) -> String {
    let tests = &conversion.problem.task.tests;
    let flags = |case: &&PackedTest| match &tests[case.test].settings.validator_args {
        ValidatorArgs::All(args) => as_flags(args),
        ValidatorArgs::ByName(_) | ValidatorArgs::Calls(_) => None,
    };
    let shared = same(cases.iter().map(flags));
    // The tests that a group repeats are validated where they belong.
    if shared.is_none() && !folder.ends_with(REQUIRED_TESTS) {
        let what = format!("the input validators' arguments in {folder}");
        conversion.lacks(what, "they are left out");
    }
    shared.unwrap_or_default()
}

/// The value that all of them have, if they do.
fn same(mut values: impl Iterator<Item = Option<String>>) -> Option<String> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)?
}

async fn validator_cases(conversion: &mut Conversion<'_>) -> Result<()> {
    let cases = &conversion.problem.validator_cases;
    if conversion.is_legacy() && !cases.is_empty() {
        let count = text::count(cases.len(), "such case");
        conversion
            .lacks("cases that test the validators", &format!("the pack does without its {count}"));
        return Ok(());
    }
    for case in cases {
        let test = &case.test;
        let (folder, output) = match &case.kind {
            CaseKind::InvalidInput => ("invalid_input", None),
            CaseKind::InvalidOutput(output) => ("invalid_output", Some(output)),
            CaseKind::ValidOutput(output) => ("valid_output", Some(output)),
            CaseKind::ValidInput => {
                conversion.lacks("inputs that only a validator must accept", "they are left out");
                continue;
            }
        };
        let name = test.name.split_once('/').map_or(leaf(&test.name), |(_, rest)| rest);
        let path = format!("data/{folder}/{}", safe_name(name));
        let mut files = vec![("in", &test.input)];
        if let Some(output) = output {
            let raw = ValidateAs { raw: true, ..ValidateAs::default() };
            if conversion.jury.validate(test, raw).await?.refusal.is_some() {
                conversion.lacks(
                    "a checker's test on an invalid input",
                    &format!("{} is left out", test.name),
                );
                continue;
            }
            files.extend([("ans", &test.answer), ("out", output)]);
        }
        for (extension, data) in files {
            conversion.tree.add(format!("{path}.{extension}"), data.clone());
        }
        let own = current_keys(&test.settings, &test.settings.checker_args);
        let own = beyond(&own, &current_keys(&TestSettings::default(), &[]));
        conversion.add_config(format!("{path}.yaml"), &own)?;
    }
    Ok(())
}
