//! The score type of an Italian task, as CMS's loader chooses it, or task-maker for `task.yaml.orig`.

use std::collections::BTreeSet;

use judge_model::Result;
use judge_model::scoring::ShareRule;
use regex::Regex;

use super::{GEN, listing};
use crate::files::yaml::Yaml;
use crate::olympiad::draft::{Draft, MAX_TESTS};
use crate::olympiad::subtasks::{self, Subtask};

#[derive(Clone, Copy, PartialEq)]
enum ScoreType {
    Sum,
    Min,
    Mul,
    Threshold,
}

const SCORE_TYPES: [(&str, ScoreType); 5] = [
    ("Sum", ScoreType::Sum),
    ("GroupMin", ScoreType::Min),
    ("GroupMul", ScoreType::Mul),
    ("GroupThreshold", ScoreType::Threshold),
    ("min", ScoreType::Min),
];

/// The keys of `task.yaml` that count for the score.
pub(super) struct Stated<'a> {
    yaml: &'a Yaml,
    is_original: bool,
    score_type: Option<ScoreType>,
    parameters: Option<&'a Yaml>,
    /// How many tests CMS imports, where `gen/GEN` does not decide that.
    pub tests: Option<usize>,
}

impl<'a> Stated<'a> {
    pub(super) fn read(draft: &mut Draft, yaml: &'a Yaml, is_original: bool) -> Result<Self> {
        let mut score_type = yaml.get("score_type");
        let mut parameters = yaml.get("score_type_parameters");
        let count = yaml.get("n_input").filter(|_| !is_original);
        let is_complete = score_type.is_some() && parameters.is_some() && count.is_some();
        if !is_complete && !is_original {
            if let Some(key) = score_type.or(parameters) {
                draft.warnings.warn(key.note(
                    "as in CMS, this is ignored unless score_type, score_type_parameters and n_input are all set",
                ));
            }
            score_type = None;
            parameters = None;
        }
        let tests = match count {
            Some(count) if is_complete || !draft.folder.has(GEN) => {
                Some(count.number_in(1.0, MAX_TESTS as f64)? as usize)
            }
            _ => None,
        };
        let score_type = score_type.map(|name| name.choice(&SCORE_TYPES)).transpose()?;
        Ok(Self { yaml, is_original, score_type, parameters, tests })
    }

    /// Sets the task's scoring, and returns its subtasks. `listed` are those of `gen/GEN`.
    pub(super) fn apply(&self, draft: &mut Draft, listed: Vec<Subtask>) -> Result<Vec<Subtask>> {
        let tests = draft.problem.task.tests.len();
        if let Some(count) = self.yaml.get("n_input")
            && !self.is_original
            && count.number().ok() != Some(tests as f64)
        {
            draft
                .warnings
                .warn(count.note(format!("CMS refuses this, as {GEN} lists {tests} tests")));
        }
        let is_one_group = listed.is_empty() || self.is_original && listed.len() == 1;
        let has_list = self.parameters.is_some_and(Yaml::is_list);
        let usual = if is_one_group && !has_list { ScoreType::Sum } else { ScoreType::Min };
        let score_type = self.score_type.unwrap_or(usual);
        if score_type == ScoreType::Sum {
            draft.problem.task.scoring = Some(subtasks::by_sum(self.total(&listed, tests)?, tests));
            let mut listed = listed;
            for subtask in &mut listed {
                subtask.tests.retain(|test| *test < tests);
            }
            return Ok(listed);
        }
        let subtasks = match self.parameters {
            Some(parameters) => stated_subtasks(parameters, score_type, &listed, tests)?,
            None if score_type == ScoreType::Min && !listed.is_empty() => listed,
            None => {
                return Err(self
                    .yaml
                    .error("this score_type needs a list in score_type_parameters"));
            }
        };
        let scoring = subtasks::by_subtask(&subtasks, tests);
        draft.problem.task.scoring = Some(scoring.map_err(|cause| match self.parameters {
            Some(parameters) => parameters.error(cause),
            None => draft.folder.error(GEN, cause),
        })?);
        let is_unscored = |test: &usize| subtasks.iter().all(|it| !it.tests.contains(test));
        if let Some(test) = (0..tests).find(is_unscored) {
            let place = self.parameters.unwrap_or(self.yaml);
            draft
                .warnings
                .warn(place.note(format!("test {test} is in no subtask, and earns nothing")));
        }
        Ok(subtasks)
    }

    /// What all the tests are worth under `Sum`.
    fn total(&self, listed: &[Subtask], tests: usize) -> Result<f64> {
        if let Some(each) = self.parameters {
            return Ok(each.number_in(0.0, 1e9)? * tests as f64);
        }
        let total = self.yaml.get("total_value").map(|it| it.number_in(0.0, 1e9)).transpose()?;
        Ok(total.or(listed.iter().map(|it| it.points).reduce(|a, b| a + b)).unwrap_or(100.0))
    }
}

