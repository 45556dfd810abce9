//! The verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What the judge says of a test or of a whole solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Verdict {
    /// Accepted.
    Ac,
    /// Wrong answer.
    Wa,
    /// Over the CPU limit, or the wall limit while not waiting for input.
    Tle,
    /// Over the resident memory limit.
    Mle,
    /// Over the output limit.
    Ole,
    /// A non-zero exit or a signal.
    Rte,
    /// The solution and the interactor wait for each other.
    Ile,
    /// Does not compile.
    Ce,
    /// The problem or the judge is at fault.
    Je,
}

impl Verdict {
    /// The two or three letters that reports use.
    pub fn code(self) -> &'static str {
        self.words().0
    }

    /// The verdict in words, in lower case.
    pub fn meaning(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Ac => ("AC", "accepted"),
            Self::Wa => ("WA", "wrong answer"),
            Self::Tle => ("TLE", "time limit exceeded"),
            Self::Mle => ("MLE", "memory limit exceeded"),
            Self::Ole => ("OLE", "output limit exceeded"),
            Self::Rte => ("RTE", "run-time error"),
            Self::Ile => ("ILE", "idleness limit exceeded"),
            Self::Ce => ("CE", "compile error"),
            Self::Je => ("JE", "judge error"),
        }
    }

    /// The verdict among the four that ICPC packages know.
    #[doc(hidden)]
    pub fn icpc(self) -> Self {
        match self {
            Self::Mle | Self::Ole => Self::Rte,
            Self::Ile => Self::Tle,
            other => other,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
