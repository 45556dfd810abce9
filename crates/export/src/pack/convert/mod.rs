//! Writes any [`Problem`] as an ICPC package of a given version.
//!
//! What the version lacks is named in a note if the pack is still of use
//! without it, and is an error if the pack would judge wrongly.

mod config;
mod layout;
mod metadata;
mod olympiad;
mod statements;
mod submissions;
mod subtasks;
mod test_data;
mod validators;

use std::fmt::Display;

use config::Config;
use judge_engine::Engine;
use judge_model::compare::IGNORE_CASE;
use judge_model::text::{leaf, stem};
use judge_model::{Error, Kind, Remedy, Result, Source, SourceFile, text};
use layout::Layout;

use super::Version;
use super::tree::Tree;
use judge_formats::Problem;
use judge_formats::files::yaml;
use judge_formats::jury::Jury;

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
    jury: Jury<'a>,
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
    let problem = &olympiad::narrowed(problem, notes);
    let mut conversion = Conversion {
        version,
        jury: Jury::new(engine, problem),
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
        let version = self.version.name();
        let cause =
            format!("cannot be written as ICPC {version}, which has no equivalent of {what}");
        let error = Error::at(&self.problem.task.name, text::one_line(cause, 1000));
        if self.problem.is_icpc() {
            error.with_remedy(Remedy::KeepFormatVersion)
        } else if self.is_legacy() {
            error.with_remedy(Remedy::UseCurrentFormat)
        } else {
            error
        }
    }

    fn name_the_losses(&mut self) -> Result<()> {
        let problem = self.problem;
        let beyond = match problem.task.kind {
            Kind::Communication { processes: 2.., .. } => Some("several processes of one solution"),
            Kind::Communication { opens_fifos: true, .. } => {
                Some("a solution that is given FIFOs to open")
            }
            Kind::TwoSteps => Some("a solution that runs in two steps, with a file between them"),
            Kind::Unit { .. } => Some("unit tests"),
            _ if problem.task.ignores_exit_status => Some("ignoring the exit status"),
            _ if problem.task.build.python_harness.is_some() => Some("omitting prompts"),
            _ => problem.task.tests.iter().find_map(|test| {
                let is_ours = |arg: &String| arg.starts_with("match_") || arg == IGNORE_CASE;
                let is_compared = problem.task.referees().next().is_none();
                match &*test.settings {
                    settings if !settings.outputs.is_empty() => Some("output files to check"),
                    settings if is_compared && settings.checker_args.iter().any(is_ours) => {
                        Some("this way to match output")
                    }
                    _ => None,
                }
            }),
        };
        if let Some(what) = beyond {
            let cause =
                format!("cannot be written as an ICPC package, which has no equivalent of {what}");
            return Err(Error::at(&problem.task.name, cause));
        } else if self.is_legacy() && matches!(problem.task.kind, Kind::OutputOnly { .. }) {
            return Err(self.refusal("an output-only task"));
        }
        let files: Vec<_> = problem.task.io_files();
        if !files.is_empty() {
            self.lacks(
                format_args!("solutions that use the files {}", files.join(" and ")),
                "in the pack they must use stdin and stdout, so change its submissions and statement",
            );
        }
        if self.is_legacy() && problem.task.passes.is_some() {
            return Err(self.refusal("a multi-pass problem"));
        }
        if self.is_legacy() && !problem.task.build.languages.is_empty() {
            self.lacks("a list of languages", "the pack allows them all");
        }
        let old = problem.solutions.iter().map(|solution| &solution.source);
        let mut old =
            old.filter(|source| matches!(source.language.as_deref(), Some("cpp11" | "cpp14")));
        if let Some(source) = old.next() {
            let so =
                format!("those before C++17, such as {}, may need changes to compile", source.name);
            self.lacks("a C++ standard for each solution", &so);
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
        for (language, files) in &self.problem.task.build.includes {
            if self.is_legacy() && language == "default" {
                self.lacks("include/default", "it is copied, but some tools do not use it");
            }
            self.tree.add_files(&format!("include/{language}"), files);
        }
    }

    /// An empty one needs no file.
    fn add_config(&mut self, path: impl Into<String>, config: &Config) -> Result<()> {
        if !config.is_empty() {
            self.tree.add_text(path, &yaml::to_text(config)?);
        }
        Ok(())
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
        let mut names = std::iter::once(wanted.clone()).chain(others);
        let name = names.find(|name| !is_taken(name)).unwrap_or_default();
        if is_file {
            let file = SourceFile { path: name.clone(), ..source.files[0].clone() };
            self.tree.add_files(folder, &[file]);
        } else {
            self.tree.add_files(&format!("{folder}/{name}"), &source.files);
        }
        name
    }
}

fn is_sample(problem: &Problem, test: usize) -> bool {
    let test = &problem.task.tests[test];
    if problem.is_icpc() { test.name.starts_with("sample/") } else { test.settings.public }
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
