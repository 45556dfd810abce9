//! A teacher's unit tests as a problem: one file, or a folder with helpers, data and starter code.

mod command;
mod folder;
mod java;
mod listed;
mod marks;
mod python;
mod trial;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use folder::{Folder, TestLanguage};
pub(crate) use folder::{holds_tests, is_declared, is_test_file};
use judge_engine::Engine;
use judge_model::{Assignment, Framework, Kind, Result, SourceFile, Task, inside, text};
use listed::Listed;
use marks::Mark;

use crate::plain;
use crate::problem::overrides::Overrides;
use crate::problem::rules::Rules;
use crate::problem::{Format, Problem};

/// It includes the framework's start, which takes a JVM a second or two.
const TIME_LIMIT: Duration = Duration::from_secs(10);

pub(crate) struct Contents {
    folder: Folder,
    problem: Problem,
}

/// What a framework has found in a [`Folder`].
struct Found {
    /// Without its `visible_files` so far.
    assignment: Assignment,
    tests: Vec<Listed>,
    /// The teacher's solution, at the paths of the students' files; empty if there is none.
    solution: Vec<SourceFile>,
    /// The students' files as they lie among the teacher's: stubs, or perhaps a solution.
    starter: Vec<SourceFile>,
    warnings: Vec<String>,
    notes: Vec<String>,
}

impl Contents {
    /// `path` is a file of tests or a folder.
    pub(crate) fn read(path: &Path, overrides: &Overrides) -> Result<Self> {
        let read = if path.is_dir() { Folder::read } else { Folder::of_file };
        let folder = read(path, overrides.rules.text)?;
        let (language, framework) = match folder.language {
            TestLanguage::Python => (Some("python3"), Framework::Pytest),
            TestLanguage::Java => (Some("java"), Framework::Junit),
            TestLanguage::Command => (None, Framework::Command),
        };
        let mut task = Task::new(&folder.name, Vec::new());
        task.kind = Kind::Unit(Assignment::new(framework, Vec::new(), Vec::new()).into());
        task.limits.time = TIME_LIMIT;
        (task.limits.memory_mib, task.limits.output_mib) = (plain::MEMORY_MIB, 64);
        task.build.languages.extend(language.map(str::to_owned));
        if framework == Framework::Command {
            (task.limits.time, task.limits.memory_mib) = (command::TIME_LIMIT, command::MEMORY_MIB);
        }
        for (.., mark) in &folder.marks {
            if let Mark::TimeLimit(seconds) = mark {
                task.limits.time = Duration::from_secs_f64(*seconds);
            }
        }
        let root =
            if folder.is_single { folder.root.join(&folder.test_files[0]) } else { path.into() };
        let mut problem = Problem { task, format: Format::UnitTests, root, ..Problem::default() };
        if let Some(yaml) = &folder.yaml {
            problem.title = yaml.get("name").map(|it| it.text().map(str::to_owned)).transpose()?;
            Rules::read(yaml)?.apply(&mut problem)?;
        }
        // The teacher's solution is tried under the limits that students get.
        overrides.rules.apply(&mut problem)?;
        Ok(Self { folder, problem })
    }

    /// Its tests are yet to be listed.
    pub(crate) fn describe(self) -> Problem {
        self.problem
    }

    pub(crate) async fn prepare(self, engine: &Engine) -> Result<Problem> {
        let Self { folder, mut problem } = self;
        let mut found = match folder.language {
            TestLanguage::Python => python::find(engine, &folder, &mut problem).await?,
            TestLanguage::Java => java::find(engine, &folder, &problem.task).await?,
            TestLanguage::Command => command::find(engine, &folder, &problem.task).await?,
        };
        listed::apply_marks(&folder, &mut found.tests)?;
        trial::run(engine, &folder, &problem.task, &mut found).await?;
        let unrun = Vec::from_iter(found.tests.extract_if(.., |test| test.is_left_out));
        let left_out = Vec::from_iter(unrun.iter().map(|test| &*test.name));
        let left_out = text::one_line(left_out.join(", "), 300);
        if !left_out.is_empty() {
            let warning =
                format!("tests that are skipped or expected to fail are left out: {left_out}");
            found.warnings.push(warning);
        }
        listed::add_to(&mut problem.task, &folder, &found.tests)?;
        if found.tests.iter().any(|test| test.is_hidden) {
            found.assignment.visible_files = match folder.language {
                TestLanguage::Python => python::visible_files(engine, &folder, &mut found).await?,
                TestLanguage::Java => {
                    java::visible_files(engine, &folder, &problem.task, &found, &unrun).await?
                }
                TestLanguage::Command => command::visible_files(&mut found),
            };
        }
        trial::run_visible(engine, &problem.task, &mut found).await?;
        if folder.is_single {
            problem.warnings.extend(forgotten_files(&folder));
        }
        problem.warnings.extend(found.warnings);
        problem.notes.extend(found.notes);
        problem.task.kind = Kind::Unit(Arc::new(found.assignment));
        Ok(problem)
    }
}

/// Data that a single file of tests names, and that would not be there for it.
fn forgotten_files(folder: &Folder) -> Vec<String> {
    let code = text::decode(&folder.files[0].contents);
    let strings = code.lines().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    let mut names = Vec::from_iter(strings.filter(|name| {
        let is_code = name.ends_with(".py") || name.ends_with(".java");
        let is_there = inside(name.as_ref()).is_some_and(|it| folder.root.join(it).is_file());
        is_there && !is_code && folder.files.iter().all(|file| file.path != *name)
    }));
    names.sort_unstable();
    names.dedup();
    let advice = |name| {
        format!("the tests name {name}, but get it only with the comment `judge: file={name}`")
    };
    names.into_iter().map(advice).collect()
}
