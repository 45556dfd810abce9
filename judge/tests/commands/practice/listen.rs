//! `judge listen`, with what Competitive Companion sends.

use std::io::{Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};

use serde_json::{Value, json};

use super::Running;
use crate::support::{Outcome, Scratch};

fn start(scratch: &Scratch) -> (Running, u16) {
    scratch.write("template.sh", "read a b <sum.in; echo $((a + b)) >sum.out");
    let running =
        Running::start(scratch, &["listen", "round", "--port", "0", "--template", "template.sh"]);
    let port = running.until(|_| true)["port"].as_u64().unwrap();
    (running, port as u16)
}

fn post(host: impl Into<IpAddr>, port: u16, origin: &str, body: &Value) -> u16 {
    let (mut stream, body) = (TcpStream::connect((host.into(), port)).unwrap(), body.to_string());
    let request = format!(
        "POST / HTTP/1.1\r\nHost: localhost\r\nOrigin: {origin}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes()).unwrap();
    let mut head = [0; 12];
    stream.read_exact(&mut head).unwrap();
    str::from_utf8(&head[9..]).unwrap().parse().unwrap()
}

fn problem(name: &str, url: &str) -> Value {
    json!({
        "name": name, "group": "Round 1", "url": url, "timeLimit": 1500, "memoryLimit": 256,
        "interactive": false, "tests": [{"input": "1\u{a0}2\n", "output": "3"}], "testType": "single",
        "input": {"type": "file", "fileName": "sum.in"}, "output": {"type": "file", "fileName": "sum.out"},
        "batch": {"id": "1", "size": 2},
    })
}

#[test]
fn a_problem_from_the_browser_is_judged_with_its_limits_and_files() {
    let scratch = Scratch::new();
    let (_running, port) = start(&scratch);
    let send = |body: &Value| post(Ipv4Addr::LOCALHOST, port, "chrome-extension://abc", body);
    assert_eq!(send(&problem("A. Sum", "first")), 200);
    let mut run = scratch.command(&["run", "sol.sh", "--json"]);
    let report = Outcome::of(run.current_dir(scratch.path("round/round-1/a-sum"))).exits(0).json();
    assert_eq!(
        (report["time_limit_ms"].as_f64(), report["memory_limit_mib"].as_u64()),
        (Some(1500.0), Some(256))
    );

    scratch
        .write("round/round-1/a-sum/sample-1.ans", "mine\n")
        .write("round/round-1/b/sample-1.in", "mine\n");
    for (name, url) in [("A. Sum", "first"), ("A. Sum", "another"), ("../B", "third")] {
        assert_eq!(send(&problem(name, url)), 200);
    }
    assert_eq!(
        [
            scratch.read("round/round-1/a-sum/sample-1.ans"),
            scratch.read("round/round-1/b/sample-1.in")
        ],
        ["mine\n"; 2]
    );
    assert_eq!(
        [
            scratch.read("round/round-1/a-sum-2/sample-1.ans"),
            scratch.read("round/round-1/b-2/sample-1.ans")
        ],
        ["3\n"; 2]
    );
}

#[test]
fn only_an_extension_is_heard_on_either_address() {
    let scratch = Scratch::new();
    let (_running, port) = start(&scratch);
    let mut climbing = problem("A", "u");
    climbing["input"]["fileName"] = "../x".into();
    for (origin, body, status) in [
        ("https://example.invalid", problem("A", "u"), 403),
        ("null", problem("A", "u"), 403),
        ("moz-extension://abc", json!({"name": 1}), 400),
        ("moz-extension://abc", climbing, 400),
    ] {
        assert_eq!(post(Ipv4Addr::LOCALHOST, port, origin, &body), status, "{origin}");
    }
    assert_eq!(std::fs::read_dir(scratch.path("round")).unwrap().count(), 0);
    if TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).is_ok() {
        assert_eq!(post(Ipv6Addr::LOCALHOST, port, "moz-extension://abc", &problem("A", "u")), 200);
    }
    scratch.judge(&["listen", "--port", &port.to_string()]).exits(2).says("choose another --port");
}
