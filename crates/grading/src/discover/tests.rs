//! Whatever students and problems are called, a file is read rightly or somebody is told.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use judge_engine::{Languages, Store};
use judge_model::Task;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Class, discover};

/// S is the student and P the problem; I is the student's id, and U the upload's.
const LAYOUTS: [&str; 12] = [
    "S/P.c",
    "S/P/main.c",
    "P/S.c",
    "P/S/main.c",
    "S_P.c",
    "P-S.c",
    "S_P/main.c",
    "S_I_U_P.c",
    "S_LATE_I_U_P-1.c",
    "S_I_assignsubmission_file/P.c",
    "P/S_I_assignsubmission_file_main.c",
    "hw_1_S_attempt_2024-03-01-10-00-59_P.c",
];
const LAYOUTS_OF_ONE_PROBLEM: [&str; 6] =
    ["S.c", "S/main.c", "S/P.c", "S/src/main.c", "S_I_U_main.c", "S_I_assignsubmission_file/a.c"];

static LANGUAGES: LazyLock<Languages> =
    LazyLock::new(|| Languages::load(None, false, false).unwrap());

fn found_among<'a>(paths: impl Iterator<Item = &'a String>, problems: &[&str]) -> Class {
    let folder = tempfile::tempdir().unwrap();
    let (root, cache) = (folder.path().join("class"), folder.path().join("cache"));
    for path in paths.map(|path| root.join(path)) {
        assert!(path.starts_with(&root) && !path.iter().any(|part| part == ".."));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "int main() {}").unwrap();
    }
    let store = Store::open(Some(&cache), 1).unwrap();
    let tasks = Vec::from_iter(problems.iter().map(|name| Task::new(*name, Vec::new())));
    let found = discover(&LANGUAGES, &store, &root, &Vec::from_iter(&tasks), Vec::new());
    let mut class = found.unwrap();
    class.label(problems.len());
    class
}

/// The files that went to the wrong student or problem, or to none, with no mark on any row.
fn silent_mistakes(layout: &str, work: &[(&str, &str)], problems: &[&str]) -> Vec<String> {
    let students = Vec::from_iter(BTreeSet::from_iter(work.iter().map(|(student, _)| *student)));
    let mut truth = BTreeMap::new();
    for (upload, &(student, problem)) in work.iter().enumerate() {
        let id = 101 + students.binary_search(&student).unwrap();
        let path = layout.replace('S', "\0").replace('I', &id.to_string());
        let path = path.replace('U', &(5001 + upload).to_string()).replace('P', problem);
        truth.insert(path.replace('\0', student), (student, problem));
    }
    // Two students cannot hand in under one name.
    if truth.len() < work.len() {
        return Vec::new();
    }
    let class = found_among(truth.keys(), problems);
    let mistake = |(path, &(student, problem)): (&String, &(&str, &str))| {
        let row = class.hand_ins.iter().find(|one| one.path == *path && one.program.is_ok());
        let Some(row) = row else {
            let mut doubts = class.hand_ins.iter().flat_map(|one| &one.doubts);
            return doubts.next().is_none().then(|| format!("{path} is lost"));
        };
        let read = (&*row.student.name, problems[row.problem]);
        // Unless another file shows a student `s_two`, nothing speaks against `s` in `s_two_sum`.
        let is_unknown = class.hand_ins.iter().all(|one| one.student.name != student);
        let is_fair = read == (student, problem) || is_unknown && read.1.len() > problem.len();
        (!is_fair && row.doubts.is_empty()).then(|| format!("{path}: {read:?}"))
    };
    truth.iter().filter_map(mistake).collect()
}

