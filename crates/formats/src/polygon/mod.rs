//! Polygon packages, full or standard, whose programs speak testlib's protocol.

mod files;
mod generate;
mod self_tests;
mod solutions;
mod statement;
mod testset;
mod xml;

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use crate::problem::warnings::Warnings;
use files::{Files, file_name};
use generate::Generators;
use judge_engine::Engine;
use judge_model::scoring::Style;
use judge_model::{Data, Helper, Kind, Limits, Protocol, Result, Task, Test};
pub use statement::{Statement, extras, statements};
use testset::DeclaredTest;
use xml::Element;

use crate::jury::generate::LazyGenerator;
use crate::plain;
use crate::problem::overrides::Overrides;
use crate::problem::{Format, Generator, Problem, marks, mentions};

const MIB: f64 = 1024.0 * 1024.0;
/// How large an answer may be while it is made, before the answers decide the limit.
const ANSWER_MIB: u64 = 1024;
/// Each of these elements has a file read into memory.
const FILE_LISTS: [&str; 7] = [
    "assets/checker",
    "assets/interactor",
    "assets/solutions/solution",
    "assets/validator",
    "assets/validators/validator",
    "files/executables/executable",
    "files/resources/file",
];
const MAX_LISTED: usize = 1000;

/// A package as it lies on disk. The tests that it lacks are empty.
pub(crate) struct Contents {
    pub problem: Problem,
    entries: Vec<DeclaredTest>,
    generators: Generators,
}

impl Contents {
    pub(crate) fn read(root: &Path, overrides: &Overrides) -> Result<Self> {
        let files = Files::of(root)?;
        let warnings =
            Warnings { list: Vec::new(), needs_all_parts: overrides.purpose.needs_all_parts };
        let mut contents = xml::read(&root.join(marks::POLYGON), "problem", |xml| {
            describe(root, &files, xml, warnings)
        })?;
        // The root may lie in the cache, which would tell the reader nothing.
        let prefix = format!("{}/", root.display());
        for warning in &mut contents.problem.warnings {
            *warning = warning.replace(&prefix, "");
        }
        Ok(contents)
    }

    pub(crate) async fn prepare(self, engine: &Engine) -> Result<Problem> {
        let Self { mut problem, entries, generators } = self;
        generate::complete(engine, &mut problem, &entries, &generators).await?;
        problem.task.limits.output_mib = plain::room_for_answers(&problem.task.tests)?;
        // An interactor's output file may hold as much as a solution's output.
        problem.task.limits.validation_output_mib = problem.task.limits.output_mib;
        Ok(problem)
    }
}

fn describe(
    root: &Path,
    files: &Files<'_>,
    xml: Element<'_>,
    mut warnings: Warnings,
) -> Result<Contents> {
    for path in FILE_LISTS {
        if let Some(element) = xml.all(path).get(MAX_LISTED) {
            return Err(element.error(format!("more than {MAX_LISTED} elements are at {path}")));
        }
    }
    let judging = xml.child("judging")?;
    if judging.get("run-count").is_some_and(|count| count != "1") {
        return Err(
            judging.error("problems that run a solution twice (run-count) are not supported")
        );
    }
    let testset = main_testset(judging, &mut warnings)?;
    let helpers = |path| -> Result<Vec<_>> {
        let helper = |element| {
            let (source, protocol) = (files.tool(xml, element)?, Protocol::Testlib);
            Ok(Helper { source, protocol })
        };
        xml.all(path).into_iter().map(helper).collect()
    };
    let checker = xml.child("assets/checker")?;
    if checker.get("type").is_some() && !checker.is("type", "testlib") {
        return Err(checker.error("only checkers of the type testlib are supported"));
    }
    let checkers = helpers("assets/checker")?;
    // Older releases of testlib refuse these arguments, so only a checker that asks is told.
    let asks = ["checker.group", "checker.testset", "--group", "--testset"];
    let tells_checker = checkers.iter().any(|checker| mentions(&checker.source, &asks));
    let entries = testset::entries(files, testset, tells_checker)?;
    let generators = match generators(files, xml, &entries) {
        read if entries.iter().any(|entry| !entry.input.exists()) => read?,
        read => warnings.if_readable(read).unwrap_or_default(),
    };
    let style = if judging.is("treat-points-from-checker-as-percent", "true") {
        Style::Percent
    } else {
        Style::Points
    };
    let name = xml.get("short-name").unwrap_or_else(|| file_name(root));
    let mut task = Task::new(name, entries.iter().map(test).collect());
    let batch = Kind::Batch {
        input_file: io_file(judging, "input-file", "stdin")?,
        output_file: io_file(judging, "output-file", "stdout")?,
    };
    task.kind = helpers("assets/interactor")?.pop().map_or(batch, Kind::Interactive);
    (task.limits, task.checkers) = (limits(testset)?, checkers);
    task.scoring = testset::scoring(testset, &entries, style)?;
    task.build.includes = files.includes(xml, &mut warnings)?;
    task.build.needs_driver = true;
    let mut input_validators = Vec::new();
    for path in ["assets/validators/validator", "assets/validator"] {
        input_validators.extend(warnings.unless_needed(helpers(path))?.unwrap_or_default());
    }
    let problem = Problem {
        task,
        title: statement::title(xml, "english"),
        format: Format::Polygon,
        root: root.to_owned(),
        statement: warnings
            .if_readable(statement::sources(files, xml))
            .into_iter()
            .flatten()
            .next()
            .map(|(_, path)| Data::File(path)),
        input_validators,
        validator_cases: self_tests::read(files, xml, &mut warnings),
        solutions: solutions::read(files, xml, testset, &entries, &mut warnings)?,
        generators: commands(&entries, &generators),
        warnings: warnings.list,
        ..Problem::default()
    };
    Ok(Contents { problem, entries, generators })
}

