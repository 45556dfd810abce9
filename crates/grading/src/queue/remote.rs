//! The side of `serve`: has workers carry out orders, and listens to their answers.
//!
//! The server's own store is what lasts, so answers go to an inbox and are not kept. An order that
//! leaves the queue unanswered is sent again, and a worker drops one whose inbox has closed.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use async_nats::Subscriber;
use async_nats::jetstream::stream::LastRawMessageErrorKind;
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use judge_engine::{Backend, Engine, Event, InstalledLanguage, Judgement, Plan, Session};
use judge_model::{
    Digest, Error, ErrorKind, ExecRequest, ExecResult, Explain, Report, Result, Submission, Task,
    TestResult, lock,
};

use super::message::{Answer, Order, Request};
use super::pieces::Pieces;
use super::roster::{self, Roster};
use super::{Queue, Server, route};

const LOOK_EVERY: Duration = Duration::from_secs(2);
/// How long a task's files are taken to be on the server because the task is.
const TRUSTED_FOR: Duration = Duration::from_secs(3600);
const LISTEN: &str = "listen to the NATS server";

#[derive(Clone)]
pub struct Workers(Arc<Shared>);

struct Shared {
    queue: Queue,
    roster: Roster,
    tasks: Mutex<Vec<(Weak<Task>, Arc<Sent>)>>,
}

/// A task's object, and when it was sent. Locked meanwhile, so that it is sent once.
type Sent = tokio::sync::Mutex<Option<(Digest, Instant)>>;

impl Workers {
    /// Waits for the first worker, since the workers' languages are the ones on offer.
    pub async fn find(server: &Server, engine: &Engine) -> Result<Self> {
        let queue = Queue::open(server, engine).await?;
        let roster = roster::gather(&queue).await?;
        Ok(Self(Arc::new(Shared { queue, roster, tasks: Mutex::default() })))
    }
}

impl Backend for Workers {
    fn width(&self) -> usize {
        self.0.roster.room.max(self.0.queue.engine.jobs())
    }

    fn languages(&self) -> BoxFuture<'_, Vec<InstalledLanguage>> {
        Box::pin(std::future::ready(self.0.roster.languages.clone()))
    }

    fn judge(&self, session: &Session, submission: Submission, plan: Plan) -> Judgement {
        let (shared, session) = (self.0.clone(), session.clone());
        Judgement::start(|events| async move {
            // A second try starts from the first test again.
            let mut next = 0;
            let show = |index, result| {
                if index >= next {
                    next = index + 1;
                    let _ = events.send(Event::Test(index, result));
                }
            };
            shared.judge(&session, submission, plan, show).await
        })
    }

    fn exec(&self, request: ExecRequest) -> BoxFuture<'_, Result<ExecResult>> {
        Box::pin(async move {
            request.check()?;
            let session = Session::new(&self.0.queue.engine, Task::default());
            let route = self.0.route(&session, &request.source)?;
            match self.0.order(route, Order::Exec(request.into()), None, |_, _| {}).await? {
                Answer::Ran(result) => Ok(result),
                _ => Err(Error::judge("a worker gave no result")),
            }
        })
    }
}

impl Shared {
    async fn judge(
        &self,
        session: &Session,
        submission: Submission,
        plan: Plan,
        show: impl FnMut(usize, TestResult),
    ) -> Result<Report> {
        let route = self.route(session, &submission)?;
        let task = self.queue.persist(|| self.send_task(&session.task)).await?;
        let order = Order::Judge { task, submission, plan };
        match self.order(route, order, Some(&session.task), show).await? {
            Answer::Judged(report) => Ok(*report),
            _ => Err(Error::judge("a worker gave no report")),
        }
    }

    /// A language that no worker had is refused, since a wait for it would hold a place for ever.
    fn route(&self, session: &Session, submission: &Submission) -> Result<String> {
        let language = session.language_of(submission)?;
        if !self.roster.ids.iter().any(|id| id == route::taken_as(&language)) {
            let cause = format!("{}: no worker takes the language {language}", submission.name);
            return Err(Error::new(ErrorKind::MissingToolchain, cause));
        }
        Ok(route::of(&language, &route::referee_languages(session)))
    }

    async fn send_task(&self, task: &Arc<Task>) -> Result<Digest> {
        let (sent, objects) = (self.slot_of(task), &self.queue.objects);
        let mut sent = sent.lock().await;
        if let Some((digest, _)) = sent.filter(|(_, at)| at.elapsed() < TRUSTED_FOR)
            && objects.has(digest).await
        {
            return Ok(digest);
        }
        let digest = objects.put_task(self.queue.engine.store(), Task::clone(task)).await?;
        *sent = Some((digest, Instant::now()));
        Ok(digest)
    }

    fn slot_of(&self, task: &Arc<Task>) -> Arc<Sent> {
        let mut tasks = lock(&self.tasks);
        if let Some((_, sent)) = tasks.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(task))
        {
            return sent.clone();
        }
        let sent = Arc::<Sent>::default();
        tasks.retain(|(known, _)| known.strong_count() > 0);
        tasks.push((Arc::downgrade(task), sent.clone()));
        sent
    }

    /// Gives the last answer.
    async fn order(
        &self,
        route: String,
        order: Order,
        task: Option<&Arc<Task>>,
        show: impl FnMut(usize, TestResult),
    ) -> Result<Answer> {
        let inbox = self.queue.client.new_inbox();
        let answers = self.queue.client.subscribe(inbox.clone()).await.cannot(LISTEN)?;
        let (id, request) = (Digest::of(inbox.as_bytes()), Request::Serve { inbox, order });
        let subject = route::job_subject(&route, "serve", id);
        tokio::select! {
            biased;
            answer = self.listen(answers, show) => answer,
            failed = self.keep_queued(&route, &subject, &request, task) => match failed? {},
            never = route::watch_for_workers(&self.queue, || [route.clone()].into()) => match never {},
        }
    }

    async fn listen(
        &self,
        mut messages: Subscriber,
        mut show: impl FnMut(usize, TestResult),
    ) -> Result<Answer> {
        let mut pieces = Pieces::default();
        while let Some(message) = messages.next().await {
            if let Some(worker) = message.reply {
                let _ = self.queue.client.publish(worker, "".into()).await;
            }
            for answer in pieces.add::<Vec<Answer>>(&message.payload).unwrap_or_default() {
                match answer {
                    Answer::Test(index, result) => show(index, result),
                    Answer::Failed(error) => return Err(error),
                    last => return Ok(last),
                }
            }
        }
        Err("the connection is closed").cannot(LISTEN)
    }

    async fn keep_queued(
        &self,
        route: &str,
        subject: &str,
        request: &Request,
        task: Option<&Arc<Task>>,
    ) -> Result<Infallible> {
        let is_queued = || async {
            match self.queue.jobs.get_last_raw_message_by_subject(subject).await {
                Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(false),
                found => found.map(|_| true).cannot("look at the queue"),
            }
        };
        // The server may lose its store at any moment, even just before it takes the order.
        let keep_task = || async {
            match task {
                Some(task) => self.send_task(task).await.map(drop),
                None => Ok(()),
            }
        };
        loop {
            self.queue.persist(|| self.queue.submit(subject.to_owned(), request)).await?;
            route::wake(&self.queue.client, route.to_owned()).await;
            loop {
                self.queue.persist(keep_task).await?;
                tokio::time::sleep(LOOK_EVERY).await;
                if !self.queue.persist(is_queued).await? {
                    break;
                }
            }
            self.queue.persist(keep_task).await?;
        }
    }
}
