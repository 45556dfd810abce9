//! Grades a class or a contest.
//!
//! `discover` finds the submissions, and `work` sees which results the
//! `journal` lacks. `run` makes those, here or on workers.
//! The `results` are then read from the journal alone, whoever made them and
//! whenever, `review` says which a person should look at, and `output` writes them out.
//! `gradebook` brings in the roster, late work and overrides. A `dataset` shares only the journal and the workers.
//!
//! It serves the `judge` command, and may change in any release.
#![forbid(unsafe_code)]

mod compile_flags;
pub mod dataset;
mod discover;
mod folder;
mod gradebook;
mod journal;
mod output;
pub mod problems;
mod results;
mod run;
mod sample;
mod settings;
mod work;

use std::fs;
use std::path::Path;

use discover::Class;
pub use folder::REPORT;
pub use gradebook::GRADEBOOK;
use gradebook::{Roster, late, overrides};
use journal::Journal;
use judge_engine::Engine;
use judge_formats::Problem;
use judge_model::{Error, Explain, Result, Task, text};
pub use results::{Graded, Results};
pub use settings::{CompileFlags, Feedback, Settings};
pub use work::PROGRESS;
use work::Work;

pub async fn grade<'a>(
    engine: &Engine,
    problems: &'a [Problem],
    settings: &Settings,
) -> Result<Results<'a>> {
    let names = problems::names(problems)?;
    let (out, saved_as) =
        (&settings.out, problems.first().map(|it| it.task.text).unwrap_or_default());
    let highest =
        Vec::from_iter(problems.iter().map(|it| (&*it.task.name, results::highest_score(it))));
    let mut roster = read_roster(settings, saved_as, &highest)?;
    let mut class = gather_class(engine, problems, &names, roster.as_mut(), settings)?;
    problems::refuse_absent_libraries(engine, problems, &class.hand_ins)?;
    let overridden = overrides::read(out, saved_as, &highest, roster.as_ref(), &mut class)?;
    let downloads = [&settings.submissions].into_iter().chain(&settings.also);
    let inputs =
        Vec::from_iter(downloads.chain(problems.iter().map(|it| &it.root)).map(|it| &**it));
    let obstacle = output::sources::obstacle(out, &inputs);
    class.warnings.extend(obstacle.clone());
    for problem in problems {
        class
            .warnings
            .extend(output::feedback::lack_of_visible_tests(&problem.task, settings.feedback));
    }
    if roster.is_none() && out.join(GRADEBOOK).exists() {
        class.warnings.push(format!(
            "{GRADEBOOK} is from an earlier grading; grade with the roster to renew it"
        ));
    }
    class.warnings.iter().for_each(|warning| engine.warn(warning));
    fs::create_dir_all(&settings.out).at(&settings.out)?;
    let journal = Journal::open(&settings.out, settings.reuse, settings.min_sandbox(engine))?;
    if journal.damaged_lines > 0 {
        let lines = text::count(journal.damaged_lines, "damaged line");
        let warning = format!("the journal has {lines}, whose results are made again");
        engine.warn(&warning);
    }
    let tasks = compile_flags::tasks(engine, problems, &class.hand_ins, &settings.compile_flags)?;
    let work = Work::plan(engine, tasks, &class.hand_ins, settings, journal).await?;
    match &settings.server {
        Some(server) => run::on_workers(&work, server, settings.reuse).await?,
        None => run::here(&work).await?,
    }
    let mut results = Results::gather(work, problems, class, &overridden).await?;
    if let Some(warning) = compile_flags::suspicion(&settings.compile_flags, &results, engine) {
        engine.warn(&warning);
    }
    if let Some(roster) = &roster {
        let full = highest.iter().filter_map(|(_, most)| *most).sum();
        let (marks, warnings) = roster.marks(&results.submissions, full);
        warnings.iter().for_each(|warning| engine.warn(warning));
        if settings.feedback != Feedback::None
            && let Some(warning) = roster.undeliverable_feedback(&results.submissions)
        {
            engine.warn(&warning);
        }
        roster.write(out, &marks, settings.excel)?;
        results.gradebook = Some(roster.summary(marks.len()));
    }
    results.warnings.clone_from(&judge_model::lock(&settings.warnings));
    output::write(&results, problems, roster.as_ref(), settings)?;
    if obstacle.is_none() {
        output::sources::write(out, &results)?;
    }
    Ok(results)
}

fn read_roster(
    settings: &Settings,
    saved_as: judge_model::Text,
    highest: &[(&str, Option<f64>)],
) -> Result<Option<Roster>> {
    let Some(path) = &settings.roster else { return Ok(None) };
    if Some(fs::canonicalize(path).at(path)?) == fs::canonicalize(settings.out.join(GRADEBOOK)).ok()
    {
        return Err(Error::at(
            path,
            "the new gradebook would replace it; give the platform's own file",
        ));
    }
    if let Some((name, _)) = highest.iter().find(|(_, most)| most.is_none_or(|most| most <= 0.0)) {
        return Err(Error::at(name, "it has no highest score, which a mark would be a share of"));
    }
    let names = Vec::from_iter(highest.iter().map(|(name, _)| *name));
    Roster::read(path, saved_as, settings.grade_column.as_deref(), &names).map(Some)
}

/// Everyone who handed in, on time or late, and everyone else on the roster.
fn gather_class(
    engine: &Engine,
    problems: &[Problem],
    names: &[&str],
    mut roster: Option<&mut Roster>,
    settings: &Settings,
) -> Result<Class> {
    let tasks = Vec::from_iter(problems.iter().map(|problem| &problem.task));
    let mut download = |root: &Path| {
        let mut class = find(engine, problems, &tasks, root, settings)?;
        if let Some(roster) = &mut roster {
            roster.identify(&mut class);
        }
        Ok::<_, Error>(class)
    };
    let mut class = download(&settings.submissions)?;
    for root in &settings.also {
        let name = root.file_name().unwrap_or(root.as_os_str()).as_encoded_bytes();
        late::add(&mut class, download(root)?, &text::one_line(name, 100));
    }
    if let Some(roster) = roster {
        roster.add_statuses(&mut class);
        roster.add_absent(&mut class, names.len());
    }
    class.label(names.len());
    Ok(class)
}

fn find(
    engine: &Engine,
    problems: &[Problem],
    tasks: &[&Task],
    root: &Path,
    settings: &Settings,
) -> Result<Class> {
    let out = fs::canonicalize(&settings.out).ok();
    if out.is_some() && out == fs::canonicalize(root).ok() {
        let error = Error::at(root, "the results cannot go into the folder of the submissions");
        return Err(error.with_remedy(judge_model::Remedy::ChooseAnotherResultsFolder));
    }
    // One download may lie within another.
    let others = settings.also.iter().chain([&settings.submissions]).filter(|it| *it != root);
    let roots = problems.iter().map(|problem| &problem.root).chain(others).map(fs::canonicalize);
    let excluded = roots.flatten().chain(out).collect();
    let class = discover::discover(engine.languages(), engine.store(), root, tasks, excluded)?;
    if class.hand_ins.is_empty() {
        let example = class.strays.first().map(|stray| format!(" ({stray})"));
        let cause = format!("holds no submission{}", example.unwrap_or_default());
        return Err(Error::at(root, cause));
    }
    Ok(class)
}
