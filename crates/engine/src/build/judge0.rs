//! Builds a program as Judge0 does. Nothing is guessed or renamed: the compiler is given the first
//! file and the caller's flags, and the program runs in a folder that holds all of it.

use std::path::Path;

use judge_languages::{EXECUTABLE, Language, Layout};
use judge_model::{Data, Error, ErrorKind, ExecRequest, Explain, Result};

use super::{BuildError, from_layout};
use crate::engine::Engine;
use crate::run::Program;

/// A larger build is shown through read-only links, since each run would copy it.
const MAX_COPIED_BYTES: u64 = 64 << 20;
const MAX_COPIED_FILES: usize = 2000;

/// The program, and the files for its working folder.
pub(crate) async fn build(
    engine: &Engine,
    request: &ExecRequest,
    id: u32,
) -> Result<(Program, Vec<(String, Data)>), BuildError> {
    let source = &request.source;
    let Some(main) = source.files.first().map(|file| file.path.clone()) else {
        return Err(BuildError::unavailable(ErrorKind::BadSubmission, source, "it has no file"));
    };
    let has = |name: &str| source.files.iter().any(|file| file.path == name);
    let mut language = match source.language.as_deref().filter(|name| *name != EXECUTABLE) {
        Some(name) => with_judge0_commands(engine, named(engine, name)?, id).await,
        None => in_bash(named(engine, "shell")?, &main, has("compile")),
    };
    // Judge0 makes no second try.
    language.newer_standard = None;
    let layout = Layout {
        is_module: language.conventions().module_file.as_deref().is_some_and(has),
        language: Some(language),
        files: source.files.clone(),
        units: vec![main.clone()],
        main,
        flags: request.flags.clone(),
        is_submission: true,
        ..Layout::default()
    };
    let mut program = from_layout(engine, source, layout, &request.limits, false).await?;
    let files = move_to_working_folder(&mut program)?;
    Ok((program, files))
}

fn named<'a>(engine: &'a Engine, name: &str) -> Result<&'a Language, BuildError> {
    engine.languages().named(name).ok_or_else(|| {
        let cause = format!("the language `{name}` is not known");
        BuildError::Unavailable(Error::new(ErrorKind::BadSubmission, cause))
    })
}

async fn with_judge0_commands(engine: &Engine, language: &Language, id: u32) -> Language {
    let mut compile = language.judge0_compile.as_ref().unwrap_or(&language.compile).clone();
    if let Some(at) = compile.iter().position(|word| word == "{flags}") {
        let known = engine.toolchains().known_flags(language, &language.judge0_optional_flags);
        let of_id = language.judge0_flags.get(&id).cloned().unwrap_or_default();
        compile.splice(at..at, [known.await, of_id].concat());
    }
    let mut language = language.clone();
    language.compile = compile;
    if let Some(run) = language.judge0_run.take() {
        language.run = run;
    }
    language
}

/// Judge0 hands its two scripts to Bash, whatever their first lines say.
fn in_bash(shell: &Language, main: &str, has_compile_script: bool) -> Language {
    let (compile, run): (&[&str], &[&str]) = match main {
        "run" if has_compile_script => (&["{tool}", "compile"], &["{tool}", "run"]),
        "run" => (&[], &["{tool}", "run"]),
        _ => (&[], &["{program}/{main}"]),
    };
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    let mut shell = shell.clone();
    shell.compile = words(compile);
    shell.run = words(run);
    shell
}

/// Points the command at the working folder, and gives the files to copy there.
fn move_to_working_folder(program: &mut Program) -> Result<Vec<(String, Data)>> {
    const READ: &str = "read a built program";
    let Some(folder) = program.view.program.clone() else { return Ok(Vec::new()) };
    let relative = |path: &Path| Some(path.strip_prefix(&folder).ok()?.to_str()?.to_owned());
    let (mut files, mut bytes) = (Vec::new(), 0);
    // The build kept only links that lead further down, and each is copied as what it leads to.
    for entry in walkdir::WalkDir::new(&folder).follow_links(true) {
        let entry = match entry {
            Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
            entry => entry.cannot(READ)?,
        };
        if let Some(path) = relative(entry.path()).filter(|_| entry.file_type().is_file()) {
            bytes += entry.metadata().cannot(READ)?.len();
            files.push((path, Data::File(entry.into_path())));
        }
        if bytes > MAX_COPIED_BYTES || files.len() > MAX_COPIED_FILES {
            let tops = std::fs::read_dir(&folder).cannot(READ)?.flatten();
            program.links = tops.filter_map(|top| relative(&top.path())).collect();
            return Ok(Vec::new());
        }
    }
    for word in program.command.iter_mut().chain(&mut program.env) {
        *word = word.replace("{program}", "{work}");
    }
    program.links.clear();
    program.copies.retain(|copy| files.iter().all(|(path, _)| *path != copy.path));
    // Programs that bring no folder of their own can share their sandboxes.
    program.view.program = None;
    Ok(files)
}
