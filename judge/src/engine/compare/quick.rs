//! Comparisons that can only accept, written so that the compiler vectorises them.

use std::io::{self, Read};

use super::is_space;

const CHUNK: usize = 64 << 10;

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
    chunk: Box<[u8; CHUNK]>,
    spare: Box<[u8; CHUNK]>,
    /// For each byte of the chunk, 1 if it stays.
    stays: Vec<u8>,
    start: usize,
    end: usize,
    after_space: bool,
}

impl<R: Read> Evened<R> {
    fn new(reader: R, fold_case: bool) -> Self {
        Self {
            reader,
            fold_case,
            chunk: Box::new([0; CHUNK]),
            spare: Box::new([0; CHUNK]),
            stays: Vec::new(),
            start: 0,
            end: 0,
            after_space: true,
        }
    }

    /// The next bytes; none at the end.
    fn fill(&mut self) -> io::Result<&[u8]> {
        while self.start == self.end {
            let mut count = self.reader.read(&mut self.chunk[..])?;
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
        let stays = |before: u8, byte: u8| u8::from((before != b' ') | (byte != b' '));
        self.stays.clear();
        self.stays.push(u8::from(!self.after_space || text[0] != b' '));
        self.stays.extend(text.iter().zip(&text[1..]).map(|(&before, &byte)| stays(before, byte)));
        self.after_space = text[count - 1] == b' ';
        if memchr::memchr(0, &self.stays).is_none() {
            return count;
        }
        // Without branches, as token lengths are not predictable; the remainder spares a bounds check.
        let mut kept = 0;
        for (&byte, &stays) in text.iter().zip(&self.stays) {
            self.spare[kept % CHUNK] = byte;
            kept += usize::from(stays);
        }
        std::mem::swap(&mut self.chunk, &mut self.spare);
        kept
    }
}
