//! Turns a source into a program, compiling it in the sandbox and caching the result.

mod class_archive;
mod headers;
pub(crate) mod judge0;
pub(crate) mod jvm;
pub(crate) mod outputs;
mod recipe;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use futures_util::TryFutureExt;
pub use judge_languages::{BuildError, CompileError};
use judge_languages::{Doubt, Layout};
use judge_model::{
    Digest, Error, Explain, Key, Limits, Result, Source, SourceFile, Submission, Task, Verdict,
    text,
};
use judge_sandbox::View;
use recipe::Recipe;

use crate::engine::Engine;
use crate::language::EXECUTABLE;
use crate::run::{
    FinishedRun, Invocation, Program, RunLimits, host, literal, missing_layer, open_to_all,
};
use crate::store::{Stored, file_stamp};

/// The start of the `argv[0]` that makes the binary run a built-in program.
pub const BUILTIN: &str = "judge-builtin:";
const MAX_COMPILER_OUTPUT: u64 = 16 << 10;
const WARNINGS: &str = "compile-warnings";
const WRITE: &str = "write to the cache";

/// Builds one of a problem's own programs, or takes it from the cache. Knows
/// `build` and `run` scripts, executables, built-in programs and `.ctd` files.
pub async fn build(engine: &Engine, source: &Source) -> Result<Program, BuildError> {
    let layout = Layout::new(engine.languages(), source, None)?;
    warn_of(engine, source, &layout.doubts);
    from_layout(engine, source, layout, &Limits::default(), false).await
}

pub(crate) fn warn_of(engine: &Engine, source: &Source, doubts: &[Doubt]) {
    for doubt in doubts {
        engine.warn(&format!("{}: {doubt}", source.name));
    }
}

/// Builds a submission under the task's rules, with the task's files.
pub(crate) async fn submission(
    engine: &Engine,
    task: &Task,
    source: &Submission,
    layout: Layout,
) -> Result<Program, BuildError> {
    let driver = layout.driver.clone();
    let built = from_layout(engine, source, layout, &task.limits, task.build.sanitize).await;
    match (built, driver) {
        (Err(BuildError::Compile(error)), Some(driver)) => {
            Err(BuildError::Compile(driver.explain(error)))
        }
        (built, _) => built,
    }
}

/// Whether the submission is the outputs themselves.
pub(crate) fn is_outputs(engine: &Engine, task: &Task, source: &Submission) -> bool {
    outputs::are_meant(engine, task, source)
}

pub(crate) async fn from_outputs(
    engine: &Engine,
    task: &Task,
    source: &Submission,
) -> Result<Program, BuildError> {
    outputs::as_program(engine, task, source).await
}

/// What the compiler said when it built the program.
pub(crate) fn warnings(engine: &Engine, program: &Program) -> String {
    engine.store().read(WARNINGS, program.digest).unwrap_or_default()
}

/// Covers all that building the layout depends on here.
pub(crate) async fn key_of(
    engine: &Engine,
    task: &Task,
    source: &Submission,
    layout: Layout,
) -> Option<Digest> {
    Some(Recipe::new(engine, source, layout, task.build.sanitize).await.ok()?.key())
}

pub(crate) async fn from_layout(
    engine: &Engine,
    source: &Source,
    layout: Layout,
    limits: &Limits,
    sanitize: bool,
) -> Result<Program, BuildError> {
    if let Some(program) =
        builtin(engine, source, &layout).filter(|_| !sanitize && layout.flags.is_empty())
    {
        return Ok(program);
    }
    let recipe = Recipe::new(engine, source, layout, sanitize).await?;
    let (key, store) = (recipe.key(), engine.store());
    let make = |folder: PathBuf| {
        let recipe = &recipe;
        async move {
            let refusal_key = Key::new("refusal").add(key).add_value(limits).finish();
            if let Some(words) = store.read::<String>("compile-errors", refusal_key) {
                return Err(BuildError::compile(words));
            }
            let compiled = in_either_standard(engine, recipe, &source.name, limits, folder).await;
            if let Err(BuildError::Compile(CompileError { output: words, .. })) = &compiled {
                check_compiler(engine, recipe, source, sanitize).await?;
                if is_about_source(words, &recipe.layout.files) {
                    store.write("compile-errors", refusal_key, words);
                }
            }
            let warnings = compiled?;
            if !warnings.is_empty() && !recipe.only_checks() {
                store.write(WARNINGS, key, &warnings);
            }
            Ok(())
        }
    };
    let stored = store.get_or_make("programs", key, make).await?;
    let missing_layer = missing_layer(&recipe.layout.files, engine.sandbox());
    let mut program = recipe.program(&source.name, key, stored)?;
    program.missing_layer = missing_layer;
    if recipe.starts_jvm() && store.is_shared() {
        Box::pin(class_archive::attach(engine, &recipe, &mut program)).await;
    }
    Ok(program)
}

