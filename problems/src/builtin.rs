//! Recognises the exported source of a compiled-in program, and runs that program.

use std::process::ExitCode;

use crate::bundled::Kind;
use crate::package::REFERENCE;
use crate::program::Program;
use crate::{Bundled, all};

/// The id of the compiled-in program whose exported source is exactly `files`.
///
/// Paths are relative to the program's folder, in any order. A single file goes by its
/// bare name, and may have been renamed so long as it still ends in `.rs`.
pub fn builtin_for(files: &[(&str, &[u8])]) -> Option<&'static str> {
    if let [(name, contents)] = files {
        let is_reference = |problem: &&Bundled| {
            let reference = problem.solutions.sources.get_file(REFERENCE);
            name.ends_with(".rs") && reference.is_some_and(|file| file.contents() == *contents)
        };
        return all().iter().find(is_reference).map(|problem| problem.reference_id);
    }
    let is_exported_as_files = |program: &&Program| {
        program.files().count() == files.len()
            && program.files().all(|(name, text)| files.contains(&(name, text.as_bytes())))
    };
    programs().find(is_exported_as_files).map(|program| program.id)
}

/// Runs the `main` of a compiled-in program on this process's arguments and standard
/// streams. Returns `None` if there is no such program.
pub fn run_builtin(id: &str) -> Option<ExitCode> {
    if let Some(problem) = all().iter().find(|problem| problem.reference_id == id) {
        (problem.solutions.reference)();
        return Some(ExitCode::SUCCESS);
    }
    programs().find(|program| program.id == id).map(|program| (program.main)())
}

fn programs() -> impl Iterator<Item = &'static Program> {
    all().iter().flat_map(|problem| {
        let interactor = match &problem.kind {
            Kind::Interactive { interactor, .. } => Some(interactor),
            Kind::Batch { .. } => None,
        };
        interactor.into_iter().chain([&problem.validator])
    })
}
