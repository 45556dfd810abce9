//! ICPC packages of all three versions, as `run` reads them.

use std::os::unix::fs::symlink;

use crate::packages::{CURRENT, ECHO, Package, column, package, wrong_on};
use crate::support::Scratch;

/// Accepts an output that equals its first argument after the three of the protocol.
const WANTS_ARGUMENT: &str = "read out; [ \"$out\" = \"$4\" ] && exit 42; exit 43\n";

#[test]
fn tests_are_judged_in_the_order_of_their_names() {
    let p = package(CURRENT);
    p.tests(&[
        ("secret/2", 1),
        ("secret/10", 2),
        ("secret/a-b", 3),
        ("secret/a/1", 4),
        ("sample/z", 5),
    ]);
    p.tests(&[("secret/.hidden", 6), ("secret/-off", 7), ("secret/a copy", 8)]);
    let run = p.run(ECHO, &[]).exits(0).says("a copy.in: ignored");
    assert_eq!(
        column(&run.json()["tests"], "name"),
        ["sample/z", "secret/10", "secret/2", "secret/a/1", "secret/a-b"]
    );
}

#[test]
fn legacy_flags_add_up_and_are_inherited_by_key() {
    let p = package("validator_flags: case_sensitive\n");
    p.files(&[
        ("data/secret/testdata.yaml", "output_validator_flags: float_tolerance 1e-1\n"),
        ("data/secret/deep/testdata.yaml", "input_validator_flags: small\n"),
        ("data/secret/deep/1.in", "\n"),
        ("data/secret/deep/1.ans", "Yes 1.0\n"),
    ]);
    p.run("echo Yes 1.05\n", &[]).exits(0);
    p.run("echo yes 1.0\n", &[]).exits(1);
    p.run("echo Yes 1.05\n", &["--tolerance", "0.01"]).exits(1);
    p.run("echo Yes 1.4\n", &["--tolerance", "0.5"]).exits(0);
}

#[test]
fn a_test_has_its_own_arguments_and_files() {
    let p = package(&format!("{CURRENT}constants: {{word: plum}}\n"));
    p.tests(&[("secret/1", 1), ("secret/2", 2)]).files(&[
        ("output_validator/check.sh", WANTS_ARGUMENT),
        ("data/secret/test_group.yaml", "args: [pl]\noutput_validator_args: ['{{word}}']\n"),
        ("data/secret/1.files/more/end.txt", "um\n"),
        ("data/secret/2.files/more/end.txt", "7\n"),
        ("data/secret/2.yaml", "args: [00]\noutput_validator_args: [007]\n"),
    ]);
    p.run("read end < more/end.txt; echo $1$end\n", &[]).exits(0);
    p.run("echo plum\n", &[]).exits(1).says("secret/2");
}

#[test]
fn every_legacy_output_validator_must_accept() {
    let p = package("validation: custom\n");
    p.tests(&[("secret/1", 1)]).files(&[
        ("output_validators/a.sh", "read n; [ $n -gt 2 ] && exit 42; exit 43\n"),
        ("output_validators/b/check.sh", "read n; [ $n -lt 4 ] && exit 42; exit 43\n"),
    ]);
    for (output, status) in [(2, 1), (3, 0), (4, 1)] {
        p.run(&format!("echo {output}\n"), &[]).exits(status);
    }
    p.files(&[("problem.yaml", "name: Default\n")]);
    p.run("echo 3\n", &[]).exits(1).says("must say `validation: custom`");
}

#[test]
fn a_draft_keeps_its_interactor_in_a_subfolder_and_needs_no_answers() {
    let p = package("problem_format_version: 2023-07-draft\ntype: interactive\n");
    p.files(&[
        (
            "output_validator/talk/talk.sh",
            "read n < $1; echo $n; read m; [ $m = $n ] && exit 42; exit 43\n",
        ),
        ("data/secret/1.in", "4\n"),
    ]);
    p.run(ECHO, &[]).exits(0);
    assert_eq!(p.run(&wrong_on("4"), &[]).json()["verdict"], "WA");
}

#[test]
fn passes_are_bounded_by_the_package() {
    let yaml = |passes| {
        format!(
            "problem_format_version: 2025-09\ntype: multi-pass\nlimits: {{time_limit: 5, validation_passes: {passes}}}\n"
        )
    };
    let p = package(&yaml(3));
    let count_down = "read n; [ $n -gt 1 ] && echo $((n - 1)) > $3/nextpass.in; exit 42\n";
    p.tests(&[("secret/1", 3)]).files(&[("output_validator/check.sh", count_down)]);
    p.run(ECHO, &[]).exits(0);
    p.files(&[("problem.yaml", &yaml(2))]).run(ECHO, &[]).exits(3);
}

