//! The side of `grade`: keeps every unfinished job in the queue, and stores the replies.
//!
//! It works in rounds that each start from what the server and the journal
//! hold, so a restart of either side, or a lost message, needs no code of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::convert::Infallible;
use std::time::{Duration, SystemTime};

use async_nats::jetstream::consumer::DeliverPolicy;
use async_nats::jetstream::consumer::push::{Ordered, OrderedConfig};
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::{Client, Request};
use futures_util::future::join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use super::wire::{Job, Packer, Reply};
use super::{
    Queue, ROUTE_SEPARATOR, Server, VERSION, call_subject, is_connected, persist, replies_subject,
    subject, token,
};
use crate::data::Data;
use crate::digest::Digest;
use crate::engine::EXECUTABLE;
use crate::error::{Error, Explain, Result};
use crate::grade::Notice;
use crate::grade::journal::Origin;
use crate::grade::work::{Finding, Setup, Task, Work};
use crate::verdict::Verdict;

/// A round ends after this long without a reply.
const QUIET: Duration = Duration::from_secs(5);
const CALL_EVERY: Duration = Duration::from_secs(1);
const CALL_TIMEOUT: Duration = Duration::from_secs(3);
/// Calls without an answer between two notes of the same wait.
const REMIND_AFTER: u32 = 30;
const SENT_AT_ONCE: usize = 4;

struct Dispatch<'a> {
    client: Client,
    work: &'a Work<'a>,
    grading: Digest,
    /// By setup.
    referee_languages: Vec<BTreeSet<String>>,
    /// The jobs that lack results, by id.
    open: std::sync::Mutex<HashMap<Digest, &'a Task>>,
}

/// How far the replies have been read.
#[derive(Default)]
struct Cursor {
    /// Tells a stream from the one that replaces it when a server loses its store.
    created: Option<SystemTime>,
    sequence: u64,
}

