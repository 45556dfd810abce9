//! A teacher's file of unit tests as a problem: pytest, unittest or JUnit 5.

mod junit;
mod marks;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_engine::{Call, Engine, build, execute};
use judge_model::scoring::Scoring;
use judge_model::{
    Data, Error, ErrorKind, Explain, Kind, Result, Source, SourceFile, Task, Test, TestSettings,
    inside, text,
};
use marks::Mark;
use serde::Deserialize;
use serde_json::json;

use crate::files::boundary::Boundary;
use crate::problem::marks::NOT_A_PROBLEM;
use crate::problem::overrides::Overrides;
use crate::problem::{Format, Problem};
use crate::{harness, plain};

/// It includes the framework's start, which takes a JVM a second or two.
const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_TESTS: usize = 10_000;

pub(crate) struct Contents {
    path: PathBuf,
    /// The test file comes first.
    files: Vec<SourceFile>,
    marks: Vec<(usize, Mark)>,
    problem: Problem,
}

#[derive(Deserialize)]
struct Listed {
    /// What the harness knows it by.
    key: String,
    name: String,
    /// From the test outwards, like `lines`.
    marks: Vec<String>,
    /// Where comments may mark it.
    lines: Vec<usize>,
    left_out: bool,
}

#[derive(Deserialize)]
struct Listing {
    tests: Vec<Listed>,
    modules: Vec<String>,
    /// Whether a module that was meant as the students' may be taken from the installed ones.
    is_in_doubt: bool,
    /// What importing the file raised.
    error: String,
    refusal: String,
    /// The interpreter, if it has no pytest.
    lacks: String,
}

