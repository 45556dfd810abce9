//! Writes Portal operations while following them, so that a test can walk with a purpose.

use crate::Choices;
use crate::text::push_line;
use crate::values::Values;

pub(super) const MAX_OPERATIONS: u64 = 100_000;

pub(super) fn opposite(direction: u64) -> u64 {
    (direction + 2) % 4
}

/// The operations, in the order of their simplicity.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Print,
    Move,
    Create,
    Set,
}

impl Kind {
    pub(super) const ALL: [Kind; 4] = [Kind::Print, Kind::Move, Kind::Create, Kind::Set];
}

/// How a random walk behaves.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// How likely each of [`Kind::ALL`] is.
    pub(super) weights: [u64; 4],
    /// The share of moves and creations that seek a portal where they succeed.
    pub(super) percent_aimed: u64,
    /// The share of creations that a step onto the new cell follows. Above 0, so does each that fills a cell.
    pub(super) percent_entered: u64,
    pub(super) values: Values,
}

pub(super) struct Script {
    text: String,
    operations: u64,
    links: Vec<[Option<usize>; 4]>,
    here: usize,
    /// The moves that lead from the first cell to this one.
    path: Vec<u64>,
    /// The portal that the last operation linked.
    just_linked: Option<u64>,
}

impl Script {
    pub(super) fn new() -> Self {
        Script {
            text: String::new(),
            operations: 0,
            links: vec![[None; 4]],
            here: 0,
            path: Vec::new(),
            just_linked: None,
        }
    }

    pub(super) fn operations(&self) -> u64 {
        self.operations
    }

    pub(super) fn depth(&self) -> u64 {
        self.path.len() as u64
    }

    pub(super) fn is_linked(&self, direction: u64) -> bool {
        self.links[self.here][direction as usize].is_some()
    }

    pub(super) fn create(&mut self, direction: u64, value: u64) {
        self.write(&[1, direction, value]);
        if !self.is_linked(direction) {
            let mut links = [None; 4];
            links[opposite(direction) as usize] = Some(self.here);
            self.links[self.here][direction as usize] = Some(self.links.len());
            self.links.push(links);
            self.just_linked = Some(direction);
        }
    }

    pub(super) fn go(&mut self, direction: u64) {
        self.write(&[2, direction]);
        if let Some(next) = self.links[self.here][direction as usize] {
            if next < self.here {
                self.path.pop();
            } else {
                self.path.push(direction);
            }
            self.here = next;
        }
    }

    pub(super) fn set(&mut self, value: u64) {
        self.write(&[3, value]);
    }

    pub(super) fn print(&mut self) {
        self.write(&[4]);
    }

    /// Creates a cell and steps onto it.
    pub(super) fn extend(&mut self, direction: u64, value: u64) {
        self.create(direction, value);
        self.go(direction);
    }

    /// Takes one step towards the first cell, unless already there.
    pub(super) fn go_back(&mut self) {
        if let Some(&direction) = self.path.last() {
            self.go(opposite(direction));
        }
    }

    /// A random portal that is linked or not, as asked; any portal if none is.
    pub(super) fn portal(&self, choices: &mut Choices, linked: bool) -> u64 {
        let weights = [0, 1, 2, 3].map(|direction| u64::from(self.is_linked(direction) == linked));
        match weights {
            [0, 0, 0, 0] => choices.range(0..=3),
            _ => choices.weighted(&weights) as u64,
        }
    }

    /// Adds a random operation. Each takes three choices, so that changing its kind does
    /// not shift the choices of those that follow.
    pub(super) fn random_operation(&mut self, choices: &mut Choices, style: Style) {
        let entered = self.just_linked.filter(|_| {
            let is_full = || (0..4).all(|direction| self.is_linked(direction));
            style.percent_entered > 0
                && (is_full()
                    || choices.unrecorded(|choices| choices.chance(style.percent_entered, 100)))
        });
        let kind = choices.guided(0..=3, |choices| match entered {
            Some(_) => Kind::Move as u64,
            None => choices.weighted(&style.weights) as u64,
        });
        let kind = Kind::ALL[kind as usize];
        let max_direction = if matches!(kind, Kind::Move | Kind::Create) { 3 } else { 0 };
        let direction = choices.guided(0..=max_direction, |choices| {
            entered.unwrap_or_else(|| match choices.chance(style.percent_aimed, 100) {
                true => self.portal(choices, matches!(kind, Kind::Move)),
                false => choices.range(0..=3),
            })
        });
        let max_value =
            if matches!(kind, Kind::Create | Kind::Set) { crate::values::MAX_VALUE } else { 0 };
        let value = choices.guided(0..=max_value, |choices| style.values.draw(choices, 0));
        match kind {
            Kind::Print => self.print(),
            Kind::Move => self.go(direction),
            Kind::Create => self.create(direction, value),
            Kind::Set => self.set(value),
        }
    }

    pub(super) fn finish(self) -> String {
        format!("{}\n{}", self.operations, self.text)
    }

    fn write(&mut self, line: &[u64]) {
        push_line(&mut self.text, line);
        self.operations += 1;
        self.just_linked = None;
    }
}