#[test]
fn included_files_get_the_constants() {
    let p = package(&format!("{CURRENT}constants: {{n: {{value: 1, twice: 2}}}}\n"));
    p.tests(&[("secret/1", 12)])
        .files(&[("include/c/bound.h", "#define N \"{{n}}{{n.twice}}\"\n")]);
    p.write("a.c", "#include <stdio.h>\n#include \"bound.h\"\nint main(void) { puts(N); }\n");
    p.judge(&["run", "p", "a.c"]).exits(0);
}

#[test]
fn the_time_limit_comes_from_the_first_file_that_states_it() {
    let p = Scratch::new();
    let limit =
        |flags: &[&str]| p.run(ECHO, flags).exits(0).json()["time_limit_ms"].as_f64().unwrap();
    p.tests(&[("secret/1", 1)])
        .files(&[("domjudge-problem.ini", "; old\r\ntimelimit = '3.5' ; seconds\r\n")]);
    assert_eq!(limit(&[]), 3500.0);
    p.files(&[(".timelimit", "\u{feff}4\r\n")]);
    assert_eq!(limit(&[]), 4000.0);
    p.files(&[("problem.yaml", "\u{feff}limits:\r\n  time_limit: 4.5 \r\n")]);
    assert_eq!(limit(&[]), 4500.0);
    assert_eq!(limit(&["--time-limit", "6"]), 6000.0);
}

#[test]
fn a_missing_time_limit_is_derived_from_the_solutions_that_must_fit() {
    let spin = "#include <stdio.h>\n#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 4); puts(\"0\"); }\n";
    let limit = |p: &Scratch| p.run(ECHO, &[]).exits(0).json()["time_limit_ms"].as_f64().unwrap();
    let p = package(
        "problem_format_version: 2025-09\nlimits: {time_resolution: 4, time_multipliers: {ac_to_time_limit: 17}}\n",
    );
    p.tests(&[("secret/1", 1)])
        .files(&[("submissions/accepted/a.sh", ECHO), ("submissions/wrong_answer/slow.c", spin)]);
    assert_eq!(limit(&p), 8000.0);
    p.files(&[("submissions/submissions.yaml", "wrong_answer: {use_for_time_limit: false}\n")]);
    assert_eq!(limit(&p), 4000.0);
}

#[test]
fn unknown_problems_get_a_suggestion() {
    let p = Scratch::new();
    p.write("contest/apples/problem.yaml", "").write("a.sh", ECHO);
    p.judge(&["run", "lonwolf", "a.sh"]).exits(2).says("did you mean lonewolf?");
    p.judge(&["run", "contest/aples", "a.sh"]).exits(2).says("did you mean contest/apples?");
    p.judge(&["run", "zzz", "a.sh"]).exits(2).says("the bundled problems are");
    p.judge(&["run", "a.sh", "a.sh"]).exits(2).says("a.sh: not a problem");
}

#[test]
fn a_package_named_like_a_bundled_problem_comes_first() {
    let p = package(CURRENT);
    p.tests(&[("secret/mine", 1)]).write("a.sh", ECHO);
    std::fs::rename(p.path("p"), p.path("portal")).unwrap();
    p.judge(&["run", "portal", "a.sh"]).exits(0).says("secret/mine");
}

#[test]
fn bad_settings_are_refused_with_their_file_and_line() {
    let cases = [
        ("problem.yaml", "name: x\nlimits: a: b\n", "p/problem.yaml:2: bad YAML"),
        (
            "problem.yaml",
            "limits:\n  memory: lots\n",
            "p/problem.yaml:2: expected a number, found `lots`",
        ),
        ("problem.yaml", "limits:\n  time_limit: -1\n", "p/problem.yaml:2: expected seconds"),
        ("problem.yaml", "", "p/problem.yaml: is empty; restore it"),
        ("problem.yaml", "- name\n", "p/problem.yaml:1: expected a map"),
        (
            "problem.yaml",
            "\ntype: submit-answer interactive\n",
            "a submit-answer problem cannot be interactive",
        ),
        ("problem.yaml", "type: interactiv\n", "did you mean `interactive`?"),
        ("problem.yaml", "type: interactive\n", "needs an output validator"),
        ("problem.yaml", "problem_format_version: 2031-01\n", "version `2031-01` is not supported"),
        (
            "data/secret/Test_group.yml",
            "",
            "Test_group.yml: the file must be named test_group.yaml",
        ),
        ("generators/generators.yml", "", "generators.yml: the file must be named generators.yaml"),
        (".timelimit", "soon\n", "p/.timelimit: expected a time limit in seconds"),
        (
            "domjudge-problem.ini",
            "special_compare = float\n",
            "script `float` is not in the package",
        ),
        (
            "data/secret/test_group.yaml",
            "\nargs: {a: b}\n",
            "p/data/secret/test_group.yaml:2: expected text",
        ),
        ("data/secret/1.yaml", "full_feedback: maybe\n", "1.yaml:1: expected true or false"),
        ("data/secret/2.in", "2\n", "p/data/secret/2.ans: the answer file is missing"),
        ("data/secret/2.IN", "2\n", "2.IN: the extension must be in lower case"),
    ];
    for (file, text, message) in cases {
        package(CURRENT).tests(&[("secret/1", 1)]).files(&[(file, text)]).is_refused(message);
    }
    package(CURRENT).is_refused("no tests");
    let p = package("type: scoring\n");
    p.tests(&[("secret/1", 1)]).files(&[("data/testdata.yaml", "accept_score: 1e308\n")]);
    p.is_refused("testdata.yaml:1: expected a number from");
}

