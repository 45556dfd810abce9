//! Finds those who handed something in on the roster. What is in doubt is matched to nobody.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use judge_model::text;

use super::names;
use super::roster::{Listed, Platform, Roster};
use crate::discover::{Class, HandIn, Student};

impl Listed {
    pub(super) fn student(&self) -> Student {
        Student { name: self.name.clone(), id: Some(self.id.clone()), has_lasting_id: true }
    }
}

/// Places in the roster's list of students, by each key of theirs.
#[derive(Default)]
struct Index<'a> {
    by_id: HashMap<&'a str, usize>,
    by_name: HashMap<String, BTreeSet<usize>>,
    /// The logins and numbers of those whose e-mail address the roster does not have.
    by_login: HashMap<String, BTreeSet<usize>>,
    /// And then by the group's very name.
    by_group: HashMap<String, BTreeMap<&'a str, Vec<usize>>>,
    /// The download gives several ids one name and has no other, as under blind marking.
    is_blind: bool,
}

/// Whose some work is, and what told.
struct Owners {
    places: Vec<usize>,
    by: Clue,
}

#[derive(PartialEq)]
enum Clue {
    Group,
    Id,
    Name,
}

impl Roster {
    /// Gives one download's students their real names and their places.
    pub(crate) fn identify(&mut self, class: &mut Class) {
        let (index, mut claims) = (self.index(class), HashMap::<_, BTreeSet<_>>::new());
        // Moodle numbers students afresh for each assignment, and the worksheet is that of one.
        let has_known_id = |one: &&HandIn| {
            one.student.id.as_deref().is_some_and(|id| index.by_id.contains_key(id))
        };
        let own = class.hand_ins.iter().filter(has_known_id).map(|one| one.problem);
        let own = HashSet::<usize>::from_iter(own);
        let found = Vec::from_iter(class.hand_ins.iter().map(|one| {
            let has_other_ids = self.is_moodle() && !own.is_empty() && !own.contains(&one.problem);
            self.find(&index, &one.student, has_other_ids)
        }));
        for (one, owners) in class.hand_ins.iter().zip(&found) {
            for &place in owners.iter().flat_map(|owners| &owners.places) {
                claims.entry((one.problem, place)).or_default().insert(one.student.clone());
            }
        }
        for (one, found) in class.hand_ins.iter_mut().zip(found) {
            let alone = |owners: Owners| {
                let mut places = owners.places.iter();
                let shared = places.find(|&&place| claims[&(one.problem, place)].len() > 1);
                match shared.map(|&place| &self.students[place].name) {
                    Some(name) => Err(format!("is one of several who may be {name}")),
                    None => Ok(owners),
                }
            };
            match found.and_then(alone) {
                Ok(owners) => {
                    self.keep_download_id(&one.student, &owners);
                    self.place(one, owners.places, &mut class.may_lack_work);
                }
                Err(why) => {
                    class.may_lack_work = true;
                    let name = &one.student.name;
                    one.doubts.push(format!("{name} {why}, and gets no mark in the gradebook"));
                }
            }
        }
    }

    /// Moodle takes feedback under the ids of its own download, and only that has a group's id.
    fn keep_download_id(&mut self, student: &Student, owners: &Owners) {
        let Platform::Moodle { is_for_groups, .. } = &mut self.platform else { return };
        *is_for_groups |= owners.by == Clue::Group;
        if owners.by != Clue::Name && student.id.is_some() && !student.has_lasting_id {
            for &place in &owners.places {
                self.students[place].download_id.clone_from(&student.id);
            }
        }
    }

    fn place(&self, one: &mut HandIn, places: Vec<usize>, may_lack_work: &mut bool) {
        if let [only] = places[..] {
            let listed = &self.students[only];
            let (name, real) = (&one.student.name, &listed.name);
            // Canvas names a group's work after the group, with one member's id.
            if !self.is_moodle() && one.student.has_lasting_id && !names::are_alike(name, real) {
                *may_lack_work = true;
                one.doubts.push(format!("{name} has the id of {real}, who alone gets the mark"));
            }
            (one.student, one.who) = (listed.student(), listed.name.clone());
        }
        one.places = places;
    }

