//! Finds what a student handed in for an output-only task.

use super::file::File;
use super::{Finder, Program};

impl Finder<'_> {
    /// By problem, its outputs among the files. They leave the strays, of which `known` are others'.
    pub(super) fn outputs(
        &mut self,
        by_problem: &[(Vec<File>, Vec<String>)],
        known: usize,
    ) -> Vec<Option<Program>> {
        let mut found = Vec::new();
        for (problem, (files, _)) in by_problem.iter().enumerate() {
            let own =
                Vec::from_iter(files.iter().filter(|file| self.is_output(problem, &file.path)));
            let is_own = |path: &str| own.iter().any(|file| file.node.shown == path);
            self.tree.strays.extract_if(known.., |stray| is_own(&stray.path)).for_each(drop);
            found.push((!own.is_empty()).then(|| Program::of_outputs(&own)));
        }
        found
    }

    /// A file that names no problem goes to each that it may be for.
    pub(super) fn doubts_about_outputs(
        &self,
        problem: usize,
        files: &[File],
        outputs: &[Option<Program>],
    ) -> Option<String> {
        let mut own = files.iter().filter(|file| self.is_output(problem, &file.path));
        let holders =
            |file: &File| outputs.iter().flatten().filter(|it| it.holds(&file.node)).count();
        let shared = own.find(|file| holders(file) > 1)?;
        Some(format!("{} names no problem, and is graded for several", shared.node.shown))
    }
}
