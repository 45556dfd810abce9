//! `POST /run_code`: SandboxFusion's request and answer. A run takes its turn, but is not stored.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::Json;
use axum::response::IntoResponse;
use judge_datasets::json::Object;
use judge_model::{
    Data, ErrorKind, ExecRequest, ExecResult, Source, SourceFile, Text, Verdict, text,
};
use serde_json::{Value, json};

use super::{Answer, Call, Refusal};
use crate::config::{MAX_FILES, MAX_SOURCE_BYTES};
use crate::service::Service;
use crate::{input, queue};

const FIELDS: [&str; 8] = [
    "code",
    "language",
    "stdin",
    "run_timeout",
    "compile_timeout",
    "memory_limit_MB",
    "files",
    "fetch_files",
];
/// SandboxFusion's names for the languages that are run here as it runs them, each with ours and
/// whether it reports a compilation.
const LANGUAGES: [(&str, &str, bool); 12] = [
    ("python", "python3", false),
    ("python2", "python2", false),
    ("cpp", "cpp", true),
    ("java", "java", true),
    ("go", "go", true),
    ("rust", "rust", true),
    ("csharp", "csharp", true),
    ("nodejs", "javascript", false),
    ("bash", "shell", false),
    ("php", "php", false),
    ("ruby", "ruby", false),
    ("perl", "perl", false),
];
const USUAL_SECONDS: f64 = 10.0;

pub(super) async fn run(mut call: Call) -> Answer {
    let (body, service) = (call.body().await?, call.service.clone());
    let places = 1 + body.len() / (256 << 10);
    let read = call.compute(body.len() > 64 << 10, move || read(&service, &body));
    let (request, is_compiled) = read.await.map_err(Refusal::invalid)?;
    let service = &call.service;
    let places = queue::reserve(service, call.client, places);
    let _places = places.ok_or_else(|| Refusal::busy("queue is full"))?;
    let _turn = service.turns.wait(call.client).await;
    let result = service.backend.exec(request).await.unwrap_or_else(|error| {
        let is_own_fault = error.kind() == ErrorKind::BadSubmission;
        ExecResult::unrun(if is_own_fault { Verdict::Ce } else { Verdict::Je }, error.to_string())
    });
    Ok(Json(answer(&result, is_compiled)).into_response())
}

fn read(service: &Service, body: &[u8]) -> Result<(ExecRequest, bool), String> {
    let given = Object::parse(text::without_bom(body)).map_err(|it| format!("the body: {it}"))?;
    if let Some((name, _)) = given.0.iter().find(|(name, _)| !FIELDS.contains(&&**name)) {
        return Err(format!("the field `{}` is not known", text::one_line(name, 40)));
    }
    if given.get("fetch_files").is_some_and(|list| !list.items(1).is_ok_and(|it| it.is_empty())) {
        return Err("`fetch_files` is not supported: no file comes back from a run".to_owned());
    }
    let bytes = |name| {
        let bytes =
            given.get(name).map(|it| it.bytes().ok_or_else(|| format!("`{name}` is not text")));
        bytes.transpose()
    };
    let code = bytes("code")?.ok_or("`code` is missing")?;
    if code.len() > MAX_SOURCE_BYTES {
        return Err(format!("`code` may have at most {} MiB", MAX_SOURCE_BYTES >> 20));
    }
    let (source, is_compiled) = source(service, &given.text("language")?, code)?;
    let mut request = ExecRequest::new(source);
    request.text = Text::Exact;
    request.stdin = Data::bytes(bytes("stdin")?.unwrap_or_default());
    request.files = files(&given)?;

    let number = |name: &str, usual: f64, most: f64| {
        match given.get(name).map_or(Ok(usual.min(most)), |it| it.0.parse::<f64>()) {
            Ok(number) if number > 0.0 && number <= most => Ok(number),
            // That stands for no limit.
            Ok(-1.0) => Ok(usual.min(most)),
            _ => {
                Err(format!("`{name}` must be a number above 0, and on this server at most {most}"))
            }
        }
    };
    let (config, limits) = (&service.config, &mut request.limits);
    let time = number("run_timeout", USUAL_SECONDS, config.max_time.as_secs_f64())?;
    limits.time = Duration::from_secs_f64(time);
    let compilation_time =
        Duration::from_secs_f64(number("compile_timeout", USUAL_SECONDS, 3600.0)?);
    limits.compilation_time = limits.compilation_time.min(compilation_time);
    let most_memory = config.max_sample_memory_mib() as f64;
    limits.memory_mib =
        number("memory_limit_MB", limits.memory_mib as f64, most_memory)?.ceil() as u64;
    request.wall = Some(request.limits.time);
    request.check().map_err(|error| error.to_string())?;
    Ok((request, is_compiled))
}

