//! The edits that may make an input simpler.

mod dropping;
mod lowering;

use std::ops::Range;
use std::rc::Rc;

use crate::stress::shape::{Line, View};
use dropping::{contract, drop_and_shift, drop_blindly, drop_chunks, drop_two, merge};
use lowering::{
    equal_values, flatten, lower, lower_chars, lower_equal_chars, neighbours, pour, rename,
};

/// Passes whose cost grows faster than the input stop at this many things.
const FEW: usize = 24;
const MAX_FIXES: usize = 8;

/// Does nothing until it is called, so that skipping it is free.
pub(super) type Edit<'a> = Box<dyn FnOnce() -> Option<Vec<Line>> + 'a>;
type Edits<'a> = Box<dyn Iterator<Item = Edit<'a>> + 'a>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Pass {
    /// Drops so many test cases, lines, values or characters, and mends the counts.
    Drop(usize),
    /// Drops two things that are apart, such as a push and its pop.
    DropTwo,
    /// Drops an operation and lowers the positions in those after it.
    DropAndShift,
    /// Drops lines or tokens and lowers any number before them, whatever the layout says.
    DropBlindly(usize),
    /// Merges the ends of so many edges.
    Contract(usize),
    /// Drops a value and adds it to its neighbour.
    Merge,
    /// Replaces values by their ranks.
    Rename,
    /// Makes so many values as small as they come.
    Flatten(usize),
    Lower,
    /// Lowers a value wherever it stands.
    LowerEqual,
    /// Lowers two values side by side, such as the ends of a range.
    LowerNeighbours,
    LowerChars(usize),
    /// Lowers a character wherever it stands.
    LowerEqualChars,
    /// Moves part of a value to the next, so that `Merge` can drop the rest.
    Pour,
}

impl Pass {
    /// Where to go on after the edit at `place` helped. What follows a dropped thing moves into its place.
    pub fn resume(self, place: usize) -> usize {
        match self {
            Self::Drop(_) => place - place % MAX_FIXES,
            Self::DropTwo
            | Self::DropAndShift
            | Self::DropBlindly(_)
            | Self::Contract(_)
            | Self::Merge => place,
            _ => place + 1,
        }
    }

    pub fn edits<'a>(self, view: &'a View<'a>) -> Edits<'a> {
        let axes = || view.axes().into_iter().map(Rc::new);
        match self {
            Self::Drop(chunk) => {
                Box::new(axes().flat_map(move |axis| drop_chunks(view, axis, chunk)))
            }
            Self::DropTwo => Box::new(axes().flat_map(|axis| drop_two(view, axis))),
            Self::DropAndShift => Box::new(axes().flat_map(|axis| drop_and_shift(view, axis))),
            Self::DropBlindly(chunk) => drop_blindly(view.lines, chunk),
            Self::Contract(chunk) => {
                Box::new(axes().flat_map(move |axis| contract(view, axis, chunk)))
            }
            Self::Merge => Box::new(axes().flat_map(|axis| merge(view, axis))),
            Self::Rename => rename(view),
            Self::Flatten(chunk) => flatten(view, chunk),
            Self::Lower => lower(view, view.values().map(|value| vec![value])),
            Self::LowerEqual => lower(view, equal_values(view)),
            Self::LowerNeighbours => lower(view, neighbours(view)),
            Self::LowerEqualChars => lower_equal_chars(view),
            Self::Pour => pour(view),
            Self::LowerChars(chunk) => lower_chars(view, chunk),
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
