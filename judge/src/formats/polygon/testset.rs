//! A testset's tests, groups and points.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::files::{Files, file_name, numbered};
use super::xml::Element;
use crate::error::{Error, Result};
use crate::problem::{TestSettings, ValidatorArgs};
use crate::scoring::{Aggregation, Group, Item, Scoring, Style};

const MAX_TESTS: usize = 100_000;
const MAX_GROUPS: usize = 1000;
const MAX_POINTS: f64 = 1e15;

/// One `<test>`, whose files may have yet to be made.
pub(super) struct Entry {
    /// From 1.
    pub number: usize,
    pub name: String,
    pub input: PathBuf,
    pub answer: PathBuf,
    /// The generator and its arguments; empty for a manual test.
    pub command: Vec<String>,
    /// Which of the generator's files is this test.
    pub from_file: Option<String>,
    pub group: Option<String>,
    pub points: f64,
    pub settings: Arc<TestSettings>,
}

pub(super) fn entries(files: &Files<'_>, testset: Element<'_>) -> Result<Vec<Entry>> {
    let inputs = testset.child("input-path-pattern")?;
    let answers = testset.first("answer-path-pattern");
    let mut shared = HashMap::new();
    let mut entries = Vec::new();
    for (number, test) in (1..).zip(tests(testset)?) {
        let input_path = numbered(inputs, number)?;
        let answer_path =
            answers.map_or(Ok(format!("{input_path}.a")), |answers| numbered(answers, number))?;
        let (input, command) = (files.place(inputs, &input_path)?, command(test)?);
        if command.is_empty() && !input.exists() {
            return Err(Error::at(
                input,
                "the test is missing, and problem.xml gives no command that makes it",
            ));
        }
        let (group, public) = (test.get("group"), test.is("sample", "true"));
        let settings = shared.entry((group.clone(), public)).or_insert_with(|| {
            Arc::new(TestSettings {
                public,
                validator_args: validator_args(testset.get("name"), group.clone()),
                ..TestSettings::default()
            })
        });
        entries.push(Entry {
            number,
            name: file_name(&input),
            input,
            answer: files.place(answers.unwrap_or(inputs), &answer_path)?,
            command,
            from_file: test.get("from-file"),
            group,
            points: points(test)?,
            settings: settings.clone(),
        });
    }
    if entries.is_empty() {
        return Err(testset.error("the testset has no tests"));
    }
    Ok(entries)
}

/// The `<test>` elements. Where only their number is given, the testset stands for each.
pub(super) fn tests(testset: Element<'_>) -> Result<Vec<Element<'_>>> {
    let listed = testset.all("tests/test");
    let Some(element) = testset.first("test-count") else {
        return Ok(listed);
    };
    let count = element.number(&element.text(), 0.0, MAX_TESTS as f64)? as usize;
    match listed.len() {
        0 => Ok(vec![element; count]),
        found if found == count => Ok(listed),
        found => Err(element.error(format!("<test-count> is {count}, but <tests> lists {found}"))),
    }
}

pub(super) fn validator_args(testset: Option<String>, group: Option<String>) -> ValidatorArgs {
    let flags = [("--testset", testset), ("--group", group)].into_iter();
    let given = flags.filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    ValidatorArgs::All(given.flatten().collect())
}

fn command(test: Element<'_>) -> Result<Vec<String>> {
    let Some(line) = test.get("cmd") else {
        return Ok(Vec::new());
    };
    shlex::split(&line).ok_or_else(|| test.error("a quote in cmd is never closed"))
}

fn points(element: Element<'_>) -> Result<f64> {
    let points = element.get("points");
    points.map_or(Ok(0.0), |points| element.number(&points, 0.0, MAX_POINTS))
}

/// `None` if no test or group is worth anything.
pub(super) fn scoring(
    testset: Element<'_>,
    entries: &[Entry],
    style: Style,
) -> Result<Option<Scoring>> {
    let declared = testset.all("groups/group");
    let declaration = |name: &str| {
        declared.iter().copied().find(|group| group.get("name").as_deref() == Some(name))
    };
    let mut scoring = Scoring::new(style, None);
    let mut indices = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let group = entry.group.as_deref().map_or(0, |name| {
            *indices
                .entry(name)
                .or_insert_with(|| scoring.add_group(0, Group::new(name, Aggregation::Sum, None)))
        });
        scoring.add_test(group, index, Some(entry.points));
    }
    if declared.len().max(indices.len()) > MAX_GROUPS {
        return Err(testset.error(format!("a testset may have at most {MAX_GROUPS} groups")));
    }

    let mut total = 0.0;
    for (index, group) in scoring.groups.iter_mut().enumerate() {
        let own_points = group.items.iter().filter_map(|item| match item {
            Item::Test { points, .. } => *points,
            Item::Group(_) => None,
        });
        group.max_score = Some(own_points.fold(0.0, |sum, points| sum + points));
        if let Some(element) = declaration(&group.name).filter(|_| index > 0) {
            apply_policy(element, group)?;
            for dependency in element.all("dependencies/dependency") {
                let name = dependency.require("group")?;
                match indices.get(&*name) {
                    Some(&needed) => group.requires.push(needed),
                    // A group without tests is always passed.
                    None if declaration(&name).is_some() => {}
                    None => return Err(dependency.error(format!("no group is called {name}"))),
                }
            }
        }
        total += group.max_score.unwrap_or(0.0);
    }
    scoring.groups[0].max_score = Some(total);
    if let Some(name) = in_a_circle(&scoring.groups) {
        let element = declaration(name).unwrap_or(testset);
        return Err(element.error(format!("the dependencies of group {name} lead in a circle")));
    }
    Ok((total > 0.0).then_some(scoring))
}

fn apply_policy(element: Element<'_>, group: &mut Group) -> Result<()> {
    match element.get("points-policy").map(|policy| policy.to_ascii_lowercase()).as_deref() {
        None | Some("each-test") => {}
        Some("complete-group") => {
            group.aggregation = Aggregation::AllOrNothing;
            group.stops_at_failure = true;
            // The group's own points repeat its tests' total, where they have one.
            if group.max_score == Some(0.0) {
                group.max_score = Some(points(element)?);
            }
        }
        Some(other) => {
            let cause =
                format!("expected the points-policy each-test or complete-group, found `{other}`");
            return Err(element.error(cause));
        }
    }
    Ok(())
}

/// A group that can never be judged, since what it needs waits for itself.
fn in_a_circle(groups: &[Group]) -> Option<&str> {
    let mut settled = vec![false; groups.len()];
    let is_ready = |index: usize, settled: &[bool]| {
        !settled[index] && groups[index].requires.iter().all(|&needed| settled[needed])
    };
    while let Some(next) = (0..groups.len()).find(|&index| is_ready(index, &settled)) {
        settled[next] = true;
    }
    let stuck = settled.iter().position(|settled| !settled)?;
    Some(&groups[stuck].name)
}
