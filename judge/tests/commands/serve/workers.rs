//! `judge serve --nats`.

use serde_json::{Value, json};

use super::{ENDLESS, SUM, bash, with_problem};
use crate::support::Scratch;
use crate::support::class::{Background, wait_until};
use crate::support::cluster::Cluster;
use crate::support::service::{OPERATOR, Service};

fn worker(cluster: &Cluster) -> (Background, Scratch) {
    cluster.worker_at(&cluster.url(), &["--languages", "c,shell"])
}

fn serve(cluster: &Cluster) -> Service {
    Service::start(&cluster.scratch, &["sum", "--nats", &cluster.url()])
}

fn without_measurements(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|name, _| !matches!(&**name, "cpu_ms" | "wall_ms" | "memory_kib"));
        fields.values_mut().for_each(|field| *field = without_measurements(field.take()));
    }
    for item in value.as_array_mut().into_iter().flatten() {
        *item = without_measurements(item.take());
    }
    value
}

#[test]
fn results_through_workers_equal_local_ones_even_in_small_messages() {
    let scratch = with_problem();
    scratch.write("nats.conf", "max_payload: 2048");
    let Some(cluster) = Cluster::start(scratch, &["-c", "nats.conf"]) else { return };
    let (worker, _home) = worker(&cluster);
    let (remote, (local, _scratch)) = (serve(&cluster), super::start(&[]));
    let c = |source: &str, flags: &str| json!({"language_id": 50, "source_code": source, "compiler_options": flags});
    let runs = [
        (bash("cat; seq 9999 >&2", json!({"stdin": "é\n".repeat(30_000)})), 3),
        (bash("echo $1", json!({"command_line_arguments": "'a b'", "expected_output": "a"})), 4),
        (bash("echo no >&2; exit 7", json!({})), 11),
        (c("int main() { int unused; return CODE; }", "-Wall -DCODE=0"), 3),
        (c("int main( {", ""), 6),
    ];
    for (submission, status) in &runs {
        let fields = "stdout,stderr,compile_output,message,status,exit_code,exit_signal";
        let path = format!("/submissions?wait=true&fields={fields}");
        let [there, here] = [&remote, &local].map(|it| it.post(&path, submission.clone()).is(201));
        assert_eq!(there, here);
        assert_eq!(there["status"]["id"], *status);
    }
    let scripts = [(SUM, "AC"), ("seq 999 >&2; echo 3", "WA"), ("exit 1", "RTE")];
    for (script, verdict) in scripts {
        let [there, here] = [&remote, &local].map(|service| {
            let path = service.submit("sum", script);
            let tests = service.events(&path, &[OPERATOR]).filter(|(name, _)| name == "test");
            let tests = Vec::from_iter(tests);
            let report =
                service.call(&format!("GET {path}"), &[OPERATOR], "").is(200)["report"].take();
            without_measurements(json!({"tests": tests, "report": report}))
        });
        assert_eq!(there, here);
        assert_eq!(there["report"]["verdict"], verdict);
    }
    assert_eq!(worker.log().matches("started").count(), runs.len() + scripts.len());

    let offered = remote.get("/api/v1/languages").is(200)["languages"].take();
    let own = local.get("/api/v1/languages").is(200)["languages"].take();
    let taken = own.as_array().unwrap().iter().filter(|it| it["id"] == "c" || it["id"] == "shell");
    assert_eq!(offered, json!(Vec::from_iter(taken)));
}

#[test]
fn a_test_arrives_while_the_next_runs_and_cancelling_frees_the_worker() {
    let Some(cluster) = Cluster::start(with_problem(), &[]) else { return };
    let _worker = worker(&cluster);
    let service = serve(&cluster);
    let stuck = service.submit("sum", &format!("read a b; [ $a = 1 ] && echo 3 || {ENDLESS}"));
    let first = service.events(&stuck, &[]).find(|(name, _)| name == "test");
    assert_eq!(first.unwrap().1["name"], "sample/1");
    let next = service.submit("sum", SUM);
    service.call(&format!("POST {stuck}/cancel"), &[], "").is(200);
    assert_eq!(service.finished(&next)["verdict"], "AC");
}

#[test]
fn a_submission_outlives_its_worker_and_the_queues_store() {
    let Some(mut cluster) = Cluster::start(with_problem(), &[]) else { return };
    let first = worker(&cluster);
    let service = serve(&cluster);
    let slow = service.submit("sum", "read a b; [ $a = 1 ] || sleep 2; echo $((a + b))");
    let mut tests = service.events(&slow, &[]).filter(|(name, _)| name == "test");
    assert_eq!(tests.next().unwrap().1["name"], "sample/1");
    drop(first);
    let second = worker(&cluster);
    assert_eq!(Vec::from_iter(tests.map(|(_, test)| test["name"].clone())), ["secret/1"]);
    assert_eq!(service.finished(&slow)["verdict"], "AC");
    drop(second);

    let waiting = service.submit("sum", SUM);
    wait_until("a note", || service.process.log().contains("waiting for a worker that has shell"));
    cluster.server = None;
    std::fs::remove_dir_all(cluster.scratch.path("store")).unwrap();
    cluster.start_server(&[]);
    // The service makes the queue again by itself. A worker that raced it could lose its connection.
    let streams = cluster.scratch.path("store/jetstream/$G/streams");
    wait_until("the queue", || std::fs::read_dir(&streams).is_ok_and(|all| all.count() == 3));
    let _third = worker(&cluster);
    let report = service.finished(&waiting);
    assert_eq!(report["verdict"], "AC", "{report:#}\n{}", service.process.log());
}
