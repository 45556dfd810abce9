//! Picks out the programs among the files that one student handed in for one problem.

use std::collections::BTreeMap;
use std::path::Path;

use super::code::Code;
use super::names;
use super::tree::{Node, Tree};
use crate::engine::EXECUTABLE;
use crate::error::Result;
use crate::source::{self, Source, SourceFile};

const MAX_PROGRAM_MIB: u64 = 64;
const MAX_PROGRAMS: usize = 50;
const USUAL_NAMES: [&str; 2] = ["main", "solution"];

/// Where a program's files are. They are read only when it is judged.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub language: String,
    /// The main file comes first.
    files: Vec<(String, Node)>,
}

impl Program {
    pub fn main_file(&self) -> &Node {
        &self.files[0].1
    }

    pub fn read(&self) -> Result<Source> {
        let read = |(path, node): &(String, Node)| {
            Ok(SourceFile {
                executable: self.language == EXECUTABLE,
                ..SourceFile::read(&node.path, path)?
            })
        };
        let files = self.files.iter().map(read).collect::<Result<Vec<_>>>()?;
        let mut source = Source::new(&self.files[0].0, files);
        source.language = Some(self.language.clone());
        // Kotlin's entry is a class, which the build finds by itself.
        if source.files.len() > 1 && self.language != "kotlin" {
            source.entry = Some(source.name.clone());
        }
        Ok(source)
    }
}

/// Each file ends up in a program or among the strays.
pub(super) fn programs(tree: &mut Tree<'_>, files: &[Code], problem: &str) -> Vec<Program> {
    let starts = starts(files);
    let chosen = choose(files, &starts, problem);
    let mut used = Vec::from_iter(files.iter().map(|file| file.is_borrowed));
    let mut programs = Vec::new();
    for (rank, &start) in chosen.iter().enumerate() {
        let main = &files[start].node;
        if rank >= MAX_PROGRAMS {
            used[start] = true;
            tree.stray(main, format!("is past a student's first {MAX_PROGRAMS} programs"));
            continue;
        }
        let parts = parts(files, &starts, start, chosen.len() == 1);
        parts.iter().for_each(|&index| used[index] = true);
        let parts: Vec<_> = parts.into_iter().map(|index| &files[index]).collect();
        if parts.iter().map(|part| part.bytes).sum::<u64>() > MAX_PROGRAM_MIB << 20 {
            tree.stray(main, format!("is larger than {MAX_PROGRAM_MIB} MiB"));
        } else {
            programs.push(assemble(&parts));
        }
    }
    for (file, _) in files.iter().zip(used).filter(|(_, used)| !used) {
        let reason = match chosen.first() {
            Some(&main) => format!("is not part of the program {}", files[main].path),
            None => "is a header without a program".to_owned(),
        };
        tree.stray(&file.node, reason);
    }
    programs
}

/// The files at which a program starts, in order: at least one in each family.
fn starts(files: &[Code]) -> Vec<usize> {
    let has_source = files.iter().any(|file| !file.is_byproduct() && !file.is_header());
    let mut families: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        if !(file.is_header() || file.is_borrowed || has_source && file.is_byproduct()) {
            families.entry(file.family()).or_default().push(index);
        }
    }
    let mut starts = Vec::new();
    for members in families.values() {
        let can_start = |&index: &usize| {
            let file = &files[index];
            file.can_start(files.iter().any(|user| user.uses(file) && !user.is_unit_test()))
        };
        let mut found = members.iter().copied().filter(can_start);
        starts.push(found.next().unwrap_or(members[0]));
        starts.extend(found);
    }
    starts.sort_unstable();
    starts
}

/// Among several starts, those named after the problem or else in the usual way.
/// Where no name decides, all are graded: a guess could grade the wrong one.
fn choose(files: &[Code], starts: &[usize], problem: &str) -> Vec<usize> {
    let narrowed = |among: &[usize], is_wanted: &dyn Fn(&Code) -> bool| {
        let found = Vec::from_iter(among.iter().copied().filter(|&index| is_wanted(&files[index])));
        (!found.is_empty()).then_some(found)
    };
    let named = |among: &[usize], name: &[&str]| {
        let is_it = |file: &Code| name.iter().any(|name| names::alike(file.stem(), name));
        narrowed(among, &|file| file.can_start(false) && is_it(file))
    };
    let best = |among: &[usize]| {
        named(among, &[problem])
            .or_else(|| named(among, &USUAL_NAMES))
            .or_else(|| narrowed(among, &|file| !file.is_unit_test()))
            .unwrap_or_else(|| among.to_vec())
    };
    let folder = |&index: &usize| files[index].folder();
    let chosen = best(starts);
    if chosen.iter().all(|index| folder(index) == folder(&chosen[0])) {
        return chosen;
    }
    // Each folder may be another student's, so a name in one must not rule out another.
    let mut by_folder = starts.to_vec();
    by_folder.sort_by_key(folder);
    by_folder.chunk_by(|a, b| folder(a) == folder(b)).flat_map(best).collect()
}

/// The start, its helpers, and the other starts that it uses.
fn parts(files: &[Code], starts: &[usize], start: usize, is_only: bool) -> Vec<usize> {
    let main = &files[start];
    let is_near = |file: &Code| is_only || file.folder().starts_with(main.folder());
    let related =
        (0..files.len()).filter(|&index| index != start && files[index].family() == main.family());
    let (helpers, mut others): (Vec<_>, Vec<_>) = related.partition(|index| {
        let file = &files[*index];
        starts.binary_search(index).is_err() && !file.is_unit_test() && is_near(file)
    });
    let mut parts = [vec![start], helpers].concat();
    let mut next = 0;
    while let Some(user) = parts.get(next).map(|&index| &files[index]) {
        let is_needed = |&mut index: &mut usize| {
            let file = &files[index];
            user.uses(file) && (is_near(file) || file.is_borrowed)
        };
        parts.extend(others.extract_if(.., is_needed));
        next += 1;
    }
    parts
}

/// Drops the folders that all the parts share.
fn assemble(parts: &[&Code]) -> Program {
    let holds_all = |folder: &&Path| parts.iter().all(|part| part.folder().starts_with(folder));
    let top = parts[0].folder().ancestors().find(holds_all);
    let placed = |part: &&Code| {
        let path = Path::new(&part.path);
        let path = top.and_then(|top| path.strip_prefix(top).ok()).unwrap_or(path);
        (path.display().to_string(), part.node.clone())
    };
    let mut languages = parts.iter().filter_map(|part| part.language.clone());
    let first = languages.next().unwrap_or_default();
    let mut files: Vec<_> = parts.iter().map(placed).collect();
    // A student's Makefile would have put `include/` on the search path.
    for (path, node) in files.clone() {
        if let Some(inside) = path.strip_prefix("include/")
            && source::is_header(Path::new(inside))
            && files.iter().all(|(taken, _)| taken != inside)
        {
            files.push((inside.to_owned(), node));
        }
    }
    Program { language: languages.find(|other| other == "cpp").unwrap_or(first), files }
}
