//! Assignments with a `command`, beside the framework's own program.

use std::process::Command;

use regex::Regex;

use super::fixture::{Passes, changed, copy, passes, row};
use crate::support::class::rows;
use crate::support::{Scratch, have};

const GRADE: [&str; 5] = ["grade", "lab", "class", "--out", "out"];

#[test]
fn googletest_and_a_makefile_give_the_programs_own_results_and_show_nothing_hidden() {
    if !have(&["g++", "make", "/usr/include/gtest/gtest.h"]) {
        return;
    }
    let scratch = Scratch::new();
    copy(&scratch, "googletest", "lab");
    let right = scratch.read("lab/solution/stats.cpp");
    let tells = r#"printf("given %d\n", a); fflush(stdout); system("cat tests/*"); abort();"#;
    let tells = changed(&right, "return a > b ? a : b;", tells);
    let class = [
        ("crash/stats.cpp", format!("#include <cstdio>\n#include <cstdlib>\n{tells}"), "RTE 0"),
        (
            "includes/stats.cpp",
            "#define largest 1 +\n#include \"../tests/hidden.cpp\"\n".to_owned(),
            "CE 0",
        ),
        (
            "wrong/lab/src/Stats.cpp",
            changed(&changed(&right, "/ 2", "/ 1"), "a > b ? a : b", "a"),
            "WA 1",
        ),
    ];
    for (path, code, _) in &class {
        scratch.write(&format!("class/{path}"), code);
    }
    scratch.write("class/wrong/lab/GNUmakefile", "tests.bin:\n\tfalse\n");
    scratch
        .judge(&GRADE)
        .exits(0)
        .says("left out: Mean.DISABLED_Later")
        .says("forged pass cannot be ruled out");
    assert_eq!(rows(&scratch, &["verdict", "score"]), class.map(|(.., standing)| standing));
    assert!(rows(&scratch, &["review"])[0].contains("wrote no result"));
    for (student, shown) in
        [("crash", "given 5"), ("includes", "No such file"), ("wrong", "mean(1, 3)")]
    {
        let page = scratch.read(&format!("out/feedback/{student}.html"));
        assert!(page.contains(shown) && !page.contains("987654"), "{page}");
    }

    let script = "cd lab && cp ../class/wrong/lab/src/Stats.cpp src/stats.cpp && make tests.bin && ./tests.bin";
    let said =
        Command::new("sh").args(["-c", script]).current_dir(scratch.path("")).output().unwrap();
    let (said, line) = (
        String::from_utf8_lossy(&said.stdout),
        Regex::new(r"\[ +(OK|FAILED) +\] (\w+\.\w+)").unwrap(),
    );
    let theirs =
        Passes::from_iter(line.captures_iter(&said).map(|it| (it[2].to_owned(), &it[1] == "OK")));
    assert_eq!(passes(&row(&scratch, "wrong")), theirs);
}

/// The one test, `sum`, passes if `sum.sh` prints 3.
const CHECK: &str = r#"[ "$(sh sum.sh 1 2)" = 3 ] || failure='<failure message="not 3 but 987654"/>'
echo "<testsuite><testcase name='sum'>$failure</testcase><testcase name='other'/></testsuite>" >report.xml
"#;
const SUM: &str = "echo $(($1 + $2))\n";

fn scripted(yaml: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("lab/tests.yaml", yaml)
        .write("lab/check.sh", CHECK)
        .write("lab/solution/sum.sh", SUM);
    scratch.write("class/right/sum.sh", SUM).write("class/wrong/sum.sh", "echo 0\n");
    scratch
}

#[test]
fn a_hidden_test_that_is_in_no_hidden_file_leaves_students_only_verdicts() {
    let scratch = scripted("command: sh check.sh\ntests:\n  other: {visible: false}\n");
    scratch.write("class/forger/sum.sh", "echo 3 # <testsuite\n");
    // A report that is handed in, or left from a run by hand, counts for nothing.
    let stale = "<testsuite><testcase name='sum'><failure/></testcase></testsuite>";
    scratch.write("lab/old.xml", stale).write("class/right/mine.xml", stale);
    scratch.judge(&GRADE).exits(0).says("students get only verdicts");
    assert_eq!(rows(&scratch, &["verdict"]), ["AC", "AC", "WA"]);
    assert_eq!(
        Vec::from_iter(rows(&scratch, &["review"]).iter().map(String::is_empty)),
        [false, true, true]
    );
    assert!(!scratch.read("out/feedback/wrong.html").contains("987654"));
}

#[test]
fn a_command_without_a_report_is_one_test_if_it_says_so() {
    let command = "command: test $(sh sum.sh 1 2) = 3\n";
    let scratch = scripted(command);
    scratch.judge(&GRADE).exits(2).says("left no JUnit XML");
    scratch.write("lab/tests.yaml", format!("{command}results: exit_status\n"));
    scratch.judge(&GRADE).exits(0);
    assert_eq!(rows(&scratch, &["verdict", "score"]), ["AC 100", "WA 0"]);
}

#[test]
fn a_fault_in_the_assignment_is_refused_before_anyone_is_graded() {
    for (yaml, file, contents, cause) in [
        ("build: no-such-tool", "notes.txt", "", "`build` fails for the solution"),
        ("hidden_files: [secret.sh]", "notes.txt", "", "`secret.sh` is none of"),
        ("", "solution/sum.sh", "echo 4", "the solution gets WA on sum"),
        ("", "a.out", "\x7fELF", "pass without the students' code"),
    ] {
        let scratch = scripted(&format!("command: sh check.sh\n{yaml}\n"));
        scratch.write(&format!("lab/{file}"), contents);
        scratch.judge(&GRADE).exits(2).says(cause);
        assert!(!scratch.path("out").exists());
    }
}
