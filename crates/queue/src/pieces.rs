//! Sends a value of any size as messages that fit the server's `max_payload`.
//!
//! Each starts with a line `NAME OFFSET SIZE`, and goes on with that part of the value's JSON.

use std::collections::HashMap;

use async_nats::Client;
use judge_model::{Explain, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Room in a message for its headers and that line.
const ENVELOPE_BYTES: usize = 256;
const MAX_MESSAGE_BYTES: usize = 128 << 10;

/// The values that have come in part, by name.
#[derive(Default)]
pub(crate) struct Pieces(HashMap<String, Vec<u8>>);

/// How many bytes to put in one message.
pub(crate) fn room(client: &Client) -> usize {
    client.max_payload().saturating_sub(ENVELOPE_BYTES).clamp(1, MAX_MESSAGE_BYTES)
}

pub(crate) fn cut(client: &Client, value: &impl Serialize) -> Result<Vec<Vec<u8>>> {
    let json = serde_json::to_vec(value).cannot("encode results")?;
    Ok(cut_json(&client.new_inbox(), &json, room(client)))
}

fn cut_json(name: &str, json: &[u8], room: usize) -> Vec<Vec<u8>> {
    let piece = |(rank, part): (usize, &[u8])| {
        [format!("{name} {} {}\n", rank * room, json.len()).as_bytes(), part].concat()
    };
    json.chunks(room).enumerate().map(piece).collect()
}

impl Pieces {
    /// Gives the value that this piece completes. One that comes twice or after a gap is ignored.
    pub(crate) fn add<T: DeserializeOwned>(&mut self, piece: &[u8]) -> Option<T> {
        let (line, part) = piece.split_at(memchr::memchr(b'\n', piece)? + 1);
        let mut words = str::from_utf8(line).ok()?.split_whitespace();
        let name = words.next()?;
        let mut number = || words.next()?.parse::<usize>().ok();
        let (offset, size) = (number()?, number()?);
        if offset != self.0.get(name).map_or(0, Vec::len) {
            return None;
        }
        let json = self.0.entry(name.to_owned()).or_default();
        json.extend_from_slice(part);
        if json.len() < size {
            return None;
        }
        serde_json::from_slice(&self.0.remove(name)?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_survive_repeats_and_each_other_but_not_a_gap() {
        let cut = |name| cut_json(name, format!("\"{}\"", str::repeat(name, 9)).as_bytes(), 4);
        let (a, b, c, junk) = (cut("a"), cut("b"), cut("c"), b"a 4\n".to_vec());
        let sent =
            [&a[0], &b[0], &a[0], &c[0], &junk, &a[1], &a[1], &b[1], &c[2], &b[2], &a[2], &a[2]];
        let mut pieces = Pieces::default();
        let whole = sent.iter().filter_map(|piece| pieces.add::<String>(piece));
        assert_eq!(Vec::from_iter(whole), ["bbbbbbbbb", "aaaaaaaaa"]);
    }
}
