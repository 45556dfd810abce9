//! What all known inputs have in common. With no validator, this stands in for one.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use super::layout::{Height, Width};
use super::{Cell, Column, Components, Layout, Line, Role, Token, View};

const MAX_KEYWORDS: usize = 8;

/// Something that an input does, and that the problem may forbid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Feature {
    /// A value too large to be a position in its test case.
    Large(Column),
    Reaches(Column, Column),
    Exceeds(Column, Column),
    /// How a number compares with the one before it on the line.
    Step(Column, Ordering),
    RepeatsInList(Column),
    RepeatsPair(usize),
    /// As edges, the part's lines do not connect that many vertices.
    Disconnected(usize, Column),
}

#[derive(Default)]
struct ColumnStats {
    range: Option<(i64, i64)>,
    /// Up to one more than `MAX_KEYWORDS`.
    words: HashSet<Token>,
    word_count: usize,
    alphabet: BTreeSet<char>,
}

#[derive(Default)]
pub(crate) struct Invariants {
    features: HashSet<Feature>,
    columns: HashMap<Column, ColumnStats>,
    /// Characters that each test case has exactly once, such as a maze's start.
    markers: Option<HashSet<(usize, char)>>,
}

/// One test case of an input.
struct Sample<'a> {
    layout: &'a Layout,
    lines: &'a [Line],
    spans: &'a [Range<usize>],
    cells: &'a [Cell],
}

fn cases<'a>(view: &'a View<'_>) -> impl Iterator<Item = Sample<'a>> {
    let (layout, lines) = (&view.shape.layout, view.lines);
    let each = view.cells.chunk_by(|a, b| a.case == b.case);
    each.map(move |cells| Sample { layout, lines, spans: &view.cases[cells[0].case], cells })
}

impl Invariants {
    pub(super) fn learn<'a>(inputs: impl Iterator<Item = View<'a>>) -> Self {
        let mut invariants = Self::default();
        for view in inputs {
            for case in cases(&view) {
                invariants.features.extend(case.features());
                let once = case.single_characters();
                let markers = invariants.markers.get_or_insert_with(|| once.clone());
                markers.retain(|marker| once.contains(marker));
            }
            for cell in &view.cells {
                invariants.columns.entry(cell.column).or_default().add(view.token(cell), cell.role);
            }
        }
        invariants
    }

    /// Whether the input does nothing that no known input does.
    pub(crate) fn admit(&self, view: &View<'_>) -> bool {
        let layout = &view.shape.layout;
        let in_range = |cell: &Cell| {
            let number = view.token(cell).integer().filter(|_| cell.role != Role::Chars);
            self.columns.contains_key(&cell.column)
                && number.is_none_or(|number| self.range(layout, cell.column).contains(&number))
        };
        let is_usual = |case: Sample<'_>| {
            let has = |markers: &HashSet<_>| markers.is_subset(&case.single_characters());
            case.features().into_iter().all(|feature| self.allow(feature))
                && self.markers.iter().all(has)
        };
        view.cells.iter().all(in_range) && cases(view).all(is_usual)
    }

    fn allow(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
            || match feature {
                // The number of tokens falls as an input shrinks.
                Feature::Large(_) => true,
                // A weight is above a vertex's number by chance, not by rule.
                Feature::Step(column, _) if column.place > 0 => {
                    let before = Column { place: column.place - 1, ..column };
                    self.is_large(column) != self.is_large(before)
                }
                _ => false,
            }
    }

    /// The numbers that the column may be assumed to allow.
    pub(crate) fn range(&self, layout: &Layout, column: Column) -> RangeInclusive<i64> {
        let (least, most) =
            self.columns.get(&column).and_then(|seen| seen.range).unwrap_or((0, i64::MAX));
        // A size that varies but stops at 2 or 3 has met its bound.
        let is_bound = layout.parts[column.part].is_header() && least <= 3 && least < most;
        (if is_bound { least } else { least.min(1) })..=most.max(-1)
    }

    pub(crate) fn is_large(&self, column: Column) -> bool {
        self.features.contains(&Feature::Large(column))
    }

    /// Whether the column could hold positions up to the header's `field`.
    pub(super) fn is_bounded_by(&self, column: Column, field: Column) -> bool {
        column != field && !self.features.contains(&Feature::Exceeds(column, field))
    }

    pub(super) fn has_zero(&self, column: Column) -> bool {
        self.columns.get(&column).and_then(|seen| seen.range).is_some_and(|(least, _)| least == 0)
    }

    /// Whether the column's words come from a short list, such as `ADD` and `ASK`.
    pub(super) fn is_keyword(&self, column: Column) -> bool {
        self.columns.get(&column).is_some_and(|seen| {
            (1..=MAX_KEYWORDS).contains(&seen.words.len())
                && seen.word_count >= 4 * seen.words.len()
        })
    }

    pub(crate) fn alphabet(&self, column: Column) -> Vec<char> {
        let seen = self.columns.get(&column).into_iter();
        seen.flat_map(|seen| seen.alphabet.iter().copied()).collect()
    }
}

