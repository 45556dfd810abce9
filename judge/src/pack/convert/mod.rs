//! Writes any [`Problem`] as an ICPC package of a given version.
//!
//! What the version lacks is named in a note if the pack is still of use
//! without it, and is an error if the pack would judge wrongly.

mod adapter;
mod config;
mod layout;
mod metadata;
mod statements;
mod submissions;
mod subtasks;
mod test_data;
mod validators;

use std::fmt::Display;

use super::tree::Tree;
use super::{Version, is_icpc};
use crate::engine::{Engine, Judging};
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::source::Source;
use crate::text::{self, leaf, stem};
use layout::Layout;

/// What is written anew; the rest of an ICPC package is copied.
const REWRITTEN: [&str; 14] = [
    ".timelimit",
    "data",
    "domjudge-problem.ini",
    "generators/generators.yaml",
    "graders",
    "include",
    "input_format_validators",
    "input_validators",
    "output_validator",
    "output_validators",
    "problem.yaml",
    "problem_statement",
    "statement",
    "submissions",
];

struct Conversion<'a> {
    version: Version,
    judging: Judging<'a>,
    problem: &'a Problem,
    /// The files of the package, if it is an ICPC one.
    original: &'a Tree,
    tree: Tree,
    notes: &'a mut Vec<String>,
}

pub(super) async fn to(
    version: Version,
    engine: &Engine,
    problem: &Problem,
    original: &Tree,
    notes: &mut Vec<String>,
) -> Result<Tree> {
    let mut conversion = Conversion {
        version,
        judging: Judging::new(engine, problem),
        problem,
        original,
        tree: Tree::default(),
        notes,
    };
    conversion.name_the_losses()?;
    conversion.copy_the_rest();
    let layout = Layout::of(&mut conversion)?;
    validators::write(&mut conversion)?;
    let statements = statements::write(&mut conversion, &layout)?;
    metadata::write(&mut conversion, &statements)?;
    test_data::write(&mut conversion, &layout).await?;
    submissions::write(&mut conversion, &layout).await?;
    Ok(conversion.tree)
}

impl Conversion<'_> {
    fn is_legacy(&self) -> bool {
        self.version == Version::Legacy
    }

    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Notes that the version has no equivalent of `what`, and what follows from that.
    fn lacks(&mut self, what: impl Display, so: &str) {
        self.note(format!("ICPC {} has no equivalent of {what}; {so}", self.version.name()));
    }

    fn refusal(&self, what: impl Display) -> Error {
        let hint = match (is_icpc(self.problem), self.version) {
            (true, _) => "; without --format the package keeps its version",
            (false, Version::Legacy) => "; try --format 2025-09",
            (false, Version::Current) => "",
        };
        let cause = format!(
            "cannot be written as ICPC {}, which has no equivalent of {what}{hint}",
            self.version.name()
        );
        Error::at(&self.problem.name, text::one_line(cause, 1000))
    }

    fn name_the_losses(&mut self) -> Result<()> {
        let problem = self.problem;
        let files: Vec<_> =
            problem.input_file.iter().chain(&problem.output_file).map(String::as_str).collect();
        if !files.is_empty() {
            self.lacks(
                format_args!("solutions that use the files {}", files.join(" and ")),
                "in the pack they must use stdin and stdout, so change its submissions and statement",
            );
        }
        if self.is_legacy() && problem.passes.is_some() {
            return Err(self.refusal("a multi-pass problem"));
        }
        if self.is_legacy() && !problem.languages.is_empty() {
            self.lacks("a list of languages", "the pack allows them all");
        }
        let parts = [
            (problem.input_validators.is_empty(), "an input validator"),
            (problem.accepted().is_empty(), "an accepted solution"),
        ];
        for (_, part) in parts.iter().filter(|(is_missing, _)| *is_missing) {
            self.note(format!("the pack lacks {part}, which other ICPC tools require"));
        }
        Ok(())
    }

    fn copy_the_rest(&mut self) {
        for (path, entry) in &self.original.0 {
            let top = path.split('/').next().unwrap_or(path);
            if !REWRITTEN.contains(&top) && !REWRITTEN.contains(&path.as_str()) {
                self.tree.0.insert(path.clone(), entry.clone());
            }
            if self.is_legacy() && matches!(top, "answer_validators" | "static_validator") {
                self.lacks(format_args!("{top}/"), "it is copied, but not used");
            }
            if path == "generators/generators.yaml" {
                self.note("generators.yaml is left out, as it is tied to its version; its tests are in data/");
            }
        }
        for (language, files) in &self.problem.includes {
            if self.is_legacy() && language == "default" {
                self.lacks("include/default", "it is copied, but some tools do not use it");
            }
            let folder = format!("include/{language}");
            files.iter().for_each(|file| self.tree.add_program_file(&folder, file));
        }
    }

    /// Adds a program to the folder, as one file if it is one, and returns its name there.
    fn add_program(&mut self, folder: &str, source: &Source) -> String {
        let own_name = safe_name(leaf(&source.name));
        let is_file = matches!(&source.files[..], [only] if only.path == leaf(&source.name));
        let is_taken = |name: &String| {
            self.tree
                .under(&format!("{folder}/{name}"))
                .any(|(rest, _)| rest.is_empty() || rest.starts_with('/'))
        };
        let wanted = if is_file { own_name } else { stem(&own_name).to_owned() };
        let others = (2..).map(|number| format!("{number}-{wanted}"));
        let name = std::iter::once(wanted.clone())
            .chain(others)
            .find(|name| !is_taken(name))
            .unwrap_or_default();
        if is_file {
            let mut file = source.files[0].clone();
            file.path.clone_from(&name);
            self.tree.add_program_file(folder, &file);
        } else {
            let folder = format!("{folder}/{name}");
            source.files.iter().for_each(|file| self.tree.add_program_file(&folder, file));
        }
        name
    }
}

fn is_sample(problem: &Problem, test: usize) -> bool {
    let test = &problem.tests[test];
    match is_icpc(problem) {
        true => test.name.starts_with("sample/"),
        false => test.settings.public,
    }
}

/// The name in the characters that the format allows.
fn safe_name(name: &str) -> String {
    let allowed = |(at, c): (usize, char)| match c {
        '.' | '-' if at > 0 => c,
        _ if c.is_ascii_alphanumeric() => c,
        '/' if at > 0 => '-',
        _ => '_',
    };
    name.chars().take(200).enumerate().map(allowed).collect()
}

/// Whether the program, apart from testlib itself, has one of the words in it.
fn mentions(source: &Source, words: &[&str]) -> bool {
    let mut files = source.files.iter().filter(|file| leaf(&file.path) != "testlib.h");
    files.any(|file| {
        words.iter().any(|word| memchr::memmem::find(&file.contents, word.as_bytes()).is_some())
    })
}
