//! The two programs of a sealed dialogue. They share one folder, which holds only `judge_sealed`.
//!
//! The submission's one file is put in the working folder of each run, and its side checks the syntax.

use std::sync::LazyLock;

use judge_languages::BuildError;
use judge_model::{Digest, Error, ErrorKind, Key, Result, SourceFile, Submission};

use crate::engine::Engine;
use crate::kind::harness::{Files, Harness, package};
use crate::language::Language;
use crate::run::{Program, missing_layer};

pub(crate) const PACKAGE: Files = package!("judge_sealed":
    "__init__" "calls" "changes" "code_tests" "evidence" "handles" "kinds" "link" "names"
    "problem_code" "purity" "reference_tests" "rehearsal" "submission" "tester"
    "value_tests" "values"
);
const SIDES: Files = &[
    ("submission.py", "from judge_sealed.submission import main\nmain()\n"),
    ("tester.py", "from judge_sealed.tester import main\nmain()\n"),
];
static HARNESS: LazyLock<Harness> = LazyLock::new(|| Harness::new(&[PACKAGE, SIDES]));
const SOLUTION: &str = "solution.py";
/// The variable by which `fork_server.py` is told what to import before it forks.
const PRELOAD: &str = "JUDGE_PRELOAD";
/// What the data sets' prompts and harnesses import.
const USUAL_MODULES: &str = "bisect collections copy datetime fractions functools heapq itertools \
    json math operator random re statistics string typing";

/// Python 3, as the submission names it.
fn language<'a>(engine: &'a Engine, source: &Submission) -> Result<&'a Language> {
    let name = source.language.as_deref().unwrap_or("python3");
    let language = engine.languages().named(name).filter(|it| it.is_called("python3"));
    language.ok_or_else(|| {
        let cause = format!("{}: the problem's tests call Python 3, and not {name}", source.name);
        Error::new(ErrorKind::BadSubmission, cause)
    })
}

pub(crate) fn language_of(engine: &Engine, source: &Submission) -> Result<String> {
    Ok(language(engine, source)?.id.clone())
}

pub(crate) async fn key_of(engine: &Engine, source: &Submission) -> Option<Digest> {
    let toolchain = engine.toolchains().of(language(engine, source).ok()?).await.ok()?;
    Some(Key::new("sealed submission").add(HARNESS.digest).add(toolchain.identity).finish())
}

pub(crate) async fn build(engine: &Engine, source: &Submission) -> Result<Program, BuildError> {
    let language = language(engine, source).map_err(BuildError::Unavailable)?;
    let [own] = &source.files[..] else {
        let cause = "the problem's tests call one Python file";
        return Err(BuildError::unavailable(ErrorKind::BadSubmission, source, cause));
    };
    let toolchain = engine.toolchains().of(language).await.map_err(|cause| {
        let cause = format!("{} is not installed: {cause}", language.name);
        BuildError::unavailable(ErrorKind::MissingToolchain, source, cause)
    })?;
    let kind = Key::new("sealed cell").add(HARNESS.digest).add(toolchain.identity).finish();
    let command = ["submission.py", SOLUTION];
    let mut program = HARNESS.program(engine, (language, &toolchain), &source.name, command)?;
    program.digest = Key::new("sealed program").add(kind).add(&own.contents).finish();
    program.env.push(preload("rehearsal"));
    program.cell_kind = kind;
    program.copies = vec![SourceFile { path: SOLUTION.to_owned(), ..own.clone() }];
    program.missing_layer = missing_layer(&program.copies, engine.runner.sandbox());
    Ok(program)
}

/// The same interpreter, in cells that no submission has been in. It is another program for each
/// `problem`, so that no process runs the code of two.
pub(super) fn tester_for(submission: &Program, problem: Digest) -> Program {
    let command = vec![submission.command[0].clone(), "{program}/tester.py".to_owned()];
    let kind = Key::new("tester").add(submission.cell_kind).finish();
    let digest = Key::new("problem's tester").add(kind).add(problem).finish();
    let mut tester = Program::new("the tests", digest, command, submission.view.clone());
    tester.cell_kind = kind;
    let shared = submission.env.iter().filter(|variable| !variable.starts_with(PRELOAD));
    tester.env = shared.cloned().chain([preload("tester")]).collect();
    tester.is_warm = submission.is_warm;
    tester
}

/// For a whole program that a data set's harness would run with these modules in scope.
pub(crate) fn preload_usual_modules(program: &mut Program) {
    if program.is_warm {
        program.env.push(format!("{PRELOAD}={USUAL_MODULES}"));
        program.cell_kind = Key::new("preloaded").add(program.cell_kind).finish();
    }
}

/// `module` is one of the package's.
fn preload(module: &str) -> String {
    format!("{PRELOAD}={USUAL_MODULES} judge_sealed.{module}:{{program}}")
}
