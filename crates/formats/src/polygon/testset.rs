//! A testset's tests, groups and points.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use judge_model::scoring::{Aggregation, Group, Item, Scoring, Style};
use judge_model::{Error, Result, TestSettings, ValidatorArgs};

use super::files::{Files, file_name, numbered};
use super::xml::Element;

const MAX_TESTS: usize = 100_000;
const MAX_GROUPS: usize = 1000;
const MAX_POINTS: f64 = 1e15;

/// One `<test>`, whose files may have yet to be made.
pub(super) struct DeclaredTest {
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

pub(super) fn entries(
    files: &Files<'_>,
    testset: Element<'_>,
    tells_checker: bool,
) -> Result<Vec<DeclaredTest>> {
    let inputs = testset.child("input-path-pattern")?;
    let answers = testset.first("answer-path-pattern");
    let mut shared = HashMap::new();
    let mut entries = Vec::new();
    for (number, test) in (1..).zip(tests(testset)?) {
        let input_path = numbered(inputs, number)?;
        let answer_path =
            answers.map_or(Ok(format!("{input_path}.a")), |answers| numbered(answers, number))?;
        let input = files.place(inputs, &input_path)?;
        let command = words(&test.get("cmd").unwrap_or_default());
        if command.is_empty() && !input.exists() {
            return Err(Error::at(
                input,
                "the test is missing, and problem.xml gives no command that makes it",
            ));
        }
        let (group, public) = (test.get("group"), test.is("sample", "true"));
        let settings = shared.entry((group.clone(), public)).or_insert_with(|| {
            let args = group_args(testset.get("name"), group.clone());
            Arc::new(TestSettings {
                public,
                checker_args: if tells_checker { args.clone() } else { Vec::new() },
                validator_args: ValidatorArgs::All(args),
                ..TestSettings::default()
            })
        });
        entries.push(DeclaredTest {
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

pub(super) fn group_args(testset: Option<String>, group: Option<String>) -> Vec<String> {
    let flags = [("--testset", testset), ("--group", group)].into_iter();
    let given = flags.filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    given.flatten().collect()
}

/// Splits a command as Windows does, where Polygon runs it. Only `"` quotes, and a backslash
/// means something only before one.
fn words(line: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut is_quoted, mut backslashes) = (false, 0);
    for c in line.chars() {
        match c {
            ' ' | '\t' if !is_quoted => words.extend(word.take()),
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - usize::div_ceil(backslashes, 2));
                match backslashes % 2 {
                    0 => is_quoted = !is_quoted,
                    _ => word.push(c),
                }
            }
            _ => word.get_or_insert_default().push(c),
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    words
}

fn points(element: Element<'_>) -> Result<f64> {
    let points = element.get("points");
    points.map_or(Ok(0.0), |points| element.number(&points, 0.0, MAX_POINTS))
}

/// `None` if no test or group is worth anything.
pub(super) fn scoring(
    testset: Element<'_>,
    entries: &[DeclaredTest],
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::words;

    #[test]
    fn only_double_quotes_are_special_in_a_command() {
        assert_eq!(words(r"gen  #.. it's a\b $x *"), ["gen", "#..", "it's", r"a\b", "$x", "*"]);
        assert_eq!(words(r#""a b"c "" \"d "e\\" "f g"#), ["a bc", "", "\"d", r"e\", "f g"]);
    }

    proptest! {
        #[test]
        fn a_quoted_word_comes_back_whole(before in r#"[aé \\']{0,6}"#, word in r#"([aé #']|\\+a|"){0,8}"#) {
            let line = format!("{before} \"{}\"", word.replace('"', "\\\""));
            prop_assert_eq!(words(&line).pop(), Some(word));
        }
    }
}
