//! An assignment whose tests are for JUnit. The harness's `judge.list` reads the sources.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use judge_engine::{Engine, JunitSetup, study_junit_tests};
use judge_model::{Assignment, Error, Explain, Framework, Result, SourceFile, Task, text};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Found;
use super::folder::Folder;
use super::listed::Listed;
use super::marks::Mark;

/// Where Maven, Gradle and editors leave what they have built, which may be the solution.
const BUILT: [&str; 6] = ["target", "build", "out", "bin", "classes", "gradle"];
const USUAL_RESOURCES: [&str; 2] = ["src/test/resources", "src/main/resources"];

#[derive(Deserialize)]
struct Listing {
    tests: Vec<Listed>,
    warnings: Vec<String>,
    plan: String,
    /// The full names of the classes that students write.
    classes: Vec<String>,
    /// The paths of the teacher's versions of them.
    starter: Vec<String>,
    /// Those of the starter files that are used where a student hands in none.
    stubs: Vec<String>,
}

#[derive(Deserialize)]
struct Visible {
    sources: BTreeMap<String, String>,
    /// The string literals that are left in them.
    strings: Vec<String>,
}

pub(super) async fn find(engine: &Engine, folder: &Folder, task: &Task) -> Result<Found> {
    let solution = Vec::from_iter(folder.solution.iter().filter(|it| is_handed_in(it)).cloned());
    if !folder.solution.is_empty() && !solution.iter().any(is_source) {
        return Err(Error::at(&folder.path, "its solution/ has no Java file that is not a test"));
    }
    let stated = folder.stated_student_files()?;
    let mut files = folder.files.clone();
    if !folder.is_single {
        let is_students = |file: &SourceFile| {
            let mut paths = solution.iter().map(|own| &own.path).chain(&stated);
            !is_source(file) && paths.any(|path| Path::new(&file.path).ends_with(path))
        };
        files.retain(|file| is_needed(file) && !is_students(file));
    }
    let mut setup = JunitSetup::new(&files, &solution)?;
    setup.resources = resource_folders(&files);
    let mut assignment = Assignment::new(Framework::Junit, files, folder.test_files.clone());
    assignment.setup = json(&setup)?;

    let notes = [
        ("judge-stated", stated_classes(folder, &stated)),
        ("judge-resources", setup.resources.clone()),
    ];
    let answer = study_junit_tests(engine, task, &assignment, "Lister", &solution, &notes).await?;
    let Listing { tests, mut warnings, plan, classes, starter, stubs } = read(folder, answer)?;
    let is_helper = |file: &SourceFile| is_source(file) && !folder.test_files.contains(&file.path);
    if classes.is_empty() && !folder.is_single && assignment.files.iter().any(is_helper) {
        let cause = "nothing shows which of its classes students write; put your own versions of them in solution/, or list their files under `student_files` in tests.yaml";
        return Err(Error::at(&folder.path, cause));
    }
    setup.plan = plan;
    assignment.setup = json(&setup)?;
    let is_starter = |file: &&SourceFile| starter.contains(&file.path);
    let starter_files = Vec::from_iter(assignment.files.iter().filter(is_starter).cloned());
    assignment.files.retain(|file| !starter.contains(&file.path) || stubs.contains(&file.path));
    assignment.student_files =
        classes.iter().map(|class| format!("{}.java", class.replace('.', "/"))).collect();

    let mut notes = Vec::new();
    if !folder.is_single {
        let names = BTreeSet::from_iter(classes.iter().filter_map(|it| it.rsplit('.').next()));
        let names = text::one_line(Vec::from_iter(names).join(", "), 300);
        let is_guess = solution.is_empty() && stated.is_empty();
        if is_guess && assignment.files.iter().any(is_helper) {
            warnings.push(format!(
                "students are taken to write {names}, and your versions of all other classes are used; if that is wrong, add a solution/ folder"
            ));
        } else if !names.is_empty() {
            notes.push(format!("students write {names}"));
        }
    }
    Ok(Found { assignment, tests, solution, starter: starter_files, warnings, notes })
}

