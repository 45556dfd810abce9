//! One file of code: whether a program can start there, and which files it uses.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use judge_model::code::{self, Syntax};
use judge_model::{Source, SourceFile, is_header, text};

use crate::table::{EXECUTABLE, Language, Languages, shebang};

const MAX_MENTIONS: usize = 500;
const TEST_FRAMEWORKS: [&str; 8] =
    ["gtest", "catch", "catch2", "doctest", "unity", "criterion", "CUnit", "cppunit"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Source,
    /// Beside source code, these are scripts that help, and what was built.
    Byproduct,
    Yielding,
    Chore,
}

/// A file of source code, a header or an executable.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub path: String,
    /// `None` for a header.
    pub language: Option<String>,
    /// It belongs to another program, and is here only to be imported.
    pub is_borrowed: bool,
    is_blank: bool,
    /// Its language is one that yields to the others.
    pub(super) yields: bool,
    has_shebang: bool,
    /// It has a `main`, or in a script, something that only a program does.
    pub(super) has_main: bool,
    /// It has its language's `main_marker`.
    pub(super) is_marked: bool,
    /// The words of its import lines, or on the JVM the names of classes.
    mentions: Arc<HashSet<String>>,
}

impl Outline {
    /// How much of a file is searched for a `main` and for imports.
    pub const SEARCHED_BYTES: usize = 256 << 10;

    /// `None` for any other kind of file. Uploads lose their modes, so any may be executable.
    pub fn of(languages: &Languages, path: &str, contents: &[u8]) -> Option<Self> {
        let head = &contents[..contents.len().min(Self::SEARCHED_BYTES)];
        let file = SourceFile { executable: true, ..SourceFile::new(text::leaf(path), head) };
        let mut outline = Self { path: path.to_owned(), ..Self::default() };
        if is_header(Path::new(path)) {
            return Some(outline);
        } else if matches!(file.extension(), "o" | "so") {
            return None;
        }
        let Some(language) = languages.of(&Source::new(path, vec![file])).ok()? else {
            outline.language = Some(EXECUTABLE.to_owned());
            return Some(outline);
        };
        Some(Self::in_language(language, path, head))
    }

    pub(super) fn in_language(language: &Language, path: &str, contents: &[u8]) -> Self {
        let head = &contents[..contents.len().min(Self::SEARCHED_BYTES)];
        let code = match &*language.id {
            "java" | "kotlin" | "csharp" | "c" | "cpp" | "go" | "rust" => code::bare(head),
            "javascript" | "php" | "pascal" => code::uncommented(head, Syntax::C),
            _ => code::uncommented(head, Syntax::Script),
        };
        let main = if language.id == "csharp" { "Main" } else { "main" };
        let defines_main = || {
            code::lines(&code).any(|(line, is_conditional)| !is_conditional && has_main(line, main))
        };
        let (has_main, mentions) = match &*language.id {
            "java" | "kotlin" | "csharp" => {
                let words = words(&code).flat_map(|word| word.split('-'));
                (
                    defines_main(),
                    distinct(words.filter(|word| word.starts_with(char::is_uppercase))),
                )
            }
            "c" | "cpp" => {
                let includes = code::includes(head);
                (defines_main(), distinct(includes.iter().flat_map(|one| words(&one.name))))
            }
            "go" => (defines_main(), HashSet::new()),
            "rust" => {
                let modules = code.lines().filter(|line| line.contains("mod "));
                (defines_main(), distinct(modules.flat_map(words)))
            }
            "pascal" => {
                let is_unit = |line: &str| line.trim_start().to_lowercase().starts_with("unit ");
                (!code.lines().any(is_unit), HashSet::new())
            }
            "ruby" | "php" | "perl" => {
                (false, distinct(code.lines().filter(is_require).flat_map(words)))
            }
            _ => (acts_when_run(&code), distinct(code.lines().filter(is_import).flat_map(words))),
        };
        let is_marked = language.main_marker.as_ref().is_some_and(|marker| code.contains(marker));
        Self {
            path: path.to_owned(),
            language: Some(language.id.clone()),
            is_borrowed: false,
            is_blank: code.trim().is_empty(),
            yields: language.yields,
            has_shebang: shebang(head).is_some(),
            has_main: has_main || is_marked,
            is_marked,
            mentions: mentions.into(),
        }
    }

