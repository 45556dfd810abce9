//! Decides which files are the program. Every door comes through [`resolve`], so the same files
//! always make the same program.

mod doubt;
mod scripts;
mod starts;
#[cfg(test)]
mod tests;
mod under_test;
mod versions;

use std::collections::HashSet;

pub use doubt::Doubt;
use judge_model::{Kind, Result, Source, SourceFile, Task, ignored_files, text};
use scripts::Scripts;
use starts::Starts;

use crate::outline::{Outline, Rank};
use crate::table::{EXECUTABLE, Language, Languages, has_scripts};
use crate::{jvm, rules};

/// What a source's files are to its program. Files are given by their paths in the source.
#[derive(Debug, Default)]
pub struct Project<'a> {
    /// `None` runs as it is, or by its `build` and `run` scripts.
    pub language: Option<&'a Language>,
    /// The code that the program is made of, with the main file first.
    pub sources: Vec<String>,
    /// The other code. It lies beside the program, as data does.
    pub ignored: Vec<String>,
    /// What an earlier build left that could stand in for the sources. It is dropped.
    pub stale: Vec<String>,
    /// The main files of all the programs that are as likely to be meant, this one's among them.
    /// Empty if there is only one.
    pub candidates: Vec<String>,
    /// Whether the `build` and `run` scripts are in charge.
    pub is_scripted: bool,
    pub doubts: Vec<Doubt>,
}

/// A submission has a task; one of a problem's own programs has none.
/// Fails if the files are in no known language.
pub fn resolve<'a>(
    languages: &'a Languages,
    source: &Source,
    task: Option<&Task>,
) -> Result<Project<'a>> {
    if let Some(task @ Task { kind: Kind::Unit(assignment), .. }) = task {
        return under_test::resolve(languages, source, task, assignment);
    }
    let mut project = if source.files.len() < 2 || source.language.as_deref() == Some(EXECUTABLE) {
        as_given(languages, source)?
    } else {
        of_folder(languages, source, task)?
    };
    project.doubts.extend(versions::doubts_among(&project.sources));
    if let Some((language, task)) = project.language.zip(task) {
        let others = rules::bypassed_drivers(languages, task, Some(language));
        if !others.is_empty() && rules::allows(task, Some(language)) {
            let others = others.into_iter().map(str::to_owned).collect();
            project.doubts.push(Doubt::NoDriver { language: language.id.clone(), others });
        }
    }
    Ok(project)
}

/// Where there is no choice of files.
fn as_given<'a>(languages: &'a Languages, source: &Source) -> Result<Project<'a>> {
    let language = languages.of(source)?;
    let is_scripted = language.is_none() && has_scripts(source);
    let has_one_start = language.is_none() || source.files.len() == 1;
    let main = source.files.first().filter(|_| has_one_start);
    let sources = Vec::from_iter(main.map(|file| file.path.clone()));
    Ok(Project { language, sources, is_scripted, ..Project::default() })
}

fn of_folder<'a>(
    languages: &'a Languages,
    source: &Source,
    task: Option<&Task>,
) -> Result<Project<'a>> {
    let named = if source.language.is_some() { languages.of(source)? } else { None };
    let outlines = outlines(languages, source, named);
    let mut project = Project::default();
    if named.is_none() {
        match scripts::of(source, &outlines, task.is_some()) {
            Scripts::InCharge => return Ok(scripted(source, &outlines, task.is_some())),
            Scripts::StartBinary(binary) => {
                project.doubts.push(Doubt::ScriptStartsBinary { binary });
            }
            Scripts::Absent => {}
        }
    }
    let usable = usable(languages, &outlines, source, task);
    let starts = Starts::among(&usable, task.map(|task| &*task.name));
    let entry = source.entry.as_ref().and_then(|entry| find_entry(&usable, entry));
    let Some(start) = entry.or_else(|| starts.likeliest(languages)) else {
        let ignored = outlines.into_iter().map(|file| file.path).collect();
        return Ok(Project { ignored, ..as_given(languages, source)? });
    };
    project.language = language_of(languages, &usable[start]);
    let driver = project.language.zip(task).and_then(|(language, task)| {
        rules::driver(language, rules::included(task, Some(language)), &source.files)
    });
    let mut parts = starts.parts(start, driver.as_ref());
    let mut left_out = Vec::from_iter((0..usable.len()).filter(|index| !parts.contains(index)));
    // A file named like a test may be the program, if the one that was taken shows no sign of being it.
    let is_rival = |file: &Outline| file.has_main && !usable[start].has_main && driver.is_none();
    left_out.retain(|&index| {
        let file = &usable[index];
        let only_tries = file.uses(&usable[start]);
        entry.is_none()
            && (starts.may_be_meant(index) || file.is_unit_test() && is_rival(file) && !only_tries)
    });
    if let Some(language) = project.language {
        let conventions = language.conventions();
        let has_functions = |&part: &usize| !usable[part].is_header() && !usable[part].has_main;
        // What a student tried the functions with would clash with the driver's `main`.
        if driver.is_some() && conventions.links_all_files && parts.iter().any(has_functions) {
            parts.retain(|&part| !usable[part].has_main);
            parts.sort_by_key(|&part| usable[part].is_header());
            left_out.clear();
        }
        if conventions.named_after_class {
            left_out.extend(take_namesakes(&mut parts, &usable, source));
        }
        let paths = source.files.iter().map(|file| file.path.clone());
        project.stale = paths.filter(|path| conventions.is_build_product(path)).collect();
    }
    project.sources = parts.iter().map(|&part| usable[part].path.clone()).collect();
    if driver.is_some() {
        // A file that imports the functions only tries them.
        left_out.retain(|&index| !parts.iter().any(|&part| usable[index].uses(&usable[part])));
    } else if entry.is_none() && starts.chosen.len() > 1 {
        project.candidates = starts.chosen.iter().map(|&it| usable[it].path.clone()).collect();
    }
    if entry.is_none() && driver.is_some() {
        project.doubts.extend(task.and_then(|task| doubt_of_module(&project, task)));
    }
    let mut files = Vec::from_iter(left_out.iter().map(|&index| usable[index].path.clone()));
    files.extend(versions::saved_as_text(source, &project.sources));
    if !files.is_empty() {
        project.doubts.push(Doubt::LeftOut { files, main: project.sources[0].clone() });
    }
    let paths = outlines.into_iter().map(|file| file.path);
    project.ignored = paths.filter(|path| !project.sources.contains(path)).collect();
    Ok(project)
}

