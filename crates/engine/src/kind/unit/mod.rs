//! Unit tests, which a framework runs in one process with the submission.
//!
//! A run of all the tests gives the verdicts. `checks.rs` then repeats each pass with the submission
//! in a sandbox of its own, and `evidence.rs` repeats each visible failure without the hidden tests.

mod checks;
pub(crate) mod command;
mod evidence;
pub(crate) mod junit;
mod protocol;
pub(crate) mod python;
mod review;
mod suite;

use checks::Checks;
use evidence::Evidence;
use judge_languages::{BuildError, Layout};
use judge_model::{Assignment, Digest, Framework, SourceFile, Submission, Task, TestResult};
pub(crate) use review::{advice, doubts};
use suite::Suite;
use tokio::sync::Mutex;

use crate::engine::Engine;
use crate::kind::pass::RunContext;
use crate::run::Program;
use crate::schedule::{self, Plan};

pub(crate) async fn build(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    source: &Submission,
) -> Result<Program, BuildError> {
    let own = Layout::under_test(engine.languages(), source, task, assignment)?;
    let built = build_with(engine, task, assignment, &own, &assignment.files).await;
    if matches!(built, Err(BuildError::Compile(_)))
        && assignment.framework == Framework::Command
        && task.tests.iter().any(|test| !test.settings.public)
    {
        return Err(command::visible_build_error(engine, task, assignment, &own.files).await);
    }
    let mut program = built?;
    if assignment.framework.is_python() {
        python::check_syntax(engine, task, assignment, &own).await?;
    }
    program.under_test = Some(Box::new((source.clone(), own)));
    Ok(program)
}

/// The framework's harness, with these of the teacher's files and the submission's `own`.
async fn build_with(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    own: &Layout,
    tests: &[SourceFile],
) -> Result<Program, BuildError> {
    match assignment.framework {
        Framework::Pytest | Framework::Unittest => {
            Ok(python::program(engine, assignment, "run", tests, &own.files).await?)
        }
        Framework::Junit => junit::build(engine, task, assignment, own, tests).await,
        Framework::Command => command::build(engine, task, assignment, &own.files, tests).await,
    }
}

/// Covers the tools that the tests would run on here.
pub(crate) async fn key_of(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
) -> Option<Digest> {
    match assignment.framework {
        Framework::Pytest | Framework::Unittest => python::key_of(engine).await.ok(),
        Framework::Junit => junit::key_of(engine, assignment).await,
        Framework::Command => command::key_of(engine, task, assignment).await,
    }
}

/// Results come in test order with their indices, to `show` as well.
pub(crate) async fn judge(
    engine: &Engine,
    context: RunContext<'_>,
    assignment: &Assignment,
    plan: &Plan,
    show: impl FnMut(usize, &TestResult),
) -> Vec<(usize, TestResult)> {
    let tests = &context.task.tests;
    let runs = Mutex::new((
        Suite::new(context, Vec::from_iter(0..tests.len())),
        Checks::new(engine, context, assignment),
        Evidence::new(engine, context, assignment),
    ));
    let result = |index: usize| {
        let runs = &runs;
        Box::pin(async move {
            let (suite, checks, evidence) = &mut *runs.lock().await;
            let mut result = suite.result(context, index).await;
            evidence.replace(index, &mut result, &suite.results).await;
            checks.apply(index, &mut result, suite).await;
            result.name.clone_from(&tests[index].name);
            result
        })
    };
    schedule::in_order(context.task, plan, 1, result, show).await
}
