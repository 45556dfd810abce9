//! Picks the line and the error out of what a crashed program wrote to stderr.

use std::path::Path;

use crate::text;

/// Text to append to the cause, such as " at wolf.py:3: IndexError: …"; empty if stderr tells nothing.
pub(super) fn describe(stderr: &str, sources: &[String]) -> String {
    let place = place(stderr, sources).map(|place| format!(" at {place}"));
    let error = error(stderr).map(|error| format!(": {}", text::one_line(error, 160)));
    place.unwrap_or_default() + &error.unwrap_or_default()
}

fn place(stderr: &str, sources: &[String]) -> Option<String> {
    let in_line = |line: &str| {
        sources.iter().filter_map(|path| Path::new(path).file_name()?.to_str()).find_map(|name| {
            let (_, rest) = line.split_once(name)?;
            let rest = rest.strip_prefix(':').or_else(|| rest.strip_prefix("\", line "))?;
            let number: u32 = rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
            Some(format!("{}:{number}", text::one_line(name, 80)))
        })
    };
    let mut places = stderr.lines().filter_map(in_line);
    // Python lists the innermost call last, and everyone else first.
    if stderr.contains("Traceback (most recent call last)") {
        places.next_back()
    } else {
        places.next()
    }
}

fn error(stderr: &str) -> Option<&str> {
    let after =
        |marker: &str| stderr.lines().find_map(|line| Some(line.split_once(marker)?.1.trim()));
    let sanitizer = after("AddressSanitizer: ").and_then(|rest| rest.split(" on ").next());
    let assertion =
        stderr.lines().find_map(|line| line.find("Assertion ").map(|start| &line[start..]));
    let panic = stderr.lines().skip_while(|line| !line.contains(" panicked at ")).nth(1);
    let is_exception = |line: &&str| {
        line.split(':').next().is_some_and(|kind| {
            !kind.contains(' ') && (kind.ends_with("Error") || kind.ends_with("Exception"))
        })
    };
    after("runtime error: ")
        .or(assertion)
        .or(sanitizer)
        .or(panic)
        .or_else(|| after("Exception in thread \"main\" "))
        .or_else(|| after("terminate called after throwing an instance of "))
        .or_else(|| stderr.lines().rfind(is_exception))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_own_line_and_the_error_are_found() {
        let sources = ["a.py".to_owned(), "a.rs".to_owned()];
        let python = "Traceback (most recent call last):\n  File \"/p/a.py\", line 9, in <module>\n  File \"/p/a.py\", line 2, in f\nKeyError: 3\n";
        assert_eq!(describe(python, &sources), " at a.py:2: KeyError: 3");
        assert_eq!(
            describe("thread 'main' panicked at ./a.rs:4:5:\noops\n", &sources),
            " at a.rs:4: oops"
        );
        assert_eq!(describe("debug: 17\n", &sources), "");
    }
}
