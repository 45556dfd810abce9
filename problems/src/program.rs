//! Validators and interactors, which are both compiled in and exported as source.

use std::process::ExitCode;

use judge_interactor::LIBRARY_SOURCES;

pub(crate) const BUILD_SCRIPT: &str = "build";

/// A single-file program written on the `judge-interactor` library.
pub(crate) struct Program {
    pub(crate) id: &'static str,
    pub(crate) source: &'static str,
    pub(crate) main: fn() -> ExitCode,
}

impl Program {
    /// The files of its exported folder, by name.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        [
            (BUILD_SCRIPT, include_str!("../packages/program/build")),
            ("README", include_str!("../packages/program/README")),
            ("main.rs", self.source),
        ]
        .into_iter()
        .chain(LIBRARY_SOURCES.iter().copied())
    }
}
