//! Reads text as people save it, and leaves all other bytes alone.

use std::io::{self, BufRead, BufReader, Read, Write};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::error::{Explain, Result};

const CHUNK: u64 = 128 << 10;
/// How much of a file is searched for bytes that are not UTF-8.
const SEARCHED_BYTES: u64 = 4 << 20;

/// How a task's tests and its submissions' sources are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Text {
    /// Programs get UTF-8 with Unix line ends. A byte-order mark is honoured, and
    /// other bytes pass through. Data with a NUL is not text, and stays as it is.
    #[default]
    // Keys of stored results are made from this name.
    #[serde(rename = "mended")]
    Normalized,
    /// The same, and what is not UTF-8 and has no byte-order mark is in this encoding. See [`Text::saved_in`].
    SavedIn(&'static Encoding),
    /// Every byte stays as it is.
    Exact,
}

/// The ways in which a text file strays from clean Unix text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flaws {
    pub bom: bool,
    /// Also lines that end in CR alone.
    pub crlf: bool,
    pub no_last_newline: bool,
}

impl Text {
    /// For a label of the WHATWG Encoding Standard, such as `windows-1252` or `shift_jis`.
    pub fn saved_in(label: &str) -> Option<Self> {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
        Some(if encoding == UTF_8 { Self::Normalized } else { Self::SavedIn(encoding) })
    }
}

#[doc(hidden)]
impl Text {
    /// Writes the data as whole lines, with a newline after the last, and says what was wrong with it.
    pub fn write(self, data: &Data, to: &mut impl Write) -> Result<Flaws> {
        let flaws = self.write_input(data, to)?;
        if flaws.no_last_newline {
            to.write_all(b"\n").at(data.location())?;
        }
        Ok(flaws)
    }

    /// Writes the data as programs get it. No newline is added, since a program may count its bytes.
    pub fn write_input(self, data: &Data, to: &mut impl Write) -> Result<Flaws> {
        let line_end = match self {
            Self::Exact => None,
            _ => line_end(self.decoded(data)?).at(data.location())?,
        };
        let Some(line_end) = line_end else {
            let copied = io::copy(&mut buffered(data, data.reader()?)?, to);
            return copied.map(|_| Flaws::default()).at(data.location());
        };
        let flaws = normalize(self.decoded(data)?, line_end, to).at(data.location())?;
        Ok(Flaws { bom: has_bom(data)?, ..flaws })
    }

    pub fn read(self, data: &Data) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(data, &mut bytes).map(|_| bytes)
    }

    /// Normalizes data that will be read as this text again, and so keeps its encoding.
    pub fn tidy(self, data: &Data) -> Result<Vec<u8>> {
        if self == Self::Exact { self } else { Self::Normalized }.read(data)
    }

    /// Whether programs get other characters than the data's bytes spell, line ends aside.
    pub(crate) fn recodes(self, data: &Data) -> Result<bool> {
        Ok(self != Self::Exact && (self != Self::Normalized || has_bom(data)?))
    }

    /// Whether the data is text that is not UTF-8, and for which nobody has named an encoding.
    pub fn lacks_encoding(self, data: &Data) -> bool {
        if self != Self::Normalized {
            return false;
        }
        let head = data.head(SEARCHED_BYTES).unwrap_or_default();
        // The search may have stopped within a character.
        let is_whole = (head.len() as u64) < SEARCHED_BYTES;
        str::from_utf8(&head).is_err_and(|error| is_whole || error.error_len().is_some())
            && !head.contains(&0)
            && Encoding::for_bom(&head).is_none()
    }

    fn decoded(self, data: &Data) -> Result<impl BufRead + use<>> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        // In a class, only some files are in the other encoding. ISO-2022-JP always passes for UTF-8.
        if let Self::SavedIn(encoding) = self
            && !has_bom(data)?
            && !(encoding.is_ascii_compatible() && is_utf8(data)?)
        {
            decoder.encoding(Some(encoding));
        }
        buffered(data, decoder.utf8_passthru(true).strip_bom(true).build(data.reader()?))
    }
}

impl Data {
    /// As normalized text: for a file of settings, to which no flag applies.
    #[doc(hidden)]
    pub fn read_clean(&self) -> Result<Vec<u8>> {
        Text::Normalized.read(self)
    }
}

fn has_bom(data: &Data) -> Result<bool> {
    Ok(Encoding::for_bom(&data.head(3)?).is_some())
}

