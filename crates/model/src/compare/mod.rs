//! The ICPC default output validator, streaming and in flat memory.
//!
//! Three comparisons run in turn, each slower and more lenient than the last:
//! bytes, bytes with spacing and case evened out, and tokens. Only the last
//! can reject, so it alone defines what is right. `match_lines` and `tokens_by_line` put lines
//! in the place of tokens. The `loose` comparisons, a `pattern` and those of `data_sets` hold both texts in memory.

mod arguments;
mod context;
mod data_sets;
mod difference;
mod leniency;
mod lines;
mod loose;
mod pattern;
mod quick;
mod tokens;
mod values;

pub use arguments::{IGNORE_CASE, Match};
pub use difference::{ContextLine, Difference};
pub use leniency::{Leniency, looser};
use tokens::{Mismatch, Token};
use values::Decimal;

use crate::data::Data;
use crate::error::{Error, Explain, Result};
use crate::normalize::{Flaws, Text};
use crate::text;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    unit: Unit,
    case_sensitive: bool,
    /// Of any alphabet, where ICPC's default knows only ASCII's.
    ignores_case: bool,
    space_sensitive: bool,
    /// `2.50` equals `2.5`, and `2.0` equals `2`; but `02` does not. A tolerance is not for whole numbers.
    equal_decimals: bool,
    absolute: Option<f64>,
    relative: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Unit {
    #[default]
    Tokens,
    Lines,
    /// Within a line, any run of blanks equals any other.
    TokensByLine,
    Numbers,
    Contained,
    /// The answer is a regular expression.
    Pattern,
    Apps,
    LiveCodeBench,
}

impl Comparison {
    pub fn lines() -> Self {
        Self { unit: Unit::Lines, case_sensitive: true, ..Self::default() }
    }

    /// The larger of the two.
    pub fn tolerance(&self) -> f64 {
        self.absolute.unwrap_or(0.0).max(self.relative.unwrap_or(0.0))
    }

    /// The first whole number in the answer for which the next one would pass.
    pub fn loose_whole_number<'a>(&self, answer: &'a [u8]) -> Option<&'a [u8]> {
        answer.split(|&byte| is_space(byte)).find(|token| {
            let digits = token.strip_prefix(b"-").unwrap_or(token);
            let is_loose =
                |number: f64| self.has_tolerance() && self.is_close(number, number + 1.0);
            digits.iter().all(u8::is_ascii_digit) && tokens::number(token).is_some_and(is_loose)
        })
    }

    /// Whether answers are regular expressions, which an equal output need not match.
    pub fn is_pattern(&self) -> bool {
        self.unit == Unit::Pattern
    }

    /// Fails if the answer cannot be used as a regular expression.
    pub fn check_pattern(self, answer: &Data, text: Text) -> Result<()> {
        let compiled = pattern::compile(&text.read(answer)?, self);
        compiled.map(drop).map_err(|cause| Error::at(answer.location(), cause))
    }

    fn has_tolerance(&self) -> bool {
        self.absolute.is_some() || self.relative.is_some()
    }

    fn same_text(&self, expected: &[u8], found: &[u8]) -> bool {
        let lower = |text| str::from_utf8(text).ok().map(str::to_lowercase);
        expected == found
            || (!self.case_sensitive || self.ignores_case) && expected.eq_ignore_ascii_case(found)
            || self.ignores_case && lower(expected).is_some_and(|it| Some(it) == lower(found))
    }

    fn same_number(&self, expected: &[u8], found: &[u8]) -> bool {
        self.is_within_tolerance(expected, found)
            || Decimal::of(expected).is_some_and(|it| Some(it) == Decimal::of(found))
    }

    fn is_within_tolerance(&self, expected: &[u8], found: &[u8]) -> bool {
        self.has_tolerance()
            && tokens::number(expected)
                .zip(tokens::number(found))
                .is_some_and(|(expected, found)| self.is_close(expected, found))
    }

    fn is_close(&self, expected: f64, found: f64) -> bool {
        let allowed =
            self.absolute.unwrap_or(0.0).max(self.relative.unwrap_or(0.0) * expected.abs());
        // An error exactly at the tolerance in decimal can land just past it in binary.
        let rounding = 2.0 * f64::EPSILON * expected.abs().max(found.abs()).max(allowed);
        (found - expected).abs() <= allowed + rounding.min(allowed / 2.0)
    }
}

fn is_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') < 5)
}

