//! A small problem, programs for it, and ways to read what `grade` wrote.

use std::fs::File;
use std::io::Write;
use std::process::{Child, Command};

use serde_json::Value;

use super::Scratch;
pub(crate) use super::programs::wait_until;

pub(crate) const GRADE: [&str; 5] = ["grade", "sum", "class", "--out", "out"];
pub(crate) const BROKEN: &str = "int main( {";

/// A C program that reads `a` and `b`, and then does this.
pub(crate) fn program(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <unistd.h>\n\
         int main(void) {{ long a, b; if (scanf(\"%ld %ld\", &a, &b) != 2) return 9; {body} }}\n"
    )
}

pub(crate) fn right() -> String {
    program(r#"printf("%ld\n", a + b);"#)
}

/// Passes the first two of the four tests.
pub(crate) fn half_right() -> String {
    program(r#"printf("%ld\n", a < 3 ? a + b : 0);"#)
}

/// Right, after a nap on each test.
pub(crate) fn sleepy(ms: u32) -> String {
    program(&format!(r#"usleep({ms} * 1000); printf("%ld\n", a + b);"#))
}

/// A scratch folder with the problem `sum`.
pub(crate) fn classroom() -> Scratch {
    let scratch = Scratch::new();
    for number in 1..=4 {
        scratch.write(&format!("sum/{number}.in"), format!("{number} 10\n"));
        scratch.write(&format!("sum/{number}.ans"), format!("{}\n", number + 10));
    }
    scratch
}

pub(crate) fn with<'a>(args: &[&'a str], more: &[&'a str]) -> Vec<&'a str> {
    [args, more].concat()
}

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub(crate) fn results(scratch: &Scratch, out: &str) -> Value {
    serde_json::from_str(&scratch.read(&format!("{out}/results.json"))).unwrap()
}

/// The chosen columns of each row of `out/results.csv`, with spaces between them.
pub(crate) fn rows(scratch: &Scratch, columns: &[&str]) -> Vec<String> {
    let mut table = csv::Reader::from_path(scratch.path("out/results.csv")).unwrap();
    let header = table.headers().unwrap().clone();
    let place = |name: &&str| header.iter().position(|column| column == *name).unwrap();
    let row = |row: csv::StringRecord| {
        let cells: Vec<_> = columns.iter().map(|name| &row[place(name)]).collect();
        cells.join(" ")
    };
    table.records().map(Result::unwrap).map(row).collect()
}

/// How many test results the journal holds, doubles included.
pub(crate) fn journaled(scratch: &Scratch) -> usize {
    let journal = std::fs::read(scratch.path("out/journal.jsonl")).unwrap_or_default();
    let journal = String::from_utf8_lossy(&journal);
    let lines = journal.split_inclusive('\n');
    lines.filter(|line| line.ends_with('\n') && line.contains("\"test\":")).count()
}

/// A process whose output is kept. Dropping it is `kill -9`.
pub(crate) struct Background {
    child: Child,
    log: tempfile::NamedTempFile,
}

impl Background {
    pub(crate) fn start(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let open = || File::options().append(true).open(log.path()).unwrap();
        let child = command.stdout(open()).stderr(open()).spawn().unwrap();
        Self { child, log }
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, text: &str) {
        wait_until(text, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let found = self.log().contains(text);
            assert!(found || !has_ended, "ended without {text:?}:\n{}", self.log());
            found
        });
    }

    pub(crate) fn signal_to_stop(&self) {
        let id = rustix::process::Pid::from_child(&self.child);
        rustix::process::kill_process(id, rustix::process::Signal::TERM).unwrap();
    }

    /// Sends SIGTERM, and gives the log once it has ended.
    #[track_caller]
    pub(crate) fn terminate(self) -> String {
        self.signal_to_stop();
        self.exits(143)
    }

    #[track_caller]
    pub(crate) fn exits(mut self, code: i32) -> String {
        wait_until("the end", || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{}", self.log());
        self.log()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
