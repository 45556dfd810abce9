//! The Italian format, as CMS imports it and task-maker extends it.

mod listing;
mod scoring;
mod solutions;

use std::path::Path;

use judge_model::{Kind, Protocol, Result, TestSettings, ValidatorArgs, text};
use listing::{Listing, Source};
use scoring::Stated;

use super::draft::{Draft, Input};
use super::subtasks::Subtask;
use crate::files::yaml::Yaml;
use crate::jury::validate::INPUT_FILE;

const GEN: &str = "gen/GEN";
/// task-maker writes `task.yaml` from this file, which has other defaults.
const ORIGINAL: &str = "task.yaml.orig";
const KEYS: &str = "time_limit timeout memory_limit memlimit infile outfile output_only num_processes user_io \
    score_type score_type_parameters total_value n_input";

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

    let stated = Stated::read(draft, &yaml, file == ORIGINAL)?;
    let listed = read_tests(draft, stated.tests)?;
    let subtasks = stated.apply(draft, listed)?;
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
            None if is_original => "",
            None => usual,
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

/// Reads at most `count` tests. Returns the subtasks of `gen/GEN`, of which there may be none.
fn read_tests(draft: &mut Draft, count: Option<usize>) -> Result<Vec<Subtask>> {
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
    if let Some(count) = count {
        if count > listing.tests.len() {
            let cause =
                format!("n_input is {count}, but there are only {} tests", listing.tests.len());
            return Err(draft.folder.error("task.yaml", cause));
        } else if count < listing.tests.len() {
            draft
                .warnings
                .warn(format!("task.yaml: n_input is {count}, so the later tests are left out"));
            listing.tests.truncate(count);
        }
    }
    let validator = find_script(draft, &["gen/validator", "gen/valida"])
        .and_then(|path| path.map(|path| draft.folder.helper(&path, Protocol::Cms)).transpose());
    let validator = draft.warnings.unless_needed(validator)?.flatten();
    for (index, source) in listing.tests.into_iter().enumerate() {
        let input = match source {
            Source::Copy(path) => Input::File(path),
            Source::Arguments(args) => {
                let path = find_script(draft, &["gen/generator", "gen/generatore"])?;
                let path = path.ok_or_else(|| {
                    draft.folder.error("gen", "has no generator.* or generatore.*")
                })?;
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
    Ok(listing.subtasks)
}

/// The program at the first of these paths.
fn find_script(draft: &Draft, stems: &[&str]) -> Result<Option<String>> {
    let path = draft.folder.find(stems)?;
    if let Some(path) = &path
        && draft.folder.linked_tool(path).is_none()
    {
        check_script(draft, path)?;
    }
    Ok(path)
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
