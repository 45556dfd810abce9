//! The side of `grade`: keeps every unfinished job in the queue, and stores the replies.
//!
//! It works in rounds that each start from what the server and the journal
//! hold, so a restart of either side, or a lost message, needs no code of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use async_nats::jetstream::consumer::DeliverPolicy;
use async_nats::jetstream::consumer::push::{Ordered, OrderedConfig};
use futures_util::{StreamExt, TryStreamExt, stream};
use judge_model::{Digest, Error, Explain, Result, Task, Verdict, lock};
use tokio::time::timeout;

use super::message::{Assignment, Reply, Request};
use super::pieces::Pieces;
use super::{Queue, Server, replies_subject, route, subject};
use crate::journal::Origin;
use crate::work::{Finding, Job, Work};

/// A round ends after this long without a reply.
const QUIET: Duration = Duration::from_secs(5);
const SENT_AT_ONCE: usize = 4;

struct Dispatch<'a> {
    queue: Queue,
    work: &'a Work,
    grading: Digest,
    /// By setup.
    referee_languages: Vec<BTreeSet<String>>,
    /// The jobs that lack results, by id.
    open: Mutex<HashMap<Digest, &'a Job>>,
    cursor: Mutex<Cursor>,
}

/// How far the replies have been read.
#[derive(Default)]
struct Cursor {
    /// Tells a stream from the one that replaces it when a server loses its store.
    created: Option<SystemTime>,
    sequence: u64,
    pieces: Pieces,
}

pub(crate) async fn dispatch(server: &Server, work: &Work, reuse: bool) -> Result<()> {
    let open = work.jobs.iter().filter(|job| !work.missing(job).is_empty());
    let open: HashMap<_, _> = open.map(|job| (work.job_id(job), job)).collect();
    let grading = work.journal().identity();
    let referees = work.setups.iter().map(|setup| route::referee_languages(&setup.session));
    let dispatch = Dispatch {
        queue: Queue::open(server, &work.engine).await?,
        work,
        grading,
        referee_languages: referees.collect(),
        open: open.into(),
        cursor: Mutex::default(),
    };
    if !reuse {
        dispatch.queue.persist(|| dispatch.forget()).await?;
    }
    let rounds = async {
        while !dispatch.is_done() {
            dispatch.queue.persist(|| dispatch.round()).await?;
        }
        Ok::<_, Error>(())
    };
    tokio::select! {
        ended = rounds => ended?,
        never = dispatch.watch_for_workers() => match never {},
    }
    work.journal().sync()?;
    // Every result is safe here, and the server drops what is left in time.
    let _ = dispatch.forget().await;
    Ok(())
}

impl<'a> Dispatch<'a> {
    fn is_done(&self) -> bool {
        lock(&self.open).is_empty()
    }

    fn route(&self, job: &Job) -> String {
        route::of(&job.language, &self.referee_languages[job.setup])
    }

    fn job_subject(&self, id: Digest, job: &Job) -> String {
        route::job_subject(&self.route(job), self.grading, id)
    }

    fn all_jobs(&self) -> String {
        subject(&format!("jobs.*.{}.*", self.grading))
    }

    /// Removes this grading's jobs and replies from the server.
    async fn forget(&self) -> Result<()> {
        const ACTION: &str = "clear the queue";
        let queue = &self.queue;
        queue.jobs.purge().filter(self.all_jobs()).await.cannot(ACTION)?;
        queue.results.purge().filter(replies_subject(self.grading)).await.cannot(ACTION)?;
        Ok(())
    }

    async fn round(&self) -> Result<()> {
        // In this order: a job that has left the queue has its replies stored by now.
        let queued = self.queued().await?;
        let (mut replies, waiting) = self.replies().await?;
        for _ in 0..waiting {
            if !self.take_reply(&mut replies).await? {
                return Ok(());
            }
        }
        let collect = async {
            while self.take_reply(&mut replies).await? {}
            Ok(())
        };
        tokio::try_join!(self.submit_all(&queued), collect).map(drop)
    }

