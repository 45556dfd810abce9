//! The looser rules under which a failed test would have passed.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Comparison, Match, Unit};

/// In JSON it is the command line's flags for it: `--match numbers --ignore-case`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Leniency {
    pub matching: Option<Match>,
    pub ignores_case: bool,
    pub ignores_exit_status: bool,
}

impl Leniency {
    pub const IGNORE_EXIT_STATUS: Self =
        Self { matching: None, ignores_case: false, ignores_exit_status: true };
}

/// The comparisons that accept more than these arguments do, the strictest first.
pub fn looser(args: &[String]) -> Vec<(Leniency, Comparison)> {
    let Ok(own) = Comparison::from_args(args) else { return Vec::new() };
    let matches: &[Match] = match own.unit {
        Unit::Tokens if own.space_sensitive => {
            &[Match::Lines, Match::Tokens, Match::Contains, Match::Numbers]
        }
        Unit::Lines | Unit::TokensByLine => &[Match::Tokens, Match::Contains, Match::Numbers],
        Unit::Tokens => &[Match::Contains, Match::Numbers],
        Unit::Contained => &[Match::Numbers],
        Unit::Numbers | Unit::Pattern => &[],
        Unit::Apps | Unit::LiveCodeBench => return Vec::new(),
    };
    let caseless = |(leniency, comparison)| {
        (
            Leniency { ignores_case: true, ..leniency },
            Comparison { ignores_case: true, ..comparison },
        )
    };
    let mut all = vec![caseless((Leniency::default(), own))];
    for &matching in matches {
        if let Ok(comparison) = Comparison::from_args(&matching.laid_over(args)) {
            let looser = (Leniency { matching: Some(matching), ..Leniency::default() }, comparison);
            all.extend([looser, caseless(looser)]);
        }
    }
    all
}

impl fmt::Display for Leniency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut flags = Vec::new();
        if let Some(matching) = self.matching {
            flags.extend(["--match", matching.name()]);
        }
        if self.ignores_case {
            flags.push("--ignore-case");
        }
        if self.ignores_exit_status {
            flags.push("--ignore-exit-status");
        }
        f.write_str(&flags.join(" "))
    }
}

impl From<Leniency> for String {
    fn from(leniency: Leniency) -> Self {
        leniency.to_string()
    }
}

impl TryFrom<String> for Leniency {
    type Error = String;

    fn try_from(flags: String) -> Result<Self, String> {
        let mut leniency = Self::default();
        let mut words = flags.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "--ignore-case" => leniency.ignores_case = true,
                "--ignore-exit-status" => leniency.ignores_exit_status = true,
                "--match" => {
                    let name = words.next().unwrap_or_default();
                    let known = Match::ALL.iter().find(|(own, ..)| *own == name);
                    leniency.matching =
                        Some(known.ok_or(format!("`{name}` is not a way to match output"))?.1);
                }
                _ => return Err(format!("`{word}` is not a looser way to match")),
            }
        }
        Ok(leniency)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_in_stored_results_are_read_and_written_alike() {
        for flags in ["--ignore-case", "--match contains --ignore-case", "--ignore-exit-status"] {
            assert_eq!(Leniency::try_from(flags.to_owned()).unwrap().to_string(), flags);
        }
        assert!(Leniency::try_from("--match".to_owned()).is_err());
    }
}
