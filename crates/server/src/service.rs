//! What the routes, the queue and the callbacks share.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use judge_engine::{Engine, InstalledLanguage};
use judge_model::{Result, TestResult};
use tokio::sync::{Notify, watch};

use crate::catalog::Catalog;
use crate::config::Config;
use crate::judge0;
use crate::listen::Acceptor;
use crate::monitor::Counters;
use crate::record::{Guarded, Record};
use crate::shares::Shares;
use crate::store::Store;
use crate::turns::Turns;
use judge_engine::Backend;

pub(crate) struct Service {
    pub config: Config,
    pub backend: Arc<dyn Backend>,
    pub engine: Engine,
    pub store: Arc<Store>,
    pub catalog: Catalog,
    pub languages: Vec<InstalledLanguage>,
    pub judge0: judge0::Offer,
    pub counters: Arc<Counters>,
    pub phase: watch::Sender<Phase>,
    /// The unfinished submissions, by id.
    pub live: watch::Sender<HashMap<String, watch::Sender<Progress>>>,
    pub places: Shares,
    pub acceptor: Acceptor,
    /// The bytes of the requests and answers that are on their way.
    pub buffers: Shares,
    /// For judging.
    pub turns: Turns,
    /// For what a request costs by itself: reading the store, and parsing.
    pub request_turns: Turns,
    /// A callback has become due, or has been put off.
    pub callbacks: Notify,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Phase {
    Serving,
    /// It takes nothing new.
    Draining,
    /// What is unfinished stays in the store, for the next start.
    Stopped,
}

/// How far an unfinished submission has come. Its channel closes when that is over.
#[derive(Default)]
pub(crate) struct Progress {
    pub started: Option<i64>,
    pub tests: Vec<Guarded<TestResult>>,
    pub is_cancelled: bool,
    /// It waits for room on a disk.
    pub is_stalled: bool,
}

impl Service {
    pub(crate) async fn reaches(&self, phase: Phase) {
        let _ = self.phase.subscribe().wait_for(|now| *now >= phase).await;
    }

    pub(crate) fn progress(&self, id: &str) -> Option<watch::Receiver<Progress>> {
        self.live.borrow().get(id).map(watch::Sender::subscribe)
    }

    /// Waits until its result is stored, or the server stops.
    pub(crate) async fn settled(&self, id: &str) {
        if let Some(mut progress) = self.progress(id) {
            let _ = progress.wait_for(|_| false).await;
        }
    }

    /// The submission as it stands.
    pub(crate) async fn record(&self, client: IpAddr, id: &str) -> Result<Option<Record>> {
        let _turn = self.request_turns.wait(client).await;
        let started = self.progress(id).and_then(|progress| progress.borrow().started);
        let record = self.store.get(id).await?;
        Ok(record.map(|record| Record { started: record.started.or(started), ..record }))
    }
}
