//! Knows which tests can still change the grade, so that the rest need not run.

use super::model::{Aggregation, Group, Item, Scoring, Style, VerdictMode};
use crate::report::TestResult;
use crate::verdict::Verdict;

pub struct Gate<'a> {
    scoring: Option<&'a Scoring>,
    /// Decides alone on a pass-fail problem.
    first_failure: Option<usize>,
    groups_of_test: Vec<Vec<usize>>,
    groups: Vec<State>,
}

#[derive(Clone, Default)]
struct State {
    parent: Option<usize>,
    dependents: Vec<usize>,
    last_test: usize,
    /// The group needs no test after this one.
    cutoff: Option<usize>,
    failed: bool,
    /// A group that it requires has failed.
    blocked: bool,
}

impl<'a> Gate<'a> {
    pub fn new(scoring: Option<&'a Scoring>, tests: usize) -> Self {
        let mut gate =
            Self { scoring, first_failure: None, groups_of_test: Vec::new(), groups: Vec::new() };
        if let Some(scoring) = gate.scoring {
            gate.groups_of_test = vec![Vec::new(); tests];
            gate.groups = vec![State::default(); scoring.groups.len()];
            for (id, group) in scoring.groups.iter().enumerate().rev() {
                gate.link(id, group);
            }
        }
        gate
    }

    /// The group's children must be linked already.
    fn link(&mut self, id: usize, group: &Group) {
        for item in &group.items {
            let last = match *item {
                Item::Test { index, .. } => {
                    self.groups_of_test[index].push(id);
                    index
                }
                Item::Group(child) => {
                    self.groups[child].parent = Some(id);
                    self.groups[child].last_test
                }
            };
            self.groups[id].last_test = self.groups[id].last_test.max(last);
        }
        for &required in &group.requires {
            self.groups[required].dependents.push(id);
        }
    }

    /// Takes results in test order; tests may be missing.
    pub fn record(&mut self, index: usize, result: &TestResult) {
        if result.verdict == Verdict::Ac || !self.wants(index) {
            return;
        }
        self.first_failure.get_or_insert(index);
        let Some(scoring) = self.scoring else { return };
        // Groups with a failed item, each with the last test of that item.
        let holders = self.groups_of_test[index].iter().filter(|&&id| self.needs(id, index));
        let mut hit = Vec::from_iter(holders.map(|&id| (id, index)));
        while let Some((id, item_end)) = hit.pop() {
            let (group, state) = (&scoring.groups[id], &mut self.groups[id]);
            if group.stops_at_failure {
                state.cut_after(item_end);
            }
            if state.failed || may_forgive(scoring.style, group) {
                continue;
            }
            state.failed = true;
            hit.extend(state.parent.map(|parent| (parent, state.last_test.max(index))));
            for dependent in state.dependents.clone() {
                self.groups[dependent].blocked = true;
                self.groups[dependent].cut_after(index);
                hit.push((dependent, index));
            }
        }
    }

    /// Whether a later test is needed. Once false for a test, it stays false.
    pub fn wants(&self, index: usize) -> bool {
        if self.scoring.is_none() {
            return self.first_failure.is_none_or(|failure| index < failure);
        }
        self.groups_of_test[index].iter().any(|&group| self.needs(group, index))
    }

    /// Whether this one of the groups that hold the test needs it.
    fn needs(&self, group: usize, index: usize) -> bool {
        // A group that another requires is needed even where its own parent has stopped.
        let above =
            |&id: &usize| self.groups[id].parent.filter(|_| self.groups[id].dependents.is_empty());
        let mut lineage = std::iter::successors(Some(group), above);
        lineage.all(|id| self.groups[id].cutoff.is_none_or(|cutoff| index <= cutoff))
    }

    /// Whether a group that this one requires has failed.
    pub(super) fn blocks(&self, group: usize) -> bool {
        self.groups[group].blocked
    }
}

impl State {
    fn cut_after(&mut self, test: usize) {
        self.cutoff = Some(self.cutoff.map_or(test, |cutoff| cutoff.min(test)));
    }
}

/// Whether the group can be accepted although one of its items is not.
fn may_forgive(style: Style, group: &Group) -> bool {
    style == Style::Legacy
        && match group.aggregation {
            Aggregation::Default(flags) => {
                flags.verdict == VerdictMode::AlwaysAccept
                    || flags.accept_if_any_accepted
                    || flags.ignore_sample
            }
            _ => true,
        }
}
