//! What a package expects of one of its own solutions.

use judge_model::Verdict;

/// Verdicts are compared exactly: a loader lists MLE and OLE beside RTE, and
/// ILE beside TLE, where its format counts them as the same.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// Where it comes from, for messages: "the folder wrong_answer".
    pub origin: String,
    /// The tests that it covers, as sorted indices; `None` is all of them.
    pub tests: Option<Vec<usize>>,
    /// Every test must get one of these; empty permits all.
    pub permitted: Vec<Verdict>,
    /// Some test must get one of these; empty requires nothing.
    pub required: Vec<Verdict>,
    /// The solution as a whole must get one of these (CE may be one); empty requires nothing.
    pub overall: Vec<Verdict>,
    pub score: Option<ScoreRule>,
    pub share: Option<Share>,
    /// Some test's checker message must contain this.
    pub message: Option<String>,
    /// Which side of the time limit the slowest covered test bounds.
    pub time_bound: Option<TimeBound>,
    /// The package has lost the subtasks that its authors excepted, as an export of TPS does.
    pub may_mean_some_subtasks: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ScoreRule {
    /// The score of the group, or else of the solution, lies in this closed range.
    Between { group: Option<String>, low: f64, high: f64 },
    /// Anything but the best score possible, which is given.
    NotBest(f64),
}

/// How much of their points the tests earn, where a checker can accept an output in part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    /// None is accepted only in part.
    NoPart,
    /// Some test is.
    SomePart,
    /// Some test is, or fails.
    NotAll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeBound {
    /// Must fit in the limit with room to spare.
    Lower,
    /// Must be well past the limit.
    Upper,
}

impl Rule {
    pub fn demands_acceptance(&self) -> bool {
        self.tests.is_none() && self.permitted == [Verdict::Ac]
    }
}
