//! `overrides.csv`: the scores that the teacher gives in the place of the judge's.

use std::collections::BTreeSet;
use std::path::Path;

use judge_model::{Result, Text, text};

use super::names;
use super::roster::Roster;
use super::sheet::{Sheet, cell, column, number};
use crate::discover::{Class, HandIn};
use crate::results::overridden::{Overridden, Override};

const FILE: &str = "overrides.csv";
const STUDENT: [&str; 3] = ["student", "name", "id"];
const SCORE: [&str; 4] = ["score", "mark", "points", "grade"];

/// `problems` has each one's name and highest score. A student gets a row for a problem that was left out.
pub(crate) fn read(
    out: &Path,
    saved_as: Text,
    problems: &[(&str, Option<f64>)],
    roster: Option<&Roster>,
    class: &mut Class,
) -> Result<Overridden> {
    let (path, mut all) = (out.join(FILE), Overridden::new());
    if path.symlink_metadata().is_err() {
        return Ok(all);
    }
    let is_header =
        |row: &[String], _: &[String]| column(row, &STUDENT).and(column(row, &SCORE)).is_some();
    let sheet = Sheet::read(&path, saved_as, is_header, "`student` and `score`")?;
    for (line, cells) in &sheet.rows {
        let typed = |names: &[&str]| cell(cells, sheet.column(names));
        let refuse = |cause: String| sheet.error(*line, text::one_line(cause, 400));
        if cells.iter().skip(sheet.header.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(refuse(
                "it has more cells than the header; put quotes around a comma".into(),
            ));
        }
        let who = student(&class.hand_ins, typed(&STUDENT)).map_err(|cause| {
            refuse(match roster.and_then(|roster| roster.group_of(typed(&STUDENT))) {
                Some(group) => format!(
                    "that student is in the group {group}, which has one score; name the group"
                ),
                None => cause,
            })
        })?;
        let named = typed(&["problem"]);
        let is_meant = |(name, _): &(&str, _)| {
            text::alike(name, named) || named.is_empty() && problems.len() == 1
        };
        let problem = problems.iter().position(is_meant).ok_or_else(|| {
            let names = Vec::from_iter(problems.iter().map(|(name, _)| *name)).join(", ");
            refuse(format!("the column `problem` must have one of {names}"))
        })?;
        let most = problems[problem].1.unwrap_or(f64::INFINITY);
        let score = number(typed(&SCORE)).filter(|score| (0.0..=most).contains(score));
        let score = score.ok_or_else(|| {
            refuse(format!("`{}` is not a score from 0 to {most}", typed(&SCORE)))
        })?;
        let reason = text::one_line(typed(&["reason", "comment", "note"]), 500);
        if all.insert((who.clone(), problem), Override { score, reason }).is_some() {
            return Err(refuse(format!("{who} has a score on an earlier line too")));
        }
        let own = |one: &HandIn| one.who == who;
        if !class.hand_ins.iter().any(|one| own(one) && one.problem == problem)
            && let Some(at) = class.hand_ins.iter().position(own)
        {
            let other = &class.hand_ins[at];
            let mut one = HandIn::absent(other.student.clone(), problem);
            (one.who, one.label, one.places) = (who.clone(), who, other.places.clone());
            class.hand_ins.insert(at, one);
        }
    }
    Ok(all)
}

fn student(hand_ins: &[HandIn], typed: &str) -> Result<String, String> {
    let among = |is_meant: &dyn Fn(&HandIn) -> bool| {
        BTreeSet::from_iter(hand_ins.iter().filter(|one| is_meant(one)).map(|one| &*one.who))
    };
    let mut found = among(&|one| one.who == typed);
    if found.is_empty() {
        found = among(&|one| {
            one.student.id.as_deref() == Some(typed) || names::are_alike(&one.student.name, typed)
        });
    }
    match Vec::from_iter(found)[..] {
        [only] => Ok(only.to_owned()),
        [] => {
            let near = text::nearest(typed, hand_ins.iter().map(|one| &*one.who));
            let hint = near.map(|near| format!("; did you mean {near}?")).unwrap_or_default();
            Err(format!("no student is called `{typed}`{hint}"))
        }
        ref several => Err(format!("`{typed}` may be {}", several.join(" or "))),
    }
}
