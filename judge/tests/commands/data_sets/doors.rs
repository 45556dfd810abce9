//! A training loop's ways in: the service, SandboxFusion's client and the Python module.

use std::process::Command;

use serde_json::{Value, json};

use super::{every_layout, python_with};
use crate::support::cluster::Cluster;
use crate::support::service::Service;
use crate::support::{Outcome, Scratch, have};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
const SERVE: [&str; 3] = ["problems.jsonl.gz", "--time-limit", "30"];

/// The samples in Python of every layout, each as its row, its code and its verdict under `grade`.
fn cases(scratch: &Scratch) -> Vec<(Value, Value, &'static str)> {
    let verdicts = every_layout(scratch);
    let packed = std::fs::File::open(scratch.path("problems.jsonl.gz")).unwrap();
    let rows = |text: String| Vec::from_iter(text.lines().map(|it| it.parse::<Value>().unwrap()));
    let problems = rows(std::io::read_to_string(flate2::read::GzDecoder::new(packed)).unwrap());
    let ids = |row: &Value| {
        let all = ["task_id", "question_id", "problem_id", "name"].into_iter();
        Vec::from_iter(
            all.filter_map(|name| row.get(name)).map(|id| id.to_string().replace('"', "")),
        )
    };
    let case = |(sample, verdict): (Value, _)| {
        let row = problems.iter().find(|row| ids(row).contains(&ids(&sample)[0])).unwrap();
        let code = ["completion", "solution", "code"].iter().find_map(|name| sample.get(name));
        (row.clone(), code.unwrap_or(&sample["code_list"][0]).clone(), verdict)
    };
    let samples = rows(scratch.read("samples.jsonl")).into_iter().zip(verdicts);
    // As one `source`, a program that makes its function without `def` would continue the prompt.
    let is_plain =
        |sample: &Value| sample["language"] != "shell" && sample.get("solution").is_none();
    samples.filter(|(sample, _)| is_plain(sample)).map(case).collect()
}

#[test]
fn the_python_module_gives_the_verdicts_of_grade_from_a_child_and_from_a_server() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("cases.json", json!(cases(&scratch)).to_string());
    let service = Service::of(Service::command(&scratch, &SERVE).env("JUDGE_TOKEN", "secret"));
    let (binary, url) = (env!("CARGO_BIN_EXE_judge"), service.url());
    let mut script =
        scratch.shell(&format!("python3 -B '{PROGRAMS}/python_module.py' '{binary}' {url}"));
    script.env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/../python"));
    Outcome::of(&mut script).exits(0).says("all passed");
}

#[test]
fn a_service_with_workers_judges_served_and_sent_rows_alike() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let cases = cases(&scratch);
    let Some(cluster) = Cluster::start(scratch, &[]) else { return };
    let _worker = cluster.worker();
    let service =
        Service::start(&cluster.scratch, &[&SERVE[..], &["--nats", &cluster.url()]].concat());
    assert_eq!(service.get("/api/v1/problems").is(200)["problems"].as_array().unwrap().len(), 9);
    assert_eq!(service.get("/api/v1/problems/add").is(200)["kind"], "sealed-tests");
    let submit = |body| service.post("/api/v1/submissions?wait=true", body);
    for (row, code, verdict) in cases.iter().filter(|case| case.0["task_id"].is_string()) {
        for problem in [row, &row["task_id"]] {
            let report = &submit(json!({"problem": problem, "source": code})).is(201)["report"];
            assert_eq!((&report["verdict"], &report["sealed"]), (&json!(verdict), &json!(true)));
        }
    }
    submit(json!({"problem": {"question": "?"}, "source": ""})).refuses(422, "no known layout");
    submit(json!({"problem": "add", "code": ""})).refuses(422, "`code` is not among");
}

#[test]
fn the_client_of_sandbox_fusion_needs_only_the_url() {
    let Some(python) = python_with("sandbox_fusion") else { return };
    if !have(&["g++"]) {
        return;
    }
    let scratch = Scratch::new();
    every_layout(&scratch);
    let service = Service::start(&scratch, &SERVE);
    let mut client = Command::new(python);
    client.args([format!("{PROGRAMS}/sandbox_fusion_client.py"), service.url()]);
    Outcome::of(client.env("NO_PROXY", "*").env("no_proxy", "*")).exits(0).says("all passed");
}
