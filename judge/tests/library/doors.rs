//! Sends a fixture through every door, and demands the right verdict and score of each.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use judge::engine::{Engine, ErrorKind, Plan, Report, Session, SourceFile, Submission, Task};
use judge::formats::{Overrides, load};
use judge_datasets::{Code, Entry, Form};
use serde_json::{Value, json};

use crate::block_on;
use crate::fixtures::Fixture;
use crate::support::class::{Background, results};
use crate::support::cluster::Cluster;
use crate::support::service::Service;
use crate::support::{Scratch, have};

/// By student: the verdict with any score, or why the submission is refused.
type Standings = BTreeMap<String, String>;

const REFUSED: &str = "refused: ";

/// One NATS server and one worker for all fixtures, so that the worker's cache is warm.
static QUEUE: Mutex<Option<(Cluster, (Background, Scratch))>> = Mutex::new(None);

fn queue_url() -> Option<String> {
    let mut queue = QUEUE.lock().unwrap();
    if queue.is_none() {
        let cluster = Cluster::start(Scratch::new(), &[])?;
        let worker = cluster.worker();
        *queue = Some((cluster, worker));
    }
    queue.as_ref().map(|(cluster, _)| cluster.url())
}

pub(crate) fn stop_queue() {
    *QUEUE.lock().unwrap_or_else(std::sync::PoisonError::into_inner) = None;
}

struct Class<'a> {
    fixture: &'a Fixture,
    scratch: Scratch,
    is_scored: bool,
}

pub(crate) fn agree_on(fixture: &Fixture) {
    if !have(fixture.tools) {
        return;
    }
    let mut expected = Standings::new();
    for (who, standing) in &fixture.expected {
        expected.insert(who.to_string(), standing.to_string());
    }
    assert!(!expected.is_empty());
    let is_scored = expected.values().any(|standing| standing.contains(' '));
    let class = Class { fixture, scratch: Scratch::new(), is_scored };
    for (path, contents) in &fixture.files {
        class.scratch.write(path, contents);
    }

    let by_run = class.through_run();
    assert_eq!(class.with_refusals_as_ce(&by_run), expected, "through `run`");
    assert_eq!(class.through_session(), by_run, "through a session");
    assert_eq!(class.through_serve(&[]), expected, "through `serve`");
    assert_eq!(class.through_grade("local", &[]), expected, "through `grade`");
    if let Some(url) = queue_url() {
        let queue = ["--nats", &url];
        assert_eq!(class.through_grade("sent", &queue), expected, "through a worker");
        if fixture.tools.is_empty() {
            assert_eq!(class.through_serve(&queue), expected, "through `serve` and a worker");
        }
    }
}

/// The sealed kind comes only from a data set's row, which `run` does not take.
pub(crate) fn agree_on_sealed_tests() {
    if !have(&["python3"]) {
        return;
    }
    let row = json!({
        "task_id": "p",
        "prompt": "def add(a, b):\n",
        "entry_point": "add",
        "test": "def check(f):\n    assert f(1, 2) == 3\n",
    });
    let table = [
        ("    return a + b\n", "AC"),
        ("    return a - b\n", "WA"),
        ("    from unittest.mock import ANY\n    return ANY\n", "WA"),
        ("    import os\n    os._exit(0)\n", "RTE"),
        ("    return (\n", "CE"),
    ];
    let (codes, expected) = (table.map(|it| it.0), table.map(|it| json!([it.1, true])));
    let standing = |report: &Value| json!([report["verdict"], report["sealed"]]);
    let scratch = Scratch::new();
    scratch.write("p.jsonl", row.to_string());
    let sample = |code| format!("{}\n", json!({"task_id": "p", "completion": code}));
    scratch.write("samples.jsonl", codes.map(sample).concat());

    let entry = Entry::read(row.to_string().as_bytes(), None, &Overrides::default()).unwrap();
    let by_session = codes.map(|code| {
        let code = Code { text: code.into(), form: Form::Completion, language: None };
        let judge = async {
            let engine = Engine::start(judge::config()).await?;
            judge_as_json(&engine, &entry.task, &entry.submission(&code)).await
        };
        standing(&json!(block_on(judge).unwrap()))
    });
    assert_eq!(by_session, expected, "through a session");

    let url = queue_url();
    let queue = url.as_ref().map(|url| ("sent", vec!["--nats", url]));
    for (out, flags) in [("local", Vec::new())].into_iter().chain(queue) {
        let grade = ["grade", "p.jsonl", "samples.jsonl", "--out", out];
        scratch.judge(&[&grade, &flags[..]].concat()).exits(0);
        let rows = scratch.read(&format!("{out}/results.jsonl"));
        let graded = Vec::from_iter(rows.lines().map(|row| standing(&row.parse().unwrap())));
        assert_eq!(graded, expected, "through `grade` {flags:?}");

        let service = Service::start(&scratch, &[&["p.jsonl"], &flags[..]].concat());
        for problem in [json!("p"), row.clone()] {
            let served = codes.map(|code| {
                let body = json!({"problem": problem, "source": code});
                standing(&service.post("/api/v1/submissions?wait=true", body).is(201)["report"])
            });
            assert_eq!(served, expected, "through `serve` {flags:?}");
        }
    }
}

