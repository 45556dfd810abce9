//! Writes small ICPC packages, whose programs are shell scripts, into the folder `p`.

use serde_json::Value;

use crate::support::{Outcome, Scratch};

pub(crate) const CURRENT: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 5}\n";
/// The right solution of every package here.
pub(crate) const ECHO: &str = "read n; echo $n\n";

pub(crate) trait Package {
    /// Writes files by their paths in the package.
    fn files(&self, files: &[(&str, &str)]) -> &Self;
    /// Adds tests whose answer is their input.
    fn tests(&self, tests: &[(&str, u32)]) -> &Self;
    /// Judges a script, and asks for JSON.
    fn run(&self, script: &str, flags: &[&str]) -> Outcome;
    fn verify(&self) -> Outcome;
    /// Asserts that the package is refused with exit status 2 and one line that holds the text.
    #[track_caller]
    fn is_refused(&self, text: &str) {
        let outcome = self.run(ECHO, &[]).exits(2).says(text);
        let errors = outcome.stderr.lines().filter(|line| !line.starts_with("warning"));
        assert_eq!(errors.count(), 1, "{}", outcome.stderr);
    }
}

impl Package for Scratch {
    fn files(&self, files: &[(&str, &str)]) -> &Self {
        files.iter().fold(self, |scratch, (path, text)| scratch.write(&format!("p/{path}"), text))
    }

    fn tests(&self, tests: &[(&str, u32)]) -> &Self {
        for (name, number) in tests {
            self.write(&format!("p/data/{name}.in"), format!("{number}\n"));
            self.write(&format!("p/data/{name}.ans"), format!("{number}\n"));
        }
        self
    }

    fn run(&self, script: &str, flags: &[&str]) -> Outcome {
        self.write("solution.sh", script);
        self.judge(&[&["run", "p", "solution.sh", "--json"], flags].concat())
    }

    fn verify(&self) -> Outcome {
        self.judge(&["verify", "p", "--json"])
    }
}

/// A package with this `problem.yaml`, and a time limit unless that speaks of time.
pub(crate) fn package(problem_yaml: &str) -> Scratch {
    let scratch = Scratch::new();
    // An empty file would be refused as damaged.
    scratch.files(&[(
        "problem.yaml",
        if problem_yaml.is_empty() { "# Legacy\n" } else { problem_yaml },
    )]);
    if !problem_yaml.contains("time_") {
        scratch.files(&[(".timelimit", "5\n")]);
    }
    scratch
}

/// A solution that is wrong on the inputs that match a `case` pattern.
pub(crate) fn wrong_on(pattern: &str) -> String {
    format!("read n; case $n in {pattern}) echo wrong;; *) echo $n;; esac\n")
}

/// One field of each item of a list.
pub(crate) fn column(list: &Value, field: &str) -> Vec<String> {
    let text =
        |item: &Value| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(text).collect()
}
