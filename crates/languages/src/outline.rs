//! One file of code: whether a program can start there, and which files it uses.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use judge_model::{Source, SourceFile, code, is_header, text};

use crate::conventions::Imports;
use crate::table::{EXECUTABLE, Language, Languages};

const MAX_MENTIONS: usize = 500;
const TEST_FRAMEWORKS: [&str; 8] =
    ["gtest", "catch", "catch2", "doctest", "unity", "criterion", "CUnit", "cppunit"];

/// A program starts only in a file of the first rank that its folder has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    #[default]
    Source,
    /// Beside source code, a shell script builds it or tries it.
    Script,
    /// In a language of the user's that `yields`.
    Yielding,
    /// Beside anything else, it is an old build.
    Binary,
    BuildScript,
}

/// A file of source code, a header or an executable.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub path: String,
    /// `None` for a header.
    pub(crate) language: Option<String>,
    /// Files of one family can be parts of one program.
    pub(crate) family: String,
    pub(crate) rank: Rank,
    is_blank: bool,
    /// It has a `main`, or in a script, something that only a program does.
    pub(crate) has_main: bool,
    /// In its language, no program starts without a `main`.
    pub(crate) needs_main: bool,
    /// It has its language's `main_marker`.
    pub(crate) is_marked: bool,
    /// What it mentions are headers, which the compiler follows by itself.
    includes_headers: bool,
    /// The words of its import lines, or the names of classes.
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
            languages.family_of_headers().clone_into(&mut outline.family);
            outline.includes_headers = true;
            return Some(outline);
        } else if matches!(file.extension(), "o" | "so") {
            return None;
        }
        if let Some(language) = languages.of(&Source::new(path, vec![file])).ok()? {
            return Some(Self::in_language(language, path, head));
        }
        outline.language = Some(EXECUTABLE.to_owned());
        EXECUTABLE.clone_into(&mut outline.family);
        outline.rank = if is_binary(head) { Rank::Binary } else { script_rank(path) };
        Some(outline)
    }

    pub(crate) fn in_language(language: &Language, path: &str, contents: &[u8]) -> Self {
        let head = &contents[..contents.len().min(Self::SEARCHED_BYTES)];
        let conventions = language.conventions();
        // A script's imports may name files in quotes.
        let code = if conventions.needs_main() {
            conventions.syntax.bare(head)
        } else {
            conventions.syntax.uncommented(head)
        };
        let lines = || code.split(['\n', '\r']);
        let has_main = if let Some(main) = &conventions.main_function {
            code::lines(&code).any(|(line, is_conditional)| !is_conditional && defines(line, main))
        } else if conventions.needs_main() {
            let signs = &conventions.module_lines;
            !lines().any(|line| starts_with_any(&line.trim_start().to_lowercase(), signs))
        } else {
            lines().any(|line| starts_with_any(line, &conventions.program_lines))
        };
        let mentions = match conventions.imports {
            Imports::Lines => {
                distinct(lines().filter(|line| conventions.is_import(line)).flat_map(words))
            }
            Imports::Headers => {
                distinct(code::includes(head).iter().flat_map(|include| words(&include.name)))
            }
            Imports::Classes => {
                let words = words(&code).flat_map(|word| word.split('-'));
                distinct(words.filter(|word| word.starts_with(char::is_uppercase)))
            }
        };
        let rank = if language.yields {
            Rank::Yielding
        } else if conventions.calls_tools {
            script_rank(path)
        } else {
            Rank::Source
        };
        let is_marked = language.main_marker.as_ref().is_some_and(|marker| code.contains(marker));
        Self {
            path: path.to_owned(),
            language: Some(language.id.clone()),
            family: language.family().to_owned(),
            rank,
            is_blank: code.trim().is_empty(),
            has_main: has_main || is_marked,
            needs_main: conventions.needs_main(),
            is_marked,
            includes_headers: conventions.imports == Imports::Headers,
            mentions: mentions.into(),
        }
    }

    pub fn is_header(&self) -> bool {
        self.language.is_none()
    }

    /// Whether a compiler made it.
    pub fn is_binary(&self) -> bool {
        self.rank == Rank::Binary
    }

    /// Whether a compiler could make a binary of it.
    pub fn is_compiled_source(&self) -> bool {
        self.needs_main
    }

    /// Whether it is named like a unit test. Plain `test` is what many call their solution.
    pub fn is_unit_test(&self) -> bool {
        let stem = self.stem();
        let is_test = |word: &str| matches!(word, "test" | "tests" | "Test" | "Tests");
        let by_word = stem.split(['_', '-', '.']).any(is_test);
        // Nothing in C says which file uses `prime_test.c`.
        let may_be_helper = self.includes_headers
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

    pub(crate) fn folder(&self) -> &Path {
        Path::new(&self.path).parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.mentions.contains(name)
    }

    /// Whether this file imports the other, or names its class. C's includes are for the compiler to follow.
    pub fn uses(&self, other: &Self) -> bool {
        self.family == other.family
            && self.stem() != other.stem()
            && !self.includes_headers
            && self.mentions(other.stem())
    }

    /// Whether this file, which is named after no problem, is there for `other` to use.
    pub fn serves(&self, other: &Self) -> bool {
        other.uses(self) || self.family == other.family && !self.can_start(false)
    }

    /// Whether it has no code that could be a program, with or without a `main`.
    pub(crate) fn is_inert(&self) -> bool {
        self.is_header() || self.is_blank || self.stem() == "__init__"
    }

    /// Whether a program can start here. A script that another file uses must show that it is more than a module.
    pub(crate) fn can_start(&self, is_used: bool) -> bool {
        !self.is_inert() && (self.has_main || !(self.needs_main || is_used))
    }
}

/// A program for any system. UTF-16 text has NULs too, but begins with a byte-order mark.
pub(crate) fn is_binary(contents: &[u8]) -> bool {
    let head = &contents[..contents.len().min(64)];
    head.starts_with(b"\x7fELF")
        || head.contains(&0) && !head.starts_with(b"\xff\xfe") && !head.starts_with(b"\xfe\xff")
}

fn script_rank(path: &str) -> Rank {
    match text::stem(text::leaf(path)) {
        "build" | "compile" => Rank::BuildScript,
        _ => Rank::Script,
    }
}

fn starts_with_any(line: &str, signs: &[String]) -> bool {
    signs.iter().any(|sign| line.starts_with(sign))
}

fn defines(line: &str, function: &str) -> bool {
    line.match_indices(function).any(|(at, word)| {
        let starts_word = !line[..at]
            .ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.')
            && !line.starts_with("package ");
        // The bracket may stand on the next line.
        starts_word
            && matches!(line[at + word.len()..].trim_start().chars().next(), None | Some('('))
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
