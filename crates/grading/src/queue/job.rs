//! Carries out one job on a worker.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_nats::jetstream::{AckKind, Message};
use futures_util::future::join_all;
use judge_engine::{Engine, Session};
use judge_model::{Digest, Error, Explain, Result, Verdict, lock, text};
use tokio::sync::{Mutex, RwLock};

use super::message::{Assignment, Reply, Request};
use super::{Queue, RETRY_AFTER, pieces, replies_subject};
use crate::journal::Origin;
use crate::work;
use crate::work::Finding;

/// How many workers may try a job before it ends as JE.
const MAX_TRIES: i64 = 3;
pub(super) const HEARTBEAT: Duration = Duration::from_millis(500);

pub(super) struct Worker<'a> {
    pub engine: &'a Engine,
    pub queue: &'a Queue,
    /// Locked while one is fetched, so that no two jobs fetch the same.
    /// Each lasts only while a job uses it, so that the cache can evict its tests.
    pub sessions: Mutex<BTreeMap<Digest, Weak<Session>>>,
    /// A job that another worker left unfinished runs alone, so that if it
    /// kills this one too, no other job shares the blame.
    pub turn: RwLock<()>,
    /// The jobs under way, by subject.
    pub held: std::sync::Mutex<BTreeMap<String, Message>>,
}

pub(super) fn deliveries(message: &Message) -> i64 {
    message.info().map_or(1, |info| info.delivered)
}

impl Worker<'_> {
    pub async fn carry_out(&self, message: Message) {
        let (id, tries) =
            (message.subject.rsplit('.').next().unwrap_or_default(), deliveries(&message));
        lock(&self.held).insert(message.subject.to_string(), message.clone());
        self.engine.note(&format!("job {id} started (try {tries})"));
        let outcome = tokio::select! {
            outcome = self.answer(&message.payload, tries) => outcome,
            never = self.keep_lease(&message) => match never {},
        };
        match outcome {
            Ok(summary) => {
                let ack = || async { message.double_ack().await.cannot("finish a job") };
                // At worst the job is done again, and its sender ignores the second reply.
                let _ = self.queue.persist(ack).await;
                if let Ok(Request::Stored(digest)) = serde_json::from_slice(&message.payload) {
                    self.queue.objects.remove(digest).await;
                }
                self.engine.note(&format!("job {id} {summary}"));
            }
            Err(error) => {
                let _ = message.ack_with(AckKind::Nak(Some(RETRY_AFTER))).await;
                self.engine.note(&format!("job {id} handed back: {error}"));
            }
        }
        lock(&self.held).remove(message.subject.as_str());
        self.engine.store().tidy();
    }

    /// Takes the unfinished jobs off the queue, so that they are sent afresh.
    /// Handing them back would count against them, as if they had killed this worker.
    pub async fn give_up_all(&self) {
        let held = std::mem::take(&mut *lock(&self.held));
        join_all(held.values().map(|message| message.double_ack())).await;
    }

    async fn keep_lease(&self, message: &Message) -> Infallible {
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            if self.queue.is_connected() {
                let _ = message.ack_with(AckKind::Progress).await;
            }
        }
    }

    /// Says what became of the job. One that is dropped is sent afresh if it is still wanted.
    async fn answer(&self, payload: &[u8], tries: i64) -> Result<String> {
        let mut request = serde_json::from_slice(payload).ok();
        if let Some(Request::Stored(digest)) = request {
            match self.queue.persist(|| self.queue.objects.read(digest)).await {
                Ok(json) => {
                    request = serde_json::from_slice(&json).ok().map(|(_, it): (String, _)| it)
                }
                Err(error) => return Ok(format!("dropped: {error}")),
            }
        }
        match request {
            Some(Request::Grade(job)) => self.grade(&job, tries).await,
            Some(Request::Serve { inbox, order }) => self.obey(&inbox, order, tries).await,
            _ => Ok("dropped: it is not a job".to_owned()),
        }
    }

    /// The outer error hands the job back for another try, and the inner one is its last word.
    pub async fn attempt<T>(
        &self,
        tries: i64,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Result<T>> {
        let done = match tries {
            ..=1 => {
                let _shared = self.turn.read().await;
                work.await
            }
            2..=MAX_TRIES => {
                let _alone = self.turn.write().await;
                work.await
            }
            _ => Err(Error::judge(format!(
                "given up: {MAX_TRIES} workers died or failed while judging this submission"
            ))),
        };
        if tries < MAX_TRIES { done.map(Ok) } else { Ok(done) }
    }

    /// Judges the job and stores what it found on the server.
    async fn grade(&self, job: &Assignment, tries: i64) -> Result<String> {
        const ACTION: &str = "send results to the NATS server";
        let (origin, findings) =
            self.attempt(tries, self.judge(job)).await?.unwrap_or_else(|error| {
                (Origin::default(), vec![Finding::Unrun(Verdict::Je, error.to_string())])
            });
        let summary = match findings.as_slice() {
            [Finding::Unrun(verdict, _)] => verdict.to_string(),
            tests => text::count(tests.len(), "test"),
        };
        for piece in pieces::cut(&self.queue.client, &Reply { job: job.id, origin, findings })? {
            let send = || async {
                let to = replies_subject(job.grading);
                let sent = self.queue.jetstream.publish(to, piece.clone().into());
                sent.await.cannot(ACTION)?.await.cannot(ACTION)
            };
            self.queue.persist(send).await?;
        }
        Ok(format!("done: {summary}"))
    }

    async fn judge(&self, job: &Assignment) -> Result<(Origin, Vec<Finding>)> {
        let session = self.session(job.task).await?;
        let fetch = || self.queue.objects.get_value(self.engine.store(), job.submission);
        let submission = self.queue.persist(fetch).await?;
        let toolchain = session.build_key(&submission).await.map(|key| key.to_string());
        let mut findings = Vec::new();
        work::judge(&session, submission, job.tests.clone(), |found| findings.push(found)).await;
        Ok((Origin::new(self.engine, toolchain.unwrap_or_default()), findings))
    }

    pub async fn session(&self, digest: Digest) -> Result<Arc<Session>> {
        let mut sessions = self.sessions.lock().await;
        let known = sessions.get(&digest).and_then(Weak::upgrade);
        if let Some(session) = known.filter(|session| session.check_cache().is_ok()) {
            return Ok(session);
        }
        let fetch = || self.queue.objects.get_task(self.engine.store(), digest);
        let session = Arc::new(Session::new(self.engine, self.queue.persist(fetch).await?));
        sessions.retain(|_, session| session.strong_count() > 0);
        sessions.insert(digest, Arc::downgrade(&session));
        Ok(session)
    }
}
