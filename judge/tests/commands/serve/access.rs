//! Secrets, and pages from other sites.

use super::{start, with_problem};
use crate::support::Outcome;
use crate::support::service::{OPERATOR, Service};

#[test]
fn each_route_needs_its_secret() {
    let scratch = with_problem();
    let service = Service::of(Service::command(&scratch, &["sum"]).env("JUDGE_TOKEN", "old new"));
    let statuses = |request: &str| {
        let secrets = [
            "X-Auth-Token: wrong",
            "X-Auth-Token: old",
            "Authorization: bearer new",
            "Authorization: Bearer boss",
            OPERATOR,
        ];
        secrets.map(|secret| service.call(request, &[secret], "").status)
    };
    for request in ["GET /", "GET /healthz", "GET /languages?X-Auth-Token=old"] {
        assert_eq!(statuses(request), [200; 5], "{request}");
    }
    for request in ["GET /api/v1/problems", "GET /about", "GET /metrics", "POST /authenticate"] {
        assert_eq!(statuses(request), [401, 200, 200, 200, 200], "{request}");
    }
    for request in ["GET /api/v1/submissions", "GET /submissions", "POST /authorize"] {
        assert_eq!(statuses(request), [401, 403, 403, 200, 200], "{request}");
    }
    assert_eq!(statuses("DELETE /submissions/x"), [401, 403, 403, 404, 404]);
    service
        .post("/submissions?X-Auth-Token=hunter2", super::bash("true", serde_json::json!({})))
        .is(401);
    assert!(!service.process.log().contains("hunter2"));
}

#[test]
fn without_an_operators_secret_nobody_is_the_operator() {
    let scratch = with_problem();
    let service = Service::of(Service::command(&scratch, &["sum"]).env("JUDGE_ADMIN_TOKEN", " "));
    for secret in ["X-Auth-User: ", "Authorization: Bearer ", OPERATOR] {
        service
            .call("GET /submissions?X-Auth-User=", &[secret], "")
            .refuses(403, "JUDGE_ADMIN_TOKEN");
    }
}

#[test]
fn another_sites_page_is_kept_out_unless_it_is_listed() {
    let (service, _scratch) =
        start(&["--allow-origin", "https://app.example/", "--host", "judge.example"]);
    let with = |headers: &[&str]| service.call("POST /authenticate", headers, "");
    with(&[&format!("Origin: {}", service.url())]).is(200);
    for host in ["localhost:9", "[::1]:9", "JUDGE.example:8443"] {
        with(&[&format!("Host: {host}")]).is(200);
    }
    with(&["Origin: https://judge.example"]).is(200);
    for origin in ["https://other.example", "null", "http://127.0.0.1:1", "https://app.example.org"]
    {
        let reply = with(&[&format!("Origin: {origin}")]);
        reply.refuses(403, "is not an origin");
        assert!(!reply.head.contains("access-control"));
    }
    for host in ["other.example", "127.0.0.1.other.example", "localhost.other.example:80"] {
        with(&[&format!("Host: {host}"), &format!("Origin: http://{host}")])
            .refuses(403, "is not a host name");
    }
    let asks = [
        "Origin: https://app.example",
        "Access-Control-Request-Method: POST",
        "Access-Control-Request-Headers: x-auth-token",
    ];
    let preflight = service.call("OPTIONS /submissions", &asks, "");
    preflight.is(200);
    assert!(preflight.head.contains("access-control-allow-headers: x-auth-token"));
    for reply in [preflight, with(&asks[..1])] {
        assert!(reply.head.contains("access-control-allow-origin: https://app.example\r"));
    }
}

#[test]
fn it_refuses_to_start_where_that_is_unsafe_or_cannot_work() {
    let (service, scratch) = start(&[]);
    let serve = |args: &[&str], token: &str| {
        let mut command = scratch.command(&[&["serve", "sum", "--data", "data"], args].concat());
        Outcome::of(command.env("JUDGE_TOKEN", token).env("JUDGE_ADMIN_TOKEN", "boss")).exits(2)
    };
    // The store is in use, so a guard that failed would still serve nobody.
    serve(&["--listen", "0.0.0.0:0"], "").says("set JUDGE_TOKEN");
    serve(&["--listen", "0", "--behind-proxy"], "").says("set JUDGE_TOKEN");
    serve(&["--listen", "0"], "boss").says("must differ");
    serve(&["--listen", "0"], "").says("another `judge serve` is using it");
    serve(&["--listen", &service.address.to_string()], "").says("cannot listen on");
    serve(&["--callback-host", "https://a.example"], "").says("with no scheme");
}
