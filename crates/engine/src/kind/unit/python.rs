//! Starts `judge_unit/`, the harness for pytest and unittest.
//!
//! A run's files travel as one archive, which the harness unpacks in its working folder: a line of
//! JSON that lists them, and then their contents. So the program's own folder is the same for every
//! student, and holds no test.

use std::sync::LazyLock;
use std::time::Duration;

use judge_languages::{BuildError, Layout};
use judge_model::{
    Assignment, Digest, Error, ErrorKind, Framework, Key, Result, SourceFile, Task, text,
};
use serde_json::{Value, json};

use crate::engine::Engine;
use crate::execute::{Call, execute};
use crate::kind::harness::{Files, Harness, package};
use crate::kind::sealed;
use crate::language::{Language, Toolchain};
use crate::run::{Program, missing_layer};

const PACKAGE: Files = package!("judge_unit":
    "__init__" "cases" "decorators" "failures" "folder" "gradescope" "handles" "listing" "missing" "owners"
    "plain" "pruning" "pytest_session" "reach" "remote" "run" "sources" "start" "submission" "surroundings" "survey" "tester" "visible"
    "with_pytest" "with_unittest"
);
const START: Files = &[("start.py", "from judge_unit.start import main\nmain()\n")];
static HARNESS: LazyLock<Harness> =
    LazyLock::new(|| Harness::new(&[PACKAGE, sealed::PACKAGE, START]));
const ARCHIVE: &str = ".judge-files";

async fn python(engine: &Engine) -> Result<(&Language, Toolchain)> {
    let missing = |cause| {
        Error::new(ErrorKind::MissingToolchain, format!("Python is not installed: {cause}"))
    };
    let language = engine.languages().named("python3");
    let language = language.ok_or_else(|| missing("no language is called python3".to_owned()))?;
    Ok((language, engine.toolchains().of(language).await.map_err(missing)?))
}

pub(super) async fn key_of(engine: &Engine) -> Result<Digest> {
    Ok(Key::new("unit tests").add(HARNESS.digest).add(python(engine).await?.1.identity).finish())
}

/// The harness at one of the jobs that `start.py` names, with these of the teacher's files.
pub(super) async fn program(
    engine: &Engine,
    assignment: &Assignment,
    job: &str,
    teachers: &[SourceFile],
    students: &[SourceFile],
) -> Result<Program> {
    let (language, toolchain) = python(engine).await?;
    // A warm interpreter has the framework loaded, and has seen nobody's files.
    let preloaded = match (job, assignment.framework) {
        ("submission" | "syntax", _) => "judge_unit.submission",
        (_, Framework::Pytest) if has_usual_start(assignment) => {
            "judge_unit.tester judge_unit.pytest_session"
        }
        (_, Framework::Pytest) => "judge_unit.tester judge_unit.with_pytest",
        _ => "judge_unit.tester judge_unit.with_unittest",
    };
    let kind =
        Key::new("unit cell").add(HARNESS.digest).add(toolchain.identity).add(preloaded).finish();
    let archive = archive(assignment, teachers, students);
    let mut program =
        HARNESS.program(engine, (language, &toolchain), "the tests", ["start.py", job])?;
    program.digest = Key::new("unit program").add(kind).add(&archive).finish();
    program.env.push(format!("JUDGE_PRELOAD=judge_unit.start {preloaded}:{{program}}"));
    program.cell_kind = kind;
    program.copies = vec![SourceFile::new(ARCHIVE, archive)];
    program.source_names = students.iter().map(|file| file.path.clone()).collect();
    program.missing_layer = missing_layer(students, engine.sandbox());
    Ok(program)
}

/// See `pytest_session.py`.
fn has_usual_start(assignment: &Assignment) -> bool {
    serde_json::from_str::<Value>(&assignment.setup).is_ok_and(|it| it["has_usual_start"] == true)
}

fn archive(assignment: &Assignment, teachers: &[SourceFile], students: &[SourceFile]) -> Vec<u8> {
    let listed = |files: &[SourceFile]| {
        Vec::from_iter(files.iter().map(|it| json!([it.path, it.contents.len(), it.executable])))
    };
    let head = json!({
        "teachers": listed(teachers),
        "students": listed(students),
        "framework": assignment.framework,
        "test_files": assignment.test_files,
        "student_files": assignment.student_files,
        "withheld": assignment.withheld,
        "setup": assignment.setup,
    });
    let mut archive = format!("{head}\n").into_bytes();
    for file in teachers.iter().chain(students) {
        archive.extend_from_slice(&file.contents);
    }
    archive
}

/// Where the tests import one file, a syntax error in it leaves nothing to test.
pub(super) async fn check_syntax(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    own: &Layout,
) -> Result<(), BuildError> {
    if assignment.student_files.len() > 1 || !own.main.ends_with(".py") {
        return Ok(());
    }
    let program = program(engine, assignment, "syntax", &[], &own.files[..1]).await?;
    let run =
        execute(engine, &program, Call { time: task.limits.compilation_time, ..Call::default() });
    let run = run.await?;
    match run.fault {
        None => Ok(()),
        Some((_, cause)) if run.stderr.is_empty() => {
            Err(BuildError::compile(format!("Python {cause}")))
        }
        Some(_) => Err(BuildError::compile(run.stderr.trim_end())),
    }
}

/// Has the harness study an assignment's files, with `students` in the place of a submission.
/// Gives the JSON that it prints, or how it failed.
pub async fn study_python_tests(
    engine: &Engine,
    assignment: &Assignment,
    job: &str,
    students: &[SourceFile],
    time: Duration,
) -> Result<Result<Vec<u8>, String>> {
    let program = program(engine, assignment, job, &assignment.files, students).await?;
    let run = execute(engine, &program, Call { time, ..Call::default() }).await?;
    Ok(match run.fault {
        None => Ok(run.stdout.head(u64::MAX)?),
        Some((_, cause)) => Err(text::with_last_words(&format!("Python {cause}"), &run.stderr)),
    })
}
