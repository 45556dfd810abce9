//! Comparisons that can only accept, written so that the compiler vectorises them.

use std::io;
use std::io::Read;

use super::is_space;

const CHUNK: usize = 64 << 10;
/// As many bytes as one word has bits.
const BLOCK: usize = 64;
/// Whole blocks are copied from anywhere in a chunk, and may reach past its end.
const PADDED: usize = CHUNK + 2 * BLOCK;

/// Both must hold `size` bytes.
pub(super) fn same_bytes(mut left: impl Read, mut right: impl Read, size: u64) -> io::Result<bool> {
    let step = size.min(CHUNK as u64) as usize;
    let (mut left_chunk, mut right_chunk) = (vec![0; step], vec![0; step]);
    let mut remaining = size;
    while remaining > 0 {
        let count = remaining.min(step as u64) as usize;
        left.read_exact(&mut left_chunk[..count])?;
        right.read_exact(&mut right_chunk[..count])?;
        if left_chunk[..count] != right_chunk[..count] {
            return Ok(false);
        }
        remaining -= count as u64;
    }
    Ok(true)
}

pub(super) fn same_tokens(left: impl Read, right: impl Read, fold_case: bool) -> io::Result<bool> {
    let (mut left, mut right) = (Evened::new(left, fold_case), Evened::new(right, fold_case));
    loop {
        let (left_text, right_text) = (left.fill()?, right.fill()?);
        let count = left_text.len().min(right_text.len());
        if count == 0 || left_text[..count] != right_text[..count] {
            return Ok(left_text == right_text);
        }
        left.start += count;
        right.start += count;
    }
}

/// A text in which each token is followed by exactly one space.
struct Evened<R> {
    reader: R,
    fold_case: bool,
    chunk: Box<[u8; PADDED]>,
    spare: Box<[u8; PADDED]>,
    /// For each byte of the chunk, 1 if it is a space after a space.
    surplus: Vec<u8>,
    start: usize,
    end: usize,
    after_space: bool,
}

impl<R: Read> Evened<R> {
    fn new(reader: R, fold_case: bool) -> Self {
        Self {
            reader,
            fold_case,
            chunk: Box::new([0; PADDED]),
            spare: Box::new([0; PADDED]),
            surplus: Vec::new(),
            start: 0,
            end: 0,
            after_space: true,
        }
    }

    /// The next bytes; none at the end.
    fn fill(&mut self) -> io::Result<&[u8]> {
        while self.start == self.end {
            let mut count = self.reader.read(&mut self.chunk[..CHUNK])?;
            if count == 0 && self.after_space {
                break;
            } else if count == 0 {
                (self.chunk[0], count) = (b' ', 1);
            }
            let fold = if self.fold_case { b'a' - b'A' } else { 0 };
            for byte in &mut self.chunk[..count] {
                let folded = *byte | if byte.is_ascii_uppercase() { fold } else { 0 };
                *byte = if is_space(*byte) { b' ' } else { folded };
            }
            (self.start, self.end) = (0, self.squeeze(count));
        }
        Ok(&self.chunk[self.start..self.end])
    }

    /// Drops each space that follows a space, and returns the new length.
    fn squeeze(&mut self, count: usize) -> usize {
        let text = &self.chunk[..count];
        let surplus = |(&before, &byte): (&u8, &u8)| u8::from((before == b' ') & (byte == b' '));
        self.surplus.clear();
        self.surplus.push(u8::from(self.after_space && text[0] == b' '));
        self.surplus.extend(text.iter().zip(&text[1..]).map(surplus));
        self.after_space = text[count - 1] == b' ';
        if memchr::memchr(1, &self.surplus).is_none() {
            return count;
        }
        self.surplus.resize(count.next_multiple_of(BLOCK), 1);
        let mut kept = 0;
        for (index, flags) in self.surplus.as_chunks::<BLOCK>().0.iter().enumerate() {
            let (block, mut dropped, mut from) = (&self.chunk[index * BLOCK..], as_bits(flags), 0);
            while from < BLOCK {
                // Copying a fixed length is quicker than the exact one; the next copy covers the excess.
                self.spare[kept..][..BLOCK].copy_from_slice(&block[from..][..BLOCK]);
                let until = dropped.trailing_zeros() as usize;
                kept += until - from;
                from = until + 1;
                dropped &= dropped.wrapping_sub(1);
            }
        }
        std::mem::swap(&mut self.chunk, &mut self.spare);
        kept
    }
}

/// One bit for each flag, which is 0 or 1; the first is the lowest.
fn as_bits(flags: &[u8; BLOCK]) -> u64 {
    /// Multiplying by it gathers the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let bytes = flags.as_chunks::<8>().0.iter();
    bytes.rfold(0, |bits, &eight| bits << 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56)
}
