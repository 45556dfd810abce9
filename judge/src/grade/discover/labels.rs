//! Names each submission so that no two can be mistaken for each other.

use std::collections::HashMap;

use super::{Student, Submission};

/// Makes `who` differ between students, and `label` between a problem's submissions.
pub(super) fn label(found: &mut [Submission]) {
    let mut ids: HashMap<(Option<usize>, &str), &Student> = HashMap::new();
    let mut namesakes = Vec::new();
    for one in found.iter() {
        let scope = (!one.student.has_lasting_id).then_some(one.problem);
        if *ids.entry((scope, &one.student.name)).or_insert(&one.student) != &one.student {
            namesakes.push(one.student.name.clone());
        }
    }
    let mut programs: HashMap<(usize, String), usize> = HashMap::new();
    for one in found.iter_mut() {
        if let Some(id) = one.student.id.as_ref().filter(|_| namesakes.contains(&one.who)) {
            one.who = format!("{} ({id})", one.who);
        }
        *programs.entry((one.problem, one.who.clone())).or_default() += 1;
    }
    for one in found {
        one.label = one.who.clone();
        if let count @ 2.. = programs[&(one.problem, one.who.clone())] {
            one.notes.push(format!("one of {count} programs"));
            one.label = match one.path.starts_with(&one.who) {
                true => one.path.clone(),
                false => format!("{}: {}", one.who, one.path),
            };
        }
    }
}
