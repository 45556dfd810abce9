//! The side of a worker: takes jobs in its languages for as long as it runs.

use std::convert::Infallible;
use std::sync::Mutex;
use std::time::Duration;

use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::{Client, Subscriber};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::{Notify, RwLock};
use tokio::time::timeout;

use super::job::{Hand, deliveries};
use super::{Queue, ROUTE_SEPARATOR, Server, call_subject, persist, subject, token};
use crate::engine::Engine;
use crate::error::{Error, Explain, Result};
use crate::grade::{Notice, Observer};
use crate::lock;

/// An idle worker looks for jobs this often, and whenever `grade` calls.
const LOOK_EVERY: Duration = Duration::from_secs(2);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);

/// The routes that this worker takes: its languages, and those that calls add.
struct Routes {
    known: Mutex<Vec<String>>,
    called: Notify,
}

/// One consumer for each route, since NATS 2.9 gives a consumer one filter.
struct Feed<'a> {
    client: &'a Client,
    routes: &'a Routes,
    lease: Duration,
    consumers: Vec<PullConsumer>,
}

/// Ends on an error, or when `stop` does. A job whose worker is silent for `lease` goes to another.
pub(crate) async fn serve(
    engine: &Engine,
    server: &Server,
    languages: &[String],
    lease: Duration,
    observer: Observer<'_>,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    const ACTION: &str = "listen to the NATS server";
    let client = server.connect().await?;
    let routes = Routes { known: Mutex::new(languages.to_vec()), called: Notify::new() };
    let mut feed = Feed { client: &client, routes: &routes, lease, consumers: Vec::new() };
    let calls = client.subscribe(call_subject()).await.cannot(ACTION)?;
    feed.subscribe().await?;
    let hand = Hand {
        engine,
        client: &client,
        queue: Queue::open(&client).await?,
        problems: Default::default(),
        turn: RwLock::new(()),
        held: Mutex::default(),
        observer,
    };
    let installed = engine.installed_languages().await;
    let takes = |route: &str| {
        let mut needs = route.split(ROUTE_SEPARATOR).map(str::to_owned);
        needs.next().is_some_and(|own| languages.contains(&own))
            && needs.all(|other| installed.contains(&other))
    };
    let work = async {
        observer(Notice::Ready);
        take_jobs(&hand, feed).await
    };
    tokio::select! {
        biased;
        () = stop => {}
        ended = work => match ended? {},
        () = routes.answer(&client, calls, takes) => return Err(Error::judge(format!("cannot {ACTION}"))),
    }
    hand.give_up_all().await;
    Ok(())
}

impl Routes {
    async fn answer(&self, client: &Client, mut calls: Subscriber, takes: impl Fn(&str) -> bool) {
        while let Some(call) = calls.next().await {
            let route = String::from_utf8_lossy(&call.payload).into_owned();
            if !takes(&route) {
                continue;
            }
            if !lock(&self.known).contains(&route) {
                lock(&self.known).push(route);
            }
            self.called.notify_one();
            if let Some(caller) = call.reply {
                let _ = client.publish(caller, "".into()).await;
            }
        }
    }
}

async fn take_jobs(hand: &Hand<'_>, feed: Feed<'_>) -> Result<Infallible> {
    // One more than the slots, so that the next job is fetched while the last one runs.
    let room = hand.engine.jobs() + 1;
    let mut running = FuturesUnordered::new();
    let mut has_suspect = false;
    // Kept across turns of the loop: dropping it halfway could lose a delivery.
    let mut next = feed.next().boxed_local();
    loop {
        tokio::select! {
            taken = &mut next, if running.len() < room && !has_suspect => {
                let (feed, message) = taken?;
                has_suspect = deliveries(&message) > 1;
                running.push(hand.carry_out(message));
                next = feed.next().boxed_local();
            }
            Some(()) = running.next() => has_suspect &= !running.is_empty(),
        }
    }
}

impl Feed<'_> {
    async fn subscribe(&mut self) -> Result<()> {
        let subscribe = async || {
            let queue = Queue::open(self.client).await?;
            let mut consumers = Vec::new();
            let routes = lock(&self.routes.known).clone();
            for route in &routes {
                let config = pull::Config {
                    durable_name: Some(token(route)),
                    filter_subject: subject(&format!("jobs.{}.>", token(route))),
                    ack_wait: self.lease,
                    max_ack_pending: 100_000,
                    ..pull::Config::default()
                };
                consumers.push(queue.jobs.create_consumer(config).await.cannot("join the queue")?);
            }
            Ok(consumers)
        };
        self.consumers = persist(self.client, subscribe).await?;
        Ok(())
    }

    /// Asks one route after another, never two at once, so that a worker
    /// holds no job that it has no room for. The last that had a job is asked first.
    async fn next(mut self) -> Result<(Self, Message)> {
        loop {
            if self.consumers.len() < lock(&self.routes.known).len() {
                self.subscribe().await?;
            }
            for _ in 0..self.consumers.len() {
                match timeout(FETCH_TIMEOUT, fetch(&self.consumers[0])).await {
                    Ok(Ok(Some(message))) => return Ok((self, message)),
                    Ok(Ok(None)) => self.consumers.rotate_left(1),
                    // The server may have come back without its store.
                    _ => {
                        self.subscribe().await?;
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
