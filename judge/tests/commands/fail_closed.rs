//! Other people's programs run only in a sandbox that keeps them in, unless the user says otherwise.

use crate::support::class::rows;
use crate::support::{Outcome, Scratch};

/// The problem `p`, and a class in which `copy` prints the answer file and `include` compiles it in.
fn class() -> Option<Scratch> {
    let scratch = Scratch::with_own_cache();
    if !scratch.has_full_sandbox() {
        return None;
    }
    scratch.executable("refuse", include_str!("../programs/refuse.c"));
    scratch.write("p/1.in", "1\n").write("p/1.ans", "42\n");
    let answer = scratch.path("p/1.ans").display().to_string();
    scratch.write("class/copy.sh", format!("cat {answer}; true\n"));
    scratch.c("class/include.c", &format!("printf(\"%d\\n\",\n#include \"{answer}\"\n);"));
    Some(scratch)
}

fn judge(scratch: &Scratch, traits: &str, line: &str) -> Outcome {
    let args = Vec::from_iter(line.split(' '));
    Outcome::of(&mut scratch.command_under(&["./refuse", traits, "0"], &args))
}

#[test]
fn grade_serve_and_worker_refuse_a_level_that_lets_programs_out() {
    let Some(scratch) = class() else { return };
    // Neither server could start here, so a guard that failed would not hang the test.
    let commands =
        ["grade p class --out out", "serve p --listen 0 --data p/1.in/data", "worker --nats ::"];
    for (refused, risk, remedy) in [
        ("nl", "programs could read and change this user's files", "`lsm=`"),
        ("ns", "programs could reach the network", "max_user_namespaces"),
        ("s", "programs could hide memory", "CONFIG_SECCOMP_FILTER"),
        ("ls", "programs could hide memory", "CONFIG_SECCOMP_FILTER"),
        ("nls", "a server's tokens, and reach the network, and hide memory", "`lsm=`"),
    ] {
        for command in commands {
            judge(&scratch, refused, command)
                .exits(2)
                .says(risk)
                .says(remedy)
                .says("--sandbox any");
        }
        assert!(!scratch.path("out").exists());
        judge(&scratch, refused, "exec class/copy.sh").exits(0).says(risk).says(remedy);
        judge(&scratch, refused, "doctor").exits(0).says(risk);
    }
}

#[test]
fn what_a_weaker_sandbox_made_is_not_reused_under_a_stronger_one() {
    for stronger in ["-", "n", "l"] {
        let Some(scratch) = class() else { return };
        let grade = "grade p class --out out --time-limit 30";
        judge(&scratch, "nl", &format!("{grade} --sandbox any")).exits(0);
        assert_eq!(rows(&scratch, &["verdict"]), ["AC", "AC"]);
        assert!(scratch.read("out/results.json").contains("programs could read"));
        judge(&scratch, stronger, grade).exits(0);
        assert_eq!(rows(&scratch, &["verdict"]), ["WA", "CE"], "{stronger}");
    }
}

#[test]
fn a_result_of_a_container_is_reused_there_but_not_under_the_full_sandbox() {
    let Some(scratch) = class() else { return };
    std::fs::remove_dir_all(scratch.path("class")).unwrap();
    scratch.write("class/ann.sh", "echo 42\n");
    let records_after = |refused| {
        judge(&scratch, refused, "grade p class --out out --time-limit 30").exits(0);
        scratch.read("out/journal.jsonl").matches("\"test\":").count()
    };
    assert_eq!(["n", "n", "-", "-", "n"].map(records_after), [1, 1, 2, 2, 2]);
}

#[test]
fn a_launcher_that_dies_or_cannot_fork_is_a_judge_error_and_costs_no_layer() {
    let Some(scratch) = class() else { return };
    for traits in ["k", "e"] {
        judge(&scratch, traits, "run p class/copy.sh").exits(3).says("cannot start the sandbox");
    }
}

#[test]
fn without_namespaces_a_program_cannot_read_the_command_line() {
    let Some(scratch) = class() else { return };
    // The program's parent is the launcher, whose parent is `judge`.
    let read = "read -r _ _ _ judge _ </proc/$PPID/stat; tr '\\0' ' ' </proc/$judge/cmdline";
    scratch.write("hunter2.sh", read);
    let shown = judge(&scratch, "n", "exec hunter2.sh").exits(0).stdout;
    assert!(shown.trim_end().ends_with("judge exec"), "{shown:?}");
}
