//! The verdict of one run: a pure function of what happened.

use super::facts::Fault;
use crate::verdict::Verdict;

/// What a checker or an interactor made of the solution.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Word {
    Accept(String),
    Reject(String),
    /// It crashed, hung or left its protocol.
    Broken(String),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    pub fault: Option<Fault>,
    /// `None` if it was not asked, or was stopped by the judge.
    pub word: Option<Word>,
    /// Whether the word came from the solution's own lines, before any end of input
    /// was passed on. It is then the first cause, whichever process ended first.
    pub word_came_first: bool,
    /// What to tell the contestant, if the two sides waited for each other.
    pub deadlock: Option<String>,
}

pub(super) fn decide(facts: Facts) -> (Verdict, String) {
    match facts {
        Facts { deadlock: Some(advice), .. } => (Verdict::Ile, advice),
        Facts { word: Some(Word::Broken(cause)), word_came_first: true, .. } => {
            (Verdict::Je, cause)
        }
        Facts { word: Some(Word::Reject(cause)), word_came_first: true, .. } => {
            (Verdict::Wa, cause)
        }
        Facts { fault: Some(fault), .. } => (fault.verdict, fault.message),
        Facts { word: Some(Word::Accept(remark)), .. } => (Verdict::Ac, remark),
        Facts { word: Some(Word::Reject(cause)), .. } => (Verdict::Wa, cause),
        Facts { word: Some(Word::Broken(cause)), .. } => (Verdict::Je, cause),
        Facts { word: None, .. } => (Verdict::Je, "nothing checked the output".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Verdict::*;

    #[test]
    fn the_first_cause_gets_the_blame() {
        let [accept, reject, broken] =
            [Word::Accept, Word::Reject, Word::Broken].map(|word| Some(word(String::new())));
        let table = [
            (None, &accept, true, Ac),
            (None, &accept, false, Ac),
            (Some(Rte), &reject, true, Wa),
            (Some(Tle), &reject, true, Wa),
            (None, &reject, true, Wa),
            (Some(Rte), &None, false, Rte),
            (Some(Mle), &None, false, Mle),
            (Some(Tle), &reject, false, Tle),
            (Some(Rte), &broken, false, Rte),
            (None, &reject, false, Wa),
            (Some(Rte), &accept, true, Rte),
            (Some(Tle), &accept, true, Tle),
            (Some(Rte), &broken, true, Je),
            (None, &broken, false, Je),
            (None, &None, false, Je),
        ];
        for (fault, word, word_came_first, expected) in table {
            let facts = Facts {
                fault: fault.map(|verdict| Fault::new(verdict, "")),
                word: word.clone(),
                word_came_first,
                deadlock: None,
            };
            assert_eq!(decide(facts.clone()).0, expected, "{facts:?}");
        }
    }

    #[test]
    fn what_follows_a_deadlock_does_not_count() {
        let facts = Facts {
            fault: Some(Fault::new(Rte, "")),
            deadlock: Some("flush".to_owned()),
            ..Facts::default()
        };
        assert_eq!(decide(facts), (Ile, "flush".to_owned()));
    }
}
