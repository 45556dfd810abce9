//! Which of a submission's files a task's unit tests reach.

use judge_model::{Result, Source, SourceFile, Task, text};

use super::doubt::Doubt;
use super::{Project, versions};
use crate::outline::Outline;
use crate::rules;
use crate::table::{Language, Languages};
use crate::unit::{self, Placed};

pub(super) fn resolve<'a>(
    languages: &'a Languages,
    source: &Source,
    task: &Task,
    modules: &[String],
) -> Result<Project<'a>> {
    let language = unit::language(languages, task)?;
    let mut project = Project { language: Some(language), ..Project::default() };
    let included = rules::included(task, Some(language));
    let code = Vec::from_iter(source.files.iter().filter(|file| language.owns(file)));
    // One file leaves no choice, and files that do not fit the tests are refused when they are laid out.
    let placed = match source.files.len() {
        0 | 1 => None,
        _ => unit::arrange(source, language, modules, included).ok(),
    };
    let Some(placed) = placed else {
        project.sources = code.iter().map(|file| file.path.clone()).collect();
        return Ok(project);
    };
    let used = reached(&placed, language, modules, included);
    for one in &used {
        if !project.sources.contains(&one.origin) {
            project.sources.push(one.origin.clone());
        }
    }
    let outline = |file: &SourceFile| Outline::in_language(language, &file.path, &file.contents);
    let used_outlines = Vec::from_iter(used.iter().map(|one| outline(&one.file)));
    let mut left_out = Vec::new();
    for file in code.into_iter().filter(|file| !project.sources.contains(&file.path)) {
        let own = outline(file);
        let is_copy = used.iter().any(|one| one.file.contents == file.contents);
        let is_teachers = included.iter().any(|other| stem(&other.path) == own.stem());
        let only_tries = own.is_unit_test() || used_outlines.iter().any(|other| own.uses(other));
        let is_version = project
            .sources
            .iter()
            .any(|path| versions::is_version_of(&file.path, path) || stem(path) == own.stem());
        let is_named = source.entry.as_ref() == Some(&file.path);
        let is_harmless = own.is_inert() || is_copy || is_teachers || unit::has_no_say(file);
        if is_named || !is_harmless && (is_version || !only_tries) {
            left_out.push(file.path.clone());
        }
        project.ignored.push(file.path.clone());
    }
    if let Some(main) = project.sources.first().filter(|_| !left_out.is_empty()) {
        project.doubts.push(Doubt::LeftOut { files: left_out, main: main.clone() });
    }
    project.doubts.extend(versions::doubts_among(&project.sources));
    Ok(project)
}

fn stem(path: &str) -> &str {
    text::stem(text::leaf(path))
}

/// The modules that the tests import, and those that these import in turn. Where the tests name no
/// module, they may reach any file.
fn reached<'a>(
    placed: &'a [Placed],
    language: &Language,
    modules: &[String],
    included: &[SourceFile],
) -> Vec<&'a Placed> {
    let outline = |file: &SourceFile| Outline::in_language(language, &file.path, &file.contents);
    let top_name = |one: &Placed| {
        let top = one.file.path.split('/').next().unwrap_or_default();
        text::stem(top).to_owned()
    };
    let code = placed.iter().filter(|one| language.owns(&one.file));
    let (mut used, mut unused): (Vec<_>, Vec<_>) =
        code.partition(|one| modules.is_empty() || modules.contains(&top_name(one)));
    let teachers = included.iter().filter(|file| language.owns(file));
    let mut users = Vec::from_iter(used.iter().map(|one| &one.file).chain(teachers));
    while let Some(user) = users.pop().map(outline) {
        for one in unused.extract_if(.., |one| user.mentions(&top_name(one))) {
            users.push(&one.file);
            used.push(one);
        }
    }
    used
}
