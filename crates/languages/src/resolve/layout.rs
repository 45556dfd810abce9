//! Turns the files that someone handed in, and those that the task adds, into one program's folder.
//!
//! Every door comes through [`Layout::new`], so the same files always make the same program.

use std::path::Path;

use judge_model::{
    Data, ErrorKind, Kind, Result, Source, SourceFile, Task, Text, code, is_header, text,
};

use super::outline::Outline;
use super::programs::Programs;
use super::survey::Survey;
use super::{rules, unit};
use crate::driver::Driver;
use crate::error::BuildError;
use crate::jvm;
use crate::table::Languages;
use crate::table::{Language, has_scripts, shebang};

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
    /// Whether unit tests run it, which may look for any of its files in the working folder.
    pub is_under_test: bool,
    /// Jars to build and run with.
    pub class_path: Option<String>,
    pub warnings: Vec<String>,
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
        let mut layout = match task {
            Some(task @ Task { kind: Kind::Unit { modules }, .. }) => {
                Self::under_test(languages, source, task, modules)?
            }
            _ => Self::of_program(languages, source, task)?,
        };
        let is_python = layout.language.as_ref().is_some_and(|it| it.is_called("python3"));
        if let Some(harness) = task.and_then(|task| task.build.python_harness.clone())
            && is_python
        {
            layout.files.retain(|own| own.path != harness.path);
            layout.harness = Some(harness.path.clone());
            layout.files.push(harness);
        }
        let fault = Source::new(&source.name, layout.files.clone()).check().err();
        fault.map_or(Ok(layout), |fault| Err(BuildError::Compile(fault.to_string())))
    }

    fn under_test(
        languages: &Languages,
        source: &Source,
        task: &Task,
        modules: &[String],
    ) -> Result<Self, BuildError> {
        let language = unit::language(languages, task).map_err(BuildError::Unavailable)?;
        let included = rules::admit(languages, task, source, Some(language), &mut Vec::new())?;
        let mut layout = Self {
            language: Some(language.clone()),
            text: task.text,
            flags: rules::flags(task, Some(language)),
            is_submission: true,
            is_under_test: true,
            ..Self::default()
        };
        let tidy = |files: &[SourceFile]| -> Result<Vec<_>, BuildError> {
            let in_place = |file: &SourceFile| match layout.tidy(file.clone())? {
                tidied if language.id == "java" => {
                    Ok(SourceFile { path: file.path.clone(), ..tidied })
                }
                tidied => Ok(tidied),
            };
            files.iter().map(in_place).collect()
        };
        let included = included.iter().map(|file| layout.tidy(file.clone()));
        let included = included.collect::<Result<Vec<_>, _>>()?;
        let own = unit::arrange(tidy(&source.files)?, language, modules, &included)?;
        layout.main.clone_from(&own[0].path);
        layout.files = [own, included].concat();
        let code = layout.files.iter().filter(|file| language.owns(file));
        layout.units = code.map(|file| file.path.clone()).collect();
        if language.id == "java" {
            layout.class = Some(unit::HARNESS_CLASS.to_owned());
        }
        Ok(layout)
    }

    fn of_program(
        languages: &Languages,
        source: &Source,
        task: Option<&Task>,
    ) -> Result<Self, BuildError> {
        let problem = task.map_or("", |task| &task.name);
        let Survey { language, outlines, start } =
            Survey::new(languages, source, problem).map_err(BuildError::Unavailable)?;
        if let Some(language) = language.filter(|_| start.is_none() && source.files.len() != 1) {
            let cause = format!("it has no {} file", language.name);
            return Err(BuildError::unavailable(ErrorKind::BadSubmission, source, cause));
        }
        let mut warnings = Vec::new();
        let included = task.map_or(Ok(&[][..]), |task| {
            rules::admit(languages, task, source, language, &mut warnings)
        })?;
        let driver = language.and_then(|language| rules::driver(language, included, &source.files));
        let programs = Programs::among(&outlines, problem);
        let mut parts = start.map_or_else(Vec::new, |start| programs.parts(start, driver.as_ref()));
        let has_rival = |start: &usize| {
            programs.chosen.len() > 1 || programs.yielded(&outlines[*start]).is_some()
        };
        if let Some(start) =
            start.filter(has_rival).filter(|_| driver.is_none() && source.entry.is_none())
        {
            let (name, main) = (&source.name, &outlines[start].path);
            warnings.push(format!(
                "{name} holds several programs; the one that starts in {main} is built"
            ));
        }
        // What a student tried the functions with would clash with the driver's `main`.
        let is_linked =
            language.is_some_and(|language| matches!(&*language.id, "c" | "cpp" | "go"));
        if driver.is_some()
            && is_linked
            && parts.iter().filter(|&&part| !outlines[part].is_header()).count() > 1
        {
            parts.retain(|&part| !outlines[part].has_main);
        }
        let mut code = Vec::from_iter(parts.iter().map(|&part| &*outlines[part].path));
        if start.is_none() {
            let is_scripted = language.is_none() && has_scripts(source);
            code.extend(
                source.files.iter().map(|file| &*file.path).filter(|_| !is_scripted).take(1),
            );
        }
        let mut files = source.files.clone();
        if let Some(task) = task {
            rules::fit(task, &mut files, &code)?;
        }
        let top = if included.is_empty() { "" } else { wrapping(&code, driver.as_ref()) };
        let text = task.map(|task| task.text).unwrap_or_default();
        let mut layout = Self { language: language.cloned(), text, warnings, ..Self::default() };
        layout.flags = task.map(|task| rules::flags(task, language)).unwrap_or_default();
        layout.is_submission = task.is_some();
        layout.add_own(files, &code, top)?;
        layout.class = source
            .entry
            .clone()
            .filter(|entry| source.files.iter().all(|file| file.path != *entry));
        if let Some((driver, task)) = driver.as_ref().zip(task) {
            let module = task
                .build
                .module
                .as_ref()
                .and_then(|name| layout.name_module(name, driver, included));
            layout.driver =
                Some(Driver { path: driver.path.clone(), files: included.to_vec(), module });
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
                // Go passes over names such as `_a.go` and `a_test.go`.
                Some(language)
                    if is_alone
                        && language.id == "go"
                        && (file.path.starts_with('_') || file.path.ends_with("_test.go")) =>
                {
                    "main.go".clone_into(&mut file.path);
                }
                // javac would find it, though it is no part of the program.
                Some(language)
                    if language.id == "java" && language.owns(&file) && rank.is_none() =>
                {
                    continue;
                }
                None => file.executable |= rank == Some(0),
                _ => {}
            }
            let file = self.tidy(file)?;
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

    /// Gives the submission the name under which the driver imports it. Returns it, if it is Python.
    fn name_module(
        &mut self,
        name: &str,
        driver: &Outline,
        included: &[SourceFile],
    ) -> Option<SourceFile> {
        let is_python = driver.family() == "python";
        let is_free = |path: &String| included.iter().all(|file| file.path != *path);
        let mut units = self.units.iter();
        let old = units
            .clone()
            .find(|path| text::stem(path) == name)
            .or_else(|| units.clone().find(|path| is_free(path)))
            .or(units.next())?
            .clone();
        if !is_python && driver.family() != "pascal" && (is_free(&old) || self.units.len() > 1) {
            return None;
        }
        // task-maker's drivers know it by this name.
        let name =
            if driver.mentions("solution") && !driver.mentions(name) { "solution" } else { name };
        let extension = self.language.as_ref()?.extensions.first()?;
        let path = format!("{name}.{extension}");
        if !self.units.contains(&path) {
            self.files.retain(|file| file.path != path);
            let paths = self.files.iter_mut().map(|file| &mut file.path).chain(&mut self.units);
            paths.filter(|own| **own == old).for_each(|own| own.clone_from(&path));
        }
        self.files.iter().find(|file| file.path == path && is_python).cloned()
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
            let file = self.tidy(file.clone())?;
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
        for (from, include) in self.includes() {
            let is_built = self.units.iter().any(|unit| unit == from) || is_header(from.as_ref());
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

    /// The `#include` lines of all that is compiled, each with its file's path; none but in C and C++.
    pub fn includes(&self) -> Vec<(&str, code::Include)> {
        let is_c = self
            .language
            .as_ref()
            .is_some_and(|it| matches!(&*it.id, "c" | "cpp") || it.precompile.is_some());
        let is_code =
            |file: &&SourceFile| is_c && (self.owns(file) || is_header(file.path.as_ref()));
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
    fn tidy(&self, mut file: SourceFile) -> Result<SourceFile, BuildError> {
        let spelling =
            self.language.as_ref().and_then(|language| language.spelling(file.extension()));
        let is_script = shebang(&file.contents).is_some() || matches!(&*file.path, "build" | "run");
        if spelling.is_some() || is_script || is_header(file.path.as_ref()) {
            file.contents = self.text.read(&Data::Bytes(file.contents.clone()))?.into();
            file.executable |= is_script;
        }
        file.path = match spelling {
            Some("java") => jvm::java_path(&file),
            Some(spelling) => format!("{}.{spelling}", text::stem(&file.path)),
            None => file.path,
        };
        Ok(file)
    }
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
