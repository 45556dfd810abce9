//! `sol/`, and the `@check-…` comments in which a solution says what it gets on which subtasks.

use globset::Glob;
use judge_model::Verdict::{Mle, Rte};
use judge_model::{Result, Source, is_header, text};

use crate::olympiad::claims::{Claim, FAILS, SLOW, WRONG};
use crate::olympiad::draft::Draft;
use crate::olympiad::subtasks::Subtask;
use crate::problem::Reference;
use crate::problem::expectation::Rule;

pub(super) const GRADERS: [&str; 2] = ["grader", "stub"];
const MODELS: [&str; 2] = ["solution", "soluzione"];
const CHECKS: [(&str, Claim); 7] = [
    ("accepted", Claim::Correct),
    ("partial-score", Claim::Partial),
    ("wrong-answer", WRONG),
    ("time-limit-exceeded", SLOW),
    ("memory-limit-exceeded", Claim::Gets(&[Mle])),
    ("runtime-error", Claim::Gets(&[Rte])),
    ("zero", FAILS),
];

/// Whether the file is built with solutions, and is none itself.
pub(super) fn is_support(path: &str, task: &str) -> bool {
    let name = text::leaf(path);
    is_header(path.as_ref())
        || GRADERS.contains(&text::stem(name))
        || name == format!("{task}lib.pas")
}

pub(super) fn read(draft: &mut Draft, subtasks: &[Subtask]) -> Result<()> {
    let task = draft.problem.task.build.module.clone().unwrap_or_default();
    for path in draft.folder.sources("sol")?.iter().filter(|path| !is_support(path, &task)) {
        let is_model = MODELS.contains(&text::stem(text::leaf(path)));
        let source = match draft.folder.program(path) {
            model if is_model && !draft.unanswered.is_empty() => model?,
            other => match draft.warnings.unless_needed(other)? {
                Some(source) => source,
                None => continue,
            },
        };
        let mut rules = checks(draft, &source, subtasks);
        rules.extend(
            is_model.then(|| Claim::Correct.rule("being the model solution".to_owned(), None)),
        );
        draft.problem.solutions.push(Reference { source, rules, is_model });
    }
    Ok(())
}

fn checks(draft: &mut Draft, source: &Source, subtasks: &[Subtask]) -> Vec<Rule> {
    let (code, mut rules) = (text::decode(&source.files[0].contents), Vec::new());
    let comments = code.lines().filter_map(|line| line.split_once("@check-")?.1.split_once(':'));
    for (check, patterns) in comments {
        let Some((_, claim)) = CHECKS.iter().find(|(name, _)| *name == check) else {
            draft.warnings.warn(format!("{}: the unknown @check-{check} is ignored", source.name));
            continue;
        };
        for pattern in patterns.split_whitespace().filter(|word| *word != "*/") {
            let glob = Glob::new(pattern).map(|glob| glob.compile_matcher());
            let named = subtasks
                .iter()
                .filter(|it| glob.as_ref().is_ok_and(|glob| glob.is_match(&it.name)));
            let before = rules.len();
            rules.extend(named.map(|Subtask { name, tests, .. }| {
                claim.rule(format!("@check-{check} on {name}"), Some(Vec::from_iter(tests.clone())))
            }));
            if subtasks.is_empty() && pattern == "*" {
                rules.push(claim.rule(format!("@check-{check}"), None));
            } else if rules.len() == before {
                draft.warnings.warn(format!("{}: no subtask is named {pattern}", source.name));
            }
        }
    }
    rules
}
