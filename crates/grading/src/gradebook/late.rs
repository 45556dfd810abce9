//! Lays a later download over the class.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::names;
use crate::discover::{Class, HandIn, Student};

/// Late work replaces the same student's on the same problem. `source` is the download's name.
pub(crate) fn add(class: &mut Class, late: Class, source: &str) {
    let Class { hand_ins, strays, warnings, may_lack_work, .. } = late;
    let students = |all: &[HandIn]| {
        BTreeMap::from_iter(all.iter().map(|one| (one.student.clone(), one.places.clone())))
    };
    let (earlier, late_ones) = (students(&class.hand_ins), students(&hand_ins));
    let (mut replaced, mut added) = (HashSet::new(), Vec::new());
    // A download that was made again also holds the work that was on time.
    let changed = BTreeSet::from_iter(hand_ins.iter().filter_map(|one| {
        let is_known = |old: &HandIn| is_same_work(old, one) && files(old) == files(one);
        (!class.hand_ins.iter().any(is_known)).then(|| (one.student.clone(), one.problem))
    }));
    for mut one in hand_ins {
        if !changed.contains(&(one.student.clone(), one.problem)) {
            continue;
        }
        one.path = format!("{source}/{}", one.path);
        one.is_from_later_download = true;
        let found = earlier.iter().filter(|old| may_be((&one.student, &one.places), *old));
        let has_rival = |old| late_ones.iter().filter(|new| may_be(*new, old)).count() > 1;
        match Vec::from_iter(found)[..] {
            _ if earlier.contains_key(&one.student) => {}
            [] => {}
            [only] if !has_rival(only) => {
                (one.student, one.who) = (only.0.clone(), only.0.name.clone());
            }
            _ => one.doubts.push(format!(
                "it is unclear whose late work {} is, so it replaces nothing",
                one.path
            )),
        }
        let old = class.hand_ins.iter_mut().find(|old| is_same_work(old, &one));
        match (old, &one.program) {
            (Some(old), Err((_, why))) if old.program.is_ok() => {
                old.doubts.push(format!("the earlier work is kept, as the late work has {why}"));
                continue;
            }
            (Some(old), _) => {
                one.notes.push(format!("replaces {}", old.path));
                if one.code().len() < old.code().len() {
                    one.slight_doubts
                        .push("the late work has fewer files than what it replaces".into());
                }
                replaced.insert((one.student.clone(), one.problem));
            }
            (None, _) => {}
        }
        if !one.notes.iter().any(|note| note == "late") {
            one.notes.insert(0, "late".to_owned());
        }
        added.push(one);
    }
    class.hand_ins.retain(|old| !replaced.contains(&(old.student.clone(), old.problem)));
    class.hand_ins.extend(added);
    class.strays.extend(strays.into_iter().map(|mut stray| {
        stray.path = format!("{source}/{}", stray.path);
        stray
    }));
    class.warnings.extend(warnings);
    class.may_lack_work |= may_lack_work;
}

fn is_same_work(one: &HandIn, other: &HandIn) -> bool {
    (&one.student, one.problem, &one.places) == (&other.student, other.problem, &other.places)
}

fn files(one: &HandIn) -> Option<judge_model::Digest> {
    Some(one.program.as_ref().ok()?.read().ok()?.digest())
}

/// Each with their places on the roster, which has the last word.
fn may_be(
    (late, places): (&Student, &Vec<usize>),
    (earlier, earlier_places): (&Student, &Vec<usize>),
) -> bool {
    match (&late.id, &earlier.id) {
        _ if !places.is_empty() || !earlier_places.is_empty() => places == earlier_places,
        (Some(one), Some(other)) if late.has_lasting_id == earlier.has_lasting_id => one == other,
        _ => names::are_alike(&late.name, &earlier.name),
    }
}
