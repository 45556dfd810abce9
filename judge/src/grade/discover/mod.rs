//! Finds who handed in what. Every student gets a submission, and every file
//! is either part of one or a stray with a reason.

mod names;
mod programs;
mod tree;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

pub(crate) use names::Student;
pub(super) use programs::Program;
pub(crate) use tree::Stray;

use crate::engine::Engine;
use crate::error::Result;
use crate::verdict::Verdict;
use programs::Code;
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

/// All that one student handed in, or one file that stands by itself.
struct Bundle {
    student: Student,
    /// Known if the bundle lies in a problem's folder or is named after it.
    problem: Option<usize>,
    late: bool,
    /// Each with the name that the student gave it.
    nodes: Vec<(String, Node)>,
    /// A file that may be nobody's work, such as `notes.txt`.
    is_loose: bool,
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
    let tree = Tree { cache: engine.cache(), excluded, strays: Vec::new() };
    let mut finder = Finder { engine, problems, tree, found: Vec::new() };
    let top = finder.unwrapped(&Node::root(root)?)?;
    for bundle in finder.bundles(top, None) {
        finder.take(bundle);
    }
    let (mut found, mut strays) = (finder.found, finder.tree.strays);
    label(&mut found);
    found.sort_by_cached_key(|one| (one.who.to_lowercase(), one.who.clone(), one.problem));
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
            let [only] = nodes.as_slice() else { break };
            let is_known = names::download(&only.name).is_some() || self.problem_of(only).is_some();
            if !only.has_children() || is_known {
                break;
            }
            let Ok(inner) = self.tree.class(only) else {
                break;
            };
            let has_downloads = inner.iter().any(|node| names::download(&node.name).is_some());
            let all_folders = !inner.is_empty() && inner.iter().all(Node::has_children);
            let is_class = match inner.len() {
                0 | 1 => all_folders && tops_zip,
                _ => all_folders || tops_zip,
            };
            if !has_downloads && !is_class {
                break;
            }
            tops_zip &= inner.len() == 1;
            nodes = inner;
        }
        Ok(nodes)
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
        for node in nodes {
            if let Some(download) = names::download(&node.name) {
                let student = download.student.clone();
                let bundle = downloads.entry(student.clone());
                let bundle = bundle.or_insert_with(|| Bundle::new(student, problem));
                bundle.add_download(&download, node.clone());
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
        let by_name = programs::language_of(self.engine, &bundle.nodes[0].0, b"");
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
        by_problem
    }
}

impl Bundle {
    fn new(student: Student, problem: Option<usize>) -> Self {
        Self { student, problem, late: false, nodes: Vec::new(), is_loose: false }
    }

    /// A folder, zip or file that is named after its student.
    fn plain(node: Node, problem: Option<usize>) -> Self {
        let mut bundle = Self::new(Student::named(node.stem()), problem);
        bundle.is_loose = !node.has_children();
        let name = if bundle.is_loose { &node.name } else { "" };
        bundle.nodes.push((name.to_owned(), node));
        bundle
    }

    /// Gives the file its own name back, unless another of the student's has that.
    fn add_download(&mut self, download: &names::Download<'_>, node: Node) {
        let unnumbered = download.numbers_files.then(|| names::without_number(download.file));
        let is_free = |name: &String| {
            let is_sound = node.kind == Kind::Folder || !matches!(&**name, "" | "." | "..");
            is_sound && self.nodes.iter().all(|(taken, _)| taken != name)
        };
        let mut names = unnumbered.into_iter().chain([download.file.to_owned()]);
        let name = names.find(is_free).unwrap_or_else(|| node.name.clone());
        self.late |= download.late;
        self.nodes.push((name, node));
    }

    fn submission(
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

fn nothing_to_grade(strays: &[Stray]) -> String {
    match strays {
        [] => "nothing to grade: no file was handed in".to_owned(),
        [only] => format!("nothing to grade: {only}"),
        [first, rest @ ..] => format!("nothing to grade: {first} (and {} more)", rest.len()),
    }
}

/// Makes `who` differ between students, and `label` between a problem's submissions.
fn label(found: &mut [Submission]) {
    // Moodle numbers students afresh for each problem, so only namesakes on one problem count.
    let mut ids: HashMap<(usize, &str), &Student> = HashMap::new();
    let mut namesakes = Vec::new();
    for one in found.iter() {
        if *ids.entry((one.problem, &one.student.name)).or_insert(&one.student) != &one.student {
            namesakes.push(one.student.name.clone());
        }
    }
    let mut programs: HashMap<(usize, String), usize> = HashMap::new();
    for one in found.iter_mut() {
        if let Some(id) = one.student.id.as_ref().filter(|_| namesakes.contains(&one.who)) {
            one.who = format!("{} ({id})", one.who);
        }
        *programs.entry((one.problem, one.who.clone())).or_default() += 1;
    }
    for one in found {
        one.label = one.who.clone();
        if let count @ 2.. = programs[&(one.problem, one.who.clone())] {
            one.notes.push(format!("one of {count} programs"));
            one.label = match one.path.starts_with(&one.who) {
                true => one.path.clone(),
                false => format!("{}: {}", one.who, one.path),
            };
        }
    }
}