/// CMS's own list. An item is `[points, tests]`, or a map with `max_score` and `testcases`.
fn stated_subtasks(
    parameters: &Yaml,
    score_type: ScoreType,
    listed: &[Subtask],
    total: usize,
) -> Result<Vec<Subtask>> {
    if !parameters.is_list() || parameters.items().is_empty() {
        return Err(parameters.expected("a list of at least one subtask"));
    }
    let mut selector = Selector::new(total);
    let mut subtasks = Vec::new();
    for (place, item) in parameters.items().iter().enumerate() {
        let field = |index: usize, key: &str| {
            let value = if item.is_list() { item.items().get(index) } else { item.get(key) };
            value.ok_or_else(|| item.error(format!("the subtask lacks its {key}")))
        };
        subtasks.push(Subtask {
            name: listed
                .get(place)
                .map_or_else(|| listing::usual_name(place), |it| it.name.clone()),
            points: field(0, "max_score")?.number()?,
            tests: selector.select(field(1, "testcases")?)?,
            shares: match score_type {
                ScoreType::Mul => ShareRule::Product,
                ScoreType::Threshold => ShareRule::Threshold(field(2, "threshold")?.number()?),
                ScoreType::Min | ScoreType::Sum => ShareRule::Least,
            },
        });
    }
    Ok(subtasks)
}

/// Finds a subtask's tests by a count, a regular expression or a list of names.
struct Selector {
    /// CMS's name of each test, with its index, in the order of the names.
    names: Vec<(String, usize)>,
    /// How many of them the earlier counts took.
    counted: usize,
}

impl Selector {
    fn new(total: usize) -> Self {
        let mut names = Vec::from_iter((0..total).map(|index| (format!("{index:03}"), index)));
        names.sort();
        Self { names, counted: 0 }
    }

    fn select(&mut self, tests: &Yaml) -> Result<BTreeSet<usize>> {
        if tests.is_list() {
            return tests.items().iter().map(|name| self.named(name)).collect();
        }
        let written = tests.text()?;
        if tests.as_numeral().is_some() {
            // YAML 1.1 reads `010` as the number 8, which its author hardly meant.
            let count = written.parse::<usize>().ok().filter(|it| it.to_string() == written);
            let count = count.ok_or_else(|| tests.expected("a count, or a pattern in quotes"))?;
            let taken = self.names.iter().skip(self.counted).take(count);
            self.counted = self.counted.saturating_add(count);
            return Ok(taken.map(|(_, index)| *index).collect());
        }
        let pattern = Regex::new(written).map_err(|_| {
            tests.expected("a regular expression without look-around or back-references")
        })?;
        // Python's `match` holds only the start of the pattern to the start of the name.
        let starts = |name: &str| pattern.find(name).is_some_and(|found| found.start() == 0);
        let matched = self.names.iter().filter(|(name, _)| starts(name));
        let matched = BTreeSet::from_iter(matched.map(|(_, index)| *index));
        if matched.is_empty() {
            return Err(tests.expected("a pattern that matches a test, named 000, 001 and so on"));
        }
        Ok(matched)
    }

    fn named(&self, name: &Yaml) -> Result<usize> {
        let wanted = name.text()?;
        let place = self.names.binary_search_by(|(known, _)| known.as_str().cmp(wanted));
        place.map(|at| self.names[at].1).map_err(|_| name.expected("a test's name, such as 000"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tests_of(parameters: &str) -> Result<Vec<Vec<usize>>> {
        let yaml = Yaml::parse(parameters, "task.yaml".as_ref())?;
        let subtasks = stated_subtasks(&yaml, ScoreType::Min, &[], 12)?;
        Ok(subtasks.into_iter().map(|subtask| Vec::from_iter(subtask.tests)).collect())
    }

    #[test]
    fn tests_are_chosen_as_in_cms() {
        for (parameters, expected) in [
            ("[[1, 2], [2, 1]]", vec![vec![0, 1], vec![2]]),
            ("[[1, '01'], [2, '00[12]|011']]", vec![vec![10, 11], vec![1, 2, 11]]),
            ("[[1, '.*1$'], [2, 000|003]]", vec![vec![1, 11], vec![0, 3]]),
            ("[{max_score: 1, testcases: ['004', '010']}]", vec![vec![4, 10]]),
        ] {
            assert_eq!(tests_of(parameters).unwrap(), expected, "{parameters}");
        }
        for refused in
            ["[]", "5", "[[1]]", "[[1, '1']]", "[[1, 010]]", "[[1, '(?!0)']]", "[[1, ['1']]]"]
        {
            assert!(tests_of(refused).is_err(), "{refused}");
        }
    }
}
