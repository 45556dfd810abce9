//! Packages whose tests come from `generators.yaml`.

use crate::packages::{CURRENT, ECHO, Package, column, package};
use crate::support::Scratch;

fn generated(rules: &str) -> Scratch {
    let p = package(CURRENT);
    p.files(&[
        ("generators/generators.yaml", rules),
        ("generators/stdout.py", "import sys\nprint(*sys.argv[1:])\n"),
        ("generators/say.sh", "echo \"$@\"\n"),
        ("submissions/accepted/echo.sh", ECHO),
    ]);
    p
}

fn secret(cases: &str) -> Scratch {
    generated(&format!("data:\n  secret:\n    data:\n      {cases}\n"))
}

/// Writes the package to `out`.
fn write_out(p: &Scratch) {
    p.judge(&["gen", "p", "--out", "out"]).exits(0);
}

#[test]
fn cases_are_named_as_in_bapctools() {
    let p = generated(
        "data:
  secret:
    data:
      - small:
          data:
            - one: say.sh 1
            - '': {generate: 'say.sh {count}', count: 8..=10}
      - named:
          data:
            b: {generate: 'say.sh {count}', count: [5, 20]}
            a: {in: 7}
      - all:
          include: [small, a]
          data:
            - ~: {generate: say.sh 2, count: 5}
  sample:
    data:
      - '': {in: 3}
",
    );
    let names =
        column(&p.run(ECHO, &["--test", "s*/**"]).exits(0).json()["tests"], "name").join(" ");
    let expected = "sample/01 secret/1-small/02-one secret/1-small/03-08 secret/1-small/04-09 secret/1-small/05-10 \
        secret/2-named/a secret/2-named/b-20 secret/2-named/b-5 secret/3-all/02-one secret/3-all/03-08 \
        secret/3-all/04-09 secret/3-all/05-10 secret/3-all/06-1 secret/3-all/07-2 secret/3-all/08-3 \
        secret/3-all/09-4 secret/3-all/10-5 secret/3-all/a";
    assert_eq!(names, expected);
    assert!(!p.path("p/data").exists());
}

#[test]
fn seeds_are_those_of_bapctools() {
    if !crate::support::have(&["python3"]) {
        return;
    }
    let p = secret("{a: 'stdout.py {seed}', b: {generate: 'stdout.py {seed} {count}', count: 2}}");
    write_out(&p);
    assert_eq!(p.read("out/data/secret/a.in"), "162981470\n");
    assert_eq!(p.read("out/data/secret/b-2.ans"), "1581952888 2\n");
}

#[test]
fn a_case_is_generated_then_copied_then_spelled_out() {
    let p = generated(
        "solution: /generators/twice.sh
generators: {pair: [main.c, lib/number.c]}
data:
  sample:
    test_group.yaml: {output_validator_args: [float_tolerance, '1e-6']}
    data:
      shown: {in: 1, in.download: {link: in}, ans.statement: {link: ans}, yaml: {hint: 'a: b'}}
  secret:
    data:
      written: files.sh {name}
      copied: {generate: 'files.sh {name}', copy: manual/x}
      spelled: {copy: manual/x, ans: 9}
      paired: pair
  invalid_input:
    data:
      blank: {in: ' 1'}
",
    );
    p.files(&[
        ("generators/twice.sh", "read n; echo $((2 * n))\n"),
        ("generators/files.sh", "echo 0; echo 3 > $1.in; echo 4 > $1.ans\n"),
        ("generators/manual/x.in", "5\n"),
        ("generators/main.c", "#include <stdio.h>\nint number(void);\nint main(void) { printf(\"%d\\n\", number()); }\n"),
        ("generators/lib/number.c", "int number(void) { return 21; }\n"),
    ]);
    write_out(&p);
    let files = [
        ("secret/written.in", "3\n"),
        ("secret/written.ans", "4\n"),
        ("secret/copied.in", "5\n"),
        ("secret/copied.ans", "4\n"),
        ("secret/spelled.ans", "9\n"),
        ("secret/paired.ans", "42\n"),
        ("sample/shown.in.download", "1\n"),
        ("sample/shown.ans.statement", "2\n"),
        ("sample/shown.yaml", "hint: \"a: b\"\n"),
        ("sample/test_group.yaml", "output_validator_args:\n- float_tolerance\n- \"1e-6\"\n"),
        ("invalid_input/blank.in", " 1\n"),
    ];
    for (file, text) in files {
        assert_eq!(p.read(&format!("out/data/{file}")), text, "{file}");
    }
}

