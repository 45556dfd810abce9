//! Takes a submission from its acceptance to its one stored result.
//!
//! Each has a task of its own, so a client that hangs up interrupts nothing. One that waits holds
//! only its id in memory.

use std::net::{IpAddr, Ipv4Addr};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use judge_model::{Explain, Result};
use serde_json::json;
use tokio::sync::{oneshot, watch};

use crate::monitor::{FINISHED, SECONDS, log};
use crate::record::{Job, Outcome, now};
use crate::service::{Phase, Progress, Service};
use crate::shares::Share;
use crate::{disks, work};

/// A submission that gets JE so often, on disks that have room, keeps it.
const TRIES: u32 = 3;
const STALL: Duration = Duration::from_secs(1);

/// An unfinished submission's entry in [`Service::live`], for as long as this lasts.
struct Ticket {
    service: Arc<Service>,
    id: String,
    progress: watch::Sender<Progress>,
    /// A batch shares its places.
    places: Arc<Share>,
}

/// What is known of a submission once it has had a turn.
#[derive(Default)]
struct Seen {
    first_turn: Option<Instant>,
    problem: Option<String>,
    owes_callback: bool,
}

/// `None` if the queue is full or the server is stopping.
pub(crate) fn reserve(service: &Service, client: IpAddr, places: usize) -> Option<Arc<Share>> {
    let places = service.places.take(client, places)?;
    (*service.phase.borrow() == Phase::Serving).then(|| places.into())
}

/// Gives its id once it is stored.
pub(crate) async fn submit(service: &Arc<Service>, places: Arc<Share>, job: Job) -> Result<String> {
    let (id, client) = (uuid::Uuid::new_v4().to_string(), places.client);
    let (own, own_id) = (service.clone(), id.clone());
    let insert = async move { own.store.insert(own_id, client, job).await.map(|()| true) };
    enter(service, &id, places, insert).await.map(|_| id)
}

/// Whether it was finished, and so is queued again.
pub(crate) async fn rejudge(service: &Arc<Service>, places: Arc<Share>, id: &str) -> Result<bool> {
    let (own, own_id) = (service.clone(), id.to_owned());
    enter(service, id, places, async move { own.store.reopen(own_id).await }).await
}

/// Queues what an earlier run left unfinished, and says how many those are.
pub(crate) async fn resume(service: &Arc<Service>) -> Result<usize> {
    let unfinished = service.store.unfinished().await?;
    for (id, client, places) in &unfinished {
        let client = client.parse().unwrap_or(Ipv4Addr::UNSPECIFIED.into());
        let places = service.places.force(client, *places as usize);
        enter(service, id, places.into(), async { Ok(true) }).await?;
    }
    Ok(unfinished.len())
}

/// Waits until it is over, which may be by a verdict that came first.
pub(crate) async fn cancel(service: &Service, id: &str) {
    if let Some(progress) = service.live.borrow().get(id) {
        progress.send_modify(|progress| progress.is_cancelled = true);
    }
    service.settled(id).await;
}

/// Queues the submission if it is not queued already, and `write` says that the store has it.
async fn enter(
    service: &Arc<Service>,
    id: &str,
    places: Arc<Share>,
    write: impl Future<Output = Result<bool>> + Send + 'static,
) -> Result<bool> {
    let progress = watch::Sender::default();
    let is_new = service.live.send_if_modified(|live| {
        !live.contains_key(id) && live.insert(id.to_owned(), progress.clone()).is_none()
    });
    if !is_new {
        return Ok(false);
    }
    let ticket = Ticket { service: service.clone(), id: id.to_owned(), progress, places };
    let (sender, written) = oneshot::channel();
    tokio::spawn(async move {
        let written = write.await;
        let is_stored = matches!(written, Ok(true));
        let _ = sender.send(written);
        tokio::select! {
            biased;
            () = ticket.service.reaches(Phase::Stopped) => {}
            () = ticket.judge_and_store(), if is_stored => {}
            () = async {}, if !is_stored => {}
        }
    });
    written.await.cannot("queue the submission")?
}

