//! TPS repositories and exports, the Italian format, and Library Checker.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::package::found;
use crate::support::{Scratch, have};
use crate::zips::zip;

/// The answer itself earns all, and one more than it earns half.
const CHECKER: &str = "#!/bin/sh\nread answer < $2; read said < $3\n\
    if [ \"$said\" = $answer ]; then echo 1; elif [ \"$said\" = $((answer + 1)) ]; then echo 0.5; else echo 0; fi\n\
    echo translate:partial >&2; echo \"for the jury\" >&2\n";
const DOUBLE: &str = "read n; echo $((n * 2))\n";
const ONLY_SMALL: &str = "read n; [ $n -lt 10 ] && echo $((n * 2)) || echo 0\n";
const ONE_MORE: &str = "read n; echo $((n * 2 + (n > 9)))\n";
const DATA: &str = "@subtask samples\nmanual one.in\n@testset few\nsay 3\n@subtask small\n@include samples few\n\
    @subtask full\n@include small\nsay 50\n";

fn write_all(scratch: &Scratch, files: &[(&str, &str)]) {
    for (path, text) in files {
        scratch.write(&format!("p/{path}"), text);
    }
}

fn tps() -> Scratch {
    let scratch = Scratch::new();
    let subtasks = json!({
        "subtask_sensitive_validators": ["below.sh {subtask}"],
        "global_validators": ["number.sh"],
        "subtasks": {"full": {"index": 2, "score": 70}, "small": {"index": 1, "score": 30}, "samples": {"index": 0, "score": 0}},
    });
    let solutions = json!({
        "double.sh": {"verdict": "model_solution"},
        "small.sh": {"verdict": "incorrect", "except": {"small": "correct"}},
        "more.sh": {"verdict": "partially_correct", "except": {"small": "correct"}},
    });
    write_all(
        &scratch,
        &[
            (
                "problem.json",
                r#"{"name": "double", "type": "Batch", "time_limit": 20, "memory_limit": 256, "has_grader": false}"#,
            ),
            ("subtasks.json", &subtasks.to_string()),
            ("solutions.json", &solutions.to_string()),
            ("gen/data", DATA),
            ("gen/manual/one.in", "1\n"),
            ("gen/say.sh", "echo $1\n"),
            ("gen/Makefile", "all:\n\tfalse\n"),
            ("checker/checker.sh", CHECKER),
            ("validator/number.sh", "grep -qx '[1-9][0-9]*'\n"),
            ("validator/below.sh", "read n; [ $1 = full ] || [ $n -lt 10 ]\n"),
            ("solution/double.sh", DOUBLE),
            ("solution/small.sh", ONLY_SMALL),
            ("solution/more.sh", ONE_MORE),
        ],
    );
    scratch
}

fn run(scratch: &Scratch, problem: &str, solution: &str) -> Value {
    scratch.write("s.sh", solution).judge(&["run", problem, "s.sh", "--json"]).json()
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn faults(scratch: &Scratch, code: i32) -> Vec<String> {
    found(&scratch.judge(&["verify", "p", "--json"]).exits(code).json()["faults"])
}

#[test]
fn a_shared_test_runs_once_and_counts_in_each_subtask() {
    let scratch = tps();
    let report = run(&scratch, "p", ONE_MORE);
    assert_eq!(column(&report["tests"], "name"), json!(["0-01", "few-01", "2-01"]));
    assert_eq!(column(&report["groups"], "score"), json!([0.0, 30.0, 35.0]));
    assert_eq!(report["tests"][2]["team_message"], "Output is partially correct");
    let report = run(&scratch, "p", "read n; [ $n != 3 ] && echo $((n * 2))\n");
    assert_eq!(column(&report["groups"], "verdict"), json!(["AC", "RTE", "RTE"]));
    assert_eq!(report["score"], 0.0);
}

#[test]
fn verify_holds_solutions_and_inputs_to_their_subtasks() {
    let scratch = tps();
    assert_eq!(faults(&scratch, 0), [""; 0]);
    scratch.write("p/solution/small.sh", "echo 2\n").write("p/solution/more.sh", DOUBLE);
    assert_eq!(
        faults(&scratch, 1),
        ["unexpected-result solution/more.sh", "unexpected-result solution/small.sh"]
    );

    let scratch = tps();
    scratch.write("p/gen/data", DATA.replace("say 3", "say 30"));
    assert_eq!(faults(&scratch, 1)[0], "invalid-input few-01.in");
}

#[test]
fn a_list_of_tests_may_be_printed_and_inputs_framed() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = tps();
    fs::remove_file(scratch.path("p/gen/data")).unwrap();
    scratch.write("p/gen/data.py", format!("print({DATA:?})\n")).write("p/gen/input.header", "1");
    let report = run(&scratch, "p", "read n; case $n in 11 | 13 | 150) echo $((n * 2)); esac\n");
    assert_eq!(report["score"], 100.0, "{report:#}");
}

