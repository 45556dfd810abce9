//! Turns a source into a program, compiling it in the sandbox and caching the result.

mod class_archive;
mod compile;
mod go_library;
mod headers;
pub(crate) mod judge0;
pub(crate) mod jvm;
pub(crate) mod outputs;
mod prebuild;
mod precompiled;
mod recipe;
mod warm_compiler;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use compile::points_into;
use futures_util::{FutureExt, TryFutureExt};
pub use judge_languages::{BuildError, CompileError};
use judge_languages::{Doubt, Layout};
use judge_model::{
    Digest, Error, Explain, Key, Limits, Result, Source, SourceFile, Submission, Task, text,
};
use judge_sandbox::View;
use recipe::Recipe;

use crate::engine::Engine;
use crate::language::{EXECUTABLE, KnownCompiler};
use crate::run::{Program, host, literal, missing_layer};
use judge_store::{Stored, file_stamp};

/// The start of the `argv[0]` that makes the binary run a built-in program.
pub const BUILTIN: &str = "judge-builtin:";
const WARNINGS: &str = "compile-warnings";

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
    let mut recipe = Recipe::new(engine, source, layout, sanitize).await?;
    let is_unchecked = engine.skips_syntax_check && recipe.leave_out_syntax_check();
    let (mut key, store) = (recipe.key(), engine.store());
    if engine.is_cold {
        // A cold build is asked for to check a warm one, so it takes nothing that a warm one left.
        key = Key::new("cold").add(key).finish();
    }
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
    let kind = if is_unchecked { "unchecked-scripts" } else { "programs" };
    let stored = store.get_or_make(kind, key, make).await?;
    let missing_layer = missing_layer(&recipe.layout.files, engine.sandbox());
    let mut program = recipe.program(&source.name, key, stored)?;
    program.missing_layer = missing_layer;
    program.is_unchecked = is_unchecked;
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
    let attempt = |recipe: Recipe, is_second_try| {
        engine.progress(&format!("compiling {name}"), 0, 0);
        in_fastest_way(engine, recipe, limits, folder.clone(), is_second_try).boxed()
    };
    let files = &recipe.layout.files;
    match (attempt(recipe.clone(), false).await, recipe.newer()) {
        (Err(BuildError::Compile(first)), Some(newer)) if points_into(&first.output, files) => {
            match attempt(newer, true).await {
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

/// Fills the folder as a cold compile does, and gives the compiler's words.
async fn in_fastest_way(
    engine: &Engine,
    mut recipe: Recipe,
    limits: &Limits,
    folder: PathBuf,
    is_second_try: bool,
) -> Result<String, BuildError> {
    let limits = compile::run_limits(limits);
    let known_compiler = recipe.layout.language.as_ref().and_then(|it| it.known_compiler);
    let mut library = None;
    let warm = match known_compiler {
        _ if !recipe.compiles() => None,
        Some(KnownCompiler::Go) => {
            library = go_library::attach(engine, &mut recipe).await;
            None
        }
        _ if engine.is_cold => None,
        Some(KnownCompiler::Javac | KnownCompiler::Kotlinc) => {
            warm_compiler::compile(engine, &recipe, limits, &folder).await
        }
        None => precompiled::compile(engine, &recipe, limits, &folder, is_second_try).await,
    };
    if let Some(result) = warm {
        return result;
    }
    let compiled = compile::cold(engine, &recipe, limits, folder).await;
    if let (Err(_), Some(library)) = (&compiled, library) {
        library.check()?;
    }
    Ok(compiled?.words)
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
    let copy = |folder: &Path| {
        compile::write(folder, "judge", &fs::read(running).cannot("read this binary")?)
    };
    let stored = engine.store().get_or_make_now("binaries", file_stamp(running)?, copy).ok()?;
    Some((stored.path().join("judge"), Some(stored)))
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
        in_fastest_way(engine, recipe, &limits, folder, false).boxed().map_ok(drop)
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
