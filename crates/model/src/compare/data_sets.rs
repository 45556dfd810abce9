//! The comparisons of APPS's and LiveCodeBench's harnesses: line by line, with numbers by value.

use std::ops::Range;

use super::values::Decimal;
use super::{Comparison, Unit, is_space, tokens};

/// NumPy's `allclose`, which APPS uses.
const RELATIVE: f64 = 1e-5;
const ABSOLUTE: f64 = 1e-8;
/// From here on, neighbouring whole numbers may be the same `f64`.
const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

type Place = Option<Range<usize>>;

/// The first lines that differ, where `None` is the end of the text.
pub(super) fn first_other_line(
    answer: &[u8],
    output: &[u8],
    comparison: Comparison,
) -> Option<(Place, Place)> {
    let (mut expected, mut found) = (lines(answer, comparison), lines(output, comparison));
    loop {
        match (expected.next(), found.next()) {
            (None, None) => return None,
            (Some(a), Some(b)) if same_line(&answer[a.clone()], &output[b.clone()], comparison) => {
            }
            places => return Some(places),
        }
    }
}

/// Without the blanks at their ends. Empty lines count only for LiveCodeBench, and only between others.
fn lines(text: &[u8], comparison: Comparison) -> impl Iterator<Item = Range<usize>> {
    let whole = text.trim_ascii();
    let lines = whole.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let keeps_empty = comparison.unit == Unit::LiveCodeBench && !whole.is_empty();
    lines.filter(move |line| keeps_empty || !line.is_empty()).map(move |line| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        start..start + line.len()
    })
}

fn same_line(expected: &[u8], found: &[u8], comparison: Comparison) -> bool {
    fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
        line.split(|&byte| is_space(byte)).filter(|word| !word.is_empty())
    }
    if comparison.same_text(expected, found) {
        return true;
    }
    let same_word = |(expected, found): (&[u8], &[u8])| match comparison.unit {
        Unit::Apps => comparison.same_text(expected, found) || is_near(expected, found, comparison),
        // A line that differs at all must be numbers only.
        _ => {
            let same = |number| Some(number) == decimal(found);
            decimal(expected).is_some_and(same) || comparison.is_within_tolerance(expected, found)
        }
    };
    words(expected).count() == words(found).count()
        && words(expected).zip(words(found)).all(same_word)
}

fn decimal(word: &[u8]) -> Option<Decimal> {
    Decimal::of(word.strip_prefix(b"+").unwrap_or(word))
}

/// APPS lets whole numbers be near too, which passes wrong answers, and is not followed.
fn is_near(expected: &[u8], found: &[u8], comparison: Comparison) -> bool {
    let is_whole = |word: &[u8]| !word.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    if decimal(expected).is_some_and(|number| Some(number) == decimal(found)) {
        return true;
    }
    let wants_whole = is_whole(expected);
    if wants_whole && is_whole(found) {
        return false;
    }
    if comparison.has_tolerance() {
        return comparison.is_within_tolerance(expected, found);
    }
    let rounded = |number: f64| (number * 1000.0).round();
    tokens::number(expected).zip(tokens::number(found)).is_some_and(|(expected, found)| {
        // Another whole number stays wrong when it is printed with a point.
        if wants_whole && ((found - expected).abs() >= 0.5 || expected.abs() >= EXACT_BELOW) {
            return false;
        }
        (found - expected).abs() <= ABSOLUTE + RELATIVE * expected.abs()
            || rounded(expected).is_finite() && rounded(expected) == rounded(found)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_harness_forgives_its_own_differences() {
        // The answer, the output, and whether LiveCodeBench and APPS accept it.
        let table = [
            ("1 2\n3 4\n", "\n 1   2 \r\n3 4", [true, true]),
            ("1 2\n3 4\n", "1\n2 3 4\n", [false, false]),
            ("1\n2\n", "1\n\n2\n", [false, true]),
            ("2.50 07", "2.5 +7.0", [true, true]),
            ("a 1", "a  1", [false, true]),
            ("Yes", "YES", [false, false]),
            ("0.333333333", "0.3333333333333333", [false, true]),
            ("0.3333", "0.333", [false, true]),
            ("0.334", "0.333", [false, false]),
            ("1000000", "1000001", [false, false]),
            ("1000000007", "1000000008.0", [false, false]),
            ("1000000007", "1.0000000085e9", [false, false]),
            ("100000000000000001", "100000000000000000.0", [false, false]),
            ("1000000007", "1000000007.0", [true, true]),
            ("2", "1.9999999", [false, true]),
            ("1\n2", "2\n1", [false, false]),
            ("1", "", [false, false]),
            ("\n", "", [true, true]),
        ];
        for (answer, output, accepted) in table {
            let verdicts = ["match_live_code_bench", "match_apps"].map(|name| {
                let comparison = Comparison::from_args(&[name.to_owned()]).unwrap();
                first_other_line(answer.as_bytes(), output.as_bytes(), comparison).is_none()
            });
            assert_eq!(verdicts, accepted, "{answer:?} {output:?}");
        }
    }
}