fn source(service: &Service, language: &str, code: Vec<u8>) -> Result<(Source, bool), String> {
    let installed = |ours: &str| {
        let id = service.engine.languages().id_for(ours)?;
        service.languages.iter().find(|installed| installed.id == id)
    };
    let known = LANGUAGES.iter().find(|(theirs, ..)| *theirs == language);
    let Some((own, is_compiled)) = known.and_then(|it| Some((installed(it.1)?, it.2))) else {
        let usable = LANGUAGES.iter().filter(|it| installed(it.1).is_some()).map(|it| it.0);
        let (language, usable) = (text::one_line(language, 40), Vec::from_iter(usable).join(", "));
        return Err(format!("the language `{language}` is not available; choose from {usable}"));
    };
    let mut words = code.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    if language == "java" && words.any(|word| word == b"assert") {
        return Err(
            "Java runs here with `assert` switched off, so this code's checks would pass unseen"
                .to_owned(),
        );
    }
    let name = format!("Main.{}", own.extensions.first().unwrap_or(&own.id));
    Ok((Source { language: Some(own.id.clone()), ..Source::file(&name, code) }, is_compiled))
}

fn files(given: &Object<'_>) -> Result<Vec<(String, Data)>, String> {
    let Some(listed) = given.get("files") else { return Ok(Vec::new()) };
    let listed = listed.object().map_err(|cause| format!("`files`: {cause}"))?.0;
    if listed.len() > MAX_FILES {
        return Err(format!("`files` may have at most {MAX_FILES} files"));
    }
    let mut files = BTreeMap::new();
    for (path, code) in listed.into_iter().filter(|(_, code)| code.0 != "null") {
        let contents = code.text().as_deref().and_then(input::base64);
        let contents =
            contents.ok_or_else(|| format!("{}: not Base64", text::one_line(&path, 120)))?;
        files.insert(path.trim_start_matches("./").to_owned(), contents);
    }
    let files = Vec::from_iter(files.into_iter().map(|(path, it)| SourceFile::new(path, it)));
    input::check_lengths(&files)?;
    Ok(files.into_iter().map(|file| (file.path, Data::Bytes(file.contents))).collect())
}

fn answer(result: &ExecResult, is_compiled: bool) -> Value {
    let finished = |code: i32, stderr: &str| json!({"status": "Finished", "execution_time": 0.0, "return_code": code, "stdout": "", "stderr": stderr});
    let (compile_result, run_result) = match result.verdict {
        Verdict::Je => (None, None),
        Verdict::Ce => {
            let words = if result.compiler_output.is_empty() {
                &result.message
            } else {
                &result.compiler_output
            };
            // An interpreter finds a syntax error only when it runs.
            if is_compiled {
                (Some(finished(1, words)), None)
            } else {
                (None, Some(finished(1, words)))
            }
        }
        _ => (is_compiled.then(|| finished(0, &result.compiler_output)), Some(run_result(result))),
    };
    let (status, message) = match result.verdict {
        Verdict::Ac => ("Success", ""),
        Verdict::Je => ("SandboxError", &*result.message),
        _ => ("Failed", ""),
    };
    json!({
        "status": status, "message": message, "compile_result": compile_result,
        "run_result": run_result, "executor_pod_name": null, "files": {},
    })
}

fn run_result(result: &ExecResult) -> Value {
    const KILLED: i32 = -9;
    let code = result.exit_code.or(result.signal.map(|signal| -signal));
    let mut stderr = String::from_utf8_lossy(&result.stderr).into_owned();
    let (status, code) = match result.verdict {
        Verdict::Tle => ("TimeLimitExceeded", None),
        Verdict::Mle | Verdict::Ole => {
            stderr += &format!("\njudge: it {}\n", result.message);
            ("Finished", Some(KILLED))
        }
        _ => ("Finished", code),
    };
    json!({
        "status": status, "execution_time": result.wall_ms / 1000.0, "cpu_time": result.cpu_ms / 1000.0,
        "return_code": code, "stdout": String::from_utf8_lossy(&result.stdout), "stderr": stderr,
    })
}
