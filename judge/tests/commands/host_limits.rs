//! The machine's own limits are never a solution's fault.

use crate::support::idioms::*;
use crate::support::programs::Judged;
use crate::support::{Outcome, Scratch, have};

fn under(scratch: &Scratch, limit: &str, args: &[&str]) -> Outcome {
    // `bash` counts every size in KiB.
    let script = format!("ulimit {limit} && exec \"$0\" \"$@\"");
    Outcome::of(&mut scratch.command_under(&["bash", "-c", &script], args))
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn no_language_fails_by_a_low_limit() {
    for idioms in
        [C, CPP, RUST, GO, PYTHON, PYPY, JAVA, KOTLIN, JAVASCRIPT, RUBY, PHP, PERL, PASCAL, SHELL]
    {
        if !have(&[idioms.tool]) {
            continue;
        }
        // The first idiom takes a large stack.
        let (scratch, names) = (Scratch::with_own_cache(), idioms.names.split(' ').next().unwrap());
        let args = Idioms { names, ..idioms }.write(&scratch, 0);
        for (flag, kib) in [("-f", 4), ("-v", 400_000)] {
            let outcome = under(&scratch, &format!("{flag} {kib}"), &args);
            let report = outcome.json();
            if report["verdict"] != "AC" {
                let words = report["message"].as_str().or(report["error"].as_str()).unwrap();
                assert!(words.contains(&format!("ulimit {flag}")), "{report:#}");
                outcome.exits(3);
            }
        }
    }
}

#[test]
fn a_run_that_meets_a_limit_is_a_judge_error() {
    let pad = r#"for (int i = 0; i < 1 << 20; i++) putchar(' ');"#;
    let dive = "int dive(int n) { volatile char frame[200]; frame[0] = 1; return n ? dive(n - 1) + frame[0] : 0; } @ dive(100000);";
    for (limit, flag, body) in [
        ("-f 512", "-f", pad),
        ("-f 512", "-f", &format!("signal(SIGXFSZ, SIG_IGN); {pad}")),
        ("-v 400000", "-v", "*(volatile char *)malloc(1 << 29) = 1;"),
        ("-d 400000", "-d", "volatile char *all = malloc(1 << 29); if (!all) return 1; *all = 1;"),
        ("-s 8192", "-Hs", dive),
        ("-n 100", "-n", "for (int i = 0; i < 200; i++) if (dup(0) < 0) return 1;"),
    ] {
        let scratch = Scratch::new();
        scratch.batch().c("s.c", &format!(r#"{body} say("ok");"#)).result("s.c", &[]).is("AC", "");
        let report = under(&scratch, limit, &["run", "p", "s.c", "--json"]).exits(3).json();
        assert!(
            report["message"].as_str().unwrap().contains(&format!("(ulimit {flag})")),
            "{report:#}"
        );
        // A soft limit binds only the judge.
        under(&scratch, &format!("-S {limit}"), &["run", "p", "s.c"]).exits(0);
    }
}

#[test]
fn a_runtime_that_cannot_start_its_threads_is_a_judge_error() {
    if !have(&["node"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.batch().write("s.js", "console.log('ok')").result("s.js", &[]).is("AC", "");
    // It aborts under the first, and hangs under the second.
    for limit in ["-v 100000", "-v 700000"] {
        let args = ["run", "p", "s.js", "--memory-limit", "256", "--time-limit", "1"];
        let outcome = under(&scratch, limit, &args);
        assert!(matches!(outcome.code, 0 | 3), "{}", outcome.stdout);
    }
}

#[test]
fn a_solutions_own_faults_stand_under_a_limit() {
    let scratch = Scratch::new();
    scratch.batch();
    for (verdict, body) in [("CE", "nonsense"), ("WA", r#"say("no");"#), ("RTE", "return 3;")] {
        scratch.c("s.c", body);
        let limits = "ulimit -v 16000000 && ulimit -f 100000";
        Judged::of(&mut scratch.command_after(limits, &["run", "p", "s.c", "--json"]))
            .is(verdict, "");
    }
}

#[test]
fn what_a_limit_caused_is_not_stored() {
    for limit in ["-f 512", "-v 400000"] {
        let scratch = Scratch::with_own_cache();
        scratch.batch().c(
            "class/ann.c",
            r#"*(volatile char *)malloc(1 << 29) = 1; printf("%999999s", "ok");"#,
        );
        let args = ["grade", "p", "class", "--out", "out"];
        under(&scratch, limit, &args).exits(3);
        scratch.judge(&args).exits(0);
        assert!(scratch.read("out/results.csv").contains("AC"));
    }
}

#[test]
fn the_judge_says_why_it_cannot_write_a_file() {
    let scratch = Scratch::with_own_cache();
    scratch.batch().write("p/1.in", "1\n".repeat(100_000)).write("s.sh", "echo ok");
    under(&scratch, "-f 8", &["run", "p", "s.sh"]).exits(3).says("too large for this machine");
    let packed = under(&scratch, "-f 8", &["gen", "p", "--out", "pack"]).says("see ulimit -f");
    assert!(packed.code >= 2);
}

#[test]
fn doctor_shows_the_limits() {
    let scratch = Scratch::new();
    under(&scratch, "-f 2048", &["doctor"])
        .exits(0)
        .says("ulimit -f   low      file size limit: 2.0 MiB");
    let limits = under(&scratch, "-v 4000000", &["doctor", "--json"]).json()["limits"].take();
    assert_eq!((&limits[0]["hard"], &limits[0]["low"]), (&4_096_000_000_u64.into(), &true.into()));
}
