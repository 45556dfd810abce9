//! The side of a worker: takes jobs in its languages for as long as it runs.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Mutex;
use std::time::Duration;

use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::{Client, Subscriber};
use futures_util::future::try_join_all;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use judge_engine::Engine;
use judge_model::{Error, Explain, Result, lock};
use tokio::sync::{Notify, RwLock};
use tokio::time::timeout;

use crate::job::{Worker, deliveries};
use crate::{Queue, Server, capacity, route, subject, token};

/// An idle worker looks for jobs this often, and whenever it is called.
const LOOK_EVERY: Duration = Duration::from_secs(2);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);

/// The routes that this worker takes: its languages, and those that calls add.
struct Routes {
    /// The one that was last called comes first.
    known: Mutex<Vec<String>>,
    called: Notify,
}

/// One consumer for each route, since NATS 2.9 gives a consumer one filter.
struct Feed<'a> {
    queue: &'a Queue,
    routes: &'a Routes,
    lease: Duration,
    consumers: BTreeMap<String, PullConsumer>,
}

/// Ends on an error, or when `stop` does. A job whose worker is silent for `lease` goes to another.
pub async fn serve(
    engine: &Engine,
    server: &Server,
    languages: &[String],
    lease: Duration,
    when_ready: impl FnOnce(),
    stop: impl Future<Output = ()>,
) -> Result<()> {
    const ACTION: &str = "listen to the NATS server";
    let queue = Queue::open(server, engine).await?;
    let routes = Routes { known: Mutex::new(languages.to_vec()), called: Notify::new() };
    let mut feed = Feed { queue: &queue, routes: &routes, lease, consumers: BTreeMap::new() };
    let calls = queue.client.subscribe(route::call_subject()).await.cannot(ACTION)?;
    let questions = queue.client.subscribe(capacity::question_subject()).await.cannot(ACTION)?;
    feed.subscribe().await?;
    let worker = Worker {
        engine,
        queue: &queue,
        sessions: Default::default(),
        turn: RwLock::new(()),
        held: Mutex::default(),
    };
    let installed = engine.toolchains().installed().await;
    let takes = |route: &str| {
        let mut needs = route.split(route::SEPARATOR).map(str::to_owned);
        needs.next().is_some_and(|own| languages.contains(&own))
            && needs.all(|other| installed.contains(&other))
    };
    // One more than the slots, so that the next job is fetched while the last one runs.
    let room = engine.jobs() + 1;
    let work = async {
        when_ready();
        take_jobs(&worker, feed, room).await
    };
    let answer = async {
        let calls = routes.answer(&queue.client, calls, takes);
        tokio::join!(calls, capacity::answer(&queue, questions, languages, room))
    };
    tokio::select! {
        biased;
        () = stop => {}
        ended = work => match ended? {},
        _ = answer => return Err(Error::judge(format!("cannot {ACTION}"))),
    }
    worker.give_up_all().await;
    Ok(())
}

impl Routes {
    async fn answer(&self, client: &Client, mut calls: Subscriber, takes: impl Fn(&str) -> bool) {
        while let Some(call) = calls.next().await {
            let route = String::from_utf8_lossy(&call.payload).into_owned();
            if !takes(&route) {
                continue;
            }
            {
                let mut known = lock(&self.known);
                known.retain(|other| *other != route);
                known.insert(0, route);
            }
            self.called.notify_one();
            if let Some(caller) = call.reply {
                let _ = client.publish(caller, "".into()).await;
            }
        }
    }
}

async fn take_jobs(worker: &Worker<'_>, feed: Feed<'_>, room: usize) -> Result<Infallible> {
    let mut running = FuturesUnordered::new();
    let mut has_suspect = false;
    // Kept across turns of the loop: dropping it halfway could lose a delivery.
    let mut next = feed.next().boxed_local();
    loop {
        tokio::select! {
            taken = &mut next, if running.len() < room && !has_suspect => {
                let (feed, message) = taken?;
                has_suspect = deliveries(&message) > 1;
                running.push(worker.carry_out(message));
                next = feed.next().boxed_local();
            }
            Some(()) = running.next() => has_suspect &= !running.is_empty(),
        }
    }
}

impl Feed<'_> {
    async fn subscribe(&mut self) -> Result<()> {
        let join = async |route: String| {
            let config = pull::Config {
                durable_name: Some(token(&route)),
                filter_subject: subject(&format!("jobs.{}.>", token(&route))),
                ack_wait: self.lease,
                max_ack_pending: 100_000,
                ..pull::Config::default()
            };
            let create = || async {
                self.queue.jobs.create_consumer(config.clone()).await.cannot("join the queue")
            };
            Ok::<_, Error>((route, self.queue.persist(create).await?))
        };
        let mut routes = lock(&self.routes.known).clone();
        routes.retain(|route| !self.consumers.contains_key(route));
        let joined = try_join_all(routes.into_iter().map(join)).await?;
        self.consumers.extend(joined);
        Ok(())
    }

    /// Asks one route after another, never two at once, so that a worker holds no job that it has no room for.
    async fn next(mut self) -> Result<(Self, Message)> {
        loop {
            let routes = lock(&self.routes.known).clone();
            self.subscribe().await?;
            for route in &routes {
                match timeout(FETCH_TIMEOUT, fetch(&self.consumers[route])).await {
                    Ok(Ok(Some(message))) => return Ok((self, message)),
                    Ok(Ok(None)) => {}
                    // The server may have come back without its store.
                    _ => {
                        self.consumers.clear();
                        break;
                    }
                }
            }
            let _ = timeout(LOOK_EVERY, self.routes.called.notified()).await;
        }
    }
}

async fn fetch(consumer: &PullConsumer) -> Result<Option<Message>, async_nats::Error> {
    let mut batch = consumer.fetch().max_messages(1).messages().await?;
    batch.next().await.transpose()
}
