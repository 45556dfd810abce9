//! The page, and what the server says of itself.

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use judge_model::{Explain, Result};
use serde_json::{Value, json};

use super::{Answer, Call, Refusal};
use crate::health;

fn text(kind: &str, body: impl IntoResponse) -> Answer {
    Ok(([(header::CONTENT_TYPE, format!("text/{kind}; charset=utf-8"))], body).into_response())
}

pub(super) async fn page(_: Call) -> Answer {
    text("html", include_str!("../../page/index.html"))
}

pub(super) async fn page_file(call: Call) -> Answer {
    let script = match &*call.key {
        "page.css" => return text("css", include_str!("../../page/page.css")),
        "api.js" => include_str!("../../page/api.js"),
        "dom.js" => include_str!("../../page/dom.js"),
        "earlier.js" => include_str!("../../page/earlier.js"),
        "editor.js" => include_str!("../../page/editor.js"),
        "files.js" => include_str!("../../page/files.js"),
        "page.js" => include_str!("../../page/page.js"),
        "result.js" => include_str!("../../page/result.js"),
        "statement.js" => include_str!("../../page/statement.js"),
        "storage.js" => include_str!("../../page/storage.js"),
        _ => return Err(Refusal::missing("the page has no such file")),
    };
    text("javascript", script)
}

pub(super) fn openapi_document() -> Result<Value> {
    serde_saphyr::from_str(include_str!("../../openapi.yaml")).cannot("read the OpenAPI document")
}

pub(super) async fn openapi(_: Call) -> Answer {
    static DOCUMENT: std::sync::LazyLock<Result<Value>> =
        std::sync::LazyLock::new(openapi_document);
    Ok(Json(DOCUMENT.as_ref().map_err(Clone::clone)?).into_response())
}

pub(super) async fn languages(call: Call) -> Answer {
    let languages = call.service.languages.iter().map(|it| {
        json!({"id": it.id, "name": it.name, "version": it.version, "extensions": it.extensions})
    });
    Ok(Json(json!({"languages": Vec::from_iter(languages)})).into_response())
}

pub(super) async fn health(call: Call) -> Answer {
    health::check(&call.service).await.map_err(Refusal::unavailable)?;
    Ok(Json(json!({"status": "ok"})).into_response())
}

pub(super) async fn metrics(Call { service, .. }: Call) -> Answer {
    let stored = service.store.used_bytes().await? as usize;
    let gauges = [
        ("unfinished", "Submissions that are queued or running", service.live.borrow().len()),
        ("running", "Submissions that have their turn", service.turns.running()),
        ("queue_places_used", "Places taken in the queue", service.places.used()),
        ("queue_places", "Places in the queue", service.config.queue),
        ("open_connections", "Connections that are open", service.acceptor.connections.used()),
        ("store_bytes", "What the submissions take in the store", stored),
    ];
    text("plain; version=0.0.4", service.counters.render(&gauges))
}
