//! Comparisons that pass over what else a program prints: only its numbers, or only the answer's lines.

use std::ops::Range;

use super::tokens::{Mismatch, Token};
use super::{Comparison, is_space};

/// Where the text has numbers, even within words: `-3`, `2.50`, `.5`, `1e-3`.
pub(super) fn numbers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
    let is_one_of = |at: usize, bytes: &[u8]| text.get(at).is_some_and(|it| bytes.contains(it));
    let past_digits = move |at: usize| (at..).find(|&at| !is_digit(at)).unwrap_or(at);
    let mut end = 0;
    std::iter::from_fn(move || {
        let first = (end..text.len()).find(|&at| is_digit(at))?;
        let mut start = first - usize::from(has_point(&text[..first]));
        end = past_digits(first);
        if start == first && is_one_of(end, b".") && is_digit(end + 1) {
            end = past_digits(end + 1);
        }
        let exponent = end + 1 + usize::from(is_one_of(end + 1, b"+-"));
        if is_one_of(end, b"eE") && is_digit(exponent) {
            end = past_digits(exponent);
        }
        start -= sign_length(&text[..start]);
        Some(start..end)
    })
}

/// Whether what comes before some digits makes them a fraction. The dots in `is...5` do not.
fn has_point(before: &[u8]) -> bool {
    let rest = before.strip_suffix(b".");
    rest.is_some_and(|rest| {
        !rest.last().is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'.')
    })
}

/// Of the minus before a number, as in `-5`, `−5` and `-$5`. The dash in `5-3` is none.
fn sign_length(before: &[u8]) -> usize {
    let without = |text, ends: &[&str]| {
        ends.iter().find_map(|end| <[u8]>::strip_suffix(text, end.as_bytes()))
    };
    let rest = without(without(before, &["$", "€", "£"]).unwrap_or(before), &["-", "−"]);
    let rest =
        rest.filter(|it| !it.last().is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'-'));
    rest.map_or(0, |rest| before.len() - rest.len())
}

/// With a plain minus, and no currency.
fn plain(number: &[u8]) -> Vec<u8> {
    let sign = number.iter().take_while(|byte| !byte.is_ascii_digit() && **byte != b'.').count();
    [&b"-"[..sign.min(1)], &number[sign..]].concat()
}

pub(super) fn first_other_number(
    answer: &[u8],
    output: &[u8],
    comparison: Comparison,
) -> Option<Mismatch> {
    let (mut wanted, mut printed) = (numbers(answer), numbers(output));
    loop {
        match (wanted.next(), printed.next()) {
            (None, None) => return None,
            (Some(expected), Some(found))
                if comparison.same_number(
                    &plain(&answer[expected.clone()]),
                    &plain(&output[found.clone()]),
                ) => {}
            (expected, found) => return Some(mismatch(answer, expected, output, found)),
        }
    }
}

/// Each line of the answer must be in the output, in their order, and not within a longer word or number.
pub(super) fn first_missing_line(
    answer: &[u8],
    output: &[u8],
    comparison: Comparison,
) -> Option<Mismatch> {
    let printed = evened(output, comparison.ignores_case);
    let (mut searched, mut start) = (0, 0);
    for line in answer.split_inclusive(|&byte| byte == b'\n') {
        let place = start..start + line.trim_ascii_end().len();
        start += line.len();
        match end_of(&evened(line, comparison.ignores_case), &printed, searched) {
            Some(end) => searched = end,
            None => return Some(mismatch(answer, Some(place), output, None)),
        }
    }
    None
}

/// With one blank between its words.
fn evened(text: &[u8], ignores_case: bool) -> Vec<u8> {
    let mut even = Vec::with_capacity(text.len());
    for word in text.split(|&byte| is_space(byte)).filter(|word| !word.is_empty()) {
        even.extend((!even.is_empty()).then_some(b' '));
        match str::from_utf8(word) {
            Ok(word) if ignores_case => even.extend(word.to_lowercase().bytes()),
            _ => even.extend(word),
        }
    }
    even
}

fn end_of(line: &[u8], text: &[u8], mut from: usize) -> Option<usize> {
    let (Some(first), Some(last)) = (line.first(), line.last()) else { return Some(from) };
    let (starts_word, ends_word) = (is_in_word(first_char(line)), is_in_word(last_char(line)));
    // As in `3.5` and `1,000`.
    let is_separator = |byte: &u8| matches!(byte, b'.' | b',');
    let finder = memchr::memmem::Finder::new(line);
    loop {
        let start = from + finder.find(&text[from..])?;
        let (before, after) = (&text[..start], &text[start + line.len()..]);
        let follows_digits =
            matches!(before, [.., digit, byte] if digit.is_ascii_digit() && is_separator(byte));
        let has_more_digits =
            matches!(after, [byte, digit, ..] if is_separator(byte) && digit.is_ascii_digit());
        let is_within = starts_word && is_in_word(last_char(before))
            || ends_word && is_in_word(first_char(after))
            || first.is_ascii_digit()
                && (follows_digits || has_point(before) || sign_length(before) > 0)
            || last.is_ascii_digit() && has_more_digits;
        if !is_within {
            return Some(start + line.len());
        }
        // No match can start within the word that this one started in.
        let word = text[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        from = start + word.max(1);
    }
}

/// Chinese and Japanese put no blanks between words.
fn is_in_word(c: Option<char>) -> bool {
    c.is_some_and(|c| c.is_alphanumeric() && c < '\u{2e80}')
}

fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

fn last_char(text: &[u8]) -> Option<char> {
    text[text.len().saturating_sub(4)..].utf8_chunks().last()?.valid().chars().next_back()
}

/// A side without a place has ended.
pub(super) fn mismatch(
    answer: &[u8],
    expected: Option<Range<usize>>,
    output: &[u8],
    found: Option<Range<usize>>,
) -> Mismatch {
    let token = |text: &[u8], place: Option<Range<usize>>| {
        let offset = place.as_ref().map_or(text.trim_ascii_end().len(), |place| place.start);
        Token {
            text: place.map(|place| text[place].to_vec()),
            line: 1 + memchr::memchr_iter(b'\n', &text[..offset]).count() as u64,
            offset: offset as u64,
        }
    };
    let number = if output.trim_ascii().is_empty() { 1 } else { 2 };
    Mismatch { expected: token(answer, expected), found: token(output, found), number }
}
