//! The package's solutions, with their tags as expected verdicts.

use std::collections::HashSet;

use judge_model::Verdict::{Ac, Ile, Mle, Ole, Rte, Tle, Wa};
use judge_model::{Result, Verdict};

use super::files::Files;
use super::testset::DeclaredTest;
use super::xml::Element;
use crate::problem::Reference;
use crate::problem::expectation::{Rule, TimeBound};
use crate::problem::warnings::Warnings;

const FAILURES: &[Verdict] = &[Wa, Tle, Mle, Ole, Rte, Ile];

/// A tag, the failures that it allows, and whether one of them must occur.
const TAGS: [(&str, &[Verdict], bool); 11] = [
    ("main", &[], false),
    ("accepted", &[], false),
    ("rejected", FAILURES, true),
    ("wrong-answer", &[Wa], true),
    ("presentation-error", &[Wa], true),
    ("time-limit-exceeded", &[Tle, Ile], true),
    ("time-limit-exceeded-or-accepted", &[Tle, Ile], false),
    ("time-limit-exceeded-or-memory-limit-exceeded", &[Tle, Ile, Mle], true),
    ("memory-limit-exceeded", &[Mle], true),
    ("failed", &[Rte, Mle, Ole], true),
    ("runtime-error", &[Rte, Mle, Ole], true),
];

pub(super) fn read(
    files: &Files<'_>,
    problem: Element<'_>,
    testset: Element<'_>,
    entries: &[DeclaredTest],
    warnings: &mut Warnings,
) -> Result<Vec<Reference>> {
    let makes_answers = entries.iter().any(|entry| !entry.answer.exists());
    let mut solutions = Vec::new();
    for element in problem.all("assets/solutions/solution") {
        if !element.is("tag", "do-not-run") {
            solutions.extend(match solution(files, element, testset, entries, warnings) {
                main if makes_answers && element.is("tag", "main") => Some(main?),
                other => warnings.unless_needed(other)?,
            });
        }
    }
    Ok(solutions)
}

fn solution(
    files: &Files<'_>,
    solution: Element<'_>,
    testset: Element<'_>,
    entries: &[DeclaredTest],
    warnings: &mut Warnings,
) -> Result<Reference> {
    let mut rules = extra_rules(solution, testset, entries, warnings)?;
    let overridden: HashSet<_> =
        rules.iter().flat_map(|rule| rule.tests.clone()).flatten().collect();
    if let Some(mut rule) = rule(solution, warnings)? {
        if !overridden.is_empty() {
            // The tag's failure may lie in any group, but it limits only those without their own.
            let others = (0..entries.len()).filter(|index| !overridden.contains(index));
            rules.push(Rule {
                tests: Some(others.collect()),
                required: Vec::new(),
                time_bound: None,
                ..rule.clone()
            });
            (rule.permitted, rule.time_bound) = (Vec::new(), None);
        }
        rules.insert(0, rule);
    }
    Ok(Reference { source: files.program(solution)?, rules, is_model: solution.is("tag", "main") })
}

/// The tags that hold for one group.
fn extra_rules(
    solution: Element<'_>,
    testset: Element<'_>,
    entries: &[DeclaredTest],
    warnings: &mut Warnings,
) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    for extra in solution.all("extra-tags/extra-tag") {
        if extra.get("testset").is_some_and(|name| !testset.is("name", &name)) {
            continue;
        }
        let group = extra.get("group");
        let covered =
            (0..entries.len()).filter(|&index| group.is_none() || entries[index].group == group);
        let tests: Vec<_> = covered.collect();
        let rule = if extra.is("tag", "do-not-run") {
            Some(Rule::default())
        } else {
            rule(extra, warnings)?
        };
        rules.extend(rule.filter(|_| !tests.is_empty()).map(|rule| Rule {
            origin: format!("{} on group {}", rule.origin, group.unwrap_or_default()),
            tests: Some(tests),
            ..rule
        }));
    }
    Ok(rules)
}

fn rule(element: Element<'_>, warnings: &mut Warnings) -> Result<Option<Rule>> {
    let tag = element.require("tag")?;
    let Some(&(_, failures, must_fail)) =
        TAGS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&tag))
    else {
        warnings.warn(element.note(format!("the unknown tag `{tag}` expects no verdict")));
        return Ok(None);
    };
    Ok(Some(Rule {
        origin: format!("the tag {tag}"),
        permitted: [&[Ac], failures].concat(),
        required: if must_fail { failures.to_vec() } else { Vec::new() },
        time_bound: match failures {
            [] => Some(TimeBound::Lower),
            [Tle, Ile] if must_fail => Some(TimeBound::Upper),
            _ => None,
        },
        ..Rule::default()
    }))
}
