//! The two programs of a sealed dialogue. They share one folder, which holds only `judge_sealed`.
//!
//! The submission's one file is put in the working folder of each run, and its side checks the syntax.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use judge_languages::BuildError;
use judge_model::{Digest, Error, ErrorKind, Explain, Key, Result, SourceFile, Submission};
use judge_sandbox::View;

use crate::engine::Engine;
use crate::language::{Language, Warmth};
use crate::run::{Program, literal, missing_layer, open_to_all};

macro_rules! package {
    ($($name:literal)*) => {
        [$((concat!("judge_sealed/", $name, ".py"), include_str!(concat!("judge_sealed/", $name, ".py")))),*]
    };
}

pub(crate) const PACKAGE: [(&str, &str); 17] = package!(
    "__init__" "calls" "changes" "code_tests" "evidence" "handles" "kinds" "link" "names"
    "problem_code" "purity" "reference_tests" "rehearsal" "submission" "tester"
    "value_tests" "values"
);
static PACKAGE_DIGEST: LazyLock<Digest> =
    LazyLock::new(|| Key::new("sealed").add_value(PACKAGE).finish());
const SIDES: [&str; 2] = ["submission", "tester"];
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
    Some(Key::new("sealed submission").add(*PACKAGE_DIGEST).add(toolchain.identity).finish())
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
    let stored = engine.store().get_or_make_now("programs", *PACKAGE_DIGEST, write_package)?;
    let view =
        View { program: Some(stored.path().to_owned()), readable: toolchain.readable.clone() };
    let tool = literal(&toolchain.tool.to_string_lossy());
    let command = vec![tool, "{program}/submission.py".to_owned(), SOLUTION.to_owned()];
    let kind = Key::new("sealed cell").add(*PACKAGE_DIGEST).add(toolchain.identity).finish();
    let digest = Key::new("sealed program").add(kind).add(&own.contents).finish();

    let mut program = Program::new(&source.name, digest, command, view);
    let path = std::env::join_paths(toolchain.search_path()).unwrap_or_default();
    // With one seed, a set of texts has the same order on both sides, as it has in one process.
    program.env = vec![format!("PATH={}", path.to_string_lossy()), "PYTHONHASHSEED=0".to_owned()];
    program.env.extend(language.env.iter().map(|(name, value)| format!("{name}={value}")));
    program.env.push(preload("rehearsal"));
    program.language.clone_from(&language.id);
    program.runtime = language.clone();
    program.is_warm = language.warm == Some(Warmth::CPython);
    program.cell_kind = kind;
    program.copies = vec![SourceFile { path: SOLUTION.to_owned(), ..own.clone() }];
    program.missing_layer = missing_layer(&program.copies, engine.runner.sandbox());
    program.stored.push(stored);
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

fn write_package(folder: &Path) -> Result<()> {
    let write = |path: &str, text: &str| {
        let file = folder.join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(&file, text).and_then(|()| open_to_all(folder, &file))
    };
    let start = |side| format!("from judge_sealed.{side} import main\nmain()\n");
    let package = PACKAGE.iter().try_for_each(|(path, text)| write(path, text));
    package
        .and_then(|()| SIDES.iter().try_for_each(|side| write(&format!("{side}.py"), &start(side))))
        .cannot("write to the cache")
}
