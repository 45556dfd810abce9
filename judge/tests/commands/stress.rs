//! `judge stress`, on a problem that asks for the largest of N numbers.

use serde_json::Value;

use crate::support::largest::{self, scratch, solution};
use crate::support::{Outcome, Scratch};

/// Forgets the last number.
fn skips_last() -> String {
    solution("if (i == 0 || (i < n - 1 && x > best)) best = x;")
}

/// Runs with no package, and with budgets that no load can use up.
fn stress(scratch: &Scratch, args: &[&str]) -> Outcome {
    let defaults = [
        ["--generator", "gen.c"],
        ["--reference", "right.c"],
        ["--seed", "1"],
        ["--runs", "100"],
        ["--shrink-seconds", "600"],
    ];
    let unset = defaults.iter().filter(|[flag, _]| !args.contains(flag)).flatten();
    scratch.judge(&Vec::from_iter(["stress"].iter().chain(args).chain(unset).copied()))
}

fn failure(outcome: Outcome) -> Value {
    outcome.exits(1).json()["failure"].clone()
}

#[test]
fn a_wrong_answer_is_shrunk_saved_and_can_be_run_again() {
    let scratch = scratch();
    scratch.write("wrong.c", skips_last()).write("out/wrong-wa.ans", "mine\n");
    let args = ["wrong.c", "--validator", "validator.c", "--out", "out"];
    stress(&scratch, &args)
        .exits(1)
        .says("runs a second")
        .says("expected")
        .says("judge run out wrong.c");
    assert_eq!(scratch.read("out/wrong-wa-2.in"), "2\n1 2\n");
    assert_eq!(scratch.read("out/wrong-wa-2.ans"), "2\n");
    assert_eq!(scratch.read("out/wrong-wa.ans"), "mine\n");

    stress(&scratch, &args).exits(1);
    assert_eq!(scratch.path("out").read_dir().unwrap().count(), 3);
    scratch.judge(&["run", "out", "wrong.c"]).exits(1).says("WA");
    scratch.judge(&["run", "out", "right.c"]).exits(0);
}

#[test]
fn without_a_validator_the_original_is_kept_too() {
    let scratch = scratch();
    scratch.write("wrong.c", skips_last());
    stress(&scratch, &["wrong.c", "--out", "out"]).exits(1).says("may be invalid");
    assert_eq!(scratch.read("out/wrong-wa.in"), "2\n1 2\n");
    assert!(scratch.read("out/wrong-wa-original.in").len() > 6);
}

#[test]
fn a_right_solution_passes() {
    let found = stress(&scratch(), &["right.c", "--runs", "12", "--json"]).exits(0).json();
    assert_eq!(
        (&found["verdict"], &found["runs"], &found["failure"]),
        (&"AC".into(), &12.into(), &Value::Null)
    );
}

#[test]
fn a_seed_finds_the_same_input_with_any_number_of_jobs() {
    let scratch = scratch();
    scratch.write("wrong.c", solution("if (x > best && x % 7) best = x;"));
    let inputs = |seed, jobs| {
        let found =
            failure(stress(&scratch, &["wrong.c", "--seed", seed, "--jobs", jobs, "--json"]));
        (found["original_input"].clone(), found["input"].clone())
    };
    let first = inputs("5", "1");
    assert_eq!(first, inputs("5", "4"));
    assert_ne!(first.0, inputs("6", "4").0);
}

#[test]
fn shrinking_keeps_the_way_of_failing() {
    let scratch = scratch();
    // Dropping numbers soon gives a wrong answer, but what was found is a crash.
    scratch.write("crash.c", solution("if (n > 2) abort(); best = 0;"));
    let found = failure(stress(
        &scratch,
        &["crash.c", "--generator", "gen.c {seed} 9", "--validator", "validator.c", "--json"],
    ));
    assert_eq!(
        (&found["result"]["verdict"], &found["input"]["text"]),
        (&"RTE".into(), &"3\n1 1 1\n".into())
    );
}

#[test]
fn an_endless_loop_is_shrunk_and_still_times_out() {
    let scratch = scratch();
    scratch.write(
        "loop.c",
        solution("for (volatile int spin = n > 2; spin;); if (x > best) best = x;"),
    );
    let found = failure(stress(
        &scratch,
        &["loop.c", "--time-limit", "0.3", "--validator", "validator.c", "--json"],
    ));
    assert_eq!(
        (&found["result"]["verdict"], &found["input"]["text"]),
        (&"TLE".into(), &"3\n1 1 1\n".into())
    );

    let hurried = failure(stress(
        &scratch,
        &["loop.c", "--time-limit", "0.3", "--shrink-seconds", "1ms", "--json"],
    ));
    assert_eq!((&hurried["shrinking"], &hurried["repeats"]), (&"out_of_time".into(), &true.into()));
}

