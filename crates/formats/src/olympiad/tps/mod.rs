//! Repositories of the Task Preparation System. None of their scripts or Makefiles is run.

mod data;
pub(super) mod export;
mod solutions;

use std::collections::BTreeMap;

use judge_engine::{Call, Engine};
use judge_model::{Data, Kind, Protocol, Result, TestSettings, ValidatorArgs, code, text};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::draft::{Draft, Input};
use super::subtasks::{self, Subtask};
use crate::files::yaml::read_text;
use crate::jury::generate::{LazyGenerator, stored};

const PROBLEM: &str = "problem.json";
const SUBTASKS: &str = "subtasks.json";
const DATA: &str = "gen/data";
const DATA_SCRIPT: &str = "gen/data.py";

/// The keys that are not read.
type Others = BTreeMap<String, IgnoredAny>;

#[derive(Deserialize)]
struct Metadata {
    name: String,
    title: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    has_grader: Option<bool>,
    grader_name: Option<String>,
    has_checker: Option<bool>,
    has_manager: Option<bool>,
    num_processes: Option<usize>,
    #[serde(flatten)]
    others: Others,
}

#[derive(Deserialize)]
struct Subtasks {
    #[serde(default)]
    global_validators: Vec<String>,
    #[serde(default)]
    subtask_sensitive_validators: Vec<String>,
    subtasks: BTreeMap<String, DeclaredSubtask>,
    #[serde(flatten)]
    others: Others,
}

#[derive(Deserialize)]
struct DeclaredSubtask {
    index: i64,
    score: f64,
    #[serde(default)]
    validators: Vec<String>,
    #[serde(flatten)]
    others: Others,
}

pub(super) fn read(draft: &mut Draft) -> Result<()> {
    let mut about: Metadata = draft.folder.json(PROBLEM)?;
    about.kind = task_type(&about.kind);
    draft.check_keys(
        PROBLEM,
        about.others.keys(),
        "time_limit memory_limit has_grader grader_name has_checker has_manager num_processes",
    );
    let kind = if about.has_manager == Some(true) { "Communication" } else { &about.kind };
    let mut files = Vec::new();
    for folder in draft.folder.list("grader")? {
        files.extend(draft.folder.list(&folder)?);
    }
    let grader = about.grader_name.as_deref().unwrap_or("grader");
    if about.has_grader.unwrap_or(kind != "OutputOnly") {
        draft.set_graders(&files, &[grader, "stub"], &about.name)?;
        if draft.problem.task.build.includes.is_empty() {
            let cause = format!(
                "has no {grader} such as cpp/{grader}.cpp; add one, or set has_grader to false in {PROBLEM}"
            );
            return Err(draft.folder.error("grader", cause));
        }
    }
    set_kind(draft, kind, "grader/manager", about.num_processes.unwrap_or(1), None)?;
    if about.has_checker != Some(false) {
        let is_needed = about.has_checker.unwrap_or(kind != "Communication");
        set_checker(draft, is_needed)?;
    }
    draft.set_limits(PROBLEM, about.time_limit, about.memory_limit)?;
    (draft.problem.task.name, draft.problem.title) = (about.name, about.title);
    draft.problem.statement = draft.folder.file("statement/index.md").ok();
    for (part, path) in draft.frame.iter_mut().zip(["gen/input.header", "gen/input.footer"]) {
        if draft.folder.has(path) {
            *part = draft.folder.file(path)?.head(1 << 20)?;
        }
    }
    if draft.folder.has(DATA_SCRIPT) && !draft.folder.has(DATA) {
        Ok(())
    } else {
        read_tests(draft, DATA, &draft.folder.text(DATA)?)
    }
}

/// For a repository whose list of tests is what a script prints.
pub(super) async fn read_printed_tests(engine: &Engine, draft: &mut Draft) -> Result<()> {
    let script = LazyGenerator::new(draft.folder.program(DATA_SCRIPT)?, DATA_SCRIPT.to_owned());
    let mut files = Vec::new();
    for path in draft.folder.list("gen/manual")? {
        files.extend(
            draft.folder.file(&path).ok().map(|data| (path["gen/".len()..].to_owned(), data)),
        );
    }
    let mut key = judge_model::Key::new("list of tests");
    key.add(script.digest).add_value(&files);
    let make = async {
        let run = script.run(engine, Call { files, ..Call::default() }).await?;
        match run.fault {
            Some((_, cause)) => {
                Err(draft.folder.error(DATA_SCRIPT, text::with_last_words(&cause, &run.stderr)))
            }
            None => Ok(vec![("data", run.stdout)]),
        }
    };
    let printed = Data::File(stored(engine, key.finish(), make).await?.join("data"));
    read_tests(draft, DATA_SCRIPT, &read_text(&printed, DATA_SCRIPT.as_ref())?)
}

/// The type as CMS spells it, whose loader capitalises it.
fn task_type(written: &str) -> String {
    let mut known = ["Batch", "Communication", "TwoSteps", "OutputOnly"].into_iter();
    known.find(|name| text::alike(name, written)).unwrap_or(written).to_owned()
}

