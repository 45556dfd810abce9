//! Makes the inputs and answers that a standard package leaves out, in the cache.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::OnceCell;

use super::testset::Entry;
use crate::data::Data;
use crate::digest::{Digest, Key};
use crate::engine::{Call, Engine, Execution, Judging, Program, blocking};
use crate::error::{Error, Explain, Result};
use crate::parallel::in_parallel;
use crate::problem::{Problem, Test};
use crate::source::Source;
use crate::text;

const KIND: &str = "polygon";

/// The package's executables, by the name that a test's command calls them.
pub(super) type Generators = BTreeMap<String, Arc<Source>>;

/// Fills in every test whose input or answer is not in the package.
pub(super) async fn complete(
    engine: &Engine,
    problem: &mut Problem,
    entries: &[Entry],
    generators: &Generators,
) -> Result<()> {
    for (entry, input) in inputs(engine, entries, generators).await? {
        problem.tests[entry.number - 1].input = Data::File(input);
    }
    let lacking: Vec<_> = entries.iter().filter(|entry| !entry.answer.exists()).collect();
    for (entry, answer) in lacking.iter().zip(answers(engine, problem, &lacking).await?) {
        problem.tests[entry.number - 1].answer = Data::File(answer);
    }
    Ok(())
}

async fn inputs<'a>(
    engine: &Engine,
    entries: &'a [Entry],
    generators: &Generators,
) -> Result<Vec<(&'a Entry, PathBuf)>> {
    // A command that writes many files is listed once for each of them, and run once.
    let mut by_command = BTreeMap::<_, Vec<_>>::new();
    for entry in entries.iter().filter(|entry| !entry.input.exists()) {
        by_command.entry(&entry.command).or_default().push(entry);
    }
    let lazy = |(name, source)| (name, Lazy::new(source));
    let programs: BTreeMap<&String, _> =
        generators.iter().map(|(name, source)| (name, &**source)).map(lazy).collect();
    let jobs = by_command.into_iter().map(async |(command, entries)| {
        let generator = programs.get(&command[0]).ok_or_else(|| {
            let cause = format!(
                "the test is missing, and its generator {} is not in the package",
                command[0]
            );
            Error::at(&entries[0].input, cause)
        })?;
        let folder = run_generator(engine, generator, &entries).await?;
        Ok(entries.into_iter().map(move |entry| (entry, folder.join(entry.number.to_string()))))
    });
    let made = in_parallel(engine, "generating inputs", jobs).await?;
    Ok(made.into_iter().flatten().collect())
}

/// A program that is built only if the cache lacks something that it makes.
struct Lazy<'a> {
    source: &'a Source,
    digest: Digest,
    program: OnceCell<Result<Program>>,
}

impl<'a> Lazy<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, digest: source.digest(), program: OnceCell::new() }
    }

    async fn get(&self, build: impl Future<Output = Result<Program>>) -> Result<&Program> {
        let built = self.program.get_or_init(|| build).await;
        built.as_ref().map_err(Clone::clone)
    }
}

/// A folder with the inputs of tests that share a command, named by their numbers.
async fn run_generator(
    engine: &Engine,
    generator: &Lazy<'_>,
    entries: &[&Entry],
) -> Result<PathBuf> {
    let command = &entries[0].command;
    let mut key = Key::new("polygon inputs 1");
    key.add(generator.digest).add_debug(command);
    for entry in entries {
        key.add_debug((entry.number, &entry.from_file));
    }
    if let Some(stored) = engine.cache().get(KIND, key.finish()) {
        return Ok(stored);
    }
    let source = generator.source;
    let build = async { engine.build(source).await.map_err(|error| error.of_helper(&source.name)) };
    let call = Call { args: command[1..].to_vec(), collect_files: true, ..Call::default() };
    let run = engine.execute(generator.get(build).await?, call).await?;
    let failed = |entry: &Entry, cause: &str| {
        let line = text::one_line(command.join(" "), 200);
        Error::at(&entry.input, format!("the generator `{line}` {cause}"))
    };
    if let Some((_, cause)) = &run.fault {
        let words = text::one_line(run.stderr.trim(), 200);
        let cause = format!("failed: {cause}{}{words}", if words.is_empty() { "" } else { ": " });
        return Err(failed(entries[0], &cause));
    }
    let draft = engine.cache().draft()?;
    for entry in entries {
        let input =
            pick(&run, entry)?.ok_or_else(|| failed(entry, "wrote no file for this test"))?;
        store(input, &draft.path().join(entry.number.to_string())).await?;
    }
    engine.cache().publish(draft, KIND, key.finish())
}

/// The file that the test names, or the one named by its number, or else what was printed.
fn pick(run: &Execution, entry: &Entry) -> Result<Option<Data>> {
    let is_wanted = |name: &str| match &entry.from_file {
        Some(wanted) => {
            name == wanted || name.parse::<usize>().is_ok_and(|number| wanted.parse() == Ok(number))
        }
        None => name.parse() == Ok(entry.number),
    };
    if let Some((_, file)) = run.files.iter().find(|(name, _)| is_wanted(name)) {
        return Ok(Some(file.clone()));
    }
    let is_printed = entry.from_file.is_none() && (run.files.is_empty() || run.stdout.size()? > 0);
    Ok(is_printed.then(|| run.stdout.clone()))
}

async fn answers(engine: &Engine, problem: &Problem, lacking: &[&Entry]) -> Result<Vec<PathBuf>> {
    let Some(first) = lacking.first() else {
        return Ok(Vec::new());
    };
    let cannot =
        |cause: String| Error::at(&first.answer, format!("the answer is missing, and {cause}"));
    let main = problem.accepted().into_iter().next();
    let main =
        main.ok_or_else(|| cannot("the package has no main solution to make it".to_owned()))?;
    let main = Lazy::new(&main.source);
    let judging = Judging::new(engine, problem);
    let mut shared = Key::new("polygon answer 1");
    shared.add(main.digest).add_debug((&problem.input_file, &problem.output_file));
    shared.add_debug(problem.interactor.as_ref().map(|helper| helper.source.digest()));
    for (language, files) in &problem.includes {
        shared.add(language).add(Source::new("", files.clone()).digest());
    }

    let answer = async |test: &Test| {
        let key = shared.clone().add(engine.digest(&test.input)?).finish();
        if let Some(stored) = engine.cache().get(KIND, key) {
            return Ok(stored.join("answer"));
        }
        let build = async {
            let name = &main.source.name;
            let built = judging.build(main.source).await;
            built.map_err(|error| cannot(format!("{name} cannot be built: {error}")))
        };
        let answer = judging.answer(main.get(build).await?, test).await?;
        let draft = engine.cache().draft()?;
        store(answer, &draft.path().join("answer")).await?;
        Ok(engine.cache().publish(draft, KIND, key)?.join("answer"))
    };
    let jobs = lacking.iter().map(|entry| answer(&problem.tests[entry.number - 1]));
    in_parallel(engine, "generating answers", jobs).await
}

async fn store(data: Data, path: &Path) -> Result<()> {
    let mut file = File::create(path).cannot("write to the cache")?;
    let mut reader = data.reader()?;
    let copied = blocking(move || io::copy(&mut reader, &mut file)).await;
    copied.map(drop).cannot("write to the cache")
}
