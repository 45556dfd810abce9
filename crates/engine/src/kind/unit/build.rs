//! Builds a submission together with the tests and their harness.

use judge_languages::{BuildError, CompileError, Layout, unit};
use judge_model::{Key, Submission, Task};

use crate::build::{self, jvm};
use crate::engine::Engine;
use crate::run::{Program, literal, may_reopen_streams, missing_layer};

pub(crate) fn layout(
    engine: &Engine,
    task: &Task,
    source: &Submission,
) -> Result<Layout, BuildError> {
    let mut layout = Layout::new(engine.languages(), source, Some(task))?;
    if layout.class.is_some() {
        let jars = jvm::class_path()?;
        layout.flags.extend(["-cp".to_owned(), jars.clone()]);
        layout.class_path = Some(jars);
    }
    Ok(layout)
}

pub(crate) async fn build(
    engine: &Engine,
    task: &Task,
    source: &Submission,
    layout: Layout,
) -> Result<Program, BuildError> {
    if layout.harness.is_some() && layout.files.len() == 2 {
        return given_to_harness(engine, task, source, layout).await;
    }
    match build::submission(engine, task, source, layout).await {
        Err(BuildError::Compile(error)) => {
            let tests = task.build.includes.values().next().map_or(&[][..], Vec::as_slice);
            Err(BuildError::Compile(CompileError::new(unit::without_quotes(&error.output, tests))))
        }
        built => built,
    }
}

/// One file with no tests beside it, as in a data set, is put in the working folder of each run,
/// and the harness checks its syntax. A build of its own would cost half as much as the run.
async fn given_to_harness(
    engine: &Engine,
    task: &Task,
    source: &Submission,
    mut layout: Layout,
) -> Result<Program, BuildError> {
    let own = vec![layout.files.remove(0)];
    // What is built is the harness alone.
    (layout.main, layout.is_under_test) = (layout.harness.take().unwrap_or_default(), false);
    let mut program = build::from_layout(engine, source, layout, &task.limits, false).await?;
    program.digest = Key::new("given").add(program.digest).add(&own[0].contents).finish();
    program.missing_layer = missing_layer(&own, engine.sandbox());
    program.may_reopen_streams |= may_reopen_streams(&own);
    program.command.push(literal(&own[0].path));
    (program.source_names, program.copies) = (vec![own[0].path.clone()], own);
    Ok(program)
}
