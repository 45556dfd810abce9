//! A request that has been let in: who sent it, and its parameters and body within their limits.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::StreamExt;
use judge_engine::blocking;
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use super::refusal::Refusal;
use crate::config::SMALL_BYTES;
use crate::listen::Sender;
use crate::record::Job;
use crate::service::Service;
use crate::shares::Share;
use crate::{input, queue};

/// A parsed value takes far more memory than its text.
const MAX_VALUES: usize = 10_000;
/// A large batch is allowed more.
const VALUES_A_SUBMISSION: usize = 40;
/// A body gets a second more for each of these that has come.
const BYTES_A_SECOND: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Role {
    Anyone,
    Client,
    Operator,
}

pub(super) struct Call {
    pub service: Arc<Service>,
    pub client: IpAddr,
    pub is_operator: bool,
    /// The part of the path that varies: a name or an id.
    pub key: String,
    pub query: Map<String, Value>,
    pub headers: HeaderMap,
    /// Only behind a lock so that a `&Call` can cross an await.
    body: std::sync::Mutex<Body>,
    /// What its body takes of the server's buffers.
    buffer: Share,
}

impl Call {
    pub(super) fn admit(
        service: Arc<Service>,
        needed: Role,
        key: String,
        request: Request,
    ) -> Result<Self, Refusal> {
        let (parts, body) = request.into_parts();
        let Sender(client) = Sender::of(&parts.extensions);
        let query = form(parts.uri.query().unwrap_or_default().as_bytes())?;
        let (headers, buffer) = (parts.headers, service.buffers.open(client));
        let body = body.into();
        let mut call =
            Self { service, client, is_operator: false, key, query, headers, body, buffer };
        let config = &call.service.config;
        let is_operator = call.presents("X-Auth-User", &config.admin_tokens);
        let is_client = config.tokens.is_empty() || call.presents("X-Auth-Token", &config.tokens);
        match needed {
            _ if is_operator => call.is_operator = true,
            Role::Anyone => {}
            _ if !is_client => {
                let cause =
                    "the token is missing or wrong; send it in X-Auth-Token or as a bearer token";
                return Err(Refusal::new(StatusCode::UNAUTHORIZED, cause));
            }
            Role::Client => {}
            Role::Operator => {
                let cause = "this needs the operator's token, JUDGE_ADMIN_TOKEN, in X-Auth-User or as a bearer token";
                return Err(Refusal::forbidden(cause));
            }
        }
        Ok(call)
    }

    /// Judge0 takes a secret from the query too. Hashes are compared in constant time.
    fn presents(&self, name: &str, secrets: &[String]) -> bool {
        let bearer = self.header(header::AUTHORIZATION.as_str()).and_then(|value| {
            let (scheme, token) = value.split_once(' ')?;
            scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
        });
        let hash = |secret: &str| blake3::hash(secret.as_bytes());
        let mut given = [self.header(name), self.param(name), bearer].into_iter().flatten();
        given.any(|given| secrets.iter().any(|secret| hash(secret) == hash(given)))
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(super) fn param(&self, name: &str) -> Option<&str> {
        self.query.get(name)?.as_str()
    }

    pub(super) fn switch(&self, name: &str) -> Result<bool, Refusal> {
        let switch = self.query.get(name).map_or(Ok(false), input::switch);
        switch.map_err(|cause| Refusal::malformed(format!("{name} {cause}")))
    }

    /// `page` and `per_page`, from 1 and at most 100.
    pub(super) fn paging(&self) -> Result<(i64, i64), Refusal> {
        let number = |name: &str, usual: i64, most: i64| match self.param(name) {
            None => Ok(usual),
            Some(text) => text.parse().ok().filter(|it| (1..=most).contains(it)).ok_or_else(|| {
                Refusal::malformed(format!(
                    "invalid {name}: {}",
                    judge_model::text::one_line(text, 40)
                ))
            }),
        };
        Ok((number("page", 1, 1 << 40)?, number("per_page", 20, 100)?))
    }

    /// Room in the queue for these jobs.
    pub(super) async fn reserve(&self, jobs: &[&Job]) -> Result<Arc<Share>, Refusal> {
        let Self { service, client, .. } = self;
        // What is owed a callback cannot be deleted, so a host that hangs would fill the disk.
        if jobs.iter().any(|job| job.callback_url().is_some())
            && service.store.callbacks_owed().await? >= service.config.queue as i64
        {
            return Err(Refusal::busy("too many callbacks are waiting to be delivered"));
        }
        let places = jobs.iter().map(|job| job.places()).sum();
        queue::reserve(service, *client, places).ok_or_else(|| Refusal::busy("queue is full"))
    }

    /// Queues the job, and gives its id once it is stored.
    pub(super) async fn submit(&self, job: Job) -> Result<String, Refusal> {
        let places = self.reserve(&[&job]).await?;
        queue::submit(&self.service, places, job).await.map_err(Refusal::unavailable)
    }

    /// Hands the body on piece by piece, unless it is too large or too slow.
    pub(super) async fn receive(
        &mut self,
        most: usize,
        mut keep: impl FnMut(&mut Share, Bytes) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let body = std::mem::take(&mut *judge_model::lock(&self.body));
        let too_large = || {
            let cause = format!("the body may have at most {} MiB", most >> 20);
            Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
        };
        if body.size_hint().lower() > most as u64 {
            return Err(too_large());
        }
        let (mut pieces, mut size) = (body.into_data_stream(), 0);
        let deadline = Instant::now() + self.service.config.client_timeout;
        loop {
            let earned = Duration::from_secs(size as u64 / BYTES_A_SECOND);
            let piece = timeout_at(deadline + earned, pieces.next()).await;
            let late = |_| {
                Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request's body arrived too slowly")
            };
            let Some(piece) = piece.map_err(late)? else { return Ok(()) };
            let piece =
                piece.map_err(|_| Refusal::malformed("the request's body is incomplete"))?;
            size += piece.len();
            if size > most {
                return Err(too_large());
            }
            keep(&mut self.buffer, piece)?;
        }
    }

    /// The body, which is a JSON object or a form.
    pub(super) async fn fields(&mut self) -> Result<Map<String, Value>, Refusal> {
        let bytes = self.body().await?;
        self.fields_in(bytes).await
    }

    pub(super) async fn body(&mut self) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::new();
        let keep = |buffer: &mut Share, piece: Bytes| {
            bytes.extend_from_slice(&piece);
            let fits = bytes.len() <= SMALL_BYTES || buffer.grow(piece.len());
            fits.then_some(())
                .ok_or_else(|| Refusal::busy("too many large requests at once; try again shortly"))
        };
        self.receive(self.service.config.max_body_bytes(), keep).await?;
        Ok(bytes)
    }