#[test]
fn what_is_left_out_is_named() {
    let p = package(CURRENT);
    p.tests(&[("secret/1", 1), ("extra/1", 1)]).files(&[
        ("static_validator/lint.sh", "exit 43\n"),
        ("data/secret/lost.ans", "1\n"),
        ("data/secret/test_group.yaml", "output_validator_arg: [case_sensitive]\n"),
    ]);
    let run = p.run(ECHO, &[]).exits(0).says("static validators are not supported");
    run.says("data/extra: ignored")
        .says("there is no lost.in")
        .says("did you mean `output_validator_args`?");
}

#[test]
fn links_may_lead_to_the_contest_or_repository_and_no_further() {
    let s = Scratch::new();
    s.write("repo/contest/p/problem.yaml", CURRENT)
        .write("repo/contest/p/data/secret/1.in", "1\n")
        .write("a.sh", ECHO);
    let answer = s.path("repo/contest/p/data/secret/1.ans");
    let link_to = |target: &str| {
        let _ = std::fs::remove_file(&answer);
        symlink(s.write(target, "1\n").path(target), &answer).unwrap();
        s.judge(&["run", "repo/contest/p", "a.sh"])
    };
    link_to("repo/contest/shared.txt").exits(0);
    link_to("repo/shared.txt").exits(2).says("1.ans: a link leads to");
    s.write("repo/.git/HEAD", "");
    link_to("repo/shared.txt").exits(0);
    link_to("repo/.git/config").exits(2).says("1.ans: a link leads to");
    link_to("elsewhere.txt").exits(2).says("1.ans: a link leads to");
}

#[test]
fn broken_and_circular_links_are_named() {
    for (link, target, message) in [
        ("2.in", "gone.in", "a broken link to gone.in"),
        ("again", "..", "a link to a folder that holds it"),
    ] {
        let p = package(CURRENT);
        symlink(target, p.tests(&[("secret/1", 1)]).path(&format!("p/data/secret/{link}")))
            .unwrap();
        p.is_refused(message);
    }
}

#[test]
fn a_linked_validator_brings_the_headers_beside_its_target() {
    let p = package("validation: custom\n");
    p.tests(&[("secret/1", 1)]).files(&[("output_validators/.keep", "")]);
    p.write("shared/check.c", "#include \"code.h\"\nint main(void) { return CODE; }\n")
        .write("shared/code.h", "#define CODE 42\n");
    symlink("../../shared/check.c", p.path("p/output_validators/check.c")).unwrap();
    p.run("echo anything\n", &[]).exits(0);
}

#[test]
fn tests_may_lie_beside_a_domjudge_ini_file() {
    let p = Scratch::new();
    p.files(&[("domjudge-problem.ini", "timelimit=7\n"), ("1.in", "1\n"), ("1.out", "1\n")]);
    assert_eq!(p.run(ECHO, &[]).exits(0).json()["time_limit_ms"], 7000.0);
}

#[test]
fn an_output_validator_finds_the_submitted_files_but_keeps_its_own() {
    let scratch = Scratch::new();
    scratch.write("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 20}\n");
    scratch.write("p/data/secret/1.in", "1\n").write("p/data/secret/1.ans", "right\n");
    let validator = "grep -q golf main.sh && grep -q right \"$2\" && exit 42; exit 43";
    scratch.write("p/output_validator/check.sh", validator);
    scratch.write("mine/main.sh", "echo golf").write("mine/testcase.ans", "forged\n");
    scratch.judge(&["run", "p", "mine"]).exits(0);
    scratch.write("mine/main.sh", "echo chess").judge(&["run", "p", "mine"]).exits(1);
}
