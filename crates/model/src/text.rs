//! Makes text from a contestant or a package safe and short enough to show.

use std::borrow::Cow;
use std::fmt::Write;

pub const EXCERPT_BYTES: usize = 1000;

/// Escapes everything that a terminal would act on, and bytes that are not
/// UTF-8. Line breaks and tabs stay.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    escape(bytes.as_ref(), |c| c == '\n' || c == '\t')
}

/// Like [`printable`], but on one line and cut to `max_chars` characters.
pub fn one_line(bytes: impl AsRef<[u8]>, max_chars: usize) -> String {
    let bytes = bytes.as_ref();
    let enough = bytes.len().min(max_chars.saturating_add(1).saturating_mul(4));
    let mut text = escape(&bytes[..enough], |_| false);
    if let Some((cut, _)) = text.char_indices().nth(max_chars) {
        text.truncate(cut);
        text.push('…');
    }
    text
}

/// The start of a test's data, with a mark where there is more.
pub fn excerpt(bytes: &[u8]) -> String {
    match bytes.split_at_checked(EXCERPT_BYTES) {
        Some((start, [_, ..])) => {
            let cut = start.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
            printable(&start[..start.len() - cut]) + "…"
        }
        _ => printable(bytes),
    }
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
pub fn with_last_words(message: &str, stderr: &str) -> String {
    match stderr.lines().map(str::trim).rfind(|line| !line.is_empty()) {
        Some(line) => format!("{message}: {}", one_line(line, 200)),
        None => message.to_owned(),
    }
}

/// Quotes one word for a POSIX shell, on one line and with nothing that [`printable`] would change.
pub fn shell_word(word: &str) -> String {
    if let Some(quoted) =
        shlex::try_quote(word).ok().filter(|_| escape(word.as_bytes(), |_| false) == word)
    {
        return quoted.into_owned();
    }
    // Older shells such as dash lack `$'…'`, but only it can end a word with a line break.
    let start = word.trim_end_matches('\n');
    let spell = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"._/ ".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("\\{byte:03o}")
        }
    };
    let end = r"$'\n'".repeat(word.len() - start.len());
    format!("\"$(printf '{}')\"{end}", String::from_iter(start.bytes().map(spell)))
}

/// Splits a line into words as a POSIX shell does, but expands nothing. `None` if a quote is not closed.
pub fn shell_words(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}

/// "1 test", "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A time in the unit that suits it: "0.6 ms", "250 ms", "1.50 s".
pub fn millis(ms: f64) -> String {
    match ms {
        ..10.0 => format!("{ms:.1} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        _ => format!("{:.2} s", ms / 1000.0),
    }
}

pub fn kibibytes(kib: u64) -> String {
    format!("{:.1} MiB", kib as f64 / 1024.0)
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// Whether two names differ at most in case, spaces and punctuation.
pub fn alike(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let letters = name.chars().filter(|c| c.is_alphanumeric());
        letters.flat_map(char::to_lowercase)
    }
    letters(one).next().is_some() && letters(one).eq(letters(other))
}

/// The last part of a path.
pub fn leaf(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A name without its extension.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The bytes after any UTF-8 byte-order mark.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

/// A file's bytes as text, to search or to show.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The text as LaTeX that prints it.
pub fn latex_escaped(plain: &str) -> String {
    let escape = |c: char| match c {
        '\\' => "\\textbackslash{}".to_owned(),
        '^' | '~' => format!("\\{c}{{}}"),
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        _ => c.to_string(),
    };
    plain.chars().map(escape).collect()
}

/// The words as a command that a shell would split into them again.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words = words.into_iter().map(|word| shell_word(word.as_ref()));
    Vec::from_iter(words).join(" ")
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
