//! `judge serve`, over real connections.

mod access;
mod api;
mod judge0;
mod judge0_languages;
mod load;
mod machine_faults;
mod own_input;
mod page;
mod recovery;
mod storage;
mod workers;

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::service::Service;

const SUM: &str = "read a b; echo $((a + b))\n";
/// It ends only when it is stopped.
const ENDLESS: &str = "sleep 600\n";
const BASH: u32 = 46;

/// The problem `sum`, with a sample and a secret test.
fn with_problem() -> Scratch {
    let scratch = Scratch::new();
    let settings = "problem_format_version: 2025-09\nname: Adding up\nlimits: {time_limit: 300}\n";
    scratch
        .write("sum/problem.yaml", settings)
        .write(
            "sum/statement/problem.en.md",
            "Print $a + b$.\n\n{{nextsample}}\n\nThat is <b>all</b>.\n",
        )
        .write("sum/data/sample/1.in", "1 2\n")
        .write("sum/data/sample/1.ans", "3\n")
        .write("sum/data/secret/1.in", "7654321 1000\n")
        .write("sum/data/secret/1.ans", "7655321\n")
        .write("sum/data/secret/1.hint", "Think big.\n");
    scratch
}

fn start(flags: &[&str]) -> (Service, Scratch) {
    let scratch = with_problem();
    (Service::start(&scratch, &[&["sum"], flags].concat()), scratch)
}

/// A submission for Judge0's API, with more fields.
fn bash(script: &str, more: Value) -> Value {
    let mut fields = json!({"language_id": BASH, "source_code": script, "wall_time_limit": 20});
    fields.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    fields
}

/// Gives its path.
fn queue(service: &Service, submission: Value) -> String {
    let token = service.post("/submissions", submission).is(201)["token"].take();
    format!("/submissions/{}", token.as_str().unwrap())
}
