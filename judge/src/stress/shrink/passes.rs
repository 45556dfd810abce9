//! The edits that may make an input simpler.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::ops::Range;
use std::rc::Rc;

use super::text::char_rank;
use crate::stress::shape::{Axis, Cell, Fix, Line, Role, Token, View};

/// Passes whose cost grows faster than the input stop at this many things.
const FEW: usize = 24;
const MAX_FIXES: usize = 8;
/// Three small values, then a step down by each power of two.
const LOWERINGS: usize = 3 + 63;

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
    let step = if chunk <= 4 && len <= 4 * FEW {
        1
    } else {
        chunk
    };
    let starts = (0..if chunk > len { 0 } else { len }).step_by(step);
    starts.map(move |start| start..len.min(start + chunk))
}

fn drop_chunks<'a>(
    view: &'a View<'a>,
    axis: Rc<Axis>,
    chunk: usize,
) -> impl Iterator<Item = Edit<'a>> {
    chunks(axis.len, chunk).flat_map(move |gone| {
        let axis = axis.clone();
        (0..MAX_FIXES).map(move |fix| {
            let (axis, gone) = (axis.clone(), gone.clone());
            edit(move || {
                view.remove(
                    &axis,
                    |position| gone.contains(&position),
                    *axis.fixes().get(fix)?,
                )
            })
        })
    })
}

fn few(axis: &Axis) -> usize {
    if axis.len <= FEW { axis.len } else { 0 }
}

fn drop_two<'a>(view: &'a View<'a>, axis: Rc<Axis>) -> impl Iterator<Item = Edit<'a>> {
    let len = few(&axis);
    let pairs = (0..len).flat_map(move |first| (first + 2..len).map(move |second| [first, second]));
    pairs.map(move |gone| {
        let axis = axis.clone();
        edit(move || view.remove(&axis, |position| gone.contains(&position), Fix::Nothing))
    })
}

fn drop_and_shift<'a>(view: &'a View<'a>, axis: Rc<Axis>) -> impl Iterator<Item = Edit<'a>> {
    let lines = if axis.has_lines() { few(&axis) } else { 0 };
    let fixes = (1..=FEW as i64)
        .flat_map(|position| (1..=3).map(move |places| Fix::Shift { position, places }));
    (0..lines)
        .flat_map(move |line| iter::repeat(line).zip(fixes.clone()))
        .map(move |(line, fix)| {
            let axis = axis.clone();
            edit(move || view.remove(&axis, |position| position == line, fix))
        })
}

fn contract<'a>(
    view: &'a View<'a>,
    axis: Rc<Axis>,
    chunk: usize,
) -> impl Iterator<Item = Edit<'a>> {
    let edges = view.edges(&axis).unwrap_or_default();
    chunks(edges.len(), chunk).map(move |range| {
        let axis = axis.clone();
        edit(move || view.contract(&axis, edges.start + range.start..edges.start + range.end))
    })
}

/// A sum that must pass a bound can often do so with fewer terms.
fn merge<'a>(view: &'a View<'a>, axis: Rc<Axis>) -> impl Iterator<Item = Edit<'a>> {
    let values: Vec<_> = view.values().take(FEW * FEW).collect();
    let pairs: Vec<_> = values.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let in_list = move |((a, _), (b, _)): &((&Cell, i64), (&Cell, i64))| {
        a.column == b.column && a.line == b.line
    };
    pairs
        .into_iter()
        .filter(in_list)
        .map(move |((kept, a), (gone, b))| {
            let axis = axis.clone();
            edit(move || {
                let merged = view.with([(kept, Token::Integer(a.checked_add(b)?))]);
                let lines = view.shape.view(&merged)?.remove(
                    &axis,
                    |position| position == gone.index,
                    Fix::Nothing,
                )?;
                (lines.len() == merged.len() && lines[gone.line].len() < merged[gone.line].len())
                    .then_some(lines)
            })
        })
}

