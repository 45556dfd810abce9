//! Carries out one job on a worker.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use futures_util::future::join_all;
use judge_engine::{Engine, Event, Plan, Session};
use judge_model::{Digest, Error, Explain, Result, Submission, lock};
use tokio::sync::{Mutex, RwLock};
use tokio::time::sleep;

use crate::link::Queue;
use crate::message::{Envelope, Finished, Job, Reply, Request};
use crate::{RETRY_AFTER, replies};

/// How many workers may try a job before it ends as JE.
const MAX_TRIES: i64 = 3;
const HEARTBEAT: Duration = Duration::from_millis(500);
const EVENTS_AT_ONCE: usize = 256;

pub(crate) struct Worker<'a> {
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

pub(crate) fn deliveries(message: &Message) -> i64 {
    message.info().map_or(1, |info| info.delivered)
}

impl Worker<'_> {
    pub(crate) async fn carry_out(&self, message: Message) {
        let (id, tries) =
            (message.subject.rsplit('.').next().unwrap_or_default(), deliveries(&message));
        lock(&self.held).insert(message.subject.to_string(), message.clone());
        self.engine.note(&format!("job {id} started (try {tries})"));
        let outcome = tokio::select! {
            outcome = self.answer(&message, tries) => outcome,
            never = self.keep_lease(&message) => match never {},
        };
        match outcome {
            Ok(summary) => {
                let ack = || async { message.double_ack().await.cannot("finish a job") };
                // At worst the job is done again, and its sender ignores the second reply.
                let _ = self.queue.persist(ack).await;
                if let Ok(Envelope::Stored(digest)) = serde_json::from_slice(&message.payload) {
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
    pub(crate) async fn give_up_all(&self) {
        let held = std::mem::take(&mut *lock(&self.held));
        join_all(held.values().map(|message| message.double_ack())).await;
    }

    async fn keep_lease(&self, message: &Message) -> Infallible {
        loop {
            sleep(HEARTBEAT).await;
            if self.queue.is_connected() {
                let _ = message.ack_with(AckKind::Progress).await;
            }
        }
    }

    /// Says what became of the job. One that is dropped is sent afresh if it is still wanted,
    /// and an error hands it back for another try.
    async fn answer(&self, message: &Message, tries: i64) -> Result<String> {
        let job = match self.open(&message.payload).await {
            Ok(job) => job,
            Err(error) => return Ok(format!("dropped: {error}")),
        };
        let mut unsent = Vec::new();
        let attempt = tokio::select! {
            attempt = self.attempt(&job, tries, &mut unsent) => attempt,
            () = self.until_withdrawn(&message.subject) => {
                return Ok("dropped: nobody waits for it".to_owned());
            }
        };
        let finished = match attempt {
            Ok(finished) => finished,
            Err(error) if tries < MAX_TRIES => return Err(error),
            Err(error) => Err(error),
        };
        let summary = match &finished {
            Ok(Finished::Judged(report)) => format!("done: {}", report.verdict),
            Ok(Finished::Ran(result)) => format!("done: {}", result.verdict),
            Err(_) => "done: an error".to_owned(),
        };
        unsent.push(Reply::Done(finished));
        replies::send(self.queue, &job, &unsent).await?;
        Ok(summary)
    }

    async fn open(&self, payload: &[u8]) -> Result<Job> {
        const ACTION: &str = "read the job";
        match serde_json::from_slice(payload).cannot(ACTION)? {
            Envelope::Job(job) => Ok(*job),
            Envelope::Stored(digest) => {
                let json = self.queue.persist(|| self.queue.objects.read(digest)).await?;
                let (_nonce, job): (String, Job) = serde_json::from_slice(&json).cannot(ACTION)?;
                Ok(job)
            }
        }
    }

    /// Only a sure sign counts, since a busy server may be slow to answer.
    async fn until_withdrawn(&self, subject: &str) {
        loop {
            sleep(HEARTBEAT).await;
            if let Ok(false) = self.queue.holds(subject).await {
                return;
            }
        }
    }

    /// The outer error is this worker's failure, and the inner one is the job's result.
    async fn attempt(
        &self,
        job: &Job,
        tries: i64,
        unsent: &mut Vec<Reply>,
    ) -> Result<Result<Finished>> {
        if tries > MAX_TRIES {
            return Err(Error::judge(format!(
                "gave up after {MAX_TRIES} workers died or failed while judging this submission"
            )));
        }
        let (_shared, _alone);
        if tries > 1 {
            _alone = self.turn.write().await;
        } else {
            _shared = self.turn.read().await;
        }
        match job.request.clone() {
            Request::Exec(request) => Ok(self.engine.exec(*request).await.map(Finished::Ran)),
            Request::Judge { task, submission, plan } => {
                let session = self.session(task).await?;
                self.judge(job, &session, submission, plan, unsent).await
            }
        }
    }

    async fn judge(
        &self,
        job: &Job,
        session: &Session,
        submission: Submission,
        plan: Plan,
        unsent: &mut Vec<Reply>,
    ) -> Result<Result<Finished>> {
        let toolchain = session.build_key(&submission).await.map(|key| key.to_string());
        unsent.push(Reply::Origin(self.engine.origin(toolchain.unwrap_or_default())));
        let mut batches = session.judge(submission, plan).ready_chunks(EVENTS_AT_ONCE);
        while let Some(events) = batches.next().await {
            for event in events {
                match event {
                    Event::Test(index, result) => unsent.push(Reply::Test(index, result)),
                    Event::Done(report) => return Ok(report.map(Finished::Judged)),
                    _ => {}
                }
            }
            if job.is_live && matches!(unsent.last(), Some(Reply::Test(..))) {
                replies::send(self.queue, job, unsent).await?;
                unsent.clear();
            }
        }
        Err(Error::judge("the judgement ended without a report"))
    }

    async fn session(&self, digest: Digest) -> Result<Arc<Session>> {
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
