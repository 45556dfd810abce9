//! Picks out the programs among the files that one student handed in for one problem.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::names;
use super::tree::{Node, Tree};
use crate::data::Data;
use crate::engine::{EXECUTABLE, Engine};
use crate::error::Result;
use crate::source::{self, Source, SourceFile};

/// How much of a file is searched for a `main` and for imports.
const SEARCHED_BYTES: u64 = 256 << 10;
const MAX_PROGRAM_MIB: u64 = 64;
const MAX_PROGRAMS: usize = 50;
const USUAL_NAMES: [&str; 2] = ["main", "solution"];

/// A file of source code, a header or an executable.
#[derive(Clone)]
pub(super) struct Code {
    /// From the top of what the student handed in.
    pub path: String,
    pub node: Node,
    /// `None` for a header.
    language: Option<String>,
    bytes: u64,
    has_main: bool,
    /// The words of its import lines.
    imports: Vec<String>,
}

/// Where a program's files are. They are read only when it is judged.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub language: String,
    /// The main file comes first.
    files: Vec<(String, Node)>,
}

impl Code {
    /// `None`, and a stray, for any other kind of file.
    pub fn read(engine: &Engine, tree: &mut Tree<'_>, path: String, node: Node) -> Option<Self> {
        let data = Data::File(node.path.clone());
        let read = data.size().and_then(|size| Ok((size, data.head(SEARCHED_BYTES)?)));
        let (bytes, head) = read.map_err(|error| tree.unreadable(&node, &error)).ok()?;
        let mut language = None;
        if !source::is_header(Path::new(&path)) {
            let Some(known) = language_of(engine, &path, &head) else {
                tree.stray(&node, "is not a program in a known language");
                return None;
            };
            language = Some(known);
        }
        let text = String::from_utf8_lossy(&head);
        let mut imports = imports(&text);
        imports.retain(|word| word != file_stem(&path));
        Some(Self { path, node, language, bytes, has_main: has_main(&text), imports })
    }

    /// Files of one family can be parts of one program.
    fn family(&self) -> &str {
        match self.language.as_deref() {
            None | Some("c") => "cpp",
            Some(language) => language,
        }
    }

    pub fn is_header(&self) -> bool {
        self.language.is_none()
    }

    /// Beside source code, these are build scripts and what they built.
    fn is_byproduct(&self) -> bool {
        matches!(self.family(), "shell" | EXECUTABLE)
    }

    fn stem(&self) -> &str {
        file_stem(&self.path)
    }

    fn folder(&self) -> &Path {
        Path::new(&self.path).parent().unwrap_or(Path::new(""))
    }

    /// Whether this file, which is named after no problem, is there for `other` to use.
    pub fn serves(&self, other: &Self) -> bool {
        let is_imported = || other.imports.iter().any(|word| word == self.stem());
        self.family() == other.family() && (!self.can_start() || is_imported())
    }

    /// Whether a program can start here, whatever imports it.
    fn can_start(&self) -> bool {
        let needs_main = matches!(self.family(), "cpp" | "go" | "java" | "kotlin" | "rust");
        !self.is_header() && (self.has_main || !needs_main)
    }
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
        // On the JVM the entry is a class, which the build finds by itself.
        if source.files.len() > 1 && !matches!(&*self.language, "java" | "kotlin") {
            source.entry = Some(source.name.clone());
        }
        Ok(source)
    }
}

/// The language of a file by itself. Uploads lose their modes, so any may be executable.
pub(super) fn language_of(engine: &Engine, name: &str, head: &[u8]) -> Option<String> {
    let file = SourceFile { executable: true, ..SourceFile::new(name, head) };
    let is_object = matches!(file.extension(), "o" | "so");
    let language = engine.language_of(&Source::new(name, vec![file]));
    language.ok().filter(|_| !is_object)
}

