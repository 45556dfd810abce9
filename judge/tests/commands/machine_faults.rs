//! A full disk, a kill from outside, a damaged cache and a hanging shim are never a solution's fault.

use std::fs;

use serde_json::Value;

use crate::support::class::{Background, rows, zip};
use crate::support::programs::{Judged, processes_named, send_signal, unique_name, wait_until};
use crate::support::{Outcome, Scratch, have};

const GRADE: [&str; 5] = ["grade", "p", "class", "--out", "out"];
/// Without namespaces, working folders lie in `TMPDIR`.
const NO_NAMESPACES: [&str; 3] = ["./refuse", "n", "0"];

/// Waits until a process of this name runs, other than `old`.
fn next_process(name: &str, old: Option<u32>) -> u32 {
    let mut found = None;
    wait_until("the program runs", || {
        found = processes_named(name).into_iter().map(|it| it.0).find(|&id| Some(id) != old);
        found.is_some()
    });
    found.unwrap()
}

/// A C program that takes this name, and prints `answer` once it gets SIGUSR1.
fn waiting(name: &str, answer: &str) -> String {
    format!(
        r#"#include <sys/prctl.h>
        void go(int signal) {{ say("{answer}"); _exit(0); }} @
        signal(SIGUSR1, go); prctl(PR_SET_NAME, "{name}"); sleep(170);"#
    )
}

#[test]
fn a_full_temporary_folder_is_a_judge_error_and_is_not_stored() {
    let scratch = Scratch::new();
    if !scratch.has_full_sandbox() {
        return;
    }
    scratch.batch().executable("refuse", include_str!("../programs/refuse.c"));
    let fill = "head -c 900000 /dev/zero >file";
    scratch
        .write("class/crashes.sh", format!("{fill} && echo ok"))
        .write("class/tidies.sh", format!("{fill} && echo ok; rm file"))
        .write("class/writes_nothing.sh", "echo ok");
    let args = [&GRADE[..], &["--jobs", "1"]].concat();
    let Some(mut full) = scratch.with_disk("600k", &NO_NAMESPACES, &args) else { return };
    Outcome::of(full.env("TMPDIR", scratch.path("disk"))).exits(3);
    assert_eq!(rows(&scratch, &["verdict"]), ["JE", "JE", "AC"]);
    assert!(scratch.read("out/results.json").contains("the temporary folder's disk has only"));
    Outcome::of(&mut scratch.command_under(&NO_NAMESPACES, &args)).exits(0);
    assert_eq!(rows(&scratch, &["verdict"]), ["AC"; 3]);
}

#[test]
fn a_program_that_is_killed_from_outside_runs_again() {
    for signal in ["KILL", "TERM"] {
        let (scratch, name) = (Scratch::new(), unique_name());
        scratch.batch().c("s.c", &waiting(&name, "ok"));
        let judge =
            Background::start(&mut scratch.command(&["run", "p", "s.c", "--time-limit", "99"]));
        let first = next_process(&name, None);
        send_signal(signal, first);
        send_signal("USR1", next_process(&name, Some(first)));
        judge.exits(0);
    }
}

#[test]
fn a_program_that_is_killed_twice_is_marked_and_not_reused() {
    let scratch = Scratch::new();
    scratch.batch().c("class/ann.c", "raise(SIGKILL);");
    for _ in 0..2 {
        scratch.judge(&GRADE).exits(0);
        let results: Value = serde_json::from_str(&scratch.read("out/results.json")).unwrap();
        assert_eq!(results["tests_run"], 1);
        assert_eq!(rows(&scratch, &["verdict"]), ["RTE"]);
        assert_ne!(rows(&scratch, &["review"]), [""]);
    }
}

#[test]
fn a_compiler_that_is_killed_gives_no_compile_error() {
    let scratch = Scratch::new();
    let report = "echo 'gcc: fatal error: Killed signal terminated program cc1' >&2; exit 1";
    for (script, verdict) in [("kill -9 $$", "JE"), (report, "JE"), ("exit 1", "CE")] {
        scratch.batch().write_executable("s/build", format!("#!/bin/sh\n{script}\n"));
        scratch.write_executable("s/run", "#!/bin/sh\necho ok\n").result("s", &[]).is(verdict, "");
    }
    scratch
        .write("s.c", "#error Killed signal terminated program\n")
        .result("s.c", &[])
        .is("CE", "");
}

#[test]
fn a_test_that_is_damaged_in_the_cache_during_a_run_is_a_judge_error() {
    let (scratch, name) = (Scratch::with_own_cache(), unique_name());
    scratch.write("p.zip", zip(&[("1.in", b"1\n"), ("1.ans", b"okay\n")]));
    scratch.c("s.c", &waiting(&name, "okay"));
    let judge =
        Background::start(&mut scratch.command(&["run", "p.zip", "s.c", "--time-limit", "99"]));
    let program = next_process(&name, None);
    fs::write(scratch.find(".cache", "1.ans"), "ok").unwrap();
    send_signal("USR1", program);
    assert!(judge.exits(3).contains("a file in the cache was changed"));
}

#[test]
fn a_shim_that_hangs_is_named_and_killed() {
    let (scratch, name) = (Scratch::with_own_cache(), unique_name());
    fs::copy("/bin/sh", scratch.path(&name)).unwrap();
    let hang = format!("#!/bin/sh\n{} -c 'sleep 170; :'\n", scratch.path(&name).display());
    scratch.batch().write_executable("shims/node", hang).write("s.js", "console.log('ok')");
    let path = format!("{}:{}", scratch.path("shims").display(), std::env::var("PATH").unwrap());
    let outcome = Outcome::of(scratch.command(&["run", "p", "s.js"]).env("PATH", path));
    outcome.exits(2).says("shims/node did not answer within 10 s");
    wait_until("what it started is gone", || processes_named(&name).is_empty());
}

#[test]
fn a_source_reaches_the_sandbox_however_deep_it_lies() {
    if !have(&["python3"]) {
        return;
    }
    let (scratch, deep) = (Scratch::new(), "a/".repeat(400));
    scratch.batch().write(&format!("python/{deep}main.py"), "print('ok')");
    scratch.c(&format!("c/{deep}main.c"), r#"say("ok");"#);
    for program in ["python", "c"] {
        Judged::of(&mut scratch.command(&["run", "p", program, "--json"])).is("AC", "");
    }
}
