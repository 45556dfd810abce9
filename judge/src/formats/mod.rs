//! Loaders: each reads one format and yields the same [`Problem`].

pub(crate) mod boundary;
pub(crate) mod yaml;
mod bundled;
mod plain;

use std::path::Path;
use std::time::Duration;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::problem::{Helper, Problem};

/// What the user lays over a problem.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub time_limit: Option<Duration>,
    pub memory_limit_mib: Option<u64>,
    pub output_limit_mib: Option<u64>,
    pub checker: Option<Helper>,
    pub interactor: Option<Helper>,
    /// Absolute or relative, for the token comparison.
    pub tolerance: Option<f64>,
    /// The seed of a bundled problem's random tests.
    pub seed: u64,
    /// Only describe the problem: generate no test and derive no time limit.
    pub describe_only: bool,
    /// The caller does not judge against the time limit, so do not derive one.
    pub skip_time_limit: bool,
}

/// Loads a bundled name, a folder or a zip, generating missing tests into the cache.
pub(crate) async fn load(
    _engine: &Engine,
    problem: &Path,
    _overrides: &Overrides,
) -> Result<Problem> {
    Err(Error::at(problem, "no loader"))
}

/// Whether the folder is an ICPC or Polygon package, as the members of a contest are.
pub(crate) fn is_package(path: &Path) -> bool {
    let marks = [
        "problem.yaml",
        "problem.xml",
        "domjudge-problem.ini",
        "data/secret",
        "data/sample",
    ];
    marks.iter().any(|mark| path.join(mark).exists())
}
