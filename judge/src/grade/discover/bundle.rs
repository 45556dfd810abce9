//! What one student handed in, under the names that the student gave it.

use super::names::{self, Download, Student};
use super::tree::{Kind, Node, Tree};
use super::{Program, Submission};
use crate::verdict::Verdict;

/// All that one student handed in, or one file that stands by itself.
pub(super) struct Bundle {
    pub student: Student,
    /// Known if the bundle lies in a problem's folder or is named after it.
    pub problem: Option<usize>,
    late: bool,
    /// Each with the name that the student gave it.
    pub nodes: Vec<(String, Node)>,
    /// A file that may be nobody's work, such as `notes.txt`.
    pub is_loose: bool,
}

impl Bundle {
    pub fn new(student: Student, problem: Option<usize>) -> Self {
        Self { student, problem, late: false, nodes: Vec::new(), is_loose: false }
    }

    /// A folder, zip or file that is named after its student.
    pub fn plain(node: Node, problem: Option<usize>) -> Self {
        let mut bundle = Self::new(Student::named(node.stem()), problem);
        bundle.is_loose = !node.has_children();
        let name = if bundle.is_loose { &node.name } else { "" };
        bundle.nodes.push((name.to_owned(), node));
        bundle
    }

    /// Gives the file its own name back, unless another of the student's has that. Add the newest first.
    pub fn add_download(&mut self, tree: &mut Tree<'_>, download: &Download<'_>, node: Node) {
        let unnumbered = download.upload.map(|_| names::without_number(download.file));
        if download.upload.is_some()
            && let Some((_, newer)) = self.nodes.iter().find(|(taken, _)| taken == download.file)
        {
            return tree.stray(&node, format!("was handed in again as {}", newer.name));
        }
        let is_free = |name: &String| {
            let is_sound = node.kind == Kind::Folder || !matches!(&**name, "" | "." | "..");
            is_sound && self.nodes.iter().all(|(taken, _)| taken != name)
        };
        let mut names = unnumbered.into_iter().chain([download.file.to_owned()]);
        let name = names.find(is_free).unwrap_or_else(|| node.name.clone());
        self.late |= download.late;
        self.nodes.push((name, node));
    }

    pub fn submission(
        &self,
        problem: usize,
        path: String,
        program: Result<Program, (Verdict, String)>,
    ) -> Submission {
        Submission {
            student: self.student.clone(),
            who: self.student.name.clone(),
            label: String::new(),
            path,
            problem,
            notes: self.late.then(|| "late".to_owned()).into_iter().collect(),
            program,
        }
    }
}
