//! Finds a package's validators, grader, included files and statement.

use std::collections::BTreeMap;

use judge_model::{Data, Error, Helper, Protocol, Result, Source, SourceFile, text};

use super::package::Package;
use crate::jury::testlib;

/// Whether an entry of a folder of programs is one, and not a header or a note.
pub fn is_program(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let other = [".h", ".hh", ".hpp", ".hxx", ".md", ".txt", ".pdf", ".yaml", ".pyc"];
    !(matches!(name.as_str(), "readme" | "license" | "makefile")
        || other.iter().any(|end| name.ends_with(end)))
}

fn programs_in(package: &Package, folder: &str) -> Result<Vec<Source>> {
    let mut programs = Vec::new();
    for name in package.reader.names(folder)?.iter().filter(|name| is_program(name)) {
        programs.push(package.program(&format!("{folder}/{name}"))?);
    }
    programs.retain(|program| !program.files.is_empty());
    Ok(programs)
}

/// TPS's checkers have no place in this format, and its validators are testlib's.
fn helper(source: Source, for_tps: Protocol) -> Helper {
    let protocol = Some(testlib::protocol(&source)).filter(|found| *found != Protocol::Cms);
    Helper { source, protocol: protocol.unwrap_or(for_tps) }
}

pub(super) fn input_validators(package: &Package) -> Result<Vec<Helper>> {
    let mut validators = programs_in(package, "input_validators")?;
    validators.extend(programs_in(package, "input_format_validators")?);
    Ok(validators.into_iter().map(|source| helper(source, Protocol::Testlib)).collect())
}

pub(super) fn answer_validators(package: &Package) -> Result<Vec<Source>> {
    programs_in(package, "answer_validators")
}

/// The checkers, and last the interactor.
pub(super) fn output_validators(package: &Package) -> Result<Vec<Helper>> {
    let config = &package.config;
    let found = match single_validator(package)? {
        Some(validator) => vec![validator],
        None => programs_in(package, "output_validators")?,
    };
    match (config.custom_validation, &config.special_script) {
        (_, Some(script)) if found.is_empty() => {
            let cause =
                format!("the DOMjudge script `{}` is not in the package", script.escape_default());
            Err(Error::at(package.reader.path("domjudge-problem.ini"), cause))
        }
        (Some(true), _) if found.is_empty() => {
            let cause = "it needs an output validator, but output_validator/ and output_validators/ hold none";
            Err(Error::at(package.reader.path("problem.yaml"), cause))
        }
        (Some(false), None) if !found.is_empty() => {
            package.reader.alert("the output validator is not used, since a legacy problem.yaml must say `validation: custom`");
            Ok(Vec::new())
        }
        _ if found.len() > 1 && (config.interactive || config.passes.is_some()) => {
            let cause =
                "an interactive or multi-pass problem must have exactly one output validator";
            Err(Error::at(package.reader.path("output_validators"), cause))
        }
        _ => {
            let apart = |one| if config.interactive { testlib::apart(one) } else { vec![one] };
            Ok(found.into_iter().flat_map(apart).map(|one| helper(one, Protocol::Icpc)).collect())
        }
    }
}

/// `output_validator/` is the program, or in drafts holds its folder.
fn single_validator(package: &Package) -> Result<Option<Source>> {
    const FOLDER: &str = "output_validator";
    let mut names = package.reader.names(FOLDER)?;
    names.retain(|name| is_program(name));
    match &names[..] {
        [] => Ok(None),
        [only] if package.reader.path(FOLDER).join(only).is_dir() => {
            package.program(&format!("{FOLDER}/{only}")).map(Some)
        }
        _ => package.program(FOLDER).map(Some),
    }
}

pub(super) fn grader(package: &Package) -> Result<Source> {
    let found = programs_in(package, "graders")?;
    let cause = format!("`grading: custom` needs exactly one grader here, not {}", found.len());
    let [grader] =
        found.try_into().map_err(|_| Error::at(package.reader.path("graders"), cause))?;
    Ok(grader)
}

pub(super) fn includes(package: &Package) -> Result<BTreeMap<String, Vec<SourceFile>>> {
    let mut includes = BTreeMap::new();
    for language in package.reader.names("include")? {
        let folder = format!("include/{language}");
        if package.reader.path(&folder).is_dir() {
            includes.insert(language, package.program(&folder)?.files);
        } else if is_program(&language) || language.contains(".h") {
            package.reader.alert(format!(
                "{folder}: ignored, since it is not in a language's folder or in include/default"
            ));
        }
    }
    Ok(includes)
}

/// What contestants get to try their solutions with, where BAPCtools looks for it.
pub(super) fn testing_tool(package: &Package) -> Result<Option<Source>> {
    let mut names = package.reader.names("attachments")?.into_iter();
    let name = names.find(|name| text::stem(name) == "testing_tool" && is_program(name));
    name.map(|name| package.program(&format!("attachments/{name}"))).transpose()
}

/// English before other languages, and Markdown before LaTeX.
pub(super) fn statement(package: &Package) -> Result<Option<Data>> {
    let mut found = Vec::new();
    for folder in ["statement", "problem_statement"] {
        for name in package.reader.names(folder)? {
            let (language, kind) = match name.split('.').collect::<Vec<_>>()[..] {
                ["problem", kind @ ("md" | "tex")] => ("en", kind),
                ["problem", language, kind @ ("md" | "tex")] => (language, kind),
                _ => continue,
            };
            found.push((language != "en", kind != "md", format!("{folder}/{name}")));
        }
    }
    let Some((_, _, best)) = found.into_iter().min() else {
        return Ok(None);
    };
    let constants = &package.config.constants;
    if constants.is_empty() {
        return Ok(package.reader.find(&best)?.filter(|path| path.is_file()).map(Data::File));
    }
    let text = package.reader.text(&best)?;
    text.map(|text| constants.expand_text(&text).map(Data::bytes)).transpose()
}

/// Names the parts that other judges use and this one does not.
pub(super) fn warn_of_unsupported(package: &Package) -> Result<()> {
    if !package.reader.names("static_validator")?.is_empty() {
        package.reader.alert("static_validator: static validators are not supported; it is not run, and gives no score");
    }
    for folder in ["input_visualizer", "output_visualizer"] {
        if package
            .reader
            .if_readable(package.reader.names(folder))
            .is_some_and(|names| !names.is_empty())
        {
            package.reader.warn(format!("{folder}: not supported, and so not run"));
        }
    }
    Ok(())
}
