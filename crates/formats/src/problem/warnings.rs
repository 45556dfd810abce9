//! What is amiss in a package that can still be judged.

use judge_model::Result;

const MAX_WARNINGS: usize = 100;

pub(crate) struct Warnings {
    pub list: Vec<String>,
    pub needs_all_parts: bool,
}

impl Warnings {
    pub(crate) fn warn(&mut self, warning: String) {
        match self.list.len() {
            ..MAX_WARNINGS => self.list.push(warning),
            MAX_WARNINGS => self.list.push("and more".to_owned()),
            _ => {}
        }
    }

    /// A part that no command needs.
    pub(crate) fn if_readable<T>(&mut self, part: Result<T>) -> Option<T> {
        part.map_err(|error| self.warn(format!("{error}; it is left out"))).ok()
    }

    /// A part that judging does not need: an error in it stops only the callers that need all parts.
    pub(crate) fn unless_needed<T>(&mut self, part: Result<T>) -> Result<Option<T>> {
        if self.needs_all_parts { part.map(Some) } else { Ok(self.if_readable(part)) }
    }
}
