//! The side of `grade` and `serve`: keeps each job in the queue until it has its last reply.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use judge_engine::{Backend, Engine, Event, InstalledLanguage, Judgement, Plan, Session};
use judge_model::{
    Digest, Error, ErrorKind, ExecRequest, ExecResult, Key, Result, Submission, Task, lock,
};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::capacity::{self, Capacity};
use crate::link::Queue;
use crate::message::{Finished, Job, Request};
use crate::server::Server;
use crate::{replies, route, subject};

/// How often a job that has no reply is looked for in the queue.
const LOOK_EVERY: Duration = Duration::from_secs(2);
/// With more open jobs than this, each is looked for less often, which bounds the server's load.
const LOOKED_FOR_AT_ONCE: usize = 32;
/// How many jobs of a grading are in the queue at a time.
const GRADING_WIDTH: usize = 512;
/// How long a task's files are taken to be on the server because the task is.
const TRUSTED_FOR: Duration = Duration::from_secs(3600);

/// The workers behind a NATS server, as a place to judge.
pub struct Workers {
    sender: Arc<Sender>,
    _calling_for_workers: JoinSet<()>,
}

struct Sender {
    queue: Queue,
    id: Digest,
    purpose: Purpose,
    tasks: Mutex<Vec<(Weak<Task>, Arc<SentTask>)>>,
    /// The route of each job that is waited for, by a name of that wait.
    waits: Mutex<BTreeMap<String, String>>,
}

enum Purpose {
    /// Each request is judged afresh, and is withdrawn when nobody waits for it.
    Service(Capacity),
    /// Jobs are named by their content and outlive this process, so that the next collects them.
    Grading,
}

/// A task's object, and when it was sent. Locked meanwhile, so that it is sent once.
type SentTask = tokio::sync::Mutex<Option<(Digest, Instant)>>;

impl Workers {
    /// Waits for the first worker, since the workers' languages are the ones on offer.
    pub async fn for_service(server: &Server, engine: &Engine) -> Result<Self> {
        let queue = Queue::open(server, engine).await?;
        let capacity = capacity::gather(&queue).await?;
        let id = Digest::of(queue.client.new_inbox().as_bytes());
        Ok(Self::new(queue, id, Purpose::Service(capacity)))
    }

    /// Takes over the jobs and replies that an earlier process with this `id` left on the server.
    pub async fn for_grading(server: &Server, engine: &Engine, id: Digest) -> Result<Self> {
        Ok(Self::new(Queue::open(server, engine).await?, id, Purpose::Grading))
    }

    fn new(queue: Queue, id: Digest, purpose: Purpose) -> Self {
        let (tasks, waits) = Default::default();
        let sender = Arc::new(Sender { queue, id, purpose, tasks, waits });
        let (caller, mut calling) = (sender.clone(), JoinSet::new());
        calling.spawn(async move {
            let routes = || lock(&caller.waits).values().cloned().collect();
            match route::watch_for_workers(&caller.queue, routes).await {}
        });
        Self { sender, _calling_for_workers: calling }
    }

    /// Removes all of this sender's jobs and replies from the server.
    pub async fn clear(&self) -> Result<()> {
        let Sender { queue, id, .. } = &*self.sender;
        let (jobs, replies) = (subject(&format!("jobs.*.{id}.*")), replies::all_subjects(*id));
        queue.persist(|| queue.withdraw_all(&jobs)).await?;
        queue.persist(|| queue.remove_replies(&replies)).await
    }
}

impl Backend for Workers {
    fn width(&self) -> usize {
        match &self.sender.purpose {
            Purpose::Service(capacity) => capacity.jobs.max(self.sender.queue.engine.jobs()),
            Purpose::Grading => GRADING_WIDTH,
        }
    }

    fn languages(&self) -> BoxFuture<'_, Vec<InstalledLanguage>> {
        Box::pin(async move {
            match &self.sender.purpose {
                Purpose::Service(capacity) => capacity.languages.clone(),
                Purpose::Grading => Vec::new(),
            }
        })
    }

    fn judge(&self, session: &Session, submission: Submission, plan: Plan) -> Judgement {
        let (sender, session) = (self.sender.clone(), session.clone());
        Judgement::start(|events| async move {
            let route = sender.route(&session, &submission)?;
            let task = sender.send_task(&session.task).await?;
            let request = Request::Judge { task, submission, plan };
            let show = move |event| drop(events.send(event));
            match sender.send(route, request, Some(&session.task), show).await? {
                Finished::Judged(report) => Ok(*report),
                Finished::Ran(_) => Err(Error::judge("a worker gave no report")),
            }
        })
    }

    fn exec(&self, request: ExecRequest) -> BoxFuture<'_, Result<ExecResult>> {
        Box::pin(async move {
            request.check()?;
            let session = Session::new(&self.sender.queue.engine, Task::default());
            let route = self.sender.route(&session, &request.source)?;
            match self.sender.send(route, Request::Exec(request.into()), None, drop).await? {
                Finished::Ran(result) => Ok(result),
                Finished::Judged(_) => Err(Error::judge("a worker gave no result")),
            }
        })
    }
}

