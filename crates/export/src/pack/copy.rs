//! Fixes the copy of a package that keeps its version, where only this judge would take it as it is.

use judge_engine::Engine;
use judge_model::scoring::Style;
use judge_model::text::leaf;
use judge_model::{Error, Protocol, Result, Source, is_header};

use super::adapter;
use super::tree::Tree;
use judge_formats::Overrides;
use judge_formats::files::yaml::{Yaml, read_text};
use judge_formats::icpc::{Package, is_program};
use judge_formats::jury::testlib;
use judge_formats::problem::{Format, Problem, marks};

/// Names in the legacy version, and what 2025-09 calls them. Each version's tools miss the other's.
const RENAMED_PATHS: [(&str, &str); 3] = [
    ("testdata.yaml", "test_group.yaml"),
    ("problem_statement", "statement"),
    ("output_validators", "output_validator"),
];
const LEGACY_KEYS: &str = "validator_flags validation author source_url time_multiplier \
    time_safety_margin input_validator_flags output_validator_flags";
const CURRENT_KEYS: &str =
    "credits constants time_limit time_multipliers input_validator_args output_validator_args";

/// A file or key that belongs to the other version, if the package has one.
pub(super) fn foreign_part(problem: &Problem, tree: &Tree) -> Option<String> {
    let (paths, keys) = match problem.format {
        Format::Icpc2025 => (RENAMED_PATHS.map(|(old, _)| old), LEGACY_KEYS),
        Format::IcpcLegacy => (RENAMED_PATHS.map(|(_, new)| new), CURRENT_KEYS),
        _ => return None,
    };
    tree.0.iter().find_map(|(path, file)| {
        let (top, is_data) = (path.split('/').next()?, path.starts_with("data/"));
        if paths.contains(&top) || (is_data && leaf(path) == paths[0]) {
            return Some(path.clone());
        } else if !(path == "problem.yaml" || is_data && path.ends_with(".yaml")) {
            return None;
        }
        let yaml = Yaml::parse(&read_text(&file.data, path.as_ref()).ok()?, path.as_ref()).ok()?;
        let has = |key: &&str| yaml.get(key).or_else(|| yaml.get("limits")?.get(key)).is_some();
        keys.split_whitespace().find(has).map(|key| format!("`{key}` in {path}"))
    })
}

/// Gives each program its headers, and wraps those that speak testlib's protocol.
pub(super) fn complete_programs(engine: &Engine, problem: &Problem, tree: &mut Tree) -> Result<()> {
    let quiet = Overrides::quiet();
    let package = Package::open(engine, &problem.root, &quiet)?;
    let mut folders = Vec::from_iter(
        ["input_validators", "input_format_validators", "answer_validators", "output_validators"]
            .map(str::to_owned),
    );
    folders.extend(
        package.reader.names("submissions")?.iter().map(|name| format!("submissions/{name}")),
    );
    let mut places = generator_places(&package, tree)?;
    for folder in &folders {
        let names = package.reader.names(folder)?.into_iter().filter(|name| is_program(name));
        places.extend(names.map(|name| format!("{folder}/{name}")));
    }
    places.extend(package.reader.find("output_validator")?.map(|_| "output_validator".to_owned()));

    let mut bundled = Vec::new();
    for place in places {
        // What cannot be read was warned of, and is copied as it is.
        let Ok(source) = package.program(&place) else { continue };
        let is_file = tree.0.contains_key(&place);
        let had = if is_file { 1 } else { tree.under(&format!("{place}/")).count() };
        if let Some(whole) = adapted(engine, problem, &place, &source)? {
            replace(tree, &place, &whole);
        } else if source.files.len() > had {
            replace(tree, &place, &source);
        } else {
            continue;
        }
        let folder = &place[..place.len() - leaf(&place).len()];
        bundled.extend(source.files.iter().map(|file| format!("{folder}{}", file.path)));
    }
    // Other tools take a loose header for a program that does not compile.
    let is_loose = |path: &&String| {
        is_header(path.as_ref()) && folders.iter().any(|folder| path.starts_with(folder))
    };
    for header in bundled.iter().filter(is_loose) {
        tree.0.remove(header);
    }
    Ok(())
}

/// The generators in C and C++ that `generators.yaml` gives no list of files.
fn generator_places(package: &Package, tree: &Tree) -> Result<Vec<String>> {
    let yaml = package.reader.yaml(marks::GENERATORS)?;
    let lists = yaml.as_ref().and_then(|yaml| yaml.get("generators"));
    let lists = lists.and_then(|lists| lists.entries().ok()).unwrap_or_default();
    let is_listed = |name: &str| {
        let mut files = lists.iter().flat_map(|(_, files)| files.items());
        lists.iter().any(|(key, _)| key == name)
            || files.any(|it| it.text().is_ok_and(|it| it == name))
    };
    let names = package.reader.names("generators")?.into_iter();
    let names = names.filter(|name| yaml.is_some() && is_program(name) && !is_listed(name));
    let has_code = |place: &String| {
        let mut paths = tree.under(place).map(|(rest, _)| format!("{place}{rest}"));
        paths.any(|path| [".c", ".cc", ".cpp", ".cxx"].iter().any(|end| path.ends_with(end)))
    };
    Ok(names.map(|name| format!("generators/{name}")).filter(has_code).collect())
}

/// The program as other tools must have it, if it speaks testlib's protocol.
fn adapted(
    engine: &Engine,
    problem: &Problem,
    place: &str,
    source: &Source,
) -> Result<Option<Source>> {
    let protocol = testlib::protocol(source);
    if (place.starts_with("input_") || place.starts_with("answer_")) && protocol != Protocol::Icpc {
        return adapter::input_validator(engine, source).map(Some);
    }
    let is_used = problem.task.referees().any(|helper| helper.protocol == Protocol::Testlib);
    if !(place.starts_with("output_") && protocol == Protocol::Testlib && is_used) {
        return Ok(None);
    }
    let style = problem.task.scoring.as_ref().map(|scoring| scoring.style);
    let cause = if problem.task.checkers.len() > 1 {
        "a testlib checker can be packed only if it is the one output validator"
    } else if style.is_some_and(|it| it != Style::Strict) && testlib::gives_points(source) {
        "a testlib checker's points can be packed only with the scoring keys of 2025-09"
    } else {
        return adapter::output_validator(engine, problem).map(Some);
    };
    Err(Error::at(problem.root.join(place), cause))
}

/// The folder takes the name of the file, so that whatever names the program still finds it.
pub(super) fn replace(tree: &mut Tree, place: &str, source: &Source) {
    let inside = format!("{place}/");
    tree.0.retain(|path, _| path != place && !path.starts_with(&inside));
    tree.add_files(place, &source.files);
}
