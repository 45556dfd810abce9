//! Judge0's routes, with its statuses and its words for errors.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{Answer, Call, Refusal};
use crate::config::SMALL_BYTES;
use crate::judge0::{self, Fields, Language, View};
use crate::monitor::log;
use crate::queue;
use crate::record::{Job, Record};
use crate::store::Listing;

/// The release whose API this is. The official SDK looks its language ids up by it.
const VERSION: &str = "1.13.1";

pub(super) async fn create(mut call: Call) -> Answer {
    read_params(&mut call).await?;
    let (fields, waits) = (fields(&call)?, call.switch("wait")?);
    let (is_base64, given) = (is_base64(&call)?, std::mem::take(&mut call.query));
    let job = match parse(&call, given.into(), is_base64).await {
        Ok(job) => job,
        Err(faults) => return Ok((StatusCode::UNPROCESSABLE_ENTITY, Json(faults)).into_response()),
    };
    let token = call.submit(job).await?;
    let mut body = json!({"token": token});
    if waits {
        call.wait_for(&token).await;
        let shown = find(&call, &token).await?.ok_or_else(not_found)?.render(&fields, is_base64);
        body =
            shown.unwrap_or_else(|| json!({"error": not_utf8("this submission"), "token": token}));
    }
    Ok((StatusCode::CREATED, Json(body)).into_response())
}

pub(super) async fn create_batch(mut call: Call) -> Answer {
    read_params(&mut call).await?;
    let given = match call.query.remove("submissions") {
        Some(Value::Array(given)) => given,
        // A form names its fields `submissions[0][source_code]`.
        None if !call.query.keys().any(|name| name.starts_with("submissions[")) => Vec::new(),
        _ => {
            return Err(Refusal::malformed("a batch must be JSON, with an array of `submissions`"));
        }
    };
    check_batch(&call, given.len())?;
    let mut jobs = Vec::new();
    for given in given {
        jobs.push(parse(&call, given, is_base64(&call)?).await);
    }
    let (service, places) =
        (&call.service, &call.reserve(&Vec::from_iter(jobs.iter().flatten())).await?);
    let is_any_valid = jobs.iter().any(Result::is_ok);
    let entries = join_all(jobs.into_iter().map(|job| async move {
        let token = queue::submit(service, places.clone(), job?).await;
        token.map(|token| json!({"token": token})).map_err(|it| json!({"error": it.to_string()}))
    }));
    let entries = entries.await;
    let is_any_queued = entries.iter().any(Result::is_ok);
    if is_any_valid && !is_any_queued {
        return Err(Refusal::busy("cannot write to the store"));
    }
    let status = if is_any_queued { StatusCode::CREATED } else { StatusCode::UNPROCESSABLE_ENTITY };
    let entries = Vec::from_iter(entries.into_iter().map(|(Ok(entry) | Err(entry))| entry));
    Ok((status, Json(entries)).into_response())
}

pub(super) async fn show(call: Call) -> Answer {
    let (fields, view) = (fields(&call)?, find(&call, &call.key).await?.ok_or_else(not_found)?);
    let shown = view.render(&fields, is_base64(&call)?);
    Ok(Json(shown.ok_or_else(|| Refusal::malformed(not_utf8("this submission")))?).into_response())
}

pub(super) async fn show_batch(call: Call) -> Answer {
    let tokens = call.header("tokens").or(call.param("tokens")).unwrap_or_default();
    let tokens = Vec::from_iter(tokens.trim().split_terminator(',').map(str::to_owned));
    check_batch(&call, tokens.len())?;
    show_several(&call, &tokens, None).await
}

pub(super) async fn list(call: Call) -> Answer {
    let (page, take) = call.paging()?;
    let listing = Listing { of_judge0: true, problem: None, skip: (page - 1) * take, take };
    let (tokens, total) = call.service.store.list(listing).await?;
    let pages = ((total + take - 1) / take).max(1);
    let meta = json!({
        "current_page": page,
        "next_page": (page < pages).then_some(page + 1),
        "prev_page": (page > 1).then_some(page - 1),
        "total_pages": pages,
        "total_count": total,
    });
    show_several(&call, &tokens, Some(meta)).await
}

/// One submission is in memory at a time, beside the text so far.
async fn show_several(call: &Call, tokens: &[String], meta: Option<Value>) -> Answer {
    let (fields, is_base64, mut shown) = (fields(call)?, is_base64(call)?, Vec::new());
    let (mut size, mut buffer) = (0, call.service.buffers.open(call.client));
    for token in tokens {
        let one = find(call, token).await?.map(|view| view.render(&fields, is_base64));
        let needs_base64 = || Refusal::malformed(not_utf8("one or more submissions"));
        let one = one.unwrap_or(Some(Value::Null)).ok_or_else(needs_base64)?.to_string();
        size += one.len();
        if size > call.service.config.max_body_bytes() {
            let most = call.service.config.max_body_mib;
            let cause = format!(
                "the response would be over {most} MiB; ask for fewer submissions or fields"
            );
            return Err(Refusal::malformed(cause));
        }
        if size > SMALL_BYTES && !buffer.grow(one.len()) {
            return Err(Refusal::busy("too many large responses at once; try again shortly"));
        }
        shown.push(one);
    }
    let meta = meta.map(|meta| format!(",\"meta\":{meta}")).unwrap_or_default();
    let body = format!("{{\"submissions\":[{}]{meta}}}", shown.join(","));
    Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
}