#[test]
fn files_in_data_are_used_as_they_are() {
    let p = secret("{kept: missing.sh, edited: {in: 1, ans: 1}}");
    p.tests(&[("secret/kept", 5)]).files(&[("data/secret/edited.in", "6\n")]);
    let report = p.run("read n; [ $n -gt 4 ] && echo $n\n", &[]).exits(0).json();
    assert_eq!(column(&report["tests"], "name"), ["secret/edited", "secret/kept"]);
}

#[test]
fn output_is_cached_until_the_generator_changes() {
    let p = Scratch::with_own_cache();
    p.files(&[
        ("problem.yaml", CURRENT),
        ("generators/generators.yaml", "data: {secret: {data: {a: {generate: g.sh, ans: x}}}}\n"),
        ("generators/g.sh", "od -An -N16 -tx1 /dev/urandom\n"),
    ]);
    let input = || {
        p.run("read line; echo $line >&2\n", &[]).json()["tests"][0]["detail"]["stderr"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let first = input();
    assert_eq!(input(), first);
    p.files(&[("generators/g.sh", "echo new\n")]);
    assert_eq!(input().trim(), "new");
}

#[test]
fn generators_that_do_not_repeat_themselves_are_noticed() {
    let by_the_second = "#include <stdio.h>\n#include <time.h>\nint main(void) { printf(\"%ld\\n\", (long)time(0)); }\n";
    for (name, source) in
        [("dice.sh", "od -An -N16 -tx1 /dev/urandom\n"), ("clock.c", by_the_second)]
    {
        let p = secret(&format!("a: {name}"));
        p.write(&format!("p/generators/{name}"), source);
        p.run(ECHO, &[])
            .exits(0)
            .says(&format!("generators.yaml:4: `{name}` is not deterministic"));
        assert_eq!(
            column(&p.verify().exits(1).json()["faults"], "kind"),
            ["nondeterministic-generator"]
        );
    }
}

#[test]
fn a_failing_generator_is_retried_with_the_next_seed_or_else_named() {
    let picky = [(
        "generators/picky.sh",
        "[ $(($1 % 4)) = 0 ] && echo $(($1 % 4)) && exit; echo unlucky >&2; exit 1\n",
    )];
    secret("a: {generate: 'picky.sh {seed}', retries: 4, count: 4}")
        .files(&picky)
        .run("echo 0\n", &[])
        .exits(0);
    let failed = secret("a: picky.sh 1").files(&picky).run(ECHO, &[]).exits(3);
    failed.says("generators.yaml:4: `picky.sh 1` for secret/a failed").says("unlucky");
}

#[test]
fn an_answer_that_cannot_be_made_is_named() {
    secret("a: {in: 1, solution: null}")
        .is_refused("p/data/secret/a.ans: the answer file is missing");
    let p = secret("a: {in: 1}");
    p.files(&[("submissions/accepted/echo.sh", "exit 1\n")]);
    p.run(ECHO, &[]).says("data/secret/a.ans cannot be generated");
}

#[test]
fn bad_rules_are_refused_with_their_line() {
    let cases = [
        ("a: gone.sh", "there is no generators/gone.sh"),
        ("a: ../../solution.sh", "`../../solution.sh` must be a path from generators/"),
        ("a: say.sh \"1", "the command has an unclosed quote"),
        ("a:", "expected a command"),
        ("a: {ans: 1}", "secret/a has no input"),
        ("a: {copy: gone}", "there is no generators/gone.in to copy"),
        ("a: {in: 1, count: 101}", "expected a count of 1 to 100"),
        ("a: {in: 1, count: [1, 1]}", "two cases are named secret/a-1"),
        ("a: {in: 1, solution: /gone.sh}", "the solution /gone.sh is not in the package"),
        ("../a: say.sh 1", "`../a` cannot name a case"),
        ("a: {include: [b]}", "`b` is not the key of an earlier case"),
        ("- {a: say.sh 1, count: 2}", "a numbered entry must have exactly one key"),
    ];
    for (case, message) in cases {
        secret(case).is_refused(&format!("p/generators/generators.yaml:4: {message}"));
    }
}

#[test]
fn a_warning_points_at_the_line_of_generators_yaml() {
    let scratch = Scratch::new();
    let rules = "data:\n  secret:\n    test_group.yaml:\n      args: []\n      max_scor: 1\n    data:\n      one:\n        \
        in: '1'\n        ans: '1'\n        yaml: {hnit: a}\n";
    scratch.write("p/problem.yaml", "name: P\n").write("p/generators/generators.yaml", rules);
    let shown =
        scratch.judge(&["verify", "p"]).says("generators.yaml:5: the unknown key `max_scor`");
    shown.says("generators.yaml:10: the unknown key `hnit`");
}
