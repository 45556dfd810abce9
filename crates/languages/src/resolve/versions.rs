//! Knows the names that people and their tools give to another version of a file.

use judge_model::{Source, text};

use super::doubt::Doubt;

const MAX_COMPARED_FILES: usize = 200;
const VERSION_WORDS: [&str; 11] =
    ["", "v", "copy", "final", "old", "new", "draft", "backup", "bak", "fixed", "orig"];

/// Whether the name is the other's with a mark after it: `a (1).py`, `a_final.py`, `a - Copy.py`.
/// `a2.py` is not, since numbered files are more often parts than versions.
pub(crate) fn is_version_of(path: &str, original: &str) -> bool {
    let split = |path| text::leaf(path).rsplit_once('.').unwrap_or((text::leaf(path), ""));
    let ((stem, extension), (original_stem, original_extension)) = (split(path), split(original));
    let Some(mark) = stem.strip_prefix(original_stem) else { return false };
    let mut words = mark.split(|c: char| !c.is_alphabetic());
    // `deepcopy.py` is a word of its own, and `deepCopy.py` or `deep_copy.py` is not.
    extension.eq_ignore_ascii_case(original_extension)
        && (!mark.starts_with(char::is_lowercase) || mark.ends_with(|c: char| c.is_ascii_digit()))
        && !mark.chars().all(|c| c.is_ascii_digit() || c == '_')
        && words.all(|word| VERSION_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// The files such as `main.py.txt` that differ from the source which they are named after.
pub(super) fn saved_as_text(source: &Source, sources: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for file in &source.files {
        let Some((stem, "txt" | "bak" | "old" | "orig")) = file.path.rsplit_once('.') else {
            continue;
        };
        let mut originals = source.files.iter().filter(|other| other.path == stem);
        if originals.any(|it| sources.contains(&it.path) && it.contents != file.contents) {
            paths.push(file.path.clone());
        }
    }
    paths
}

pub(super) fn doubts_among(paths: &[String]) -> Vec<Doubt> {
    let paths = &paths[..paths.len().min(MAX_COMPARED_FILES)];
    let mut doubts = Vec::new();
    for copy in paths {
        if let Some(file) = paths.iter().find(|file| is_version_of(copy, file)) {
            doubts.push(Doubt::TwoVersions { file: file.clone(), copy: copy.clone() });
        }
    }
    doubts
}
