//! What a jury needs for a contest: subtasks, the time limit, dialogues, CI, and packs that others take.

use serde_json::json;

use crate::package::{self, METADATA, add_test, found, printing, sum, verified};
use crate::support::{Scratch, have};

/// The sum, with two subtasks whose validator takes the bound on `a`.
fn in_subtasks() -> Scratch {
    const VALIDATOR: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
    int a, most = argc > 1 ? atoi(argv[1]) : 0;
    scanf("%d", &a);
    if (argc > 2 && !strcmp(argv[argc - 2], "--bounds-file"))
        fprintf(fopen(argv[argc - 1], "w"), "\"a\": min-value-hit %s\n", a == most ? "max-value-hit" : "");
    return 42;
}"#;
    let scratch = sum();
    std::fs::remove_dir_all(scratch.path("sum/data/secret")).unwrap();
    scratch.write("sum/problem.yaml", format!("{METADATA}type: scoring\n"));
    scratch.write("sum/input_validators/bounds.c", VALIDATOR);
    for (name, points, most, a) in [("small", 30, 8, 8), ("large", 70, 99, 9)] {
        add_test(&scratch, &format!("sum/data/secret/{name}/1"), a, 1);
        let settings = format!("max_score: {points}\ninput_validator_args: ['{most}']\n");
        scratch.write(&format!("sum/data/secret/{name}/test_group.yaml"), settings);
    }
    scratch.write("sum/judge.yaml", "allow_warnings: [caught-by-one-test]\n");
    scratch
}

#[test]
fn each_subtask_has_its_column_and_its_own_bounds() {
    let scratch = in_subtasks();
    let document = verified(&scratch, 0);
    assert_eq!(found(&document["warnings"]), ["bound-not-reached a"]);
    assert_eq!(
        document["warnings"][0]["message"],
        "no test reaches the upper bound of a in secret/large"
    );
    let text = scratch.judge(&["verify", "sum"]).stdout;
    let row = |start: &str| {
        let line = text.lines().rfind(|line| line.trim_start().starts_with(start)).unwrap();
        Vec::from_iter(line.split_whitespace().skip(1))
    };
    assert_eq!([row("subtask"), row("worth")], [["large", "small"], ["70", "30"]]);
    let partial = row("or.c");
    assert_eq!([partial[0], partial[1], partial[4]], ["WA", "0", "30"]);
}

#[test]
fn a_maximum_that_no_solution_earns_is_a_fault() {
    let scratch = sum();
    scratch.write("sum/problem.yaml", format!("{METADATA}type: scoring\n"));
    let scoring = |share: &str| {
        let write = format!(
            "(chdir(argv[3]), fputs(\"{share}\", fopen(\"score_multiplier.txt\", \"w\")), 42)"
        );
        let checker = package::checker(&format!("!clean || got != answer ? 43 : {write}"));
        scratch.write("sum/output_validator/check.c", format!("#include <unistd.h>\n{checker}"));
    };
    scoring("0.09");
    let faults = &verified(&scratch, 1)["faults"];
    assert_eq!(found(faults), ["maximum-not-earned accepted/plus.c"]);
    assert!(faults[0]["message"].as_str().unwrap().ends_with("scores 9"));
    // Another accepted solution might earn it.
    scratch.judge(&["verify", "sum", "--solution", "plus.c"]).exits(0);
    scoring("1");
    verified(&scratch, 0);
}

#[test]
fn the_time_limit_is_explained_by_the_runs_that_bound_it() {
    let scratch = sum();
    scratch.write("sum/problem.yaml", METADATA.replace("time_limit: 1", "time_resolution: 0.5"));
    let burn = "#include <time.h>\nint burn(int a, double seconds) { while (a == 99 && clock() < seconds * CLOCKS_PER_SEC) for (volatile int i = 0; i < 99999; i++); return a; }\n";
    scratch.write(
        "sum/submissions/wrong_answer/slow.c",
        burn.to_owned() + &printing("burn(a, 0.1) - b"),
    );
    scratch.write(
        "sum/submissions/time_limit_exceeded/long.c",
        burn.to_owned() + &printing("burn(a, 60) + b"),
    );
    let document = verified(&scratch, 0);
    let (bounds, limit_ms) =
        (&document["time_bounds"], document["time_limit_ms"].as_f64().unwrap());
    assert_eq!(
        [&bounds["lower"]["solution"], &bounds["lower"]["test"]],
        ["wrong_answer/slow.c", "secret/2"]
    );
    let upper = json!({"solution": "time_limit_exceeded/long.c", "test": "secret/2", "cpu_ms": limit_ms * 3.0, "at_least": true});
    assert_eq!(bounds["upper"], upper);
    assert_eq!(bounds["suggested_ms"], json!([limit_ms, limit_ms * 2.0]));
    let pin = format!("time_limit: {}", limit_ms / 1000.0);
    scratch.judge(&["verify", "sum"]).says("wrong_answer/slow.c takes").says(&pin);
    scratch.judge(&["gen", "sum", "--out", "pack"]).exits(0).says("the pack has no time limit");
}

