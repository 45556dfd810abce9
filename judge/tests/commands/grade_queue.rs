//! `judge grade --nats` and `judge worker`, against a real server of each test's own.

use std::process::Command;

use serde_json::Value;

use crate::support::Scratch;
use crate::support::class::{
    BROKEN, Background, GRADE, classroom, half_right, journaled, results, right, rows, sleepy,
    wait_until, with,
};
use crate::support::cluster::Cluster;

fn sleepy_class(students: usize, ms: u32) -> Option<Cluster> {
    let scratch = classroom();
    for number in 1..=students {
        scratch.write(&format!("class/s{number}.c"), sleepy(ms));
    }
    Cluster::start(scratch, &[])
}

fn assert_all_accepted_once(cluster: &Cluster, students: usize) {
    assert_eq!(rows(&cluster.scratch, &["verdict"]), vec!["AC"; students]);
    assert_eq!(journaled(&cluster.scratch), 4 * students);
}

pub(crate) fn without_measurements(mut value: Value) -> Value {
    for submission in value["submissions"].as_array_mut().unwrap() {
        for test in submission["tests"].as_array_mut().unwrap() {
            for measured in ["cpu_ms", "wall_ms", "memory_kib"] {
                test[measured].take();
            }
        }
    }
    value
}

#[test]
fn results_through_workers_equal_local_ones() {
    let Some(cluster) = Cluster::start(classroom(), &[]) else {
        return;
    };
    let (scratch, url) = (&cluster.scratch, cluster.url());
    let checker = r#"#include <stdio.h>
        int main(int n, char **args) {
            long want, got;
            if (fscanf(fopen(args[2], "r"), "%ld", &want) != 1) return 1;
            return scanf("%ld", &got) == 1 && got <= want && got > 0 ? 42 : 43;
        }"#;
    scratch
        .write("checker.c", checker)
        .write("class/s1.c", right())
        .write("class/s2.c", half_right())
        .write("class/s3.c", BROKEN)
        .write("class/s4.c", crate::support::class::program(r#"puts("1"); return a == 4;"#))
        .write("sum/5.in", format!("1 1\n{}\n", "x".repeat(3 << 20)))
        .write("sum/5.ans", "2\n");
    let _workers = [cluster.worker(), cluster.worker()];
    for (case, problem) in [&["sum"][..], &["sum", "--checker", "checker.c"]].iter().enumerate() {
        let (local, queued) = (format!("local{case}"), format!("queued{case}"));
        let grade = with(&["grade", problem[0], "class"], &problem[1..]);
        scratch.judge(&with(&grade, &["--out", &local])).exits(0);
        scratch.judge(&with(&grade, &["--out", &queued, "--nats", &url])).exits(0);
        let queued = without_measurements(results(scratch, &queued));
        assert_eq!(queued, without_measurements(results(scratch, &local)));
        assert_eq!(queued["submissions"][3]["verdict"], ["WA", "RTE"][case]);
    }
}

#[test]
fn grading_again_queues_only_what_changed_unless_told_to_start_afresh() {
    let Some(cluster) = sleepy_class(2, 0) else {
        return;
    };
    let (scratch, url) = (&cluster.scratch, cluster.url());
    let _worker = cluster.worker();
    let grade = with(&GRADE, &["--nats", &url]);
    scratch.judge(&grade).exits(0).says("run: 8, reused: 0");
    scratch.judge(&with(&grade, &["--fresh"])).exits(0).says("run: 8, reused: 0");
    scratch.write("sum/2.ans", "0\n");
    scratch.judge(&grade).exits(0).says("run: 2, reused: 6").says("s2 on sum: AC (100) -> WA (75)");
}

#[test]
fn a_bundled_interactive_problem_travels_too() {
    let Some(cluster) = Cluster::start(Scratch::new(), &[]) else {
        return;
    };
    cluster.scratch.write("class/s1.c", "int main(void) { return 0; }");
    let _worker = cluster.worker();
    let grade = ["grade", "lonewolf", "class", "--out", "out", "--nats", &cluster.url()];
    cluster.scratch.judge(&grade).exits(0);
    assert_eq!(rows(&cluster.scratch, &["verdict", "passed"]), ["WA 0"]);
}

#[test]
fn the_job_of_a_killed_worker_goes_to_another() {
    let Some(cluster) = sleepy_class(3, 400) else {
        return;
    };
    let mut first = cluster.worker();
    let grading = cluster.grade();
    first.0.wait_for("started");
    drop(first);
    let _second = cluster.worker();
    grading.exits(0);
    assert_all_accepted_once(&cluster, 3);
}

#[test]
fn a_job_that_keeps_killing_workers_ends_as_a_judge_error() {
    let Some(cluster) = sleepy_class(1, 30_000) else {
        return;
    };
    let grading = cluster.grade();
    for attempt in 1..=3 {
        cluster.worker().0.wait_for(&format!("started (try {attempt})"));
    }
    let _last = cluster.worker();
    assert!(grading.exits(3).contains("3 workers died"));
    assert_eq!(rows(&cluster.scratch, &["verdict", "score"]), ["JE "]);
}

#[test]
fn workers_that_are_stopped_in_good_order_count_against_no_job() {
    let Some(cluster) = sleepy_class(1, 30_000) else {
        return;
    };
    let _grading = cluster.grade();
    for _ in 0..3 {
        let (mut worker, _home) = cluster.worker();
        worker.wait_for("started");
        assert!(worker.terminate().contains("started (try 1)"));
    }
}

#[test]
fn a_job_far_longer_than_its_lease_is_handed_out_once() {
    let Some(cluster) = sleepy_class(1, 2000) else {
        return;
    };
    let workers = [cluster.worker(), cluster.worker()];
    cluster.grade().exits(0);
    let logs = workers.map(|(worker, _)| worker.log()).concat();
    assert_eq!(logs.matches("started").count(), 1, "{logs}");
}

#[test]
fn a_restarted_grading_queues_no_job_twice() {
    let Some(cluster) = sleepy_class(5, 200) else {
        return;
    };
    let worker = cluster.worker();
    let first = cluster.grade();
    wait_until("a result", || journaled(&cluster.scratch) > 0);
    drop(first);
    cluster.grade().exits(0);
    assert_all_accepted_once(&cluster, 5);
    assert_eq!(worker.0.log().matches("started").count(), 5, "{}", worker.0.log());
}

#[test]
fn a_server_restart_loses_nothing_with_or_without_its_store() {
    for keeps_store in [true, false] {
        let Some(mut cluster) = sleepy_class(5, 250) else {
            return;
        };
        let _worker = cluster.worker();
        let mut grading = cluster.grade();
        wait_until("a result", || journaled(&cluster.scratch) > 0);
        cluster.server = None;
        grading.wait_for("lost the NATS server");
        if !keeps_store {
            std::fs::remove_dir_all(cluster.scratch.path("store")).unwrap();
        }
        cluster.start_server(&[]);
        grading.exits(0);
        assert_all_accepted_once(&cluster, 5);
    }
}

#[test]
fn a_language_that_no_worker_takes_is_a_visible_wait() {
    let Some(cluster) = sleepy_class(1, 0) else {
        return;
    };
    let other = cluster.worker_at(&cluster.url(), &["--languages", "executable"]);
    let mut grading = cluster.grade();
    grading.wait_for("waiting for a worker that has c:");
    let _able = cluster.worker();
    grading.exits(0);
    assert!(!other.0.log().contains("started"));
}

#[test]
fn a_worker_without_the_checkers_language_takes_no_job() {
    let Some(cluster) = sleepy_class(1, 0) else {
        return;
    };
    let table = "- {id: rare, extensions: [rare], tools: [no-such-tool], run: ['{tool}']}";
    cluster.scratch.write("languages.yaml", table).write("checker.rare", "");
    let worker = cluster.worker();
    let url = cluster.url();
    let args = with(&GRADE, &["--checker", "checker.rare", "--nats", &url]);
    let mut grade = cluster.scratch.command(&args);
    let mut grading = Background::start(grade.env("JUDGE_LANGUAGES", "languages.yaml"));
    grading.wait_for("waiting for a worker that has c + rare:");
    assert!(!worker.0.log().contains("started"));
}

#[test]
fn logins_work_and_are_never_shown() {
    let scratch = classroom();
    scratch.write("class/s1.c", right());
    let Some(mut cluster) = Cluster::start(scratch, &["--user", "u", "--pass", "hush/@1"]) else {
        return;
    };
    let url = |login: &str| format!("nats://{login}@127.0.0.1:{}", cluster.port);
    let (good, wrong, unencoded) = (url("u:hush%2F%401"), url("u:hush"), url("u:hush/@1"));
    let attempt = |cluster: &Cluster, url: &str, code, words| {
        let outcome = cluster.scratch.judge(&with(&GRADE, &["--nats", url])).exits(code);
        assert!(!outcome.stderr.contains("hush") && !outcome.stdout.contains("hush"));
        outcome.says(words);
    };
    attempt(&cluster, &wrong, 2, "refused the login");
    attempt(&cluster, &unencoded, 2, "percent-encoded");
    let worker = cluster.worker_at(&good, &[]);
    attempt(&cluster, &good, 0, "1 AC");
    drop(worker);
    cluster.server = None;
    attempt(&cluster, &good, 2, "cannot reach the NATS server at 127.0.0.1:");
}

#[test]
fn tls_works_with_certificates_on_both_sides() {
    if !crate::support::have(&["openssl"]) {
        return;
    }
    let scratch = classroom();
    scratch.write("class/s1.c", right());
    let signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE \
                  -addext subjectAltName=IP:127.0.0.1";
    for (name, more) in [("ca", ""), ("server", signed), ("client", signed)] {
        let args = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
             -subj /CN={name} -keyout {name}.key -out {name}.pem {more}"
        );
        let mut openssl = Command::new("openssl");
        openssl.args(args.split_whitespace()).current_dir(scratch.path(""));
        crate::support::Outcome::of(&mut openssl).exits(0);
    }
    let flags = "--tlsverify --tlscacert ca.pem --tlscert server.pem --tlskey server.key";
    let Some(cluster) = Cluster::start(scratch, &flags.split(' ').collect::<Vec<_>>()) else {
        return;
    };
    let url = cluster.url().replace("nats:", "tls:");
    let [ca, certificate, key] = ["ca.pem", "client.pem", "client.key"]
        .map(|name| cluster.scratch.path(name).display().to_string());
    let access = ["--nats-ca", &ca, "--nats-cert", &certificate, "--nats-key", &key];
    let grade = with(&GRADE, &["--nats", &url]);
    cluster.scratch.judge(&grade).exits(2).says("cannot set up TLS");
    cluster.scratch.judge(&with(&grade, &access[..2])).exits(2);
    let _worker = cluster.worker_at(&url, &access);
    cluster.scratch.judge(&with(&grade, &access)).exits(0).says("1 AC");
}

#[test]
fn a_worker_starts_in_a_container_but_not_where_programs_could_get_out() {
    let Some(cluster) = Cluster::start(Scratch::with_own_cache(), &[]) else {
        return;
    };
    let (scratch, url) = (&cluster.scratch, cluster.url());
    scratch.executable("refuse", include_str!("../programs/refuse.c"));
    let start = |refused: &str, flags: &[&str]| {
        let args = with(&["worker", "--nats", &url], flags);
        Background::start(&mut scratch.command_under(&["./refuse", refused, "0"], &args))
    };
    start("n", &[]).wait_for("is ready");
    assert!(start("nl", &[]).exits(2).contains("programs could read"));
    start("nl", &["--sandbox", "any"]).wait_for("is ready");
}

#[test]
fn a_worker_keeps_its_cache_under_the_cap_while_it_runs() {
    let Some(cluster) = Cluster::start(Scratch::new(), &[]) else { return };
    let (home, url) = (Scratch::with_own_cache(), cluster.url());
    let mut command = home.command(&["worker", "--nats", &url, "--sandbox", "auto"]);
    let mut worker = Background::start(command.env("JUDGE_CACHE_MAX_MIB", "2"));
    worker.wait_for("is ready");
    for round in 1..=8 {
        let input = format!("{round}\n").repeat(300_000);
        cluster.scratch.write("sum/1.in", input).write("sum/1.ans", round.to_string());
        cluster.scratch.write("class/ann.sh", "head -n 1\n");
        cluster.grade().exits(0);
        assert_eq!(rows(&cluster.scratch, &["verdict"]), ["AC"]);
        let size = home.judge(&["cache", "--json"]).json()["bytes"].as_u64().unwrap();
        assert!((600_000..2 << 20).contains(&size), "{size} bytes in round {round}");
    }
}

#[test]
fn a_result_from_a_worker_without_a_sandbox_counts_only_if_that_is_allowed() {
    let Some(cluster) = sleepy_class(1, 0) else { return };
    let (home, url) = (Scratch::new(), cluster.url());
    let args = ["worker", "--nats", &url, "--sandbox", "off"];
    let mut worker = Background::start(&mut home.command(&args));
    worker.wait_for("is ready");
    let grade = with(&GRADE, &["--nats", &url]);
    cluster.scratch.judge(&grade).exits(3).says("too weak for this grading");
    cluster.scratch.judge(&with(&grade, &["--sandbox", "any"])).exits(0).says("1 AC");
}
