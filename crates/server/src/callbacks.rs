//! Sends finished submissions to their callback URLs. What is owed is kept in the store.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::{Request, header};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{Client, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;
use judge_model::{Explain, Result};
use serde_json::json;
use tokio::task::JoinSet;

use crate::judge0::{CALLBACK_TIMEOUT, CALLBACK_TRIES, Fields};
use crate::monitor::{CALLBACKS, log};
use crate::record::{Record, now};
use crate::service::Service;
use crate::store::Callback;

const AT_ONCE: usize = 32;

/// It follows no redirect, and knows no proxy.
#[derive(Clone)]
pub(crate) struct CallbackSender(Client<HttpsConnector<HttpConnector>, Body>);

impl CallbackSender {
    pub(crate) fn new() -> Result<Self> {
        #[expect(
            deprecated,
            reason = "it uses ring, as the NATS client does; aws-lc is slow to build"
        )]
        let roots = HttpsConnectorBuilder::new().with_native_roots();
        let roots = roots.cannot("find this machine's certificate authorities, for callbacks")?;
        let mut client = Client::builder(TokioExecutor::new());
        Ok(Self(
            client.pool_max_idle_per_host(0).build(roots.https_or_http().enable_http1().build()),
        ))
    }

    /// Goes on until `end` has come and nothing is due.
    pub(crate) async fn run(&self, service: &Arc<Service>, end: impl Future<Output = ()>) {
        let (mut sending, mut end, mut is_ending) = (JoinSet::new(), std::pin::pin!(end), false);
        let lease_ms = CALLBACK_TIMEOUT.as_millis() as i64 + 2000;
        loop {
            if sending.len() == AT_ONCE {
                sending.join_next().await;
            }
            let next = match service.store.claim_callback(lease_ms).await {
                Ok(Callback::Due(record, failures)) => {
                    sending.spawn(self.clone().deliver(service.clone(), *record, failures));
                    continue;
                }
                Ok(Callback::Later(due)) => due,
                Err(error) => {
                    log("error", json!({"message": error.to_string()}));
                    Some(now() + lease_ms)
                }
            };
            if is_ending && sending.is_empty() {
                return;
            }
            let pause = Duration::from_millis(next.map_or(0, |due| (due - now()).max(0) as u64));
            tokio::select! {
                () = service.callbacks.notified() => {}
                () = tokio::time::sleep(pause), if next.is_some() => {}
                Some(_) = sending.join_next() => {}
                () = &mut end, if !is_ending => is_ending = true,
            }
        }
    }

    async fn deliver(self, service: Arc<Service>, record: Record, failures: u32) {
        let id = record.id.clone();
        let sent = tokio::time::timeout(CALLBACK_TIMEOUT, self.send(&service, record)).await;
        let fault = sent.unwrap_or_else(|_| Err("no answer in time".into())).err();
        let failures = failures + u32::from(fault.is_some());
        let (result, due) = match fault {
            None => ("delivered", None),
            Some(_) if failures >= CALLBACK_TRIES => ("abandoned", None),
            Some(_) => ("failed", Some(now() + 250 * 4_i64.pow(failures))),
        };
        // If this is lost, the callback falls due again.
        let _ = service.store.settle_callback(id.clone(), due, failures).await;
        service.counters.add(CALLBACKS, result, 1.0);
        log("callback", json!({"id": id, "result": result, "message": fault}));
    }

    async fn send(&self, service: &Service, record: Record) -> Result<(), String> {
        // The list of hosts may have changed since the submission came.
        let target = service.judge0.callback(record.job.callback_url().unwrap_or_default())?;
        let body = record.into_judge0().and_then(|view| view.render(&Fields::default(), true));
        let request = Request::put(target)
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::USER_AGENT, concat!("judge/", env!("CARGO_PKG_VERSION")))
            .body(json!(body).to_string().into());
        let answer = self.0.request(request.map_err(|error| error.to_string())?).await;
        match answer.map_err(|error| root_cause(&error))?.status() {
            status if status.is_success() => Ok(()),
            status => Err(format!("it answered {status}")),
        }
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
