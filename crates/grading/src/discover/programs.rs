//! Gives each program that a student handed in for one problem its files. How they are built is the engine's business.

use judge_engine::{Outline, Programs};
use judge_model::{Result, SourceFile, Submission};

use super::file::File;
use super::tree::{Node, Review, Tree};

const MAX_PROGRAM_MIB: u64 = 64;
const MAX_PROGRAMS: usize = 50;

/// Where a program's files are, each with whether it is code. They are read only when it is judged.
#[derive(Clone, Debug)]
pub struct Program {
    /// The main file comes first.
    files: Vec<(String, Node, bool)>,
    /// The paths of the other sources that are built with it.
    pub helpers: Vec<String>,
    /// Whether the main file is named like one.
    pub is_unit_test: bool,
}

impl Program {
    pub(super) fn of_outputs(outputs: &[&File]) -> Self {
        let files = outputs.iter().map(|file| (file.path.clone(), file.node.clone(), false));
        Self { files: files.collect(), helpers: Vec::new(), is_unit_test: false }
    }

    pub(super) fn holds(&self, file: &Node) -> bool {
        self.files.iter().any(|(_, own, _)| own.path == file.path)
    }

    pub fn main_file(&self) -> &Node {
        &self.files[0].1
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(path, ..)| &**path)
    }

    pub(super) fn code(&self) -> Vec<SourceFile> {
        let code = self.files.iter().filter(|(.., is_code)| *is_code);
        let read = code.filter_map(|(path, node, _)| SourceFile::read(&node.path, path).ok());
        read.filter(|file| !file.contents.starts_with(b"\x7fELF")).collect()
    }

    pub fn read(&self) -> Result<Submission> {
        // Uploads lose their modes.
        let read = |(path, node, is_code): &(String, Node, bool)| {
            Ok(SourceFile { executable: *is_code, ..SourceFile::read(&node.path, path)? })
        };
        let (main, files) = (&self.files[0].0, self.files.iter().map(read).collect::<Result<_>>()?);
        Ok(Submission {
            entry: (self.files.len() > 1).then(|| main.clone()),
            ..Submission::new(main, files)
        })
    }
}

/// Each file of code ends up as part of a program, or among the strays.
pub(super) fn programs(
    tree: &mut Tree<'_>,
    files: &[File],
    problem: &str,
    is_tested: bool,
) -> Vec<Program> {
    let (code, outlines): (Vec<&File>, Vec<Outline>) =
        files.iter().filter_map(|file| Some((file, file.code.clone()?))).unzip();
    let among = Programs::among(&outlines, problem);
    let mut used = Vec::from_iter(outlines.iter().map(|file| file.is_borrowed));
    let mut programs = Vec::new();
    let most = if is_tested { 1 } else { usize::MAX };
    for (rank, &start) in among.chosen.iter().enumerate().take(most) {
        let main = &code[start].node;
        if rank >= MAX_PROGRAMS {
            used[start] = true;
            tree.leave_out(
                main,
                Review::Always,
                format!("is past a student's first {MAX_PROGRAMS} programs"),
            );
            continue;
        }
        let others = (0..code.len()).filter(|&index| index != start);
        let parts = match is_tested {
            true => [start].into_iter().chain(others).collect(),
            false => among.parts(start, None),
        };
        parts.iter().for_each(|&index| used[index] = true);
        match assemble(tree, parts.iter().map(|&index| code[index]).collect(), files) {
            Some(program) => programs.push(program),
            None => tree.leave_out(
                main,
                Review::Always,
                format!("is larger than {MAX_PROGRAM_MIB} MiB"),
            ),
        }
    }
    for (index, file) in code.iter().enumerate().filter(|&(index, _)| !used[index]) {
        let reason = match among.chosen.first() {
            Some(&main) => format!("is not part of the program {}", code[main].path),
            None => "is a header without a program".to_owned(),
        };
        let review =
            if among.may_be_meant(index) { Review::Always } else { Review::IfPointsAreLost };
        tree.leave_out(&file.node, review, reason);
    }
    programs
}

/// The parts, and as many of the student's other files as there is room for, the smallest first.
fn assemble<'a>(tree: &mut Tree<'_>, mut taken: Vec<&'a File>, all: &'a [File]) -> Option<Program> {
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
    let placed = |file: &File| (file.path.clone(), file.node.clone(), file.code.is_some());
    Some(Program { files: taken.into_iter().map(placed).collect(), helpers, is_unit_test })
}
