//! `/api/v1/problems`.

use std::io::Write;

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use judge_model::{Explain, text};
use serde_json::json;

use super::{Answer, Call, Refusal};
use crate::config::MAX_PACKAGE_BYTES;
use crate::disks;
use crate::monitor::log;

pub(super) fn unknown(name: &str) -> String {
    format!("there is no problem called {}", text::one_line(name, 80))
}

pub(super) async fn list(call: Call) -> Answer {
    Ok(Json(json!({"problems": call.service.catalog.summaries()})).into_response())
}

pub(super) async fn show(call: Call) -> Answer {
    let catalog = &call.service.catalog;
    let offered = catalog.get(&call.key).map(|it| (it.whole.clone(), it.session.task.clone()));
    let found = offered.or_else(|| catalog.rows.whole(&call.key));
    let (mut whole, task) = found.ok_or_else(|| Refusal::missing(unknown(&call.key)))?;
    let installed = call.service.languages.iter().map(|language| &language.id);
    let allowed = installed.filter(|id| call.service.engine.languages().admits(&task, id));
    whole["languages"] = json!(Vec::from_iter(allowed));
    Ok(Json(whole).into_response())
}

pub(super) async fn upload(mut call: Call) -> Answer {
    let (service, name) = (call.service.clone(), call.key.clone());
    let status = if is_upload(&call)? { StatusCode::OK } else { StatusCode::CREATED };
    if !is_fit_name(&name) {
        return Err(Refusal::invalid("a name is 1 to 64 letters, digits, `-` or `_`"));
    }
    let (draft, mut file) = service.catalog.draft(&name).map_err(Refusal::unavailable)?;
    let keep = |_: &mut _, piece: axum::body::Bytes| {
        file.write_all(&piece).cannot("keep the package").map_err(Refusal::unavailable)
    };
    call.receive(MAX_PACKAGE_BYTES, keep).await?;
    let offered = match service.catalog.load_draft(&name, &draft).await {
        Ok(offered) => offered,
        Err(error) if disks::is_low(&service.engine) => return Err(Refusal::unavailable(error)),
        Err(error) => return Err(Refusal::invalid(error.to_string())),
    };
    let adopted = offered.clone();
    to_the_end(async move { service.catalog.adopt(adopted, draft).await }).await?;
    log("uploaded", json!({"client": call.client, "problem": name}));
    Ok((status, Json(&offered.summary)).into_response())
}

pub(super) async fn delete(call: Call) -> Answer {
    is_upload(&call)?;
    let (service, name) = (call.service.clone(), call.key.clone());
    if !to_the_end(async move { service.catalog.remove(&name).await }).await? {
        return Err(Refusal::missing(unknown(&call.key)));
    }
    log("deleted", json!({"client": call.client, "problem": call.key}));
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// A client that hangs up must not leave the store changed and the catalog as it was.
async fn to_the_end<T: Send + 'static>(
    change: impl Future<Output = judge_model::Result<T>> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::spawn(change).await.cannot("change the problem")?.map_err(Refusal::unavailable)
}

/// False if there is no such problem.
fn is_upload(Call { service, key, .. }: &Call) -> Result<bool, Refusal> {
    let offered = service.catalog.get(key);
    if service.catalog.rows.has(key) || offered.as_ref().is_some_and(|it| it.path.is_some()) {
        return Err(Refusal::conflict(format!(
            "{key} was given when the server started, so it cannot be changed here"
        )));
    }
    Ok(offered.is_some())
}

/// It becomes a file's name.
fn is_fit_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    (1..=64).contains(&name.len()) && name.bytes().all(is_plain)
}
