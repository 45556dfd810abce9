//! ICPC (Kattis) packages: the legacy version, 2023-07-draft and 2025-09.

mod cases;
mod config;
mod constants;
mod domjudge;
mod generators;
mod glob;
mod groups;
mod package;
mod programs;
mod reader;
mod settings;
mod submissions;
mod tree;
mod verdicts;

use std::collections::BTreeSet;
use std::path::Path;

use generators::Recipe;
use judge_engine::Engine;
use judge_model::{Error, Kind, Result, Task, text};
pub use package::Package;
pub use programs::is_program;
use tree::Folder;

use crate::problem::Problem;
use crate::problem::overrides::Overrides;

/// A package as it lies on disk.
pub(crate) struct Contents {
    package: Package,
    problem: Problem,
    data: Folder,
    recipe: Option<Recipe>,
}

impl Contents {
    pub(crate) fn read(engine: &Engine, root: &Path, overrides: &Overrides) -> Result<Self> {
        let package = Package::open(engine, root, overrides)?;
        let (mut problem, data) = (without_tests(&package)?, Folder::of_data(&package)?);
        problem.task.text = overrides.rules.text;
        problem.task.shows_submission = problem.format == crate::problem::Format::Icpc2025
            && problem.task.referees().next().is_some();
        problem.timing.derived &= overrides.rules.time_limit.is_none();
        Ok(Self { recipe: Recipe::read(&package)?, package, problem, data })
    }

    pub(crate) fn describe(mut self) -> Result<Problem> {
        self.collect_tests()?;
        Ok(Problem { warnings: self.package.reader.take_warnings(), ..self.problem })
    }

    pub(crate) async fn prepare(mut self) -> Result<Problem> {
        if let Some(recipe) = &self.recipe {
            self.problem.unsteady_generators =
                recipe.make_inputs(&self.package, &mut self.data).await?;
        }
        let unanswered = self.collect_tests()?;
        let Self { package, mut problem, mut data, recipe } = self;
        if let Some(recipe) = recipe {
            recipe.make_answers(&package, &problem, &unanswered, &mut data).await?;
            problem.generators = recipe.generators(&problem.task.tests);
        }
        if problem.task.tests.is_empty() {
            return Err(Error::at(
                &package.reader.root,
                "no tests: data/sample and data/secret hold no .in file",
            ));
        }
        settle_answers(&package, &mut problem, &unanswered, &data)?;
        Ok(Problem {
            generated: data.generated_files("data/"),
            warnings: package.reader.take_warnings(),
            ..problem
        })
    }

    /// Adds the tests that exist by now and all that refers to them. Returns those without an answer.
    fn collect_tests(&mut self) -> Result<Vec<usize>> {
        let Self { package, problem, data, .. } = self;
        let (cases, groups) = cases::collect(package, data)?;
        (problem.task.tests, problem.validator_cases) = (cases.tests.into(), cases.validator_cases);
        let sources = submissions::sources(package)?;
        problem.task.scoring = if domjudge::is_meant(package, &groups, &sources) {
            Some(domjudge::scoring(package, &groups, problem.task.referees().next().is_some())?)
        } else {
            groups::scoring(package, &groups)?
        };
        problem.solutions = submissions::read(package, problem, sources)?;
        let rules = problem.solutions.iter().flat_map(|solution| &solution.rules);
        let messages = BTreeSet::from_iter(rules.filter_map(|rule| rule.message.clone()));
        problem.task.expected_messages = Vec::from_iter(messages);
        Ok(cases.unanswered)
    }
}

/// Gives a plain folder the title and time limit of its `domjudge-problem.ini`.
pub(super) fn with_side_files(engine: &Engine, mut problem: Problem) -> Result<Problem> {
    let package = Package::open(engine, &problem.root, &Overrides::default())?;
    problem.task.checkers = programs::output_validators(&package)?;
    problem.task.limits.time = package.config.limits.time;
    problem.title = package.config.title;
    Ok(problem)
}

fn without_tests(package: &Package) -> Result<Problem> {
    let config = &package.config;
    programs::warn_of_unsupported(package)?;
    let mut task = Task::new(
        package.reader.root.file_name().unwrap_or_default().to_string_lossy(),
        Vec::new(),
    );
    task.checkers = programs::output_validators(package)?;
    task.kind =
        task.checkers.pop_if(|_| config.interactive).map_or_else(Kind::default, Kind::Interactive);
    if config.submits_answers {
        task.kind = Kind::OUTPUT_ONLY;
    }
    (task.limits, task.passes) = (config.limits, config.passes);
    (task.build.includes, task.build.languages) =
        (programs::includes(package)?, config.languages.clone());
    Ok(Problem {
        task,
        title: config.title.clone(),
        format: config.format,
        root: package.reader.root.clone(),
        statement: package.reader.if_readable(programs::statement(package)).flatten(),
        timing: config.timing,
        testing_tool: package.reader.if_readable(programs::testing_tool(package)).flatten(),
        input_validators: package
            .reader
            .unless_needed(programs::input_validators(package))?
            .unwrap_or_default(),
        answer_validators: package
            .reader
            .unless_needed(programs::answer_validators(package))?
            .unwrap_or_default(),
        ..Problem::default()
    })
}

/// Gives each test that had no `.ans` file what can stand for one, or names the file.
fn settle_answers(
    package: &Package,
    problem: &mut Problem,
    unanswered: &[usize],
    data: &Folder,
) -> Result<()> {
    let needs_answers = problem.task.interactor().is_none() && problem.task.passes.is_none();
    let mut missing = Vec::new();
    for &index in unanswered {
        let test = &mut problem.task.tests_mut()[index];
        let file = format!("{}.ans", test.name);
        if let Some(generated) = data.find(&file) {
            test.answer = generated;
        } else if !needs_answers {
            package.reader.warn(format!("data/{file} is missing, and treated as empty"));
        } else if let Some(output) = data.find(&format!("{}.out", test.name)) {
            package.reader.warn(format!("data/{file} is missing, so the .out file is used"));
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
