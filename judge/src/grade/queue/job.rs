//! Carries out one job on a worker.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::{AckKind, Message};
use futures_util::future::join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::{Mutex, RwLock};

use super::wire::{Job, Package, Reply, Unpacker};
use super::{Queue, RETRY_AFTER, is_connected, persist, replies_subject};
use crate::digest::Digest;
use crate::engine::{Engine, Judging};
use crate::error::{Error, Explain, Result};
use crate::grade::work::{self, Finding};
use crate::grade::{Notice, Observer};
use crate::problem::Problem;
use crate::verdict::Verdict;
use crate::{lock, text};

/// How many workers may try a job before it ends as JE.
const MAX_TRIES: i64 = 3;
const HEARTBEAT: Duration = Duration::from_millis(500);
const FETCHED_AT_ONCE: usize = 8;
const PROBLEMS_KEPT: usize = 32;
/// Room in a message for what is not a finding.
const ENVELOPE_BYTES: usize = 1024;

pub(super) struct Hand<'a> {
    pub engine: &'a Engine,
    pub client: &'a Client,
    pub queue: Queue,
    /// Locked while one is fetched, so that no two jobs fetch the same.
    pub problems: Mutex<BTreeMap<Digest, Arc<Problem>>>,
    /// A job that another worker left unfinished runs alone, so that if it
    /// kills this one too, no other job shares the blame.
    pub turn: RwLock<()>,
    /// The jobs under way, by subject.
    pub held: std::sync::Mutex<BTreeMap<String, Message>>,
    pub observer: Observer<'a>,
}

pub(super) fn deliveries(message: &Message) -> i64 {
    message.info().map_or(1, |info| info.delivered)
}

