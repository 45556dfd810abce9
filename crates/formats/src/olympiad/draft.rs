//! A task that is being read, and the making of the tests that it lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use judge_engine::{Call, Engine, Session};
use judge_model::{
    Data, Error, Key, Kind, Protocol, Result, SourceFile, Task, Test, TestSettings, inside,
    is_header, text,
};

use super::folder::Folder;
use crate::jury::generate::{LazyGenerator, Solver, stored};
use crate::jury::parallel::in_parallel;
use crate::plain;
use crate::problem::expectation::Share;
use crate::problem::overrides::Overrides;
use crate::problem::warnings::Warnings;
use crate::problem::{Format, Generator, Problem};

pub(super) const MAX_TESTS: usize = 100_000;
/// The languages that a grader may be in, by its extension.
const GRADER_LANGUAGES: [(&str, &str); 8] = [
    ("c", "c"),
    ("cpp", "cpp"),
    ("java", "java"),
    ("py", "python3"),
    ("pas", "pascal"),
    ("cs", "csharp"),
    ("go", "go"),
    ("kt", "kotlin"),
];

pub(super) enum Input {
    File(String),
    /// A generator's path, and its arguments.
    Command(String, Vec<String>),
}

struct Command {
    test: usize,
    generator: Arc<LazyGenerator>,
    args: Vec<String>,
    /// Those that its arguments name.
    files: Vec<(String, Data)>,
}

pub(super) struct Draft {
    pub problem: Problem,
    pub folder: Folder,
    pub warnings: Warnings,
    /// What goes before and after every input.
    pub frame: [Vec<u8>; 2],
    generators: BTreeMap<String, Arc<LazyGenerator>>,
    commands: Vec<Command>,
    names: BTreeSet<String>,
    /// The tests whose answer the model solution gives.
    pub unanswered: Vec<usize>,
}

impl Draft {
    pub(super) fn new(root: &Path, format: Format, overrides: &Overrides) -> Result<Self> {
        let mut task =
            Task::new(root.file_name().unwrap_or_default().to_string_lossy(), Vec::new());
        task.limits.memory_mib = plain::MEMORY_MIB;
        if format != Format::LibraryChecker {
            for (language, flag) in [("c", "-DEVAL"), ("cpp", "-DEVAL"), ("pascal", "-dEVAL")] {
                task.build.flags_by_language.insert(language.to_owned(), vec![flag.to_owned()]);
            }
        }
        Ok(Self {
            problem: Problem { task, format, root: root.to_owned(), ..Problem::default() },
            folder: Folder::open(root)?,
            warnings: Warnings {
                list: Vec::new(),
                needs_all_parts: overrides.purpose.needs_all_parts,
            },
            frame: Default::default(),
            generators: BTreeMap::new(),
            commands: Vec::new(),
            names: BTreeSet::new(),
            unanswered: Vec::new(),
        })
    }

    /// `file` is where they are stated.
    pub(super) fn set_limits(
        &mut self,
        file: &str,
        seconds: Option<f64>,
        mib: Option<f64>,
    ) -> Result<()> {
        let limits = &mut self.problem.task.limits;
        match seconds {
            Some(seconds @ 0.001..=86_400.0) => limits.time = Duration::from_secs_f64(seconds),
            Some(other) => {
                return Err(self
                    .folder
                    .error(file, format!("a time limit of {other} s is out of range")));
            }
            None if matches!(self.problem.task.kind, Kind::OutputOnly { .. }) => {
                limits.time = Call::default().time
            }
            None => {
                self.warnings.warn(format!("{file} states no time limit; using {:?}", limits.time))
            }
        }
        match mib {
            Some(mib @ 1.0..=1_048_576.0) => limits.memory_mib = mib.ceil() as u64,
            Some(other) => {
                return Err(self
                    .folder
                    .error(file, format!("a memory limit of {other} MiB is out of range")));
            }
            None if self.problem.format == Format::LibraryChecker
                || matches!(self.problem.task.kind, Kind::OutputOnly { .. }) => {}
            None => self
                .warnings
                .warn(format!("{file} states no memory limit; using {} MiB", limits.memory_mib)),
        }
        Ok(())
    }