pub(crate) fn is_test_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    path.is_file() && ["py", "java"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

impl Contents {
    pub(crate) fn read(path: &Path, overrides: &Overrides) -> Result<Self> {
        let full = std::path::absolute(path).at(path)?;
        let folder = full.parent().unwrap_or(&full);
        let name = full.file_name().unwrap_or_default().to_string_lossy();
        let is_java = name.to_lowercase().ends_with(".java");
        let name = format!("{}.{}", text::stem(&name), if is_java { "java" } else { "py" });
        let contents =
            overrides.rules.text.read(&Data::Bytes(SourceFile::read(path, &name)?.contents))?;
        let code = text::decode(&contents).into_owned();
        if !code.to_lowercase().contains("test") {
            return Err(Error::at(path, NOT_A_PROBLEM));
        }
        let marks = marks::in_comments(&code, if is_java { "//" } else { "#" })
            .map_err(|(line, cause)| Error::at_line(path, line, cause))?;
        let mut task = Task::new(subject(text::stem(&name)), Vec::new());
        task.kind = Kind::Unit { modules: Vec::new() };
        task.limits.time = TIME_LIMIT;
        (task.limits.memory_mib, task.limits.output_mib) = (plain::MEMORY_MIB, 64);
        task.build.languages = vec![if is_java { "java" } else { "python3" }.to_owned()];

        let mut files = vec![SourceFile::new(name, contents)];
        let conftest = (!is_java && folder.join("conftest.py").is_file()).then_some("conftest.py");
        let mut wanted = Vec::from_iter(conftest.map(|name| (1, name)));
        for (line, mark) in &marks {
            match mark {
                Mark::File(name) => wanted.push((*line, name)),
                Mark::TimeLimit(seconds) => task.limits.time = Duration::from_secs_f64(*seconds),
                _ => {}
            }
        }
        for (line, name) in wanted {
            let plain = inside(name.as_ref()).filter(|plain| folder.join(plain).is_file());
            let cause =
                || Error::at_line(path, line, format!("no file {name} lies beside the tests"));
            let plain = plain.ok_or_else(cause)?;
            let real = Boundary::of(folder)?.check(&folder.join(&plain))?;
            if files.iter().all(|file| Path::new(&file.path) != plain) {
                files.push(SourceFile::read(&real, plain.to_string_lossy())?);
            }
        }
        let warnings = forgotten_files(folder, &code, &files);
        let problem = Problem {
            task,
            format: Format::UnitTests,
            root: full.clone(),
            warnings,
            ..Problem::default()
        };
        Ok(Self { path: path.to_owned(), files, marks, problem })
    }

    /// Its tests are yet to be listed.
    pub(crate) fn describe(self) -> Problem {
        self.problem
    }

    pub(crate) async fn prepare(mut self, engine: &Engine) -> Result<Problem> {
        let language = self.problem.task.build.languages[0].clone();
        let listed = if language == "java" {
            let code = text::decode(&self.files[0].contents).into_owned();
            if !code.contains("org.junit.jupiter") {
                return Err(Error::at(
                    &self.path,
                    "not a file of JUnit 5 tests: it does not import org.junit.jupiter",
                ));
            }
            self.files.push(harness::junit());
            junit::list(&code).map_err(|cause| Error::at(&self.path, cause))?
        } else {
            let Listing { tests, modules, is_in_doubt, .. } = self.list_python(engine).await?;
            if let [_, _, ..] = modules[..] {
                self.problem.warnings.push(format!(
                    "students must hand in the modules {}; install any that is a library, and name a helper of yours in a comment `judge: file=NAME.py`",
                    modules.join(", ")
                ));
            }
            if is_in_doubt {
                let advice = "if the tests import a module of the students' that has a library's name, say so in a comment `judge: module=NAME`, or the library is tested in its place";
                self.problem.warnings.push(advice.to_owned());
            }
            let arguments = json!([self.files[0].path, modules]);
            self.problem.task.build.python_harness =
                Some(harness::python_tests("run_tests", &arguments));
            self.problem.task.kind = Kind::Unit { modules };
            tests
        };
        self.add_tests(listed)?;
        self.problem.task.build.includes.insert(language, self.files);
        Ok(self.problem)
    }

    /// The framework itself collects them, with stubs in the place of a student's modules.
    async fn list_python(&self, engine: &Engine) -> Result<Listing> {
        let stated = Vec::from_iter(self.marks.iter().filter_map(|(_, mark)| match mark {
            Mark::Module(name) => Some(name),
            _ => None,
        }));
        let folder = self.problem.root.parent().and_then(|folder| std::fs::read_dir(folder).ok());
        let names = folder.into_iter().flatten().flatten().map(|entry| entry.file_name());
        let beside = names.filter_map(|name| Some(name.to_str()?.strip_suffix(".py")?.to_owned()));
        let beside = BTreeSet::from_iter(beside);
        let arguments = json!([self.files[0].path, self.problem.task.name, stated, beside]);
        let files = [&self.files[..], &[harness::python_tests("list_tests", &arguments)]].concat();
        let mut lister = Source::new(self.path.to_string_lossy(), files);
        (lister.language, lister.entry) =
            (Some("python3".into()), Some(harness::PYTHON_NAME.into()));
        let program =
            build(engine, &lister).await.map_err(|error| error.of_helper(&lister.name))?;
        let run = execute(engine, &program, Call { output_mib: 64, ..Call::default() }).await?;
        let refuse =
            |cause: String| Error::at(&self.path, format!("its tests cannot be listed: {cause}"));
        let Ok(listing) = serde_json::from_slice::<Listing>(&run.stdout.head(u64::MAX)?) else {
            let cause = run.fault.map_or("ended early".to_owned(), |(_, cause)| cause);
            return Err(refuse(text::with_last_words(&format!("Python {cause}"), &run.stderr)));
        };
        if !listing.lacks.is_empty() {
            let cause = format!(
                "{}: these tests need pytest, which {} does not have; activate a virtual environment that has it",
                lister.name, listing.lacks
            );
            return Err(Error::new(ErrorKind::MissingToolchain, cause));
        }
        match text::one_line(&listing.error, 300) {
            _ if !listing.refusal.is_empty() => Err(refuse(text::one_line(listing.refusal, 300))),
            error if error.is_empty() => Ok(listing),
            error => Err(refuse(format!(
                "{error} (no student's code is at hand yet, so use it only within tests and fixtures)"
            ))),
        }
    }

    fn add_tests(&mut self, mut listed: Vec<Listed>) -> Result<()> {
        let is_loose = |(line, mark): &&(usize, Mark)| {
            mark.is_for_a_test() && !listed.iter().any(|test| test.lines.contains(line))
        };
        if let Some((line, _)) = self.marks.iter().find(is_loose) {
            let cause = "this mark belongs to no test; put it right above one, or in Java use @Tag(\"points=2\")";
            return Err(Error::at_line(&self.path, *line, cause));
        }
        let left_out = Vec::from_iter(listed.extract_if(.., |it| it.left_out).map(|it| it.name));
        if !left_out.is_empty() {
            let names = text::one_line(left_out.join(", "), 300);
            let warning =
                format!("tests that are skipped or expected to fail are left out: {names}");
            self.problem.warnings.push(warning);
        }
        if !(1..=MAX_TESTS).contains(&listed.len()) {
            let cause =
                format!("has {} tests to run, and must have 1 to {MAX_TESTS}", listed.len());
            return Err(Error::at(&self.path, cause));
        }
        let function = |test: &Listed| test.name.split('[').next().unwrap_or_default().to_owned();
        let mut cases = HashMap::<String, f64>::new();
        listed.iter().for_each(|test| *cases.entry(function(test)).or_default() += 1.0);
        let (mut points, mut places) = (Vec::new(), HashMap::<String, usize>::new());
        for test in &listed {
            let bad = |cause| Error::at(&self.path, format!("{}: {cause}", function(test)));
            let own = test.marks.iter().map(|word| Mark::parse(word).map_err(bad));
            let mut marks = own.collect::<Result<Vec<_>>>()?;
            let commented = |line| self.marks.iter().filter(move |(own, _)| own == line);
            marks.extend(test.lines.iter().flat_map(commented).map(|(_, mark)| mark.clone()));
            let stated = marks.iter().find_map(|mark| match mark {
                Mark::Points(points) => Some(*points),
                _ => None,
            });
            points.push((stated, cases[&function(test)]));
            let public = !marks.contains(&Mark::Hidden);
            // A case is named after its data.
            let place = places.entry(function(test)).or_default();
            *place += 1;
            let name = if !public && test.name.contains('[') {
                format!("{}[{place}]", function(test))
            } else {
                text::one_line(&test.name, 200)
            };
            let settings = Arc::new(TestSettings { public, ..TestSettings::default() });
            let test = Test { settings, ..Test::new(name, Data::bytes(&test.key), Data::empty()) };
            self.problem.task.tests_mut().push(test);
        }
        if points.iter().any(|(stated, _)| stated.is_some()) {
            let shares = points.iter().map(|(stated, cases)| stated.unwrap_or(1.0) / cases);
            self.problem.task.scoring = Some(Scoring::weighted(&Vec::from_iter(shares)));
        }
        Ok(())
    }
}

/// `stats` for `test_stats` and `stats_test`, and `Stats` for `StatsTest`.
fn subject(stem: &str) -> &str {
    let ends = ["_tests", "_test", "Tests", "Test"].iter().find_map(|end| stem.strip_suffix(end));
    let starts = || ["tests_", "test_", "Test"].iter().find_map(|start| stem.strip_prefix(start));
    ends.or_else(starts).filter(|name| !name.is_empty()).unwrap_or(stem)
}

/// Data that the tests name, and that would not be there for them.
fn forgotten_files(folder: &Path, code: &str, taken: &[SourceFile]) -> Vec<String> {
    let strings = code.lines().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    let mut names = Vec::from_iter(strings.filter(|name| {
        let is_code = name.ends_with(".py") || name.ends_with(".java");
        let is_there = inside(name.as_ref()).is_some_and(|plain| folder.join(plain).is_file());
        is_there && !is_code && taken.iter().all(|file| file.path != *name)
    }));
    names.sort_unstable();
    names.dedup();
    let advice = |name| {
        format!("the tests name {name}, but get it only with the comment `judge: file={name}`")
    };
    names.into_iter().map(advice).collect()
}
