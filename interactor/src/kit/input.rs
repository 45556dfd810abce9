//! Reads a test file exactly: every blank and line break is asked for by name.

use std::fmt;
use std::ops::RangeInclusive;

use super::integer::{Integer, is_space};
use super::quote::quote_token;
use super::tokens::Failure;

/// Why a test file is illegal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    line: usize,
    cause: String,
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for Invalid {}

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Failure::JudgeError(format!("bad test file: {invalid}"))
    }
}

struct Variable {
    name: &'static str,
    min_hit: bool,
    max_hit: bool,
}

/// A test file being read. It notes which bounds of each named variable were reached.
pub struct Input<'a> {
    unread: &'a [u8],
    line: usize,
    variables: Vec<Variable>,
}

impl<'a> Input<'a> {
    /// Starts at the first byte of `text`.
    pub fn new(text: &'a [u8]) -> Self {
        Input { unread: text, line: 1, variables: Vec::new() }
    }

    /// Reads the variable `name`, which must start right here and lie in `bounds`.
    pub fn integer(
        &mut self,
        name: &'static str,
        bounds: RangeInclusive<i64>,
    ) -> Result<i64, Invalid> {
        let mut integer = Integer::default();
        let mut length = 0;
        let parsed = self
            .unread
            .iter()
            .take_while(|&&byte| !is_space(byte))
            .try_for_each(|&byte| {
                length += 1;
                integer.push(byte)
            })
            .and_then(|()| integer.finish());
        let value = parsed.map_err(|flaw| match length {
            0 => self.expected(name),
            _ => self.invalid(format!("{name} {}: {}", flaw.predicate(), quote_token(self.unread))),
        })?;
        let (min, max) = bounds.into_inner();
        if value < min || value > max {
            return Err(
                self.invalid(format!("{name} is {value}, outside the range {min} to {max}"))
            );
        }
        self.unread = &self.unread[length..];
        self.note_hits(name, value == min, value == max);
        Ok(value)
    }

    /// Reads one space.
    pub fn space(&mut self) -> Result<(), Invalid> {
        self.separator(b' ', "a space")
    }

    /// Reads one line feed.
    pub fn newline(&mut self) -> Result<(), Invalid> {
        self.separator(b'\n', "the end of the line")?;
        self.line += 1;
        Ok(())
    }

    /// Checks that nothing is left.
    pub fn end(&self) -> Result<(), Invalid> {
        match self.unread {
            [] => Ok(()),
            _ => Err(self.expected("the end of the file")),
        }
    }

    /// An error on the current line, for a rule that bounds cannot express.
    pub fn invalid(&self, cause: impl Into<String>) -> Invalid {
        Invalid { line: self.line, cause: cause.into() }
    }

    /// One line per variable read so far, in the form of testlib's overview log:
    /// `"n": min-value-hit max-value-hit`.
    pub fn bounds_overview(&self) -> String {
        let mut overview = String::new();
        for variable in &self.variables {
            let min = if variable.min_hit { " min-value-hit" } else { "" };
            let max = if variable.max_hit { " max-value-hit" } else { "" };
            overview += &format!("\"{}\":{min}{max}\n", variable.name);
        }
        overview
    }

    fn note_hits(&mut self, name: &'static str, min_hit: bool, max_hit: bool) {
        match self.variables.iter_mut().find(|known| known.name == name) {
            Some(known) => {
                known.min_hit |= min_hit;
                known.max_hit |= max_hit;
            }
            None => self.variables.push(Variable { name, min_hit, max_hit }),
        }
    }

    fn separator(&mut self, byte: u8, description: &str) -> Result<(), Invalid> {
        self.unread =
            self.unread.strip_prefix(&[byte]).ok_or_else(|| self.expected(description))?;
        Ok(())
    }

    fn expected(&self, wanted: &str) -> Invalid {
        let found = match self.unread.first() {
            None => "the end of the file".to_owned(),
            Some(b' ') => "a space".to_owned(),
            Some(b'\n') => "the end of the line".to_owned(),
            Some(b'\r') => "a carriage return".to_owned(),
            Some(&byte) if is_space(byte) => format!("\"{}\"", byte.escape_ascii()),
            Some(_) => quote_token(self.unread),
        };
        self.invalid(format!("expected {wanted}, found {found}"))
    }
}
