//! Warns of a bound that no test reaches. Each subtask has bounds of its own, and is looked at alone.

use std::collections::{BTreeMap, HashMap};

use judge_formats::jury::validate::Bound;

use super::findings::listed;
use super::{Audit, Finding, Kind};

pub(super) struct Reached {
    subtasks_by_test: HashMap<usize, Vec<usize>>,
    has_subtasks: bool,
    /// By variable and subtask, whether some test has its least and its greatest value.
    hits: BTreeMap<String, BTreeMap<usize, (bool, bool)>>,
}

impl Reached {
    pub(super) fn new(audit: &Audit<'_>) -> Self {
        let mut subtasks_by_test = HashMap::<_, Vec<_>>::new();
        for (place, subtask) in audit.subtasks.iter().enumerate() {
            subtask
                .tests
                .iter()
                .for_each(|&test| subtasks_by_test.entry(test).or_default().push(place));
        }
        Self { subtasks_by_test, has_subtasks: !audit.subtasks.is_empty(), hits: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, test: usize, bounds: &[Bound]) {
        let outside: &[usize] = if self.has_subtasks { &[] } else { &[0] };
        for &subtask in self.subtasks_by_test.get(&test).map_or(outside, Vec::as_slice) {
            for Bound { variable, min_hit, max_hit } in bounds {
                let (min, max) =
                    self.hits.entry(variable.clone()).or_default().entry(subtask).or_default();
                (*min, *max) = (*min || *min_hit, *max || *max_hit);
            }
        }
    }

    pub(super) fn report(&self, audit: &Audit<'_>) {
        let misses = [
            ((false, false), "either bound"),
            ((false, true), "the lower bound"),
            ((true, false), "the upper bound"),
        ];
        for (variable, by_subtask) in &self.hits {
            for (miss, bound) in misses {
                let places = Vec::from_iter(by_subtask.iter().filter(|(_, hits)| **hits == miss));
                let names = places.iter().filter_map(|(place, _)| audit.subtasks.get(**place));
                let within = if self.has_subtasks {
                    format!(" in {}", listed(names.map(|it| &it.name), "or"))
                } else {
                    String::new()
                };
                if !places.is_empty() {
                    let message = format!("no test reaches {bound} of {variable}{within}");
                    audit.found(Finding::new(Kind::BoundNotReached, variable, message));
                }
            }
        }
    }
}
