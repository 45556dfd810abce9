//! An assignment whose `tests.yaml` gives the command that runs its tests, in any framework.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use judge_engine::{CommandRun, CommandSetup, Engine, reported_cases, study_command};
use judge_model::{Assignment, Error, Explain, Framework, Result, SourceFile, Task, Verdict, text};

use super::Found;
use super::folder::Folder;
use super::listed::Listed;
use crate::files::yaml::Yaml;

/// It is for all the tests together, and for building them unless there is a `build`.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(60);
pub(super) const MEMORY_MIB: u64 = 2048;

pub(super) async fn find(engine: &Engine, folder: &Folder, task: &Task) -> Result<Found> {
    let yaml =
        folder.yaml.as_ref().ok_or_else(|| Error::at(&folder.path, "it has no tests.yaml"))?;
    let text_of = |key| yaml.get(key).map(|it| it.text().map(str::to_owned)).transpose();
    let results = yaml.get("results").map(|it| it.choice(&[("xml", false), ("exit_status", true)]));
    let setup = CommandSetup {
        build: text_of("build")?,
        command: text_of("command")?.ok_or_else(|| yaml.error("`command` is empty"))?,
        only_test: results.transpose()?.unwrap_or(false).then(|| folder.name.clone()),
    };
    let solution = Vec::from_iter(folder.solution.iter().map(|file| at_its_place(file, folder)));
    let student_files = student_files(folder)?;
    let is_students =
        |file: &SourceFile| student_files.iter().any(|it| Path::new(&file.path).starts_with(it));
    let (starter, mut files): (Vec<_>, Vec<_>) =
        folder.files.iter().cloned().partition(is_students);
    // The report of a run by hand would be read as a student's.
    files.retain(|file| !file.path.ends_with(".xml") || reported_cases(&file.contents).is_none());
    let solution = Vec::from_iter(solution.into_iter().filter(is_students));
    let mut assignment = Assignment::new(Framework::Command, files, Vec::new());
    assignment.student_files = student_files;
    assignment.setup = serde_json::to_string(&setup).cannot("describe the assignment")?;

    let has_solution = !solution.is_empty();
    let trial = Trial { engine, folder, task, assignment: &assignment };
    let own = if has_solution { &solution } else { &starter };
    let ran = trial
        .run(own, &assignment.files, if has_solution { "the solution" } else { "the starter code" })
        .await?;
    trial.refuse_built_programs(own).await?;
    let mut seen = HashSet::new();
    let mut tests = Vec::new();
    for case in ran.cases.iter().filter(|case| seen.insert(&case.name)) {
        let (key, name) = (case.name.clone(), case.name.clone());
        tests.push(Listed { key, name, is_left_out: case.is_skipped, ..Listed::default() });
    }

    if let Some(list) = yaml.get("hidden_files") {
        let visible = without(list, &assignment.files)?;
        let ran = trial.run(own, &visible, "the run without `hidden_files`").await?;
        for test in tests.iter_mut().filter(|test| ran.cases.iter().all(|it| it.name != test.key)) {
            test.marks.push("hidden".to_owned());
        }
        assignment.visible_files = Some(visible);
    }
    let mut warnings = vec![
        "a submission runs in the same sandbox as these tests and their report, so a forged pass cannot be ruled out; only plain attempts are marked".to_owned(),
    ];
    if !has_solution && setup.only_test.is_none() {
        warnings.push(format!(
            "the {} come from a run of the starter code, which may end before some of them; add a solution/ folder",
            text::count(tests.len(), "test")
        ));
    }
    Ok(Found { assignment, tests, solution, starter, warnings, notes: Vec::new() })
}

/// Those of `find`, unless `tests.yaml` hides a test that is in them.
pub(super) fn visible_files(found: &mut Found) -> Option<Vec<SourceFile>> {
    let is_left = |test: &&Listed| test.is_hidden && test.marks.is_empty();
    let Some(test) = found.tests.iter().find(is_left) else {
        return found.assignment.visible_files.take();
    };
    if found.tests.iter().any(|test| !test.is_hidden) {
        found.warnings.push(format!(
            "students get only verdicts, since any message could show the hidden test {}; move hidden tests to files of their own, and list those under `hidden_files`",
            test.name
        ));
    }
    None
}

