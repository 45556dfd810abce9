//! What the name of a file or folder says about its problem.

use std::cmp::Reverse;
use std::collections::HashSet;

use judge_languages::{Languages, Outline};
use judge_model::text::{alike, stem};

const SEPARATORS: [char; 4] = ['_', '-', ' ', '.'];
/// A problem's name of up to this length, such as `a` or `12`, turns up in other names by chance.
const SHORT: usize = 2;

/// One way to find a problem in a name.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Reading<'a> {
    problem: usize,
    /// Empty if the name is the problem's alone.
    rest: &'a str,
    problem_leads: bool,
    /// In `p1_2`, student 2 is likelier than problem `p12`.
    joins_numbers: bool,
    /// Less for a longer name of a problem, and for one that is spelled exactly.
    distance: (Reverse<usize>, bool),
}

impl Reading<'_> {
    fn rank(&self) -> (bool, bool) {
        (self.joins_numbers, !self.rest.is_empty())
    }
}

/// A problem that a name was taken for, and how else the name can be read.
#[derive(Debug, PartialEq)]
pub(super) struct Choice {
    pub problem: usize,
    pub doubt: Option<String>,
}

/// A name such as `student_problem`.
#[derive(Debug, PartialEq)]
pub(super) struct Split {
    pub student: String,
    pub choice: Choice,
    /// Whether most names of the folder are made so, and by more than chance.
    pub is_usual: bool,
    /// Whether every name of the folder is.
    pub is_the_rule: bool,
}

/// The problem whose name this is.
pub(super) fn problem_called(name: &str, problems: &[&str]) -> Option<usize> {
    readings(name, problems).first().filter(|one| one.rest.is_empty()).map(|one| one.problem)
}

/// The problems that `name` is, begins with or ends in, the likeliest first.
fn every_reading<'a>(name: &'a str, problems: &[&str]) -> Vec<Reading<'a>> {
    let cuts = name.match_indices(SEPARATORS).map(|(cut, _)| (&name[..cut], &name[cut + 1..]));
    let halves = cuts.flat_map(|(start, end)| [(end, start, false), (start, end, true)]);
    let mut found = Vec::new();
    for (part, rest, problem_leads) in [(name, "", false)].into_iter().chain(halves) {
        let rest = rest.trim_matches(SEPARATORS);
        for (problem, own) in problems.iter().enumerate().filter(|(_, own)| alike(part, own)) {
            let joins_numbers = !numbers(part).eq(numbers(own));
            let distance = (Reverse(letters(own)), part != *own);
            found.push(Reading { problem, rest, problem_leads, joins_numbers, distance });
        }
    }
    found.sort_by_key(|reading| (reading.rank(), reading.distance));
    found
}

/// Those readings that no other beats: `s1_two_sum` is for `two-sum` and not for `sum`.
fn readings<'a>(name: &'a str, problems: &[&str]) -> Vec<Reading<'a>> {
    let found = every_reading(name, problems);
    let mut kept: Vec<Reading<'_>> = Vec::new();
    for &reading in found.iter().filter(|one| one.rank() == found[0].rank()) {
        let is_beaten = kept.iter().any(|other| {
            let is_same = (other.problem, other.rest) == (reading.problem, reading.rest);
            let overlaps = reading.rest.is_empty() || other.problem_leads == reading.problem_leads;
            is_same || overlaps && other.distance < reading.distance
        });
        kept.extend((!is_beaten).then_some(reading));
    }
    kept
}

fn letters(name: &str) -> usize {
    name.chars().filter(|c| c.is_alphanumeric()).count()
}

pub(super) fn numbers(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty())
}

/// The problem that a path names: by a whole part of it, or else by a piece, the file's first.
pub(super) fn problem_on_path(path: &str, problems: &[&str]) -> Option<Choice> {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let folders = folders.rsplit('/').map(|name| name.strip_suffix(".zip").unwrap_or(name));
    let parts = [stem(file)].into_iter().chain(folders);
    let mut found = Vec::from_iter(parts.flat_map(|part| readings(part, problems)));
    if found.iter().any(|reading| reading.rest.is_empty()) {
        found.retain(|reading| reading.rest.is_empty());
    }
    let problem = found.first()?.problem;
    let doubt = found.iter().find(|other| other.problem != problem).map(|other| {
        format!(
            "{path} is assigned to {}, but may be for {}",
            problems[problem], problems[other.problem]
        )
    });
    Some(Choice { problem, doubt })
}

