//! A submission's progress, as server-sent events. Every stream starts at the first test.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::stream;
use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;

use super::submissions::find;
use super::{Answer, Call};
use crate::service::Progress;

/// Proxies close a connection that stays silent, and only a write finds a client gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

struct Follower {
    call: Call,
    /// `None` once there is only the store to ask.
    progress: Option<watch::Receiver<Progress>>,
    status: &'static str,
    tests_sent: usize,
}

pub(super) async fn follow(call: Call) -> Answer {
    let mut progress = call.service.progress(&call.key);
    progress.iter_mut().for_each(watch::Receiver::mark_changed);
    find(&call, &call.key).await?;
    let follower = Follower { call, progress, status: "", tests_sent: 0 };
    let events = stream::unfold(Some(follower), |follower| async {
        let mut follower = follower?;
        Some(match follower.news().await {
            Some(news) => (Ok::<_, Infallible>(news), Some(follower)),
            None => (Ok(follower.end().await?), None),
        })
    });
    // The second keeps nginx from holding the events back.
    let headers =
        [(header::CONTENT_TYPE.as_str(), "text/event-stream"), ("x-accel-buffering", "no")];
    Ok((headers, Body::from_stream(events)).into_response())
}

impl Follower {
    async fn news(&mut self) -> Option<String> {
        let progress = self.progress.as_mut()?;
        match tokio::time::timeout(HEARTBEAT, progress.changed()).await {
            Ok(changed) => changed.ok()?,
            Err(_) => return Some(":\n\n".to_owned()),
        }
        let (progress, mut news) = (progress.borrow_and_update(), String::new());
        let status = if progress.started.is_some() { "running" } else { "queued" };
        if std::mem::replace(&mut self.status, status) != status {
            news += &event("status", json!({"status": status}));
        }
        for test in &progress.tests[self.tests_sent..] {
            news += &event("test", test.seen_by(self.call.is_operator));
        }
        self.tests_sent = progress.tests.len();
        Some(news)
    }

    /// Nothing if the server stopped first.
    async fn end(self) -> Option<String> {
        let record = find(&self.call, &self.call.key).await.ok();
        let whole = record.filter(|it| it.outcome.is_some())?.whole(self.call.is_operator);
        let tests = whole["report"]["tests"].as_array().into_iter().flatten().skip(self.tests_sent);
        Some(tests.map(|test| event("test", test)).chain([event("done", &whole)]).collect())
    }
}

fn event(name: &str, data: impl Serialize) -> String {
    format!("event: {name}\ndata: {}\n\n", json!(data))
}
