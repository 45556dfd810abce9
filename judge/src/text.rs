//! Makes text from a contestant or a package safe and short enough to show.

use std::fmt::Write;

/// Escapes everything that a terminal would act on, and bytes that are not
/// UTF-8. Line breaks and tabs stay.
pub(crate) fn printable(bytes: impl AsRef<[u8]>) -> String {
    escape(bytes.as_ref(), |c| c == '\n' || c == '\t')
}

/// Like [`printable`], but on one line and cut to `max_chars` characters.
pub(crate) fn one_line(bytes: impl AsRef<[u8]>, max_chars: usize) -> String {
    let bytes = bytes.as_ref();
    let enough = bytes.len().min(max_chars.saturating_add(1).saturating_mul(4));
    let mut text = escape(&bytes[..enough], |_| false);
    if let Some((cut, _)) = text.char_indices().nth(max_chars) {
        text.truncate(cut);
        text.push('…');
    }
    text
}

fn escape(bytes: &[u8], keep: impl Fn(char) -> bool) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                c if keep(c) => text.write_char(c),
                '\n' | '\r' | '\t' => write!(text, "{}", c.escape_default()),
                c if c.is_ascii_control() => write!(text, "\\x{:02x}", c as u32),
                c if c.is_control() || is_invisible(c) => write!(text, "{}", c.escape_unicode()),
                c => text.write_char(c),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Characters that reorder text or hide in it.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The message, followed by the last line that a program wrote to stderr.
pub(crate) fn with_last_words(message: &str, stderr: &str) -> String {
    match stderr.lines().map(str::trim).rfind(|line| !line.is_empty()) {
        Some(line) => format!("{message}: {}", one_line(line, 200)),
        None => message.to_owned(),
    }
}

/// Quotes one word for a POSIX shell.
pub(crate) fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| printable(word), |quoted| quoted.into_owned())
}

/// "1 test", "2 tests".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A time in the unit that suits it: "0.6 ms", "250 ms", "1.50 s".
pub(crate) fn millis(ms: f64) -> String {
    match ms {
        ..10.0 => format!("{ms:.1} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        _ => format!("{:.2} s", ms / 1000.0),
    }
}

pub(crate) fn kibibytes(kib: u64) -> String {
    format!("{:.1} MiB", kib as f64 / 1024.0)
}

/// The candidate that `typed` is most likely a slip for.
pub(crate) fn nearest<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The last part of a path.
pub(crate) fn leaf(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A name without its extension.
pub(crate) fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Code in a language like C or Java, with a blank for each comment and literal.
pub(crate) fn bare_code(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some(c) = text.chars().next() {
        let rest = &text[c.len_utf8()..];
        let after = |end| Some(rest.get(1..)?.split_once(end).map_or("", |(_, after)| after));
        let skipped = match c {
            '/' if rest.starts_with('/') => after("\n"),
            '/' if rest.starts_with('*') => after("*/"),
            '"' => past_literal(rest, c, usize::MAX),
            // Any longer, and it is a lifetime or a digit separator.
            '\'' => past_literal(rest, c, if rest.starts_with('\\') { 12 } else { 2 }),
            _ => None,
        };
        kept.push(if skipped.is_some() { ' ' } else { c });
        text = skipped.unwrap_or(rest);
    }
    kept
}

/// What follows the closing quote, if that comes on this line and within `most` characters.
fn past_literal(text: &str, quote: char, most: usize) -> Option<&str> {
    let mut escaped = false;
    let mut line = text.char_indices().take(most).take_while(|&(_, c)| c != '\n');
    let (at, _) = line.find(|&(_, c)| {
        let ends = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        ends
    })?;
    Some(&text[at + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_controls_and_broken_utf8_are_escaped() {
        assert_eq!(printable(b"a\x1b[2J\0\xff\n\xc3\xa9"), "a\\x1b[2J\\x00\\xff\né");
        assert_eq!(printable("\u{202e}x\r"), "\\u{202e}x\\r");
    }

    #[test]
    fn one_line_is_cut_by_characters() {
        assert_eq!(one_line("ééé\nz", 5), "ééé\\n…");
        assert_eq!(one_line("abc", 3), "abc");
    }

    #[test]
    fn nearest_suggests_only_close_names() {
        assert_eq!(nearest("Lonwolf", ["portal", "lonewolf"]), Some("lonewolf"));
        assert_eq!(nearest("xyz", ["portal", "lonewolf"]), None);
    }
}
