//! Judge0's API.

use std::collections::BTreeSet;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::{BASH, ENDLESS, SUM, bash, queue, start, with_problem};
use crate::support::class::{wait_until, zip};
use crate::support::service::{OPERATOR, Service};
use crate::support::{Outcome, have, skip};

pub(super) fn run(service: &Service, submission: Value) -> Value {
    service.post("/submissions/?wait=true&fields=*", submission).is(201)
}

pub(super) fn zipped(files: &[(&str, &[u8])]) -> String {
    BASE64_STANDARD.encode(zip(files))
}

#[test]
fn the_official_python_sdk_works() {
    // `.ci/run` puts its own Python last on `PATH`.
    let path = std::env::var_os("PATH").unwrap_or_default();
    let has_sdk = |python: &std::path::PathBuf| {
        Command::new(python)
            .args(["-c", "import judge0"])
            .output()
            .is_ok_and(|it| it.status.success())
    };
    let pythons = std::env::split_paths(&path).map(|folder| folder.join("python3"));
    let Some(python) = pythons.into_iter().find(has_sdk) else {
        return skip("no python3 has the judge0 package");
    };
    if !have(&["g++"]) {
        return;
    }
    let scratch = with_problem();
    let service = Service::of(Service::command(&scratch, &["sum"]).env("JUDGE_TOKEN", "secret"));
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/judge0_sdk.py");
    let mut client = Command::new(python);
    client.args([script, &service.url(), "secret"]).env("NO_PROXY", "*").env("no_proxy", "*");
    Outcome::of(&mut client).exits(0).says("all passed");
}

#[test]
fn each_ending_gets_its_status() {
    let (service, _scratch) = start(&[]);
    let hog = "x=$(head -c 40000000 /dev/zero | tr '\\0' a); echo ${#x}";
    let per_process = json!({
        "enable_per_process_and_thread_time_limit": true,
        "enable_per_process_and_thread_memory_limit": "true",
    });
    for (script, more, status, message) in [
        (SUM, json!({"stdin": "1 2", "expected_output": "3 \r\n\n"}), 3, ""),
        ("true", per_process, 3, ""),
        ("true", json!({"cpu_time_limit": 0}), 3, ""),
        // Each stream and each file has the limit to itself.
        ("head -c 1000000 /dev/zero | tee a b /dev/stderr", json!({}), 3, ""),
        (SUM, json!({"stdin": "1 2", "expected_output": " 3"}), 4, ""),
        ("echo 1", json!({"expected_output": ""}), 4, ""),
        ("while :; do :; done", json!({"cpu_time_limit": "0.1"}), 5, "Time limit exceeded"),
        (ENDLESS, json!({"wall_time_limit": 1}), 5, "Time limit exceeded"),
        ("kill -SEGV $$", json!({}), 11, "status 139: was killed by SIGSEGV"),
        ("head -c 5000 /dev/zero", json!({"max_file_size": 4}), 11, "status 153: printed more"),
        ("kill -FPE $$", json!({}), 11, "status 136"),
        ("kill -ABRT $$", json!({}), 11, "status 134"),
        ("exit 3", json!({}), 11, "Exited with error status 3"),
        (hog, json!({"memory_limit": 16_000}), 11, "status 137: used"),
        ("int main( {", json!({"language_id": "50"}), 6, ""),
    ] {
        let result = run(&service, bash(script, more));
        let said = result["message"].as_str().unwrap_or_default();
        assert!(result["status"]["id"] == status && said.contains(message), "{script}: {said}");
        assert_eq!(said.contains(&format!("status {}", result["exit_code"])), status == 11);
        assert_eq!(result["exit_signal"], Value::Null);
        assert_eq!(result["compile_output"].is_string(), status == 6, "{result}");
        assert_eq!(result["time"].is_string(), status != 6, "{result}");
    }
    assert_eq!(service.get("/workers").is(200)[0]["failed"], 0);
}