    pub(super) async fn fields_in(&self, bytes: Vec<u8>) -> Result<Map<String, Value>, Refusal> {
        let kind = self.header("content-type").unwrap_or_default().to_ascii_lowercase();
        let most_values = MAX_VALUES.max(self.service.config.max_batch * VALUES_A_SUBMISSION);
        self.compute(bytes.len() > 64 << 10, move || fields(&kind, &bytes, most_values)).await
    }

    /// Heavy work takes its turn, and leaves the runtime's thread.
    pub(super) async fn compute<T: Send + 'static>(
        &self,
        is_heavy: bool,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        if !is_heavy {
            return work();
        }
        let turn = self.service.request_turns.wait(self.client).await;
        blocking(move || (work(), turn).0).await
    }

    /// Gives back the body's room, and waits for the submission's result.
    pub(super) async fn wait_for(&mut self, id: &str) {
        self.buffer = self.service.buffers.open(self.client);
        self.service.settled(id).await;
    }
}

/// `curl -d` calls JSON a form.
fn fields(kind: &str, bytes: &[u8], most_values: usize) -> Result<Map<String, Value>, Refusal> {
    let bytes = judge_model::text::without_bom(bytes).trim_ascii_start();
    if kind.starts_with("multipart/") {
        let cause = "send JSON or a URL-encoded form";
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause));
    }
    if bytes.is_empty() || kind.contains("x-www-form-urlencoded") && !bytes.starts_with(b"{") {
        return form(bytes);
    }
    if commas(bytes) > most_values {
        return Err(too_many_values(most_values));
    }
    let parsed = serde_json::from_slice(bytes);
    parsed.map_err(|cause| {
        let cause = judge_model::text::one_line(cause.to_string(), 200);
        Refusal::malformed(format!("the body is not a JSON object: {cause}"))
    })
}

/// The commas and opening brackets outside strings, one of which comes before each value.
fn commas(json: &[u8]) -> usize {
    let (mut count, mut is_in_string, mut is_escaped) = (0, false, false);
    for &byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b',' | b'[' | b'{' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

fn form(bytes: &[u8]) -> Result<Map<String, Value>, Refusal> {
    if percent_encoding::percent_decode(bytes).decode_utf8().is_err() {
        let cause = "a form or a query must be UTF-8; send other bytes as Base64";
        return Err(Refusal::malformed(cause));
    }
    let mut pairs = form_urlencoded::parse(bytes).map(|(name, value)| (name.into(), value.into()));
    let fields = pairs.by_ref().take(MAX_VALUES).collect();
    pairs.next().map_or(Ok(fields), |_| Err(too_many_values(MAX_VALUES)))
}

fn too_many_values(most: usize) -> Refusal {
    let cause = format!("the body may hold at most {most} values");
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn what_strings_hold_is_not_counted(texts in prop::collection::vec(r#"[",\\\[{a]{0,6}"#, 1..6)) {
            prop_assert_eq!(commas(&serde_json::to_vec(&texts).unwrap()), texts.len());
        }
    }
}
