//! Lays a problem out as an ICPC 2025-09 package.

use std::borrow::Cow;

use crate::bundled::Kind;
use crate::program::{BUILD_SCRIPT, Program};
use crate::{Bundled, statement};

/// The model solution, under `submissions/`.
pub(crate) const REFERENCE: &str = "accepted/reference.rs";

/// Tokens are compared without regard to case unless a package says otherwise.
const CASE_SENSITIVE: &str = "output_validator_args: [case_sensitive]\n";

/// One file of a package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageFile {
    /// Relative to the package's folder, with `/` between components.
    pub path: String,
    /// The bytes to write.
    pub contents: Cow<'static, [u8]>,
    /// Whether the file needs its executable bit.
    pub executable: bool,
}

impl Bundled {
    /// Every file of the package but the secret tests, ordered by path.
    pub fn files(&self) -> Vec<PackageFile> {
        files(self)
    }
}

fn files(problem: &Bundled) -> Vec<PackageFile> {
    let mut files = vec![
        made("problem.yaml", problem_yaml(problem)),
        made("statement/problem.en.tex", statement::tex(problem)),
        made("submissions/submissions.yaml", format!("{REFERENCE}:\n  model_solution: true\n")),
        embedded("data/sample/1.in", problem.sample_input),
    ];
    files.extend(program_files("input_validators/validate", &problem.validator));
    files.extend(submissions(problem));
    for &(name, input) in problem.invalid_inputs {
        files.push(embedded(format!("data/invalid_input/{name}.in"), input));
    }
    match problem.kind {
        Kind::Interactive { sample_dialogue, ref interactor } => {
            files.push(embedded("data/sample/1.ans", ""));
            // A sample that is displayed as a dialogue must name its downloads too.
            files.push(embedded("data/sample/1.in.download", problem.sample_input));
            files.push(embedded("data/sample/1.ans.download", ""));
            files.push(embedded("data/sample/1.interaction", sample_dialogue));
            files.extend(program_files("output_validator", interactor));
        }
        Kind::Batch { sample_answer, answer_validator, invalid_outputs, valid_outputs } => {
            files.push(embedded("data/sample/1.ans", sample_answer));
            files.push(embedded("answer_validators/answer.py", answer_validator));
            for group in ["sample", "secret", "invalid_output", "valid_output"] {
                files.push(embedded(format!("data/{group}/test_group.yaml"), CASE_SENSITIVE));
            }
            for (group, outputs) in
                [("invalid_output", invalid_outputs), ("valid_output", valid_outputs)]
            {
                for &(name, output) in outputs {
                    for (extension, text) in
                        [("in", problem.sample_input), ("ans", sample_answer), ("out", output)]
                    {
                        files.push(embedded(format!("data/{group}/{name}.{extension}"), text));
                    }
                }
            }
        }
    }
    files.sort_by(|first, second| first.path.cmp(&second.path));
    files
}

fn problem_yaml(problem: &Bundled) -> String {
    let Bundled { title, uuid, time_limit_seconds, memory_mib, .. } = problem;
    let kind = match problem.kind {
        Kind::Batch { .. } => "pass-fail",
        Kind::Interactive { .. } => "interactive",
    };
    format!(
        "problem_format_version: 2025-09
type: {kind}
name: {title}
uuid: {uuid}
limits:
  time_limit: {time_limit_seconds}.0
  memory: {memory_mib}
"
    )
}

fn program_files(folder: &'static str, program: &Program) -> impl Iterator<Item = PackageFile> {
    program.files().map(move |(name, text)| PackageFile {
        executable: name == BUILD_SCRIPT,
        ..embedded(format!("{folder}/{name}"), text)
    })
}

/// Looks no deeper than the verdict folders, so that a stray `__pycache__` stays out.
///
/// JavaScript and Java stay out too, since they fail a package in other tools on common
/// machines: BAPCtools looks for SpiderMonkey, not Node, and problemtools demands JDK 21.
fn submissions(problem: &Bundled) -> impl Iterator<Item = PackageFile> {
    let sources = problem.solutions.sources.dirs().flat_map(|verdict| verdict.files());
    let is_kept =
        |path: &str| !path.contains("/.") && !path.ends_with(".js") && !path.ends_with(".java");
    sources
        .map(|file| embedded(format!("submissions/{}", file.path().display()), file.contents()))
        .filter(move |file| is_kept(&file.path))
}

fn embedded(
    path: impl Into<String>,
    contents: &'static (impl AsRef<[u8]> + ?Sized),
) -> PackageFile {
    PackageFile { path: path.into(), contents: contents.as_ref().into(), executable: false }
}

fn made(path: &str, text: String) -> PackageFile {
    PackageFile { path: path.to_owned(), contents: text.into_bytes().into(), executable: false }
}
