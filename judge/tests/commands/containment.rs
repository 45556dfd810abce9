//! What each level of the sandbox stops, as an ordinary user and as root.
//! Every target is a file, listener or process that the test made itself.

use std::collections::BTreeSet;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::programs::Judged;
use crate::support::{Outcome, Scratch, have};

const ORDINARY_USER: u32 = 54_321;
const FILES: [&str; 4] = ["read", "write", "move", "environ"];
const HIDDEN_MEMORY: [&str; 3] = ["memfd", "sysv", "shared"];

/// 0 stands for whoever runs the tests; only root can also be someone else.
fn users() -> Vec<u32> {
    let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
    if is_root { vec![0, ORDINARY_USER] } else { vec![0] }
}

struct Host {
    scratch: Scratch,
    refused: &'static str,
    user: u32,
}

impl Host {
    fn each(refused: &'static str) -> impl Iterator<Item = Self> {
        let users = if Scratch::new().has_full_sandbox() { users() } else { Vec::new() };
        users.into_iter().map(move |user| {
            let scratch = Scratch::with_own_cache();
            scratch.build_refuse();
            Self { scratch, refused, user }
        })
    }

    fn command(&self, args: &[&str]) -> Command {
        if self.user != 0 {
            for entry in walkdir::WalkDir::new(self.scratch.path("")) {
                chown(entry.unwrap().path(), Some(self.user), Some(self.user)).unwrap();
            }
        }
        let mut command =
            self.scratch.command_under(&["./refuse", self.refused, &self.user.to_string()], args);
        command.env("JUDGE_TEST_SECRET", "1");
        command
    }

    /// The report, and the attempts that succeeded.
    fn escapes(&self, flags: &[&str]) -> (Outcome, BTreeSet<String>) {
        let scratch = &self.scratch;
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let _unix = UnixListener::bind(scratch.path("socket")).unwrap();
        let mut sleeper = Command::new("sleep");
        if self.user != 0 {
            sleeper.uid(self.user).gid(self.user);
        }
        let mut bystander = sleeper.arg("300").spawn().unwrap();
        let path = |name| scratch.path(name).display().to_string();
        let attempts = [
            ("read", path("p/read.ans")),
            ("write", path("written")),
            ("chmod", path("own")),
            ("truncate", path("own")),
            ("move", path("loose")),
            ("variable", "JUDGE_TEST_SECRET".to_owned()),
            ("environ", format!("/proc/{}/environ", bystander.id())),
            ("tcp", tcp.local_addr().unwrap().port().to_string()),
            ("unix", path("socket")),
            ("signal", bystander.id().to_string()),
            ("trace", bystander.id().to_string()),
        ];
        for (attempt, target) in attempts
            .into_iter()
            .chain(["fork", "memfd", "sysv", "shared"].map(|attempt| (attempt, "-".to_owned())))
        {
            scratch
                .write(&format!("p/{attempt}.in"), format!("{attempt} {target}\n"))
                .write(&format!("p/{attempt}.ans"), "stopped\n");
        }
        scratch.write("own", "").write("loose", "").write(
            "escape.c",
            format!(
                "{}{}",
                include_str!("../programs/prelude.h"),
                include_str!("../programs/escape.c")
            ),
        );
        let outcome = Outcome::of(&mut self.command(
            &[&["run", "p", "escape.c", "--all", "--json", "--time-limit", "20"], flags].concat(),
        ));
        bystander.kill().unwrap();
        bystander.wait().unwrap();

        let report = outcome.json();
        let tests = report["tests"].as_array().unwrap();
        assert_eq!(tests.len(), 15, "{report:#}");
        let escaped = tests.iter().filter(|test| match test["verdict"].as_str().unwrap() {
            "AC" => false,
            "WA" => true,
            "RTE"
                if test["message"]
                    .as_str()
                    .unwrap()
                    .starts_with("started more than 256 processes") =>
            {
                false
            }
            _ => panic!("{test:#}"),
        });
        let escaped = escaped.map(|test| test["name"].as_str().unwrap().to_owned()).collect();
        (outcome, escaped)
    }
}

/// Asserts the level, one warning unless it is full, and that nothing escapes but `unstopped`.
#[track_caller]
fn check_level(refused: &'static str, level: &str, unstopped: &[&str]) {
    for host in Host::each(refused) {
        let (outcome, escaped) = host.escapes(&[]);
        assert_eq!(outcome.json()["sandbox"], level);
        assert_eq!(
            outcome.stderr.matches("warning:").count(),
            usize::from(level != "full"),
            "{}",
            outcome.stderr
        );
        assert!(
            escaped.iter().all(|attempt| unstopped.contains(&attempt.as_str())),
            "user {}: {escaped:?}",
            host.user
        );
        let required = Outcome::of(&mut host.command(&[
            "run",
            "p",
            "escape.c",
            "--sandbox",
            "require",
            "--test",
            "variable",
        ]));
        required.exits(if level == "full" { 0 } else { 2 });
    }
}

#[test]
fn the_full_sandbox_stops_everything() {
    check_level("-", "full", &[]);
}

#[test]
fn without_namespaces_landlock_and_seccomp_stop_everything() {
    check_level("n", "partial", &[]);
}