/// The sources without the hidden tests and what only they use, and the data that the rest names.
pub(super) async fn visible_files(
    engine: &Engine,
    folder: &Folder,
    task: &Task,
    found: &Found,
    left_out: &[Listed],
) -> Result<Option<Vec<SourceFile>>> {
    let (hidden, visible): (Vec<_>, Vec<_>) = found.tests.iter().partition(|test| test.is_hidden);
    let names = |tests: Vec<&Listed>| {
        let places = tests.into_iter().flat_map(|test| &test.places);
        Vec::from_iter(places.map(|(_, name)| name.clone()))
    };
    let hidden = hidden.into_iter().chain(left_out).collect();
    let notes = [("judge-hidden", names(hidden)), ("judge-visible", names(visible))];
    let students = if found.solution.is_empty() { &found.starter } else { &found.solution };
    let answer = study_junit_tests(engine, task, &found.assignment, "Visible", students, &notes);
    let Visible { sources, strings } = read(folder, answer.await?)?;

    let files = &found.assignment.files;
    let named = BTreeSet::from_iter(strings.iter().filter_map(|string| named_file(string, files)));
    let visible = files.iter().filter_map(|file| match sources.get(&file.path) {
        Some(text) => Some(SourceFile::new(&file.path, text.as_str())),
        None => (named.contains(&*file.path) || is_setting(&file.path)).then(|| file.clone()),
    });
    Ok(Some(visible.collect()))
}

/// The one data file that a string can mean, by its path, the end of its path or its stem.
fn named_file<'a>(string: &str, files: &'a [SourceFile]) -> Option<&'a str> {
    let string = string.trim_start_matches(['.', '/']);
    let data = || files.iter().filter(|file| !is_source(file)).map(|file| &*file.path);
    let is_meant =
        |path: &&str| Path::new(path).ends_with(string) || text::stem(text::leaf(path)) == string;
    let mut meant = data().filter(is_meant).filter(|_| !string.is_empty());
    data().find(|path| *path == string).or_else(|| meant.next().filter(|_| meant.next().is_none()))
}

fn is_setting(path: &str) -> bool {
    text::leaf(path) == "junit-platform.properties"
        || ["META-INF/", "mockito-extensions/"].iter().any(|folder| path.contains(folder))
}

fn is_source(file: &SourceFile) -> bool {
    file.extension() == "java"
}

/// An archive is no data if it is the one that Gradescope was given, with all the sources in it.
fn is_needed(file: &SourceFile) -> bool {
    let is_built = file.path.split_once('/').is_some_and(|(top, _)| BUILT.contains(&top));
    !is_built
        && file.extension() != "class"
        && !matches!(text::leaf(&file.path), "module-info.java" | "autograder.zip")
}

/// A solution may be a whole project, with tests and jars that students do not write.
fn is_handed_in(file: &SourceFile) -> bool {
    let is_test = is_source(file) && text::decode(&file.contents).contains("org.junit.");
    is_needed(file) && !is_test && file.extension() != "jar" && !file.path.starts_with("src/test/")
}

/// The names of the classes that comments and `tests.yaml` say students write.
fn stated_classes(folder: &Folder, stated_files: &[String]) -> Vec<String> {
    let mut names = Vec::from_iter(folder.marks.iter().filter_map(|(.., mark)| match mark {
        Mark::Module(name) => Some(name.trim_end_matches(".java").to_owned()),
        _ => None,
    }));
    for stated in stated_files {
        let within = folder.files.iter().map(|file| &file.path);
        let within = within.filter(|path| Path::new(path).starts_with(stated));
        let sources = within.chain([stated]).filter_map(|path| path.strip_suffix(".java"));
        names.extend(sources.map(|path| text::leaf(path).to_owned()));
    }
    names
}

/// Those of Maven and Gradle, and then those that plain projects have on their class path.
fn resource_folders(files: &[SourceFile]) -> Vec<String> {
    let mut folders = Vec::from(USUAL_RESOURCES);
    let plain = ["resources", "src/test/java", "src/main/java", "tests", "test", "src"];
    folders.extend(
        plain.iter().filter(|top| files.iter().any(|it| Path::new(&it.path).starts_with(top))),
    );
    folders.push(".");
    folders.into_iter().map(str::to_owned).collect()
}

fn json(setup: &JunitSetup) -> Result<String> {
    serde_json::to_string(setup).cannot("describe the assignment")
}

fn read<T: DeserializeOwned>(folder: &Folder, answer: Result<Vec<u8>, String>) -> Result<T> {
    let answer = answer.map_err(|refusal| Error::at(&folder.path, refusal))?;
    serde_json::from_slice(&answer).cannot("read the list of tests")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_brings_in_only_the_one_file_that_it_can_mean() {
        let paths = ["open/in.txt", "secret/in.txt", "src/test/resources/words.csv", "A.java"];
        let files = paths.map(|path| SourceFile::new(path, ""));
        for (string, file) in [
            ("./open/in.txt", Some("open/in.txt")),
            ("/words.csv", Some("src/test/resources/words.csv")),
            ("words", Some("src/test/resources/words.csv")),
            ("in.txt", None),
            ("secret", None),
            ("ords.csv", None),
            ("A.java", None),
            ("/", None),
        ] {
            assert_eq!(named_file(string, &files), file, "{string}");
        }
    }
}
