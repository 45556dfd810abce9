//! Limits, fairness and retention.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::net::{AddressFamily, SocketType};
use serde_json::json;

use super::{ENDLESS, SUM, bash, queue, start};
use crate::support::class::wait_until;
use crate::support::service::{OPERATOR, Reply, Service};

#[test]
fn a_flood_fills_only_its_share_of_the_queue_and_others_pass_it() {
    let (service, _scratch) =
        start(&["--jobs", "1", "--queue", "200", "--behind-proxy", "--allow-anonymous"]);
    let from = |address: &str, request: &str, body: serde_json::Value| {
        let header = format!("X-Forwarded-For: 192.0.2.99, {address}");
        service.call(&format!("POST {request}"), &[&header], body.to_string())
    };
    let endless = bash(ENDLESS, json!({"wall_time_limit": 1}));
    let flood =
        || from("192.0.2.1", "/submissions/batch", json!({"submissions": vec![&endless; 20]}));
    let mut replies = Vec::from_iter((0..8).map(|_| flood()));
    let last = replies[4].is(201)[19]["token"].take();
    let refused = replies.pop().unwrap();
    refused.refuses(503, "queue is full");
    assert!(refused.head.contains("retry-after: 1"));

    let other = from("192.0.2.2", "/submissions?wait=true", bash("echo mine", json!({})));
    assert_eq!(other.is(201)["stdout"], "mine\n");
    let last = service.get(&format!("/submissions/{}", last.as_str().unwrap())).is(200);
    assert_eq!(last["status"]["description"], "In Queue");
    let metrics = service.get("/metrics").text;
    for line in ["judge_submissions_total{verdict=\"AC\"} 1\n", "judge_queue_places 200\n"] {
        assert!(metrics.contains(line), "{metrics}");
    }
}

#[test]
fn one_address_gets_only_its_share_of_the_connections() {
    let (service, _scratch) = start(&["--connections", "8", "--client-timeout", "600"]);
    let from_elsewhere = || {
        let socket = rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None).unwrap();
        rustix::net::bind(&socket, &std::net::SocketAddr::from(([127, 0, 0, 2], 0))).unwrap();
        rustix::net::connect(&socket, &service.address).unwrap();
        TcpStream::from(socket)
    };
    let mut silent = Vec::from_iter((0..5).map(|_| from_elsewhere()));
    Reply::read(silent.pop().unwrap()).refuses(503, "too many connections");
    service.get("/healthz").is(200);
}

#[test]
fn large_and_slow_requests_are_refused() {
    let (service, _scratch) = start(&["--max-body", "8"]);
    let post = |headers: &[&str], body: &str| service.call("POST /submissions", headers, body);
    post(&["Content-Length: 9000000"], "").refuses(413, "at most 8 MiB");
    post(&[], &format!("{{\"a\": [{}0]}}", "0,".repeat(10_000))).refuses(413, "10000 values");
    for (bytes, status) in [(32 << 10, 200), ((32 << 10) + 1, 431), (40_000, 431), (80_000, 431)] {
        let start = "GET /about HTTP/1.0\r\nX-Long: ";
        let head = format!("{start}{}\r\n\r\n", "a".repeat(bytes - start.len() - 4));
        let mut stream = service.connect();
        stream.write_all(head.as_bytes()).unwrap();
        Reply::read(stream).is(status);
    }
    let headers = [OPERATOR, "Content-Length: 600000000"];
    service.call("PUT /api/v1/problems/a", &headers, "").refuses(413, "at most 512 MiB");
    let mut unannounced = service.connect();
    let head = "POST /submissions HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n800001\r\n";
    unannounced.write_all(&[head.as_bytes(), &vec![b' '; 0x80_0001]].concat()).unwrap();
    Reply::read(unannounced).refuses(413, "at most 8 MiB");

    let (service, _scratch) = start(&["--client-timeout", "3"]);
    let mut unfinished_head = service.connect();
    unfinished_head.write_all(b"GET /healthz HT").unwrap();
    service.call("POST /submissions", &["Content-Length: 9"], "{").refuses(408, "too slowly");
    assert_eq!(unfinished_head.read(&mut [0]).unwrap(), 0);
}

#[test]
fn every_path_that_is_accepted_reaches_the_program() {
    let (service, _scratch) = start(&[]);
    let submit = |paths: &[String]| {
        let count = "set -- $(find -L \"${0%/*}\" -name '*.txt')";
        let main = format!("{count}; [ $# = {} ] && {{ {SUM} }}", paths.len());
        let mut files = vec![json!({"path": "main.sh", "text": main})];
        files.extend(paths.iter().map(|path| json!({"path": path, "text": "1"})));
        service.post("/api/v1/submissions?wait=true", json!({"problem": "sum", "files": files}))
    };
    let deep =
        |count| Vec::from_iter((0..count).map(|n| format!("{}{n:04}.txt", "a/".repeat(508))));
    assert_eq!(submit(&[".hidden/a.txt".to_owned()]).is(201)["verdict"], "AC");
    assert_eq!(submit(&deep(79)).is(201)["verdict"], "AC");
    submit(&deep(80)).refuses(422, "80 KiB together");
}

#[test]
fn the_store_keeps_to_its_size_and_age() {
    let (service, scratch) = start(&["--keep-size", "1"]);
    let large = bash(SUM, json!({"stdin": format!("1 2\n{}", "x".repeat(200_000))}));
    let paths = Vec::from_iter((0..12).map(|_| {
        let path = queue(&service, large.clone());
        wait_until("it is done", || service.get(&path).is(200)["stdout"] == "3\n");
        path
    }));
    let kept = paths.iter().map(|path| service.get(path).status);
    assert_eq!(Vec::from_iter(kept), [[404; 9].as_slice(), &[200; 3]].concat());

    drop(service);
    let service = Service::start(&scratch, &["sum", "--keep-days", "1e-9"]);
    service.get(&paths[11]).is(404);
}
