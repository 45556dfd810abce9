//! Compiler options and arguments, and the sources that the options name.

use globset::{GlobBuilder, GlobSet};
use judge_model::{ExecRequest, SourceFile};

use super::offer::Language;

/// Splits by a shell's quoting rules, but knows no comments.
pub(super) fn words(text: Option<&str>) -> Result<Vec<String>, &'static str> {
    let text = text.unwrap_or_default();
    if text.contains('\0') {
        return Err("may not hold a NUL");
    }
    let words = shlex::split(&text.replace('#', "\0")).ok_or("has an unclosed quote")?;
    Ok(words.iter().map(|word| word.replace('\0', "#")).collect())
}

/// In C and C++, has the main file compiled with just the sources that the flags name.
/// In other languages the engine finds the sources, and must not be given them twice.
pub(super) fn choose_sources(language: &Language, exec: &mut ExecRequest) {
    let (files, is_c) = (&exec.source.files, matches!(&*language.ours, "c" | "cpp"));
    let (mut flags, mut is_named) = (Vec::new(), vec![false; files.len()]);
    is_named[0] = true;
    let word_for = |file: &SourceFile| format!("./{}", file.path);
    for flag in std::mem::take(&mut exec.flags) {
        let pattern = flag.trim_start_matches("./");
        let is_source = pattern
            .rsplit_once('.')
            .is_some_and(|(_, extension)| language.extensions.iter().any(|own| own == extension));
        let glob = if is_source { matcher(pattern) } else { None };
        let fits = |at: &usize| glob.as_ref().is_some_and(|glob| glob.is_match(&files[*at].path));
        let named = Vec::from_iter((0..files.len()).filter(fits));
        if flag.starts_with('-') || named.is_empty() {
            flags.push(flag);
        } else if is_c {
            let new = named.into_iter().filter(|&at| !std::mem::replace(&mut is_named[at], true));
            flags.extend(new.map(|at| word_for(&files[at])));
        }
    }
    if is_c && files.len() > 1 {
        flags.push(word_for(&files[0]));
        // The engine compiles no file that a header includes, which leaves the choice to the flags.
        let all = String::from_iter(files.iter().map(|it| format!("#include \"{}\"\n", it.path)));
        exec.source.overwrite(SourceFile::new(".sources.h", all));
    }
    exec.flags = flags;
}

/// A `*` stands for any part of one name.
fn matcher(pattern: &str) -> Option<GlobSet> {
    let literal_parts = pattern.split('*').map(globset::escape);
    let pattern = Vec::from_iter(literal_parts).join("*");
    let glob = GlobBuilder::new(&pattern).literal_separator(true).backslash_escape(false).build();
    GlobSet::builder().add(glob.ok()?).build().ok()
}
