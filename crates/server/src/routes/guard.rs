//! What every request and answer passes: other sites' pages are kept out, and refusals are logged.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::Method;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use judge_model::text;
use serde_json::json;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::refusal::Refusal;
use crate::config::{Config, SMALL_BYTES};
use crate::listen::Sender;
use crate::monitor::{REQUESTS, log};
use crate::service::Service;
use crate::shares::{Share, client_of};

const ALWAYS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; \
         connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
];

/// The routes are nested, so that a path is tidied before it is matched. The last layer is outermost.
pub(super) fn around(routes: Router, service: &Arc<Service>) -> Router {
    Router::new()
        .fallback_service(routes)
        .layer(from_fn_with_state(service.clone(), count_large_answer))
        .layer(cors(&service.config))
        .layer(from_fn_with_state(service.clone(), guard))
}

fn cors(config: &Config) -> CorsLayer {
    let origins = config.origins.clone();
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| {
            origin.to_str().is_ok_and(|origin| is_allowed(&origins, origin))
        }))
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::LOCATION, header::RETRY_AFTER])
        .max_age(Duration::from_secs(600))
}

async fn guard(State(service): State<Arc<Service>>, mut request: Request, next: Next) -> Response {
    let Sender(peer) = Sender::of(request.extensions());
    let client = forwarded_for(&request).filter(|_| service.config.is_behind_proxy).unwrap_or(peer);
    request.extensions_mut().insert(Sender(client));
    tidy_path(&mut request);
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let mut response = match check_site(&service.config, &request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    response.headers_mut().extend(ALWAYS.map(|(name, it)| (name, HeaderValue::from_static(it))));
    let status = response.status();
    service.counters.add(REQUESTS, status.as_str(), 1.0);
    if let Some(Refusal { message, .. }) = response.extensions().get() {
        let path = text::one_line(uri.path(), 200);
        let facts = json!({
            "client": client, "method": text::one_line(method.as_str(), 20), "path": path,
            "status": status.as_u16(), "message": message,
        });
        log("refused", facts);
    }
    response
}

/// Only the last address is the proxy's own word.
fn forwarded_for(request: &Request) -> Option<IpAddr> {
    let last = request.headers().get_all("x-forwarded-for").iter().next_back()?;
    last.to_str().ok()?.rsplit(',').next()?.trim().parse().ok().map(client_of)
}

/// Judge0's manual writes `/submissions/?…`, and clients join an address that ends in a slash.
fn tidy_path(request: &mut Request) {
    let (path, query) = (request.uri().path(), request.uri().query().unwrap_or_default());
    if path.contains("//") || path.len() > 1 && path.ends_with('/') {
        let parts = Vec::from_iter(path.split('/').filter(|part| !part.is_empty()));
        if let Ok(uri) = format!("/{}?{query}", parts.join("/")).parse() {
            *request.uri_mut() = uri;
        }
    }
}

/// CORS only keeps a page from reading the answer, so a stranger's request is refused here.
fn check_site(config: &Config, request: &Request) -> Result<(), Refusal> {
    let text_of = |name| request.headers().get(name).map(|it| text::one_line(it, 300));
    let host = text_of(header::HOST);
    // Another site can point its own name at this machine, and is then its own origin.
    let is_reached_by_any_name = !config.is_on_loopback() && !config.tokens.is_empty();
    if let Some(host) = host.as_deref().filter(|_| !is_reached_by_any_name) {
        let name = host.parse::<Authority>().map(|it| it.host().to_owned()).unwrap_or_default();
        let is_own = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name.eq_ignore_ascii_case("localhost")
            || is_among(&config.hosts, &name)
            || is_among(&config.hosts, host);
        if !is_own {
            return Err(Refusal::forbidden(format!(
                "{host} is not a host name that this server accepts"
            )));
        }
    }
    let Some(origin) = text_of(header::ORIGIN) else { return Ok(()) };
    let site = origin.split_once("://").map_or("", |(_, site)| site);
    let is_own = is_among(host.as_slice(), site) || is_among(&config.hosts, site);
    if is_own || is_allowed(&config.origins, &origin) {
        return Ok(());
    }
    Err(Refusal::forbidden(format!("{origin} is not an origin that this server allows")))
}

fn is_allowed(origins: &[String], origin: &str) -> bool {
    is_among(origins, origin) || is_among(origins, "*")
}

fn is_among(list: &[String], name: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(name))
}

/// Counts a large answer against its client until it is sent. Only a GET can be asked again.
async fn count_large_answer(
    State(service): State<Arc<Service>>,
    request: Request,
    next: Next,
) -> Response {
    struct Counted(Bytes, #[expect(dead_code)] Share);
    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    let Sender(client) = Sender::of(request.extensions());
    let method = request.method().clone();
    let response = next.run(request).await;
    let size = response.body().size_hint().exact();
    let Some(size) = size.filter(|&size| size > SMALL_BYTES as u64) else { return response };
    let share = match method {
        Method::GET => service.buffers.take(client, size as usize),
        _ => Some(service.buffers.force(client, size as usize)),
    };
    let (parts, body) = response.into_parts();
    match (axum::body::to_bytes(body, usize::MAX).await, share) {
        (Ok(bytes), Some(share)) => {
            Response::from_parts(parts, Body::from(Bytes::from_owner(Counted(bytes, share))))
        }
        _ => Refusal::busy("too many large responses at once; try again shortly").into_response(),
    }
}