#[test]
fn a_batch_of_large_tests_passes_and_flags_raise_the_limits() {
    let numbers = "999999999 ".repeat(100_000);
    let batch = |service: &Service, submission: Value, count: usize| {
        service.post("/submissions/batch", json!({"submissions": vec![submission; count]}))
    };
    let (service, _scratch) = start(&[]);
    let echo = bash("cat", json!({"stdin": numbers, "expected_output": numbers}));
    let last = batch(&service, echo, 10).is(201)[9]["token"].take();
    let path = format!("/submissions/{}?fields=status_id", last.as_str().unwrap());
    wait_until("it is accepted", || service.get(&path).is(200)["status_id"] == 3);
    let verbose = bash("yes | head -c 5000000", json!({}));
    assert_eq!(run(&service, verbose.clone())["exit_code"], 153);

    let (service, _scratch) = start(&["--max-output", "5", "--max-batch", "21"]);
    assert_eq!(run(&service, verbose)["status_id"], 3);
    batch(&service, bash("true", json!({})), 21).is(201);
    let info = service.get("/config_info").is(200);
    assert_eq!([&info["max_file_size"], &info["max_submission_batch_size"]], [5120, 21]);
}

#[test]
fn options_and_arguments_are_words_and_files_lie_beside_the_program() {
    let (service, _scratch) = start(&[]);
    let source = "#include <stdio.h>\n#include \"k.h\"\n\
        int main(int n, char **v) { while (*++v) printf(\"[%s]\", *v);\n\
        printf(\"%d%c\", K + N, fgetc(fopen(\"d/t.txt\", \"r\"))); }";
    let more = json!({
        "language_id": 50,
        "compiler_options": "-DN='1 + 1' ./k.c",
        "command_line_arguments": "a 'b c' $(id) ; #1 >x",
        "additional_files": zipped(&[("k.h", b"extern int K;\n"), ("k.c", b"int K = 5;\n"), ("d/t.txt", b"!")]),
    });
    assert_eq!(run(&service, bash(source, more))["stdout"], "[a][b c][$(id)][;][#1][>x]7!");

    let scripts = zipped(&[
        ("compile", b"mkdir build; echo 6 > build/n\n"),
        ("run", b"cat build/n; echo e >&2\n"),
    ]);
    let more =
        json!({"language_id": 89, "additional_files": scripts, "redirect_stderr_to_stdout": true});
    let result = run(&service, bash("", more));
    assert_eq!(
        [&result["stdout"], &result["stderr"]],
        [&json!("6\ne\n"), &Value::Null],
        "{result}"
    );

    let binary = BASE64_STANDARD.encode(std::fs::read("/bin/echo").unwrap());
    let binary = json!({"language_id": 44, "source_code": binary, "command_line_arguments": "hi"});
    let result = service.post("/submissions?wait=true&base64_encoded=true", binary).is(201);
    assert_eq!(result["stdout"], "aGkK");
    let junk = run(&service, bash("\x7fELFjunk", json!({"language_id": 44})));
    assert_eq!([&junk["status_id"], &junk["exit_code"]], [11, 126], "{junk}");
    for (id, source, stdout) in [(44, "echo no first line", "no first line\n"), (43, "a b", "a b")]
    {
        assert_eq!(run(&service, bash(source, json!({"language_id": id})))["stdout"], stdout);
    }
}

#[test]
fn c_is_built_from_the_main_file_and_what_the_options_name() {
    let (service, _scratch) = start(&[]);
    let files = zipped(&[
        ("driver.c", b"int f(void); int main(void) { return f(); }\n"),
        ("one/g.c", b"int g(void) { return 1; }\n"),
        ("two/g.c", b"int g(void) { return 2; }\n"),
        ("unused.c", b"#include \"main.c\"\nnot C\n"),
    ]);
    let function = "int g(void); int f(void) { return g(); }";
    let own_main = "int f(void) { return 1; } int main(void) { return 0; }";
    for (source, options, exit_code, complaint) in [
        (function, "driver.c one/g.c", json!(1), ""),
        (function, "d*.c ./t*o/*.c main.c", json!(2), ""),
        ("#include \"two/g.c\"\nint main(void) { return g(); }", "", json!(2), ""),
        (function, "driver.c", json!(null), "undefined reference"),
        (own_main, "driver.c", json!(null), "multiple definition"),
    ] {
        let more =
            json!({"language_id": 50, "compiler_options": options, "additional_files": files});
        let result = run(&service, bash(source, more));
        let said = result["compile_output"].as_str().unwrap_or_default();
        assert!(
            result["exit_code"] == exit_code && said.contains(complaint),
            "{options}: {result}"
        );
    }
}

