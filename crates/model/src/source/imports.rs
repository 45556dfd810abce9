//! Which files beside a single source it imports. Only code of its own language travels with it,
//! so an import never brings in an answer file.

use std::fs;
use std::path::{Path, PathBuf};

use super::SourceFile;
use crate::code::{Lexer, TokenKind};
use crate::path::inside;
use crate::text;

const GO_MODULE: &str = "go.mod";
/// Words of a line that names a file to load, in a language that imports by path.
const LOADING_WORDS: [&str; 8] =
    ["require", "include", "import", "from", "load", "source", "dofile", "path"];
/// Extensions of files that can import each other.
const KINDRED: [&[&str]; 5] =
    [&["sh", "bash"], &["js", "mjs", "cjs"], &["py", "py2", "py3"], &["pl", "pm"], &["pas", "pp"]];

/// The paths from `top` of the files that `file` imports. `main` is where the program starts.
pub(super) fn imported_by(file: &SourceFile, main: &SourceFile, top: &Path) -> Vec<String> {
    let extension = file.extension().to_ascii_lowercase();
    let own = [extension.as_str()];
    let kindred = KINDRED.into_iter().find(|kin| kin.contains(&own[0])).unwrap_or(&own);
    let candidates = match kindred[0] {
        // Headers are found as the compiler finds them.
        "" | "c" | "cc" | "cp" | "cpp" | "cxx" | "c++" => Vec::new(),
        "py" => [python_modules(file, top), python_modules_in_quotes(file)].concat(),
        "pl" => [perl_modules(file, main), quoted_paths(file)].concat(),
        "sh" => shell_scripts(file),
        "rs" => [rust_modules(file, file.path == main.path), quoted_paths(file)].concat(),
        "go" => go_packages(file, top),
        "java" => java_classes(file, main),
        "pas" => pascal_units(file),
        _ => quoted_paths(file),
    };
    let is_code = |real: PathBuf| {
        let extension = real.extension().unwrap_or_default();
        real.is_file()
            && (kindred.iter().any(|kin| extension.eq_ignore_ascii_case(kin))
                || kindred[0] == "go" && real.ends_with(GO_MODULE))
    };
    let mut paths = Vec::new();
    for path in candidates.iter().filter_map(|candidate| inside(candidate)) {
        if fs::canonicalize(top.join(&path)).is_ok_and(is_code) {
            paths.extend(path.to_str().map(str::to_owned));
        }
    }
    paths
}

fn folder_of(file: &SourceFile) -> &Path {
    Path::new(&file.path).parent().unwrap_or(Path::new(""))
}

/// What a folder holds, in order, by paths from `top`.
fn list(top: &Path, folder: &Path) -> Vec<PathBuf> {
    let Some(folder) = inside(folder) else { return Vec::new() };
    let entries = fs::read_dir(top.join(&folder)).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| folder.join(entry.file_name())));
    paths.sort();
    paths
}

fn python_modules(file: &SourceFile, top: &Path) -> Vec<PathBuf> {
    let code = Lexer::script().bare(&file.contents).replace("\\\r\n", " ").replace("\\\n", " ");
    let code = code.replace('\t', " ");
    let first_words = |names: &str| {
        let names = names.split(',').filter_map(|name| name.split_whitespace().next());
        Vec::from_iter(names.map(str::to_owned))
    };
    let mut paths = Vec::new();
    for statement in code.split(['\n', '\r', ';', ':']).map(str::trim_start) {
        if let Some(names) = statement.strip_prefix("import ") {
            for name in first_words(names) {
                add_python_module(&mut paths, PathBuf::new(), &name);
            }
        } else if let Some((module, names)) =
            statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import"))
        {
            let name = module.trim().trim_start_matches('.');
            let start = match module.trim().len() - name.len() {
                0 => PathBuf::new(),
                dots => folder_of(file).join("../".repeat(dots - 1)),
            };
            let package = add_python_module(&mut paths, start, name);
            // The names may be modules of the package, and a list in brackets may go on for lines.
            if names.contains(['*', '(']) && package != Path::new("") {
                paths.extend(list(top, &package));
            }
            for name in first_words(names) {
                add_python_module(&mut paths, package.clone(), &name);
            }
        }
    }
    paths
}

