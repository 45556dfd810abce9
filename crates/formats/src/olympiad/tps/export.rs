//! What TPS exports for CMS, which is how the IOI publishes its tasks.

use std::collections::BTreeMap;

use judge_model::{Kind, Result, TestSettings, text};
use serde::Deserialize;
use serde_json::Value;

use super::solutions::{MODEL, claim};
use super::{PROBLEM, set_checker, set_kind, shows_samples, task_type};
use crate::olympiad::claims::Claim;
use crate::olympiad::draft::{Draft, Input};
use crate::olympiad::subtasks::{self, Subtask};
use crate::problem::Reference;
use crate::problem::expectation::Rule;

#[derive(Deserialize)]
struct Metadata {
    code: String,
    name: Option<String>,
    task_type: String,
    task_type_params: Option<Value>,
    time_limit: Option<f64>,
    /// In bytes.
    memory_limit: Option<f64>,
}

#[derive(Deserialize)]
struct DeclaredSubtask {
    score: f64,
    testcases: Vec<String>,
}

pub(in crate::olympiad) fn read(draft: &mut Draft) -> Result<()> {
    let mut about: Metadata = draft.folder.json(PROBLEM)?;
    about.task_type = task_type(&about.task_type);
    let parameters = match about.task_type_params {
        Some(Value::String(json)) if !json.trim().is_empty() => serde_json::from_str(&json)
            .map_err(|cause| draft.folder.error(PROBLEM, format!("task_type_params: {cause}")))?,
        other => other.unwrap_or_default(),
    };
    let parameter =
        |name: &str| &parameters[format!("task_type_parameters_{}_{name}", about.task_type)];
    let mut files = draft.folder.list("graders")?;
    files.retain(|path| !["manager", "testlib"].contains(&text::stem(text::leaf(path))));
    if *parameter("compilation") != "alone" {
        draft.set_graders(&files, &["grader", "stub"], &about.code)?;
    }
    let processes = match parameter("num_processes") {
        Value::Null => 1,
        Value::String(number) => number.parse().unwrap_or(0),
        number => number.as_u64().unwrap_or(0) as usize,
    };
    let opens_fifos = parameter("user_io").as_str().map(|way| way == "fifo_io");
    set_kind(draft, &about.task_type, "graders/manager", processes, opens_fifos)?;
    if let Kind::Batch { input_file, output_file } = &mut draft.problem.task.kind {
        let name = |key| parameter(key).as_str().filter(|name| !name.is_empty()).map(str::to_owned);
        (*input_file, *output_file) = (name("io_0_inputfile"), name("io_1_outputfile"));
    }
    set_checker(draft, false)?;
    draft.set_limits(
        PROBLEM,
        about.time_limit,
        about.memory_limit.map(|bytes| bytes / 1_048_576.0),
    )?;
    (draft.problem.task.name, draft.problem.title) = (about.code, about.name);
    read_tests(draft)?;
    read_solutions(draft)
}

fn read_tests(draft: &mut Draft) -> Result<()> {
    let (mut subtasks, mut indices) = (Vec::new(), BTreeMap::new());
    let mut add = |draft: &mut Draft, name: &str, public| -> Result<usize> {
        if !indices.contains_key(name) {
            let (input, answer) =
                (Input::File(format!("tests/{name}.in")), format!("tests/{name}.out"));
            let answer = Some(&*answer).filter(|path| draft.folder.has(path));
            let settings = TestSettings { public, ..TestSettings::default() };
            indices
                .insert(name.to_owned(), draft.add_test(name.to_owned(), input, answer, settings)?);
        }
        Ok(indices[name])
    };
    for path in draft.folder.list("subtasks")?.iter().filter(|path| path.ends_with(".json")) {
        let DeclaredSubtask { score, testcases } = draft.folder.json(path)?;
        let stem = text::stem(text::leaf(path));
        let name = stem.split_once('-').map_or(stem, |(_, name)| name).to_owned();
        let public = shows_samples(draft) && name == "samples";
        let tests = testcases.iter().map(|test| add(draft, test, public)).collect::<Result<_>>()?;
        if score.fract() != 0.0 {
            draft.warnings.warn(format!("{path}: CMS drops the fraction of the score {score}"));
        }
        subtasks.push(Subtask { name, points: score.trunc(), tests, ..Subtask::default() });
    }
    for path in draft.folder.list("tests")? {
        text::leaf(&path).strip_suffix(".in").map(|name| add(draft, name, false)).transpose()?;
    }
    for subtask in &mut subtasks {
        add_by_prefix(draft, subtask, &indices);
    }
    let scoring = match draft.problem.task.tests.len() {
        0 => return Err(draft.folder.error("tests", "holds no test such as 1-01.in")),
        tests if subtasks.is_empty() => Ok(subtasks::by_sum(100.0, tests)),
        tests => subtasks::by_subtask(&subtasks, tests),
    };
    draft.problem.task.scoring =
        Some(scoring.map_err(|cause| draft.folder.error("subtasks", cause))?);
    Ok(())
}

/// CMS joins a subtask's names into a regular expression, which matches at the start of a name.
fn add_by_prefix(draft: &mut Draft, subtask: &mut Subtask, indices: &BTreeMap<String, usize>) {
    for listed in subtask.tests.clone() {
        let prefix = &draft.problem.task.tests[listed].name;
        let longer =
            indices.range(prefix.clone()..).take_while(|(name, _)| name.starts_with(prefix));
        for (name, &test) in longer {
            if subtask.tests.insert(test) {
                draft.warnings.warn(format!(
                    "as in CMS, the subtask {} also holds {name}, whose name starts with {prefix}",
                    subtask.name
                ));
            }
        }
    }
}

fn read_solutions(draft: &mut Draft) -> Result<()> {
    for folder in draft.folder.list("solutions")? {
        let (verdict, paths) = (text::leaf(&folder), draft.folder.sources(&folder)?);
        let claim = paths.first().and_then(|_| claim(draft, &folder, verdict));
        for path in paths {
            let source = draft.warnings.unless_needed(draft.folder.program(&path))?;
            let is_model = verdict == MODEL;
            let rules = Vec::from_iter(claim.map(|claim| Rule {
                may_mean_some_subtasks: claim == Claim::Correct && !is_model,
                ..claim.rule(format!("the folder {verdict}"), None)
            }));
            draft.problem.solutions.extend(source.map(|source| Reference {
                source,
                rules,
                is_model,
            }));
        }
    }
    Ok(())
}
