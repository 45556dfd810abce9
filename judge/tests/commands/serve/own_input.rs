//! A submission that brings its own `input`.

use serde_json::{Value, json};

use super::{SUM, start, with_problem};
use crate::support::service::{OPERATOR, Reply, Service};

fn run(service: &Service, problem: &str, script: &str, input: &str) -> Reply {
    let program =
        json!({"problem": problem, "language": "shell", "source": script, "input": input});
    service.post("/api/v1/submissions?wait=true", program)
}

#[test]
fn without_a_reference_the_output_is_shown_and_nothing_is_judged() {
    let (service, _scratch) = start(&[]);
    let problem = service.get("/api/v1/problems/sum").is(200);
    assert_eq!(
        [&problem["takes_input"], &problem["example_input"]],
        [&json!(true), &json!("1 2\n")]
    );

    let done = run(&service, "sum", &format!("{SUM}echo oh >&2"), "20 22\n").is(201);
    let report = &done["report"];
    assert_eq!([&report["verdict"], &report["stdout"], &report["stderr"]], ["AC", "42\n", "oh\n"]);
    assert_eq!([&done["has_input"], &report["tests"]], [&json!(true), &json!([])]);
    let report = run(&service, "sum", "echo so far; exit 3", "").is(201)["report"].take();
    assert_eq!([&report["verdict"], &report["stdout"]], ["RTE", "so far\n"]);
}

#[test]
fn the_input_is_validated_and_judged_but_no_answer_or_hidden_file_is_told() {
    let scratch = with_problem();
    scratch
        .write("sum/submissions/accepted/sum.sh", SUM)
        .write(
            "sum/input_validators/two.sh",
            "grep -qxE '[0-9]+ [0-9]+' && exit 42; echo two numbers >&2; exit 43\n",
        )
        .write("sum/data/secret/1.files/key", "hidden words\n");
    let service = Service::start(&scratch, &["sum"]);
    run(&service, "sum", SUM, "one two\n").refuses(422, "not a valid input: two numbers");
    let right = run(&service, "sum", SUM, " 20  22 \n\n").is(201)["report"].take();
    assert_eq!(
        [&right["verdict"], &right["tests"][0]["name"], &right["stdout"]],
        ["AC", "input", "42\n"]
    );

    let wrong = run(&service, "sum", "cat key; echo 0", "7654321 1000\n");
    assert_eq!(wrong.is(201)["report"]["stdout"], "0\n");
    assert!(wrong.json()["verdict"] == "WA" && !wrong.text.contains("7655321"), "{}", wrong.text);
    let path = format!("GET /api/v1/submissions/{}", wrong.json()["id"].as_str().unwrap());
    assert!(service.call(&path, &[OPERATOR], "").text.contains("7655321"));
}

#[test]
fn a_dialogue_is_shown_and_an_output_only_problem_takes_no_input() {
    let scratch = with_problem();
    scratch
        .write(
            "talk/problem.yaml",
            "problem_format_version: 2025-09\ntype: interactive\nlimits: {time_limit: 300}\n",
        )
        .write("talk/data/sample/1.in", "ping\n")
        .write("talk/data/sample/1.ans", "")
        .write("talk/data/secret/1.in", "7654321\n")
        .write("talk/data/secret/1.ans", "")
        .write("talk/output_validator/talk.sh", "cat \"$1\"; read said; exit 42\n")
        .write("upload/task.yaml", "output_only: true\n")
        .write("upload/input/input0.txt", "")
        .write("upload/output/output0.txt", "7\n");
    let service = Service::start(&scratch, &["talk", "upload"]);
    let report = run(&service, "talk", "read a; echo $a$a", "ab\n").is(201)["report"].take();
    assert_eq!(report["tests"][0]["detail"]["dialogue"], json!(["<ab", ">abab"]));
    assert_eq!(report["stdout"], "abab\n");
    run(&service, "upload", "echo 7", "").refuses(422, "cannot be run on an `input`");

    // On a hidden test, the advice on a deadlock quotes nothing.
    let silent = "read a; [ $a = ping ] || { printf $a; read more; }; echo $a";
    let test: Value =
        service.finished(&service.submit("talk", silent))["report"]["tests"][1].take();
    let message = test["message"].as_str().unwrap();
    assert!(test["verdict"] == "ILE" && message.contains("flush the output"), "{test}");
    assert!(!test.to_string().contains("7654321"), "{test}");
}
