//! What a caller lays over a problem as it is loaded.

use std::path::PathBuf;

use crate::problem::rules::Rules;

/// What a caller lays over a problem. The default loads it as its authors wrote it.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// These override what the problem states.
    pub rules: Rules,
    /// These hold for a plain folder, where neither `rules` nor its `tests.yaml` say otherwise.
    pub defaults: Rules,
    /// The one solution that will be judged. If it lies in a plain folder, that folder is taken for
    /// a contestant's own, which may hold other problems' tests and an editor's files.
    pub solution: Option<PathBuf>,
    /// The seed of a bundled problem's random tests.
    pub seed: u64,
    pub purpose: Purpose,
}

/// What the caller will do with the problem. None of it changes a verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purpose {
    /// A plain folder's input without an answer is no error, since the caller never judges it.
    pub allows_unanswered: bool,
    /// A plain folder without tests is no error, since the caller brings an input.
    pub allows_no_tests: bool,
    /// The caller does not judge against the time limit, so none is derived.
    pub skips_time_limit: bool,
    /// The caller shows the problem's warnings, so none is sent as an event.
    pub shows_warnings: bool,
    /// The caller works on the package itself, so a solution or validator that cannot be read is an error.
    pub needs_all_parts: bool,
    /// A bundled name means that problem, even where an untouched pack of it has the same name.
    pub prefers_bundled: bool,
}

impl From<Rules> for Overrides {
    fn from(rules: Rules) -> Self {
        Self { rules, ..Self::default() }
    }
}

impl Overrides {
    /// Loads a problem as it is, and sends none of its warnings as an event.
    pub fn quiet() -> Self {
        Self { purpose: Purpose { shows_warnings: true, ..Purpose::default() }, ..Self::default() }
    }
}
