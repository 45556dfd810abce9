//! One mistake, as an edit of a file's text.

use std::ops::Range;

use serde::Serialize;

/// The kinds of mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mistake {
    Comparison,
    OffByOne,
    Operator,
    Constant,
    Size,
    NarrowType,
    DroppedStatement,
}

/// Puts the same text in each of the spans, which are in order.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Change {
    pub mistake: Mistake,
    pub spans: Vec<Range<usize>>,
    pub text: String,
}

impl Mistake {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Comparison => "comparison",
            Self::OffByOne => "off by one",
            Self::Operator => "operator",
            Self::Constant => "constant",
            Self::Size => "smaller size",
            Self::NarrowType => "narrower type",
            Self::DroppedStatement => "dropped statement",
        }
    }
}