/// What `importlib.import_module("util")` and `__import__("util")` name.
fn python_modules_in_quotes(file: &SourceFile) -> Vec<PathBuf> {
    let code = Lexer::script().uncommented(&file.contents);
    let mut paths = Vec::new();
    for call in ["import_module(", "__import__("] {
        for arguments in code.split(call).skip(1) {
            let quoted = arguments.trim_start().strip_prefix(['"', '\'']);
            if let Some((name, _)) = quoted.and_then(|rest| rest.split_once(['"', '\''])) {
                add_python_module(&mut paths, PathBuf::new(), name);
            }
        }
    }
    paths
}

/// Adds the places of the module and of the packages around it. Returns its place as a package.
fn add_python_module(paths: &mut Vec<PathBuf>, mut place: PathBuf, name: &str) -> PathBuf {
    for part in name.split('.').filter(|part| !part.is_empty()) {
        place.push(part);
        paths.push(place.with_extension("py"));
        paths.push(place.join("__init__.py"));
    }
    place
}

fn rust_modules(file: &SourceFile, is_root: bool) -> Vec<PathBuf> {
    let mut folder = folder_of(file).to_owned();
    if !is_root && text::leaf(&file.path) != "mod.rs" {
        folder.push(text::stem(text::leaf(&file.path)));
    }
    let code = Lexer::c().bare(&file.contents);
    let tokens = Lexer::c().tokens(&code).filter(|token| token.kind != TokenKind::Space);
    let tokens = Vec::from_iter(tokens.map(|token| token.text));
    // For each open brace, whether it is a module's.
    let mut braces = Vec::new();
    let mut paths = Vec::new();
    for end in 0..tokens.len() {
        match tokens[..=end] {
            [.., "mod", name, ";"] => {
                paths.push(folder.join(format!("{name}.rs")));
                paths.push(folder.join(name).join("mod.rs"));
            }
            [.., "mod", name, "{"] => {
                folder.push(name);
                braces.push(true);
            }
            [.., "{"] => braces.push(false),
            [.., "}"] if braces.pop() == Some(true) => {
                folder.pop();
            }
            _ => {}
        }
    }
    paths
}

fn go_packages(file: &SourceFile, top: &Path) -> Vec<PathBuf> {
    let Ok(manifest) = SourceFile::read(&top.join(GO_MODULE), GO_MODULE) else { return Vec::new() };
    let manifest = Lexer::c().uncommented(&manifest.contents);
    let mut words = manifest.split_whitespace().skip_while(|word| *word != "module");
    let Some(module) = words.nth(1) else { return Vec::new() };
    let prefix = format!("{}/", module.trim_matches('"'));
    let mut paths = Vec::new();
    for literal in literals(&Lexer::c().uncommented(&file.contents)) {
        if let Some(package) = literal.strip_prefix(&prefix) {
            paths.push(GO_MODULE.into());
            paths.extend(list(top, Path::new(package)));
        }
    }
    paths.retain(|path: &PathBuf| !path.to_string_lossy().ends_with("_test.go"));
    paths
}

/// A contest's `A.java` is no class that `B.java` uses, though that may have a variable `A`.
fn java_classes(file: &SourceFile, main: &SourceFile) -> Vec<PathBuf> {
    let words_of = |file: &SourceFile| {
        let code = Lexer::c().bare(&file.contents);
        let words = Lexer::c().tokens(&code).filter(|token| token.kind == TokenKind::Word);
        Vec::from_iter(words.map(|token| token.text.to_owned()))
    };
    let words = words_of(file);
    let mut declared = Vec::new();
    for pair in [&words[..], &words_of(main)].concat().windows(2) {
        if matches!(&*pair[0], "class" | "interface" | "enum" | "record") {
            declared.push(pair[1].clone());
        }
    }
    let mut paths = Vec::new();
    for word in &words {
        let mut package = PathBuf::new();
        for name in word.split('.') {
            if !name.starts_with(char::is_uppercase) {
                package.push(name);
                continue;
            }
            if name.contains(char::is_lowercase) && !declared.iter().any(|own| own == name) {
                let folder = if package == Path::new("") { folder_of(file) } else { &package };
                paths.push(folder.join(format!("{name}.java")));
            }
            break;
        }
    }
    paths.sort();
    paths.dedup();
    paths
}