impl Sender {
    /// A service refuses a language that no worker had, since a wait for it would hold a place for ever.
    fn route(&self, session: &Session, submission: &Submission) -> Result<String> {
        let language = session.language_of(submission)?;
        if let Purpose::Service(capacity) = &self.purpose
            && !capacity.ids.iter().any(|id| id == route::taken_as(&language))
        {
            let cause = format!("{}: no worker has the language {language}", submission.name);
            return Err(Error::new(ErrorKind::MissingToolchain, cause));
        }
        Ok(route::of(&language, &route::referee_languages(session)))
    }

    /// Sends the task and its files, unless the server still has them.
    async fn send_task(&self, task: &Arc<Task>) -> Result<Digest> {
        let (sent, objects) = (self.sent_task(task), &self.queue.objects);
        let mut sent = sent.lock().await;
        if let Some((digest, at)) = *sent
            && at.elapsed() < TRUSTED_FOR
            && objects.has(digest).await
        {
            return Ok(digest);
        }
        let put = || objects.put_task(self.queue.engine.store(), Task::clone(task));
        let digest = self.queue.persist(put).await?;
        *sent = Some((digest, Instant::now()));
        Ok(digest)
    }

    fn sent_task(&self, task: &Arc<Task>) -> Arc<SentTask> {
        let mut tasks = lock(&self.tasks);
        if let Some((_, sent)) = tasks.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(task))
        {
            return sent.clone();
        }
        let sent = Arc::<SentTask>::default();
        tasks.retain(|(known, _)| known.strong_count() > 0);
        tasks.push((Arc::downgrade(task), sent.clone()));
        sent
    }

    /// Each round starts from what the server holds, so a restart of either side, or a lost
    /// message, needs no code of its own.
    async fn send(
        self: &Arc<Self>,
        route: String,
        request: Request,
        task: Option<&Arc<Task>>,
        mut show: impl FnMut(Event),
    ) -> Result<Finished> {
        let (queue, is_live) = (&self.queue, matches!(self.purpose, Purpose::Service(_)));
        let id = match &request {
            // Not by its plan, which shrinks as the results of a job are taken in.
            Request::Judge { task, submission, .. } if !is_live => {
                Key::new("job").add(task).add_value(submission).finish()
            }
            _ => Digest::of(queue.client.new_inbox().as_bytes()),
        };
        let job = Job { sender: self.id, id, request, is_live };
        let mut wait = Wait::start(self, &route, &job);
        let mut reader = replies::Reader::open(queue, &job).await?;
        // No earlier process can have sent a service's job, so its first round has nothing to look up.
        let mut is_new = is_live;
        loop {
            // In this order: a job that has left the queue has its replies stored by now.
            let is_queued = !is_new && queue.persist(|| queue.holds(&wait.job_subject)).await?;
            if !is_queued {
                reader.rewind();
            }
            if !is_new && let Some(finished) = reader.read(&mut show).await? {
                wait.is_over = true;
                return finished;
            }
            is_new = false;
            if !is_queued {
                queue.persist(|| queue.submit(&wait.job_subject, &job)).await?;
                route::wake(&queue.client, route.clone()).await;
            }
            // The server may lose its store at any moment, even just before it takes the job.
            if let Some(task) = task {
                self.send_task(task).await?;
            }
            while let Ok(notice) = timeout(self.patience(), reader.wait_for_notice()).await {
                notice?;
                if let Some(finished) = reader.read(&mut show).await? {
                    wait.is_over = true;
                    return finished;
                }
            }
        }
    }

    fn patience(&self) -> Duration {
        LOOK_EVERY * lock(&self.waits).len().div_ceil(LOOKED_FOR_AT_ONCE).max(1) as u32
    }
}

/// Lasts while somebody waits for a job.
struct Wait {
    sender: Arc<Sender>,
    name: String,
    job_subject: String,
    replies_subject: String,
    /// Whether the last reply came, so that the worker takes the job off the queue.
    is_over: bool,
}

impl Wait {
    fn start(sender: &Arc<Sender>, route: &str, job: &Job) -> Self {
        let name = sender.queue.client.new_inbox();
        lock(&sender.waits).insert(name.clone(), route.to_owned());
        Self {
            sender: sender.clone(),
            name,
            job_subject: route::job_subject(route, job.sender, job.id),
            replies_subject: replies::subject_of(job),
            is_over: false,
        }
    }
}

impl Drop for Wait {
    /// A worker stops a job that has left the queue. What this misses expires in time.
    fn drop(&mut self) {
        lock(&self.sender.waits).remove(&self.name);
        if let Purpose::Service(_) = self.sender.purpose
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let (sender, is_over) = (self.sender.clone(), self.is_over);
            let (job, replies) = (self.job_subject.clone(), self.replies_subject.clone());
            runtime.spawn(async move {
                if !is_over {
                    sender.queue.withdraw(&job).await?;
                }
                sender.queue.remove_replies(&replies).await
            });
        }
    }
}
