//! Shares out one student's files among the problems.

use judge_languages::Outline;

use super::bundle::Bundle;
use super::downloads::Student;
use super::file::{File, OLD_BUILD};
use super::ungraded::Review;
use super::{Finder, names};

impl Finder<'_> {
    /// Each problem's files, and what was guessed about them. Data, a header or a module that names
    /// no problem goes to each program that may use it.
    pub(super) fn by_problem(
        &mut self,
        bundle: &mut Bundle,
        mut handed_in: Vec<File>,
    ) -> Vec<(Vec<File>, Vec<String>)> {
        self.split_name(bundle, &handed_in);
        let known = bundle.problem.or((self.problems.len() == 1).then_some(0));
        // An old build may be named after a problem where its source is not.
        if known.is_none() && handed_in.iter().any(|file| file.is(Outline::is_compiled_source)) {
            for binary in handed_in.extract_if(.., |file| file.is(Outline::is_binary)) {
                self.tree.leave_out(&binary.node, Review::IfPointsAreLost, OLD_BUILD);
            }
        }
        let mut by_problem = vec![Vec::new(); self.problems.len()];
        let mut doubts = vec![Vec::new(); self.problems.len()];
        let mut unnamed = Vec::new();
        for file in handed_in {
            if let Some(problem) = known {
                by_problem[problem].push(file);
            } else if let Some(choice) = names::problem_on_path(&file.path, self.problems) {
                doubts[choice.problem].extend(choice.doubt.filter(|_| file.is_source()));
                by_problem[choice.problem].push(file);
            } else {
                unnamed.push(file);
            }
        }
        for file in unnamed {
            let users = by_problem.iter_mut();
            let users = users.filter(|files| {
                file.code.is_none() || files.iter().any(|user| file.relates(user, Outline::serves))
            });
            let users: Vec<_> = users.collect();
            if users.is_empty() {
                let reason = format!("is named after none of {}", self.problems.join(", "));
                self.tree.leave_out(&file.node, Review::Always, reason);
            }
            users.into_iter().for_each(|files| files.push(file.clone()));
        }
        if known.is_none() {
            let all = by_problem.concat();
            by_problem.iter_mut().for_each(|files| borrow_what_is_used(files, &all));
        }
        by_problem.into_iter().zip(doubts).collect()
    }

    /// Reads `student_problem` as both, but not if the files inside name their
    /// problems otherwise: `team-a/b.cpp` is for problem b.
    fn split_name(&self, bundle: &mut Bundle, files: &[File]) {
        let Some(split) = bundle.split.take() else { return };
        let code = files.iter().filter(|file| file.code.is_some());
        let named = code.filter_map(|file| names::problem_on_path(&file.path, self.problems));
        let mut named = named.peekable();
        // The files need no problem in their folder's name, so `max_b` may be a student.
        let may_be_whole = !bundle.is_loose && !split.is_the_rule && named.peek().is_some();
        if bundle.is_loose || named.all(|own| split.is_usual && own.problem == split.choice.problem)
        {
            if may_be_whole {
                let (whole, part) = (&bundle.student.name, &split.student);
                bundle
                    .doubts
                    .push(format!("{whole} is treated as {part}'s, but may be a whole name"));
            }
            bundle.student = Student::named(&split.student);
            bundle.problem = Some(split.choice.problem);
            bundle.doubts.extend(split.choice.doubt);
        }
    }
}

/// A solution may import the one to another problem.
fn borrow_what_is_used(files: &mut Vec<File>, all: &[File]) {
    let mut next = 0;
    while next < files.len() {
        for other in all {
            let is_there = |own: &File| own.relates(other, |own, other| own.stem() == other.stem());
            if files[next].relates(other, Outline::uses) && !files.iter().any(is_there) {
                files.push(File { is_borrowed: true, ..other.clone() });
            }
        }
        next += 1;
    }
}
