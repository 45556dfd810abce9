//! A server's life: it starts, serves, and drains.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use judge_engine::{Backend, Engine};
use judge_model::{Error, ErrorKind, Result};
use rustix::process::{Resource, getrlimit};
use serde_json::json;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::watch;

use crate::callbacks::CallbackSender;
use crate::catalog::Catalog;
use crate::config::Config;
use crate::listen::Acceptor;
use crate::monitor::log;
use crate::record::now;
use crate::service::{Phase, Service};
use crate::shares::Shares;
use crate::store::Store;
use crate::turns::Turns;
use crate::{judge0, queue, routes};

/// For bodies and answers, beside room for the largest body in the half that one address gets.
const BUFFER_BYTES: usize = 64 << 20;

pub struct Server {
    service: Arc<Service>,
    listener: TcpListener,
    callback_sender: Option<CallbackSender>,
}

impl Server {
    /// Binds the address, opens the store, prepares the problems, and queues what is unfinished.
    pub async fn start(
        engine: &Engine,
        backend: Arc<dyn Backend>,
        mut config: Config,
    ) -> Result<Self> {
        let (listener, address) = bind(config.listen).map_err(|error| {
            Error::at(format!("cannot listen on {}", config.listen), error)
                .blame(ErrorKind::BadConfig)
        })?;
        config.listen = address;
        let store = Arc::new(Store::open(&config.data, config.keep_mib)?);
        let callback_sender =
            (!config.callback_hosts.is_empty()).then(CallbackSender::new).transpose()?;
        let (catalog, languages) =
            tokio::try_join!(Catalog::open(engine, &store, &config), backend.languages().map(Ok))?;
        // Connections must leave descriptors for the sandboxes.
        let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let connections = config.connections.min((descriptors / 2) as usize);
        let acceptor = Acceptor::new(connections, config.client_timeout);
        let service = Arc::new(Service {
            judge0: judge0::Offer::new(&config, &languages),
            counters: acceptor.counters.clone(),
            phase: watch::Sender::new(Phase::Serving),
            live: Default::default(),
            places: Shares::new(config.queue),
            acceptor,
            buffers: Shares::new(BUFFER_BYTES + 2 * config.max_body_bytes()),
            turns: Turns::new(backend.width().max(1)),
            request_turns: Turns::new(4),
            callbacks: Default::default(),
            config,
            backend,
            engine: engine.clone(),
            store,
            catalog,
            languages,
        });
        expire(&service).await;
        let resumed = queue::resume(&service).await?;
        let sandbox = engine.sandbox_level();
        log("started", json!({"address": address, "sandbox": sandbox, "resumed": resumed}));
        Ok(Self { service, listener, callback_sender })
    }

    pub fn address(&self) -> SocketAddr {
        self.service.config.listen
    }

    /// Serves until `stop` first gives way, and then drains: until all is done, the time for
    /// that is over, or `stop` gives way again.
    pub async fn run(self, stop: impl AsyncFn()) {
        let Self { service, listener, callback_sender } = self;
        let router = routes::router(&service);
        let own = service.clone();
        let draining = async move { own.reaches(Phase::Draining).await };
        let requests = tokio::spawn(service.acceptor.clone().serve(listener, router, draining));
        let requests = requests.map(drop).shared();
        let idle = async {
            requests.clone().await;
            let _ = service.live.subscribe().wait_for(|live| live.is_empty()).await;
        };
        let work = async {
            match &callback_sender {
                Some(callback_sender) => callback_sender.run(&service, idle).await,
                None => idle.await,
            }
        };
        let patience = async {
            stop().await;
            service.phase.send_replace(Phase::Draining);
            log("draining", json!({"unfinished": service.live.borrow().len()}));
            let _ = tokio::time::timeout(service.config.drain, stop()).await;
        };
        tokio::select! {
            () = work => {}
            () = patience => {}
            () = maintain(&service) => {}
        }
        let unfinished = service.live.borrow().len();
        service.phase.send_replace(Phase::Stopped);
        // Those who still wait are told now.
        let _ = tokio::time::timeout(Duration::from_secs(1), requests).await;
        log("stopped", json!({"unfinished": unfinished}));
    }
}

fn bind(address: SocketAddr) -> std::io::Result<(TcpListener, SocketAddr)> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    let address = socket.local_addr()?;
    Ok((socket.listen(1024)?, address))
}

/// On a full disk this fails, which is no reason to stop serving.
async fn expire(service: &Service) {
    let by = now().saturating_sub(service.config.keep.as_millis() as i64);
    if let Err(error) = service.store.expire(by).await {
        log("error", json!({"message": error.to_string()}));
    }
}

async fn maintain(service: &Service) {
    loop {
        tokio::time::sleep(Duration::from_secs(60)).await;
        expire(service).await;
        for problem in service.catalog.broken() {
            service.catalog.repair(&problem).await;
        }
    }
}