#[test]
fn names_that_once_misled() {
    for (layout, work, problems) in [
        ("S_I_U_main.c", &[("a", "p"), ("a-a_a", "p")][..], &["p"][..]),
        ("S_P.c", &[("a_lab", "2"), ("a_lab", "lab2"), ("b", "2")], &["2", "lab2"]),
        ("S_P.c", &[("a_12", "12_max"), ("b", "max"), ("c", "max")], &["12_max", "max"]),
        ("S/P.c", &[("a", "max"), ("a_sum", "max"), ("sum_b", "sum")], &["max", "sum"]),
        ("S_I_U_P-1.c", &[("a", "lab"), ("a", "max"), ("b", "lab1")], &["lab", "lab1", "max"]),
    ] {
        assert_eq!(silent_mistakes(layout, work, problems), [""; 0]);
    }
}

/// Few words, so that names often hold or equal each other.
fn name() -> impl Strategy<Value = String> {
    let word = || select(&["a", "b", "1", "2", "12", "sum", "max", "lab", "team", "é"][..]);
    let more = prop::collection::vec((select(&["", "_", "-"][..]), word()), 0..3);
    (word(), more).prop_map(|(first, more)| {
        more.iter().fold(first.to_owned(), |name, (gap, word)| name + gap + word)
    })
}

/// Pieces of every kind of download, in any order.
fn any_path() -> impl Strategy<Value = String> {
    const PIECES: &str = "a|1|é|_|-| |(|)|#|~|\u{1}|\n|\u{202e}|.x|.zip|sum|anon|_LATE|_12|_5001\
        |99999999999999999999|_assignsubmission_|_attempt_2024-03-01-10-00-59|-submissions|text.html";
    let part = || {
        let piece = select(Vec::from_iter(PIECES.split('|')));
        prop::collection::vec(piece, 1..7).prop_map(|pieces| pieces.concat())
    };
    let folders = prop::collection::vec(part().prop_map(|name| name + "/"), 0..3);
    (folders, part(), select(&[".c", "..c", ".py.txt", ".txt"][..]))
        .prop_map(|(folders, name, extension)| folders.concat() + &name + extension)
}

proptest! {
    #[test]
    fn no_file_goes_astray_in_silence(
        students in prop::collection::btree_set(name(), 2..6),
        problems in prop::collection::btree_set(name(), 1..4),
        layout in any::<prop::sample::Index>(),
        missing in prop::collection::vec(prop::bool::weighted(0.2), 15),
    ) {
        let problems = Vec::from_iter(problems.iter().map(String::as_str));
        let layouts = if problems.len() == 1 { &LAYOUTS_OF_ONE_PROBLEM[..] } else { &LAYOUTS };
        let all = students.iter().enumerate().flat_map(|(index, student)| {
            problems.iter().map(move |problem| (index, (&**student, *problem)))
        });
        let kept = all.zip(missing).filter(|((index, _), is_missing)| *index < 2 || !is_missing);
        let work = Vec::from_iter(kept.map(|((_, one), _)| one));
        let layout = layout.get(layouts);
        // A word that every user's name begins with passes for part of Blackboard's title.
        let starts = BTreeSet::from_iter(work.iter().map(|(student, _)| student.split('_').next()));
        prop_assume!(starts.len() > 1 || !layout.contains("attempt"));
        let mistakes = silent_mistakes(layout, &work, &problems);
        prop_assert!(mistakes.is_empty(), "{layout} {work:?}: {mistakes:?}");
    }

    #[test]
    fn any_name_is_graded_or_listed(
        paths in prop::collection::btree_set(any_path(), 1..6),
        problems in select(vec![vec!["sum"], vec!["sum", "a", "1"], vec!["é", "-"]]),
    ) {
        let class = found_among(paths.iter(), &problems);
        let shown = class.hand_ins.iter().map(|one| &one.path);
        let shown = Vec::from_iter(shown.chain(class.strays.iter().map(|stray| &stray.path)));
        for path in paths.iter().map(|path| judge_model::text::one_line(path, 1000)) {
            let covers = |own: &&String| std::path::Path::new(&path).starts_with(own);
            prop_assert!(shown.iter().any(covers), "{path} is not in {shown:?}");
        }
        let labels = BTreeSet::from_iter(class.hand_ins.iter().map(|one| (one.problem, &one.label)));
        prop_assert_eq!(labels.len(), class.hand_ins.len());
    }
}