#[test]
fn files_as_windows_saves_them_give_the_same_scores() {
    let scratch = tps();
    for file in ["problem.json", "subtasks.json", "solutions.json", "gen/data", "gen/manual/one.in"]
    {
        let path = format!("p/{file}");
        scratch.write(&path, format!("\u{feff}{}", scratch.read(&path).replace('\n', "\r\n")));
    }
    assert_eq!(run(&scratch, "p", ONE_MORE)["score"], 65.0);
}

#[test]
fn a_slip_is_named_with_its_file() {
    let slips = [
        ("gen/data", "@subtask small\nshout 1\n", "gen/data: line 2: gen/ has no generator shout"),
        ("gen/data", "@subtask tiny\nsay 1\n", "the subtask tiny is not in subtasks.json"),
        ("gen/data", "@subtask small\nsay 1\n", "the subtask full has no tests"),
        ("gen/data", "@subtask small\ncopy ../../../../../../etc/hostname\n", "hostname"),
        (
            "gen/say.sh",
            "echo no >&2; exit 1\n",
            "the generator `gen/say.sh 3` of test few-01 exited with code 1: no",
        ),
        ("problem.json", "{\"name\": \"x\"}", "problem.json: missing field `type`"),
        ("solutions.json", "{}", "there is no model solution"),
    ];
    for (file, text, cause) in slips {
        let scratch = tps();
        scratch.write(&format!("p/{file}"), text).write("s.sh", DOUBLE);
        scratch.judge(&["run", "p", "s.sh"]).exits(2).says(cause);
    }
}

#[test]
fn a_dead_link_says_how_to_mend_it() {
    let scratch = tps();
    fs::remove_file(scratch.path("p/gen/say.sh")).unwrap();
    scratch.write("p/gen/say.cpp", "#include \"testlib.h\"\nint main() {}\n");
    symlink("../library/testlib.h", scratch.path("p/gen/testlib.h")).unwrap();
    scratch
        .judge(&["verify", "p"])
        .exits(2)
        .says("gen/testlib.h: a link to ../library/testlib.h, which is missing");
    scratch.write("p/.gitmodules", "[submodule \"t\"]\n\tpath = library\n");
    scratch.judge(&["verify", "p"]).exits(2).says("git submodule update --init");
}

#[test]
fn a_pack_gives_the_same_scores() {
    let scratch = tps();
    for format in ["2025-09", "legacy"] {
        scratch
            .judge(&["gen", "p", "--out", format, "--format", format])
            .exits(0)
            .says("validator/below.sh");
        let scores =
            [DOUBLE, ONLY_SMALL, ONE_MORE].map(|it| run(&scratch, format, it)["score"].clone());
        assert_eq!(scores, [100.0, 30.0, 65.0]);
    }
}

#[test]
fn stress_uses_the_generator_and_the_model() {
    let scratch = tps();
    scratch
        .write("s.sh", ONLY_SMALL)
        .judge(&["stress", "p", "s.sh", "--runs", "3000"])
        .exits(1)
        .says("WA");
}

#[test]
fn two_steps_share_one_file_and_nothing_else() {
    let scratch = tps();
    let steps = "if [ $1 = 0 ]; then cat > $2; echo 1 > other; else [ ! -e other ] && ! read n && read n < $2 && echo $((n * 2)); fi\n";
    scratch.write("p/problem.json", scratch.read("p/problem.json").replace("Batch", "TwoSteps"));
    scratch.write("p/solution/double.sh", steps);
    assert_eq!(run(&scratch, "p", steps)["score"], 100.0);
    assert_eq!(
        run(&scratch, "p", "exit $1\n")["message"],
        "0-01: the second step exited with code 1"
    );
    scratch.judge(&["gen", "p", "--out", "pack"]).exits(2).says("runs in two steps");
}

