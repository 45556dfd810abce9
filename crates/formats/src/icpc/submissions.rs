//! A package's own solutions, with what `submissions.yaml` says of them.

use judge_model::Verdict::{Ac, Mle, Ole, Rte, Tle, Wa};
use judge_model::{Result, Source, Verdict};

use super::glob::Glob;
use super::package::Package;
use super::programs::is_program;
use super::verdicts;
use super::verdicts::{implied_bound, widen};
use crate::files::yaml::Yaml;
use crate::problem::expectation::{Rule, ScoreRule, TimeBound};
use crate::problem::{Problem, Reference, marks};

const RULE_KEYS: [&str; 5] = ["permitted", "required", "score", "message", "use_for_time_limit"];
const PROGRAM_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];

/// The problem's tests and scoring must be known.
pub(super) fn read(
    package: &Package,
    problem: &Problem,
    sources: Vec<Source>,
) -> Result<Vec<Reference>> {
    let reference = |source: Source| {
        let folder = source.name.split('/').next().unwrap_or_default();
        let of_folder = verdicts::of_folder(problem, folder);
        let rule = verdicts::with_comment(package, &source, folder, of_folder);
        let rules = rule.into_iter().chain(verdicts::of_commented_score(problem, &source));
        Reference { rules: rules.collect(), source, is_model: false }
    };
    let mut solutions = Vec::from_iter(sources.into_iter().map(reference));
    match apply_sections(package, problem, &mut solutions) {
        // They say which solutions set the limit.
        applied if problem.timing.derived => applied?,
        applied => package.reader.unless_needed(applied)?.unwrap_or(()),
    }
    for solution in &mut solutions {
        if solution.rules.is_empty() {
            package.reader.warn(format!(
                "submissions/{}: no verdict is expected of it",
                solution.source.name
            ));
        }
        fill_in_constants(package, solution)?;
    }
    Ok(solutions)
}

fn apply_sections(package: &Package, problem: &Problem, solutions: &mut [Reference]) -> Result<()> {
    if let Some(yaml) = package.reader.yaml("submissions/submissions.yaml")? {
        for (pattern, entry) in yaml.entries()? {
            Section { package, problem, pattern, yaml: entry }.apply(solutions)?;
        }
    }
    Ok(())
}

/// Each is named `FOLDER/NAME`.
pub(super) fn sources(package: &Package) -> Result<Vec<Source>> {
    let names = |folder: &str| {
        package.reader.unless_needed(package.reader.names(folder)).map(Option::unwrap_or_default)
    };
    let mut sources = Vec::new();
    let mut folders = names("submissions")?;
    folders.sort_by_key(|folder| folder != "accepted");
    for folder in folders.iter().filter(|name| is_program(name)) {
        let path = format!("submissions/{folder}");
        if !package.reader.path(&path).is_dir() {
            package
                .reader
                .warn(format!("{path}: ignored, since it is not in a folder such as accepted/"));
        }
        for name in names(&path)?.iter().filter(|name| is_program(name)) {
            if name.ends_with(".disabled") {
                package.reader.warn(format!("{path}/{name}: disabled, and so not run"));
                continue;
            }
            let source =
                package.reader.boundary.read_source(&package.reader.path(&path).join(name));
            let named = |source| Source { name: format!("{folder}/{name}"), ..source };
            sources.extend(package.reader.unless_needed(source)?.map(named));
        }
    }
    sources.retain(|source| !source.files.is_empty());
    Ok(sources)
}

/// The format fills constants into every solution and BAPCtools into none, so a
/// solution of one of its packages may count on failing for that very reason.
fn fill_in_constants(package: &Package, solution: &mut Reference) -> Result<()> {
    if package.config.constants.is_empty() {
        return Ok(());
    }
    let expanded = package.config.constants.expand_source(solution.source.clone())?;
    if solution.source.name.starts_with("wrong_answer/")
        && package.reader.path(marks::GENERATORS).exists()
    {
        if expanded.digest() != solution.source.digest() {
            package.reader.warn(format!(
                "submissions/{}: its constants are not filled in, as in BAPCtools",
                expanded.name
            ));
        }
        return Ok(());
    }
    solution.source = expanded;
    Ok(())
}

/// One top-level key of `submissions.yaml`.
struct Section<'a> {
    package: &'a Package,
    problem: &'a Problem,
    pattern: &'a str,
    yaml: &'a Yaml,
}

