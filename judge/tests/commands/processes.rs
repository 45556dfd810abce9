//! Processes and files: what a run leaves behind, and what may go wrong around it.

use std::process::{Child, Stdio};

use crate::support::programs::{Judged, processes_named, send_signal, unique_name, wait_until};
use crate::support::{Outcome, Scratch, have};

#[track_caller]
fn judge(body: &str, flags: &[&str]) -> Judged {
    Scratch::new().batch().c("s.c", body).result("s.c", flags)
}

/// Starts a run whose solution and its child, both called `name`, sleep.
fn start_sleepers(scratch: &Scratch, name: &str, mode: &str) -> Child {
    scratch
        .batch()
        .c("s.c", &format!(r#"prctl(PR_SET_NAME, "{name}"); if (fork() == 0) setsid(); hang();"#));
    let mut command =
        scratch.command(&["run", "p", "s.c", "--time-limit", "100", "--json", "--sandbox", mode]);
    let judge = command.stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the solution runs", || processes_named(name).len() == 2);
    judge
}

#[test]
fn a_child_in_a_new_session_dies_with_the_run() {
    for mode in ["auto", "off"] {
        let name = unique_name();
        let body = format!(
            r#"prctl(PR_SET_NAME, "{name}"); if (fork() == 0) {{ setsid(); if (fork() == 0) hang(); hang(); }} usleep(50000); say("ok");"#
        );
        let judged = judge(&body, &["--sandbox", mode]).is("AC", "");
        assert!(judged.figure("wall_ms") < 100_000.0, "nothing waits for it");
        assert_eq!(processes_named(&name), []);
    }
}

#[test]
fn no_process_outlives_the_judge() {
    for (signal, mode, code) in [
        ("INT", "auto", Some(130)),
        ("TERM", "off", Some(143)),
        ("KILL", "auto", None),
        ("KILL", "off", None),
    ] {
        let (scratch, name) = (Scratch::new(), unique_name());
        let mut judge = start_sleepers(&scratch, &name, mode);
        send_signal(signal, judge.id());
        assert_eq!(judge.wait().unwrap().code(), code);
        wait_until("the solution is gone", || processes_named(&name).is_empty());
    }
}

#[test]
fn a_failing_sandbox_is_a_judge_error() {
    let (scratch, name) = (Scratch::new(), unique_name());
    if !scratch.has_full_sandbox() {
        return;
    }
    let kill_launcher = |judge: Child| {
        let found = processes_named(&name);
        let (_, launcher) =
            found.iter().find(|(_, parent)| found.iter().all(|(pid, _)| pid != parent)).unwrap();
        send_signal("KILL", *launcher);
        let output = judge.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert!(String::from_utf8(output.stdout).unwrap().contains(r#""verdict":"JE""#));
    };
    kill_launcher(start_sleepers(&scratch, &name, "auto"));

    // The same while compiling; what the compiler had written by then is not trusted later.
    wait_until("the solution is gone", || processes_named(&name).is_empty());
    scratch.executable(
        "slow/stall",
        &format!(r#"int main() {{ prctl(PR_SET_NAME, "{name}"); hang(); }}"#),
    );
    // Beside its source it would be an old build, and be dropped.
    std::fs::remove_file(scratch.path("slow/stall.c")).unwrap();
    scratch.write_executable("slow/build", "echo 'echo ok' > run\nexec ./stall\n");
    for _ in 0..2 {
        let judge = scratch
            .command(&["run", "p", "slow", "--json"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        wait_until("the build runs", || processes_named(&name).len() == 1);
        kill_launcher(judge);
        wait_until("the build is gone", || processes_named(&name).is_empty());
    }
}

#[test]
fn a_compiler_that_is_broken_is_a_judge_error() {
    let scratch = Scratch::new();
    scratch
        .batch()
        .c("s.c", r#"say("ok");"#)
        .write_executable("tools/bin/gcc", "#!/bin/sh\necho 'cannot execute cc1' >&2\nexit 1\n");
    let path =
        format!("{}:{}", scratch.path("tools/bin").display(), std::env::var("PATH").unwrap());
    Outcome::of(scratch.command(&["run", "p", "s.c"]).env("PATH", path))
        .exits(3)
        .says("fails even on an empty program: cannot execute cc1");
}

#[test]
fn a_reused_process_id_is_left_alone() {
    let scratch = Scratch::new();
    if !have(&["unshare"]) || !scratch.has_full_sandbox() {
        return;
    }
    let [reaped, taken] = ["reaped", "taken"].map(|name| scratch.path(name).display().to_string());
    let solution = format!(
        r#"int main() {{ int child = fork(); if (!child) return usleep(50000); wait(0);
           FILE *file = fopen("{reaped}", "w"); fprintf(file, "%d\n", child); fclose(file);
           while (access("{taken}", F_OK)) usleep(1000); usleep(100000); say("ok"); }}"#
    );
    scratch.batch().executable("s", &solution);
    scratch.executable(
        "bystander",
        &format!(r#"int main() {{ hold(64); creat("{taken}", 0600); hang(); }}"#),
    );
    // In a PID namespace of its own, the test can choose the next id.
    let script = r#"mkfifo reaped; "$0" "$@" & judge=$!; read id < reaped
        echo $((id - 1)) > /proc/sys/kernel/ns_last_pid; ./bystander & [ $! = $id ] && wait $judge && kill $id"#;
    let wrapper = [
        "unshare",
        "--user",
        "--map-root-user",
        "--pid",
        "--fork",
        "--mount-proc",
        "sh",
        "-c",
        script,
    ];
    let args =
        ["run", "p", "./s", "--sandbox", "off", "--memory-limit", "32", "--time-limit", "30"];
    Outcome::of(&mut scratch.command_under(&wrapper, &args)).exits(0);
}

#[test]
fn ignoring_the_input_is_legal_and_all_output_is_read() {
    let scratch = Scratch::new();
    let lines = "1\n".repeat(500_000);
    scratch
        .write("p/1.in", &lines)
        .write("p/1.ans", &lines)
        .c("s.c", r#"for (int i = 0; i < 500000; i++) puts("1");"#);
    scratch.result("s.c", &[]).is("AC", "");
}

#[test]
fn endless_writing_is_capped_wherever_it_goes() {
    let flood = "static char chunk[65536]; for (int i = 0; i < 1000; i++)";
    for mode in ["auto", "off"] {
        let flags = ["--output-limit", "1", "--sandbox", mode];
        judge(&format!("{flood} write(1, chunk, sizeof chunk);"), &flags).is("OLE", "1 MiB");
        judge(
            &format!(
                r#"signal(SIGXFSZ, SIG_IGN); {flood} write(2, chunk, sizeof chunk); say("ok");"#
            ),
            &flags,
        )
        .is("OLE", "");
        judge(
            &format!(r#"int file = creat("f", 0600); {flood} write(file, chunk, sizeof chunk);"#),
            &flags,
        )
        .is("OLE", "");
        judge(&format!(r#"char name[9]; {flood} sprintf(name, "%d", i), write(creat(name, 0600), chunk, sizeof chunk); say("ok");"#), &flags).is("OLE", "");
    }
}

#[test]
fn a_crash_is_named_and_dumps_no_core() {
    judge("abort();", &[]).is("RTE", "SIGABRT");
    judge("raise(SIGTERM);", &[]).is("RTE", "SIGTERM");
    judge("int ends[2]; pipe(ends); close(ends[0]); write(ends[1], ends, 1);", &[])
        .is("RTE", "SIGPIPE");
    // A limit of 1 is what stops a piped core_pattern as well as a file.
    judge(
        r#"struct rlimit core; getrlimit(RLIMIT_CORE, &core); if (core.rlim_max == 1) say("ok");"#,
        &[],
    )
    .is("AC", "");
}

#[test]
fn a_binary_runs_while_it_is_open_for_writing() {
    let scratch = Scratch::new();
    scratch.batch().executable("s", r#"int main() { say("ok"); }"#);
    let _writer = std::fs::File::options().append(true).open(scratch.path("s")).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| scratch.result("./s", &["--no-cache"]).is("AC", ""));
        }
    });
}

#[test]
fn an_include_cannot_reach_an_answer() {
    let scratch = Scratch::new();
    if !scratch.has_full_sandbox() {
        return;
    }
    scratch.batch().write("p/1.ans", "42\n");
    for path in ["p/1.ans".to_owned(), scratch.path("p/1.ans").display().to_string()] {
        scratch
            .c("s.c", &format!("printf(\"%d\",\n#include \"{path}\"\n);"))
            .result("s.c", &[])
            .is("CE", "1.ans");
    }
}

#[test]
fn a_run_never_sees_what_the_last_one_left() {
    let body = r#"if (access("left", F_OK) && mkdir("left", 0700) == 0 && creat("left/file", 0) >= 0 && mkdir("left/shut", 0) == 0) say("ok");"#;
    let scratch = Scratch::new();
    scratch.batch().write("p/2.in", "1\n").write("p/2.ans", "ok\n").c("s.c", body);
    for mode in ["auto", "off"] {
        scratch.result("s.c", &["--jobs", "1", "--sandbox", mode]).is("AC", "");
    }
}

#[test]
fn the_standard_streams_can_be_opened_by_name_but_the_input_not_changed() {
    let body = r#"int n; if (write(open("/dev/stdin", O_WRONLY), "2", 1) < 0 && fscanf(fopen("/dev/stdin", "r"), "%d", &n) == 1 && n == 1
                  && *(char *)mmap(0, 2, PROT_READ, MAP_SHARED, 0, 0) == '1') fputs("ok", fopen("/dev/stdout", "w"));"#;
    judge(body, &[]).is("AC", "");
}

#[test]
fn odd_paths_and_homes_work() {
    let scratch = Scratch::new();
    let (folder, file) = ("-my \"tests\" $x ü", "-it's 解 {main}.c");
    scratch.write(&format!("{folder}/a b.in"), "1\n").write(&format!("{folder}/a b.ans"), "no\n");
    scratch.c(file, r#"say("ok");"#);
    for home in [None, Some("/proc")] {
        let mut command = scratch.command(&["run", "--json", "--", folder, file]);
        command
            .env_remove("JUDGE_CACHE_DIR")
            .env_remove("XDG_CACHE_HOME")
            .env_remove("HOME")
            .env("TMPDIR", scratch.path(""))
            .envs(home.map(|home| ("HOME", home)));
        let rerun = Judged::of(&mut command).is("WA", "found `ok`").report["rerun"]
            .as_str()
            .unwrap()
            .to_owned();
        let script = format!("judge() {{ \"$0\" \"$@\"; }}; {rerun}");
        Outcome::of(&mut scratch.command_under(&["sh", "-c", &script], &[]))
            .exits(1)
            .says("found `ok`");
    }
}

#[test]
fn a_token_of_100_mb_gets_a_short_message_in_flat_memory() {
    let scratch = Scratch::new();
    scratch.batch().c("s.c", "static char chunk[1 << 20]; memset(chunk, 'x', sizeof chunk); for (int i = 0; i < 100; i++) write(1, chunk, sizeof chunk);");
    let args = ["run", "p", "s.c", "--output-limit", "128", "--time-limit", "20"];
    scratch.judge(&args).exits(1);
    // The data limit covers the judge's heap, and is too small for the token.
    let outcome = Outcome::of(&mut scratch.command_after("ulimit -d 49152", &args))
        .exits(1)
        .says("expected `ok`, found `xxx");
    assert!(outcome.stdout.len() < 2000);
}

#[test]
fn a_broken_checker_is_a_judge_error() {
    let scratch = Scratch::new();
    scratch
        .write(
            "p/problem.yaml",
            "validation: custom\nlimits: {validation_time: 1, validation_memory: 32}\n",
        )
        .write("p/.timelimit", "1");
    scratch
        .write("p/data/secret/1.in", "1\n")
        .write("p/data/secret/1.ans", "ok\n")
        .c("s.c", r#"say("ok");"#);
    for (checker, words) in [
        ("return 0;", "code 0"),
        (r#"fputs("oh", stderr); crash();"#, "SIGSEGV"),
        ("spin();", "CPU time"),
        ("hold(99);", "memory"),
        ("nonsense", "does not compile"),
    ] {
        let judged =
            scratch.c("p/output_validators/check.c", checker).result("s.c", &[]).is("JE", words);
        assert_eq!(judged.test["detail"]["stderr"] == "oh", words == "SIGSEGV");
    }
}

#[test]
fn a_signal_is_heard_while_a_file_is_being_read() {
    let scratch = Scratch::new();
    Outcome::of(std::process::Command::new("mkfifo").arg(scratch.path("never"))).exits(0);
    let mut command = scratch.command(&["doctor"]);
    let mut judge = command.env("JUDGE_LANGUAGES", scratch.path("never")).spawn().unwrap();
    let _writer = std::fs::File::options().write(true).open(scratch.path("never")).unwrap();
    wait_until("the judge ended", || {
        send_signal("TERM", judge.id());
        judge.try_wait().unwrap().is_some()
    });
    assert_eq!(judge.wait().unwrap().code(), Some(143));
}
