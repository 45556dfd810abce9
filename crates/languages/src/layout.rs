//! Turns the files that someone handed in, and those that the task adds, into one program's folder.

use std::collections::HashSet;
use std::path::Path;

use judge_model::code::Lexer;
use judge_model::{
    Assignment, Data, ErrorKind, Result, Source, SourceFile, Task, Text, code, is_header, text,
};

use crate::driver::Driver;
use crate::error::BuildError;
use crate::outline::Outline;
use crate::resolve::{Doubt, Project, resolve};
use crate::table::Languages;
use crate::table::{Language, shebang};
use crate::{rules, unit};

#[derive(Clone, Default)]
pub struct Layout {
    /// `None` runs as it is, or by its `build` and `run` scripts.
    pub language: Option<Language>,
    pub files: Vec<SourceFile>,
    /// The path of the file that starts the program.
    pub main: String,
    /// The paths of the files that the compiler is given.
    pub units: Vec<String>,
    /// The JVM class that was named as the entry point.
    pub class: Option<String>,
    pub text: Text,
    /// The task's own words for the compiler.
    pub flags: Vec<String>,
    pub is_submission: bool,
    pub driver: Option<Driver>,
    /// The path of the script that starts a Python program.
    pub harness: Option<String>,
    pub harness_checks_syntax: bool,
    /// Whether unit tests run it, which may look for any of its files in the working folder.
    pub is_under_test: bool,
    /// The language's `module_file` lies at the top, and the compiler finds the packages by it.
    pub is_module: bool,
    pub doubts: Vec<Doubt>,
}

impl Layout {
    /// A submission has a task; one of a problem's own programs has none.
    pub fn new(
        languages: &Languages,
        source: &Source,
        task: Option<&Task>,
    ) -> Result<Self, BuildError> {
        source
            .check()
            .map_err(|error| BuildError::Unavailable(error.blame(ErrorKind::BadSubmission)))?;
        let project = resolve(languages, source, task).map_err(BuildError::Unavailable)?;
        let mut layout = Self::of_program(languages, source, task, &project)?;
        layout.doubts = project.doubts;
        let is_python = layout.language.as_ref().is_some_and(|it| it.is_called("python3"));
        if let Some(harness) = task.and_then(|task| task.build.python_harness.clone())
            && is_python
        {
            layout.files.retain(|own| own.path != harness.path);
            layout.harness = Some(harness.path.clone());
            layout.harness_checks_syntax =
                task.is_some_and(|task| task.build.harness_checks_syntax);
            layout.files.push(harness);
        }
        let fault = Source::new(&source.name, layout.files.clone()).check().err();
        fault.map_or(Ok(layout), |fault| Err(BuildError::compile(fault.to_string())))
    }

    /// A submission's files beside an assignment's tests, but without those.
    pub fn under_test(
        languages: &Languages,
        source: &Source,
        task: &Task,
        assignment: &Assignment,
    ) -> Result<Self, BuildError> {
        source
            .check()
            .map_err(|error| BuildError::Unavailable(error.blame(ErrorKind::BadSubmission)))?;
        let language = unit::language(languages, task).map_err(BuildError::Unavailable)?;
        rules::admit(languages, task, source, Some(language))?;
        let mut layout = Self {
            language: Some(language.clone()),
            text: task.text,
            flags: rules::flags(task, Some(language)),
            is_submission: true,
            is_under_test: true,
            ..Self::default()
        };
        let own = unit::arrange(source, language, assignment)?;
        layout.add_files(own.iter().map(|placed| &placed.file))?;
        layout.main = layout.files[0].path.clone();
        let fault = Source::new(&source.name, layout.files.clone()).check().err();
        fault.map_or(Ok(layout), |fault| Err(BuildError::compile(fault.to_string())))
    }

