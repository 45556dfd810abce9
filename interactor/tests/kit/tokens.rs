//! The reader of a solution's output.

use std::io::{self, BufReader, Read};

use judge_interactor::{Failure, Tokens};
use proptest::prelude::*;

fn refusal(output: impl Read) -> String {
    match Tokens::new(BufReader::new(output)).integer("X") {
        Err(Failure::WrongAnswer(reason)) => reason,
        other => panic!("expected a wrong answer, got {other:?}"),
    }
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("broken"))
    }
}

#[test]
fn each_flaw_has_its_own_message() {
    for (output, reason) in [
        (" \r\n", "the output ended before X"),
        ("12x 5", "X is not an integer: \"12x\""),
        ("+5", "X is not an integer: \"+5\""),
        ("- 5", "X is not an integer: \"-\""),
        ("-0", "X is not an integer: \"-0\""),
        ("1.0", "X is not an integer: \"1.0\""),
        ("007", "X has a leading zero: \"007\""),
        ("9223372036854775808", "X overflows 64 bits: \"9223372036854775808\""),
        ("-9223372036854775809", "X overflows 64 bits: \"-9223372036854775809\""),
        ("18446744073709551617", "X overflows 64 bits: \"18446744073709551617\""),
        ("\u{1b}[2J\0é", "X is not an integer: \"\\x1b[2J\\x00\\xc3\\xa9\""),
    ] {
        assert_eq!(refusal(output.as_bytes()), reason);
    }
}

#[test]
fn reads_the_extremes_of_64_bits() {
    let mut tokens = Tokens::new(&b"-9223372036854775808 9223372036854775807"[..]);
    assert_eq!(tokens.integer("X"), Ok(i64::MIN));
    assert_eq!(tokens.integer("X"), Ok(i64::MAX));
}

#[test]
fn an_endless_token_is_refused_and_shortened() {
    assert_eq!(
        refusal(io::repeat(b'7')),
        format!("X overflows 64 bits: \"{}...\"", "7".repeat(24))
    );
    assert_eq!(
        refusal(io::repeat(b'0')),
        format!("X has a leading zero: \"{}...\"", "0".repeat(24))
    );
}

#[test]
fn a_bad_token_is_refused_without_another_read() {
    assert_eq!(refusal(b"1x".chain(Broken)), "X is not an integer: \"1x\"");
}

#[test]
fn a_failed_read_is_a_judge_error() {
    let mut tokens = Tokens::new(BufReader::new(b"12".chain(Broken)));
    assert!(matches!(tokens.integer("X"), Err(Failure::JudgeError(_))));
}

proptest! {
    #[test]
    fn integers_survive_any_whitespace_and_buffering(
        words in prop::collection::vec((any::<i64>(), 0..64u32, "[ \t\r\n\x0b\x0c]{1,3}"), 0..20),
        capacity in 1..40usize,
    ) {
        let text: String = words.iter().map(|(value, shift, gap)| format!("{gap}{}", value >> shift)).collect();
        let mut tokens = Tokens::new(BufReader::with_capacity(capacity, text.as_bytes()));
        for (value, shift, _) in words {
            prop_assert_eq!(tokens.integer("X"), Ok(value >> shift));
        }
        prop_assert_eq!(tokens.end(), Ok(()));
    }

    #[test]
    fn only_the_usual_spelling_is_an_integer(token in "[-+0-9]{1,3}|-?[0-9]{18,21}") {
        let expected = token.parse::<i64>().ok().filter(|value| value.to_string() == token);
        prop_assert_eq!(Tokens::new(token.as_bytes()).integer("X").ok(), expected);
    }

    #[test]
    fn messages_about_junk_are_short_and_printable(junk in prop::collection::vec(any::<u8>(), 0..200)) {
        let reason = refusal(b"?".chain(&junk[..]));
        prop_assert!(reason.len() < 140 && reason.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
    }
}