#[test]
fn a_run_has_writable_copies_of_all_the_zips_files() {
    let (service, _scratch) = start(&[]);
    let script = "set -e; echo n > sub/n; echo x >> big; echo o > out/deep/o\n\
        cat sub/n sub/a .h/a n.txt~ out/deep/o; wc -c < big; sub/tool";
    let files = zipped(&[
        ("run", script.as_bytes()),
        ("sub/a", b"a\n"),
        ("sub/tool", b"#!/bin/sh\necho t\n"),
        (".h/a", b"h\n"),
        ("n.txt~", b"~\n"),
        ("out/", b""),
        ("out/deep/", b""),
        ("big", &vec![0; 2 << 20]),
    ]);
    for (id, source) in [(BASH, script), (89, "")] {
        let more = json!({"language_id": id, "additional_files": files, "max_file_size": 4096});
        let result = run(&service, bash(source, more));
        assert_eq!(result["stdout"], "n\na\nh\n~\no\n2097154\nt\n", "{}", result["stderr"]);
    }
}

#[test]
fn switches_and_forms_are_read_or_refused() {
    let (service, _scratch) = start(&[]);
    let echo = |more| bash(&BASE64_STANDARD.encode("echo hi"), more);
    let in_body = echo(json!({"wait": true, "base64_encoded": 1}));
    assert_eq!(service.post("/submissions", in_body).is(201)["stdout"], "aGkK");
    let post = |query: &str| service.post(&format!("/submissions?{query}"), echo(json!({})));
    assert_eq!(post("wait=True&base64_encoded=TRUE").is(201)["stdout"], "aGkK");
    post("wait=soon").refuses(400, "wait must be true or false");
    post("base64_encoded=2").refuses(400, "base64_encoded must be true or false");

    let kind = ["Content-Type: application/x-www-form-urlencoded"];
    let latin = "language_id=46&source_code=echo+%E9";
    service.call("POST /submissions", &kind, latin).refuses(400, "as Base64");
    let batch = "submissions[0][language_id]=46";
    service.call("POST /submissions/batch", &kind, batch).refuses(400, "must be JSON");
}