/// The student and the problem in each of a folder's names. Where `max_sum` can be either way
/// round, it goes the way of most others.
pub(super) fn split(names: &[&str], problems: &[&str]) -> Vec<Option<Split>> {
    let mut all = Vec::from_iter(names.iter().map(|name| readings(name, problems)));
    let unsplit = names.iter().zip(&all).filter(|(_, readings)| readings.is_empty());
    let starts: HashSet<_> =
        unsplit.filter_map(|(name, _)| Some(name.rsplit_once(SEPARATORS)?.0)).collect();
    all.iter_mut().for_each(|readings| readings.retain(|reading| !reading.rest.is_empty()));
    let sure = || all.iter().filter(|readings| readings.len() == 1).map(|readings| readings[0]);
    let problem_leads = sure().filter(|one| one.problem_leads).count() * 2 > sure().count();
    let are_most = all.iter().filter(|readings| !readings.is_empty()).count() * 2 > names.len();
    let students = HashSet::<_>::from_iter(all.iter().flatten().map(|reading| reading.rest));
    let split = |(name, readings): (&&str, &Vec<Reading<'_>>)| {
        let chosen = readings.iter().min_by_key(|one| one.problem_leads != problem_leads)?;
        let is_short = letters(problems[chosen.problem]) <= SHORT;
        let describe =
            |one: &Reading<'_>| format!("{}'s work on {}", one.rest, problems[one.problem]);
        // A beaten reading counts again if other names know its student.
        let beaten = every_reading(name, problems);
        let known =
            beaten.iter().filter(|one| one.rest != chosen.rest && students.contains(one.rest));
        let other = readings.iter().chain(known).find(|other| *other != chosen);
        let other = other.map(describe).or_else(|| {
            // `student_1` beside `student_3`, where the problems are 1 and 2.
            let may_be_whole = is_short && (students.len() == 1 || starts.contains(chosen.rest));
            may_be_whole.then(|| "a student's whole name".to_owned())
        });
        let doubt = other
            .map(|other| format!("{name} is treated as {}, but may be {other}", describe(chosen)));
        Some(Split {
            student: chosen.rest.to_owned(),
            choice: Choice { problem: chosen.problem, doubt },
            is_usual: are_most && !is_short,
            is_the_rule: all.iter().all(|readings| !readings.is_empty()),
        })
    };
    names.iter().zip(&all).map(split).collect()
}

pub(super) fn is_named_like_source(languages: &Languages, name: &str) -> bool {
    Outline::of(languages, name, b"").is_some_and(|code| !code.is_header())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(choice: &Choice, problems: &[&str]) -> String {
        problems[choice.problem].to_owned() + &"?".repeat(choice.doubt.is_some().into())
    }

    /// `student:problem` for each, with `?` if it is in doubt.
    fn folder(names: &[&str], problems: &[&str]) -> String {
        let line = |one: Split| format!("{}:{}", one.student, describe(&one.choice, problems));
        let lines = split(names, problems).into_iter().map(|one| one.map_or("-".into(), line));
        Vec::from_iter(lines).join(" ")
    }

    #[test]
    fn students_and_problems_come_apart_whatever_their_names_hold() {
        for (names, problems, expected) in [
            (
                &["s1_Two_Sum", "sum - s1", "TwoSum", "summer"][..],
                &["sum", "two-sum"][..],
                "s1:two-sum s1:sum - -",
            ),
            (
                &["s_1_lab_1", "s_1_lab_11", "s-2-lab-1-1"],
                &["lab11", "lab1", "lab1-1"],
                "s_1:lab1 s_1:lab11 s-2:lab1-1",
            ),
            (&["s_lab_2", "s_lab_lab2"], &["2", "lab2"], "s:lab2? s_lab:lab2"),
            (&["lab1_2"], &["lab1", "lab12"], "2:lab1"),
            (&["s1_a+b", "s2_a-b", "s3_ab"], &["a-b", "a+b"], "s1:a+b s2:a-b s3:a-b?"),
            (&["s1_sum", "max_sum", "max_max"], &["max", "sum"], "s1:sum max:sum? max:max"),
            (&["sum_s1", "max_sum"], &["max", "sum"], "s1:sum sum:max?"),
            (&["s_1", "s_2", "s_3", "t_1"], &["1", "2"], "s:1? s:2? - t:1"),
        ] {
            assert_eq!(folder(names, problems), expected);
        }
    }

    #[test]
    fn a_path_names_its_problem() {
        let problems = ["max", "sum", "lab1", "lab1.2", "3.1"];
        for (path, expected) in [
            ("sum/main.py", "sum"),
            ("sum.zip/max_helper.py", "sum"),
            ("lab1.2/main.py", "lab1.2"),
            ("31.py", "3.1"),
            ("sum/max.py", "max?"),
            ("max_sum.py", "sum?"),
        ] {
            assert_eq!(describe(&problem_on_path(path, &problems).unwrap(), &problems), expected);
        }
    }
}
