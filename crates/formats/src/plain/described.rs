//! `tests.yaml`, in which a plain folder says what its files cannot.

use std::path::{Path, PathBuf};

use judge_model::Error;
use judge_model::{Data, Helper, Protocol, Result, text};

use crate::files::boundary::Boundary;
use crate::files::yaml::{self, Yaml};
use crate::jury::testlib;
use crate::problem::rules::{PROGRAM_KEYS, Rules};

pub const FILE_NAME: &str = "tests.yaml";
/// Other tools' files of this name have these keys too.
const COMMON_KEYS: [&str; 2] = ["name", "url"];
const PROTOCOLS: [(&str, Protocol); 3] =
    [("icpc", Protocol::Icpc), ("testlib", Protocol::Testlib), ("cms", Protocol::Cms)];

/// The keys that say something about judging.
pub(super) fn own_keys() -> Vec<&'static str> {
    [&Rules::KEYS[..], &PROGRAM_KEYS, &["interactive", "tests"]].concat()
}

fn all_keys() -> Vec<&'static str> {
    [&COMMON_KEYS[..], &own_keys()].concat()
}

/// `None` if there is no such file, or if it is another tool's.
pub(crate) fn read(root: &Path) -> Result<Option<Yaml>> {
    let path = root.join(FILE_NAME);
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    Boundary::of(root)?.check(&path)?;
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
        Ok(yaml) if is_ours(&yaml) => yaml.refuse_unknown_keys(&all_keys()).map(|()| Some(yaml)),
        Err(error) if text.lines().any(sets_a_key) => Err(error),
        _ => Ok(None),
    }
}

/// One of our rules makes a file ours. So does a key that is misspelt or that names a program, unless
/// the file also has a list or a map that means nothing to us.
fn is_ours(yaml: &Yaml) -> bool {
    let (mut is_alike, mut is_foreign) = (false, false);
    for (key, value) in yaml.entries().unwrap_or_default() {
        let is_nested = value.is_list() || value.is_map();
        let is_rule = Rules::KEYS.contains(&key.as_str()) || key == "interactive";
        // Many have a `tests` key, but with a list in it.
        if is_rule && !value.is_null() || key == "tests" && value.is_map() {
            return true;
        }
        let fits = |own: &&str| if *own == "tests" { value.is_map() } else { !is_nested };
        if own_keys().into_iter().filter(fits).any(|own| is_misspelling(key, own)) {
            is_alike = true;
        } else if is_nested {
            is_foreign = true;
        }
    }
    is_alike && !is_foreign
}

fn is_misspelling(key: &str, own: &str) -> bool {
    let slack = if own.len() < 8 { 1 } else { 2 };
    let is_longer_form = own.contains('_') && key.starts_with(own);
    is_longer_form || strsim::damerau_levenshtein(&key.to_lowercase(), own) <= slack
}

/// Where the folder's problem came from.
pub fn url_of(root: &Path) -> Option<String> {
    Some(Yaml::read(&root.join(FILE_NAME)).ok()?.get("url")?.text().ok()?.to_owned())
}

/// The file's rules. A checker or an interactor that `given` replaces is not read.
pub(super) fn rules(root: &Path, yaml: &Yaml, given: &Rules) -> Result<Rules> {
    let mut rules = Rules::read(yaml)?;
    let stated = yaml.get("protocol").map(|it| it.choice(&PROTOCOLS)).transpose()?;
    let helper = |key: &str, replacement: &Option<Helper>| -> Result<Option<Helper>> {
        let Some(value) = yaml.get(key).filter(|_| replacement.is_none()) else { return Ok(None) };
        let source = Boundary::of(root)?.read_source(&program(root, value.text()?, value)?)?;
        let protocol = given.protocol.or(stated).unwrap_or_else(|| testlib::protocol(&source));
        Ok(Some(Helper { source, protocol }))
    };
    rules.checker = helper("checker", &given.checker)?;
    rules.interactor = helper("interactor", &given.interactor)?;
    Ok(rules)
}

/// The path of a program that the file names at `place`.
fn program(root: &Path, name: &str, place: &Yaml) -> Result<PathBuf> {
    let path = root.join(name);
    if name.is_empty() || path.symlink_metadata().is_err() {
        return Err(place.error(format!("there is no program `{name}` in this file's folder")));
    }
    Boundary::of(root)?.check(&path).map_err(|error| place.error(error))?;
    Ok(path)
}

/// The programs with which a folder looks for a failing input.
#[derive(Default)]
pub struct StressPrograms {
    /// A path, or a command that starts with one.
    pub generator: Option<PathBuf>,
    pub reference: Option<PathBuf>,
    pub validator: Option<PathBuf>,
}

impl StressPrograms {
    /// `None` if the folder has no `tests.yaml` of ours.
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let Some(yaml) = read(root)? else { return Ok(None) };
        let path = |key| yaml.get(key).map(|it| program(root, it.text()?, it)).transpose();
        Ok(Some(Self {
            generator: yaml.get("generator").map(|it| command(root, it)).transpose()?,
            reference: path("reference")?,
            validator: path("validator")?,
        }))
    }
}

fn command(root: &Path, value: &Yaml) -> Result<PathBuf> {
    let line = value.text()?;
    let mut words = text::shell_words(line).ok_or_else(|| value.error("a quote is not closed"))?;
    if words.len() < 2 || root.join(line).exists() {
        return program(root, line, value);
    }
    words[0] = program(root, &words[0], value)?.to_string_lossy().into_owned();
    Ok(text::shell_line(words).into())
}

/// The paths of the checker and the interactor that the folder names, for those who watch them.
pub fn referee_paths(root: &Path) -> Vec<PathBuf> {
    let Ok(Some(yaml)) = read(root) else { return Vec::new() };
    let path = |key| Some(root.join(yaml.get(key)?.text().ok()?));
    ["checker", "interactor"].into_iter().filter_map(path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_key_is_ours_unless_the_file_is_another_tools() {
        let is_ours = |text| is_ours(&Yaml::parse(text, Path::new(FILE_NAME)).unwrap());
        for text in [
            "time_limt: 1",
            "name: a\nTime-Limit: 1",
            "timeLimit: 1",
            "memory_limit_mb: 5",
            "cheker: c.py",
            "test: {a: {}}",
        ] {
            assert!(is_ours(text), "{text}");
        }
        for text in [
            "name: CI\non: push\njobs: {a: b}",
            "tests: [a]",
            "test: make",
            "timelimit: 1\nsteps: [a]",
            "[1]",
        ] {
            assert!(!is_ours(text), "{text}");
        }
    }
}
