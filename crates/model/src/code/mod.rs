//! Reads just enough of source code that no comment or string passes for code.

mod lexer;

use std::path::Path;

pub use lexer::{Lexer, Token, TokenKind};

use crate::path::inside;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    /// Comments after `//` and within `/* */`.
    C,
    /// Comments after `#`.
    Script,
}

/// An `#include` line.
#[derive(Debug, PartialEq)]
pub struct Include {
    pub name: String,
    /// Within `""`, not `<>`.
    pub is_quoted: bool,
    /// Under some `#if`.
    pub is_conditional: bool,
}

impl Include {
    /// Where in a program's folder the compiler looks for it, when the file at `from` includes it.
    pub fn places(&self, from: &str) -> impl Iterator<Item = String> + use<> {
        let beside = self.is_quoted.then(|| Path::new(from).with_file_name(&self.name));
        let places = beside.into_iter().chain([self.name.clone().into()]);
        places.filter_map(|place| Some(inside(&place)?.to_str()?.to_owned()))
    }

    /// The contents of the file that has this line, with `"path"` in the line instead.
    pub fn redirected(&self, contents: &[u8], path: &str) -> Vec<u8> {
        let (open, close) = if self.is_quoted { ('"', '"') } else { ('<', '>') };
        let written = format!("{open}{}{close}", self.name);
        let redirect = |line: &[u8]| match memchr::memmem::find(line, written.as_bytes()) {
            Some(at) if text::without_bom(line).trim_ascii_start().starts_with(b"#") => {
                [&line[..at], b"\"", path.as_bytes(), b"\"", &line[at + written.len()..]].concat()
            }
            _ => line.to_vec(),
        };
        contents.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).flat_map(redirect).collect()
    }
}

/// See [`Lexer::uncommented`].
pub fn uncommented(contents: &[u8], syntax: Syntax) -> String {
    match syntax {
        Syntax::C => Lexer::c().uncommented(contents),
        Syntax::Script => Lexer::script().uncommented(contents),
    }
}

/// Code in a language like C or Java, with a blank for each comment and literal.
pub fn bare(contents: &[u8]) -> String {
    Lexer::c().bare(contents)
}

pub fn includes(contents: &[u8]) -> Vec<Include> {
    if memchr::memmem::find(contents, b"include").is_none() {
        return Vec::new();
    }
    let include = |(line, is_conditional): (&str, bool)| {
        let rest = directive(line)?.strip_prefix("include")?.trim_start();
        let is_quoted = rest.starts_with('"');
        let (name, _) = rest.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        Some(Include { name: name.to_owned(), is_quoted, is_conditional })
    };
    lines(&uncommented(contents, Syntax::C)).filter_map(include).collect()
}

/// Each line of C code, and whether it lies under some `#if`.
pub fn lines(code: &str) -> impl Iterator<Item = (&str, bool)> {
    code.split(['\n', '\r']).scan(0_usize, |depth, line| {
        match directive(line) {
            Some(word) if word.starts_with("if") => *depth += 1,
            Some(word) if word.starts_with("endif") => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some((line, *depth > 0))
    })
}

fn directive(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('#').map(str::trim_start)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_real_directives_are_includes() {
        let source = "\u{feff} # include \"a.h\" // <x.h>\r\n// #include \"b.h\"\n/*\n#include <c.h>\n*/\
            \nchar *s = \"/*\";\n#ifdef LOCAL\r#include<d/e.h>\r#endif\n#include <f>";
        let found = includes(source.as_bytes());
        let found = found.iter().map(|one| (&*one.name, one.is_quoted, one.is_conditional));
        let expected = [("a.h", true, false), ("d/e.h", false, true), ("f", false, false)];
        assert_eq!(Vec::from_iter(found), expected);
    }

    #[test]
    fn a_scripts_comments_and_long_strings_are_blanked() {
        let script = b"\"\"\"\nimport a\n\"\"\"\nx = '#' # import b\n";
        assert_eq!(uncommented(script, Syntax::Script), " \nx = '#'  \n");
    }

    proptest! {
        #[test]
        fn a_comment_adds_no_include(comment in r##"(#include "x"|é|'|"|/|<| ){0,9}"##) {
            let source = format!("//{comment}\n/*\n{comment} */\n#include <a>");
            let names = includes(source.as_bytes()).into_iter().map(|include| include.name);
            prop_assert_eq!(Vec::from_iter(names), ["a"]);
        }
    }
}
