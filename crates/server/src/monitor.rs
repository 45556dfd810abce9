//! The log, and counters for Prometheus.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;

use judge_model::lock;
use serde_json::{Value, json};

use crate::record::{now, timestamp};

/// Writes one line of JSON to stderr: the time, the event's name, and the fields of `facts`.
pub fn log(event: &str, facts: Value) {
    let mut line = json!({"time": timestamp(now()), "event": event});
    if let (Some(line), Value::Object(facts)) = (line.as_object_mut(), facts) {
        line.extend(facts);
    }
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes());
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Counter {
    name: &'static str,
    label: &'static str,
    help: &'static str,
}

pub(crate) const REQUESTS: Counter =
    Counter { name: "requests", label: "status", help: "Requests answered" };
pub(crate) const FINISHED: Counter =
    Counter { name: "submissions", label: "verdict", help: "Submissions finished" };
pub(crate) const SECONDS: Counter =
    Counter { name: "submission_seconds", label: "stage", help: "Time that submissions took" };
pub(crate) const CALLBACKS: Counter =
    Counter { name: "callbacks", label: "result", help: "Tries to send a callback" };
pub(crate) const CONNECTIONS: Counter =
    Counter { name: "connections", label: "result", help: "Connections that came in" };

#[derive(Default)]
pub(crate) struct Counters(Mutex<BTreeMap<Counter, BTreeMap<String, f64>>>);

impl Counters {
    /// `value` is one of a few words of ours, never a client's.
    pub(crate) fn add(&self, counter: Counter, value: &str, amount: f64) {
        *lock(&self.0).entry(counter).or_default().entry(value.to_owned()).or_default() += amount;
    }

    /// In Prometheus's text format. A gauge is a name, its help and its value.
    pub(crate) fn render(&self, gauges: &[(&str, &str, usize)]) -> String {
        let mut text = String::new();
        for (name, help, value) in gauges {
            let name = format!("judge_{name}");
            let _ = writeln!(text, "# HELP {name} {help}\n# TYPE {name} gauge\n{name} {value}");
        }
        for (Counter { name, label, help }, totals) in &*lock(&self.0) {
            let name = format!("judge_{name}_total");
            let _ = writeln!(text, "# HELP {name} {help}\n# TYPE {name} counter");
            for (value, total) in totals {
                let _ = writeln!(text, "{name}{{{label}=\"{value}\"}} {total}");
            }
        }
        text
    }
}
