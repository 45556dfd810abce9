//! Each of Judge0's ids builds and runs a program as Judge0 does.

use serde_json::json;

use super::judge0::{run, zipped};
use super::{bash, start};
use crate::support::have;
use crate::support::service::Service;

/// Each program prints `ok`, or else ends with the status beside it.
#[track_caller]
fn check(service: &Service, programs: &[(u32, &str, u32)]) {
    for &(id, source, status) in programs {
        let more = json!({"language_id": id, "expected_output": "ok", "cpu_time_limit": 15});
        let result = run(service, bash(source, more));
        assert_eq!(result["status_id"], status, "{result}");
    }
}

#[test]
fn c_and_cpp_have_judge0s_standards_and_no_optimisation() {
    if !have(&["gcc", "g++"]) {
        return;
    }
    let old = "#include <iostream>\nusing namespace std;\nint size[2]; char s[4];\n\
        int no_return() { cout << \"ok\"; }\n\
        int main() { cin >> (s + 1); no_return(); }";
    let new = "#include <cstdio>\n#include <optional>\n\
        int main() { puts(std::optional<const char *>(\"ok\").value()); }";
    let plain = "#if !defined ONLINE_JUDGE && !defined __OPTIMIZE__\n\
        main() { puts(\"ok\"); return 0; }\n#endif";
    check(&start(&[]).0, &[(54, old, 3), (54, new, 6), (105, new, 3), (50, plain, 3)]);
}

#[test]
fn a_compile_error_says_when_the_flags_were_assumed() {
    if !have(&["gcc"]) {
        return;
    }
    let server = start(&[]);
    let message = |id| run(&server.0, bash("?", json!({"language_id": id})))["message"].clone();
    assert!(message(50).is_null());
    assert!(message(103).as_str().unwrap().contains("defaults were assumed"));
}

#[test]
fn rust_has_its_first_edition_and_checks_for_overflow() {
    if !have(&["rustc"]) {
        return;
    }
    let old = r#"fn main() { let f: Box<Fn()> = Box::new(|| println!("ok")); f() }"#;
    let wraps = r#"fn main() { println!("{}", usize::MAX + std::env::args().count()) }"#;
    check(&start(&[]).0, &[(73, old, 3), (73, wraps, 11)]);
}

#[test]
fn a_script_lies_in_its_writable_working_folder_and_is_not_checked_ahead() {
    if !have(&["python3", "node"]) {
        return;
    }
    let python = "import os\nassert os.path.dirname(os.path.abspath(__file__)) == os.getcwd()\n\
        open('helper.py', 'w').write('word = \"ok\"')\nimport helper\nprint(helper.word)";
    let node =
        "require('fs').writeFileSync(__dirname + '/a.js', 'console.log(\"ok\")'); require('./a')";
    let programs =
        [(71, python, 3), (109, python, 3), (71, "print(", 11), (102, node, 3), (63, "f(", 11)];
    check(&start(&[]).0, &programs);
}

#[test]
fn java_starts_at_main_and_is_not_told_of_a_judge() {
    if !have(&["javac"]) {
        return;
    }
    let class = |name: &str| {
        format!(
            "class {name} {{ public static void main(String[] a) {{ \
            System.out.println(System.getProperty(\"ONLINE_JUDGE\", \"ok\")); }} }}"
        )
    };
    check(&start(&[]).0, &[(91, &class("Main"), 3), (62, &class("Other"), 11)]);
}

#[test]
fn typescript_and_sql_are_built_in() {
    if !have(&["tsc", "node", "sqlite3"]) {
        return;
    }
    let (service, scratch) = start(&[]);
    let table = "create table t(a); insert into t values ('ok'); select a from t;";
    let typed = "const word: string = 'ok'; console.log(word);";
    check(&service, &[(74, typed, 3), (82, table, 3), (82, "select a from b;", 11)]);

    let sum = "import * as fs from 'fs';\n\
        const [a, b]: number[] = fs.readFileSync(0, 'utf8').split(' ').map(Number);\n\
        process.stdout.write(`${a + b}\\n`);\n";
    scratch.write("sum.ts", sum).judge(&["run", "sum", "sum.ts"]).exits(0);
    scratch
        .write("query/1.in", "create table t(a); insert into t values (2), (5)")
        .write("query/1.ans", "7\n")
        .write("query.sql", "select sum(a) from t;\n");
    scratch.judge(&["run", "query", "query.sql"]).exits(0);
}

#[test]
fn scripts_may_call_judge0s_toolchains_and_change_what_was_built() {
    if !have(&["g++", "python3"]) {
        return;
    }
    let files = zipped(&[
        ("compile", b"/usr/local/gcc-9.2.0/bin/g++ main.cpp\necho 1 > made\n"),
        (
            "run",
            b"LD_LIBRARY_PATH=/usr/local/gcc-9.2.0/lib64 ./a.out\necho 2 >> made\n\
            PATH=/usr/local/python-3.8.1/bin:$PATH\ncd sub && python3 show.py\n",
        ),
        ("main.cpp", b"#include <cstdio>\nint main() { printf(\"%ld\\n\", __cplusplus); }\n"),
        ("sub/show.py", b"print(open('../made').read().split())\n"),
        ("build/notes", b""),
    ]);
    let result =
        run(&start(&[]).0, bash("", json!({"language_id": 89, "additional_files": files})));
    assert_eq!(result["stdout"], "201402\n['1', '2']\n", "{result}");
}
