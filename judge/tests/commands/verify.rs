//! `judge verify`: faults, the table, the cache and contests.

use std::fs;

use serde_json::{Value, json};

use crate::package::{add_test, checker, found, printing, solution, sum, verified};
use crate::support::Scratch;

fn verdicts(solution: &Value) -> Vec<&str> {
    let tests = solution["tests"].as_array().unwrap().iter();
    tests.map(|test| test["verdict"].as_str().unwrap()).collect()
}

#[test]
fn a_sound_package_passes_without_a_warning() {
    let scratch = sum();
    let document = verified(&scratch, 0);
    assert_eq!(document["status"], "sound");
    assert_eq!(document["warnings"], json!([]));
    assert_eq!(document["not_checked"], json!([]));
    let checked = json!({"inputs": 3, "validator_cases": 1, "answers": 0, "solutions": 3});
    assert_eq!(document["checked"], checked);
    assert_eq!(verdicts(solution(&document, "wrong_answer/or.c")), ["AC", "WA", "WA"]);
    scratch.judge(&["verify", "sum"]).exits(0).says(". WW\n").says("sum: sound\n");
}

#[test]
fn a_wrong_answer_file_is_blamed_and_not_the_solutions() {
    let scratch = sum();
    scratch.write("sum/data/secret/1.ans", "7\n");
    let document = verified(&scratch, 1);
    assert_eq!(found(&document["faults"]), ["wrong-answer-file data/secret/1.ans"]);
    scratch
        .judge(&["verify", "sum"])
        .exits(1)
        .says("is probably wrong")
        .says("1 | 7")
        .says("1 | 6");
}

#[test]
fn solutions_that_disagree_do_not_convict_the_answer_file() {
    let scratch = sum();
    scratch.write("sum/submissions/accepted/plus.c", printing("a + b + (a == 3)"));
    scratch.write("sum/submissions/accepted/swapped.c", printing("a + b - (a == 3)"));
    assert_eq!(
        found(&verified(&scratch, 1)["faults"]),
        ["unexpected-result accepted/plus.c", "unexpected-result accepted/swapped.c"]
    );
}

#[test]
fn with_one_accepted_solution_both_it_and_the_answer_file_are_named() {
    let scratch = sum();
    fs::remove_file(scratch.path("sum/submissions/accepted/swapped.c")).unwrap();
    scratch.write("sum/data/secret/1.ans", "7\n");
    let outcome = scratch.judge(&["verify", "sum"]).exits(1);
    outcome.says("accepted/plus.c gets WA on secret/1").says("data/secret/1.ans");
}

#[test]
fn an_illegal_input_is_blamed_for_the_failures_on_it() {
    let scratch = sum();
    scratch.write("sum/data/secret/3.in", "100 1\n").write("sum/data/secret/3.ans", "0\n");
    assert_eq!(found(&verified(&scratch, 1)["faults"]), ["invalid-input data/secret/3.in"]);
    scratch.judge(&["verify", "sum"]).says("expected two numbers below 100");
}

#[test]
fn misfiled_solutions_are_named() {
    let scratch = sum();
    scratch.write("sum/submissions/accepted/or.c", printing("a | b"));
    scratch.write("sum/submissions/accepted/typo.c", printing("a + nonesuch"));
    scratch.write("sum/submissions/wrong_answer/right.c", printing("a + b"));
    // Its first failure is WA, but the folder's rule covers every test.
    scratch.write("sum/submissions/wrong_answer/crash.c", printing("a == 99 ? (abort(), 0) : 0"));
    assert_eq!(
        found(&verified(&scratch, 1)["faults"]),
        [
            "compile-error accepted/typo.c",
            "unexpected-result accepted/or.c",
            "unexpected-result wrong_answer/crash.c",
            "unexpected-result wrong_answer/right.c",
        ]
    );
    let outcome = scratch.judge(&["verify", "sum"]).says("nonesuch");
    outcome.says("crash.c gets RTE on secret/2").says("right.c passes every test");
}

#[test]
fn the_validators_are_held_to_their_cases() {
    let scratch = sum();
    scratch.write("sum/data/invalid_input/legal.in", "1 1\n");
    scratch.write("sum/data/invalid_input/crlf.in", "1 1\r\n");
    for (case, output) in [
        ("invalid_output/right", "3\n"),
        ("invalid_output/wrong", "4\n"),
        ("valid_output/right", " 3"),
        ("valid_output/wrong", "4\n"),
    ] {
        add_test(&scratch, &format!("sum/data/{case}"), 1, 2);
        scratch.write(&format!("sum/data/{case}.out"), output);
    }
    assert_eq!(
        found(&verified(&scratch, 1)["faults"]),
        [
            "invalid-input-accepted data/invalid_input/legal.in",
            "invalid-output-accepted data/invalid_output/right.out",
            "valid-output-rejected data/valid_output/wrong.out",
        ]
    );
}

