//! `tests.yaml`, in which a plain folder says what its files cannot.

use std::path::Path;

use judge_model::{Data, Error, Result};

use super::per_test;
use crate::files::boundary::Boundary;
use crate::files::yaml::{self, Yaml};
use crate::problem::Problem;
use crate::problem::overrides::Overrides;
use crate::problem::rules::Rules;

pub const FILE_NAME: &str = "tests.yaml";
/// Other tools' files of this name have these keys too.
const COMMON_KEYS: [&str; 2] = ["name", "url"];

/// The keys that say something about judging.
fn own_keys() -> Vec<&'static str> {
    [&Rules::KEYS[..], &["interactive", "tests"]].concat()
}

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
        own_keys().iter().any(|key| line.starts_with(key))
    };
    let last_line = text.lines().last().unwrap_or_default();
    if !last_line.is_empty()
        && own_keys().iter().chain(&COMMON_KEYS).any(|key| key.starts_with(last_line))
    {
        return Err(Error::at(&path, format!("is cut short in the key `{last_line}`; restore it")));
    }
    match Yaml::parse(&text, &path) {
        Ok(yaml) => {
            // Many have a `tests` key, but with a list in it.
            let is_set =
                |key: &&str| yaml.get(key).is_some_and(|it| *key != "tests" || it.is_map());
            Ok(own_keys().iter().any(is_set).then_some(yaml))
        }
        Err(error) if text.lines().any(sets_a_key) => Err(error),
        Err(_) => Ok(None),
    }
}

/// Where the folder's problem came from.
pub fn url_of(root: &Path) -> Option<String> {
    Some(read(root).ok()??.get("url")?.text().ok()?.to_owned())
}

/// Applies what the caller's own rules, which are laid over it afterwards, leave to the file and to the defaults.
pub(super) fn apply(
    problem: &mut Problem,
    yaml: Option<Yaml>,
    overrides: &Overrides,
) -> Result<()> {
    let has_referee = overrides.rules.has_referee();
    let mut stated = Rules::default();
    if let Some(yaml) = &yaml {
        yaml.refuse_unknown_keys(&[&COMMON_KEYS[..], &own_keys()].concat())?;
        let is_interactive = yaml.get("interactive").map_or(Ok(false), Yaml::flag)?;
        if is_interactive && overrides.rules.interactor.is_none() {
            let cause = "the problem is interactive, and its samples are only dialogues; give --interactor PROGRAM";
            return Err(Error::at(problem.root.join(FILE_NAME), cause));
        }
        problem.title = yaml.get("name").map(|it| it.text().map(str::to_owned)).transpose()?;
        stated = Rules::read(yaml)?;
        if let Some(tests) = yaml.get("tests") {
            per_test::apply(problem, tests, has_referee)?;
        }
    } else if problem.root.join(FILE_NAME).exists() {
        let keys = own_keys().join(", ");
        problem.warnings.push(format!("{FILE_NAME} is not read, as it sets none of {keys}"));
    }
    let mut rules = stated.over(overrides.defaults.clone());
    if has_referee {
        rules.tolerance = None;
        rules.matching = None;
        rules.ignores_case = false;
    }
    rules.apply(problem)
}
