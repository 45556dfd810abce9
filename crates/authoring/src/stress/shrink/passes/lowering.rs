//! Edits that lower numbers and characters.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::rc::Rc;

use super::{Edits, FEW, char_rank, chunks, edit};
use crate::stress::shape::{Cell, Role, Token, View};

/// Three small values, then a step down by each power of two.
const LOWERINGS: usize = 3 + 63;

/// Replaces values by their ranks.
pub(crate) fn rename<'a>(view: &'a View<'a>) -> Edits<'a> {
    let values = || view.values();
    let is_large = |(cell, _): &(&Cell, i64)| view.shape.invariants.is_large(cell.column);
    let mut groups: Vec<Vec<_>> = vec![values().filter(is_large).collect(), values().collect()];
    groups.extend(grouped(values(), |(cell, _)| cell.column.part));
    groups.extend(grouped(values(), |(cell, _)| cell.column));
    Box::new(groups.into_iter().map(move |group| {
        edit(move || {
            let sizes: BTreeSet<_> =
                group.iter().map(|(_, value)| value.unsigned_abs()).chain([0]).collect();
            let sizes = Vec::from_iter(sizes);
            let rank = |value: i64| {
                sizes.partition_point(|&size| size < value.unsigned_abs()) as i64 * value.signum()
            };
            Some(view.with(group.iter().map(|&(cell, value)| (cell, Token::Integer(rank(value))))))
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

/// Makes so many values as small as they come.
pub(crate) fn flatten<'a>(view: &'a View<'a>, chunk: usize) -> Edits<'a> {
    let columns = grouped(view.values(), |(cell, _)| cell.column).map(Rc::new);
    Box::new(columns.flat_map(move |values| {
        let least =
            0.max(*view.shape.invariants.range(&view.shape.layout, values[0].0.column).start());
        chunks(values.len(), chunk).map(move |range| {
            let values = values.clone();
            edit(move || {
                let values = &values[range];
                let changes = values.iter().map(|&(cell, _)| (cell, Token::Integer(least)));
                values.iter().any(|&(_, value)| value != least).then(|| view.with(changes))
            })
        })
    }))
}

pub(crate) fn lower_each<'a>(view: &'a View<'a>) -> Edits<'a> {
    lower(view, view.values().map(|value| vec![value]))
}

/// Lowers a value wherever it stands.
pub(crate) fn lower_equal<'a>(view: &'a View<'a>) -> Edits<'a> {
    let alike = |(cell, value): &(&Cell, i64)| {
        (value.unsigned_abs(), view.shape.invariants.is_large(cell.column))
    };
    let groups = grouped(view.values(), alike).chain(grouped(view.values(), |(_, value)| *value));
    lower(view, groups.filter(|group| group.len() > 1))
}

/// Lowers two values side by side, such as the ends of a range.
pub(crate) fn lower_neighbours<'a>(view: &'a View<'a>) -> Edits<'a> {
    lower(view, neighbours(view))
}

fn neighbours<'a>(view: &'a View<'a>) -> impl Iterator<Item = Vec<(&'a Cell, i64)>> {
    view.values().zip(view.values().skip(1)).map(|(a, b)| vec![a, b])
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
                let size = group.iter().map(|(_, value)| value.saturating_abs()).min()?;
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

pub(crate) fn lower_chars<'a>(view: &'a View<'a>, chunk: usize) -> Edits<'a> {
    Box::new(view.strings().flat_map(move |cell| {
        let mut alphabet = view.shape.invariants.alphabet(cell.column);
        // In a decimal or a date, only the digits are free.
        let digits_only = cell.role == Role::Value && alphabet.iter().any(char::is_ascii_digit);
        alphabet.retain(|c| !digits_only || c.is_ascii_alphanumeric());
        alphabet.sort_by_key(|&c| char_rank(c));
        alphabet.truncate(3);
        let ranges = chunks(view.token(cell).chars().len(), chunk);
        alphabet.into_iter().flat_map(move |c| iter::repeat(c).zip(ranges.clone())).map(
            move |(to, range)| {
                edit(move || {
                    let mut chars = view.token(cell).chars();
                    let free = chars[range]
                        .iter_mut()
                        .filter(|c| !digits_only || c.is_ascii_alphanumeric());
                    free.for_each(|c| *c = to);
                    Some(view.with([(cell, Token::from_chars(chars))]))
                })
            },
        )
    }))
}

/// Lowers a character wherever it stands.
pub(crate) fn lower_equal_chars<'a>(view: &'a View<'a>) -> Edits<'a> {
    let columns: BTreeSet<_> = view.strings().map(|cell| cell.column).collect();
    let letters = columns.into_iter().flat_map(|column| view.shape.invariants.alphabet(column));
    let letters: BTreeSet<_> = letters.filter(char::is_ascii_alphabetic).collect();
    let pairs: Vec<_> = letters
        .iter()
        .flat_map(|&from| letters.range(..from).take(4).map(move |&to| (from, to)))
        .collect();
    Box::new(pairs.into_iter().map(move |(from, to)| {
        let lowered = move |cell| {
            Token::new(&view.token(cell).to_string().replace(from, to.encode_utf8(&mut [0; 4])))
        };
        edit(move || Some(view.with(view.strings().map(|cell| (cell, lowered(cell))))))
    }))
}

/// Moves part of a value to the next, so that `merge` can drop the rest.
pub(crate) fn pour<'a>(view: &'a View<'a>) -> Edits<'a> {
    let pairs = neighbours(view).take(FEW).filter(|pair| pair[0].0.column == pair[1].0.column);
    Box::new(pairs.flat_map(move |pair| {
        let ((from, have), (to, has)) = (pair[0], pair[1]);
        (0..63).rev().map(|bit| 1_i64 << bit).map(move |step| {
            edit(move || {
                let (left, sum) = ((step < have).then(|| have - step)?, has.checked_add(step)?);
                Some(view.with([(from, Token::Integer(left)), (to, Token::Integer(sum))]))
            })
        })
    }))
}
