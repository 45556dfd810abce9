//! An answer that is a regular expression, which is looked for anywhere in the output.

use regex::{Regex, RegexBuilder};

use super::tokens::Mismatch;
use super::{Comparison, loose};
use crate::text;

/// The error is its cause in one line.
pub(super) fn compile(answer: &[u8], comparison: Comparison) -> Result<Regex, String> {
    let pattern = text::decode(answer).replace("\r\n", "\n");
    let built = RegexBuilder::new(pattern.trim()).case_insensitive(comparison.ignores_case).build();
    built.map_err(|error| {
        // The lines before the last repeat the pattern.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let pattern = text::one_line(pattern.trim(), 60);
        format!("the answer `{pattern}` is not a regular expression that can be used: {cause}")
    })
}

pub(super) fn mismatch(pattern: &Regex, answer: &[u8], output: &[u8]) -> Option<Mismatch> {
    if pattern.is_match(String::from_utf8_lossy(output).replace("\r\n", "\n").trim()) {
        return None;
    }
    Some(loose::mismatch(answer, Some(0..answer.trim_ascii_end().len()), output, None))
}

#[cfg(test)]
mod tests {
    use crate::compare::{Comparison, compare};
    use crate::{Data, Text};

    fn message(answer: &str, output: &str, args: &[&str]) -> String {
        let args = Vec::from_iter(["match_regex"].iter().chain(args).map(|&arg| arg.to_owned()));
        let comparison = Comparison::from_args(&args).unwrap();
        match compare(&Data::bytes(answer), &Data::bytes(output), comparison, Text::Normalized) {
            Ok(None) => "AC".to_owned(),
            Ok(Some((message, _))) => message,
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_pattern_may_match_anywhere_in_the_trimmed_output() {
        for (answer, output, expected) in [
            ("Sum: \\d+$\n", "Hi\nSum: 3\n\n", "AC"),
            ("\u{feff}^a\r\nb$\r\n", " a\r\nb\r\n", "AC"),
            ("(?m)^3$", "1\n3\n5", "AC"),
            ("^3$", "1\n3\n5", "the output does not match the pattern `^3$`"),
            ("a.b", "a\nb", "the output does not match the pattern `a.b`"),
            ("1+1\n", "1+1\n", "the output does not match the pattern `1+1`"),
            ("\n", "x", "line 1: expected the end of the output, found `x`"),
        ] {
            assert_eq!(message(answer, output, &[]), expected, "{answer}");
        }
        assert_eq!(message("süß", "SÜß", &["ignore_case"]), "AC");
        assert!(message("(?=a)", "a", &[]).contains("can be used: look-around"));
    }
}
