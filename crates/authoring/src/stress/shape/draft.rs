//! Rearranges an input along an axis, and updates its counts.

use std::ops::Range;

use super::axis::{Axis, Fix, Member};
use super::layout::{Height, Width};
use super::{Column, Components, Line, Token, View};

impl View<'_> {
    /// The input with the things at `picks` along the axis, in that order.
    pub(crate) fn select(&self, axis: &Axis, picks: &[usize]) -> Option<Vec<Line>> {
        Draft::new(self).select(axis, picks)
    }

    /// The input without the things at the `gone` positions; `None` if the fix has nothing to do.
    pub(crate) fn remove(
        &self,
        axis: &Axis,
        gone: impl Fn(usize) -> bool,
        fix: Fix,
    ) -> Option<Vec<Line>> {
        let picks: Vec<_> = (0..axis.len).filter(|&position| !gone(position)).collect();
        let mut draft = Draft::new(self);
        let (mut pointers, base) = match fix {
            Fix::Nothing | Fix::Rank => (Vec::new(), 1),
            Fix::Renumber(places) => self.pointers(axis, false, places),
            Fix::DropLines => self.pointers(axis, false, 2),
            Fix::RenumberLoosely(places) | Fix::Shift { places, .. } => {
                self.pointers(axis, true, places)
            }
        };
        if let Fix::Shift { .. } = fix {
            let line = axis.lines()?.start + (0..axis.len).find(|&position| gone(position))?;
            pointers.retain(|cell| cell.line > line);
        }
        if pointers.is_empty() && !matches!(fix, Fix::Nothing | Fix::Rank) {
            return None;
        }
        for cell in pointers {
            let value = self.token(cell).integer()?;
            let old = usize::try_from(value - base).unwrap_or(0);
            // What pointed at a removed thing points at the one before it.
            let new =
                picks.partition_point(|&pick| pick <= old) + (old + 1).saturating_sub(axis.len);
            draft.dead[cell.line] |= fix == Fix::DropLines && old < axis.len && gone(old);
            draft.lines[cell.line][cell.index] = Token::Integer(match fix {
                Fix::Shift { position, .. } => (value - i64::from(value >= position)).max(base),
                _ => new.saturating_sub(1) as i64 + base,
            });
        }
        if fix == Fix::Rank {
            draft.rank(axis, &picks)?;
        }
        draft.select(axis, &picks)
    }

    /// The lines that read as edges between the things along the axis.
    pub(crate) fn edges(&self, axis: &Axis) -> Option<Range<usize>> {
        let (case, field) = axis.field?;
        let mut parts = self.shape.layout.parts.iter().enumerate();
        let (part, _) = parts.find(|&(index, part)| {
            matches!((part.height, part.width), (Height::Counted(_), Width::Fixed(2..)))
                && (0..2).all(|place| {
                    self.shape.invariants.is_bounded_by(Column::header(index, place), field)
                })
        })?;
        Some(self.cases[case][part].clone())
    }

    /// The input with both ends of each edge on these lines made one vertex.
    pub(crate) fn contract(&self, axis: &Axis, lines: Range<usize>) -> Option<Vec<Line>> {
        let edges = self.edges(axis)?;
        let (mut pointers, base) = self.pointers(axis, false, usize::MAX);
        pointers.retain(|cell| !edges.contains(&cell.line) || cell.index < 2);
        let vertex = |token: &Token| {
            token.count()?.checked_sub(base as usize).filter(|vertex| *vertex < axis.len)
        };
        let mut components = Components::new(axis.len);
        for edge in &self.lines[lines] {
            components.join(vertex(&edge[0])?, vertex(&edge[1])?);
        }
        let picks: Vec<_> =
            (0..axis.len).filter(|&vertex| components.root(vertex) == vertex).collect();
        let mut draft = Draft::new(self);
        for cell in pointers {
            if let Some(old) = vertex(self.token(cell)) {
                let new = picks.binary_search(&components.root(old)).ok()?;
                draft.lines[cell.line][cell.index] = Token::Integer(new as i64 + base);
            }
        }
        for line in edges.clone() {
            draft.dead[line] = draft.lines[line][0] == draft.lines[line][1];
        }
        let mut rest = axis.clone();
        rest.members
            .retain(|(member, _)| !matches!(member, Member::Lines(lines) if *lines == edges));
        draft.select(&rest, &picks)
    }
}

