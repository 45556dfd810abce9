//! Edits that leave things out.

use std::iter;
use std::rc::Rc;

use super::{Edit, Edits, FEW, MAX_FIXES, chunks, edit};
use crate::stress::shape::{Axis, Cell, Fix, Line, Token, View};

pub(super) fn drop_chunks<'a>(
    view: &'a View<'a>,
    axis: Rc<Axis>,
    chunk: usize,
) -> impl Iterator<Item = Edit<'a>> {
    chunks(axis.len, chunk).flat_map(move |gone| {
        let axis = axis.clone();
        (0..MAX_FIXES).map(move |fix| {
            let (axis, gone) = (axis.clone(), gone.clone());
            edit(move || {
                view.remove(&axis, |position| gone.contains(&position), *axis.fixes().get(fix)?)
            })
        })
    })
}

fn few(axis: &Axis) -> usize {
    if axis.len <= FEW { axis.len } else { 0 }
}

pub(super) fn drop_two<'a>(view: &'a View<'a>, axis: Rc<Axis>) -> impl Iterator<Item = Edit<'a>> {
    let len = few(&axis);
    let pairs = (0..len).flat_map(move |first| (first + 2..len).map(move |second| [first, second]));
    pairs.map(move |gone| {
        let axis = axis.clone();
        edit(move || view.remove(&axis, |position| gone.contains(&position), Fix::Nothing))
    })
}

pub(super) fn drop_and_shift<'a>(
    view: &'a View<'a>,
    axis: Rc<Axis>,
) -> impl Iterator<Item = Edit<'a>> {
    let lines = if axis.has_lines() { few(&axis) } else { 0 };
    let fixes = (1..=FEW as i64)
        .flat_map(|position| (1..=3).map(move |places| Fix::Shift { position, places }));
    (0..lines).flat_map(move |line| iter::repeat(line).zip(fixes.clone())).map(
        move |(line, fix)| {
            let axis = axis.clone();
            edit(move || view.remove(&axis, |position| position == line, fix))
        },
    )
}

pub(super) fn contract<'a>(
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
pub(super) fn merge<'a>(view: &'a View<'a>, axis: Rc<Axis>) -> impl Iterator<Item = Edit<'a>> {
    let values: Vec<_> = view.values().take(FEW * FEW).collect();
    let pairs: Vec<_> = values.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let in_list = move |((a, _), (b, _)): &((&Cell, i64), (&Cell, i64))| {
        a.column == b.column && a.line == b.line
    };
    pairs.into_iter().filter(in_list).map(move |((kept, a), (gone, b))| {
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

pub(super) fn drop_blindly<'a>(lines: &'a [Line], chunk: usize) -> Edits<'a> {
    let whole = chunks(lines.len(), chunk).map(|gone| (gone.start, None, gone));
    let within = (0..lines.len()).flat_map(move |line| {
        chunks(lines[line].len(), chunk).map(move |gone| (line, Some(gone.start), gone))
    });
    Box::new(whole.chain(within).flat_map(move |(line, place, gone)| {
        // What goes may be as many items, or all one.
        let steps = [gone.len(), 1].into_iter().take(if gone.len() > 1 { 2 } else { 1 });
        let counts = steps.flat_map(move |step| {
            counts_before(lines, line, place).map(move |count| Some((count, step as i64)))
        });
        iter::once(None).chain(counts).map(move |lowered| {
            let gone = gone.clone();
            edit(move || {
                let mut lines = lines.to_vec();
                if let Some(((line, place), step)) = lowered {
                    let count = lines[line][place].integer().filter(|count| *count >= step)?;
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
    let headers =
        (1..line).rev().take(FEW * FEW).filter(is_header).take(2).chain((line > 0).then_some(0));
    own.chain(
        headers
            .flat_map(move |above| (0..lines[above].len().min(4)).map(move |place| (above, place))),
    )
}
