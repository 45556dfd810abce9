//! Tells inputs from answers by their paths, and orders names as people do.

use std::cmp::Ordering;
use std::ops::Range;

const INPUT_WORDS: [&str; 5] = ["in", "input", "inp", "inputs", "i"];
/// Most trusted first: beside a `.ans`, a `.out` is what some solution printed.
const ANSWER_WORDS: [&str; 13] = [
    "ans", "answer", "answers", "expected", "exp", "ok", "sol", "a", "out", "output", "outputs",
    "res", "o",
];
/// Too common in other names to count anywhere but in an extension.
const ONLY_EXTENSIONS: [&str; 7] = ["i", "exp", "ok", "sol", "a", "res", "o"];
const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// The extension says so: `1.in`.
    Input,
    /// A word in the path says so: `input1.txt`, `in/1.txt`.
    LikelyInput,
    /// No extension, as in `01`: an input only beside `01.a`.
    Bare,
    /// With its place among [`ANSWER_WORDS`].
    Answer(usize),
}

/// The role of a file and the name of its test, which an input shares with its answer.
pub(super) fn classify(path: &str) -> Option<(Role, String)> {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let mut folder_role = None;
    let mut name = String::new();
    for folder in folders.split('/').filter(|folder| !folder.is_empty()) {
        match word_role(folder) {
            Some(role) => folder_role = Some(role),
            None => name.extend([folder, "/"]),
        }
    }
    let (role, stem) = classify_file(file, folder_role)?;
    name.push_str(&stem);
    name.truncate(name.trim_end_matches('/').len());
    Some((role, name))
}

fn classify_file(file: &str, folder_role: Option<Role>) -> Option<(Role, String)> {
    let (base, is_txt) = match file.rsplit_once('.') {
        Some((base, extension)) if extension.eq_ignore_ascii_case("txt") => (base, true),
        _ => (file, false),
    };
    let (stem, extension) = base.rsplit_once('.').unwrap_or((base, ""));
    let is_numbered = extension.starts_with(|c: char| c.is_ascii_digit());
    // `.i` and `.o` come from compilers, but `I.1` and `O.1` from USACO.
    let is_usaco = |word: &str| word.eq_ignore_ascii_case("i") || word.eq_ignore_ascii_case("o");
    if is_usaco(stem) && is_numbered {
        return Some((extension_role(stem)?, extension.to_owned()));
    }
    if let Some(role) = extension_role(extension).filter(|_| !is_usaco(extension)) {
        return Some((role, stem.to_owned()));
    }
    if !(is_txt || is_numbered || extension.is_empty()) {
        return None;
    }
    match (last_marker(base), folder_role) {
        (Some((role, at)), _) => {
            let (before, after) = (&base[..at.start], &base[at.end..]);
            let after = after.trim_start_matches(SEPARATORS);
            let rest = format!("{before}{after}");
            Some((folder_role.unwrap_or(role), rest.trim_end_matches(SEPARATORS).to_owned()))
        }
        (None, Some(role)) => Some((role, base.to_owned())),
        (None, None) => Some((Role::Bare, base.to_owned())),
    }
}

fn extension_role(word: &str) -> Option<Role> {
    let is = |known: &&str| known.eq_ignore_ascii_case(word);
    if INPUT_WORDS.iter().any(is) {
        return Some(Role::Input);
    }
    ANSWER_WORDS.iter().position(is).map(Role::Answer)
}

fn word_role(word: &str) -> Option<Role> {
    let is = |known: &&str| known.eq_ignore_ascii_case(word);
    match extension_role(word).filter(|_| !ONLY_EXTENSIONS.iter().any(is))? {
        Role::Input => Some(Role::LikelyInput),
        role => Some(role),
    }
}

/// The last whole word of the name that tells a role.
fn last_marker(name: &str) -> Option<(Role, Range<usize>)> {
    let mut end = name.len();
    for word in name.as_bytes().rsplit(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()) {
        let at = end - word.len()..end;
        end = at.start.saturating_sub(1);
        if let Some(role) = word_role(&name[at.clone()]) {
            return Some((role, at));
        }
    }
    None
}

/// Compares runs of digits as numbers and the rest without regard to case.
/// Only names that differ in nothing but case are equal.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| match run[0] {
            b'0'..=b'9' => {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                (b'0', digits.len(), digits)
            }
            other => (other.to_ascii_lowercase(), 0, &run[..0]),
        })
    }
    let lower = |byte: u8| byte.to_ascii_lowercase();
    parts(a).cmp(parts(b)).then_with(|| a.bytes().map(lower).cmp(b.bytes().map(lower)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn inputs_and_answers_of_every_naming_share_a_name() {
        for (input, answer, name) in [
            ("1.in", "1.ans", "1"),
            ("test/sample-1.IN", "test/sample-1.Out", "test/sample-1"),
            ("fill-in.in", "fill-in.out", "fill-in"),
            ("1.in.txt", "1.out.txt", "1"),
            ("I.7", "O.7", "7"),
            ("input/input00.txt", "output/output00.txt", "00"),
            ("in/big_1.txt", "out/big_1.txt", "big_1"),
            ("a/in/1.in", "a/out/1.out", "a/1"),
            ("task.in.3a", "task.out.3a", "task.3a"),
            ("é_1_in.txt", "é_1_ans.txt", "é_1"),
            ("3/input.txt", "3/output.txt", "3"),
            ("tests/01", "tests/01.a", "tests/01"),
        ] {
            let (input_role, input_name) = classify(input).unwrap();
            let (answer_role, answer_name) = classify(answer).unwrap();
            assert!(input_role <= Role::Bare && answer_role > Role::Bare, "{input}");
            assert_eq!((&*input_name, &*answer_name), (name, name));
        }
    }

    #[test]
    fn sources_and_objects_are_no_tests() {
        for path in ["input.cpp", "main.o", "in/gen.py", "README.md"] {
            assert_eq!(classify(path), None, "{path}");
        }
    }

    #[test]
    fn numbers_are_ordered_by_value() {
        let sorted = ["02", "2", "10", "99999999999999999999999", "a2", "A10", "b"];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, sorted);
    }

    proptest! {
        #[test]
        fn any_stem_pairs_its_in_with_its_ans(stem in "[a-cinoutéß0-9_. -]{0,12}[a-c0-9]") {
            let named = |extension| classify(&format!("{stem}.{extension}")).map(|found| found.1);
            prop_assert_eq!(named("in"), Some(stem.clone()));
            prop_assert_eq!(named("ans"), Some(stem.clone()));
            prop_assert!(named("txt").is_some());
        }

        #[test]
        fn the_order_is_transitive(mut names in prop::array::uniform3("[0-2aB/]{0,4}")) {
            names.sort_by(|a, b| natural_order(a, b));
            prop_assert!(natural_order(&names[0], &names[2]).is_le());
        }
    }
}
