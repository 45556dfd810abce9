//! The input validator of Portal.

use std::process::ExitCode;

use judge_interactor::{Input, Invalid};

const MAX_OPERATIONS: i64 = 100_000;
const MAX_VALUE: i64 = 1_000_000_000;

/// Validates standard input.
pub fn main() -> ExitCode {
    judge_interactor::validate_input(validate)
}

/// Reads one test, up to its last line break.
pub fn validate(input: &mut Input) -> Result<(), Invalid> {
    let operations = input.integer("q", 1..=MAX_OPERATIONS)?;
    input.newline()?;
    for _ in 0..operations {
        let kind = input.integer("type", 1..=4)?;
        if kind == 1 || kind == 2 {
            input.space()?;
            input.integer("dir", 0..=3)?;
        }
        if kind == 1 || kind == 3 {
            input.space()?;
            input.integer("val", 0..=MAX_VALUE)?;
        }
        input.newline()?;
    }
    Ok(())
}
