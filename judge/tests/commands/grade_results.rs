//! What `judge grade` writes, keeps and runs again.

use serde_json::json;

use crate::support::Scratch;
use crate::support::class::{
    BROKEN, Background, GRADE, classroom, half_right, journaled, results, right, rows, sleepy,
    wait_until, with,
};

fn tests_run(scratch: &Scratch, more: &[&str]) -> u64 {
    let outcome = scratch.judge(&with(&with(&GRADE, &["--json"]), more)).exits(0);
    assert_eq!(outcome.json(), results(scratch, "out"));
    outcome.json()["tests_run"].as_u64().unwrap()
}

#[test]
fn the_tables_and_junit_agree_and_hold_no_formula() {
    let scratch = classroom();
    scratch
        .write("class/=1+1.c", right())
        .write("class/a,\"<b>&.c", half_right())
        .write("class/s3.c", BROKEN);
    scratch.judge(&GRADE).exits(0).says("3 submissions: 1 AC, 1 WA, 1 CE");
    assert_eq!(
        rows(&scratch, &["submission", "verdict", "score", "passed"]),
        ["'=1+1.c AC 100 4", "a,\"<b>&.c WA 50 2", "s3.c CE 0 0"]
    );
    let wrong = &results(&scratch, "out")["submissions"][1];
    assert_eq!(wrong["tests"][3]["detail"]["difference"]["expected"], "14");

    let junit = scratch.read("out/junit.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let all = junit.root_element();
    assert_eq!((all.attribute("tests"), all.attribute("failures")), (Some("9"), Some("3")));
    assert!(all.children().any(|suite| suite.attribute("name") == Some("sum/a,\"<b>&")));
}

#[test]
fn only_what_a_change_touches_is_run_again() {
    let scratch = classroom();
    scratch
        .write("class/s1.c", right())
        .write("class/s2.c", half_right())
        .write("class/s3.c", BROKEN);
    assert_eq!(tests_run(&scratch, &[]), 8);
    assert_eq!(tests_run(&scratch, &[]), 0);
    assert_eq!(results(&scratch, "out")["changes"], json!([]));

    scratch.write("class/s3.c", right());
    scratch.judge(&GRADE).says("s3 on sum: CE (0) -> AC (100)").says("run: 4, reused: 8");

    scratch.write("sum/4.ans", "0\n");
    assert_eq!(tests_run(&scratch, &[]), 3);
    let changes = &results(&scratch, "out")["changes"];
    assert_eq!(changes.as_array().unwrap().len(), 3);
    assert_eq!((&changes[0]["old_verdict"], &changes[0]["verdict"]), (&json!("AC"), &json!("WA")));

    assert_eq!(tests_run(&scratch, &["--time-limit", "7"]), 12);
    assert_eq!(tests_run(&scratch, &["--fresh"]), 12);
}

#[test]
fn a_killed_grading_goes_on_and_doubles_nothing() {
    let scratch = classroom();
    for number in 1..=6 {
        scratch.write(&format!("class/s{number}.c"), sleepy(200));
    }
    let one_job = with(&GRADE, &["--jobs", "1"]);
    for at_least in [1, 6] {
        let grading = Background::start(&mut scratch.command(&one_job));
        wait_until("results in the journal", || journaled(&scratch) >= at_least);
        drop(grading);
    }
    let kept = journaled(&scratch) as u64;
    assert_eq!(tests_run(&scratch, &[]), 24 - kept);
    assert_eq!(journaled(&scratch), 24);
    assert_eq!(rows(&scratch, &["verdict"]), ["AC"; 6]);
}

#[test]
fn two_gradings_never_share_a_folder() {
    let scratch = classroom();
    scratch.write("class/s1.c", right()).write("out/journal.jsonl", "");
    let held = std::fs::File::open(scratch.path("out/journal.jsonl")).unwrap();
    held.lock().unwrap();
    scratch.judge(&GRADE).exits(2).says("another `judge grade` is writing here");
}

#[test]
fn a_damaged_result_is_made_again() {
    let scratch = classroom();
    scratch.write("class/s1.c", right());
    scratch.judge(&GRADE).exits(0);
    let damaged = scratch.read("out/journal.jsonl").replacen("\"verdict\"", "\0", 1);
    scratch.write("out/journal.jsonl", damaged);
    scratch.judge(&GRADE).exits(0).says("1 damaged line").says("run: 1, reused: 3");
}

#[test]
fn a_time_factor_applies_to_its_language_alone() {
    let scratch = classroom();
    let spins = "#include <time.h>\n".to_owned()
        + &crate::support::class::program(
            r#"while (a == 1 && clock() < 400000) {} printf("%ld\n", a + b);"#,
        );
    scratch.write("class/s1.c", &spins).write("class/s2.cpp", &spins);
    if !crate::support::have(&["g++"]) {
        return;
    }
    scratch.judge(&with(&GRADE, &["--time-limit", "0.2", "--time-factor", "C=20"])).exits(0);
    assert_eq!(rows(&scratch, &["language", "verdict"]), ["c AC", "cpp TLE"]);
}

fn package(scratch: &Scratch, yaml: &str, tests: &[(&str, u32)]) {
    let head = "problem_format_version: 2025-09\nname: Sum\nlimits:\n  time_limit: 2\n";
    scratch.write("sum/problem.yaml", format!("{head}{yaml}"));
    for (name, a) in tests {
        scratch.write(&format!("sum/data/{name}.in"), format!("{a} 10\n"));
        scratch.write(&format!("sum/data/{name}.ans"), format!("{}\n", a + 10));
    }
}

#[test]
fn a_package_is_scored_by_its_groups() {
    let scratch = Scratch::new();
    let tests = [("secret/g1/1", 1), ("secret/g2/1", 2), ("secret/g2/2", 5)];
    package(&scratch, "type: scoring\n", &tests);
    scratch
        .write("sum/data/secret/g1/test_group.yaml", "max_score: 30\n")
        .write("sum/data/secret/g2/test_group.yaml", "max_score: 70\n")
        .write("class/s1.c", right())
        .write("class/s2.c", half_right())
        .write("class/s3.c", BROKEN);
    scratch.judge(&GRADE).exits(0);
    assert_eq!(rows(&scratch, &["score", "max_score"]), ["100 100", "30 100", "0 100"]);
}

#[test]
fn feedback_leaks_nothing_of_secret_tests_or_other_students() {
    let scratch = Scratch::new();
    package(&scratch, "", &[("sample/1", 4_242_400), ("secret/1", 7_777_700)]);
    let echoes =
        crate::support::class::program(r#"fprintf(stderr, "%ld\n", a); printf("%ld\n", a);"#);
    let exits =
        crate::support::class::program(r#"printf("%ld\n", a + b); return a == 7777700 ? 123 : 0;"#);
    scratch.write("class/echoes.c", echoes).write("class/exits.c", exits);
    scratch.judge(&GRADE).exits(0);
    let page = scratch.read("out/feedback/echoes.html");
    assert!(page.contains("4242410") && !page.contains("77777") && !page.contains("exits"));
    assert!(!scratch.read("out/feedback/exits.html").contains("code 123"));

    scratch.judge(&with(&GRADE, &["--feedback", "full"])).exits(0);
    assert!(scratch.read("out/feedback/echoes.html").contains("7777710"));
    assert!(scratch.read("out/feedback/exits.html").contains("code 123"));

    scratch.write("out/feedback/mine.html", "");
    scratch.judge(&with(&GRADE, &["--feedback", "none"])).exits(0);
    assert_eq!(std::fs::read_dir(scratch.path("out/feedback")).unwrap().count(), 1);
}

#[test]
fn a_judge_error_leaves_the_score_open_and_is_tried_again() {
    let scratch = classroom();
    scratch.write("class/s1.c", right()).write("checker.c", "int main(void) { return 1; }");
    let grade = with(&GRADE, &["--checker", "checker.c"]);
    for _ in 0..2 {
        scratch.judge(&grade).exits(3).says("without a score").says("run: 4, reused: 0");
    }
    assert_eq!(rows(&scratch, &["verdict", "score"]), ["JE "]);
}

#[test]
fn answers_may_be_regular_expressions_and_a_broken_one_blames_nobody() {
    let scratch = Scratch::new();
    scratch.write("sum/1.in", "1 2\n").write("sum/1.ans", "(Sum:|total is) 3(\\.0+)?$\r\n");
    scratch.write("class/s1.sh", "echo The total is 3.0").write("class/s2.sh", "echo Sum: 35");
    let grade = with(&GRADE, &["--match", "regex"]);
    scratch.judge(&grade).exits(0).says("does not match the pattern");
    assert_eq!(rows(&scratch, &["score"]), ["100", "0"]);
    scratch.write("sum/1.ans", "(3\n");
    scratch.judge(&grade).exits(2).says("1.ans: the answer `(3` is not a regular expression");
}
