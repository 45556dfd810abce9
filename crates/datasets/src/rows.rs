//! A file of rows, gzipped or not: JSONL, or one JSON list. It is read a row at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use judge_model::{Error, Explain, Result};

use super::json::Strings;

const MAX_FILE_GIB: u64 = 256;

/// A plain copy in a file without a name, so that any row can be read again.
pub(super) struct Rows {
    pub path: PathBuf,
    copy: File,
    max_row_mib: u64,
    is_list: bool,
    /// Those that are not blank.
    pub all: Vec<Row>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    /// Its line, or its place in the list, from 1.
    pub number: u64,
    offset: u64,
    pub length: u64,
}

/// Finds the rows in the pieces of a file.
#[derive(Default)]
struct Splitter {
    rows: Vec<Row>,
    /// How many rows have ended, blank ones too.
    ended: u64,
    start: u64,
    offset: u64,
    has_content: bool,
    /// Settled by the first byte that is not blank.
    is_list: Option<bool>,
    depth: u64,
    strings: Strings,
    is_list_over: bool,
}

impl Rows {
    pub(crate) fn open(path: &Path, scratch: &Path, max_row_mib: u64) -> Result<Self> {
        let mut file = BufReader::new(File::open(path).at(path)?);
        let is_packed = file.fill_buf().at(path)?.starts_with(b"\x1f\x8b");
        let bytes: Box<dyn Read> =
            if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let (mut text, mut splitter) =
            (BufReader::with_capacity(1 << 16, text), Splitter::default());
        let mut copy = BufWriter::new(tempfile::tempfile_in(scratch).at(scratch)?);
        while let piece @ [_, ..] = text.fill_buf().at(path)? {
            splitter.take(piece).map_err(|cause| Error::at(path, cause))?;
            copy.write_all(piece).at(scratch)?;
            let size = piece.len();
            text.consume(size);
            if splitter.offset > MAX_FILE_GIB << 30 {
                let cause = format!("a data set may have at most {MAX_FILE_GIB} GiB");
                return Err(Error::at(path, cause));
            }
        }
        let is_list = splitter.is_list == Some(true);
        if is_list && !splitter.is_list_over {
            return Err(Error::at(path, "its JSON list is cut short"));
        }
        splitter.end_row(splitter.offset);
        if splitter.rows.is_empty() {
            return Err(Error::at(path, "is empty"));
        }
        let copy = copy.into_inner().map_err(io::IntoInnerError::into_error).at(scratch)?;
        Ok(Self { path: path.to_owned(), copy, max_row_mib, is_list, all: splitter.rows })
    }

    pub(crate) fn bytes(&self, row: Row) -> Result<Vec<u8>> {
        if row.length > self.max_row_mib << 20 {
            return Err(self.error(row, format!("the row is over {} MiB", self.max_row_mib)));
        }
        self.head(row, row.length)
    }

    pub(crate) fn head(&self, row: Row, most: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; row.length.min(most) as usize];
        self.copy.read_exact_at(&mut bytes, row.offset).at(&self.path)?;
        Ok(bytes)
    }

    /// What a message calls it.
    pub(crate) fn place(&self, row: Row) -> String {
        format!("{} {}", if self.is_list { "item" } else { "line" }, row.number)
    }

    pub(crate) fn error(&self, row: Row, cause: impl std::fmt::Display) -> Error {
        if self.is_list {
            return Error::at(&self.path, format!("{}: {cause}", self.place(row)));
        }
        Error::at_line(&self.path, row.number, cause)
    }
}

impl Splitter {
    fn take(&mut self, piece: &[u8]) -> Result<(), &'static str> {
        if self.is_list.is_none() {
            self.is_list = piece.trim_ascii_start().first().map(|&first| first == b'[');
        }
        if self.is_list == Some(true) {
            return piece.iter().try_for_each(|&byte| self.take_of_list(byte));
        }
        let mut rest = piece;
        while !rest.is_empty() {
            let end = memchr::memchr(b'\n', rest);
            let (line, after) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
            self.has_content |= !line.trim_ascii_start().is_empty();
            self.offset += line.len() as u64;
            if end.is_some() {
                self.end_row(self.offset);
            }
            rest = after;
        }
        Ok(())
    }

    fn take_of_list(&mut self, byte: u8) -> Result<(), &'static str> {
        self.offset += 1;
        if byte.is_ascii_whitespace() {
            return Ok(());
        }
        if self.is_list_over {
            return Err("it goes on after its JSON list; in JSONL, each line must be an object");
        }
        match (self.strings.is_outside(byte), byte, self.depth) {
            (true, b'[', 0) => {
                self.depth = 1;
                self.ended = 0;
                self.start = self.offset;
            }
            (true, b',' | b']', 1) => {
                self.end_row(self.offset - 1);
                self.is_list_over = byte == b']';
            }
            (is_outside, ..) => {
                self.has_content = true;
                match byte {
                    b'[' | b'{' if is_outside => self.depth += 1,
                    b']' | b'}' if is_outside && self.depth > 1 => self.depth -= 1,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn end_row(&mut self, end: u64) {
        self.ended += 1;
        if std::mem::take(&mut self.has_content) {
            self.rows.push(Row {
                number: self.ended,
                offset: self.start,
                length: end - self.start,
            });
        }
        self.start = self.offset;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<Vec<(u64, String)>> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows");
        std::fs::write(&path, text).unwrap();
        let rows = Rows::open(&path, folder.path(), 1)?;
        let text = |row| String::from_utf8(rows.bytes(row).unwrap()).unwrap().trim().to_owned();
        Ok(rows.all.iter().map(|&row| (row.number, text(row))).collect())
    }

    #[test]
    fn lines_and_lists_give_the_same_rows() {
        let (first, second) = (r#"{"a": [1, {"b": "],\" \\"}]}"#, "{}");
        let expected = |last| [(1, first.to_owned()), (last, second.to_owned())];
        assert_eq!(rows(&format!("\u{feff}{first}\r\n \n{second}")).unwrap(), expected(3));
        assert_eq!(rows(&format!("\n [{first},\n {second}\n]\n")).unwrap(), expected(2));
        for (bad, cause) in [("[{}, {", "cut short"), ("[1]\n[2]", "goes on"), ("[ ]", "is empty")]
        {
            assert!(rows(bad).unwrap_err().to_string().contains(cause), "{bad}");
        }
    }
}
