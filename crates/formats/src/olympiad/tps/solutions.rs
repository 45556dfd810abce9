//! `solutions.json`: a verdict for each solution, and others for some of its subtasks.

use std::collections::{BTreeMap, BTreeSet};

use judge_model::Result;
use judge_model::Verdict::{Ile, Mle, Ole, Rte, Tle};
use serde::Deserialize;

use crate::olympiad::claims::{CRASHES, Claim, SLOW, WRONG};
use crate::olympiad::draft::Draft;
use crate::olympiad::subtasks::Subtask;
use crate::problem::Reference;
use crate::problem::expectation::Rule;

const SOLUTIONS: &str = "solutions.json";
pub(super) const MODEL: &str = "model_solution";
const VERDICTS: [(&str, Claim); 10] = [
    (MODEL, Claim::Correct),
    ("correct", Claim::Correct),
    ("partially_correct", Claim::Partial),
    ("incorrect", WRONG),
    ("protocol_violation", WRONG),
    ("time_limit", SLOW),
    ("memory_limit", CRASHES),
    ("runtime_error", CRASHES),
    ("time_limit_and_runtime_error", Claim::Gets(&[Tle, Ile, Rte, Mle, Ole])),
    ("failed", Claim::Imperfect),
];

#[derive(Default, Deserialize)]
struct Stated {
    verdict: Option<String>,
    #[serde(default)]
    except: BTreeMap<String, String>,
    #[serde(flatten)]
    others: super::Others,
}

/// `file` is what states the verdict.
pub(super) fn claim(draft: &mut Draft, file: &str, verdict: &str) -> Option<Claim> {
    let found = VERDICTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(verdict));
    if found.is_none() {
        draft.warnings.warn(format!("{file}: the unknown verdict `{verdict}` is ignored"));
    }
    found.map(|(_, claim)| *claim)
}

pub(super) fn read(draft: &mut Draft, subtasks: &[Subtask]) -> Result<()> {
    let mut stated: BTreeMap<String, Stated> = draft.folder.json(SOLUTIONS)?;
    for path in draft.folder.sources("solution")? {
        stated.entry(path["solution/".len()..].to_owned()).or_default();
    }
    for (name, stated) in stated {
        draft.check_keys(SOLUTIONS, stated.others.keys(), "verdict except");
        let is_model = stated.verdict.as_deref() == Some(MODEL);
        let source = match draft.folder.program(&format!("solution/{name}")) {
            model if is_model => Some(model?),
            other => draft.warnings.unless_needed(other)?,
        };
        let rules = rules(draft, &stated, subtasks);
        draft.problem.solutions.extend(source.map(|source| Reference { source, rules, is_model }));
    }
    Ok(())
}

fn rules(draft: &mut Draft, stated: &Stated, subtasks: &[Subtask]) -> Vec<Rule> {
    let mut rules = Vec::new();
    if let Some(verdict) = &stated.verdict {
        let others = subtasks.iter().filter(|subtask| !stated.except.contains_key(&subtask.name));
        let tests = BTreeSet::from_iter(others.flat_map(|subtask| subtask.tests.iter().copied()));
        // Samples are rarely listed as an exception, whatever the solution does on them.
        let is_left =
            subtasks.iter().any(|it| it.points > 0.0 && !stated.except.contains_key(&it.name));
        let tests = (!stated.except.is_empty()).then(|| Vec::from_iter(tests));
        let claim = claim(draft, SOLUTIONS, verdict).filter(|_| is_left || tests.is_none());
        rules.extend(claim.map(|claim| claim.rule(format!("the verdict {verdict}"), tests)));
    }
    for (name, verdict) in &stated.except {
        let Some(subtask) = subtasks.iter().find(|subtask| subtask.name == *name) else {
            draft
                .warnings
                .warn(format!("{SOLUTIONS}: there is no subtask {name} to make an exception for"));
            continue;
        };
        let (origin, tests) =
            (format!("the verdict {verdict} on {name}"), Vec::from_iter(subtask.tests.clone()));
        rules.extend(claim(draft, SOLUTIONS, verdict).map(|claim| claim.rule(origin, Some(tests))));
    }
    rules
}
