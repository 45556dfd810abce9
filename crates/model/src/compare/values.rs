//! Equality of numbers and of JSON, by value and at any size.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::Comparison;

const MAX_DEPTH: usize = 128;

/// The sign, the digits without outer zeros, and where the point goes among them.
#[derive(Default, PartialEq)]
pub(super) struct Decimal(bool, String, i64);

impl Decimal {
    pub fn of(token: &[u8]) -> Option<Self> {
        let token = str::from_utf8(token).ok()?;
        let unsigned = token.strip_prefix('-').unwrap_or(token);
        let (digits, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let (digits, exponent) = (format!("{whole}{fraction}"), exponent.parse::<i32>().ok()?);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = digits.trim_start_matches('0');
        let point = significant.len() as i64 - fraction.len() as i64 + i64::from(exponent);
        Some(match significant.trim_end_matches('0') {
            "" => Self::default(),
            digits => Self(unsigned.len() < token.len(), digits.to_owned(), point),
        })
    }
}

pub(super) fn same_json(answer: &[u8], output: &[u8], comparison: Comparison) -> bool {
    let read = serde_json::from_slice::<&RawValue>;
    let (Ok(expected), Ok(found)) = (read(answer), read(output)) else {
        // Python also writes `NaN` and `Infinity`.
        return answer.trim_ascii() == output.trim_ascii();
    };
    let unwrapped = || serde_json::from_str::<[&RawValue; 1]>(expected.get());
    same(expected, found, comparison, MAX_DEPTH)
        || comparison.may_unwrap
            && unwrapped().is_ok_and(|[only]| same(only, found, comparison, MAX_DEPTH))
}

fn same(expected: &RawValue, found: &RawValue, comparison: Comparison, room: usize) -> bool {
    fn both<'a, T: serde::Deserialize<'a>>(left: &'a str, right: &'a str) -> Option<(T, T)> {
        serde_json::from_str(left).ok().zip(serde_json::from_str(right).ok())
    }
    let (expected, found) = (expected.get(), found.get());
    let inner = |left: &&RawValue, right: &&RawValue| same(left, right, comparison, room - 1);
    match expected.bytes().next() {
        _ if expected == found => true,
        _ if room == 0 => false,
        Some(b'[') => both::<Vec<&RawValue>>(expected, found).is_some_and(|(left, right)| {
            left.len() == right.len() && left.iter().zip(&right).all(|(a, b)| inner(a, b))
        }),
        Some(b'{') => both::<BTreeMap<String, &RawValue>>(expected, found).is_some_and(|(a, b)| {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| inner(a, b))
        }),
        Some(b'"') => both::<String>(expected, found)
            .is_some_and(|(left, right)| comparison.same_text(left.as_bytes(), right.as_bytes())),
        _ => comparison.same_number(as_number(expected), as_number(found)),
    }
}

/// The data sets compare as Python does, where `True` equals 1.
fn as_number(value: &str) -> &[u8] {
    match value {
        "true" => b"1",
        "false" => b"0",
        other => other.as_bytes(),
    }
}
