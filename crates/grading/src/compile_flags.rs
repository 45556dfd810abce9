//! A teacher's own flags for the students' compiler.

use std::collections::{BTreeMap, BTreeSet};

use judge_engine::{Engine, Session};
use judge_formats::Problem;
use judge_languages::Language;
use judge_model::{Error, Result, Task, Verdict};

use crate::discover::HandIn;
use crate::results::Results;
use crate::settings::CompileFlags;

impl CompileFlags {
    fn are_for(&self, language: &Language) -> bool {
        language.takes_flags() && self.language.as_ref().is_none_or(|id| *id == language.id)
    }
}

/// Each problem's task, with the flags after its own.
pub(crate) fn tasks(
    engine: &Engine,
    problems: &[Problem],
    hand_ins: &[HandIn],
    given: &[CompileFlags],
) -> Result<Vec<Task>> {
    let mut tasks = Vec::from_iter(problems.iter().map(|problem| problem.task.clone()));
    if given.is_empty() {
        return Ok(tasks);
    }
    let used = languages_used(engine, &tasks, hand_ins);
    for flags in given {
        let languages = Vec::from_iter(used.values().filter(|it| flags.are_for(it)));
        // One compiler's flags would cost the students of another all their points.
        if BTreeSet::from_iter(languages.iter().map(|it| it.family())).len() > 1 {
            let ids = Vec::from_iter(languages.iter().map(|it| &*it.id));
            return Err(Error::input(format!(
                "the class writes in {}; say which the compiler flags are for, as in '{}={}'",
                ids.join(", "),
                ids[0],
                flags.words.join(" ")
            )));
        }
        if languages.is_empty() {
            let words = flags.words.join(" ");
            engine.warn(&format!("no submission is compiled with the flags `{words}`"));
        }
        for task in &mut tasks {
            for language in &languages {
                let own = task.build.flags_by_language.entry(language.id.clone()).or_default();
                own.extend_from_slice(&flags.words);
            }
            task.check()?;
        }
    }
    Ok(tasks)
}

fn languages_used<'a>(
    engine: &'a Engine,
    tasks: &[Task],
    hand_ins: &[HandIn],
) -> BTreeMap<String, &'a Language> {
    let sessions = Vec::from_iter(tasks.iter().map(|task| Session::new(engine, task.clone())));
    let language = |one: &HandIn| {
        let source = one.program.as_ref().ok()?.read().ok()?;
        let id = sessions[one.problem].language_of(&source).ok()?;
        engine.languages().named(&id).map(|language| (id, language))
    };
    hand_ins.iter().filter_map(language).collect()
}

/// A warning if nothing compiles with some flags, which is more likely their fault than the students'.
pub(crate) fn suspicion(
    given: &[CompileFlags],
    results: &Results<'_>,
    engine: &Engine,
) -> Option<String> {
    let breaks_all = |flags: &&CompileFlags| {
        let reports = results.submissions.all.iter().map(|entry| &entry.report);
        let reports = Vec::from_iter(reports.filter(|report| {
            let language = report.language.as_ref().and_then(|id| engine.languages().named(id));
            language.is_some_and(|language| flags.are_for(language))
        }));
        !reports.is_empty() && reports.iter().all(|report| report.verdict == Verdict::Ce)
    };
    let words = given.iter().find(breaks_all)?.words.join(" ");
    Some(format!(
        "no submission compiles with the flags `{words}`; check them before you hand out the scores"
    ))
}
