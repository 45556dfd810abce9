//! Puts a C or C++ program's own headers in the place of its `#include` lines.

use std::collections::{BTreeSet, HashSet};

use judge_model::code::{Include, Lexer, TokenKind};
use judge_model::{Error, Result, Source, SourceFile, text};

/// As in GCC.
const MAX_DEPTH: usize = 200;
const MAX_MIB: usize = 16;

pub(crate) struct Bundle {
    pub contents: Vec<u8>,
    /// The paths of the files that are in it.
    pub used: BTreeSet<String>,
    /// What is always included in quotes, but is not among the program's files.
    pub missing: BTreeSet<String>,
}

/// The source's first file, with the others in place.
pub(crate) fn bundle(source: &Source) -> Result<Bundle> {
    let mut bundler = Bundler {
        source,
        text: String::new(),
        used: BTreeSet::new(),
        missing: BTreeSet::new(),
        defined: vec![HashSet::new()],
        certain: Vec::new(),
    };
    let main = &source.files[0];
    bundler.used.insert(main.path.clone());
    bundler.copy(main, &lines(main), 0)?;
    let contents = bundler.text.chars().map(|byte| byte as u8).collect();
    Ok(Bundle { contents, used: bundler.used, missing: bundler.missing })
}

/// A line as the preprocessor sees it: a comment or a backslash can join several.
#[derive(Default)]
struct Line {
    text: String,
    /// Without its comments.
    code: String,
}

impl Line {
    /// The directive's name, and what follows it.
    fn directive(&self) -> Option<(&str, &str)> {
        let rest = self.code.trim_start().strip_prefix('#')?.trim_start();
        let (name, rest) = rest.split_at(name_length(rest));
        Some((name, rest.trim()))
    }

    fn is_pragma_once(&self) -> bool {
        self.directive() == Some(("pragma", "once"))
    }

    fn defined_macro(&self) -> Option<&str> {
        let ("define", rest) = self.directive()? else { return None };
        Some(&rest[..name_length(rest)])
    }
}

