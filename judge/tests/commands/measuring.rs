//! Time and memory: what counts, and what does not.

use std::process::Command;

use crate::support::programs::Judged;
use crate::support::{Outcome, Scratch, have};

#[track_caller]
fn judge(body: &str, flags: &[&str]) -> Judged {
    Scratch::new().batch().c("s.c", &format!(r#"{body} say("ok");"#)).result("s.c", flags)
}

const SMALL: [&str; 4] = ["--memory-limit", "64", "--time-limit", "20"];

#[test]
fn reserved_memory_is_not_used_memory() {
    judge("volatile char *memory = malloc(1 << 30); *memory = 1;", &SMALL).is("AC", "");
}

#[test]
fn a_peak_between_two_polls_counts() {
    judge("free(hold(9));", &["--memory-limit", "8"]).is("MLE", "over the limit of 8 MiB");
    judge("hold(100); crash();", &SMALL).is("MLE", "");
}

#[test]
fn memory_spread_over_children_adds_up() {
    judge("for (int i = 0; i < 4; i++) if (fork() == 0) hold(30), hang(); hang();", &SMALL)
        .is("MLE", "");
}

#[test]
fn pages_shared_after_a_fork_count_once() {
    judge("hold(40); for (int i = 0; i < 3; i++) if (fork() == 0) usleep(200000), _exit(0); while (wait(0) > 0) {}", &SMALL).is("AC", "");
}

#[test]
fn shared_mappings_cannot_hide_memory() {
    let hoard = "for (int i = 0; i < 200; i++) { char *m = mmap(0, 1 << 20, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0); \
                 memset(m, 1, 1 << 20); munmap(m + 4096, (1 << 20) - 4096); } hang();";
    judge(hoard, &SMALL).is("MLE", "");
}

#[test]
fn buffers_of_sockets_and_pipes_count() {
    let fill = |open: &str| {
        format!(
            "#include <sys/socket.h>\n@ static char chunk[4096]; int ends[2]; for (int i = 0; i < 400; i++) {{ {open}; \
             while (write(ends[1], chunk, sizeof chunk) > 0) {{}} }} hang();"
        )
    };
    let limits = ["--memory-limit", "16", "--time-limit", "20"];
    judge(&fill("socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends)"), &limits)
        .is("MLE", "");
    judge(&fill("pipe2(ends, O_NONBLOCK)"), &limits).is("MLE", "");
    judge(
        "int ends[2]; for (int i = 0; i < 20; i++) pipe(ends); usleep(100000);",
        &["--memory-limit", "4"],
    )
    .is("AC", "");
}

#[test]
fn a_buffer_cannot_be_enlarged_or_put_out_of_sight() {
    if !Scratch::new().has_full_sandbox() {
        return;
    }
    let attempts = "#include <sys/socket.h>\n@ int pair[2], ends[2], size = 1 << 20; struct msghdr message = {0}; \
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) || pipe(ends)) return 1; \
        if (setsockopt(pair[0], SOL_SOCKET, SO_SNDBUF, &size, sizeof size) >= 0) return 2; \
        if (fcntl(ends[1], F_SETPIPE_SZ, 32 * getpagesize()) >= 0) return 3; \
        if (sendmsg(pair[0], &message, 0) >= 0) return 4; \
        if (prctl(PR_SET_DUMPABLE, 0) >= 0) return 5;";
    judge(attempts, &[]).is("AC", "");
}

#[test]
fn reading_a_large_input_takes_no_memory() {
    let scratch = Scratch::new();
    scratch.batch().write("p/1.in", "123456789\n".repeat(4_000_000));
    scratch
        .c("s.c", r#"char chunk[65536]; while (read(0, chunk, sizeof chunk) > 0) {} say("ok");"#);
    scratch.result("s.c", &["--memory-limit", "8"]).is("AC", "");
}

#[test]
fn each_run_starts_from_zero() {
    let scratch = Scratch::new();
    scratch
        .batch()
        .write("p/2.in", "0\n")
        .write("p/2.ans", "ok\n")
        .c("s.c", r#"if (hear()) hold(100), burn(300); say("ok");"#);
    let tests =
        &scratch.result("s.c", &["--jobs", "1", "--time-limit", "20"]).is("AC", "").report["tests"];
    let figure = |test: usize, name: &str| tests[test][name].as_f64().unwrap();
    assert!(figure(0, "memory_kib") > 102_400.0 && figure(0, "cpu_ms") >= 300.0, "{tests}");
    assert!(figure(1, "memory_kib") < 4096.0 && figure(1, "cpu_ms") < 150.0, "{tests}");
}

#[test]
fn memory_agrees_with_the_time_command() {
    if !have(&["time"]) {
        return;
    }
    let scratch = Scratch::new();
    // Above the 2 MiB page of the launcher's code that a run may hold until `execve`.
    for mib in [5, 50] {
        scratch.batch().executable("s", &format!(r#"int main() {{ hold({mib}); say("ok"); }}"#));
        let timed =
            Outcome::of(Command::new("time").args(["-f", "%M"]).arg(scratch.path("s"))).exits(0);
        let expected: f64 = timed.stderr.trim().parse().unwrap();
        let found = scratch.result("./s", &[]).is("AC", "").figure("memory_kib");
        assert!(
            (found - expected).abs() <= f64::max(1024.0, expected * 0.05),
            "{found} KiB against {expected} KiB"
        );
    }
}

#[test]
fn cpu_time_of_threads_and_children_counts() {
    let threads = "void *work(void *_) { burn(200); return _; } @ pthread_t t[3]; \
                   for (int i = 0; i < 3; i++) pthread_create(t + i, 0, work, 0); for (int i = 0; i < 3; i++) pthread_join(t[i], 0);";
    // The parent never reaps them, and learns of their end from a pipe.
    let children = "int ends[2]; char byte; pipe(ends); for (int i = 0; i < 3; i++) if (fork() == 0) burn(200), _exit(0); \
                    close(ends[1]); read(ends[0], &byte, 1);";
    for body in [threads, children] {
        assert!(judge(body, &["--time-limit", "20"]).is("AC", "").figure("cpu_ms") >= 600.0);
        judge(body, &["--time-limit", "0.4"]).is("TLE", "CPU time");
    }
    judge("signal(SIGCHLD, SIG_IGN); for (int i = 0; i < 30; i++) { if (fork() == 0) burn(200), _exit(0); wait(0); }", &["--time-limit", "0.4"]).is("TLE", "CPU time");
}

#[test]
fn cpu_time_of_short_children_that_nobody_waits_for_counts() {
    for disown in [
        "signal(SIGCHLD, SIG_IGN);",
        "sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDWAIT}, 0);",
    ] {
        let brood =
            "for (int i = 0; i < 1000; i++) { if (fork() == 0) burn(3), _exit(0); wait(0); }";
        judge(&format!("{disown} {brood}"), &["--time-limit", "0.5"]).is("TLE", "CPU time");
    }
}

#[test]
fn waiting_in_vfork_for_a_child_that_sleeps_is_sleep() {
    judge("if (vfork() == 0) sleep(100), _exit(0);", &["--time-limit", "0.1"])
        .is("TLE", "wall limit of 1.20 s");
}

#[test]
fn sleeping_for_ever_meets_the_wall_limit() {
    judge("hang();", &["--time-limit", "0.1"]).is("TLE", "wall limit of 1.20 s");
}

#[test]
fn a_narrow_miss_says_by_how_much_and_is_not_trusted() {
    let judged =
        judge("burn(2001);", &["--time-limit", "2"]).is("TLE", "ms over the limit of 2.00 s");
    assert_eq!(judged.test["unsure"], true);
}

#[test]
fn waiting_for_a_core_is_not_billed() {
    if !have(&["taskset", "nice"]) {
        return;
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let core = allowed.trim().split([',', '-']).next().unwrap();
    let scratch = Scratch::new();
    scratch
        .batch()
        .executable("s", r#"int main() { burn(250); say("ok"); }"#)
        .executable("load", "int main() { alarm(60); spin(); }");
    let mut load: Vec<_> = (0..7)
        .map(|_| {
            Command::new("taskset").args(["-c", core]).arg(scratch.path("load")).spawn().unwrap()
        })
        .collect();
    let judged = Judged::of(&mut scratch.command_under(
        &["taskset", "-c", core],
        &["run", "p", "./s", "--json", "--time-limit", "0.35"],
    ));
    for process in &mut load {
        process.kill().unwrap();
        process.wait().unwrap();
    }
    let judged = judged.is("AC", "");
    assert!(judged.figure("wall_ms") > 350.0, "{}", judged.test);
}

#[test]
fn the_stack_may_use_the_whole_memory_limit() {
    let dive = "int dive(int n) { volatile char frame[200]; frame[0] = 1; return n ? dive(n - 1) + frame[0] : 0; } @";
    judge(&format!("{dive} dive(500000);"), &["--memory-limit", "256"]).is("AC", "");
    judge(&format!("{dive} dive(5000000);"), &SMALL).is("MLE", "");
}

#[test]
fn a_low_hard_stack_limit_gets_one_warning() {
    let scratch = Scratch::new();
    scratch.batch().write("p/2.in", "1\n").write("p/2.ans", "ok\n").c("s.c", r#"say("ok");"#);
    let outcome =
        Outcome::of(&mut scratch.command_after("ulimit -s 8192", &["run", "p", "s.c"])).exits(0);
    assert_eq!(
        outcome.stderr.matches("hard stack limit (ulimit -Hs) is 8.0 MiB").count(),
        1,
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_limit_on_address_space_gets_a_warning() {
    let scratch = Scratch::new();
    scratch.batch().c("s.c", r#"say("ok");"#);
    let mut command = scratch.command_after("ulimit -v 8388608", &["run", "p", "s.c"]);
    Outcome::of(&mut command).exits(0).says("(ulimit -v)");
}
