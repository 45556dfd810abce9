//! What one student handed in, under the names that the student gave it.

use judge_model::text::stem;

use super::downloads::{self, Download, Student, canvas};
use super::names::{self, Split};
use super::tree::{Kind, Node, Tree};

/// All that one student handed in, or one file that stands by itself.
pub(super) struct Bundle {
    pub student: Student,
    /// Known if the bundle lies in a problem's folder or is named after it.
    pub problem: Option<usize>,
    /// The student and the problem, if the name turns out to be both.
    pub split: Option<Split>,
    pub late: bool,
    /// The time of the newest attempt on Blackboard.
    attempt: Option<String>,
    /// Each with the name that the student gave it.
    pub nodes: Vec<(String, Node)>,
    /// A file that may be nobody's work, such as `notes.txt`.
    pub is_loose: bool,
    /// What was guessed about it.
    pub doubts: Vec<String>,
}

impl Bundle {
    pub(super) fn new(student: Student, problem: Option<usize>) -> Self {
        Self {
            student,
            problem,
            split: None,
            late: false,
            attempt: None,
            nodes: Vec::new(),
            is_loose: false,
            doubts: Vec::new(),
        }
    }

    /// A folder, zip or file that is named after its student.
    pub(super) fn plain(tree: &Tree<'_>, node: Node, problem: Option<usize>) -> Self {
        let name = node.stem();
        let has_two_extensions = node.kind == Kind::File
            && !names::is_named_like_source(tree.languages, &node.name)
            && (name.ends_with(".tar") || names::is_named_like_source(tree.languages, name));
        let name = if has_two_extensions { stem(name) } else { name };
        let mut bundle = Self::new(Student::named(name), problem);
        bundle.is_loose = !node.has_children();
        let name = if bundle.is_loose { &node.name } else { "" };
        bundle.nodes.push((name.to_owned(), node));
        bundle
    }

    /// Gives the file its own name back, unless another of the student's has that. Add the newest first.
    pub(super) fn add_download(
        &mut self,
        tree: &mut Tree<'_>,
        problems: &[&str],
        download: Download<'_>,
        node: Node,
    ) {
        self.doubts.extend(download.doubt);
        self.attempt = self.attempt.take().or(download.attempt.map(str::to_owned));
        let newer = self.nodes.iter().find(|(taken, _)| taken == download.file);
        let replacement = match (download.attempt.zip(self.attempt.as_deref()), newer) {
            (Some((own, newest)), _) if own != newest => {
                Some(format!("is older than the attempt of {newest}"))
            }
            (_, Some((_, newer))) if download.upload.is_some() => {
                Some(format!("was handed in again as {}", newer.name))
            }
            _ => None,
        };
        if let Some(reason) = replacement {
            if !downloads::is_receipt(&node.name) {
                self.doubts.push(format!("{} {reason}", node.name));
            }
            return tree.stray(&node, reason);
        }
        // The number in `lab-2.py` may be the problem's.
        let named = |name: &str| Some(problems[names::problem_on_path(name, problems)?.problem]);
        let unnumbered = download.upload.map(|_| canvas::without_number(download.file));
        let (with, without) = (named(download.file), unnumbered.as_deref().and_then(named));
        if let Some((with, without)) = with.zip(without).filter(|(one, other)| one != other) {
            self.doubts.push(format!("{} may be for {with} or for {without}", node.name));
        }
        let unnumbered = unnumbered.filter(|_| without.map(str::len) >= with.map(str::len));
        let is_free = |name: &String| {
            let is_sound = node.kind == Kind::Folder || !matches!(&**name, "" | "." | "..");
            is_sound && self.nodes.iter().all(|(taken, _)| taken != name)
        };
        let mut names = unnumbered.into_iter().chain([download.file.to_owned()]);
        let name = names.find(is_free).unwrap_or_else(|| node.name.clone());
        self.late |= download.late;
        self.nodes.push((name, node));
    }
}
