//! What runs outside the sandbox runs inside it, or the message names the missing layer.

use crate::support::idioms::*;
use crate::support::programs::Judged;
use crate::support::{Outcome, Scratch, have};

/// The table in docs/reference/sandbox.md: the words for an idiom that a host which refuses these layers may fail.
fn excuse(idiom: &str, refused: &str) -> Option<&'static str> {
    let [namespaces, landlock, seccomp] = ['n', 'l', 's'].map(|layer| !refused.contains(layer));
    let is_before = |version| refused.chars().any(|it| ('1'..version).contains(&it));
    let no_broker = refused.contains('u');
    match idiom {
        _ if namespaces => None,
        "slash_tmp" if landlock => Some("there is no /tmp"),
        "process_pool" if landlock => Some("there is no /dev/shm"),
        "process_pool" | "stop_child" if seccomp && (!landlock || is_before('6')) => {
            Some("cannot signal its children")
        }
        "truncate_by_name" if seccomp && (!landlock || no_broker && is_before('3')) => {
            Some("cannot be truncated by its name")
        }
        "move_file" if no_broker && is_before('2') => Some("cannot be moved to another folder"),
        "user_name" if landlock || seccomp => Some("the user has no entry"),
        "file_mode" if seccomp => Some("a file's mode"),
        _ => None,
    }
}

fn check(idioms: &Idioms, hosts: &[&str]) {
    if !have(&[idioms.tool]) || !Scratch::new().has_full_sandbox() {
        return;
    }
    let host = Scratch::new();
    host.build_refuse();
    let refuse = host.path("refuse").display().to_string();
    let mut failures = Vec::new();
    for (seed, refused) in (0..).zip(hosts) {
        let scratch = Scratch::new();
        let args = idioms.write(&scratch, seed);
        let report =
            Outcome::of(&mut scratch.command_under(&[&refuse, refused, "0"], &args)).json();
        let tests = report["tests"].as_array().unwrap();
        assert_eq!(tests.len(), idioms.names.split_whitespace().count(), "{report:#}");
        for test in tests.iter().filter(|test| test["verdict"] != "AC") {
            let [name, message] = ["name", "message"].map(|key| test[key].as_str().unwrap());
            let names_layer = message.contains("no namespaces") == refused.contains('n');
            if !excuse(&name[3..], refused)
                .is_some_and(|words| names_layer && message.contains(words))
            {
                failures.push(format!("refusing {refused}: {test}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

macro_rules! at_every_level {
    ($($test:ident: $idioms:ident),*) => {
        $(#[test]
        fn $test() {
            check(&$idioms, &["-"]);
        })*

        mod with_layers_missing {
            use super::*;

            $(#[test]
            #[ignore = "slow: .ci/run runs it"]
            fn $test() {
                check(&$idioms, &["n", "l", "s", "nl", "ns", "ls", "nls"]);
            })*
        }
    };
}

at_every_level! {
    c: C, cpp: CPP, rust: RUST, go: GO, python: PYTHON, pypy: PYPY, java: JAVA, kotlin: KOTLIN,
    javascript: JAVASCRIPT, ruby: RUBY, php: PHP, perl: PERL, pascal: PASCAL, csharp: CSHARP,
    shell: SHELL
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn under_each_version_of_landlock() {
    let names = "own_file temp_file truncate truncate_by_name move_file stop_child child";
    let hosts = ["1", "2", "3", "1n", "2n", "3n", "4n", "5n", "6n", "1nu", "2nu"];
    check(&Idioms { names, ..PYTHON }, &hosts);
    check(&Idioms { names: "own_file zeros child", ..C }, &["1", "1n"]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn garbage_does_not_count_but_what_is_kept_does() {
    for idioms in
        [GO, PYPY, JAVA, JAVASCRIPT, RUBY, CSHARP].into_iter().filter(|it| have(&[it.tool]))
    {
        let scratch = Scratch::new();
        let args = Idioms { names: "garbage", ..idioms }.write(&scratch, 0);
        Judged::of(&mut scratch.command(&args)).is("AC", "");
        let less = Vec::from_iter(args.iter().map(|&arg| if arg == "256" { "100" } else { arg }));
        Judged::of(&mut scratch.command(&less)).is("MLE", "");
    }
}

#[test]
fn each_run_has_an_empty_tmp_of_its_own() {
    let scratch = Scratch::new();
    if !scratch.has_full_sandbox() {
        return;
    }
    let path = format!("/tmp/{}", crate::support::programs::unique_name());
    scratch.batch().write("p/2.in", "2\n").write("p/2.ans", "ok\n");
    scratch.write("s.sh", format!("mkdir {path} && echo ok"));
    scratch.result("s.sh", &["--jobs", "1"]).is("AC", "");
    assert!(!std::fs::exists(path).unwrap());
    scratch
        .write("s.sh", "for name in a /tmp/b; do head -c 700000 /dev/zero >$name; done; echo ok");
    scratch.result("s.sh", &["--output-limit", "1"]).is("OLE", "");
}
