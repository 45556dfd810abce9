//! A submission's progress, as server-sent events. Every stream starts at the first test.

use std::time::Duration;

use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;

use super::submissions::find;
use super::{Answer, Call};
use crate::service::Progress;

/// Proxies close a connection that stays silent, and only a write finds a client gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

type Events = Vec<Result<Event, axum::Error>>;

struct Follower {
    call: Call,
    /// `None` once there is only the store to ask.
    progress: Option<watch::Receiver<Progress>>,
    status: &'static str,
    tests_sent: usize,
}

pub(super) async fn follow(call: Call) -> Answer {
    let mut progress = call.service.progress(&call.key);
    if let Some(progress) = &mut progress {
        progress.mark_changed();
    }
    find(&call, &call.key).await?;
    let follower = Follower { call, progress, status: "", tests_sent: 0 };
    let batches = stream::unfold(Some(follower), |follower| async {
        let mut follower = follower?;
        Some(match follower.news().await {
            Some(news) => (news, Some(follower)),
            None => (follower.end().await?, None),
        })
    });
    let events = Sse::new(batches.flat_map(stream::iter));
    // The header keeps nginx from holding the events back.
    let headers = [("x-accel-buffering", "no")];
    Ok((headers, events.keep_alive(KeepAlive::new().interval(HEARTBEAT))).into_response())
}

impl Follower {
    async fn news(&mut self) -> Option<Events> {
        let progress = self.progress.as_mut()?;
        progress.changed().await.ok()?;
        let (progress, mut news) = (progress.borrow_and_update(), Events::new());
        let status = if progress.started.is_some() { "running" } else { "queued" };
        if std::mem::replace(&mut self.status, status) != status {
            news.push(event("status", json!({"status": status})));
        }
        for test in &progress.tests[self.tests_sent..] {
            news.push(event("test", test.seen_by(self.call.is_operator)));
        }
        self.tests_sent = progress.tests.len();
        Some(news)
    }

    /// Nothing if the server stopped first.
    async fn end(self) -> Option<Events> {
        let record = find(&self.call, &self.call.key).await.ok();
        let whole = record.filter(|it| it.outcome.is_some())?.whole(self.call.is_operator);
        let tests = whole["report"]["tests"].as_array().into_iter().flatten().skip(self.tests_sent);
        Some(tests.map(|test| event("test", test)).chain([event("done", &whole)]).collect())
    }
}

fn event(name: &str, data: impl Serialize) -> Result<Event, axum::Error> {
    Event::default().event(name).json_data(data)
}