pub(super) async fn delete(call: Call) -> Answer {
    let (fields, view) = (fields(&call)?, find(&call, &call.key).await?.ok_or_else(not_found)?);
    if view.result.is_none() {
        let (id, name) = view.status();
        let cause = format!("submission cannot be deleted because its status is {id} ({name})");
        return Err(Refusal::malformed(cause));
    }
    call.service.store.delete(call.key.clone()).await?;
    log("deleted", json!({"client": call.client, "id": call.key}));
    Ok(Json(view.render(&fields, true)).into_response())
}

pub(super) async fn languages(call: Call) -> Answer {
    Ok(Json(by_name(&call, |it| json!({"id": it.id, "name": it.name}))).into_response())
}

pub(super) async fn language(call: Call) -> Answer {
    let brief = |it: &Language| json!({"id": it.id, "name": it.name, "is_archived": false});
    if call.key == "all" {
        return Ok(Json(by_name(&call, brief)).into_response());
    }
    let languages = &call.service.judge0.languages;
    let language = call.key.parse().ok().and_then(|id| languages.get(&id)).ok_or_else(not_found)?;
    let mut whole = brief(language);
    whole["source_file"] = json!(language.source_file);
    (whole["compile_cmd"], whole["run_cmd"]) = (Value::Null, Value::Null);
    Ok(Json(whole).into_response())
}

fn by_name(call: &Call, show: impl Fn(&Language) -> Value) -> Value {
    let mut languages = Vec::from_iter(call.service.judge0.languages.values());
    languages.sort_by_key(|language| &language.name);
    languages.into_iter().map(show).collect()
}

pub(super) async fn statuses(_: Call) -> Answer {
    Ok(Json(judge0::statuses()).into_response())
}

pub(super) async fn config_info(call: Call) -> Answer {
    Ok(Json(call.service.judge0.config_info()).into_response())
}

pub(super) async fn system_info(_: Call) -> Answer {
    let cpus = std::thread::available_parallelism().map_or(1, usize::from).to_string();
    Ok(Json(json!({"Architecture": std::env::consts::ARCH, "CPU(s)": cpus})).into_response())
}

pub(super) async fn about(_: Call) -> Answer {
    let server = concat!("judge ", env!("CARGO_PKG_VERSION"));
    let about = json!({
        "version": VERSION, "homepage": "", "source_code": "", "maintainer": "", "server": server,
    });
    Ok(Json(about).into_response())
}

pub(super) async fn version(_: Call) -> Answer {
    Ok(VERSION.into_response())
}

pub(super) async fn workers(Call { service, .. }: Call) -> Answer {
    let (width, running) = (service.backend.width(), service.turns.running());
    let queue = json!({
        "queue": VERSION,
        "size": service.live.borrow().len().saturating_sub(running),
        "available": width,
        "idle": width.saturating_sub(running),
        "working": running.min(width),
        "paused": 0,
        "failed": 0,
    });
    Ok(Json([queue]).into_response())
}

pub(super) async fn admitted(_: Call) -> Answer {
    Ok(StatusCode::OK.into_response())
}

/// Judge0 does not tell the query's parameters from the body's.
async fn read_params(call: &mut Call) -> Result<(), Refusal> {
    let mut params = call.fields().await?;
    params.append(&mut call.query);
    call.query = params;
    Ok(())
}

async fn parse(call: &Call, given: Value, is_base64: bool) -> Result<Job, Value> {
    let is_long = |field: &Value| field.as_str().is_some_and(|text| text.len() > 64 << 10);
    let is_heavy = given["additional_files"].is_string()
        || given.as_object().is_some_and(|fields| fields.values().any(is_long));
    let service = call.service.clone();
    let parsed = call.compute(is_heavy, move || judge0::parse(&service.judge0, &given, is_base64));
    parsed.await.map(|request| Job::Exec(request.into()))
}

async fn find(call: &Call, token: &str) -> Result<Option<View>, Refusal> {
    Ok(call.service.record(call.client, token).await?.and_then(Record::into_judge0))
}

fn fields(call: &Call) -> Result<Fields, Refusal> {
    Fields::parse(call.param("fields").unwrap_or_default()).map_err(Refusal::malformed)
}

fn is_base64(call: &Call) -> Result<bool, Refusal> {
    call.switch("base64_encoded")
}

fn check_batch(call: &Call, size: usize) -> Result<(), Refusal> {
    let most = call.service.config.max_batch;
    if size == 0 {
        return Err(Refusal::malformed("there should be at least one submission in a batch"));
    }
    if size > most {
        let cause =
            format!("number of submissions in a batch should be less than or equal to {most}");
        return Err(Refusal::malformed(cause));
    }
    Ok(())
}

fn not_found() -> Refusal {
    Refusal::missing("Not Found")
}

fn not_utf8(what: &str) -> String {
    format!(
        "some attributes for {what} cannot be converted to UTF-8, use base64_encoded=true query parameter"
    )
}
