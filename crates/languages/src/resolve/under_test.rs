//! Which of a submission's files a task's unit tests reach.

use std::path::Path;

use judge_model::{Assignment, Framework, Result, Source, SourceFile, Task, text};

use super::doubt::Doubt;
use super::{Project, versions};
use crate::outline::Outline;
use crate::table::{Language, Languages};
use crate::unit::{self, Placed};

pub(super) fn resolve<'a>(
    languages: &'a Languages,
    source: &Source,
    task: &Task,
    assignment: &Assignment,
) -> Result<Project<'a>> {
    let language = unit::language(languages, task)?;
    let mut project = Project { language: Some(language), ..Project::default() };
    let included = &assignment.files;
    let code = Vec::from_iter(source.files.iter().filter(|file| language.owns(file)));
    // Files that do not fit the tests are refused when they are laid out.
    let Ok(placed) = unit::arrange(source, language, assignment) else {
        project.sources = code.iter().map(|file| file.path.clone()).collect();
        project.doubts.push(Doubt::NothingToTest);
        return Ok(project);
    };
    let used = reached(&placed, language, assignment);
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
        if is_changed_helper(file, assignment) {
            project.doubts.push(Doubt::TeachersFile { file: file.path.clone() });
        }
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

/// Whether the student has a version of their own of one of the teacher's helpers.
fn is_changed_helper(file: &SourceFile, assignment: &Assignment) -> bool {
    let words = |file: &SourceFile| {
        let code = text::decode(&file.contents);
        Vec::from_iter(code.split_whitespace().map(str::to_owned))
    };
    let is_same_path = |own: &&SourceFile| {
        let is_same_class = own.extension() == "java" && stem(&own.path) == stem(&file.path);
        is_same_class || Path::new(&file.path).ends_with(&own.path)
    };
    let namesakes = Vec::from_iter(assignment.files.iter().filter(is_same_path));
    let is_other =
        |own: &&SourceFile| !assignment.test_files.contains(&own.path) && words(own) != words(file);
    !namesakes.is_empty() && !unit::has_no_say(file) && namesakes.iter().all(is_other)
}

/// The files that the tests expect, and those that these import in turn. Where the tests name no
/// file, they may reach any.
fn reached<'a>(
    placed: &'a [Placed],
    language: &Language,
    assignment: &Assignment,
) -> Vec<&'a Placed> {
    let outline = |file: &SourceFile| Outline::in_language(language, &file.path, &file.contents);
    let expected = &assignment.student_files;
    // Java's classes are moved to the packages that the tests expect.
    let is_any_code = expected.is_empty() || assignment.framework == Framework::Junit;
    let is_expected = |one: &&Placed| {
        expected.iter().any(|path| unit::provides(&one.file, path))
            || is_any_code && language.owns(&one.file)
            || assignment.framework == Framework::Command
    };
    let (mut used, mut unused): (Vec<_>, Vec<_>) = placed.iter().partition(is_expected);
    unused.retain(|one| language.owns(&one.file));
    let teachers = assignment.files.iter().filter(|file| language.owns(file));
    let mut users = Vec::from_iter(used.iter().map(|one| &one.file).chain(teachers));
    while let Some(user) = users.pop().map(outline) {
        for one in unused.extract_if(.., |one| is_mentioned(&one.file.path, &user)) {
            users.push(&one.file);
            used.push(one);
        }
    }
    used
}

/// By its name and those of its packages, which a neighbour may leave out.
fn is_mentioned(path: &str, user: &Outline) -> bool {
    let module = Path::new(path.strip_suffix("/__init__.py").unwrap_or(path));
    let within = module.strip_prefix(user.folder()).unwrap_or(module);
    within.iter().all(|name| user.mentions(text::stem(&name.to_string_lossy())))
}
