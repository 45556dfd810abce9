//! The tests that a framework has listed: their points and visibility, and their place in the task.

use std::collections::HashMap;
use std::sync::Arc;

use judge_model::scoring::{Scoring, Style};
use judge_model::{Data, Error, Result, Task, Test, TestSettings, text};
use serde::Deserialize;

use super::folder::Folder;
use super::marks::Mark;
use crate::files::yaml::Yaml;
use crate::plain::per_test;

const MAX_TESTS: usize = 10_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Listed {
    /// What the harness knows it by.
    pub key: String,
    /// The cases of one function have its name, and then their own in brackets.
    pub name: String,
    pub title: String,
    /// For a student who fails it, in place of the evidence.
    pub hint: String,
    /// The words of its decorators or tags, from the test outwards.
    pub marks: Vec<String>,
    /// The files and lines where comments may mark it, in the same order.
    pub lines: Vec<(String, usize)>,
    /// The files and qualified names of its function and of the classes that hold it.
    pub places: Vec<(String, String)>,
    pub is_left_out: bool,
    /// What it earns without a mark, if the framework has a rule for that.
    pub usual_points: Option<f64>,
    /// These two follow from the marks.
    pub points: Option<f64>,
    pub is_hidden: bool,
}

impl Listed {
    fn function(&self) -> &str {
        self.name.split('[').next().unwrap_or_default()
    }

    pub(super) fn test(&self, name: String) -> Test {
        // A hidden test's docstring may give its input away.
        let has_title = !self.is_hidden || !self.hint.is_empty();
        let settings = TestSettings {
            public: !self.is_hidden,
            title: text::one_line(if has_title { &self.title } else { "" }, 200),
            hint: text::printable(&self.hint),
            ..TestSettings::default()
        };
        Test {
            settings: Arc::new(settings),
            ..Test::new(name, Data::bytes(&self.key), Data::empty())
        }
    }
}

/// Gives each test the points and the visibility of its decorators, its comments and `tests.yaml`.
pub(super) fn apply_marks(folder: &Folder, tests: &mut [Listed]) -> Result<()> {
    for (file, line, _) in folder.marks.iter().filter(|(.., mark)| mark.is_for_a_test()) {
        let place = (file.clone(), *line);
        if !tests.iter().any(|test| test.lines.contains(&place)) {
            let cause = "this mark belongs to no test; put it right above one, or in Java use @Tag(\"points=2\")";
            return Err(Error::at_line(&folder.shown(file), *line, cause));
        }
    }
    for test in tests.iter_mut() {
        let bad = |cause| Error::at(&folder.path, format!("{}: {cause}", test.function()));
        let own = test.marks.iter().map(|word| Mark::parse(word).map_err(bad));
        let mut marks = own.collect::<Result<Vec<_>>>()?;
        for (file, line) in &test.lines {
            let commented = folder.marks.iter().filter(|it| (&it.0, &it.1) == (file, line));
            marks.extend(commented.map(|(.., mark)| mark.clone()));
        }
        test.points = marks.iter().find_map(|mark| match mark {
            Mark::Points(points) => Some(*points),
            _ => None,
        });
        test.is_hidden = marks.contains(&Mark::Hidden);
    }
    let rules = folder.yaml.as_ref().and_then(|yaml| yaml.get("tests"));
    for (pattern, rule) in rules.map(Yaml::entries).transpose()?.unwrap_or_default() {
        rule.refuse_unknown_keys(&["points", "visible"])?;
        let is_meant = per_test::matcher(pattern);
        let is_meant = |test: &Listed| is_meant(&test.name) || is_meant(test.function());
        if !tests.iter().any(is_meant) {
            let names = Vec::from_iter(tests.iter().map(|test| &*test.name)).join(", ");
            let names = text::one_line(names, 200);
            return Err(rule.error(format!("`{pattern}` names none of the tests ({names})")));
        }
        let points = rule.get("points").map(|it| it.number_in(0.0, 1e6)).transpose()?;
        let is_visible = rule.get("visible").map(Yaml::flag).transpose()?;
        for test in tests.iter_mut().filter(|test| is_meant(test)) {
            test.points = points.or(test.points);
            test.is_hidden = is_visible.map_or(test.is_hidden, |is_visible| !is_visible);
        }
    }
    Ok(())
}

pub(super) fn add_to(task: &mut Task, folder: &Folder, tests: &[Listed]) -> Result<()> {
    if !(1..=MAX_TESTS).contains(&tests.len()) {
        let cause = format!("has {} tests to run, and must have 1 to {MAX_TESTS}", tests.len());
        return Err(Error::at(&folder.path, cause));
    }
    let mut cases = HashMap::<&str, usize>::new();
    for test in tests {
        let place = cases.entry(test.function()).or_default();
        *place += 1;
        // A case is named after its data.
        let name = if test.is_hidden && test.name.contains('[') {
            format!("{}[{place}]", test.function())
        } else {
            text::one_line(&test.name, 200)
        };
        task.tests_mut().push(test.test(name));
    }
    if tests.iter().any(|test| test.points.is_some()) {
        let share = |test: &Listed| {
            test.points.or(test.usual_points).unwrap_or(1.0) / cases[test.function()] as f64
        };
        let scoring = Scoring::weighted(&Vec::from_iter(tests.iter().map(share)));
        task.scoring = Some(Scoring { style: Style::PartialCredit, ..scoring });
    }
    Ok(())
}
