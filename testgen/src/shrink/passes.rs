//! The edits that the shrinker tries, those that gain most first.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::search::Search;

/// Passes with a quadratic number of edits wait until a list is this short.
const SHORT_LIST: usize = 24;
/// Counts up to this are tried with every value of the choice that follows them.
const SWEPT_COUNTS: u64 = 12;
/// A choice outside any list counts as a length only if it is among the first few.
const LEADING_CHOICES: usize = 4;

pub(super) async fn run(mut search: Search) {
    let search = &mut search;
    loop {
        let before = search.best.clone();
        lower_counts(search).await;
        delete_items(search).await;
        // Tidying values is wasted on items that the next round will delete.
        if search.best.len() < before.len() {
            continue;
        }
        flatten_tail(search).await;
        replace_by_ranks(search).await;
        lower_equal_choices(search).await;
        lower_each_choice(search).await;
        if search.best == before {
            delete_with_repairs(search).await;
        }
        if search.best == before {
            return;
        }
    }
}

/// Lowers leading choices that decide how many others follow.
///
/// The choice after a count is often a position within it, and a failure may need both
/// to be just so. Hence small counts are searched in full.
async fn lower_counts(search: &mut Search) {
    search.begin_pass();
    for index in 0..LEADING_CHOICES {
        let Some(&(least, _)) = search
            .layout
            .bounds
            .get(index)
            .filter(|_| is_before_lists(search, index))
        else {
            return;
        };
        let mut lowered = search.best.clone();
        lowered[index] = least;
        if index + 1 == search.best.len() || search.length_of(lowered) >= search.best.len() {
            continue;
        }
        if sweep_small_counts(search, index, least).await {
            continue;
        }
        bisect(search, &[index]).await;
        lower_count_and_position(search, index).await;
    }
}

fn is_before_lists(search: &Search, index: usize) -> bool {
    let mut first_items = search.layout.lists.iter().filter_map(|items| items.first());
    first_items.all(|item| index < item.start)
}

async fn sweep_small_counts(search: &mut Search, index: usize, least: u64) -> bool {
    for count in least..search.best[index].min(SWEPT_COUNTS) {
        for position in 0..=count {
            if search
                .attempt(|choices| set_pair(choices, index, count, position))
                .await
            {
                return true;
            }
        }
    }
    false
}

/// Lowers a count by ever smaller steps, with the position at each likely place.
async fn lower_count_and_position(search: &mut Search, index: usize) {
    let mut step = search.best[index] / 2;
    while step > 0 {
        let Some(&[count, position]) = search.best.get(index..index + 2) else {
            return;
        };
        let lower = count.saturating_sub(step);
        let scaled = (u128::from(position) * u128::from(lower) / u128::from(count.max(1))) as u64;
        let mut gained = false;
        for position in [
            position.saturating_sub(step),
            scaled,
            position,
            lower,
            0,
            lower.saturating_sub(1),
            1,
        ] {
            gained = gained
                || search
                    .attempt(|choices| set_pair(choices, index, lower, position))
                    .await;
        }
        if !gained {
            step /= 2;
        }
    }
}

fn set_pair(choices: &mut [u64], index: usize, count: u64, position: u64) {
    choices[index..index + 2].copy_from_slice(&[count, position]);
}

/// Deletes runs of items, halving their length. Later items go first, as they depend on
/// earlier ones.
async fn delete_items(search: &mut Search) {
    search.begin_pass();
    for list in (0..search.layout.lists.len()).rev() {
        let mut run = items(search, list).len();
        while run > 0 {
            let mut end = items(search, list).len();
            while end > 0 && !search.is_stalled() {
                let start = end.saturating_sub(run);
                let span = span(search, list, start..end);
                search.attempt(|choices| drop(choices.drain(span))).await;
                end = start.min(items(search, list).len());
            }
            run = if run == 1 {
                0
            } else {
                run.min(items(search, list).len()).div_ceil(2)
            };
        }
    }
}

/// Deletes an item together with another edit that makes up for it.
async fn delete_with_repairs(search: &mut Search) {
    search.begin_pass();
    let all_items: Vec<Range<usize>> = search.layout.lists.concat();
    if all_items.len() > SHORT_LIST {
        return;
    }
    for item in &all_items {
        if delete_and_renumber(search, item).await {
            return;
        }
    }
    // An item and the one that undoes it, such as a step there and a step back.
    for distance in 1..all_items.len() {
        for (first, second) in all_items.iter().zip(&all_items[distance..]) {
            let delete_both = |choices: &mut Vec<u64>| {
                choices.drain(second.clone());
                choices.drain(first.clone());
            };
            if first.end <= second.start && search.attempt(delete_both).await {
                return;
            }
        }
    }
}