fn rename<'a>(view: &'a View<'a>) -> Edits<'a> {
    let values = || view.values();
    let is_large = |(cell, _): &(&Cell, i64)| view.shape.habits.is_large(cell.column);
    let mut groups: Vec<Vec<_>> = vec![values().filter(is_large).collect(), values().collect()];
    groups.extend(grouped(values(), |(cell, _)| cell.column.part));
    groups.extend(grouped(values(), |(cell, _)| cell.column));
    Box::new(groups.into_iter().map(move |group| {
        edit(move || {
            let sizes: BTreeSet<_> = group
                .iter()
                .map(|(_, value)| value.unsigned_abs())
                .chain([0])
                .collect();
            let sizes = Vec::from_iter(sizes);
            let rank = |value: i64| {
                sizes.partition_point(|&size| size < value.unsigned_abs()) as i64 * value.signum()
            };
            Some(
                view.with(
                    group
                        .iter()
                        .map(|&(cell, value)| (cell, Token::Integer(rank(value)))),
                ),
            )
        })
    }))
}

fn grouped<T, K: Ord>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values()
}

fn flatten<'a>(view: &'a View<'a>, chunk: usize) -> Edits<'a> {
    let columns = grouped(view.values(), |(cell, _)| cell.column).map(Rc::new);
    Box::new(columns.flat_map(move |values| {
        let least = 0.max(
            *view
                .shape
                .habits
                .range(&view.shape.layout, values[0].0.column)
                .start(),
        );
        chunks(values.len(), chunk).map(move |range| {
            let values = values.clone();
            edit(move || {
                let values = &values[range];
                let changes = values
                    .iter()
                    .map(|&(cell, _)| (cell, Token::Integer(least)));
                values
                    .iter()
                    .any(|&(_, value)| value != least)
                    .then(|| view.with(changes))
            })
        })
    }))
}

fn equal_values<'a>(view: &'a View<'a>) -> impl Iterator<Item = Vec<(&'a Cell, i64)>> {
    let alike = |(cell, value): &(&Cell, i64)| {
        (
            value.unsigned_abs(),
            view.shape.habits.is_large(cell.column),
        )
    };
    let groups = grouped(view.values(), alike).chain(grouped(view.values(), |(_, value)| *value));
    groups.filter(|group| group.len() > 1)
}

fn neighbours<'a>(view: &'a View<'a>) -> impl Iterator<Item = Vec<(&'a Cell, i64)>> {
    view.values()
        .zip(view.values().skip(1))
        .map(|(a, b)| vec![a, b])
}

/// Moves each group towards zero. Steps that halve each time find a threshold exactly.
fn lower<'a>(
    view: &'a View<'a>,
    groups: impl Iterator<Item = Vec<(&'a Cell, i64)>> + 'a,
) -> Edits<'a> {
    Box::new(groups.map(Rc::new).flat_map(move |group| {
        (0..LOWERINGS).map(move |attempt| {
            let group = group.clone();
            edit(move || {
                let size = group
                    .iter()
                    .map(|(_, value)| value.saturating_abs())
                    .min()?;
                let step = if attempt < 3 {
                    size - attempt as i64
                } else {
                    1 << (LOWERINGS - 1 - attempt)
                };
                let changes = group
                    .iter()
                    .map(|&(cell, value)| (cell, Token::Integer(value - step * value.signum())));
                (1..=size).contains(&step).then(|| view.with(changes))
            })
        })
    }))
}

fn lower_chars<'a>(view: &'a View<'a>, chunk: usize) -> Edits<'a> {
    Box::new(view.strings().flat_map(move |cell| {
        let mut alphabet = view.shape.habits.alphabet(cell.column);
        // In a decimal or a date, only the digits are free.
        let digits_only = cell.role == Role::Value && alphabet.iter().any(char::is_ascii_digit);
        alphabet.retain(|c| !digits_only || c.is_ascii_alphanumeric());
        alphabet.sort_by_key(|&c| char_rank(c));
        alphabet.truncate(3);
        let ranges = chunks(view.token(cell).chars().len(), chunk);
        alphabet
            .into_iter()
            .flat_map(move |c| iter::repeat(c).zip(ranges.clone()))
            .map(move |(to, range)| {
                edit(move || {
                    let mut chars = view.token(cell).chars();
                    let free = chars[range]
                        .iter_mut()
                        .filter(|c| !digits_only || c.is_ascii_alphanumeric());
                    free.for_each(|c| *c = to);
                    Some(view.with([(cell, Token::from_chars(chars))]))
                })
            })
    }))
}