#[test]
fn an_export_for_cms_is_read_from_its_zip() {
    let scratch = Scratch::new();
    let about = json!({"code": "double", "task_type": "Batch", "time_limit": 20.0, "memory_limit": 268435456,
        "task_type_params": r#"{"task_type_parameters_Batch_compilation": "alone"}"#});
    let files = [
        ("double/problem.json", &*about.to_string()),
        ("double/subtasks/01-small.json", r#"{"score": 30, "testcases": ["b"]}"#),
        ("double/subtasks/02-full.json", r#"{"score": 70, "testcases": ["a", "b"]}"#),
        ("double/tests/a.in", "50\n"),
        ("double/tests/a.out", "100\n"),
        ("double/tests/b.in", "1\n"),
        ("double/tests/b.out", "2\n"),
        ("double/solutions/model_solution/a.sh", DOUBLE),
        ("double/solutions/incorrect/b.sh", ONLY_SMALL),
    ];
    scratch.write("p.zip", zip(&files));
    scratch.judge(&["verify", "p.zip"]).exits(0).says("checked 2 solutions");
    let report = run(&scratch, "p.zip", ONLY_SMALL);
    assert_eq!((&report["score"], &report["memory_limit_mib"]), (&json!(30.0), &json!(256)));
}

fn italian() -> Scratch {
    let scratch = Scratch::new();
    write_all(
        &scratch,
        &[
            ("task.yaml", "name: double\ntime_limit: 20\nmemory_limit: 256\n"),
            (
                "gen/GEN",
                "#ST: 30\n#STNAME: small\n#COPY: testo/one.txt\n3 # odd\n#ST: 70\n#STDEP: small\n50\n",
            ),
            ("testo/one.txt", "1\n"),
            ("gen/generatore.sh", "#!/bin/sh\necho $1\n"),
            ("gen/valida.sh", "#!/bin/sh\nread n < $1; [ $2 = 2 ] || [ $n -lt 10 ]\n"),
            ("sol/soluzione.sh", "read n < input.txt; echo $((n * 2)) $n > output.txt\n"),
            (
                "sol/small.sh",
                "# @check-accepted: small\n# @check-wrong-answer: sub*\nread n; echo $((n % 10 * 2)) $n\n",
            ),
        ],
    );
    scratch
}

#[test]
fn an_italian_task_is_generated_and_compared_line_by_line() {
    let scratch = italian();
    assert_eq!(faults(&scratch, 0), [""; 0]);
    assert_eq!(
        run(&scratch, "p", "read n; printf ' %d\\t %d \\n\\n' $((n * 2)) $n\n")["score"],
        100.0
    );
    let report = run(&scratch, "p", "read n; echo $((n * 2)); echo $n\n");
    assert_eq!(report["message"], "0: line 1: expected `1`, found `\\n`");
    scratch.write("p/sol/small.sh", "# @check-accepted: *\nread n; echo $((n % 10 * 2)) $n\n");
    assert_eq!(faults(&scratch, 1), ["unexpected-result sol/small.sh"]);
}

#[test]
fn an_italian_task_takes_its_files_and_its_stated_subtasks() {
    let scratch = Scratch::new();
    for test in 0..3 {
        write_all(
            &scratch,
            &[
                (&format!("input/input{test}.txt"), &test.to_string()),
                (&format!("output/output{test}.txt"), &test.to_string()),
            ],
        );
    }
    for (scoring, score) in [
        ("", 66.666666667),
        ("score_type: GroupMin\nscore_type_parameters: [[40, 1], [60, 2]]", 40.0),
        ("score_type: GroupMin\nscore_type_parameters: [[40, 000|002], [60, '001']]", 60.0),
        ("score_type: GroupMin\nscore_type_parameters: [[40, '00'], [60, '00[01]']]", 60.0),
        ("score_type: Sum\nscore_type_parameters: 5", 10.0),
        ("score_type_parameters: [[40, 1], [60, 2]]", 66.666666667),
    ] {
        scratch.write("p/task.yaml", format!("time_limit: 20\nn_input: 3\n{scoring}\n"));
        let report = run(&scratch, "p", "tr 2 9\n");
        assert_eq!(
            (&report["score"], column(&report["tests"], "name")),
            (&json!(score), json!(["0", "1", "2"]))
        );
    }
    scratch
        .write("p/check/controller.cpp", "")
        .judge(&["verify", "p"])
        .exits(2)
        .says("tasks with a controller are not supported");
}

#[test]
fn what_would_change_an_italian_score_is_never_passed_over() {
    let yaml = |more: &str| format!("time_limit: 20\nmemory_limit: 256\n{more}\n");
    let stated =
        |list| yaml(&format!("n_input: 3\nscore_type: GroupMin\nscore_type_parameters: {list}"));
    let slips = [
        ("gen/GEN", "#ST: 30\n1\n#ST 70\n2\n".to_owned(), "gen/GEN: line 3: expected #ST:"),
        ("task.yaml", yaml("num_proceses: 2"), "did you mean `num_processes`?"),
        ("task.yaml", yaml("num_processes: 2"), "there is no check/manager.*"),
        ("task.yaml", stated("[[100, 2]]"), "test 2 is in no subtask"),
        ("task.yaml", stated("[]"), "at least one subtask"),
        ("task.yaml", yaml("score_type: Sum"), "as in CMS, this is ignored"),
        ("task.yaml", "time_limit: 20\n".to_owned(), "states no memory limit"),
        ("check/Checker.sh", CHECKER.to_owned(), "check/Checker.sh is not used"),
    ];
    for (file, text, words) in slips {
        let scratch = italian();
        scratch
            .write(&format!("p/{file}"), text)
            .judge(&["run", "p", "p/sol/soluzione.sh"])
            .says(words);
    }
    let scratch = italian();
    scratch
        .write("p/task.yaml", yaml("output_only: true"))
        .write("mine/0.out", "2 1\n")
        .write("mine/1.out", "6 3\n");
    scratch.judge(&["gen", "p", "--out", "pack"]).exits(0);
    for problem in ["p", "pack"] {
        scratch.judge(&["run", problem, "mine"]).says("score 30 of 100");
    }
}

#[test]
fn a_checker_of_ones_own_may_speak_as_under_cms() {
    let scratch = Scratch::new();
    scratch.write("p/1.in", "50\n").write("p/1.ans", "100\n");
    for (checker, solution, code) in [
        (CHECKER, DOUBLE, 0),
        (CHECKER, ONE_MORE, 1),
        ("echo 2", DOUBLE, 3),
        ("echo 1; exit 1", DOUBLE, 3),
    ] {
        scratch.write("c.sh", checker).write("s.sh", solution);
        scratch.judge(&["run", "p", "s.sh", "--checker", "c.sh", "--protocol", "cms"]).exits(code);
    }
}

#[test]
fn a_library_checker_problem_is_held_to_its_hashes() {
    if !have(&["g++", "sha256sum"]) {
        return;
    }
    let scratch = Scratch::new();
    let info = "title = 'Double'\ntimelimit = 20.0\n[[tests]]\nname = 'example.in'\nnumber = 1\n[[tests]]\nname = 'most.cpp'\nnumber = 2\n\
        [[solutions]]\nname = 'wa.cpp'\nexpect = 'WA'\n[[solutions]]\nname = 'f.cpp'\nfunction = true\n[params]\nN_MAX = 1_000\n";
    let program = |body: &str| {
        format!(
            "#include \"testlib.h\"\n#include \"params.h\"\nint twice(int);\nint main(int, char **argv) {{ int n = 0, m = 1; {body}; }}\n"
        )
    };
    scratch.write("common/testlib.h", "#include <stdio.h>\n#include <stdlib.h>\n");
    write_all(
        &scratch,
        &[
            ("info.toml", info),
            ("gen/example_00.in", "1\n"),
            (
                "gen/most.cpp",
                &program(r#"printf("%lld\n", N_MAX - atoi(argv[1]))"#)
                    .replace("params.h", "../params.h"),
            ),
            ("verifier.cpp", &program(r#"return scanf("%d", &n) != 1 || n > N_MAX"#)),
            (
                "checker.cpp",
                &program(
                    r#"fscanf(fopen(argv[2], "r"), "%d", &n); fscanf(fopen(argv[3], "r"), "%d", &m); return n != m"#,
                ),
            ),
            ("sol/correct.cpp", &program(r#"scanf("%d", &n); printf("%d\n", 2 * n)"#)),
            ("sol/wa.cpp", &program(r#"puts("2")"#)),
            ("sol/f.cpp", "int twice(int n) { return n + n; }\n"),
            ("grader/grader.cpp", &program(r#"scanf("%d", &n); printf("%d\n", twice(n))"#)),
        ],
    );
    let files = [("example_00", 1), ("most_00", 1000), ("most_01", 999)].into_iter();
    let hashes = files
        .flat_map(|(name, n)| [(format!("{name}.in"), n), (format!("{name}.out"), 2 * n)])
        .map(|(name, n)| {
            scratch.write("hashed", format!("{n}\n"));
            let sum = std::process::Command::new("sha256sum")
                .arg(scratch.path("hashed"))
                .output()
                .unwrap();
            (name, String::from_utf8_lossy(&sum.stdout[..64]).into_owned())
        });
    scratch.write("p/hash.json", hashes.collect::<Value>().to_string());
    let outcome =
        scratch.judge(&["verify", "p"]).exits(0).says("checked 3 inputs, 3 answers, 3 solutions");
    assert!(!outcome.stdout.contains("hash.json"), "{}", outcome.stdout);
    scratch.write("p/info.toml", info.replace("1_000", "2_000"));
    scratch
        .judge(&["run", "p", "p/sol/f.cpp"])
        .exits(0)
        .says("hash.json: the tests made here differ from it in 4 files, first in most_00.in");
    fs::remove_dir_all(scratch.path("common")).unwrap();
    scratch.judge(&["verify", "p"]).exits(2).says("common/ is missing");
}

#[test]
fn a_subtasks_share_follows_its_score_type_and_a_generator_may_be_echo() {
    let scratch = Scratch::new();
    scratch.write("p/gen/GEN", "0.5\n0.4\n").write("p/sol/solution.sh", "cat");
    let checker = "cat \"$1\"; printf 'translate: partial\\nADMIN_MESSAGE: close\\n' >&2";
    scratch.write("p/check/checker.sh", checker);
    for (link, tool) in [("generator.sh", "/bin/echo"), ("validator.sh", "/bin/true")] {
        std::os::unix::fs::symlink(tool, scratch.path(&format!("p/gen/{link}"))).unwrap();
    }
    for (kind, threshold, score) in [
        ("Min", 0.0, 40.0),
        ("Mul", 0.0, 20.0),
        ("Threshold", 0.5, 100.0),
        ("Threshold", 0.45, 0.0),
    ] {
        let scoring =
            format!("score_type: Group{kind}\nscore_type_parameters: [[100, 2, {threshold}]]");
        scratch.write("p/task.yaml", format!("time_limit: 20\nn_input: 2\n{scoring}\n"));
        let report = run(&scratch, "p", "cat\n");
        assert_eq!(report["score"], score, "{kind}");
        assert_eq!(report["tests"][0]["message"], "Output is partially correct: close");
    }
}

#[test]
fn an_exports_solution_for_some_subtasks_is_a_warning() {
    let scratch = Scratch::new();
    scratch.write("p/problem.json", r#"{"code": "p", "task_type": "batch", "time_limit": 20}"#);
    for test in ["1", "2"] {
        scratch
            .write(&format!("p/tests/{test}.in"), test)
            .write(&format!("p/tests/{test}.out"), test);
        let subtask = json!({"score": 50, "testcases": [test]});
        scratch.write(&format!("p/subtasks/{test}-part{test}.json"), subtask.to_string());
    }
    scratch
        .write("p/solutions/model_solution/all.sh", "cat")
        .write("p/solutions/correct/one.sh", "echo 1");
    scratch.judge(&["verify", "p"]).exits(0).says("earns only part1 in full");
    scratch.write("p/solutions/correct/one.sh", "echo 0").judge(&["verify", "p"]).exits(1);
    scratch.judge(&["verify", "p", "--test", "1"]).exits(0).says("not checked: 1 of 2 tests");
}
