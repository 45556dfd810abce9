//! `judge new`.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use judge_formats::jury::testlib::{HEADER, HOME};
use judge_model::{Error, Explain, Result, SCHEMA, text};
use serde_json::json;

use super::render::{DIM, styled};
use super::{Context, Status};

/// A file's path in the package, and its text.
type File = (&'static str, &'static str);

macro_rules! starter {
    ($kind:literal: $($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../starter/", $kind, "/", $path))),)*]
    };
}

const BATCH: &[File] = starter!("batch":
    "problem.yaml",
    "statement/problem.en.md",
    "data/sample/1.ans",
    "data/sample/1.in",
    "data/sample/2.ans",
    "data/sample/2.in",
    "data/invalid_input/no-values.in",
    "data/invalid_input/too-few-values.in",
    "data/invalid_input/value-too-large.in",
    "generators/generators.yaml",
    "generators/values.py",
    "input_validators/validate.py",
    "answer_validators/validate.py",
    "submissions/accepted/prefix_sums.py",
    "submissions/accepted/running_sum.py",
    "submissions/wrong_answer/allows_empty.py",
);

const INTERACTIVE: &[File] = starter!("interactive":
    "problem.yaml",
    "statement/problem.en.md",
    "attachments/testing_tool.py",
    "data/sample/1.ans",
    "data/sample/1.in",
    "data/sample/1.interaction",
    "data/sample/1.ans.download",
    "data/sample/1.in.download",
    "data/invalid_input/n-too-large.in",
    "data/invalid_input/no-secret.in",
    "data/invalid_input/secret-above-n.in",
    "generators/game.py",
    "generators/generators.yaml",
    "input_validators/validate.py",
    "output_validator/interactor.py",
    "submissions/accepted/halving.py",
    "submissions/wrong_answer/counts_up.py",
    "submissions/wrong_answer/never_last.py",
);

const BATCH_SUBTASKS: &[File] = starter!("batch-subtasks":
    "statement/problem.en.md",
    "generators/generators.yaml",
    "submissions/submissions.yaml",
    "submissions/time_limit_exceeded/all_pairs.py",
);

const INTERACTIVE_SUBTASKS: &[File] = starter!("interactive-subtasks":
    "statement/problem.en.md",
    "generators/generators.yaml",
    "submissions/submissions.yaml",
);

const BATCH_TESTLIB: &[File] = starter!("batch-testlib":
    "generators/values.cpp",
    "input_validators/validate.cpp",
    "output_validator/check.cpp",
);

const INTERACTIVE_TESTLIB: &[File] = starter!("interactive-testlib":
    "generators/game.cpp",
    "input_validators/validate.cpp",
    "output_validator/interactor.cpp",
);

/// What each part of a package is for.
const PARTS: [(&str, &str); 13] = [
    ("problem.yaml", "the title and the limits"),
    ("statement/", "the problem statement"),
    ("data/sample/", "the sample tests"),
    ("generators/", "the secret tests, listed in generators.yaml"),
    ("input_validators/", "checks that each input follows the statement"),
    ("data/invalid_input/", "inputs that the validator must reject"),
    ("answer_validators/", "checks the format of each answer file"),
    ("output_validator/", "the checker or interactor"),
    ("attachments/", "the testing tool for contestants"),
    ("submissions/accepted/", "solutions that must pass"),
    ("submissions/wrong_answer/", "solutions that the tests must catch"),
    ("submissions/time_limit_exceeded/", "solutions that must be too slow"),
    ("submissions/submissions.yaml", "the score that each solution must get"),
];

const EXAMPLES: &str = "\
Examples:
  judge new stretch                       a problem with input and answer files
  judge new contest/guess --interactive   one whose solutions talk to an interactor
  judge new stretch --subtasks --testlib  a scored one, with its programs in C++";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The folder to create; its name may have only the letters a-z and digits
    name: PathBuf,
    /// Create an interactive problem
    #[arg(long)]
    interactive: bool,
    /// Score it by subtasks, each with its own bounds
    #[arg(long)]
    subtasks: bool,
    /// Write the validator, the generator and the checker or interactor with testlib
    #[arg(long)]
    testlib: bool,
}