#[test]
fn sizes_rise_and_a_slow_reference_only_caps_them() {
    let scratch = scratch();
    scratch.write("big.c", solution("if (x > best && n < 7) best = x;"));
    let sized = ["--generator", "gen.c {seed} {size}", "--json"];
    let found = failure(stress(&scratch, &[&["big.c"], &sized[..]].concat()));
    assert!(found["origin"].as_str().unwrap().ends_with(" 7`"), "{found}");

    scratch.write(
        "slow.c",
        solution("for (volatile int spin = n > 7; spin;); if (x > best) best = x;"),
    );
    let slow = ["right.c", "--reference", "slow.c", "--time-limit", "1", "--runs", "60"];
    stress(&scratch, &[&slow[..], &sized[..]].concat())
        .exits(0)
        .says("the reference gets TLE at size 8");
}

#[test]
fn the_problems_own_faults_are_never_the_solutions() {
    let scratch = scratch();
    scratch.write("crash.c", solution("abort();"));
    stress(&scratch, &["right.c", "--reference", "crash.c"])
        .exits(3)
        .says("the reference crash.c gets RTE");
    stress(&scratch, &["right.c", "--generator", "gen.c {seed} 0", "--validator", "validator.c"])
        .exits(3)
        .says("is invalid");
    scratch.write("dies.c", "int main(void) { return 5; }");
    stress(&scratch, &["right.c", "--generator", "dies.c"]).exits(3).says("the generator failed");
    scratch.write("no.c", "int main(void) { return 43; }");
    stress(&scratch, &["right.c", "--checker", "no.c"])
        .exits(3)
        .says("the reference right.c gets WA");
}

#[test]
fn a_generator_that_ignores_its_seed_is_noticed() {
    let scratch = scratch();
    scratch.write("same.c", "#include <stdio.h>\nint main(void) { puts(\"1\\n5\"); }");
    stress(&scratch, &["right.c", "--generator", "same.c"]).exits(2).says("the same input");
}

#[test]
fn bad_usage_is_refused() {
    let scratch = scratch();
    scratch.judge(&["stress", "right.c"]).exits(2).says("--generator");
    scratch.judge(&["stress", "right.c", "--generator", "gen.c"]).exits(2).says("--reference");
    stress(&scratch, &["right.c", "--out", "gen.c"]).exits(2).says("not a folder");
    stress(&scratch, &["right.c", "--generator", "python3 gen.c"])
        .exits(2)
        .says("name the generator itself");
    scratch.write("broken.c", "int main(");
    stress(&scratch, &["broken.c"]).exits(1).says("does not compile");
}

#[test]
fn a_tolerance_applies_without_a_package() {
    let scratch = scratch();
    scratch.write("near.c", largest::RIGHT.replace("\"%d\\n\"", "\"%d.0001\\n\""));
    stress(&scratch, &["near.c", "--runs", "5"]).exits(1);
    stress(&scratch, &["near.c", "--runs", "5", "--tolerance", "0.01"]).exits(0);
}

#[test]
fn an_interactor_needs_no_reference() {
    let scratch = scratch();
    let interactor = r#"#include <stdio.h>
        int main(int argc, char **argv) {
            FILE *test = fopen(argv[1], "r");
            int n, x, best = 0;
            fscanf(test, "%d", &n);
            for (printf("%d\n", n); n--; printf("%d\n", x)) if (fscanf(test, "%d", &x) == 1 && x > best) best = x;
            fflush(stdout);
            return scanf("%d", &x) == 1 && x == best ? 42 : 43;
        }"#;
    scratch.write("interactor.c", interactor).write("wrong.c", skips_last());
    let args = [
        "stress",
        "wrong.c",
        "--generator",
        "gen.c",
        "--interactor",
        "interactor.c",
        "--runs",
        "100",
        "--shrink-seconds",
        "600",
        "--seed",
        "1",
        "--json",
    ];
    let found = failure(scratch.judge(&args));
    assert_eq!(found["input"]["text"], "2\n1 2\n");
    assert_eq!(found["result"]["detail"]["dialogue"].as_array().unwrap().last().unwrap(), ">1");
}