/// `None` if the output is right; else a one-line message and the place.
pub fn compare(
    answer: &Data,
    output: &Data,
    comparison: Comparison,
    text: Text,
) -> Result<Option<(String, Difference)>> {
    let failed = |error| Error::at(answer.location(), error);
    if !comparison.is_pattern()
        && answer.size()? == output.size()?
        && quick::same_bytes(answer.reader()?, output.reader()?, output.size()?).map_err(failed)?
    {
        return Ok(None);
    }
    let is_spacing_free = !comparison.space_sensitive && comparison.unit == Unit::Tokens;
    let needs_normalizing = !is_spacing_free || text.recodes(answer)?;
    let (answer, flaws) = if needs_normalizing {
        normalized(answer, text)?
    } else {
        (answer.clone(), Flaws::default())
    };
    let answer = &answer;
    // An answer without a last newline is met by an output without one too.
    if flaws.no_last_newline
        && !comparison.is_pattern()
        && answer.size()? == output.size()? + 1
        && quick::same_bytes(answer.reader()?, output.reader()?, output.size()?).map_err(failed)?
    {
        return Ok(None);
    }
    let fold_case = !comparison.case_sensitive;
    if is_spacing_free
        && quick::same_tokens(answer.reader()?, output.reader()?, fold_case).map_err(failed)?
    {
        return Ok(None);
    }
    let (unit, mismatch) = first_mismatch(answer, output, comparison)?;
    let Some(Mismatch { expected, found, number }) = mismatch else {
        return Ok(None);
    };
    let shown = |token: &Token| token.text.as_ref().map(|text| text::one_line(text, 60));
    let difference = Difference {
        line: found.line,
        expected: shown(&expected),
        found: shown(&found),
        expected_context: context::around(answer.reader()?, &expected).map_err(failed)?,
        found_context: context::around(output.reader()?, &found).map_err(failed)?,
    };
    let (place, is_first_line) = (format!("line {}", found.line), expected.line == 1);
    let message = match (&difference.expected, &difference.found) {
        (Some(expected), None) if number == 1 => format!("printed nothing; expected `{expected}`"),
        (Some(expected), None) if unit == Unit::Pattern => {
            format!("the output does not match the pattern `{expected}`")
        }
        (Some(expected), None) if unit == Unit::Contained => {
            let order = if is_first_line { "" } else { " after the lines before it" };
            format!("the output does not have `{expected}`{order}")
        }
        (None, Some(found)) if unit == Unit::Numbers => {
            format!("{place}: expected no more numbers, found `{found}`")
        }
        (Some(expected), None) => {
            format!("{place}: the output ends, but `{expected}` was expected")
        }
        (None, found) => format!(
            "{place}: expected the end of the output, found `{}`",
            found.as_deref().unwrap_or_default()
        ),
        (Some(expected), Some(found)) if expected == found => {
            format!("{place}: the token `{found}` differs further on")
        }
        (Some(expected), Some(found)) => format!(
            "{place}: expected `{expected}`, found `{found}`{}",
            remark(expected, found, comparison)
        ),
    };
    Ok(Some((message, difference)))
}

/// Also gives the unit that was compared.
fn first_mismatch(
    answer: &Data,
    output: &Data,
    comparison: Comparison,
) -> Result<(Unit, Option<Mismatch>)> {
    let unit = comparison.unit;
    let streamed = |found: std::io::Result<_>| Ok((unit, found.at(answer.location())?));
    let (expected, found) = match unit {
        Unit::Tokens => {
            return streamed(tokens::first_mismatch(
                answer.reader()?,
                output.reader()?,
                comparison,
            ));
        }
        Unit::Lines | Unit::TokensByLine => {
            return streamed(lines::first_mismatch(answer.reader()?, output.reader()?, comparison));
        }
        _ => (answer.head(u64::MAX)?, output.head(u64::MAX)?),
    };
    let whole = |text: &[u8]| Some(0..text.trim_ascii_end().len()).filter(|it| !it.is_empty());
    let mismatch = match unit {
        Unit::Apps | Unit::LiveCodeBench => {
            data_sets::first_other_line(&expected, &found, comparison)
                .map(|(line, other)| loose::mismatch(&expected, line, &found, other))
        }
        Unit::Numbers if loose::numbers(&expected).next().is_some() => {
            loose::first_other_number(&expected, &found, comparison)
        }
        Unit::Contained if whole(&expected).is_some() => {
            loose::first_missing_line(&expected, &found, comparison)
        }
        Unit::Pattern if whole(&expected).is_some() => {
            let pattern = pattern::compile(&expected, comparison).map_err(Error::input)?;
            pattern::mismatch(&pattern, &expected, &found)
        }
        // With nothing to look for, any output would pass.
        _ => {
            return first_mismatch(answer, output, Comparison { unit: Unit::Tokens, ..comparison });
        }
    };
    Ok((unit, mismatch))
}

fn remark(expected: &str, found: &str, comparison: Comparison) -> String {
    match (tokens::number(expected.as_bytes()), tokens::number(found.as_bytes())) {
        (Some(expected), Some(found)) if comparison.has_tolerance() && expected != found => {
            format!(" (off by {:.1e}, past the tolerance)", (found - expected).abs())
        }
        _ if expected.eq_ignore_ascii_case(found) => " (letter case matters)".to_owned(),
        _ => String::new(),
    }
}

fn normalized(answer: &Data, text: Text) -> Result<(Data, Flaws)> {
    let mut file = tempfile::tempfile().cannot("make a temporary file")?;
    let flaws = text.write(answer, &mut file)?;
    Ok((Data::Open(file.into()), flaws))
}

#[cfg(test)]
mod tests;
