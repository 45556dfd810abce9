//! The verdict of one run: a pure function of what happened.

use crate::verdict::Verdict;

/// What a program did wrong by itself, whatever it printed.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub verdict: Verdict,
    /// Fit to follow the program's name: "exited with code 1".
    pub message: String,
    /// It ended by itself just past the time limit, so another run may pass.
    pub is_narrow: bool,
    /// It never got its share of a core.
    pub is_starved: bool,
    /// It ended by a kill that the judge did not send, perhaps that of a machine out of memory.
    pub is_killed: bool,
    /// Its runtime gave up while resident memory was still within the limit.
    pub is_heap_full: bool,
    /// It crashed for lack of something that its runtime's quick start may have left out.
    pub lacks_full_start: bool,
}

impl Fault {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            verdict,
            message,
            is_narrow: false,
            is_starved: false,
            is_killed: false,
            is_heap_full: false,
            lacks_full_start: false,
        }
    }

    /// Whether the machine may have caused it, so that the run is worth repeating.
    pub fn is_doubtful(&self) -> bool {
        self.is_narrow || self.is_starved || self.is_killed
    }
}

/// What a checker or an interactor made of the solution.
#[derive(Clone, Debug, PartialEq)]
pub enum CheckerVerdict {
    Accept(String),
    Reject(String),
    /// It crashed, hung or left its protocol.
    Broken(String),
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub fault: Option<Fault>,
    /// `None` if it was not asked, or was stopped by the judge.
    pub checker: Option<CheckerVerdict>,
    /// Whether its verdict came from the solution's own lines, before any end of input
    /// was passed on. It is then the first cause, whichever process ended first.
    pub checker_came_first: bool,
    /// What to tell the contestant, if the two sides waited for each other.
    pub deadlock: Option<String>,
}

pub fn decide(facts: Facts) -> (Verdict, String) {
    match facts {
        Facts { deadlock: Some(advice), .. } => (Verdict::Ile, advice),
        Facts {
            checker: Some(CheckerVerdict::Broken(cause)), checker_came_first: true, ..
        } => (Verdict::Je, cause),
        Facts {
            checker: Some(CheckerVerdict::Reject(cause)), checker_came_first: true, ..
        } => (Verdict::Wa, cause),
        Facts { fault: Some(fault), .. } => (fault.verdict, fault.message),
        Facts { checker: Some(CheckerVerdict::Accept(remark)), .. } => (Verdict::Ac, remark),
        Facts { checker: Some(CheckerVerdict::Reject(cause)), .. } => (Verdict::Wa, cause),
        Facts { checker: Some(CheckerVerdict::Broken(cause)), .. } => (Verdict::Je, cause),
        Facts { checker: None, .. } => (Verdict::Je, "nothing checked the output".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use Verdict::*;

    use super::*;

    #[test]
    fn the_first_cause_gets_the_blame() {
        let [accept, reject, broken] =
            [CheckerVerdict::Accept, CheckerVerdict::Reject, CheckerVerdict::Broken]
                .map(|said| Some(said(String::new())));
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
        for (fault, checker, checker_came_first, expected) in table {
            let facts = Facts {
                fault: fault.map(|verdict| Fault::new(verdict, "")),
                checker: checker.clone(),
                checker_came_first,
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
