//! Packages that their own tools accept, though they stray, and those that must end quickly.

use std::os::unix::fs::symlink;

use crate::packages::{CURRENT, ECHO, Package, package, wrong_on};
use crate::support::{Outcome, Scratch, have};

#[test]
fn a_slip_in_what_judging_does_not_need_is_a_warning() {
    for (file, text, warning, status_of_verify) in [
        ("problem.yaml", "limits: {time_multipliers: 1}\n", "`time_multipliers` is ignored", 0),
        ("problem.yaml", "limits: {time_multiplier: x}\n", "found `x`; 5 is used", 0),
        ("problem.yaml", "name: [a, b]\n", "problem.yaml:1: expected text", 0),
        ("data/secret/testdata.yaml", "scoring: sum\n", "does not say `type: scoring`", 0),
        ("data/secret/testdata.yaml", "input_validator_flags: [[a]]\n", "expected text", 2),
        ("data/invalid_output/1.in", "2\n", "1.out: the file is missing", 0),
        ("data/invalid_input/testdata.yaml", "a: b: c\n", "bad YAML", 0),
        ("submissions/submissions.yaml", "accepted: {permitted: [OK]}\n", "expected one of AC", 2),
    ] {
        let p = package("name: Echo\n");
        p.tests(&[("secret/1", 1)]).files(&[(file, text)]).run(ECHO, &[]).exits(0);
        p.verify().exits(status_of_verify).says(warning);
    }
    for link in ["submissions/accepted/a.sh", "input_validators/a.sh", "data/invalid_input/1.in"] {
        let p = package(CURRENT);
        std::fs::create_dir_all(p.path("p").join(link).parent().unwrap()).unwrap();
        symlink("gone", p.path("p").join(link)).unwrap();
        p.tests(&[("secret/1", 1)]).run(ECHO, &[]).exits(0);
        p.verify().says("a broken link");
    }
}

#[test]
fn what_could_change_a_result_is_named_in_every_command() {
    let p = package(CURRENT);
    p.tests(&[("secret/a/1", 1)]);
    let file = "data/secret/a/test_group.yaml";
    let repeated = p.files(&[(file, "args: [2]\nargs: [1]\n")]).run("echo $1\n", &[]);
    repeated.exits(0).says("test_group.yaml:2: the key `args` appears again");
    p.files(&[(file, "max_score: 30\n")]).run(ECHO, &[]).exits(0).says("`type: scoring`");
}

#[test]
fn run_may_link_to_what_build_makes() {
    let p = package(CURRENT);
    let check = "#include <stdio.h>\nint main(void) { return getchar() == '1' ? 42 : 43; }\n";
    p.tests(&[("secret/1", 1)]).files(&[
        ("output_validator/build", "#!/bin/sh\ncc -o check check.c\n"),
        ("output_validator/check.c", check),
    ]);
    symlink("./check", p.path("p/output_validator/run")).unwrap();
    p.run(&wrong_on("1"), &[]).exits(1);
    p.run(ECHO, &[]).exits(0);
    p.judge(&["gen", "p", "--out", "out"]).exits(0);
    p.judge(&["run", "out", "solution.sh"]).exits(0);
    std::fs::copy("/bin/false", p.path("p/output_validator/check")).unwrap();
    p.run(ECHO, &[]).exits(0);
}

#[test]
fn a_constant_is_filled_in_as_its_value() {
    let p = package(&format!("{CURRENT}constants: {{n: 200_000}}\n"));
    p.files(&[("data/secret/test_group.yaml", "args: ['{{n}}']\n")]);
    p.tests(&[("secret/1", 200_000)]).run("echo $1\n", &[]).exits(0);
}

#[test]
fn an_expected_message_is_found_anywhere_in_a_long_one() {
    let p = package(CURRENT);
    let check = "{ seq 3000; echo too many queries; seq 3000; echo the end; } > $3/judgemessage.txt\nexit 43\n";
    p.tests(&[("secret/1", 1)]);
    p.files(&[("output_validator/check.sh", check), ("submissions/wrong_answer/a.sh", ECHO)]);
    for (message, is_found) in [("too many", true), ("the end", true), ("too few", false)] {
        p.files(&[(
            "submissions/submissions.yaml",
            &format!("'*/a.sh': {{message: {message}}}\n"),
        )]);
        assert_eq!(
            p.verify().json()["solutions"][0]["status"] == "expected",
            is_found,
            "{message}"
        );
    }
    assert_eq!(p.run(ECHO, &[]).json()["tests"][0]["message"], "the end");
}

#[test]
fn an_endless_printer_counts_as_too_slow() {
    let p = package(CURRENT);
    p.tests(&[("secret/1", 1)]).files(&[("submissions/time_limit_exceeded/a.sh", "exec yes\n")]);
    let warnings = crate::package::found(&p.verify().exits(0).json()["warnings"]);
    assert_eq!(warnings.last().unwrap(), "output-limit-first time_limit_exceeded/a.sh");
    p.files(&[("submissions/wrong_answer/a.sh", "exec yes\n")]).verify().exits(1);
}

