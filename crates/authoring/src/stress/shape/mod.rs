//! Understands an input's text well enough to edit it, with no word from the problem.
//!
//! A [`Layout`] says which numbers count which lines, tokens and characters.
//! [`Invariants`] say what else all known inputs have in common. A [`View`] is one
//! input read through both.

mod axis;
mod draft;
mod infer;
mod invariants;
mod layout;
mod tokens;

use std::cell::OnceCell;
use std::ops::Range;

pub(super) use axis::{Axis, Fix};
pub(super) use invariants::Invariants;
pub(super) use layout::{Cell, Column, Layout, Role};
pub(super) use tokens::{Line, Token, parse, render};

/// What was learnt from some inputs of one problem.
pub(super) struct Shape {
    pub layout: Layout,
    pub invariants: Invariants,
}

impl Shape {
    /// The result fits every one of the inputs.
    pub(super) fn learn(inputs: &[&[Line]]) -> Self {
        let bare = Self { layout: infer::layout(inputs), invariants: Invariants::default() };
        Self {
            invariants: Invariants::learn(inputs.iter().filter_map(|lines| bare.view(lines))),
            ..bare
        }
    }

    /// `None` if the lines do not fit the layout.
    pub(super) fn view<'a>(&'a self, lines: &'a [Line]) -> Option<View<'a>> {
        let cases = self.layout.read(lines)?;
        let cells = self.layout.cells(lines, &cases);
        Some(View { shape: self, lines, cases, cells, axes: OnceCell::new() })
    }
}

pub(super) struct View<'a> {
    pub shape: &'a Shape,
    pub lines: &'a [Line],
    /// For each test case, the lines of each part of the layout.
    cases: Vec<Vec<Range<usize>>>,
    /// Every token but the number of test cases, in order.
    pub cells: Vec<Cell>,
    axes: OnceCell<Vec<Axis>>,
}

impl View<'_> {
    pub(super) fn token(&self, cell: &Cell) -> &Token {
        &self.lines[cell.line][cell.index]
    }

    /// The numbers that can change without anything else changing.
    pub(super) fn values(&self) -> impl Iterator<Item = (&Cell, i64)> {
        let free = self.cells.iter().filter(|cell| cell.role == Role::Value);
        free.filter_map(|cell| Some((cell, self.token(cell).integer()?)))
    }

    /// The strings whose characters can change.
    pub(super) fn strings(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| match cell.role {
            Role::Chars => true,
            Role::Value => {
                self.token(cell).integer().is_none()
                    && !self.shape.invariants.is_keyword(cell.column)
            }
            Role::Structure => false,
        })
    }

    /// A copy with some tokens replaced.
    pub(super) fn with<'c>(
        &self,
        changes: impl IntoIterator<Item = (&'c Cell, Token)>,
    ) -> Vec<Line> {
        let mut lines = self.lines.to_vec();
        for (cell, token) in changes {
            lines[cell.line][cell.index] = token;
        }
        lines
    }
}

/// Sets of vertices that edges have joined.
struct Components(Vec<usize>);

impl Components {
    fn new(vertices: usize) -> Self {
        Self((0..vertices).collect())
    }

    /// The least vertex of the set.
    fn root(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    /// Whether the two were apart.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}