/// Deletes `item` and lowers by one a few adjacent later choices, which may be positions
/// that the deletion has moved.
async fn delete_and_renumber(search: &mut Search, item: &Range<usize>) -> bool {
    for start in item.end..search.best.len() {
        for end in start + 1..=search.best.len().min(start + 3) {
            let is_small = |index: usize| (2..=SHORT_LIST as u64).contains(&search.best[index]);
            if !(start..end).all(is_small) {
                break;
            }
            let edit = |choices: &mut Vec<u64>| {
                choices[start..end]
                    .iter_mut()
                    .for_each(|choice| *choice -= 1);
                choices.drain(item.clone());
            };
            if search.attempt(edit).await {
                return true;
            }
        }
    }
    false
}

fn items(search: &Search, list: usize) -> &[Range<usize>] {
    search.layout.lists.get(list).map_or(&[], Vec::as_slice)
}

fn span(search: &Search, list: usize, run: Range<usize>) -> Range<usize> {
    let items = items(search, list);
    items[run.start].start..items[run.end - 1].end
}

/// Makes all choices from some point on the simplest.
async fn flatten_tail(search: &mut Search) {
    search.begin_pass();
    let mut kept = 1;
    while kept < search.best.len() && !search.attempt(|choices| choices.truncate(kept)).await {
        kept *= 2;
    }
}

/// Replaces choices that share their bounds by the least ones that compare the same way.
async fn replace_by_ranks(search: &mut Search) {
    search.begin_pass();
    let widest = search
        .layout
        .bounds
        .iter()
        .copied()
        .max_by_key(|&(min, max)| max - min);
    let Some(bounds) = widest else { return };
    let indices: Vec<usize> = (0..search.best.len())
        .filter(|&index| search.layout.bounds[index] == bounds)
        .collect();
    let distinct: BTreeSet<u64> = indices.iter().map(|&index| search.best[index]).collect();
    let ranks: BTreeMap<u64, u64> = distinct.into_iter().zip(bounds.0..=bounds.1).collect();
    search
        .attempt(|choices| indices.iter().for_each(|&index| choices[index] = bounds.0))
        .await;
    if indices.iter().all(|&index| {
        search
            .best
            .get(index)
            .is_some_and(|value| ranks.contains_key(value))
    }) {
        search
            .attempt(|choices| {
                indices
                    .iter()
                    .for_each(|&index| choices[index] = ranks[&choices[index]])
            })
            .await;
    }
}

/// Lowers equal choices together, for failures that need them equal.
async fn lower_equal_choices(search: &mut Search) {
    search.begin_pass();
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, (&value, &bounds)) in search.best.iter().zip(&search.layout.bounds).enumerate() {
        groups.entry((value, bounds)).or_default().push(index);
    }
    for indices in groups.values().filter(|indices| indices.len() > 1) {
        bisect(search, indices).await;
    }
}

async fn lower_each_choice(search: &mut Search) {
    search.begin_pass();
    let mut index = 0;
    while index < search.best.len() && !search.is_stalled() {
        bisect(search, &[index]).await;
        index += 1;
    }
}

/// Sets the choices at `indices` to the least common value that still fails, on the
/// assumption that all greater ones do too.
async fn bisect(search: &mut Search, indices: &[usize]) {
    let Some(&(least, _)) = search.layout.bounds.get(indices[0]) else {
        return;
    };
    let mut failing = search.best[indices[0]];
    // Most choices do not matter, and one that is already least is known by one trial.
    for value in (least..failing).take(3) {
        if set_all(search, indices, value).await {
            return;
        }
    }
    let mut passing = least.saturating_add(2);
    if failing <= passing {
        return;
    }
    let mut probe = failing - 1;
    let mut is_first_probe = true;
    while passing + 1 < failing {
        if set_all(search, indices, probe).await {
            failing = probe;
        } else if is_first_probe && !set_all(search, indices, failing / 2).await {
            return;
        } else if is_first_probe {
            failing /= 2;
        } else {
            passing = probe;
        }
        is_first_probe = false;
        probe = passing.midpoint(failing);
    }
}

async fn set_all(search: &mut Search, indices: &[usize], value: u64) -> bool {
    let edit = |choices: &mut Vec<u64>| {
        for &index in indices {
            if let Some(choice) = choices.get_mut(index) {
                *choice = value;
            }
        }
    };
    search.attempt(edit).await
}
