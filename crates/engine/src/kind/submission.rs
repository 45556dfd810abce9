//! What a submission is under each kind of task: a program, code under test, or the outputs themselves.

use judge_languages::{BuildError, Doubt, Layout, resolve};
use judge_model::{Digest, Kind, Result, SourceFile, Submission, Task, is_header};

use super::{sealed, unit};
use crate::build::{self, outputs};
use crate::encoding;
use crate::engine::Engine;
use crate::language::EXECUTABLE;
use crate::run::Program;

pub(crate) async fn build(
    engine: &Engine,
    task: &Task,
    source: &Submission,
) -> Result<Program, BuildError> {
    if let Kind::Sealed { .. } = task.kind {
        return sealed::build(engine, source).await;
    }
    if let Kind::Unit(assignment) = &task.kind {
        return unit::build(engine, task, assignment, source).await;
    }
    if outputs::are_meant(engine, task, source) {
        return outputs::as_program(engine, task, source).await;
    }
    let layout = Layout::new(engine.languages(), source, Some(task))?;
    let is_code = |file: &&SourceFile| {
        layout.language.as_ref().is_some_and(|it| it.owns(file)) || is_header(file.path.as_ref())
    };
    let foreign_source = encoding::foreign_source(task.text, source.files.iter().filter(is_code));
    let submitted = if task.shows_submission { layout.files.clone() } else { Vec::new() };
    let built = build::submission(engine, task, source, layout).await;
    match (built, foreign_source) {
        (Ok(mut program), foreign_source) => {
            program.foreign_source = foreign_source;
            program.submitted = submitted;
            if task.build.preloads_python {
                sealed::preload_usual_modules(&mut program);
            }
            Ok(program)
        }
        (Err(BuildError::Compile(error)), Some(file)) => {
            Err(BuildError::Compile(error.with_hint(&encoding::hint(&file))))
        }
        (Err(error), _) => Err(error),
    }
}

pub(crate) async fn build_key(engine: &Engine, task: &Task, source: &Submission) -> Option<Digest> {
    if let Kind::Sealed { .. } = task.kind {
        return sealed::key_of(engine, source).await;
    }
    if let Kind::Unit(assignment) = &task.kind {
        return unit::key_of(engine, task, assignment).await;
    }
    if outputs::are_meant(engine, task, source) {
        return Some(source.digest());
    }
    let layout = Layout::new(engine.languages(), source, Some(task)).ok()?;
    build::key_of(engine, task, source, layout).await
}

pub(crate) fn language(engine: &Engine, task: &Task, source: &Submission) -> Result<String> {
    if let Kind::Sealed { .. } = task.kind {
        return sealed::language_of(engine, source);
    }
    if outputs::are_meant(engine, task, source) {
        return Ok(outputs::OUTPUTS.to_owned());
    }
    let project = resolve(engine.languages(), source, Some(task))?;
    Ok(project.language.map_or(EXECUTABLE, |language| &language.id).to_owned())
}

/// The guesses in the choice of the submission's files. If it has failed, also a source that is not UTF-8.
pub(crate) fn doubts(
    engine: &Engine,
    task: &Task,
    source: &Submission,
    has_failed: bool,
) -> Vec<Doubt> {
    if matches!(task.kind, Kind::Sealed { .. }) || outputs::are_meant(engine, task, source) {
        return Vec::new();
    }
    let Ok(project) = resolve(engine.languages(), source, Some(task)) else { return Vec::new() };
    let mut doubts = project.doubts;
    let files = source.files.iter().filter(|file| project.sources.contains(&file.path));
    if has_failed && let Some(file) = encoding::foreign_source(task.text, files) {
        doubts.push(Doubt::NotUtf8 { file });
    }
    doubts
}