#[test]
fn output_that_is_cut_within_a_character_is_still_text() {
    let (service, _scratch) = start(&[]);
    let result = run(&service, bash("printf '€%.0s' {1..400}", json!({"max_file_size": 1})));
    assert_eq!([&result["status_id"], &result["stdout"]], [&json!(11), &json!("€".repeat(341))]);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_field() {
    let (service, _scratch) = start(&[]);
    let files = |files: &[(&str, &[u8])]| json!(zipped(files));
    for (field, value, cause) in [
        ("language_id", json!(null), "can't be blank"),
        ("language_id", json!(150_000), "language with id 150000 doesn't exist"),
        ("source_code", json!(""), "can't be blank"),
        ("enable_network", json!(true), "enabling network is not allowed"),
        ("cpu_time_limit", json!(16), "must be less than or equal to 15"),
        ("memory_limit", json!("lots"), "is not a number"),
        ("compiler_options", json!("-O2"), "only allowed for compiled languages"),
        ("command_line_arguments", json!("'a"), "unclosed quote"),
        ("callback_url", json!(service.url()), "not allowed"),
        ("additional_files", json!("bm8="), "is not a readable zip"),
        ("additional_files", files(&[("../a", b"")]), "../a"),
        ("additional_files", files(&[(&"a".repeat(256), b"")]), "at most 255 bytes"),
        ("additional_files", files(&[("a", &vec![0; 11 << 20])]), "more than 10 MiB"),
    ] {
        let faults = service.post("/submissions", bash(SUM, json!({field: value}))).is(422);
        assert!(
            faults[field][0].as_str().is_some_and(|it| it.contains(cause)),
            "{field}: {faults}"
        );
    }
    let asks = "/submissions?fields=stdout,nope";
    service.post(asks, bash(SUM, json!({}))).refuses(400, "invalid fields: [nope]");
    assert_eq!(service.call("GET /submissions", &[OPERATOR], "").is(200)["meta"]["total_count"], 0);
}

#[test]
fn batches_forms_bytes_and_deleting() {
    let (service, _scratch) = start(&["--max-time", "600"]);
    let batch = |submissions: Vec<Value>| {
        service.post("/submissions/batch", json!({"submissions": submissions}))
    };
    batch(vec![]).refuses(400, "at least one");
    batch(vec![bash(SUM, json!({})); 21]).refuses(400, "less than or equal to 20");
    batch(vec![json!(5)]).refuses(422, "can't be blank");
    let entries = batch(vec![bash("printf '\\377'", json!({})), bash("", json!({}))]).is(201);
    assert_eq!(entries[1], json!({"source_code": ["can't be blank"]}));
    let token = entries[0]["token"].as_str().unwrap();
    let both = format!("/submissions/batch?tokens=x,{token}&fields=stdout");
    let done = json!({"submissions": [null, {"stdout": "/w=="}]});
    wait_until("it is done", || {
        service.get(&format!("{both}&base64_encoded=true")).is(200) == done
    });
    service.get(&both).refuses(400, "use base64_encoded=true");
    let path = format!("/submissions/{token}");
    service.get(&path).refuses(400, "use base64_encoded=true");
    service.get(&format!("/api/v1{path}")).is(404);
    assert_eq!(service.call(&format!("DELETE {path}"), &[OPERATOR], "").is(200)["stdout"], "/w==");
    service.get(&path).is(404);

    let form = format!("language_id={BASH}&source_code=echo+%C3%A9&stdin=&memory_limit=&wait=true");
    let kind = "Content-Type: application/x-www-form-urlencoded";
    assert_eq!(service.call("POST //submissions", &[kind], form).is(201)["stdout"], "é\n");

    let endless = queue(&service, bash(ENDLESS, json!({"wall_time_limit": 600})));
    service.call(&format!("DELETE {endless}"), &[OPERATOR], "").refuses(400, "cannot be deleted");
}

#[test]
fn every_listed_language_is_installed_and_the_table_can_add_ids() {
    let scratch = with_problem();
    let table = "- {id: shell, judge0_ids: [200]}\n\
        - {id: awk, name: AWK, judge0_ids: [100], extensions: [awk], tools: [awk], run: ['{tool}', -f, '{program}/{main}']}\n\
        - {id: gone, name: Gone, judge0_ids: [101], extensions: [gone], tools: [no-such-tool], run: ['{tool}']}\n";
    scratch.write("table.yaml", table);
    let service =
        Service::of(Service::command(&scratch, &["sum"]).env("JUDGE_LANGUAGES", "table.yaml"));
    let listed = service.get("/languages").is(200);
    let name = |id: u32| Some(listed.as_array()?.iter().find(|it| it["id"] == id)?["name"].clone());
    let version = Outcome::of(Command::new("bash").args(["-c", "printf %s ${BASH_VERSION%%(*}"]));
    assert_eq!(name(BASH), Some(json!(format!("Bash ({})", version.stdout))));
    assert_eq!(name(101), None);
    let names = listed.as_array().unwrap().iter().map(|it| it["name"].to_string());
    assert_eq!(BTreeSet::from_iter(names).len(), listed.as_array().unwrap().len(), "{listed}");
    assert_eq!(run(&service, bash("echo 1", json!({"language_id": 200})))["stdout"], "1\n");
    service.get("/languages/101").is(404);
    assert_eq!(service.get("/languages/46").is(200)["source_file"], "script.sh");
    let result = run(&service, bash("BEGIN { print 6 * 7 }", json!({"language_id": 100})));
    assert_eq!(result["stdout"], "42\n", "{result}");
}