#[test]
fn a_validator_or_checker_that_is_broken_is_named() {
    let crashing = "#include <stdlib.h>\nint main(void) { abort(); }\n";
    for (file, source, kind, name) in [
        ("input_validators/validate.c", "oops\n", "broken-program", "validate.c"),
        ("input_validators/validate.c", crashing, "validator-crash", "validate.c"),
        ("output_validator/check.c", "oops\n", "broken-program", "output_validator"),
        ("output_validator/check.c", crashing, "judge-error", "output_validator"),
    ] {
        // Deriving a time limit needs the checker before anything is verified.
        for metadata in
            [crate::package::METADATA, crate::package::METADATA.split("limits").next().unwrap()]
        {
            let scratch = sum();
            scratch.write("sum/problem.yaml", metadata).write(&format!("sum/{file}"), source);
            let faults = found(&verified(&scratch, 1)["faults"]);
            assert!(
                faults.iter().all(|fault| fault.starts_with(kind) && fault.contains(name)),
                "{faults:?}"
            );
        }
    }
}

#[test]
fn a_validator_that_refuses_everything_is_named_first() {
    let scratch = sum();
    scratch.write("sum/input_validators/validate.c", "int main(void) { return 0; }\n");
    let faults = found(&verified(&scratch, 1)["faults"]);
    assert!(
        faults[0].starts_with("all-inputs-refused") && faults[0].ends_with("validate.c"),
        "{faults:?}"
    );
    scratch.judge(&["verify", "sum"]).says("not 42");
}

#[test]
fn an_answer_file_that_the_checker_rejects_is_wrong_unless_most_are_hints() {
    let scratch = sum();
    scratch.write("sum/output_validator/check.c", checker("clean && got == a + b ? 42 : 43"));
    assert_eq!(verified(&scratch, 0)["checked"]["answers"], 3);
    scratch.write("sum/data/secret/1.ans", "7\n");
    assert_eq!(found(&verified(&scratch, 1)["faults"]), ["wrong-answer-file data/secret/1.ans"]);
    for test in ["sample/1", "secret/1", "secret/2"] {
        scratch.write(&format!("sum/data/{test}.ans"), "possible\n");
    }
    assert_eq!(verified(&scratch, 0)["warnings"][0]["kind"], "answers-are-not-outputs");
}

#[test]
fn a_scoring_problem_runs_only_what_its_rules_need() {
    let scratch = Scratch::new();
    scratch.write("sum/problem.yaml", format!("{}type: scoring\n", crate::package::METADATA));
    for (group, points, first) in [("even", 30, 2), ("odd", 70, 1)] {
        scratch.write(
            &format!("sum/data/secret/{group}/test_group.yaml"),
            format!("max_score: {points}\n"),
        );
        for test in 0..3 {
            add_test(&scratch, &format!("sum/data/secret/{group}/{test}"), first + 2 * test, 1);
        }
    }
    scratch.write("sum/submissions/accepted/plus.c", printing("a + b"));
    scratch.write("sum/submissions/partial/or.c", printing("a | b"));
    scratch.write("sum/submissions/submissions.yaml", "partial/or.c:\n  score: 30\n");
    let document = verified(&scratch, 0);
    let partial = solution(&document, "partial/or.c");
    assert_eq!(partial["score"], 30.0);
    assert_eq!(verdicts(partial), ["AC", "AC", "AC", "WA"]);

    scratch.write("sum/submissions/submissions.yaml", "partial/or.c:\n  score: [50, 60]\n");
    scratch
        .judge(&["verify", "sum"])
        .exits(1)
        .says("partial/or.c scores 30")
        .says("expects 50 to 60");
}

#[test]
fn a_solution_in_an_unknown_language_is_skipped() {
    let scratch = sum();
    scratch.write("sum/submissions/accepted/sum.adb", "procedure Sum is begin null; end;\n");
    assert_eq!(solution(&verified(&scratch, 0), "accepted/sum.adb")["status"], "skipped");
    scratch.judge(&["verify", "sum"]).says("skipped").says("sound as far as checked");
}

#[test]
fn a_folder_with_nothing_to_check_is_not_called_sound() {
    let scratch = Scratch::new();
    add_test(&scratch, "sum/1", 1, 2);
    assert_eq!(verified(&scratch, 0)["status"], "unchecked");
    let outcome = scratch.judge(&["verify", "sum"]).says("nothing could be checked");
    assert!(!outcome.stdout.contains("sound"));
    scratch.judge(&["verify", "sum", "--strict"]).exits(1).says("add an accepted solution");
}

