//! Brings an olympiad task within what an ICPC package can say.

use std::sync::Arc;

use judge_model::{Helper, Source, ValidatorArgs, text};

use judge_formats::jury::validate::arguments;
use judge_formats::problem::{Problem, mentions};

/// Each change gets a note.
pub(super) fn narrowed(problem: &Problem, notes: &mut Vec<String>) -> Problem {
    let mut narrowed = problem.clone();
    let is_for_all = |validator: &Helper| {
        problem.task.tests.iter().all(|test| match &test.settings.validator_args {
            calls @ ValidatorArgs::Calls(_) => {
                matches!(arguments(calls, &validator.source.name)[..], [[]])
            }
            _ => true,
        })
    };
    let by_subtask = narrowed.input_validators.extract_if(.., |validator| !is_for_all(validator));
    let by_subtask = Vec::from_iter(by_subtask.map(|validator| validator.source.name)).join(", ");
    if !by_subtask.is_empty() {
        notes.push(format!("validators that depend on the subtask have passed the tests, and are left out: {by_subtask}"));
    }
    let mut is_by_line = false;
    for settings in narrowed.task.tests_mut().iter_mut().map(|test| &mut test.settings) {
        if matches!(settings.validator_args, ValidatorArgs::Calls(_)) {
            Arc::make_mut(settings).validator_args = ValidatorArgs::default();
        }
        if settings.checker_args == ["tokens_by_line"] {
            (Arc::make_mut(settings).checker_args, is_by_line) =
                (vec!["case_sensitive".to_owned()], true);
        }
    }
    if is_by_line {
        notes.push(
            "the pack compares tokens without regard to their lines, as ICPC's validator does"
                .to_owned(),
        );
    }
    let graders = problem.task.build.includes.values().map(|files| Source::new("", files.clone()));
    let mut sources =
        graders.chain(problem.solutions.iter().map(|solution| solution.source.clone()));
    if !problem.task.build.flags_by_language.is_empty()
        && sources.any(|source| mentions(&source, &["EVAL"]))
    {
        notes.push(
            "programs in the pack are built without EVAL defined, which some of them ask for"
                .to_owned(),
        );
    }
    let imports =
        ["python3", "pascal"].iter().any(|code| problem.task.build.includes.contains_key(*code));
    if let Some(module) = problem.task.build.module.as_ref().filter(|_| imports) {
        for Source { files, entry, .. } in narrowed.solutions.iter_mut().map(|it| &mut it.source) {
            if let [only] = &mut files[..]
                && matches!(only.extension(), "py" | "pas")
            {
                (only.path, *entry) = (format!("{module}.{}", only.extension()), None);
            }
        }
        let module = text::one_line(module, 100);
        notes.push(format!(
            "submissions in Python or Pascal must be named {module}, for the grader to find them"
        ));
    }
    narrowed
}
