//! The input validator of Clone.

use std::process::ExitCode;

use judge_interactor::{Input, Invalid};

const MAX_START_LENGTH: i64 = 100_000;
const MAX_OPERATIONS: i64 = 100_000;
const MAX_VALUE: i64 = 1_000_000_000;

/// Validates standard input.
pub fn main() -> ExitCode {
    judge_interactor::validate_input(validate)
}

/// Reads one test, up to its last line break.
pub fn validate(input: &mut Input) -> Result<(), Invalid> {
    let mut length = input.integer("n", 1..=MAX_START_LENGTH)?;
    input.newline()?;
    for index in 0..length {
        if index > 0 {
            input.space()?;
        }
        input.integer("value", 1..=MAX_VALUE)?;
    }
    input.newline()?;
    let operations = input.integer("q", 1..=MAX_OPERATIONS)?;
    input.newline()?;
    for _ in 0..operations {
        match input.integer("type", 1..=3)? {
            1 => {
                input.space()?;
                input.integer("v", 1..=MAX_VALUE)?;
                length += 1;
            }
            2 if length == 0 => return Err(input.invalid("a removal from an empty line")),
            2 => length -= 1,
            _ if length == 0 => return Err(input.invalid("a query on an empty line")),
            _ => {
                input.space()?;
                let left = input.integer("l", 1..=length)?;
                input.space()?;
                let right = input.integer("r", left..=length)?;
                input.space()?;
                input.integer("k", 1..=right - left + 1)?;
            }
        }
        input.newline()?;
    }
    Ok(())
}
