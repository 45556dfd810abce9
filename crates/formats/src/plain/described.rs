//! `tests.yaml`, in which a plain folder says what its files cannot.

use std::path::Path;

use judge_model::{Data, Error, Match, Result};

use super::per_test;
use crate::files::boundary::Boundary;
use crate::files::yaml::{self, Yaml};
use crate::problem::Problem;
use crate::problem::overrides::Overrides;

pub const FILE_NAME: &str = "tests.yaml";
const KEYS: [&str; 13] = [
    "name",
    "url",
    "time_limit",
    "memory_limit",
    "input_file",
    "output_file",
    "tolerance",
    "interactive",
    "match",
    "ignore_case",
    "ignore_exit_status",
    "omit_prompts",
    "tests",
];

pub(super) fn read(root: &Path) -> Result<Option<Yaml>> {
    let path = root.join(FILE_NAME);
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    Boundary::of(root)?.check(&path)?;
    // Other tools keep a file of this name, which says nothing to us.
    let text = yaml::read_text(&Data::File(path.clone()), &path)?;
    let sets_a_key = |line: &str| {
        let line = line.trim_start_matches(['{', '"', '\'']);
        KEYS[2..].iter().any(|key| line.starts_with(key))
    };
    match Yaml::parse(&text, &path) {
        Ok(yaml) => {
            // Many have a `tests` key, but with a list in it.
            let is_set =
                |key: &&str| yaml.get(key).is_some_and(|it| *key != "tests" || it.is_map());
            Ok(KEYS[2..].iter().any(is_set).then_some(yaml))
        }
        Err(error) if text.lines().any(sets_a_key) => Err(error),
        Err(_) => Ok(None),
    }
}

/// Where the folder's problem came from.
pub fn url_of(root: &Path) -> Option<String> {
    Some(read(root).ok()??.get("url")?.text().ok()?.to_owned())
}

/// The user's flags are laid over it afterwards.
pub(super) fn apply(problem: &mut Problem, yaml: Option<Yaml>, flags: &Overrides) -> Result<()> {
    let Some(yaml) = yaml else {
        let warning =
            format!("{FILE_NAME} is not read, as it sets none of {}", KEYS[2..].join(", "));
        problem.warnings.extend(problem.root.join(FILE_NAME).exists().then_some(warning));
        return Ok(());
    };
    yaml.refuse_unknown_keys(&KEYS)?;
    let flag = |key| yaml.get(key).map_or(Ok(false), Yaml::flag);
    if flag("interactive")? && flags.interactor.is_none() {
        let cause = "the problem is interactive, and its samples are only dialogues; give --interactor PROGRAM";
        return Err(Error::at(problem.root.join(FILE_NAME), cause));
    }
    let text = |key| yaml.get(key).map(|it| it.text().map(str::to_owned)).transpose();
    problem.title = text("name")?;
    let compares_tokens = flags.checker.is_none() && flags.interactor.is_none();
    let tolerance = yaml.get("tolerance").map(|it| it.number_in(0.0, 1.0)).transpose()?;
    let matches = Match::ALL.map(|(name, matching, _)| (name, matching));
    let matching = yaml.get("match").map(|it| it.choice(&matches)).transpose()?;
    let stated = Overrides {
        matching: matching.filter(|_| compares_tokens),
        ignores_case: flag("ignore_case")? && compares_tokens,
        ignores_exit_status: flag("ignore_exit_status")?,
        omits_prompts: flag("omit_prompts")?,
        time_limit: yaml.get("time_limit").map(Yaml::seconds).transpose()?,
        memory_limit_mib: yaml.get("memory_limit").map(Yaml::mebibytes).transpose()?,
        input_file: text("input_file")?,
        output_file: text("output_file")?,
        tolerance: tolerance.filter(|_| compares_tokens),
        ..Overrides::default()
    };
    if let Some(tests) = yaml.get("tests") {
        per_test::apply(problem, tests, !compares_tokens)?;
    }
    stated.apply(problem)
}