impl ColumnStats {
    fn add(&mut self, token: &Token, role: Role) {
        match token.integer().filter(|_| role != Role::Chars) {
            Some(number) => {
                let (least, most) = self.range.unwrap_or((number, number));
                self.range = Some((least.min(number), most.max(number)));
            }
            None => {
                self.alphabet.extend(token.chars());
                self.word_count += 1;
                if self.words.len() <= MAX_KEYWORDS {
                    self.words.insert(token.clone());
                }
            }
        }
    }
}

impl Sample<'_> {
    fn features(&self) -> HashSet<Feature> {
        let number = |field: Column| Some((field, field.token(self.lines, self.spans).integer()?));
        let fields: Vec<_> = self.layout.fields().filter_map(number).collect();
        let mut features = HashSet::new();
        let mut largest = HashMap::new();
        for row in self.cells.chunk_by(|a, b| a.line == b.line) {
            let values = row.iter().filter(|cell| cell.role == Role::Value);
            let values: Vec<_> = values
                .filter_map(|cell| {
                    Some((cell.column, self.lines[cell.line][cell.index].integer()?))
                })
                .collect();
            for &(column, value) in &values {
                let most = largest.entry(column).or_insert(value);
                *most = value.max(*most);
            }
            features.extend(
                values.windows(2).map(|pair| Feature::Step(pair[1].0, pair[1].1.cmp(&pair[0].1))),
            );
            if self.layout.parts[row[0].column.part].is_list()
                && values.iter().collect::<HashSet<_>>().len() < values.len()
            {
                features.insert(Feature::RepeatsInList(values[0].0));
            }
        }
        for (column, most) in largest {
            features.extend((most > self.cells.len() as i64).then_some(Feature::Large(column)));
            for &(field, bound) in fields.iter().filter(|(field, _)| *field != column) {
                features.extend((most >= bound).then_some(Feature::Reaches(column, field)));
                features.extend((most > bound).then_some(Feature::Exceeds(column, field)));
            }
        }
        for part in 0..self.spans.len() {
            self.add_graph_features(part, &fields, &mut features);
        }
        features
    }

    fn add_graph_features(
        &self,
        part: usize,
        fields: &[(Column, i64)],
        features: &mut HashSet<Feature>,
    ) {
        let block = self.layout.parts[part];
        if !matches!((block.height, block.width), (Height::Counted(_), Width::Fixed(2..))) {
            return;
        }
        let rows = self.lines[self.spans[part].clone()].iter();
        let edges: Vec<_> = rows.filter_map(|row| row[0].count().zip(row[1].count())).collect();
        let distinct: HashSet<_> = edges.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        features.extend((distinct.len() < edges.len()).then_some(Feature::RepeatsPair(part)));
        for &(field, vertices) in fields {
            let connected =
                usize::try_from(vertices).is_ok_and(|vertices| connects(&edges, vertices));
            features.extend((!connected).then_some(Feature::Disconnected(part, field)));
        }
    }

    fn single_characters(&self) -> HashSet<(usize, char)> {
        let mut counts = HashMap::new();
        let in_grid = |cell: &&Cell| {
            cell.role == Role::Chars && self.layout.parts[cell.column.part].height != Height::One
        };
        for cell in self.cells.iter().filter(in_grid) {
            for c in self.lines[cell.line][cell.index].chars() {
                *counts.entry((cell.column.part, c)).or_insert(0_usize) += 1;
            }
        }
        counts.into_iter().filter(|(_, count)| *count == 1).map(|(marker, _)| marker).collect()
    }
}

fn connects(edges: &[(usize, usize)], vertices: usize) -> bool {
    if vertices > edges.len() + 1 || edges.iter().any(|&(a, b)| a.max(b) > vertices) {
        return false;
    }
    let mut components = Components::new(vertices + 1);
    edges.iter().filter(|&&(a, b)| components.join(a, b)).count() + 1 >= vertices
}