fn is_utf8(data: &Data) -> Result<bool> {
    for line in buffered(data, data.reader()?)?.split(b'\n') {
        if str::from_utf8(&line.at(data.location())?).is_err() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Most tests are tiny, and must not pay for a large buffer.
fn buffered<R: Read>(data: &Data, reader: R) -> Result<BufReader<R>> {
    Ok(BufReader::with_capacity(data.size()?.clamp(64, CHUNK) as usize, reader))
}

/// The byte that ends the lines; `None` if it is not text.
fn line_end(mut text: impl BufRead) -> io::Result<Option<u8>> {
    let mut has_newline = false;
    loop {
        let chunk = text.fill_buf()?;
        let count = chunk.len();
        if count == 0 || memchr::memchr(0, chunk).is_some() {
            return Ok((count == 0).then_some(if has_newline { b'\n' } else { b'\r' }));
        }
        has_newline = has_newline || memchr::memchr(b'\n', chunk).is_some();
        text.consume(count);
    }
}

fn normalize(mut text: impl Read, line_end: u8, to: &mut impl Write) -> io::Result<Flaws> {
    let (mut flaws, mut chunk, mut last) = (Flaws::default(), Vec::new(), b'\n');
    loop {
        let at_end = text.by_ref().take(CHUNK).read_to_end(&mut chunk)? < CHUNK as usize;
        // A CR at the edge may be half of a CRLF.
        let held = !at_end && chunk.pop_if(|byte| *byte == b'\r').is_some();
        flaws.crlf |= to_newlines(&mut chunk, line_end);
        last = chunk.last().copied().unwrap_or(last);
        if at_end {
            flaws.no_last_newline = last != b'\n';
            return to.write_all(&chunk).map(|()| flaws);
        }
        to.write_all(&chunk)?;
        chunk.clear();
        chunk.extend(held.then_some(b'\r'));
    }
}

/// Returns whether it changed anything.
fn to_newlines(chunk: &mut Vec<u8>, line_end: u8) -> bool {
    let Some(first) = memchr::memchr(b'\r', chunk) else { return false };
    let (mut kept, count) = (first, chunk.len());
    for index in first..count {
        if chunk[index] != b'\r' || chunk.get(index + 1) != Some(&b'\n') {
            chunk[kept] = if chunk[index] == line_end { b'\n' } else { chunk[index] };
            kept += 1;
        }
    }
    chunk.truncate(kept);
    kept < count || line_end == b'\r'
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: Text, bytes: impl AsRef<[u8]>) -> Vec<u8> {
        text.read(&Data::bytes(bytes)).unwrap()
    }

    #[test]
    fn windows_text_reads_like_unix_text() {
        let mut out = Vec::new();
        let flaws =
            Text::Normalized.write(&Data::bytes(b"\xef\xbb\xbf1\r\n2\r3"), &mut out).unwrap();
        assert_eq!(out, b"1\n2\r3\n");
        assert_eq!(flaws, Flaws { bom: true, crlf: true, no_last_newline: true });
    }

    #[test]
    fn line_ends_are_found_across_chunks() {
        for padding in CHUNK - 4..CHUNK + 4 {
            let line = "x".repeat(padding as usize);
            for end in ["\r\n", "\r"] {
                assert!(
                    read(Text::Normalized, format!("{line}{end}y{end}"))
                        == format!("{line}\ny\n").as_bytes()
                );
            }
        }
    }

    #[test]
    fn what_is_not_text_stays_as_it_is() {
        let late_nul = [b"\xef\xbb\xbf", &b"1\r\n".repeat(100_000)[..], b"\0"].concat();
        for bytes in [&b""[..], b"\0\r\n1", b"\xff\xfe\0\0", &late_nul] {
            assert!(read(Text::Normalized, bytes) == bytes);
        }
        assert_eq!(read(Text::Normalized, b"caf\xe9\r\n"), b"caf\xe9\n");
        assert_eq!(read(Text::Exact, b"\xef\xbb\xbf1\r\n2"), b"\xef\xbb\xbf1\r\n2");
    }

    #[test]
    fn an_input_gets_no_newline() {
        for (saved, given) in [("abc", "abc"), ("\u{feff}a\r\nb", "a\nb"), ("a\r\n", "a\n")] {
            let mut out = Vec::new();
            Text::Normalized.write_input(&Data::bytes(saved), &mut out).unwrap();
            assert_eq!(out, given.as_bytes());
        }
    }

    #[test]
    fn only_text_that_is_not_utf8_lacks_an_encoding() {
        let lacks = |text: Text, bytes: &[u8]| text.lacks_encoding(&Data::bytes(bytes));
        assert!(lacks(Text::Normalized, b"caf\xe9"));
        assert!(!lacks(Text::Normalized, "café".as_bytes()) && !lacks(Text::Normalized, b"\xe9\0"));
        assert!(!lacks(Text::saved_in("cp1252").unwrap(), b"caf\xe9"));
        assert!(!lacks(Text::Exact, b"\xe9"));
    }

    proptest! {
        #[test]
        fn every_way_to_save_a_text_reads_the_same(
            clean in "([a é€]{0,4}\n){0,4}",
            end in "\n|\r\n|\r",
        ) {
            let (saved, latin) = (clean.replace('\n', &end), Text::saved_in("latin1").unwrap());
            let marked = format!("\u{feff}{saved}");
            let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
            for bytes in [marked.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
                prop_assert_eq!(read(Text::Normalized, &bytes), clean.as_bytes());
                prop_assert_eq!(read(latin, &bytes), clean.as_bytes());
            }
            prop_assert_eq!(read(Text::Normalized, &saved), clean.as_bytes());
            let narrow = encoding_rs::WINDOWS_1252.encode(&saved).0;
            prop_assert_eq!(read(latin, narrow), clean.as_bytes());
        }
    }
}
