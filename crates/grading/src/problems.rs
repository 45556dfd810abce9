//! The problems of a grading.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use judge_engine::Engine;
use judge_formats::load::contest;
use judge_formats::problem::Format;
use judge_formats::{Overrides, Problem};
use judge_languages::{Layout, unit};
use judge_model::{Error, Kind, Result, Task, text};

use super::{Settings, find};
use crate::discover::HandIn;

/// Each path is a problem, or a folder of problems.
pub async fn load(
    engine: &Engine,
    paths: &[PathBuf],
    overrides: &Overrides,
    settings: &Settings,
) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for given in paths {
        let (mut members, mut whole) = (contest::packages(engine, given)?, None);
        if members.is_empty() {
            let problem = whole.insert(judge_formats::load(engine, given, overrides).await?);
            members = problems_within(engine, given, problem, settings)?;
        } else {
            warn_of_plain_folders(engine, given, paths, &members, overrides);
        }
        for member in &members {
            problems.push(judge_formats::load(engine, member, overrides).await?);
        }
        problems.extend(whole.filter(|_| members.is_empty()));
    }
    refuse_split_assignment(&problems)?;
    Ok(problems)
}

/// Each of a student's files goes to one problem, so two cannot both test it.
fn refuse_split_assignment(problems: &[Problem]) -> Result<()> {
    let mut testers = HashMap::new();
    for problem in problems.iter().filter(|problem| problem.root.is_file()) {
        let Kind::Unit(assignment) = &problem.task.kind else { continue };
        let own = assignment.test_files.join(", ");
        for path in assignment.student_files.iter().take(1) {
            if let Some(other) = testers.insert(path, own.clone()) {
                return Err(Error::input(format!(
                    "{other} and {own} both test {path}; to grade them as one assignment, put them in a folder and name that"
                )));
            }
        }
    }
    Ok(())
}

/// A module that was only taken for the students' is a library, if none of them has it.
pub(crate) fn refuse_absent_libraries(
    engine: &Engine,
    problems: &[Problem],
    hand_ins: &[HandIn],
) -> Result<()> {
    for (index, problem) in problems.iter().enumerate() {
        let Kind::Unit(assignment) = &problem.task.kind else { continue };
        let programs = hand_ins.iter().filter(|it| it.problem == index).flat_map(|it| &it.program);
        let (mut absent, mut students) = (problem.assumed_files.clone(), 0);
        for source in programs.flat_map(|program| program.read()) {
            if absent.is_empty() {
                break;
            }
            if let Ok(own) =
                Layout::under_test(engine.languages(), &source, &problem.task, assignment)
            {
                absent.retain(|path| !own.files.iter().any(|file| unit::provides(file, path)));
                students += 1;
            }
        }
        if let Some(path) = absent.first().filter(|_| students > 1) {
            let cause = format!(
                "nobody has handed in {path}, which the tests import; install it if it is a library, or name it in a comment `judge: module=NAME` if it is the students'"
            );
            return Err(Error::at(&problem.task.name, cause));
        }
    }
    Ok(())
}

pub(crate) fn names(problems: &[Problem]) -> Result<Vec<&str>> {
    let mut names = Vec::new();
    for problem in problems {
        if names.contains(&problem.task.name.as_str()) {
            let cause = format!("two problems are named {}; rename one", problem.task.name);
            return Err(Error::input(cause));
        }
        names.push(problem.task.name.as_str());
    }
    Ok(names)
}

/// Among packages, a plain folder of tests may be a problem, or only somebody's samples.
fn warn_of_plain_folders(
    engine: &Engine,
    contest: &Path,
    named: &[PathBuf],
    packages: &[PathBuf],
    overrides: &Overrides,
) {
    let graded = named.iter().chain(packages).flat_map(fs::canonicalize);
    let graded = Vec::from_iter(graded);
    let folders = fs::read_dir(contest).into_iter().flatten().flatten().map(|entry| entry.path());
    for folder in BTreeSet::from_iter(folders) {
        let is_left_out = fs::canonicalize(&folder).is_ok_and(|full| !graded.contains(&full));
        if is_left_out && contest::holds_tests(&folder, overrides) {
            let folder = folder.display();
            engine.warn(&format!("{folder} is no package and is left out; name it to grade it"));
        }
    }
}

/// Plain folders of tests may be one problem's groups, or problems. They are problems if most
/// students named their work after them.
fn problems_within(
    engine: &Engine,
    given: &Path,
    whole: &Problem,
    settings: &Settings,
) -> Result<Vec<PathBuf>> {
    let tops = whole.task.tests.iter().map(|test| Some(test.name.split_once('/')?.0));
    let folders = Vec::from_iter(tops.collect::<Option<BTreeSet<_>>>().unwrap_or_default());
    let paths = Vec::from_iter(folders.iter().map(|name| whole.root.join(name)));
    if whole.format != Format::Plain || folders.len() < 2 || !paths.iter().all(|path| path.is_dir())
    {
        return Ok(Vec::new());
    }
    let tasks = Vec::from_iter(folders.iter().map(|name| Task::new(*name, Vec::new())));
    let tasks = Vec::from_iter(&tasks);
    let naming =
        find(engine, std::slice::from_ref(whole), &tasks, &settings.submissions, settings)?.naming;
    let (given, list) = (given.display(), text::one_line(folders.join(", "), 200));
    if naming.surely * 2 > naming.of {
        engine.warn(&format!(
            "{given} is treated as the problems {list}, as the students' files are named after them"
        ));
        return Ok(paths);
    } else if naming.at_all > 0 {
        engine.warn(&format!(
            "{given} is treated as one problem; if {list} are problems, name each of them"
        ));
    }
    Ok(Vec::new())
}