fn in_package(scratch: &Scratch, problem: &str, solution: &str) -> Value {
    failure(scratch.judge(&[
        "stress",
        problem,
        solution,
        "--runs",
        "300",
        "--seed",
        "1",
        "--shrink-seconds",
        "600",
        "--json",
    ]))
}

#[test]
fn a_package_with_no_generator_is_searched_from_its_tests_and_their_variations() {
    let scratch = largest::package();
    scratch.write("wrong.c", skips_last());
    assert!(
        in_package(&scratch, "pack", "wrong.c")["origin"]
            .as_str()
            .unwrap()
            .starts_with("a variation of")
    );

    scratch
        .write("pack/data/secret/a.in", "6\r\n9 8 7 6 5 40\r\n")
        .write("pack/data/secret/a.ans", "40\n");
    scratch.write("pack/data/secret/b.in", "3\n9 8 40\n").write("pack/data/secret/b.ans", "40\n");
    let found = in_package(&scratch, "pack", "wrong.c");
    assert_eq!(
        (&found["origin"], &found["input"]["text"]),
        (&"the test secret/b".into(), &"2\n1 2\n".into())
    );
}

#[test]
fn a_search_that_ends_before_the_problems_tests_says_so() {
    let scratch = largest::package();
    scratch.write("pack/data/secret/2.in", "1\n7\n").write("pack/data/secret/2.ans", "7\n");
    scratch
        .judge(&["stress", "pack", "right.c", "--runs", "1"])
        .exits(0)
        .says("before 1 of the problem's own tests");
}

#[test]
fn a_packages_generator_is_run_at_small_sizes_first() {
    let scratch = largest::package();
    let rules = "solution: /submissions/accepted/right.c\ndata:\n  secret:\n    data:\n      big: gen.c {seed} 900\n";
    scratch
        .write("pack/generators/generators.yaml", rules)
        .write("pack/generators/gen.c", largest::GENERATOR);
    scratch.write("wrong.c", skips_last());
    let found = in_package(&scratch, "pack", "wrong.c");
    assert!(found["original_input"]["bytes"].as_u64().unwrap() < 50, "{found}");
    assert_eq!(found["input"]["text"], "2\n1 2\n");
}

#[test]
fn a_folder_of_tests_is_shrunk_only_with_a_reference() {
    let scratch = scratch();
    scratch
        .write("tests/1.in", "4\n5 6 7 80\n")
        .write("tests/1.out", "80\n")
        .write("wrong.c", skips_last());
    assert_eq!(in_package(&scratch, "tests", "wrong.c")["shrinking"], "not_shrunk");
    let found = failure(scratch.judge(&[
        "stress",
        "tests",
        "wrong.c",
        "--reference",
        "right.c",
        "--shrink-seconds",
        "600",
        "--json",
    ]));
    assert_eq!(found["input"]["text"], "2\n1 2\n");
}

#[test]
fn bundled_problems_shrink_to_the_least_input() {
    let scratch = Scratch::new();
    scratch.write("mute.c", "int main(void) {}");
    assert_eq!(
        in_package(&scratch, "portal", "mute.c")["input"]["text"].as_str().unwrap().lines().count(),
        2
    );
    scratch.write("first.c", r#"#include <stdio.h>
        int main(void) { int x; scanf("%*d"); puts("0 1 1"); fflush(stdout); scanf("%d", &x); printf("1 %d 1\n", x); }"#);
    assert_eq!(in_package(&scratch, "lonewolf", "first.c")["input"]["text"], "3\n1 1 2\n");
}

#[test]
fn repeated_inputs_are_no_runs_and_an_ignored_seed_is_named() {
    let scratch = Scratch::new();
    scratch.write("sol.sh", "cat").write("few.sh", "echo $(($1 % 3))");
    scratch.write("clock.sh", "date +%s%N");
    let stress = |generator| {
        let flags = ["--reference=sol.sh", "--runs=10", "--seed=1", "--json", "--generator"];
        scratch.judge(&[&["stress", "sol.sh"], &flags[..], &[generator]].concat()).exits(0)
    };
    let few = stress("few.sh");
    assert!(few.json()["runs"] == 3 && !few.stderr.contains("seed"), "{}", few.stderr);
    assert_eq!(stress("clock.sh").says("different inputs for the same seed").json()["runs"], 10);
}
