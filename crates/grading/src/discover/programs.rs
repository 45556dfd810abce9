//! Gives each program that a student handed in for one problem its files, as `resolve` chooses them.

use std::collections::HashSet;

use judge_languages::{Doubt, Languages, Outline, Project, resolve};
use judge_model::{Kind, Result, SourceFile, Submission, Task, text};

use super::file::{File, is_started_directly};
use super::tree::{Node, Tree};
use super::ungraded::Review;

const MAX_PROGRAM_MIB: u64 = 64;
const MAX_PROGRAMS: usize = 50;

/// Where a program's files are, each with whether it is code. They are read only when it is judged.
#[derive(Clone, Debug, Default)]
pub struct Program {
    files: Vec<(String, Node, bool)>,
    /// The index of the main file.
    main: usize,
    /// The main file's path, where the files alone would not lead to it.
    entry: Option<String>,
    used: Vec<String>,
    /// The paths of the other sources that are built with it.
    pub helpers: Vec<String>,
    /// Whether the main file is named like one.
    pub is_unit_test: bool,
}

impl Program {
    pub(super) fn of_outputs(outputs: &[&File]) -> Self {
        let files = outputs.iter().map(|file| (file.path.clone(), file.node.clone(), false));
        let used = outputs.iter().map(|file| file.path.clone()).collect();
        Self { files: files.collect(), used, ..Self::default() }
    }

    pub(super) fn holds(&self, file: &Node) -> bool {
        self.files.iter().any(|(_, own, _)| own.path == file.path)
    }

    pub fn main_file(&self) -> &Node {
        &self.files[self.main].1
    }

    /// The paths of the files that were judged, without those that only lay beside them.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.used.iter().map(String::as_str)
    }

    pub(super) fn code(&self) -> Vec<SourceFile> {
        let code = self.files.iter().filter(|(.., is_code)| *is_code);
        let read = code.filter_map(|(path, node, _)| SourceFile::read(&node.path, path).ok());
        read.filter(|file| !file.contents.starts_with(b"\x7fELF")).collect()
    }

    pub fn read(&self) -> Result<Submission> {
        let read = |(path, node, is_code): &(String, Node, bool)| {
            let file = SourceFile::read(&node.path, path)?;
            Ok(SourceFile { executable: *is_code && is_started_directly(&file), ..file })
        };
        let files = self.files.iter().map(read).collect::<Result<_>>()?;
        Ok(Submission {
            entry: self.entry.clone(),
            ..Submission::new(&self.files[self.main].0, files)
        })
    }
}

/// Each file of code ends up as part of a program, or among the strays.
pub(super) fn programs(tree: &mut Tree<'_>, files: &[File], task: &Task) -> Vec<Program> {
    let own = Vec::from_iter(files.iter().filter(|file| !file.is_borrowed));
    let mut programs = Vec::new();
    let mut used = HashSet::new();
    let (mut main, mut in_doubt) = (None, Vec::new());
    if own.iter().any(|file| file.is_source()) {
        let first = project(tree.languages, &own, None, task);
        let mut entries = Vec::from_iter(first.candidates.iter().map(Some));
        if entries.is_empty() {
            // What was borrowed from another problem must not start this one's program.
            entries.push(first.sources.first().filter(|_| own.len() < files.len()));
        }
        for (rank, entry) in entries.into_iter().enumerate() {
            let project = project(tree.languages, &Vec::from_iter(files), entry, task);
            used.extend(project.sources.iter().cloned());
            let start = find(files, &project.sources[0]);
            if rank >= MAX_PROGRAMS {
                let reason = format!("is past a student's first {MAX_PROGRAMS} programs");
                tree.leave_out(&start.node, Review::Always, reason);
            } else if let Some(program) = assemble(tree, project, entry, files) {
                programs.push(program);
            } else {
                let reason = format!("is larger than {MAX_PROGRAM_MIB} MiB");
                tree.leave_out(&start.node, Review::Always, reason);
            }
        }
        main = first.candidates.first().or(first.sources.first()).cloned();
        for doubt in first.doubts {
            if let Doubt::LeftOut { files, .. } = doubt {
                in_doubt.extend(files);
            }
        }
    }
    for file in own.iter().filter(|file| file.code.is_some() && !used.contains(&file.path)) {
        if is_beside_the_work(file, task) && !in_doubt.contains(&file.path) {
            continue;
        }
        let reason = match &main {
            Some(main) => format!("is not part of the program {main}"),
            None => "is a header without a program".to_owned(),
        };
        let review =
            if in_doubt.contains(&file.path) { Review::Always } else { Review::IfPointsAreLost };
        tree.leave_out(&file.node, review, reason);
    }
    programs
}

/// Students hand in whole projects, with their own tests and copies of the teacher's files. A copy
/// that was changed gets a doubt from `resolve`.
fn is_beside_the_work(file: &File, task: &Task) -> bool {
    let Kind::Unit(assignment) = &task.kind else { return false };
    file.code.as_ref().is_some_and(Outline::is_unit_test)
        || assignment.files.iter().any(|own| text::leaf(&own.path) == text::leaf(&file.path))
}

/// What the engine will make of these files, of which one must be a source. Where it will refuse
/// them, they are all the program, so that the student is told why.
fn project<'a>(
    languages: &'a Languages,
    files: &[&File],
    entry: Option<&String>,
    task: &Task,
) -> Project<'a> {
    let heads = files.iter().map(|file| file.head.clone()).collect();
    let submission = Submission { entry: entry.cloned(), ..Submission::new("", heads) };
    let mut project = resolve(languages, &submission, Some(task)).unwrap_or_default();
    if project.sources.is_empty() {
        let sources = files.iter().filter(|file| file.is_source());
        project.sources = sources.map(|file| file.path.clone()).collect();
    }
    project
}

fn find<'a>(files: &'a [File], path: &str) -> &'a File {
    files.iter().find(|file| file.path == path).unwrap_or(&files[0])
}

/// The sources, and as many of the student's other files as there is room for, the smallest first.
fn assemble(
    tree: &mut Tree<'_>,
    project: Project<'_>,
    entry: Option<&String>,
    all: &[File],
) -> Option<Program> {
    let mut taken = Vec::from_iter(project.sources.iter().map(|path| find(all, path)));
    let mut room =
        (MAX_PROGRAM_MIB << 20).checked_sub(taken.iter().map(|file| file.bytes).sum())?;
    let helpers = taken[1..].iter().filter(|file| file.is_source());
    let helpers = helpers.map(|file| file.path.clone()).collect();
    let is_unit_test = taken[0].code.as_ref().is_some_and(Outline::is_unit_test);
    let mut others = Vec::from_iter(all);
    others.sort_by_key(|file| file.bytes);
    for file in others {
        match room.checked_sub(file.bytes) {
            _ if taken.iter().any(|other| other.path == file.path) => {}
            Some(left) => {
                room = left;
                taken.push(file);
            }
            None => tree.warnings.push(format!(
                "{} is left out: a program may have at most {MAX_PROGRAM_MIB} MiB",
                file.node.shown
            )),
        }
    }
    // In the order in which they were resolved, since the order settles a tie.
    let start = taken[0];
    taken.sort_by_key(|file| all.iter().position(|other| other.path == file.path));
    let placed = |file: &File| (file.path.clone(), file.node.clone(), file.code.is_some());
    Some(Program {
        main: taken.iter().position(|file| file.path == start.path)?,
        files: taken.into_iter().map(placed).collect(),
        entry: entry.cloned(),
        used: project.sources,
        helpers,
        is_unit_test,
    })
}
