//! Which numbers of an input count which of its lines, tokens and characters.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use super::{Line, Token};

/// A longer line is a list, not a record whose places each have a meaning.
pub(super) const MAX_RECORD: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    /// The first line is the number of test cases, and each has all the parts.
    pub(super) many_cases: bool,
    pub(super) parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Part {
    pub height: Height,
    pub width: Width,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Height {
    One,
    Counted(Count),
    ToTheEnd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Width {
    Fixed(usize),
    Tokens(Count),
    /// One string of that length.
    Chars(Count),
    /// The first token counts the others.
    Own,
    /// As with operations, whose first token says what follows.
    Any,
}

/// A header's number, less 0 or 1: a tree has n - 1 edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Count {
    pub field: Column,
    pub less: usize,
}

/// Tokens that mean the same: one place in a kind of line, or all of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Column {
    pub part: usize,
    /// Tells the kinds of operation apart; 0 where there is one kind of line.
    pub kind: u64,
    pub place: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A count, or the name of an operation.
    Structure,
    /// A string whose length is counted, even if it is all digits.
    Chars,
    Value,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub case: usize,
    pub line: usize,
    pub index: usize,
    pub column: Column,
    pub role: Role,
}

impl Column {
    pub(super) fn header(part: usize, place: usize) -> Self {
        Self { part, kind: 0, place }
    }

    /// A header's token in the test case whose parts lie at `spans`.
    pub(super) fn token<'a>(self, lines: &'a [Line], spans: &[Range<usize>]) -> &'a Token {
        &lines[spans[self.part].start][self.place]
    }
}

impl Count {
    fn value(self, lines: &[Line], spans: &[Range<usize>]) -> Option<usize> {
        self.field.token(lines, spans).count()?.checked_sub(self.less)
    }
}

impl Part {
    pub(super) fn is_header(self) -> bool {
        matches!((self.height, self.width), (Height::One, Width::Fixed(_)))
    }

    pub(super) fn is_list(self) -> bool {
        matches!(self.width, Width::Tokens(_) | Width::Own)
    }

    pub(super) fn counts(self) -> impl Iterator<Item = Count> {
        let height = match self.height {
            Height::Counted(count) => Some(count),
            _ => None,
        };
        let width = match self.width {
            Width::Tokens(count) | Width::Chars(count) => Some(count),
            _ => None,
        };
        height.into_iter().chain(width)
    }

    /// The lines from `start` that this part covers, after the parts at `spans`.
    pub(super) fn read(
        self,
        lines: &[Line],
        start: usize,
        spans: &[Range<usize>],
    ) -> Option<Range<usize>> {
        let end = match self.height {
            Height::One => start + 1,
            Height::Counted(count) => start.checked_add(count.value(lines, spans)?)?,
            Height::ToTheEnd => lines.len(),
        };
        let mut rows = lines.get(start..end)?.iter();
        let fits = match self.width {
            Width::Fixed(width) => rows.all(|row| row.len() == width),
            Width::Tokens(count) => {
                let width = count.value(lines, spans)?;
                rows.all(|row| row.len() == width)
            }
            Width::Chars(count) => {
                let width = count.value(lines, spans)?;
                rows.all(|row| matches!(&row[..], [word] if word.chars().len() == width))
            }
            Width::Own => rows.all(|row| {
                row.first().and_then(Token::count).is_some_and(|count| count == row.len() - 1)
            }),
            Width::Any => true,
        };
        fits.then_some(start..end)
    }
}

impl Layout {
    /// For each test case, the lines of each part; `None` unless that explains every line.
    pub(super) fn read(&self, lines: &[Line]) -> Option<Vec<Vec<Range<usize>>>> {
        let (cases, mut next) = match (self.many_cases, lines.first().map(Vec::as_slice)) {
            (false, _) => (1, 0),
            (true, Some([cases])) => {
                (cases.count().filter(|cases| (1..lines.len()).contains(cases))?, 1)
            }
            (true, _) => return None,
        };
        let mut all = Vec::new();
        for _ in 0..cases {
            let mut spans = Vec::with_capacity(self.parts.len());
            for part in &self.parts {
                let span = part.read(lines, next, &spans)?;
                next = span.end;
                spans.push(span);
            }
            all.push(spans);
        }
        lines[next..].iter().all(Vec::is_empty).then_some(all)
    }

    /// The places of all header lines.
    pub(super) fn fields(&self) -> impl Iterator<Item = Column> {
        let headers = self.parts.iter().enumerate().filter(|(_, part)| part.is_header());
        headers.flat_map(|(index, part)| {
            let width = if let Width::Fixed(width) = part.width { width } else { 0 };
            (0..width).map(move |place| Column::header(index, place))
        })
    }

    pub(super) fn is_count(&self, field: Column) -> bool {
        let mut counts = self.parts.iter().flat_map(|part| part.counts());
        counts.any(|count| count.field == field)
    }

    pub(super) fn cells(&self, lines: &[Line], cases: &[Vec<Range<usize>>]) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (case, spans) in cases.iter().enumerate() {
            for (part, span) in spans.iter().enumerate() {
                for line in span.clone() {
                    let kind = self.kind(part, &lines[line]);
                    cells.extend((0..lines[line].len()).map(|index| {
                        let (place, role) = self.place(part, kind, index);
                        let column = Column { part, kind, place };
                        Cell { case, line, index, column, role }
                    }));
                }
            }
        }
        cells
    }

    fn kind(&self, part: usize, line: &Line) -> u64 {
        let Part { height, width } = self.parts[part];
        let is_operation = height != Height::One
            && match (width, line.as_slice()) {
                (Width::Any, _) => line.len() <= MAX_RECORD,
                (Width::Fixed(_), [Token::Word(name), _, ..]) => name.len() == 1,
                _ => false,
            };
        if !is_operation {
            return 0;
        }
        BuildHasherDefault::<DefaultHasher>::new().hash_one((line.first(), line.len())) | 1
    }

    fn place(&self, part: usize, kind: u64, index: usize) -> (usize, Role) {
        match self.parts[part].width {
            _ if kind != 0 && index == 0 => (0, Role::Structure),
            Width::Fixed(_) if self.is_count(Column::header(part, index)) => {
                (index, Role::Structure)
            }
            Width::Fixed(_) => (index, Role::Value),
            Width::Any if kind != 0 => (index, Role::Value),
            Width::Own if index == 0 => (1, Role::Structure),
            Width::Chars(_) => (0, Role::Chars),
            Width::Tokens(_) | Width::Own | Width::Any => (0, Role::Value),
        }
    }
}