fn pascal_units(file: &SourceFile) -> Vec<PathBuf> {
    let code = Lexer::c().bare(&file.contents);
    let mut paths = Vec::new();
    for statement in code.split(';') {
        let words = statement.split(|c: char| c == ',' || c.is_whitespace());
        for unit in words.skip_while(|word| !word.eq_ignore_ascii_case("uses")).skip(1) {
            for name in [unit.to_owned(), unit.to_lowercase()] {
                paths.extend(["pas", "pp"].map(|end| PathBuf::from(format!("{name}.{end}"))));
            }
        }
    }
    paths
}

/// `use A::B` names `A/B.pm`, beside the program or in a folder that `use lib` has added.
fn perl_modules(file: &SourceFile, main: &SourceFile) -> Vec<PathBuf> {
    let mut folders = vec![PathBuf::new()];
    for words in perl_imports(main) {
        if let [pragma, added @ ..] = &words[..]
            && pragma == "lib"
        {
            // In `"$FindBin::Bin/lib"`, the variable is the program's own folder.
            let added = added.iter().map(|word| match word.strip_prefix('$') {
                Some(variable) => variable.split_once('/').unwrap_or_default().1,
                None => word.trim_start_matches('/'),
            });
            folders.extend(added.map(PathBuf::from));
        }
    }
    let mut paths = Vec::new();
    for words in perl_imports(file) {
        let modules = match &words[..] {
            [pragma, parents @ ..] if pragma == "parent" || pragma == "base" => parents,
            [module, ..] => std::slice::from_ref(module),
            [] => continue,
        };
        for module in modules {
            let path = format!("{}.pm", module.replace("::", "/"));
            paths.extend(folders.iter().map(|folder| folder.join(&path)));
        }
    }
    paths
}

/// The words after each `use` and `require`, without their quotes and brackets.
fn perl_imports(file: &SourceFile) -> Vec<Vec<String>> {
    let code = text::decode(&file.contents);
    let lines = code.lines().map(|line| line.split_once(" #").map_or(line, |(code, _)| code));
    let lines = lines.filter(|line| !line.starts_with('#'));
    let mut imports = Vec::new();
    for statement in lines.flat_map(|line| line.split([';', '{', '}'])) {
        let words = statement.split(|c: char| c.is_whitespace() || "\"'(),".contains(c));
        let mut words = words.filter(|word| !word.is_empty());
        if matches!(words.next(), Some("use" | "require")) {
            imports.push(words.map(str::to_owned).collect());
        }
    }
    imports
}

/// What `. ./util.sh` and `source "$(dirname "$0")/util.sh"` name.
fn shell_scripts(file: &SourceFile) -> Vec<PathBuf> {
    let code = text::decode(&file.contents).replace(['"', '\''], "");
    let mut paths = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let words = line.split(|c: char| c.is_whitespace() || ";&|".contains(c));
        for word in words.skip_while(|word| !matches!(*word, "." | "source")).skip(1) {
            // Whatever the shell expands before the path is taken for the script's own folder.
            let rest = word.rsplit([')', '}', '`']).next().unwrap_or(word);
            let path = match rest.strip_prefix('$') {
                Some(variable) => variable.split_once('/').unwrap_or_default().1,
                None => rest.trim_start_matches('/'),
            };
            paths.extend([folder_of(file).join(path), path.into()]);
        }
    }
    paths
}

/// What lines such as `require('./util')` name. A bare name is an installed library's.
fn quoted_paths(file: &SourceFile) -> Vec<PathBuf> {
    let extension = file.extension();
    let mut paths = Vec::new();
    for line in text::decode(&file.contents).lines() {
        if !LOADING_WORDS.iter().any(|word| line.contains(word)) {
            continue;
        }
        for name in line.split(['"', '\'']).skip(1).step_by(2) {
            // PHP writes `__DIR__ . '/util.php'`.
            let path = folder_of(file).join(name.trim_start_matches('/'));
            if name.starts_with('.') || line.contains("require_relative") {
                paths.push(format!("{}.{extension}", path.display()).into());
                paths.push(path.join(format!("index.{extension}")));
            }
            paths.push(path);
        }
    }
    paths
}

fn literals(code: &str) -> impl Iterator<Item = &str> {
    let literals = Lexer::c().tokens(code).filter(|token| token.kind == TokenKind::Literal);
    literals.map(|token| token.text.trim_matches('"'))
}

