//! Runs a program on an input of the client's own, as `judge run --input` does, but tells nothing
//! that the problem keeps from contestants.

use std::sync::Arc;

use judge_engine::{Backend, Dialogue, Engine, Plan, Session};
use judge_formats::Problem;
use judge_formats::jury::Jury;
use judge_formats::problem::redaction::Redaction;
use judge_model::{
    Data, Error, ErrorKind, Kind, Report, Result, Submission, Task, Test, TestSettings, Verdict,
};

use crate::record::{Guarded, Outcome};

const MAX_INPUT_BYTES: usize = 8 << 20;
const MAX_EXAMPLE_BYTES: u64 = 64 << 10;
/// The reference gets this many time limits, since no validator may have bounded the input.
const REFERENCE_PATIENCE: u32 = 3;

fn first_sample(task: &Task) -> Option<&Test> {
    task.tests.iter().find(|test| test.settings.public)
}

/// Only a sample shows what an interactor reads, and that its dialogues are no secret.
pub(crate) fn is_taken(task: &Task) -> bool {
    match task.kind {
        Kind::Batch { .. } | Kind::TwoSteps => true,
        _ => task.interactor().is_some() && first_sample(task).is_some(),
    }
}

/// A data set's row has no validator and no reference, only its task.
pub(crate) fn problem_of_row(task: &Task) -> Problem {
    let mut problem = Problem::default();
    problem.task = task.clone();
    problem
}

/// An input to start from.
pub(crate) fn example(task: &Task) -> Result<Option<String>> {
    let Some(sample) = first_sample(task).filter(|_| is_taken(task)) else { return Ok(None) };
    if sample.input.size()? > MAX_EXAMPLE_BYTES {
        return Ok(None);
    }
    Ok(String::from_utf8(task.text.read(&sample.input)?).ok())
}

/// It has a sample's arguments and files, never a hidden test's.
fn test_on(problem: &Problem, input: String) -> Test {
    let mut test = problem.extra_test("input", Data::bytes(input));
    let sample = first_sample(&problem.task).map(|sample| &*sample.settings);
    test.settings = Arc::new(TestSettings {
        public: true,
        args: sample.map(|it| it.args.clone()).unwrap_or_default(),
        files: sample.map(|it| it.files.clone()).unwrap_or_default(),
        checker_args: sample.unwrap_or(&test.settings).checker_args.clone(),
        validator_args: test.settings.validator_args.clone(),
        ..TestSettings::default()
    });
    test
}

/// Refuses an input that the task cannot be run on.
pub(crate) fn admit(task: &Task, input: &str) -> Result<()> {
    let refuse = |cause: String| Err(Error::new(ErrorKind::BadSubmission, cause));
    if !is_taken(task) {
        return refuse(format!("{} cannot be run on an `input`; submit without one", task.name));
    }
    if input.len() > MAX_INPUT_BYTES {
        return refuse(format!("`input` may have at most {} MiB", MAX_INPUT_BYTES >> 20));
    }
    Ok(())
}

/// The input as it will be used, unless the problem or its validators refuse it.
pub(crate) async fn check(engine: &Engine, problem: &Problem, input: String) -> Result<String> {
    admit(&problem.task, &input)?;
    let test = Jury::new(engine, problem).typed_test(test_on(problem, input)).await?;
    Ok(String::from_utf8_lossy(&problem.task.text.read(&test.input)?).into_owned())
}

/// `None` if the problem has no reference that can be built here, or that fails on this input.
async fn answer(engine: &Engine, problem: &Problem, test: &Test) -> Result<Option<Data>> {
    let jury = Jury::new(engine, problem);
    let Ok(reference) = jury.reference().await else { return Ok(None) };
    let time = problem.task.limits.time * REFERENCE_PATIENCE;
    Ok(jury.session.answer_within(&reference, test, time).await?.ok())
}

pub(crate) async fn run(
    engine: &Engine,
    backend: &dyn Backend,
    problem: &Problem,
    submission: Submission,
    input: String,
) -> Result<Outcome> {
    let (mut task, mut test) = (problem.task.clone(), test_on(problem, input));
    let answer = answer(engine, problem, &test).await?;
    let is_dialogue = task.interactor().is_some();
    let is_judged = answer.is_some() || is_dialogue || task.passes.is_some();
    test.answer = answer.unwrap_or_else(Data::empty);
    if !is_judged {
        task.checkers.clear();
        Arc::make_mut(&mut test.settings).checker_args.clear();
    }
    task.tests = vec![test].into();
    task.scoring = None;

    let redaction = Redaction::new(&task);
    let (session, name) = (Session::new(engine, task), submission.name.clone());
    let plan = Plan { dialogue: Dialogue::Whole, keeps_output: true, ..Plan::default() };
    let mut report = match backend.judge(&session, submission, plan).report().await {
        Err(error) if error.kind() == ErrorKind::BadSubmission => {
            session.unrun_report(&name, Verdict::Ce, error.to_string())
        }
        report => report?,
    };
    lift_output(&mut report, is_dialogue);
    // Against no answer, these two say only whether it printed something.
    if !is_judged && matches!(report.verdict, Verdict::Ac | Verdict::Wa) {
        report.verdict = Verdict::Ac;
        report.message.clear();
        report.tests.clear();
        report.tests_total = 0;
    }
    let report = Guarded::new(report, |report| {
        if !is_dialogue {
            hide_answer(report);
        }
        redaction.of_report(report);
    });
    Ok(Outcome::Judged(report.into()))
}

/// Moves what the program printed from its one test to the report.
fn lift_output(report: &mut Report, is_dialogue: bool) {
    let Some(test) = report.tests.first_mut().filter(|test| test.verdict != Verdict::Je) else {
        return;
    };
    let detail = test.detail.get_or_insert_default();
    let mut stdout = std::mem::take(&mut detail.output);
    if is_dialogue {
        let said = detail.dialogue.iter().filter_map(|line| line.strip_prefix('>'));
        stdout = said.map(|line| format!("{line}\n")).collect();
    }
    report.stdout = Some(stdout);
    report.stderr = Some(detail.stderr.clone());
}

/// The reference's output would be the answer to a hidden test whose input can be guessed.
fn hide_answer(report: &mut Report) {
    for test in &mut report.tests {
        match test.verdict {
            Verdict::Ac => test.message.clear(),
            Verdict::Wa => "the output is not right for this input".clone_into(&mut test.message),
            _ => {}
        }
        if let Some(detail) = &mut test.detail {
            detail.difference = None;
            detail.checker_message.clear();
        }
    }
}