#[test]
fn domjudges_rules_hold_where_a_solution_expects_a_score() {
    let p = package("type: scoring\n");
    p.tests(&[("sample/1", 0), ("secret/a/1", 1), ("secret/a/2", 2)]);
    p.tests(&[("secret/b/x/1", 3), ("secret/b/y/1", 4), ("secret/b/y/2", 5)]).files(&[
        ("data/testdata.yaml", "on_reject: continue\n"),
        ("data/secret/testdata.yaml", "on_reject: continue\n"),
        ("data/secret/a/testdata.yaml", "accept_score: 40\n"),
        ("data/secret/b/testdata.yaml", "grader_flags: avg\n"),
        ("data/secret/b/x/testdata.yaml", "accept_score: 20\n"),
        ("data/secret/b/y/testdata.yaml", "accept_score: 100\n"),
    ]);
    let score = |script: &str| p.run(script, &[]).json()["score"].as_f64().unwrap();
    assert_eq!(score(ECHO), 1.0 + 80.0 + (20.0 + 100.0) / 2.0);
    let partial = |score| {
        let script = format!("# @EXPECTED_SCORE@: {score}\n{}", wrong_on("5"));
        p.files(&[("submissions/partial/a.sh", &script)]).verify()
    };
    partial(51).exits(1).says("scores 50, but its @EXPECTED_SCORE@ expects 51");
    p.files(&[("submissions/wrong_answer/a.sh", "read n; [ $n -lt 3 ] && echo wrong\n")]);
    partial(50).exits(0);
    assert_eq!([score(ECHO), score(&wrong_on("2"))], [100.0, 60.0]);
    assert_eq!(p.run(ECHO, &[]).json()["max_score"], 100.0);

    let check = "read n; echo $n > $3/score.txt; [ $n = 2 ] && exit 43; exit 42\n";
    p.files(&[
        ("problem.yaml", "type: scoring\nvalidation: custom\n"),
        ("output_validators/a.sh", check),
    ]);
    assert_eq!(score(ECHO), 1.0 + 2.0 + (3.0 + 9.0) / 2.0);
}

#[test]
fn a_tolerance_that_lets_wrong_numbers_pass_is_named() {
    let p = Scratch::new();
    p.files(&[("1.in", "5 1000000007.0\n"), ("1.ans", "5 1000000007.0\n")]);
    assert_eq!(p.run(ECHO, &["--tolerance", "1e-6"]).exits(0).stderr, "");
    p.run(ECHO, &["--tolerance", "6"]).exits(0).says("the tolerance on 1 is 6");
    p.files(&[("1.ans", "5 1000000007\n")]);
    p.run(ECHO, &["--tolerance", "1e-6"]).exits(0).says("wrong whole number pass for 1000000007");
    assert_eq!(p.run(ECHO, &["--tolerance", "1e-12"]).exits(0).stderr, "");
}

#[test]
fn a_failure_that_pypy_does_not_have_is_named() {
    if !have(&["python3", "pypy3"]) {
        return;
    }
    let p = package(CURRENT);
    let script = "import __pypy__\nprint(input())\n";
    p.tests(&[("secret/1", 1)]).files(&[("submissions/accepted/a.py", script)]);
    p.judge(&["run", "p", "p/submissions/accepted/a.py"]).exits(1).says("try --pypy");
    p.judge(&["verify", "p"]).exits(1).says("try --pypy");
    p.judge(&["verify", "p", "--pypy"]).exits(0);
    p.write("b.py", "raise SystemExit(1)\n");
    assert!(!p.judge(&["run", "p", "b.py"]).exits(1).stderr.contains("pypy"));
}

/// Under a cap on memory and CPU time that the unguarded readers would pass.
fn capped(scratch: &Scratch, args: &[&str]) -> Outcome {
    Outcome::of(&mut scratch.command_after("ulimit -d 400000 && ulimit -t 20", args))
}

#[test]
fn folders_that_link_to_each_other_many_times_over_are_refused() {
    for (maze, args) in [
        ("p/data/secret", &["run", "p", "a.sh"][..]),
        ("p/submissions/accepted/a", &["verify", "p"]),
        ("p/attachments", &["gen", "p", "--out", "out"]),
        ("plain", &["run", "plain", "a.sh"]),
        ("program", &["run", "p", "program"]),
    ] {
        let p = package(CURRENT);
        p.tests(&[("secret/1", 1)]).write("a.sh", ECHO);
        for level in 0..20 {
            let folder = p.path(&format!("{maze}/{level}"));
            std::fs::create_dir_all(&folder).unwrap();
            for link in 0..if level > 0 { 12 } else { 0 } {
                symlink(format!("../{}", level - 1), folder.join(link.to_string())).unwrap();
            }
        }
        capped(&p, args).exits(2).says("its links lead to the same folders more than 1000 times");
    }
}

#[test]
fn thousands_of_namespaces_are_refused() {
    let p = Scratch::new();
    let declarations = String::from_iter((0..30_000).map(|n| format!(" xmlns:n{n}='u'")));
    let children = "<a xmlns:a='u'/>".repeat(30_000);
    p.write("p/problem.xml", format!("<problem{declarations}>{children}</problem>"));
    capped(&p, &["verify", "p"])
        .exits(2)
        .says("problem.xml:1: more than 64 namespace declarations");
}