#[cfg(test)]
mod tests {
    use crate::Source;

    /// The paths that the first file brings. Files are given as `PATH=TEXT`.
    fn brought(files: &[&str]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let files = Vec::from_iter(files.iter().map(|it| it.split_once('=').unwrap_or((it, ""))));
        for (path, text) in &files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let source = Source::read(&folder.path().join(files[0].0)).unwrap();
        let mut paths = Vec::from_iter(source.files[1..].iter().map(|file| &*file.path));
        paths.sort_unstable();
        paths.join(" ")
    }

    #[test]
    fn a_source_brings_what_it_imports_and_nothing_else() {
        let table: [(&[&str], &str); 17] = [
            (
                &["s.py=import a as x, b # import c", "a.py=import d", "b.py", "c.py", "d.py"],
                "a.py b.py d.py",
            ),
            (
                &[
                    "s.py=try: from p import m",
                    "p/__init__.py=from . import n",
                    "p/m.py=from .q.r import f",
                    "p/n.py",
                    "p/q/r.py",
                    "p/z.py",
                ],
                "p/__init__.py p/m.py p/n.py p/q/r.py",
            ),
            (&["s.py=from p import (\n m,\n)", "p/m.py", "p/1.ans"], "p/m.py"),
            (&["s.py='''\nimport a\n'''\nfrom math import gcd\nimport s", "a.py", "gcd.py"], ""),
            (&["d/s.py=from .. import a", "a.py"], ""),
            (
                &[
                    "s.rs=mod a; mod b { pub mod c; } mod d; // mod e;",
                    "a.rs=mod x;",
                    "a/x.rs",
                    "x.rs",
                    "b/c.rs",
                    "d/mod.rs=mod y;",
                    "d/y.rs",
                    "e.rs",
                ],
                "a.rs a/x.rs b/c.rs d/mod.rs d/y.rs",
            ),
            (
                &[
                    "s.rs=#[path = \"l/a.rs\"] mod m; const A: &str = include_str!(\"1.ans\");",
                    "l/a.rs",
                    "1.ans",
                ],
                "l/a.rs",
            ),
            (
                &[
                    "s.js=require('./a'); require('fs'); require('./1.ans')",
                    "a.js",
                    "fs.js",
                    "1.ans",
                ],
                "a.js",
            ),
            (&["s.rb=require 'set'\nrequire_relative 'l/a'", "set.rb", "l/a.rb"], "l/a.rb"),
            (
                &[
                    "s.go=import \"x.y/m/u\"",
                    "go.mod=module x.y/m",
                    "u/a.go",
                    "u/a_test.go",
                    "t.go",
                ],
                "go.mod u/a.go",
            ),
            (
                &[
                    "B.java=class B { Util u; int[] A; Pair p; class Pair {} }",
                    "Util.java",
                    "A.java",
                    "Pair.java",
                ],
                "Util.java",
            ),
            (&["s.pas=program s;\nUses math, MyLib;", "mylib.pas", "t.pas"], "mylib.pas"),
            (&["s.py=m = import_module('p.m') # __import__('z')", "p/m.py", "z.py"], "p/m.py"),
            (
                &[
                    "s.pl=use lib \"$FindBin::Bin/l\"; use A::B qw(Z);\n# use Z;",
                    "A/B.pm=use parent 'C';",
                    "l/C.pm=require D;",
                    "D.pm",
                    "Z.pm",
                ],
                "A/B.pm D.pm l/C.pm",
            ),
            (
                &[
                    "s.sh=. ./a.sh; source \"$(dirname \"$0\")/l/b.bash\"\n. 1.ans\n# . z.sh",
                    "a.sh=. $here/c.sh",
                    "l/b.bash",
                    "c.sh",
                    "z.sh",
                    "1.ans",
                ],
                "a.sh c.sh l/b.bash",
            ),
            (
                &[
                    "s.cpp=#include \"a.cpp\"",
                    "a.cpp=#include \"b.h\"",
                    "b.h=#include \"c.inc\"",
                    "c.inc",
                ],
                "a.cpp b.h c.inc",
            ),
            (&["s.cpp=#include \"1.ans\"\n#include \"2.txt\"", "1.ans", "2.txt", "t.cpp"], ""),
        ];
        for (files, expected) in table {
            assert_eq!(brought(files), expected, "{files:?}");
        }
    }
}
