//! Takes documents that a browser extension posts to this machine, and none from a web page.

use std::future::pending;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use futures_util::future::join_all;
use judge_model::{Error, Result, text};
use judge_server::Acceptor;
use tokio::net::TcpListener;

const MAX_BODY_MIB: usize = 32;
/// One address gets half of them. The extension sends a contest's problems one after another.
const MAX_CONNECTIONS: usize = 64;
const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);
/// A browser names the sender of every POST, and a page cannot change that.
const EXTENSIONS: [&str; 3] =
    ["chrome-extension://", "moz-extension://", "safari-web-extension://"];

type Take = Arc<dyn Fn(Result<&[u8]>) -> Result<()> + Send + Sync>;

pub(crate) struct Listener {
    sockets: Vec<TcpListener>,
    pub port: u16,
}

impl Listener {
    /// `localhost` is either address, as the browser likes. Port 0 takes a free one.
    pub(crate) async fn bind(port: u16) -> Result<Self> {
        let refusal = |address: SocketAddr, error| {
            Error::input(format!(
                "cannot listen on {address}: {error}; choose another --port, and add it to the extension"
            ))
        };
        let mut tries = 0;
        loop {
            let address = (Ipv4Addr::LOCALHOST, port).into();
            let first =
                TcpListener::bind(address).await.map_err(|error| refusal(address, error))?;
            let taken = first.local_addr().map_err(|error| refusal(address, error))?.port();
            let address = (Ipv6Addr::LOCALHOST, taken).into();
            tries += 1;
            let second = match TcpListener::bind(address).await {
                Err(error) if error.kind() == ErrorKind::AddrInUse && port == 0 && tries < 10 => {
                    continue;
                }
                Err(error) if error.kind() == ErrorKind::AddrInUse => {
                    return Err(refusal(address, error));
                }
                // The machine may have no IPv6.
                second => second.ok(),
            };
            return Ok(Self { sockets: [first].into_iter().chain(second).collect(), port: taken });
        }
    }

    /// Gives `take` each body, or why it was refused. Never ends.
    pub(crate) async fn serve(
        self,
        take: impl Fn(Result<&[u8]>) -> Result<()> + Send + Sync + 'static,
    ) {
        let routes = Router::new().fallback(answer).with_state(Arc::new(take) as Take);
        let acceptor = Acceptor::new(MAX_CONNECTIONS, CLIENT_TIMEOUT);
        let serve = |socket| acceptor.clone().serve(socket, routes.clone(), pending());
        join_all(self.sockets.into_iter().map(serve)).await;
    }
}

async fn answer(State(take): State<Take>, request: Request) -> (StatusCode, String) {
    let tell = |status, taken: Result<()>| match taken {
        Ok(()) => (StatusCode::OK, String::new()),
        Err(error) => (status, format!("{error}\n")),
    };
    let refuse = |status, cause: String| tell(status, take(Err(Error::input(cause))));
    let is_extension =
        |origin: &[u8]| EXTENSIONS.iter().any(|it| origin.starts_with(it.as_bytes()));
    let page = request.headers().get_all("origin").iter().find(|it| !is_extension(it.as_bytes()));
    if let Some(origin) = page {
        let origin = text::one_line(origin.as_bytes(), 100);
        return refuse(
            StatusCode::FORBIDDEN,
            format!("refused a request from the web page {origin}"),
        );
    }
    if request.method() != Method::POST {
        let words = "this is `judge listen`; send it a problem with Competitive Companion\n";
        return (StatusCode::METHOD_NOT_ALLOWED, words.to_owned());
    }
    let body = to_bytes(request.into_body(), MAX_BODY_MIB << 20);
    match tokio::time::timeout(CLIENT_TIMEOUT, body).await {
        Ok(Ok(body)) => tell(StatusCode::BAD_REQUEST, take(Ok(&body))),
        Ok(Err(_)) => refuse(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("refused a request that was cut short or over {MAX_BODY_MIB} MiB"),
        ),
        Err(_) => {
            refuse(StatusCode::REQUEST_TIMEOUT, "refused a request that came too slowly".into())
        }
    }
}