/// Each file ends up in a program or among the strays.
pub(super) fn programs(tree: &mut Tree<'_>, files: &[Code], problem: &str) -> Vec<Program> {
    let starts = starts(files);
    let chosen = choose(files, &starts, problem);
    let mut used = vec![false; files.len()];
    let mut programs = Vec::new();
    for (rank, &start) in chosen.iter().enumerate() {
        let is_part = |&index: &usize| {
            let (file, main) = (&files[index], &files[start]);
            let is_near = chosen.len() == 1 || file.folder().starts_with(main.folder());
            index != start && !starts.contains(&index) && file.family() == main.family() && is_near
        };
        let parts = (0..files.len()).filter(is_part);
        let parts: Vec<_> = std::iter::once(start).chain(parts).collect();
        parts.iter().for_each(|&index| used[index] = true);
        let parts: Vec<_> = parts.into_iter().map(|index| &files[index]).collect();
        let main = &files[start].node;
        if rank >= MAX_PROGRAMS {
            tree.stray(main, format!("is past a student's first {MAX_PROGRAMS} programs"));
        } else if parts.iter().map(|part| part.bytes).sum::<u64>() > MAX_PROGRAM_MIB << 20 {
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

/// The files at which a program starts: at least one in each family.
fn starts(files: &[Code]) -> Vec<usize> {
    let has_source = files.iter().any(|file| !file.is_byproduct() && !file.is_header());
    let mut families: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        if !(file.is_header() || has_source && file.is_byproduct()) {
            families.entry(file.family()).or_default().push(index);
        }
    }
    let mut starts = Vec::new();
    for members in families.values() {
        let imported = members.iter().flat_map(|&index| &files[index].imports);
        let imported: HashSet<_> = imported.map(String::as_str).chain(["__init__"]).collect();
        let is_imported = |index: usize| imported.contains(files[index].stem());
        let found = members.iter().copied();
        let mut found = found.filter(|&index| files[index].can_start() && !is_imported(index));
        starts.push(found.next().unwrap_or(members[0]));
        starts.extend(found);
    }
    starts.sort_unstable();
    starts
}

/// Among several starts, those named after the problem or else in the usual way.
/// Where no name decides, all are graded: a guess could grade the wrong one.
fn choose(files: &[Code], starts: &[usize], problem: &str) -> Vec<usize> {
    let named = |wanted: &[&str], among: &[usize]| {
        let has_name = |&index: &usize| {
            let stem = files[index].stem();
            files[index].can_start() && wanted.iter().any(|name| names::alike(stem, name))
        };
        let found: Vec<_> = among.iter().copied().filter(has_name).collect();
        (!found.is_empty()).then_some(found)
    };
    // A test of `main.py` imports it, and so looks like the start.
    let is_test = |&index: &usize| files[index].stem().to_lowercase().contains("test");
    let all: Vec<_> = (0..files.len()).collect();
    let among = if starts.iter().all(is_test) { &all } else { starts };
    named(&[problem], among)
        .or_else(|| named(&USUAL_NAMES, among))
        .unwrap_or_else(|| starts.to_vec())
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
    Program {
        language: languages.find(|other| other == "cpp").unwrap_or(first),
        files: parts.iter().map(placed).collect(),
    }
}

fn file_stem(path: &str) -> &str {
    names::stem(path.rsplit('/').next().unwrap_or_default())
}

fn has_main(text: &str) -> bool {
    text.match_indices("main").any(|(at, word)| {
        let starts_word = !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
        starts_word && text[at + word.len()..].trim_start().starts_with('(')
    })
}

fn imports(text: &str) -> Vec<String> {
    let is_import = |line: &&str| {
        let line = line.trim_start_matches(['\u{feff}', ' ', '\t']);
        line.starts_with("import ") || line.starts_with("from ") || line.contains("require(")
    };
    let words = |line| str::split(line, |c: char| !c.is_alphanumeric() && c != '_' && c != '-');
    let words = text.lines().filter(is_import).flat_map(words);
    words.filter(|word| !word.is_empty()).take(500).map(str::to_owned).collect()
}
