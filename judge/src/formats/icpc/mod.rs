//! ICPC (Kattis) packages: the legacy version, 2023-07-draft and 2025-09.

mod cases;
mod config;
mod constants;
mod glob;
mod groups;
mod package;
mod programs;
mod settings;
mod submissions;
mod tree;
mod verdicts;

use std::path::Path;

pub(super) use package::Package;
pub(super) use tree::Folder;

use super::Overrides;
use super::generators::Recipe;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::text;

pub(super) async fn load(engine: &Engine, root: &Path, overrides: &Overrides) -> Result<Problem> {
    let package = Package::open(engine, root, overrides.shows_warnings)?;
    let mut problem = without_tests(&package)?;
    let mut data = Folder::of_data(&package)?;
    let recipe = Recipe::read(&package)?;
    let making = recipe.as_ref().filter(|_| !overrides.describe_only);
    if let Some(recipe) = making {
        problem.unsteady_generators = recipe.make_inputs(&mut data).await?;
    }
    let (cases, groups) = cases::collect(&package, &data)?;
    problem.tests = cases.tests;
    problem.validator_cases = cases.validator_cases;
    problem.scoring = groups::scoring(&package, &groups)?;
    problem.solutions = submissions::read(&package, &problem)?;
    if let Some(recipe) = making {
        recipe.make_answers(&problem, &cases.unanswered, &mut data).await?;
        problem.generators = recipe.generators(&problem.tests);
    }
    if !overrides.describe_only {
        if problem.tests.is_empty() {
            return Err(Error::at(root, "no tests: data/sample and data/secret hold no .in file"));
        }
        settle_answers(&package, &mut problem, &cases.unanswered, &data)?;
    }
    problem.generated = data.generated_files("data/");
    problem.warnings = package.take_warnings();
    Ok(problem)
}

/// Gives a plain folder the title and time limit of its `domjudge-problem.ini`.
pub(super) fn with_side_files(engine: &Engine, mut problem: Problem) -> Result<Problem> {
    let package = Package::open(engine, &problem.root, false)?;
    problem.checkers = programs::output_validators(&package)?;
    problem.limits.time = package.config.limits.time;
    problem.title = package.config.title;
    Ok(problem)
}

fn without_tests(package: &Package<'_>) -> Result<Problem> {
    let config = &package.config;
    programs::warn_of_unsupported(package)?;
    let mut checkers = programs::output_validators(package)?;
    Ok(Problem {
        name: package.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        title: config.title.clone(),
        format: config.format,
        root: package.root.to_owned(),
        statement: programs::statement(package)?,
        limits: config.limits,
        timing: config.timing,
        interactor: checkers.pop_if(|_| config.interactive),
        checkers,
        passes: config.passes,
        input_validators: programs::input_validators(package)?,
        answer_validators: programs::answer_validators(package)?,
        includes: programs::includes(package)?,
        languages: config.languages.clone(),
        ..Problem::default()
    })
}

/// Gives each test that had no `.ans` file what can stand for one, or names the file.
fn settle_answers(
    package: &Package<'_>,
    problem: &mut Problem,
    unanswered: &[usize],
    data: &Folder,
) -> Result<()> {
    let needs_answers = problem.interactor.is_none() && problem.passes.is_none();
    let mut missing = Vec::new();
    for &index in unanswered {
        let test = &mut problem.tests[index];
        let file = format!("{}.ans", test.name);
        if let Some(generated) = data.find(&file) {
            test.answer = generated;
        } else if !needs_answers {
            package.warn(format!("data/{file} is missing, and taken to be empty"));
        } else if let Some(output) = data.find(&format!("{}.out", test.name)) {
            package.warn(format!("data/{file} is missing, and the .out file stands for it"));
            test.answer = output;
        } else {
            missing.push(data.path.join(file));
        }
    }
    let others = match missing.len() {
        0 => return Ok(()),
        1 => String::new(),
        all => format!(" (nor {})", text::count(all - 1, "other")),
    };
    Err(Error::at(
        &missing[0],
        format!("the answer file is missing, and no solution in generators.yaml makes it{others}"),
    ))
}
