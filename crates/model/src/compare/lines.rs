//! The line-by-line comparison: all counts but blanks at the end of a line, and empty lines at the end.
//! CMS's also lets the blanks within a line differ.

use std::io::{self, BufRead, BufReader, Read};

use super::tokens::{Mismatch, Token};
use super::{Comparison, Unit, is_space};

/// How much of two long lines is shown before the place where they part.
const LEAD: usize = 20;

struct Lines<R> {
    text: BufReader<R>,
    line: Vec<u8>,
    /// Where the line starts, and how many have been read.
    offset: u64,
    count: u64,
    is_over: bool,
}

impl<R: Read> Lines<R> {
    fn new(text: R) -> Self {
        Self { text: BufReader::new(text), line: Vec::new(), offset: 0, count: 0, is_over: false }
    }

    /// After the last line come empty ones.
    fn advance(&mut self) -> io::Result<()> {
        if !self.is_over {
            let start = self.line.len();
            self.is_over = self.text.read_until(b'\n', &mut self.line)? == 0;
            if !self.is_over {
                self.line.drain(..start);
                (self.offset, self.count) = (self.offset + start as u64, self.count + 1);
            }
        }
        Ok(())
    }

    fn trimmed(&self) -> &[u8] {
        // Judge0 takes a NUL for a blank here.
        let last = self.line.iter().rposition(|&byte| byte != 0 && !is_space(byte));
        &self.line[..last.filter(|_| !self.is_over).map_or(0, |last| last + 1)]
    }

    fn words(&self) -> impl Iterator<Item = &[u8]> {
        let line = if self.is_over { &[] } else { &self.line[..] };
        line.split(|&byte| is_space(byte)).filter(|word| !word.is_empty())
    }

    /// The word at that place in the line, or else the line's end.
    fn word(&self, place: usize) -> Token {
        let word = self.words().nth(place);
        let start = word.map_or(0, |word| word.as_ptr().addr() - self.line.as_ptr().addr());
        Token {
            text: (!self.is_over).then(|| word.unwrap_or(b"\n").to_vec()),
            line: self.count.max(1),
            offset: self.offset + start as u64,
        }
    }

    fn token(&self, skipped: usize) -> Token {
        let lead = if skipped > 0 { "…" } else { "" };
        Token {
            text: (!self.is_over).then(|| [lead.as_bytes(), &self.trimmed()[skipped..]].concat()),
            line: self.count.max(1),
            offset: self.offset + skipped as u64,
        }
    }
}

pub(super) fn first_mismatch(
    answer: impl Read,
    output: impl Read,
    comparison: Comparison,
) -> io::Result<Option<Mismatch>> {
    let (mut answer, mut output) = (Lines::new(answer), Lines::new(output));
    while !(answer.is_over && output.is_over) {
        answer.advance()?;
        output.advance()?;
        let (expected, found) = (answer.trimmed(), output.trimmed());
        if comparison.unit == Unit::TokensByLine {
            let pairs = answer.words().zip(output.words());
            let same = pairs.take_while(|(a, b)| comparison.same_text(a, b)).count();
            if answer.words().nth(same).or(output.words().nth(same)).is_some() {
                let (expected, found) = (answer.word(same), output.word(same));
                return Ok(Some(Mismatch { expected, found, number: output.count + 1 }));
            }
        } else if !comparison.same_text(expected, found) {
            let same = expected.iter().zip(found).take_while(|(a, b)| a == b).count();
            let starts_character = |at: &usize| expected[*at] & 0xc0 != 0x80;
            let skipped = (0..same.saturating_sub(LEAD)).rfind(starts_character).unwrap_or(0);
            let (expected, found) = (answer.token(skipped), output.token(skipped));
            return Ok(Some(Mismatch { expected, found, number: output.count + 1 }));
        }
    }
    Ok(None)
}