    /// Adds them as clean text, and the sources among them to the units.
    pub fn add_files<'a>(
        &mut self,
        files: impl IntoIterator<Item = &'a SourceFile>,
    ) -> Result<(), BuildError> {
        for file in files {
            let file = self.normalized(file.clone())?;
            self.units.extend(self.owns(&file).then(|| file.path.clone()));
            self.files.push(file);
        }
        Ok(())
    }

    fn of_program(
        languages: &Languages,
        source: &Source,
        task: Option<&Task>,
        project: &Project<'_>,
    ) -> Result<Self, BuildError> {
        let language = project.language;
        if let Some(language) = language.filter(|_| project.sources.is_empty()) {
            let cause = format!("it has no {} file", language.name);
            return Err(BuildError::unavailable(ErrorKind::BadSubmission, source, cause));
        }
        let mut layout = Self { language: language.cloned(), ..Self::default() };
        let mut files = source.files.clone();
        files.retain(|file| !project.stale.contains(&file.path));
        // Scripts find their files by themselves.
        let code = if project.is_scripted { &[][..] } else { &project.sources };
        let code = Vec::from_iter(code.iter().map(String::as_str));
        let mut included = &[][..];
        if let Some(task) = task {
            included = rules::admit(languages, task, source, language)?;
            let syntax = language.map_or(Lexer::script(), |it| &it.conventions().syntax);
            rules::fit(task, syntax, &mut files, &code)?;
            layout.text = task.text;
            layout.flags = rules::flags(task, language);
            layout.is_submission = true;
        }
        let driver = language.and_then(|language| rules::driver(language, included, &source.files));
        let module_top = language.and_then(|language| module_top(language, &files, &code));
        let top = match module_top {
            Some(top) => top,
            None if included.is_empty() => "",
            None => wrapping(&code, driver.as_ref()),
        };
        layout.add_own(files, &code, top)?;
        if module_top.is_some() {
            layout.is_module = true;
            let main_folder = Path::new(&layout.main).parent();
            layout.units.retain(|unit| Path::new(unit).parent() == main_folder);
        }
        layout.class = source
            .entry
            .clone()
            .filter(|entry| source.files.iter().all(|file| file.path != *entry));
        if let Some((driver, task)) = driver.as_ref().zip(task) {
            if let Some(name) = &task.build.module {
                let is_named = source.entry.is_some() && layout.class.is_none();
                layout.name_module(name, driver, included, is_named);
            }
            layout.driver = Some(Driver { path: driver.path.clone(), files: included.to_vec() });
        }
        layout.add_included(included, driver.as_ref())?;
        Ok(layout)
    }

    /// `code` is the paths of the program's parts, the main one first. `top` is dropped from every path.
    fn add_own(
        &mut self,
        mut files: Vec<SourceFile>,
        code: &[&str],
        top: &str,
    ) -> Result<(), BuildError> {
        let (is_alone, mut spare) = (files.len() == 1, Vec::new());
        files.sort_by_key(|file| {
            code.iter().position(|path| *path == file.path).unwrap_or(usize::MAX)
        });
        self.main = "run".to_owned();
        for mut file in files {
            let rank = code.iter().position(|path| *path == file.path);
            file.path = file.path.strip_prefix(top).unwrap_or(&file.path).to_owned();
            match &self.language {
                Some(language) if is_alone && !language.owns(&file) => {
                    file.path += &format!(".{}", language.extensions[0])
                }
                Some(language) if is_alone && language.conventions().skips(&file.path) => {
                    file.path = format!("main.{}", language.extensions[0]);
                }
                // The compiler would find it by its class, though it is no part of the program.
                Some(language)
                    if language.conventions().named_after_class
                        && language.owns(&file)
                        && rank.is_none() =>
                {
                    continue;
                }
                None => file.executable |= rank == Some(0),
                _ => {}
            }
            let file = self.normalized(file)?;
            // A Makefile would have put `include/` on the search path.
            let inside =
                file.path.split_once("include/").filter(|_| is_header(Path::new(&file.path)));
            spare.extend(
                inside.map(|(_, path)| SourceFile { path: path.to_owned(), ..file.clone() }),
            );
            if rank == Some(0) {
                self.main.clone_from(&file.path);
            }
            if rank.is_some() {
                self.units.extend(self.owns(&file).then(|| file.path.clone()));
                self.files.push(file);
            } else {
                spare.push(file);
            }
        }
        for file in spare {
            if !self.files.iter().any(|other| file.clashes_with(other)) {
                self.files.push(file);
            }
        }
        Ok(())
    }

    /// Gives the submission the name under which the driver imports it. If the main file `is_named`
    /// by the user, no neighbour of that name takes its place.
    fn name_module(
        &mut self,
        name: &str,
        driver: &Outline,
        included: &[SourceFile],
        is_named: bool,
    ) {
        let Some(language) = &self.language else { return };
        let is_free = |path: &String| included.iter().all(|file| file.path != *path);
        let units = || self.units.iter();
        let old = units()
            .find(|path| is_named && **path == self.main)
            .or_else(|| units().find(|path| text::stem(path) == name))
            .or_else(|| units().find(|path| is_free(path)))
            .or_else(|| units().next());
        let Some(old) = old.cloned() else { return };
        // In other languages, it only has to get out of the way of a file of the task's.
        if !language.conventions().imported_by_name && (is_free(&old) || self.units.len() > 1) {
            return;
        }
        // task-maker's drivers know it by this name.
        let name =
            if driver.mentions("solution") && !driver.mentions(name) { "solution" } else { name };
        let path = format!("{name}.{}", language.extensions[0]);
        if is_named && old != path {
            self.units.retain(|unit| *unit != path);
        }
        if !self.units.contains(&path) {
            self.files.retain(|file| file.path != path);
            let paths = self.files.iter_mut().map(|file| &mut file.path).chain(&mut self.units);
            for own in paths.filter(|own| **own == old) {
                own.clone_from(&path);
            }
        }
    }

    /// Lays the task's files over the submission's, and leaves out of the units what is built by being included.
    fn add_included(
        &mut self,
        included: &[SourceFile],
        driver: Option<&Outline>,
    ) -> Result<(), BuildError> {
        let mut forced = Vec::new();
        for file in included {
            let is_driver = driver.is_some_and(|driver| driver.path == file.path);
            let file = self.normalized(file.clone())?;
            if is_driver {
                (self.main, self.class) = (file.path.clone(), None);
            }
            if self.owns(&file) && !self.units.contains(&file.path) {
                self.units.push(file.path.clone());
            }
            forced.push(file.path.clone());
            self.files.retain(|own| own.path != file.path);
            self.files.push(file);
        }
        let mut units = self.units.clone();
        let compiled = self.compiled_paths();
        for (from, include) in self.includes() {
            let is_built = compiled.contains(from);
            // Under `#ifdef LOCAL`, a submission must not keep the task's files out of the build.
            let is_sure = !include.is_conditional || forced.iter().any(|path| path == from);
            for place in include.places(from).filter(|place| is_built && place != from) {
                let is_driver = driver.is_some() && place == self.main;
                units.retain(|unit| {
                    *unit != place || is_driver || !is_sure && forced.contains(unit)
                });
            }
        }
        self.units = units;
        self.units.sort();
        Ok(())
    }

    /// The units and the headers, and all that they include, however indirectly.
    fn compiled_paths(&self) -> HashSet<String> {
        let includes = self.includes();
        let paths = self.files.iter().map(|file| &file.path);
        let headers = paths.filter(|path| is_header(path.as_ref()));
        let mut unsearched = Vec::from_iter(self.units.iter().chain(headers).cloned());
        let mut compiled = HashSet::new();
        while let Some(path) = unsearched.pop() {
            if compiled.insert(path.clone()) {
                let own = includes.iter().filter(|(from, _)| *from == path);
                unsearched.extend(own.flat_map(|(_, include)| include.places(&path)));
            }
        }
        compiled
    }

    /// The `#include` lines of all that is compiled, each with its file's path; none but in C and C++.
    pub fn includes(&self) -> Vec<(&str, code::Include)> {
        let is_c = self.language.as_ref().is_some_and(Language::has_headers);
        let is_code = |file: &&SourceFile| {
            let is_fragment = matches!(file.extension(), "inc" | "tcc");
            is_c && (self.owns(file) || is_header(file.path.as_ref()) || is_fragment)
        };
        let files = self.files.iter().filter(is_code);
        files
            .flat_map(|file| {
                code::includes(&file.contents).into_iter().map(|one| (&*file.path, one))
            })
            .collect()
    }

    fn owns(&self, file: &SourceFile) -> bool {
        self.language.as_ref().is_some_and(|language| language.owns(file))
    }

    /// The file as clean text, under the name that its compiler wants.
    fn normalized(&self, mut file: SourceFile) -> Result<SourceFile, BuildError> {
        let is_script = shebang(&file.contents).is_some() || matches!(&*file.path, "build" | "run");
        if self.owns(&file) || is_script || is_header(file.path.as_ref()) {
            file.contents = self.text.read(&Data::Bytes(file.contents.clone()))?.into();
            file.executable |= is_script;
        }
        if let Some(language) = &self.language {
            file.path = language.path_for(&file);
        }
        Ok(file)
    }
}

