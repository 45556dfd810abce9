//! Accepts connections, and holds each to its limits.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::monitor::{CONNECTIONS, log};
use crate::routes;
use crate::service::{Phase, Service};
use crate::shares::client_of;

const MAX_HEAD_BYTES: usize = 32 << 10;
const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\n\
    Content-Type: application/json\r\nContent-Length: 32\r\n\r\n{\"error\":\"too many connections\"}";

/// Ends when the server drains and the last request has its answer.
pub(crate) async fn serve(service: Arc<Service>, listener: TcpListener, routes: Router) {
    let mut connections = JoinSet::new();
    loop {
        let accepted = tokio::select! {
            biased;
            () = service.reaches(Phase::Draining) => break,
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
        let Some(share) = service.connections.take(peer, 1) else {
            service.counters.add(CONNECTIONS, "refused", 1.0);
            let _ = rustix::net::send(&stream, BUSY, rustix::net::SendFlags::NOSIGNAL);
            continue;
        };
        service.counters.add(CONNECTIONS, "accepted", 1.0);
        let (service, routes) = (service.clone(), routes.clone());
        connections.spawn(async move {
            converse(&service, stream, peer, routes).await;
            drop(share);
        });
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn converse(service: &Service, mut stream: TcpStream, peer: IpAddr, routes: Router) {
    let timeout = service.config.client_timeout;
    let _ = stream.set_nodelay(true);
    // The kernel then drops a client that stops reading.
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, timeout.as_millis() as u32);
    let answer = service_fn(|request: hyper::Request<_>| {
        routes::answer(service, routes.clone(), peer, request.map(Body::new))
            .map(Ok::<_, Infallible>)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout).max_header_size(MAX_HEAD_BYTES);
    http.max_buf_size(2 * MAX_HEAD_BYTES);
    let mut connection = Box::pin(http.serve_connection(TokioIo::new(&mut stream), answer));
    tokio::select! {
        _ = &mut connection => drop(connection),
        () = service.reaches(Phase::Draining) => {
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
