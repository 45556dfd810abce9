//! `/api/v1/submissions`.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::{Answer, Call, Refusal, problems};
use crate::monitor::log;
use crate::record::{Job, Record};
use crate::store::Listing;
use crate::submitted::Submitted;
use crate::{own_input, queue};

/// Judge0's tokens are no ids here.
pub(super) async fn find(call: &Call, id: &str) -> Result<Record, Refusal> {
    let record = call.service.record(call.client, id).await?;
    let record = record.filter(|record| record.job.problem().is_some());
    record.ok_or_else(|| Refusal::missing("there is no such submission"))
}

pub(super) async fn show(call: Call) -> Answer {
    Ok(Json(find(&call, &call.key).await?.whole(call.is_operator)).into_response())
}

pub(super) async fn list(call: Call) -> Answer {
    let ((page, take), problem) = (call.paging()?, call.param("problem").map(str::to_owned));
    let listing = Listing { of_judge0: false, problem, skip: (page - 1) * take, take };
    let (ids, total) = call.service.store.list(listing).await?;
    let mut submissions = Vec::new();
    for id in ids {
        submissions.extend(call.service.record(call.client, &id).await?.map(|it| it.summary()));
    }
    Ok(Json(json!({"submissions": submissions, "total": total})).into_response())
}

pub(super) async fn create(mut call: Call) -> Answer {
    let waits = call.switch("wait")?;
    let (body, service) = (call.body().await?, call.service.clone());
    let is_heavy = body.len() > 64 << 10;
    let read = move || (service.catalog.rows.job_for(&body, &service.config), body);
    let job = match call.compute(is_heavy, read).await {
        (Some(job), _) => job?,
        (None, body) => job_on_package(&call, body).await?,
    };
    let id = call.submit(job).await?;
    let mut body = json!({"id": id});
    if waits {
        call.wait_for(&id).await;
        body = find(&call, &id).await?.whole(call.is_operator);
    }
    let location = [(header::LOCATION, format!("submissions/{id}"))];
    Ok((StatusCode::CREATED, location, Json(body)).into_response())
}

async fn job_on_package(call: &Call, body: Vec<u8>) -> Result<Job, Refusal> {
    let submitted = serde_json::from_value(Value::Object(call.fields_in(body).await?));
    let mut submitted: Submitted = submitted
        .map_err(|cause| Refusal::invalid(judge_model::text::one_line(cause.to_string(), 300)))?;
    let (service, problem) = (call.service.clone(), submitted.problem.clone());
    let offered = service.catalog.get(&problem);
    let offered = offered.ok_or_else(|| Refusal::invalid(problems::unknown(&problem)))?;
    let (mut input, session) = (submitted.input.take(), offered.session.clone());
    let check = move || submitted.check(&session, &service.languages);
    let submission = call.compute(true, check).await?;
    if let Some(typed) = input.take() {
        // Validators are programs too, and take their turn with the submissions.
        let _turn = call.service.turns.wait(call.client).await;
        input = Some(own_input::check(&call.service.engine, &offered.problem, typed).await?);
    }
    Ok(Job::Judge { problem, submission, is_rejudge: false, on_row: None, input })
}

pub(super) async fn cancel(call: Call) -> Answer {
    let Record { job, outcome, .. } = find(&call, &call.key).await?;
    if outcome.is_none() {
        if matches!(job, Job::Judge { is_rejudge: true, .. }) && !call.is_operator {
            return Err(Refusal::forbidden("only the operator may cancel a rejudge"));
        }
        queue::cancel(&call.service, &call.key).await;
    }
    show(call).await
}

pub(super) async fn rejudge(call: Call) -> Answer {
    let job = find(&call, &call.key).await?.job;
    let problem = job.problem().unwrap_or_default();
    let is_on_row = matches!(job, Job::Judge { on_row: Some(_), .. });
    if !is_on_row && call.service.catalog.get(problem).is_none() {
        return Err(Refusal::conflict(problems::unknown(problem)));
    }
    let places = call.reserve(&[&job]).await?;
    if !queue::rejudge(&call.service, places, &call.key).await.map_err(Refusal::unavailable)? {
        return Err(Refusal::conflict("the submission is still being judged"));
    }
    Ok((StatusCode::ACCEPTED, Json(json!({"id": call.key}))).into_response())
}

pub(super) async fn delete(call: Call) -> Answer {
    find(&call, &call.key).await?;
    queue::cancel(&call.service, &call.key).await;
    if !call.service.store.delete(call.key.clone()).await? {
        return Err(Refusal::conflict("the submission was deleted or rejudged meanwhile"));
    }
    log("deleted", json!({"client": call.client, "id": call.key}));
    Ok(StatusCode::NO_CONTENT.into_response())
}
