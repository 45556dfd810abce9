//! Each language inside the sandbox, and how sources are built and cached.

use serde_json::json;

use crate::support::cluster::Cluster;
use crate::support::programs::Judged;
use crate::support::service::Service;
use crate::support::{Outcome, Scratch, have};

const ROOMY: [&str; 4] = ["--memory-limit", "256", "--time-limit", "20"];

#[track_caller]
fn check(tool: &str, file: &str, source: &str, flags: &[&str], verdict: &str, words: &str) {
    if have(&[tool]) {
        Scratch::new().batch().write(file, source).result(file, flags).is(verdict, words);
    }
}

/// Each program recurses 500,000 deep and starts a thread.
#[track_caller]
fn accepts(tool: &str, file: &str, source: &str) {
    check(tool, file, source, &ROOMY, "AC", "");
}

#[test]
fn cpp_works() {
    accepts(
        "g++",
        "s.cpp",
        "#include <cstdio>\n#include <thread>\nint f(int n) { volatile int k = 1; return n ? f(n - 1) + k : 0; }\nint main() { f(500000); std::thread([] { puts(\"ok\"); }).join(); }",
    );
}

#[test]
fn a_cpp_standard_can_be_named_and_the_newest_is_tried_last() {
    let year = |year| {
        format!(
            "#include <cstdio>\nstatic_assert(__cplusplus / 100 {year}, \"\");\nint main() {{ puts(\"ok\"); }}"
        )
    };
    for (name, test) in [
        ("cpp11", "== 2011"),
        ("cpp14", "== 2014"),
        ("CPP17", "== 2017"),
        ("cpp20", "== 2020"),
        ("cpp23", "> 2020"),
    ] {
        check("g++", "s.cpp", &year(test), &["--language", name], "AC", "");
    }
    check("g++", "s.cpp", &year("== 2020"), &[], "AC", "");
    check("g++", "s.cpp", &year("> 2020"), &[], "AC", "");
    check("g++", "s.cpp", &year("> 2020"), &["--language", "cpp20"], "CE", "static assertion");
    // The error is the typo, not the newer feature before it.
    check("g++", "s.cpp", "int main() { auto n = 1uz; return auto(n) + typo; }", &[], "CE", "typo");
}

#[test]
fn rust_works() {
    accepts(
        "rustc",
        "my solution.rs",
        "fn f(n: u32) -> u32 { if n == 0 { 0 } else { std::hint::black_box(f(n - 1)) + 1 } }\nfn main() { f(500_000); std::thread::spawn(|| println!(\"ok\")).join().unwrap(); }",
    );
}

#[test]
fn python_works() {
    let source = "import sys, threading\nsys.setrecursionlimit(10**6)\ndef f(n): return f(n - 1) + 1 if n else 0\nf(500000)\nthreading.Thread(target=print, args=['ok']).start()\n";
    accepts("python3", "s.py", source);
    check(
        "pypy3",
        "s.py",
        "import sys\nprint('ok' * hasattr(sys, 'pypy_version_info'))",
        &["--pypy"],
        "AC",
        "",
    );
    check(
        "pypy3",
        "s.py",
        "#!/usr/bin/env pypy3\nimport sys\nprint('ok' * hasattr(sys, 'pypy_version_info'))",
        &[],
        "AC",
        "",
    );
}

#[test]
fn java_works_whatever_the_file_is_called() {
    let source = "\u{feff}package a.b;\r\npublic class Solver { static int f(int n) { return n == 0 ? 0 : f(n - 1) + 1; }\r\npublic static void main(String[] a) { f(500000); new Thread(() -> System.out.println(\"ok\")).start(); } }";
    accepts("javac", "Solver-1.JAVA", source);
}

#[test]
fn javascript_works() {
    let source = "const f = n => n ? f(n - 1) + 1 : 0;\nf(500000);\nrequire('fs').readFileSync('/dev/stdin');\nnew (require('worker_threads').Worker)('console.log(\"ok\")', {eval: true});";
    accepts("node", "s.js", source);
}

