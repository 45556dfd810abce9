//! Finds who handed in what. Every student gets a submission, and every file
//! is either part of one or a stray with a reason.

mod bundle;
mod code;
mod labels;
mod names;
mod programs;
mod tree;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use names::Student;
pub(super) use programs::Program;
pub(crate) use tree::Stray;

use crate::engine::Engine;
use crate::error::Result;
use crate::verdict::Verdict;
use bundle::Bundle;
use code::Code;
use tree::{Kind, Node, Tree};

const MAX_WRAPPINGS: usize = 8;

/// One program of one student for one problem.
#[derive(Debug)]
pub(crate) struct Submission {
    pub student: Student,
    /// The student's name, with the id if there is a namesake.
    pub who: String,
    /// `who`, with the file if the student has several programs for the problem.
    pub label: String,
    /// The main file, or else what the student handed in, from the top of the submissions.
    pub path: String,
    pub problem: usize,
    pub notes: Vec<String>,
    /// Or the verdict of having none, and why.
    pub program: Result<Program, (Verdict, String)>,
}

struct Finder<'a> {
    engine: &'a Engine,
    problems: &'a [&'a str],
    tree: Tree<'a>,
    found: Vec<Submission>,
}

/// The submissions by student and problem, and the strays by path.
pub(super) fn discover(
    engine: &Engine,
    root: &Path,
    problems: &[&str],
    excluded: Vec<PathBuf>,
) -> Result<(Vec<Submission>, Vec<Stray>)> {
    let tree = Tree { engine, excluded, strays: Vec::new() };
    let mut finder = Finder { engine, problems, tree, found: Vec::new() };
    let top = finder.unwrapped(&Node::root(root)?)?;
    for bundle in finder.bundles(top, None) {
        finder.take(bundle);
    }
    let (mut found, mut strays) = (finder.found, finder.tree.strays);
    labels::label(&mut found);
    found.sort_by_cached_key(|one| (one.who.to_lowercase(), one.who.clone(), one.problem));
    warn_of_merged_students(engine, &found);
    strays.sort_by(|one, other| one.path.cmp(&other.path));
    strays.dedup_by(|one, other| one.path == other.path);
    Ok((found, strays))
}