#[test]
fn strict_fails_on_a_warning_until_the_package_silences_it() {
    let scratch = sum();
    add_test(&scratch, "sum/data/secret/copy", 3, 3);
    scratch.judge(&["verify", "sum", "--strict", "--junit", "out.xml"]).exits(1).says("--strict");
    let xml = scratch.read("out.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let failures = xml.descendants().filter(|node| node.has_tag_name("failure"));
    let failed = failures.map(|node| node.parent().unwrap().attribute("name").unwrap());
    assert_eq!(Vec::from_iter(failed), ["duplicate-test: secret/copy"]);
    assert_eq!(xml.root_element().attribute("tests"), Some("5"));

    for (entry, code, says) in [
        ("duplicate-test", 0, "1 silenced warning"),
        ("'Duplicate_Test secret/copy'", 0, "1 silenced warning"),
        ("duplicate-test secret/other", 1, "[duplicate-test]"),
        ("duplicate", 2, "judge.yaml:2: no warning is called `duplicate`"),
        ("invalid-input", 2, "is a fault"),
    ] {
        scratch.write("sum/judge.yaml", format!("\u{feff}allow_warnings:\r\n  - {entry}\r\n"));
        scratch.judge(&["verify", "sum", "--strict"]).exits(code).says(says);
    }
}

#[test]
fn a_sample_dialogue_and_the_testing_tool_are_held_to_the_interactor() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.judge(&["new", "sum", "--interactive"]).exits(0);
    scratch.write("sum/judge.yaml", "allow_warnings: time-limit-tight");
    let warnings = || {
        let document = verified(&scratch, 0);
        let warnings = document["warnings"].as_array().unwrap().iter();
        let about = warnings.filter(|it| it["kind"] != "crlf" && it["kind"] != "bom");
        String::from_iter(about.map(|it| it["message"].as_str().unwrap()))
    };
    for (dialogue, cause) in [
        ("<10\n>5\n<lower\n", "line 3 has \"lower\" where the interactor says \"higher\""),
        ("<10\n>5\n<higher\n", "the output ends before the secret is found"),
        ("<10\n<'$(a)\n", "a line that the dialogue does not have"),
        ("<10\n>7\n", "it lacks the line `<correct`"),
        ("10\n", "line 1 starts with neither"),
    ] {
        scratch.write("sum/data/sample/1.interaction", dialogue);
        let said = warnings();
        assert!(said.contains(cause), "{dialogue}: {said}");
    }
    scratch.write("sum/data/sample/1.interaction", "\u{feff}< 10\r\n\r\n> 7\r\n< correct");
    assert_eq!(warnings(), "");

    // A compiled solution lies in another folder than the tool.
    let halving = "#include <stdio.h>\nint main(void) { int low = 1, high; char reply[9]; scanf(\"%d\", &high); \
        do { int guess = (low + high) / 2; printf(\"%d\\n\", guess); fflush(stdout); scanf(\"%8s\", reply); \
        if (*reply == 'h') low = guess + 1; else high = guess - 1; } while (*reply != 'c'); }";
    scratch.write("sum/submissions/accepted/halving.c", halving);
    assert_eq!(verified(&scratch, 0)["checked"]["testing_tool_runs"], 2);
    let tool = "sum/attachments/testing_tool.py";
    scratch.write(tool, scratch.read(tool).replace("MAX_GUESSES = 10", "MAX_GUESSES = 1"));
    assert!(warnings().contains("fails with accepted/halving.c on sample/1"), "{}", warnings());
}

#[test]
fn gen_packs_a_contest_and_knows_what_verify_has_seen() {
    let scratch = Scratch::with_own_cache();
    package::write(&scratch, "contest/a");
    package::write(&scratch, "contest/b");
    scratch.judge(&["verify", "contest"]).exits(0);
    add_test(&scratch, "contest/b/data/secret/3", 4, 4);
    let outcome = scratch.judge(&["gen", "contest", "--out", "packs", "--zip", "--json"]).exits(0);
    let problems = &outcome.json()["problems"];
    assert_eq!([&problems[0]["verified"], &problems[1]["verified"]], [true, false]);
    assert_eq!(outcome.stderr.matches("has not passed `judge verify`").count(), 1);
    scratch.judge(&["verify", "packs"]).exits(0).says("2 of 2 problems sound");

    scratch.write("contest/a/problem.yaml", "limits: [");
    scratch.judge(&["gen", "contest", "--out", "more"]).exits(2).says("a/problem.yaml");
    assert!(scratch.path("more/b/problem.yaml").exists());
    scratch.judge(&["gen", "contest", "--out", "all.zip"]).exits(2).says("--zip");
}

#[test]
fn a_key_of_the_other_version_is_rewritten() {
    let scratch = sum();
    scratch.write("sum/problem.yaml", format!("{METADATA}validator_flags: float_tolerance 1e-6\n"));
    scratch
        .judge(&["gen", "sum", "--out", "pack"])
        .exits(0)
        .says("`validator_flags` in problem.yaml");
    assert!(!scratch.read("pack/problem.yaml").contains("validator_flags"));
    let settings = scratch.read("pack/data/secret/test_group.yaml");
    assert_eq!(settings, "output_validator_args:\n- float_tolerance\n- \"1e-6\"\n");
}

#[test]
fn a_program_is_packed_with_the_headers_beside_it() {
    let scratch = sum();
    for (folder, name, code) in [
        ("input_validators", "validate.c", package::VALIDATOR.to_owned()),
        ("submissions/accepted", "plus.c", printing("a + b")),
    ] {
        scratch.write(&format!("sum/{folder}/own.h"), "\n");
        scratch.write(&format!("sum/{folder}/{name}"), format!("#include \"own.h\"\n{code}"));
        scratch.judge(&["gen", "sum", "--out", "pack"]).exits(0);
        assert!(scratch.path(&format!("pack/{folder}/{name}/own.h")).exists());
        assert!(!scratch.path(&format!("pack/{folder}/own.h")).exists());
    }
    scratch.judge(&["verify", "pack"]).exits(0);
}
