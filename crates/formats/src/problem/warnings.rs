//! What is amiss in a package that can still be judged.

use judge_model::Result;

const MAX_WARNINGS: usize = 100;

pub(crate) struct Slips {
    pub warnings: Vec<String>,
    pub needs_all_parts: bool,
}

impl Slips {
    pub fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            ..MAX_WARNINGS => self.warnings.push(warning),
            MAX_WARNINGS => self.warnings.push("and more".to_owned()),
            _ => {}
        }
    }

    /// A part that no command needs.
    pub fn if_readable<T>(&mut self, part: Result<T>) -> Option<T> {
        part.map_err(|slip| self.warn(format!("{slip}; it is left out"))).ok()
    }

    /// A part that judging does not need: a slip in it is an error only for those who do.
    pub fn unless_needed<T>(&mut self, part: Result<T>) -> Result<Option<T>> {
        if self.needs_all_parts { part.map(Some) } else { Ok(self.if_readable(part)) }
    }
}
