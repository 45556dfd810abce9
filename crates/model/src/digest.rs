//! Content hashes, which key every cache.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Half of a BLAKE3 hash: still beyond collision, and half the size in an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest([u8; 16]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

impl From<[u8; 16]> for Digest {
    fn from(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Builds a digest from parts, so that no two lists of parts run together.
#[derive(Clone)]
pub struct Key(blake3::Hasher);

impl Key {
    pub fn new(purpose: &str) -> Self {
        let mut key = Self(blake3::Hasher::new());
        key.add(purpose);
        key
    }

    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.0.update(&(part.len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    /// Adds plain data, such as limits or arguments.
    pub fn add_value(&mut self, part: impl Serialize) -> &mut Self {
        // Only a path that is not UTF-8 has no JSON, and paths are added as bytes.
        self.add(serde_json::to_vec(&part).expect("plain data is JSON"))
    }

    pub fn finish(&self) -> Digest {
        self.0.finalize().into()
    }
}
