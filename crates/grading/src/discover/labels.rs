//! Names each submission so that no two can be mistaken for each other, and marks those that might.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{HandIn, Student, names};

/// Makes `who` differ between students, and `label` between a problem's submissions.
/// Sorts them, and returns warnings.
pub(super) fn label(found: &mut [HandIn], problems: usize) -> Vec<String> {
    tell_namesakes_apart(found, problems);
    mark_other_spellings(found);
    found.sort_by_cached_key(|one| (one.who.to_lowercase(), one.who.clone(), one.problem));
    let (total, mut warnings) = (found.len(), Vec::new());
    for own in
        found.chunk_by_mut(|one, other| (&one.who, one.problem) == (&other.who, other.problem))
    {
        let (who, count) = (own[0].who.clone(), own.len());
        if let [only] = own {
            only.label = who;
            continue;
        }
        // A folder of students, such as a section, looks like one student with many programs.
        if count > 2 || total == 2 {
            warnings.push(format!(
                "{who} is treated as one student with {count} programs; if it is a folder of students, grade that folder by itself"
            ));
        }
        for one in own {
            one.notes.push(format!("one of {count} programs"));
            one.doubts.push(format!(
                "{who} is treated as one student with {count} programs, of which the best counts"
            ));
            one.label = if one.path.starts_with(&who) {
                one.path.clone()
            } else {
                format!("{who}: {}", one.path)
            };
        }
    }
    warnings
}

fn tell_namesakes_apart(found: &mut [HandIn], problems: usize) {
    let mut ids: HashMap<(Option<usize>, &str), &Student> = HashMap::new();
    let mut namesakes = HashSet::new();
    for one in found.iter() {
        let scope = (!one.student.has_lasting_id).then_some(one.problem);
        if *ids.entry((scope, &one.student.name)).or_insert(&one.student) != &one.student {
            namesakes.insert(one.student.name.clone());
        }
    }
    for one in found.iter_mut().filter(|one| namesakes.contains(&one.student.name)) {
        let Student { name, id, has_lasting_id } = &one.student;
        one.who = id.as_ref().map_or_else(|| name.clone(), |id| format!("{name} ({id})"));
        if id.is_none() || !has_lasting_id && problems > 1 {
            one.doubts.push(format!(
                "several students are called {name}, and no lasting id says whose work this is"
            ));
        }
    }
}

/// `Ann_Lee` and `ann-lee` may be one student, whose total is then split.
fn mark_other_spellings(found: &mut [HandIn]) {
    let key = |name: &str| {
        let letters: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
        (letters.to_lowercase(), Vec::from_iter(names::numbers(name).map(str::len)))
    };
    let mut spellings: HashMap<_, BTreeSet<String>> = HashMap::new();
    for HandIn { student, .. } in found.iter() {
        spellings.entry(key(&student.name)).or_default().insert(student.name.clone());
    }
    for HandIn { student, doubts, .. } in found.iter_mut().filter(|one| !one.student.has_lasting_id)
    {
        let name = &student.name;
        let other = spellings[&key(name)].iter().find(|other| *other != name);
        doubts.extend(other.map(|other| format!("{name} and {other} are treated as two students")));
    }
}
