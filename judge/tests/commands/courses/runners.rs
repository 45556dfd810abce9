//! Each framework's own runner beside `judge`, on the assignments in `tests/courses/`.

use std::path::Path;

use serde_json::{Value, json};

use super::{judge, with_pytest};
use crate::support::class::results;
use crate::support::{Outcome, Scratch, have};

const TOP: &str = env!("CARGO_MANIFEST_DIR");

fn solution(path: &str) -> String {
    std::fs::read_to_string(format!("{TOP}/tests/courses/{path}")).unwrap()
}

/// Grades a class of which each hands in one file, and gives each one's row with what the runner says.
fn graded(name: &str, file: &str, class: &[String], runner: &[&str]) -> Vec<(Value, Value)> {
    let (scratch, folder) = (Scratch::new(), format!("{TOP}/tests/courses/{name}"));
    for (number, code) in class.iter().enumerate() {
        scratch.write(&format!("class/s{number}/{}", file.rsplit('/').next().unwrap()), code);
    }
    let run = judge(&scratch, &["grade", &folder, "class", "--out", "out", "--time-limit", "60"]);
    assert!(!run.stderr.contains("unnoticed"), "{}", run.stderr);
    run.exits(0);
    let own = |code: &String| {
        let copy = Scratch::new();
        copy.copy_from(Path::new(&folder)).write(file, code);
        let line = format!("python3 -B {TOP}/../scripts/course_runner.py {}", runner.join(" "));
        Outcome::of(with_pytest(&mut copy.shell(&line))).exits(0).json()
    };
    let rows = results(&scratch, "out")["submissions"].as_array().unwrap().clone();
    rows.into_iter().zip(class.iter().map(own)).collect()
}

fn name_of(test: &Value) -> &str {
    test["name"].as_str().unwrap().rsplit(".py::").next().unwrap()
}

/// No honest row is marked, and each pass is confirmed.
fn passes(row: &Value) -> Vec<&str> {
    assert_eq!(row["review"], json!([]), "{row:#}");
    let passed = row["tests"].as_array().unwrap().iter().filter(|test| test["verdict"] == "AC");
    let passed = passed.inspect(|test| assert_eq!(test["check"], "confirmed", "{test:#}"));
    let mut names = Vec::from_iter(passed.map(name_of));
    names.sort_unstable();
    names
}

fn passes_there(own: &Value) -> Vec<&str> {
    let passed = own.as_object().unwrap().iter().filter(|it| it.1[0] == true || it.1[0][0] == true);
    let mut names = Vec::from_iter(passed.map(|(name, _)| &**name));
    names.sort_unstable();
    names
}

#[test]
fn each_result_is_pytests() {
    if !have(&["pytest"]) {
        return;
    }
    let right = solution("pytest/solution/shop/till.py");
    let class = [
        right.clone(),
        right.replace("sum(prices)", "max(prices)").replace("SOLD.append(price)", "pass"),
        right.replace("raise Empty", "raise ValueError").replace("price - random", "random"),
    ];
    let rows = graded("pytest", "shop/till.py", &class, &["pytest", "tests"]);
    for ((row, own), count) in rows.iter().zip([17, 13, 15]) {
        // A hidden case goes by its number here.
        let own = own.to_string().replace("test_total[prices2-8013]", "test_total[3]");
        assert_eq!(passes(row), passes_there(&serde_json::from_str(&own).unwrap()));
        assert_eq!(passes(row).len(), count);
    }
}

fn class_of_words() -> [String; 3] {
    let right = solution("unittest/solution/words.py");
    let crashes = right.replace("key=len", "key=size");
    [right.clone(), right.replace("len(text.split())", "len(text.split(' '))"), crashes]
}

#[test]
fn each_result_is_unittests() {
    if !have(&["python3"]) {
        return;
    }
    let rows = graded("unittest", "words.py", &class_of_words(), &["unittest"]);
    for ((row, own), count) in rows.iter().zip([7, 5, 4]) {
        assert_eq!(passes(row), passes_there(own));
        assert_eq!(passes(row).len(), count);
    }
}

#[test]
fn each_score_is_gradescopes() {
    if !have(&["pytest"]) {
        return;
    }
    let rows = graded("gradescope", "words.py", &class_of_words(), &["gradescope", "tests"]);
    for ((row, own), score) in rows.iter().zip([31.5, 12.0, 24.5]) {
        let scores = own.as_object().unwrap().values().map(|it| it[0][1].as_f64().unwrap());
        assert_eq!([row["score"].as_f64().unwrap(), scores.sum()], [score; 2]);
        assert_eq!(passes(row), passes_there(own));
    }
}

#[test]
fn what_gradescope_would_do_otherwise_is_refused_by_name() {
    if !have(&["pytest"]) {
        return;
    }
    for (file, old, new, cause) in [
        ("run_tests.py", "stream=file", "post_processor=print", "`post_processor`"),
        ("run_autograder", "python3 run", "curl x\npython3 run", "not understood: `curl x`"),
        ("tests/test_more.py", "class More", "@weight(1)\nclass More", "@weight is on the class"),
        ("tests/test_more.py", "leaderboard, ", "leaderboard, available_from, ", "available_from"),
        ("tests/test_more.py", "\"a\"", "\"/autograder/source/a\"", "no /autograder/source/a"),
    ] {
        let scratch = Scratch::new();
        scratch.copy_from(Path::new(&format!("{TOP}/tests/courses/gradescope")));
        scratch.write(file, scratch.read(file).replace(old, new)).write("s/words.py", "");
        judge(&scratch, &["run", ".", "s"]).exits(2).says(cause);
    }
}
