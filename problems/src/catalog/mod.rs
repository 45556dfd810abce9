//! The bundled problems.

mod clone;
mod lonewolf;
mod portal;

use crate::Bundled;

static ALL: [Bundled; 3] = [lonewolf::PROBLEM, portal::PROBLEM, clone::PROBLEM];

/// Every bundled problem.
pub fn all() -> &'static [Bundled] {
    &ALL
}

/// The bundled problem with exactly this name.
pub fn find(name: &str) -> Option<&'static Bundled> {
    ALL.iter().find(|problem| problem.name == name)
}