fn main_testset<'a>(judging: Element<'a>, warnings: &mut Warnings) -> Result<Element<'a>> {
    let mut testsets = judging.all("testset");
    testsets.sort_by_key(|testset| !testset.is("name", "tests"));
    for other in testsets.iter().skip(1) {
        let name = other.get("name").unwrap_or_default();
        warnings.warn(other.note(format!("the testset {name} is left out: only one is judged")));
    }
    testsets.first().copied().map_or_else(|| judging.child("testset"), Ok)
}

fn limits(testset: Element<'_>) -> Result<Limits> {
    let number = |name, low, high| {
        let element = testset.child(name)?;
        element.number(&element.text(), low, high)
    };
    Ok(Limits {
        time: Duration::from_millis(number("time-limit", 1.0, 86_400_000.0)? as u64),
        memory_mib: (number("memory-limit", MIB, MIB * MIB)? / MIB).ceil() as u64,
        output_mib: ANSWER_MIB,
        ..Limits::default()
    })
}

/// The file that solutions use in place of a standard stream.
fn io_file(judging: Element<'_>, attribute: &str, stream: &str) -> Result<Option<String>> {
    match judging.get(attribute) {
        Some(name) if file_name(name.as_ref()) != name => {
            Err(judging.error(format!("expected a file name as {attribute}, found `{name}`")))
        }
        name => Ok(name.filter(|name| name != stream)),
    }
}

/// A file that the package lacks stays empty until it is generated.
fn test(entry: &DeclaredTest) -> Test {
    let data =
        |path: &Path| if path.exists() { Data::File(path.to_owned()) } else { Data::empty() };
    Test {
        name: entry.name.clone(),
        input: data(&entry.input),
        answer: data(&entry.answer),
        settings: entry.settings.clone(),
    }
}

/// Reads the executables that some test's command calls. A full package may do without them.
fn generators(files: &Files<'_>, xml: Element<'_>, entries: &[DeclaredTest]) -> Result<Generators> {
    let called: HashSet<_> = entries.iter().filter_map(|entry| entry.command.first()).collect();
    let mut generators = Generators::new();
    for executable in xml.all("files/executables/executable") {
        let source = executable.child("source")?;
        let place = files.place(source, &source.require("path")?)?;
        let stem = file_name(&place.with_extension(""));
        for name in [format!("{stem}.exe"), file_name(&place), stem] {
            if called.contains(&name) && place.exists() {
                let source = files.tool(xml, executable)?;
                generators.insert(name, LazyGenerator::new(source.clone(), source.name));
            }
        }
    }
    Ok(generators)
}

/// The commands that print one test each.
fn commands(entries: &[DeclaredTest], generators: &Generators) -> Vec<Generator> {
    let runs = entries.chunk_by(|a, b| a.command == b.command);
    let commands = runs.filter_map(|run| match run {
        [entry] if entry.from_file.is_none() => Some(Generator::Command {
            source: generators.get(entry.command.first()?)?.source.clone(),
            args: entry.command[1..].to_vec(),
            settings: entry.settings.clone(),
        }),
        _ => None,
    });
    commands.collect()
}
