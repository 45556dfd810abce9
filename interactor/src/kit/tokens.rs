//! Reads what a solution prints: any whitespace, strict integers, flat memory.

use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use super::integer::{Flaw, Integer, is_space};
use super::quote::quote_token;

/// Why a run is not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The solution is at fault.
    WrongAnswer(String),
    /// The test or the machine is at fault.
    JudgeError(String),
}

/// A solution's output as a stream of tokens.
///
/// No method waits for more input once it knows that it will fail.
pub struct Tokens<R> {
    source: R,
    /// The part of the current token that has been consumed: at most 20 bytes.
    consumed: Vec<u8>,
}

impl<R: BufRead> Tokens<R> {
    /// Reads tokens from `source`.
    pub fn new(source: R) -> Self {
        Tokens { source, consumed: Vec::new() }
    }

    /// Skips whitespace, and tells whether the output has ended.
    pub fn at_end(&mut self) -> Result<bool, Failure> {
        while let Some(byte) = self.peek()? {
            if !is_space(byte) {
                return Ok(false);
            }
            self.source.consume(1);
        }
        Ok(true)
    }

    /// Reads any 64-bit integer. Messages call it `name`.
    pub fn integer(&mut self, name: &str) -> Result<i64, Failure> {
        if self.at_end()? {
            return Err(Failure::WrongAnswer(format!("the output ended before {name}")));
        }
        self.consumed.clear();
        let mut integer = Integer::default();
        while let Some(byte) = self.peek()?.filter(|&byte| !is_space(byte)) {
            if let Err(flaw) = integer.push(byte) {
                let unread = self.source.fill_buf().map_err(unreadable)?;
                return Err(flawed(name, self.consumed.iter().chain(unread), flaw));
            }
            self.consumed.push(byte);
            self.source.consume(1);
        }
        integer.finish().map_err(|flaw| flawed(name, &self.consumed, flaw))
    }

    /// Reads an integer that must lie in `bounds`.
    pub fn integer_in(&mut self, name: &str, bounds: RangeInclusive<i64>) -> Result<i64, Failure> {
        let value = self.integer(name)?;
        if bounds.contains(&value) {
            return Ok(value);
        }
        let (min, max) = bounds.into_inner();
        Err(Failure::WrongAnswer(format!("{name} is {value}, outside the range {min} to {max}")))
    }

    /// Reads to the end of the output, and refuses any token on the way.
    pub fn end(&mut self) -> Result<(), Failure> {
        if self.at_end()? {
            return Ok(());
        }
        let token = quote_token(self.source.fill_buf().map_err(unreadable)?);
        Err(Failure::WrongAnswer(format!("extra output after the answer: {token}")))
    }

    fn peek(&mut self) -> Result<Option<u8>, Failure> {
        loop {
            match self.source.fill_buf() {
                Ok(bytes) => return Ok(bytes.first().copied()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(unreadable(error)),
            }
        }
    }
}

fn flawed<'a>(name: &str, token: impl IntoIterator<Item = &'a u8>, flaw: Flaw) -> Failure {
    Failure::WrongAnswer(format!("{name} {}: {}", flaw.predicate(), quote_token(token)))
}

fn unreadable(error: io::Error) -> Failure {
    Failure::JudgeError(format!("cannot read the solution's output: {error}"))
}
