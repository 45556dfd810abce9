//! The Italian format, as CMS imports it and task-maker extends it.

mod listing;
mod solutions;

use std::collections::BTreeSet;
use std::path::Path;

use judge_model::{Kind, Protocol, Result, TestSettings, ValidatorArgs, text};
use listing::{Listing, Source};

use super::draft::{Draft, Input, MAX_TESTS};
use super::subtasks::{self, Subtask};
use crate::files::yaml::Yaml;
use crate::jury::validate::INPUT_FILE;

const GEN: &str = "gen/GEN";
/// task-maker writes `task.yaml` from this file, which has other defaults.
const ORIGINAL: &str = "task.yaml.orig";
const KEYS: &str = "time_limit timeout memory_limit memlimit infile outfile output_only num_processes user_io \
    score_type score_type_parameters total_value";

pub(super) fn read(draft: &mut Draft) -> Result<()> {
    let file = if draft.folder.has(ORIGINAL) { ORIGINAL } else { "task.yaml" };
    let yaml = Yaml::parse(&draft.folder.text(file)?, &draft.folder.root.join(file))?;
    draft.check_keys(file, yaml.entries()?.iter().map(|(key, _)| key), KEYS);
    let either = |keys: [&str; 2]| keys.into_iter().find_map(|key| yaml.get(key));
    let name = either(["name", "nome_breve"]).map(Yaml::text).transpose()?;
    let name = name.unwrap_or(&draft.problem.task.name).to_owned();
    draft.problem.title = either(["title", "nome"]).map(Yaml::text).transpose()?.map(str::to_owned);
    read_kind(draft, &yaml, file == ORIGINAL, &name)?;
    let [seconds, mib] = [["time_limit", "timeout"], ["memory_limit", "memlimit"]]
        .map(|keys| either(keys).map(Yaml::number).transpose());
    draft.set_limits(file, seconds?, mib?)?;
    let statements = [draft.folder.list("statement")?, draft.folder.list("testo")?].concat();
    let statement = statements.iter().find(|path| path.ends_with(".md") || path.ends_with(".tex"));
    draft.problem.statement = statement.and_then(|path| draft.folder.file(path).ok());

    let subtasks = read_tests(draft, &yaml)?;
    let tests = draft.problem.task.tests.len();
    let kind = yaml.get("score_type").map(Yaml::text).transpose()?.map(str::to_lowercase);
    let parameter = yaml.get("score_type_parameters").filter(|it| !it.is_list());
    let is_sum = subtasks.is_empty() || file == ORIGINAL && subtasks.len() == 1;
    let scoring = match (kind.as_deref(), is_sum) {
        (Some("sum"), _) | (None, true) => {
            let each = parameter.map(|it| it.number_in(0.0, 1e9)).transpose()?;
            let total = yaml.get("total_value").map(|it| it.number_in(0.0, 1e9)).transpose()?;
            let total = total.or(subtasks.iter().map(|it| it.points).reduce(|a, b| a + b));
            Ok(subtasks::by_sum(
                each.map(|each| each * tests as f64).or(total).unwrap_or(100.0),
                tests,
            ))
        }
        (Some("groupmin" | "min") | None, _) if !subtasks.is_empty() => {
            subtasks::by_least(&subtasks, tests)
        }
        (Some("groupmin" | "min") | None, _) => {
            return Err(draft.folder.error(
                file,
                "GroupMin needs subtasks, from #ST lines or as a list in score_type_parameters",
            ));
        }
        (Some(other), _) => {
            return Err(draft.folder.error(
                file,
                format!("the score_type {other} is not supported, only Sum and GroupMin"),
            ));
        }
    };
    draft.problem.task.scoring = Some(scoring.map_err(|cause| draft.folder.error(GEN, cause))?);
    let unscored =
        (0..tests).find(|test| subtasks.iter().all(|subtask| !subtask.tests.contains(test)));
    if let Some(test) = unscored.filter(|_| !subtasks.is_empty()) {
        draft.warnings.warn(format!("{file}: test {test} is in no subtask, and earns nothing"));
    }
    solutions::read(draft, &subtasks)
}

