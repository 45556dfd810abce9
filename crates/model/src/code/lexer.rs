//! Splits source code into words, literals and comments, in any language.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::text;

/// How a language delimits its comments and literals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lexer {
    line_comments: Vec<String>,
    block_comments: Vec<[String; 2]>,
    /// Quotes of literals that end with their line at the latest.
    strings: Vec<String>,
    /// Quotes of literals that may hold several lines.
    long_strings: Vec<String>,
    /// The start and the end of literals in which a backslash escapes nothing.
    raw_strings: Vec<[String; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Comment,
    /// With its quotes.
    Literal,
    /// A name or a number, with any dots in it.
    Word,
    Space,
    /// Any other single character.
    Sign,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn is_multiline_literal(&self) -> bool {
        self.kind == TokenKind::Literal && self.text.contains(['\n', '\r'])
    }
}

impl Lexer {
    /// For C, C++, Java and their like, where no table of languages is at hand.
    pub fn c() -> &'static Self {
        static LEXER: LazyLock<Lexer> = LazyLock::new(|| Lexer {
            line_comments: vec!["//".into()],
            block_comments: vec![["/*".into(), "*/".into()]],
            strings: vec!["\"".into()],
            long_strings: vec!["\"\"\"".into()],
            raw_strings: vec![["R\"(".into(), ")\"".into()]],
        });
        &LEXER
    }

    /// For Python, the shell and their like.
    pub fn script() -> &'static Self {
        static LEXER: LazyLock<Lexer> = LazyLock::new(|| Lexer {
            line_comments: vec!["#".into()],
            strings: vec!["\"".into(), "'".into()],
            long_strings: vec!["\"\"\"".into(), "'''".into()],
            ..Lexer::default()
        });
        &LEXER
    }

    /// Together, the tokens are the whole code.
    pub fn tokens<'a>(&self, mut code: &'a str) -> impl Iterator<Item = Token<'a>> {
        std::iter::from_fn(move || {
            let (kind, length) = self.first_token(code)?;
            let (text, rest) = code.split_at(length);
            code = rest;
            Some(Token { kind, text })
        })
    }

    /// The code with a blank for each comment, and for each literal of several lines.
    pub fn uncommented(&self, contents: &[u8]) -> String {
        self.blanked(contents, |token| {
            token.kind == TokenKind::Comment || token.is_multiline_literal()
        })
    }

    /// The code with a blank for each comment and literal.
    pub fn bare(&self, contents: &[u8]) -> String {
        self.blanked(contents, |token| {
            matches!(token.kind, TokenKind::Comment | TokenKind::Literal)
        })
    }

    fn blanked(&self, contents: &[u8], is_blanked: fn(&Token<'_>) -> bool) -> String {
        let code = text::decode(contents);
        self.tokens(&code).map(|token| if is_blanked(&token) { " " } else { token.text }).collect()
    }

    fn first_token(&self, code: &str) -> Option<(TokenKind, usize)> {
        let first = code.chars().next()?;
        let opens = |delimiter: &str| !delimiter.is_empty() && code.starts_with(delimiter);
        let length_while = |holds: fn(char) -> bool| code.find(|c| !holds(c)).unwrap_or(code.len());
        let length_up_to = |[open, close]: &[String; 2]| {
            let end = code[open.len()..].find(close.as_str());
            end.map_or(code.len(), |at| open.len() + at + close.len())
        };
        if first.is_whitespace() {
            return Some((TokenKind::Space, length_while(char::is_whitespace)));
        }
        // Blocks go first, since Lua's `--[[` starts like its `--`.
        if let Some(pair) = self.block_comments.iter().find(|pair| opens(&pair[0])) {
            return Some((TokenKind::Comment, length_up_to(pair)));
        }
        if self.line_comments.iter().any(|start| opens(start)) {
            return Some((TokenKind::Comment, length_while(|c| c != '\n' && c != '\r')));
        }
        if let Some(pair) = self.raw_strings.iter().find(|pair| opens(&pair[0])) {
            return Some((TokenKind::Literal, length_up_to(pair)));
        }
        if let Some(quote) = self.long_strings.iter().find(|quote| opens(quote)) {
            return Some((TokenKind::Literal, string_length(code, quote, true)));
        }
        if let Some(quote) = self.strings.iter().find(|quote| opens(quote)) {
            return Some((TokenKind::Literal, string_length(code, quote, false)));
        }
        if let Some(length) = character_length(code) {
            return Some((TokenKind::Literal, length));
        }
        if is_in_word(first) {
            return Some((TokenKind::Word, length_while(is_in_word)));
        }
        Some((TokenKind::Sign, first.len_utf8()))
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '.')
}

/// Of the literal that `code` starts with. One that is never closed takes all that it may.
fn string_length(code: &str, quote: &str, may_hold_lines: bool) -> usize {
    let inside = &code[quote.len()..];
    let mut is_escaped = false;
    for (at, c) in inside.char_indices() {
        if !is_escaped && inside[at..].starts_with(quote) {
            return at + 2 * quote.len();
        }
        if !may_hold_lines && matches!(c, '\n' | '\r') {
            return quote.len() + at;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    code.len()
}

/// Of a literal such as `'a'` or `'\u{e9}'`. Any other `'` is a lifetime's or a digit separator.
fn character_length(code: &str) -> Option<usize> {
    let inside = code.strip_prefix('\'')?;
    let (skipped, searched) = if inside.starts_with('\\') { (2, 10) } else { (1, 1) };
    let mut after = inside.char_indices().skip(skipped).take(searched);
    after.find(|&(_, c)| c == '\'').map(|(at, _)| at + 2)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn no_literal_hides_code_or_passes_for_it() {
        for (code, bare) in [
            ("a \"\"\"\n /*\\\\\n \"\"\"; b", "a  ; b"),
            ("a \"\"\"\n \\\"\"\" \"\"\"; b", "a  ; b"),
            ("a R\"(\n\"/*\\)\" b", "a   b"),
            ("a '\"' '\\'' \"//\" b // c", "a       b  "),
            ("1'000'000 &'a b", "1'000'000 &'a b"),
            ("a \"open\nb /* open", "a  \nb  "),
        ] {
            assert_eq!(Lexer::c().bare(code.as_bytes()), bare, "{code}");
        }
    }

    proptest! {
        #[test]
        fn the_tokens_are_the_whole_code(code in r#"[aRé'"/*#\\() \n\r]{0,24}"#) {
            for lexer in [Lexer::c(), Lexer::script()] {
                prop_assert!(lexer.tokens(&code).take(99).all(|token| !token.text.is_empty()));
                prop_assert_eq!(&String::from_iter(lexer.tokens(&code).map(|it| it.text)), &code);
            }
        }
    }
}
