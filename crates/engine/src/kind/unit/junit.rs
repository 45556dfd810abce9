//! Compiles a submission together with JUnit tests and their harness.

use judge_languages::{BuildError, CompileError, Layout, unit};
use judge_model::{Digest, Source, SourceFile, Task};

use crate::build::{self, jvm};
use crate::engine::Engine;
use crate::run::Program;

const HARNESS_CLASS: &str = "judge.harness.Runner";

/// `own` is the submission's layout, and `tests` the teacher's files.
pub(super) async fn build(
    engine: &Engine,
    task: &Task,
    source: &Source,
    own: Layout,
    tests: &[SourceFile],
) -> Result<Program, BuildError> {
    match build::submission(engine, task, source, with_tests(own, tests)?).await {
        Err(BuildError::Compile(error)) => {
            Err(BuildError::Compile(CompileError::new(unit::without_quotes(&error.output, tests))))
        }
        built => built,
    }
}

pub(super) async fn key_of(
    engine: &Engine,
    task: &Task,
    source: &Source,
    own: Layout,
    tests: &[SourceFile],
) -> Option<Digest> {
    build::key_of(engine, task, source, with_tests(own, tests).ok()?).await
}

fn with_tests(mut layout: Layout, tests: &[SourceFile]) -> Result<Layout, BuildError> {
    let harness = SourceFile::new("Runner.java", include_str!("Runner.java"));
    layout.add_files(tests.iter().chain([&harness]))?;
    let jars = jvm::class_path()?;
    layout.flags.extend(["-cp".to_owned(), jars.clone()]);
    layout.class_path = Some(jars);
    layout.class = Some(HARNESS_CLASS.to_owned());
    Ok(layout)
}