impl Ticket {
    async fn judge_and_store(&self) {
        let Self { service, id, progress, .. } = self;
        let (queued, mut seen) = (Instant::now(), Seen::default());
        let mut changes = progress.subscribe();
        let outcome = tokio::select! {
            biased;
            () = changes.wait_for(|progress| progress.is_cancelled).map(drop) => Outcome::Cancelled,
            outcome = self.judge(&mut seen) => outcome,
        };
        let (outcome, started) = (Arc::new(outcome), progress.borrow().started);
        while let Err(error) =
            service.store.finish(id, started, outcome.clone(), seen.owes_callback).await
        {
            self.stall(&error.to_string()).await;
        }
        if seen.owes_callback {
            service.callbacks.notify_one();
        }
        let waited = seen.first_turn.unwrap_or_else(Instant::now) - queued;
        self.account(&outcome, waited, queued.elapsed() - waited);
    }

    /// A judge error is tried again, and for as long as a disk is short of room.
    async fn judge(&self, seen: &mut Seen) -> Outcome {
        let service = &self.service;
        let mut tries_left = TRIES;
        loop {
            let turn = service.turns.wait(self.places.client).await;
            let outcome = self.try_once(seen).await;
            let outcome = outcome.unwrap_or_else(|error| Outcome::Failed(error.to_string()));
            let Some(cause) = outcome.judge_error() else {
                self.progress.send_if_modified(|it| std::mem::take(&mut it.is_stalled));
                return outcome;
            };
            let mut was_full = false;
            // It keeps its turn meanwhile, since the next in line would only fail too.
            while let Err(error) = disks::check_judging(&service.engine) {
                was_full = true;
                self.stall(&error.to_string()).await;
            }
            if let Some(problem) = &seen.problem {
                service.catalog.repair(problem).await;
            }
            drop(turn);
            if disks::is_low(&service.engine) {
                self.stall(cause).await;
            } else if !was_full {
                tries_left -= 1;
                if tries_left == 0 {
                    return outcome;
                }
                log("warning", json!({"id": self.id, "message": format!("trying again: {cause}")}));
            }
        }
    }

    async fn try_once(&self, seen: &mut Seen) -> Result<Outcome> {
        let Self { service, id, progress, .. } = self;
        if seen.first_turn.is_none() {
            seen.first_turn = Some(Instant::now());
            progress.send_modify(|progress| progress.started = Some(now()));
        }
        let job = service.store.get(id).await?.ok_or("it is gone").cannot("read it")?.job;
        seen.owes_callback = job.callback_url().is_some();
        seen.problem = job.problem().map(str::to_owned);
        let work = AssertUnwindSafe(Box::pin(work::perform(service, job, progress)));
        work.catch_unwind().await.map_err(|_| "a bug in judge").cannot("judge it")?
    }

    /// Waits a moment for a disk. The log is told once.
    async fn stall(&self, cause: &str) {
        if self.progress.send_if_modified(|it| !std::mem::replace(&mut it.is_stalled, true)) {
            log("error", json!({"id": self.id, "message": format!("waiting for room: {cause}")}));
        }
        tokio::time::sleep(STALL).await;
    }

    fn account(&self, outcome: &Outcome, waited: Duration, ran: Duration) {
        let verdict = outcome.verdict().map_or("cancelled", |verdict| verdict.code());
        self.service.counters.add(FINISHED, verdict, 1.0);
        self.service.counters.add(SECONDS, "queued", waited.as_secs_f64());
        self.service.counters.add(SECONDS, "running", ran.as_secs_f64());
        let mut facts = json!({
            "id": self.id, "client": self.places.client, "verdict": verdict,
            "queued_ms": waited.as_millis(), "running_ms": ran.as_millis(),
        });
        if let Some(cause) = outcome.judge_error() {
            facts["message"] = cause.into();
        }
        log("finished", facts);
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.service.live.send_modify(|live| drop(live.remove(&self.id)));
    }
}
