//! An assignment whose tests are for pytest or unittest. The engine's harness reads the Python.

use std::time::Duration;

use judge_engine::{Engine, study_python_tests};
use judge_model::{Assignment, Error, ErrorKind, Framework, Result, SourceFile, text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Found;
use super::folder::{Folder, SOLUTION};
use super::listed::Listed;
use super::marks::Mark;
use crate::problem::Problem;

const STUDY_TIME: Duration = Duration::from_secs(60);
/// Starter code may wait or loop as it is imported.
const STARTER_TIME: Duration = Duration::from_secs(10);

/// What the harness answers to each question.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply<T> {
    Found(T),
    Refusal(String),
    /// Such as a library.
    NotInstalled(String),
}

/// See `survey.py`.
#[derive(Deserialize)]
struct Survey {
    framework: Framework,
    test_files: Vec<String>,
    student_files: Vec<String>,
    /// For each file of the solution, its path there and its path beside the tests.
    solution: Vec<(String, String)>,
    /// Other versions of the students' files, which no run gets.
    unused: Vec<String>,
    withheld: Vec<String>,
    assumed: Vec<String>,
    setup: Value,
    /// Whether the tests come from the students' own docstrings, which no stub has.
    needs_real_modules: bool,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Listing {
    tests: Vec<Listed>,
    warnings: Vec<String>,
}

pub(super) async fn find(engine: &Engine, folder: &Folder, problem: &mut Problem) -> Result<Found> {
    let survey = survey(engine, folder).await?;
    problem.assumed_files = survey.assumed;
    let mut files = folder.files.clone();
    files.retain(|file| !survey.unused.contains(&file.path));
    let is_students = |file: &mut SourceFile| survey.student_files.contains(&file.path);
    let starter = Vec::from_iter(files.extract_if(.., is_students));
    let placed = |(own, path): &(String, String)| {
        let file = folder.solution.iter().find(|file| file.path == *own)?;
        Some(SourceFile { path: path.clone(), ..file.clone() })
    };
    let solution = Vec::from_iter(survey.solution.iter().filter_map(placed));
    let mut assignment = Assignment::new(survey.framework, files, survey.test_files);
    assignment.student_files = survey.student_files;
    assignment.withheld = survey.withheld;
    assignment.setup = survey.setup.to_string();

    let list = |students, time| ask::<Listing>(engine, folder, &assignment, "list", students, time);
    let listing = if !solution.is_empty() {
        list(&solution, STUDY_TIME).await?
    } else if survey.needs_real_modules && !starter.is_empty() {
        list(&starter, STARTER_TIME).await?
    } else {
        match list(&[], STUDY_TIME).await {
            Err(error) if !starter.is_empty() => {
                list(&starter, STARTER_TIME).await.or(Err(error))?
            }
            listing => listing?,
        }
    };
    let names = text::one_line(assignment.student_files.join(", "), 300);
    let notes = Vec::from_iter((!folder.is_single).then(|| format!("students hand in {names}")));
    let warnings = [survey.warnings, listing.warnings].concat();
    Ok(Found { assignment, tests: listing.tests, solution, starter, warnings, notes })
}

async fn survey(engine: &Engine, folder: &Folder) -> Result<Survey> {
    let (mut modules, mut helpers) = (Vec::new(), Vec::new());
    for (.., mark) in &folder.marks {
        match mark {
            Mark::Module(name) => modules.push(name),
            Mark::File(path) => helpers.push(path),
            _ => {}
        }
    }
    let within =
        |file: &SourceFile| SourceFile { path: format!("{SOLUTION}{}", file.path), ..file.clone() };
    let solution = Vec::from_iter(folder.solution.iter().map(within));
    let mut all =
        Assignment::new(Framework::Unittest, folder.files.clone(), folder.test_files.clone());
    all.student_files = folder.stated_student_files()?;
    all.setup =
        json!({"is_single": folder.is_single, "modules": modules, "helpers": helpers}).to_string();
    ask(engine, folder, &all, "survey", &solution, STUDY_TIME).await
}

/// The teacher's files without the hidden tests and what only those use, if they can be told apart.
pub(super) async fn visible_files(
    engine: &Engine,
    folder: &Folder,
    found: &mut Found,
) -> Result<Option<Vec<SourceFile>>> {
    if found.tests.iter().all(|test| test.is_hidden) {
        return Ok(None);
    }
    let keys = |is_hidden| {
        let tests = found.tests.iter().filter(|test| test.is_hidden == is_hidden);
        Vec::from_iter(tests.map(|test| (&test.places, is_marked_case(test))))
    };
    let mut setup: Value = serde_json::from_str(&found.assignment.setup).unwrap_or_default();
    (setup["hidden"], setup["visible"]) = (json!(keys(true)), json!(keys(false)));
    let setup = setup.to_string();
    let question = Assignment { setup, framework: Framework::Unittest, ..found.assignment.clone() };
    let students = [&found.solution[..], &found.starter[..]].into_iter().find(|it| !it.is_empty());
    let kept: Result<Vec<(String, Option<String>)>, String> =
        ask(engine, folder, &question, "visible", students.unwrap_or_default(), STUDY_TIME).await?;
    let with_text =
        |(path, code): (String, Option<String>)| {
            let file = question.files.iter().find(|file| file.path == path)?.clone();
            Some(code.map_or(file.clone(), |code| SourceFile {
                contents: code.into_bytes().into(),
                ..file
            }))
        };
    match kept {
        Ok(kept) => Ok(Some(kept.into_iter().filter_map(with_text).collect())),
        Err(cause) => {
            found.warnings.push(format!(
                "students get no details of the visible tests, since {cause}; write the hidden tests as functions of their own"
            ));
            Ok(None)
        }
    }
}

/// Only a case that has the mark itself can be told from the function's other cases.
fn is_marked_case(test: &Listed) -> bool {
    test.name.contains('[') && test.marks.iter().any(|mark| mark == "hidden")
}

async fn ask<T: DeserializeOwned>(
    engine: &Engine,
    folder: &Folder,
    assignment: &Assignment,
    job: &str,
    students: &[SourceFile],
    time: Duration,
) -> Result<T> {
    let unreadable =
        |cause: String| Error::at(&folder.path, format!("its tests cannot be read: {cause}"));
    let said = study_python_tests(engine, assignment, job, students, time).await?;
    let reply = serde_json::from_slice(&said.map_err(unreadable)?);
    match reply.map_err(|_| unreadable("Python ended early".to_owned()))? {
        Reply::Found(found) => Ok(found),
        Reply::Refusal(cause) => Err(Error::at(&folder.path, text::one_line(cause, 600))),
        Reply::NotInstalled(cause) => {
            let cause = format!("{}: {}", folder.path.display(), text::one_line(cause, 600));
            Err(Error::new(ErrorKind::MissingToolchain, cause))
        }
    }
}
