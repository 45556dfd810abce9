//! Follows a guide as its reader would, and puts what each command prints into the page.
//!
//! - A block after a line that ends in ``as `PATH`:`` is saved as that file, and one after
//!   ``to the end of `PATH`:`` is appended to it.
//! - In a `console` block, a line that starts with `$ ` is run. The lines below it are its stdout
//!   and stderr, in which a line with only `…` stands for any lines.
//! - `judge serve` keeps running until the next one, on a free port in place of 2358.
//! - `judge stress` gets a fixed seed, one job, and enough time for a busy machine.
//! - `<!-- needs: g++ curl -->` skips the guide where one of those is not installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use crate::snapshot::without_measurements;
use crate::support::class::Background;
use crate::support::{Outcome, Scratch, have};

const ADDRESS: &str = "127.0.0.1:2358";

/// Does what a reader does by activating the virtual environment that has pytest.
const ACTIVATE_PYTEST: &str = r#"
if pytest=$(command -v pytest); then
    PATH="$(dirname "$(command -v judge)"):$(dirname "$pytest"):$PATH"
fi
"#;

/// The reader's terminal.
struct Terminal {
    /// The server and its real address. It must stop before its folder is removed.
    server: Option<(Background, String)>,
    scratch: Scratch,
    /// The `cd` and `export` commands so far, which each new shell repeats.
    state: String,
}

/// The page with this build's output. Output that differs only in its measurements is kept.
pub(crate) fn follow(page: &str) -> String {
    let needs =
        page.lines().filter_map(|line| line.strip_prefix("<!-- needs: ")?.strip_suffix("-->"));
    if !have(&Vec::from_iter(needs.flat_map(str::split_whitespace))) {
        return page.to_owned();
    }
    let state = ACTIVATE_PYTEST.to_owned();
    let mut terminal = Terminal { server: None, scratch: Scratch::with_own_cache(), state };
    let block =
        Regex::new(r"(?ms)(?:(as|to the end of) `([^`\n]+)`:\n\n)?^```(\w*)\n(.*?)^```$").unwrap();
    let mut found = String::new();
    let mut copied = 0;
    for parts in block.captures_iter(page) {
        let body = parts.get(4).unwrap();
        if let Some(file) = parts.get(2) {
            let file = terminal.folder().join(file.as_str());
            let start =
                if &parts[1] == "as" { String::new() } else { fs::read_to_string(&file).unwrap() };
            // A reader's editor may not make a missing folder, so neither does this.
            fs::write(&file, start + body.as_str()).expect(&parts[2]);
        } else if &parts[3] == "console" {
            found += &page[copied..body.start()];
            found += &terminal.replay(body.as_str());
            copied = body.end();
        }
    }
    assert!(copied > 0, "the guide has no commands");
    found + &page[copied..]
}

impl Terminal {
    fn folder(&self) -> PathBuf {
        Outcome::of(&mut self.shell("pwd")).stdout.trim_end().into()
    }

    fn replay(&mut self, transcript: &str) -> String {
        let mut found = String::new();
        let mut lines = transcript.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let mut command = line.strip_prefix("$ ").expect("a command comes first").to_owned();
            while command.ends_with("\\\n") {
                command += lines.next().unwrap();
            }
            let shown: String =
                std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("$ "))).collect();
            let printed = self.run(command.trim_end());
            let output = if agrees(&shown, &printed) { shown } else { printed };
            found += &format!("$ {command}{output}");
        }
        found
    }

    fn run(&mut self, command: &str) -> String {
        let mut printed = if command.starts_with("judge serve") {
            self.serve(command)
        } else if command.starts_with("judge stress") {
            let command = command.trim_end_matches(" --seconds 60");
            let patient = format!("{command} --seed 1 --jobs 1 --seconds 300 --shrink-seconds 300");
            Outcome::of(&mut self.shell(&patient)).stdout
        } else {
            Outcome::of(&mut self.shell(command)).stdout
        };
        if command.starts_with("cd ") || command.starts_with("export ") {
            self.state += &format!("{command}\n");
        }
        if let Some((_, address)) = &self.server {
            printed = printed.replace(address, ADDRESS);
        }
        printed.lines().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    fn serve(&mut self, command: &str) -> String {
        self.server = None;
        let mut server = Background::start(&mut self.shell(&format!("exec {command} --listen 0")));
        server.wait_for("\n");
        let printed = server.log();
        let address = printed.trim_end().rsplit_once("http://").expect(&printed).1.to_owned();
        self.server = Some((server, address));
        printed
    }

    fn shell(&self, command: &str) -> Command {
        let address = self.server.as_ref().map_or(ADDRESS, |(_, address)| address);
        assert!(self.server.is_some() || !command.contains(ADDRESS), "no server is running");
        let script = format!("exec 2>&1\n{}{}", self.state, command.replace(ADDRESS, address));
        let mut shell = self.scratch.shell(&script);
        shell.env("PYTHONPATH", Path::new(env!("CARGO_MANIFEST_DIR")).join("../python"));
        shell.env("PYTHONDONTWRITEBYTECODE", "1").env("NO_PROXY", "127.0.0.1");
        shell.env_remove("JUDGE_TOKEN").env_remove("JUDGE_ADMIN_TOKEN").env_remove("JUDGE_NATS");
        shell
    }
}

fn agrees(shown: &str, printed: &str) -> bool {
    let line_pattern = |line| match line {
        "…" => r"(.*\n)*".to_owned(),
        _ => format!("{}\n", regex::escape(line)),
    };
    let shown = steady(shown);
    let pattern: String = shown.lines().map(line_pattern).collect();
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&steady(printed))
}

/// Also drops the shares of the time limit in the table of `verify`, the effort of shrinking, and
/// the progress that `grade` logs on a slow machine.
fn steady(text: &str) -> String {
    static COUNTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m) +\d+%|\d+ attempts?|^\d+/\d+ .* left\n").unwrap());
    COUNTS.replace_all(&without_measurements(text), "").into_owned()
}
