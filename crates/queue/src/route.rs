//! Which workers can take a job.
//!
//! A route is the submission's language, followed by any others that the
//! problem's checkers and interactor need: `python`, or `python + cpp`.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::time::Duration;

use async_nats::Client;
use futures_util::future::join_all;
use judge_engine::{EXECUTABLE, OUTPUTS, Session};
use judge_model::Digest;

use crate::{Queue, VERSION, subject, token};

pub(crate) const SEPARATOR: &str = " + ";
const CALL_EVERY: Duration = Duration::from_secs(1);
const CALL_TIMEOUT: Duration = Duration::from_secs(3);
/// Calls without an answer between two notes of the same wait.
const REMIND_AFTER: u32 = 30;

pub(crate) fn of(own: &str, referee_languages: &BTreeSet<String>) -> String {
    let own = taken_as(own);
    let others = referee_languages.iter().map(String::as_str).filter(|other| *other != own);
    Vec::from_iter([own].into_iter().chain(others)).join(SEPARATOR)
}

/// Outputs need no toolchain, so they go to the workers that take executables.
pub(crate) fn taken_as(language: &str) -> &str {
    if language == OUTPUTS { EXECUTABLE } else { language }
}

/// The languages that building a problem's interactor and checkers takes.
pub(crate) fn referee_languages(session: &Session) -> BTreeSet<String> {
    let sources = session.task.referees().map(|referee| &referee.source);
    let compiled = sources.filter(|source| (session.engine.builtin_for)(&source.files).is_none());
    let languages = compiled.filter_map(|source| session.language_of(source).ok());
    languages.filter(|language| language != EXECUTABLE).collect()
}

pub(crate) fn job_subject(route: &str, sender: Digest, id: Digest) -> String {
    subject(&format!("jobs.{}.{sender}.{id}", token(route)))
}

pub(crate) fn call_subject() -> String {
    subject("call")
}

pub(crate) async fn wake(client: &Client, route: String) {
    let _ = client.publish(call_subject(), route.into()).await;
}

/// Keeps calling for the routes that have jobs, and says so for as long as no worker takes one.
pub(crate) async fn watch_for_workers(
    queue: &Queue,
    routes: impl Fn() -> BTreeSet<String>,
) -> Infallible {
    let lacks = |route: String| async move {
        let call = async_nats::Request::new().payload(route.clone().into());
        let answer = queue.client.send_request(call_subject(), call.timeout(Some(CALL_TIMEOUT)));
        answer.await.is_err().then_some(route)
    };
    let (mut unanswered, mut noted) = (0, Vec::new());
    loop {
        tokio::time::sleep(CALL_EVERY).await;
        let lacking = join_all(routes().into_iter().map(lacks)).await;
        let lacking = Vec::from_iter(lacking.into_iter().flatten());
        unanswered = if lacking == noted { unanswered + 1 } else { 0 };
        if !lacking.is_empty() && unanswered % REMIND_AFTER == 0 && queue.is_connected() {
            queue.engine.note(&waiting_for(&format!("a worker that has {}", lacking.join(", "))));
        }
        noted = lacking;
    }
}

pub(crate) fn waiting_for(whom: &str) -> String {
    format!("waiting for {whom}: start `judge worker` (version {VERSION}) on this NATS server")
}
