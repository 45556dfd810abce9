//! What the name of a file or folder says about its student and its problem.

use std::collections::BTreeMap;

use crate::text::stem;

/// Who handed something in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Student {
    pub name: String,
    /// Moodle's or Canvas's number, which tells namesakes apart.
    pub id: Option<String>,
    /// Moodle numbers students afresh for each problem; Canvas does not.
    pub has_lasting_id: bool,
}

/// A name that Moodle or Canvas made.
#[derive(Debug, PartialEq)]
pub(super) struct Download<'a> {
    pub student: Student,
    pub late: bool,
    /// The name that the student gave the file; empty for a folder.
    pub file: &'a str,
    /// Canvas's number for the upload, which rises with time.
    pub upload: Option<u64>,
}

impl Student {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), id: None, has_lasting_id: false }
    }
}

pub(super) fn download(name: &str) -> Option<Download<'_>> {
    moodle(name).or_else(|| canvas(name))
}

/// What each of a folder's names says. No two of Canvas's share an upload,
/// so names like `hw_2024_10_ann.py` and `hw_2024_10_bo.py` stay ordinary.
pub(super) fn downloads<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Option<Download<'a>>> {
    let all: Vec<_> = names.map(download).collect();
    let upload = |download: &Download<'_>| Some((download.student.clone(), download.upload?));
    let mut counts = BTreeMap::new();
    for key in all.iter().flatten().filter_map(upload) {
        *counts.entry(key).or_insert(0) += 1;
    }
    let is_unique = |download: &Download<'_>| upload(download).is_none_or(|key| counts[&key] == 1);
    all.into_iter().map(|download| download.filter(is_unique)).collect()
}

/// `Full Name_ID_assignsubmission_file`, then perhaps `_` and the file.
fn moodle(name: &str) -> Option<Download<'_>> {
    let (who, rest) = name.split_once("_assignsubmission_")?;
    let (student, id) = who.rsplit_once('_').filter(|(_, id)| is_digits(id))?;
    Some(Download {
        student: Student { id: Some(id.to_owned()), ..Student::named(student) },
        late: false,
        file: rest.split_once('_').map_or("", |(_, file)| file),
        upload: None,
    })
}

/// `lastfirst[_LATE]_USERID_FILEID_FILE`, or `[LATE_]anon_ID_FILEID_FILE`.
fn canvas(name: &str) -> Option<Download<'_>> {
    let is_late = |word: &str| word.eq_ignore_ascii_case("late");
    // Stricter than digits, so that `lab_1_02_x.py` stays an ordinary name.
    let is_id = |word: &str| is_digits(word) && word.len() > 1 && !word.starts_with('0');
    let (first, rest) = name.split_once('_')?;
    let (second, after_second) = rest.split_once('_')?;
    let (student, late, rest) = match (first, second) {
        (first, "anon") if is_late(first) => ("anon", true, after_second),
        (first, second) if is_late(second) => (first, true, after_second),
        (first, _) => (first, false, rest),
    };
    let (id, rest) = rest.split_once('_')?;
    let (upload, file) = match rest.split_once('_') {
        Some((file_id, file)) if is_id(file_id) => (file_id.parse().ok(), file),
        None if matches!(rest, "text.html" | "link.html") => (None, rest),
        _ => return None,
    };
    (is_id(id) || student == "anon").then(|| Download {
        student: Student {
            name: student.to_owned(),
            id: Some(id.to_owned()),
            has_lasting_id: true,
        },
        late,
        file,
        upload,
    })
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// `Main-2.java` as `Main.java`: Canvas numbers a name that was used before.
pub(super) fn without_number(name: &str) -> String {
    let stem = stem(name);
    match stem.rsplit_once('-') {
        Some((base, number)) if is_digits(number) && !base.is_empty() => {
            format!("{base}{}", &name[stem.len()..])
        }
        _ => name.to_owned(),
    }
}

/// Whether two names differ at most in case, spaces and punctuation.
pub(super) fn alike(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let letters = name.chars().filter(|c| c.is_alphanumeric());
        letters.flat_map(char::to_lowercase)
    }
    letters(one).next().is_some() && letters(one).eq(letters(other))
}

/// The problem that `name` is, begins with or ends in, and the rest of the name.
pub(super) fn problem_in<'a>(name: &'a str, problems: &[&str]) -> Option<(usize, &'a str)> {
    let cuts = name.match_indices(['_', '-', ' ', '.']);
    let halves = cuts.map(|(cut, _)| (&name[..cut], &name[cut + 1..]));
    let readings = halves.flat_map(|(start, end)| [(start, end), (end, start)]);
    let matches = readings.chain([(name, "")]).filter_map(|(part, rest)| {
        let problem = problems.iter().position(|problem| alike(part, problem))?;
        Some((problem, rest))
    });
    matches.max_by_key(|(problem, _)| problems[*problem].len())
}

/// The problem that a path names: by a whole part of it, or else by a piece, the file's first.
pub(super) fn problem_on_path(path: &str, problems: &[&str]) -> Option<usize> {
    let matches = path.rsplit('/').filter_map(|part| problem_in(stem(part), problems));
    let (problem, _) = matches.min_by_key(|(_, rest)| !rest.is_empty())?;
    Some(problem)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(name: &str) -> Option<String> {
        let found = download(name)?;
        let Student { name, id, .. } = found.student;
        Some(format!("{name}|{}|{}|{}", id?, found.late, found.file))
    }

    #[test]
    fn downloads_are_told_from_ordinary_names() {
        for (name, expected) in [
            ("Student One_17_assignsubmission_file", "Student One|17|false|"),
            ("Student One_17_assignsubmission_file_", "Student One|17|false|"),
            ("P_4_assignsubmission_file_my_sum.py", "P|4|false|my_sum.py"),
            ("onestudent_101_5001_my_sum.py", "onestudent|101|false|my_sum.py"),
            ("onestudent_LATE_101_5001_a.c", "onestudent|101|true|a.c"),
            ("LATE_anon_x7Yq_5001_a.c", "anon|x7Yq|true|a.c"),
            ("onestudent_101_text.html", "onestudent|101|false|text.html"),
        ] {
            assert_eq!(read(name).as_deref(), Some(expected));
        }
        for name in ["student_01.py", "lab_1_2_x.py", "hw_2024_01_x.py", "a_b_c_d.c"] {
            assert_eq!(read(name), None, "{name}");
        }
    }

    #[test]
    fn the_longest_problem_name_wins() {
        let problems = ["sum", "two-sum"];
        assert_eq!(problem_in("s1_Two_Sum", &problems), Some((1, "s1")));
        assert_eq!(problem_in("sum-s1", &problems), Some((0, "s1")));
        assert_eq!(problem_in("TwoSum", &problems), Some((1, "")));
        assert_eq!(problem_in("summer", &problems), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_students_file_name_comes_back_whole(who in "[b-kéñ]{1,9}", file in "[a-z0-9é_. -]{1,20}") {
            for name in [
                format!("{who}_12_assignsubmission_file_{file}"),
                format!("{who}_12_345_{file}"),
            ] {
                prop_assert_eq!(read(&name), Some(format!("{who}|12|false|{file}")));
            }
        }
    }
}
