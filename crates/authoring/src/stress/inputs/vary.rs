//! Fresh inputs for a package with no generator: its own tests, changed at random.
//! Many are illegal, so only a problem with a validator can use them.

use judge_model::Test;
use judge_testgen::Choices;

use super::text_within;
use crate::stress::shape;
use crate::stress::shape::{Fix, Line, Shape, Token, View};

const MAX_BASES: usize = 32;
const MAX_BASE_BYTES: u64 = 32 << 10;
const MAX_TOKENS: usize = 1 << 20;

pub(in crate::stress) struct Variations {
    bases: Vec<(Test, Vec<Line>)>,
    shape: Shape,
}

impl Variations {
    /// `None` if no test is small text.
    pub(crate) fn of<'a>(tests: impl Iterator<Item = &'a Test>) -> Option<Self> {
        let small = tests.take(MAX_BASES).filter_map(|test| {
            Some((test.clone(), shape::parse(&text_within(&test.input, MAX_BASE_BYTES)?)))
        });
        let bases: Vec<_> = small.collect();
        let inputs: Vec<_> = bases.iter().map(|(_, lines)| lines.as_slice()).collect();
        let shape = (!bases.is_empty()).then(|| Shape::learn(&inputs))?;
        Some(Self { bases, shape })
    }

    pub(crate) fn base(&self, seed: u64) -> &Test {
        &self.bases[seed as usize % self.bases.len()].0
    }

    pub(crate) fn vary(&self, seed: u64, size: u64) -> String {
        let mut choices = Choices::seeded(seed, "vary");
        let mut lines = self.bases[seed as usize % self.bases.len()].1.clone();
        for step in (0..choices.range(1..=4)).rev() {
            let Some(view) = self.shape.view(&lines) else {
                break;
            };
            let changed = match choices.range(0..=4) {
                _ if step == 0 && size > 32 => resize(&view, &mut choices, size as usize),
                0 => resize(&view, &mut choices, size.min(32) as usize),
                1 => remove(&view, &mut choices),
                2 => redraw_column(&view, &mut choices),
                3 => change_character(&view, &mut choices),
                _ => None,
            };
            lines = changed
                .or_else(|| change_value(&view, &mut choices))
                .unwrap_or_else(|| lines.clone());
        }
        shape::render(&lines)
    }
}

fn any<T: Clone>(choices: &mut Choices, items: &[T]) -> Option<T> {
    Some(items[choices.range(0..=items.len().checked_sub(1)? as u64) as usize].clone())
}

/// Keeps what is there, as far as it fits, and fills up with copies.
fn resize(view: &View<'_>, choices: &mut Choices, len: usize) -> Option<Vec<Line>> {
    let axis = any(choices, view.axes()).filter(|axis| axis.len > 0)?;
    let len = len.min(MAX_TOKENS / view.cells.len().div_ceil(axis.len).max(1));
    let in_turn = choices.chance(1, 2);
    let pick = |position| {
        if in_turn || position < axis.len {
            position % axis.len
        } else {
            choices.range(0..=axis.len as u64 - 1) as usize
        }
    };
    view.select(&axis, &Vec::from_iter((0..len).map(pick)))
}

fn remove(view: &View<'_>, choices: &mut Choices) -> Option<Vec<Line>> {
    let axis = any(choices, view.axes())?;
    let gone = choices.range(0..=axis.len.checked_sub(1)? as u64) as usize;
    let fix = choices.pick(&[Fix::Nothing, Fix::Renumber(usize::MAX)]);
    view.remove(&axis, |position| position == gone, fix)
}

fn change_value(view: &View<'_>, choices: &mut Choices) -> Option<Vec<Line>> {
    let values: Vec<_> = view.values().collect();
    let ((cell, value), (_, other)) = (any(choices, &values)?, any(choices, &values)?);
    let bound = 10_i64.pow(choices.pick(&[1, 2, 3, 5, 6, 9, 9, 18]));
    let new = choices.pick(&[
        value.saturating_sub(1),
        value.saturating_add(1),
        other,
        0,
        1,
        bound,
        value.saturating_neg(),
    ]);
    Some(view.with([(cell, Token::Integer(new))]))
}

fn redraw_column(view: &View<'_>, choices: &mut Choices) -> Option<Vec<Line>> {
    let (chosen, value) = any(choices, &Vec::from_iter(view.values()))?;
    let most = choices.pick(&[2, value.unsigned_abs().max(2), 1000, 1_000_000, 1_000_000_000]);
    let least = choices.pick(&[1, 1, most - 1]);
    let column = view.values().filter(|(cell, _)| cell.column == chosen.column);
    let mut draw = || Token::Integer(choices.range(least..=most) as i64);
    Some(view.with(column.map(|(cell, _)| (cell, draw()))))
}

fn change_character(view: &View<'_>, choices: &mut Choices) -> Option<Vec<Line>> {
    let cell = any(choices, &Vec::from_iter(view.strings()))?;
    let mut chars = view.token(cell).chars();
    let place = choices.range(0..=chars.len() as u64 - 1) as usize;
    chars[place] = any(choices, &view.shape.invariants.alphabet(cell.column))?;
    Some(view.with([(cell, Token::from_chars(chars))]))
}
