//! `judge grade --nats` on a cluster of three servers, and on servers with tight limits.

use std::net::TcpListener;

use crate::grade_queue::without_measurements;
use crate::support::class::{
    Background, GRADE, classroom, journaled, program, results, right, rows, sleepy, wait_until,
    with,
};
use crate::support::cluster::{Cluster, nats_server, port};
use crate::support::have;

struct Three {
    cluster: Cluster,
    servers: [Option<Background>; 3],
    /// A server must be given a route, and the first has no peer yet.
    nowhere: TcpListener,
}

impl Three {
    fn new(students: usize) -> Option<Self> {
        let cluster = Cluster { scratch: classroom(), server: None, port: String::new() };
        for number in 1..=students {
            cluster.scratch.write(&format!("class/s{number}.c"), sleepy(200 + number as u32));
        }
        let nowhere = TcpListener::bind("127.0.0.1:0").unwrap();
        have(&["nats-server"]).then_some(Self { cluster, servers: Default::default(), nowhere })
    }

    fn start(&mut self, index: usize) {
        let peer = self.servers.iter().flatten().next().map(|peer| port(peer, "route"));
        let peer = peer.unwrap_or_else(|| self.nowhere.local_addr().unwrap().port().to_string());
        let flags = format!(
            "-p -1 -n n{index} -sd n{index} --cluster_name three \
             --cluster nats://127.0.0.1:-1 --routes nats://127.0.0.1:{peer}"
        );
        let flags = Vec::from_iter(flags.split_whitespace());
        let mut server = nats_server(&self.cluster.scratch, &flags);
        server.wait_for("route connections on");
        self.servers[index] = Some(server);
    }

    /// The clients are told of this server alone, and learn of the others from it.
    fn enter_at(&mut self, index: usize) {
        self.cluster.port = port(self.servers[index].as_ref().unwrap(), "client");
    }

    /// The server that was last made the leader of the jobs.
    fn leader(&self) -> usize {
        let elected = |index: &usize| {
            let log = self.servers[*index].as_ref()?.log();
            let line =
                log.lines().rfind(|line| line.contains("stream leader") && line.contains("_jobs"));
            // The time follows the process id.
            Some(line?.split_once(' ')?.1.to_owned())
        };
        (0..3).max_by_key(elected).unwrap()
    }

    /// A worker that found all three servers in the cluster.
    fn worker(&self) -> (Background, crate::support::Scratch) {
        let mut worker = None;
        wait_until("three replicas", || {
            !worker.insert(self.cluster.worker()).0.log().contains("fewer than three servers")
        });
        worker.unwrap()
    }

    fn assert_all_accepted_once(&self, students: usize) {
        assert_eq!(rows(&self.cluster.scratch, &["verdict"]), vec!["AC"; students]);
        assert_eq!(journaled(&self.cluster.scratch), 4 * students);
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn grading_goes_on_without_the_server_that_led_the_queue() {
    let Some(mut three) = Three::new(6) else { return };
    (0..3).for_each(|index| three.start(index));
    three.enter_at(0);
    let _worker = three.worker();
    let leader = three.leader();
    three.enter_at(leader);
    let grading = three.cluster.grade();
    wait_until("a result", || journaled(&three.cluster.scratch) > 0);
    three.servers[leader] = None;
    grading.exits(0);
    three.assert_all_accepted_once(6);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn a_queue_made_on_two_servers_spreads_to_three_and_waits_for_a_majority() {
    let Some(mut three) = Three::new(6) else { return };
    (0..2).for_each(|index| three.start(index));
    three.enter_at(0);
    assert!(three.cluster.worker().0.log().contains("fewer than three servers"));
    three.start(2);
    let _worker = three.worker();
    let mut grading = three.cluster.grade();
    wait_until("a result", || journaled(&three.cluster.scratch) > 0);
    three.servers[1..].fill_with(|| None);
    grading.wait_for("has no leader");
    (1..3).for_each(|index| three.start(index));
    grading.exits(0);
    three.assert_all_accepted_once(6);
}

fn limited(config: &str) -> Option<Cluster> {
    let scratch = classroom();
    scratch.write("nats.conf", config).write("class/s1.c", right());
    Cluster::start(scratch, &["-c", "nats.conf"])
}

#[test]
fn results_are_whole_under_the_smallest_max_payload() {
    let Some(cluster) = limited("max_payload: 2048") else { return };
    let (scratch, url) = (&cluster.scratch, cluster.url());
    let noisy =
        r#"for (int i = 0; a == 1 && i < 999; i++) fprintf(stderr, "line %d\n", i); puts("0");"#;
    scratch.write("class/s2.c", program(noisy));
    scratch.write("sum/5.in", format!("1 1\n{}\n", "x".repeat(100_000))).write("sum/5.ans", "2\n");
    // So many that their numbers alone do not fit in a message.
    for number in 100..600 {
        scratch.write(&format!("sum/{number}.in"), format!("{number} -{number}\n"));
        scratch.write(&format!("sum/{number}.ans"), "0\n");
    }
    let _worker = cluster.worker();
    scratch.judge(&["grade", "sum", "class", "--out", "local"]).exits(0);
    scratch.judge(&with(&GRADE, &["--nats", &url])).exits(0);
    let queued = without_measurements(results(scratch, "out"));
    assert_eq!(queued, without_measurements(results(scratch, "local")));
    assert!(scratch.read("out/journal.jsonl").contains("line 998"));

    let Some(tiny) = limited("max_payload: 2047") else { return };
    tiny.scratch.judge(&with(&GRADE, &["--nats", &tiny.url()])).exits(2).says("raise it to 2048");
}

#[test]
fn an_account_that_demands_sizes_gets_them_and_a_full_store_is_explained() {
    let account = |most: &str| {
        limited(&format!(
            "no_auth_user: u\naccounts: {{ A: {{ users: [{{user: u, password: p}}], \
             jetstream: {{ max_file: {most}, max_bytes_required: true }} }} }}"
        ))
    };
    let Some(roomy) = account("1GB") else { return };
    let _worker = roomy.worker();
    roomy.grade().exits(0);

    let Some(small) = account("16MB") else { return };
    let (scratch, url) = (&small.scratch, small.url());
    let grade = |flags: &[&str]| scratch.judge(&with(&with(&GRADE, &["--nats", &url]), flags));
    grade(&[]).exits(2).says("ask for less with --nats-storage");
    scratch.write("sum/5.in", format!("1 1\n{}\n", "x".repeat(1 << 20))).write("sum/5.ans", "2\n");
    grade(&["--nats-storage", "1"]).exits(2).says("no room for more tests and sources");
    let _worker = small.worker();
    grade(&["--nats-storage", "8"]).exits(0).says("1 AC");
}