    fn index(&self, class: &Class) -> Index<'_> {
        let students = BTreeSet::from_iter(class.hand_ins.iter().map(|one| &one.student));
        let names = HashSet::<&str>::from_iter(students.iter().map(|student| &*student.name));
        let is_blind = names.len() == 1 && students.len() > 1;
        let mut index = Index { is_blind, ..Index::default() };
        for (place, listed) in self.students.iter().enumerate() {
            index.by_id.insert(&listed.id, place);
            let groups = index.by_group.entry(names::key(&listed.group)).or_default();
            groups.entry(&listed.group).or_default().push(place);
            let others = listed.other_names.iter().map(|name| names::key(name));
            for key in names::keys(&listed.name).into_iter().chain(others.clone()) {
                index.by_name.entry(key).or_default().insert(place);
            }
            if !listed.has_address {
                for key in others {
                    index.by_login.entry(key).or_default().insert(place);
                }
            }
        }
        index.by_login.remove("");
        index.by_name.remove("");
        index.by_group.remove("");
        index
    }

    fn find(
        &self,
        index: &Index<'_>,
        student: &Student,
        has_other_ids: bool,
    ) -> Result<Owners, String> {
        let key = names::key(&student.name);
        if let Some(groups) = index.by_group.get(&key) {
            let only = groups.values().next().filter(|_| groups.len() == 1);
            let members = groups.get(&*student.name).or(only);
            let places = members.ok_or("may be any of several groups")?.clone();
            return Ok(Owners { places, by: Clue::Group });
        }
        let is_of_this_system = student.has_lasting_id != self.is_moodle() && !has_other_ids;
        if let Some(id) = student.id.as_deref().filter(|_| is_of_this_system) {
            let fits = |place: &usize| self.may_be_called(index, *place, &student.name);
            let place = index.by_id.get(id).copied().filter(fits);
            let place = place.ok_or_else(|| format!("is not on the roster under the id {id}"))?;
            return Ok(Owners { places: vec![place], by: Clue::Id });
        }
        let by_login = || index.by_login.get(&names::key(student.name.split_once('@')?.0));
        let places = index.by_name.get(&key).or_else(by_login);
        let places = Vec::from_iter(places.into_iter().flatten().copied());
        let listed = places.iter().map(|&place| &self.students[place]);
        let listed = Vec::from_iter(listed.map(|it| format!("{} ({})", it.name, it.id)));
        match places.len() {
            0 => Err("is not on the roster".to_owned()),
            1 => Ok(Owners { places, by: Clue::Name }),
            _ => Err(format!("may be {}", text::one_line(listed.join(" or "), 300))),
        }
    }

    /// A Moodle group's id may be a student's too, so the name beside an id must fit as well.
    fn may_be_called(&self, index: &Index<'_>, place: usize, name: &str) -> bool {
        let Platform::Moodle { blind_name, is_for_groups } = &self.platform else { return true };
        let (own, key) = (&self.students[place].name, names::key(name));
        if *is_for_groups {
            // Older versions give each member a copy, in a folder called `Group-Full Name_ID`.
            let group = names::key(&self.students[place].group);
            let rest = key.strip_prefix(&group).unwrap_or(&key);
            return names::keys(own).iter().any(|it| it == rest) || rest == names::key(blind_name);
        }
        index.is_blind || key == names::key(blind_name) || names::share_a_word(name, own)
    }

    /// The group of the student with this name or id, if there is one.
    pub(crate) fn group_of(&self, typed: &str) -> Option<&str> {
        let is_meant = |it: &&Listed| it.id == typed || names::are_alike(&it.name, typed);
        Some(&*self.students.iter().find(is_meant)?.group).filter(|group| !group.is_empty())
    }
}
