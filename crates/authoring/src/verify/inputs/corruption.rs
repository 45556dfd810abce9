//! Corrupts valid inputs slightly, to see whether the validators notice.

use std::collections::BTreeSet;
use std::ops::Range;

use futures_util::future::try_join_all;
use judge_formats::jury::validate::Refusal;
use judge_model::{Data, Result, Test};

use super::Validator;
use crate::verify::findings::{because, listed};
use crate::verify::{Audit, Finding, Kind};

/// How many tests are looked at to learn what the input format allows.
const TESTS_SEEN: usize = 64;
const BYTES_SEEN: u64 = 4 << 10;
/// Each corruption goes into the first of this many tests that has a place for it.
const SAMPLES: usize = 4;
const LARGEST_SAMPLE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Corruption {
    LeadingBlank,
    DoubleBlank,
    TrailingBlank,
    EmptyLine,
    LeadingZero,
    TrailingText,
}

impl Corruption {
    const ALL: [Self; 6] = [
        Self::LeadingBlank,
        Self::DoubleBlank,
        Self::TrailingBlank,
        Self::EmptyLine,
        Self::LeadingZero,
        Self::TrailingText,
    ];

    fn description(self) -> &'static str {
        match self {
            Self::LeadingBlank => "a space before the first line",
            Self::DoubleBlank => "a doubled blank",
            Self::TrailingBlank => "a space at the end of the last line",
            Self::EmptyLine => "an empty line at the end",
            Self::LeadingZero => "a leading zero on the first number",
            Self::TrailingText => "a line of text after the end",
        }
    }

    /// `None` if the text, which ends in a newline, has no place for it.
    fn apply(self, text: &[u8]) -> Option<Vec<u8>> {
        let (at, inserted) = match self {
            Self::LeadingBlank => (0, " "),
            Self::DoubleBlank => (memchr::memchr(b' ', text)?, " "),
            Self::TrailingBlank => (text.len().checked_sub(1)?, " "),
            Self::EmptyLine => (text.len(), "\n"),
            Self::LeadingZero => (first_number(text)?.start, "0"),
            Self::TrailingText => (text.len(), "~trailing~ #text#\n"),
        };
        Some([&text[..at], inserted.as_bytes(), &text[at..]].concat())
    }

    /// Whether a valid input already looks like this, as free text and strings of digits do.
    fn occurs_in(self, text: &[u8]) -> bool {
        let contains = |part: &str| memchr::memmem::find(text, part.as_bytes()).is_some();
        match self {
            Self::LeadingBlank => text.starts_with(b" "),
            Self::DoubleBlank => contains("  "),
            Self::TrailingBlank => contains(" \n"),
            Self::EmptyLine => text.ends_with(b"\n\n"),
            Self::LeadingZero => {
                first_number(text).is_some_and(|digits| matches!(text[digits], [b'0', _, ..]))
            }
            Self::TrailingText => false,
        }
    }
}

/// The digits of the first token that is a whole number. More than fit in 64 bits are a string.
fn first_number(text: &[u8]) -> Option<Range<usize>> {
    let mut start = 0;
    text.split(u8::is_ascii_whitespace).find_map(|token| {
        let end = start + token.len();
        start = end + 1;
        let digits = token.strip_prefix(b"-").unwrap_or(token);
        let is_number = (1..=19).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
        is_number.then(|| end - digits.len()..end)
    })
}

/// What the validators said of one spoiled test.
struct Attempt<'a> {
    corruption: Corruption,
    test: &'a Test,
    refusal: Option<Refusal>,
}

pub(super) async fn probe(
    audit: &Audit<'_>,
    validator: &Validator<'_>,
    refused: &BTreeSet<usize>,
) -> Result<()> {
    let tests = &audit.problem.task.tests;
    let mut corruptions = Corruption::ALL.to_vec();
    let mut samples = Vec::new();
    for index in (0..tests.len()).step_by(tests.len().div_ceil(TESTS_SEEN).max(1)) {
        let test = &tests[index];
        let mut head = test.input.head(BYTES_SEEN)?;
        head.retain(|&byte| byte != b'\r');
        if refused.contains(&index) || head.contains(&0) {
            continue;
        }
        corruptions.retain(|corruption| !corruption.occurs_in(&head));
        if samples.len() < SAMPLES && (1..=LARGEST_SAMPLE).contains(&test.input.size()?) {
            samples.push((test, audit.problem.task.text.read(&test.input)?));
        }
    }
    let attempts = corruptions.into_iter().filter_map(|corruption| {
        let (test, input) =
            samples.iter().find_map(|(test, text)| Some((*test, corruption.apply(text)?)))?;
        let spoiled = Test { input: Data::bytes(input), ..test.clone() };
        Some(async move {
            let refusal = validator.refusal_of_raw(&spoiled).await?;
            Result::<_>::Ok(Attempt { corruption, test, refusal })
        })
    });
    let attempts = try_join_all(attempts).await?;
    report_accepted(audit, &attempts);
    report_crashes(audit, &attempts);
    Ok(())
}

fn report_accepted(audit: &Audit<'_>, attempts: &[Attempt<'_>]) {
    let accepted = || attempts.iter().filter(|attempt| attempt.refusal.is_none());
    let Some(first) = accepted().next() else {
        return;
    };
    let validators = audit.problem.input_validators.iter();
    let names = listed(validators.map(|validator| &validator.source.name), "and");
    let message = format!("an input with {} gets past {names}", corruptions(accepted()));
    audit.found(Finding::new(Kind::SpoiledInputAccepted, &names, message).on(&first.test.name));
}

fn report_crashes(audit: &Audit<'_>, attempts: &[Attempt<'_>]) {
    let crashes = attempts.iter().filter_map(|attempt| {
        let refusal = attempt.refusal.as_ref()?;
        refusal.crashed.then_some((attempt, refusal))
    });
    let Some((first, Refusal { validator, message, .. })) = crashes.clone().next() else {
        return;
    };
    let its_own = crashes.filter(|(_, refusal)| refusal.validator == *validator);
    let corruptions = corruptions(its_own.map(|(attempt, _)| attempt));
    let crashes = format!("crashes on an input with {corruptions}{}", because(message));
    audit.found(Finding::that(Kind::SpoiledInputCrash, validator, crashes).on(&first.test.name));
}

fn corruptions<'a>(attempts: impl Iterator<Item = &'a Attempt<'a>>) -> String {
    listed(attempts.map(|attempt| attempt.corruption.description()), "or")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_number_gets_a_leading_zero() {
        let spoiled = |text: &str| Corruption::LeadingZero.apply(text.as_bytes());
        assert_eq!(spoiled("a1 1.5 -7 3\n").unwrap(), b"a1 1.5 -07 3\n");
        assert_eq!(spoiled("abc - x9\n"), None);
        assert_eq!(spoiled("10101010101010101010101\n"), None);
    }

    proptest! {
        #[test]
        fn a_spoiled_text_shows_its_spoil(text in "[a-c0-9 \n-]{0,15}\n") {
            for corruption in Corruption::ALL.into_iter().filter(|corruption| *corruption != Corruption::TrailingText) {
                if let Some(spoiled) = corruption.apply(text.as_bytes()) {
                    prop_assert_eq!(spoiled.len(), text.len() + 1);
                    prop_assert!(corruption.occurs_in(&spoiled), "{:?}", corruption);
                }
            }
        }
    }
}
