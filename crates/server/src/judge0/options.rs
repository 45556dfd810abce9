//! Compiler options and arguments, and the sources that the options name.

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
        let named = Vec::from_iter((0..files.len()).filter(|&at| fits(pattern, &files[at].path)));
        if flag.starts_with('-') || !is_source || named.is_empty() {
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
fn fits(pattern: &str, path: &str) -> bool {
    let name_fits = |(pattern, name): (&str, &str)| {
        let Some((start, more)) = pattern.split_once('*') else { return pattern == name };
        let (middle, end) = more.rsplit_once('*').unwrap_or(("", more));
        let rest = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
        let find = |rest| {
            middle.split('*').try_fold(rest, |rest: &str, part| Some(rest.split_once(part)?.1))
        };
        rest.and_then(find).is_some()
    };
    pattern.split('/').count() == path.split('/').count()
        && pattern.split('/').zip(path.split('/')).all(name_fits)
}
