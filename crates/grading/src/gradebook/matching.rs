//! Finds those who handed something in on the roster. What is in doubt is matched to nobody.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use judge_model::text;

use super::names;
use super::roster::{Listed, Roster};
use crate::discover::{Class, HandIn, Student};

impl Listed {
    fn student(&self) -> Student {
        Student { name: self.name.clone(), id: Some(self.id.clone()), has_lasting_id: true }
    }
}

/// Places in the roster's list of students, by each key of theirs.
#[derive(Default)]
struct Index<'a> {
    by_id: HashMap<&'a str, usize>,
    by_name: HashMap<String, BTreeSet<usize>>,
    /// And then by the group's very name.
    by_group: HashMap<String, BTreeMap<&'a str, Vec<usize>>>,
}

impl Roster {
    /// Gives one download's students their real names and their places.
    pub(crate) fn identify(&self, class: &mut Class) {
        let (index, mut claims) = (self.index(), HashMap::<_, BTreeSet<_>>::new());
        // Moodle numbers students afresh for each assignment, and the worksheet is that of one.
        let has_known_id = |one: &&HandIn| {
            one.student.id.as_deref().is_some_and(|id| index.by_id.contains_key(id))
        };
        let own = class.hand_ins.iter().filter(has_known_id).map(|one| one.problem);
        let own = HashSet::<usize>::from_iter(own);
        let found = Vec::from_iter(class.hand_ins.iter().map(|one| {
            let has_other_ids = self.is_moodle && !own.is_empty() && !own.contains(&one.problem);
            self.find(&index, &one.student, has_other_ids)
        }));
        for (one, places) in class.hand_ins.iter().zip(&found) {
            for &place in places.iter().flatten() {
                claims.entry((one.problem, place)).or_default().insert(one.student.clone());
            }
        }
        for (one, found) in class.hand_ins.iter_mut().zip(found) {
            let alone = |places: Vec<usize>| {
                let shared = places.iter().find(|&&place| claims[&(one.problem, place)].len() > 1);
                match shared.map(|&place| &self.students[place].name) {
                    Some(name) => Err(format!("is one of several who may be {name}")),
                    None => Ok(places),
                }
            };
            match found.and_then(alone) {
                Ok(places) => self.place(one, places, &mut class.may_lack_work),
                Err(why) => {
                    class.may_lack_work = true;
                    let name = &one.student.name;
                    one.doubts.push(format!("{name} {why}, and gets no mark in the gradebook"));
                }
            }
        }
    }

    fn place(&self, one: &mut HandIn, places: Vec<usize>, may_lack_work: &mut bool) {
        if let [only] = places[..] {
            let listed = &self.students[only];
            let (name, real) = (&one.student.name, &listed.name);
            // Canvas names a group's work after the group, with one member's id.
            if !self.is_moodle && one.student.has_lasting_id && !names::are_alike(name, real) {
                *may_lack_work = true;
                one.doubts.push(format!("{name} has the id of {real}, who alone gets the mark"));
            }
            (one.student, one.who) = (listed.student(), listed.name.clone());
        }
        one.places = places;
    }

    fn index(&self) -> Index<'_> {
        let mut index = Index::default();
        for (place, listed) in self.students.iter().enumerate() {
            index.by_id.insert(&listed.id, place);
            let groups = index.by_group.entry(names::key(&listed.group)).or_default();
            groups.entry(&listed.group).or_default().push(place);
            let others = listed.other_names.iter().map(|name| names::key(name));
            for key in names::keys(&listed.name).into_iter().chain(others) {
                index.by_name.entry(key).or_default().insert(place);
            }
        }
        index.by_name.remove("");
        index.by_group.remove("");
        index
    }

    fn find(
        &self,
        index: &Index<'_>,
        student: &Student,
        has_other_ids: bool,
    ) -> Result<Vec<usize>, String> {
        let key = names::key(&student.name);
        if let Some(groups) = index.by_group.get(&key) {
            let only = groups.values().next().filter(|_| groups.len() == 1);
            let members = groups.get(&*student.name).or(only).cloned();
            return members.ok_or_else(|| "may be any of several groups".to_owned());
        }
        let is_of_this_system = student.has_lasting_id != self.is_moodle && !has_other_ids;
        if let Some(id) = student.id.as_deref().filter(|_| is_of_this_system) {
            // A Moodle group's id may be a student's too.
            let is_sure = |&place: &usize| {
                !self.is_moodle || names::share_a_word(&student.name, &self.students[place].name)
            };
            let place = index.by_id.get(id).copied().filter(is_sure);
            return Ok(vec![
                place.ok_or_else(|| format!("is not on the roster under the id {id}"))?,
            ]);
        }
        let places = Vec::from_iter(index.by_name.get(&key).into_iter().flatten().copied());
        let listed = places.iter().map(|&place| &self.students[place]);
        let listed = Vec::from_iter(listed.map(|it| format!("{} ({})", it.name, it.id)));
        match places.len() {
            0 => Err("is not on the roster".to_owned()),
            1 => Ok(places),
            _ => Err(format!("may be {}", text::one_line(listed.join(" or "), 300))),
        }
    }

    /// Adds a row on each problem for those who handed in nothing, and one for any work that may be lost.
    pub(crate) fn add_absent(&self, class: &mut Class, problems: usize) {
        let mut present = HashMap::<usize, (Student, Vec<usize>)>::new();
        let mut done = HashSet::new();
        for one in &class.hand_ins {
            for &place in &one.places {
                present.insert(place, (one.student.clone(), one.places.clone()));
                done.insert((place, one.problem));
            }
        }
        for (place, listed) in self.students.iter().enumerate() {
            let own = present.get(&place);
            if own.is_some() && !class.may_lack_work {
                continue;
            }
            let (student, places) = own.cloned().unwrap_or_else(|| (listed.student(), vec![place]));
            let doubt = match own {
                None if listed.has_submitted => {
                    Some("Moodle has work of theirs that was not found")
                }
                _ => class
                    .may_lack_work
                    .then_some("some work is matched to nobody and may be theirs"),
            };
            for problem in 0..problems {
                if !done.contains(&(place, problem)) {
                    done.extend(places.iter().map(|&member| (member, problem)));
                    let mut one = HandIn::absent(student.clone(), problem);
                    one.places.clone_from(&places);
                    one.doubts
                        .extend(doubt.map(|why| format!("{why}, so the mark is left as it is")));
                    class.hand_ins.push(one);
                }
            }
        }
    }

    /// The group of the student with this name or id, if there is one.
    pub(crate) fn group_of(&self, typed: &str) -> Option<&str> {
        let is_meant = |it: &&Listed| it.id == typed || names::are_alike(&it.name, typed);
        Some(&*self.students.iter().find(is_meant)?.group).filter(|group| !group.is_empty())
    }
}