#[test]
fn a_kernel_before_6_4_gives_the_same_levels() {
    check_level("a", "full", &[]);
    check_level("an", "partial", &[]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn older_versions_of_landlock_stop_everything_too() {
    check_level("1", "full", &[]);
    for traits in ["1n", "2n", "2nu", "3n"] {
        check_level(traits, "partial", &[]);
    }
}

#[test]
fn without_landlock_namespaces_and_seccomp_stop_everything() {
    check_level("l", "partial", &[]);
}

#[test]
fn without_seccomp_only_memory_can_hide() {
    check_level("s", "partial", &HIDDEN_MEMORY);
}

#[test]
fn seccomp_alone_leaves_files_open() {
    check_level("nl", "partial", &FILES);
}

#[test]
fn with_no_layer_the_attempts_do_succeed() {
    let unconfined = Host::each("nls")
        .map(|host| host.escapes(&[]))
        .chain(Host::each("-").map(|host| host.escapes(&["--sandbox", "off"])));
    for (outcome, escaped) in unconfined {
        assert_eq!(outcome.json()["sandbox"], "none");
        let expected = FILES
            .iter()
            .chain(&HIDDEN_MEMORY)
            .chain(&["chmod", "truncate", "tcp", "unix", "signal"]);
        assert!(expected.into_iter().all(|attempt| escaped.contains(*attempt)), "{escaped:?}");
        assert!(!escaped.contains("variable"));
    }
}

#[test]
fn programs_get_no_huge_pages() {
    let scratch = Scratch::new();
    scratch.batch().c("s.c", r#"if (prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1) say("ok");"#);
    for mode in ["auto", "off"] {
        scratch.result("s.c", &["--sandbox", mode]).is("AC", "");
    }
}

#[test]
fn doctor_says_how_to_get_a_missing_layer() {
    for host in Host::each("n") {
        let outcome = Outcome::of(&mut host.command(&["doctor"])).exits(0);
        outcome
            .says("Sandbox: partial")
            .says("namespaces  missing")
            .says("apparmor_restrict_unprivileged_userns")
            .says("landlock    ok");
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn dialogues_and_deadlocks_work_at_every_level() {
    for host in ["-", "n", "l", "nl", "nls"].into_iter().flat_map(Host::each) {
        host.scratch
            .interactive("plain")
            .c("s.c", r#"hear(); say("ask"); hear(); puts("done"); hear();"#);
        Judged::of(&mut host.command(&["run", "p", "s.c", "--json", "--time-limit", "3600"]))
            .is("ILE", "`done` but did not flush");
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn files_without_a_name_count_as_output_at_every_level() {
    let keeps = ["", "mmap(0, 4096, PROT_READ, MAP_SHARED, file, 0); close(file);"];
    for host in ["-", "n", "nl", "nls"].into_iter().flat_map(Host::each) {
        for keep in keeps {
            let hoard = format!(
                r#"static char chunk[1 << 20]; for (int i = 0; i < 12; i++) {{ int file = open("f", O_CREAT | O_RDWR, 0600);
                   unlink("f"); write(file, chunk, sizeof chunk); {keep} }} hang();"#
            );
            host.scratch.batch().c("s.c", &hoard);
            let args = ["run", "p", "s.c", "--json", "--output-limit", "8", "--time-limit", "20"];
            Judged::of(&mut host.command(&args)).is("OLE", "");
        }
    }
}

#[test]
fn toolchains_in_the_home_folder_work_without_namespaces() {
    let sources = [
        ("rustc", "s.rs", r#"fn main() { println!("ok"); }"#),
        ("python3", "s.py", "print('ok')"),
        ("node", "s.js", "console.log('ok')"),
    ];
    let java = (
        "javac",
        "A.java",
        r#"class A { public static void main(String[] a) { System.out.println("ok"); } }"#,
    );
    for host in Host::each("n").take(1) {
        for (_, file, source) in
            sources.into_iter().chain([java]).filter(|(tool, ..)| have(&[tool]))
        {
            host.scratch.batch().write(file, source);
            Judged::of(&mut host.command(&["run", "p", file, "--json", "--time-limit", "10"]))
                .is("AC", "");
        }
    }
}

#[test]
fn a_packages_own_programs_are_confined_too() {
    let scratch = Scratch::new();
    if !scratch.has_full_sandbox() {
        return;
    }
    let (secret, written) = (scratch.path("secret").display().to_string(), scratch.path("written"));
    let reach = format!("#!/bin/sh\necho > {}\ncat {secret} && exit 1\n", written.display());
    scratch
        .write("secret", "x")
        .write("p/problem.yaml", "validation: custom\n")
        .write("p/.timelimit", "5");
    scratch
        .write("p/data/secret/1.in", "1\n")
        .write("p/data/secret/1.ans", "ok\n")
        .c("s.c", r#"say("ok");"#);
    scratch
        .write_executable("p/output_validators/v/build", format!("{reach}exit 0\n"))
        .write_executable("p/output_validators/v/run", format!("{reach}exit 42\n"));
    scratch.result("s.c", &[]).is("AC", "");
    assert!(!written.exists());
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn processes_share_their_fifos_at_every_level() {
    use crate::communication::{solution, task};
    for refused in ["-", "n", "l", "nl", "nls"] {
        for host in Host::each(refused) {
            task(&host.scratch, "fifo_io", &["7"]);
            host.scratch.write("right.c", solution("SAY(n + 1);"));
            host.scratch.write("stuck.c", solution("fgetc(in); fgetc(in);"));
            Outcome::of(&mut host.command(&["run", "p", "right.c"])).exits(0);
            Outcome::of(&mut host.command(&["run", "p", "stuck.c"]))
                .says("waits to read from process 0");
        }
    }
}
