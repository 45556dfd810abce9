//! The words that choose a comparison: ICPC's arguments, and more for beginners' programs and data sets.

use super::{Comparison, Unit};

/// What of a program's output is compared with the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Exact,
    Tokens,
    Lines,
    Numbers,
    Contains,
    Regex,
}

impl Match {
    /// Each with its name and its meaning.
    #[doc(hidden)]
    pub const ALL: [(&str, Self, &str); 6] = [
        ("exact", Self::Exact, "Compare every character"),
        ("tokens", Self::Tokens, "Compare the words, ignoring the white space between them"),
        ("lines", Self::Lines, "Compare the lines, ignoring trailing spaces"),
        ("numbers", Self::Numbers, "Compare only the numbers, by value"),
        (
            "contains",
            Self::Contains,
            "The answer's lines must be somewhere in the output, in order",
        ),
        (
            "regex",
            Self::Regex,
            "The answer is a regular expression that must match somewhere in the output",
        ),
    ];

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// The checker's arguments with this in the place of their own match.
    #[doc(hidden)]
    pub fn laid_over(self, args: &[String]) -> Vec<String> {
        let own: &[&str] = match self {
            Self::Exact => &["case_sensitive", "space_change_sensitive"],
            Self::Tokens => &["case_sensitive"],
            Self::Lines => &["match_lines"],
            Self::Numbers => &["match_numbers"],
            Self::Contains => &["match_contains"],
            Self::Regex => &["match_regex"],
        };
        let is_match = |arg: &&str| {
            arg.starts_with("match_") || arg.ends_with("_sensitive") || *arg == "tokens_by_line"
        };
        let kept = args.iter().map(String::as_str).filter(|arg| !is_match(arg));
        own.iter().copied().chain(kept).map(str::to_owned).collect()
    }
}

pub const IGNORE_CASE: &str = "ignore_case";

impl Comparison {
    /// Reads the default validator's arguments.
    pub fn from_args(args: &[String]) -> Result<Self, String> {
        let mut comparison = Self::default();
        let mut args = args.iter();
        while let Some(flag) = args.next() {
            let mut tolerance = || {
                let value = args
                    .next()
                    .and_then(|value| value.parse::<f64>().ok())
                    .filter(|value| value.is_finite() && *value >= 0.0);
                value
                    .map(Some)
                    .ok_or_else(|| format!("the checker argument `{flag}` needs a number after it"))
            };
            match flag.as_str() {
                "match_lines" => comparison.unit = Unit::Lines,
                "tokens_by_line" => comparison.unit = Unit::TokensByLine,
                "match_numbers" => comparison.unit = Unit::Numbers,
                "match_contains" => comparison.unit = Unit::Contained,
                "match_regex" => comparison.unit = Unit::Pattern,
                "match_apps" => comparison.unit = Unit::Apps,
                "match_live_code_bench" => comparison.unit = Unit::LiveCodeBench,
                "equal_decimals" => comparison.equal_decimals = true,
                IGNORE_CASE => comparison.ignores_case = true,
                "case_sensitive" => comparison.case_sensitive = true,
                "space_change_sensitive" => comparison.space_sensitive = true,
                "float_absolute_tolerance" => comparison.absolute = tolerance()?,
                "float_relative_tolerance" => comparison.relative = tolerance()?,
                "float_tolerance" => [comparison.absolute, comparison.relative] = [tolerance()?; 2],
                _ => return Err(format!("the default checker has no argument `{flag}`")),
            }
        }
        let is_by_line = matches!(
            comparison.unit,
            Unit::Lines | Unit::TokensByLine | Unit::Contained | Unit::Pattern
        );
        if is_by_line && comparison.has_tolerance() {
            return Err("a tolerance needs tokens or numbers to be compared, not lines".to_owned());
        }
        if is_by_line && (comparison.case_sensitive || comparison.space_sensitive) {
            let cause = "the checker arguments `match_lines` and `tokens_by_line` cannot be combined with others";
            return Err(cause.to_owned());
        }
        comparison.case_sensitive |= comparison.unit != Unit::Tokens;
        Ok(comparison)
    }
}
