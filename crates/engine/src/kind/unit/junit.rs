//! Builds a submission together with the tests and their harness.

use judge_languages::{BuildError, CompileError, Layout, unit};
use judge_model::{Submission, Task};

use crate::build::{self, jvm};
use crate::engine::Engine;
use crate::run::Program;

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
    match build::submission(engine, task, source, layout).await {
        Err(BuildError::Compile(error)) => {
            let tests = task.build.includes.values().next().map_or(&[][..], Vec::as_slice);
            Err(BuildError::Compile(CompileError::new(unit::without_quotes(&error.output, tests))))
        }
        built => built,
    }
}