/// A driver imports one file by a name of its own, and none of several has that name.
fn doubt_of_module(project: &Project<'_>, task: &Task) -> Option<Doubt> {
    let name = task.build.module.as_deref()?;
    let is_it = |path: &String| [name, "solution"].contains(&text::stem(text::leaf(path)));
    let (main, others) = project.sources.split_first()?;
    let is_guess = project.language?.conventions().imported_by_name
        && !others.is_empty()
        && !project.sources.iter().any(is_it);
    is_guess.then(|| Doubt::Module { main: main.clone(), others: others.to_vec() })
}

/// The files that are code; if the language is named, only its own.
fn outlines(languages: &Languages, source: &Source, named: Option<&Language>) -> Vec<Outline> {
    let outline = |file: &SourceFile| match named {
        Some(language) if language.owns(file) => {
            Some(Outline::in_language(language, &file.path, &file.contents))
        }
        _ => Outline::of(languages, &file.path, &file.contents)
            .filter(|outline| named.is_none() || outline.is_header()),
    };
    let own =
        source.files.iter().filter(|file| !file.path.split('/').any(ignored_files::is_tool_folder));
    own.filter_map(outline).collect()
}

/// Those in a language that the task allows and has its driver for. If none is, all of them.
fn usable(
    languages: &Languages,
    outlines: &[Outline],
    source: &Source,
    task: Option<&Task>,
) -> Vec<Outline> {
    let Some(task) = task else { return outlines.to_vec() };
    let fits = |language: Option<&Language>| {
        rules::allows(task, language)
            && rules::bypassed_drivers(languages, task, language).is_empty()
    };
    let sources = || outlines.iter().filter(|file| !file.is_header());
    let ids: HashSet<_> = sources().map(|file| &file.language).collect();
    let by_id = |id: &Option<String>| languages.all().iter().find(|it| Some(&it.id) == id.as_ref());
    let fitting: HashSet<_> = ids.into_iter().filter(|id| fits(by_id(id))).collect();
    let fitting = Vec::from_iter(sources().filter(|file| fitting.contains(&file.language)));
    let is_kept = |file: &&Outline| {
        !fitting.iter().any(|other| other.rank == Rank::Source)
            || file.is_header()
            || source.entry.as_ref() == Some(&file.path)
            || fitting.iter().any(|other| other.family == file.family)
    };
    outlines.iter().filter(is_kept).cloned().collect()
}

/// A student's scripts must build the source anew, whatever `make` thinks of the files' times.
fn scripted<'a>(source: &Source, outlines: &[Outline], is_submission: bool) -> Project<'a> {
    let is_solution =
        |file: &Outline| file.is_compiled_source() && !starts::is_named_like_tool(file);
    let can_build = is_submission && outlines.iter().any(is_solution);
    let mut project = Project { is_scripted: true, ..Project::default() };
    for file in outlines {
        if can_build && file.is_binary() {
            project.stale.push(file.path.clone());
            project.ignored.push(file.path.clone());
        } else {
            project.sources.push(file.path.clone());
        }
    }
    if is_submission {
        let objects = scripts::old_objects(source, outlines);
        project.stale.extend(objects.into_iter().map(str::to_owned));
    }
    project.sources.sort_by_key(|path| (path != "run", path != "build"));
    project
}

/// The entry is a file's path, or the name of a class or a module.
fn find_entry(outlines: &[Outline], entry: &str) -> Option<usize> {
    let is_called_so =
        |file: &Outline| !file.is_header() && Some(file.stem()) == entry.rsplit('.').next();
    let exact = outlines.iter().position(|file| file.path == entry);
    exact.or_else(|| outlines.iter().position(is_called_so))
}

fn language_of<'a>(languages: &'a Languages, file: &Outline) -> Option<&'a Language> {
    languages.all().iter().find(|language| Some(&language.id) == file.language.as_ref())
}

/// Takes out each part that has the public class of another. The main file stays, and otherwise the
/// one that is named after the class.
fn take_namesakes(parts: &mut Vec<usize>, outlines: &[Outline], source: &Source) -> Vec<usize> {
    let mut places = Vec::new();
    for &part in parts.iter() {
        let file = source.files.iter().find(|file| file.path == outlines[part].path);
        places.extend(file.map(|file| (part, jvm::java_path(file))));
    }
    places.sort_by_key(|(part, place)| {
        (*part != parts[0], text::leaf(place) != text::leaf(&outlines[*part].path))
    });
    let mut taken = HashSet::new();
    places.retain(|(_, place)| !taken.insert(place.clone()));
    parts.retain(|part| places.iter().all(|(namesake, _)| namesake != part));
    places.into_iter().map(|(part, _)| part).collect()
}
