//! The mistakes that can be planted in a number.

use super::change::Mistake;

/// From here on a number is a size, a bound or a modulus, not a step.
const LARGE: u128 = 100;

pub(super) fn replacements(literal: &str) -> Vec<(Mistake, String)> {
    let (sign, unsigned) = literal.split_at(usize::from(literal.starts_with('-')));
    let digits = unsigned.replace(['_', '\''], "");
    let Some((value, suffix)) = integer(&digits) else {
        let written = |(mistake, value)| (mistake, format!("{sign}{value:?}"));
        return Vec::from_iter(float(&digits).map(written));
    };
    let written = |(mistake, value): (Mistake, u128)| (mistake, format!("{sign}{value}{suffix}"));
    let mut all: Vec<_> = nearby(value).into_iter().map(written).collect();
    // `1LL * a * b` is how C++ avoids an overflow.
    if suffix.ends_with(['l', 'L']) {
        all.push((Mistake::NarrowType, format!("{sign}{value}")));
    }
    all
}

fn nearby(value: u128) -> Vec<(Mistake, u128)> {
    match value {
        0 => vec![(Mistake::OffByOne, 1)],
        1 => vec![(Mistake::OffByOne, 0), (Mistake::OffByOne, 2)],
        2..LARGE => vec![(Mistake::Constant, value - 1), (Mistake::Constant, value + 1)],
        _ => {
            // An array of 100005 has slack, and the mistake is to leave none.
            let round = value - value % 10_u128.pow(value.ilog10());
            let tight = if (1..LARGE).contains(&(value - round)) { round } else { value - 1 };
            vec![(Mistake::Size, tight), (Mistake::Size, value / 2)]
        }
    }
}

/// The value and the type's suffix.
fn integer(digits: &str) -> Option<(u128, &str)> {
    let (radix, rest) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', b'o' | b'O', ..] => (8, &digits[2..]),
        _ => (10, digits),
    };
    let (number, suffix) =
        rest.split_at(rest.find(|c: char| !c.is_digit(radix)).unwrap_or(rest.len()));
    let is_suffix = suffix.is_empty()
        || suffix.starts_with(['u', 'U', 'l', 'L', 'i'])
            && suffix.chars().all(char::is_alphanumeric);
    Some((u128::from_str_radix(number, radix).ok().filter(|_| is_suffix)?, suffix))
}

fn float(digits: &str) -> Option<(Mistake, f64)> {
    Some(match digits.parse::<f64>().ok().filter(|value| value.is_finite())? {
        value if value >= LARGE as f64 => (Mistake::Size, value / 2.0),
        // A tolerance that is too loose.
        value if value > 0.0 && value < 1e-3 => (Mistake::Constant, 0.01),
        value => (Mistake::Constant, value + 1.0),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_their_sign_and_suffix() {
        let cases: [(&str, &[&str]); 9] = [
            ("0", &["1"]),
            ("-1", &["-0", "-2"]),
            ("1LL", &["0LL", "2LL", "1"]),
            ("100'005", &["100000", "50002"]),
            ("200_000usize", &["199999usize", "100000usize"]),
            ("0x1f", &["30", "32"]),
            ("2e5", &["100000.0"]),
            ("1e-9", &["0.01"]),
            ("long long", &[]),
        ];
        for (literal, expected) in cases {
            let found: Vec<_> =
                super::replacements(literal).into_iter().map(|(_, text)| text).collect();
            assert_eq!(found, expected, "{literal}");
        }
    }
}
