//! Text as lines of tokens.

use std::fmt;
use std::fmt::Write;
use std::sync::Arc;

pub(crate) type Line = Vec<Token>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Token {
    Integer(i64),
    Word(Arc<str>),
}

impl Token {
    /// Only what prints back the same is an integer: `007` and `+1` are words.
    pub(crate) fn new(text: &str) -> Self {
        let plain =
            text == "0" || text.trim_start_matches('-').starts_with(|c| matches!(c, '1'..='9'));
        match text.parse() {
            Ok(number) if plain => Self::Integer(number),
            _ => Self::Word(text.into()),
        }
    }

    pub(crate) fn from_chars(chars: impl IntoIterator<Item = char>) -> Self {
        Self::new(&String::from_iter(chars))
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        match self {
            Self::Integer(number) => Some(*number),
            Self::Word(_) => None,
        }
    }

    pub(crate) fn count(&self) -> Option<usize> {
        self.integer()?.try_into().ok()
    }

    pub(crate) fn chars(&self) -> Vec<char> {
        self.to_string().chars().collect()
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Word(word) => f.write_str(word),
        }
    }
}

pub(crate) fn parse(text: &str) -> Vec<Line> {
    let line = |line: &str| line.split_ascii_whitespace().map(Token::new).collect();
    text.lines().map(line).collect()
}

pub(crate) fn render(lines: &[Line]) -> String {
    let mut text = String::new();
    for line in lines {
        for (index, token) in line.iter().enumerate() {
            let _ = write!(text, "{}{token}", if index == 0 { "" } else { " " });
        }
        text.push('\n');
    }
    text
}