    /// Files of one family can be parts of one program.
    pub(super) fn family(&self) -> &str {
        match self.language.as_deref() {
            None | Some("c") => "cpp",
            Some("pypy" | "python2") => "python",
            Some(language) => language,
        }
    }

    pub fn is_header(&self) -> bool {
        self.language.is_none()
    }

    /// Programs start only in the families that rank first in their folder.
    pub(super) fn rank(&self) -> Rank {
        let is_byproduct = matches!(self.family(), "shell" | EXECUTABLE);
        match self.yields {
            true if self.has_shebang => Rank::Byproduct,
            true => Rank::Yielding,
            false if !is_byproduct => Rank::Source,
            false if ["build", "compile"].contains(&self.stem()) => Rank::Chore,
            false => Rank::Byproduct,
        }
    }

    /// Whether it is named like a unit test. Plain `test` is what many call their solution.
    pub fn is_unit_test(&self) -> bool {
        let stem = self.stem();
        let is_test = |word: &str| matches!(word, "test" | "tests" | "Test" | "Tests");
        let by_word = stem.split(['_', '-', '.']).any(is_test);
        // Nothing in C says which file uses `prime_test.c`.
        let may_be_helper = self.family() == "cpp"
            && !self.has_main
            && !self.folder().iter().any(|name| name.to_str().is_some_and(is_test))
            && !TEST_FRAMEWORKS.iter().any(|name| self.mentions(name));
        !stem.eq_ignore_ascii_case("test")
            && !may_be_helper
            && (by_word || stem.ends_with("Test") || stem.ends_with("Tests"))
    }

    pub fn stem(&self) -> &str {
        text::stem(text::leaf(&self.path))
    }

    pub(super) fn folder(&self) -> &Path {
        Path::new(&self.path).parent().unwrap_or(Path::new(""))
    }

    pub(super) fn mentions(&self, name: &str) -> bool {
        self.mentions.contains(name)
    }

    /// Whether this file imports the other, or names its class. C's includes are for the compiler to follow.
    pub fn uses(&self, other: &Self) -> bool {
        self.family() == other.family()
            && self.stem() != other.stem()
            && self.family() != "cpp"
            && self.mentions(other.stem())
    }

    /// Whether this file, which is named after no problem, is there for `other` to use.
    pub fn serves(&self, other: &Self) -> bool {
        other.uses(self) || self.family() == other.family() && !self.can_start(false)
    }

    /// Whether a program can start here. A script that another file uses must show that it is more than a module.
    pub(super) fn can_start(&self, is_used: bool) -> bool {
        let needs_main = is_used
            || matches!(
                self.family(),
                "cpp" | "go" | "java" | "kotlin" | "rust" | "csharp" | "pascal"
            );
        let is_inert =
            self.is_header() || self.is_blank || self.is_borrowed || self.stem() == "__init__";
        !is_inert && (self.has_main || !needs_main)
    }
}

fn has_main(line: &str, main: &str) -> bool {
    line.match_indices(main).any(|(at, word)| {
        let starts_word = !line[..at]
            .ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.')
            && !line.starts_with("package ");
        // The bracket may stand on the next line.
        starts_word
            && matches!(line[at + word.len()..].trim_start().chars().next(), None | Some('('))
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

fn is_require(line: &&str) -> bool {
    let first = words(line.trim_start().trim_start_matches("<?php")).find(|word| !word.is_empty());
    first.is_some_and(|word| {
        ["require", "include", "load"].iter().any(|verb| word.starts_with(verb))
    })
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
