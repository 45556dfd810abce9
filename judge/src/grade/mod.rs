//! Grades a class or a contest.
//!
//! `discover` finds the submissions, and `work` sees which results the
//! `journal` lacks. Those are made here (`local`) or by workers (`queue`).
//! The `results` are then read from the journal alone, whoever made them and
//! whenever, and `output` writes them out.

mod discover;
mod journal;
mod local;
mod output;
pub(crate) mod queue;
mod results;
mod work;

use std::fs;
use std::path::PathBuf;

pub(crate) use output::{Feedback, REPORT};
pub(crate) use results::{Entry, Results};

use crate::engine::{Engine, Event};
use crate::error::{Error, Explain, Result};
use crate::problem::Problem;
use crate::text;
use discover::{Stray, Submission};
use journal::Journal;
use work::Work;

pub(crate) struct Settings {
    pub submissions: PathBuf,
    pub out: PathBuf,
    /// By language id.
    pub time_factors: Vec<(String, f64)>,
    pub feedback: Feedback,
    /// Whether to go on from the results in the journal.
    pub reuse: bool,
    pub server: Option<queue::Server>,
}

pub(crate) enum Notice<'a> {
    /// In tests.
    Progress {
        done: u64,
        total: u64,
    },
    /// A worker has joined the queue.
    Ready,
    Note(&'a str),
}

pub(crate) type Observer<'a> = &'a (dyn Fn(Notice<'_>) + Sync);

impl Settings {
    /// The last one given; PyPy has Python's unless it has its own.
    fn time_factor(&self, language: &str) -> f64 {
        let given = |wanted| self.time_factors.iter().rfind(|(id, _)| id == wanted);
        let factor = given(language).or_else(|| given("python").filter(|_| language == "pypy"));
        factor.map_or(1.0, |(_, factor)| *factor)
    }
}

pub(crate) async fn grade<'a>(
    engine: &'a Engine,
    problems: &'a [Problem],
    settings: &Settings,
    observer: Observer<'a>,
) -> Result<Results<'a>> {
    let names = problem_names(problems)?;
    let (submissions, strays) = find(engine, problems, &names, settings)?;
    fs::create_dir_all(&settings.out).at(&settings.out)?;
    let journal = Journal::open(&settings.out, settings.reuse)?;
    if journal.damaged_lines > 0 {
        let lines = text::count(journal.damaged_lines, "damaged line");
        let warning = format!("the journal has {lines}, whose results are made again");
        engine.emit(Event::Warning(&warning));
    }
    let work = Work::plan(engine, problems, &submissions, settings, journal, observer).await?;
    match &settings.server {
        Some(server) => queue::dispatch(server, &work, settings.reuse).await?,
        None => local::run(&work).await?,
    }
    let results = Results::gather(work, names, submissions, strays).await?;
    output::write(&settings.out, &results, problems, settings.feedback)?;
    Ok(results)
}

fn problem_names(problems: &[Problem]) -> Result<Vec<&str>> {
    let mut names = Vec::new();
    for problem in problems {
        if names.contains(&problem.name.as_str()) {
            let cause = format!("two problems are named {}; rename one", problem.name);
            return Err(Error::input(cause));
        }
        names.push(problem.name.as_str());
    }
    Ok(names)
}

fn find(
    engine: &Engine,
    problems: &[Problem],
    names: &[&str],
    settings: &Settings,
) -> Result<(Vec<Submission>, Vec<Stray>)> {
    let root = &settings.submissions;
    let out = fs::canonicalize(&settings.out).ok();
    if out.is_some() && out == fs::canonicalize(root).ok() {
        return Err(Error::at(root, "--out must be another folder than the submissions"));
    }
    let roots = problems.iter().map(|problem| fs::canonicalize(&problem.root));
    let excluded = roots.flatten().chain(out).collect();
    let (submissions, strays) = discover::discover(engine, root, names, excluded)?;
    if submissions.is_empty() {
        let example = strays.first().map(|stray| format!(" ({stray})"));
        let cause = format!("holds no submission{}", example.unwrap_or_default());
        return Err(Error::at(root, cause));
    }
    Ok((submissions, strays))
}