#[test]
fn go_works() {
    accepts(
        "go",
        "s.go",
        "package main\nimport \"fmt\"\nfunc f(n int) int { if n == 0 { return 0 }; return f(n-1) + 1 }\nfunc main() { c := make(chan int); go func() { c <- f(500000) }(); <-c; fmt.Println(\"ok\") }",
    );
}

#[test]
fn kotlin_works() {
    accepts(
        "kotlinc",
        "s.kt",
        "fun f(n: Int): Int = if (n == 0) 0 else f(n - 1) + 1\nfun main(args: Array<String>) { f(500000); Thread { println(\"ok\") }.start() }",
    );
}

#[test]
fn a_full_heap_is_over_the_memory_limit() {
    let flags = ["--memory-limit", "128", "--time-limit", "30"];
    check(
        "javac",
        "M.java",
        "class M { public static void main(String[] a) { System.out.println(new long[40_000_000].length); } }",
        &flags,
        "MLE",
        "128 MiB",
    );
    check(
        "node",
        "s.js",
        "const all = []; for (let i = 0; i < 50; i++) all.push(new Array(1e6).fill(0.5));",
        &flags,
        "MLE",
        "128 MiB",
    );
    let array = "class M { public static void main(String[] a) { int[] all = new int[50_000_000]; System.out.println(all[7] == 0 ? \"ok\" : \"\"); } }";
    check("javac", "M.java", array, &["--memory-limit", "256", "--time-limit", "30"], "AC", "");
    let garbage = "class M { static Object kept; public static void main(String[] a) { for (int i = 0; i < 100; i++) kept = new int[5_000_000]; System.out.println(\"ok\"); } }";
    check("javac", "M.java", garbage, &flags, "AC", "");
}

#[test]
fn a_compile_error_shows_the_compilers_words() {
    let scratch = Scratch::new();
    scratch.batch().write("s.c", "int main() { return missing; }");
    scratch
        .judge(&["run", "p", "s.c"])
        .exits(1)
        .says("s.c:1:")
        .says("missing")
        .says("CE (compile error)");
    assert!(
        scratch.result("s.c", &[]).is("CE", "error").report["compiler_output"]
            .as_str()
            .unwrap()
            .contains("missing")
    );
    check("python3", "s.py", "def f(:\n", &[], "CE", "SyntaxError");
}

#[test]
fn a_crash_names_its_line() {
    check("python3", "s.py", "a = []\nprint(a[3])\n", &[], "RTE", "at s.py:2: IndexError");
    check(
        "gcc",
        "s.c",
        "#include <stdlib.h>\nint main(int n, char **v) {\n  volatile int *a = malloc(4 * n);\n  return a[n];\n}",
        &["--sanitize"],
        "RTE",
        "at s.c:4: heap-buffer-overflow",
    );
    check(
        "g++",
        "s.cpp",
        "#include <vector>\nint main(int n, char **) {\n  std::vector<int> a(1);\n  return a[n];\n}",
        &["--sanitize"],
        "RTE",
        "at s.cpp:4",
    );
    check(
        "rustc",
        "s.rs",
        "fn main() {\n    let n = std::env::args().count() as u8;\n    println!(\"{}\", n + 255);\n}",
        &["--sanitize"],
        "RTE",
        "at s.rs:3: attempt to add with overflow",
    );
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_precompiled_header_changes_no_meaning() {
    let plain = "#include <bits/stdc++.h>\n#include <bits/stdc++.h>\nint main() { std::cout << std::string(\"ok\"); }";
    check("g++", "s.cpp", plain, &[], "AC", "");
    let no_asserts =
        "#define NDEBUG\n#include \"bits/stdc++.h\"\nint main() { assert(false); puts(\"ok\"); }";
    check("g++", "s.cpp", no_asserts, &[], "AC", "");
}

#[test]
fn a_shim_in_the_home_folder_is_resolved_once() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::with_own_cache();
    let path = std::env::var("PATH").unwrap();
    let calls = scratch.path("calls");
    scratch.write_executable(
        "home/shims/python3",
        format!("#!/bin/sh\necho call >> {}\nPATH='{path}' exec python3 \"$@\"\n", calls.display()),
    );
    scratch.batch().write("p/2.in", "1\n").write("p/2.ans", "ok\n").write("s.py", "print('ok')");
    for _ in 0..2 {
        Outcome::of(
            scratch
                .command(&["run", "p", "s.py"])
                .env("PATH", format!("{}:{path}", scratch.path("home/shims").display())),
        )
        .exits(0);
    }
    assert_eq!(scratch.read("calls"), "call\n");
}

