//! The token-by-token comparison.

use std::io;
use std::io::{BufRead, BufReader, Read};

use super::{Comparison, is_space};

/// Longer tokens are compared piece by piece, and are never numbers.
const PIECE: usize = 4096;

pub(super) struct Mismatch {
    pub expected: Token,
    pub found: Token,
    /// Which token it is, from 1.
    pub number: u64,
}

pub(super) struct Token {
    /// Its first bytes, or `None` at the end of the text.
    pub text: Option<Vec<u8>>,
    /// Where it starts; the end of the text lies just after the last token.
    pub line: u64,
    pub offset: u64,
}

pub(super) fn first_mismatch(
    answer: impl Read,
    output: impl Read,
    comparison: Comparison,
) -> io::Result<Option<Mismatch>> {
    let (mut answer, mut output) = (Scanner::new(answer), Scanner::new(output));
    for number in 1.. {
        let more = [
            answer.start_token(comparison.space_sensitive)?,
            output.start_token(comparison.space_sensitive)?,
        ];
        if more == [false; 2] {
            break;
        }
        if more != [true; 2] || !same_token(&mut answer, &mut output, comparison)? {
            return Ok(Some(Mismatch {
                expected: answer.token(more[0]),
                found: output.token(more[1]),
                number,
            }));
        }
    }
    Ok(None)
}

fn same_token(
    answer: &mut Scanner<impl Read>,
    output: &mut Scanner<impl Read>,
    comparison: Comparison,
) -> io::Result<bool> {
    let same = |left: &[u8], right: &[u8]| comparison.same_text(left, right);
    if !same(&answer.head, &output.head) {
        let heads = [&answer.head, &output.head];
        let are_decimals = || {
            heads.iter().any(|head| head.contains(&b'.')) && heads.iter().all(|it| it.len() < PIECE)
        };
        return Ok(if comparison.equal_decimals {
            are_decimals() && comparison.same_number(heads[0], heads[1])
        } else {
            comparison.is_within_tolerance(heads[0], heads[1])
        });
    }
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    let mut goes_on = answer.head.len() == PIECE;
    while goes_on {
        answer.read_piece(&mut expected)?;
        output.read_piece(&mut found)?;
        if !same(&expected, &found) {
            return Ok(false);
        }
        goes_on = expected.len() == PIECE;
    }
    Ok(true)
}

/// A decimal number as the ICPC format has it: `inf`, `nan` and hex are not.
pub(super) fn number(token: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    (value.is_finite() && token.len() < PIECE).then_some(value)
}

struct Scanner<R> {
    reader: BufReader<R>,
    /// The first piece of the current token.
    head: Vec<u8>,
    /// Whether the current token is a run of whitespace.
    is_blank: bool,
    /// Line and offset, of the reader and of the current token.
    at: (u64, u64),
    start: (u64, u64),
}

impl<R: Read> Scanner<R> {
    fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(64 << 10, reader),
            head: Vec::new(),
            is_blank: false,
            at: (1, 0),
            start: (1, 0),
        }
    }

    /// Reads the head of the next token, and returns whether there is one.
    fn start_token(&mut self, spaces_count: bool) -> io::Result<bool> {
        self.start = self.at;
        if !spaces_count {
            self.is_blank = true;
            self.take(usize::MAX, |_| {})?;
        }
        let Some(&first) = self.reader.fill_buf()?.first() else {
            return Ok(false);
        };
        (self.start, self.is_blank) = (self.at, is_space(first));
        let mut head = std::mem::take(&mut self.head);
        self.read_piece(&mut head)?;
        self.head = head;
        Ok(true)
    }

    fn read_piece(&mut self, piece: &mut Vec<u8>) -> io::Result<()> {
        piece.clear();
        self.take(PIECE, |bytes| piece.extend_from_slice(bytes))
    }

    /// Consumes up to `most` bytes of the current kind, blank or not.
    fn take(&mut self, mut most: usize, mut keep: impl FnMut(&[u8])) -> io::Result<()> {
        loop {
            let buffer = self.reader.fill_buf()?;
            let window = &buffer[..buffer.len().min(most)];
            let count = window
                .iter()
                .position(|&byte| is_space(byte) != self.is_blank)
                .unwrap_or(window.len());
            keep(&window[..count]);
            if self.is_blank {
                self.at.0 += window[..count].iter().filter(|&&byte| byte == b'\n').count() as u64;
            }
            let is_done = count < buffer.len() || count == 0;
            self.at.1 += count as u64;
            self.reader.consume(count);
            most -= count;
            if is_done {
                return Ok(());
            }
        }
    }

    fn token(self, exists: bool) -> Token {
        Token { text: exists.then_some(self.head), line: self.start.0, offset: self.start.1 }
    }
}