/// The folder, with a slash after it, of the `module_file` above code that lies in several folders.
/// Code in one folder is built without it, so that it may ask for any version of the compiler.
fn module_top<'a>(language: &Language, files: &[SourceFile], code: &[&'a str]) -> Option<&'a str> {
    let name = language.conventions().module_file.as_ref()?;
    let main = *code.first()?;
    if code.iter().all(|path| Path::new(path).parent() == Path::new(main).parent()) {
        return None;
    }
    let folders = main.rmatch_indices('/').map(|(end, _)| &main[..=end]);
    let holds_it = |top: &&str| files.iter().any(|file| file.path == format!("{top}{name}"));
    folders.chain([""]).find(holds_it)
}

/// The folders that hold all the code, with a slash after them, as far as the driver does not name them.
fn wrapping<'a>(code: &[&'a str], driver: Option<&Outline>) -> &'a str {
    let first = code.first().copied().unwrap_or_default();
    let tops = first.match_indices('/').map(|(end, _)| &first[..=end]);
    let is_wrapping = |top: &&str| {
        let name = text::leaf(top.trim_end_matches('/'));
        code.iter().all(|path| path.starts_with(top))
            && !driver.is_some_and(|driver| driver.mentions(name))
    };
    tops.take_while(is_wrapping).last().unwrap_or_default()
}
