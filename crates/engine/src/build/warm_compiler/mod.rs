//! Keeps `javac` or `kotlinc` running between programs, since most of a compile is the JVM's warm-up.
//!
//! A server has a sandbox of its own, and one cold compile's limits hold for its whole life. Its
//! result stands only if the compiler accepted or refused the source in the ordinary way. After
//! anything else the server is dropped, and a cold compile decides.
//!
//! A number is four bytes, high first. A string is its length and its bytes, and a list is its
//! length and its items. The server sends 0 when it is ready. A job is a list of arguments and a list
//! of files, each a path and its contents. The answer is the exit status, what the compiler printed,
//! and the list of the files that it made.

mod arguments;

use std::io;
use std::path::{Component, Path};

use judge_languages::BuildError;
use judge_model::{Digest, Key, Limits, SourceFile};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::compile;
use super::prebuild::{Demand, Prebuild};
use super::recipe::Recipe;
use crate::config::Workload;
use crate::engine::Engine;
use crate::language::KnownCompiler;
use crate::run::{Program, Resident, RunLimits, literal};

/// A server is replaced after so many programs, or when it has used half of its time limit.
const MAX_JOBS: u32 = 100;
const MAX_ANSWER_BYTES: u64 = 256 << 20;

struct Answer {
    status: u32,
    printed: Vec<u8>,
    made: Vec<SourceFile>,
}

/// The compiler's words, or `None` if the program must be compiled cold.
pub(super) async fn compile(
    engine: &Engine,
    recipe: &Recipe,
    limits: RunLimits,
    folder: &Path,
) -> Option<Result<String, BuildError>> {
    // A problem's own programs are too few to keep a server for.
    let will_recur = engine.workload != Workload::OneProgram && recipe.layout.is_submission;
    // Where programs can reach out of their sandbox, they could read what a server remembers.
    if !will_recur || !recipe.is_contained() {
        return None;
    }
    let language = recipe.layout.language.as_ref()?;
    let (kind, files) = (language.known_compiler?, &recipe.layout.files);
    let mut server = recipe.compiler()?;
    let is_for_jvm = |word: &String| word.starts_with("-J") && language.compile.contains(word);
    let mut args = server.command.split_off(1);
    server.command.extend(args.extract_if(.., |word| is_for_jvm(word)));
    let args = arguments::for_job(kind, &args, files)?;
    let key = key_of(&server, limits);
    if engine.residents.has_failed(key) {
        return None;
    }

    let jar = server_jar(recipe).get(engine).await?.stored;
    let _slot = engine.runner.slot().await;
    let mut resident = match engine.residents.take(key).await {
        Some(resident) => resident,
        None => start(engine, server, kind, &jar.path().join("server.jar"), limits, key).await?,
    };
    let answer = ask(&mut resident, &args, files).await.ok()?;
    let used = resident.pause().await.ok().filter(|used| *used <= limits.time)?;
    let words = compile::words_of(&[resident.first_stderr()?, answer.printed].concat());
    let result = match answer.status {
        0 => compile::write_all(folder, files)
            .and_then(|()| compile::write_all(folder, &answer.made))
            .map(|()| words)
            .map_err(BuildError::from),
        1 if compile::points_into(&words, files) => Err(BuildError::compile(words)),
        _ => return None,
    };
    if resident.pauses < MAX_JOBS && used < limits.time / 2 {
        engine.residents.put(key, resident);
    }
    Some(result)
}

/// Compiles may share a server if this is equal.
fn key_of(server: &Program, limits: RunLimits) -> Digest {
    // A server's pipes wake only the runtime that started it.
    let runtime = tokio::runtime::Handle::current().id().to_string();
    let mut key = Key::new("warm compiler");
    key.add(server.cell_kind).add_value((&server.command, &server.env, &server.view.readable));
    key.add_value((limits.time, limits.memory_mib, runtime)).finish()
}

fn server_jar(recipe: &Recipe) -> Prebuild {
    let files = vec![
        SourceFile::new("build.sh", include_str!("build.sh")),
        SourceFile::new("CompileServer.java", include_str!("CompileServer.java")),
    ];
    Prebuild {
        kind: "compile-servers",
        label: "preparing a warm compiler, once for this JDK",
        recipe: recipe.with_same_tools(files, vec!["/bin/sh".to_owned(), "build.sh".to_owned()]),
        limits: compile::run_limits(&Limits::default()),
        demand: Demand::Certain,
    }
}

async fn start(
    engine: &Engine,
    mut server: Program,
    kind: KnownCompiler,
    jar: &Path,
    limits: RunLimits,
    key: Digest,
) -> Option<Resident> {
    let tool = if kind == KnownCompiler::Kotlinc { "kotlinc" } else { "javac" };
    server.command.push(format!("-J-javaagent:{}={tool}", literal(jar.to_str()?)));
    server.view.readable.push(jar.to_owned());
    let mut resident = Resident::start(&engine.runner, &server, limits).await.ok()?;
    if resident.output.read_u32().await.ok() != Some(0) {
        engine.residents.note_failure(key);
        return None;
    }
    resident.mark_start();
    Some(resident)
}

async fn ask(server: &mut Resident, args: &[String], files: &[SourceFile]) -> io::Result<Answer> {
    let number = |number: usize| (number as u32).to_be_bytes();
    let string = |bytes: &[u8]| [&number(bytes.len()), bytes].concat();
    let mut job = number(args.len()).to_vec();
    for arg in args {
        job.extend(string(arg.as_bytes()));
    }
    job.extend(number(files.len()));
    for file in files {
        job.extend(string(file.path.as_bytes()));
        job.extend(string(&file.contents));
    }
    server.input.write_all(&job).await?;

    let mut output = (&mut server.output).take(MAX_ANSWER_BYTES);
    let status = output.read_u32().await?;
    let printed = read_string(&mut output).await?;
    let mut made = Vec::new();
    for _ in 0..output.read_u32().await? {
        let path = String::from_utf8(read_string(&mut output).await?).map_err(io::Error::other)?;
        if !Path::new(&path).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        made.push(SourceFile::new(path, read_string(&mut output).await?));
    }
    Ok(Answer { status, printed, made })
}

async fn read_string(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (from.read_u32().await?, Vec::new());
    if from.take(length.into()).read_to_end(&mut bytes).await? < length as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}
