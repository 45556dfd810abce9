//! What the roster adds to a class: Moodle's word on each student's work, and those who have none.

use std::collections::{HashMap, HashSet};

use super::roster::Roster;
use super::status::{State, Status};
use crate::discover::{Class, HandIn, Student};

impl Roster {
    /// Marks the work that is not a student's final answer, and notes what was late.
    pub(crate) fn add_statuses(&self, class: &mut Class) {
        for one in &mut class.hand_ins {
            // The members of a group share one attempt.
            let listed = one.places.first().map(|&place| &self.students[place]);
            if let Some(status) = listed.and_then(|listed| listed.status.as_ref()) {
                add_status(one, status);
            }
        }
        let statuses = self.students.iter().filter_map(|listed| listed.status.as_ref());
        let unread = statuses.filter(|status| status.state == State::Unreadable).count();
        if unread > 0 {
            class.warnings.push(format!(
                "the worksheet's status is not understood for {unread} of {} students, so drafts \
                 and extensions go unnoticed, and none of them gets a 0; to avoid this, switch \
                 Moodle to English before you download and upload the worksheet",
                self.students.len()
            ));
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
            let mut doubt = None;
            if own.is_none() {
                doubt = listed.status.as_ref().and_then(Status::excuse);
            }
            if doubt.is_none() && class.may_lack_work {
                doubt = Some("some work is matched to nobody and may be theirs".to_owned());
            }
            for problem in 0..problems {
                if !done.contains(&(place, problem)) {
                    done.extend(places.iter().map(|&member| (member, problem)));
                    let mut one = HandIn::absent(student.clone(), problem);
                    one.places.clone_from(&places);
                    one.doubts.extend(
                        doubt.iter().map(|why| format!("{why}, so the mark is left as it is")),
                    );
                    class.hand_ins.push(one);
                }
            }
        }
    }
}

fn add_status(one: &mut HandIn, status: &Status) {
    match status.state {
        State::Draft => {
            one.notes.push("draft".to_owned());
            one.doubts.push("Moodle has this work as a draft that was not submitted".to_owned());
        }
        State::Reopened => one.doubts.push(
            "the student was given another attempt in Moodle, which this work is older than, so \
             the mark is left as it is"
                .to_owned(),
        ),
        State::Submitted if status.is_past_due && !one.is_from_later_download => {
            one.notes.push("late".to_owned());
        }
        State::Submitted | State::Nothing | State::Unreadable => {}
    }
    if status.has_extension && !status.is_past_due {
        let words = &status.words;
        one.slight_doubts
            .push(format!("the student has an extension, and may hand in again (`{words}`)"));
    }
}
