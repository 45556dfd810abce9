//! The edits that the shrinker tries, those that gain most first.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::search::Search;

/// Passes that take a trial or more for each item wait until a list is this short.
const SHORT_LIST: usize = 24;
/// Counts below this are searched in full at once, and those up to twice this in the end.
const SWEPT_COUNTS: u64 = 12;
/// A choice outside any list is taken for a count only if it is among the first few.
const LEADING_CHOICES: usize = 4;

/// Starts again from the first pass whenever the input gets shorter, as tidying is wasted
/// on items that are about to go.
pub(super) async fn run(mut search: Search) {
    let search = &mut search;
    loop {
        let before = search.best.clone();
        lower_counts(search, SWEPT_COUNTS).await;
        delete_runs(search, SHORT_LIST).await;
        if search.best.len() < before.len() {
            continue;
        }
        // A list that stays long is usually held in place by something in another one.
        if search.layout.lists.iter().any(|items| items.len() > SHORT_LIST) {
            delete_across_lists(search).await;
            lower_short_lists(search).await;
            if search.best == before {
                delete_runs(search, usize::MAX).await;
            }
            if search.best != before {
                continue;
            }
        }
        flatten_tail(search).await;
        replace_by_ranks(search).await;
        lower_equal_choices(search).await;
        lower_each(search, 0..search.best.len()).await;
        if search.best == before {
            delete_across_lists(search).await;
            delete_pairs(search).await;
            lower_counts(search, 2 * SWEPT_COUNTS).await;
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
async fn lower_counts(search: &mut Search, swept: u64) {
    search.begin_pass();
    for index in 0..LEADING_CHOICES {
        let Some(&(least, _)) =
            search.layout.bounds.get(index).filter(|_| is_before_lists(search, index))
        else {
            return;
        };
        let mut lowered = search.best.clone();
        lowered[index] = least;
        if index + 1 == search.best.len() || search.bounds_of(lowered).len() >= search.best.len() {
            continue;
        }
        let count = search.best[index];
        let limit = if count <= swept { count } else { SWEPT_COUNTS };
        if sweep_counts(search, index, least..limit).await {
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

async fn sweep_counts(search: &mut Search, index: usize, counts: Range<u64>) -> bool {
    for count in counts {
        for position in 0..=count {
            if search.attempt(|choices| set_pair(choices, index, count, position)).await {
                return true;
            }
        }
    }
    false
}

/// Lowers a count by ever smaller steps, with the position at each likely place.
async fn lower_count_and_position(search: &mut Search, index: usize) {
    let mut step = search.best.get(index).map_or(0, |count| count / 2);
    while step > 0 {
        let Some(&[count, position]) = search.best.get(index..index + 2) else {
            return;
        };
        let lower = count.saturating_sub(step);
        let scaled = (u128::from(position) * u128::from(lower) / u128::from(count.max(1))) as u64;
        let mut gained = false;
        for position in
            [position.saturating_sub(step), scaled, position, lower, 0, lower.saturating_sub(1), 1]
        {
            gained =
                gained || search.attempt(|choices| set_pair(choices, index, lower, position)).await;
        }
        if !gained {
            step /= 2;
        }
    }
}

fn set_pair(choices: &mut [u64], index: usize, count: u64, position: u64) {
    for (choice, value) in choices.iter_mut().skip(index).zip([count, position]) {
        *choice = value;
    }
}

/// Deletes runs of items, halving their length until a list has over `most_runs` of them.
/// Later items go first, as they depend on earlier ones.
async fn delete_runs(search: &mut Search, most_runs: usize) {
    search.begin_pass();
    for list in (0..search.layout.lists.len()).rev() {
        let mut run = items(search, list).len();
        while run > 0 && items(search, list).len().div_ceil(run) <= most_runs {
            let mut end = items(search, list).len();
            while end > 0 && !search.is_stalled() {
                let start = end.saturating_sub(run);
                let span = span(search, list, start..end);
                delete(search, span).await;
                end = start.min(items(search, list).len());
            }
            run = if run == 1 { 0 } else { run.min(items(search, list).len()).div_ceil(2) };
        }
    }
}

/// Deletes `span`. Failing that, also lowers each later choice by as much as the deletion
/// lowers its upper bound: it is probably a position that has to follow its item.
async fn delete(search: &mut Search, span: Range<usize>) {
    let mut shorter = search.best.clone();
    shorter.drain(span.clone());
    if search.attempt(|choices| choices.clone_from(&shorter)).await {
        return;
    }
    let new_bounds = search.bounds_of(shorter.clone());
    let bounds = search.layout.bounds[span.end..].iter().zip(new_bounds.iter().skip(span.start));
    for (choice, (&(_, old_max), &(_, new_max))) in shorter[span.start..].iter_mut().zip(bounds) {
        let shift = old_max.saturating_sub(new_max);
        if *choice > shift {
            *choice -= shift;
        }
    }
    search.attempt(|choices| *choices = shorter).await;
}

/// Deletes as many items from the end of one list as from the start of the next, such as
/// values and the operations that remove them.
async fn delete_across_lists(search: &mut Search) {
    search.begin_pass();
    for list in 1..search.layout.lists.len() {
        let mut run = usize::MAX;
        loop {
            let length = items(search, list - 1).len();
            run = run.min(length).min(items(search, list).len());
            if run == 0 {
                break;
            }
            let earlier = span(search, list - 1, length - run..length);
            let later = span(search, list, 0..run);
            if !delete_both(search, earlier, later).await {
                run /= 2;
            }
        }
    }
}

async fn delete_both(search: &mut Search, earlier: Range<usize>, later: Range<usize>) -> bool {
    // The items of nested lists overlap.
    let are_apart = earlier.end <= later.start;
    let edit = |choices: &mut Vec<u64>| {
        choices.drain(later);
        choices.drain(earlier);
    };
    are_apart && search.attempt(edit).await
}

/// Deletes an item and one that undoes it, such as a step there and a step back.
async fn delete_pairs(search: &mut Search) {
    search.begin_pass();
    let all_items: Vec<Range<usize>> = search.layout.lists.concat();
    if all_items.len() > SHORT_LIST {
        return;
    }
    for distance in 1..all_items.len() {
        for (first, second) in all_items.iter().zip(&all_items[distance..]) {
            if delete_both(search, first.clone(), second.clone()).await {
                return;
            }
        }
    }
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
    let widest = search.layout.bounds.iter().copied().max_by_key(|&(min, max)| max - min);
    let Some(bounds) = widest else { return };
    let indices: Vec<usize> =
        (0..search.best.len()).filter(|&index| search.layout.bounds[index] == bounds).collect();
    let distinct: BTreeSet<u64> = indices.iter().map(|&index| search.best[index]).collect();
    let ranks: BTreeMap<u64, u64> = distinct.into_iter().zip(bounds.0..=bounds.1).collect();
    search.attempt(|choices| indices.iter().for_each(|&index| choices[index] = bounds.0)).await;
    if indices
        .iter()
        .all(|&index| search.best.get(index).is_some_and(|value| ranks.contains_key(value)))
    {
        search
            .attempt(|choices| {
                indices.iter().for_each(|&index| choices[index] = ranks[&choices[index]])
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

async fn lower_short_lists(search: &mut Search) {
    for list in 0..search.layout.lists.len() {
        let length = items(search, list).len();
        if (1..=SHORT_LIST).contains(&length) {
            lower_each(search, span(search, list, 0..length)).await;
        }
    }
}

async fn lower_each(search: &mut Search, indices: Range<usize>) {
    search.begin_pass();
    for index in indices {
        if search.is_stalled() {
            return;
        }
        bisect(search, &[index]).await;
    }
}

/// Sets the choices at `indices` to the least common value that still fails, on the
/// assumption that all greater ones do too.
async fn bisect(search: &mut Search, indices: &[usize]) {
    let Some(&(least, _)) = search.layout.bounds.get(indices[0]) else {
        return;
    };
    let mut failing = search.best[indices[0]];
    // Most choices do not matter, or only have to differ from another.
    for value in (least..failing).take(3) {
        if set_all(search, indices, value).await {
            return;
        }
    }
    let mut passing = least.saturating_add(2);
    if failing <= passing {
        return;
    }
    // Spare the search if the value has to be just what it is.
    if set_all(search, indices, passing.midpoint(failing)).await {
        failing = passing.midpoint(failing);
    } else if set_all(search, indices, failing - 1).await {
        (passing, failing) = (passing.midpoint(failing), failing - 1);
    } else {
        return;
    }
    while passing + 1 < failing {
        let middle = passing.midpoint(failing);
        if set_all(search, indices, middle).await {
            failing = middle;
        } else {
            passing = middle;
        }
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