impl Args {
    /// The plain package, with the files that each option lays over it.
    fn files(&self) -> Vec<(&'static str, String)> {
        let [plain, subtasks, testlib] = if self.interactive {
            [INTERACTIVE, INTERACTIVE_SUBTASKS, INTERACTIVE_TESTLIB]
        } else {
            [BATCH, BATCH_SUBTASKS, BATCH_TESTLIB]
        };
        let mut files = plain.to_vec();
        let uuid = format!("uuid: {}", uuid::Uuid::new_v4());
        let mut edits = vec![("uuid: UUID", &*uuid)];
        let mut lay_over = |layer: &[File]| {
            let stem = |path: &'static str| path.rsplit_once('.').map(|(stem, _)| stem);
            files.retain(|(old, _)| layer.iter().all(|(new, _)| stem(new) != stem(old)));
            files.extend(layer);
        };
        if self.subtasks {
            lay_over(subtasks);
            edits.push(("type: pass-fail", "type: scoring"));
            edits.push(("type: interactive", "type: [interactive, scoring]"));
        }
        if self.testlib {
            lay_over(testlib);
            edits.push((".py {seed}", ".cpp {seed}"));
        }
        let edited = |text: &str| {
            edits.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
        };
        files.into_iter().map(|(path, text)| (path, edited(text))).collect()
    }
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let folder = &args.name;
    let name = short_name(folder)?;
    let files = args.files();
    create(folder, &files)?;

    let console = &context.console;
    let path = folder.to_string_lossy();
    console.line(format_args!("Wrote {}:", text::printable(&*path)));
    for (part, purpose) in PARTS.iter().filter(|(part, _)| folder.join(part).exists()) {
        console.line(format_args!("  {part:32} {}", styled(DIM, purpose)));
    }
    if args.testlib {
        console.line(format_args!(
            "Put one copy of {HEADER} in this folder, in the one above it, or on CPATH.\nIt is at {HOME}"
        ));
    }
    // With a slash, it is never taken for a bundled problem of the same name.
    let argument = text::shell_word(&Path::new(".").join(folder).to_string_lossy());
    console.line(format_args!("Next: judge verify {}", text::printable(argument)));
    let files = Vec::from_iter(files.iter().map(|(path, _)| path));
    console.document(&json!({"schema": SCHEMA, "problem": name, "path": path, "files": files}));
    Ok(Status::Passed)
}

fn short_name(folder: &Path) -> Result<String> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let allowed =
        String::from_iter(name.chars().filter(char::is_ascii_alphanumeric)).to_lowercase();
    if !name.is_empty() && name == allowed {
        return Ok(allowed);
    }
    let rule = "a problem's name must be lower-case letters a-z and digits";
    Err(if allowed.is_empty() {
        Error::at(folder, rule)
    } else {
        Error::at(folder, format!("{rule}; try {allowed}"))
    })
}

fn create(folder: &Path, files: &[(&str, String)]) -> Result<()> {
    if let Some(parent) = folder.parent() {
        fs::create_dir_all(parent).at(parent)?;
    }
    fs::create_dir(folder).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::at(folder, "already exists; choose another name"),
        _ => Error::at(folder, error),
    })?;
    let written = files.iter().try_for_each(|file| write(folder, file));
    if written.is_err() {
        // The folder was made just now, so all that it holds is ours.
        let _ = fs::remove_dir_all(folder);
    }
    written.at(folder)
}

fn write(folder: &Path, (path, text): &(&str, String)) -> io::Result<()> {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    let mode = if text.starts_with("#!") { 0o777 } else { 0o666 };
    let mut options = fs::File::options();
    options.write(true).create_new(true).mode(mode);
    options.open(path)?.write_all(text.as_bytes())
}
