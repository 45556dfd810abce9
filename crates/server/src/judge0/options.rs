//! Compiler options and arguments, and the sources that the options name.

use globset::{GlobBuilder, GlobSet};
use judge_model::SourceFile;

/// Splits by a shell's quoting rules, but knows no comments.
pub(super) fn words(text: Option<&str>) -> Result<Vec<String>, &'static str> {
    let text = text.unwrap_or_default();
    if text.contains('\0') {
        return Err("may not hold a NUL");
    }
    let words = shlex::split(&text.replace('#', "\0")).ok_or("has an unclosed quote")?;
    Ok(words.iter().map(|word| word.replace('\0', "#")).collect())
}

/// Puts the files that a word such as `src/*.c` names in its place, as Judge0's shell does. The
/// first file is left out, since the compiler is given that anyway.
pub(super) fn with_files(words: Vec<String>, files: &[SourceFile]) -> Vec<String> {
    let mut expanded = Vec::new();
    for word in words {
        let glob = matcher(word.trim_start_matches("./"));
        let paths = files.iter().map(|file| &file.path);
        let mut named =
            Vec::from_iter(paths.filter(|path| glob.as_ref().is_some_and(|it| it.is_match(path))));
        if word.starts_with('-') || named.is_empty() {
            expanded.push(word);
            continue;
        }
        named.retain(|path| **path != files[0].path);
        named.sort();
        expanded.extend(named.iter().map(|path| format!("./{path}")));
    }
    expanded
}

/// A `*` stands for any part of one name.
fn matcher(pattern: &str) -> Option<GlobSet> {
    let literal_parts = pattern.split('*').map(globset::escape);
    let pattern = Vec::from_iter(literal_parts).join("*");
    let glob = GlobBuilder::new(&pattern).literal_separator(true).backslash_escape(false).build();
    GlobSet::builder().add(glob.ok()?).build().ok()
}