impl Section<'_> {
    fn apply(&self, solutions: &mut [Reference]) -> Result<()> {
        let glob = Glob::new(self.pattern, self.yaml)?;
        let of_folder = verdicts::of_folder(self.problem, self.pattern.trim_end_matches('/'));
        let replaced = of_folder.as_ref().map(|rule| rule.origin.clone());
        let rules = self.rules(of_folder)?;
        let text =
            |key| self.yaml.get(key).map(|value| value.text().map(str::to_owned)).transpose();
        let mut matched = false;
        for solution in solutions.iter_mut().filter(|solution| glob.covers(&solution.source.name)) {
            matched = true;
            solution.rules.retain(|rule| Some(&rule.origin) != replaced.as_ref());
            solution.rules.extend(rules.iter().cloned());
            solution.is_model |= self.yaml.get("model_solution").map_or(Ok(false), Yaml::flag)?;
            let source = &mut solution.source;
            source.language = text("language")?.or(source.language.take());
            source.entry = text("entrypoint")?.or(source.entry.take());
        }
        if !matched && replaced.is_none() {
            self.package
                .reader
                .warn(self.yaml.note(format!("`{}` matches no solution", self.pattern)));
        }
        Ok(())
    }

    /// The entry's own rule, laid over its folder's, and one for each pattern of tests in it.
    fn rules(&self, of_folder: Option<Rule>) -> Result<Vec<Rule>> {
        let origin = format!("`{}` in submissions.yaml", self.pattern);
        let mut rules = Vec::from_iter(of_folder);
        if RULE_KEYS.iter().any(|key| self.yaml.get(key).is_some()) {
            let mut rule = amend(
                Rule { origin: origin.clone(), ..rules.pop().unwrap_or_default() },
                self.yaml,
            )?;
            rule.score = self.score(self.yaml, None)?.or(rule.score);
            rules.push(rule);
        }
        for (key, value) in self.yaml.entries()? {
            if RULE_KEYS.contains(&key.as_str()) || PROGRAM_KEYS.contains(&key.as_str()) {
                continue;
            }
            if value.is_map() {
                rules.extend(self.rules_for_tests(
                    key,
                    value,
                    format!("`{key}` under {origin}"),
                )?);
            } else {
                self.package.reader.warn(value.note(format!("the unknown key `{key}` is ignored")));
            }
        }
        Ok(rules)
    }

    fn rules_for_tests(&self, pattern: &str, yaml: &Yaml, origin: String) -> Result<Vec<Rule>> {
        self.package.reader.warn_all(yaml.ignored_keys(&RULE_KEYS)?);
        let glob = Glob::new(pattern, yaml)?;
        let all = &self.problem.task.tests;
        let tests: Vec<_> = (0..all.len()).filter(|&index| glob.covers(&all[index].name)).collect();
        if tests.is_empty() {
            self.package.reader.warn(yaml.note(format!("`{pattern}` matches no test")));
            return Ok(Vec::new());
        }
        let base = Rule { origin, tests: Some(tests), ..Rule::default() };
        let mut rules = vec![amend(base.clone(), yaml)?];
        let groups = self.problem.task.scoring.iter().flat_map(|scoring| &scoring.groups[1..]);
        for group in groups.filter(|group| glob.names(&group.name)) {
            let score = self.score(yaml, Some(&group.name))?;
            rules.extend(score.is_some().then(|| Rule { score, ..base.clone() }));
        }
        if let Some(score) = yaml.get("score").filter(|_| rules.len() == 1) {
            self.package.reader.warn(
                score.note(format!("`score` is ignored, since `{pattern}` names no scored group")),
            );
        }
        Ok(rules)
    }

    fn score(&self, yaml: &Yaml, group: Option<&str>) -> Result<Option<ScoreRule>> {
        let Some(value) = yaml.get("score") else {
            return Ok(None);
        };
        let (low, high) = match value.items() {
            [exact] => (exact.number()?, exact.number()?),
            [low, high] if low.number()? <= high.number()? => (low.number()?, high.number()?),
            _ => return Err(value.expected("a score, or a list of the lowest and the highest")),
        };
        if self.problem.task.scoring.is_none() {
            self.package
                .reader
                .warn(value.note("`score` is ignored, since the problem's type is not `scoring`"));
            return Ok(None);
        }
        Ok(Some(ScoreRule::Between { group: group.map(str::to_owned), low, high }))
    }
}

/// Lays the map's keys over the rule's, but for the score.
fn amend(mut rule: Rule, yaml: &Yaml) -> Result<Rule> {
    for (key, list) in [("permitted", &mut rule.permitted), ("required", &mut rule.required)] {
        if let Some(value) = yaml.get(key) {
            *list = verdict_list(value)?;
        }
    }
    if let Some(message) = yaml.get("message") {
        rule.message = Some(message.text()?.to_owned()).filter(|message| !message.is_empty());
    }
    rule.time_bound = implied_bound(&rule);
    let Some(choice) = yaml.get("use_for_time_limit") else {
        return Ok(rule);
    };
    let (lower, upper) = (Some(TimeBound::Lower), Some(TimeBound::Upper));
    rule.time_bound = choice.choice(&[
        ("true", rule.time_bound),
        ("false", None),
        ("lower", lower),
        ("upper", upper),
    ])?;
    match rule.time_bound {
        Some(TimeBound::Lower) if rule.permitted.is_empty() => {
            rule.permitted = widen(&[Ac, Wa, Rte])
        }
        Some(TimeBound::Upper) if rule.required.is_empty() => rule.required = widen(&[Tle]),
        _ => {}
    }
    Ok(rule)
}

fn verdict_list(value: &Yaml) -> Result<Vec<Verdict>> {
    let choices = [Ac, Wa, Tle, Rte, Mle, Ole].map(|verdict| (verdict.code(), verdict));
    let verdicts: Result<Vec<_>> = value.items().iter().map(|item| item.choice(&choices)).collect();
    Ok(widen(&verdicts?))
}
