//! Tries the teacher's solution, so that a fault in the tests or on the machine blames no student.

use judge_engine::{Engine, Plan, Session};
use judge_model::scoring::Scoring;
use judge_model::{
    Advice, Assignment, Check, Error, Kind, Result, SourceFile, Submission, Task, TestResult,
    Verdict, text,
};

use super::Found;
use super::folder::{Folder, SOLUTION};
use super::listed::Listed;

/// Also leaves out the tests that skip themselves, and notes those whose passes cannot be checked.
pub(super) async fn run(
    engine: &Engine,
    folder: &Folder,
    task: &Task,
    found: &mut Found,
) -> Result<()> {
    let is_solution = !found.solution.is_empty();
    // What lies beside a single file of tests may be the very submission.
    let tries_starter = !is_solution && !folder.is_single && found.assignment.framework.is_python();
    let files = if tries_starter { &found.starter } else { &found.solution };
    if files.is_empty() || found.tests.iter().all(|test| test.is_left_out) {
        return Ok(());
    }
    let shown = folder.shown(SOLUTION);
    let tests = Vec::from_iter(found.tests.iter().filter(|test| !test.is_left_out));
    let results =
        match results_of(engine, task, &found.assignment, tests, files, is_solution).await? {
            Ok(results) => results,
            Err(words) if is_solution => {
                return Err(Error::at(shown, format!("the solution cannot be tested:\n{words}")));
            }
            Err(_) => return Ok(()),
        };
    let tests = Vec::from_iter(found.tests.iter_mut().filter(|test| !test.is_left_out));
    let (mut index, mut uncheckable) = (0, Vec::new());
    for (test, result) in tests.into_iter().zip(results) {
        if is_solution && result.advice == Some(Advice::Skipped) {
            test.is_left_out = true;
            continue;
        }
        // A test that sets its own score may give even the solution only a part.
        let is_partial = result.verdict == Verdict::Wa && result.award.is_some();
        if result.check.is_some_and(|check| check != Check::Confirmed) {
            found.assignment.uncheckable.push(index);
            uncheckable.push(test.name.clone());
        } else if is_solution && result.verdict != Verdict::Ac && !is_partial {
            return Err(Error::at(shown, failure(&test.name, &result)));
        }
        index += 1;
    }
    if !uncheckable.is_empty() {
        let why = if found.assignment.framework.is_python() {
            "that cannot run apart from the code under test"
        } else {
            "on which the solution itself would be marked for review"
        };
        found.warnings.push(format!(
            "a forged pass could go unnoticed in {} {why}: {}",
            text::count(uncheckable.len(), "test"),
            text::one_line(uncheckable.join(", "), 200)
        ));
    }
    Ok(())
}

/// Gives students no evidence if the solution shows that it would be false: that a visible test lacks
/// something in the run without the hidden ones.
pub(super) async fn run_visible(engine: &Engine, task: &Task, found: &mut Found) -> Result<()> {
    let Some(files) = found.assignment.visible_files.clone() else { return Ok(()) };
    if found.solution.is_empty() || !found.assignment.framework.is_python() {
        return Ok(());
    }
    let alone = Assignment { files, ..found.assignment.clone() };
    let tests = Vec::from_iter(found.tests.iter().filter(|test| !test.is_hidden));
    let results = results_of(engine, task, &alone, tests, &found.solution, true).await?;
    let has_failed = |it: &&TestResult| it.verdict != Verdict::Ac && it.award.is_none();
    if let Some(failed) = results.unwrap_or_default().iter().find(has_failed) {
        found.assignment.visible_files = None;
        found.warnings.push(format!(
            "students get no details of the visible tests, since {} fails without what the hidden tests use; give it data of its own",
            failed.name
        ));
    }
    Ok(())
}

/// In test order, or else what the compiler said. Starter code is only tried up to its first failure.
async fn results_of(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    tests: Vec<&Listed>,
    files: &[SourceFile],
    goes_on: bool,
) -> Result<Result<Vec<TestResult>, String>> {
    let mut task = task.clone();
    task.kind = Kind::Unit(assignment.clone().into());
    task.tests_mut().clear();
    for listed in tests {
        let mut test = listed.test(listed.name.clone());
        std::sync::Arc::make_mut(&mut test.settings).public = true;
        task.tests_mut().push(test);
    }
    let mut scoring = Scoring::weighted(&vec![1.0; task.tests.len()]);
    scoring.groups[0].stops_at_failure = !goes_on;
    task.scoring = Some(scoring);
    let solution = Submission::new("the solution", files.to_vec());
    let plan = Plan { all: goes_on, ..Plan::default() };
    let report = Session::new(engine, task).judge(solution, plan).report().await?;
    if report.tests.is_empty() {
        let words = [report.compiler_output, report.message].into_iter().find(|it| !it.is_empty());
        return Ok(Err(words.unwrap_or_default()));
    }
    Ok(Ok(report.tests))
}

fn failure(test: &str, result: &TestResult) -> String {
    let detail = result.detail.as_ref().map_or("", |detail| &detail.stderr);
    let words = format!(
        "the solution gets {} on {test}: {}. Fix the solution, the test or this machine's libraries before students are graded\n{detail}",
        result.verdict, result.message
    );
    words.trim_end().to_owned()
}
