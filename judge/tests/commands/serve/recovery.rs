//! Kills, stops and callbacks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::{ENDLESS, SUM, bash, queue, start};
use crate::support::Outcome;
use crate::support::class::wait_until;
use crate::support::service::{OPERATOR, Service};

/// Takes callbacks.
struct Receiver {
    listener: TcpListener,
    host: String,
}

impl Receiver {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { host: listener.local_addr().unwrap().to_string(), listener }
    }

    fn submission(&self, script: &str) -> Value {
        bash(script, json!({"callback_url": format!("http://{}/done?n=1", self.host)}))
    }

    /// The next callback's body, which gets this answer.
    fn next(&self, answer: &str) -> Value {
        let mut stream = None;
        wait_until("a callback comes", || {
            stream = self.listener.accept().ok();
            stream.is_some()
        });
        let mut request = BufReader::new(stream.unwrap().0);
        let head = Vec::from_iter(
            (&mut request).lines().map(Result::unwrap).take_while(|it| !it.is_empty()),
        );
        assert_eq!(head[0], "PUT /done?n=1 HTTP/1.1");
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let body = serde_json::from_reader((&mut request).take(length.parse().unwrap())).unwrap();
        write!(request.get_mut(), "HTTP/1.1 {answer}\r\nContent-Length: 0\r\n\r\n").unwrap();
        body
    }
}

#[test]
fn what_was_acknowledged_survives_a_kill_and_gets_one_result_and_its_callback() {
    let receiver = Receiver::new();
    let flags = ["--jobs", "1", "--callback-host", &receiver.host];
    let (service, scratch) = start(&flags);
    let done = service.finished(&service.submit("sum", SUM));
    let running = service.submit("sum", ENDLESS);
    service.events(&running, &[]).find(|(_, data)| data["status"] == "running").unwrap();
    let queued =
        Vec::from_iter((0..5).map(|n| queue(&service, bash(&format!("echo {n}"), json!({})))));
    let called = queue(&service, receiver.submission("echo 3"));
    drop(service);

    let again = [&["sum", "--time-limit", "0.1"], &flags[..]].concat();
    let service = Service::start(&scratch, &again);
    assert_eq!(service.logged("started")[0]["resumed"], 7);
    let refused = receiver.next("500 No");
    assert!(called.ends_with(refused["token"].as_str().unwrap()) && refused["stdout"] == "Mwo=");
    assert_eq!(service.finished(&running)["verdict"], "TLE");
    for (n, path) in queued.iter().enumerate() {
        assert_eq!(service.get(path).is(200)["stdout"], format!("{n}\n"));
    }
    wait_until("the failure is noted", || !service.logged("callback").is_empty());
    drop(service);

    // Further tries of the killed server must not be taken for the next one's.
    while receiver.listener.accept().is_ok() {}
    let service = Service::start(&scratch, &again);
    assert_eq!(receiver.next("200 OK"), refused);
    assert_eq!(service.logged("started")[0]["resumed"], 0);
    let path = format!("/api/v1/submissions/{}", done["id"].as_str().unwrap());
    assert_eq!(service.get(&path).is(200), done);
    assert_eq!(service.call("GET /submissions", &[OPERATOR], "").is(200)["meta"]["total_count"], 6);
}

#[test]
fn callbacks_go_only_to_listed_hosts_and_follow_no_redirect() {
    let (listed, other) = (Receiver::new(), Receiver::new());
    let (service, _scratch) = start(&["--callback-host", &listed.host]);
    service.post("/submissions", other.submission(SUM)).refuses(422, "is not a callback host");
    for url in
        [format!("http://{}@{}/", listed.host, other.host), format!("ftp://{}/", listed.host)]
    {
        service
            .post("/submissions", bash(SUM, json!({"callback_url": url})))
            .refuses(422, "http or https");
    }
    queue(&service, listed.submission("true"));
    listed.next(&format!("307 Moved\r\nLocation: http://{}/", other.host));
    listed.next("204 Thanks");
    wait_until("it is noted", || {
        service.logged("callback").iter().any(|it| it["result"] == "delivered")
    });
    assert!(other.listener.accept().is_err());
}

#[test]
fn callbacks_that_pile_up_are_bounded() {
    let silent = Receiver::new();
    let (service, _scratch) = start(&["--callback-host", &silent.host, "--queue", "3"]);
    for _ in 0..3 {
        service.post("/submissions?wait=true", silent.submission("true")).is(201);
    }
    service.post("/submissions", silent.submission("true")).refuses(503, "too many callbacks");
    queue(&service, bash("true", json!({})));
}

#[test]
fn sigterm_lets_the_queue_finish_and_its_clients_hear_of_it() {
    let (service, _scratch) = start(&["--jobs", "1", "--drain", "600"]);
    let paths = [0, 1].map(|_| service.submit("sum", &format!("sleep 0.5; {SUM}")));
    let events = service.events(&paths[1], &[]);
    service.process.signal_to_stop();
    assert_eq!(events.last().unwrap().1["verdict"], "AC");
    assert!(service.process.exits(0).contains(r#""event":"stopped","unfinished":0"#));
}

#[test]
fn what_outlasts_the_drain_is_left_for_the_next_start() {
    let (service, scratch) = start(&["--drain", "0.1"]);
    let path = service.submit("sum", ENDLESS);
    let mut events = service.events(&path, &[]);
    service.process.signal_to_stop();
    assert!(events.all(|(name, _)| name == "status"));
    assert!(service.process.exits(0).contains(r#""event":"stopped","unfinished":1"#));

    // Without its problem it ends too, and only the operator reads why.
    scratch.write("other/1.in", "").write("other/1.ans", "");
    let service = Service::start(&scratch, &["other"]);
    assert_eq!(service.finished(&path)["report"]["message"], "judge error");
    service.call(&format!("GET {path}"), &[OPERATOR], "").refuses(200, "sum is no longer served");
}

#[test]
fn a_store_from_a_later_release_is_left_alone() {
    let (service, scratch) = start(&[]);
    drop(service);
    // SQLite keeps `user_version` in the four bytes from 60.
    let mut store = std::fs::read(scratch.path("data/judge.db")).unwrap();
    store[63] = 9;
    let later = super::with_problem();
    later.write("data/judge.db", &store);
    Outcome::of(&mut Service::command(&later, &["sum"])).exits(2).says("its format is version 9");
    later.write("data/judge.db", "not a database, though long enough to be looked at");
    Outcome::of(&mut Service::command(&later, &["sum"])).exits(2).says("data/judge.db: ");
}
