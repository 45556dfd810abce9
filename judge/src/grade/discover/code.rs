//! One file of a student's code: whether a program can start there, and which files it uses.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::tree::{Node, Tree};
use crate::data::Data;
use crate::engine::{EXECUTABLE, Engine};
use crate::source::{self, Source, SourceFile};
use crate::text;

/// How much of a file is searched for a `main` and for imports.
const SEARCHED_BYTES: u64 = 256 << 10;
const MAX_MENTIONS: usize = 500;
pub(super) const NOT_CODE: &str = "is not a program in a known language";

/// A file of source code, a header or an executable.
#[derive(Clone)]
pub(super) struct Code {
    /// From the top of what the student handed in.
    pub path: String,
    pub node: Node,
    /// `None` for a header.
    pub language: Option<String>,
    pub bytes: u64,
    /// It belongs to another problem, and is here only to be imported.
    pub is_borrowed: bool,
    is_blank: bool,
    /// It has a `main`, or in a script, something that only a program does.
    has_main: bool,
    /// The words of its import lines, or on the JVM the names of classes.
    mentions: Arc<HashSet<String>>,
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
                tree.stray(&node, NOT_CODE);
                return None;
            };
            language = Some(known);
        }
        let text = String::from_utf8_lossy(&head);
        let text = text.trim_start_matches('\u{feff}');
        let (has_main, mentions) = match language.as_deref() {
            Some("java" | "kotlin") => {
                let bare = text::bare_code(text);
                let classes = words(&bare)
                    .flat_map(|word| word.split('-'))
                    .filter(|word| word.starts_with(char::is_uppercase));
                (has_main(&bare), distinct(classes))
            }
            None | Some("c" | "cpp" | "go" | "rust") => {
                (has_main(&text::bare_code(text)), HashSet::new())
            }
            _ => (acts_when_run(text), distinct(text.lines().filter(is_import).flat_map(words))),
        };
        let (is_blank, mentions) = (text.trim().is_empty(), mentions.into());
        Some(Self { path, node, language, bytes, is_borrowed: false, is_blank, has_main, mentions })
    }

    pub fn borrowed(&self) -> Self {
        Self { is_borrowed: true, ..self.clone() }
    }

    /// Files of one family can be parts of one program.
    pub fn family(&self) -> &str {
        match self.language.as_deref() {
            None | Some("c") => "cpp",
            Some(language) => language,
        }
    }

    pub fn is_header(&self) -> bool {
        self.language.is_none()
    }

    /// Beside source code, these are build scripts and what they built.
    pub fn is_byproduct(&self) -> bool {
        matches!(self.family(), "shell" | EXECUTABLE)
    }

    /// Whether it is named like a unit test. Plain `test` is what many call their solution.
    pub fn is_unit_test(&self) -> bool {
        let stem = self.stem();
        let is_test = |word: &str| matches!(word, "test" | "tests" | "Test" | "Tests");
        let by_word = stem.split(['_', '-', '.']).any(is_test);
        !stem.eq_ignore_ascii_case("test")
            && (by_word || stem.ends_with("Test") || stem.ends_with("Tests"))
    }

    pub fn stem(&self) -> &str {
        text::stem(text::leaf(&self.path))
    }

    pub fn folder(&self) -> &Path {
        Path::new(&self.path).parent().unwrap_or(Path::new(""))
    }

    /// Whether this file imports the other, or names its class.
    pub fn uses(&self, other: &Self) -> bool {
        self.family() == other.family()
            && self.stem() != other.stem()
            && self.mentions.contains(other.stem())
    }

    /// Whether this file, which is named after no problem, is there for `other` to use.
    pub fn serves(&self, other: &Self) -> bool {
        other.uses(self) || self.family() == other.family() && !self.can_start(false)
    }

    /// Whether a program can start here. A script that another file uses must show that it is more than a module.
    pub fn can_start(&self, is_used: bool) -> bool {
        let needs_main =
            is_used || matches!(self.family(), "cpp" | "go" | "java" | "kotlin" | "rust");
        let is_inert =
            self.is_header() || self.is_blank || self.is_borrowed || self.stem() == "__init__";
        !is_inert && (self.has_main || !needs_main)
    }
}

/// The language of a file by itself. Uploads lose their modes, so any may be executable.
pub(super) fn language_of(engine: &Engine, name: &str, head: &[u8]) -> Option<String> {
    let file = SourceFile { executable: true, ..SourceFile::new(name, head) };
    let is_object = matches!(file.extension(), "o" | "so");
    let language = engine.language_of(&Source::new(name, vec![file]));
    language.ok().filter(|_| !is_object)
}

fn has_main(code: &str) -> bool {
    code.match_indices("main").any(|(at, word)| {
        let starts_word =
            !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.');
        starts_word && code[at + word.len()..].trim_start().starts_with('(')
    })
}

fn acts_when_run(script: &str) -> bool {
    const SIGNS: [&str; 6] =
        ["if __name__", "if (require.main", "main(", "solve(", "print(", "console.log("];
    script.lines().any(|line| SIGNS.iter().any(|sign| line.starts_with(sign)))
}

fn is_import(line: &&str) -> bool {
    let line = line.trim_start();
    line.starts_with("import ") || line.starts_with("from ") || line.contains("require(")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
}

fn distinct<'a>(words: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let mut distinct = HashSet::new();
    for word in words {
        if distinct.len() < MAX_MENTIONS && !distinct.contains(word) {
            distinct.insert(word.to_owned());
        }
    }
    distinct
}