/// The usual standard goes first, so that what it accepts keeps its meaning.
async fn in_either_standard(
    engine: &Engine,
    recipe: &Recipe,
    name: &str,
    limits: &Limits,
    folder: PathBuf,
) -> Result<String, BuildError> {
    let attempt = |mut recipe: Recipe| {
        let folder = folder.clone();
        async move {
            let header = precompile(engine, &mut recipe).await;
            engine.progress(&format!("compiling {name}"), 0, 0);
            let compiled = compile(engine, &recipe, limits, folder).await;
            if let (Err(_), Some(header)) = (&compiled, header) {
                header.check()?;
            }
            compiled
        }
    };
    let files = &recipe.layout.files;
    match (attempt(recipe.clone()).await, recipe.newer()) {
        (Err(BuildError::Compile(first)), Some(newer)) if points_into(&first.output, files) => {
            match attempt(newer).await {
                // The compiler is too old to know that standard.
                Err(BuildError::Compile(second)) if !points_into(&second.output, files) => {
                    Err(BuildError::Compile(first))
                }
                second => second,
            }
        }
        (first, _) => first,
    }
}

fn points_into(words: &str, files: &[SourceFile]) -> bool {
    files.iter().any(|file| words.contains(&format!("{}:", file.path)))
}

/// Words that point into a file are not about the moment, unless they miss something that can be installed.
fn is_about_source(words: &str, files: &[SourceFile]) -> bool {
    const MISSING: [&str; 4] = ["No such file", "not found", "cannot find", "undefined reference"];
    points_into(words, files) && !MISSING.iter().any(|sign| words.contains(sign))
}

/// An installed program such as pandoc, to be run in the sandbox on what a stranger wrote.
pub fn installed_tool(engine: &Engine, name: &str) -> Option<Program> {
    let toolchain = engine.toolchains().tool(name)?;
    let command = vec![literal(toolchain.tool.to_str()?)];
    let view = View { program: None, readable: toolchain.readable };
    Some(Program::new(name, toolchain.identity, command, view))
}

fn builtin(engine: &Engine, source: &Source, layout: &Layout) -> Option<Program> {
    let id = (engine.builtin_for)(&layout.files)?;
    let (binary, stored) = own_binary(engine)?;
    let view = View { program: None, readable: vec![binary.clone()] };
    let mut program =
        Program::new(&source.name, source.digest(), vec![literal(binary.to_str()?)], view);
    program.language =
        layout.language.as_ref().map_or(EXECUTABLE, |language| &language.id).to_owned();
    (program.argv0, program.stored) = (Some(format!("{BUILTIN}{id}")), Vec::from_iter(stored));
    Some(program)
}

/// This binary, where a sandbox that has left root can still execute it.
fn own_binary(engine: &Engine) -> Option<(PathBuf, Option<Stored>)> {
    let (binary, running) = (std::env::current_exe().ok()?, Path::new("/proc/self/exe"));
    let is_usable = |metadata: fs::Metadata| {
        metadata.permissions().mode() & 0o005 == 0o005 || !rustix::process::geteuid().is_root()
    };
    if binary.metadata().is_ok_and(is_usable) {
        return Some((binary, None));
    }
    let copy =
        |folder: &Path| write(folder, "judge", &fs::read(running).cannot("read this binary")?);
    let stored = engine.store().get_or_make_now("binaries", file_stamp(running)?, copy).ok()?;
    Some((stored.path().join("judge"), Some(stored)))
}

