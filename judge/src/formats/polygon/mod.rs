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
use std::sync::Arc;
use std::time::Duration;

use super::{Overrides, plain};
use crate::data::Data;
use crate::engine::Engine;
use crate::error::Result;
use crate::problem::{Format, Generator, Helper, Limits, Problem, Protocol, Test};
use crate::scoring::Style;
use files::{Files, file_name};
use generate::Generators;
pub(crate) use statement::{Statement, extras, statements};
use testset::Entry;
use xml::Element;

pub(super) const DESCRIPTOR: &str = "problem.xml";
const MIB: f64 = 1024.0 * 1024.0;
/// How large an answer may be while it is made, before the answers decide the limit.
const ANSWER_MIB: u64 = 1024;

/// Reads the package at `root` and, unless it is only described, makes the tests that it lacks.
pub(super) async fn load(engine: &Engine, root: &Path, overrides: &Overrides) -> Result<Problem> {
    let files = Files::of(root)?;
    let describe = |element: Element<'_>| describe(root, &files, element);
    let (mut problem, entries, generators) =
        xml::read(&root.join(DESCRIPTOR), "problem", describe)?;
    // The root may lie in the cache, which would tell the reader nothing.
    let prefix = format!("{}/", root.display());
    for warning in &mut problem.warnings {
        *warning = warning.replace(&prefix, "");
    }
    if !overrides.describe_only {
        generate::complete(engine, &mut problem, &entries, &generators).await?;
    }
    problem.limits.output_mib = plain::room_for_answers(&problem.tests)?;
    // An interactor's output file may hold as much as a solution's output.
    problem.limits.validation_output_mib = problem.limits.output_mib;
    Ok(problem)
}

fn describe(
    root: &Path,
    files: &Files<'_>,
    xml: Element<'_>,
) -> Result<(Problem, Vec<Entry>, Generators)> {
    let mut warnings = Vec::new();
    let judging = xml.child("judging")?;
    if judging.get("run-count").is_some_and(|count| count != "1") {
        return Err(
            judging.error("problems that run a solution twice (run-count) are not supported")
        );
    }
    let testset = main_testset(judging, &mut warnings)?;
    let entries = testset::entries(files, testset)?;
    let generators = generators(files, xml, &entries)?;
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
    let style = match judging.is("treat-points-from-checker-as-percent", "true") {
        true => Style::Percent,
        false => Style::Points,
    };
    let problem = Problem {
        name: xml.get("short-name").unwrap_or_else(|| file_name(root)),
        title: statement::title(xml, "english"),
        format: Format::Polygon,
        root: root.to_owned(),
        statement: statement::sources(files, xml)?
            .into_iter()
            .next()
            .map(|(_, path)| Data::File(path)),
        limits: limits(testset)?,
        interactor: helpers("assets/interactor")?.pop(),
        checkers: helpers("assets/checker")?,
        input_file: io_file(judging, "input-file", "stdin")?,
        output_file: io_file(judging, "output-file", "stdout")?,
        tests: entries.iter().map(test).collect(),
        scoring: testset::scoring(testset, &entries, style)?,
        input_validators: [helpers("assets/validators/validator")?, helpers("assets/validator")?]
            .concat(),
        validator_cases: self_tests::read(files, xml, &mut warnings)?,
        solutions: solutions::read(files, xml, testset, &entries, &mut warnings)?,
        includes: files.includes(xml, &mut warnings)?,
        generators: commands(&entries, &generators),
        warnings,
        ..Problem::default()
    };
    Ok((problem, entries, generators))
}

fn main_testset<'a>(judging: Element<'a>, warnings: &mut Vec<String>) -> Result<Element<'a>> {
    let mut testsets = judging.all("testset");
    testsets.sort_by_key(|testset| !testset.is("name", "tests"));
    for other in testsets.iter().skip(1) {
        let name = other.get("name").unwrap_or_default();
        warnings.push(other.note(format!("the testset {name} is left out: only one is judged")));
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
fn test(entry: &Entry) -> Test {
    let data = |path: &Path| match path.exists() {
        true => Data::File(path.to_owned()),
        false => Data::empty(),
    };
    Test {
        name: entry.name.clone(),
        input: data(&entry.input),
        answer: data(&entry.answer),
        settings: entry.settings.clone(),
    }
}

/// Reads the executables that some test's command calls. A full package may do without them.
fn generators(files: &Files<'_>, xml: Element<'_>, entries: &[Entry]) -> Result<Generators> {
    let called: HashSet<_> = entries.iter().filter_map(|entry| entry.command.first()).collect();
    let mut generators = Generators::new();
    for executable in xml.all("files/executables/executable") {
        let source = executable.child("source")?;
        let place = files.place(source, &source.require("path")?)?;
        let stem = file_name(&place.with_extension(""));
        for name in [format!("{stem}.exe"), file_name(&place), stem] {
            if called.contains(&name) && place.exists() {
                generators.insert(name, Arc::new(files.tool(xml, executable)?));
            }
        }
    }
    Ok(generators)
}

/// The commands that print one test each.
fn commands(entries: &[Entry], generators: &Generators) -> Vec<Generator> {
    let runs = entries.chunk_by(|a, b| a.command == b.command);
    let commands = runs.filter_map(|run| match run {
        [entry] if entry.from_file.is_none() => Some(Generator::Command {
            source: generators.get(entry.command.first()?)?.clone(),
            args: entry.command[1..].to_vec(),
            settings: entry.settings.clone(),
        }),
        _ => None,
    });
    commands.collect()
}
