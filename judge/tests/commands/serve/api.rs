//! `/api/v1`.

use serde_json::{Value, json};

use super::{ENDLESS, SUM, start, with_problem};
use crate::support::class::zip;
use crate::support::service::{OPERATOR, Service};

#[test]
fn a_problem_is_read_submitted_to_and_followed() {
    let (service, _scratch) = start(&[]);
    let problems = service.get("/api/v1/problems").is(200);
    assert_eq!(problems["problems"][0]["title"], "Adding up");
    let problem = service.get("/api/v1/problems/sum").is(200);
    assert!(problem["statement_html"].as_str().unwrap().contains("<mi>a</mi>"), "{problem}");
    assert_eq!(problem["notes_html"], "<p>That is &lt;b&gt;all&lt;/b&gt;.</p>\n");
    assert_eq!(
        problem["samples"],
        json!([{"name": "sample/1", "input": "1 2\n", "answer": "3\n"}])
    );
    assert!(service.get("/api/v1/languages").is(200).to_string().contains("\"shell\""));

    let path = service.submit("sum", SUM);
    for _live_and_replayed in 0..2 {
        let events = service.events(&path, &[]).filter(|(name, _)| name != "status");
        let events =
            events.map(|(name, data)| format!("{name} {} {}", data["name"], data["verdict"]));
        let expected = [r#"test "sample/1" "AC""#, r#"test "secret/1" "AC""#, r#"done null "AC""#];
        assert_eq!(Vec::from_iter(events), expected);
    }
    let done = service.get(&path).is(200);
    assert_eq!([&done["status"], &done["report"]["verdict"]], ["done", "AC"]);
    service.get(&path.replace("/api/v1", "")).is(404);
}

#[test]
fn a_test_arrives_while_the_next_runs_and_cancelling_frees_the_queue() {
    let (service, _scratch) = start(&["--jobs", "1"]);
    let stuck = service.submit("sum", &format!("read a b; [ $a = 1 ] && echo 3 || {ENDLESS}"));
    let [dropped, next] = [SUM; 2].map(|script| service.submit("sum", script));
    let mut events = service.events(&stuck, &[]);
    assert_eq!(events.find(|(name, _)| name == "test").unwrap().1["name"], "sample/1");
    assert_eq!(service.get(&stuck).is(200)["status"], "running");
    assert_eq!(service.get(&next).is(200)["status"], "queued");
    service
        .call(&format!("POST {stuck}/rejudge"), &[OPERATOR], "")
        .refuses(409, "still being judged");

    let cancel = |path: &str| service.call(&format!("POST {path}/cancel"), &[], "").is(200);
    assert_eq!(cancel(&dropped)["status"], "cancelled");
    assert_eq!(cancel(&stuck)["status"], "cancelled");
    assert_eq!(events.last().unwrap().1["status"], "cancelled");
    assert_eq!(service.finished(&next)["verdict"], "AC");
    assert_eq!(cancel(&next)["status"], "done");
}

#[test]
fn only_the_operator_cancels_a_rejudge_even_after_a_restart() {
    let (service, scratch) = start(&[]);
    let path = service.submit("sum", ENDLESS);
    let cancel = format!("POST {path}/cancel");
    service.call(&cancel, &[], "").is(200);
    service.call(&format!("POST {path}/rejudge"), &[OPERATOR], "").is(202);
    service.call(&cancel, &[], "").refuses(403, "only the operator");
    drop(service);
    let service = Service::start(&scratch, &["sum"]);
    service.call(&cancel, &[], "").refuses(403, "only the operator");
    assert_eq!(service.call(&cancel, &[OPERATOR], "").is(200)["status"], "cancelled");
}

#[test]
fn a_files_base64_may_have_line_breaks() {
    let (service, _scratch) = start(&[]);
    let code = "cmVhZCBhIGI7IGVj\r\naG8gJCgoYSArIGIpKQo=\n";
    let program = json!({"problem": "sum", "files": [{"path": "a.sh", "base64": code}]});
    assert_eq!(service.post("/api/v1/submissions?wait=True", program).is(201)["verdict"], "AC");
}

#[test]
fn only_the_operator_sees_secret_tests_the_jurys_words_and_code() {
    let scratch = with_problem();
    let checker = "read said; echo \"jury: $(cat \"$2\")\" > \"$3/judgemessage.txt\"\n\
        [ \"$said\" = 3 ] && exit 42; echo 'Not so.' > \"$3/teammessage.txt\"; exit 43\n";
    scratch.write("sum/output_validator/check.sh", checker);
    let service = Service::start(&scratch, &["sum"]);
    let leaks = "read a b; echo $a >&2; [ $a = 1 ] && echo 3 || echo $a # my code";
    for (script, secrets) in [
        (leaks, &["7654321", "jury: 7655321", "my code"][..]),
        ("read a b; [ $a = 1 ] && echo 3 || exit $((a % 256))", &["code 177"]),
        ("echo 4", &["jury: 3"]),
    ] {
        let path = service.submit("sum", script);
        let live = Vec::from_iter(service.events(&path, &[]));
        let replayed = Vec::from_iter(service.events(&path, &[]));
        let public = json!([live, replayed, service.get(&path).is(200)]).to_string();
        let full = service.call(&format!("GET {path}"), &[OPERATOR], "").text;
        let followed = json!(Vec::from_iter(service.events(&path, &[OPERATOR]))).to_string();
        for secret in secrets {
            assert!(!public.contains(secret), "{secret} in {public}");
            assert!(full.contains(secret) && followed.contains(secret), "no {secret} in {full}");
        }
        assert_eq!(public.contains("Not so.\\nHint: Think big."), script == leaks, "{public}");
    }
    assert!(!service.get("/api/v1/problems/sum").text.contains("7654321"));
}

#[test]
fn a_package_is_uploaded_replaced_rejudged_on_and_deleted() {
    let (service, scratch) = start(&[]);
    let put = |service: &Service, name: &str, answer: &[u8]| {
        let package = zip(&[("a/1.in", b"1 2\n"), ("a/1.ans", answer)]);
        service.call(&format!("PUT /api/v1/problems/{name}"), &[OPERATOR], package)
    };
    assert_eq!(put(&service, "new", b"4\n").is(201)["name"], "new");
    put(&service, "sum", b"4\n").refuses(409, "when the server started");
    put(&service, "..%2Fup", b"4\n").refuses(422, "a name is");
    service.call("PUT /api/v1/problems/new", &[OPERATOR], "no zip").refuses(422, "new: ");
    let path = service.submit("new", SUM);
    assert_eq!(service.finished(&path)["verdict"], "WA");
    put(&service, "new", b"3\n").is(200);

    drop(service);
    let service = Service::start(&scratch, &["sum"]);
    let operator = |request: &str| service.call(request, &[OPERATOR], "");
    operator(&format!("POST {path}/rejudge")).is(202);
    assert_eq!(service.finished(&path)["verdict"], "AC");
    service.submit("sum", SUM);
    let listed = |query: &str| operator(&format!("GET /api/v1/submissions?{query}")).is(200);
    assert_eq!(listed("problem=new")["total"], 1);
    assert_eq!(listed("per_page=1&page=2")["submissions"][0]["problem"], "new");
    operator("GET /api/v1/submissions?per_page=101").refuses(400, "invalid per_page: 101");

    operator("DELETE /api/v1/problems/new").is(204);
    operator("DELETE /api/v1/problems/new").is(404);
    operator(&format!("POST {path}/rejudge")).refuses(409, "no problem called new");
    operator(&format!("DELETE {path}")).is(204);
    service.get(&path).is(404);
    assert_eq!(scratch.path("data/.drafts").read_dir().unwrap().count(), 0);
}

#[test]
fn a_program_that_cannot_be_judged_is_refused_at_once() {
    let (service, _scratch) = start(&[]);
    let file = |path: &str| json!({"problem": "sum", "files": [{"path": path, "text": SUM}]});
    let source = |language: Value, source: &str| json!({"problem": "sum", "language": language, "source": source});
    for (program, cause) in [
        (json!({}), "missing field `problem`"),
        (json!({"problem": "nope"}), "no problem called nope"),
        (json!({"problem": "sum", "code": SUM}), "unknown field `code`"),
        (source(json!(null), SUM), "needs its `language`"),
        (source(json!("cobol"), SUM), "cobol is not available"),
        (source(json!("shell"), " \n"), "is empty"),
        (source(json!("shell"), &"#".repeat((1 << 20) + 1)), "at most 1000 files and 1 MiB"),
        (file("../a.sh"), "../a.sh"),
        (file("a.docx"), "a.docx"),
        (file(&format!("{}.sh", "a".repeat(253))), "at most 255 bytes"),
    ] {
        service.post("/api/v1/submissions", program).refuses(422, cause);
    }
    service
        .call("POST /api/v1/submissions", &[], "{\"problem\":")
        .refuses(400, "not a JSON object");
    let saved_on_windows = source(json!(" Bash"), "\u{feff}read a b\r\necho $((a + b))\r\n");
    let judged = service.post("/api/v1/submissions?wait=true", saved_on_windows).is(201);
    assert_eq!(judged["report"]["verdict"], "AC");
}

#[test]
fn samples_run_first_and_only_allowed_languages_are_offered() {
    let scratch = with_problem();
    let settings = scratch.read("sum/problem.yaml") + "languages: [bash, haskell]\n";
    scratch.write("sum/problem.yaml", settings);
    for name in ["1", "sample"] {
        scratch
            .write(&format!("plain/{name}.in"), "1 2\n")
            .write(&format!("plain/{name}.ans"), "3\n");
    }
    let service = Service::start(&scratch, &["sum", "plain"]);
    assert_eq!(service.get("/api/v1/problems/sum").is(200)["languages"], json!(["shell"]));
    let report = service.finished(&service.submit("plain", "echo 4; exit 1"))["report"].take();
    let first = &report["tests"][0];
    assert_eq!([&first["name"], &first["detail"]["output"]], ["sample", "4\n"], "{report}");
}