#[test]
fn only_what_changed_runs_again() {
    let scratch = Scratch::with_own_cache();
    crate::package::write(&scratch, "sum");
    let fresh = |flags: &[&str]| {
        let document =
            scratch.judge(&[&["verify", "sum", "--json"], flags].concat()).exits(0).json();
        let solutions = document["solutions"].as_array().unwrap().iter();
        let tests = solutions.map(|solution| solution["tests"].as_array().unwrap());
        Vec::from_iter(
            tests.map(|tests| tests.iter().filter(|test| test["cached"] == false).count()),
        )
    };
    assert_eq!(fresh(&[]), [3, 3, 3]);
    assert_eq!(fresh(&[]), [0, 0, 0]);
    scratch.judge(&["verify", "sum"]).says("* cached");
    scratch.write("sum/submissions/accepted/swapped.c", printing("a - -b"));
    assert_eq!(fresh(&[]), [0, 3, 0]);
    add_test(&scratch, "sum/data/secret/2", 7, 7);
    assert_eq!(fresh(&[]), [1, 1, 1]);
    assert_eq!(fresh(&["--no-cache"]), [3, 3, 3]);

    scratch.write(
        "sum/input_validators/validate.c",
        crate::package::VALIDATOR.replace("a >= 0", "a >= 2"),
    );
    assert_eq!(found(&verified(&scratch, 1)["faults"]), ["invalid-input data/sample/1.in"]);
}

#[test]
fn the_table_of_many_tests_fits_eighty_columns() {
    let scratch = sum();
    for test in 0..300 {
        add_test(&scratch, &format!("sum/data/secret/many-{test:03}"), test % 100, 10 + test / 100);
    }
    let long = "sum/submissions/wrong_answer/a_name_that_goes_on_and_on_and_on_and_on.c";
    scratch.write(long, printing("a + b + (a == 50)"));
    let outcome = scratch.judge(&["verify", "sum"]).exits(0).says("a mark shows");
    assert!(outcome.stdout.lines().all(|line| line.chars().count() <= 80), "{}", outcome.stdout);
    // The lines on the time limit name it too, if it happens to be the slowest.
    let is_its_row = |line: &&str| line.contains("a_name") && line.contains(" WA ");
    let row = outcome.stdout.lines().rfind(is_its_row).unwrap();
    assert_eq!(row.rsplit(' ').next().unwrap().matches('W').count(), 3, "{row}");
}

#[test]
fn solutions_are_chosen_by_path_folder_or_name() {
    let scratch = sum();
    for (glob, count) in
        [("accepted/*", 2), ("accepted/", 2), ("or.c", 1), ("sum/submissions/accepted/plus.c", 1)]
    {
        let document =
            scratch.judge(&["verify", "sum", "--json", "--solution", glob]).exits(0).json();
        assert_eq!(document["solutions"].as_array().unwrap().len(), count, "{glob}");
    }
    scratch.judge(&["verify", "sum", "--solution", "pluss.c"]).exits(2).says("did you mean plus.c");
}

#[test]
fn one_broken_package_does_not_stop_a_contest() {
    let scratch = Scratch::new();
    for problem in ["a", "b", "c"] {
        crate::package::write(&scratch, &format!("contest/{problem}"));
    }
    scratch.write("contest/notes/todo.txt", "").write("contest/b/data/secret/1.ans", "7\n");
    scratch.judge(&["verify", "contest"]).exits(1).says("2 of 3 problems sound");

    scratch.write("contest/a/problem.yaml", "limits: [\n").write("contest/d.zip", "no zip");
    let document = scratch.judge(&["verify", "contest", "--json"]).exits(2).json();
    let problems = document["problems"].as_array().unwrap().iter();
    let statuses = Vec::from_iter(problems.map(|problem| &problem["status"]));
    assert_eq!(statuses, ["error", "unsound", "sound", "error"]);
}

#[test]
fn the_page_holds_the_solutions_and_the_faults() {
    let scratch = sum();
    scratch.write("sum/data/secret/1.ans", "<b>\n");
    scratch.judge(&["verify", "sum", "--html", "sum.html"]).exits(1);
    let page = scratch.read("sum.html");
    assert!(page.contains("swapped.c") && page.contains("wrong-answer-file"));
    assert!(!page.contains("<b>\n") && !page.contains("\"<b>"));
}

#[test]
fn a_part_of_a_package_can_be_verified_and_the_rest_is_named() {
    let scratch = Scratch::new();
    scratch.write("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 10}\n");
    for (test, answer) in [("good", "1\n"), ("bad", "2\n")] {
        scratch
            .write(&format!("p/data/secret/{test}.in"), "1\n")
            .write(&format!("p/data/secret/{test}.ans"), answer);
    }
    scratch
        .write("p/submissions/accepted/a.sh", "cat")
        .write("p/submissions/wrong_answer/b.sh", "cat");
    let whole = scratch.judge(&["verify", "p"]).exits(1).stdout;
    assert!(whole.starts_with("p: judged accepted/a.sh: WA, which is not expected\n"), "{whole}");
    let part = scratch.judge(&["verify", "p", "--test", "good", "--time-factor", "3"]).exits(0);
    part.says("time limit 30.00 s").says("not checked: 1 of 2 tests").says("multiplied by 3");
    let filtered = scratch.judge(&["verify", "p", "--solution", "b.sh"]).exits(0);
    filtered.says("1 solution that the filter left out: accepted/a.sh");
}
