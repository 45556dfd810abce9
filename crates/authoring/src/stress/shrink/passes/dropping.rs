//! Edits that leave things out.

use std::iter;

use super::{Edits, FEW, MAX_FIXES, chunks, edit};
use crate::stress::shape::{Axis, Fix, Line, Token, View};

/// Drops so many test cases, lines, values or characters, and updates the counts.
pub(crate) fn drop_chunks<'a>(view: &'a View<'a>, chunk: usize) -> Edits<'a> {
    let parts =
        view.axes().iter().flat_map(move |axis| iter::repeat(axis).zip(chunks(axis.len, chunk)));
    Box::new(parts.flat_map(move |(axis, gone)| {
        iter::repeat_n(gone, MAX_FIXES).enumerate().map(move |(fix, gone)| {
            edit(move || view.remove(axis, |at| gone.contains(&at), *axis.fixes().get(fix)?))
        })
    }))
}

fn short_axes<'a>(view: &'a View<'a>) -> impl Iterator<Item = &'a Axis> {
    view.axes().iter().filter(|axis| axis.len <= FEW)
}

/// Drops two things that are apart, such as a push and its pop.
pub(crate) fn drop_two<'a>(view: &'a View<'a>) -> Edits<'a> {
    Box::new(short_axes(view).flat_map(move |axis| {
        let pairs = (0..axis.len).flat_map(|a| (a + 2..axis.len).map(move |b| [a, b]));
        pairs
            .map(move |gone| edit(move || view.remove(axis, |at| gone.contains(&at), Fix::Nothing)))
    }))
}

/// Drops an operation and lowers the positions in those after it.
pub(crate) fn drop_and_shift<'a>(view: &'a View<'a>) -> Edits<'a> {
    let axes = short_axes(view).filter(|axis| axis.has_lines());
    Box::new(axes.flat_map(|axis| iter::repeat(axis).zip(0..axis.len)).flat_map(
        move |(axis, line)| {
            let shifts = |position| (1..=3).map(move |places| Fix::Shift { position, places });
            let fixes = (1..=FEW as i64).flat_map(shifts);
            fixes.map(move |fix| edit(move || view.remove(axis, |at| at == line, fix)))
        },
    ))
}

/// Merges the ends of so many edges.
pub(crate) fn contract<'a>(view: &'a View<'a>, chunk: usize) -> Edits<'a> {
    Box::new(view.axes().iter().flat_map(move |axis| {
        let edges = view.edges(axis).unwrap_or_default();
        chunks(edges.len(), chunk).map(move |range| {
            edit(move || view.contract(axis, edges.start + range.start..edges.start + range.end))
        })
    }))
}

/// Drops a value and adds it to its neighbour: a sum that must pass a bound can often do so with fewer terms.
pub(crate) fn merge<'a>(view: &'a View<'a>) -> Edits<'a> {
    Box::new(view.axes().iter().flat_map(move |axis| {
        let pairs = view.values().zip(view.values().take(FEW * FEW).skip(1));
        let in_list = pairs.filter(|((a, _), (b, _))| a.column == b.column && a.line == b.line);
        in_list.map(move |((kept, a), (gone, b))| {
            edit(move || {
                let merged = view.with([(kept, Token::Integer(a.checked_add(b)?))]);
                let view = view.shape.view(&merged)?;
                let lines = view.remove(axis, |at| at == gone.index, Fix::Nothing)?;
                (lines.len() == merged.len() && lines[gone.line].len() < merged[gone.line].len())
                    .then_some(lines)
            })
        })
    }))
}

/// Drops lines or tokens and lowers any number before them, whatever the layout says.
pub(crate) fn drop_blindly<'a>(view: &'a View<'a>, chunk: usize) -> Edits<'a> {
    let lines = view.lines;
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
    let places =
        move |above: usize| (0..lines[above].len().min(4)).map(move |place| (above, place));
    own.chain(headers.flat_map(places))
}
