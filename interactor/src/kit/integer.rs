//! The one spelling of an integer that both readers take: no `+`, no leading zero, no `-0`.

/// Why a token is refused.
#[derive(Clone, Copy)]
pub(super) enum Flaw {
    Malformed,
    LeadingZero,
    Overflow,
}

impl Flaw {
    /// Completes a sentence whose subject is the token.
    pub(super) fn predicate(self) -> &'static str {
        match self {
            Flaw::Malformed => "is not an integer",
            Flaw::LeadingZero => "has a leading zero",
            Flaw::Overflow => "overflows 64 bits",
        }
    }
}

/// Parses a byte at a time, so that a bad token is known before it ends.
#[derive(Default)]
pub(super) struct Integer {
    negative: bool,
    has_digits: bool,
    magnitude: u64,
}

impl Integer {
    #[inline]
    pub(super) fn push(&mut self, byte: u8) -> Result<(), Flaw> {
        if !byte.is_ascii_digit() {
            if byte != b'-' || self.negative || self.has_digits {
                return Err(Flaw::Malformed);
            }
            self.negative = true;
            return Ok(());
        }
        if self.has_digits && self.magnitude == 0 {
            return Err(Flaw::LeadingZero);
        }
        let limit = i64::MAX.unsigned_abs() + u64::from(self.negative);
        if self.magnitude > limit / 10 {
            return Err(Flaw::Overflow);
        }
        self.has_digits = true;
        self.magnitude = self.magnitude * 10 + u64::from(byte - b'0');
        if self.magnitude > limit {
            return Err(Flaw::Overflow);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn finish(&self) -> Result<i64, Flaw> {
        match (self.has_digits, self.negative, self.magnitude) {
            (false, _, _) | (_, true, 0) => Err(Flaw::Malformed),
            (_, true, magnitude) => Ok((magnitude as i64).wrapping_neg()),
            (_, false, magnitude) => Ok(magnitude as i64),
        }
    }
}

/// Whitespace as C's `isspace` has it, which includes the vertical tab that Rust's omits.
#[inline]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