pub(in crate::grade) async fn dispatch(
    server: &Server,
    work: &Work<'_>,
    reuse: bool,
) -> Result<()> {
    let open = work.tasks.iter().filter(|task| !work.missing(task).is_empty());
    let open: HashMap<_, _> = open.map(|task| (work.job_id(task), task)).collect();
    let grading = work.journal().identity();
    let dispatch = Dispatch {
        client: server.connect().await?,
        work,
        grading,
        referee_languages: work.setups.iter().map(referee_languages).collect(),
        open: open.into(),
    };
    if !reuse {
        dispatch.forget().await?;
    }
    let rounds = async {
        let mut cursor = Cursor::default();
        while !dispatch.is_done() {
            persist(&dispatch.client, async || dispatch.round(&mut cursor).await).await?;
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
        crate::lock(&self.open).is_empty()
    }

    fn route(&self, task: &Task) -> String {
        let own = task.program.language.as_str();
        let others = self.referee_languages[task.setup].iter().map(String::as_str);
        let all = std::iter::once(own).chain(others.filter(|other| *other != own));
        all.collect::<Vec<_>>().join(ROUTE_SEPARATOR)
    }

    fn job_subject(&self, id: Digest, task: &Task) -> String {
        let route = token(&self.route(task));
        subject(&format!("jobs.{route}.{}.{id}", self.grading))
    }

    fn all_jobs(&self) -> String {
        subject(&format!("jobs.*.{}.*", self.grading))
    }

    /// Removes this grading's jobs and replies from the server.
    async fn forget(&self) -> Result<()> {
        const ACTION: &str = "clear the queue";
        let queue = Queue::open(&self.client).await?;
        queue.jobs.purge().filter(self.all_jobs()).await.cannot(ACTION)?;
        queue.results.purge().filter(replies_subject(self.grading)).await.cannot(ACTION)?;
        Ok(())
    }

    async fn round(&self, cursor: &mut Cursor) -> Result<()> {
        let queue = Queue::open(&self.client).await?;
        // In this order: a job that has left the queue has its replies stored by now.
        let queued = self.queued(&queue).await?;
        let (mut replies, waiting) = self.replies(&queue, cursor).await?;
        for _ in 0..waiting {
            if !self.take_reply(&mut replies, cursor).await? {
                return Ok(());
            }
        }
        let collect = async {
            while self.take_reply(&mut replies, cursor).await? {}
            Ok(())
        };
        tokio::try_join!(self.submit_all(&queue, &queued), collect).map(drop)
    }

    /// The subjects of the jobs in the queue, once those that are not wanted any more are gone.
    async fn queued(&self, queue: &Queue) -> Result<HashSet<String>> {
        const ACTION: &str = "look at the queue";
        let listed = queue.jobs.info_with_subjects(self.all_jobs()).await.cannot(ACTION)?;
        let listed = listed.map_ok(|(subject, _)| subject).try_collect();
        let queued: HashSet<_> = listed.await.cannot(ACTION)?;
        let wanted = self.work.tasks.iter();
        let wanted = wanted.map(|task| self.job_subject(self.work.job_id(task), task));
        for stale in queued.difference(&wanted.collect()) {
            queue.jobs.purge().filter(stale).await.cannot(ACTION)?;
        }
        Ok(queued)
    }

    /// The replies after the cursor, and how many of them are there already.
    async fn replies(&self, queue: &Queue, cursor: &mut Cursor) -> Result<(Ordered, u64)> {
        const ACTION: &str = "read the results";
        let info = queue.results.cached_info();
        let created = Some(info.created.into());
        if cursor.created != created || cursor.sequence > info.state.last_sequence {
            *cursor = Cursor { created, sequence: 0 };
        }
        let config = OrderedConfig {
            deliver_subject: self.client.new_inbox(),
            filter_subject: replies_subject(self.grading),
            deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: cursor.sequence + 1 },
            ..OrderedConfig::default()
        };
        let consumer = queue.results.create_consumer(config).await.cannot(ACTION)?;
        let waiting = consumer.cached_info().num_pending;
        Ok((consumer.messages().await.cannot(ACTION)?, waiting))
    }

    /// Stores the next reply. False if none is needed, or none came for a while.
    async fn take_reply(&self, replies: &mut Ordered, cursor: &mut Cursor) -> Result<bool> {
        if self.is_done() {
            return Ok(false);
        }
        let Ok(Some(Ok(message))) = timeout(QUIET, replies.next()).await else {
            return Ok(false);
        };
        if let Ok(reply) = serde_json::from_slice::<Reply>(&message.payload) {
            self.store(reply.job, &reply.origin, reply.findings)?;
        }
        cursor.sequence = message.info().cannot("read the results")?.stream_sequence;
        Ok(true)
    }

    fn store(&self, id: Digest, origin: &Origin, findings: Vec<Finding>) -> Result<()> {
        let mut open = crate::lock(&self.open);
        if let Some(task) = open.get(&id) {
            for finding in findings {
                self.work.record(task, origin, finding)?;
            }
            if self.work.missing(task).is_empty() {
                open.remove(&id);
            }
        }
        Ok(())
    }

    async fn submit_all(&self, queue: &Queue, queued: &HashSet<String>) -> Result<()> {
        let mut by_setup: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (&id, &task) in crate::lock(&self.open).iter() {
            if !queued.contains(&self.job_subject(id, task)) {
                by_setup.entry(task.setup).or_default().push((id, task));
            }
        }
        for (setup, tasks) in by_setup {
            let mut packer = Packer::new(self.work.engine);
            let package = packer.package(&self.work.setups[setup].judging)?;
            let package = serde_json::to_vec(&package).cannot("encode a problem")?;
            let package = packer.data(&Data::bytes(package))?;
            send(queue, packer).await?;
            let submit = |(rank, (id, task)): (usize, (Digest, &'a Task))| async move {
                self.submit(queue, package, id, task).await?;
                // Workers that sleep start at once, not at their next look.
                if rank.is_power_of_two() {
                    let _ = self.client.publish(call_subject(), self.route(task).into()).await;
                }
                Ok::<_, Error>(())
            };
            let submissions = stream::iter((1..).zip(tasks)).map(submit);
            submissions.buffer_unordered(SENT_AT_ONCE).try_collect::<()>().await?;
        }
        Ok(())
    }

    async fn submit(&self, queue: &Queue, package: Digest, id: Digest, task: &Task) -> Result<()> {
        let mut packer = Packer::new(self.work.engine);
        let program = match task.source().and_then(|source| packer.program(&source)) {
            Ok(program) => program,
            Err(error) => {
                let failure = Finding::Unrun(Verdict::Je, error.to_string());
                return self.store(id, &Origin::default(), vec![failure]);
            }
        };
        send(queue, packer).await?;
        let job =
            Job { grading: self.grading, id, package, program, tests: self.work.missing(task) };
        // The server refuses a job that it holds already.
        let message = PublishMessage::build()
            .payload(serde_json::to_vec(&job).cannot("encode a job")?.into())
            .expected_last_subject_sequence(0);
        let sent = queue.jetstream.send_publish(self.job_subject(id, task), message);
        match sent.await.cannot("queue a job")?.await {
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(()),
            stored => stored.map(drop).cannot("queue a job"),
        }
    }

    /// Says so for as long as no worker takes the route of some open job.
    async fn watch_for_workers(&self) -> Infallible {
        let mut unanswered = 0;
        let mut noted = Vec::new();
        loop {
            tokio::time::sleep(CALL_EVERY).await;
            let lacking = self.lacking_routes().await;
            unanswered = if lacking == noted { unanswered + 1 } else { 0 };
            if !lacking.is_empty() && unanswered % REMIND_AFTER == 0 && is_connected(&self.client) {
                (self.work.observer)(Notice::Note(&format!(
                    "waiting for a worker that has {}: start `judge worker --nats URL` (version {VERSION})",
                    lacking.join(", ")
                )));
            }
            noted = lacking;
        }
    }

    async fn lacking_routes(&self) -> Vec<String> {
        let route = |task: &&Task| self.route(task);
        let routes: BTreeSet<_> = crate::lock(&self.open).values().map(route).collect();
        let lacks = async |route: String| {
            let call = Request::new().payload(route.clone().into());
            let answer = self.client.send_request(call_subject(), call.timeout(Some(CALL_TIMEOUT)));
            answer.await.is_err().then_some(route)
        };
        let lacking = join_all(routes.into_iter().map(lacks)).await;
        lacking.into_iter().flatten().collect()
    }
}

/// The languages that building a problem's interactor and checkers takes.
fn referee_languages(Setup { judging, .. }: &Setup<'_>) -> BTreeSet<String> {
    let referees = judging.problem.interactor.iter().chain(&judging.problem.checkers);
    let sources = referees.map(|referee| &referee.source);
    let compiled = sources.filter(|source| {
        let files = source.files.iter().map(|file| (&*file.path, &*file.contents));
        judge_problems::builtin_for(&files.collect::<Vec<_>>()).is_none()
    });
    let languages = compiled.filter_map(|source| judging.engine.language_of(source).ok());
    languages.filter(|language| language != EXECUTABLE).collect()
}

async fn send(queue: &Queue, packer: Packer<'_>) -> Result<()> {
    let puts = stream::iter(&packer.objects).map(|(digest, data)| queue.objects.put(*digest, data));
    puts.buffer_unordered(SENT_AT_ONCE).try_collect().await
}