/// The graders must be set: unless `opens_fifos` is stated, they tell how a process finds the manager.
fn set_kind(
    draft: &mut Draft,
    kind: &str,
    manager: &str,
    processes: usize,
    opens_fifos: Option<bool>,
) -> Result<()> {
    const SECOND_ARGUMENT: [&str; 3] = ["argv[2]", "args[1]", "paramstr(2)"];
    match kind {
        "Batch" => {}
        "TwoSteps" => draft.problem.task.kind = Kind::TwoSteps,
        "OutputOnly" => draft.problem.task.kind = Kind::OUTPUT_ONLY,
        "Communication" => {
            let path = draft.folder.find(&[manager])?;
            let path = path.ok_or_else(|| {
                draft.folder.error(&format!("{manager}.cpp"), "the manager is missing")
            })?;
            let mut stubs = draft
                .problem
                .task
                .build
                .includes
                .values()
                .flatten()
                .map(|file| code::bare(&file.contents).to_lowercase());
            let takes_paths =
                stubs.any(|stub| SECOND_ARGUMENT.iter().any(|sign| stub.contains(sign)));
            draft.set_manager(&path, processes, opens_fifos.unwrap_or(takes_paths))?;
        }
        other => {
            let other = text::one_line(other, 40);
            let cause = format!(
                "the task type {other} is not supported, only Batch, Communication, TwoSteps and OutputOnly"
            );
            return Err(draft.folder.error(PROBLEM, cause));
        }
    }
    Ok(())
}

fn set_checker(draft: &mut Draft, is_needed: bool) -> Result<()> {
    match draft.folder.find(&["checker/checker"])? {
        Some(path) => draft.problem.task.checkers.push(draft.folder.helper(&path, Protocol::Cms)?),
        None if is_needed => {
            let cause =
                format!("the checker is missing; add it, or set has_checker to false in {PROBLEM}");
            return Err(draft.folder.error("checker/checker.cpp", cause));
        }
        None => {}
    }
    Ok(())
}

/// A grader's input may hold its secrets, and an output-only task's answer is the solution.
fn shows_samples(draft: &Draft) -> bool {
    matches!(draft.problem.task.kind, Kind::Batch { .. })
        && draft.problem.task.build.includes.is_empty()
}

/// `listing` is the text of `file`.
fn read_tests(draft: &mut Draft, file: &str, listing: &str) -> Result<()> {
    let declared: Subtasks = draft.folder.json(SUBTASKS)?;
    let others = declared.subtasks.values().flat_map(|subtask| subtask.others.keys());
    draft.check_keys(
        SUBTASKS,
        others.chain(declared.others.keys()),
        "validators global_validators subtask_sensitive_validators",
    );
    let is_output_only = matches!(draft.problem.task.kind, Kind::OutputOnly { .. });
    let listing =
        data::parse(listing, is_output_only).map_err(|cause| draft.folder.error(file, cause))?;
    if let Some(name) = listing.subtasks.keys().find(|name| !declared.subtasks.contains_key(*name))
    {
        return Err(draft.folder.error(file, format!("the subtask {name} is not in {SUBTASKS}")));
    }
    let mut in_order = Vec::from_iter(&declared.subtasks);
    in_order.sort_by_key(|(_, subtask)| subtask.index);
    let subtasks = Vec::from_iter(in_order.iter().map(|&(name, subtask)| Subtask {
        name: name.clone(),
        points: subtask.score,
        tests: listing.subtasks.get(name).cloned().unwrap_or_default(),
        ..Subtask::default()
    }));
    let mut validators = BTreeMap::new();
    for (index, data::Line { number, test, words }) in listing.tests.into_iter().enumerate() {
        let own = Vec::from_iter(subtasks.iter().filter(|subtask| subtask.tests.contains(&index)));
        let mut lines = declared.global_validators.clone();
        for Subtask { name, .. } in &own {
            lines.extend(
                declared
                    .subtask_sensitive_validators
                    .iter()
                    .map(|line| line.replace("{subtask}", name)),
            );
            lines.extend_from_slice(&declared.subtasks[name].validators);
        }
        let mut calls = Vec::new();
        for line in lines {
            let call = validator_call(draft, &line, &mut validators)?;
            calls.extend(call.filter(|call| !calls.contains(call)));
        }
        let public = shows_samples(draft) && own.iter().any(|subtask| subtask.name == "samples");
        let settings = TestSettings {
            public,
            validator_args: ValidatorArgs::Calls(calls),
            ..TestSettings::default()
        };
        let input = match (&*words[0], &words[1..]) {
            ("manual", [name]) => Input::File(format!("gen/manual/{name}")),
            ("copy", [path]) => Input::File(format!("gen/{path}")),
            (name, args) => {
                let path =
                    draft.folder.find(&[&format!("gen/{}", name.trim_end_matches(".exe"))])?;
                let missing = || {
                    draft.folder.error(file, format!("line {number}: gen/ has no generator {name}"))
                };
                Input::Command(path.ok_or_else(missing)?, args.to_vec())
            }
        };
        draft.add_test(test, input, None, settings)?;
    }
    let scoring = subtasks::by_subtask(&subtasks, draft.problem.task.tests.len());
    draft.problem.task.scoring =
        Some(scoring.map_err(|cause| draft.folder.error(SUBTASKS, cause))?);
    solutions::read(draft, &subtasks)
}

/// The validator's name and arguments. `known` says of each that was met before whether it can be used.
fn validator_call(
    draft: &mut Draft,
    line: &str,
    known: &mut BTreeMap<String, bool>,
) -> Result<Option<(String, Vec<String>)>> {
    let mut words = text::shell_words(line).unwrap_or_default().into_iter();
    let path = format!("validator/{}", words.next().unwrap_or_default());
    if !known.contains_key(&path) {
        let helper = if draft.folder.has(&path) || path.contains('.') {
            draft.warnings.unless_needed(draft.folder.helper(&path, Protocol::Cms))?
        } else {
            draft.warnings.warn(format!(
                "{SUBTASKS}: the validator `{line}` is not a file in validator/, and is not run"
            ));
            None
        };
        known.insert(path.clone(), helper.is_some());
        draft.problem.input_validators.extend(helper);
    }
    Ok(known[&path].then(|| (path, words.collect())))
}
