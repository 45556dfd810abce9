//! Olympiad tasks: TPS repositories and their exports for CMS, the Italian format, and Library Checker.

mod claims;
mod draft;
mod folder;
mod italian;
mod library_checker;
mod subtasks;
mod tps;

use std::path::Path;

use draft::Draft;
use judge_engine::Engine;
use judge_model::Result;

use crate::problem::overrides::Overrides;
use crate::problem::{Format, Problem};

/// A task as it lies on disk. The tests that it lacks are empty.
pub(crate) struct Contents(Draft);

impl Contents {
    pub(crate) fn read(root: &Path, format: Format, overrides: &Overrides) -> Result<Self> {
        let mut draft = Draft::new(root, format, overrides)?;
        match format {
            Format::Tps => tps::read(&mut draft)?,
            Format::TpsExport => tps::export::read(&mut draft)?,
            Format::Italian => italian::read(&mut draft)?,
            _ => library_checker::read(&mut draft)?,
        }
        Ok(Self(draft))
    }

    pub(crate) fn describe(self) -> Problem {
        self.0.finish()
    }

    pub(crate) async fn prepare(self, engine: &Engine, overrides: &Overrides) -> Result<Problem> {
        let Self(mut draft) = self;
        draft.problem.task.text = overrides.rules.text;
        if draft.problem.format == Format::Tps && draft.problem.task.tests.is_empty() {
            tps::read_printed_tests(engine, &mut draft).await?;
        }
        draft.generate(engine).await?;
        if draft.problem.format == Format::LibraryChecker {
            library_checker::compare_hashes(engine, &mut draft).await?;
        }
        Ok(draft.finish())
    }
}
