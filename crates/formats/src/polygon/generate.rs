//! Makes the inputs and answers that a standard package leaves out, in the cache.

use std::collections::BTreeMap;
use std::path::PathBuf;

use judge_engine::{Call, Engine, Execution, Session};
use judge_model::{Data, Error, Key, Result, text};

use super::testset::DeclaredTest;
use crate::jury::generate::{LazyGenerator, Solver, stored};
use crate::jury::parallel::in_parallel;
use crate::problem::Problem;

/// The package's executables, by the name that a test's command calls them.
pub(super) type Generators = BTreeMap<String, LazyGenerator>;

/// Fills in every test whose input or answer is not in the package.
pub(super) async fn complete(
    engine: &Engine,
    problem: &mut Problem,
    entries: &[DeclaredTest],
    generators: &Generators,
) -> Result<()> {
    for (entry, input) in inputs(engine, entries, generators).await? {
        problem.task.tests_mut()[entry.number - 1].input = Data::File(input);
    }
    let lacking: Vec<_> = entries.iter().filter(|entry| !entry.answer.exists()).collect();
    for (entry, answer) in lacking.iter().zip(answers(engine, problem, &lacking).await?) {
        problem.task.tests_mut()[entry.number - 1].answer = answer;
    }
    Ok(())
}

async fn inputs<'a>(
    engine: &Engine,
    entries: &'a [DeclaredTest],
    generators: &Generators,
) -> Result<Vec<(&'a DeclaredTest, PathBuf)>> {
    // A command that writes many files is listed once for each of them, and run once.
    let mut by_command = BTreeMap::<_, Vec<_>>::new();
    for entry in entries.iter().filter(|entry| !entry.input.exists()) {
        by_command.entry(&entry.command).or_default().push(entry);
    }
    let jobs = by_command.into_iter().map(async |(command, entries)| {
        let generator = generators.get(&command[0]).ok_or_else(|| {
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

/// A folder with the inputs of tests that share a command, named by their numbers.
async fn run_generator(
    engine: &Engine,
    generator: &LazyGenerator,
    entries: &[&DeclaredTest],
) -> Result<PathBuf> {
    let command = &entries[0].command;
    let mut key = Key::new("polygon inputs 1");
    key.add(generator.digest).add_value(command);
    for entry in entries {
        key.add_value((entry.number, &entry.from_file));
    }
    let make = async {
        let call = Call { args: command[1..].to_vec(), collect_files: true, ..Call::default() };
        let mut run = generator.run(engine, call).await?;
        run.files.retain(|(name, _)| generator.source.files.iter().all(|own| own.path != *name));
        let failed = |entry: &DeclaredTest, cause: &str| {
            let line = text::one_line(command.join(" "), 200);
            Error::at(&entry.input, format!("the generator `{line}` {cause}"))
        };
        if let Some((_, cause)) = &run.fault {
            let words = text::one_line(run.stderr.trim(), 200);
            let cause =
                format!("failed: {cause}{}{words}", if words.is_empty() { "" } else { ": " });
            return Err(failed(entries[0], &cause));
        }
        let mut files = Vec::new();
        for entry in entries {
            let input =
                pick(&run, entry)?.ok_or_else(|| failed(entry, "wrote no file for this test"))?;
            files.push((entry.number.to_string(), input));
        }
        Ok(files)
    };
    stored(engine, key.finish(), make).await
}

/// The file that the test names, or the one named by its number, or else what was printed.
fn pick(run: &Execution, entry: &DeclaredTest) -> Result<Option<Data>> {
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

async fn answers(
    engine: &Engine,
    problem: &Problem,
    lacking: &[&DeclaredTest],
) -> Result<Vec<Data>> {
    let Some(first) = lacking.first() else {
        return Ok(Vec::new());
    };
    let cannot =
        |cause: String| Error::at(&first.answer, format!("the answer is missing, and {cause}"));
    let main = problem.accepted().into_iter().next();
    let main =
        main.ok_or_else(|| cannot("the package has no main solution to make it".to_owned()))?;
    let solver =
        Solver::new(&Session::new(engine, problem.task.clone()), vec![main.source.clone()]);
    let unbuilt = |name: &str, error| cannot(format!("{name} cannot be built: {error}"));
    let jobs =
        lacking.iter().map(|entry| solver.answer(&problem.task.tests[entry.number - 1], unbuilt));
    in_parallel(engine, "generating answers", jobs).await
}
