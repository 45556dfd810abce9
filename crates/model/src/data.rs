//! Test data and program output, streamed so that its size never matters.

use std::fs::File;
use std::io;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::digest::Digest;
use crate::error::{Error, Explain, Result};

/// A handle to bytes that is cheap to clone. It is serialised as those bytes, never as a path.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Data {
    Bytes(#[serde(with = "as_base64")] Arc<[u8]>),
    /// The hash of bytes that travel by themselves, and must be put back before judging.
    #[doc(hidden)]
    Absent(Digest),
    #[serde(skip)]
    File(PathBuf),
    /// An unnamed file, such as a program's output.
    #[serde(skip)]
    Open(Arc<File>),
}

impl Data {
    pub fn empty() -> Self {
        Self::Bytes(Arc::default())
    }

    pub fn bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self::Bytes(bytes.as_ref().into())
    }

    /// The file's path, for messages.
    #[doc(hidden)]
    pub fn location(&self) -> &Path {
        match self {
            Self::File(path) => path,
            _ => Path::new("data in memory"),
        }
    }

    /// Its first mebibyte as escaped text, with a note of how much more there is.
    #[doc(hidden)]
    pub fn shown(&self) -> Result<String> {
        const MOST: u64 = 1 << 20;
        let cut = self.size()?.saturating_sub(MOST);
        let mark = if cut > 0 { format!("\n… {cut} more bytes") } else { String::new() };
        Ok(crate::text::printable(self.head(MOST)?) + &mark)
    }

    pub fn size(&self) -> Result<u64> {
        match self {
            Self::File(path) => path.metadata().map(|metadata| metadata.len()),
            Self::Bytes(bytes) => Ok(bytes.len() as u64),
            Self::Open(file) => file.metadata().map(|metadata| metadata.len()),
            Self::Absent(_) => Err(io::ErrorKind::NotFound.into()),
        }
        .at(self.location())
    }

    /// The bytes as they are, from the start.
    pub fn reader(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path).at(path)?),
            Self::Bytes(bytes) => Box::new(io::Cursor::new(bytes.clone())),
            Self::Open(file) => Box::new(SharedReader { file: file.clone(), offset: 0 }),
            Self::Absent(digest) => {
                return Err(Error::input(format!("the file {digest} is absent")));
            }
        })
    }

    /// Up to `limit` bytes from the start, as they are.
    pub fn head(&self, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(limit).read_to_end(&mut bytes).at(self.location())?;
        Ok(bytes)
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if let Self::Absent(digest) = self {
            return to.serialize_newtype_variant("Data", 1, "absent", digest);
        }
        let bytes = self.head(u64::MAX).map_err(ser::Error::custom)?;
        to.serialize_newtype_variant("Data", 0, "bytes", &BASE64_STANDARD.encode(bytes))
    }
}

pub(crate) mod as_base64 {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        BASE64_STANDARD.encode(bytes).serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: From<Vec<u8>>>(
        from: D,
    ) -> Result<T, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(from)?);
        bytes.map(T::from).map_err(serde::de::Error::custom)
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
