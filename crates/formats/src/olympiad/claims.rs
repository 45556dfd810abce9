//! What authors say of their solutions, as rules.

use judge_model::Verdict::{self, Ac, Ile, Mle, Ole, Rte, Tle, Wa};

use crate::problem::expectation::{Rule, Share, TimeBound};

/// Each but the first says what happens on some test, and leaves the others open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Claim {
    Correct,
    Partial,
    Gets(&'static [Verdict]),
    /// It fails, or earns only a part.
    Imperfect,
}

pub(super) const WRONG: Claim = Claim::Gets(&[Wa]);
pub(super) const SLOW: Claim = Claim::Gets(&[Tle, Ile]);
/// CMS and TPS take a full memory for a crash.
pub(super) const CRASHES: Claim = Claim::Gets(&[Rte, Mle, Ole]);
pub(super) const FAILS: Claim = Claim::Gets(&[Wa, Tle, Ile, Rte, Mle, Ole]);

impl Claim {
    /// `None` for `tests` is all of them.
    pub(super) fn rule(self, origin: String, tests: Option<Vec<usize>>) -> Rule {
        let mut rule = Rule { origin, tests, ..Rule::default() };
        match self {
            Self::Correct => {
                (rule.permitted, rule.share) = (vec![Ac], Some(Share::NoPart));
                rule.time_bound = Some(TimeBound::Lower);
            }
            Self::Partial => rule.share = Some(Share::SomePart),
            Self::Imperfect => rule.share = Some(Share::NotAll),
            Self::Gets(verdicts) => {
                rule.required = verdicts.to_vec();
                rule.time_bound = (self == SLOW).then_some(TimeBound::Upper);
            }
        }
        rule
    }
}
