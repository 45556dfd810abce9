//! Test data and program output, streamed so that its size never matters.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Explain, Result};

pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

/// A handle to bytes that is cheap to clone.
#[derive(Clone, Debug)]
pub(crate) enum Data {
    File(PathBuf),
    Bytes(Arc<[u8]>),
    /// An unnamed file, such as a program's output.
    Open(Arc<File>),
}

/// The ways in which a text file strays from clean Unix text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flaws {
    pub bom: bool,
    pub crlf: bool,
    pub no_last_newline: bool,
}

impl Data {
    pub fn empty() -> Self {
        Self::Bytes(Arc::default())
    }

    pub fn bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self::Bytes(bytes.as_ref().into())
    }

    /// The file's path, for messages.
    pub fn location(&self) -> &Path {
        match self {
            Self::File(path) => path,
            _ => Path::new("data in memory"),
        }
    }

    pub fn size(&self) -> Result<u64> {
        match self {
            Self::File(path) => path.metadata().map(|metadata| metadata.len()),
            Self::Bytes(bytes) => Ok(bytes.len() as u64),
            Self::Open(file) => file.metadata().map(|metadata| metadata.len()),
        }
        .at(self.location())
    }

    /// The bytes as they are, from the start.
    pub fn reader(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path).at(path)?),
            Self::Bytes(bytes) => Box::new(io::Cursor::new(bytes.clone())),
            Self::Open(file) => Box::new(SharedReader { file: file.clone(), offset: 0 }),
        })
    }

    /// Up to `limit` bytes from the start, as they are.
    pub fn head(&self, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(limit).read_to_end(&mut bytes).at(self.location())?;
        Ok(bytes)
    }

    /// Writes the text without a BOM or CRLF and with a last newline, and says
    /// what it mended. Data with a NUL in its first 8 KiB is binary and is
    /// written as it is.
    pub fn write_clean(&self, to: &mut impl Write) -> Result<Flaws> {
        clean(self.reader()?, to).at(self.location())
    }

    pub fn read_clean(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_clean(&mut bytes)?;
        Ok(bytes)
    }
}

/// Reads at its own offset, so that clones of one file do not disturb each other.
struct SharedReader {
    file: Arc<File>,
    offset: u64,
}

impl Read for SharedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

fn clean(mut from: impl Read, to: &mut impl Write) -> io::Result<Flaws> {
    const FIRST_CHUNK: u64 = 8 << 10;
    const CHUNK: u64 = 128 << 10;
    let mut flaws = Flaws::default();
    let mut chunk = Vec::with_capacity(FIRST_CHUNK as usize);
    let mut at_end =
        from.by_ref().take(FIRST_CHUNK).read_to_end(&mut chunk)? < FIRST_CHUNK as usize;
    if chunk.starts_with(b"\xff\xfe") || chunk.starts_with(b"\xfe\xff") {
        return Err(io::Error::other("the file is UTF-16; save it as UTF-8"));
    }
    if memchr::memchr(0, &chunk).is_some() {
        to.write_all(&chunk)?;
        io::copy(&mut from, to)?;
        return Ok(flaws);
    }
    if chunk.starts_with(BOM) {
        chunk.drain(..BOM.len());
        flaws.bom = true;
    }
    let mut last = b'\n';
    loop {
        // A CR at the edge may be half of a CRLF.
        let held = !at_end && chunk.pop_if(|byte| *byte == b'\r').is_some();
        flaws.crlf |= drop_carriage_returns(&mut chunk);
        last = chunk.last().copied().unwrap_or(last);
        to.write_all(&chunk)?;
        if at_end {
            break;
        }
        chunk.clear();
        chunk.extend(held.then_some(b'\r'));
        at_end = from.by_ref().take(CHUNK).read_to_end(&mut chunk)? < CHUNK as usize;
    }
    if last != b'\n' {
        flaws.no_last_newline = true;
        to.write_all(b"\n")?;
    }
    Ok(flaws)
}

fn drop_carriage_returns(chunk: &mut Vec<u8>) -> bool {
    let Some(first) = memchr::memchr(b'\r', chunk) else {
        return false;
    };
    let mut kept = first;
    for index in first..chunk.len() {
        if chunk[index] != b'\r' || chunk.get(index + 1) != Some(&b'\n') {
            chunk[kept] = chunk[index];
            kept += 1;
        }
    }
    let dropped = kept < chunk.len();
    chunk.truncate(kept);
    dropped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_text_reads_like_unix_text() {
        let mut out = Vec::new();
        let flaws = Data::bytes(b"\xef\xbb\xbf1\r\n2\r3").write_clean(&mut out).unwrap();
        assert_eq!(out, b"1\n2\r3\n");
        assert_eq!(flaws, Flaws { bom: true, crlf: true, no_last_newline: true });
    }

    #[test]
    fn crlf_is_found_across_chunks() {
        for padding in 8188..8196 {
            let line = "x".repeat(padding);
            let clean = Data::bytes(format!("{line}\r\ny\r\n")).read_clean().unwrap();
            assert_eq!(clean, format!("{line}\ny\n").as_bytes());
        }
    }

    #[test]
    fn empty_and_binary_data_stay_as_they_are() {
        assert_eq!(Data::empty().read_clean().unwrap(), b"");
        assert_eq!(Data::bytes(b"\0\r\n1").read_clean().unwrap(), b"\0\r\n1");
    }

    #[test]
    fn utf16_is_refused_by_name() {
        let error = Data::bytes(b"\xff\xfe1\0").read_clean().unwrap_err();
        assert!(error.to_string().contains("UTF-16"));
    }
}
