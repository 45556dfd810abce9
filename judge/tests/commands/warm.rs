//! Cells and interpreters that serve one program after another.

use std::process::Command;

use crate::support::class::rows;
use crate::support::idioms::PYTHON;
use crate::support::programs::Judged;
use crate::support::{Outcome, Scratch, have};

fn can_run() -> bool {
    have(&["python3"]) && Scratch::new().has_full_sandbox()
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn nothing_passes_from_one_program_to_the_next_at_any_level() {
    if !can_run() {
        return;
    }
    let host = Scratch::new();
    host.executable("refuse", include_str!("../programs/refuse.c"));
    let refuse = host.path("refuse").display().to_string();
    for refused in ["-", "n", "l", "s", "nl", "ns", "ls", "nls"] {
        for flags in [&[][..], &["--cold"]] {
            let scratch = Scratch::with_own_cache();
            scratch.write("p/1.in", format!("{refused}\n")).write("p/1.ans", "ok\n");
            for name in ["ann", "bo", "cy"] {
                scratch.write(
                    &format!("class/{name}.py"),
                    include_str!("../programs/litter.py").to_owned() + "# " + name,
                );
            }
            let grade =
                ["grade", "p", "class", "--out", "out", "--jobs", "1", "--time-limit", "30"];
            let args = [&grade, flags, &["--sandbox", "any"]].concat();
            Outcome::of(&mut scratch.command_under(&[&refuse, refused, "0"], &args)).exits(0);
            let rows = rows(&scratch, &["verdict", "message"]);
            assert_eq!(rows.len(), 3);
            assert!(rows.iter().all(|row| row.starts_with("AC")), "{refused} {flags:?}: {rows:?}");
        }
    }
}

#[test]
fn a_fork_is_billed_for_its_own_memory_alone() {
    let scratch = Scratch::new();
    if !can_run() {
        return;
    }
    scratch
        .write("p/1.in", "100\n")
        .write("p/1.ans", "ok\n")
        .write("p/2.in", "0\n")
        .write("p/2.ans", "ok\n");
    scratch.write("s.py", "held = b'x' * (int(input()) << 20)\nprint('ok')");
    let report = scratch.result("s.py", &["--jobs", "1", "--time-limit", "30"]).is("AC", "").report;
    let mib = |test: usize| report["tests"][test]["memory_kib"].as_u64().unwrap() >> 10;
    assert!(mib(0) >= 100 && (2..50).contains(&mib(1)), "{report:#}");
}

/// `idioms::python` runs them warm.
#[test]
fn the_idioms_pass_cold_too() {
    let scratch = Scratch::new();
    if can_run() {
        let args = [PYTHON.write(&scratch, 0), vec!["--cold"]].concat();
        Judged::of(&mut scratch.command(&args)).is("AC", "");
    }
}

#[test]
fn a_missing_flush_and_a_missed_turn_read_the_same_warm_and_cold() {
    let scratch = Scratch::new();
    if !can_run() {
        return;
    }
    scratch.interactive("plain");
    for (line, words) in [("print('ask')", "`ask` but did not flush"), ("pass", "it is your turn")]
    {
        scratch.write(
            "s.py",
            format!("import sys\nsys.stdin.readline()\n{line}\nsys.stdin.readline()"),
        );
        let [warm, cold] = [&[][..], &["--cold"]].map(|flags| {
            let flags = [&["--time-limit", "30"], flags].concat();
            scratch.result("s.py", &flags).is("ILE", words).report["message"].clone()
        });
        assert_eq!(warm, cold);
    }
}

#[test]
fn an_interpreter_that_cannot_be_warmed_runs_cold() {
    let scratch = Scratch::new();
    if !can_run() || !have(&["pypy3"]) {
        return;
    }
    let entry = "- {id: other, name: Other, extensions: [py], tools: [pypy3], warm: cpython, \
        run: ['{tool}', '{program}/{main}']}";
    scratch.batch().write("p/2.in", "2\n").write("p/2.ans", "ok\n").write("languages.yaml", entry);
    scratch.write("s.py", "import __pypy__\nprint('ok')");
    let mut command = scratch.command(&["run", "p", "s.py", "--json", "--time-limit", "30"]);
    Judged::of(command.env("JUDGE_LANGUAGES", scratch.path("languages.yaml"))).is("AC", "");
}

#[test]
fn ones_own_check_in_python_may_exit_by_itself() {
    let scratch = Scratch::new();
    if !can_run() {
        return;
    }
    let entry = "- {id: other, extensions: [other], tools: [python3], warm: cpython, \
        locate: [-c, 'import sys; print(sys.executable); print(sys.base_prefix)'], \
        compile: ['{tool}', -I, -c, 'raise SystemExit(0)', '{main}'], \
        run: ['{tool}', '{program}/{main}']}";
    scratch.batch().write("languages.yaml", entry).write("s.other", "print('ok')");
    let mut command = scratch.command(&["run", "p", "s.other", "--json", "--time-limit", "30"]);
    Judged::of(command.env("JUDGE_LANGUAGES", scratch.path("languages.yaml"))).is("AC", "");
}

#[test]
fn a_scripts_syntax_is_checked_only_if_it_fails() {
    let scratch = Scratch::with_own_cache();
    if !have(&["perl"]) {
        return;
    }
    scratch.batch().write("p/2.in", "2\n").write("p/2.ans", "ok\n");
    let entry = "- {id: other, extensions: [other], tools: [perl], run_checks_syntax: true, \
        compile: ['{tool}', -c, '{main}'], run: ['{tool}', '{program}/{main}']}";
    scratch.write("languages.yaml", entry);
    // The check runs `BEGIN` blocks, with `$^C` set.
    let fails_check = |code: &str, flags: &[&str]| {
        scratch.write("s.other", format!("BEGIN {{ die 'checked' if $^C }} {code}"));
        let mut command = scratch.command(&["run", "p", "s.other", "--json", "--time-limit", "30"]);
        Judged::of(command.args(flags).env("JUDGE_LANGUAGES", scratch.path("languages.yaml")))
    };
    fails_check("print 'ok';", &[]).is("AC", "");
    fails_check("print 'ok';", &["--cold"]).is("CE", "");
    fails_check("print 'ok';", &["--ignore-exit-status"]).is("CE", "");
    let failed = fails_check("exit 1;", &["--all"]).is("CE", "");
    assert_eq!(failed.report["tests"].as_array().map(Vec::len), Some(0));
    scratch.write("s.pl", "exit 1;").result("s.pl", &["--all"]).is("RTE", "");
    let broken = scratch.write("s.pl", "print 'ok'; if (").result("s.pl", &["--all"]).is("CE", "");
    assert_eq!(broken.report["tests"].as_array().map(Vec::len), Some(0));
    let shown = scratch.judge(&["run", "p", "s.pl", "--all"]).says("syntax error");
    assert!(!shown.stdout.contains("RTE"), "{}", shown.stdout);
}

/// Judges the source warm and cold, and returns the first test's result, which must be the same.
#[track_caller]
fn same_warm_and_cold(scratch: &Scratch, file: &str, source: &str, verdict: &str) -> Judged {
    scratch.write(file, source);
    let [warm, cold] = [&[][..], &["--cold"]]
        .map(|flags| scratch.result(file, &[&["--time-limit", "30"], flags].concat()));
    assert_eq!(warm.report["verdict"], verdict, "{source}: {:#}", warm.report);
    for key in ["verdict", "message", "compiler_output"] {
        assert_eq!(warm.report[key], cold.report[key], "{key} of {source}");
    }
    assert_eq!(warm.test["detail"], cold.test["detail"], "{source}");
    warm
}

#[test]
fn a_script_that_does_not_parse_is_ce_even_if_it_could_end_well() {
    let scratch = Scratch::new();
    if !have(&["python3", "perl"]) {
        return;
    }
    scratch.batch();
    for (file, source) in [
        ("s.py", "print('ok')\nif"),
        ("s.py", "print('ok')\nreturn"),
        ("s.py", "print('ok')\n\0 if"),
        ("s.py", "# coding: none\nprint('ok')"),
        ("s.pl", "print 'ok'; if ("),
        ("s.pl", "END { print 'ok'; $? = 0 }\nif ("),
        ("s.pl", "CHECK { print 'ok'; exit $^C }\nif ("),
        ("s.pl", "use constant X => $SIG{__DIE__} = sub { print 'ok'; exit $^C };\nif ("),
        ("s.pl", "BEGIN { $SIG{__DIE__} = sub { print 'ok'; exit $^C } }\nif ("),
    ] {
        same_warm_and_cold(&scratch, file, source, "CE");
    }
}

#[test]
fn python_that_can_run_is_never_refused_for_its_depth() {
    let scratch = Scratch::new();
    if !have(&["python3"]) {
        return;
    }
    scratch.batch();
    for deep in ["1+".repeat(2985), "lambda:".repeat(1100), "1+".repeat(20_000)] {
        let source = format!("x = {deep}1\nprint('ok')");
        scratch.write("s.py", &source);
        let runs = Command::new("python3").arg(scratch.path("s.py")).output().unwrap();
        let verdict = if runs.status.success() { "AC" } else { "RTE" };
        same_warm_and_cold(&scratch, "s.py", &source, verdict);
    }
}

#[test]
fn pythons_compile_error_gives_each_warning_once() {
    let scratch = Scratch::new();
    if have(&["python3"]) {
        let refused = same_warm_and_cold(scratch.batch(), "s.py", "x = 1 is 1\nreturn", "CE");
        let words = refused.report["compiler_output"].as_str().unwrap();
        assert_eq!(words.matches("SyntaxWarning").count(), 1, "{words}");
    }
}

#[test]
fn perl_may_read_its_input_while_it_is_parsed() {
    let scratch = Scratch::new();
    if !have(&["perl"]) {
        return;
    }
    scratch.batch().write("Input.pm", "package Input; our $n = <STDIN>;");
    for (source, verdict) in [
        ("use Input;\nprint 'ok';", "AC"),
        ("use constant N => 1 / <STDIN>; print 'ok';", "AC"),
        ("BEGIN { read STDIN, $n, 1 or die } print 'ok';", "AC"),
        ("BEGIN { die } print 'ok';", "RTE"),
        ("BEGIN { <STDIN> } if (", "CE"),
        ("use Missing;", "CE"),
        ("use List::Util 'missing';", "CE"),
    ] {
        same_warm_and_cold(&scratch, "s.pl", source, verdict);
    }
}

#[test]
fn perls_compile_error_is_named_by_its_cause() {
    if have(&["perl"]) {
        let scratch = Scratch::new();
        scratch.batch().write("s.pl", "use strict;\n$x = 1;").result("s.pl", &[]).is("CE", "$x");
    }
}

#[test]
fn ruby_ends_the_same_after_a_quick_start() {
    let scratch = Scratch::new();
    if !have(&["ruby"]) {
        return;
    }
    scratch.batch();
    let misspelt = same_warm_and_cold(&scratch, "s.rb", "puts 'ok'.lenght", "RTE");
    assert!(misspelt.test["detail"].to_string().contains("Did you mean?"), "{}", misspelt.test);
    for source in [
        "pp :a if false; puts 'ok'",
        "require 'set'; puts Set['ok'].first",
        "Monitor.new.synchronize { puts 'ok' }",
        "Object.const_get('G' + 'em'); puts 'ok'",
    ] {
        same_warm_and_cold(&scratch, "s.rb", source, "AC");
    }
    let hidden_need = "Object.const_get('G' + 'em'); puts 'ok'";
    scratch.write("s.rb", hidden_need).result("s.rb", &["--ignore-exit-status"]).is("AC", "");
}

#[test]
fn ruby_starts_in_full_for_each_name_that_a_quick_start_lacks() {
    let scratch = Scratch::new();
    if !have(&["ruby"]) {
        return;
    }
    let names = |flags: &[&str]| -> Vec<String> {
        let script = "puts Object.constants, Kernel.constants, methods, private_methods";
        let ruby = Outcome::of(Command::new("ruby").args(flags).args(["-e", script])).exits(0);
        ruby.stdout.lines().map(str::to_owned).collect()
    };
    let quick = names(&["--disable-gems"]);
    let lacking: Vec<String> = names(&[]).into_iter().filter(|it| !quick.contains(it)).collect();
    assert!(lacking.iter().any(|name| name == "Gem"), "{lacking:?}");
    let is_full = "puts Object.const_defined?('G' + 'em') ? 'ok' : 'quick'";
    scratch.batch().write("s.rb", is_full).result("s.rb", &["--time-limit", "30"]).is("WA", "");
    for name in lacking {
        scratch.write("s.rb", format!("{is_full} # {name}"));
        let verdict = &scratch.result("s.rb", &["--time-limit", "30"]).report["verdict"];
        assert_eq!(verdict, "AC", "{name}");
    }
}

#[test]
fn a_jvm_maps_the_class_archive_unless_it_is_cold_or_cannot_use_it() {
    let scratch = Scratch::new();
    if !have(&["javac"]) {
        return;
    }
    let source = r#"import java.nio.file.*;
        class Main { public static void main(String[] args) throws Exception {
            String maps = new String(Files.readAllBytes(Paths.get("/proc/self/maps")));
            System.out.println(maps.contains("/class-archives/"));
        } }"#;
    scratch.write("Main.java", source).write("p/1.in", "\n");
    // A heap past 32 GiB has wider pointers than the archive.
    for (flag, is_mapped) in [("-j1", true), ("--cold", false), ("--memory-limit=40000", false)] {
        scratch.write("p/1.ans", format!("{is_mapped}\n"));
        scratch.result("Main.java", &[flag, "--time-limit", "30"]).is("AC", "");
    }
}
