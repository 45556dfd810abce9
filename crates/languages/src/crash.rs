//! Picks the line and the error out of what a crashed program wrote to stderr.

use std::path::Path;

use judge_model::text;

const BEFORE_LINE: [&str; 4] = [":", "\", line ", " line ", " on line "];

/// Text to append to the cause, such as " at wolf.py:3: IndexError: …"; empty if stderr tells nothing.
pub fn describe(stderr: &str, sources: &[String]) -> String {
    let place = place(stderr, sources).map(|place| format!(" at {place}"));
    let error = error(stderr).map(|error| format!(": {}", text::one_line(error, 160)));
    place.unwrap_or_default() + &error.unwrap_or_default()
}

/// Whether stderr tells what went wrong.
pub fn names_error(stderr: &str) -> bool {
    error(stderr).is_some()
}

/// Whether the program wanted something that may be installed by the next run.
pub fn lacks_library(stderr: &str) -> bool {
    const SIGNS: [&str; 9] = [
        "ModuleNotFoundError",
        "ImportError",
        "MODULE_NOT_FOUND",
        "NoClassDefFoundError",
        "cannot load such file",
        "Can't locate ",
        "Call to undefined function",
        ": command not found",
        "error while loading shared libraries",
    ];
    SIGNS.iter().any(|sign| stderr.contains(sign))
}

fn place(stderr: &str, sources: &[String]) -> Option<String> {
    let in_line = |line: &str| {
        sources.iter().filter_map(|path| Path::new(path).file_name()?.to_str()).find_map(|name| {
            let (_, rest) = line.split_once(name)?;
            let rest = BEFORE_LINE.iter().find_map(|before| rest.strip_prefix(before))?;
            let number: u32 = rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
            Some(format!("{}:{number}", text::one_line(name, 80)))
        })
    };
    // PHP's and Perl's warnings name places too.
    if let Some(place) = last_words(stderr).and_then(|(line, _)| in_line(line)) {
        return Some(place);
    }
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
        .or_else(|| pascal_error(stderr))
        .or_else(|| last_words(stderr).map(|(_, error)| error))
        .or_else(|| stderr.lines().rfind(is_exception))
}

fn pascal_error(stderr: &str) -> Option<&str> {
    let mut lines = stderr.lines();
    lines
        .clone()
        .find_map(|line| match line.strip_prefix("Runtime error ")?.split_once(" at $")?.0 {
            "106" => Some("invalid numeric format"),
            "200" => Some("division by zero"),
            "201" => Some("range check error"),
            "202" => Some("stack overflow"),
            "215" => Some("arithmetic overflow"),
            "216" => Some("invalid memory access"),
            _ => None,
        })
        .or_else(|| {
            lines
                .find(|line| line.starts_with("An unhandled exception occurred at $"))
                .and(lines.next())
        })
}

/// The line with which PHP, Ruby or Perl died, and the error in it.
fn last_words(stderr: &str) -> Option<(&str, &str)> {
    let php = stderr.lines().find_map(|line| {
        let (error, _) = line.strip_prefix("Fatal error: ")?.rsplit_once(" in /")?;
        Some((line, error.trim_start_matches("Uncaught ")))
    });
    let ruby = || {
        let mut lines = stderr.lines().filter(|line| line.ends_with(')'));
        lines.find_map(|line| Some((line, line.split_once(":in ")?.1.split_once("': ")?.1)))
    };
    let perl = || {
        let line = stderr.lines().next_back().filter(|line| line.contains(" line "))?;
        Some((line, line.strip_suffix('.')?.rsplit_once(" at /")?.0))
    };
    php.or_else(ruby).or_else(perl)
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
        assert_eq!(describe("Runtime error 200 at $004010DE\n", &sources), ": division by zero");
        assert_eq!(describe("debug: 17\n", &sources), "");
    }
}
