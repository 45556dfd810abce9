//! Faults, which make a package unsound, and warnings, which do not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use judge_formats::jury::validate::Refusal;
use judge_model::{Remedy, TestResult, text};
use serde::{Deserialize, Serialize};

/// Findings of one kind past this many are only counted.
pub(super) const MOST_OF_A_KIND: usize = 100;

/// A program that has crashed this often is tried no more, since each hang costs its whole limit.
pub(super) const MOST_CRASHES: usize = 3;

/// In the order in which they are shown: causes before their effects.
/// Scripts match on their names, so those never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    BrokenProgram,
    NondeterministicGenerator,
    ValidatorCrash,
    AllInputsRefused,
    InvalidInput,
    InvalidInputAccepted,
    ValidInputRefused,
    WrongAnswerFile,
    JudgeError,
    InvalidOutputAccepted,
    ValidOutputRejected,
    CompileError,
    UnexpectedResult,
    MaximumNotEarned,

    Format,
    ChangedPack,
    Bom,
    Crlf,
    NoLastNewline,
    MissingStatement,
    MissingSample,
    MissingImage,
    WrongSampleDialogue,
    TestingToolFails,
    AnswerRefused,
    AnswersAreNotOutputs,
    DuplicateTest,
    CaughtByOneTest,
    TimeLimitTight,
    TimeLimitLoose,
    OutputLimitFirst,
    OnlySomeSubtasks,
    BoundNotReached,
    JunkAccepted,
    JunkCrash,
    SpoiledInputAccepted,
    SpoiledInputCrash,
}

impl Kind {
    pub fn is_fault(self) -> bool {
        self < Self::Format
    }

    /// Whether it could be said wrongly of a part of the tests.
    pub(super) fn needs_all_tests(self) -> bool {
        use Kind::*;
        matches!(
            self,
            MaximumNotEarned
                | MissingSample
                | CaughtByOneTest
                | TimeLimitLoose
                | BoundNotReached
                | SpoiledInputAccepted
        )
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    /// The file, program or variable to look at.
    pub culprit: String,
    /// A sentence that names the culprit.
    pub message: String,
    /// The test that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<TestResult>,
    /// All that a compiler or a validator said, where `message` does not hold it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

impl Finding {
    pub(super) fn new(kind: Kind, culprit: &str, message: impl Display) -> Self {
        Self {
            kind,
            culprit: culprit.to_owned(),
            message: text::one_line(message.to_string(), 2000),
            test: None,
            evidence: None,
            output: String::new(),
            remedy: None,
        }
    }

    /// A finding whose message is the culprit's name and then `predicate`.
    pub(super) fn that(kind: Kind, culprit: &str, predicate: impl Display) -> Self {
        Self::new(kind, culprit, format_args!("{culprit} {predicate}"))
    }

    pub(super) fn on(mut self, test: &str) -> Self {
        self.test = Some(test.to_owned());
        self
    }

    pub(super) fn shown_by(mut self, result: TestResult) -> Self {
        self.test = Some(result.name.clone());
        self.evidence = Some(result);
        self
    }

    /// A validator's refusal of the file, or its crash on it.
    pub(super) fn refused(kind: Kind, file: &str, refusal: &Refusal) -> Self {
        let (validator, cause) = (&refusal.validator, because(&refusal.message));
        if refusal.crashed {
            Self::that(Kind::ValidatorCrash, validator, format!("crashes on {file}{cause}"))
        } else {
            Self::that(kind, file, format!("is refused by {validator}{cause}"))
        }
    }

    pub(super) fn not_compiling(kind: Kind, program: &str, output: String) -> Self {
        Self { output, ..Self::that(kind, program, "does not compile") }
    }
}

/// A kind of warning that a package does not want to hear, of one culprit or of any.
pub(super) struct Silence {
    kind: Kind,
    culprit: Option<String>,
}

impl Silence {
    /// Reads `KIND` or `KIND CULPRIT`.
    pub(super) fn parse(entry: &str) -> Result<Self, String> {
        let (name, culprit) = entry.split_once(' ').unzip();
        let name = name.unwrap_or(entry);
        let shown = text::one_line(name, 60);
        match serde_json::from_value::<Kind>(name.to_lowercase().replace('_', "-").into()) {
            Ok(kind) if kind.is_fault() => {
                Err(format!("`{shown}` is a fault, which cannot be silenced"))
            }
            Ok(kind) => Ok(Self { kind, culprit: culprit.map(|it| it.trim().to_owned()) }),
            Err(_) => {
                Err(format!("no warning is called `{shown}`; use the name in brackets after it"))
            }
        }
    }

    pub(super) fn covers(&self, finding: &Finding) -> bool {
        self.kind == finding.kind && self.culprit.as_ref().is_none_or(|it| *it == finding.culprit)
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub silenced: usize,
    pub by_kind: BTreeMap<Kind, Vec<Finding>>,
    pub omitted: BTreeMap<Kind, usize>,
    pub unchecked: BTreeSet<String>,
}

/// "a", "a or b", "a, b or c".
pub(super) fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() {
        return last;
    }
    format!("{} {conjunction} {last}", items.join(", "))
}

/// A colon and the line of the message that tells most, unless there is none.
pub(super) fn because(message: &str) -> String {
    let mut lines = message.trim().lines();
    let line = if message.starts_with("Traceback") { lines.next_back() } else { lines.next() };
    line.map(|line| format!(": {line}")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Kind;

    #[test]
    fn text_and_json_give_a_kind_the_same_name() {
        assert_eq!(Kind::AnswersAreNotOutputs.to_string(), "answers-are-not-outputs");
        assert_eq!(serde_json::json!(Kind::NoLastNewline), "no-last-newline");
    }
}
