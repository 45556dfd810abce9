//! Accepts connections, and holds each to its limits.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::monitor::{CONNECTIONS, Counters, log};
use crate::shares::{Shares, client_of};

const MAX_HEAD_BYTES: usize = 32 << 10;
const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\n\
    Content-Type: application/json\r\nContent-Length: 32\r\n\r\n{\"error\":\"too many connections\"}";

/// The address that a request counts against, as an extension of it.
#[derive(Clone, Copy)]
pub(crate) struct Sender(pub IpAddr);

impl Sender {
    pub(crate) fn of(extensions: &axum::http::Extensions) -> Self {
        extensions.get().copied().unwrap_or(Self([0; 4].into()))
    }
}

/// Serves HTTP under limits that `axum::serve` lacks: on connections, on heads and on slow clients.
#[derive(Clone)]
pub struct Acceptor {
    pub(crate) connections: Shares,
    pub(crate) counters: Arc<Counters>,
    client_timeout: Duration,
}

impl Acceptor {
    /// One address gets half of the connections. The time-out is for a head, or an unread answer.
    pub fn new(connections: usize, client_timeout: Duration) -> Self {
        Self { connections: Shares::new(connections), counters: Arc::default(), client_timeout }
    }

    /// Ends when `stop` has, and the last request has its answer.
    pub async fn serve(
        self,
        listener: TcpListener,
        routes: Router,
        stop: impl Future<Output = ()> + Send + 'static,
    ) {
        let stop = stop.shared();
        let mut connections = JoinSet::new();
        loop {
            let accepted = tokio::select! {
                biased;
                () = stop.clone() => break,
                Some(_) = connections.join_next() => continue,
                accepted = listener.accept() => accepted,
            };
            let (stream, peer) = match accepted {
                Ok((stream, peer)) => (stream, client_of(peer.ip())),
                // Out of descriptors, as a rule, and trying again at once would spin.
                Err(error) => {
                    log("error", json!({"message": format!("cannot accept: {error}")}));
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
            let Some(share) = self.connections.take(peer, 1) else {
                self.counters.add(CONNECTIONS, "refused", 1.0);
                let _ = rustix::net::send(&stream, BUSY, rustix::net::SendFlags::NOSIGNAL);
                continue;
            };
            self.counters.add(CONNECTIONS, "accepted", 1.0);
            let served =
                serve_connection(stream, peer, routes.clone(), self.client_timeout, stop.clone());
            connections.spawn(async move {
                served.await;
                drop(share);
            });
        }
        drop(listener);
        while connections.join_next().await.is_some() {}
    }
}

async fn serve_connection(
    mut stream: TcpStream,
    peer: IpAddr,
    routes: Router,
    timeout: Duration,
    stop: impl Future<Output = ()>,
) {
    let _ = stream.set_nodelay(true);
    // The kernel then drops a client that stops reading.
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, timeout.as_millis() as u32);
    let routes = TowerToHyperService::new(routes);
    let answer = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(Sender(peer));
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout);
    http.max_header_size(MAX_HEAD_BYTES).max_buf_size(MAX_HEAD_BYTES);
    let mut connection = Box::pin(http.serve_connection(TokioIo::new(&mut stream), answer));
    tokio::select! {
        _ = &mut connection => drop(connection),
        () = stop => {
            connection.as_mut().graceful_shutdown();
            return drop(connection.await);
        }
    }
    // Closing on a refused body would reset the connection before its sender reads why.
    let _ = stream.shutdown().await;
    let mut sink = tokio::io::sink();
    let _ =
        tokio::time::timeout(Duration::from_secs(2), tokio::io::copy(&mut stream, &mut sink)).await;
}