    /// The subjects of the jobs in the queue, once those that are not wanted any more are gone.
    async fn queued(&self) -> Result<HashSet<String>> {
        const ACTION: &str = "look at the queue";
        let listed = self.queue.jobs.info_with_subjects(self.all_jobs()).await.cannot(ACTION)?;
        let listed = listed.map_ok(|(subject, _)| subject).try_collect();
        let queued: HashSet<_> = listed.await.cannot(ACTION)?;
        let wanted = self.work.jobs.iter();
        let wanted = wanted.map(|job| self.job_subject(self.work.job_id(job), job));
        for stale in queued.difference(&wanted.collect()) {
            self.queue.jobs.purge().filter(stale).await.cannot(ACTION)?;
        }
        Ok(queued)
    }

    /// The replies after the cursor, and how many of them are there already.
    async fn replies(&self) -> Result<(Ordered, u64)> {
        const ACTION: &str = "read the results";
        let info = self.queue.results.get_info().await.cannot(ACTION)?;
        let start_sequence = {
            let (mut cursor, created) = (lock(&self.cursor), Some(info.created.into()));
            if cursor.created != created || cursor.sequence > info.state.last_sequence {
                *cursor = Cursor { created, ..Cursor::default() };
            }
            cursor.sequence + 1
        };
        let config = OrderedConfig {
            deliver_subject: self.queue.client.new_inbox(),
            filter_subject: replies_subject(self.grading),
            deliver_policy: DeliverPolicy::ByStartSequence { start_sequence },
            ..OrderedConfig::default()
        };
        let consumer = self.queue.results.create_consumer(config).await.cannot(ACTION)?;
        let waiting = consumer.cached_info().num_pending;
        Ok((consumer.messages().await.cannot(ACTION)?, waiting))
    }

    /// Stores the next reply. False if none is needed, or none came for a while.
    async fn take_reply(&self, replies: &mut Ordered) -> Result<bool> {
        if self.is_done() {
            return Ok(false);
        }
        let Ok(Some(Ok(message))) = timeout(QUIET, replies.next()).await else {
            return Ok(false);
        };
        let mut cursor = lock(&self.cursor);
        if let Some(reply) = cursor.pieces.add::<Reply>(&message.payload) {
            self.store(reply.job, &reply.origin, reply.findings)?;
        }
        cursor.sequence = message.info().cannot("read the results")?.stream_sequence;
        Ok(true)
    }

    fn store(&self, id: Digest, origin: &Origin, findings: Vec<Finding>) -> Result<()> {
        let mut open = lock(&self.open);
        if let Some(job) = open.get(&id) {
            for finding in findings {
                self.work.record(job, origin, finding)?;
            }
            if self.work.missing(job).is_empty() {
                open.remove(&id);
            }
        }
        Ok(())
    }

    async fn submit_all(&self, queued: &HashSet<String>) -> Result<()> {
        let mut by_setup: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (&id, &job) in lock(&self.open).iter() {
            if !queued.contains(&self.job_subject(id, job)) {
                by_setup.entry(job.setup).or_default().push((id, job));
            }
        }
        for (setup, jobs) in by_setup {
            let task = Task::clone(&self.work.setups[setup].session.task);
            let task = self.queue.objects.put_task(self.work.engine.store(), task).await?;
            let submit = |(rank, (id, job)): (usize, (Digest, &'a Job))| async move {
                self.submit(task, id, job).await?;
                // Workers that sleep start at once, not at their next look.
                if rank.is_power_of_two() {
                    route::wake(&self.queue.client, self.route(job)).await;
                }
                Ok::<_, Error>(())
            };
            let submissions = stream::iter((1..).zip(jobs)).map(submit);
            submissions.buffer_unordered(SENT_AT_ONCE).try_collect::<()>().await?;
        }
        Ok(())
    }

    async fn submit(&self, task: Digest, id: Digest, job: &Job) -> Result<()> {
        let submission = match job.source() {
            Ok(source) => self.queue.objects.put_value(&source).await?,
            Err(error) => {
                let failure = Finding::Unrun(Verdict::Je, error.to_string());
                return self.store(id, &Origin::default(), vec![failure]);
            }
        };
        let tests = self.work.missing(job);
        let request =
            Request::Grade(Assignment { grading: self.grading, id, task, submission, tests });
        self.queue.submit(self.job_subject(id, job), &request).await
    }

    async fn watch_for_workers(&self) -> Infallible {
        let routes = || lock(&self.open).values().map(|job| self.route(job)).collect();
        route::watch_for_workers(&self.queue, routes).await
    }
}
