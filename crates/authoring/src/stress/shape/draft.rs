//! Rearranges an input along an axis, and mends its counts.

use super::axis::{Axis, Member};
use super::layout::Height;
use super::{Line, Token, View};

/// An edited copy whose lines have not moved yet.
pub(super) struct Draft<'a> {
    view: &'a View<'a>,
    pub lines: Vec<Line>,
    pub dead: Vec<bool>,
}

impl<'a> Draft<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self { view, lines: view.lines.to_vec(), dead: vec![false; view.lines.len()] }
    }

    pub fn rank(&mut self, axis: &Axis, picks: &[usize]) -> Option<()> {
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

    pub fn select(mut self, axis: &Axis, picks: &[usize]) -> Option<Vec<Line>> {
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
