//! The input validator of Lone Wolf.

use std::process::ExitCode;

use judge_interactor::{Input, Invalid};

/// The statement allows 100,000, but the length is odd.
const MAX_LENGTH: i64 = 99_999;
const MAX_VALUE: i64 = 1_000_000_000;

/// Validates standard input.
pub fn main() -> ExitCode {
    judge_interactor::validate_input(validate)
}

/// Reads one test, up to its last line break.
pub fn validate(input: &mut Input) -> Result<(), Invalid> {
    let length = input.integer("n", 1..=MAX_LENGTH)?;
    if length % 2 == 0 {
        return Err(input.invalid(format!("n is {length}, which is even")));
    }
    input.newline()?;
    let mut values = vec![input.integer("value", 1..=MAX_VALUE)?];
    for _ in 1..length {
        input.space()?;
        values.push(input.integer("value", 1..=MAX_VALUE)?);
    }
    if let Some(pair) = values.windows(2).find(|pair| pair[0] > pair[1]) {
        return Err(input.invalid(format!("{} comes before {}", pair[0], pair[1])));
    }
    if let Some(triple) = values.windows(3).find(|triple| triple[0] == triple[2]) {
        return Err(input.invalid(format!("{} occurs more than twice", triple[0])));
    }
    let pairs = values.windows(2).filter(|pair| pair[0] == pair[1]).count();
    let lone = values.len() - 2 * pairs;
    if lone != 1 {
        return Err(input.invalid(format!("{lone} values occur once, but only one may")));
    }
    input.newline()
}
