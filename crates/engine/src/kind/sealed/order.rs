//! The file that tells the tester what to run. It never enters the submission's sandbox.
//!
//! Each part is its length in eight bytes, and then its bytes. First comes the setup, in JSON.
//! Each test then has three: a head in JSON, its input and its answer.

use std::io::{self, BufWriter, Seek, Write};
use std::os::fd::OwnedFd;

use judge_model::{Data, Explain, Result, Test};
use serde_json::json;

use crate::run::memory_file;
use judge_store::blocking_if_large;

pub(super) struct Order(Vec<Data>);

impl Order {
    pub(super) fn new(setup: &str) -> Self {
        Self(vec![Data::bytes(setup)])
    }

    pub(super) fn add(&mut self, index: usize, test: &Test, answer: Data, is_last_if_failed: bool) {
        let options = &test.settings.checker_args;
        let head =
            json!({"index": index, "options": options, "is_last_if_failed": is_last_if_failed});
        self.0.extend([Data::bytes(head.to_string()), test.input.clone(), answer]);
    }

    pub(super) async fn file(&self) -> Result<OwnedFd> {
        const WRITE: &str = "hold the tests in memory";
        let size = self.0.iter().map(Data::size).sum::<Result<u64>>()?;
        let parts = self.0.clone();
        let write = move || {
            let mut file = BufWriter::with_capacity(1 << 16, memory_file()?);
            for part in parts {
                file.write_all(&part.size()?.to_le_bytes()).cannot(WRITE)?;
                io::copy(&mut part.reader()?, &mut file).cannot(WRITE)?;
            }
            file.rewind().cannot(WRITE)?;
            file.into_inner().cannot(WRITE)
        };
        Ok(blocking_if_large(size, write).await?.into())
    }
}

/// The whole parts of what is written in the same way, as the reference's records are.
pub(super) fn parts_of(mut bytes: &[u8]) -> Vec<Data> {
    let mut parts = Vec::new();
    while let Some((length, rest)) = bytes.split_first_chunk()
        && let Some((part, rest)) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)
    {
        parts.push(Data::bytes(part));
        bytes = rest;
    }
    parts
}
