//! Finds who handed in what. Every student gets a submission, every file is either part of one or
//! a stray with a reason, and every guess is written on the submissions that it touches.

mod bundle;
mod downloads;
mod file;
mod labels;
mod layout;
mod names;
mod outputs;
mod problems;
mod programs;
#[cfg(test)]
mod tests;
mod tree;
mod ungraded;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bundle::Bundle;
pub(crate) use downloads::Student;
use file::File;
use judge_engine::{Languages, Store};
use judge_model::{Result, SourceFile, Task, Verdict, text};
pub(crate) use programs::Program;
use tree::{Node, Tree};
use ungraded::Review;
pub(crate) use ungraded::{UngradedFile, list_ungraded};

/// One program of one student for one problem.
#[derive(Debug)]
pub struct HandIn {
    pub student: Student,
    /// The student's name, with the id if there is a namesake.
    pub who: String,
    /// `who`, with the file if the student has several programs for the problem.
    pub label: String,
    /// The main file, or else what the student handed in, from the top of the submissions.
    pub path: String,
    pub problem: usize,
    pub notes: Vec<String>,
    /// What was guessed or could not be read.
    pub doubts: Vec<String>,
    /// Guesses that are likely right, and matter only if points are lost.
    pub slight_doubts: Vec<String>,
    /// Or the verdict of having none, and why.
    pub program: Result<Program, (Verdict, String)>,
    /// Those on the roster whose mark it gives: one, or a group's members.
    pub places: Vec<usize>,
    pub is_from_later_download: bool,
}

pub(crate) struct Class {
    /// By student and problem, once they are labelled.
    pub hand_ins: Vec<HandIn>,
    /// By path.
    pub strays: Vec<UngradedFile>,
    /// What may change a score, and belongs to no one submission.
    pub warnings: Vec<String>,
    /// Whether some work could not be read, or put down to a student.
    pub may_lack_work: bool,
    pub(crate) naming: Naming,
}

impl Class {
    /// For when every student is there.
    pub(crate) fn label(&mut self, problems: usize) {
        self.warnings.extend(labels::label(&mut self.hand_ins, problems));
    }
}

/// How many of those who handed in code named some of it after a problem, beyond doubt or at all.
#[derive(Default)]
pub(crate) struct Naming {
    pub surely: usize,
    pub at_all: usize,
    pub of: usize,
}

struct Finder<'a> {
    problems: &'a [&'a str],
    /// One for each of `problems`.
    tasks: &'a [&'a Task],
    tree: Tree<'a>,
    found: Vec<HandIn>,
    /// Ungraded files that matter, from before it was known whose they are: a zip's damaged entries.
    unclaimed: Vec<UngradedFile>,
    naming: Naming,
}

pub(crate) fn discover(
    languages: &Languages,
    store: &Store,
    root: &Path,
    tasks: &[&Task],
    excluded: Vec<PathBuf>,
) -> Result<Class> {
    let tree = Tree { languages, store, excluded, strays: Vec::new(), warnings: Vec::new() };
    let (found, unclaimed, naming) = Default::default();
    let problems = &Vec::from_iter(tasks.iter().map(|task| &*task.name));
    let mut finder = Finder { problems, tasks, tree, found, unclaimed, naming };
    let top = finder.unwrapped(&Node::root(root)?)?;
    let mut bundles = finder.bundles(top, None);
    finder.drop_old_builds(&mut bundles);
    let matter = finder.tree.strays.iter().filter(|stray| stray.review == Review::Always);
    finder.unclaimed = matter.cloned().collect();
    for bundle in bundles {
        finder.take(bundle);
    }
    let Finder { tree: Tree { mut strays, mut warnings, .. }, found, unclaimed, naming, .. } =
        finder;
    warnings
        .extend(unclaimed.iter().map(|stray| format!("{stray}; somebody's work may be missing")));
    strays.retain(|stray| !stray.is_ordinary());
    strays.sort_by(|one, other| one.path.cmp(&other.path));
    strays.dedup_by(|one, other| one.path == other.path);
    Ok(Class { hand_ins: found, strays, warnings, may_lack_work: !unclaimed.is_empty(), naming })
}

