//! The directions in which an input can grow or shrink, and how it stays consistent.

use std::ops::Range;

use super::layout::{Height, Width};
use super::{Cell, Column, Role, View};

/// Things that are numbered together: test cases, the `n` rows of a grid, two
/// lists of `n` values each, the vertices of a graph.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub len: usize,
    /// The line and place of the number that says `len`.
    pub(super) count: Option<(usize, usize)>,
    /// The test case and the header's field, where the count is one.
    pub(super) field: Option<(usize, Column)>,
    /// Each with how much shorter than `len` it is.
    pub(super) members: Vec<(Member, usize)>,
}

#[derive(Clone, Debug)]
pub(super) enum Member {
    Cases,
    Lines(Range<usize>),
    /// The tokens of each line, from that place on.
    Tokens(Range<usize>, usize),
    /// The characters of each line's token at that place.
    Chars(Range<usize>, usize),
}

impl Member {
    fn is_empty(&self) -> bool {
        match self {
            Self::Cases => false,
            Self::Lines(lines) | Self::Tokens(lines, _) | Self::Chars(lines, _) => lines.is_empty(),
        }
    }
}

/// What becomes of the numbers that point at the things along an axis, when some go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fix {
    Nothing,
    /// Those within the count are renumbered, up to so many on a line.
    Renumber(usize),
    /// So are those past the count, as where a list grows.
    RenumberLoosely(usize),
    /// Lines that point at what went go too.
    DropLines,
    /// The lists are permutations.
    Rank,
    /// The line that went had added the thing at `position`, and later lines knew of it.
    Shift {
        position: i64,
        places: usize,
    },
}

impl Axis {
    fn new(len: usize, count: Option<(usize, usize)>, member: Member) -> Self {
        Self { len, count, field: None, members: vec![(member, 0)] }
    }

    pub(super) fn lines(&self) -> Option<&Range<usize>> {
        self.members.iter().find_map(|(member, _)| match member {
            Member::Lines(lines) => Some(lines),
            _ => None,
        })
    }

    pub(crate) fn has_lines(&self) -> bool {
        self.lines().is_some()
    }

    /// The fixes worth trying, the likeliest first.
    pub(crate) fn fixes(&self) -> &'static [Fix] {
        use Fix::*;
        match self.field {
            None => &[Nothing],
            Some(_) => &[
                Nothing,
                Renumber(usize::MAX),
                DropLines,
                Rank,
                Renumber(2),
                RenumberLoosely(2),
                RenumberLoosely(1),
                RenumberLoosely(usize::MAX),
            ],
        }
    }
}

impl View<'_> {
    /// Outer ones first.
    pub(crate) fn axes(&self) -> &[Axis] {
        self.axes.get_or_init(|| self.find_axes())
    }

    fn find_axes(&self) -> Vec<Axis> {
        let layout = &self.shape.layout;
        let mut axes = Vec::new();
        if layout.many_cases {
            axes.push(Axis::new(self.cases.len(), Some((0, 0)), Member::Cases));
        }
        for (case, spans) in self.cases.iter().enumerate() {
            let first = axes.len();
            axes.extend(layout.fields().filter_map(|field| self.axis_of(case, field)));
            // Operations and edges point at the rest, so they go first.
            axes[first..].sort_by_key(|axis| !axis.has_lines());
            for (part, span) in layout.parts.iter().zip(spans) {
                if part.height == Height::ToTheEnd && part.width != Width::Any {
                    axes.push(Axis::new(span.len(), None, Member::Lines(span.clone())));
                }
                axes.extend(span.clone().filter_map(|line| {
                    let (len, tokens) =
                        (self.lines[line].len(), |from| Member::Tokens(line..line + 1, from));
                    match (part.height, part.width) {
                        (_, Width::Own) => Some(Axis::new(len - 1, Some((line, 0)), tokens(1))),
                        (Height::One, Width::Any) => Some(Axis::new(len, None, tokens(0))),
                        _ => None,
                    }
                }));
            }
        }
        axes.extend(self.strings().filter(|cell| cell.role == Role::Value).map(|cell| {
            let chars = Member::Chars(cell.line..cell.line + 1, cell.index);
            Axis::new(self.token(cell).chars().len(), None, chars)
        }));
        axes
    }

    fn axis_of(&self, case: usize, field: Column) -> Option<Axis> {
        let spans = &self.cases[case];
        let len = field.token(self.lines, spans).count()?;

        let mut members = Vec::new();
        for (part, span) in self.shape.layout.parts.iter().zip(spans) {
            match part.width {
                Width::Tokens(count) if count.field == field => {
                    members.push((Member::Tokens(span.clone(), 0), count.less))
                }
                Width::Chars(count) if count.field == field => {
                    members.push((Member::Chars(span.clone(), 0), count.less))
                }
                _ => {}
            }
            match part.height {
                Height::Counted(count) if count.field == field => {
                    members.push((Member::Lines(span.clone()), count.less))
                }
                _ => {}
            }
        }
        // A number that counts nothing here and is far above the input's length is a mere value.
        if members.iter().all(|(member, _)| member.is_empty())
            && len > 4 * self.cells_of(case).len()
        {
            return None;
        }
        let count = Some((spans[field.part].start, field.place));
        let axis = Axis { len, count, field: Some((case, field)), members };
        let points_here =
            |cell: &Cell| cell.column.part > field.part && self.is_pointer(cell, field, false);
        (!axis.members.is_empty() || self.cells_of(case).iter().any(points_here)).then_some(axis)
    }

    fn cells_of(&self, case: usize) -> &[Cell] {
        let start = self.cells.partition_point(|cell| cell.case < case);
        &self.cells[start..self.cells.partition_point(|cell| cell.case <= case)]
    }

    fn is_pointer(&self, cell: &Cell, field: Column, loosely: bool) -> bool {
        let invariants = &self.shape.invariants;
        let in_record =
            || !self.shape.layout.parts[cell.column.part].is_list() && cell.column != field;
        cell.role == Role::Value
            && self.token(cell).count().is_some()
            && if loosely {
                in_record() && !invariants.is_large(cell.column)
            } else {
                invariants.is_bounded_by(cell.column, field)
            }
    }

    /// The numbers that may point along the axis, up to `places` on a line, and what they count from.
    pub(super) fn pointers(&self, axis: &Axis, loosely: bool, places: usize) -> (Vec<&Cell>, i64) {
        let Some((case, field)) = axis.field else {
            return (Vec::new(), 1);
        };
        let rows = self.cells_of(case).chunk_by(|a, b| a.line == b.line);
        let cells: Vec<_> = rows
            .flat_map(|row| {
                row.iter().filter(|cell| self.is_pointer(cell, field, loosely)).take(places)
            })
            .collect();
        let from_zero = cells.iter().any(|cell| self.shape.invariants.has_zero(cell.column));
        (cells, i64::from(!from_zero))
    }
}
