//! Syncs, back-ups, and the stores of earlier releases.

use std::fs;
use std::path::Path;
use std::process::Command;

use judge_model::Digest;
use serde_json::{Value, json};

use super::{ENDLESS, SUM, bash, start, with_problem};
use crate::support::class::{wait_until, zip};
use crate::support::service::{OPERATOR, Service};
use crate::support::{Outcome, have};

#[test]
fn nothing_is_acknowledged_before_a_sync_and_a_batch_shares_one() {
    let scratch = with_problem();
    scratch.write("syncs.c", include_str!("../../programs/syncs.c"));
    let flags = ["-shared", "-fPIC", "-o", "syncs.so", "syncs.c"];
    Outcome::of(Command::new("cc").args(flags).current_dir(scratch.path(""))).exits(0);
    let mut command = Service::command(&scratch, &["sum"]);
    let service = Service::of(command.env("LD_PRELOAD", scratch.path("syncs.so")));
    let endless = bash(ENDLESS, json!({}));

    scratch.write("no-syncs", "");
    service.post("/submissions", endless.clone()).refuses(503, "cannot write to the store");
    let batch = json!({"submissions": vec![&endless; 20]});
    service.post("/submissions/batch", batch.clone()).refuses(503, "cannot write to the store");

    fs::remove_file(scratch.path("no-syncs")).unwrap();
    scratch.write("syncs", "");
    service.post("/submissions/batch", batch).is(201);
    let syncs = scratch.read("syncs").len();
    assert!((1..10).contains(&syncs), "{syncs} syncs for 20 submissions");
    service.get("/healthz").is(200);
}

#[test]
fn the_documented_back_up_holds_uploads_and_submissions() {
    if !have(&["sqlite3"]) {
        return;
    }
    let (service, scratch) = start(&["--keep-size", "1"]);
    // Bytes that do not compress, and more of them than `--keep-size`.
    let digests = (0..128 << 10).map(|number: u32| Digest::of(&number.to_le_bytes()));
    let filler = Vec::from_iter(digests.flat_map(|digest| digest.as_ref().to_vec()));
    let package = zip(&[("1.in", b"1 2\n"), ("1.ans", b"3\n"), ("filler.bin", &filler)]);
    service.call("PUT /api/v1/problems/new", &[OPERATOR], package).is(201);
    let first = service.submit("new", SUM);
    let done = service.finished(&first);
    service.finished(&service.submit("new", SUM));

    let elsewhere = with_problem();
    fs::create_dir(elsewhere.path("data")).unwrap();
    let back_up = format!(".backup {}", elsewhere.path("data/judge.db").display());
    Outcome::of(Command::new("sqlite3").arg(scratch.path("data/judge.db")).arg(back_up)).exits(0);
    let restored = Service::start(&elsewhere, &["sum"]);
    assert_eq!(restored.get(&first).is(200), done);
    assert_eq!(restored.finished(&restored.submit("new", SUM))["verdict"], "AC");
}

/// A later release may add fields.
#[track_caller]
fn assert_holds(now: &Value, before: &Value) {
    match before {
        Value::Object(fields) => fields.iter().for_each(|(name, it)| assert_holds(&now[name], it)),
        Value::Array(items) => {
            assert_eq!(now.as_array().unwrap().len(), items.len());
            items.iter().enumerate().for_each(|(index, it)| assert_holds(&now[index], it));
        }
        _ => assert_eq!(now, before),
    }
}

/// Release 0.2.0 wrote the fixture and gave those answers, and was then killed. Never edit it.
#[test]
fn a_store_of_version_1_opens_whole() {
    let scratch = with_problem();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0.2.0/service");
    for file in ["answers.json", "data/judge.db", "data/judge.db-wal", "data/problems/uploaded.zip"]
    {
        scratch.write(file, fs::read(fixture.join(file)).unwrap());
    }
    let answers: Value = serde_json::from_str(&scratch.read("answers.json")).unwrap();
    for resumed in [2, 0] {
        let service = Service::start(&scratch, &["sum"]);
        assert_eq!(service.logged("started")[0]["resumed"], resumed);
        for (path, before) in answers["finished"].as_object().unwrap() {
            assert_holds(&service.call(&format!("GET {path}"), &[OPERATOR], "").is(200), before);
        }
        assert_eq!(service.finished(answers["unfinished"].as_str().unwrap())["verdict"], "AC");
        let judge0 = answers["unfinished_judge0"].as_str().unwrap();
        wait_until("it is done", || service.get(judge0).is(200)["stdout"] == "7\n");
        service.get("/api/v1/problems/uploaded").is(200);
        // It is in the store now, so the second start does without it.
        scratch.write("data/problems/uploaded.zip", "no longer a zip");
    }
}

#[test]
fn a_new_store_leaves_the_zips_beside_it_alone() {
    let scratch = with_problem();
    scratch.write("data/problems/mine.zip", "the operator's own");
    Service::start(&scratch, &["sum"]).get("/api/v1/problems/mine").is(404);
    assert_eq!(scratch.read("data/problems/mine.zip"), "the operator's own");
}
