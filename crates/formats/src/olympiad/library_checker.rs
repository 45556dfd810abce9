//! A problem of Library Checker, inside its repository.

use std::collections::BTreeMap;
use std::fmt::Write;

use judge_engine::{Engine, blocking};
use judge_model::Verdict::{self, Ac, Mle, Ole, Rte, Tle, Wa};
use judge_model::{
    Data, Explain, Key, Protocol, Result, SourceFile, TestSettings, is_header, text,
};
use serde::Deserialize;
use toml::Value;

use super::claims::Claim;
use super::draft::{Draft, Input, MAX_TESTS};
use super::folder::Folder;
use crate::files::manifest;
use crate::jury::parallel::in_parallel;
use crate::problem::Reference;
use crate::problem::expectation::{Rule, TimeBound};

const INFO: &str = "info.toml";
const HASHES: &str = "hash.json";
const GRADER: &str = "grader/grader.cpp";

#[derive(Deserialize)]
struct Info {
    title: Option<String>,
    timelimit: Option<f64>,
    checker: Option<String>,
    verifier: Option<String>,
    tests: Vec<Tests>,
    #[serde(default)]
    solutions: Vec<Solution>,
    #[serde(default)]
    params: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Tests {
    name: String,
    number: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Solution {
    name: String,
    expect: Option<String>,
    allow_wa: bool,
    allow_tle: bool,
    allow_re: bool,
    /// It is built with the grader.
    function: bool,
}

pub(super) fn read(draft: &mut Draft) -> Result<()> {
    let text = draft.folder.text(INFO)?;
    let info: Info = toml::from_str(&text).map_err(|error| {
        let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
        draft.folder.error(INFO, text::one_line(format!("line {line}: {}", error.message()), 300))
    })?;
    share_headers(&mut draft.folder, &info.params)?;
    draft.set_limits(INFO, info.timelimit, None)?;
    (draft.problem.title, draft.problem.statement) =
        (info.title, draft.folder.file("task.md").ok());
    let checker =
        draft.folder.helper(info.checker.as_deref().unwrap_or("checker.cpp"), Protocol::Testlib)?;
    draft.problem.task.checkers.push(checker);
    let verifier =
        draft.folder.helper(info.verifier.as_deref().unwrap_or("verifier.cpp"), Protocol::Testlib);
    draft.problem.input_validators.extend(draft.warnings.unless_needed(verifier)?);
    for Tests { name, number } in &info.tests {
        for case in 0..(*number).min(MAX_TESTS + 1) {
            let test = format!("{}_{case:02}", text::stem(name));
            let input = if name.ends_with(".in") {
                Input::File(format!("gen/{test}.in"))
            } else {
                Input::Command(format!("gen/{name}"), vec![case.to_string()])
            };
            let settings = TestSettings { public: name == "example.in", ..TestSettings::default() };
            draft.add_test(test, input, None, settings)?;
        }
    }
    let (source, rule) = (
        draft.folder.program("sol/correct.cpp")?,
        Claim::Correct.rule("being the model solution".to_owned(), None),
    );
    draft.problem.solutions.push(Reference { source, rules: vec![rule], is_model: true });
    for solution in info.solutions.iter().filter(|solution| solution.name != "correct.cpp") {
        let reference = reference(&draft.folder, solution);
        draft.problem.solutions.extend(draft.warnings.unless_needed(reference)?);
    }
    Ok(())
}

/// The repository's `common/` and the grader's headers are on the include path, and `[params]` become `params.h`.
fn share_headers(folder: &mut Folder, params: &BTreeMap<String, Value>) -> Result<()> {
    let mut around = folder.root.ancestors().take(4).map(|above| above.join("common"));
    let Some(common) = around.find(|common| common.join("testlib.h").is_file()) else {
        let cause = "the repository's common/ is missing; keep the problem in its repository, or copy that folder into it";
        return Err(folder.error(INFO, cause));
    };
    let mut headers = BTreeMap::new();
    for (holder, inner) in [(&Folder::open(&common)?, "."), (folder, "grader")] {
        for path in holder.list(inner)?.iter().filter(|path| is_header(path.as_ref())) {
            let name = text::leaf(path).to_owned();
            if !folder.has(&name) {
                headers
                    .insert(name.clone(), SourceFile { path: name, ..holder.source_file(path)? });
            }
        }
    }
    let mut defines = String::new();
    for (name, value) in params {
        let _ = match value {
            Value::Integer(number) => writeln!(defines, "#define {name} (long long){number}"),
            Value::Float(number) => writeln!(defines, "#define {name} {number:?}"),
            Value::String(text) => writeln!(defines, "#define {name} \"{text}\""),
            _ => {
                return Err(folder
                    .error(INFO, format!("the parameter {name} must be a number or a string")));
            }
        };
    }
    headers.insert("params.h".to_owned(), SourceFile::new("params.h", defines));
    folder.shared_headers = headers;
    Ok(())
}

fn reference(folder: &Folder, solution: &Solution) -> Result<Reference> {
    let Solution { name, expect, allow_wa, allow_tle, allow_re, function } = solution;
    let kinds: [(&str, bool, &[Verdict]); 3] = [
        ("WA", *allow_wa, &[Wa]),
        ("TLE", *allow_tle, &[Tle]),
        ("RE", *allow_re, &[Rte, Mle, Ole]),
    ];
    let mut rule = Rule { origin: INFO.to_owned(), permitted: vec![Ac], ..Rule::default() };
    for (code, is_allowed, verdicts) in kinds {
        let is_expected = expect.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(code));
        rule.permitted.extend(verdicts.iter().filter(|_| is_allowed || is_expected));
        rule.required.extend(verdicts.iter().filter(|_| is_expected));
    }
    if let Some(other) = expect.as_ref().filter(|it| rule.required.is_empty() && *it != "AC") {
        return Err(folder.error(INFO, format!("{name} expects {other}, and not WA, TLE or RE")));
    }
    rule.time_bound = (rule.permitted == [Ac]).then_some(TimeBound::Lower);
    let path = format!("sol/{name}");
    let source =
        if *function { folder.program_of(&[&path, GRADER]) } else { folder.program(&path) };
    Ok(Reference { source: source?, rules: vec![rule], is_model: false })
}

/// Warns if the tests that were made here are not those of the authors.
pub(super) async fn compare_hashes(engine: &Engine, draft: &mut Draft) -> Result<()> {
    let Some(stated) =
        draft.warnings.if_readable(draft.folder.json::<BTreeMap<String, String>>(HASHES))
    else {
        return Ok(());
    };
    let memo = &engine.store().memo(Key::new("sha256").add(&draft.problem.task.name).finish());
    let files = draft.problem.task.tests.iter().flat_map(|test| {
        [("in", &test.input), ("out", &test.answer)]
            .map(|(end, data)| (format!("{}.{end}", test.name), data.clone()))
    });
    let hash = |(name, data): (String, Data)| async move {
        let key = engine.store().digest(&data)?;
        let work =
            async || blocking(move || manifest::sha256(data.reader()?).at(data.location())).await;
        Ok((name, memo.recall(key, work).await?))
    };
    let made =
        in_parallel(engine, "hashing tests", Vec::from_iter(files).into_iter().map(hash)).await?;
    let made = BTreeMap::from_iter(made);
    let changed =
        made.iter().filter(|(name, hash)| stated.get(*name) != Some(hash)).map(|(name, _)| name);
    let differing =
        Vec::from_iter(changed.chain(stated.keys().filter(|name| !made.contains_key(*name))));
    if let Some(first) = differing.first() {
        let count = text::count(differing.len(), "file");
        draft.warnings.warn(format!(
            "{HASHES}: the tests made here differ from it in {count}, first in {first}"
        ));
    }
    Ok(())
}