/// A folder has a slash after it.
fn student_files(folder: &Folder) -> Result<Vec<String>> {
    let solution = Vec::from_iter(folder.solution.iter().map(|file| at_its_place(file, folder)));
    let mut paths = folder.stated_student_files()?;
    for path in &mut paths {
        let inside = format!("{path}/");
        if folder.files.iter().chain(&solution).any(|file| file.path.starts_with(&inside)) {
            *path = inside;
        }
    }
    if paths.is_empty() {
        paths.extend(solution.into_iter().filter(|file| !is_built(file)).map(|file| file.path));
    }
    if paths.is_empty() {
        let cause = "nothing shows which files students write; put your own versions of them in solution/, or list them under `student_files` in tests.yaml";
        return Err(Error::at(&folder.path, cause));
    }
    Ok(paths)
}

/// `solution/stack.c` takes the place of `src/stack.c`, if that is its only namesake.
fn at_its_place(file: &SourceFile, folder: &Folder) -> SourceFile {
    let paths = folder.files.iter().map(|other| &other.path);
    match Vec::from_iter(paths.filter(|path| Path::new(path).ends_with(&file.path)))[..] {
        [only] => SourceFile { path: only.clone(), ..file.clone() },
        _ => file.clone(),
    }
}

fn is_built(file: &SourceFile) -> bool {
    file.contents.starts_with(b"\x7fELF") || file.contents.starts_with(b"!<arch>")
}

fn without(list: &Yaml, files: &[SourceFile]) -> Result<Vec<SourceFile>> {
    let mut rest = files.to_vec();
    for path in list.texts()? {
        let is_within =
            |file: &SourceFile| Path::new(&file.path).starts_with(path.trim_start_matches("./"));
        if !files.iter().any(is_within) {
            return Err(list.error(format!("`{path}` is none of the assignment's own files")));
        }
        rest.retain(|file| !is_within(file));
    }
    // What was built by hand may have the hidden tests in it.
    if let Some(built) =
        rest.iter().find(|file| is_built(file) && !text::leaf(&file.path).starts_with("lib"))
    {
        let cause = format!(
            "{} is compiled, and may hold hidden tests; delete it, or list it here",
            built.path
        );
        return Err(list.error(cause));
    }
    Ok(rest)
}

struct Trial<'a> {
    engine: &'a Engine,
    folder: &'a Folder,
    task: &'a Task,
    assignment: &'a Assignment,
}

impl Trial<'_> {
    async fn run(&self, own: &[SourceFile], tests: &[SourceFile], who: &str) -> Result<CommandRun> {
        let refuse = |cause: String| Err(Error::at(&self.folder.path, cause.trim_end()));
        if own.is_empty() {
            return refuse("its tests can only be listed by running them; put your own versions of the students' files in solution/".to_owned());
        }
        match study_command(self.engine, self.task, self.assignment, own, tests).await? {
            Err(words) => refuse(format!("`build` fails for {who}:\n{words}")),
            Ok(CommandRun { cases, fault, printed }) if cases.is_empty() => {
                let ending = fault.map_or("exited with code 0".to_owned(), |(_, cause)| cause);
                refuse(format!(
                    "`command` {ending} for {who}, and left no JUnit XML with a test in it; have it write a file such as results.xml, or say `results: exit_status`\n{printed}"
                ))
            }
            Ok(ran) => Ok(ran),
        }
    }

    /// A program that is left from a build by hand may be tested in the place of every submission.
    async fn refuse_built_programs(&self, own: &[SourceFile]) -> Result<()> {
        let files = &self.assignment.files;
        let Some(built) = files.iter().find(|file| is_built(file)) else { return Ok(()) };
        let broken =
            Vec::from_iter(own.iter().map(|file| SourceFile::new(&file.path, "@ not code\n")));
        let ran = study_command(self.engine, self.task, self.assignment, &broken, files).await?;
        let has_ran = |ran: CommandRun| ran.cases.iter().any(|case| case.verdict == Verdict::Ac);
        if ran.is_ok_and(has_ran) {
            let cause = format!(
                "its tests pass without the students' code; delete what is left from a build by hand, such as {}",
                built.path
            );
            return Err(Error::at(&self.folder.path, cause));
        }
        Ok(())
    }
}