/// Leaves the sources and what was made of them in the folder, and gives the compiler's words.
async fn compile(
    engine: &Engine,
    recipe: &Recipe,
    limits: &Limits,
    folder: PathBuf,
) -> Result<String, BuildError> {
    let files = &recipe.layout.files;
    let Some(compiler) = recipe.compiler() else {
        files.iter().try_for_each(|file| write(&folder, &file.path, &file.contents))?;
        return Ok(String::new());
    };
    let limits = RunLimits::new(limits.compilation_time, limits.compilation_memory_mib, 2048);
    let _slot = engine.runner.slot().await;
    let mut is_second_try = false;
    let (run, mut words) = loop {
        let mut job = Invocation::new(RunLimits { tasks: 1024, ..limits }).with_sources(files)?;
        (job.keep_folder, job.merge_stderr) = (true, true);
        let run = engine.runner.run(&compiler, job).await?;
        let words = text::printable(run.stdout.head(MAX_COMPILER_OUTPUT)?).trim_end().to_owned();
        if is_second_try || !was_killed(&run, &words, files) {
            break (run, words);
        }
        is_second_try = true;
    };
    let Some(fault) = run.fault() else {
        run.copy_folder(&folder)?;
        // The copy leaves out hidden folders, in which a source may lie too.
        for file in files.iter().filter(|file| !folder.join(&file.path).exists()) {
            write(&folder, &file.path, &file.contents)?;
        }
        return Ok(words);
    };
    if was_killed(&run, &words, files) {
        let cause = "the compiler was killed twice from outside, as on a machine out of memory";
        return Err(Error::judge(format!("{cause}\n{words}").trim_end()).into());
    }
    let silent_cause = host::silent_cause(&run.lease.limits)
        .filter(|_| fault.verdict == Verdict::Rte && !points_into(&words, files));
    if fault.verdict == Verdict::Je || silent_cause.is_some() {
        let cause = fault.message + &silent_cause.unwrap_or_default();
        return Err(Error::judge(format!("the compiler {cause}\n{words}").trim_end()).into());
    }
    if words.is_empty() || run.exit_code().is_none() {
        words = format!("{words}\nthe compiler {}", fault.message).trim_start().to_owned();
    }
    Err(BuildError::compile(words))
}

/// Whether the compiler, or a tool that it reports on, ended by a kill that the judge did not send.
fn was_killed(run: &FinishedRun<'_>, words: &str, files: &[SourceFile]) -> bool {
    // What gcc, its linker driver, clang, rustc and Go say.
    const REPORTS: [&str; 5] = [
        "Killed signal terminated program",
        "terminated with signal 9",
        "unable to execute command: Killed",
        "(signal: 9, SIGKILL",
        "signal: killed",
    ];
    let is_quote = |line: &str| line.contains(" | ") || points_into(line, files);
    let is_report = |line: &str| REPORTS.iter().any(|it| line.contains(it)) && !is_quote(line);
    run.was_killed()
        || run.exit_code().is_some_and(|code| code != 0) && words.lines().any(is_report)
}

/// A compiler that fails on an empty program is the machine's fault, not the contestant's.
async fn check_compiler(
    engine: &Engine,
    recipe: &Recipe,
    source: &Source,
    sanitize: bool,
) -> Result<(), BuildError> {
    let Some(language) = &recipe.layout.language else { return Ok(()) };
    let Some(sample) = &language.sample else { return Ok(()) };
    let mut sample = Source::file(&format!("Main.{}", language.extensions[0]), sample);
    sample.language = Some(language.id.clone());
    let recipe =
        Recipe::new(engine, &sample, Layout::new(engine.languages(), &sample, None)?, sanitize)
            .await?;
    let ceilings = Vec::from_iter(host::host_limits().iter().map(|limit| limit.hard()));
    let key = Key::new("compiler works")
        .add(recipe.key())
        .add(engine.sandbox_level())
        .add_value(ceilings)
        .finish();
    let limits = Limits::default();
    let built = engine.store().get_or_make("programs", key, |folder| {
        compile(engine, &recipe, &limits, folder).map_ok(drop)
    });
    built.await.map(drop).map_err(|error| {
        let (name, cause) = (&source.name, text::one_line(error.to_string(), 400));
        let words = format!(
            "{name}: the {} compiler fails even on an empty program{}: {cause}",
            language.name,
            host::own_cause().unwrap_or_default()
        );
        Error::judge(words).into()
    })
}

/// Points the recipe at a precompiled header. Without one, compiling is only slower.
async fn precompile(engine: &Engine, recipe: &mut Recipe) -> Option<Stored> {
    let (header, key) = recipe.header().filter(|_| engine.store().is_shared())?;
    let make = |folder| async {
        engine.progress("precompiling a header, once for this compiler", 0, 0);
        compile(engine, &header, &Limits::default(), folder).await.map(drop)
    };
    let stored = engine.store().get_or_make("headers", key, make).await.ok()?;
    recipe.use_header(stored.path());
    Some(stored)
}

fn write(folder: &Path, path: &str, contents: &[u8]) -> Result<()> {
    let file = folder.join(path);
    fs::create_dir_all(file.parent().unwrap_or(folder)).cannot(WRITE)?;
    fs::write(&file, contents).and_then(|()| open_to_all(folder, &file)).cannot(WRITE)
}