fn read_kind(draft: &mut Draft, yaml: &Yaml, is_original: bool, name: &str) -> Result<()> {
    if let Some(path) = draft.folder.find(&["check/controller", "cor/controller"])? {
        return Err(draft
            .folder
            .error(&path, "tasks with a controller are not supported, only those with a manager"));
    }
    if let Some(mixed) =
        ["output_only_testcases", "output_optional_testcases"].iter().find_map(|key| yaml.get(key))
    {
        return Err(mixed.error("tasks that take outputs for only some tests are not supported"));
    }
    let mut files = draft.folder.list("sol")?;
    files.retain(|path| solutions::is_support(path, name));
    draft.set_graders(&files, &solutions::GRADERS, name)?;
    if let Some(manager) = draft.folder.find(&["check/manager", "cor/manager"])? {
        let processes = yaml.get("num_processes").map(|it| it.number_in(1.0, 1e6)).transpose()?;
        let stated =
            yaml.get("user_io").map(|it| it.choice(&[("fifo_io", true), ("std_io", false)]));
        let usual = !is_original && !draft.problem.task.build.includes.is_empty();
        return draft.set_manager(
            &manager,
            processes.unwrap_or(1.0) as usize,
            stated.transpose()?.unwrap_or(usual),
        );
    }
    if let Some(checker) = draft.folder.find(&["check/checker", "cor/correttore"])? {
        draft.problem.task.checkers.push(draft.folder.helper(&checker, Protocol::Cms)?);
    }
    let mut unused =
        [draft.folder.sources("check")?, draft.folder.sources("cor")?].concat().into_iter();
    if let Some(path) = unused.next().filter(|_| draft.problem.task.checkers.is_empty()) {
        draft.warnings.warn(format!(
            "{path} is not used: only check/checker.*, cor/correttore.* or a manager.* is"
        ));
    }
    if let Some(count) =
        yaml.get("num_processes").filter(|it| it.number().is_ok_and(|count| count > 1.0))
    {
        return Err(count.error("there is no check/manager.* for the processes to talk to"));
    }
    let file = |key, usual: &str| -> Result<Option<String>> {
        let name = match yaml.entry(key) {
            Some(value) if value.is_null() => "",
            Some(value) => value.text()?,
            None => {
                if is_original {
                    ""
                } else {
                    usual
                }
            }
        };
        Ok((!name.is_empty()).then(|| name.to_owned()))
    };
    let (input_file, output_file) = (file("infile", "input.txt")?, file("outfile", "output.txt")?);
    draft.problem.task.kind = match yaml.get("output_only").map(Yaml::flag).transpose()? {
        Some(true) => Kind::OutputOnly { input_file, output_file },
        _ => Kind::Batch { input_file, output_file },
    };
    Ok(())
}

