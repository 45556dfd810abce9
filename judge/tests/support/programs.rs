//! Small problems and C programs, for the tests of the engine and the sandbox.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{Outcome, Scratch, skip};

const PRELUDE: &str = include_str!("../programs/prelude.h");

/// The racy cases of a dialogue: a solution's `main`, the interactor's mode, and the verdict.
pub(crate) const RACES: [(&str, &str, &str); 7] = [
    (r#"hear(); say("bad"); crash();"#, "plain", "WA"),
    (r#"hear(); say("bad"); if (hear() < 0) crash();"#, "plain", "WA"),
    (r#"hear(); say("bad"); return 3;"#, "plain", "WA"),
    (r#"hear(); say("ask"); crash();"#, "plain", "RTE"),
    (r#"hear(); say("done"); crash();"#, "plain", "RTE"),
    (r#"hear(); say("done");"#, "chatty", "AC"),
    (r#"hear(); puts("ask"); hear();"#, "plain", "ILE"),
];

impl Scratch {
    /// Writes a C program whose `main` is `body`; what stands before a `@` goes outside it.
    pub(crate) fn c(&self, file: &str, body: &str) -> &Self {
        let (outside, body) = body.split_once('@').unwrap_or(("", body));
        self.write(
            file,
            format!("{PRELUDE}{outside}\nint main(int argc, char **argv) {{ {body} }}\n"),
        )
    }

    /// Compiles a whole C program outside the judge.
    pub(crate) fn executable(&self, name: &str, source: &str) -> &Self {
        self.write(&format!("{name}.c"), format!("{PRELUDE}{source}"));
        let mut compiler = Command::new("cc");
        Outcome::of(compiler.current_dir(self.path("")).args([
            "-O1",
            "-pthread",
            "-o",
            name,
            &format!("{name}.c"),
        ]))
        .exits(0);
        self
    }

    /// Builds `./refuse`, which plays another host, and the library that it needs for an older Landlock.
    pub(crate) fn build_refuse(&self) -> &Self {
        self.write(
            "old_landlock.c",
            format!("{PRELUDE}{}", include_str!("../programs/old_landlock.c")),
        );
        let library = ["-shared", "-fPIC", "-o", "refuse.so", "old_landlock.c"];
        Outcome::of(Command::new("cc").current_dir(self.path("")).args(library)).exits(0);
        self.executable("refuse", include_str!("../programs/refuse.c"))
    }

    /// The problem `p`: one test, whose answer is `ok`.
    pub(crate) fn batch(&self) -> &Self {
        self.write("p/1.in", "1\n").write("p/1.ans", "ok\n")
    }

    /// The problem `p`: one test for `programs/interactor.c`, in this mode.
    pub(crate) fn interactive(&self, mode: &str) -> &Self {
        self.write("p/problem.yaml", "validation: custom interactive\nlimits: {validation_time: 5, validation_memory: 128}\n")
            .write("p/.timelimit", "1\n")
            .write("p/output_validators/interactor.c", format!("{PRELUDE}{}", include_str!("../programs/interactor.c")))
            .write("p/data/secret/1.in", format!("{mode}\n"))
            .write("p/data/secret/1.ans", "")
    }

    /// Judges a solution on `p`, and returns the first test's result.
    #[track_caller]
    pub(crate) fn result(&self, solution: &str, flags: &[&str]) -> Judged {
        Judged::of(&mut self.command(&[&["run", "p", solution, "--json"], flags].concat()))
    }

    /// Whether this host allows every layer. If not, the caller skips its test and this says so.
    pub(crate) fn has_full_sandbox(&self) -> bool {
        let is_full = self.judge(&["doctor", "--json"]).json()["sandbox"] == "full";
        if !is_full {
            skip("this host does not allow the full sandbox");
        }
        is_full
    }

    /// The judge under `sh`, after a command such as `ulimit`.
    pub(crate) fn command_after(&self, setup: &str, args: &[&str]) -> Command {
        self.command_under(&["sh", "-c", &format!("{setup} && exec \"$0\" \"$@\"")], args)
    }

    /// The judge as the argument of another program.
    pub(crate) fn command_under(&self, wrapper: &[&str], args: &[&str]) -> Command {
        let plain = self.command(args);
        let mut command = Command::new(wrapper[0]);
        command.args(&wrapper[1..]).arg(plain.get_program()).args(args).current_dir(self.path(""));
        command.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command
    }
}

pub(crate) struct Judged {
    pub report: Value,
    pub test: Value,
}

impl Judged {
    #[track_caller]
    pub(crate) fn of(command: &mut Command) -> Self {
        let report = Outcome::of(command).json();
        Self { test: report["tests"][0].clone(), report }
    }

    /// Asserts the verdict, and that the message contains `words`.
    #[track_caller]
    pub(crate) fn is(self, verdict: &str, words: &str) -> Self {
        let message = self.report["message"].as_str().unwrap_or_default();
        assert!(
            self.report["verdict"] == verdict && message.contains(words),
            "expected {verdict} with {words:?}, got {:#}",
            self.report
        );
        self
    }

    #[track_caller]
    pub(crate) fn figure(&self, name: &str) -> f64 {
        self.test[name].as_f64().unwrap()
    }
}

/// A process name that no other test uses.
pub(crate) fn unique_name() -> String {
    static COUNT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    format!("j{}x{}", std::process::id(), COUNT.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
}

/// The live processes of this name, each with its parent.
pub(crate) fn processes_named(name: &str) -> Vec<(u32, u32)> {
    let process = |entry: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let (pid, rest) = stat.split_once(&format!(" ({name}) "))?;
        let mut fields = rest.split(' ');
        (fields.next()? != "Z").then_some((pid.parse().ok()?, fields.next()?.parse().ok()?))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(process).collect()
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(180), "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) fn send_signal(signal: &str, pid: u32) {
    Outcome::of(Command::new("sh").args(["-c", &format!("kill -{signal} {pid}")])).exits(0);
}
