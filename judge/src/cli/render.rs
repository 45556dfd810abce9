//! Results as text for a terminal.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use judge_model::{ContextLine, TestResult, Verdict, text};

use super::console::Console;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();

pub(super) fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// The text in the verdict's colour.
pub(super) fn coloured(verdict: Verdict, text: impl Display) -> String {
    let colour = match verdict {
        Verdict::Ac => AnsiColor::Green,
        Verdict::Wa => AnsiColor::Red,
        Verdict::Tle | Verdict::Ile => AnsiColor::Yellow,
        Verdict::Mle | Verdict::Ole | Verdict::Rte => AnsiColor::Magenta,
        _ => AnsiColor::Cyan,
    };
    styled(BOLD.fg_color(Some(colour.into())), text)
}

/// Prints a heading and the escaped text indented below it, unless the text is empty.
pub(super) fn block(console: &Console, heading: &str, body: impl AsRef<[u8]>) {
    indented(console, heading, &text::printable(body));
}

/// Prints what a program wrote to stderr, in its own colours.
pub(super) fn stderr(console: &Console, body: &str) {
    indented(console, "stderr", &with_colours(text::printable(body).trim_end_matches('\n')));
}

/// Makes the colour codes in escaped text act again. Any other sequence stays escaped, and so does
/// one that would hide text or make it blink.
pub(super) fn with_colours(escaped: &str) -> String {
    const ESCAPED_START: &str = "\\x1b[";
    let mut pieces = escaped.split(ESCAPED_START);
    let mut shown = pieces.next().unwrap_or_default().to_owned();
    let mut is_coloured = false;
    for piece in pieces {
        let is_colour = piece.split_once('m').is_some_and(|(codes, _)| are_colours(codes));
        shown += if is_colour { "\x1b[" } else { ESCAPED_START };
        shown += piece;
        is_coloured |= is_colour;
    }
    if is_coloured { shown + "\x1b[0m" } else { shown }
}

fn are_colours(codes: &str) -> bool {
    if !codes.bytes().all(|byte| byte.is_ascii_digit() || byte == b';') {
        return false;
    }
    let mut codes = codes
        .split(';')
        .map(|code| if code.is_empty() { Some(0) } else { code.parse::<u8>().ok() });
    while let Some(code) = codes.next() {
        let values = match code {
            Some(0..=4 | 7 | 22..=24 | 27 | 30..=37 | 39..=47 | 49 | 90..=97 | 100..=107) => 0,
            // A colour by its number, or by red, green and blue.
            Some(38 | 48) => match codes.next() {
                Some(Some(5)) => 1,
                Some(Some(2)) => 3,
                _ => return false,
            },
            _ => return false,
        };
        if codes.by_ref().take(values).flatten().count() < values {
            return false;
        }
    }
    true
}

fn indented(console: &Console, heading: &str, body: &str) {
    if !body.is_empty() {
        console.line(format_args!("  {}", styled(DIM, format_args!("{heading}:"))));
        for line in body.lines() {
            console.line(format_args!("    {line}"));
        }
    }
}

/// Prints the evidence behind a result: the difference, the dialogue, stderr.
pub(super) fn evidence(console: &Console, result: &TestResult) {
    let Some(detail) = &result.detail else { return };
    if let Some(difference) = &detail.difference {
        block(console, "expected", context(&difference.expected_context));
        block(console, "your output", context(&difference.found_context));
    }
    let heading = match detail.dialogue_skipped {
        0 => "dialogue (< to you, > from you)".to_owned(),
        skipped => {
            format!("last exchanges (< to you, > from you; {skipped} earlier lines left out)")
        }
    };
    block(console, &heading, detail.dialogue.join("\n"));
    block(console, "the checker says", &detail.checker_message);
    stderr(console, &detail.stderr);
}

pub(super) fn context(lines: &[ContextLine]) -> String {
    let Some(last) = lines.last() else {
        return "(nothing)".to_owned();
    };
    let width = last.number.to_string().len();
    let lines = lines.iter().map(|line| numbered(line.number, width, line.differs, &line.text));
    Vec::from_iter(lines).join("\n")
}

pub(super) fn numbered(number: u64, width: usize, differs: bool, line: &str) -> String {
    format!("{} {number:>width$} | {line}", if differs { '>' } else { ' ' })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_colours_act_on_a_terminal() {
        let shown = |written: &str| with_colours(&text::printable(written));
        for colour in ["\x1b[36mv\x1b[m", "\x1b[1;38;5;8mv", "\x1b[48;2;1;2;3m"] {
            assert_eq!(shown(colour), format!("{colour}\x1b[0m"));
        }
        for other in [
            "\x1b[2Jm",
            "\x1b]0;m\x07",
            "\x1b[8m",
            "\x1b[1;5m",
            "\x1b[38;5m",
            "\x1b[>4;2m",
            "\x1b[+1m",
        ] {
            assert!(!shown(other).contains(['\x1b', '\x07']), "{other:?}");
        }
    }
}
