//! Finds the simplest layout that fits some inputs, by branch and bound.

use std::ops::Range;

use super::Line;
use super::layout::{Count, Height, Layout, MAX_RECORD, Part, Width};

const MAX_PARTS: usize = 10;
/// The parts and lines to look at, beyond some readings of the inputs, before the best layout so far stands.
const MAX_WORK: usize = 40_000;
const MAX_READINGS: usize = 100;
const MANY_CASES_COST: usize = 4;
/// The cost of explaining nothing.
const WORST_COST: usize = 60;

pub(super) fn layout(inputs: &[&[Line]]) -> Layout {
    let anything = Part { height: Height::ToTheEnd, width: Width::Any };
    let mut search = Search {
        inputs,
        layout: Layout { many_cases: false, parts: Vec::new() },
        spans: vec![Vec::new(); inputs.len()],
        best: Layout { many_cases: false, parts: vec![anything] },
        best_cost: WORST_COST,
        work: 0,
        max_work: MAX_WORK + MAX_READINGS * inputs.iter().map(|lines| lines.len()).sum::<usize>(),
    };
    search.extend(0);
    if inputs.iter().all(|lines| lines.first().is_some_and(|line| line.len() == 1)) {
        search.layout.many_cases = true;
        search.work = 0;
        search.extend(MANY_CASES_COST);
    }
    search.best
}

struct Search<'a> {
    inputs: &'a [&'a [Line]],
    layout: Layout,
    /// Where the parts so far lie in each input's first test case.
    spans: Vec<Vec<Range<usize>>>,
    best: Layout,
    best_cost: usize,
    work: usize,
    max_work: usize,
}

impl Search<'_> {
    fn extend(&mut self, cost: usize) {
        if self.inputs.iter().all(|lines| self.layout.read(lines).is_some()) {
            (self.best, self.best_cost) = (self.layout.clone(), cost);
            return;
        }
        if self.layout.parts.len() == MAX_PARTS {
            return;
        }
        let parts = self.next_parts();
        self.work += parts.len();
        for (part, added) in parts {
            if cost + added >= self.best_cost || self.work > self.max_work {
                return;
            }
            let Some(spans) = self.read(part) else {
                continue;
            };
            self.work += spans.iter().map(|span| span.end).sum::<usize>();
            self.layout.parts.push(part);
            self.spans.iter_mut().zip(spans).for_each(|(all, span)| all.push(span));
            self.extend(cost + added);
            self.layout.parts.pop();
            for all in &mut self.spans {
                all.pop();
            }
        }
    }

    fn read(&self, part: Part) -> Option<Vec<Range<usize>>> {
        let first = usize::from(self.layout.many_cases);
        let each = self.inputs.iter().zip(&self.spans).map(|(lines, spans)| {
            part.read(lines, spans.last().map_or(first, |span| span.end), spans)
        });
        let spans: Vec<_> = each.collect::<Option<_>>()?;
        spans.iter().any(|span| !span.is_empty()).then_some(spans)
    }

    /// Every part that could come next, the cheapest first.
    fn next_parts(&self) -> Vec<(Part, usize)> {
        let fields = self.layout.fields();
        let counts: Vec<_> =
            fields.flat_map(|field| [0, 1].map(|less| Count { field, less })).collect();
        let counted = || counts.iter().copied();
        let mut parts = Vec::new();
        // In a tie `n m` is a grid of n rows, but a graph of m edges.
        for height in [Height::One].into_iter().chain(counted().map(Height::Counted)) {
            let widths = counted().flat_map(|count| [Width::Tokens(count), Width::Chars(count)]);
            parts.extend(widths.map(|width| Part { height, width }));
        }
        let heights = counted().rev().map(Height::Counted).chain([Height::One, Height::ToTheEnd]);
        for height in
            heights.filter(|&height| !(self.layout.many_cases && height == Height::ToTheEnd))
        {
            let widths = (1..=MAX_RECORD).map(Width::Fixed).chain([Width::Own, Width::Any]);
            parts.extend(widths.map(|width| Part { height, width }));
        }
        let mut priced: Vec<_> = parts.into_iter().map(|part| (part, self.cost(part))).collect();
        priced.sort_by_key(|(_, cost)| *cost);
        priced
    }

    /// What a part leaves unexplained.
    fn cost(&self, part: Part) -> usize {
        let base = match (part.height, part.width) {
            (Height::One, Width::Fixed(width)) => 3 + width,
            (Height::One, Width::Own) => 4,
            (Height::One, Width::Any) => 16,
            (Height::ToTheEnd, Width::Any) => 40,
            (Height::ToTheEnd, _) => 24,
            (_, Width::Tokens(_) | Width::Chars(_)) => 2,
            (_, Width::Fixed(_)) => 3,
            (_, Width::Own) => 4,
            (_, Width::Any) => 8,
        };
        let counts: Vec<_> = part.counts().collect();
        let square = matches!(counts[..], [a, b] if a.field == b.field);
        let stretch =
            |count: &Count| 2 * count.less + usize::from(self.layout.is_count(count.field));
        base + usize::from(square) + counts.iter().map(stretch).sum::<usize>()
    }
}