fn name_length(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// Each byte becomes one character, so that a file in any encoding keeps its bytes.
fn lines(file: &SourceFile) -> Vec<Line> {
    let whole =
        String::from_iter(text::without_bom(&file.contents).iter().map(|&byte| char::from(byte)));
    let whole = whole.replace("\r\n", "\n");
    let (mut lines, mut line) = (Vec::new(), Line::default());
    for token in Lexer::c().tokens(&whole) {
        if token.kind != TokenKind::Space {
            line.text += token.text;
            line.code += if token.kind == TokenKind::Comment { " " } else { token.text };
            continue;
        }
        for piece in token.text.split_inclusive('\n') {
            line.text += piece;
            line.code += piece;
            if line.text.ends_with('\n') && !line.text.ends_with("\\\n") {
                lines.push(std::mem::take(&mut line));
            }
        }
    }
    if !line.text.is_empty() {
        line.text.push('\n');
        lines.push(line);
    }
    lines
}

/// The macro of an include guard that encloses all the code, and the index of its `#ifndef`.
fn include_guard(lines: &[Line]) -> Option<(&str, usize)> {
    let has_code =
        |(_, line): &(usize, &Line)| !line.code.trim().is_empty() && !line.is_pragma_once();
    let code = Vec::from_iter(lines.iter().enumerate().filter(has_code));
    let [(start, first), (_, second), inner @ .., (_, last)] = &code[..] else { return None };
    let name = second.defined_macro()?;
    let is_test = match first.directive()? {
        ("ifndef", tested) => tested == name,
        ("if", test) => test.replace([' ', '(', ')'], "") == format!("!defined{name}"),
        _ => false,
    };
    let mut depth = 0_usize;
    for (directive, _) in inner.iter().filter_map(|(_, line)| line.directive()) {
        match directive {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "else" | "elif" | "elifdef" | "elifndef" if depth == 0 => return None,
            "endif" => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    (is_test && last.directive()?.0 == "endif").then_some((name, *start))
}

struct Bundler<'a> {
    source: &'a Source,
    text: String,
    used: BTreeSet<String>,
    missing: BTreeSet<String>,
    /// The macros that are sure to be defined here: first those outside any `#if`, then those of
    /// each open one. A header that came under an `#if` may have to come again after it.
    defined: Vec<HashSet<String>>,
    /// The depths of the open `#if`s that are known to hold.
    certain: Vec<usize>,
}

impl<'a> Bundler<'a> {
    fn copy(&mut self, file: &SourceFile, lines: &[Line], depth: usize) -> Result<()> {
        for line in lines {
            match line.directive().unwrap_or_default() {
                ("pragma", "once") => continue,
                ("include", operand) => {
                    if let Some(header) = self.header_of(operand, file) {
                        self.insert(header, depth + 1)?;
                        continue;
                    } else if self.defined.len() == 1 && operand.starts_with('"') {
                        self.missing.insert(operand.trim_matches('"').to_owned());
                    }
                }
                ("if" | "ifdef" | "ifndef", condition) => {
                    self.defined.push(HashSet::new());
                    if self.with_known_headers(condition, file) == "1" {
                        self.certain.push(self.defined.len());
                    }
                }
                ("else" | "elif" | "elifdef" | "elifndef", _) if self.defined.len() > 1 => {
                    self.end_branch();
                }
                ("endif", _) if self.defined.len() > 1 => {
                    self.end_branch();
                    self.defined.pop();
                }
                ("undef", name) => {
                    for macros in &mut self.defined {
                        macros.remove(name);
                    }
                }
                _ => self.innermost().extend(line.defined_macro().map(str::to_owned)),
            }
            if matches!(line.directive(), Some(("if" | "elif", _))) {
                self.text += &self.with_known_headers(&line.text, file);
            } else {
                self.text += &line.text;
            }
        }
        Ok(())
    }

    fn insert(&mut self, header: &'a SourceFile, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH || self.text.len() > MAX_MIB << 20 {
            let cause = format!(
                "is included over {MAX_DEPTH} deep, or takes the bundle past {MAX_MIB} MiB; give it an include guard"
            );
            return Err(Error::at(&header.path, cause));
        }
        let lines = lines(header);
        let is_first = self.used.insert(header.path.clone());
        if let Some((name, start)) = include_guard(&lines) {
            if self.is_defined(name) {
                return Ok(());
            }
            // The guard is no condition on what it encloses: either this copy counts, or an earlier one did.
            let end = lines.iter().rposition(|line| matches!(line.directive(), Some(("endif", _))));
            let end = end.unwrap_or(start + 1);
            self.copy(header, &lines[..start], depth)?;
            self.text += &lines[start].text;
            self.copy(header, &lines[start + 1..end], depth)?;
            self.text += &lines[end].text;
            return self.copy(header, &lines[end + 1..], depth);
        }
        if !lines.iter().any(Line::is_pragma_once) {
            return self.copy(header, &lines, depth);
        }
        let number = self.source.files.iter().position(|file| file.path == header.path);
        let name = format!("BUNDLED_HEADER_{}", number.unwrap_or_default());
        if self.is_defined(&name) {
            return Ok(());
        }
        self.innermost().insert(name.clone());
        if is_first && self.defined.len() == 1 {
            return self.copy(header, &lines, depth);
        }
        self.text += &format!("#ifndef {name}\n#define {name}\n");
        self.copy(header, &lines, depth)?;
        self.text += "#endif\n";
        Ok(())
    }

    /// The condition with 1 for each `__has_include` of a header that the judge will not have.
    fn with_known_headers(&self, condition: &str, file: &SourceFile) -> String {
        const OPERATOR: &str = "__has_include";
        let mut pieces = condition.split(OPERATOR);
        let mut rewritten = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let call = piece.trim_start().strip_prefix('(').and_then(|it| it.split_once(')'));
            match call.filter(|(operand, _)| self.header_of(operand.trim(), file).is_some()) {
                Some((_, rest)) => rewritten.extend(["1", rest]),
                None => rewritten.extend([OPERATOR, piece]),
            }
        }
        rewritten
    }

    /// The program's own file that `"name"` or `<name>` stands for there.
    fn header_of(&self, operand: &str, file: &SourceFile) -> Option<&'a SourceFile> {
        let (name, _) = operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        let name = String::from_utf8(name.chars().map(|byte| byte as u8).collect()).ok()?;
        let include = Include { name, is_quoted: operand.starts_with('"'), is_conditional: false };
        let files = &self.source.files;
        include.places(&file.path).find_map(|place| files.iter().find(|it| it.path == place))
    }

    /// What a branch defined still holds after it only if the branch was sure to be taken.
    fn end_branch(&mut self) {
        let depth = self.defined.len();
        let macros = std::mem::take(self.innermost());
        if self.certain.pop_if(|certain| *certain == depth).is_some() {
            self.defined[depth - 2].extend(macros);
        }
    }

    fn is_defined(&self, name: &str) -> bool {
        self.defined.iter().any(|macros| macros.contains(name))
    }

    fn innermost(&mut self) -> &mut HashSet<String> {
        let last = self.defined.len() - 1;
        &mut self.defined[last]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundled(main: &str) -> Result<String> {
        let files = [
            ("main.cpp", main),
            ("once.h", "#pragma once\r\nonce"),
            (
                "lib/guard.h",
                "// Lib.\n#ifndef G\n#define G\n#include <once.h>\n#include \"guard.h\"\n#endif\n",
            ),
            ("bare.h", "\u{feff}bare\n"),
            ("loop.h", "#include \"loop.h\"\n"),
        ];
        let files = files.map(|(path, contents)| SourceFile::new(path, contents));
        Ok(String::from_utf8(bundle(&Source::new("main.cpp", files.into()))?.contents).unwrap())
    }

    #[test]
    fn a_header_comes_as_often_as_the_compiler_would_read_it() {
        let twice =
            "#include <lib/guard.h>\n#include \"once.h\"\n# include \"bare.h\" // é\n".repeat(2);
        assert_eq!(
            bundled(&twice).unwrap(),
            "// Lib.\n#ifndef G\n#define G\nonce\n#endif\nbare\nbare\n"
        );
        assert!(bundled("#include \"loop.h\"").is_err());
    }

    #[test]
    fn a_header_under_a_condition_comes_again_after_it() {
        let guarded = "#ifndef BUNDLED_HEADER_1\n#define BUNDLED_HEADER_1\nonce\n#endif\n";
        let source =
            "#ifdef LOCAL\n#include \"once.h\"\n#endif\n#include \"once.h\"\n#include \"once.h\"\n";
        assert_eq!(bundled(source).unwrap(), format!("#ifdef LOCAL\n{guarded}#endif\n{guarded}"));
        let sure = "#if __has_include(<once.h>)\n#include <once.h>\n#endif\n#include <once.h>\n";
        assert_eq!(bundled(sure).unwrap(), format!("#if 1\n{guarded}#endif\n"));
        let tested = bundled("#if __has_include(<bare.h>) && __has_include(<set>)\n#endif\n");
        assert_eq!(tested.unwrap(), "#if 1 && __has_include(<set>)\n#endif\n");
    }

    #[test]
    fn comments_literals_and_the_systems_headers_stay() {
        let source = "/*\n#include \"bare.h\"\n*/\nauto s = R\"(é\n#include \"bare.h\"\n)\";\n#include <vector>\n";
        assert_eq!(bundled(source).unwrap(), source);
    }
}
