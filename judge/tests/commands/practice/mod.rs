//! A contestant's daily loop.

mod crates;
mod evidence;
mod folders;
mod library;
mod listen;
mod loose;
mod play;
mod watch;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use crate::support::Scratch;

/// A folder with one test of a sum.
fn sum() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("1.in", "1 2\n").write("1.ans", "3\n");
    scratch
}

/// A command that goes on printing JSON documents until it is dropped.
struct Running {
    child: Child,
    documents: Receiver<Value>,
}

impl Running {
    fn start(scratch: &Scratch, args: &[&str]) -> Self {
        let mut command = scratch.command(&[args, &["--json"]].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (lines, (sender, documents)) =
            (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { child, documents }
    }

    /// Passes over the others: one change may start several rounds.
    #[track_caller]
    fn until(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let next = || self.documents.recv_timeout(Duration::from_secs(120)).ok();
        std::iter::from_fn(next).take(100).find(is_wanted).expect("no such document came")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