#[test]
fn users_can_add_a_language_and_a_changed_flag_rebuilds() {
    let scratch = Scratch::new();
    scratch.batch().write("s.cee", "int puts(const char *); int main() { puts(WORD); }");
    for (word, verdict) in [("ok", "AC"), ("no", "WA")] {
        let compile =
            format!(r#"["{{tool}}", '-DWORD="{word}"', -o, "{{binary}}", -xc, "{{files}}"]"#);
        scratch.write("table.yaml", format!("- id: cee\n  extensions: [cee]\n  tools: [cc]\n  compile: {compile}\n  run: [\"{{program}}/{{binary}}\"]\n"));
        Judged::of(
            scratch.command(&["run", "p", "s.cee", "--json"]).env("JUDGE_LANGUAGES", "table.yaml"),
        )
        .is(verdict, "");
    }
    scratch.write("table.yaml", "- id: cee\n  extension: [cee]\n");
    Outcome::of(scratch.command(&["doctor"]).env("JUDGE_LANGUAGES", "table.yaml"))
        .exits(2)
        .says("table.yaml")
        .says("line 2");
}

#[test]
fn a_changed_header_rebuilds() {
    let scratch = Scratch::new();
    scratch.batch().c("s.c", "#include \"lib/word.h\"\n@ say(WORD);");
    scratch.write("lib/word.h", "#define WORD \"ok\"").result("s.c", &[]).is("AC", "");
    scratch.write("lib/word.h", "#define WORD \"no\"").result("s.c", &[]).is("WA", "");
}

#[test]
fn a_script_runs_on_the_installed_version_of_its_interpreter() {
    if have(&["python3"]) {
        let scratch = Scratch::new();
        scratch.batch().write_executable("s", "#!/home/someone/venv/bin/python3.99\r\nprint('ok')");
        scratch.result("s", &[]).is("AC", "");
    }
}

#[test]
fn the_solutions_that_no_pack_carries_are_accepted() {
    let solutions = concat!(env!("CARGO_MANIFEST_DIR"), "/../solutions");
    for (tool, problem, file) in [
        ("javac", "lonewolf", "Main.java"),
        ("javac", "portal", "Main.java"),
        ("node", "lonewolf", "suffixes.js"),
        ("node", "portal", "linked_cells.js"),
    ] {
        if have(&[tool]) {
            let solution = format!("{solutions}/{problem}/accepted/{file}");
            let every_tenth = ["--test", "*/{1,??1-*}", "--time-limit", "30"];
            Scratch::new()
                .judge(&[&["run", problem, &solution], &every_tenth[..]].concat())
                .exits(0);
        }
    }
}

#[test]
fn a_client_sees_the_doubts_of_the_service_and_of_a_worker() {
    let scratch = Scratch::new();
    scratch.batch();
    let doubts = |scratch: &Scratch, args: &[&str]| {
        let file = |path| json!({"path": path, "text": "echo ok"});
        let program = json!({"problem": "p", "files": [file("a.sh"), file("b.sh")]});
        let service = Service::start(scratch, args);
        service.post("/api/v1/submissions?wait=true", program).is(201)["report"]["doubts"].take()
    };
    let expected = json!(["a.sh was chosen as the program, which leaves out b.sh"]);
    assert_eq!(doubts(&scratch, &["p"]), expected);
    if let Some(cluster) = Cluster::start(scratch, &[]) {
        let _worker = cluster.worker();
        assert_eq!(doubts(&cluster.scratch, &["p", "--nats", &cluster.url()]), expected);
    }
}
