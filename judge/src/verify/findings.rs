//! Faults, which make a package unsound, and warnings, which do not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use serde::{Serialize, Serializer};

use crate::report::TestResult;
use crate::text;

/// Findings of one kind past this many are only counted.
pub(super) const MOST_OF_A_KIND: usize = 100;

/// A program that has crashed this often is tried no more, since each hang costs its whole limit.
pub(super) const MOST_CRASHES: usize = 3;

/// In the order in which they are shown: causes before their effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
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

    Format,
    ChangedPack,
    Bom,
    Crlf,
    NoLastNewline,
    AnswerRefused,
    AnswersAreNotOutputs,
    DuplicateTest,
    CaughtByOneTest,
    TimeLimitTight,
    TimeLimitLoose,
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

    /// Scripts match on these, so they never change.
    pub fn name(self) -> &'static str {
        match self {
            Self::BrokenProgram => "broken-program",
            Self::NondeterministicGenerator => "nondeterministic-generator",
            Self::ValidatorCrash => "validator-crash",
            Self::AllInputsRefused => "all-inputs-refused",
            Self::InvalidInput => "invalid-input",
            Self::InvalidInputAccepted => "invalid-input-accepted",
            Self::ValidInputRefused => "valid-input-refused",
            Self::WrongAnswerFile => "wrong-answer-file",
            Self::JudgeError => "judge-error",
            Self::InvalidOutputAccepted => "invalid-output-accepted",
            Self::ValidOutputRejected => "valid-output-rejected",
            Self::CompileError => "compile-error",
            Self::UnexpectedResult => "unexpected-result",
            Self::Format => "format",
            Self::ChangedPack => "changed-pack",
            Self::Bom => "bom",
            Self::Crlf => "crlf",
            Self::NoLastNewline => "no-last-newline",
            Self::AnswerRefused => "answer-refused",
            Self::AnswersAreNotOutputs => "answers-are-not-outputs",
            Self::DuplicateTest => "duplicate-test",
            Self::CaughtByOneTest => "caught-by-one-test",
            Self::TimeLimitTight => "time-limit-tight",
            Self::TimeLimitLoose => "time-limit-loose",
            Self::BoundNotReached => "bound-not-reached",
            Self::JunkAccepted => "junk-accepted",
            Self::JunkCrash => "junk-crash",
            Self::SpoiledInputAccepted => "spoiled-input-accepted",
            Self::SpoiledInputCrash => "spoiled-input-crash",
        }
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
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

    pub(super) fn with_output(mut self, output: &str) -> Self {
        if output.contains('\n') {
            self.output = output.to_owned();
        }
        self
    }

    pub(super) fn not_compiling(kind: Kind, program: &str, output: String) -> Self {
        Self { output, ..Self::that(kind, program, "does not compile") }
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub by_kind: BTreeMap<Kind, Vec<Finding>>,
    pub omitted: BTreeMap<Kind, usize>,
    pub unchecked: BTreeSet<String>,
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        let kept = self.by_kind.entry(finding.kind).or_default();
        if kept.len() < MOST_OF_A_KIND {
            kept.push(finding);
        } else {
            *self.omitted.entry(finding.kind).or_default() += 1;
        }
    }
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
    let line = match message.starts_with("Traceback") {
        true => lines.next_back(),
        false => lines.next(),
    };
    line.map(|line| format!(": {line}")).unwrap_or_default()
}