impl Hand<'_> {
    pub async fn carry_out(&self, message: Message) {
        let Ok(job) = serde_json::from_slice::<Job>(&message.payload) else {
            self.note("dropped a message that is not a job");
            let _ = message.ack().await;
            return;
        };
        let tries = deliveries(&message);
        lock(&self.held).insert(message.subject.to_string(), message.clone());
        self.note(&format!("job {} started (try {tries})", job.id));
        let outcome = tokio::select! {
            outcome = self.answer(&job, tries) => outcome,
            never = self.keep_lease(&message) => match never {},
        };
        match outcome {
            Ok(summary) => {
                let ack = async || message.double_ack().await.cannot("finish a job");
                // At worst the job is done again, and `grade` ignores the second reply.
                let _ = persist(self.client, ack).await;
                self.note(&format!("job {} done: {summary}", job.id));
            }
            Err(error) => {
                let _ = message.ack_with(AckKind::Nak(Some(RETRY_AFTER))).await;
                self.note(&format!("job {} handed back: {error}", job.id));
            }
        }
        lock(&self.held).remove(message.subject.as_str());
    }

    /// Takes the unfinished jobs off the queue, so that `grade` sends them afresh.
    /// Handing them back would count against them, as if they had killed this worker.
    pub async fn give_up_all(&self) {
        let held = std::mem::take(&mut *lock(&self.held));
        join_all(held.values().map(|message| message.double_ack())).await;
    }

    fn note(&self, line: &str) {
        (self.observer)(Notice::Note(line));
    }

    async fn keep_lease(&self, message: &Message) -> Infallible {
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            if is_connected(self.client) {
                let _ = message.ack_with(AckKind::Progress).await;
            }
        }
    }

    /// Judges the job and stores what it found on the server.
    async fn answer(&self, job: &Job, tries: i64) -> Result<String> {
        let judged = match tries {
            ..=1 => {
                let _shared = self.turn.read().await;
                self.judge(job).await
            }
            2..=MAX_TRIES => {
                let _alone = self.turn.write().await;
                self.judge(job).await
            }
            _ => Err(Error::judge(format!(
                "given up: {MAX_TRIES} workers died or failed while judging this submission"
            ))),
        };
        let findings = match judged {
            Ok(findings) => findings,
            Err(error) if tries < MAX_TRIES => return Err(error),
            Err(error) => vec![Finding::Unrun(Verdict::Je, error.to_string())],
        };
        let summary = match findings.as_slice() {
            [Finding::Unrun(verdict, _)] => verdict.to_string(),
            tests => text::count(tests.len(), "test"),
        };
        self.reply(job, findings).await?;
        Ok(summary)
    }

    async fn judge(&self, job: &Job) -> Result<Vec<Finding>> {
        let problem = self.problem(job.package).await?;
        let source = self.fetch(job.program.objects()).await?.source(&job.program)?;
        if job.tests.iter().any(|&test| test >= problem.tests.len()) {
            return Err(Error::judge("the job names a test that its problem lacks"));
        }
        let judging = Judging::new(self.engine, &problem);
        let mut findings = Vec::new();
        work::judge(&judging, &source, job.tests.clone(), |found| findings.push(found)).await;
        Ok(findings)
    }

    async fn problem(&self, digest: Digest) -> Result<Arc<Problem>> {
        let mut problems = self.problems.lock().await;
        if let Some(problem) = problems.get(&digest) {
            return Ok(problem.clone());
        }
        let path = &self.fetch(vec![digest]).await?.0[&digest];
        let package: Package = serde_json::from_slice(&std::fs::read(path).at(path)?).at(path)?;
        let problem = Arc::new(self.fetch(package.objects.clone()).await?.problem(package)?);
        if problems.len() == PROBLEMS_KEPT {
            problems.pop_first();
        }
        problems.insert(digest, problem.clone());
        Ok(problem)
    }

    async fn fetch(&self, digests: Vec<Digest>) -> Result<Unpacker> {
        let fetch = async |digest| {
            let get = async || self.queue.objects.get(self.engine.cache(), digest).await;
            Ok::<_, Error>((digest, persist(self.client, get).await?))
        };
        let files = stream::iter(digests).map(fetch).buffer_unordered(FETCHED_AT_ONCE);
        files.try_collect().await.map(Unpacker)
    }

    async fn reply(&self, job: &Job, findings: Vec<Finding>) -> Result<()> {
        const ACTION: &str = "send results to the NATS server";
        let language = job.program.language.as_deref().unwrap_or_default();
        let origin = work::origin(self.engine, language).await;
        let room = self.client.max_payload().saturating_sub(ENVELOPE_BYTES);
        for findings in batches(findings, room) {
            let reply = Reply { job: job.id, origin: origin.clone(), findings };
            let payload = serde_json::to_vec(&reply).cannot(ACTION)?;
            let send = async || {
                let to = replies_subject(job.grading);
                let sent = self.queue.jetstream.publish(to, payload.clone().into());
                sent.await.cannot(ACTION)?.await.cannot(ACTION)
            };
            persist(self.client, send).await?;
        }
        Ok(())
    }
}

/// Splits findings into messages of at most `room` bytes. One that is larger
/// by itself loses its evidence, not its verdict.
fn batches(findings: Vec<Finding>, room: usize) -> Vec<Vec<Finding>> {
    let size = |finding: &Finding| serde_json::to_vec(finding).map_or(0, |json| json.len() + 1);
    let mut batches: Vec<Vec<Finding>> = Vec::new();
    let mut left = 0;
    for mut finding in findings {
        let mut bytes = size(&finding);
        if bytes > room {
            match &mut finding {
                Finding::Test(_, result) => result.detail = None,
                // JSON spends at most six bytes on a character.
                Finding::Unrun(_, words) => *words = words.chars().take(room / 7).collect(),
            }
            bytes = size(&finding);
        }
        match batches.last_mut() {
            Some(batch) if bytes <= left => batch.push(finding),
            _ => {
                batches.push(vec![finding]);
                left = room;
            }
        }
        left = left.saturating_sub(bytes);
    }
    batches
}