/// Returns the subtasks, of which there may be none.
fn read_tests(draft: &mut Draft, yaml: &Yaml) -> Result<Vec<Subtask>> {
    let input = |index: usize| format!("input/input{index}.txt");
    let on_disk = draft.folder.list("input")?;
    let on_disk = on_disk
        .iter()
        .filter(|path| path.starts_with("input/input") && path.ends_with(".txt"))
        .count();
    let mut listing = if draft.folder.has(GEN) {
        listing::parse(&draft.folder.text(GEN)?).map_err(|cause| draft.folder.error(GEN, cause))?
    } else {
        Listing::default()
    };
    // They are what CMS would import.
    let is_complete = on_disk > 0 && (listing.tests.is_empty() || listing.tests.len() == on_disk);
    if is_complete {
        listing.tests = (0..on_disk).map(|index| Source::Copy(input(index))).collect();
    } else if draft.folder.has("gen/cases.gen") {
        return Err(draft.folder.error(
            "gen/cases.gen",
            "is not read; run task-maker once, so that input/ holds the tests",
        ));
    } else if listing.tests.is_empty() {
        return Err(draft.folder.error(GEN, "it lists no test"));
    } else if on_disk > 0 {
        draft.warnings.warn(format!(
            "input/ is left out: it has {on_disk} tests, and {GEN} lists {}",
            listing.tests.len()
        ));
    }
    let validator = draft.folder.find(&["gen/validator", "gen/valida"])?;
    let validator = validator.map(|path| {
        check_script(draft, &path).and_then(|()| draft.folder.helper(&path, Protocol::Cms))
    });
    let validator = draft.warnings.unless_needed(validator.transpose())?.flatten();
    for (index, source) in listing.tests.into_iter().enumerate() {
        let input = match source {
            Source::Copy(path) => Input::File(path),
            Source::Arguments(args) => {
                let path = draft.folder.find(&["gen/generator", "gen/generatore"])?;
                let path = path.ok_or_else(|| {
                    draft.folder.error("gen", "has no generator.* or generatore.*")
                })?;
                check_script(draft, &path)?;
                Input::Command(path, args)
            }
        };
        let holders =
            (1..).zip(&listing.subtasks).filter(|(_, subtask)| subtask.tests.contains(&index));
        let mut numbers = Vec::from_iter(holders.map(|(number, _)| number));
        numbers.extend(numbers.is_empty().then_some(1));
        let calls = validator.iter().flat_map(|it| {
            numbers.iter().map(|number| {
                (it.source.name.clone(), vec![INPUT_FILE.to_owned(), number.to_string()])
            })
        });
        let settings = TestSettings {
            validator_args: ValidatorArgs::Calls(calls.collect()),
            ..TestSettings::default()
        };
        let answer = format!("output/output{index}.txt");
        let answer = Some(&*answer).filter(|path| is_complete && draft.folder.has(path));
        draft.add_test(index.to_string(), input, answer, settings)?;
    }
    draft.problem.input_validators.extend(validator);
    match yaml.get("score_type_parameters").filter(|it| it.is_list()) {
        Some(stated) if stated.items().is_empty() => Err(stated.expected("at least one subtask")),
        Some(stated) => stated_subtasks(stated, &listing.subtasks, draft.problem.task.tests.len()),
        None => Ok(listing.subtasks),
    }
}

/// CMS's own list: each subtask's points, with a number of tests or their names between bars.
fn stated_subtasks(stated: &Yaml, listed: &[Subtask], total: usize) -> Result<Vec<Subtask>> {
    let (mut subtasks, mut next) = (Vec::new(), 0);
    for (place, pair) in stated.items().iter().enumerate() {
        let [points, tests, ..] = pair.items() else {
            return Err(pair.expected("points and tests"));
        };
        let names = tests.text()?;
        let indices: Option<BTreeSet<usize>> = match names.parse::<usize>() {
            Ok(count @ ..=MAX_TESTS) if tests.as_numeral().is_some() && !names.starts_with('0') => {
                next += count;
                Some((next - count..next).collect())
            }
            _ => names.split('|').map(|name| name.trim().parse().ok()).collect(),
        };
        let indices = indices.filter(|indices| indices.last().is_some_and(|&last| last < total));
        let expected = || {
            tests.expected(&format!(
                "a number of tests, or names such as 000|001, within the {total} tests"
            ))
        };
        let name =
            listed.get(place).map_or_else(|| listing::usual_name(place), |it| it.name.clone());
        subtasks.push(Subtask {
            name,
            points: points.number()?,
            tests: indices.ok_or_else(expected)?,
        });
    }
    Ok(subtasks)
}

/// task-maker starts a shell script as it is, so one that it could not start is an error.
fn check_script(draft: &Draft, path: &str) -> Result<()> {
    if !path.ends_with(".sh") {
        return Ok(());
    }
    let script = draft.folder.text(path)?;
    match script.strip_prefix("#!").and_then(|line| line.split_whitespace().next()) {
        None => Err(draft.folder.error(path, "a script must start with a `#!` line")),
        Some(shell) if !Path::new(shell).is_file() => Err(draft.folder.error(
            path,
            format!("its `#!` line names {}, which is not there", text::one_line(shell, 100)),
        )),
        Some(_) => Ok(()),
    }
}
