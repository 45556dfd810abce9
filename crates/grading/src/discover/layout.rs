//! Tells the folders that wrap a class, a section or a problem from those of students.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use judge_model::{Result, text};

use super::bundle::Bundle;
use super::downloads::{self, Student};
use super::tree::{Kind, Node};
use super::{Finder, file, names};

const MAX_WRAPPINGS: usize = 8;
/// What the parts of one program are called, and no student is.
const PART_NAMES: [&str; 3] = ["main", "solution", "src"];
/// With more entries than this, a folder that is named like a problem is no student's.
const FEW: usize = 3;
/// `gh classroom clone` puts `TITLE-submissions/` around folders called `TITLE-USER`.
const CLASSROOM_ENDING: &str = "-submissions";

impl Finder<'_> {
    /// What a class's folder or zip holds, below any folders that only wrap it.
    pub(super) fn unwrapped(&mut self, class: &Node) -> Result<Vec<Node>> {
        let mut nodes = self.tree.class(class)?;
        let mut tops_zip = class.kind == Kind::Zip;
        for _ in 0..MAX_WRAPPINGS {
            let (work, papers): (Vec<_>, Vec<_>) =
                nodes.iter().partition(|node| self.may_be_work(node));
            let [only] = work[..] else { break };
            let is_known = downloads::is_download(&only.name) || self.problem_of(only).is_some();
            if !only.has_children() || is_known {
                break;
            }
            let known_strays = self.tree.strays.len();
            let inner = self.tree.class(only).unwrap_or_default();
            let has_downloads = inner.iter().any(|node| downloads::is_download(&node.name));
            let work = Vec::from_iter(inner.iter().filter(|node| self.may_be_work(node)));
            let all_folders = !work.is_empty() && work.iter().all(|node| node.has_children());
            let is_class = match work.len() {
                0 | 1 => all_folders && tops_zip,
                _ => all_folders || tops_zip,
            };
            if !has_downloads && (!is_class || self.are_one_students(&work)) {
                self.tree.strays.truncate(known_strays);
                break;
            }
            tops_zip &= work.len() == 1;
            papers.into_iter().for_each(|paper| self.tree.stray(paper, file::NOT_CODE));
            nodes = inner;
        }
        Ok(nodes)
    }

    /// Whether these are one program's folders, or one student's folder for each problem.
    fn are_one_students(&mut self, nodes: &[&Node]) -> bool {
        nodes.iter().any(|node| node.name == "src")
            || nodes.iter().all(|node| {
                self.problem_of(node).is_some() && {
                    let work = self.work_in(node);
                    !work.is_empty() && self.are_named_by_student(&work)
                }
            })
    }

    /// A roster or a README beside a folder does not make that folder a student.
    fn may_be_work(&self, node: &Node) -> bool {
        node.kind != Kind::File
            || downloads::is_download(&node.name)
            || names::is_named_like_source(self.tree.languages, &node.name)
            || file::unread_by_name(self.tree.languages, &node.name).is_some()
            || !node.name.contains('.')
    }

    fn work_in(&mut self, node: &Node) -> Vec<Node> {
        let mut nodes = self.tree.peek(node);
        nodes.retain(|node| self.may_be_work(node));
        nodes
    }

    /// Whether these are names that a student gives to files, and not names of students.
    fn are_named_by_student(&self, nodes: &[Node]) -> bool {
        let is_part = |node: &Node| PART_NAMES.iter().any(|name| text::alike(node.stem(), name));
        let is_problem = |node: &Node| names::problem_called(node.stem(), self.problems).is_some();
        nodes.iter().any(is_part) || !nodes.is_empty() && nodes.iter().all(is_problem)
    }

    /// Google Drive keeps the names of uploads, and tells them apart as `main(1).py`.
    fn is_nameless(&self, name: &str) -> bool {
        let copy = name.strip_suffix(')').and_then(|name| name.rsplit_once('('));
        copy.is_some_and(|(_, number)| number.len() <= 2 && downloads::is_digits(number))
            || PART_NAMES.iter().any(|part| text::alike(name, part))
            || names::problem_called(name, self.problems).is_some()
    }

    /// The problem that a folder or zip is named after.
    fn problem_of(&self, node: &Node) -> Option<usize> {
        let called = |name| names::problem_called(name, self.problems);
        let name = Some(node.stem()).filter(|_| node.has_children())?;
        called(name).or_else(|| called(name.strip_suffix(CLASSROOM_ENDING)?))
    }

    /// Whether it is a whole download, such as one section's.
    fn is_section(&mut self, node: &Node) -> bool {
        let work = self.work_in(node);
        let read = downloads::read(&Vec::from_iter(work.iter().map(|node| &*node.name)));
        let students: Option<BTreeSet<_>> =
            read.iter().map(|one| Some(&one.as_ref()?.student)).collect();
        students.is_some_and(|students| students.len() > 1)
    }

    pub(super) fn bundles(&mut self, nodes: Vec<Node>, problem: Option<usize>) -> Vec<Bundle> {
        let read = downloads::read(&Vec::from_iter(nodes.iter().map(|node| &*node.name)));
        let mut read = Vec::from_iter(nodes.iter().zip(read));
        read.sort_by_key(|(_, one)| Reverse(one.as_ref().map(|one| (one.attempt, one.upload))));
        let has_students =
            nodes.iter().any(|node| node.has_children() && self.problem_of(node).is_none());
        let (mut plain, mut nested) = (Vec::new(), Vec::new());
        let mut downloads: BTreeMap<Student, Bundle> = BTreeMap::new();
        for (node, download) in read {
            if let Some(download) = download {
                let student = download.student.clone();
                let bundle = downloads.entry(student.clone());
                let bundle = bundle.or_insert_with(|| Bundle::new(student, problem));
                bundle.add_download(&mut self.tree, self.problems, download, node.clone());
            } else if let (None, Some(named)) = (problem, self.problem_of(node)) {
                nested.extend(self.named_like_problem(node, named, has_students));
            } else if node.has_children() && self.is_section(node) {
                nested.extend(self.inside(node, problem));
            } else {
                plain.push(Bundle::plain(&self.tree, node.clone(), problem));
            }
        }
        for bundle in plain.iter_mut().filter(|bundle| self.is_nameless(&bundle.student.name)) {
            let name = &bundle.nodes[0].1.shown;
            bundle.doubts.push(format!("{name} is treated as a student's, but names no student"));
        }
        if problem.is_none() && self.problems.len() > 1 {
            let whole = Vec::from_iter(plain.iter().map(|bundle| &*bundle.student.name));
            let splits = names::split(&whole, self.problems);
            plain.iter_mut().zip(splits).for_each(|(bundle, split)| bundle.split = split);
        }
        plain.into_iter().chain(nested).chain(downloads.into_values()).collect()
    }

    fn inside(&mut self, class: &Node, problem: Option<usize>) -> Vec<Bundle> {
        let nodes = self.unwrapped(class).map_err(|error| self.tree.unreadable(class, &error));
        self.bundles(nodes.unwrap_or_default(), problem)
    }

    /// A student may be called Max, and a problem too.
    fn named_like_problem(
        &mut self,
        node: &Node,
        problem: usize,
        has_students: bool,
    ) -> Vec<Bundle> {
        let (work, name) = (self.work_in(node), &node.shown);
        if self.are_named_by_student(&work) && (has_students || work.len() <= FEW) {
            let mut bundle = Bundle::plain(&self.tree, node.clone(), None);
            bundle.doubts.push(format!("{name} is treated as a student, but is a problem's name"));
            return vec![bundle];
        }
        let mut bundles = self.inside(node, Some(problem));
        // Only the user's own name joins one student's work on several problems.
        let title = node.stem().strip_suffix(CLASSROOM_ENDING).filter(|_| self.problems.len() > 1);
        let title = title.map(|title| format!("{title}-"));
        for Bundle { student, doubts, is_loose, .. } in &mut bundles {
            if let Some(user) = title.as_ref().and_then(|title| student.name.strip_prefix(title)) {
                student.name = user.to_owned();
            } else if has_students && *is_loose && work.len() <= FEW {
                doubts.push(format!(
                    "{name} is treated as the problem's folder, but may be a student's"
                ));
            }
        }
        bundles
    }
}
