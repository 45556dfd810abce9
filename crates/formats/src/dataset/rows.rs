//! A JSONL file, gzipped or not, read a line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use judge_model::{Error, Explain, Result};
use serde::de::DeserializeOwned;

const MAX_FILE_GIB: u64 = 256;

/// A plain copy in a file without a name, so that any line can be read again.
pub(super) struct Lines {
    pub path: PathBuf,
    copy: File,
    max_line_mib: u64,
    /// Those that are not blank.
    pub all: Vec<Line>,
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub number: u64,
    offset: u64,
    pub length: u64,
}

impl Lines {
    pub fn open(path: &Path, scratch: &Path, max_line_mib: u64) -> Result<Self> {
        let mut file = BufReader::new(File::open(path).at(path)?);
        let bytes: Box<dyn Read> = match file.fill_buf().at(path)?.starts_with(b"\x1f\x8b") {
            true => Box::new(MultiGzDecoder::new(file)),
            false => Box::new(file),
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let (mut text, mut all) = (BufReader::with_capacity(1 << 16, text), Vec::new());
        let mut copy = BufWriter::new(tempfile::tempfile_in(scratch).at(scratch)?);
        let (mut line, mut is_blank) = (Line { number: 1, offset: 0, length: 0 }, true);
        loop {
            let buffer = text.fill_buf().at(path)?;
            let end = memchr::memchr(b'\n', buffer);
            let piece = &buffer[..end.map_or(buffer.len(), |end| end + 1)];
            if all.is_empty() && is_blank && piece.trim_ascii_start().starts_with(b"[") {
                let cause =
                    "is a JSON list, not an object on each line; `jq -c '.[]'` makes JSONL of it";
                return Err(Error::at(path, cause));
            }
            copy.write_all(piece).at(scratch)?;
            let size = piece.len();
            (line.length, is_blank) =
                (line.length + size as u64, is_blank && piece.trim_ascii().is_empty());
            text.consume(size);
            if line.offset + line.length > MAX_FILE_GIB << 30 {
                return Err(Error::at(
                    path,
                    format!("a data set may have at most {MAX_FILE_GIB} GiB"),
                ));
            }
            if end.is_some() || size == 0 {
                all.extend((!is_blank).then_some(line));
                line =
                    Line { number: line.number + 1, offset: line.offset + line.length, length: 0 };
                is_blank = true;
            }
            if size == 0 {
                break;
            }
        }
        if all.is_empty() {
            return Err(Error::at(path, "is empty"));
        }
        let copy = copy.into_inner().map_err(io::IntoInnerError::into_error).at(scratch)?;
        Ok(Self { path: path.to_owned(), copy, max_line_mib, all })
    }

    pub fn bytes(&self, line: Line) -> Result<Vec<u8>> {
        if line.length > self.max_line_mib << 20 {
            return Err(self.error(line, format!("the line is over {} MiB", self.max_line_mib)));
        }
        let mut bytes = vec![0; line.length as usize];
        self.copy.read_exact_at(&mut bytes, line.offset).at(&self.path)?;
        Ok(bytes)
    }

    pub fn parse<T: DeserializeOwned>(&self, line: Line, bytes: &[u8]) -> Result<T> {
        if !bytes.trim_ascii_start().starts_with(b"{") {
            return Err(self.error(line, "not a JSON object"));
        }
        serde_json::from_slice(bytes.trim_ascii_end())
            .map_err(|error| self.error(line, error.to_string().replace("line 1 ", "")))
    }

    pub fn error(&self, line: Line, cause: impl std::fmt::Display) -> Error {
        Error::at_line(&self.path, line.number, cause)
    }
}