/// An edited copy whose lines have not moved yet.
struct Draft<'a> {
    view: &'a View<'a>,
    pub lines: Vec<Line>,
    pub dead: Vec<bool>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(view: &'a View<'a>) -> Self {
        Self { view, lines: view.lines.to_vec(), dead: vec![false; view.lines.len()] }
    }

    pub(crate) fn rank(&mut self, axis: &Axis, picks: &[usize]) -> Option<()> {
        let mut ranked = None;
        for (member, less) in &axis.members {
            let (Member::Tokens(lines, 0), 0) = (member, less) else {
                continue;
            };
            for line in &mut self.lines[lines.clone()] {
                let base = line.iter().filter_map(Token::integer).min()?.clamp(0, 1);
                let mut order = picks.to_vec();
                order.sort_by_key(|&pick| line[pick].integer());
                for (rank, pick) in order.into_iter().enumerate() {
                    line[pick] = Token::Integer(rank as i64 + base);
                }
                ranked = Some(());
            }
        }
        ranked
    }

    pub(crate) fn select(mut self, axis: &Axis, picks: &[usize]) -> Option<Vec<Line>> {
        if picks.is_empty() && axis.count.is_none() {
            return None;
        }
        self.recount(axis);
        if let Some((line, place)) = axis.count {
            self.lines[line][place] = Token::Integer(picks.len() as i64);
        }
        let mut order: Vec<usize> = (0..self.lines.len()).collect();
        // From the last member, so that earlier lines keep their places.
        for (member, less) in axis.members.iter().rev() {
            let picks = picks.get(*less..)?.iter().map(|pick| pick.saturating_sub(*less));
            match member {
                Member::Cases => {
                    let lines = |case: usize| {
                        Some(
                            self.view.cases[case].first()?.start..self.view.cases[case].last()?.end,
                        )
                    };
                    order = [0].into_iter().chain(picks.filter_map(lines).flatten()).collect();
                }
                Member::Lines(lines) => {
                    let picked = pick_from(&order[lines.clone()], picks)?;
                    order.splice(lines.clone(), picked);
                }
                Member::Tokens(lines, from) => {
                    for line in &mut self.lines[lines.clone()] {
                        let picked = pick_from(&line[*from..], picks.clone())?;
                        line.splice(from.., picked);
                    }
                }
                Member::Chars(lines, place) => {
                    for line in &mut self.lines[lines.clone()] {
                        line[*place] =
                            Token::from_chars(pick_from(&line[*place].chars(), picks.clone())?);
                    }
                }
            }
        }
        let alive = order.into_iter().filter(|&line| !self.dead[line]);
        let lines: Vec<_> = alive.map(|line| self.lines[line].clone()).collect();
        self.view.shape.layout.read(&lines).map(|_| lines)
    }

    /// Lowers the counts of the blocks that lost lines.
    fn recount(&mut self, axis: &Axis) {
        let Some((case, _)) = axis.field else { return };
        let spans = &self.view.cases[case];
        for (part, span) in self.view.shape.layout.parts.iter().zip(spans) {
            if let Height::Counted(count) = part.height {
                let alive = span.clone().filter(|&line| !self.dead[line]).count();
                self.lines[spans[count.field.part].start][count.field.place] =
                    Token::Integer((alive + count.less) as i64);
            }
        }
    }
}

fn pick_from<T: Clone>(items: &[T], picks: impl Iterator<Item = usize>) -> Option<Vec<T>> {
    picks.map(|pick| items.get(pick).cloned()).collect()
}