impl Finder<'_> {
    /// What a class's folder or zip holds, below any folders that only wrap it.
    fn unwrapped(&mut self, class: &Node) -> Result<Vec<Node>> {
        let mut nodes = self.tree.class(class)?;
        let mut tops_zip = class.kind == Kind::Zip;
        for _ in 0..MAX_WRAPPINGS {
            let (work, papers): (Vec<_>, Vec<_>) =
                nodes.iter().partition(|node| self.may_be_work(node));
            let [only] = work[..] else { break };
            let is_known = names::download(&only.name).is_some() || self.problem_of(only).is_some();
            if !only.has_children() || is_known {
                break;
            }
            let Ok(inner) = self.tree.class(only) else {
                break;
            };
            let has_downloads = inner.iter().any(|node| names::download(&node.name).is_some());
            let work = Vec::from_iter(inner.iter().filter(|node| self.may_be_work(node)));
            let all_folders = !work.is_empty() && work.iter().all(|node| node.has_children());
            let is_class = match work.len() {
                0 | 1 => all_folders && tops_zip,
                _ => all_folders || tops_zip,
            };
            if !has_downloads && !is_class {
                break;
            }
            tops_zip &= work.len() == 1;
            papers.into_iter().for_each(|paper| self.tree.stray(paper, code::NOT_CODE));
            nodes = inner;
        }
        Ok(nodes)
    }

    /// A roster or a README beside a folder does not make that folder a student.
    fn may_be_work(&self, node: &Node) -> bool {
        node.kind != Kind::File
            || names::download(&node.name).is_some()
            || code::language_of(self.engine, &node.name, b"").is_some()
            || !node.name.contains('.')
    }

    /// The problem that a folder or zip is named after.
    fn problem_of(&self, node: &Node) -> Option<usize> {
        let mut problems = self.problems.iter();
        let problem = problems.position(|problem| names::alike(node.stem(), problem));
        problem.filter(|_| node.has_children())
    }

    fn bundles(&mut self, nodes: Vec<Node>, problem: Option<usize>) -> Vec<Bundle> {
        let mut bundles = Vec::new();
        let mut downloads: BTreeMap<Student, Bundle> = BTreeMap::new();
        let read = names::downloads(nodes.iter().map(|node| &*node.name));
        let mut read = Vec::from_iter(nodes.iter().cloned().zip(read));
        read.sort_by_key(|(_, download)| {
            Reverse(download.as_ref().and_then(|download| download.upload))
        });
        for (node, download) in read {
            if let Some(download) = download {
                let student = download.student.clone();
                let bundle = downloads.entry(student.clone());
                let bundle = bundle.or_insert_with(|| Bundle::new(student, problem));
                bundle.add_download(&mut self.tree, &download, node);
            } else if let (None, Some(named)) = (problem, self.problem_of(&node)) {
                match self.unwrapped(&node) {
                    Ok(inner) => bundles.extend(self.bundles(inner, Some(named))),
                    Err(error) => self.tree.unreadable(&node, &error),
                }
            } else {
                bundles.push(Bundle::plain(node, problem));
            }
        }
        bundles.extend(downloads.into_values());
        bundles
    }

    fn take(&mut self, mut bundle: Bundle) {
        let (known_strays, known) = (self.tree.strays.len(), self.found.len());
        let code = self.code(&bundle);
        self.split_name(&mut bundle, &code);
        let has_code = code.iter().any(|code| !code.is_header());
        let by_name = code::language_of(self.engine, &bundle.nodes[0].0, b"");
        let is_someones = !bundle.is_loose || has_code || by_name.is_some();
        let by_problem = self.by_problem(code, bundle.problem);
        for (problem, files) in by_problem.iter().enumerate() {
            for program in programs::programs(&mut self.tree, files, self.problems[problem]) {
                let path = program.main_file().shown.clone();
                self.found.push(bundle.submission(problem, path, Ok(program)));
            }
        }
        let strays = &self.tree.strays[known_strays..];
        let has_unreadable = strays.iter().any(|stray| stray.unreadable);
        if self.found.len() > known {
            let unread = strays.iter().filter(|stray| stray.unreadable);
            let notes: Vec<_> = unread.map(ToString::to_string).collect();
            for submission in &mut self.found[known..] {
                submission.notes.extend(notes.clone());
            }
        } else if is_someones {
            let verdict = if has_unreadable { Verdict::Je } else { Verdict::Ce };
            let why = nothing_to_grade(strays);
            for problem in bundle.problem.map_or(0..self.problems.len(), |one| one..one + 1) {
                let path = bundle.nodes[0].1.shown.clone();
                self.found.push(bundle.submission(problem, path, Err((verdict, why.clone()))));
            }
        }
    }

    fn code(&mut self, bundle: &Bundle) -> Vec<Code> {
        let mut code = Vec::new();
        for (name, node) in &bundle.nodes {
            for (path, file) in self.tree.files(node.clone(), name.clone()) {
                code.extend(Code::read(self.engine, &mut self.tree, path, file));
            }
        }
        code
    }

    /// Reads `student_problem` as both, but not if the files inside name their
    /// problems: `team-a/b.cpp` is for problem b.
    fn split_name(&self, bundle: &mut Bundle, code: &[Code]) {
        let names_problem =
            |code: &Code| names::problem_on_path(&code.path, self.problems).is_some();
        let is_open =
            bundle.problem.is_none() && bundle.student.id.is_none() && self.problems.len() > 1;
        if is_open
            && (bundle.is_loose || !code.iter().any(names_problem))
            && let Some((problem, student)) = names::problem_in(&bundle.student.name, self.problems)
            && !student.is_empty()
        {
            (bundle.student, bundle.problem) = (Student::named(student), Some(problem));
        }
    }

    /// A header or module that names no problem goes to each program that may use it.
    fn by_problem(&mut self, code: Vec<Code>, known: Option<usize>) -> Vec<Vec<Code>> {
        let known = known.or((self.problems.len() == 1).then_some(0));
        let mut by_problem = vec![Vec::new(); self.problems.len()];
        let mut unnamed = Vec::new();
        for code in code {
            match known.or_else(|| names::problem_on_path(&code.path, self.problems)) {
                Some(problem) => by_problem[problem].push(code),
                None => unnamed.push(code),
            }
        }
        for code in unnamed {
            let users = by_problem.iter_mut();
            let users = users.filter(|files| files.iter().any(|file| code.serves(file)));
            let users: Vec<_> = users.collect();
            if users.is_empty() {
                let reason = format!("is named after none of {}", self.problems.join(", "));
                self.tree.stray(&code.node, reason);
            }
            users.into_iter().for_each(|files| files.push(code.clone()));
        }
        if known.is_none() {
            let all = by_problem.concat();
            by_problem.iter_mut().for_each(|files| borrow_what_is_used(files, &all));
        }
        by_problem
    }
}

/// A solution may import the one to another problem.
fn borrow_what_is_used(files: &mut Vec<Code>, all: &[Code]) {
    let mut next = 0;
    while next < files.len() {
        for other in all {
            if files[next].uses(other) && files.iter().all(|own| own.stem() != other.stem()) {
                files.push(other.borrowed());
            }
        }
        next += 1;
    }
}

/// A folder of students, such as a section, looks like one student with many programs.
fn warn_of_merged_students(engine: &Engine, found: &[Submission]) {
    for own in found.chunk_by(|one, other| (&one.who, one.problem) == (&other.who, other.problem)) {
        if own.len() > 2 || own.len() == 2 && found.len() == 2 {
            engine.warn(&format!(
                "{} is taken for one student with {} programs; if it is a folder of students, grade that folder by itself",
                own[0].who,
                own.len()
            ));
        }
    }
}

fn nothing_to_grade(strays: &[Stray]) -> String {
    match strays {
        [] => "nothing to grade: no file was handed in".to_owned(),
        [only] => format!("nothing to grade: {only}"),
        [first, rest @ ..] => format!("nothing to grade: {first} (and {} more)", rest.len()),
    }
}
