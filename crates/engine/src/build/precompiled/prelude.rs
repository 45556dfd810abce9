//! Finds a C++ source's prelude: its first lines, up to the last `#include` that comes before any code.
//!
//! It ends at the first line that is not plainly one of the few kinds below, so that it never has
//! to read C++ as the compiler does.

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind<'a> {
    Include(&'a str),
    /// `#define` or `#undef` of this name.
    Macro(&'a str),
    /// `#pragma GCC optimize` or `#pragma GCC target`.
    Pragma,
    /// `using namespace NAME;`
    Using,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: &'a str,
    pub kind: Kind<'a>,
}

/// The prelude's lines, without blank ones and comments.
pub(super) fn of(source: &[u8]) -> Vec<Line<'_>> {
    let (mut lines, mut is_in_comment) = (Vec::new(), false);
    for (index, line) in source.split(|&byte| byte == b'\n').enumerate() {
        let mut line = line.trim_ascii();
        if !is_in_comment && let Some(rest) = line.strip_prefix(b"/*") {
            is_in_comment = true;
            line = rest;
        }
        // A backslash joins the next line to this one, which may end a comment or go on with one.
        let is_joined = line.ends_with(b"\\") || line.ends_with(b"??/");
        if line.contains(&b'\r') || is_joined && (!is_in_comment || line.contains(&b'*')) {
            break;
        }
        if is_in_comment {
            match memchr::memmem::find(line, b"*/") {
                None => {}
                Some(end) if end + 2 == line.len() => is_in_comment = false,
                Some(_) => break,
            }
            continue;
        }
        if line.is_empty() || line.starts_with(b"//") {
            continue;
        }
        let Some(text) = str::from_utf8(line).ok().filter(|text| !text.contains("/*")) else {
            break;
        };
        // GCC ignores this one, which sets the stack's size for Microsoft's linker.
        if text.starts_with("#pragma comment(") {
            continue;
        }
        let Some(kind) = kind_of(text) else { break };
        lines.push(Line { number: index + 1, text, kind });
    }
    let last = lines.iter().rposition(|line| matches!(line.kind, Kind::Include(_)));
    lines.truncate(last.map_or(0, |last| last + 1));
    lines
}

fn kind_of(line: &str) -> Option<Kind<'_>> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let code = line.split("//").next()?.trim_end();
    if let Some(name) = code.strip_prefix("using namespace ") {
        return name.strip_suffix(';')?.trim().chars().all(is_in_name).then_some(Kind::Using);
    }
    let directive = code.strip_prefix('#')?.trim_start();
    let (word, rest) = directive.split_at(directive.find(|c| !is_in_name(c))?);
    let rest = rest.trim_start();
    match word {
        "include" => {
            let angled = rest.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
            let name = angled.or_else(|| rest.strip_prefix('"')?.strip_suffix('"'))?;
            (!name.contains(['"', '>'])).then_some(Kind::Include(name))
        }
        "define" | "undef" if !line.contains("R\"") && !line.contains("_Pragma") => {
            rest.split(|c| !is_in_name(c)).next().map(Kind::Macro)
        }
        "pragma" => {
            let rest = rest.strip_prefix("GCC ")?.trim_start();
            let is_known = rest.starts_with("optimize") || rest.starts_with("target");
            // `arch=` and `tune=` define macros whose names cannot be told from a program's.
            (is_known && !rest.contains("arch=") && !rest.contains("tune=")).then_some(Kind::Pragma)
        }
        _ => None,
    }
}

/// The source with the prelude's lines left empty. The pragmas stay, since a precompiled header
/// does not bring back the options that they set.
pub(super) fn without(source: &[u8], prelude: &[Line<'_>]) -> Vec<u8> {
    let mut moved = prelude.iter().filter(|line| line.kind != Kind::Pragma).peekable();
    let mut rest = Vec::with_capacity(source.len());
    for (index, line) in source.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let is_moved = moved.next_if(|moved| moved.number == index + 1).is_some();
        rest.extend_from_slice(if is_moved { b"\n" } else { line });
    }
    rest
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn numbers(source: &str) -> Vec<usize> {
        of(source.as_bytes()).iter().map(|line| line.number).collect()
    }

    #[test]
    fn a_prelude_ends_with_the_last_include_before_any_code() {
        let source = "/* by\n me */\r\n#pragma GCC optimize(\"O3\")\n// x\n#include<a> // b\n\
            using namespace std;\n# include \"c/d\"\n#define E 1\nint f;\n#include <g>\n";
        assert_eq!(numbers(source), [3, 5, 6, 7]);
        let rest = without(source.as_bytes(), &of(source.as_bytes()));
        let expected = "/* by\n me */\r\n#pragma GCC optimize(\"O3\")\n// x\n\n\n\n\
            #define E 1\nint f;\n#include <g>\n";
        assert_eq!(String::from_utf8(rest).unwrap(), expected);
    }

    #[test]
    fn a_line_that_could_hide_the_next_ends_the_prelude() {
        for line in [
            "// a \\",
            "#define A \\",
            "#if 0",
            "#define A /* b",
            "/* a */ int b;",
            "/* *\\\n/ int a; /*\n*/",
            "#pragma pack(1)",
            "#pragma GCC push_options",
            "#include NAME",
            "// a\rint b;",
            "using namespace std; int a;",
        ] {
            assert_eq!(numbers(&format!("#include <a>\n{line}\n#include <b>\n")), [1], "{line}");
        }
    }

    proptest! {
        #[test]
        fn the_rest_keeps_its_line_numbers(
            source in r##"((#include <a>|#define é|#pragma GCC target|/\*|\*/|//|\\|#|x| ){0,3}\n){0,9}"##
        ) {
            let rest = String::from_utf8(without(source.as_bytes(), &of(source.as_bytes()))).unwrap();
            prop_assert_eq!(rest.lines().count(), source.lines().count());
            prop_assert!(rest.lines().zip(source.lines()).all(|(new, old)| new.is_empty() || new == old));
        }
    }
}
