//! A server outlives a damaged cache and a full disk, and blames no submission for them.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{SUM, with_problem};
use crate::support::Scratch;
use crate::support::class::{wait_until, zip};
use crate::support::service::{OPERATOR, Service};

fn package(answer_file: &str) -> Vec<u8> {
    let input = answer_file.replace(".ans", ".in");
    zip(&[("0.in", b"1 1\n"), ("0.ans", b"2\n"), (&input, b"100 23\n"), (answer_file, b"123\n")])
}

/// The file that fills the server's own `disk/`.
fn fill_disk(service: &Service, scratch: &Scratch) -> PathBuf {
    let filler =
        format!("/proc/{}/root{}", service.process.id(), scratch.path("disk/filler").display());
    fs::write(&filler, vec![1; 40 << 20]).unwrap_err();
    filler.into()
}

fn wait_until_one_stalls(service: &Service) {
    wait_until("a submission waits", || service.process.log().contains("waiting for room"));
}

#[test]
fn a_damaged_or_deleted_cache_is_made_again() {
    let scratch = Scratch::with_own_cache();
    scratch.write("named.zip", package("named.ans"));
    let service = Service::start(&scratch, &["named.zip"]);
    service.call("PUT /api/v1/problems/sent", &[OPERATOR], package("sent.ans")).is(201);
    let is_judged_right = |problem: &str| {
        let events = service.events(&service.submit(problem, SUM), &[]);
        let verdicts = events.filter(|it| it.0 != "status").map(|it| it.1["verdict"].clone());
        assert_eq!(Vec::from_iter(verdicts), ["AC"; 3], "{}", service.process.log());
    };
    for problem in ["named", "sent"] {
        is_judged_right(problem);
        fs::write(scratch.find(".cache", &format!("{problem}.ans")), "12").unwrap();
        is_judged_right(problem);
        fs::remove_dir_all(scratch.path(".cache")).unwrap();
        is_judged_right(problem);
    }
    service.get("/healthz").is(200);

    fs::remove_file(scratch.path("named.zip")).unwrap();
    fs::remove_dir_all(scratch.path(".cache")).unwrap();
    assert_eq!(service.finished(&service.submit("named", SUM))["verdict"], "JE");
    service.get("/healthz").refuses(503, "cannot be loaded again");
    scratch.write("named.zip", package("named.ans"));
    is_judged_right("named");
    service.get("/healthz").is(200);
}

#[test]
fn submissions_wait_while_the_cache_or_the_temporary_folder_is_full() {
    for (variable, wrapper) in [("JUDGE_CACHE_DIR", &[][..]), ("TMPDIR", &["./refuse", "n", "0"])] {
        let scratch = with_problem();
        scratch.executable("refuse", include_str!("../../programs/refuse.c"));
        let args = ["serve", "sum", "--listen", "0", "--data", "data", "--sandbox", "auto"];
        let Some(mut command) = scratch.with_disk("32m", wrapper, &args) else { return };
        let service = Service::of(command.env(variable, scratch.path("disk")));
        service.get("/healthz").is(200);
        let filler = fill_disk(&service, &scratch);
        service.get("/healthz").refuses(503, "No space left");
        let path = service.submit("sum", &format!("head -c 99999 /dev/zero >file && {{ {SUM} }}"));
        wait_until_one_stalls(&service);
        assert_eq!(service.get(&path).is(200)["status"], "running");
        fs::remove_file(filler).unwrap();
        assert_eq!(service.finished(&path)["verdict"], "AC");
        wait_until("it is healthy", || service.get("/healthz").status == 200);
    }
}

#[test]
fn acknowledged_submissions_wait_while_the_store_is_full() {
    let scratch = with_problem();
    let args = ["serve", "sum", "--listen", "0", "--data", "disk/data", "--jobs", "2"];
    let Some(mut command) = scratch.with_disk("32m", &[], &args) else { return };
    let service = Service::of(&mut command);
    let first = service.submit("sum", "sleep 600");
    let paths = Vec::from_iter((0..6).map(|_| service.submit("sum", &format!("sleep 0.1; {SUM}"))));
    let filler = fill_disk(&service, &scratch);
    let program = json!({"problem": "sum", "language": "shell", "source": SUM});
    service.post("/api/v1/submissions", program).refuses(503, "disk is full");
    service.get("/healthz").is(503);
    // Its end is a result that cannot be stored yet, however quick the others were.
    let _cancelling = service.send(&format!("POST {first}/cancel"), &[], b"");
    wait_until_one_stalls(&service);
    service.get(&paths[0]).is(200);

    fs::remove_file(filler).unwrap();
    for path in &paths {
        assert_eq!(service.finished(path)["verdict"], "AC");
    }
    assert_eq!(service.finished(&first)["status"], "cancelled");
    wait_until("it is healthy", || service.get("/healthz").status == 200);
}

#[test]
fn a_shim_that_hangs_stalls_no_other_language() {
    let scratch = Scratch::with_own_cache();
    let shim = scratch.path("shims/node");
    let answers = format!("#!/bin/sh\necho {}\n", shim.display());
    scratch.write_executable("shims/node", answers).write("sum.zip", package("1.ans"));
    let path = format!("{}:{}", scratch.path("shims").display(), std::env::var("PATH").unwrap());
    let service =
        Service::of(Service::command(&scratch, &["sum.zip", "--jobs", "2"]).env("PATH", path));
    let hangs = format!("#!/bin/sh\ntouch {}\nsleep 170\n", scratch.path("asked").display());
    scratch.write_executable("shims/node", hangs);
    let program = json!({"problem": "sum", "language": "javascript", "source": "1"});
    let id = service.post("/api/v1/submissions", program).is(201)["id"].take();
    wait_until("the shim is asked", || scratch.path("asked").exists());
    assert_eq!(service.finished(&service.submit("sum", SUM))["verdict"], "AC");
    let stalled = format!("/api/v1/submissions/{}", id.as_str().unwrap());
    // Stopping it kills the shim.
    let cancelled = service.call(&format!("POST {stalled}/cancel"), &[], "").is(200);
    assert_eq!(cancelled["status"], "cancelled");
}