    /// Warns of the keys that look like a misspelling of a known one. Tools add many keys of their own.
    pub(super) fn check_keys<'a>(
        &mut self,
        file: &str,
        keys: impl IntoIterator<Item = &'a String>,
        known: &str,
    ) {
        for key in keys.into_iter().filter(|key| known.split(' ').all(|known| known != *key)) {
            if let Some(meant) = known.split(' ').find(|known| {
                strsim::damerau_levenshtein(known, &key.to_lowercase()) <= 1 + known.len() / 12
            }) {
                self.warnings
                    .warn(format!("{file}: the key `{key}` is ignored; did you mean `{meant}`?"));
            }
        }
    }

    pub(super) fn set_manager(
        &mut self,
        path: &str,
        processes: usize,
        opens_fifos: bool,
    ) -> Result<()> {
        if !(1..=Kind::MAX_PROCESSES).contains(&processes) {
            let cause = format!(
                "must talk to {processes} processes, but only 1 to {} are supported",
                Kind::MAX_PROCESSES
            );
            return Err(self.folder.error(path, cause));
        }
        let manager = self.folder.helper(path, Protocol::Cms)?;
        self.problem.task.kind = Kind::Communication { manager, processes, opens_fifos };
        Ok(())
    }

    /// Of these files, each grader or stub is built with solutions in its language, with the other
    /// files in that language, and in C and C++ with the headers. No other language is allowed then.
    pub(super) fn set_graders(
        &mut self,
        paths: &[String],
        grader_names: &[&str],
        module: &str,
    ) -> Result<()> {
        let is_grader = |path: &String| grader_names.contains(&text::stem(text::leaf(path)));
        let build = &mut self.problem.task.build;
        for (extension, language) in GRADER_LANGUAGES {
            let is_own =
                |path: &&String| Path::new(path).extension().is_some_and(|it| it == extension);
            if !paths.iter().filter(is_own).any(is_grader) {
                continue;
            }
            let is_c = extension.starts_with('c') && extension != "cs";
            let own = paths.iter().filter(|path| is_own(path) || is_c && is_header(path.as_ref()));
            let read = |path: &String| {
                Ok(SourceFile {
                    path: text::leaf(path).to_owned(),
                    ..self.folder.source_file(path)?
                })
            };
            build.includes.insert(language.to_owned(), own.map(read).collect::<Result<_>>()?);
            build.languages.push(language.to_owned());
            build.module = inside(module.as_ref()).map(|_| text::leaf(module).to_owned());
        }
        // With no grader at all, a whole program in any language would pass for a solution.
        let is_source = |path: &&String| {
            let extension = Path::new(path).extension();
            extension.is_some_and(|it| it != "o" && it != "class") && !is_header(path.as_ref())
        };
        match paths.iter().filter(is_source).find(|path| is_grader(path)) {
            Some(path) if build.includes.is_empty() => {
                let known = GRADER_LANGUAGES.map(|(extension, _)| extension).join(", ");
                let cause = format!("a grader must have one of the extensions {known}");
                Err(self.folder.error(path, cause))
            }
            _ => Ok(()),
        }
    }

    /// Returns the test's index. With no answer, the model solution makes it.
    pub(super) fn add_test(
        &mut self,
        name: String,
        input: Input,
        answer: Option<&str>,
        mut settings: TestSettings,
    ) -> Result<usize> {
        let index = self.problem.task.tests.len();
        if index == MAX_TESTS {
            return Err(Error::at(
                &self.folder.root,
                format!("a task may have at most {MAX_TESTS} tests"),
            ));
        }
        if self.problem.task.referees().next().is_none() {
            settings.checker_args = vec!["tokens_by_line".to_owned()];
        }
        if !self.names.insert(name.clone()) {
            return Err(Error::at(&self.folder.root, format!("two tests are named {name}")));
        }
        let mut test =
            Test { settings: settings.into(), ..Test::new(name, Data::empty(), Data::empty()) };
        match input {
            Input::File(path) => test.input = self.folder.file(&path)?,
            Input::Command(path, args) => self.add_command(index, &path, args, &test.settings)?,
        }
        match answer {
            Some(path) => test.answer = self.folder.file(path)?,
            None if self.problem.task.interactor().is_some()
                && self.problem.task.checkers.is_empty() => {}
            None => self.unanswered.push(index),
        }
        self.problem.task.tests_mut().push(test);
        Ok(index)
    }

    fn add_command(
        &mut self,
        test: usize,
        path: &str,
        args: Vec<String>,
        settings: &Arc<TestSettings>,
    ) -> Result<()> {
        if !self.generators.contains_key(path) {
            let generator =
                LazyGenerator::new(self.folder.program(path)?, format!("the generator {path}"));
            self.generators.insert(path.to_owned(), generator.into());
        }
        let generator = self.generators[path].clone();
        let named = args.iter().filter(|arg| inside(arg.as_ref()).is_some()).filter_map(|arg| {
            let mut places = [format!("gen/{arg}"), arg.clone()].into_iter();
            Some((arg.clone(), places.find_map(|place| self.folder.file(&place).ok())?))
        });
        let files = Vec::from_iter(BTreeMap::from_iter(named));
        // `stress` runs a generator as it is, which would leave these out.
        if files.is_empty() && self.frame.iter().all(Vec::is_empty) {
            let is_seed = self.problem.format == Format::LibraryChecker;
            let args = if is_seed { vec!["{seed}".to_owned()] } else { args.clone() };
            let (source, settings) = (generator.source.clone(), settings.clone());
            self.problem.generators.push(Generator::Command { source, args, settings });
        }
        self.commands.push(Command { test, generator, args, files });
        Ok(())
    }

    /// Makes the inputs and the answers that the task lacks, in the cache.
    pub(super) async fn generate(&mut self, engine: &Engine) -> Result<()> {
        let tests = &self.problem.task.tests;
        let jobs =
            self.commands.iter().map(|command| command.run(engine, &tests[command.test].name));
        let inputs = in_parallel(engine, "generating inputs", jobs).await?;
        for (command, input) in self.commands.iter().zip(inputs) {
            self.problem.task.tests_mut()[command.test].input = input;
        }
        if self.frame.iter().any(|part| !part.is_empty()) {
            self.frame_inputs(engine).await?;
        }
        for (index, answer) in self.unanswered.clone().into_iter().zip(self.answers(engine).await?)
        {
            self.problem.task.tests_mut()[index].answer = answer;
        }
        let limits = &mut self.problem.task.limits;
        limits.output_mib = plain::room_for_answers(&self.problem.task.tests)?;
        limits.validation_output_mib = limits.output_mib;
        Ok(())
    }

    /// Puts the header and the footer around each input.
    async fn frame_inputs(&mut self, engine: &Engine) -> Result<()> {
        for test in self.problem.task.tests_mut() {
            let [header, footer] = &self.frame;
            let key = Key::new("framed")
                .add(engine.store().digest(&test.input)?)
                .add(header)
                .add(footer)
                .finish();
            let make = async {
                Ok(vec![(
                    "input",
                    Data::bytes([&**header, &test.input.read_clean()?, footer].concat()),
                )])
            };
            test.input = Data::File(stored(engine, key, make).await?.join("input"));
        }
        Ok(())
    }

    async fn answers(&self, engine: &Engine) -> Result<Vec<Data>> {
        let problem = &self.problem;
        let first = self.unanswered.first().map_or("", |&index| &problem.task.tests[index].name);
        let cannot = |cause: String| {
            Error::at(&problem.root, format!("test {first} has no answer, and {cause}"))
        };
        let models = problem.solutions.iter().filter(|solution| solution.is_model);
        let models = Vec::from_iter(models.map(|model| model.source.clone()));
        if models.is_empty() && !self.unanswered.is_empty() {
            return Err(cannot("there is no model solution to make it".to_owned()));
        }
        let solver = Solver::new(&Session::new(engine, problem.task.clone()), models);
        let unbuilt = |name: &str, error| cannot(format!("{name} cannot be built: {error}"));
        let jobs =
            self.unanswered.iter().map(|&index| solver.answer(&problem.task.tests[index], unbuilt));
        in_parallel(engine, "generating answers", jobs).await
    }

    pub(super) fn finish(mut self) -> Problem {
        // There the best output that anyone knows need not earn every point.
        if matches!(self.problem.task.kind, Kind::OutputOnly { .. }) {
            for rule in self.problem.solutions.iter_mut().flat_map(|solution| &mut solution.rules) {
                rule.share.take_if(|share| *share == Share::NoPart);
            }
        }
        let prefix = format!("{}/", self.folder.root.display());
        let warnings = self.warnings.list.iter().map(|warning| warning.replace(&prefix, ""));
        Problem { warnings: warnings.collect(), ..self.problem }
    }
}

impl Command {
    async fn run(&self, engine: &Engine, test: &str) -> Result<Data> {
        let mut key = Key::new("generated input");
        key.add(self.generator.digest).add_value(&self.args);
        for (name, data) in &self.files {
            key.add(name).add(engine.store().digest(data)?);
        }
        let make = async {
            let call =
                Call { args: self.args.clone(), files: self.files.clone(), ..Call::default() };
            let run = self.generator.run(engine, call).await?;
            let Some((_, cause)) = run.fault else { return Ok(vec![("input", run.stdout)]) };
            let line = text::one_line(
                format!("{} {}", self.generator.source.name, self.args.join(" ")),
                200,
            );
            let failure = format!("the generator `{}` of test {test} {cause}", line.trim_end());
            Err(Error::input(text::with_last_words(&failure, &run.stderr)))
        };
        Ok(Data::File(stored(engine, key.finish(), make).await?.join("input")))
    }
}