impl Finder<'_> {
    fn is_output(&self, problem: usize, path: &str) -> bool {
        judge_engine::is_output(self.tasks[problem], path)
    }

    /// In a folder with a file for each student, `ann` beside `ann.c` is what was built from it.
    fn drop_old_builds(&mut self, bundles: &mut Vec<Bundle>) {
        let languages = self.tree.languages;
        let has_source = |bundle: &&Bundle| {
            bundle.is_loose && names::is_named_like_source(languages, &bundle.nodes[0].0)
        };
        let key = |bundle: &Bundle| (bundle.student.name.clone(), bundle.problem);
        let with_source: HashSet<_> = bundles.iter().filter(has_source).map(key).collect();
        let is_old_build = |bundle: &mut Bundle| {
            bundle.is_loose
                && with_source.contains(&key(bundle))
                && file::is_binary(languages, &bundle.nodes[0].1)
        };
        for bundle in bundles.extract_if(.., is_old_build) {
            self.tree.stray(&bundle.nodes[0].1, file::OLD_BUILD);
        }
    }

    fn take(&mut self, mut bundle: Bundle) {
        let (known_strays, known) = (self.tree.strays.len(), self.found.len());
        let files = self.files(&bundle);
        let has_code = files.iter().any(File::is_source);
        let by_problem = self.by_problem(&mut bundle, files);
        let named = || by_problem.iter().filter(|(files, _)| files.iter().any(File::is_source));
        let is_sure = bundle.doubts.is_empty() && named().any(|(_, doubts)| doubts.is_empty());
        self.naming.surely += usize::from(is_sure);
        self.naming.at_all += usize::from(named().next().is_some());
        self.naming.of += usize::from(has_code);
        let outputs = self.outputs(&by_problem, known_strays);
        let mut strays = self.tree.strays[known_strays..].to_vec();
        for (problem, (files, mut doubts)) in by_problem.into_iter().enumerate() {
            if let Some(program) = outputs[problem].clone() {
                let mut one =
                    HandIn::new(&bundle, problem, bundle.nodes[0].1.shown.clone(), Ok(program));
                one.doubts.extend(self.doubts_about_outputs(problem, &files, &outputs));
                let others = files.iter().filter(|file| !self.is_output(problem, &file.path));
                one.slight_doubts.extend(
                    others.map(|file| format!("{} is named after no test", file.node.shown)),
                );
                self.found.push(one);
                continue;
            }
            let before = self.tree.strays.len();
            let programs = programs::programs(&mut self.tree, &files, self.tasks[problem]);
            let left_out = &self.tree.strays[before..];
            if programs.is_empty() {
                strays.extend_from_slice(left_out);
            }
            doubts.extend(reasons(left_out, Review::Always));
            for program in programs {
                let path = program.main_file().shown.clone();
                let test = program.is_unit_test.then(|| format!("{path} may be only a unit test"));
                let mut one = HandIn::new(&bundle, problem, path, Ok(program));
                one.slight_doubts.extend(test);
                one.doubts.extend_from_slice(&doubts);
                one.slight_doubts.extend(reasons(left_out, Review::IfPointsAreLost));
                self.found.push(one);
            }
        }
        let by_name = names::is_named_like_source(self.tree.languages, &bundle.nodes[0].0);
        let is_unread = strays.iter().any(|stray| stray.review == Review::Always);
        if self.found.len() > known {
            self.mark(&bundle, known, &strays);
        } else if !bundle.is_loose || has_code || by_name || is_unread {
            self.add_without_program(&bundle, &strays);
        }
    }

    /// Adds what a zip of the class lost of them to the strays once more, as this student's.
    fn files(&mut self, bundle: &Bundle) -> Vec<File> {
        let mut files = Vec::new();
        for (name, node) in &bundle.nodes {
            let folder = format!("{}/", node.shown);
            self.tree
                .strays
                .extend(self.unclaimed.extract_if(.., |stray| stray.path.starts_with(&folder)));
            for (path, file) in self.tree.files(node.clone(), name.clone()) {
                files.extend(File::read(&mut self.tree, path, file));
            }
        }
        files
    }

    /// Writes each stray that matters on the submissions from `first` on: on those for its problem,
    /// if there are any. If there are none, it may be the missing work, whatever it is.
    fn mark(&mut self, bundle: &Bundle, first: usize, strays: &[UngradedFile]) {
        let own = &mut self.found[first..];
        for stray in strays {
            let named = names::problem_on_path(text::leaf(&stray.path), self.problems);
            let named = named.filter(|_| bundle.problem.is_none()).map(|choice| choice.problem);
            let graded = named.filter(|&problem| own.iter().any(|one| one.problem == problem));
            let review = if named == graded { stray.review } else { Review::Always };
            for one in
                own.iter_mut().filter(|one| graded.is_none_or(|problem| problem == one.problem))
            {
                one.notes.extend(stray.unreadable.then(|| stray.to_string()));
                match review {
                    Review::Always => one.doubts.push(stray.to_string()),
                    Review::IfPointsAreLost => one.slight_doubts.push(stray.to_string()),
                    Review::Never => {}
                }
            }
        }
    }

    fn add_without_program(&mut self, bundle: &Bundle, strays: &[UngradedFile]) {
        let has_unreadable = strays.iter().any(|stray| stray.unreadable);
        let verdict = if has_unreadable { Verdict::Je } else { Verdict::Ce };
        let likeliest = strays.iter().min_by_key(|stray| stray.review);
        let why = match (likeliest, strays.len()) {
            (None, _) => "nothing to grade: no file was handed in".to_owned(),
            (Some(only), 1) => format!("nothing to grade: {only}"),
            (Some(first), all) => format!("nothing to grade: {first} (and {} more)", all - 1),
        };
        for problem in bundle.problem.map_or(0..self.problems.len(), |one| one..one + 1) {
            let path = bundle.nodes[0].1.shown.clone();
            let mut one = HandIn::new(bundle, problem, path, Err((verdict, why.clone())));
            one.doubts.extend(likeliest.into_iter().flat_map(|it| reasons(strays, it.review)));
            self.found.push(one);
        }
    }
}

