//! One process's hold on the queue, through outages.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use async_nats::connection::State;
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::{LastRawMessageErrorKind, Stream};
use async_nats::{Client, jetstream};
use futures_util::TryStreamExt;
use judge_engine::Engine;
use judge_model::{ErrorKind, Explain, Result};

use crate::message::{Envelope, Job};
use crate::objects::Objects;
use crate::streams::Streams;
use crate::{RETRY_AFTER, Server, name, pieces};

/// How often in a row a server that is up may fail before that is an error.
const MAX_FAILURES: u32 = 5;
/// In a cluster, each consumer elects its own leader, in its own time.
const MAX_CLUSTER_FAILURES: u32 = 30;
const LOOK_EVERY: Duration = Duration::from_millis(100);

pub(crate) struct Queue {
    pub engine: Engine,
    pub client: Client,
    pub jetstream: jetstream::Context,
    pub jobs: Stream<()>,
    pub results: Stream<()>,
    pub objects: Objects,
    streams: Streams,
    is_leaderless: AtomicBool,
}

fn max_failures(client: &Client) -> u32 {
    if client.server_info().cluster.is_some() { MAX_CLUSTER_FAILURES } else { MAX_FAILURES }
}

impl Queue {
    /// Waits for a cluster to elect its leaders, but not for servers that are down.
    pub(crate) async fn open(server: &Server, engine: &Engine) -> Result<Self> {
        let client = server.connect(engine).await?;
        let (started, patience) = (Instant::now(), 2 * RETRY_AFTER * max_failures(&client));
        loop {
            match Self::try_open(&client, server, engine).await {
                Err(error)
                    if error.kind() == ErrorKind::JudgeFault && started.elapsed() < patience =>
                {
                    tokio::time::sleep(RETRY_AFTER).await;
                }
                opened => return opened,
            }
        }
    }

    async fn try_open(client: &Client, server: &Server, engine: &Engine) -> Result<Self> {
        const ACTION: &str = "open the queue";
        let jetstream = jetstream::new(client.clone());
        let streams = Streams { jetstream: jetstream.clone(), storage_mib: server.storage_mib };
        streams.set_up(engine).await?;
        Ok(Self {
            engine: engine.clone(),
            client: client.clone(),
            jobs: jetstream.get_stream_no_info(name("jobs")).await.cannot(ACTION)?,
            results: jetstream.get_stream_no_info(name("results")).await.cannot(ACTION)?,
            objects: Objects::open(&jetstream, pieces::room(client)).await?,
            jetstream,
            streams,
            is_leaderless: AtomicBool::new(false),
        })
    }

    pub(crate) fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Whether the job of this subject is in the queue. It stays there until a worker has finished it.
    pub(crate) async fn holds(&self, subject: &str) -> Result<bool> {
        Ok(self.sequence_of(subject).await?.is_some())
    }

    async fn sequence_of(&self, subject: &str) -> Result<Option<u64>> {
        match self.jobs.get_last_raw_message_by_subject(subject).await {
            Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
            found => found.map(|message| Some(message.sequence)).cannot("look at the queue"),
        }
    }

    /// Takes a job off the queue. It is deleted, since after a purge by subject the consumers of
    /// NATS 2.9 may skip other jobs for good.
    pub(crate) async fn withdraw(&self, subject: &str) -> Result<()> {
        if let Some(sequence) = self.sequence_of(subject).await? {
            let deleted = self.jobs.delete_message(sequence).await;
            // A worker may have finished it meanwhile.
            if deleted.is_err() && self.holds(subject).await? {
                deleted.cannot("take a job off the queue")?;
            }
        }
        Ok(())
    }

    pub(crate) async fn withdraw_all(&self, pattern: &str) -> Result<()> {
        const ACTION: &str = "look at the queue";
        let listed = self.jobs.info_with_subjects(pattern).await.cannot(ACTION)?;
        let subjects: Vec<(String, usize)> = listed.try_collect().await.cannot(ACTION)?;
        for (subject, _) in subjects {
            self.withdraw(&subject).await?;
        }
        Ok(())
    }

    pub(crate) async fn remove_replies(&self, pattern: &str) -> Result<()> {
        self.results.purge().filter(pattern).await.map(drop).cannot("remove results")
    }

    /// Queues a job, unless the server holds it already.
    pub(crate) async fn submit(&self, subject: &str, job: &Job) -> Result<()> {
        const ACTION: &str = "queue a job";
        let mut json = serde_json::to_vec(&Envelope::Job(job.clone().into())).cannot(ACTION)?;
        if json.len() > pieces::room(&self.client) {
            // Made unlike any other, since the worker removes it.
            let digest = self.objects.put_value(&(self.client.new_inbox(), job)).await?;
            json = serde_json::to_vec(&Envelope::Stored(digest)).cannot(ACTION)?;
        }
        let message =
            PublishMessage::build().payload(json.into()).expected_last_subject_sequence(0);
        match self.jetstream.send_publish(subject.to_owned(), message).await.cannot(ACTION)?.await {
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(()),
            stored => stored.map(drop).cannot(ACTION),
        }
    }

    /// Tries until it works. An outage is waited out, however long it lasts.
    pub(crate) async fn persist<T, F: Future<Output = Result<T>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        let connects = || self.client.statistics().connects.load(Ordering::Relaxed);
        let mut failures = 0;
        loop {
            let before = connects();
            // What was asked of a server that is gone would only time out.
            let reconnected = async {
                while connects() == before {
                    tokio::time::sleep(LOOK_EVERY).await;
                }
            };
            let ended = tokio::select! {
                biased;
                ended = attempt() => ended,
                () = reconnected => continue,
            };
            let error = match ended {
                Err(error) if error.kind() == ErrorKind::JudgeFault => error,
                ended => return ended,
            };
            let was_out = self.wait_out().await? || connects() != before;
            failures = if was_out { 0 } else { failures + 1 };
            if failures >= max_failures(&self.client) {
                return Err(error);
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    /// Waits until the streams are there and can take messages, and says whether it had to.
    async fn wait_out(&self) -> Result<bool> {
        let mut was_out = false;
        loop {
            while !self.is_connected() {
                was_out = true;
                tokio::time::sleep(LOOK_EVERY).await;
            }
            match self.streams.ensure().await {
                Err(error) if error.kind() != ErrorKind::JudgeFault => return Err(error),
                Err(_) if self.streams.is_cluster() => {}
                _ => break,
            }
            if !self.is_leaderless.swap(true, Ordering::Relaxed) {
                self.engine.note("the NATS cluster has no leader for the queue; waiting for one");
            }
            was_out = true;
            tokio::time::sleep(RETRY_AFTER).await;
        }
        if self.is_leaderless.swap(false, Ordering::Relaxed) {
            self.engine.note("the NATS cluster has a leader again");
        }
        Ok(was_out)
    }
}
