//! The edits that may make an input simpler.

mod dropping;
mod lowering;

use std::ops::Range;

pub(super) use dropping::*;
pub(super) use lowering::*;

use crate::stress::shape::Line;

/// Passes whose cost grows faster than the input stop at this many things.
const FEW: usize = 24;
const MAX_FIXES: usize = 8;

/// Does nothing until it is called, so that skipping it is free.
pub(super) type Edit<'a> = Box<dyn FnOnce() -> Option<Vec<Line>> + 'a>;
pub(super) type Edits<'a> = Box<dyn Iterator<Item = Edit<'a>> + 'a>;

/// Where a pass goes on after one of its edits helped.
#[derive(Clone, Copy)]
pub(super) enum Resume {
    /// At the same edit, since what followed a dropped thing has moved into its place.
    Same,
    /// Likewise, with the first of the fixes that [`drop_chunks`] tries.
    FirstFix,
    Next,
}

impl Resume {
    pub(super) fn after(self, place: usize) -> usize {
        match self {
            Self::Same => place,
            Self::FirstFix => place - place % MAX_FIXES,
            Self::Next => place + 1,
        }
    }
}

fn edit<'a>(edit: impl FnOnce() -> Option<Vec<Line>> + 'a) -> Edit<'a> {
    Box::new(edit)
}

/// Ranges that cover `0..len`; small ones start everywhere. None if half the size would do.
fn chunks(len: usize, chunk: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let step = if chunk <= 4 && len <= 4 * FEW { 1 } else { chunk };
    let starts = (0..if chunk > len { 0 } else { len }).step_by(step);
    starts.map(move |start| start..len.min(start + chunk))
}

/// An empty cell of a grid is the simplest character.
pub(super) fn char_rank(c: char) -> (bool, char) {
    (c != '.', c)
}
