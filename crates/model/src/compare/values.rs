//! Equality of numbers, by value and at any size.

/// The sign, the digits without outer zeros, and where the point goes among them.
#[derive(Default, PartialEq)]
pub(super) struct Decimal(bool, String, i64);

impl Decimal {
    pub(super) fn of(token: &[u8]) -> Option<Self> {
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