fn lower_equal_chars<'a>(view: &'a View<'a>) -> Edits<'a> {
    let columns: BTreeSet<_> = view.strings().map(|cell| cell.column).collect();
    let letters = columns
        .into_iter()
        .flat_map(|column| view.shape.habits.alphabet(column));
    let letters: BTreeSet<_> = letters.filter(char::is_ascii_alphabetic).collect();
    let pairs: Vec<_> = letters
        .iter()
        .flat_map(|&from| letters.range(..from).take(4).map(move |&to| (from, to)))
        .collect();
    Box::new(pairs.into_iter().map(move |(from, to)| {
        let lowered = move |cell| {
            Token::new(
                &view
                    .token(cell)
                    .to_string()
                    .replace(from, to.encode_utf8(&mut [0; 4])),
            )
        };
        edit(move || Some(view.with(view.strings().map(|cell| (cell, lowered(cell))))))
    }))
}

fn pour<'a>(view: &'a View<'a>) -> Edits<'a> {
    let pairs = neighbours(view)
        .take(FEW)
        .filter(|pair| pair[0].0.column == pair[1].0.column);
    Box::new(pairs.flat_map(move |pair| {
        let ((from, have), (to, has)) = (pair[0], pair[1]);
        (0..63).rev().map(|bit| 1_i64 << bit).map(move |step| {
            let poured = move || {
                Some([
                    (from, Token::Integer(have - step)),
                    (to, Token::Integer(has.checked_add(step)?)),
                ])
            };
            edit(move || {
                (step < have)
                    .then(poured)?
                    .map(|changes| view.with(changes))
            })
        })
    }))
}

fn drop_blindly<'a>(lines: &'a [Line], chunk: usize) -> Edits<'a> {
    let whole = chunks(lines.len(), chunk).map(|gone| (gone.start, None, gone));
    let within = (0..lines.len()).flat_map(move |line| {
        chunks(lines[line].len(), chunk).map(move |gone| (line, Some(gone.start), gone))
    });
    Box::new(whole.chain(within).flat_map(move |(line, place, gone)| {
        // What goes may be as many items, or all one.
        let steps = [gone.len(), 1]
            .into_iter()
            .take(if gone.len() > 1 { 2 } else { 1 });
        let counts = steps.flat_map(move |step| {
            counts_before(lines, line, place).map(move |count| Some((count, step as i64)))
        });
        iter::once(None).chain(counts).map(move |lowered| {
            let gone = gone.clone();
            edit(move || {
                let mut lines = lines.to_vec();
                if let Some(((line, place), step)) = lowered {
                    let count = lines[line][place]
                        .integer()
                        .filter(|count| *count >= step)?;
                    lines[line][place] = Token::Integer(count - step);
                }
                match place {
                    None => drop(lines.drain(gone)),
                    Some(_) => drop(lines[line].drain(gone)),
                }
                Some(lines)
            })
        })
    }))
}

/// Where the count of what stands at this line, or this place in it, is likeliest to be.
fn counts_before(
    lines: &[Line],
    line: usize,
    place: Option<usize>,
) -> impl Iterator<Item = (usize, usize)> {
    let own = (0..place.unwrap_or(0).min(2)).map(move |place| (line, place));
    // A header differs in width from the lines that it counts.
    let is_header = move |&above: &usize| {
        lines[above].len() <= 4
            && (above + 1 == line || lines[above].len() != lines[above + 1].len())
    };
    let headers = (1..line)
        .rev()
        .take(FEW * FEW)
        .filter(is_header)
        .take(2)
        .chain((line > 0).then_some(0));
    own.chain(
        headers
            .flat_map(move |above| (0..lines[above].len().min(4)).map(move |place| (above, place))),
    )
}
