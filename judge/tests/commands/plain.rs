//! Folders of input and answer files.

use std::os::unix::fs::symlink;

use crate::support::Scratch;

const ECHO: &str = "#include <stdio.h>\nint main(void) { char b[4096]; for (size_t n; (n = fread(b, 1, sizeof b, stdin));) fwrite(b, 1, n, stdout); }\n";

fn folder(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("echo.c", ECHO);
    for (path, contents) in files {
        scratch.write(&format!("contest/t/{path}"), contents);
    }
    scratch
}

/// The names of the tests, all of which echoing must pass.
fn judged(scratch: &Scratch) -> Vec<String> {
    let report = scratch.judge(&["run", "contest/t", "echo.c", "--json"]).exits(0).json();
    let tests = report["tests"].as_array().unwrap().iter();
    tests.map(|test| test["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_common_naming_pairs_up_in_natural_order() {
    for (input, answer, name) in [
        ("#.in", "#.ans", "#"),
        ("T#.IN", "t#.Out", "T#"),
        ("test/sample-#.in", "test/sample-#.out", "test/sample-#"),
        ("input/input#.txt", "output/output#.txt", "#"),
        ("in/#.txt", "out/#.txt", "#"),
        ("I.#", "O.#", "#"),
        ("task.in.#", "task.out.#", "task.#"),
        ("#", "#.a", "#"),
    ] {
        let scratch = folder(&[("README.md", ""), ("notes.txt", ""), (".1.in", ""), ("1.in~", "")]);
        for number in ["10", "2", "1"] {
            for pattern in [input, answer] {
                scratch.write(&format!("contest/t/{}", pattern.replace('#', number)), number);
            }
        }
        assert_eq!(judged(&scratch), ["1", "2", "10"].map(|number| name.replace('#', number)));
    }
}

#[test]
fn an_ans_file_wins_over_a_solutions_leftover_output() {
    let scratch = folder(&[
        ("1.in", "\u{feff}a\r\n"),
        ("1.ans", "a"),
        ("1.out", "stale"),
        ("a.out", "\x7fELF"),
    ]);
    assert_eq!(judged(&scratch), ["1"]);
}

#[test]
fn case_counts() {
    let scratch = folder(&[("1.in", "yes\n"), ("1.ans", "YES\n")]);
    scratch.judge(&["run", "contest/t", "echo.c"]).exits(1).says("WA");
}

#[test]
fn a_missing_answer_is_named_unless_a_checker_needs_none() {
    let scratch = folder(&[("1.in", "a"), ("1.ans", "a"), ("2.in", "b")]);
    scratch
        .judge(&["verify", "contest/t"])
        .exits(2)
        .says("contest/t/2.in: no answer file 2.ans or 2.out");
    scratch.write("check.c", "int main(int argc, char **argv) { return argc == 4 ? 42 : 1; }");
    scratch.judge(&["run", "contest/t", "echo.c", "--checker", "check.c"]).exits(0);
}

#[test]
fn files_without_a_partner_are_named() {
    let scratch = folder(&[("1.in", "a"), ("1.ans", "a"), ("2.ans", "b"), ("input.txt", "c")]);
    let outcome = scratch.judge(&["run", "contest/t", "echo.c"]).exits(0);
    outcome.says("2.ans has no input").says("input.txt has no answer");
}

#[test]
fn the_output_limit_leaves_room_for_the_largest_answer() {
    let large = "1234567\n".repeat(65 << 17);
    assert_eq!(judged(&folder(&[("1.in", &large), ("1.ans", &large)])), ["1"]);
}

#[test]
fn a_test_may_link_into_the_contest_and_no_further() {
    let scratch = folder(&[("1.ans", "a"), ("../shared.txt", "a"), ("../../private.txt", "a")]);
    symlink("../shared.txt", scratch.path("contest/t/1.in")).unwrap();
    symlink("../../private.txt", scratch.path("contest/t/unrelated")).unwrap();
    symlink("nowhere", scratch.path("contest/t/broken")).unwrap();
    assert_eq!(judged(&scratch), ["1"]);
    scratch.write("contest/t/2.ans", "a");
    symlink("../../private.txt", scratch.path("contest/t/2.in")).unwrap();
    scratch.judge(&["run", "contest/t", "echo.c"]).exits(2).says("2.in: a link leads to");
}

#[test]
fn a_marking_file_that_is_empty_or_cut_short_is_an_error() {
    for (file, text, cause) in [
        ("problem.json", "", "is empty"),
        ("problem.json", "{\"name\": \"a\", \"task_t", "is cut short"),
        ("task.yaml", "\n", "is empty"),
        ("info.toml", "\0\0\0", "is empty"),
        ("domjudge-problem.ini", "", "is empty"),
        ("tests.yaml", "\u{feff}", "is empty"),
        ("tests.yaml", "name: a\ntime_l", "is cut short"),
        ("problem.xml", "", ""),
        ("problem.xml", "<problem short-name=\"a\"><judging>", ""),
    ] {
        let scratch = Scratch::new();
        scratch.batch().write(&format!("p/{file}"), text).write("s.sh", "echo ok");
        scratch.judge(&["run", "p", "s.sh"]).exits(2).says(&format!("p/{file}")).says(cause);
    }
}