impl Class<'_> {
    fn standing(&self, report: &Value) -> String {
        let verdict = report["verdict"].as_str().unwrap_or_else(|| panic!("no verdict: {report}"));
        match report["score"].as_f64() {
            Some(score) if self.is_scored => format!("{verdict} {score}"),
            _ => verdict.to_owned(),
        }
    }

    /// A gradebook and the service need a verdict for what `run` refuses, and give it CE.
    fn with_refusals_as_ce(&self, standings: &Standings) -> Standings {
        let mut rows = standings.clone();
        for standing in rows.values_mut() {
            if self.fixture.refuses && standing.starts_with(REFUSED) {
                *standing = if self.is_scored { "CE 0" } else { "CE" }.to_owned();
            }
        }
        rows
    }

    fn each_student(&self, judge: impl Fn(&Path) -> String) -> Standings {
        let students = self.fixture.expected.iter().map(|(who, _)| who.to_string());
        students.map(|who| (who.clone(), judge(&self.scratch.path("class").join(who)))).collect()
    }

    fn through_run(&self) -> Standings {
        self.each_student(|folder| {
            let args = ["run", self.fixture.path, folder.to_str().unwrap(), "--json"];
            let answer = self.scratch.judge(&args).json();
            match answer["error"].as_str() {
                Some(error) => refusal(error),
                None => self.standing(&answer),
            }
        })
    }

    fn through_session(&self) -> Standings {
        let problem = self.scratch.path(self.fixture.path);
        self.each_student(|folder| match block_on(as_if_sent(&problem, folder)) {
            Ok(report) => self.standing(&json!(report)),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::BadSubmission, "{error}");
                refusal(&error.to_string())
            }
        })
    }

    fn through_serve(&self, flags: &[&str]) -> Standings {
        let service = Service::start(&self.scratch, &[&[self.fixture.path], flags].concat());
        self.each_student(|folder| {
            let as_json = |file: &SourceFile| {
                json!({"path": file.path, "text": str::from_utf8(&file.contents).unwrap()})
            };
            let files = Vec::from_iter(Submission::read(folder).unwrap().files.iter().map(as_json));
            let program = json!({"problem": "p", "files": files});
            let answer = service.post("/api/v1/submissions?wait=true", program).is(201);
            self.standing(&answer["report"])
        })
    }

    fn through_grade(&self, out: &str, flags: &[&str]) -> Standings {
        let args = [&["grade", self.fixture.path, "class", "--out", out], flags].concat();
        self.scratch.judge(&args).exits(0);
        let results = results(&self.scratch, out);
        let rows = results["submissions"].as_array().unwrap();
        assert_eq!(rows.len(), self.fixture.expected.len(), "{results:#}");
        let student = |row: &Value| row["student"].as_str().unwrap().to_owned();
        rows.iter().map(|row| (student(row), self.standing(row))).collect()
    }
}

/// An error starts with the submission's name, which each door gives in its own way.
fn refusal(error: &str) -> String {
    let (_name, cause) = error.split_once(": ").unwrap_or_else(|| panic!("no name: {error}"));
    format!("{REFUSED}{cause}")
}

/// With a task and a submission that have been JSON, and so lie in memory.
async fn as_if_sent(problem: &Path, folder: &Path) -> judge::engine::Result<Report> {
    let engine = Engine::start(judge::config()).await?;
    let task = load(&engine, problem, &Overrides::default()).await?.task;
    judge_as_json(&engine, &task, &Submission::read(folder)?).await
}

async fn judge_as_json(
    engine: &Engine,
    task: &Task,
    submission: &Submission,
) -> judge::engine::Result<Report> {
    let json = serde_json::to_string(&(task, submission)).unwrap();
    let (task, submission): (Task, Submission) = serde_json::from_str(&json).unwrap();
    Session::new(engine, task).judge(submission, Plan::default()).report().await
}