impl HandIn {
    /// The row of a student who handed in nothing.
    pub fn absent(student: Student, problem: usize) -> Self {
        let nothing = Err((Verdict::Ce, "nothing was handed in".to_owned()));
        Self::new(&Bundle::new(student, None), problem, String::new(), nothing)
    }

    /// The files of source code that can still be read.
    pub fn code(&self) -> Vec<SourceFile> {
        self.program.as_ref().map(Program::code).unwrap_or_default()
    }

    pub fn is_absent(&self) -> bool {
        self.path.is_empty()
    }

    fn new(
        bundle: &Bundle,
        problem: usize,
        path: String,
        program: Result<Program, (Verdict, String)>,
    ) -> Self {
        Self {
            student: bundle.student.clone(),
            who: bundle.student.name.clone(),
            label: String::new(),
            path,
            problem,
            notes: bundle.late.then(|| "late".to_owned()).into_iter().collect(),
            doubts: bundle.doubts.clone(),
            slight_doubts: Vec::new(),
            program,
            places: Vec::new(),
            is_from_later_download: false,
        }
    }
}

fn reasons(strays: &[UngradedFile], review: Review) -> impl Iterator<Item = String> {
    strays.iter().filter(move |stray| stray.review == review).map(UngradedFile::to_string)
}
